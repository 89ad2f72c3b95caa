"""A variant's rules as Sanmill's options."""

from mill_common.errors import UsageError
from mill_engine.catalog import get_variant
from mill_engine.variant import Variant

MOST_QUIET = 200  # the largest value of Sanmill's NMoveRule
# Nine Men's Morris, which an engine plays that does not list these options.
USUAL_RULES = {
    "PiecesCount": "9",
    "HasDiagonalLines": "false",
    "BoardFullAction": "0",
    "MayMoveInPlacingPhase": "false",
    "MayFly": "true",
    "MayRemoveFromMillsAlways": "false",
}
_DRAW_ON_FULL_BOARD = 4


def rule_options(variant: Variant) -> dict[str, str]:
    """The options without which an engine would play illegal moves. Refuses rules beyond them."""
    plain, diagonal = (_board(get_variant(name)) for name in ("morris", "twelve-mens-morris"))
    if _board(variant) not in (plain, diagonal):
        lack = "knows only the board of 24 points, with or without diagonals"
    elif variant.mill != "remove":
        lack = "knows only mills that remove a piece"
    elif not 9 <= variant.pieces <= 12:
        lack = "knows only 9 to 12 pieces a side"
    elif variant.remove_from_mills == "never":
        lack = "has no rule by which pieces in mills are never removed"
    else:
        values = (
            variant.pieces,
            _board(variant) == diagonal,
            _DRAW_ON_FULL_BOARD if variant.full_board_draws else 0,
            variant.slide_while_placing,
            variant.flying,
            variant.remove_from_mills == "always",
        )
        return {name: str(value).lower() for name, value in zip(USUAL_RULES, values, strict=True)}
    raise UsageError(f"a UCI engine {lack}; use --variant nine-mens-morris")


def draw_options(repetitions: int, quiet_limit: int) -> dict[str, str]:
    """The nearest that Sanmill has to our draw rules. They only guide its search."""
    quiet = str(max(10, min(quiet_limit or MOST_QUIET, MOST_QUIET)))
    return {
        "ThreefoldRepetitionRule": str(repetitions in (2, 3)).lower(),
        "NMoveRule": quiet,
        "EndgameNMoveRule": quiet,
    }


def _board(variant: Variant) -> object:
    return dict(variant.neighbours), {frozenset(mill) for mill in variant.mills}
