"""A variant, which is a board and its rule switches, and the checks that they make sense together.

A variant is data, and has no code of its own.
"""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import MISSING, asdict, dataclass, fields
from functools import cached_property, lru_cache
from itertools import pairwise
from types import MappingProxyType
from typing import Any

from mill_common.errors import WrongTypeError
from mill_common.words import shorten
from mill_engine import bits, notation, rules
from mill_engine import variant_keys as keys
from mill_engine.color import REASONS, Color
from mill_engine.errors import PositionError
from mill_engine.move import Codec, Move
from mill_engine.notation import FrozenState
from mill_engine.notation import coordinates as coordinates
from mill_engine.rules import Rules
from mill_engine.variant_keys import LAST_RESORT, MAX_DESCRIPTION, MAX_NAME, SHAPES, mistake

_NEED_REMOVALS = (
    "remove_from_mills", "marks", "one_time_mills", "bar_mill_return", "endgame_quiet_limit",
)  # fmt: skip


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Variant:
    """Immutable. Two variants are equal when their rules are, whatever they are called.

    A field that has a default here is left out of stored rules and fingerprints while it has that
    value, so a new rule changes neither for the variants that do without it.
    """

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
    marks: bool = False
    one_time_mills: bool = False
    bar_mill_return: bool = False
    endgame_quiet_limit: int = 0
    homes: tuple[tuple[str, ...], ...] = ()  # White's points and Black's, each sorted
    enter_beside_opponent: tuple[str, ...] = ()  # sorted
    barred_first_turns: tuple[str, ...] = ()  # sorted
    circle: tuple[str, ...] = ()
    star: tuple[str, ...] = ()

    @staticmethod
    def from_dict(given: Mapping[str, Any]) -> "Variant":
        """Checks the keys of a variant file. A mistake raises a VariantError that names the key."""
        data = keys.known_keys(given)
        name = keys.read_text(data, "name", 4 * MAX_NAME)
        if not re.fullmatch(rf"\w[\w .'’-]{{0,{MAX_NAME - 1}}}(:[a-z0-9_=,-]+)?", name):
            raise mistake("name", f"is up to {MAX_NAME} letters, digits, spaces and dashes")
        lines = keys.read_groups(data, "lines")
        points = keys.read_board_points(data, lines)
        variant = Variant(
            name=name,
            title=keys.read_text(data, "title", 4 * MAX_NAME) or name,
            description=keys.read_text(data, "description", MAX_DESCRIPTION),
            aliases=keys.read_aliases(data),
            points=points,
            lines=lines,
            mills=keys.read_mills(data, lines, points),
            pieces=keys.read_number(data, "pieces", 1, rules.MAX_PIECES),
            mill=keys.read_choice(data, "mill"),
            remove_from_mills=keys.read_choice(data, "remove_from_mills"),
            flying=keys.read_flag(data, "flying"),
            slide_while_placing=keys.read_flag(data, "slide_while_placing"),
            full_board_draws=keys.read_flag(data, "full_board_draws"),
            repetitions=keys.read_number(data, "repetitions", 0, rules.MAX_REPETITIONS),
            quiet_limit=keys.read_number(data, "quiet_limit", 0, rules.MAX_QUIET),
            start=keys.read_text(data, "start", 4 * MAX_NAME).replace("…", "..."),
            marks=keys.read_flag(data, "marks"),
            one_time_mills=keys.read_flag(data, "one_time_mills"),
            bar_mill_return=keys.read_flag(data, "bar_mill_return"),
            endgame_quiet_limit=keys.read_number(data, "endgame_quiet_limit", 0, rules.MAX_QUIET),
            homes=keys.read_homes(data, points),
            enter_beside_opponent=keys.read_some_points(data, "enter_beside_opponent", points),
            barred_first_turns=keys.read_turns(data, "barred_first_turns", points),
            circle=keys.read_shape(data, "circle", points),
            star=keys.read_shape(data, "star", points),
        )
        _check_rules(variant)
        _check_start(variant)
        return variant

    def to_dict(self) -> dict[str, Any]:
        """The full rules, as `from_dict` reads them."""
        unused = _OPTIONAL.keys() - optional_keys(self)
        return {key: value for key, value in asdict(self).items() if key not in unused}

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
        hashed = (self._packed.board_fingerprint, self.repetitions, self.quiet_limit)
        return hashlib.sha256(repr(hashed).encode()).hexdigest()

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


_OPTIONAL = {field.name: field.default for field in fields(Variant) if field.default is not MISSING}


def optional_keys(variant: Variant) -> list[str]:
    """Those that it uses of the keys that a variant may do without."""
    return [key for key, default in _OPTIONAL.items() if getattr(variant, key) != default]


def special_rules(variant: Variant) -> list[str]:
    """The keys of its rules that look beyond the pieces: at the past, a colour or certain steps."""
    return [key for key in optional_keys(variant) if key not in ("remove_from_mills", *SHAPES)]


@lru_cache(maxsize=64)
def _restore(items: tuple[tuple[str, Any], ...]) -> Variant:
    """Unpickles to one shared object, so that its tables are built once per process."""
    return Variant(**dict(items))


class PackedVariant:
    """A variant in the engine's own terms: sets of points as bits, and moves as numbers.

    This is the engine's inner interface, for the code of this project. `packed` gives it.
    """

    def __init__(self, variant: Variant) -> None:
        self.variant = variant
        self.codec = Codec(variant.points)
        self.ranks = notation.ranks(variant.points)
        self.mills = tuple(map(self.set_of, sorted(map(sorted, variant.mills))))

    def set_of(self, points: Iterable[str]) -> int:
        return sum(1 << self.variant.points.index(point) for point in points)

    @cached_property
    def rules(self) -> Rules:
        return Rules(self)

    @cached_property
    def start(self) -> FrozenState:
        variant = self.variant
        state = FrozenState(0, 0, variant.pieces, variant.pieces)
        if variant.start:
            state = self.read(variant.start, is_start=True)
        return state.remembering(bits.FIRST, int(bool(variant.barred_first_turns)))

    @cached_property
    def board_fingerprint(self) -> str:
        """A hash of the rules without our two draw rules."""
        it = self.variant
        switches = [it.pieces, it.mill, it.flying, it.slide_while_placing, it.full_board_draws]
        if it.remove_from_mills != LAST_RESORT:
            switches.append(it.remove_from_mills)
        switches += ((key, getattr(it, key)) for key in sorted(special_rules(it)))
        mills = sorted(sorted(mill) for mill in it.mills)
        start = (*self.start[:6], *self.start.memory)
        hashed = (sorted(it.neighbours.items()), mills, tuple(switches), start)
        return hashlib.sha256(repr(hashed).encode()).hexdigest()

    def write(self, state: FrozenState) -> str:
        return notation.write_state(self.variant.points, self.mills, state)

    def read(self, text: str, is_start: bool = False) -> FrozenState:
        """The state for a position's text or FEN. Refuses what no game could hold."""
        if not isinstance(text, str):
            raise WrongTypeError.of("a position is read from text", text)
        it = self.variant
        try:
            if notation.is_fen(text):
                state = notation.read_fen(it.points, text, it.bar_mill_return, it.one_time_mills)
            else:
                state = notation.read_state(it.points, self.mills, it.pieces, text)
            self._check(state)
            self._check_memory(state)
            if state.word(bits.FIRST) and not is_start and state != self.start:
                raise PositionError('only the start of the game is followed by "first"')
        except PositionError as error:
            raise PositionError(f'"{shorten(text)}" is no position of {it}: {error}') from None
        return state

    def _check(self, state: FrozenState) -> None:
        variant = self.variant
        white, black, white_hand, black_hand, side, quiet, _ = notation.swap_for_black(state)
        if quiet > rules.MAX_QUIET:
            raise PositionError(f"the quiet count is at most {rules.MAX_QUIET}")
        totals = white.bit_count() + white_hand, black.bit_count() + black_hand
        for index, (color, total) in enumerate(zip(Color, totals, strict=True)):
            if total > variant.pieces:
                raise PositionError(f"{color} has {total} pieces, and a side has {variant.pieces}")
            if variant.mill == "remove" and index != side and total < 3:
                raise PositionError(
                    f"{color} has fewer than three pieces, so the game ended earlier"
                )
        if variant.mill == "win" and any(not mill & ~state.own for mill in self.mills):
            raise PositionError("the side to move has a mill, so the game ended earlier")

    def _check_memory(self, state: FrozenState) -> None:
        for words, key, what in (
            ((bits.MARKED,), "marks", "X is a marked point"),
            ((bits.FIRST,), "barred_first_turns", '"first" is the first turn'),
            ((bits.LAST, bits.LAST + 1), "bar_mill_return", "it gives a last step"),
            ((bits.SPENT, bits.SPENT + 1), "one_time_mills", "it gives spent mills"),
        ):
            if any(map(state.word, words)) and not getattr(self.variant, key):
                raise PositionError(f'{what}, which only a variant with "{key}" remembers')
        if state.word(bits.MARKED) and not (state.own_hand or state.opp_hand):
            raise PositionError("all marks go when the last piece has been placed")


def packed(variant: Variant) -> PackedVariant:
    return variant._packed


def _check_rules(variant: Variant) -> None:
    links = sum(map(len, variant.neighbours.values())) // 2
    if links > rules.MAX_LINKS:
        raise mistake("lines", f"joins {links} pairs of points; the limit is {rules.MAX_LINKS}")
    if variant.mill not in ("none", "remove", "win"):
        raise mistake("mill", 'must be "none", "remove" or "win"')
    if variant.mill != "none" and not variant.mills:
        raise mistake("mill", f'is "{variant.mill}", but the board has no mill; set it to "none"')
    if variant.remove_from_mills not in (LAST_RESORT, "always", "never"):
        raise mistake("remove_from_mills", 'must be "last-resort", "always" or "never"')
    for key in optional_keys(variant):
        if key in _NEED_REMOVALS and variant.mill != "remove":
            raise mistake(key, 'has no effect unless "mill" is "remove"')
    if variant.one_time_mills and len(variant.mills) > rules.MAX_ONE_TIME_MILLS:
        most = rules.MAX_ONE_TIME_MILLS
        raise mistake("one_time_mills", f"takes a board of up to {most} mills")
    if shared := set(variant.circle).intersection(variant.star):
        raise mistake("star", f'holds {min(shared)}, which is on the "circle" too')
    if variant.mill == "remove" and variant.pieces < 3:
        raise mistake("pieces", "must be at least 3 where a mill removes a piece")
    if variant.endgame_quiet_limit >= (variant.quiet_limit or rules.MAX_QUIET):
        raise mistake("endgame_quiet_limit", 'has no effect unless it is below "quiet_limit"')
    for key in SHAPES:
        ring = getattr(variant, key)
        if ring and not any(near in ring for at in ring for near in variant.neighbours[at]):
            raise mistake(key, "holds no two points that a line joins")
    if variant.repetitions == 1:
        raise mistake("repetitions", "must be at least 2, or 0 to turn the rule off")
    if not variant.repetitions and not variant.quiet_limit:
        raise mistake("quiet_limit", 'and "repetitions" are both 0, so a game might never end')


def _check_start(variant: Variant) -> None:
    try:
        start = packed(variant).start
    except PositionError as error:
        raise mistake("start", f"is wrong: {error}") from None
    if start.side:
        raise mistake("start", "must have w to move: White is whoever starts")
    if variant.marks and not (start.own_hand or start.opp_hand):
        raise mistake("marks", "has no effect when the game starts with no piece in hand")
    if ending := packed(variant).rules.ending_at(start.remembering(bits.FIRST, 0)):
        raise mistake("start", f"is a finished game ({REASONS[ending]})")
    if packed(variant).rules.ending_at(start):
        raise mistake("barred_first_turns", "leaves White no first turn")
    own = notation.names(variant.points, start.own)
    taken = notation.names(variant.points, start.own | start.opp)
    flies = variant.flying and len(own) == 3 and not start.own_hand
    slides = variant.slide_while_placing or not start.own_hand
    for turn in map(Move.parse, variant.barred_first_turns):
        reaches = turn.source in own and (flies or turn.source in variant.neighbours[turn.target])
        if turn.target in taken or not (slides and reaches if turn.source else start.own_hand):
            raise mistake("barred_first_turns", f"holds {turn}, which is no first turn anyway")
