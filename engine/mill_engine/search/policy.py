"""Ways of choosing a move that run inside the engine, and whole games between two of them."""

from mill_common.errors import InputError
from mill_engine import bits
from mill_engine.move import Move
from mill_engine.playout import MutablePosition
from mill_engine.position import Position
from mill_engine.variant import Variant, packed


class Policy:
    """Plays one side of one variant. This base class chooses uniformly among whole turns.

    Turn t of a game, counted from 0 with any opening, gets the draw `bits.stream(seed, t)`. Unless
    time runs short, a choice depends only on the draws and positions since `new_game`.
    """

    def __init__(self, variant: Variant) -> None:
        self.variant = variant
        self.instant = True  # so quick that no clock can matter

    def new_game(self) -> None:
        """Forgets all that earlier games taught."""

    def choose(self, game: MutablePosition, draw: int, seconds: float) -> int:
        """A packed legal move, within `seconds`. Leaves the unfinished `game` as it was."""
        return game.rules.pick(game.state, draw)

    def notes(self) -> dict[str, float | str]:
        """What it made of the last position. A `score` is the mover's, from 0 to 1."""
        return {}

    def move(self, position: Position, seed: int, turn: int, seconds: float) -> Move:
        """`choose`, for a caller in Python."""
        if position.outcome is not None:
            raise InputError("the game is over, so there is no move to choose")
        code = self.choose(MutablePosition(position), bits.stream(seed, turn), seconds)
        return packed(position.variant).codec.move(code)


class Greedy(Policy):
    """Wins in this turn if it can, else takes a piece if it can, and otherwise plays at random."""

    def choose(self, game: MutablePosition, draw: int, seconds: float) -> int:
        if not bits.compiled():
            moves = [0] * 1344  # MAX_MOVES; Cython wants a literal
        best = -1
        ties = 0
        for index in range(game.rules.generate(game.state, moves, 0)):
            merit = self._merit(game, moves[index])
            if merit > best:
                best = merit
                ties = 0
            if merit == best:
                moves[ties] = moves[index]
                ties += 1
        return moves[bits.below(draw, ties)]

    def _merit(self, game: MutablePosition, move: int) -> int:
        after = bits.blank()
        game.rules.apply(game.state, move, after)
        if bits.BLOCKED <= game.rules.board_ending(after) <= bits.MILL:
            return 2
        return 0 if bits.removed(move) == bits.NOWHERE else 1


class Duel:
    """Plays games between two policies with no clock, as a referee would get them played."""

    def __init__(self, white: Policy, black: Policy, start: Position) -> None:
        self.white = white
        self.black = black
        self.codec = packed(start.variant).codec
        self.start = MutablePosition(start)
        self.game = MutablePosition(start)

    def play(self, seed: int, opening: tuple[str, ...]) -> tuple[list[str], int, int]:
        """All the moves, the legal `opening` first; the side to move at the end; the ending."""
        game = self.game
        game.copy_from(self.start)
        self.white.new_game()
        self.black.new_game()
        moves = list(opening)
        for text in opening:
            game.play(self.codec.code(text))
        turn = len(moves)
        while game.ending == bits.ONGOING:
            policy = self.black if game.state.side else self.white
            code = policy.choose(game, bits.stream(seed, turn), 1e9)
            game.play(code)
            moves.append(self.codec.move(code)._text)
            turn += 1
        return moves, game.state.side, game.ending
