import json
import os
from contextlib import nullcontext
from datetime import timedelta
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

import arena
from arena.records.manifest import read_manifest
from arena.tournament import request as budget
from arena.tournament.dry_run import longest_game
from arena.tournament.request import Budget
from in_process import run
from mill_common.errors import UsageError
from mill_common.words import describe_duration
from mill_engine.catalog import get_variant
from running import files_in, games_of, write

QUICK = ["--variant", "achi", "--seed", 1, "--workers", 1, "--name", "t", "--no-report"]


@pytest.fixture
def time_for(monkeypatch):
    """Lets budgets end when the log holds so many games, whatever the clock says."""

    def allow(most):
        monkeypatch.setattr(Budget, "left_to_play", lambda _, _bots, games, _report: most - games)

    return allow


@pytest.fixture
def clock(monkeypatch):
    """The clock of budgets, and of nothing else. It stands until a test gives it `monotonic`."""
    standing = SimpleNamespace(monotonic=lambda: 0.0)
    monkeypatch.setattr(budget, "time", standing)
    return standing


@pytest.mark.parametrize(
    ("given", "seconds", "flag"),
    [
        ("2h", 7200, "2h"),
        ("1h30m", 5400, "90m"),
        ("1.5 Hours", 5400, "90m"),
        ("45 min", 2700, "45m"),
        (90, 90, "90s"),
        (timedelta(days=1), 86_400, "1d"),
    ],
)
def test_times_are_read_as_people_write_them(given, seconds, flag):
    assert (Budget(given).seconds, str(Budget(given))) == (seconds, flag)


@pytest.mark.parametrize("given", ["2", "", "0s", "-1h", "2 months", "5ms", True, 10**400, [1]])
def test_what_is_no_time_is_refused(given):
    with pytest.raises(UsageError, match="such as 90s"):
        Budget(given)


def test_durations_are_told_in_two_units_and_rounded_up():
    told = map(describe_duration, (0.2, 59.5, 90, 3599.5, 5401, 3 * 86_400 + 1))
    assert [*told] == ["1 s", "1 min", "1 min 30 s", "1 h", "1 h 31 min", "3 days 1 h"]


def test_time_is_kept_back_for_the_report_but_never_over_half(clock):
    assert Budget("2h").left_to_play(bots=60, games=10**6, report=True) == 7200 - 480
    assert Budget("2h").left_to_play(bots=60, games=0, report=True) == 7200 - 170
    assert Budget("10s").left_to_play(bots=60, games=0, report=True) == 5


@pytest.mark.parametrize(("flags", "kept_back"), [([], 300), (["--no-report"], 17.35)])
def test_time_is_kept_back_for_a_report_only_if_one_is_written(
    workspace, monkeypatch, clock, flags, kept_back
):
    left, usual = [], Budget.left_to_play
    monkeypatch.setattr(
        Budget,
        "left_to_play",
        lambda own, bots, _, report: left.append(usual(own, bots, 15_000, report)) or 0,
    )
    monkeypatch.setattr("arena.report.build.write_report", lambda *_: "unwritten")
    run("run", "random", "greedy", "--budget", "10m", *QUICK[:-1], *flags)
    assert left[-1] == pytest.approx(600 - kept_back)
    left.clear()
    with pytest.warns(UserWarning, match="no game was logged within the budget of 10m"):
        arena.resume("t", budget="10m")
    assert left[-1] == pytest.approx(600 - 17.35)


def test_a_league_with_no_last_round_plays_each_night_until_the_time_is_up(workspace, time_for):
    time_for(70)
    bots = ["random", "greedy", "random:copy=2", "greedy:copy=2"]
    said = run("run", *bots, "--pairing", "adaptive", "--budget", "2h", *QUICK).stderr
    assert "4 bots play for 2 h" in said and "Go on with: arena resume t --budget 2h" in said
    time_for(102)
    run("resume", "t", "--budget", "1h", "--workers", 1, "--no-report")
    assert 102 <= len(games_of("t")) <= 104
    [_, second] = read_manifest(Path("results/t")).nights
    assert 70 <= second.logged <= 72
    run("resume", "t", "--workers", 1, "--no-report")  # finishes the round, and starts no other
    assert [game.id for game in games_of("t")] == list(range(1, 105))
    time_for(120)
    said = run("resume", "t", "--drop", "random", "--budget", "1h", "--no-report").stderr
    assert len(later := games_of("t")[104:]) >= 16
    assert f"with {104 + len(later)} games logged ({len(later)} new)" in said
    assert "random" not in {bot for game in later for bot in (game.white, game.black)}


def test_a_restart_goes_on_with_the_night_unless_that_was_long_ago(workspace, monkeypatch):
    def nights_after(play, games, fails):
        def left_to_play(_budget, _bots, logged, _report):
            if fails and logged >= games:
                raise KeyboardInterrupt
            return games - logged

        monkeypatch.setattr(Budget, "left_to_play", left_to_play)
        with pytest.raises(KeyboardInterrupt) if fails else nullcontext():
            play(budget="1h", workers=1)
        return len(read_manifest(Path("results/t")).nights)

    league = {"pairing": "adaptive", "variants": "achi", "seed": 1, "name": "t"}
    start, resume = partial(arena.run_tournament, ["random", "greedy"], **league), arena.resume
    sittings = [(start, 4, True), (resume, 8, True), (resume, 12, False), (resume, 16, True)]
    assert [nights_after(*sitting) for sitting in sittings] == [1, 1, 1, 2]
    for path in Path("results/t").iterdir():
        os.utime(path, (path.stat().st_mtime - 13 * 3600,) * 2)
    assert nights_after(resume, 20, False) == 3


def test_a_game_that_outlasts_the_budget_is_given_up_and_not_scored(workspace, clock):
    thinks, has_thought = workspace / "thinks", workspace / "has-thought"
    bot = f"""
        import pathlib, time
        def choose_move(position):
            pathlib.Path({str(thinks)!r}).touch()
            time.sleep(60)
            pathlib.Path({str(has_thought)!r}).touch()
    """
    clock.monotonic = lambda: 3.0 * thinks.exists()
    done = run("match", write("slow.py", bot), "random", "--move-time=90", "--budget=3s", *QUICK)
    assert thinks.exists() and not has_thought.exists()
    assert "The time is up, with 0 of 200 games logged: 3s was too short" in done.stderr
    assert "Go on with a longer --budget, or with none: arena resume t\n" in done.stderr
    assert "no pair of games was finished" in done.stdout and games_of("t") == []


def test_a_dry_run_counts_the_games_and_their_time_and_writes_nothing(workspace):
    write("broken.py", "raise SystemExit")
    before = files_in(workspace)
    words = ["run", "broken.py", "random", "greedy", "--variant", "morris", "--workers", 2]
    [row] = json.loads(run(*words, "--clock", "5+0", "--dry-run", "--format", "json").stdout)
    assert (row["games"], row["seconds"], row["seconds_at_worst"]) == (60, 300, 300)
    [row] = json.loads(run(*words, "--dry-run", "--format", "json").stdout)
    assert row["seconds_at_worst"] == 30 * longest_game(get_variant("morris")) > row["seconds"]
    said = run(*words, "--pairing", "adaptive", "--budget", "1h", "--dry-run").stdout
    assert "3 bots would play 2 games a round" in said and "stop within 1 h" in said
    assert files_in(workspace) == before
