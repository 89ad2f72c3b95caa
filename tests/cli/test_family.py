"""The variants whose rules remember something, or limit moves, through the commands."""

import json
import shutil
from collections import defaultdict

import pytest

import arena
from arena import Color, Position
from arena.analysis.solving import exact_value
from in_process import run
from mill_engine.catalog import BUILTIN_VARIANTS
from no_workers import no_workers
from running import essence, games_of
from samples import DATA

FAMILY = BUILTIN_VARIANTS[8:]
FIXTURE = DATA / "format-3-family"
VARIANT_FLAGS = [f"--variant={name}" for name in FAMILY]


def test_a_run_gives_each_games_first_move_verdict_beside_its_exact_value(workspace):
    words = [
        "run",
        "random",
        "random:copy=2",
        *VARIANT_FLAGS,
        "--seed",
        1,
        "--games",
        5000,
        "--no-report",
    ]
    table = run(*words, "--workers", 1).stdout.partition("does moving first matter?")[2]
    rows = {line.split()[0]: line for line in table.splitlines()[2:10]}
    assert [rows[name].split()[-1] for name in FAMILY] == ["unknown"] * 4 + ["draw"] * 4
    assert "it hurts" in rows["pong-hau-ki"]
    assert "no advantage found" in rows["pat-gonu"]


def test_two_games_give_no_first_move_verdict(workspace):
    done = run(
        "run",
        "random",
        "greedy",
        "--variant",
        "mu-torere",
        "--games",
        2,
        "--seed",
        1,
        "--no-report",
    )
    [line] = [line for line in done.stdout.splitlines() if line.startswith("mu-torere  ")]
    assert line.split() == ["mu-torere", "these", "games", "cannot", "tell", "–", "–", "draw"]


def test_a_released_script_and_a_program_play_them_unchanged(workspace):
    run("bot", "new", "program", "--language", "js")
    run("bot", "add", "program")
    script = shutil.copy(DATA / "released-bots" / "greedy.py", "old.py")
    run("run", script, "program", *VARIANT_FLAGS, "--games", 2, "--name", "t", "--no-report")
    games = games_of("t")
    assert len(games) == 16
    assert all(game.positions()[-1].outcome.reason == game.termination for game in games)
    assert "no fault" in run("verify", "t").stdout


def test_a_stored_tournament_of_them_opens_and_plays_on_to_the_same_games(workspace):
    assert "checked 10 games" in run("verify", FIXTURE).stdout
    copy = shutil.copytree(FIXTURE, workspace / "results" / "copy")
    (copy / "games.pgn").write_bytes(b"")
    run("resume", "copy", "--workers", 1, "--no-report")
    assert essence(games_of("copy")) == essence(games_of(FIXTURE))
    assert json.loads((copy / "tournament.json").read_bytes())["format"] == 3


def test_an_opening_may_start_from_a_position_that_remembers(workspace):
    text = "W.W/WWW/.../....../BB./B.B/... b 0 0 0 w-last=d7-d6"
    (workspace / "book.txt").write_text(f"{text.upper()} | c3-c4\n")
    words = ["--variant", "morabaraba", "--openings", "book.txt", "--games", 2, "--no-report"]
    run("run", "random", "greedy", *words, "--name", "t")
    assert {(game.start, game.moves[0]) for game in games_of("t")} == {(text, "c3-c4")}


def test_an_export_says_when_its_name_would_be_taken_for_a_built_in_variant(workspace):
    own = DATA / "variants" / "mu-torere.toml"
    words = ["--variant", own, "--games", 20, "--seed", 1, "--name", "t", "--no-report"]
    run("run", "random", "greedy", *words)
    done = run("games", "t", "--format", "pgn")
    assert "does not hold the rules of your mu-torere" in done.stderr
    (workspace / "own.pgn").write_text(done.stdout)
    assert len(arena.load("own.pgn", variant=own).games()) == 20
    with pytest.raises(arena.ArenaError, match="give --variant their file"):
        arena.load("own.pgn")


def test_the_terminal_shows_marks_and_spent_mills(workspace):
    games = games_of(FIXTURE)
    first = {game.variant.name: game.id for game in games}
    marked = run("replay", FIXTURE, first["cham-gonu"], "--turn", 0).stdout
    assert "2  │   # " in marked
    assert "# marked" in marked
    spent = run("replay", FIXTURE, first["one-time-mill"], "--turn", 0).stdout
    assert "spent: a7-d7-g7 b6-d6-f6" in spent


def chances_by_value(variant, turns):
    """Every sequence by itself."""
    reached = [(Position.start(variant), 1.0)]
    for _ in range(turns):
        reached = [
            (at.play(move), chance / len(at.legal_moves()))
            for at, chance in reached
            for move in at.legal_moves()
        ]
    found = defaultdict(float)
    for at, chance in reached:
        if not at.outcome:
            value = exact_value(at)
            found["draw" if value == "draw" else (value == "win") == (at.turn is Color.WHITE)] += (
                chance
            )
    return [found[key] / sum(found.values()) for key in (True, "draw", False)]


@pytest.mark.parametrize(("variant", "turns"), [("achi", 5), ("mu-torere", 8), ("umul-gonu", 11)])
def test_the_shares_of_openings_are_their_odds_in_random_play(variant, turns):
    [row] = arena.solve([variant], after_turns=turns).to_dict("records")
    shares = [row[key] for key in ("first_wins_share", "draws_share", "second_wins_share")]
    assert shares == pytest.approx(chances_by_value(variant, turns))
    assert 0 < max(shares) < 1


def test_solve_sets_several_variants_side_by_side(workspace):
    words = ["solve", "achi", "pat-gonu", "--after-turns", 2]
    _, _, achi, pat, *_ = (" ".join(line.split()) for line in run(*words).stdout.splitlines())
    assert achi == "achi White wins in 11 turns 88.9% 0.0% 11.1% 88.9%"
    assert pat == "pat-gonu a draw 0.0% 100.0% 0.0% 50.0%"
    assert len(run(*words, "--format", "csv").stdout.splitlines()) == 3
    assert "16,074" in run("solve", "achi", "pat-gonu").stdout


@pytest.mark.parametrize(
    ("given", "why"),
    [
        ({"variant": ["morris", "morabaraba"]}, "solving morabaraba would go beyond the solver"),
        ({"variant": ["morris", "achi"], "endgames": 3}, "--endgames takes one variant"),
        ({"variant": "achi", "endgames": 3, "after_turns": 2}, "--endgames or --after-turns"),
        ({"variant": "achi", "after_turns": -1}, "--after-turns"),
        ({"variant": "pong-hau-ki:quiet_limit=2", "after_turns": 2}, "is over after 2 turns"),
        ({"variant": ["mu-torere", DATA / "variants" / "mu-torere.toml"]}, "two variants are"),
        ({"variant": []}, "give a variant"),
    ],
)
def test_solve_refuses_before_it_builds_anything(given, why, monkeypatch):
    monkeypatch.setattr("mill_engine.solving.api.check_room", lambda *_: None)
    with no_workers(), pytest.raises(arena.ArenaError, match=why):
        arena.solve(**given)
