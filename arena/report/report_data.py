"""The estimates that several parts of a report draw on, each made once."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from arena.analysis.review import Grader
from arena.analysis.rows import Totals
from arena.records.loading.game_set import GameSet
from arena.replay.viewer import bot_link
from arena.report.chart_style import short_names
from arena.report.document import Cell
from arena.report.pseudonyms import PseudonymousGames
from arena.stats.advantage import Advantage
from arena.stats.present.conditions import Conditions
from arena.stats.present.cup import CupResult
from arena.stats.present.numbers import players
from arena.stats.present.tables import measure, rate
from arena.stats.progress import ratings_by_night
from arena.stats.ratings import Anchor, RatingTable
from mill_common.words import fold
from mill_engine.solving.api import oracle_for

_GRADED_GAMES = 12_000  # over all variants
_NAMED_PLAYERS = 6


def slug_of(variant: str) -> str:
    """A variant's name, as it is safe in a file's name."""
    words = (re.sub("[^a-z0-9]", "", fold(word)) for word in re.split(r"\W", variant))
    return "-".join(filter(None, words))[:60] or "variant"


@dataclass(frozen=True)
class VariantData:
    name: str
    title: str
    slug: str  # safe and unique as a part of a file's name
    ratings: RatingTable  # of the bots that the report lists
    all_ratings: RatingTable
    advantage: Advantage
    conditions: Conditions


@dataclass(frozen=True)
class Grading:
    """Each bot's accuracy in a variant, from `games` of its `total` games with moves."""

    bots: pd.DataFrame
    games: int
    total: int


@dataclass(frozen=True)
class ReportData:
    games: GameSet
    variants: list[VariantData]
    overall: RatingTable  # with one variant, that variant's
    for_class: bool  # a class's page lists only each student's present version

    @staticmethod
    def of(
        games: GameSet,
        method: str = "trueskill",
        anchor: Anchor | None = None,
        for_class: bool = False,
    ) -> "ReportData":
        """For games of which at least one is finished."""
        tables = rate(games, method, anchor=anchor)
        titles = [games.variants[table.variant].title for table in tables]
        variants, slugs = [], {"overall"}
        for table, title, measured in zip(tables, titles, measure(games), strict=True):
            slug = slug_of(table.variant)
            while slug in slugs:
                slug += f"-{len(slugs)}"
            slugs.add(slug)
            shown = title if titles.count(title) == 1 else table.variant
            listed = table.current() if for_class else table
            variants.append(VariantData(table.variant, shown, slug, listed, table, *measured))
        if len(variants) == 1:
            return ReportData(games, variants, variants[0].ratings, for_class)
        [overall] = rate(games, method, overall=True, anchor=anchor)
        return ReportData(games, variants, overall.current() if for_class else overall, for_class)

    @property
    def pseudonymous(self) -> bool:
        return isinstance(self.games, PseudonymousGames)

    @cached_property
    def grader(self) -> Grader:
        """For all the parts of a report and its feedback, which show many of the same games."""
        return Grader(remember=True)

    @cached_property
    def cup(self) -> CupResult | None:
        return CupResult.of(self.games)

    @cached_property
    def listed(self) -> list[str]:
        """The bots that the report speaks of, best first."""
        return list(self.overall.frame["bot"])

    @cached_property
    def short(self) -> dict[str, str]:
        return short_names(self.listed)

    def name_cell(self, bot: str, result: str | None = None) -> Cell:
        """A bot's name, which leads to its games."""
        return Cell(bot, bot_link(bot, result), short=self.short.get(bot, bot))

    @cached_property
    def nights(self) -> pd.DataFrame:
        """`ratings_by_night`; with no rows unless there are several nights."""
        if self.games.frame["night"].nunique() < 2:
            return pd.DataFrame()
        rows = ratings_by_night(self.games, self.overall.method, self.overall.anchor)
        return rows if rows["night"].nunique() > 1 else pd.DataFrame()

    @cached_property
    def gradings(self) -> dict[str, Grading]:
        """By variant, for those that have games with moves and tables to grade them by."""
        played = {
            item.name: rows
            for item in self.variants
            if len(rows := item.ratings.sample.row[item.ratings.sample.played])
            and oracle_for(item.conditions.variant)
        }
        found = {}
        for name, rows in played.items():
            chosen = np.random.default_rng(0).permutation(rows)[: _GRADED_GAMES // len(played)]
            reviews = map(self.grader.review, self.games.games(sorted(chosen.tolist())))
            bots = Totals(exact=True, reviews=reviews).frame()
            found[name] = Grading(bots[bots["bot"].isin(self.listed)], len(chosen), len(rows))
        return found

    def describe_play(self) -> str:
        """The bots and the opening policies, in short."""
        bots = self.overall.sample.bots
        who = f" by {players(short_names(bots).values())}," if len(bots) <= _NAMED_PLAYERS else ""
        openings = "; ".join(dict.fromkeys(item.conditions.openings for item in self.variants))
        return f"Played{who} with {openings}."

    def title(self, variant: str) -> str:
        return next((item.title for item in self.variants if item.name == variant), variant)
