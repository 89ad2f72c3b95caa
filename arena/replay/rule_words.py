"""A variant's rules in sentences, written from its switches."""

from mill_common.words import listing, plural
from mill_engine.color import Color
from mill_engine.notation import coordinates
from mill_engine.position import Position
from mill_engine.rules import MAX_QUIET
from mill_engine.variant import Variant

_FROM_MILLS = {
    "last-resort": "A piece in a mill may be taken only when its owner has no other on the board.",
    "always": "Any opposing piece may be taken, even one in a mill.",
    "never": "A piece in a mill is never taken. If all are in mills, nothing is removed.",
}
_AFTER_MILLS = {
    "marks": "While either hand holds a piece, a removed piece leaves a mark. No piece may land on "
    "a marked point. All marks go when the last piece has been placed.",
    "one_time_mills": "Each line removes a piece once for each player, and is then spent. Two "
    "mills closed at once are both spent.",
    "bar_mill_return": "After moving a piece to close a mill and remove, a player may not move it "
    "straight back on their next turn if that leaves a mill and closes one.",
}


def rules_in_words(variant: Variant) -> list[str]:
    """One sentence or two for each rule. Our own draw rules come last."""
    return [*_turns(variant), *_limits(variant), *_mills(variant), *_endings(variant)]


def _turns(variant: Variant) -> list[str]:
    start = Position.start(variant)
    white, black = (start.in_hand(color) for color in Color)
    placed = any(start.pieces(color) for color in Color)
    hands = f"Each player has {plural(white, 'piece')} in hand"
    if white != black:
        hands = f"White has {plural(white, 'piece')} in hand and Black has {black}"
    opening = "The pieces start as drawn." if placed else "The board starts empty."
    slide = "slide one piece along a line to the next point, which must be empty"
    if not white and not black:
        rules = [f"{opening} White starts.", f"Players take turns to {slide}."]
    elif variant.slide_while_placing:
        rules = [
            f"{opening} {hands}, and White starts.",
            f"On any turn, players either place a piece on any empty point or {slide}.",
        ]
    else:
        rules = [
            f"{opening} {hands}, and White starts.",
            f"Players place in turn on any empty point until their hands are empty, then {slide}.",
        ]
    if variant.flying:
        rules.append("A player with three pieces and an empty hand flies: to any empty point.")
    return rules


def _limits(variant: Variant) -> list[str]:
    rules = []
    if barred := variant.barred_first_turns:
        rules.append(f"The game's first turn may not be {' or '.join(barred)}.")
    if points := variant.enter_beside_opponent:
        rules.append(
            f"A piece may move to {' or '.join(points)} only from beside an opposing piece."
        )
    if variant.homes:
        white, black = (listing(home, len(variant.points)) or "empty" for home in variant.homes)
        rules.append(
            f"White's home is {white}, and Black's is {black}. No piece returns to its own home, "
            "or leaves the opponent's."
        )
    start = Position.start(variant)
    if (points or variant.homes) and any(map(start.in_hand, Color)):
        rules[-1] += " Placements are free of such limits."
    return rules


def _mills(variant: Variant) -> list[str]:
    if variant.mill == "none":
        return ["Three in a row means nothing, and no piece is ever removed."]
    rows = {frozenset(line[at : at + 3]) for line in variant.lines for at in range(len(line) - 2)}
    mill = "A mill is three of a player's pieces in a row on one line."
    if rows != set(map(frozenset, variant.mills)) or _turns_corners(variant):
        listed = ", ".join("-".join(points) for points in variant.mills)
        mill = f"A mill is three of a player's pieces on one of these: {listed}."
    if variant.mill == "win":
        return [f"{mill} The first player to close one wins."]
    return [
        f"{mill} A player who closes one must remove an opposing piece; two mills at once "
        "remove one piece.",
        _FROM_MILLS[variant.remove_from_mills],
        *(words for key, words in _AFTER_MILLS.items() if getattr(variant, key)),
        "A player with fewer than three pieces, board and hand together, loses.",
    ]


def _turns_corners(variant: Variant) -> bool:
    """Whether some mill is not straight, so that the drawing does not show it."""
    spots = [[coordinates(point) for point in mill] for mill in variant.mills]
    return any((b[0] - a[0]) * (c[1] - a[1]) != (b[1] - a[1]) * (c[0] - a[0]) for a, b, c in spots)


def _endings(variant: Variant) -> list[str]:
    rules = ["A player with no legal turn loses."]
    if variant.full_board_draws:
        rules.append("A full board is a draw.")
    if variant.endgame_quiet_limit:
        rules.append(
            f"Once a side is down to three pieces, {plural(variant.endgame_quiet_limit, 'turn')} "
            "in a row with no placement or removal draw the game."
        )
    draws = [
        f"{plural(variant.quiet_limit or MAX_QUIET, 'turn')} in a row with no placement or removal"
    ]
    if variant.repetitions:
        draws.insert(0, f"the same position occurring {variant.repetitions} times")
    ours = "Two draw rules are ours" if len(draws) == 2 else "One draw rule is ours"
    rules.append(
        f"{ours}, not the traditional game's: {', and '.join(draws)}. "
        "A win on that same turn stands."
    )
    return rules
