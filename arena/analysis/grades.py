"""The rows of `arena analyze`: per bot, per phase, per game or per move."""

from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from arena.analysis import estimate_rows
from arena.analysis.estimate import DEFAULT_NODES, estimate_games
from arena.records.game import Game
from arena.records.loading.filters import filter_games
from arena.records.loading.game_set import GameSet
from arena.stats.grading import BLUNDERS, Accuracy, Grade, Grader, deciding_turn, mover_of
from arena.system import usable_cores
from arena.tournament.plan.request import whole
from mill_common.errors import UsageError
from mill_common.words import plural
from mill_engine.solving.api import damaged_tables, how_to_build, oracle_for

Row = dict[str, Any]
Graded = tuple[Game, list[Grade | None]]

BREAKDOWNS = ("bot", "phase", "game")
_MOST_NODES = 10**9


def analysis_rows(
    games: GameSet,
    *,
    by: str | None = None,
    game: int | None = None,
    bot: str | None = None,
    estimate: bool = False,
    nodes: int | None = None,
    workers: int | None = None,
) -> Iterable[Row]:
    """What the command prints as JSON for the flags of the same names."""
    chosen = choose_games(games, by=by, game=game, bot=bot)
    search = search_settings(estimate, nodes, workers)
    by = "move" if game is not None else by or "bot"
    if search is None:
        return rows_of(grade_games(games, chosen), by)
    return estimate_rows.rows_of(estimate_games(games.games(chosen), *search), by)


def search_settings(
    estimate: bool, nodes: int | None, workers: int | None
) -> tuple[int, int] | None:
    """Checks the flags of an estimate. Returns its nodes and workers, or None if there is none."""
    if not estimate:
        if nodes is not None or workers is not None:
            raise UsageError("--nodes and --workers go only with --estimate")
        return None
    return (
        DEFAULT_NODES if nodes is None else whole("nodes", nodes, 1, _MOST_NODES),
        usable_cores() if workers is None else whole("workers", workers, 1, 1024),
    )


def choose_games(
    games: GameSet, *, by: str | None = None, game: int | None = None, bot: str | None = None
) -> "pd.Index[int]":
    """Checks the flags, and returns the places of the games that they ask for."""
    if game is not None and by is not None:
        raise UsageError("give --game or --by, not both")
    if by is not None and by not in BREAKDOWNS:
        raise UsageError(f"--by must be one of {', '.join(BREAKDOWNS)}, not {by!r}")
    chosen = filter_games(games, bot=bot, game=game).index
    if chosen.empty and game is not None:
        raise UsageError(f"{bot} did not play game {game}")
    return chosen if game is None else chosen[:1]


def grade_games(games: GameSet, chosen: Iterable[int]) -> Iterator[Graded]:
    grader = Grader()
    return ((game, grader.grade(game)) for game in games.games(chosen))


def rows_of(graded: Iterable[Graded], by: str) -> Iterable[Row]:
    """`by` is one of BREAKDOWNS, or "move"."""
    if by == "move":
        return [row for pair in graded for row in move_rows(*pair)]
    if by == "game":
        return (game_row(*pair) for pair in graded)
    accuracy = Accuracy(by_phase=by == "phase")
    for pair in graded:
        accuracy.add(*pair)
    return accuracy_rows(accuracy.frame())


def accuracy_rows(frame: pd.DataFrame) -> list[Row]:
    """Where nothing was graded, the number of blunders is not known."""
    rows = [{str(key): value for key, value in row.items()} for row in frame.to_dict("records")]
    return [row if row["graded"] else row | dict.fromkeys(BLUNDERS) for row in rows]


def game_row(game: Game, grades: list[Grade | None]) -> Row:
    graded = [grade for grade in grades if grade]
    row: Row = {
        "id": game.id,
        "variant": game.variant.name,
        "white": game.white,
        "black": game.black,
        "result": game.result,
        "termination": game.termination,
        "turns": len(grades),
        "graded": len(graded),
        "blunders": sum(grade.blunder for grade in graded) if graded else None,
        **dict.fromkeys(("turn", "bot", "move", "blunder", "better")),
    }
    turn = deciding_turn(game, grades)
    if turn is not None and (grade := grades[turn]):
        row |= {"turn": turn + 1, "bot": mover_of(game, turn), "move": game.moves[turn]}
        row |= {"blunder": f"{grade.before} to {grade.after}", "better": grade.better}
    return row


def move_rows(game: Game, grades: list[Grade | None]) -> list[Row]:
    deciding = deciding_turn(game, grades)
    return [
        {
            "turn": turn + 1,
            "bot": mover_of(game, turn) if turn >= game.opening_turns else None,
            "move": game.moves[turn],
            "before": grade.before if grade else None,
            "after": grade.after if grade else None,
            "better": grade.better if grade and grade.blunder else None,
            "decided": turn == deciding,
        }
        for turn, grade in enumerate(grades)
    ]


def table_notes(games: GameSet, chosen: "pd.Index[int] | None" = None) -> Iterator[str]:
    """Why moves went ungraded. Ask after grading, which is when damage comes to light."""
    frame = games.frame if chosen is None else games.frame.loc[chosen]
    if bare := int((frame["turns"] == 0).sum()):
        yield f"{plural(bare, 'game')} {'has' if bare == 1 else 'have'} no moves to grade."
    lacking = False
    for name in frame["variant"][frame["turns"] > 0].unique():
        variant = games.variants[name]
        damaged = damaged_tables(variant)
        for path in damaged:
            yield f'{path} is damaged, so moves may be ungraded; "arena solve" builds it again.'
        oracle = oracle_for(variant)
        if oracle is None:
            yield f"No move of {name} can be graded, as it has no tables: {how_to_build(variant)}."
        elif not oracle.complete and not damaged:
            yield f"Only some tables of {name} are built: {how_to_build(variant)}."
        lacking |= oracle is None or not oracle.complete
    if lacking:
        yield '"arena analyze --estimate" reviews the games by search, which needs no tables.'
