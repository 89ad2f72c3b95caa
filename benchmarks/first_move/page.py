"""The study's page. Every claim in it is worked out from the tables."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from arena.stats.present.numbers import percent, score_and_interval
from benchmarks.first_move import openings
from benchmarks.first_move.measure import (
    LARGE,
    OPENING_TURNS,
    SEARCHER,
    SEARCHERS,
    VARIANTS,
    curves,
)
from mill_common.words import listing
from mill_engine.catalog import get_variant
from mill_engine.solving.api import credit_for

_Row = Mapping[Any, Any]
_SOLVED_WORDS = {"win": "first player wins", "draw": "draw", "loss": "second player wins"}


def write(frame: pd.DataFrame, values: pd.DataFrame) -> str:
    main = frame[frame["variant"].isin(VARIANTS)]
    others = main[main["error"].isna()]
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"title_of": _title, "score": _score, "percent": percent}
    environment.filters |= {"claimed": _claimed, "thousands": "{:,}".format, "course": course}
    shares = openings.shares(values)
    return environment.get_template("README.md").render(
        answers=list(_answers(others)),
        searcher=SEARCHER,
        findings=list(findings(main, shares)),
        curves={name: rows.to_dict("records") for name, rows in curves(main).items()},
        shares=shares,
        first_moves=list(_first_moves(values)),
        others=others.to_dict("records"),
        checks=frame[frame["exact_draws"].notna()].to_dict("records"),
        most_turns=openings.TURNS,
        opening_turns=OPENING_TURNS,
        games=int(frame["games"].sum()),
        runs=len(frame),
    )


def solved_text(row: _Row) -> str:
    """`first player wins`, or `draw (Gasser)` for a value that is not ours."""
    return _SOLVED_WORDS[row["solved"]] + credit_for(row["solved_by"])


def findings(frame: pd.DataFrame, shares: list[dict[str, Any]]) -> Iterator[str]:
    longest = [row for row in shares if row["turns"] == openings.TURNS]
    scores = (f"{row['score']:.1%} in {_title(row['variant'])}" for row in longest)
    most = len(VARIANTS)
    yield (
        f"**Random openings change the question.** After {openings.TURNS} random turns, "
        f"perfect players give the first player {listing(scores, most)}."
    )
    kept = []
    for name, rows in frame[frame["variant"].isin(LARGE)].groupby("variant", sort=False):
        value = rows["solved"].iloc[0]
        figures = listing(percent(row[value], 0) for row in shares if row["variant"] == name)
        outcome = "drawn" if value == "draw" else "won"
        kept.append(f"{_title(str(name))} is still {outcome} in {figures} of the games")
    if kept:
        lengths = listing(map(str, range(1, openings.TURNS + 1)))
        yield (
            f"**A few random turns can throw the value away.** After {lengths} of them, "
            f"{'; '.join(kept)}."
        )
    searched = frame[frame["bot"].isin(list(SEARCHERS)) & (frame["opening_turns"] == 0)]
    swings = [
        f"from {rows['score'].min():.0%} to {rows['score'].max():.0%} in {_title(str(name))}"
        for name, rows in searched.groupby("variant", sort=False)
        if {"first", "second"} <= set(rows["ahead"])
    ]
    if swings:
        yield (
            "**A search bot is no scale of skill.** It keeps to the openings that it likes, so a "
            f"change in how far it looks moves the score {listing(swings, most)}."
        )


def course(rows: Sequence[_Row]) -> str:
    """How the score goes from random to perfect play. A turn is named only if it is clear."""
    start, *between, end = rows
    scores = [f"{start['score']:.1%} with every turn at random"]
    peak = max(between, key=lambda row: row["score"])
    dip = min(between, key=lambda row: row["score"])
    turns = [
        (row, words)
        for row, words, side, clear in (
            (peak, "a high", "first", peak["low"] > max(start["high"], end["high"])),
            (dip, "a low", "second", dip["high"] < min(start["low"], end["low"])),
        )
        if clear and row["ahead"] == side
    ]
    for row, words in sorted(turns, key=lambda turn: -turn[0]["error"]):
        scores.append(f"{words} of {row['score']:.1%} with {row['error']:.0%} of them")
    scores.append(f"{end['score']:.0%} with perfect play")
    text = f"The first player scores {listing(scores)}."
    if all(row["ahead"] == "neither" for row in rows):
        text += " No level shows a lead at the curve's precision."
    elif start["ahead"] != "neither" and end["ahead"] == "neither":
        least = min(row["error"] for row in rows if row["ahead"] == start["ahead"])
        whose = "Its" if start["ahead"] == "first" else "The second player's"
        text += f" {whose} lead shows down to {least:.0%} of turns at random, and not below."
    return text


def _answers(frame: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """For each variant, its rows of random play and of the search, and its exact value in words."""
    for name, rows in frame.groupby("variant", sort=False):
        runs = {(row["bot"], row["opening_turns"]): row for row in rows.to_dict("records")}
        random = runs["random", 0]
        exact = solved_text(random) if random["solved"] in _SOLVED_WORDS else "not known"
        if pd.notna(random["solved_turns"]):
            exact += f" in {random['solved_turns']} turns"
        played = random, runs[SEARCHER, 0], runs[SEARCHER, OPENING_TURNS]
        yield {"variant": name, "played": played, "exact": exact}


def _first_moves(values: pd.DataFrame) -> Iterator[dict[str, str]]:
    """For each variant, the first moves of each value, one for each class of points."""
    for name, rows in values[values["turns"] == 1].groupby("variant", sort=False):
        moves = {
            value: " ".join(rows["moves"][rows["value"] == value]) for value in openings.VALUES
        }
        yield {"variant": str(name)} | moves


def _score(row: _Row) -> str:
    score, interval = score_and_interval(row["score"], row["low"], row["high"])
    return f"{score} ({'one game, repeated' if row['counted'] == 1 else interval})"


def _claimed(row: _Row) -> str:
    """The score, in bold if a lead is claimed."""
    return _score(row) if row["ahead"] == "neither" else f"**{_score(row)}**"


def _title(name: str) -> str:
    return get_variant(name.partition(":")[0]).title
