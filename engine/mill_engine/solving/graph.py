"""Solves a small game by listing its states and the turns between them.

The tables hold only pieces and hands, and take every slide to be reversible. This asks nothing but
`Rules.generate` and `Rules.apply`, so it takes any rule. Codes and stretches are as in `tablebase`.
"""

from collections import Counter

from mill_engine import bits
from mill_engine.notation import FrozenState
from mill_engine.solving import packing
from mill_engine.solving.tablebase import Tablebase
from mill_engine.variant import Variant, packed

MOST_STATES = 150_000  # which take about a second


class StateGraph(Tablebase):
    """Solves what play can reach from a state when it is first asked about it.

    A state from which it reaches more than MOST_STATES is not known. `reachable` counts the
    start's by their value, and is empty if there are too many.
    """

    def __init__(self, variant: Variant) -> None:
        Tablebase.__init__(self, packed(variant).rules, {})
        self.most_pieces = 2 * variant.pieces
        self.known: dict[FrozenState, tuple[int, int, bool]] = {}  # code, stretch, `looks_ahead`
        self.too_large: set[FrozenState] = set()
        self._solve(packed(variant).start._replace(quiet=0))
        self.reachable = Counter([_value_of(entry[0]) for entry in self.known.values()])

    def value(self, state: bits.State) -> int:
        return _value_of(self._find(state)[0])

    def code(self, state: bits.State) -> int:
        return self._find(state)[0]

    def stretch(self, state: bits.State) -> int:
        return self._find(state)[1]

    def looks_ahead(self, state: bits.State) -> bool:
        return self._find(state)[2]

    def _find(self, state: bits.State) -> tuple[int, int, bool]:
        node = self._node(state)
        if node not in self.known and node not in self.too_large:
            self._solve(node)
        return self.known.get(node, (-1, -1, False))

    def _node(self, state: bits.State) -> FrozenState:
        fresh = bits.copy(state)
        fresh.quiet = 0
        return self.rules.freeze(fresh)

    def _solve(self, root: FrozenState) -> None:
        """A turn is listed as 2 × the number of the state that it leads to, + 1 if it is quiet."""
        if not bits.compiled():
            moves = [0] * 1344
        nodes, numbers = [root], {root: 0}
        turns: list[list[int]] = []
        lost: list[int] = []
        room: list[int] = []  # the quiet turns that each state allows
        for node in nodes:  # grows as more are found
            state = bits.blank()
            after = bits.blank()
            self.rules.thaw(node, state)
            ending = self.rules.board_ending(state)
            if bits.BLOCKED <= ending <= bits.MILL:
                lost.append(len(turns))
            room.append(self.rules.quiet_left(state))
            turns.append([])
            for index in range(0 if ending else self.rules.generate(state, moves, 0)):
                self.rules.apply(state, moves[index], after)
                child = self._node(after)
                if numbers.setdefault(child, len(nodes)) == len(nodes):
                    nodes.append(child)
                turns[len(turns) - 1].append(2 * numbers[child] + bits.is_quiet(moves[index]))
            if len(nodes) > MOST_STATES:
                self.too_large.add(root)
                return
        codes, stretches = _codes_and_stretches(turns, lost)
        entered = {turn >> 1 for listed in turns for turn in listed if not turn & 1}
        roomy = not [number for number in entered if stretches[number] > room[number]]
        for number, node in enumerate(nodes):
            self.known.setdefault(node, (codes[number], stretches[number], roomy))


def _value_of(code: int) -> int:
    return code if code <= 0 else packing.LOSS if code & 1 else packing.WIN


def _codes_and_stretches(turns: list[list[int]], lost: list[int]) -> tuple[list[int], list[int]]:
    """For stretches, a conversion ends the game: it leads to a lost, a won or a drawn end."""
    levels, loses = _work_back([[turn >> 1 for turn in listed] for listed in turns], lost, [])
    lost_end, won_end, drawn_end = range(len(turns), len(turns) + 3)
    ends = [
        drawn_end if level < 0 else lost_end if loses[number] else won_end
        for number, level in enumerate(levels)
    ]
    children = [[turn >> 1 if turn & 1 else ends[turn >> 1] for turn in listed] for listed in turns]
    stretches, _ = _work_back([*children, [], [], []], [*lost, lost_end], [won_end])
    return [level + 1 for level in levels], stretches


def _work_back(
    children: list[list[int]], lost: list[int], won: list[int]
) -> tuple[list[int], list[bool]]:
    """Each state's turns to one of those ends, or -1 for a draw; and whether its mover loses."""
    parents: list[list[int]] = [[] for _ in children]
    for number, listed in enumerate(children):
        for child in listed:
            parents[child].append(number)
    hopes = [len(listed) for listed in children]
    levels, loses = [-1] * len(children), [False] * len(children)
    settled = [*lost, *won]
    for place, number in enumerate(settled):
        levels[number], loses[number] = 0, place < len(lost)
    for child in settled:  # grows, a level at a time
        for number in parents[child]:
            hopes[number] -= 1
            if levels[number] < 0 and (loses[child] or not hopes[number]):
                levels[number], loses[number] = levels[child] + 1, not loses[child]
                settled.append(number)
    return levels, loses
