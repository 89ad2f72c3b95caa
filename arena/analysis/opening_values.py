"""The exact value of every opening of a few random turns."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from mill_common.errors import UsageError
from mill_common.words import plural
from mill_engine.color import Color
from mill_engine.position import Position, state_of
from mill_engine.solving.oracle import FOR_THE_OTHER_SIDE, Oracle
from mill_engine.symmetry import symmetries

MOST_OPENINGS = 200_000  # that differ by more than symmetry


@dataclass
class RandomOpening:
    """The sequences of turns that reach one position, or any of its images."""

    position: Position
    moves: tuple[str, ...]  # the first of them
    sequences: int = 0
    chance: float = 0.0  # that uniformly random turns make one of them

    def value(self, oracle: Oracle) -> str | None:
        """For the first player, draw rules included."""
        verdict = oracle.probe(self.position, strict=True)
        if verdict is None:
            return None
        value = verdict.value
        return value if self.position.turn is Color.WHITE else FOR_THE_OTHER_SIDE[value]


def random_openings(start: Position, turns: int) -> Iterator[list[RandomOpening]]:
    """Those of no turn, of one, and so on. As with `--opening-turns`, none finishes the game."""
    openings = [RandomOpening(start, (), 1, 1.0)]
    yield openings
    for length in range(1, turns + 1):
        longer: dict[Hashable, RandomOpening] = {}
        for opening in openings:
            for move in (legal := opening.position.legal_moves()):
                after, moves = opening.position.play(move), (*opening.moves, str(move))
                if after.outcome is None:
                    found = longer.setdefault(_shape(after) or moves, RandomOpening(after, moves))
                    found.sequences += opening.sequences
                    found.chance += opening.chance / len(legal)
            if len(longer) > MOST_OPENINGS:
                raise UsageError(
                    f"{start.variant} has over {MOST_OPENINGS:,} different openings of {length} "
                    f"turns; use --after-turns {length - 1} or less"
                )
        if not longer:
            raise UsageError(
                f"every game of {start.variant} is over after {plural(length, 'turn')}"
            )
        yield (openings := list(longer.values()))


def _shape(position: Position) -> Hashable:
    """What its images share; None if it has a past that bears on its value."""
    state = state_of(position)
    if state.quiet or state.memory:
        return None
    held = [[at for at in range(points.bit_length()) if points >> at & 1] for points in state[:2]]
    images = (
        tuple(sum(1 << symmetry[at] for at in points) for points in held)
        for symmetry in symmetries(position.variant)
    )
    return min(images), state.own_hand, state.opp_hand
