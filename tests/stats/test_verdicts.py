"""The sentences on lopsided, partial and tiny tournaments."""

import json
import math
import shlex
from dataclasses import replace

import pytest
from click.testing import CliRunner

from arena import Results
from arena.cli.main import cli
from arena.records.loading.sources import load_games
from arena.records.manifest import Settings, Stage
from arena.records.schedule import Round, read_rounds
from arena.report.findings import cautions, findings
from arena.report.pseudonyms import Pseudonyms
from arena.report.report_data import ReportData
from arena.stats.present.ratings import describe_unfinished
from leagues import class_league, legal_games
from logged import write_tournament
from simulated import paired

SWEEP, FIRST_WINS, SECOND_WINS, DRAWS = (1, 0), (1, 1), (0, 0), (0.5, 0.5)


def arena(*words, status=0):
    done = CliRunner().invoke(cli, words, catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def rows(*words):
    return json.loads(arena(*words, "--format", "json").stdout)


def write(workspace, pairs, variant="mlynek", **manifest):
    """The tournament is finished, unless its stages are given."""
    games = legal_games(paired(*pairs, variant=variant))
    bots = tuple(sorted({bot for pair in pairs for bot in pair[:2]}))
    manifest.setdefault("stages", (Stage(players=bots, games=len(games) if len(bots) < 3 else 2),))
    return write_tournament(workspace / "results" / "t", games, **manifest)


def between(one, other, *counted):
    return [(one, other, *scores) for scores, count in counted for _ in range(count)]


@pytest.mark.parametrize(
    ("counted", "verdict"),
    [
        ([(FIRST_WINS, 30), (SWEEP, 10), (DRAWS, 10)], "Moving first helps: between equal players"),
        ([(SECOND_WINS, 30), (SWEEP, 10), (DRAWS, 10)], "Moving first hurts"),
        ([(DRAWS, 80), (FIRST_WINS, 5), (SECOND_WINS, 5)], "No advantage found"),
        ([(SWEEP, 99), (FIRST_WINS, 1)], "These games cannot tell: one bot won both games in 99%"),
        ([(DRAWS, 3)], "These games cannot tell: 3 pairs are too few"),
        ([(FIRST_WINS, 1)], "These games cannot tell: the first player scores 100.0%, but from a"),
    ],
)
def test_the_reports_headline_is_the_verdict_of_the_games(workspace, counted, verdict):
    write(workspace, between("a", "b", *counted))
    [row] = rows("advantage")
    assert row["verdict"].startswith(verdict)
    assert ("is ruled out" in row["verdict"]) == verdict.startswith("No advantage")
    assert findings(ReportData.of(load_games([])))[-1].answer.startswith(verdict)


def test_a_headline_over_several_variants_claims_nothing_for_one_that_cannot_tell(workspace):
    frames = (
        paired(*between("a", "b", (scores, 40)), variant=variant)
        for variant, scores in (("mlynek", DRAWS), ("achi", SWEEP))
    )
    games = [game for frame in frames for game in legal_games(frame)]
    games = [replace(game, id=at + 1, pair=at // 2 + 1) for at, game in enumerate(games)]
    write_tournament(workspace / "results" / "t", games)
    assert findings(ReportData.of(load_games([])))[-1].answer == (
        "No advantage was found in Młynek. These games cannot tell for Achi."
    )


def test_sweeps_rule_nothing_out_and_the_suggested_command_tells(workspace):
    quick = ["--no-report", "--workers", "1", "--seed", "2"]
    arena("run", "alphabeta:depth=2", "random", "--variant", "achi", "--games", "200", *quick)
    [row] = rows("advantage")
    assert row["swept"] > 0.95 and row["high"] < 0.53 and row["equal_high"] > 0.75
    by_move = {row["points"]: row["solved"] for row in rows("advantage", "--by", "first-move")}
    assert by_move == {"a1 a3 c1 c3": "loss", "a2 b1 b3 c2": "loss", "b2": "win"}
    command = shlex.split(row["verdict"].split("`")[1])
    arena(*command[1:], "--name", "again", *quick)
    assert rows("advantage", "again")[0]["verdict"].startswith("Moving first helps")


def test_few_shared_openings_lead_to_the_flag_that_varies_them(workspace):
    games = legal_games(
        paired(*[(a, b, *DRAWS) for a, b in ("ab", "ac", "bc")] * 2, variant="mlynek")
    )
    moves = [games[game.id > 6].moves for game in games]
    games = [replace(game, moves=moves[at], opening_turns=2) for at, game in enumerate(games)]
    write_tournament(workspace / "results" / "t", games, settings=Settings(opening_turns=2))
    for command in ("ratings", "advantage"):
        assert "--vary-openings" in arena(command).stdout


def test_a_stopped_run_says_so_wherever_it_is_judged(workspace):
    stages = (Stage(players=("a", "b", "c"), games=1000),)
    write(workspace, between("a", "b", (SWEEP, 20)) + between("b", "c", (DRAWS, 1)), stages=stages)
    stopped = "t is not finished: 42 of 3,000 games played"
    assert stopped in arena("advantage").stdout
    assert stopped in (text := arena("ratings").stdout) and "a is best so far" in text
    assert cautions(ReportData.of(load_games([])))[0].startswith(stopped)


@pytest.mark.parametrize(("rounds", "sentence"), [(5, "2 of 10 games"), (1, ""), (None, "")])
def test_an_adaptive_run_is_unfinished_until_its_last_round(workspace, rounds, sentence):
    games = legal_games(paired(("a", "b", *SWEEP), variant="mlynek"))
    stages, folder = (Stage(players=("a", "b"), games=2, rounds=rounds),), workspace / "results/t"
    manifest = write_tournament(folder, games, stages=stages, settings=Settings(adaptive=True))
    read_rounds(folder, manifest).store(Round(0, False, [(0, 1)]))
    for games in (load_games([]), Pseudonyms("key.csv").applied_to(load_games([]))):
        text = describe_unfinished(games)
        assert sentence in text and bool(text) == bool(sentence)


def test_a_retired_bot_is_marked_and_never_named_the_leader(workspace):
    pairs = between("a", "b", (SWEEP, 10)) + between("b", "c", (SWEEP, 9), (DRAWS, 1))
    write(workspace, pairs, stages=tuple(Stage(players=tuple(it), games=2) for it in ("abc", "bc")))
    text, everyone = arena("ratings").stdout, rows("ratings")
    assert "b is best among the active bots" in text and "Retired: a." in text
    assert {row["bot"]: row["active"] for row in everyone} == {"a": False, "b": True, "c": True}
    current = rows("ratings", "--current")
    assert [(row["rank"], row["bot"]) for row in current] == [(1, "b"), (2, "c")]
    assert [row["mu"] for row in current] == [row["mu"] for row in everyone[1:]]
    assert {row["bot"] for row in rows("ratings", "--current", "--cross-table")} == {"b", "c"}


def test_the_current_version_of_a_script_needs_no_hash(workspace):
    class_league(workspace / "t", ["ala", "ben"])
    current = {row["bot"]: row["version"][0] for row in rows("ratings", "t", "--current")}
    assert current == {"ala": "b", "ben": "a", "greedy": "c"}


def test_rock_paper_and_scissors_have_no_best_bot(workspace):
    results = (("rock", "scissors", 50), ("scissors", "paper", 37), ("paper", "rock", 35))
    pairs = [pair for a, b, n in results for pair in between(a, b, (SWEEP, n), ((0, 1), 50 - n))]
    write(workspace, pairs)
    text = arena("ratings").stdout
    assert "rock has the highest rating, but paper beat rock 70–30." in text
    assert "paper scored 70% against rock (predicted: 38%)" in text
    assert "is best" not in text and "the chance that" not in text


def test_the_cross_table_has_the_corrected_p_value_of_each_pairing_that_is_named(workspace):
    circle = (("rock", "scissors"), ("scissors", "paper"), ("paper", "rock"))
    pairs = [pair for a, b in circle for pair in between(a, b, (SWEEP, 8), ((0, 1), 2))]
    write(workspace, pairs + between("rock", "stone", (DRAWS, 2)))
    found = {
        (row["bot"], row["opponent"]): row["p_bonferroni"]
        for row in rows("ratings", "--cross-table")
    }
    tail = sum(math.comb(20, wins) for wins in range(16, 21)) / 2**20
    text = arena("ratings").stdout
    for a, b in circle:
        assert (found[a, b], found[b, a]) == (pytest.approx(6 * tail, rel=1e-3), 1)
        assert f"{a} scored 80% against {b}" in text
    assert found["rock", "stone"] is None


@pytest.mark.parametrize("method", ["trueskill", "elo", "sequential"])
def test_an_anchor_shifts_the_ratings_and_changes_no_rank_or_chance(workspace, method):
    mixed = (SWEEP, 8), (DRAWS, 6), ((0, 1), 2)
    write(workspace, between("a", "b:x=1", *mixed) + between("b:x=1", "c", *mixed))
    plain, fixed = (Results(load_games([])).ratings(method, anchor=it) for it in (None, "c=100"))
    at = list(plain["bot"]).index("c")
    assert list(fixed["mu"]) == pytest.approx(list(plain["mu"] - plain["mu"][at] + 100))
    for key in ("rank", "better_than_next"):
        assert list(fixed[key]) == pytest.approx(list(plain[key]), nan_ok=True)
    assert fixed.loc[at, ["low", "high", "note"]].tolist() == [100, 100, "anchor"]
    for name in ("b:x=1=-5", "b=-5"):
        found = rows("ratings", "--method", method, "--anchor", name)
        assert {row["bot"]: row["mu"] for row in found}["b:x=1"] == pytest.approx(-5)
    assert "c, fixed at 100" in arena("ratings", "--method", method, "--anchor", "c=100").stdout


def test_an_anchored_rating_does_not_move_when_strong_bots_join(workspace):
    ours = between("a", "anchor", (SWEEP, 30), (DRAWS, 20), ((0, 1), 10))
    found = []
    for pairs in (ours, ours + between("new", "a", (SWEEP, 45), (DRAWS, 12), ((0, 1), 3))):
        write(workspace, pairs)
        both = (Results(load_games([])).ratings(anchor=it) for it in (None, "anchor=25"))
        found.append([frame.set_index("bot")["mu"]["a"] for frame in both])
    (plain, fixed), (plain_after, fixed_after) = found
    assert abs(fixed_after - fixed) < 0.2 and plain - plain_after > 1.5


@pytest.mark.parametrize(
    ("anchor", "status", "words"),
    [
        ("gredy=25", 2, 'did you mean "greedy"'),
        ("greedy=high", 2, 'as in greedy=25, not "high"'),
        ("greedy=nan", 2, 'not "nan"'),
        ("=25", 2, 'no bot named ""'),
        ("greedy", 0, "The anchor greedy lost every game, so the games do not say how far"),
        ("x=1", 0, "Only group 2 is on the scale of the anchor x."),
    ],
)
def test_an_anchor_that_cannot_fix_the_scale_is_named(workspace, anchor, status, words):
    write(workspace, between("a", "greedy", (SWEEP, 3)) + between("x", "y", ((1, 0.5), 3)))
    assert words in arena("ratings", "--anchor", anchor, status=status).output


def test_tables_that_are_merely_not_built_are_not_called_unknown(workspace):
    write(workspace, between("a", "b", (SWEEP, 1)), variant="six-mens-morris:pieces=5")
    text = arena("advantage").stdout
    assert "arena solve six-mens-morris" in text and "not known" not in text


def test_a_game_with_set_openings_is_not_said_to_be_never_lost(workspace):
    games = legal_games(paired(*between("a", "b", (DRAWS, 9), (FIRST_WINS, 1)), variant="mlynek"))
    write_tournament(workspace / "results" / "t", [replace(it, opening_turns=4) for it in games])
    text = arena("ratings").stdout
    assert "only from a bad opening" in text and "never loses" not in text
