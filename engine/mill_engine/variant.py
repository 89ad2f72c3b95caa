"""A variant: a board and its rule switches. It is data, and has no code of its own."""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from types import MappingProxyType
from typing import Any

from mill_common.errors import WrongTypeError
from mill_common.words import shorten
from mill_engine import fen, notation
from mill_engine.color import Color
from mill_engine.errors import PositionError
from mill_engine.limits import MAX_QUIET
from mill_engine.move import Codec
from mill_engine.notation import coordinates as coordinates
from mill_engine.rules import Rules

# Stored rules and fingerprints leave this value of `remove_from_mills` out: it was the only one.
LAST_RESORT = "last-resort"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Variant:
    """Immutable. Two variants are equal when their rules are, whatever they are called."""

    name: str  # with any overrides, as in `mlynek:repetitions=0`
    title: str
    description: str
    aliases: tuple[str, ...]
    points: tuple[str, ...]  # sorted
    lines: tuple[tuple[str, ...], ...]  # points that follow each other on a line are neighbours
    mills: tuple[tuple[str, ...], ...]  # three points each
    pieces: int
    mill: str  # what closing one does: "none", "remove" or "win"
    remove_from_mills: str = LAST_RESORT  # or "always", or "never"
    flying: bool
    slide_while_placing: bool
    full_board_draws: bool
    repetitions: int
    quiet_limit: int
    start: str  # a position as text, or "" for the empty board

    @staticmethod
    def from_dict(data: Mapping[str, Any]) -> "Variant":
        """Checks the keys of a variant file. A mistake raises a VariantError that names the key."""
        from mill_engine.variant_schema import check_variant

        return check_variant(data)

    def to_dict(self) -> dict[str, Any]:
        """The full rules, as `from_dict` reads them."""
        data = asdict(self)
        if self.remove_from_mills == LAST_RESORT:
            del data["remove_from_mills"]
        return data

    @cached_property
    def neighbours(self) -> Mapping[str, tuple[str, ...]]:
        """For each point, the sorted points that a piece can slide to from there."""
        found: dict[str, set[str]] = {point: set() for point in self.points}
        for line in self.lines:
            for one, other in pairwise(line):
                found[one].add(other)
                found[other].add(one)
        return MappingProxyType({point: tuple(sorted(near)) for point, near in found.items()})

    @property
    def neighbors(self) -> Mapping[str, tuple[str, ...]]:
        """`neighbours`, as it is spelled in America."""
        return self.neighbours

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all the rules, and of nothing else."""
        rules = (self._packed.board_fingerprint, self.repetitions, self.quiet_limit)
        return hashlib.sha256(repr(rules).encode()).hexdigest()

    @cached_property
    def _packed(self) -> "PackedVariant":
        return PackedVariant(self)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Variant):
            return NotImplemented
        return self.fingerprint == other.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"<Variant {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (tuple(self.to_dict().items()),)


@lru_cache(maxsize=64)
def _restore(items: tuple[tuple[str, Any], ...]) -> Variant:
    """Unpickles to one shared object, so that its tables are built once per process."""
    return Variant(**dict(items))


class PackedVariant:
    """A variant in the engine's own terms: sets of points as bits, and moves as numbers.

    This is the engine's inner interface, for the code of this project. `packed` gives it.
    """

    def __init__(self, variant: Variant) -> None:
        self._variant = variant
        self.codec = Codec(variant.points)
        self.ranks = notation.ranks(variant.points)

    @cached_property
    def rules(self) -> Rules:
        variant, index = self._variant, self._variant.points.index
        return Rules(
            [sum(1 << index(near) for near in variant.neighbours[at]) for at in variant.points],
            [tuple(map(index, mill)) for mill in variant.mills],
            mill=variant.mill,
            remove_from_mills=variant.remove_from_mills,
            flying=variant.flying,
            slide_while_placing=variant.slide_while_placing,
            full_board_draws=variant.full_board_draws,
            repetitions=variant.repetitions,
            quiet_limit=variant.quiet_limit or MAX_QUIET,
        )

    @cached_property
    def start(self) -> notation.State:
        variant = self._variant
        if variant.start:
            return self.read(variant.start)
        return 0, 0, variant.pieces, variant.pieces, 0, 0

    @cached_property
    def board_fingerprint(self) -> str:
        """A hash of the rules without our two draw rules."""
        it = self._variant
        switches = [it.pieces, it.mill, it.flying, it.slide_while_placing, it.full_board_draws]
        if it.remove_from_mills != LAST_RESORT:
            switches.append(it.remove_from_mills)
        mills = sorted(sorted(mill) for mill in it.mills)
        rules = (sorted(it.neighbours.items()), mills, tuple(switches), self.start)
        return hashlib.sha256(repr(rules).encode()).hexdigest()

    def read(self, text: str) -> notation.State:
        """The state for a position's text or FEN. Refuses what no game could hold."""
        if not isinstance(text, str):
            raise WrongTypeError.of("a position is read from text", text)
        variant = self._variant
        try:
            if fen.is_fen(text):
                state = fen.read_fen(variant.points, text)
            else:
                state = notation.read_state(variant.points, variant.pieces, text)
            self._check(state)
        except PositionError as error:
            raise PositionError(f'"{shorten(text)}" is no position of {variant}: {error}') from None
        return state

    def _check(self, state: notation.State) -> None:
        variant = self._variant
        white, black, white_hand, black_hand, side, quiet = notation.swap_for_black(state)
        if quiet > MAX_QUIET:
            raise PositionError(f"the quiet count is at most {MAX_QUIET}")
        totals = white.bit_count() + white_hand, black.bit_count() + black_hand
        for index, (color, total) in enumerate(zip(Color, totals, strict=True)):
            if total > variant.pieces:
                raise PositionError(f"{color} has {total} pieces, and a side has {variant.pieces}")
            if variant.mill == "remove" and index != side and total < 3:
                raise PositionError(
                    f"{color} has fewer than three pieces, so the game ended earlier"
                )
        own = set(notation.names(variant.points, state[0]))
        if variant.mill == "win" and any(own.issuperset(mill) for mill in variant.mills):
            raise PositionError("the side to move has a mill, so the game ended earlier")


def packed(variant: Variant) -> PackedVariant:
    return variant._packed
