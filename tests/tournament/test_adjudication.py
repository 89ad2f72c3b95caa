"""Games that end early, and openings that are chosen."""

from pathlib import Path

import pytest

import arena as api
from arena import ArenaError, Position
from arena.records.manifest import read_manifest
from arena.tournament import adjudicator
from mill_engine.endings import ADJUDICATED
from running import essence, games_of, play, write

CLOSE = ("alphabeta:nodes=2000", "alphabeta:nodes=1000")
MORRIS = {"variants": "morris", "opening_turns": 4}
LIAR = """
    from arena import search

    def choose_move(position, context):
        found = search(position, nodes=1000)
        context.note(score={says})
        return found.move
"""
GOOD_AS_WHITE = """
    import random
    from arena import Color, search

    def choose_move(position):
        tries = position.turn is Color.WHITE
        return search(position, depth=3).move if tries else random.choice(position.legal_moves())
"""


def by_id(games):
    return {game.id: game for game in games}


@pytest.mark.parametrize("rule", ["score-draw", "score-win"])
def test_a_rule_alone_cuts_the_same_games_short_and_is_named_in_the_log(workspace, rule):
    whole = by_id(play(*CLOSE, games=20, name="whole", **MORRIS))
    cut = play(*CLOSE, games=20, name="cut", adjudicate_by=rule, **MORRIS)
    assert {game.termination for game in cut}.intersection(ADJUDICATED) == {rule}
    for game in cut:
        assert game.moves == whole[game.id].moves[: len(game.moves)]
        assert (len(game.moves) < len(whole[game.id].moves)) == (game.termination == rule)
    results = api.load("cut")
    assert results.verify().empty
    assert set(results.games(termination="adjudication")["termination"]) == {rule}
    Path("export.pgn").write_text(results.pgn())
    assert essence(games_of("export.pgn")) == essence(cut)


def test_the_tables_adjudicate_bots_that_note_no_score(workspace, monkeypatch):
    rules = ["table-draw=4", "table-win=2"]
    options = {"variants": "three-mens-morris", "games": 200, "adjudicate_by": rules}
    games = play("perfect:error=0.4", "perfect:error=0.5", name="t", **options)
    ruled = [game for game in games if game.termination in ADJUDICATED]
    assert {game.termination for game in ruled} == {"table-draw", "table-win"}
    for game in ruled:
        end = game.positions()[-1]
        worth = {"win": 1, "draw": 0.5, "loss": 0}[api.exact_value(end)]
        whites = worth if end.turn.name == "WHITE" else 1 - worth
        assert game.result == {1: "1-0", 0.5: "1/2-1/2", 0: "0-1"}[whites]
    assert api.load("t").verify().empty
    monkeypatch.setattr(adjudicator, "oracle_for", lambda variant: None)
    with pytest.warns(UserWarning, match="Not checked: games of three-mens-morris are adjudicated"):
        api.load("t").verify()


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ('"score_draw": 10', '"score_draw": 6', "but score-draw gives 1/2-1/2 after turn"),
        ('"score_draw": 10', '"score_draw": 0', "the tournament's rules do not end it there"),
    ],
)
def test_verify_finds_a_game_that_ended_too_late_or_too_soon(workspace, old, new, fault):
    play(*CLOSE, games=10, name="t", adjudicate=True, **MORRIS)
    path = Path("results/t/tournament.json")
    path.write_text(path.read_text().replace(old, new))
    faults = api.load("t").verify()["fault"]
    assert len(faults) and all(fault in text for text in faults)


def test_a_false_score_brings_no_verdict_that_an_honest_or_a_silent_bot_would_not_get(workspace):
    def endings(says, name):
        liar = write(f"{name}/mine.py", LIAR.format(says=says))
        options = MORRIS | {"games": 12, "in_process": True, "adjudicate": True}
        return by_id(play(liar, "alphabeta:nodes=1000", name=name, **options))

    def points(game):
        whites = {"1-0": 1, "1/2-1/2": 0.5, "0-1": 0}[game.result]
        return whites if game.white == "mine" else 1 - whites

    honest, silent = endings("found.score", "honest"), endings("None", "silent")
    assert {game.termination for game in honest.values()} >= {"score-draw", "score-win"}
    for says in ("0", "0.5", "1"):
        for number, game in endings(says, f"says-{says}").items():
            assert points(game) <= max(points(honest[number]), points(silent[number]))


def test_two_bots_cannot_agree_on_a_win_that_the_board_does_not_show(workspace):
    bots = [write(f"{name}.py", LIAR.format(says=says)) for name, says in ("a1", "b0")]
    games = play(*bots, games=6, in_process=True, adjudicate_by="score-win", **MORRIS)
    assert any(game.termination != "score-win" for game in games)
    for game in (game for game in games if game.termination == "score-win"):
        end = game.positions()[-1]
        mover = game.white if end.turn.name == "WHITE" else game.black
        assert abs(api.search(end, nodes=5000, seed=0).score - (mover == "a")) < 0.1


def test_the_tables_are_left_out_where_there_are_none_unless_asked_for(arena):
    words = ["match", *CLOSE, "--variant", "morris", "--dry-run"]
    said = arena(*words, "--adjudicate", "--adjudicate-by", "score-win=0").stdout
    assert "Games are adjudicated by score-draw." in said
    said = arena(*words, "--adjudicate-by", "table-win", status=2).stderr
    assert 'needs a solved variant: "arena solve nine-mens-morris" solves it' in said


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"adjudicate_by": "resign"}, "must be one of score-draw, score-win, table-draw"),
        ({"adjudicate_by": "score-win=1"}, "from 2 to 1,000 turns"),
        ({"sharp_openings": True, "opening_turns": 2}, "chooses the openings itself"),
    ],
)
def test_a_setting_that_cannot_be_is_refused(workspace, options, message):
    with pytest.raises(ArenaError, match=message):
        api.match(*CLOSE, **options)


def test_sharp_openings_are_many_level_gambits_and_fixed_by_the_seed(arena):
    options = {"variants": "morris", "games": 4, "sharp_openings": True, "adjudicate": True}
    api.match(*CLOSE, name="a", seed=1, workers=1, **options)
    manifest = read_manifest(Path("results/a"))
    ends = set()
    for line in manifest.openings["nine-mens-morris"]:
        position = Position.start("morris")
        for move in line.split():
            position = position.play(move)
        ends.add(position)
        assert "x" in line and len(line.split()) in (10, 11)
    assert len(ends) == 500
    scores = [api.search(end, nodes=20_000, seed=1).score for end in sorted(ends, key=str)[::10]]
    assert sum(abs(score - 0.5) < 0.3 for score in scores) >= 45
    arena(*manifest.command[1:], "--name", "b", "--no-report")
    assert essence(games_of("b")) == essence(games_of("a"))
    assert api.load("b").verify().empty


def test_sharp_openings_give_no_verdict_on_the_first_move(workspace):
    bot = write("white.py", GOOD_AS_WHITE)
    options = {"variants": "three-mens-morris", "games": 100, "seed": 1, "in_process": True}
    results = api.run_tournament((bot, f"{bot}:copy=2"), sharp_openings=True, **options)
    [row] = results.advantage().to_dict("records")
    assert row["p_holm"] < 0.01
    assert row["favours"] == "neither" and row["verdict"].startswith("These games cannot tell")
    answer = results.report("report").with_name("report.md").read_text(encoding="utf-8")
    assert "Moving first h" not in answer and "say nothing about the start" in answer
