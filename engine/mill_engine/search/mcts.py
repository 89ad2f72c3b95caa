"""Monte Carlo tree search: UCT on uniformly random playouts."""

from array import array

from mill_engine import bits
from mill_engine.playout import MutablePosition
from mill_engine.position import Position
from mill_engine.search.policy import Policy
from mill_engine.search.policy_bot import deadline, passed
from mill_engine.variant import Variant

DEFAULT_PLAYOUTS = 500
DEFAULT_EXPLORATION = 0.3
MAX_PLAYOUTS = 1_000_000_000  # half points must fit 31 bits
MAX_NODES = 1 << 21  # a full tree stops growing, and the playouts go on


class Mcts(Policy):
    """Builds a new tree for each turn. Wins and losses inside the tree are proved, not sampled.

    A node is an index into the arrays, and 0 is the root. Its `points` (two for a win, one for a
    draw) and its `proof` (1 won, -1 lost, 0 unknown) are those of the side that made its `move`.
    Its children are the `width` nodes from `first` on, of which `tried` have been visited.
    """

    def __init__(
        self,
        variant: Variant,
        playouts: int = DEFAULT_PLAYOUTS,
        time: float = float("inf"),
        exploration: float = DEFAULT_EXPLORATION,
    ) -> None:
        Policy.__init__(self, variant)
        self.instant = False
        self.budget = playouts
        self.time = time
        self.exploration = exploration
        self.playouts = 0
        self.scratch = MutablePosition(Position.start(variant))
        self.capacity = int(min(MAX_NODES, 4096 + 16 * playouts, 4096 + 4e6 * time))
        self.memory = [array("i", [0]) * self.capacity for _ in range(7)]
        self.moves = bits.ints(self.memory[0])
        self.first = bits.ints(self.memory[1])
        self.width = bits.ints(self.memory[2])
        self.tried = bits.ints(self.memory[3])
        self.visits = bits.ints(self.memory[4])
        self.points = bits.ints(self.memory[5])
        self.proof = bits.ints(self.memory[6])
        self.used = 0
        if not bits.compiled():
            self.line = [0] * 256

    def choose(self, game: MutablePosition, draw: int, seconds: float) -> int:
        stop = deadline(seconds, self.time)
        self.playouts = 0
        self.used = 1
        self._clear(0)
        self._expand(0, game)
        if self.width[0] == 1:
            return self.moves[1]
        between_checks = 15 if bits.compiled() else 0
        while self.playouts < self.budget and self.proof[0] == 0:
            self.scratch.copy_from(game)
            self._sample(self.scratch, bits.stream(draw, self.playouts))
            self.playouts += 1
            if self.playouts & between_checks == 0 and passed(stop):
                break
        return self.moves[self._favourite()]

    def notes(self) -> dict[str, float | str]:
        if not self.playouts:  # there was only one move
            return {}
        child = self._favourite()
        halves = 1 + self.proof[child] if self.proof[child] else self.points[child]
        games = 1 if self.proof[child] else self.visits[child]
        return {"score": 0.5 * halves / games, "playouts": self.playouts}

    def _favourite(self) -> int:
        best = 1
        for child in range(2, 1 + self.tried[0]):
            if self._better(child, best):
                best = child
        return best

    def _better(self, one: int, other: int) -> bool:
        if self.proof[one] != self.proof[other]:
            return self.proof[one] > self.proof[other]
        if self.visits[one] != self.visits[other]:
            return self.visits[one] > self.visits[other]
        return self.points[one] > self.points[other]

    def _clear(self, node: int) -> None:
        self.width[node] = 0
        self.tried[node] = 0
        self.visits[node] = 0
        self.points[node] = 0
        self.proof[node] = 0

    def _expand(self, node: int, game: MutablePosition) -> None:
        if not bits.compiled():
            moves = [0] * 1344  # MAX_MOVES; Cython wants a literal
        width = game.rules.generate(game.state, moves, 0)
        if self.used + width <= self.capacity:
            self.first[node] = self.used
            self.width[node] = width
            for index in range(width):
                self.moves[self.used + index] = moves[index]
            self.used += width

    def _sample(self, game: MutablePosition, seed: int) -> None:
        """Goes down the tree, plays on to the end, and credits the result to the nodes passed."""
        node = 0
        depth = 0
        while self.width[node] and self.proof[node] == 0 and depth < 255:
            node = self._select(node, seed)
            depth += 1
            self.line[depth] = node
            ending = game.play(self.moves[node])
            if bits.BLOCKED <= ending <= bits.MILL:
                self.proof[node] = 1
            elif ending == bits.ONGOING and self.visits[node] == 1:
                self._expand(node, game)
        points = 1 + self.proof[node]
        if self.proof[node] == 0:
            turns = game.play_out(seed, 0)
            if game.ending <= bits.MILL:
                points = 0 if turns & 1 else 2
        while depth >= 0:
            node = self.line[depth]
            self.visits[node] += 1
            self.points[node] += points
            if depth and self.proof[node]:
                self._prove(self.line[depth - 1], self.proof[node])
            points = 2 - points
            depth -= 1

    def _prove(self, node: int, reply: int) -> None:
        """One winning reply refutes a move; a move wins when every reply has lost."""
        if reply > 0:
            self.proof[node] = -1
        elif self.tried[node] == self.width[node]:
            for child in range(self.first[node], self.first[node] + self.width[node]):
                if self.proof[child] >= 0:
                    return
            self.proof[node] = 1

    def _select(self, node: int, seed: int) -> int:
        """An untried child at random, or else the one with the highest upper confidence bound."""
        best = self.first[node]
        untried = self.width[node] - self.tried[node]
        if untried:
            best += self.tried[node]
            other = best + bits.below(seed, untried)
            self.moves[best], self.moves[other] = self.moves[other], self.moves[best]
            self.tried[node] += 1
            self._clear(best)
            return best
        reach = 2.0 * self.exploration * bits.sqrt(_log(self.visits[node]))
        highest = -1.0
        for child in range(self.first[node], self.first[node] + self.width[node]):
            if self.proof[child] == 0:
                visits = self.visits[child]
                bound = (self.points[child] + reach * bits.sqrt(visits)) / visits
                if bound > highest:
                    highest = bound
                    best = child
        return best


def _log(value: float) -> float:
    """The natural logarithm to four places. The C library's differs from machine to machine."""
    whole = 0.0
    while value >= 2.0:
        value *= 0.5
        whole += 0.6931471805599453
    ratio = (value - 1.0) / (value + 1.0)
    square = ratio * ratio
    return whole + ratio * (2.0 + square * (2.0 / 3.0 + square * 0.43))
