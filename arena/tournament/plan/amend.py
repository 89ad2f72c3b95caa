"""Plans the rest of a stored tournament, with bots added or dropped, or with more games."""

from dataclasses import replace
from pathlib import Path

from arena.players.entry.entrants import Entrant, from_snapshot, is_called
from arena.records.manifest import Manifest, Player, Stage
from arena.records.rounds import read_rounds
from arena.tournament.plan.lineup import Lineup
from arena.tournament.plan.new import Plan, Sieve, check_lineup, enter, finish_plan
from arena.tournament.plan.request import Change, Warn, check_length
from arena.tournament.plan.sync import describe_changed, sync
from mill_common.errors import ArenaError, UsageError
from mill_common.words import did_you_mean


def amend(
    folder: Path,
    old: Manifest,
    change: Change,
    workspace: Path,
    warn: Warn,
    sieve: Sieve | None = None,
) -> Plan:
    """With a sieve, the bots that cannot start are left out."""
    if old.has_person:
        raise UsageError(f"{folder} is a person's game, which cannot be resumed")
    if old.settings.match and (change.add or change.drop or change.sync):
        raise UsageError(f'"{folder.name}" is a match, whose two bots cannot change')
    check_length(old.settings.adaptive, change.games, change.rounds)
    games, rounds = _games(old, change.games), _rounds(folder, old, change.rounds)
    lineup = Lineup(folder, old)
    _drop_and_add(lineup, change, workspace, warn)
    _renew_builtins(lineup, warn)
    if change.sync:
        notes = sync(lineup, workspace, sieve, warn)
    else:
        notes = describe_changed(lineup, workspace)
    stayers, newcomers, gauntlet = lineup.finish()
    if sieve:
        stayers = _fit_to_stay(stayers, lineup, sieve, warn)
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
    return Plan(new, entrants, notes)


def _drop_and_add(lineup: Lineup, change: Change, workspace: Path, warn: Warn) -> None:
    dropped = []
    for name in change.drop:
        player = _to_drop(lineup.old, name)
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
        if lineup.old.settings.match:
            raise ArenaError(
                f"{cause}, so the match cannot go on; start a new one, or go on with "
                f"mill-arena {lineup.old.arena_version}"
            )
        warn(f"{cause}, which enters as a new player; the old one is retired, and its games stay")
        if any(one.player.name == player.name for one in lineup.newcomers):
            lineup.active.remove(player.label)
        else:
            lineup.enter(present, [player])


def _fit_to_stay(stayers: list[Entrant], lineup: Lineup, sieve: Sieve, warn: Warn) -> list[Entrant]:
    unfit = sieve(stayers, lineup.old.settings, lineup.old.variants)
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


def _to_drop(old: Manifest, name: str) -> Player:
    active = old.stages[-1].players
    found = [player for player in old.players if is_called(player, name)]
    found = [player for player in found if player.label in active] or found[-1:]
    if not found:
        hint = did_you_mean(name, active) or f"; it has {', '.join(active)}"
        raise UsageError(f'no bot named "{name}" in "{old.name}"{hint}')
    if len(found) > 1:
        versions = " or ".join(player.versioned_name for player in found)
        raise UsageError(f'"{name}" names several versions; drop {versions}')
    return found[0]
