"""Principal variation search with iterative deepening.

Scores are for the side to move. A win n turns from the root scores WIN - n, and no evaluation
comes near DECIDED.
"""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from mill_engine import bits
from mill_engine.search.deadline import deadline, passed
from mill_engine.search.evaluation import SCALE, Evaluation
from mill_engine.search.ordering import Ordering
from mill_engine.search.policy import Policy
from mill_engine.search.transpositions import Transpositions
from mill_engine.search.weights import WEIGHTS
from mill_engine.solving import packing
from mill_engine.variant import Variant, packed

if TYPE_CHECKING:
    from mill_engine.move import Move
    from mill_engine.playout import MutablePosition
    from mill_engine.solving.table import TableSet

DEFAULT_NODES = 10_000
MAX_NODES = 10**15
MAX_DEPTH = 64
MAX_ENTRIES = 1 << 20


class AlphaBeta(Policy):
    """Stops at the first of its limits, and with none at DEFAULT_NODES.

    Given a `depth`, it searches every line that far. Otherwise it spends less on lines that look
    bad. After `choose`, `score`, `depth` and `nodes` tell what it found and how far it got.
    """

    def __init__(
        self, variant: Variant, weights: Sequence[int] = WEIGHTS, shelf: "TableSet | None" = None
    ) -> None:
        Policy.__init__(self, variant)
        self.instant = False
        self.rules = packed(variant).rules
        self.evaluation = Evaluation(variant, weights)
        self.ordering = Ordering(self.rules)
        self.shelf = shelf  # solved positions, which need no search
        self.entries = 0
        self.thorough = False  # whether to search a position that has only one move
        self.score = self.depth = self.nodes = 0
        if not bits.compiled():
            self.path = [0] * 1070  # MAX_QUIET, MAX_DEPTH and some to spare
            self.marks = [0] * 4096
            self.roots = [0] * 1344
            self.lines = [[0] * 66 for _ in range(66)]  # MAX_DEPTH and the ends
        self.lines[0][0] = bits.NO_MOVE
        self.limit()

    def limit(self, depth: int = 0, nodes: int = 0, time: float = 0) -> "AlphaBeta":
        """Sets the limits for each turn, 0 for none, and sizes the table to suit them."""
        if not (depth or nodes or time):
            nodes = DEFAULT_NODES
        self.max_depth = depth or MAX_DEPTH
        self.max_nodes = nodes or MAX_NODES
        self.time = time or float("inf")
        self.selective = not depth and self.rules.mill_removes
        expected = min(nodes or MAX_NODES, (time or 1) * 5e6, 64 * 3 ** (depth or MAX_DEPTH))
        entries = 1 << int(min(max(expected / 4, 1024), MAX_ENTRIES)).bit_length() - 1
        if entries != self.entries:
            self.entries = entries
            self.table = Transpositions(entries)
        return self

    def new_game(self) -> None:
        self.table.forget()
        self.ordering.forget()

    def choose(self, game: "MutablePosition", draw: int, seconds: float) -> int:
        self.stop = deadline(seconds, self.time)
        self.stopped = False
        self.score = self.depth = self.nodes = 0
        self.table.age()
        self._recall(game)
        total = self.rules.generate(game.own, game.opp, game.own_hand, self.roots, 0)
        for index in range(1, total):  # of equal moves the first is kept, so this breaks ties
            other = bits.below(bits.stream(draw, index), index + 1)
            self.roots[index], self.roots[other] = self.roots[other], self.roots[index]
        self.lines[1][0] = bits.NO_MOVE
        self._begin_line(0, self.roots[0])
        while self.depth < self.max_depth and bits.WIN - abs(self.score) > self.depth:
            self._search_root(game, total, self.depth + 1)
            if self.stopped:
                break
            self.depth += 1
            if total == 1 and not self.thorough:
                break
        return self.roots[0]

    def expected_score(self) -> float:
        """`score` as what the side to move can expect: from 0 to 1, and those only if proved."""
        if abs(self.score) >= bits.DECIDED:
            return float(self.score > 0)
        return 1 / (1 + math.exp(-max(-30, min(30, float(self.score) / SCALE))))

    def best_line(self) -> "tuple[Move, ...]":
        """The principal variation: the chosen move, and the best play that was found after it."""
        codes = list(self.lines[0])
        return tuple(map(packed(self.variant).codec.move, codes[: codes.index(bits.NO_MOVE)]))

    def notes(self) -> dict[str, float | str]:
        pv = " ".join(map(str, self.best_line()))
        return {"score": self.expected_score(), "depth": self.depth, "nodes": self.nodes, "pv": pv}

    def _begin_line(self, ply: int, move: int) -> None:
        """The best line from this ply is now the move and the next ply's. NO_MOVE ends a line."""
        self.lines[ply][0] = move
        index = 0
        while self.lines[ply][index] != bits.NO_MOVE:
            self.lines[ply][index + 1] = self.lines[ply + 1][index]
            index += 1

    def _recall(self, game: "MutablePosition") -> None:
        """Starts `path` with the game's positions that could recur. `marks` counts their hashes."""
        for index in range(4096):
            self.marks[index] = 0
        for index in range(game.length):
            self.path[index] = game.boards[index]
            self.marks[bits.mix(game.boards[index]) >> 52] += 1
        self.root = game.length - 1

    def _search_root(self, game: "MutablePosition", total: int, depth: int) -> None:
        """Brings the best move to the front. A search that is cut short keeps what it proved."""
        alpha = -bits.WIN
        for index in range(total):
            move = self.roots[index]
            cut = self.selective and depth > 3 and index > 2
            score = self._try(
                game.own, game.opp, game.own_hand, game.opp_hand, game.quiet,
                move, depth, 0, 0, alpha, bits.WIN, index > 0, cut,
            )  # fmt: skip
            if self.stopped:
                return
            if score > alpha:
                self.score = alpha = score
                self._begin_line(0, move)
                for place in range(index, 0, -1):
                    self.roots[place] = self.roots[place - 1]
                self.roots[0] = move

    def _try(
        self, own: int, opp: int, own_hand: int, opp_hand: int, quiet: int,
        move: int, depth: int, ply: int, at: int, alpha: int, beta: int, scout: bool, cut: int,
    ) -> int:  # fmt: skip
        """A move's score. A `scout` first asks only if it beats alpha, `cut` plies less deep."""
        own = bits.own_after(own, move)
        opp = bits.opp_after(opp, move)
        own_hand = bits.hand_after(own_hand, move)
        quiet = quiet + 1 if bits.is_quiet(move) else 0
        low = -alpha - 1 if scout else -beta
        while True:
            score = -self._search(
                opp, own, opp_hand, own_hand, quiet, depth - 1 - cut, ply + 1, at, low, -alpha
            )
            if score <= alpha or self.stopped:
                return score
            if cut:
                cut = 0
            elif low != -beta and score < beta:
                low = -beta
            else:
                return score

    def _search(
        self, own: int, opp: int, own_hand: int, opp_hand: int, quiet: int,
        depth: int, ply: int, at: int, alpha: int, beta: int,
    ) -> int:  # fmt: skip
        """The position's score if that is between alpha and beta, and otherwise a bound on it."""
        if self._must_stop():
            return 0
        self.nodes += 1
        self.lines[ply][0] = bits.NO_MOVE
        ending = self.rules.board_ending(own, opp, own_hand)
        if ending != bits.ONGOING:
            return ply - bits.WIN if ending <= bits.MILL else 0
        board = bits.both(own, opp)
        hashed = bits.mix(board)
        if quiet >= self.rules.quiet_limit or (
            self.marks[hashed >> 52] and self._repeats(board, ply, quiet)
        ):
            return 0
        if self.shelf is not None:
            score = self._look_up(self.shelf, own, opp, own_hand, opp_hand, quiet)
            if score != -1:
                return _shifted(score, -ply)
        if depth <= 0:
            return self.evaluation.value(own, opp, own_hand, opp_hand)

        left = self.rules.quiet_limit - quiet  # within its reach, a score is not the board's alone
        if self.selective and depth <= 4 and beta - alpha == 1 and abs(beta) < bits.DECIDED:
            score = self.evaluation.value(own, opp, own_hand, opp_hand)
            far_ahead = score - 40 * depth >= beta
            far_behind = depth <= 2 and score + 60 * depth <= alpha
            if (far_ahead or far_behind) and depth < left:
                return score

        key = hashed ^ bits.stream(own_hand, opp_hand << 16)
        found = self.table.find(key) if depth > 1 else -1  # a cache miss costs more than one ply
        hint = bits.NO_MOVE
        if found >= 0:
            entry = self.table.entries[found]
            hint = entry.move
            score = entry.score
            in_time = abs(score) < bits.DECIDED or bits.WIN - abs(score) <= left
            if entry.depth >= depth and depth < left and in_time:
                score = _shifted(score, -ply)
                if (entry.lower and score >= beta) or (entry.upper and score <= alpha):
                    return score

        self.path[self.root + ply] = board
        self.marks[hashed >> 52] += 1
        best = -bits.WIN
        best_move = hint
        if hint != bits.NO_MOVE and self.rules.is_legal(own, opp, own_hand, hint):
            best = self._try(
                own, opp, own_hand, opp_hand, quiet, hint, depth, ply, at, alpha, beta, False, 0
            )
            if alpha < best < beta:
                self._begin_line(ply, hint)
        if best < beta and not self.stopped:
            end = self.ordering.push(own, opp, own_hand, opp_hand, ply, at)
            for index in range(at, end):
                move = self.ordering.take(index, end)
                if move == hint:
                    continue
                cut = 0
                if self.selective and depth >= 3 and index - at >= 2 and best > -bits.DECIDED:
                    cut = 1 + (depth >= 5 and index - at >= 5 and not self.ordering.urgent(index))
                score = self._try(
                    own, opp, own_hand, opp_hand, quiet,
                    move, depth, ply, end, max(alpha, best), beta, best > -bits.WIN, cut,
                )  # fmt: skip
                if self.stopped:
                    break
                if score > best:
                    best = score
                    best_move = move
                    if score >= beta:
                        self.ordering.reward(move, ply, depth, at, index)
                        break
                    if score > alpha:
                        self._begin_line(ply, move)
        self.marks[hashed >> 52] -= 1
        if not self.stopped and 1 < depth < left:
            self.table.store(key, best_move, _shifted(best, ply), depth, best > alpha, best < beta)
        return best

    def _look_up(
        self, shelf: "TableSet", own: int, opp: int, own_hand: int, opp_hand: int, quiet: int
    ) -> int:
        """The solved score, or -1 if there is none or the quiet limit might come first."""
        if bits.count(own | opp) + own_hand + opp_hand > shelf.most_pieces:
            return -1
        code = shelf.code(own, opp, own_hand, opp_hand)
        if code <= 0:
            return code
        stretch = shelf.stretch(own, opp, own_hand, opp_hand)
        if quiet + stretch > self.rules.quiet_limit:
            return -1
        if code > packing.UNTIMED and quiet:  # with no turns to the end, hurry to the next removal
            code += 2 * min(stretch, 400)  # which keeps the score above DECIDED
        return code - 1 - bits.WIN if code & 1 else bits.WIN - code + 1

    def _repeats(self, board: int, ply: int, quiet: int) -> bool:
        """Whether the game is drawn here by the rule, or the line has gone round in a circle.

        One earlier visit in the game itself is no draw: the opponent may do better this time.
        """
        seen = 1
        index = self.root + ply - 2
        while index >= max(0, self.root + ply - quiet):
            if self.path[index] == board:
                seen += 1
                if index > self.root or seen == self.rules.repetitions:
                    return True
            index -= 2
        return False

    def _must_stop(self) -> bool:
        """Looks at the limits. The first ply is searched whatever the budget of nodes."""
        if self.depth and self.nodes >= self.max_nodes:
            self.stopped = True
        elif self.nodes & (1023 if bits.compiled() else 15) == 0 and self.nodes:
            self.stopped = passed(self.stop)
        return self.stopped


def _shifted(score: int, plies: int) -> int:
    """A win or a loss as counted from that many plies further on."""
    if score >= bits.DECIDED:
        return score + plies
    return score - plies if score <= -bits.DECIDED else score
