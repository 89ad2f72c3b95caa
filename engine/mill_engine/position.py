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
from mill_engine.endings import DRAW_RULES
from mill_engine.errors import IllegalMoveError
from mill_engine.move import Move
from mill_engine.notation import FrozenState
from mill_engine.rules import Rules
from mill_engine.variant import Variant, packed

_COLORS = (Color.WHITE, Color.BLACK)
_UNINTERRUPTED = 4  # plies that perft counts in C at a time, which keeps Ctrl-C prompt
_LIMITS = {
    bits.FIRST_TURN: "{step} is not allowed as the game's first turn",
    bits.INTO_HOME: "{target} is in {mover}'s home, which no piece may return to",
    bits.OUT_OF_HOME: "{source} is in {other}'s home, which no piece may leave",
    bits.NOT_BESIDE: "{target} is entered only from beside an opposing piece, and {source} is not",
    bits.MILL_RETURN: "{step} goes straight back from one mill to another; play another turn first",
}


class Setup:
    """What all positions of one variant share."""

    def __init__(self, variant: Variant) -> None:
        self.variant = variant
        self.rules = packed(variant).rules
        self.codec = packed(variant).codec
        self.salt = int(variant.fingerprint[:16], 16)


class Position:
    """A moment in a game. Immutable: `play` returns the next one.

    `==`, `hash` and `key` cover the variant, the board, the hands, the side to move, and
    whatever the variant's rules remember.
    """

    if TYPE_CHECKING:
        _setup: Setup
        _previous: "Position | None"  # None where no earlier position can recur
        _state: bits.State
        _seen: int
        _hashes: int  # a bit for the hash of each board that this side has had and could again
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
        total = self._setup.rules.generate(self._state, codes, 0)
        return self._setup.codec.moves(codes, total)

    def play(self, move: Move | str) -> "Position":
        """The position after a turn. Raises MalformedMoveError or IllegalMoveError."""
        code = self._setup.codec.code(move)
        if (
            self._ending != bits.ONGOING
            or code == bits.NO_MOVE
            or not self._setup.rules.is_legal(self._state, code)
        ):
            raise IllegalMoveError(_why_illegal(self, move))
        return self._after(code)

    def _after(self, code: int) -> "Position":
        after = Position.__new__(Position)
        after._setup = self._setup
        if not bits.compiled():
            after._state = bits.blank()
        self._setup.rules.apply(self._state, code, after._state)
        after._seen = 1
        after._previous = None
        board = bits.board(after._state)
        after._hashes = bits.bit(bits.bucket(board) >> 7)
        if bits.is_quiet(code) and not bits.is_fleeting(self._state):
            after._previous = self
            earlier = self._previous
            if earlier is not None:
                known = earlier._hashes & after._hashes
                after._hashes |= earlier._hashes
                if not known:
                    earlier = None
            while earlier is not None:
                if bits.board(earlier._state) == board:
                    after._seen = earlier._seen + 1
                    break
                earlier = earlier._previous
                if earlier is not None:
                    earlier = earlier._previous
        after._ending = self._setup.rules.ending(after._state, after._seen)
        return after

    @property
    def variant(self) -> Variant:
        return self._setup.variant

    @property
    def outcome(self) -> Outcome | None:
        """None while the game goes on; then its winner and reason, draw rules included."""
        if self._ending == bits.ONGOING:
            return None
        return OUTCOMES[self._state.side][self._ending]

    @property
    def turn(self) -> Color:
        """The side to move."""
        return _COLORS[self._state.side]

    @property
    def quiet_turns(self) -> int:
        """Turns in a row with no placement or removal."""
        return self._state.quiet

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
        held = self._state.own if _side_of(color) == self._state.side else self._state.opp
        return notation.names(self._setup.codec.points, held)

    def in_hand(self, color: Color) -> int:
        """How many pieces this side has yet to place."""
        return self._state.own_hand if _side_of(color) == self._state.side else self._state.opp_hand

    @property
    def marked(self) -> tuple[str, ...]:
        """The points that removed pieces block, sorted. Only a variant with `marks` has any."""
        return notation.names(self._setup.codec.points, self._state.memory[bits.MARKED])

    def spent_mills(self, color: Color) -> tuple[tuple[str, ...], ...]:
        """The mills that remove no more for this side, in a variant with `one_time_mills`."""
        spent = self._state.memory[bits.SPENT + _side_of(color)]
        return notation.spent_mills(self.variant.points, packed(self.variant).mills, spent)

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
        board = bits.both(self._state.own, self._state.opp)
        return self._setup.rules.memory_key(self._state) ^ bits.stream(
            bits.mix(board ^ self._setup.salt),
            self._state.own_hand << 7 | self._state.opp_hand << 1 | self._state.side,
        )

    def _same(self, other: "Position") -> bool:
        that = other
        for word in range(bits.MEMORY):
            if self._state.memory[word] != that._state.memory[word]:
                return False
        return (
            self._state.own == that._state.own
            and self._state.opp == that._state.opp
            and self._state.own_hand == that._state.own_hand
            and self._state.opp_hand == that._state.opp_hand
            and self._state.side == that._state.side
            and self._setup.salt == that._setup.salt
        )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Position):
            return NotImplemented
        return self._same(other)

    def __hash__(self) -> int:
        return self._key() >> 3

    def __str__(self) -> str:
        return packed(self._setup.variant).write(state_of(self))

    def __repr__(self) -> str:
        return f"Position.parse({self._setup.variant.name!r}, {str(self)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return from_state, (self._setup.variant, tuple(state_of(self)), history_of(self))

    def __copy__(self) -> "Position":
        return self

    def __deepcopy__(self, memo: object) -> "Position":
        return self


def _scene(position: Position) -> tuple[Variant, dict[str, Color], tuple[str, ...], str]:
    """What a drawing shows: the board, the pieces, the marks and a caption."""
    pieces = {point: color for color in Color for point in position.pieces(color)}
    caption = f"{position.turn.name.title()} to move."
    white, black = position.in_hand(Color.WHITE), position.in_hand(Color.BLACK)
    if position.outcome is not None:
        winner, reason = position.outcome
        caption = f"{winner.name.title()} has won ({reason})." if winner else f"Drawn ({reason})."
    elif white or black:
        caption += f" In hand: White {white}, Black {black}."
    return position.variant, pieces, position.marked, caption


def _side_of(color: Color) -> int:
    if color is _COLORS[0]:
        return 0
    if color is _COLORS[1]:
        return 1
    raise WrongTypeError(f"a colour is Color.WHITE or Color.BLACK, not {color!r}")


def state_of(position: Position) -> FrozenState:
    """The numbers behind a position, seen from the side to move."""
    return position._setup.rules.freeze(position._state)


def history_of(position: Position) -> list[tuple[int, int]]:
    """The (own, opp) of each earlier position that could still recur, oldest first."""
    boards = []
    earlier = position._previous
    while earlier is not None:
        boards.append((earlier._state.own, earlier._state.opp))
        earlier = earlier._previous
    boards.reverse()
    return boards


def from_state(
    variant: Variant, state: tuple[Any, ...], history: Sequence[tuple[int, int]] = ()
) -> Position:
    """The inverse of `state_of` and `history_of`. The state is trusted."""
    setup = Setup(variant)
    latest = FrozenState(*state)
    boards = [*history, (latest.own, latest.opp)]
    seen: dict[tuple[int, int, int], int] = {}
    previous = None
    for index, board in enumerate(boards):
        back = len(boards) - 1 - index
        position = Position.__new__(Position)
        position._setup = setup
        position._previous = previous
        position._hashes = 0xFFFFFFFF
        position._state = bits.blank()
        setup.rules.thaw(latest, position._state)
        position._state.own, position._state.opp = board
        if back % 2:
            position._state.own_hand, position._state.opp_hand = latest.opp_hand, latest.own_hand
        position._state.side = (latest.side + back) % 2
        position._state.quiet = latest.quiet - back
        key = (*board, back % 2)
        position._seen = seen[key] = seen.get(key, 0) + 1
        previous = position
    position._ending = setup.rules.ending(position._state, position._seen)
    return position


def afresh(position: Position) -> Position:
    """The position with no history, and no quiet turns behind it."""
    return from_state(position.variant, state_of(position)._replace(quiet=0))


def without_draw_history(position: Position) -> Position:
    """The position, with its history forgotten if one of our two draw rules has ended the game.

    Games from elsewhere are not held to those rules.
    """
    outcome = position.outcome
    return afresh(position) if outcome and outcome.reason in DRAW_RULES else position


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
    if move.target in position.marked:
        return f"{move.target} is marked, and stays so until the last piece has been placed"
    step = Move(move.source, move.target)
    removals = [it.removed for it in legal if (it.source, it.target) == (step.source, step.target)]
    if not removals:
        rules = position._setup.rules
        near = move.source is None or move.source in variant.neighbours[move.target]
        if not (near or rules.flies(position._state.own, hand)):
            return f"{move.target} is not next to {move.source}"
        return _LIMITS[rules.limit_on(position._state, position._setup.codec.code(step))].format(
            step=step, source=step.source, target=step.target, mover=mover, other=mover.opponent
        )
    if removals == [None]:
        if variant.mill != "remove":
            return f"no piece is ever removed in {variant.name}, so write {step}"
        held = {*own, move.target} - {move.source}
        mills = {tuple(sorted(it)) for it in variant.mills if move.target in it and held >= set(it)}
        if not mills:
            return f"{step} closes no mill, so it cannot remove {move.removed}"
        if mills.issubset(position.spent_mills(mover)):
            return (
                f"{mover} has removed a piece with {'-'.join(min(mills))} before, so write {step}"
            )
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
    return _count_sequences(position._setup.rules, position._state, depth, bulk)


def _count_sequences(rules: Rules, state: bits.State, depth: int, bulk: bool) -> int:
    if depth <= 0:
        return 1
    if rules.board_ending(state) != bits.ONGOING:
        return 0
    if depth == 1 and bulk:
        return rules.count_moves(state)
    if not bits.compiled():
        moves = [0] * 1344  # MAX_MOVES; Cython wants a literal
    after = bits.blank()
    total = 0
    for index in range(rules.generate(state, moves, 0)):
        rules.apply(state, moves[index], after)
        total += _count_sequences(rules, after, depth - 1, bulk)
    return total
