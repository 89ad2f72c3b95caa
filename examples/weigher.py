"""A bot with three weights, all badly set. `arena tune` finds better ones:

arena tune examples/weigher.py --variant morris --budget 2m
"""

from arena import Context, Move, Option, Position

OPTIONS = {
    "threats": Option(0.1, low=0, high=3),  # for each mill that the opponent could close next
    "chances": Option(1.8, low=0, high=2),  # for each mill of its own that lacks one piece
    "room": Option(0.45, low=0, high=0.5),  # for each step that it has more than the opponent
}


def choose_move(position: Position, context: Context) -> Move:
    """Looks one turn ahead. Taking a piece is worth 1."""
    weights, variant, me = context.options, position.variant, position.turn

    def merit(move: Move) -> float:
        after = position.play(move)
        if after.outcome is not None and after.outcome.winner == me:
            return 1000
        own, other = set(after.pieces(me)), set(after.pieces(me.opponent))
        empty = set(variant.points) - own - other
        threats = len({reply.target for reply in after.legal_moves() if reply.removed})
        chances = sum(
            len(own.intersection(mill)) == 2 and not empty.isdisjoint(mill)
            for mill in variant.mills
        )
        steps = [
            sum(len(empty.intersection(variant.neighbours[point])) for point in side)
            for side in (own, other)
        ]
        return float(
            bool(move.removed)
            - weights["threats"] * threats
            + weights["chances"] * chances
            + weights["room"] * (steps[0] - steps[1])
        )

    moves = position.legal_moves()
    context.rng.shuffle(moves)
    return max(moves, key=merit)
