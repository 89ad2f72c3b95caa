"""`arena tune`."""

import json
import random
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

import arena
from arena.records.manifest import Parameter, Tuning
from arena.records.tuning import TuningStep, tuned_values
from arena.tournament import tuner
from arena.tournament.request import Budget
from arena.tournament.spsa import Spsa, steps_known_to
from in_process import run
from running import games_of, write
from samples import DATA

BOT = """
    import os
    from arena import Option
    OPTIONS = {"greed": Option(0.1, 0, 1), "spare": Option(2, 0, 4), "style": Option("calm")}
    if "STARTS" in os.environ:
        open(os.environ["STARTS"], "a").write(".")
    def choose_move(position, context):
        assert type(context.options["spare"]) is int
        moves = position.legal_moves()
        removals = [move for move in moves if move.removed]
        if removals and context.rng.random() < context.options["greed"]:
            moves = removals
        return context.rng.choice(moves)
"""
PLAY = {"variants": "six-mens-morris", "seed": 1, "move_time": 60}
FLAGS = ["--variant", "six-mens-morris", "--seed", 1, "--move-time", 60, "--workers", 1]


def steps_of(name):
    lines = Path("results", name, "tuning.jsonl").read_text().splitlines()
    return [(step["lead"], step["values"]) for step in map(json.loads, lines)]


def test_spsa_finds_the_top_of_a_known_hill_from_noisy_pairs():
    best = {"wide": 700, "narrow": -0.002, "whole": 5}
    parameters = [
        Parameter(name="wide", default=100, low=0, high=1000, whole=False),
        Parameter(name="narrow", default=0.008, low=-0.01, high=0.01, whole=False),
        Parameter(name="whole", default=1, low=1, high=8, whole=True),
    ]

    def elo(options):
        gaps = ((float(options[p.name]) - best[p.name]) / (p.high - p.low) for p in parameters)
        return -500 * sum(gap**2 for gap in gaps)

    def tuned(seed, length):
        spsa, dice, steps = Spsa(parameters, seed), random.Random(seed), []
        path = [tuple(one.default for one in parameters)]
        for at in range(length):
            up, down = spsa.settings(at, path[steps_known_to(at)])
            assert up["whole"] != down["whole"] or up["whole"] in "18"
            chance = 1 / (1 + 10 ** ((elo(down) - elo(up)) / 400))
            lead = sum(1 if dice.random() < chance else -1 for _ in range(2))
            path.append(spsa.moved(at, path[-1], lead))
            steps.append(TuningStep(lead=lead, values=path[-1], seconds=0, elapsed=0))
        return elo(tuned_values(Tuning(parameters=tuple(parameters)), steps))

    assert tuned(1, 0) < -450
    found = [tuned(seed, 2000) for seed in range(1, 11)]
    assert min(found) > -20 and sum(found) / len(found) > -5


def test_a_badly_set_value_is_mended_in_one_folder_and_with_the_same_processes(
    workspace, monkeypatch
):
    monkeypatch.setenv("STARTS", str(workspace / "starts"))
    done = run("tune", write("mybot.py", BOT), *FLAGS, "--games", 1200, "--name", "t")
    assert done.stdout.startswith("Yes: mybot-tuned is better than mybot.\n")
    assert "Tuned in 1,200 games; mybot-tuned@t plays with these values. To keep" in done.stdout
    rows = arena.load("t").tuning().set_index("option")
    assert list(rows.index) == ["greed", "spare"] and rows["tuned"]["greed"] > 0.7
    assert set(rows["verdict"]) == {"yes"} and len(games_of("t")) == 300
    assert [path.name for path in Path("results").iterdir()] == ["t"]
    # Tried and asked; both sides of the tuning; both sides tried, and in the match.
    assert Path("starts").read_text() == "." * 8
    path = arena.load("t").tuning(steps=True)
    assert len(path) == 2 * 601 and list(path.iloc[0]) == ["greed", 0, 0.1]
    page = Path("reports/t/index.html").read_text(encoding="utf-8")
    assert page.count("its value during the tuning") == 2
    assert Path("reports/t/tuning-2.png").exists()


def test_values_that_do_nothing_are_not_called_better(workspace):
    write("mybot.py", BOT)
    done = run("tune", "mybot.py:greed=1", *FLAGS, "--games", 80, "--no-report", "--in-process")
    assert "tuning spare in 80 games" in done.stderr
    assert done.stdout.startswith("Undecided: these games cannot tell whether mybot-tuned:greed=1")
    assert "Keep the defaults: the match has not shown these values to be better." in done.stdout


def test_a_tuning_that_was_cut_off_ends_as_an_undisturbed_one_with_other_workers(workspace):
    """The fixture is a tuning of 200 games, stopped after 80. Its last line is then torn."""
    shutil.copytree(DATA / "format-3", "results/cut")
    with Path("results/cut/tuning.jsonl").open("ab") as stream:
        stream.write(b'{"lead": 2, "val\0\0')
    assert len(arena.load("cut").tuning(steps=True)) == 2 * 41
    assert "still being tuned" in run("resume", "cut", "--dry-run", status=2).stderr
    assert "only its --games" in run("resume", "cut", "--add", "random", status=2).stderr
    assert "cannot fall below 80" in run("resume", "cut", "--games", 2, status=2).stderr
    page = arena.load("cut").report("report").read_text(encoding="utf-8")
    assert "These are the values after 80 games; no match has tried them." in page
    assert "own games are not kept, and its match has not begun" in run("ratings", "cut").output
    run("resume", "--workers", 1, "--no-report")
    command = json.loads(Path("results/cut/tournament.json").read_text())["command"]
    done = run(*command[1:], "--name", "whole", "--workers", 2, "--no-report")
    assert steps_of("cut") == steps_of("whole") and len(steps_of("cut")) == 100
    assert [game.moves for game in games_of("cut")] == [game.moves for game in games_of("whole")]
    assert "mybot-tuned against mybot@cut" in done.stdout
    assert len(games_of("cut")) == 50


def test_a_damaged_step_is_named(workspace):
    shutil.copytree(DATA / "format-3", "results/t")
    path = Path("results/t/tuning.jsonl")
    path.write_text(path.read_text().replace('"values": [', '"values": [1, ', 1))
    assert "tuning.jsonl is damaged at line 1" in run("resume", "t", status=1).stderr


def test_a_budget_alone_leaves_time_for_the_match(workspace, monkeypatch):
    """A pair takes a second by this clock, and the budget has 100."""
    steps = workspace / "results" / "t" / "tuning.jsonl"
    clock = SimpleNamespace(monotonic=lambda: steps.exists() and len(steps_of("t")))
    monkeypatch.setattr(tuner, "time", clock)
    monkeypatch.setattr(Budget, "left_to_play", lambda *_: 100)
    results = arena.tune(write("mybot.py", BOT), budget="2m", name="t", workers=1, **PLAY)
    assert (len(steps_of("t")), results.match()["games"].iloc[-1]) == (76, 2 * 19)


def test_a_slow_start_is_not_taken_for_slow_games(workspace, monkeypatch):
    """The first pair comes after 10 seconds of the budget's 100, and the others take one."""
    steps = workspace / "results" / "t" / "tuning.jsonl"
    clock = SimpleNamespace(monotonic=lambda: steps.exists() and 10 + len(steps_of("t")))
    monkeypatch.setattr(tuner, "time", clock)
    monkeypatch.setattr(Budget, "left_to_play", lambda *_: 100)
    arena.tune(write("mybot.py", BOT), budget="2m", name="t", workers=1, **PLAY)
    assert len(steps_of("t")) == 43


def test_options_in_the_registry_are_the_start_and_are_named_in_the_advice(workspace):
    write("arena.toml", '[bots.mybot]\npath = "mybot.py"\noptions = { greed = 0 }')
    write("mybot.py", BOT)
    done = run("tune", "mybot:spare=1", *FLAGS, "--games", 600, "--no-report", "--in-process")
    assert arena.load().tuning()["default"].tolist() == [0]
    assert "arena.toml overrides greed, so change that too." in done.stdout


def test_a_budget_that_ends_first_stops_the_tuning_and_claims_nothing(workspace, monkeypatch):
    monkeypatch.setattr(Budget, "left_to_play", lambda *_: 0)
    words = [*FLAGS, "--games", 40, "--budget", "1m", "--name", "t", "--no-report"]
    done = run("tune", write("mybot.py", BOT), *words)
    assert "The time is up, after 0 games. Go on with: arena resume t" in done.stderr
    assert "no match has tried them" in done.stdout and "better" not in done.stdout
    assert len(arena.resume("t", games=8, workers=1).tuning(steps=True)) == 2 * 5


def test_forfeits_are_told_with_the_values_that_met_them(workspace):
    write("mybot.py", BOT.replace("is int", "is int and context.options['spare'] < 3"))
    done = run("tune", "mybot.py", *FLAGS, "--games", 20, "--no-report")
    assert "of those games, which counted as losses. The first: mybot:greed=" in done.stdout
    assert ",spare=3: " in done.stdout and "AssertionError (mybot.py, line" in done.stdout
    write("mybot.py", BOT.replace("is int", "is str"))
    assert "first 64 games were forfeited" in run("tune", "mybot.py", *FLAGS, status=1).stderr


def test_a_class_is_tuned_from_python(workspace):
    class Picker:
        OPTIONS = {"place": arena.Option(0.5, 0, 1)}  # noqa: RUF012

        def __init__(self, options):
            self.place = options["place"]

        def choose_move(self, position):
            moves = position.legal_moves()
            return moves[round(self.place * (len(moves) - 1))]

    [row] = arena.tune(Picker, games=20, workers=1, **PLAY).tuning().to_dict("records")
    assert (row["option"], row["default"]) == ("place", 0.5) and row["tuned"] != 0.5


@pytest.mark.parametrize(
    ("bot", "cause"),
    [
        ("greedy", "only a Python bot of your own has options to tune"),
        ("plain.py", "plain declares no numbers to tune; declare them as in OPTIONS = "),
        ("mybot.py:greed=1,spare=1", "has no number left to tune"),
    ],
)
def test_a_bot_with_nothing_to_tune_is_refused_and_leaves_no_folder(workspace, bot, cause):
    write("mybot.py", BOT)
    write("plain.py", "def choose_move(position): return position.legal_moves()[0]")
    assert cause in run("tune", bot, status=2).stderr
    assert not Path("results").exists()
