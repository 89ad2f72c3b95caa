# cython: binding=False, embedsignature=True, embedsignature.format=clinic
"""The position that bots and the referee see, why it refuses a move, and perft.

The first line makes the methods plain C ones, which the interpreter calls more quickly.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from mill_common.errors import WrongTypeError
from mill_engine import bits, notation
from mill_engine.catalog import get_variant
from mill_engine.color import OUTCOMES, Color, Outcome
from mill_engine.errors import IllegalMoveError
from mill_engine.move import Move
from mill_engine.rules import Rules
from mill_engine.variant import Variant, packed

_COLORS = (Color.WHITE, Color.BLACK)
_UNINTERRUPTED = 4  # plies that perft counts in C at a time, which keeps Ctrl-C prompt


class Setup:
    """What all positions of one variant share."""

    def __init__(self, variant: Variant) -> None:
        self.variant = variant
        self.rules = packed(variant).rules
        self.codec = packed(variant).codec
        self.salt = int(variant.fingerprint[:16], 16)


class Position:
    """A moment in a game. Immutable: `play` returns the next one.

    `==`, `hash` and `key` cover the variant, the board, the hands and the side to move.
    """

    if TYPE_CHECKING:
        _setup: Setup
        _previous: "Position | None"  # None after a placement or a removal: nothing can recur
        _own: int
        _opp: int
        _own_hand: int
        _opp_hand: int
        _side: int
        _quiet: int
        _seen: int
        _marks: int  # a bit for the hash of each board that this side has had and could again
        _ending: int

    def __init__(self) -> None:
        raise WrongTypeError("use Position.start(variant) or Position.parse(variant, text)")

    @staticmethod
    def start(variant: str | Variant) -> "Position":
        """The first position of a variant, given by name, by path or as a `Variant`."""
        found = get_variant(variant)
        return from_state(found, packed(found).start)

    @staticmethod
    def parse(variant: str | Variant, text: str) -> "Position":
        """Reads what `str(position)` writes, such as `W../.B./... w 2 2 0`, or Sanmill's FEN.

        The position has no history.
        """
        found = get_variant(variant)
        return from_state(found, packed(found).read(text))

    def legal_moves(self) -> list[Move]:
        """A new list of every legal turn, in a fixed order. Empty once the game is over."""
        if self._ending != bits.ONGOING:
            return []
        if not bits.compiled():
            codes = [0] * 1344  # MAX_MOVES; Cython wants a literal
        total = self._setup.rules.generate(self._own, self._opp, self._own_hand, codes, 0)
        return self._setup.codec.moves(codes, total)

    def play(self, move: Move | str) -> "Position":
        """The position after a turn. Raises MalformedMoveError or IllegalMoveError."""
        code = self._setup.codec.code(move)
        if (
            self._ending != bits.ONGOING
            or code == bits.NO_MOVE
            or not self._setup.rules.is_legal(self._own, self._opp, self._own_hand, code)
        ):
            raise IllegalMoveError(_why_illegal(self, move))
        return self._after(code)

    def _after(self, code: int) -> "Position":
        after = Position.__new__(Position)
        after._setup = self._setup
        after._own = own = bits.opp_after(self._opp, code)
        after._opp = opp = bits.own_after(self._own, code)
        after._own_hand = self._opp_hand
        after._opp_hand = bits.hand_after(self._own_hand, code)
        after._side = 1 - self._side
        after._seen = 1
        after._quiet = 0
        after._previous = None
        after._marks = bits.bit(bits.mix(bits.both(own, opp)) >> 59)
        if bits.is_quiet(code):
            after._quiet = self._quiet + 1
            after._previous = self
            earlier = self._previous
            if earlier is not None:
                known = earlier._marks & after._marks
                after._marks |= earlier._marks
                if not known:
                    earlier = None
            while earlier is not None:
                if earlier._own == own and earlier._opp == opp:
                    after._seen = earlier._seen + 1
                    break
                earlier = earlier._previous
                if earlier is not None:
                    earlier = earlier._previous
        after._ending = self._setup.rules.ending(
            own, opp, after._own_hand, after._quiet, after._seen
        )
        return after

    @property
    def variant(self) -> Variant:
        return self._setup.variant

    @property
    def outcome(self) -> Outcome | None:
        """None while the game goes on; then its winner and reason, draw rules included."""
        if self._ending == bits.ONGOING:
            return None
        return OUTCOMES[self._side][self._ending]

    @property
    def turn(self) -> Color:
        """The side to move."""
        return _COLORS[self._side]

    @property
    def quiet_turns(self) -> int:
        """Turns in a row with no placement or removal."""
        return self._quiet

    @property
    def repetitions(self) -> int:
        """How often this position has occurred in the game, this time included."""
        return self._seen

    @property
    def key(self) -> int:
        """A 64-bit hash that is the same in every process."""
        return self._key()

    def pieces(self, color: Color) -> tuple[str, ...]:
        """The points that this side holds, sorted."""
        held = self._own if _side_of(color) == self._side else self._opp
        return notation.names(self._setup.codec.points, held)

    def in_hand(self, color: Color) -> int:
        """How many pieces this side has yet to place."""
        return self._own_hand if _side_of(color) == self._side else self._opp_hand

    def draw(self) -> str:
        """The board as lines of text, and below it whose turn it is and what is in hand."""
        from mill_engine.drawing import board_text

        return board_text(*_scene(self))

    def _repr_svg_(self) -> str:
        """The picture that a notebook shows."""
        from mill_engine.drawing import board_svg

        return board_svg(*_scene(self))

    def fen(self) -> str:
        """The position as Sanmill writes it. Raises PositionError on a board that it lacks."""
        return notation.write_fen(self._setup.codec.points, state_of(self))

    def _key(self) -> int:
        return bits.stream(
            bits.mix(bits.both(self._own, self._opp) ^ self._setup.salt),
            self._own_hand << 7 | self._opp_hand << 1 | self._side,
        )

    def _same(self, other: "Position") -> bool:
        that = other
        return (
            self._own == that._own
            and self._opp == that._opp
            and self._own_hand == that._own_hand
            and self._opp_hand == that._opp_hand
            and self._side == that._side
            and self._setup.salt == that._setup.salt
        )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Position):
            return NotImplemented
        return self._same(other)

    def __hash__(self) -> int:
        return self._key() >> 3

    def __str__(self) -> str:
        return notation.write_state(self._setup.codec.points, state_of(self))

    def __repr__(self) -> str:
        return f"Position.parse({self._setup.variant.name!r}, {str(self)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return from_state, (self._setup.variant, state_of(self), history_of(self))

    def __copy__(self) -> "Position":
        return self

    def __deepcopy__(self, memo: object) -> "Position":
        return self


def _scene(position: Position) -> tuple[Variant, dict[str, Color], str]:
    """What a drawing shows: the board, the pieces and a caption."""
    pieces = {point: color for color in Color for point in position.pieces(color)}
    caption = f"{position.turn.name.title()} to move."
    white, black = position.in_hand(Color.WHITE), position.in_hand(Color.BLACK)
    if position.outcome is not None:
        winner, reason = position.outcome
        caption = f"{winner.name.title()} has won ({reason})." if winner else f"Drawn ({reason})."
    elif white or black:
        caption += f" In hand: White {white}, Black {black}."
    return position.variant, pieces, caption


def _side_of(color: Color) -> int:
    if color is _COLORS[0]:
        return 0
    if color is _COLORS[1]:
        return 1
    raise WrongTypeError(f"a colour is Color.WHITE or Color.BLACK, not {color!r}")


def state_of(position: Position) -> notation.State:
    """The numbers behind a position, seen from the side to move."""
    return (
        position._own,
        position._opp,
        position._own_hand,
        position._opp_hand,
        position._side,
        position._quiet,
    )


def history_of(position: Position) -> list[tuple[int, int]]:
    """The (own, opp) of each earlier position that could still recur, oldest first."""
    boards = []
    earlier = position._previous
    while earlier is not None:
        boards.append((earlier._own, earlier._opp))
        earlier = earlier._previous
    boards.reverse()
    return boards


def from_state(
    variant: Variant, state: notation.State, history: Sequence[tuple[int, int]] = ()
) -> Position:
    """The inverse of `state_of` and `history_of`. The state is trusted."""
    setup = Setup(variant)
    boards = [*history, (state[0], state[1])]
    seen: dict[tuple[int, int, int], int] = {}
    previous = None
    for index, board in enumerate(boards):
        back = len(boards) - 1 - index
        position = Position.__new__(Position)
        position._setup = setup
        position._previous = previous
        position._marks = 0xFFFFFFFF
        position._own, position._opp = board
        position._own_hand = state[2 + back % 2]
        position._opp_hand = state[3 - back % 2]
        position._side = (state[4] + back) % 2
        position._quiet = state[5] - back
        key = (*board, back % 2)
        position._seen = seen[key] = seen.get(key, 0) + 1
        previous = position
    position._ending = setup.rules.ending(
        position._own, position._opp, position._own_hand, position._quiet, position._seen
    )
    return position


def without_draw_history(position: Position) -> Position:
    """The position, with its history forgotten if one of our two draw rules has ended the game.

    Games from elsewhere are not held to those rules.
    """
    outcome = position.outcome
    if outcome is None or outcome.reason not in ("repetition", "quiet-limit"):
        return position
    own, opp, own_hand, opp_hand, side, _ = state_of(position)
    return from_state(position.variant, (own, opp, own_hand, opp_hand, side, 0))


def _why_illegal(position: Position, wanted: Move | str) -> str:
    """The first rule that an illegal move breaks, in words."""
    move = Move.parse(wanted) if isinstance(wanted, str) else wanted
    if position.outcome is not None:
        return f"{move} comes after the end of the game ({position.outcome.reason})"
    variant, mover, legal = position.variant, position.turn, position.legal_moves()
    own, opp = position.pieces(mover), position.pieces(mover.opponent)
    hand = position.in_hand(mover)
    for point in (move.source, move.target, move.removed):
        if point is not None and point not in variant.points:
            return f"{point} is not a point of {variant.name}"
    if move.source is None and not hand:
        return f"{mover} has no piece left to place on {move.target}"
    if move.source is not None:
        if hand and not variant.slide_while_placing:
            return f"{mover} cannot move {move.source} with pieces still to place"
        if move.source not in own:
            return f"{mover} has no piece on {move.source}"
    if move.target in own + opp:
        return f"{move.target} is occupied"
    step = Move(move.source, move.target)
    removals = [it.removed for it in legal if (it.source, it.target) == (step.source, step.target)]
    if not removals:
        return f"{move.target} is not next to {move.source}"
    if removals == [None]:
        if variant.mill != "remove":
            return f"no piece is ever removed in {variant.name}, so write {step}"
        held = {*own, move.target} - {move.source}
        if not any(move.target in mill and held.issuperset(mill) for mill in variant.mills):
            return f"{step} closes no mill, so it cannot remove {move.removed}"
        return f"{mover.opponent} has no piece that may be removed, so write {step}"
    if move.removed is None:
        return f"{step} closes a mill and must remove a piece, as in {step}x{removals[0]}"
    if move.removed not in opp:
        return f"{mover.opponent} has no piece on {move.removed}"
    if variant.remove_from_mills == "never":
        return f"{move.removed} is in a mill, and a piece in a mill is never removed"
    return f"{move.removed} is in a mill, and {mover.opponent} has pieces that are not"


def perft(position: Position, depth: int, bulk: bool = True) -> int:
    """The sequences of `depth` turns. Draw rules are ignored; a finished game has no turns.

    The count checks the move generator against other programs. With `bulk` the last turn of each
    sequence is counted without being made.
    """
    if depth > _UNINTERRUPTED:
        position = without_draw_history(position)
        return sum([perft(position.play(move), depth - 1, bulk) for move in position.legal_moves()])
    own, opp, own_hand, opp_hand, _, _ = state_of(position)
    return _count_sequences(
        packed(position.variant).rules, own, opp, own_hand, opp_hand, depth, bulk
    )


def _count_sequences(
    rules: Rules, own: int, opp: int, own_hand: int, opp_hand: int, depth: int, bulk: bool
) -> int:
    if depth <= 0:
        return 1
    if rules.board_ending(own, opp, own_hand) != bits.ONGOING:
        return 0
    if depth == 1 and bulk:
        return rules.count_moves(own, opp, own_hand)
    if not bits.compiled():
        moves = [0] * 1344  # MAX_MOVES; Cython wants a literal
    end = rules.generate(own, opp, own_hand, moves, 0)
    total = 0
    for index in range(end):
        move = moves[index]
        total += _count_sequences(
            rules,
            bits.opp_after(opp, move),
            bits.own_after(own, move),
            opp_hand,
            bits.hand_after(own_hand, move),
            depth - 1,
            bulk,
        )
    return total
