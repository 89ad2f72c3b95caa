"""Lists a search's moves, the most promising first."""

from array import array
from typing import TYPE_CHECKING

from mill_engine import bits
from mill_engine.rules import MAX_MOVES

if TYPE_CHECKING:
    from mill_engine.rules import Rules


class Ordering:
    """A stack of move lists, one for each ply of the line being searched.

    The order is: removals, the ply's latest refutation, moves onto a point where the opponent
    could close a mill, and the rest by how often they have refuted a move before.
    """

    def __init__(self, rules: "Rules") -> None:
        self.rules = rules
        stack = array("i", [0]) * (66 * MAX_MOVES)  # a list for each ply
        self.memory = (stack, stack[:])
        self.moves = bits.ints(self.memory[0])
        self.ranks = bits.ints(self.memory[1])
        if not bits.compiled():
            self.killers = [0] * 66
            self.history = [0] * 8192
            self.listed = [0] * 1344
        self.forget()

    def forget(self) -> None:
        for index in range(66):
            self.killers[index] = bits.NO_MOVE
        for index in range(8192):
            self.history[index] = 0

    def push(self, own: int, opp: int, own_hand: int, opp_hand: int, ply: int, at: int) -> int:
        """Puts a position's moves on the stack from index `at`, and returns their end."""
        total = self.rules.generate(own, opp, own_hand, self.listed, 0)
        threats = self.rules.mill_points(opp, own, opp_hand)
        killer = self.killers[ply]
        side = (ply & 1) << 12
        for index in range(total):
            move = self.listed[index]
            rank = self.history[side | bits.step(move)]
            if bits.removed(move) != bits.NOWHERE:
                rank = (1 << 19) + self.history[side | 63 << 6 | bits.removed(move)]
            else:
                rank += ((move == killer) << 17) + ((threats >> bits.target(move) & 1) << 18)
            self.moves[at + index] = move
            self.ranks[at + index] = rank + (1 << 15)
        return at + total

    def take(self, at: int, end: int) -> int:
        """Brings the best of the moves from `at` to `end` to the front, and returns it."""
        highest = 0
        for index in range(at, end):  # rank and place in one number, which needs no branch
            highest = max(highest, self.ranks[index] << 11 | end - index)
        best = end - (highest & 2047)
        move = self.moves[best]
        self.moves[best] = self.moves[at]
        self.ranks[best] = self.ranks[at]
        self.moves[at] = move
        self.ranks[at] = highest >> 11
        return move

    def urgent(self, at: int) -> bool:
        """Whether the move taken there has more to commend it than its history."""
        return self.ranks[at] > 1 << 16

    def reward(self, move: int, ply: int, depth: int, first: int, end: int) -> None:
        """Notes that a move refuted, after those from `first` to `end` had failed to."""
        if bits.removed(move) == bits.NOWHERE:
            self.killers[ply] = move
        bonus = min(depth * depth, 128)
        for index in range(first, end):
            self._learn(self.moves[index], ply, -bonus)
        self._learn(move, ply, bonus)

    def _learn(self, move: int, ply: int, bonus: int) -> None:
        """Moves a history towards ±16,384. A removal's is kept by the point that it empties."""
        slot = (
            bits.step(move) if bits.removed(move) == bits.NOWHERE else 63 << 6 | bits.removed(move)
        )
        slot |= (ply & 1) << 12
        self.history[slot] += 32 * bonus - (self.history[slot] * abs(bonus) >> 9)
