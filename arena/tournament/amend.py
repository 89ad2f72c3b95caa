"""Plans the rest of a stored tournament: with bots added, dropped or changed, or more games."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from arena.players.entrants import Entrant, from_snapshot, with_labels
from arena.players.registry import read_registry
from arena.records.manifest import Manifest, Player, Stage
from arena.records.schedule import read_rounds
from arena.records.tournament import Tournament
from arena.tournament.plan import (
    Plan,
    check_lineup,
    describe_sides,
    enter,
    finish_plan,
    try_to_enter,
)
from arena.tournament.preflight import Preflight
from arena.tournament.request import Change, Warn, check_length
from mill_common.errors import ArenaError, UsageError
from mill_common.words import some_of


class Lineup:
    """Who plays next in a stored tournament, while bots come and go."""

    def __init__(self, tournament: Tournament) -> None:
        self.tournament, self.folder = tournament, tournament.folder
        self.old = old = tournament.manifest
        self.active = list(old.stages[-1].players)  # the labels of the stored players that go on
        self.left_out = dict(old.left_out)
        self.newcomers: list[Entrant] = []
        self._new_champions: list[Player] = []

    @property
    def stayers(self) -> list[Player]:
        active = set(self.active)
        return [player for player in self.old.players if player.label in active]

    def stored(self, player: Player) -> Player | None:
        """The same bot and version, if the tournament has had it."""
        return next((one for one in self.old.players if one.is_same_bot(player)), None)

    def enter(self, entrant: Entrant, replacing: Sequence[Player] = ()) -> None:
        """A version that has played before comes back with its games."""
        self.left_out.pop(entrant.player.name, None)
        for player in replacing:
            self.active.remove(player.label)
        if known := self.stored(entrant.player):
            if known.label not in self.active:
                self.active.append(known.label)
            return
        self.newcomers.append(entrant)
        if any(player.label in self.old.settings.gauntlet for player in replacing):
            self._new_champions.append(entrant.player)

    def finish(self) -> tuple[list[Entrant], list[Entrant], tuple[str, ...]]:
        """The stayers with their files, the newcomers with their labels, and the gauntlet."""
        now = datetime.now(UTC).isoformat()
        dated = [one.with_player(taken=one.player.taken or now) for one in self.newcomers]
        newcomers = with_labels(dated, self.old.players)
        champions = [
            entrant.player.label
            for entrant in newcomers
            if any(entrant.player.is_same_bot(champion) for champion in self._new_champions)
        ]
        stayers = [from_snapshot(self.folder, player) for player in self.stayers]
        return stayers, newcomers, (*self.old.settings.gauntlet, *champions)


def amend(
    tournament: Tournament,
    change: Change,
    workspace: Path,
    warn: Warn,
    preflight: Preflight | None = None,
) -> Plan:
    """With a preflight, the bots that cannot start are left out."""
    folder, old = tournament.folder, tournament.manifest
    if old.has_person:
        raise UsageError(f"{folder} is a person's game, which cannot be resumed")
    if old.is_tuning:
        raise UsageError(f'"{folder.name}" is still being tuned, so its games are not planned yet')
    if old.settings.match and (change.add or change.drop or change.sync):
        raise UsageError(f'"{folder.name}" is a match, whose two bots cannot change')
    if old.settings.cup and any(vars(change).values()):
        raise UsageError(
            f'"{folder.name}" has {old.settings.cup} pairing, whose bots and length cannot change; '
            "start another"
        )
    check_length(old.settings.pairing, change.games, change.rounds)
    games, rounds = _games(old, change.games), _rounds(folder, old, change.rounds)
    lineup = Lineup(tournament)
    _drop_and_add(lineup, change, workspace, warn)
    _renew_builtins(lineup, warn)
    if change.sync:
        notes = sync(lineup, workspace, preflight, warn)
    else:
        notes = describe_changed(lineup, workspace)
    stayers, newcomers, gauntlet = lineup.finish()
    if preflight:
        stayers = _fit_to_stay(stayers, lineup, preflight, warn)
    entrants = [*stayers, *newcomers]
    labels = tuple(entrant.player.label for entrant in entrants)
    check_lineup(labels, gauntlet)
    new = replace(old, left_out=lineup.left_out)
    stage = Stage(players=labels, games=games, rounds=rounds)
    if stage != old.stages[-1]:
        new = replace(
            new,
            players=(*old.players, *(entrant.player for entrant in newcomers)),
            stages=(*old.stages, stage),
            settings=replace(old.settings, gauntlet=gauntlet),
        )
        new = finish_plan(new, folder, workspace)
    return Plan(folder, new, entrants, [*describe_sides(new), *notes])


def _drop_and_add(lineup: Lineup, change: Change, workspace: Path, warn: Warn) -> None:
    dropped = []
    for name in change.drop:
        player = lineup.tournament.find_player(name)
        lineup.left_out.pop(player.name, None)
        if player.label in lineup.active:
            dropped.append(player)
        else:
            warn(f"{player.label} was dropped already")
    dropped = list({player.label: player for player in dropped}.values())
    for spec in change.add:
        entrant = enter(spec, workspace)
        known = lineup.stored(entrant.player)
        if known and known.label in lineup.active and known not in dropped:
            warn(f"{known.label} is in the tournament already, with the same files")
        replaced = [player for player in dropped if player.name == entrant.player.name]
        dropped = [player for player in dropped if player not in replaced]
        lineup.enter(entrant, replaced)
    for player in dropped:
        lineup.active.remove(player.label)


def _renew_builtins(lineup: Lineup, warn: Warn) -> None:
    """A built-in bot of another revision plays other moves, so it is another player."""
    for player in lineup.stayers:
        if player.kind != "builtin":
            continue
        present = from_snapshot(lineup.folder, player)
        if present.player.version == player.version:
            continue
        cause = f"this release has another revision of the built-in bot {player.name}"
        if lineup.old.settings.is_fixed:
            raise ArenaError(
                f"{cause}, so the {'match' if lineup.old.settings.match else 'tournament'} cannot "
                "go on; start a new one, or go on with "
                f"mill-arena {lineup.old.arena_version}"
            )
        warn(f"{cause}, which enters as a new player; the old one is retired, and its games stay")
        if any(one.player.name == player.name for one in lineup.newcomers):
            lineup.active.remove(player.label)
        else:
            lineup.enter(present, [player])


def _fit_to_stay(
    stayers: list[Entrant], lineup: Lineup, preflight: Preflight, warn: Warn
) -> list[Entrant]:
    unfit = preflight.unfit(stayers, lineup.old.settings, lineup.old.variants)
    for at, reason in unfit.items():
        player = stayers[at].player
        lineup.left_out[player.name] = reason
        warn(
            f"{player.label} no longer starts, and is left out until a --sync finds it mended: "
            f"{reason}"
        )
    return [entrant for at, entrant in enumerate(stayers) if at not in unfit]


def _games(old: Manifest, wanted: int | None) -> int:
    present = old.stages[-1].games
    if wanted is not None and wanted < present:
        raise UsageError(
            f"--games is the new total per pairing and variant, and cannot fall below {present:,}"
        )
    return wanted or present


def _rounds(folder: Path, old: Manifest, wanted: int | None) -> int | None:
    if wanted is not None and wanted < (paired := read_rounds(folder, old).regular):
        raise UsageError(f"--rounds is the new total, and cannot fall below the {paired:,} so far")
    return wanted or old.stages[-1].rounds


class _Update(NamedTuple):
    name: str
    found: Entrant | str  # the bot as it is now, or why its files cannot be had
    playing: list[Player]  # its versions that are active


def sync(lineup: Lineup, workspace: Path, preflight: Preflight | None, warn: Warn) -> list[str]:
    """Enters the new and changed bots in place of their old versions. Returns what it did."""
    updates = [*_changed(lineup, workspace), *_new(lineup, workspace)]
    reasons = {name: found for name, found, _ in updates if isinstance(found, str)}
    entrants = [found for _, found, _ in updates if isinstance(found, Entrant)]
    if preflight and entrants:
        unfit = preflight.unfit(entrants, lineup.old.settings, lineup.old.variants)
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
    notes = [f"New: {some_of(new)}."] if new else []
    notes += [f"Changed, with the old version retired: {some_of(changed)}."] if changed else []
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
        f"{some_of(names)} {'has' if one else 'have'} changed since entering, and "
        f"{'plays as it was' if one else 'play as they were'}."
    )
    advice = f" `arena resume --sync` enters the new {'version' if one else 'versions'}."
    return [text if lineup.old.settings.is_fixed else text + advice]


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
