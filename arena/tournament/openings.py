"""What is prescribed at the start of a pair: random turns, sharp ones, or a line from a file.

It is the same for every pairing, unless it is varied.
"""

import random
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice

from arena.records.game import Opening
from arena.records.manifest import Manifest
from arena.records.schedule import Fixture, derive_seed
from mill_common.errors import UsageError
from mill_engine import bits
from mill_engine.color import Color
from mill_engine.position import Position, state_of
from mill_engine.search.api import search
from mill_engine.search.policy import Policy
from mill_engine.solving.plan import Material
from mill_engine.variant import Variant

BALANCED_OPENINGS = 1000  # how many are drawn and stored, so that no worker needs the solution
SHARP_OPENINGS = 500  # stored too, so that they outlast changes to the search
_RANDOM_FIRST, _RANDOM_LATER = 2, 0.3  # a sharp opening's first turns, and the share of its others
_GLANCE = 30  # the nodes that choose one of the rest
_NEARLY_LEVEL = ((500, 0.2), (10_000, 0.08))  # nodes, and how far their score may be from one half
_MOST_MISSES = 300  # in a row, after which a small game is taken to have no more
_ATTEMPTS = 100_000
_TRIAL_ATTEMPTS = 1000
_NO_OPENING = Opening()


def opening_of(manifest: Manifest, fixture: Fixture) -> Opening:
    """With varied openings, a pairing has its own random ones, or its own start in the list."""
    variant, index, seed = fixture.variant, (fixture.number - 1) // 2, manifest.seed
    settings, listed = manifest.settings, manifest.openings.get(variant.name)
    if settings.vary_openings:
        seed = derive_seed(seed, "pairing", *sorted((fixture.white.name, fixture.black.name)))
    if listed:
        return Opening.parse(listed[(index + seed * settings.vary_openings) % len(listed)])
    if not (turns := settings.opening_turns):
        return _NO_OPENING
    return Opening("", _random_opening(variant, variant.name, turns, seed, index, _ATTEMPTS))


def check_random_openings(variant: Variant, turns: int, seed: int) -> None:
    """Refuses at the outset a length that few games of the variant reach."""
    for index in range(5):
        _random_opening(variant, variant.name, turns, seed, index, _TRIAL_ATTEMPTS)


@lru_cache(maxsize=256)
def _random_opening(
    variant: Variant, name: str, turns: int, seed: int, index: int, attempts: int
) -> tuple[str, ...]:
    """Uniformly random turns, drawn again while they finish the game."""
    policy = Policy(variant)
    start = Position.start(variant)
    base = bits.stream(derive_seed(seed, name, "openings"), index)
    for attempt in range(attempts):
        position = start
        moves: list[str] = []
        while len(moves) < turns and position.outcome is None:
            move = policy.move(position, bits.stream(base, attempt), len(moves), 1.0)
            position = position.play(move)
            moves.append(str(move))
        if position.outcome is None:
            return tuple(moves)
    raise UsageError(f"games of {name} hardly ever last past {turns} turns; lower --opening-turns")


def balanced_openings(
    variant: Variant, listed: Sequence[str], turns: int, seed: int
) -> tuple[str, ...]:
    """The listed openings, or else random ones, that perfect play would draw."""
    from mill_engine.solving.api import how_to_build, oracle_for

    oracle = oracle_for(variant)
    if oracle is None or not (oracle.complete or listed):
        raise UsageError(f"--balanced-openings needs a solved variant: {how_to_build(variant)}")
    drawn = (
        " ".join(_random_opening(variant, variant.name, turns, seed, index, _ATTEMPTS))
        for index in range(20 * BALANCED_OPENINGS)
    )
    kept = []
    for opening in listed or drawn:
        verdict = oracle.probe(Opening.parse(opening).position(variant))
        if verdict is not None and verdict.value == "draw":
            kept.append(opening)
            if not listed and len(kept) == BALANCED_OPENINGS:
                break
    if not kept:
        raise UsageError(f"--balanced-openings: no such opening of {variant.name} is a known draw")
    return tuple(kept)


def sharp_openings(variant: Variant, seed: int) -> tuple[str, ...]:
    """Lines to different positions, halfway through the placing, that a search finds level.

    The turns before that point add mostly luck to a game, and the next few hold most of its skill.
    Gambits, in which a piece has been given up, hold more of it, so other lines only fill the list.
    Choosing by the tables did no better: see `docs/internals/statistics.md`.
    """
    start = Position.start(variant)
    length = max(4, sum(map(start.in_hand, Color)) // 2 + 1)
    chance = random.Random(derive_seed(seed, variant.name, "sharp"))
    lines = chain(*(_level_lines(start, length, chance, gambits) for gambits in (True, False)))
    if not (kept := tuple(islice(lines, SHARP_OPENINGS))):
        raise UsageError(
            f"--sharp-openings finds no level position of {variant.name} after {length} turns; "
            "use --opening-turns"
        )
    return kept


def _level_lines(
    start: Position, length: int, chance: random.Random, gambits: bool
) -> Iterator[str]:
    seen: set[Position] = set()
    misses = 0
    while misses < _MOST_MISSES:
        moves, end = _plausible_line(start, length + chance.getrandbits(1), chance)
        misses += 1
        if end.outcome or end in seen or gambits != (_pieces(end) < _pieces(start)):
            continue
        seen.add(end)
        if all(abs(search(end, nodes=n, seed=0).score - 0.5) <= most for n, most in _NEARLY_LEVEL):
            misses = 0
            yield " ".join(moves)


def _pieces(position: Position) -> int:
    return sum(Material.of(state_of(position)).pieces)


def _plausible_line(
    position: Position, turns: int, chance: random.Random
) -> tuple[list[str], Position]:
    moves: list[str] = []
    while len(moves) < turns and position.outcome is None:
        draw, legal = chance.getrandbits(64), position.legal_moves()
        if len(moves) < _RANDOM_FIRST or chance.random() < _RANDOM_LATER:
            move = legal[draw % len(legal)]
        else:
            move = search(position, nodes=_GLANCE, seed=draw).move
        position = position.play(move)
        moves.append(str(move))
    return moves, position
