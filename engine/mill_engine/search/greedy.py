"""Looks at its own turn and no further."""

from typing import TYPE_CHECKING

from mill_engine import bits
from mill_engine.search.policy import Policy

if TYPE_CHECKING:
    from mill_engine.playout import MutablePosition


class Greedy(Policy):
    """Wins if it can, else takes a piece if it can, and otherwise plays at random."""

    def choose(self, game: "MutablePosition", draw: int, seconds: float) -> int:
        if not bits.compiled():
            moves = [0] * 1344  # MAX_MOVES; Cython wants a literal
        best = -1
        ties = 0
        for index in range(game.rules.generate(game.own, game.opp, game.own_hand, moves, 0)):
            merit = self._merit(game, moves[index])
            if merit > best:
                best = merit
                ties = 0
            if merit == best:
                moves[ties] = moves[index]
                ties += 1
        return moves[bits.below(draw, ties)]

    def _merit(self, game: "MutablePosition", move: int) -> int:
        own = bits.own_after(game.own, move)
        opp = bits.opp_after(game.opp, move)
        if bits.BLOCKED <= game.rules.board_ending(opp, own, game.opp_hand) <= bits.MILL:
            return 2
        return 0 if opp == game.opp else 1
