"""The tables of a tournament's page and of a bot's, and the score beside the projector's board."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import urlencode

import pandas as pd

from arena.report.document import Cell, Head, Table
from arena.report.section_ratings import rating_table
from arena.serve.game_list import Filters, variant_titles
from arena.serve.library import View
from arena.stats.present import ratings as words
from arena.stats.present.match import MatchResult
from arena.stats.present.numbers import percent
from arena.stats.ratings import RatingTable
from arena.stats.summary import Record, records_of, results_in
from mill_engine.endings import ENDINGS, FORFEITS

_RECORD_HEADS = [Head(title) for title in ("Games", "Wins", "Draws", "Losses", "Score")]


class Standings(NamedTuple):
    answer: str
    table: Table | None = None
    remarks: tuple[str, ...] = ()


def bot_url(view: View, bot: str) -> str:
    return f"{view.source.url}/bot?{urlencode({'name': bot}, errors='replace')}"


def _forfeits_url(view: View, bot: str) -> str:
    return f"{view.source.url}/games{Filters(bot, result='loss', ending='forfeit').query()}"


def table_of(view: View, variant: str) -> RatingTable | None:
    tables = view.snapshot.ratings(overall=not variant and len(view.games.variants) > 1)
    return next((table for table in tables if variant in ("", table.variant)), None)


def standings(view: View, variant: str) -> Standings:
    """Of one variant, or with "" of all. Results are up to date even where the ratings are not."""
    table = table_of(view, variant)
    if table is None:
        return Standings("No game has been finished yet.")
    answer, *remarks = view.snapshot.memo.get(("words", variant), partial(_sentences, view, table))
    if view.behind:
        table = _with_records(table, live_records(view, variant))
        rated = len(view.games.frame)
        remarks.insert(0, f"The ratings rest on the first {rated:,} games, and will catch up.")
    drawn = (
        rating_table(table, partial(bot_url, view), partial(_forfeits_url, view))
        if len(table.frame) > 1
        else None
    )
    return Standings(answer, drawn, tuple(remarks))


def _sentences(view: View, table: RatingTable) -> list[str]:
    manifest = view.games.manifests.get(0)
    is_match = (
        manifest and manifest.settings.match and table.sample.variants == tuple(view.games.variants)
    )
    match = MatchResult.of(view.games) if is_match else None
    verdict = match.sentences() if match else [words.describe_best(table, view.games)]
    if match:
        verdict[0] = f"{match.question} {verdict[0]}"
    return [*verdict, *words.rating_remarks(table, view.games), words.describe_scale([table])]


def _with_records(table: RatingTable, records: dict[str, Record]) -> RatingTable:
    rows = [records.get(bot, Record()) for bot in table.frame["bot"]]
    columns = {
        key: [getattr(row, key) for row in rows] for key in (*Record._fields, "games", "score")
    }
    return replace(table, frame=table.frame.assign(**columns))


def live_records(view: View, variant: str = "") -> dict[str, Record]:
    """Each bot's results in all the games that have been logged."""
    names, records = view.snapshot.names, records_of(view.count.results, variant)
    return {names[label]: record for label, record in records.items() if label in names}


def bot_tables(view: View, bot: str) -> dict[str, Table]:
    """By title: how the bot did in each variant and against each opponent, and its forfeits."""
    games = Filters(bot).apply(view)
    tables = {
        "Ratings": _by_variant(view, bot),
        "Opponents": _by_opponent(view, bot, games),
        "Forfeits": _forfeits(view, bot),
    }
    return {title: table for title, table in tables.items() if table.rows}


def _by_variant(view: View, bot: str) -> Table:
    titles = variant_titles(view)
    tables = view.snapshot.ratings(False)
    tables = [*view.snapshot.ratings(True), *tables] if len(tables) > 1 else tables
    rows = []
    for table in tables:
        variant = table.variant if table.variant in titles else ""
        own: dict[Any, Any]
        for own in table.frame[table.frame["bot"] == bot].to_dict("records"):
            peers = int((table.frame["group"] == own["group"]).sum())
            link = view.source.url + Filters(variant=variant).query()
            record = Record(own["wins"], own["draws"], own["losses"])
            rows.append(
                [
                    Cell(titles.get(variant, "All variants"), link),
                    f"{own['rank']} of {peers}",
                    f"{own['mu']:z.{table.digits}f}",
                    words.describe_interval(own["low"], own["high"], own["note"], table.digits),
                    *_record_cells(view, record, Filters(bot, variant=variant)),
                ]
            )
    heads = [Head("Variant", "name"), Head("Rank"), Head("Rating"), Head("95% interval")]
    return Table([*heads, *_RECORD_HEADS], rows)


def _by_opponent(view: View, bot: str, games: pd.DataFrame) -> Table:
    """The hardest opponent comes first."""
    records = {other: Record(*its[::-1]) for other, its in records_of(results_in(games)).items()}
    rows = [
        [Cell(other, bot_url(view, other)), *_record_cells(view, record, Filters(bot, other))]
        for other, record in sorted(records.items(), key=lambda item: item[1].score)
        if other != bot
    ]
    return Table([Head("Against", "name"), *_RECORD_HEADS], rows)


def _forfeits(view: View, bot: str) -> Table:
    lost = Filters(bot, result="loss", ending="forfeit").apply(view)
    rows: list[list[Cell | str]] = []
    for kind in FORFEITS:
        if len(ids := lost["id"][lost["termination"] == kind]):
            query = Filters(bot, result="loss", ending=kind).query()
            first = view.snapshot.game(int(ids.iloc[0]))
            assert first
            rows.append(
                [
                    ENDINGS[kind].title.lower(),
                    Cell(f"{len(ids):,}", f"{view.source.url}/games{query}"),
                    Cell(
                        first.comment or f"game {first.id}",
                        f"{view.source.url}/games/{first.id}{query}#turn={len(first.moves)}",
                    ),
                ]
            )
    return Table([Head("Cause", "text"), Head("Games"), Head("The first", "text")], rows, "wraps")


def _record_cells(view: View, record: Record, filters: Filters) -> list[Cell | str]:
    """Each count leads to its games."""
    counts = zip((record.games, *record), ("", "win", "draw", "loss"), strict=True)
    return [
        *(
            Cell(
                f"{count:,}", f"{view.source.url}/games{filters.query(result=result)}" * (count > 0)
            )
            for count, result in counts
        ),
        percent(record.score),
    ]
