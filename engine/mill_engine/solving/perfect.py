"""Play straight from a complete solution."""

from typing import TYPE_CHECKING

from mill_engine import bits
from mill_engine.search.policy import Policy
from mill_engine.solving import packing

if TYPE_CHECKING:
    from mill_engine.playout import MutablePosition
    from mill_engine.solving.oracle import Oracle

_EFFORT = 20_000  # a few milliseconds


class Perfect(Policy):
    """Wins by the shortest way, never loses what is not lost, and resists for as long as it can.

    Where the tables do not count the turns to the end, those to the next removal stand for them.
    With the chance `error` a turn is chosen at random instead. With `traps` it chooses, of the
    moves that draw, those that leave the opponent the most replies that lose.
    """

    def __init__(self, oracle: "Oracle", error: float, traps: bool) -> None:
        Policy.__init__(self, oracle.variant)
        self.instant = False  # near a draw by rule the judge may search
        self.judge = oracle.judge(_EFFORT)
        self.shelf = oracle.shelf
        self.errs_below = round(error * 2**53)
        self.traps = traps

    def choose(self, game: "MutablePosition", draw: int, seconds: float) -> int:
        if bits.stream(draw, 0) >> 11 < self.errs_below:
            return game.rules.pick(game.own, game.opp, game.own_hand, draw)
        self.judge.look(game)
        moves = self.judge.best_moves()
        if self.traps and self.judge.table_after(moves[0]) == 0:
            dangers = {move: self._danger(game, move) for move in moves}
            most = max(dangers.values())
            moves = [move for move in moves if dangers[move] == most]
        return moves[bits.below(draw, len(moves))]

    def _danger(self, game: "MutablePosition", move: int) -> int:
        """Ranks a move by how many replies lose, and then by how few do not."""
        own = bits.opp_after(game.opp, move)
        opp = bits.own_after(game.own, move)
        hand = bits.hand_after(game.own_hand, move)
        if not bits.compiled():
            replies = [0] * 1344
        total = game.rules.generate(own, opp, game.opp_hand, replies, 0)
        losing = 0
        for index in range(total):
            reply = replies[index]
            value = self.shelf.value(
                bits.opp_after(opp, reply),
                bits.own_after(own, reply),
                hand,
                bits.hand_after(game.opp_hand, reply),
            )
            losing += value == packing.WIN
        return 2048 * losing - total if losing else 0
