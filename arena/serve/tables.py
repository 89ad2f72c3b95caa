"""The tables of the pages: the games that an address asks for, the standings, a bot's results."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import urlencode

import pandas as pd

from arena.records.game import BLACK_WINS, DRAW, UNFINISHED, UNKNOWN, WHITE_WINS
from arena.records.loading.sources import filter_games
from arena.records.names import variant_called
from arena.report.chart_style import short_names
from arena.report.document import Cell, Head, Table
from arena.report.section_ratings import OPPOSITION, CrossGrid, cross_grid, rating_table
from arena.serve.library import View
from arena.stats.present import ratings as words
from arena.stats.present.match import MatchResult
from arena.stats.present.numbers import percent, rating
from arena.stats.present.ratings import describe_no_games
from arena.stats.ratings import RatingTable
from arena.stats.summary import Record, records_of, results_in, without_false_wins
from mill_common.errors import UsageError
from mill_common.words import did_you_mean, shorten
from mill_engine.endings import ENDINGS, FORFEITS

PAGE_SIZE = 50
RESULTS = {WHITE_WINS: "1–0", BLACK_WINS: "0–1", DRAW: "½–½", UNFINISHED: "unfinished"}
OUTCOMES = {
    "win": "won",
    "loss": "lost",
    "draw": "drawn",
    "white": "White won",
    "black": "Black won",
}
_ENDING_WORDS = {tag: ending.short for tag, ending in ENDINGS.items()}
_ENDING_WORDS |= {"forfeit": "any forfeit", UNKNOWN: "not recorded"}
_RECORD_HEADS = [Head(title) for title in ("Games", "Wins", "Draws", "Losses", "Score")]


class Filters(NamedTuple):
    """An empty one matches every game. "win" and "loss" are the results of `bot`."""

    bot: str = ""
    against: str = ""
    variant: str = ""
    result: str = ""
    ending: str = ""

    @staticmethod
    def read(query: Mapping[str, str], view: View) -> "Filters":
        filters = Filters(*(query.get(name, "") for name in Filters._fields))
        if filters.result in ("win", "loss") and not filters.bot:
            raise UsageError(f"choose a bot, to say who {OUTCOMES[filters.result]}")
        return filters._replace(variant=filters.variant and variant_named(filters.variant, view))

    def query(self, **more: object) -> str:
        """As the end of an address, with its question mark."""
        given = {key: value for key, value in (self._asdict() | more).items() if value != ""}
        return f"?{urlencode(given, errors='replace')}" if given else ""

    def apply(self, view: View) -> pd.DataFrame:
        return filter_games(
            view.games,
            view.snapshot.listed,
            bot=[bot for bot in (self.bot, self.against) if bot],
            variant=view.games.variants.get(self.variant),
            result=self.result or None,
            termination=self.ending or None,
        )


def variant_named(typed: str, view: View) -> str:
    variants = view.games.variants
    if found := variant_called(typed, variants.values()):
        return found.name
    raise UsageError(f'no game here is of "{shorten(typed)}"{did_you_mean(typed, variants)}')


def variant_titles(view: View) -> dict[str, str]:
    """By name. A variant with other switches has its name, as it shares its title."""
    variants = view.games.variants
    return {name: name if ":" in name else variant.title for name, variant in variants.items()}


def ending_words(termination: str) -> str:
    return _ENDING_WORDS.get(termination, termination)


def choices(view: View) -> dict[str, dict[str, str]]:
    """For each filter, its values with their titles."""
    bots = {bot: bot for bot in sorted(view.snapshot.names.values(), key=str.casefold)}
    endings = list(view.games.frame["termination"].cat.categories)
    endings += ["forfeit"] if set(endings).intersection(FORFEITS) else []
    return {
        "bot": bots,
        "against": bots,
        "variant": variant_titles(view),
        "result": OUTCOMES,
        "ending": {ending: ending_words(ending) for ending in sorted(endings, key=ending_words)},
    }


def games_table(view: View, rows: pd.DataFrame, filters: Filters) -> Table:
    titles = variant_titles(view)
    heads = [Head("Game"), Head("White", "name"), Head("Result", "text"), Head("Black", "name")]
    heads += [Head("Ending", "text"), Head("Turns")]
    heads += [Head("Variant", "text")] if len(titles) > 1 else []
    short = view.snapshot.memo.get("short", lambda: short_names(view.snapshot.names.values()))
    cells = []
    for row in rows.to_dict("records"):
        link = f"{view.source.url}/games/{row['id']}{filters.query()}"
        white, black = (Cell(row[side], short=short[row[side]]) for side in ("white", "black"))
        line: list[Cell | str] = [Cell(str(row["id"]), link), white, RESULTS[row["result"]], black]
        line += [ending_words(row["termination"]), str(row["turns"]), titles[row["variant"]]]
        cells.append(line[: len(heads)])
    return Table(heads, cells, "games")


def page_numbers(page: int, pages: int) -> list[int | None]:
    """The first, the last and those around this one, with None for a gap."""
    shown = sorted({1, pages, *range(max(1, page - 2), min(pages, page + 2) + 1)})
    numbers: list[int | None] = []
    for before, number in zip([0, *shown], shown, strict=False):
        numbers += [None, number] if number > before + 1 else [number]
    return numbers


class Standings(NamedTuple):
    answer: str
    table: Table | None = None
    remarks: tuple[str, ...] = ()


def bot_url(view: View, bot: str) -> str:
    return f"{view.source.url}/bot?{urlencode({'name': bot}, errors='replace')}"


def pairing_url(view: View, one: str, other: str, variant: str = "") -> str:
    return f"{view.source.url}/games{Filters(one, other, variant).query()}"


def cross_table(view: View, variant: str) -> CrossGrid | None:
    short = short_names(view.snapshot.names.values())

    def name_cell(bot: str) -> Cell:
        return Cell(bot, bot_url(view, bot), short=short[bot])

    table = table_of(view, variant)
    link = partial(pairing_url, view, variant=variant)
    return None if table is None else cross_grid(table, name_cell, link)


def _forfeits_url(view: View, bot: str) -> str:
    return f"{view.source.url}/games{Filters(bot, result='loss', ending='forfeit').query()}"


def table_of(view: View, variant: str) -> RatingTable | None:
    tables = view.snapshot.ratings(overall=not variant and len(view.games.variants) > 1)
    return next((table for table in tables if variant in ("", table.variant)), None)


def standings(view: View, variant: str) -> Standings:
    """Of one variant, or with "" of all. Results are up to date even where the ratings are not."""
    table = table_of(view, variant)
    if table is None:
        manifests = view.games.manifests.values()
        if any(one.is_tuning or one.same_code for one in manifests):
            return Standings(describe_no_games(view.games))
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
    records = {names[label]: record for label, record in records.items() if label in names}
    return without_false_wins(records, view.snapshot.listed, variant)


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
    unequal, rows = any(table.unequal_opposition for table in tables), []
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
                    *[rating(own["opposition"], table.digits)] * unequal,
                ]
            )
    heads = [Head("Variant", "name"), Head("Rank"), Head("Rating"), Head("95% interval")]
    return Table([*heads, *_RECORD_HEADS, *[OPPOSITION] * unequal], rows)


def _by_opponent(view: View, bot: str, games: pd.DataFrame) -> Table:
    """The hardest opponent comes first."""
    opponents = games["black"].where(games["white"] == bot, games["white"])
    records = {
        str(other): own
        for other, met in games.groupby(opponents, observed=True)
        if (own := without_false_wins(records_of(results_in(met)), met).get(bot))
    }
    rows = [
        [Cell(other, bot_url(view, other)), *_record_cells(view, record, Filters(bot, other))]
        for other, record in sorted(records.items(), key=lambda item: item[1].score)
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
