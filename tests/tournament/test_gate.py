"""`match --check`, and the forfeits in a match's rows."""

import json
from pathlib import Path

import pytest

import arena
from in_process import run
from running import write

PLAY = ["--variant", "six-mens-morris", "--seed", 1, "--workers", 1, "--no-report", "--in-process"]
ANY = "def choose_move(position, context):\n    return context.rng.choice(position.legal_moves())\n"
TAKER = """
    def choose_move(position, context):
        moves = position.legal_moves()
        assert {sound}
        return context.rng.choice([move for move in moves if move.removed] or moves)
"""


@pytest.fixture
def bots(workspace):
    write("any.py", ANY)
    write("taker.py", TAKER.format(sound="True"))
    write("brittle.py", TAKER.format(sound="context.seed % 10"))


def gate(*words, status):
    done = run("match", *words, *PLAY, "--check", "--format", "json", status=status)
    return json.loads(done.stdout)[-1], done.stderr


def test_a_better_bot_passes_and_a_worse_one_fails(bots):
    row, said = gate("taker.py", "any.py", status=0)
    assert (row["check"], row["forfeits_a"], row["forfeits_b"]) == ("passed", 0, 0)
    assert "Check passed: taker does not trail any by 20 Elo, and forfeited nothing.\n" in said
    row, said = gate("any.py", "taker.py", "--margin", 50, status=3)
    assert row["check"] == "worse" and "Check failed: any is worse than taker.\n" in said
    assert "Is any as good, or 50 Elo worse?" in said


def test_a_forfeit_fails_the_gate_at_once(bots):
    row, said = gate("brittle.py", "any.py", "--name", "t", status=5)
    [crashed] = arena.load("t").games(termination="forfeit")["id"]
    assert (row["check"], row["forfeits_a"], row["forfeits_b"]) == ("forfeits", 1, 0)
    assert row["games"] == crashed + crashed % 2
    assert "Check failed: brittle forfeited 1 game, which ends the match." in said
    assert "not finished" not in run("ratings", "t").output
    run("resume", "t", "--no-report", status=5)


def test_the_opponents_forfeits_are_named_and_are_no_fault(bots):
    row, said = gate("taker.py", "brittle.py", "--margin", 100, status=0)
    assert (row["forfeits_a"], row["forfeits_b"]) == (0, 1)
    assert "But brittle forfeited 1 game, which makes it an easy test." in said


def test_too_few_games_cannot_tell_and_resuming_decides(bots):
    row, said = gate("taker.py", "any.py", "--games", 4, "--name", "t", status=4)
    assert row["check"] == "undecided"
    assert "these games cannot tell whether taker trails any by 20 Elo" in said
    assert "Check passed" in run("resume", "t", "--games", 1000, "--no-report").stdout
    command = json.loads(Path("results/t/tournament.json").read_text())["command"]
    assert command[-3:] == ["--check", "--margin", "20"]


@pytest.mark.parametrize(
    "other",
    [ANY, '"""Words."""\n# more\n' + ANY.replace("    return", '\t"Doc."\n\n\treturn  ')],
    ids=["unchanged", "comments"],
)
def test_the_same_code_passes_without_a_game(bots, other):
    arena.match("any.py", "random", variants="achi", games=2, name="v1", workers=1)
    write("any.py", other)
    row, said = gate("any.py", "any@v1", "--name", "t", status=0)
    assert (row["check"], row["games"], row["b"]) == ("passed", 0, "any@v1")
    assert (
        said == "Check passed: apart from comments the code is the same, so no game was played.\n"
    )
    assert arena.resume("t").match()["check"].iloc[-1] == "passed"
    assert said in run("ratings", "t").output


def test_other_data_options_or_code_are_played(bots):
    for name in "ab":
        Path(name).mkdir()
        write(f"{name}/bot.py", ANY)
        write(f"{name}/book.txt", f"# {name}")
    write("quoted.py", ANY + "NAME = '# no comment'")
    for pair in (("a", "b"), ("any.py", "any.py:depth=2"), ("any.py", "quoted.py")):
        rows = arena.match(*pair, check=True, variants="achi", games=2, workers=1).match()
        assert list(rows[["games", "check"]].iloc[-1]) == [2, "undecided"]


def test_unchanged_code_that_cannot_start_does_not_pass(workspace):
    write("broken.py", "import no_such_module")
    assert "cannot start" in run("match", "broken.py", "broken.py", "--check", status=1).stderr


def test_without_the_flag_the_statuses_stay_and_the_rows_have_each_sides_forfeits(bots):
    run("match", "any.py", "any.py", status=2)
    words = ["any.py", "brittle.py", *PLAY, "--variant", "achi", "--games", 40, "--format", "json"]
    rows = json.loads(run("match", *words).stdout)
    crashes = arena.load().games(termination="forfeit")["variant"].value_counts()
    expected = [crashes["six-mens-morris"], crashes["achi"], crashes.sum()]
    assert [row["forfeits_b"] for row in rows] == expected
    assert {(row["forfeits_a"], row["check"]) for row in rows} == {(0, None)}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--margin", 5], "--margin goes only with --check"),
        (["--check", "--sprt", 0, 5], "give it a --margin, and no --sprt"),
        (["--check", "--margin", 0], "--margin must be from 1 to 1,000 Elo"),
    ],
)
def test_flags_that_do_not_go_together_are_refused(workspace, words, cause):
    assert cause in run("match", "greedy", "random", *words, status=2).stderr
