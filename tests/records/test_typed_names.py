"""A typed name means the same in every command, flag and keyword."""

import json
from pathlib import Path

import pytest

import arena
import arena.learn
from arena.records.manifest import read_manifest
from downloads import BOT
from in_process import run
from running import games_of, write

QUICK = ["--variant", "achi", "--games", 2, "--seed", 1, "--workers", 1, "--no-report"]
QUICK += ["--move-time", 30]


def versions(name):
    return {one.label: one.version[:7] for one in read_manifest(Path("results", name)).players}


def rows(*words):
    return json.loads(run(*words, "--format", "json").stdout)


@pytest.fixture
def three_versions(workspace):
    """v1 is a run, and v2 and v3 are each a match against the version before."""
    write("mybot.py", BOT)
    run("bot", "add", "mybot.py")
    run("run", "mybot", "random", *QUICK, "--name", "v1")
    for number in (2, 3):
        write("mybot.py", f"{BOT}# version {number}")
        said = run("match", "mybot", f"mybot@v{number - 1}", *QUICK, "--name", f"v{number}").stderr
    return said


def test_a_name_at_a_match_is_the_code_that_played_there_under_the_plain_name(three_versions):
    first, second, third = (versions(name)["mybot"] for name in ("v1", "v2", "v3"))
    assert versions("v2") == {"mybot": second, "mybot@v1": first}
    assert versions("v3") == {"mybot": third, "mybot@v2": second}
    announced = f"mybot is version {third}, and mybot@v2 is version {second}."
    assert three_versions.splitlines()[0] == announced

    for name, version in (("v1", first), ("v2", second), ("v3", third)):
        rated = rows("ratings", "v1", "v2", "v3", "--anchor", f"mybot@{name}=0")
        assert [(row["bot"], row["mu"]) for row in rated if row["note"] == "anchor"] == [
            (f"mybot@{version}", 0)
        ]
    assert len(rows("games", "v3", "--white", "mybot@v2")) == 1
    assert rows("games", "v3", "--white", f"MyBot@{second}") == rows(
        "games", "v3", "--white", "mybot@v2"
    )

    run("match", "mybot@v1", "mybot@v2", *QUICK, "--name", "old")
    refusal = run("match", "mybot", "mybot@old", *QUICK, status=2).stderr
    assert "could be any of mybot@v1, mybot@v2" in refusal


@pytest.mark.parametrize(
    "typed", ["alphabeta", "ALPHABETA", "AlphaBeta:nodes=50,depth=1", "alphabeta@t"]
)
def test_every_flag_finds_the_same_player(workspace, typed):
    meant = "alphabeta:depth=1,nodes=50"
    run("run", meant, "greedy", "random", *QUICK, "--name", "t")
    assert rows("games", "t", "--bot", typed) == rows("games", "t", "--bot", meant)
    assert {row["white"] for row in rows("games", "t", "--white", typed)} == {meant}
    assert len(arena.load("t").games(bot=typed)) == 4
    assert rows("analyze", "t", "--bot", typed) == rows("analyze", "t", "--bot", meant)
    anchored = [row for row in rows("ratings", "t", "--anchor", f"{typed}=7") if row["mu"] == 7]
    assert [row["bot"] for row in anchored] == [meant]
    run("resume", "t", "--drop", typed, "--no-report")
    assert read_manifest(Path("results/t")).stages[-1].players == ("greedy", "random")


def test_a_registered_name_is_found_in_any_letter_case_unless_that_tells_two_apart(workspace):
    run("bot", "add", write("MyBot.py", BOT))
    run("run", "MYBOT", "random", *QUICK, "--name", "t")
    assert games_of("t")[0].white == "MyBot"
    assert "MyBot plays White" in run("bot", "debug", "t", 1, "--bot", "mybot").stdout
    run("bot", "add", "MyBot.py", "--name", "mybot")
    assert "no bot named" in run("run", "MYBOT", "random", *QUICK, status=2).stderr
    run("bot", "remove", "mybot")
    run("bot", "remove", "MYBOT")
    assert set(arena.list_bots()["kind"]) == {"builtin"}


def test_stored_rules_go_by_their_tournament_wherever_a_variant_is_named(workspace):
    rules = 'name = "Tiny"\nlines = ["a1 b1 c1", "a1 a2 a3"]\npieces = 2\nmill = "none"'
    run("run", "greedy", "random", "--variant", write("tiny.toml", rules), *QUICK, "--name", "t")
    Path("tiny.toml").unlink()
    for typed, name, moves in (("ACHI@t", "achi", 9), ("tiny@t", "Tiny", 5)):
        assert rows("simulate", typed, "--games", 5, "--workers", 1)[0]["variant"] == name
        assert rows("solve", typed)[0]["variant"] == rows("variants", typed)[0]["name"] == name
        assert run("perft", typed, 1).stdout == f"{moves}\n"
        assert {row["variant"] for row in rows("games", "t", "--variant", typed)} == {name}
        assert arena.play_game("random", "random", typed, 1).variant.name == name
        assert arena.learn.VectorEnv(typed, 1).variant.name == name
    assert "it has Tiny, achi" in run("solve", "morris@t", status=2).stderr


def test_a_keyword_is_refused_only_by_a_function_that_lacks_it(workspace):
    assert arena.dry_run(["random", "greedy"], cluster="tcp://127.0.0.1:1")["games"].item() == 60
    with pytest.raises(
        arena.ArenaError, match=r'add_bots has no setting named "workers"(?!.*"workers")'
    ):
        arena.add_bots("bot.py", workers=2)
    with pytest.raises(arena.ArenaError, match='named "clustre"; did you mean "cluster"'):
        arena.dry_run(clustre="x")


def test_white_in_a_filter_is_the_colour_and_not_the_first_to_move(workspace):
    write("book.txt", "W../.../... b 3 4 0")
    run("run", "greedy", "random", *QUICK, "--openings", "book.txt", "--name", "t")
    [row] = rows("games", "t", "--white", "greedy")
    assert arena.load("t").moves(game=row["id"])["bot"][0] == "random"
    assert "had White" in run("games", "--help").stdout
