"""A game played forward in place, and random playouts, for loops that make no Python objects."""

from mill_engine import bits
from mill_engine.position import Position, history_of, state_of
from mill_engine.variant import packed


class MutablePosition:
    """Follows the same rules as `Position`, draw rules included, and checks nothing.

    `boards[:length]` holds the positions since the last placement or removal, the present one
    last. `marks` has a bit for the hash of each, which spares most searches of them.
    """

    def __init__(self, position: Position) -> None:
        if not bits.compiled():
            self.boards = [0] * 1002
            self.marks = [0] * 16
        self.rules = packed(position.variant).rules
        self.own, self.opp, self.own_hand, self.opp_hand, self.side, self.quiet = state_of(position)
        self._forget()
        for own, opp in history_of(position):
            self._visit(bits.both(own, opp))
        seen = self._visit(bits.both(self.own, self.opp))
        self.ending = self.rules.ending(self.own, self.opp, self.own_hand, self.quiet, seen)

    def copy_from(self, other: "MutablePosition") -> None:
        """Takes over the position and history of another game of the same variant."""
        self.own = other.own
        self.opp = other.opp
        self.own_hand = other.own_hand
        self.opp_hand = other.opp_hand
        self.side = other.side
        self.quiet = other.quiet
        self.ending = other.ending
        self._forget()
        for index in range(other.length):
            self._visit(other.boards[index])

    def _forget(self) -> None:
        self.length = 0
        for word in range(16):
            self.marks[word] = 0

    def _visit(self, board: int) -> int:
        """Adds a board to the history, and returns which occurrence of it this is."""
        slot = bits.mix(board) >> 54
        mark = 1
        mark <<= slot & 63
        seen = 1
        if self.marks[slot >> 6] & mark:
            index = self.length - 2
            while index >= 0:
                seen += self.boards[index] == board
                index -= 2
        self.marks[slot >> 6] |= mark
        self.boards[self.length] = board
        self.length += 1
        return seen

    def play(self, move: int) -> int:
        """Makes a legal move in an unfinished game, and returns the new `ending`."""
        moved = bits.own_after(self.own, move)
        hand = bits.hand_after(self.own_hand, move)
        self.own = bits.opp_after(self.opp, move)
        self.opp = moved
        self.own_hand = self.opp_hand
        self.opp_hand = hand
        self.side ^= 1
        self.quiet += 1
        if not bits.is_quiet(move):
            self.quiet = 0
            self._forget()
        self.ending = self.rules.ending(
            self.own,
            self.opp,
            self.own_hand,
            self.quiet,
            self._visit(bits.both(self.own, self.opp)),
        )
        return self.ending

    def play_out(self, seed: int, turns: int) -> int:
        """Plays uniformly random turns to the end. Returns `turns` plus their number."""
        while self.ending == bits.ONGOING:
            self.play(self.rules.pick(self.own, self.opp, self.own_hand, bits.stream(seed, turns)))
            turns += 1
        return turns


def sample(position: Position, seed: int, first: int, end: int) -> tuple[int, int]:
    """The side to move's wins and losses in the random games numbered from `first` to `end`."""
    start = MutablePosition(position)
    game = MutablePosition(position)
    wins = 0
    losses = 0
    for number in range(first, end):
        game.copy_from(start)
        game.play_out(bits.stream(seed, number), 0)
        if game.ending <= bits.MILL:
            wins += game.side != start.side
            losses += game.side == start.side
    return wins, losses
