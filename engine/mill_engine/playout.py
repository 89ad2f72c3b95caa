"""A game played forward in place, and random playouts, for loops that make no Python objects."""

from mill_engine import bits
from mill_engine.position import Position


class MutablePosition:
    """Follows the same rules as `Position`, draw rules included, and checks nothing.

    `boards[:length]` holds the `bits.board` of each position since the last placement or removal,
    the present one last. `hashes` has a bit for each, which spares most searches of them.
    """

    def __init__(self, position: Position) -> None:
        if not bits.compiled():
            self.boards = [0] * 1002
            self.hashes = [0] * 16
        self._take(position)

    def _take(self, position: Position) -> None:
        self.rules = position._setup.rules
        self.state = bits.copy(position._state)
        self.ending = position._ending
        self._forget()
        boards = []
        earlier: Position | None = position
        while earlier is not None:
            boards.append(bits.board(earlier._state))
            earlier = earlier._previous
        for board in reversed(boards):
            self._visit(board)

    def copy_from(self, other: "MutablePosition") -> None:
        """Takes over the position and history of another game of the same variant."""
        self.state = bits.copy(other.state)
        self.ending = other.ending
        self._forget()
        for index in range(other.length):
            self._visit(other.boards[index])

    def _forget(self) -> None:
        self.length = 0
        for word in range(16):
            self.hashes[word] = 0

    def _visit(self, board: int) -> int:
        """Adds a board to the history, and returns which occurrence of it this is."""
        slot = bits.bucket(board) >> 2
        mark = 1
        mark <<= slot & 63
        seen = 1
        if self.hashes[slot >> 6] & mark:
            index = self.length - 2
            while index >= 0:
                seen += self.boards[index] == board
                index -= 2
        self.hashes[slot >> 6] |= mark
        self.boards[self.length] = board
        self.length += 1
        return seen

    def play(self, move: int) -> int:
        """Makes a legal move in an unfinished game, and returns the new `ending`."""
        self.rules.apply(self.state, move, self.state)
        self.ending = self.rules.ending(self.state, self._arrive())
        return self.ending

    def _arrive(self) -> int:
        """`_visit` for the state that a turn has just left."""
        if not self.state.quiet:
            self._forget()
        return self._visit(bits.board(self.state))

    def play_out(self, seed: int, turns: int) -> int:
        """Plays uniformly random turns to the end. Returns `turns` plus their number."""
        if self.ending != bits.ONGOING:
            return turns
        seen = 1
        while self.rules.play_random(self.state, bits.stream(seed, turns)):
            turns += 1
            seen = self._arrive()
            if self.rules.is_cut_off(self.state, seen):
                break
        self.ending = self.rules.ending(self.state, seen)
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
            wins += game.state.side != start.state.side
            losses += game.state.side == start.state.side
    return wins, losses
