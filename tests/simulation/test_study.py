"""Several variants and bots in one simulation: differences, precision and the chart."""

import json
import re
from collections import Counter
from pathlib import Path
from warnings import catch_warnings
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import arena
from arena import ArenaError, Position
from arena.records.loading.sources import load_games
from arena.simulation.rows import (
    cautions,
    difference,
    difference_verdicts,
    score_verdict,
    study_rows,
)
from arena.simulation.study import Split, StudyResult, plan_study, stream_study
from arena.stats.scores import score_interval
from arena.tournament.request import Execution
from in_process import run
from no_workers import no_workers
from played import USER_VARIANTS
from samples import COUNTS

RULES = ("achi:repetitions=0", "three-mens-morris:repetitions=0")


def simulate(variants, workspace=Path(), bots="random", **settings):
    with no_workers(), catch_warnings(record=True, action="always") as warned:
        table = arena.simulate(variants, bot=bots, workspace=workspace, **settings)
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    return rows, [str(warning.message) for warning in warned]


def reaches(row, value, low, high):
    return max(row[value] - row[low], row[high] - row[value])


def test_the_difference_is_the_exact_one_to_the_precision_asked_for():
    (first, second), warnings = simulate(RULES, precision=0.004, seed=1)
    odds = [COUNTS[name.partition(":")[0]]["random_play_exact"] for name in RULES]
    exact = [each["first_wins"] + each["draws"] / 2 for each in odds]
    assert first["difference"] is first["difference_low"] is None
    assert second["difference"] == second["score"] - first["score"]
    assert second["difference_low"] < exact[1] - exact[0] < second["difference_high"]
    assert 0.0037 < reaches(second, "difference", "difference_low", "difference_high") <= 0.004
    assert warnings == []


def test_one_variant_plays_no_more_than_its_own_interval_needs():
    rows, _ = simulate("mlynek", bots=["random", "perfect"], precision=0.01, seed=1)
    assert 0.009 < reaches(rows[0], "score", "low", "high") <= 0.01
    assert (rows[1]["draws"], rows[1]["games"]) == (100, 100)


@pytest.mark.parametrize("games", [30, 1000])
@pytest.mark.parametrize("odds", [(0.5, 0.05, 0.45), (0.05, 0.9, 0.05), (0.9, 0.05, 0.05)])
def test_the_interval_of_a_difference_covers_the_truth(odds, games):
    def split(chances):
        counts = rng.multinomial(games, chances)
        return Split(games, *counts, games, *score_interval((1, 0.5, 0), counts))

    rng, other = np.random.default_rng(1), (0.3, 0.3, 0.4)
    truth = odds[0] + odds[1] / 2 - 0.45
    found = [difference(split(odds), split(other)) for _ in range(600)]
    assert 0.93 < np.mean([low <= truth <= high for _, low, high, _ in found]) < 0.985
    assert all((p < 0.05) == (low > 0 or high < 0) for _, low, high, p in found)


def test_real_workers_stop_at_the_same_counts_and_a_row_can_be_repeated_alone():
    settings = {"bots": ["random", "greedy"], "precision": 0.05, "seed": 3}
    rows, _ = simulate(RULES, **settings)
    *_, (result, _) = stream_study(plan_study(RULES, **settings), Execution(workers=2))
    timeless = {"seconds": 0}
    assert [row | timeless for row in study_rows(result)] == [row | timeless for row in rows]
    assert [(row["bot"], row["variant"]) for row in rows] == [
        (bot, variant) for bot in settings["bots"] for variant in RULES
    ]
    last = rows[-1]
    assert last["difference"] == last["score"] - rows[2]["score"]
    assert rows[0]["seed"] == 3 != last["seed"]
    [alone], _ = simulate(last["variant"], bots="greedy", games=last["games"], seed=last["seed"])
    assert alone["lengths"] == last["lengths"]


def test_a_precision_that_is_out_of_reach_ends_and_says_why():
    bots = ["random", "alphabeta:depth=4"]
    rows, warnings = simulate("achi", bots=bots, precision=0.001, games=1500, seed=1)
    assert [(row["games"], row["counted"]) for row in rows] == [(1500, 1500), (1000, 1)]
    assert warnings[0].startswith("alphabeta:depth=4 in achi: all 1,000 games were the same")
    assert warnings[1:] == [
        "--precision 0.001 was not reached in 1 of the 2 rows, as --games 1500 came first"
    ]


def test_a_study_stopped_before_any_game_claims_nothing():
    result = StudyResult.empty(plan_study(RULES, precision=0.01))
    rows = study_rows(result)
    assert [row["difference"] for row in rows] == [None, None]
    assert "cannot tell" in next(difference_verdicts(rows))
    assert list(cautions(result, rows))[-1].endswith("as it was stopped")


def test_the_sentences_claim_only_what_survives_the_correction():
    found = {"a": (0.1, 0.004), "b": (-0.1, 0.004), "c": (0.1, 0.06), "d": (0.1, 0.06)}
    rows = [{"variant": "old", "difference_p_holm": None}] + [
        {"variant": "new", "bot": bot, "difference": change, "difference_p_holm": p}
        | {"difference_low": change - 0.11, "difference_high": change + 0.11}
        for bot, (change, p) in found.items()
    ]
    assert next(difference_verdicts(rows)) == (
        "In new the first player scores more with a, and less with b; "
        "with c and d these games cannot tell."
    )


@pytest.mark.parametrize(
    ("low", "high", "words"),
    [
        (
            -0.005,
            0.001,
            "In new no difference is found with a: a gain of more than 0.1 points for the first "
            "player, or a loss of more than 0.5, is ruled out.",
        ),
        (-0.2, 0.05, "In new these games cannot tell if the first player scores more or less."),
        (
            0.001,
            0.005,
            "In new the first player seems to score more with a, but among several comparisons "
            "that may be chance: these games cannot tell.",
        ),
    ],
    ids=["narrow", "wide", "clear of zero, but not after the correction"],
)
def test_a_narrow_interval_round_zero_says_what_it_rules_out(low, high, words):
    row = {"variant": "new", "bot": "a", "difference": (low + high) / 2, "difference_p_holm": 0.2}
    rows = [{"variant": "old", "difference_p_holm": None}]
    rows.append(row | {"difference_low": low, "difference_high": high})
    assert list(difference_verdicts(rows))[:-1] == [words]


@pytest.mark.parametrize(
    ("low", "high", "words"),
    [(0.49, 0.51, "a score outside that is ruled out."), (0.2, 0.7, "cannot tell whether")],
)
def test_no_advantage_is_found_only_by_enough_games(low, high, words):
    row = {"score": 0.5, "low": low, "high": high, "solved_value": None}
    assert words in " ".join(score_verdict(row))


def test_a_row_has_the_corrected_p_value_that_its_sentence_rests_on():
    variants = ["achi", "achi:repetitions=0", "achi:repetitions=4"]
    rows, _ = simulate(variants, games=100, seed=35)
    first, other, lucky = rows
    assert first["difference_p_holm"] is None
    assert lucky["difference_p"] < 0.05 < lucky["difference_p_holm"] == 2 * lucky["difference_p"]
    assert other["difference_p_holm"] == other["difference_p"]
    with no_workers():
        words = ["simulate", *variants, "--games", 100, "--seed", 35]
        assert "In achi:repetitions=4 the first player seems to score" in run(*words).stdout
        head, *_, last = run(*words, "--format", "csv").stdout.splitlines()
    assert head.endswith(",difference_p,difference_p_holm")
    assert float(last.rpartition(",")[2]) == pytest.approx(lucky["difference_p_holm"])


def test_a_pdf_embeds_truetype_fonts_and_has_its_title(workspace):
    with no_workers():
        run("simulate", *RULES, "--games", 9, "--seed", 1, "--chart", "a.pdf", "--title", "Mills")
    drawn = Path("a.pdf").read_bytes()
    assert set(re.findall(rb"/Subtype /(\w*Type\d)", drawn)) == {b"Type0", b"CIDFontType2"}
    assert b"/FontFile2" in drawn and b"/Title (Mills)" in drawn


@pytest.mark.parametrize(
    ("title", "lines"),
    [
        (None, ["What moving first is worth"]),
        ("", []),
        ("Młynek, $5 & <more>", ["Młynek, $5 & <more>"]),
        ("W" * 30 + " " + "M" * 30, ["W" * 30, "M" * 30]),
    ],
)
def test_a_title_is_drawn_whole(tmp_path, title, lines):
    simulate("achi", tmp_path, games=9, seed=1, chart="a.svg", title=title)
    texts = ElementTree.parse(tmp_path / "a.svg").findall(".//{*}text")
    assert [text.text for text in texts if "700" in text.get("style")] == lines


def test_the_command_prints_a_table_for_each_bot_and_draws_the_chart(workspace):
    words = ["simulate", "morris", "morris:remove_from_mills=always", "--seed", 1, "--games", 4000]
    words += ["--bot", "random", "--bot", "greedy"]
    with no_workers():
        rows = json.loads(run(*words, "--format", "json").stdout)
        done = run(*words, "--chart", "charts/mills.PNG")
    [line] = [
        line for line in done.stdout.partition("\ngreedy")[2].split("\n") if line[:3] == "rem"
    ]
    low, high = (100 * rows[3][key] for key in ("difference_low", "difference_high"))
    assert line.endswith(f"{low:+.1f} to {high:+.1f}")
    assert "the first player scores less with greedy." in done.stdout
    assert "no difference is found with random: a gain of more than" in done.stdout
    with Image.open("charts/mills.PNG") as chart:
        assert (chart.format, chart.width > chart.height) == ("PNG", True)


def test_files_go_by_the_workspace_and_one_game_has_no_interval(tmp_path):
    rules = Path(USER_VARIANTS[1]).read_text(encoding="utf-8")
    (tmp_path / "mine.toml").write_text(rules, encoding="utf-8")
    variants = [Position.start("achi").variant, "mine.toml"]
    rows, _ = simulate(variants, tmp_path, games=np.int64(1), seed=1, chart="one.svg")
    assert (rows[1]["variant"], rows[1]["difference_low"]) == ("mine", None)
    drawn = (tmp_path / "one.svg").read_text(encoding="utf-8")
    assert all(text in drawn for text in ("mine", "Difference from achi", "no interval"))


def test_a_log_has_the_first_games_of_each_row(tmp_path):
    simulate(RULES, tmp_path, bots=["random", "greedy"], precision=0.4, log=120, log_file="a.pgn")
    frame = load_games([tmp_path / "a.pgn"]).frame
    assert frame["id"].tolist() == list(range(1, 481))
    assert set(Counter(zip(frame["variant"], frame["white"], strict=True)).values()) == {120}


@pytest.mark.parametrize(
    ("variants", "settings", "message"),
    [
        ([], {}, "at least one variant"),
        (7, {}, "a variant is a name"),
        ("achi", {"bots": print}, "--bot takes"),
        ("achi", {"games": 2.5}, "--games must be"),
        ("achi", {"precision": "0.01"}, "--precision is"),
        ("achi", {"seed": -1}, "--seed must be"),
        ("achi", {"chart": 3}, "--chart takes"),
        ("achi", {"title": "Mills"}, "--title needs --chart"),
        ("achi", {"chart": "a.pdf", "title": 3}, "--title takes a text"),
        ("achi", {"chart": "a.pdf", "title": "a" * 301}, "at most 300 letters"),
        ("achi", {"log_file": "a.pgn"}, "needs --log"),
    ],
)
def test_a_mistake_from_python_is_named(variants, settings, message):
    with pytest.raises(ArenaError, match=message):
        simulate(variants, **settings)
