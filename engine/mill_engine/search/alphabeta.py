"""Principal variation search with iterative deepening, a transposition table and move ordering.

Scores are for the side to move. A win n turns from the root scores WIN - n, and no evaluation
comes near DECIDED.
"""

import math
from array import array
from collections.abc import Sequence

from mill_engine import bits
from mill_engine.move import Move
from mill_engine.playout import MutablePosition
from mill_engine.rules import MAX_MOVES, Rules
from mill_engine.search.evaluation import SCALE, Evaluation
from mill_engine.search.policy import Policy
from mill_engine.search.policy_bot import deadline, passed
from mill_engine.search.weights import WEIGHTS
from mill_engine.solving import packing
from mill_engine.solving.tablebase import Tablebase
from mill_engine.variant import Variant, packed

DEFAULT_NODES = 10_000
MAX_NODES = 10**15
MAX_DEPTH = 64
MAX_ENTRIES = 1 << 20


class Transpositions:
    """A hash table of what a search has learnt about the positions it met. Each turn is a new era.

    Entries come in twos: one keeps the deepest search of this turn, and the other the latest. An
    entry from before the `oldest` era is as good as empty, so `forget` need not touch the table.
    """

    def __init__(self, size: int) -> None:
        """The number of entries is a power of two."""
        self.size = size
        self._clear()

    def _clear(self) -> None:
        self.memory = array("Q", [0]) * (2 * self.size)
        self.entries = bits.entries(self.memory)
        self.era = self.oldest = 1

    def forget(self) -> None:
        """Empties the table."""
        if self.era >= 2**19:  # which leaves enough eras for the longest game
            self._clear()
        self.era += 1
        self.oldest = self.era

    def age(self) -> None:
        """Keeps what is there, but lets anything new replace it."""
        self.era = min(self.era + 1, 2**20 - 1)

    def find(self, key: int) -> int:
        """The key's index in `entries`, or -1."""
        first = self._pair(key)
        for at in range(first, first + 2):
            if self.entries[at].key == key and self.entries[at].era >= self.oldest:
                return at
        return -1

    def store(self, key: int, move: int, score: int, depth: int, lower: bool, upper: bool) -> None:
        at = self._pair(key)
        entry = self.entries[at]
        if entry.era == self.era and entry.depth > depth and entry.key != key:
            at += 1
            entry = self.entries[at]
        entry.key, entry.era, entry.depth = key, self.era, depth
        entry.move, entry.score, entry.lower, entry.upper = move, score, lower, upper
        self.entries[at] = entry

    def _pair(self, key: int) -> int:
        return key // 2 & self.size - 2


class MoveOrdering:
    """A stack of move lists, one for each ply of the line being searched.

    The order is: removals, the ply's latest refutation, moves onto a point where the opponent
    could close a mill, and the rest by how often they have refuted a move before.
    """

    def __init__(self, rules: Rules) -> None:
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

    def push(self, state: bits.State, ply: int, at: int) -> int:
        """Puts a position's moves on the stack from index `at`, and returns their end."""
        total = self.rules.generate(state, self.listed, 0)
        threats = self.rules.threats(state)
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


class AlphaBeta(Policy):
    """Stops at the first of its limits, and with none at DEFAULT_NODES.

    Given a `depth`, it searches every line that far. Otherwise it spends less on lines that look
    bad. After `choose`, `score`, `depth` and `nodes` tell what it found and how far it got.
    """

    def __init__(
        self,
        variant: Variant,
        weights: Sequence[int] = WEIGHTS,
        tablebase: Tablebase | None = None,
        shelf: Tablebase | None = None,  # the name that copies of the released bot give it
    ) -> None:
        Policy.__init__(self, variant)
        self.instant = False
        self.rules = packed(variant).rules
        self.evaluation = Evaluation(variant, weights)
        self.ordering = MoveOrdering(self.rules)
        self.tablebase = tablebase or shelf  # solved positions, which need no search
        self.entries = 0
        self.thorough = False  # whether to search a position that has only one move
        self.score = self.depth = self.nodes = 0
        if not bits.compiled():
            self.path = [0] * 1070  # MAX_QUIET, MAX_DEPTH and some to spare
            self.hashes = [0] * 4096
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

    def choose(self, game: MutablePosition, draw: int, seconds: float) -> int:
        self.stop = deadline(seconds, self.time)
        self.stopped = False
        self.score = self.depth = self.nodes = 0
        self.table.age()
        self._recall(game)
        total = self.rules.generate(game.state, self.roots, 0)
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

    def best_line(self) -> tuple[Move, ...]:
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

    def _recall(self, game: MutablePosition) -> None:
        """Starts `path` with the game's positions that could recur. `hashes` counts them."""
        for index in range(4096):
            self.hashes[index] = 0
        for index in range(game.length):
            self.path[index] = game.boards[index]
            self.hashes[bits.bucket(game.boards[index])] += 1
        self.root = game.length - 1

    def _search_root(self, game: MutablePosition, total: int, depth: int) -> None:
        """Brings the best move to the front. A search that is cut short keeps what it proved."""
        alpha = -bits.WIN
        for index in range(total):
            move = self.roots[index]
            cut = self.selective and depth > 3 and index > 2
            score = self._try(game.state, move, depth, 0, 0, alpha, bits.WIN, index > 0, cut)
            if self.stopped:
                return
            if score > alpha:
                self.score = alpha = score
                self._begin_line(0, move)
                for place in range(index, 0, -1):
                    self.roots[place] = self.roots[place - 1]
                self.roots[0] = move

    def _try(
        self, state: bits.State, move: int, depth: int, ply: int, at: int,
        alpha: int, beta: int, scout: bool, cut: int,
    ) -> int:  # fmt: skip
        """A move's score. A `scout` first asks only if it beats alpha, `cut` plies less deep."""
        after = bits.blank()
        self.rules.apply(state, move, after)
        low = -alpha - 1 if scout else -beta
        while True:
            score = -self._search(after, depth - 1 - cut, ply + 1, at, low, -alpha)
            if score <= alpha or self.stopped:
                return score
            if cut:
                cut = 0
            elif low != -beta and score < beta:
                low = -beta
            else:
                return score

    def _search(
        self, state: bits.State, depth: int, ply: int, at: int, alpha: int, beta: int
    ) -> int:
        """The position's score if that is between alpha and beta, and otherwise a bound on it."""
        if self._must_stop():
            return 0
        self.nodes += 1
        self.lines[ply][0] = bits.NO_MOVE
        ending = self.rules.ending(state, 1)
        if ending != bits.ONGOING:
            return ply - bits.WIN if ending <= bits.MILL else 0
        board = bits.board(state)
        bucket = bits.bucket(board)
        if self.hashes[bucket] and self._repeats(board, ply, state.quiet):
            return 0
        if self.tablebase is not None:
            score = self._look_up(self.tablebase, state)
            if score != -1:
                return _shifted(score, -ply)
        if depth <= 0:
            return self.evaluation.value(state)

        left = self.rules.quiet_left(state)  # within its reach, a score is not the board's alone
        if self.selective and depth <= 4 and beta - alpha == 1 and abs(beta) < bits.DECIDED:
            score = self.evaluation.value(state)
            far_ahead = score - 40 * depth >= beta
            far_behind = depth <= 2 and score + 60 * depth <= alpha
            if (far_ahead or far_behind) and depth < left:
                return score

        key = bits.mix(bits.both(state.own, state.opp)) ^ self.rules.memory_key(state)
        key ^= bits.stream(state.own_hand, state.opp_hand << 16)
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
        self.hashes[bucket] += 1
        best = -bits.WIN
        best_move = hint
        if hint != bits.NO_MOVE and self.rules.is_legal(state, hint):
            best = self._try(state, hint, depth, ply, at, alpha, beta, False, 0)
            if alpha < best < beta:
                self._begin_line(ply, hint)
        if best < beta and not self.stopped:
            end = self.ordering.push(state, ply, at)
            for index in range(at, end):
                move = self.ordering.take(index, end)
                if move == hint:
                    continue
                cut = 0
                if self.selective and depth >= 3 and index - at >= 2 and best > -bits.DECIDED:
                    cut = 1 + (depth >= 5 and index - at >= 5 and not self.ordering.urgent(index))
                score = self._try(
                    state, move, depth, ply, end, max(alpha, best), beta, best > -bits.WIN, cut
                )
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
        self.hashes[bucket] -= 1
        if not self.stopped and 1 < depth < left:
            self.table.store(key, best_move, _shifted(best, ply), depth, best > alpha, best < beta)
        return best

    def _look_up(self, tablebase: Tablebase, state: bits.State) -> int:
        """The solved score, or -1 if there is none or the quiet limit might come first."""
        pieces = bits.count(state.own | state.opp) + state.own_hand + state.opp_hand
        if pieces > tablebase.most_pieces:
            return -1
        code = tablebase.code(state)
        if code <= 0:
            return code
        stretch = tablebase.stretch(state)
        if stretch > self.rules.quiet_left(state):
            return -1
        if code > packing.UNTIMED and state.quiet:  # no turns to the end: hurry to the next removal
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
