"""SelfPlayBatch play, and the command that runs it."""

import csv
import json
import os
import shlex
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pytest

from arena import Color, Position
from arena.players.seats.builtin import builtin_policy
from arena.records.loading.sources import load_games
from arena.simulation.self_play import Simulation, plan_self_play
from arena.simulation.study import plan_study, stream_study
from arena.tournament.request import Execution
from in_process import run
from mill_engine.color import OUTCOMES
from mill_engine.search.policy import Duel
from mill_engine.selfplay import SAMPLE, SelfPlayBatch, SelfPlayCounts
from played import ALL_VARIANTS, USER_VARIANTS, short_name
from samples import COUNTS

RESULTS = ("first_wins", "draws", "second_wins")


def batch_of(variant, bot="random", opening_turns=0, keep=0):
    start = Position.start(variant)
    white, black = (builtin_policy(bot, start.variant) for _ in range(2))
    return SelfPlayBatch(white, black, start, opening_turns, keep)


def in_this_process(variant, games, bot="random", opening_turns=0):
    tally = batch_of(variant, bot, opening_turns).play(1, range(games), 1e9)
    return Simulation(plan_self_play(variant, bot, 1, opening_turns), tally, 0.0)


def row_of(done):
    (row,) = json.loads(done.stdout)
    return row


@pytest.mark.parametrize(
    "name", [name for name, known in COUNTS.items() if "random_play_exact" in known]
)
def test_random_play_has_the_exact_odds(name):
    split = in_this_process(f"{name}:repetitions=0", 200_000).overall()
    for key in RESULTS:
        chance = COUNTS[name]["random_play_exact"][key]
        error = (chance * (1 - chance) / split.games) ** 0.5
        assert getattr(split, key) / split.games == pytest.approx(chance, abs=3.5 * error)


def test_random_play_has_the_sampled_odds_of_nine_mens_morris():
    known = COUNTS["nine-mens-morris"]["random_play_sampled"]
    result = in_this_process("morris", 200_000)
    for key, margin in zip(RESULTS, (0.004, 0.0015, 0.004), strict=True):
        assert getattr(result.overall(), key) / 200_000 == pytest.approx(known[key], abs=margin)
    assert result.tally.turns / 200_000 == pytest.approx(known["mean_turns"], abs=0.4)


@pytest.mark.parametrize("variant", ALL_VARIANTS, ids=short_name)
@pytest.mark.parametrize(("bot", "opening_turns"), [("random", 0), ("alphabeta:nodes=100", 1)])
def test_the_counts_are_those_of_the_games_that_a_table_plays(variant, bot, opening_turns):
    games = range(SAMPLE, SAMPLE + 12)  # past the sample, where random play takes its fast path
    counted = batch_of(variant, bot, opening_turns).play(7, games, 1e9)
    kept = batch_of(variant, bot, opening_turns, keep=games.stop).play(7, games, 1e9).kept
    start = Position.start(variant)
    table = Duel(*(builtin_policy(bot, start.variant) for _ in range(2)), start)
    for game in kept:
        moves, side, ending = table.play(game.seed, game.moves[:opening_turns])
        assert (tuple(moves), OUTCOMES[side][ending]) == (game.moves, game.outcome)
    result = {Color.WHITE: 0, None: 1, Color.BLACK: 2}
    assert counted == SelfPlayCounts(
        Counter(game.outcome for game in kept),
        Counter(len(game.moves) for game in kept),
        Counter((game.moves[0], result[game.outcome.winner]) for game in kept),
    )


def test_an_opening_never_finishes_the_game():
    assert min(in_this_process("achi", 2000).tally.lengths) == 5
    assert min(in_this_process("achi", 2000, opening_turns=8).tally.lengths) == 9


def test_a_batch_out_of_time_has_played_the_first_games_of_its_range():
    batch = batch_of("morris")
    cut = batch.play(1, range(5, 10**12), 0.0)
    assert 1 <= cut.games <= 64
    assert cut == batch.play(1, range(5, 5 + cut.games), 1e9)


def test_symmetric_first_moves_are_counted_together():
    groups = in_this_process("mlynek", 900).by_first_move()
    assert list(groups) == [("a1", "a3", "c1", "c3"), ("a2", "b1", "b3", "c2"), ("b2",)]
    assert sum(split.games for split in groups.values()) == 900


def test_so_are_the_slides_from_a_fixed_start():
    start = Position.start(USER_VARIANTS[1])
    groups = in_this_process(USER_VARIANTS[1], 200).by_first_move()
    assert sorted(sum(groups, ())) == sorted(map(str, start.legal_moves()))
    assert {len(moves) for moves in groups} == {2}


def test_the_counts_are_the_same_for_any_number_of_workers():
    whole = in_this_process("mlynek", 30_000, "greedy", 2).tally
    study = plan_study("mlynek", "greedy", games=30_000, seed=1, opening_turns=2)
    for workers in (1, 3):
        *_, (result, _) = stream_study(study, Execution(workers=workers))
        assert result.runs[0].tally == whole


def test_the_json_has_the_score_and_its_breakdowns(workspace):
    words = ("simulate", "achi:repetitions=0", "--games", 5000, "--seed", 1, "--workers", 1)
    row = row_of(run(*words, "--format", "json"))
    assert row["games"] == row["counted"] == sum(row[key] for key in RESULTS) == 5000
    assert row["score"] == (row["first_wins"] + row["draws"] / 2) / 5000
    assert row["high"] - row["low"] == pytest.approx(2 * 1.96 * (0.56 * 0.44 / 5000) ** 0.5, 0.02)
    assert row["turns"] == sum(length["turns"] * length["games"] for length in row["lengths"])
    assert row["seconds"] > 0
    for part in ("endings", "first_moves"):
        assert [sum(line[key] for line in row[part]) for key in RESULTS] == [
            row[k] for k in RESULTS
        ]
    assert row["solved_value"] == "win"
    assert row["exact_first_wins"] == pytest.approx(0.559908704)
    assert not list(Path().iterdir())

    (line,) = csv.DictReader(run(*words, "--format", "csv").stdout.splitlines())
    assert (int(line["first_wins"]), float(line["low"])) == (row["first_wins"], row["low"])
    table = run(*words).stdout
    assert f"The first player scores {row['score']:.1%} (95% interval {row['low']:.1%}" in table
    assert "Moving first is an advantage" in table
    assert "With perfect play the first player wins." in table
    assert "exact odds" in table


@pytest.mark.parametrize(
    "words", [("achi",), ("achi:repetitions=0", "--bot", "greedy")], ids=["rules", "bot"]
)
def test_exact_odds_stand_only_beside_the_same_experiment(words):
    row = row_of(run("simulate", *words, "--games", 9, "--workers", 1, "--format", "json"))
    assert row["exact_draws"] is None


def test_copies_of_one_game_count_once(workspace):
    (workspace / "corridor.toml").write_text(
        'points = ["a1", "b1", "c1"]\nlines = [["a1", "b1", "c1"]]\npieces = 1\nmill = "none"\n'
        'start = "W.B w 0 0 0"\n'
    )
    done = run("simulate", "corridor.toml", "--games", 1500, "--workers", 1, "--format", "json")
    row = row_of(done)
    assert [row[key] for key in ("games", "counted", "score", "low")] == [1500, 1, 1.0, None]
    assert "all 1,500 games were the same" in done.stderr


def test_mirror_images_are_one_game_and_chance_repeats_all_count():
    done = run("simulate", "achi", "--bot", "perfect", "--workers", 1, "--format", "json")
    row = row_of(done)
    assert row["counted"] == 1000
    assert f"only {row['distinct']} of the first 1,000 games are distinct" in done.stderr
    kept = batch_of("achi", "perfect", keep=1000).play(row["seed"], range(1000), 1e9).kept
    assert 2 * row["distinct"] < len({game.moves for game in kept})


def test_logged_games_can_be_replayed(workspace):
    words = ("simulate", "morris:flying=false", "--games", 3000, "--seed", 4, "--opening-turns", 2)
    done = run(*words, "--log", 25, "--workers", 2)
    (path,) = Path("results").iterdir()
    assert f"arena replay {path} 1" in done.stderr
    assert "Game 25" in run("replay", path, 25).stdout
    logged = load_games([path])
    expected = batch_of("morris:flying=false", "random", 2, keep=25).play(4, range(25), 1e9).kept
    assert [game.moves for game in logged.games(logged.frame.index)] == [g.moves for g in expected]

    before = path.read_bytes()
    assert "exists already" in run(*words, "--log", 1, "--log-file", path, status=2).stderr
    assert path.read_bytes() == before


def test_the_printed_command_replays_a_game_of_a_users_variant(workspace):
    done = run("simulate", USER_VARIANTS[1], "--games", 3, "--log", 1, "--seed", 1)
    words = shlex.split(done.stderr.partition("logged game: arena ")[2].splitlines()[0])
    assert "Game 1, mu-torere" in run(*words).stdout


def test_ctrl_c_gives_the_result_so_far(workspace):
    words = f"simulate morris --games {10**12} --log 500 --log-file some.pgn --format json"
    command = [sys.executable, "-P", "-m", "arena", *words.split()]
    log = Path("some.pgn")
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as process:
        try:
            while process.poll() is None and not (log.exists() and log.stat().st_size > 100_000):
                time.sleep(0.02)
            os.killpg(process.pid, signal.SIGINT)
            output, _ = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 130
    (row,) = json.loads(output)
    assert 0 < row["games"] == sum(row[key] for key in RESULTS) < 10**12
    assert row["low"] < row["score"] < row["high"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("mlynk",), 'did you mean "mlynek"'),
        (("mlynek", "--games", 0), "--games"),
        (("mlynek", "--bot", "gredy"), 'did you mean "greedy"'),
        (("mlynek", "--bot", "mcts:playouts=0"), '"playouts" must be'),
        (("lasker", "--bot", "perfect"), "perfect"),
        (("mlynek", "--workers", 0), "--workers"),
        (("mlynek", "--opening-turns", 200), "use fewer opening turns"),
        (("mlynek", "--precision", 1), "such as 0.01"),
        (("mlynek", "--precision", "nan"), "such as 0.01"),
        (("morris", "achi", "9mm"), "nine-mens-morris is given twice"),
        (("achi", "--bot", "greedy", "--bot", "Greedy"), "--bot greedy is given twice"),
        (("achi", "lasker", "--bot", "perfect"), "lasker-morris has no tables"),
        (("achi", USER_VARIANTS[1]), "give that variant alone"),
        (("achi", "--chart", "new/chart.jpg"), ".png, .svg or .pdf"),
        (("achi", "--chart", f"{__file__}/chart.png"), "is no folder"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing_behind(workspace, words, message):
    done = run("simulate", *words, "--log", 5, status=2)
    assert message in done.stderr
    assert not list(Path().iterdir())
