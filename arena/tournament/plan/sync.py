"""Holds a tournament's bots against the workspace's: which are new, and which have changed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from arena.players.entry.entrants import Entrant
from arena.players.entry.registry import read_registry
from arena.records.manifest import Player
from arena.tournament.plan.lineup import Lineup
from arena.tournament.plan.new import Sieve, try_to_enter
from arena.tournament.plan.request import Warn
from mill_common.errors import ArenaError
from mill_common.words import plural

_MOST_NAMED = 8


class _Update(NamedTuple):
    name: str
    found: Entrant | str  # the bot as it is now, or why its files cannot be had
    playing: list[Player]  # its versions that are active


def sync(lineup: Lineup, workspace: Path, sieve: Sieve | None, warn: Warn) -> list[str]:
    """Enters the new and changed bots in place of their old versions. Returns what it did."""
    updates = [*_changed(lineup, workspace), *_new(lineup, workspace)]
    reasons = {name: found for name, found, _ in updates if isinstance(found, str)}
    entrants = [found for _, found, _ in updates if isinstance(found, Entrant)]
    if sieve and entrants:
        unfit = sieve(entrants, lineup.old.settings, lineup.old.variants)
        reasons |= {entrants[at].player.name: reason for at, reason in unfit.items()}
    tried = {update.name for update in updates} | {player.name for player in lineup.old.players}
    lineup.left_out = {name: why for name, why in lineup.left_out.items() if name in tried}
    new: list[str] = []
    changed: list[str] = []
    for name, found, playing in updates:
        if isinstance(found, Entrant) and name not in reasons:
            lineup.enter(found, playing)
            (changed if playing else new).append(name)
        elif playing:
            warn(f"{name} plays on as it was, as its new version cannot start: {reasons[name]}")
        else:
            lineup.left_out[name] = reasons[name]
            warn(f"{name} is left out, as it cannot start: {reasons[name]}")
    notes = [f"New: {_some(new)}."] if new else []
    notes += [f"Changed, with the old version retired: {_some(changed)}."] if changed else []
    return notes or ([] if updates else ["No bot is new or has changed."])


def describe_changed(lineup: Lineup, workspace: Path) -> list[str]:
    """For a resume that plays the snapshots. The workspace need not be sound for that."""
    try:
        updates = list(_changed(lineup, workspace))
    except (ArenaError, OSError):
        return []
    names = [
        name
        for name, found, playing in updates
        if isinstance(found, Entrant) and lineup.stored(found.player) not in playing
    ]
    if not names:
        return []
    one = len(names) == 1
    text = (
        f"{_some(names)} {'has' if one else 'have'} changed since entering, and "
        f"{'plays as it was' if one else 'play as they were'}."
    )
    advice = f" `arena resume --sync` enters the new {'version' if one else 'versions'}."
    return [text if lineup.old.settings.match else text + advice]


def _changed(lineup: Lineup, workspace: Path) -> Iterator[_Update]:
    """Of the bots that play, or were left out. One that was dropped stays out."""
    versions = defaultdict(list)
    for player in lineup.old.players:
        if player.kind != "builtin" and not player.origin:
            versions[player.name].append(player)
    registry = read_registry(workspace)
    added = {entrant.player.name for entrant in lineup.newcomers}
    for name, players in versions.items():
        playing = [player for player in players if player.label in lineup.active]
        if name in added or not (playing or name in lineup.left_out):
            continue
        spec = name if players[-1].base_name in registry else players[-1].spec
        found = try_to_enter(spec, workspace) if spec else None
        if isinstance(found, Entrant):
            is_current = [player.version for player in playing] == [found.player.version]
            if found.player.name == name and not is_current:
                yield _Update(name, found, playing)
        elif found:
            yield _Update(name, found, playing)


def _new(lineup: Lineup, workspace: Path) -> Iterator[_Update]:
    """The registered bots that the tournament has never had."""
    players = [*lineup.old.players, *(entrant.player for entrant in lineup.newcomers)]
    known = {player.base_name for player in players}
    for name in read_registry(workspace):
        if name not in known:
            yield _Update(name, try_to_enter(name, workspace), [])


def _some(names: Sequence[str]) -> str:
    if len(names) <= _MOST_NAMED:
        return ", ".join(names)
    shown = names[: _MOST_NAMED - 1]
    return f"{', '.join(shown)} and {plural(len(names) - len(shown), 'other')}"
