"""Judges a position without searching it: a weighted sum of what each side has.

Each phase has its own weights, and within it so have the side to move and the side that waits.
That is how the sum knows what a threat is worth to the one who moves first.
"""

from collections.abc import Sequence

from mill_engine import bits
from mill_engine.position import Position
from mill_engine.variant import Variant, packed

SCALE = 100  # points to a unit of log odds of the score
PHASES = ("early placing", "late placing", "sliding", "mover flies", "other flies", "both fly")
TERMS = (
    "pieces",  # on the board and in hand
    "scarcity",  # the square of how far that is below seven, where few pieces will fly
    "mobility",  # slides
    "cramp",  # the square of how far that is below five
    "space",  # empty points next to this side alone
    "links",  # lines that leave its pieces, open or not
    "open mills",  # empty points that would complete a mill
    "threat",  # 1 if it could close a mill on its next turn
    "double threat",  # 1 if in two ways
    "sure threat",  # 1 if by a slide to a point that no opposing piece is next to
    "in mills",  # pieces
    "free mill",  # 1 if a mill can open with no opposing piece next to the gap
    "running mill",  # 1 if a slide out of one mill closes another
    "stuck",  # pieces that cannot slide
    "guarded mills",  # opposing pieces on points that would complete a mill
    "turn",  # 1
)


class Evaluation:
    """`weights` has a number for each phase, side (the mover first) and term, in that order."""

    def __init__(self, variant: Variant, weights: Sequence[int]) -> None:
        self.rules = packed(variant).rules
        self.mills_count = variant.mill != "none"
        self.weights = list(weights)
        self.terms = [0] * 32

    def value(self, state: bits.State) -> int:
        """The worth of an unfinished position to the side to move, well short of any win."""
        if self.rules.limited and not self.mills_count:
            return self._room(state)
        empty = bits.empty(state, self.rules.board)
        own_near = self.rules.neighbours(state.own)
        opp_near = self.rules.neighbours(state.opp)
        roomy = self.rules.neighbours(empty)
        own_spent = state.memory[bits.SPENT + state.side]
        opp_spent = state.memory[bits.SPENT + 1 - state.side]
        self._measure(0, state.own, state.own_hand, own_spent, own_near, empty, opp_near, roomy)
        self._measure(16, state.opp, state.opp_hand, opp_spent, opp_near, empty, own_near, roomy)
        row = 32 * self._phase(state)
        total = 0
        for index in range(32):
            total += self.weights[row + index] * self.terms[index]
        return max(-20000, min(20000, total))

    def _room(self, state: bits.State) -> int:
        """For a blockade game with limits on moves, which the terms do not see: legal turns."""
        passed = bits.blank()
        passed.own, passed.opp, passed.side = state.opp, state.own, 1 - state.side
        passed.own_hand, passed.opp_hand = state.opp_hand, state.own_hand
        return 20 * (self.rules.count_moves(state) - self.rules.count_moves(passed))

    def explain(self, position: Position) -> tuple[int, list[int]]:
        """The phase and the terms that `value` would weigh."""
        self.value(position._state)
        return self._phase(position._state), list(self.terms)

    def _phase(self, state: bits.State) -> int:
        if state.own_hand:
            return 0 if state.own_hand > 3 else 1
        if not self.rules.flying:
            return 2
        other_flies = bits.count(state.opp) == 3 and state.opp_hand == 0
        return 2 + (bits.count(state.own) == 3) + 2 * other_flies

    def _measure(
        self, at: int, own: int, hand: int, spent: int,
        near: int, empty: int, contested: int, roomy: int,
    ) -> None:  # fmt: skip
        """One side's terms. Next to it lies `near`, to the other `contested`, to a gap `roomy`.

        A mill that is `spent` counts as none.
        """
        completing = self.rules.completing_unspent(own, spent) if self.mills_count else 0
        in_mills = completing & own
        open_points = completing & empty
        anywhere = hand != 0 or self.rules.flies(own, hand)
        threats = bits.count(open_points) if anywhere else 0
        mobility = 0
        links = 0
        sure = False
        running = False
        for word in range(self.rules.words):
            leaving = self.rules.leaving(word, own)
            slides = leaving & self.rules.entering(word, empty)
            links += bits.count(leaving)
            mobility += bits.count(slides)
            closing = slides & self.rules.closing_slides(word, own)
            if spent:
                closing &= self.rules.entering(word, open_points)
            if closing and self.mills_count:
                threats += 0 if anywhere else bits.count(closing)
                sure |= closing & self.rules.entering(word, ~contested & empty) != 0
                running |= closing & self.rules.leaving(word, in_mills) != 0
        pieces = bits.count(own) + hand
        scarcity = max(0, 7 - pieces) if self.rules.flying else 0
        cramp = max(0, 5 - mobility)
        self.terms[at] = pieces
        self.terms[at + 1] = scarcity * scarcity
        self.terms[at + 2] = mobility
        self.terms[at + 3] = cramp * cramp
        self.terms[at + 4] = bits.count(near & empty & ~contested)
        self.terms[at + 5] = links
        self.terms[at + 6] = bits.count(open_points)
        self.terms[at + 7] = threats != 0
        self.terms[at + 8] = threats > 1
        self.terms[at + 9] = sure
        self.terms[at + 10] = bits.count(in_mills)
        self.terms[at + 11] = in_mills & roomy & ~contested != 0
        self.terms[at + 12] = running
        self.terms[at + 13] = bits.count(own & ~roomy)
        self.terms[at + 14] = bits.count(completing & ~(own | empty))
        self.terms[at + 15] = 1
