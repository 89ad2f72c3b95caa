"""The frames that the commands print, each from a set of games."""

from collections.abc import Callable, Iterable, Sequence

import pandas as pd

from arena.records.loading.game_set import GameSet, RenamedGames
from arena.stats.advantage import (
    ADVANTAGE_COLUMNS,
    MOVE_COLUMNS,
    NEITHER,
    STRENGTH_COLUMNS,
    Advantage,
    advantages,
)
from arena.stats.present.advantage import describe_verdict
from arena.stats.present.conditions import Conditions
from arena.stats.ratings import Anchor, RatingTable, rating_tables, stack
from arena.stats.summary import current_names, frame_of
from mill_common import checks
from mill_engine.solving.api import KnownValue

BREAKDOWNS = ("variant", "strength", "first-move")
_CONTEXT = ("solved", "solved_by", "bots", "openings", "balanced")


def rate(
    games: GameSet,
    method: str = "trueskill",
    overall: bool = False,
    progress: Callable[[int], None] | None = None,
    *,
    current: bool = False,
    anchor: str | Anchor | None = None,
) -> list[RatingTable]:
    """`rating_tables`, with what the tournaments' manifests add.

    `current` lists the active bots only. `anchor`, such as "greedy=25", fixes one bot's rating.
    """
    fixed = find_anchor(games, anchor)
    if current:
        names = current_names(games)
        games, fixed = RenamedGames(games, names), fixed and fixed._replace(bot=names[fixed.bot])
    tables = rating_tables(frame_of(games), method, overall, progress, games.retired, fixed)
    return [table.current() for table in tables] if current else tables


def find_anchor(games: GameSet, anchor: str | Anchor | None) -> Anchor | None:
    return anchor if isinstance(anchor, Anchor | None) else Anchor.parse(anchor, games.names)


def measure(games: GameSet) -> list[tuple[Advantage, Conditions]]:
    """Each variant's first-move advantage, with the conditions under which it holds."""
    return [(item, Conditions.of(games, item.sample)) for item in advantages(frame_of(games))]


def advantage_frame(
    games: GameSet,
    found: Iterable[tuple[Advantage, Conditions]],
    by: str,
    tables: Sequence[RatingTable] = (),
) -> pd.DataFrame:
    """A row per variant, and per strength or first move. It uses any rating `tables` there are.

    A breakdown's sentences are about whole variants, so its rows have their variant's `p_holm`.
    """
    if checks.choice("--by", by, BREAKDOWNS) != "variant":
        rated = {table.variant: table for table in tables or rate(games)}
    frames = []
    for item, conditions in found:
        solved = {"solved": conditions.solved, "solved_by": conditions.solved_by}
        if by == "variant":
            verdict = describe_verdict(item, conditions)
            rows = pd.DataFrame([item.row() | {"verdict": verdict} | solved])
            rows = rows.assign(favours=NEITHER) if conditions.sharp else rows
        elif by == "strength":
            rows = item.by_strength(rated[item.variant]).assign(**solved)
        else:
            rows = _by_first_move(games, item, conditions, rated[item.variant])
        bots, openings = ", ".join(item.sample.bots), conditions.openings
        rows = rows.assign(
            bots=bots, openings=openings, balanced=conditions.balanced or conditions.sharp
        )
        frames.append(rows if by == "variant" else rows.assign(variant_p_holm=item.row()["p_holm"]))
    own = ((*ADVANTAGE_COLUMNS, "verdict"), STRENGTH_COLUMNS, MOVE_COLUMNS)[BREAKDOWNS.index(by)]
    return stack(frames, (*own, *_CONTEXT, *["variant_p_holm"] * (by != "variant")))


def _by_first_move(
    games: GameSet, item: Advantage, conditions: Conditions, table: RatingTable
) -> pd.DataFrame:
    """The solved value of each row is the one after its move."""
    rows = item.by_first_move(games.frame, conditions.variant, table.fit)
    groups = item.first_moves(games.frame, conditions.variant).values()
    solved = [conditions.solved_after(moves) for moves in groups]
    solved_by = [value and KnownValue(value, "").solved_by for value in solved]
    return rows.assign(
        solved=pd.Series(solved, dtype=object), solved_by=pd.Series(solved_by, dtype=object)
    )
