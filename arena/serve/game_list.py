"""Which games an address asks for, and a page of them as a table."""

from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlencode

import pandas as pd

from arena.records.game import BLACK_WINS, DRAW, UNFINISHED, UNKNOWN, WHITE_WINS
from arena.records.loading.filters import filter_games
from arena.records.names import variant_called
from arena.report.chart_style import short_names
from arena.report.document import Cell, Head, Table
from arena.serve.library import View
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
