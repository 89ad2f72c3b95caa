"""Turns a request into a manifest, with the command that repeats it, and its bots' files.

Nothing is written here.
"""

import math
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from arena.players.entrants import Entrant, have_same_code, with_labels
from arena.players.lookup import resolve
from arena.players.names import BotObject
from arena.players.registry import read_registry
from arena.records.cup import most_swiss_rounds, usual_rounds
from arena.records.importing.importer import read_openings
from arena.records.manifest import (
    FLAGS,
    MANIFEST_FILE,
    MAX_GAMES,
    SHORT_HASH,
    SWISS,
    Manifest,
    Player,
    Stage,
    as_flag,
    read_manifest,
)
from arena.records.schedule import Schedule, derive_seed, read_rounds
from arena.records.tournament import (
    RESULTS_FOLDER,
    dated_names,
    find_tournament,
    find_variant,
    refuse_namesakes,
)
from arena.tournament.adjudicator import plan_adjudication
from arena.tournament.openings import balanced_openings, check_random_openings, sharp_openings
from arena.tournament.preflight import Preflight
from arena.tournament.request import ROUNDS, TournamentOptions, Warn
from arena.version import __version__
from mill_common.errors import ArenaError, UsageError, describe_error
from mill_common.words import exact, listing, plural, some_of
from mill_engine.catalog import CORE_VARIANTS, is_built_in
from mill_engine.position import Position
from mill_engine.search.policy_bot import COPY
from mill_engine.variant import Variant

DEFAULT_OPPONENTS = ("random", "greedy", "mcts", "alphabeta")


@dataclass(frozen=True)
class Plan:
    folder: Path
    manifest: Manifest
    entrants: Sequence[Entrant]  # those that have not been dropped
    notes: Sequence[str] = ()  # what changes, in sentences


def plan_tournament(
    request: TournamentOptions,
    workspace: Path,
    warn: Warn,
    preflight: Preflight | None = None,
    has_budget: bool = False,
) -> Plan:
    name = request.name or _free_name(workspace)
    seeded: list[Entrant] = []
    if request.source is not None:
        from arena.tournament.finalists import finalists  # which needs pandas

        earlier = find_tournament(request.source, workspace)
        request, seeded = request.following(earlier.manifest), finalists(earlier, request.top, warn)
    variants = _variants(request.variants or CORE_VARIANTS, workspace)
    left_out: dict[str, str] = {}
    entrants, champions = _entrants(request, seeded, workspace, left_out if preflight else None)
    seed = request.seed
    adjudication = plan_adjudication(request.usual_rules, request.named_rules, variants)
    openings = _openings(request, variants, seed, workspace, warn)
    unfit = preflight.unfit(entrants, request.settings(), variants) if preflight else {}
    left_out |= {entrants[at].player.name: reason for at, reason in unfit.items()}
    for bot, reason in left_out.items():
        warn(f"{bot} is left out, as it cannot start: {reason}")
    entrants = [entrant for at, entrant in enumerate(entrants) if at not in unfit]
    players = tuple(entrant.player for entrant in entrants)
    labels = tuple(player.label for player in players)
    check_lineup(labels, champions)
    rounds = _rounds(request, len(players), has_budget)
    stage = Stage(players=labels, games=request.games, rounds=rounds)
    settings = request.settings(filter(labels.__contains__, champions))
    manifest = Manifest(
        name=name,
        created=datetime.now(UTC).isoformat(),
        arena_version=__version__,
        seed=seed,
        settings=replace(settings, adjudication=adjudication),
        variants=variants,
        players=players,
        stages=(stage,),
        openings=openings,
        left_out=left_out,
        same_code=request.settings().check and have_same_code(*entrants),
    )
    folder = workspace / RESULTS_FOLDER / name
    notes = [*describe_sides(manifest), *_describe_seeds(manifest), *_describe_rules(manifest)]
    return Plan(folder, finish_plan(manifest, folder, workspace), entrants, notes)


def _rounds(request: TournamentOptions, players: int, has_budget: bool) -> int | None:
    settings = request.settings()
    if settings.cup != SWISS:
        return request.rounds or (ROUNDS if settings.adaptive and not has_budget else None)
    if (request.rounds or 0) > (most := most_swiss_rounds(players)):
        raise UsageError(
            f"a Swiss of {players} bots has at most {plural(most, 'round')}, as more could force "
            "a pairing to repeat; lower --rounds, or play a round robin"
        )
    return request.rounds or usual_rounds(players)


def _describe_seeds(manifest: Manifest) -> list[str]:
    seeds = [f"{seed}. {player.label}" for seed, player in enumerate(manifest.players, 1)]
    return [f"Seeds: {some_of(seeds, 16)}."] if manifest.settings.cup else []


def _describe_rules(manifest: Manifest) -> list[str]:
    adjudication = manifest.settings.adjudication
    if not adjudication.rules:
        return []
    unsolved = [one.name for one in manifest.variants if one.name not in adjudication.solved]
    but = f"; there are no tables for {listing(unsolved)}" * bool(adjudication.solved and unsolved)
    return [f"Games are adjudicated by {listing(adjudication.rules)}{but}."]


def describe_sides(manifest: Manifest) -> list[str]:
    """Which code a match's two names stand for."""
    sides = (f"{one.label} is version {one.version[:SHORT_HASH]}" for one in manifest.active)
    return (
        [", and ".join(sides) + "."] if manifest.settings.match and not manifest.same_code else []
    )


def check_lineup(active: Sequence[str], champions: Sequence[str]) -> None:
    if len(active) < 2:
        raise UsageError("a tournament needs at least two bots, and this would leave fewer")
    if champions and not set(champions) & set(active):
        raise UsageError(
            f"every game of this gauntlet has {' or '.join(champions)} in it, so none would be left"
        )


def finish_plan(manifest: Manifest, folder: Path, workspace: Path) -> Manifest:
    """Checks the last stage's size, and makes `command` repeat that stage."""
    if not manifest.settings.in_rounds and Schedule(manifest).planned > MAX_GAMES:
        raise UsageError(f"a tournament has at most {MAX_GAMES:,} games; lower --games")
    return replace(manifest, command=repeat_command(manifest, folder, workspace))


def _free_name(workspace: Path) -> str:
    return next(name for name in dated_names() if not (workspace / RESULTS_FOLDER / name).exists())


def _variants(specs: Sequence[str | Variant], workspace: Path) -> tuple[Variant, ...]:
    variants: list[Variant] = []
    for spec in specs:
        variant = find_variant(spec, workspace)
        refuse_namesakes([*variants, variant])
        if any(variant.name == other.name for other in variants):
            raise UsageError(f"the variant {variant.name} is named twice")
        if Position.start(variant).outcome is not None:
            raise UsageError(f"a game of {variant.name} is over before its first turn")
        variants.append(variant)
    return tuple(variants)


def enter(spec: str | BotObject, workspace: Path) -> Entrant:
    """The bot that a user names, which remembers how it was named."""
    return resolve(spec, workspace).with_player(spec=spec if isinstance(spec, str) else "")


def try_to_enter(spec: str, workspace: Path) -> Entrant | str:
    """The bot, or why its files cannot be had."""
    try:
        return enter(spec, workspace)
    except (ArenaError, OSError) as error:
        return describe_error(error)


def _entrants(
    request: TournamentOptions,
    seeded: Sequence[Entrant],
    workspace: Path,
    left_out: dict[str, str] | None,
) -> tuple[list[Entrant], list[str]]:
    """All the bots, the `seeded` ones first, and the labels of those of the gauntlet.

    If there is `left_out`, it takes the registered bots whose files cannot be had.
    """
    entrants, specs = list(seeded), list(request.bots)
    if request.takes_registry:
        specs = [*read_registry(workspace), *DEFAULT_OPPONENTS]
        if request.settings().cup:  # seeds by lot, and not by the alphabet
            specs.sort(key=lambda spec: derive_seed(request.seed, "lot", str(spec)))
    for spec in specs:
        if request.bots or left_out is None or not isinstance(spec, str):
            entrants.append(enter(spec, workspace))
        elif isinstance(found := try_to_enter(spec, workspace), str):
            left_out[spec] = found
        else:
            entrants.append(found)
    champions = [enter(spec, workspace) for spec in request.gauntlet]
    for champion in reversed(champions):
        if not any(champion.player.is_same_bot(entrant.player) for entrant in entrants):
            entrants.insert(0, champion)
    if len(entrants) < 2:
        raise UsageError(
            f"a tournament needs at least two bots, and has only {entrants[0].player.name}; "
            f"add an opponent such as {' or '.join(DEFAULT_OPPONENTS[1:3])}"
        )
    if request.settings().check and entrants[0].player.is_same_bot(entrants[1].player):
        one, other = (entrant.with_player(label=entrant.player.full_name) for entrant in entrants)
        copy = other.with_options({COPY: "2"})
        is_told_apart = one.player.label != other.player.label
        return [one, copy.with_player(label=other.player.label) if is_told_apart else copy], []
    entrants = with_labels(entrants)
    return entrants, [
        entrant.player.label
        for entrant in entrants
        if any(champion.player.is_same_bot(entrant.player) for champion in champions)
    ]


def _openings(
    request: TournamentOptions, variants: Sequence[Variant], seed: int, workspace: Path, warn: Warn
) -> dict[str, tuple[str, ...]]:
    listed = {} if request.openings is None else _book(workspace / request.openings, variants, warn)
    settings = request.settings()
    if settings.sharp_openings:
        return {variant.name: sharp_openings(variant, seed) for variant in variants}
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


def repeat_command(manifest: Manifest, folder: Path, workspace: Path = Path()) -> tuple[str, ...]:
    """The words that play the last stage again, in the workspace.

    Scripts, openings and custom rules are taken from the tournament's folder, so no other file
    has a say. A script goes by its hash too: under the same name, another one is refused.
    """
    settings, stage = manifest.settings, manifest.stages[-1]
    path = folder.resolve()
    with suppress(ValueError):  # on another drive
        path = Path(os.path.relpath(path, workspace.resolve()))
    source = path.as_posix() if path.is_absolute() else f"./{path.as_posix()}"
    if path.parent == Path(RESULTS_FOLDER):
        source = path.name
    specs = {player.label: _bot(player, source) for player in manifest.active}
    words = ["arena", "match" if settings.match else "run", *specs.values()]
    if tuning := manifest.tuning:
        words = ["arena", "tune", specs[manifest.players[-1].label]]
        length = ["--games", str(2 * (tuning.pairs or 0))]
        words += length if tuning.pairs else ["--budget", f"{math.ceil(tuning.seconds or 1)}s"]
    elif settings.adaptive:
        rounds = stage.rounds or read_rounds(folder, manifest).regular
        words += ["--pairing", settings.pairing, *(["--rounds", str(rounds)] if rounds else [])]
    else:
        words += ["--games", str(stage.games), *["--pairing", settings.cup] * bool(settings.cup)]
        words += ["--rounds", str(stage.rounds)] if stage.rounds else []
    variants = [_variant_word(variant, source) for variant in manifest.variants]
    if variants != list(CORE_VARIANTS):
        words += [word for spec in variants for word in ("--variant", spec)]
    words += ["--seed", str(manifest.seed)]
    for label in filter(specs.__contains__, settings.gauntlet):
        words += ["--gauntlet", specs[label]]
    if manifest.has_own_book:
        words += ["--openings", (path / MANIFEST_FILE).as_posix()]
    words += _flags(manifest)
    if settings.check:
        return (*words, "--check", "--margin", exact(-settings.sprt[0]))
    return (*words, *(["--sprt", *map(exact, settings.sprt)] if settings.sprt else []))


def _flags(manifest: Manifest) -> list[str]:
    """The settings that differ from what the rest of the command implies."""
    settings = manifest.settings
    book = MANIFEST_FILE if manifest.has_own_book or settings.sharp_openings else None
    implied = TournamentOptions(
        bots=("a", "b"), match=settings.match, openings=book, pairing=settings.pairing
    ).settings()
    words = [*settings.time.flags(), *settings.adjudication.flags()]
    for keyword, item in FLAGS.items():
        value = getattr(settings, item.name)
        if value != getattr(implied, item.name) and value is not False:
            words += [as_flag(keyword), *([] if value is True else [exact(value)])]
    return words


def _bot(player: Player, source: str) -> str:
    return player.name if player.kind == "builtin" else f"{player.versioned_name}@{source}"


def _variant_word(variant: Variant, source: str) -> str:
    return variant.name if is_built_in(variant) else f"{variant.name}@{source}"
