"""What is prescribed at the start of a pair: random turns, or a line from a file of openings.

It is the same for every pairing, unless it is varied.
"""

from collections.abc import Sequence
from functools import lru_cache

from arena.records.game import Opening
from arena.records.manifest import Manifest
from arena.records.schedule import Fixture, derive_seed
from mill_common.errors import UsageError
from mill_engine import bits
from mill_engine.position import Position
from mill_engine.search.policy import Policy
from mill_engine.variant import Variant

BALANCED_OPENINGS = 1000  # how many are drawn and stored, so that no worker needs the solution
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
