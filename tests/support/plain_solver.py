"""Games solved the slow way, on `Position` and dictionaries, with no symmetry and no tables."""

from collections import defaultdict
from functools import cache

from arena import Position
from mill_engine.position import afresh


def graph_of(variant):
    """For each reachable position: what each move leads to, and whether that move is quiet."""
    graph, waiting = {}, [afresh(Position.start(variant))]
    while waiting:
        position = waiting.pop()
        if position not in graph:
            children = map(position.play, position.legal_moves())
            graph[position] = [(afresh(child), child.quiet_turns > 0) for child in children]
            waiting += (child for child, _ in graph[position])
    return graph


def turns_to_end(graph):
    """For each position that is not drawn. Round n finds those that end in exactly n turns."""
    parents = defaultdict(set)
    for position, children in graph.items():
        for child, _ in children:
            parents[child].add(position)
    found = {p: 0 for p in graph if p.outcome and p.outcome.winner}
    turns, latest = 0, set(found)
    while latest:
        turns += 1
        latest = {
            parent
            for parent in set().union(*(parents[position] for position in latest))
            if parent not in found
            and (turns % 2 or all(found.get(child, 0) % 2 for child, _ in graph[parent]))
        }
        found |= dict.fromkeys(latest, turns)
    return found


def stretches(graph, turns):
    """The turns up to the next conversion or the end, by lowering guesses until none changes."""
    found = {position: 10**6 if left else 0 for position, left in turns.items()}
    changed = True
    while changed:
        changed = False
        for position, left in turns.items():
            lengths = [
                1 + (found[child] if quiet else 0)
                for child, quiet in graph[position]
                if child in turns and turns[child] % 2 != left % 2
            ]
            best = (min if left % 2 else max)(lengths, default=0)
            changed |= best < found[position]
            found[position] = min(best, found[position])
    return found


def stretches_under(graph, turns, limit):
    """The fewest quiet turns left that force each result, or limit + 1 if the limit spoils it."""

    @cache
    def stands(position, left):
        if not graph[position] or not left:
            return not graph[position]
        kept = (
            stands(child, left - 1 if quiet else limit)
            for child, quiet in graph[position]
            if child in turns and turns[child] % 2 != turns[position] % 2
        )
        return any(kept) if turns[position] % 2 else all(kept)

    return {p: next((n for n in range(limit + 1) if stands(p, n)), limit + 1) for p in turns}


class Minimax:
    """Plays out every line under the full rules, so it needs a short quiet limit."""

    def __init__(self):
        self.known = {}

    def value(self, position):
        if self.forces(position, position.turn):
            return "win"
        return "loss" if self.forces(position, position.turn.opponent) else "draw"

    def forces(self, position, winner):
        if position.outcome:
            return position.outcome.winner is winner
        fresh = position.quiet_turns == 0
        if fresh and (position, winner) in self.known:
            return self.known[position, winner]
        replies = (self.forces(position.play(move), winner) for move in position.legal_moves())
        found = any(replies) if position.turn is winner else all(replies)
        if fresh:
            self.known[position, winner] = found
        return found
