import csv
import json
import re
from dataclasses import replace

import pytest
from click.testing import CliRunner

from arena import Results
from arena.cli.main import cli
from arena.records.loading.sources import load_games
from arena.records.manifest import Settings
from arena.records.pgn_writer import format_game
from leagues import league, legal_games
from logged import write_tournament
from simulated import paired
from terminal import on_terminal

RATING_KEYS = {"variant", "bot", "version", "mu", "sigma", "low", "high"}
RATING_KEYS |= {"games", "wins", "draws", "losses"}
ADVANTAGE_KEYS = {"variant", "games", "counted", "score", "low", "high"}


def run(*words):
    done = CliRunner().invoke(cli, words, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    assert not re.search(r"\b(nan|inf|None)\b", done.output, re.IGNORECASE)
    return done


def write(workspace, *pairs, variant="mlynek", **manifest):
    games = legal_games(paired(*pairs, variant=variant))
    write_tournament(workspace / "results" / "t", games, **manifest)
    return games


@pytest.mark.parametrize(
    ("words", "frame", "keys"),
    [
        (["ratings"], lambda games: Results(games).ratings(), RATING_KEYS),
        (["ratings", "--overall"], lambda games: Results(games).ratings(overall=True), RATING_KEYS),
        (["ratings", "--method", "elo"], lambda games: Results(games).ratings("elo"), RATING_KEYS),
        (
            ["ratings", "--cross-table"],
            lambda games: Results(games).cross_table(),
            {"bot", "opponent", "score"},
        ),
        (["advantage"], lambda games: Results(games).advantage(), ADVANTAGE_KEYS),
        (["advantage", "--by", "strength"], lambda g: Results(g).advantage("strength"), {"solved"}),
        (
            ["advantage", "--by", "first-move"],
            lambda g: Results(g).advantage("first-move"),
            {"solved"},
        ),
    ],
)
def test_json_and_csv_hold_only_the_rows_of_the_python_frame(workspace, words, frame, keys):
    league(workspace / "results" / "t", ["x", "y", "z"], variants=["mlynek", "morris"])
    expected = json.loads(frame(load_games([])).to_json(orient="records", double_precision=15))
    done = run(*words, "--format", "json")
    assert json.loads(done.stdout) == [pytest.approx(row) for row in expected]
    assert keys <= set(expected[0])
    assert "30 games" in done.stderr or "60 games" in done.stderr
    rows = list(csv.DictReader(run(*words, "--format", "csv").stdout.splitlines()))
    assert [list(row) for row in rows] == [list(row) for row in expected]
    assert "mlynek" in run(*words).stdout or "--overall" in words


@pytest.mark.parametrize("by", ["strength", "first-move"])
def test_a_breakdown_has_the_corrected_p_value_of_its_variants_verdict(workspace, by):
    league(workspace / "results" / "t", ["x", "y", "z"], variants=["mlynek", "morris"])
    results = Results(load_games([]))
    whole, parts = results.advantage().set_index("variant"), results.advantage(by)
    assert (whole["p_holm"] > whole["p"]).any() and parts["variant"].nunique() == 2
    assert list(parts["variant_p_holm"]) == list(whole["p_holm"][parts["variant"]])


@pytest.mark.parametrize("method", ["trueskill", "sequential", "elo"])
@pytest.mark.parametrize(
    ("pairs", "sentences"),
    [
        (
            [("a", "b", 0.5, 0.5)] * 10,
            ["No game was decisive: a and b are tied.", "looks two turns ahead never loses"],
        ),
        (
            [("a", "b", 1, 0), ("a", "c", 1, 0), ("b", "c", 1, 1)] * 10,
            ["a is best", 'a won every game, so the rating is "at least"'],
        ),
        (
            [("a", "b", 1, 0), ("c", "d", 1, 0.5)] * 5,
            ["no single ranking", "cannot be compared: (a and b) and (c and d)."],
        ),
        (
            [("a", "b", 0.5, 0.5), ("a", "c", 1, 0), ("b", "c", 1, 0)] * 5,
            ["The best two bots drew all their games", "a draw after any first move"],
        ),
    ],
)
def test_awkward_tournaments_get_true_sentences(workspace, pairs, sentences, method):
    write(workspace, *pairs)
    text = run("ratings", "--method", method).stdout
    assert [sentence for sentence in sentences if sentence not in text] == []
    assert "trademark" not in text


def test_deterministic_bots_prove_nothing_and_are_told_what_to_do(workspace):
    pair = write(workspace, ("a", "b", 1, 0))
    copies = [replace(pair[at % 2], id=at + 1, pair=at // 2 + 1) for at in range(100)]
    write_tournament(workspace / "results" / "t", copies)
    for command, verdict in (("ratings", "but not clearly"), ("advantage", "cannot tell")):
        text = run(command).stdout
        assert verdict in text
        assert "100 games, 2 distinct, 2 counted" in text
        assert re.search("copies: 98 games.*--opening-turns", text)


@pytest.mark.parametrize(
    ("openings", "remark"),
    [
        (1, "Only one opening was used, so the ratings hold for that opening."),
        (4, "Only 4 openings were used, so the ratings hold for those openings."),
        (5, "Only 5 openings were used, which widens the intervals."),
    ],
)
def test_few_openings_get_a_remark(workspace, openings, remark):
    arena = ["run", "random", "greedy", "mcts:playouts=20", "--variant", "morris", "--seed", "1"]
    run(*arena, "--games", str(2 * openings), "--opening-turns", "4", "--no-report")
    assert remark in run("ratings").stdout
    assert ("but from a single opening" in run("advantage").stdout) == (openings == 1)


def test_a_table_of_draws_states_what_is_ruled_out(workspace):
    write(workspace, *[("a", "b", 0.5, 0.5)] * 100)
    text = run("advantage").stdout
    assert "a score above 51.0% (+6.9 Elo) or below 49.0% (-6.9 Elo) is ruled out" in text
    assert "With perfect play it is a draw." in text
    assert "Played by a and b, with no openings." in text


@pytest.mark.parametrize(
    ("variant", "words"),
    [
        ("nine-mens-morris", "With perfect play it is a draw (Gasser)."),
        ("nine-mens-morris:flying=false", "not known for these rules"),
        ("achi", "a win for the first player."),
    ],
)
def test_the_solved_value_stands_beside_the_estimate(workspace, monkeypatch, variant, words):
    monkeypatch.setattr("mill_engine.machine.free_memory", lambda: 10**8)
    write(workspace, ("a", "b", 1, 0), variant=variant)
    assert words in run("advantage").stdout


def test_balanced_openings_are_flagged(workspace):
    write(workspace, ("a", "b", 1, 0), settings=Settings(opening_turns=2, balanced_openings=True))
    done = run("advantage", "--format", "json")
    [row] = json.loads(done.stdout)
    assert (row["balanced"], row["openings"]) == (True, "2 random opening turns, balanced")
    assert "removes first-move advantage" in done.stderr


def test_unpaired_games_from_a_file_say_that_the_fit_was_used(workspace):
    games = [replace(game, pair=None) for game in write(workspace, *[("a", "b", 1, 0.5)] * 5)]
    (workspace / "club.pgn").write_text("".join(map(format_game, games)))
    assert "first-move term h" in run("advantage", "club.pgn").stdout


def test_a_tournament_with_no_game_yet_is_no_error(workspace):
    write_tournament(workspace / "results" / "t", [], variants=["mlynek"])
    for command in ("ratings", "advantage"):
        assert "no finished games yet" in run(command).stdout
        assert json.loads(run(command, "--format", "json").stdout) == []
        assert run(command, "--format", "csv").stdout.startswith("variant,")


def test_two_scripts_with_one_name_are_rated_apart(workspace, arena):
    games = legal_games(paired(("mybot", "random", 1, 0.5), variant="mlynek"))
    for name, version in (("old", "a" * 64), ("new", "b" * 64)):
        write_tournament(workspace / "results" / name, games, versions={"mybot": version})
    rows = json.loads(arena("ratings", "old", "new", "--format", "json").stdout)
    assert {(row["bot"], row["version"][0], row["games"]) for row in rows} == {
        ("mybot@aaaaaaa", "a", 2),
        ("mybot@bbbbbbb", "b", 2),
        ("random", "0", 4),
    }


def test_a_narrow_terminal_loses_spare_columns_and_keeps_names_whole(workspace):
    write(workspace, *[("a-bot-with-a-long-name", "b", 1, 0.5)] * 5)
    with on_terminal("ratings", COLUMNS="72") as terminal:
        terminal.finish("")
    assert re.search(r"a-bot-with-a-long-name +\d+\.\d", terminal.text)
    assert " score " not in terminal.text


def test_a_game_with_no_names_is_not_taken_for_self_play_or_a_group(workspace):
    games = write(workspace, *[("a", "b", 1, 0)] * 6)
    (workspace / "bare.pgn").write_text(format_game(replace(games[0], white="?", black="?")))
    printed = run("ratings", "t", "bare.pgn").stdout
    assert "a is best" in printed
    assert "Not rated, as neither player is named: 1 game." in printed
    printed += run("advantage", "bare.pgn").stdout
    assert "Played by unnamed players" in printed
    assert not re.search("never met|both sides", printed)


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        ([(1, 0)], "one bot won both games in every pair, a gap that hides any advantage. To"),
        ([(1, 1)], "one bot won both games in 83% of the pairs"),
        ([(1, 1), (0, 0), (0, 1), (0, 1), (0.5, 1)], "10 pairs are too few"),
    ],
)
def test_games_that_cannot_tell_name_the_cause(workspace, last, cause):
    write(workspace, *[("a", "b", 1, 0)] * 5, *[("a", "b", *scores) for scores in last])
    text = run("advantage").stdout
    assert f"These games cannot tell: {cause}" in text
    assert "ruled out" not in text
