"""The first-move study can be rebuilt, and its page says what its tables hold."""

import csv
import json
from collections import Counter

import pandas as pd
import pytest
from click.testing import CliRunner

from arena import Color, Position
from arena.analysis.solving import exact_value
from benchmarks.first_move import measure, openings, page
from benchmarks.first_move.__main__ import main
from in_process import run
from mill_engine.catalog import BUILTIN_VARIANTS, get_variant
from mill_engine.solving.api import known_value
from no_workers import no_workers
from samples import ROOT

STUDY = ROOT / "reports" / "first-move"


def published():
    games = measure.read_table((STUDY / "first-move.csv").read_text(encoding="utf-8"))
    return games, pd.read_csv(STUDY / "openings.csv")


def test_a_small_study_is_written_whole_and_simulate_repeats_its_rows(tmp_path):
    for variant in ("achi", "morabaraba"):  # the second keeps the rows of the first
        words = [f"--variant={variant}", "--scale=0.001", f"--folder={tmp_path}"]
        with no_workers():
            assert CliRunner().invoke(main, words, catch_exceptions=False).exit_code == 0
    rows = list(csv.DictReader((tmp_path / "first-move.csv").read_text("utf-8").splitlines()))
    assert [row["bot"] for row in rows if "perfect" in row["bot"]] == list(measure.SKILL)
    assert (tmp_path / "first-move.png").read_bytes().startswith(b"\x89PNG")
    assert "| first player wins in 11 turns |" in (tmp_path / "README.md").read_text(
        encoding="utf-8"
    )

    for row in rows[2], rows[-1]:
        flags = [f"--{key}={row[key]}" for key in ("bot", "games", "seed")]
        flags += [f"--opening-turns={row['opening_turns']}", "--format=json"]
        with no_workers():
            [again] = json.loads(run("simulate", row["variant"], *flags).stdout)
        assert all(again[key] == int(row[key]) for key in ("first_wins", "draws", "second_wins"))


def test_the_openings_are_counted_as_if_each_sequence_were_looked_up():
    positions, plain = [Position.start("three-mens-morris")], Counter()
    for turns in range(1, 5):
        positions = [at.play(move) for at in positions for move in at.legal_moves()]
        for at in positions:
            value = exact_value(at)
            if at.turn is Color.BLACK:
                value = {"win": "loss", "loss": "win"}.get(value, value)
            plain[turns, value] += 1
    grouped = Counter()
    for row in openings.opening_rows("three-mens-morris"):
        grouped[row["turns"], row["value"]] += row["sequences"]
    assert grouped == plain
    assert {value for _, value in plain} == {"win", "draw", "loss"}


@pytest.mark.parametrize(
    ("middle", "ahead", "words"),
    [
        (0.6, "first", ", a high of 60.0% with 10% of them and 50% with perfect play."),
        (0.4, "second", ", a low of 40.0% with 10% of them and 50% with perfect play."),
        (0.515, "first", " and 50% with perfect play."),
        (0.6, "neither", " and 50% with perfect play. No level shows a lead"),
    ],
)
def test_a_turn_in_the_curve_is_named_only_when_it_is_clear(middle, ahead, words):
    levels = (1, 0.5, "neither"), (0.1, middle, ahead), (0, 0.5, "neither")
    rows = [
        {"error": error, "score": score, "low": score - 0.01, "high": score + 0.01, "ahead": side}
        for error, score, side in levels
    ]
    assert page.course(rows).startswith(
        "The first player scores 50.0% with every turn at random" + words
    )


def test_a_lead_that_fades_is_said_to_end_where_it_last_shows():
    levels = (1, "first"), (0.2, "first"), (0.1, "neither"), (0, "neither")
    figures = {"score": 0.52, "low": 0.51, "high": 0.53}
    rows = [figures | {"error": error, "ahead": side} for error, side in levels]
    assert page.course(rows).endswith("shows down to 20% of turns at random, and not below.")


def test_a_recorded_value_is_that_of_the_best_first_move(tmp_path, monkeypatch):
    monkeypatch.setenv("MILL_ARENA_CACHE", str(tmp_path))
    _, values = published()
    for name in measure.LARGE:
        first = set(values["value"][(values["variant"] == name) & (values["turns"] == 1)])
        assert known_value(get_variant(name)).value == min(first, key=openings.VALUES.index)


def test_the_published_page_follows_from_the_published_tables():
    games, values = published()
    assert set(games["variant"]) >= set(BUILTIN_VARIANTS)
    assert tuple(measure.curves(games)) == measure.SOLVED
    assert page.write(games, values) == (STUDY / "README.md").read_text(encoding="utf-8")
