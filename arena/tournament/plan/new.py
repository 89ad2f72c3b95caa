"""Turns a request into a tournament's manifest and its bots' files. Writes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Protocol

from arena.players.entry.entrants import Entrant, resolve, with_labels
from arena.players.entry.objects import BotObject
from arena.players.entry.registry import read_registry
from arena.records.importing.opening_book import read_openings
from arena.records.manifest import (
    MANIFEST_FILE,
    MAX_GAMES,
    Manifest,
    Player,
    Settings,
    Stage,
    read_manifest,
)
from arena.records.workspace import RESULTS_FOLDER, dated_names, find_tournament
from arena.tournament.plan.command import repeat_command
from arena.tournament.plan.openings import balanced_openings, check_random_openings
from arena.tournament.plan.request import ROUNDS, TournamentOptions, Warn, draw_seed
from arena.version import __version__
from mill_common.errors import ArenaError, UsageError
from mill_common.files import exists
from mill_common.words import shorten
from mill_engine.catalog import CORE_VARIANTS, get_variant
from mill_engine.position import Position
from mill_engine.variant import Variant

DEFAULT_OPPONENTS = ("random", "greedy", "mcts", "alphabeta")


@dataclass(frozen=True)
class Plan:
    manifest: Manifest
    entrants: Sequence[Entrant]  # those that have not been dropped
    notes: Sequence[str] = ()  # what changes, in sentences


class Sieve(Protocol):
    """Says why bots cannot start, by their index. A league goes on without them."""

    def __call__(
        self, entrants: Sequence[Entrant], settings: Settings, variants: Sequence[Variant]
    ) -> dict[int, str]: ...


def plan_tournament(
    request: TournamentOptions,
    workspace: Path,
    warn: Warn,
    sieve: Sieve | None = None,
    has_budget: bool = False,
) -> Plan:
    name = request.name or _free_name(workspace)
    variants = _variants(request.variants or CORE_VARIANTS, workspace)
    left_out: dict[str, str] = {}
    entrants, champions = _entrants(request, workspace, left_out if sieve else None)
    seed = draw_seed() if request.seed is None else request.seed
    openings = _openings(request, variants, seed, workspace, warn)
    unfit = sieve(entrants, request.settings(), variants) if sieve else {}
    left_out |= {entrants[at].player.name: reason for at, reason in unfit.items()}
    for bot, reason in left_out.items():
        warn(f"{bot} is left out, as it cannot start: {reason}")
    entrants = [entrant for at, entrant in enumerate(entrants) if at not in unfit]
    players = tuple(entrant.player for entrant in entrants)
    labels = tuple(player.label for player in players)
    check_lineup(labels, champions)
    rounds = request.rounds
    if request.settings().adaptive and not (rounds or has_budget):
        rounds = ROUNDS
    stage = Stage(players=labels, games=request.games, rounds=rounds)
    manifest = Manifest(
        name=name,
        created=datetime.now(UTC).isoformat(),
        arena_version=__version__,
        seed=seed,
        settings=request.settings(filter(labels.__contains__, champions)),
        variants=variants,
        players=players,
        stages=(stage,),
        openings=openings,
        left_out=left_out,
    )
    return Plan(finish_plan(manifest, workspace / RESULTS_FOLDER / name, workspace), entrants)


def check_lineup(active: Sequence[str], champions: Sequence[str]) -> None:
    if len(active) < 2:
        raise UsageError("a tournament needs at least two bots, and this would leave fewer")
    if champions and not set(champions) & set(active):
        raise UsageError(
            f"every game of this gauntlet has {' or '.join(champions)} in it, so none would be left"
        )


def finish_plan(manifest: Manifest, folder: Path, workspace: Path) -> Manifest:
    """Checks the last stage's size, and makes `command` repeat that stage."""
    if (manifest.planned_games or 0) > MAX_GAMES:
        raise UsageError(f"a tournament has at most {MAX_GAMES:,} games; lower --games")
    return replace(manifest, command=repeat_command(manifest, folder, workspace))


def _free_name(workspace: Path) -> str:
    return next(name for name in dated_names() if not (workspace / RESULTS_FOLDER / name).exists())


def _variants(specs: Sequence[str | Variant], workspace: Path) -> tuple[Variant, ...]:
    variants: list[Variant] = []
    for spec in specs:
        variant = spec if isinstance(spec, Variant) else _variant(spec, workspace)
        if any(variant.name == other.name for other in variants):
            raise UsageError(f"the variant {variant.name} is named twice")
        if Position.start(variant).outcome is not None:
            raise UsageError(f"a game of {variant.name} is over before its first turn")
        variants.append(variant)
    return tuple(variants)


def _variant(spec: str, workspace: Path) -> Variant:
    """By its name, its file, or NAME@TOURNAMENT for the rules as they are stored there."""
    name, at, source = spec.rpartition("@")
    if at and ".toml" not in source.lower() and not exists(workspace / spec):
        stored = read_manifest(find_tournament(source, workspace)).variants
        if found := [variant for variant in stored if variant.name == name]:
            return found[0]
        names = ", ".join(variant.name for variant in stored)
        raise UsageError(f'"{source}" has no variant named "{shorten(name)}"; it has {names}')
    is_file = ".toml" in spec.lower() or Path(spec).name != spec
    return get_variant(workspace / spec if is_file else spec)


def enter(spec: str | BotObject, workspace: Path) -> Entrant:
    """The bot that a user names, which remembers how it was named."""
    entrant = resolve(spec, workspace)
    typed = spec if isinstance(spec, str) else ""
    return replace(entrant, player=replace(entrant.player, spec=typed))


def same_bot(one: Player, other: Player) -> bool:
    return (one.name, one.version) == (other.name, other.version)


def try_to_enter(spec: str, workspace: Path) -> Entrant | str:
    """The bot, or why its files cannot be had."""
    try:
        return enter(spec, workspace)
    except ArenaError as error:
        return str(error)
    except OSError as error:
        return f"{error.filename}: {error.strerror}"


def _entrants(
    request: TournamentOptions, workspace: Path, left_out: dict[str, str] | None
) -> tuple[list[Entrant], list[str]]:
    """All the bots, and the labels of those of the gauntlet.

    If there is `left_out`, it takes the registered bots whose files cannot be had.
    """
    entrants = []
    for spec in request.bots or [*read_registry(workspace), *DEFAULT_OPPONENTS]:
        if request.bots or left_out is None or not isinstance(spec, str):
            entrants.append(enter(spec, workspace))
        elif isinstance(found := try_to_enter(spec, workspace), str):
            left_out[spec] = found
        else:
            entrants.append(found)
    champions = [enter(spec, workspace) for spec in request.gauntlet]
    for champion in reversed(champions):
        if not any(same_bot(champion.player, entrant.player) for entrant in entrants):
            entrants.insert(0, champion)
    if len(entrants) < 2:
        raise UsageError(
            f"a tournament needs at least two bots, and has only {entrants[0].player.name}; "
            f"add an opponent such as {' or '.join(DEFAULT_OPPONENTS[1:3])}"
        )
    entrants = with_labels(entrants)
    return entrants, [
        entrant.player.label
        for entrant in entrants
        if any(same_bot(champion.player, entrant.player) for champion in champions)
    ]


def _openings(
    request: TournamentOptions, variants: Sequence[Variant], seed: int, workspace: Path, warn: Warn
) -> dict[str, tuple[str, ...]]:
    listed = {} if request.openings is None else _book(workspace / request.openings, variants, warn)
    settings = request.settings()
    turns = settings.opening_turns
    for variant in variants if turns else ():
        check_random_openings(variant, turns, seed)
    if not settings.balanced_openings:
        return listed
    return {
        variant.name: balanced_openings(variant, listed.get(variant.name, ()), turns, seed)
        for variant in variants
    }


def _book(path: Path, variants: Sequence[Variant], warn: Warn) -> dict[str, tuple[str, ...]]:
    """The openings of a file, or those that a tournament's manifest stores."""
    if path.name != MANIFEST_FILE:
        notes: list[str] = []
        book = read_openings(path, variants, notes)
        for text in notes:
            warn(text)
        return book
    stored = read_manifest(path.parent)
    for variant in variants:
        if variant not in stored.variants or not stored.openings.get(variant.name):
            raise UsageError(f"{path} stores no list of openings for {variant.name}")
    return {variant.name: stored.openings[variant.name] for variant in variants}
