"""The rules said again, slowly, on sets of names. It shares no code with the engine."""

from itertools import pairwise

OTHER = {"white": "black", "black": "white"}


class NaiveGame:
    """A game from any position. `rules` is a variant's `to_dict()`."""

    def __init__(self, rules, pieces, hands, turn, quiet=0, is_start=False):
        self.rules = rules
        self.pieces = {side: set(points) for side, points in pieces.items()}
        self.hands = dict(hands)
        self.turn = turn
        self.quiet = quiet
        self.links = {frozenset(pair) for line in rules["lines"] for pair in pairwise(line)}
        self.barred = set(rules.get("barred_first_turns", ())) if is_start else set()
        self.marked = set()
        self.spent = {side: set() for side in OTHER}
        self.last = dict.fromkeys(OTHER)
        self.history = [self.state()]

    def state(self):
        sides = [
            (set(self.pieces[side]), self.hands[side], set(self.spent[side]), self.last[side])
            for side in OTHER
        ]
        return sides, self.turn, set(self.marked), set(self.barred)

    def occurrences(self):
        return self.history.count(self.state())

    def in_mill(self, point, held):
        return any(point in mill and held.issuperset(mill) for mill in self.rules["mills"])

    def empty(self):
        return set(self.rules["points"]) - self.pieces["white"] - self.pieces["black"] - self.marked

    def closed(self, source, target):
        held = self.pieces[self.turn] - {source} | {target}
        return {frozenset(m) for m in self.rules["mills"] if target in m and held.issuperset(m)}

    def allows(self, source, target):
        if (f"{source}-{target}" if source else target) in self.barred:
            return False
        if not source:
            return True
        homes = dict(zip(OTHER, self.rules.get("homes", ((), ())), strict=True))
        own, other = homes[self.turn], homes[OTHER[self.turn]]
        if (target in own and source not in own) or (source in other and target not in other):
            return False
        beside = any({source, point} in self.links for point in self.pieces[OTHER[self.turn]])
        if target in self.rules.get("enter_beside_opponent", ()) and not beside:
            return False
        return not (
            self.last[self.turn] == (target, source)
            and self.in_mill(source, self.pieces[self.turn])
            and self.closed(source, target)
        )

    def steps(self):
        return (step for step in self.steps_without_limits() if self.allows(*step))

    def barred_steps(self):
        return sorted(set(self.steps_without_limits()) - set(self.steps()), key=str)

    def steps_without_limits(self):
        own, hand = self.pieces[self.turn], self.hands[self.turn]
        flies = self.rules["flying"] and len(own) == 3 and hand == 0
        for target in self.empty():
            if hand:
                yield None, target
            if not hand or self.rules["slide_while_placing"]:
                for source in own:
                    if flies or {source, target} in self.links:
                        yield source, target

    def legal_moves(self):
        if self.outcome():
            return set()
        theirs = self.pieces[OTHER[self.turn]]
        loose = {point for point in theirs if not self.in_mill(point, theirs)}
        choices = {"last-resort": loose or theirs, "always": theirs, "never": loose}
        victims = choices[self.rules.get("remove_from_mills", "last-resort")]
        moves = set()
        for source, target in self.steps():
            text = f"{source}-{target}" if source else target
            closes = self.closed(source, target) - self.spent[self.turn]
            if closes and victims and self.rules["mill"] == "remove":
                moves.update(f"{text}x{victim}" for victim in victims)
            else:
                moves.add(text)
        return moves

    def outcome(self):
        """None, or the winner and the reason."""
        other = OTHER[self.turn]
        theirs = self.pieces[other]
        left = len(self.pieces[self.turn]) + self.hands[self.turn]
        if self.rules["mill"] == "remove" and left < 3:
            return other, "two-pieces"
        if self.rules["mill"] == "win" and any(self.in_mill(point, theirs) for point in theirs):
            return other, "mill"
        if self.rules["full_board_draws"] and not self.empty():
            return None, "full-board"
        if not any(self.steps()):
            return other, "blocked"
        if 0 < self.rules["repetitions"] <= self.occurrences():
            return None, "repetition"
        if self.quiet >= (self.rules["quiet_limit"] or 1000):
            return None, "quiet-limit"
        fewest = min(len(self.pieces[side]) + self.hands[side] for side in OTHER)
        if fewest == 3 and 0 < self.rules.get("endgame_quiet_limit", 0) <= self.quiet:
            return None, "quiet-limit"
        return None

    def play(self, move):
        step, _, removed = move.partition("x")
        source, _, target = step.rpartition("-")
        if removed and self.rules.get("one_time_mills"):
            self.spent[self.turn] |= self.closed(source, target)
        if self.rules.get("bar_mill_return"):
            self.last[self.turn] = (source, target) if source and removed else None
        if removed and self.rules.get("marks"):
            self.marked.add(removed)
        self.barred = set()
        self.pieces[self.turn] = self.pieces[self.turn] - {source} | {target}
        self.hands[self.turn] -= not source
        if not any(self.hands.values()):
            self.marked = set()
        self.turn = OTHER[self.turn]
        self.pieces[self.turn].discard(removed)
        self.quiet = self.quiet + 1 if source and not removed else 0
        self.history.append(self.state())
