"""What is kept of each turn: a bot's notes, its time, and what it printed."""

import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

from arena import Move
from arena.players.process.captured_output import Output, by_turn
from arena.players.seat import add_notes
from arena.records.tournament import Tournament
from arena.tournament.bot_logs import printed_in
from in_process import run
from running import play, write

SHORT = "mlynek:quiet_limit=2"
NOTING = """
    print("loading")
    def choose_move(position, context):
        turn, moves = len(context.moves) + 1, position.legal_moves()
        print("at", turn)
        if turn > 2:
            context.note(score=0.25, pv=moves[:1], why='a "}] {[%x 1]')
            context.note(score=turn / 8, sure=True, **{"no good": 1})
        return moves[0]
"""


def printed(name, game):
    folder = Path("results", name)
    return printed_in(Tournament.open(folder), game)


@pytest.mark.parametrize("in_process", [False, True])
def test_a_scripts_notes_and_output_stay_with_their_turns(workspace, in_process):
    game, second = play(write("a.py", NOTING), "random", name="t", in_process=in_process)
    for turn, notes in enumerate(game.notes, 1):
        wanted = {"score": turn / 8, "pv": game.moves[turn - 1], "why": 'a "}] {[%x 1]'}
        assert notes == (wanted | {"sure": True} if turn > 2 and turn % 2 else {})
    texts = printed("t", game)
    assert 'the note "no good" is left out' in texts.pop(3)
    assert texts == {0: "loading", 1: "at 1"} | {
        turn: f"at {turn}" for turn in range(5, len(game.moves) + 1, 2)
    }
    assert list(printed("t", second)) == list(range(2, len(second.moves) + 1, 2))


def test_a_program_notes_by_a_line_that_names_the_turn(workspace):
    program = """
        import sys
        for line in sys.stdin:
            word, *rest = line.split()
            if word == "newgame":
                print("ready", flush=True)
            elif word == "legal":
                legal = rest
            elif word == "go":
                for note in ("depth 7", "score -0.5", "pv a1 b2"):
                    print("note", rest[0], note)
                print("note 0 stale 1")
                print("move", rest[0], legal[0], flush=True)
    """
    command = shlex.join([sys.executable, write("a.py", program)])
    run("bot", "add", "--name", "a", "--command", command)
    game, _ = play("a", "random", name="t", variants=SHORT)
    assert game.notes[:2] == [{"depth": 7, "score": -0.5, "pv": "a1 b2"}, {}]
    assert printed("t", game)[1] == "note 0 stale 1"


def test_recording_turns_adds_times_and_the_searchers_view_and_changes_no_move(workspace):
    bots = "alphabeta:depth=2", "mcts:playouts=20", "random", "greedy"
    plain = play(*bots, variants=SHORT, opening_turns=2)
    recorded = play(*bots, variants=SHORT, opening_turns=2, record_turns=True)
    assert [game.moves for game in recorded] == [game.moves for game in plain]
    assert not any(game.turn_comments for game in plain)
    keys = {}
    for game in recorded:
        assert game.notes[:2] == [{}, {}]
        keys[game.white] = set(game.notes[2])
        total = sum(notes["time"] for notes in game.notes[2::2])
        assert total == pytest.approx(game.white_time, abs=1e-4)
    assert keys == {
        "alphabeta:depth=2": {"time", "score", "depth", "nodes", "pv"},
        "mcts:playouts=20": {"time", "score", "playouts"},
        "random": {"time"},
        "greedy": {"time"},
    }


def test_notes_are_kept_within_their_limits():
    notes = {"gone": 1}
    values = {"gone": None, "Score": np.float32(0.5), "time": 3, "big": 1 << 70, "nan": np.nan}
    values |= {"pv": [Move.parse("a1")] * 500, "text": "two\nlines\x1b"}
    assert add_notes(notes, values) == []
    assert notes == {"score": 0.5, "own_time": 3, "big": "too large", "nan": "nan"} | {
        "pv": " ".join(["a1"] * 66),
        "text": "two lines\\x1b",
    }
    assert len(add_notes(notes, {f"n{number}": 1 for number in range(6)})) == 2
    assert len(notes) == 10


def test_printed_text_cannot_pass_for_another_turns():
    output = Output()
    output.add(b"-- turn 9\n== game 2\n", 3)
    assert by_turn(output.take()) == {3: " -- turn 9\n == game 2"}


def test_a_full_log_says_so_and_a_larger_one_keeps_all(workspace):
    bot = """
        def choose_move(position):
            print("x" * 15_000)
            return position.legal_moves()[0]
    """
    settings = {"variants": SHORT, "games": 40, "in_process": True}
    game = play(write("a.py", bot), "random", name="small", **settings)[-1]
    assert "The log of a is full" in printed("small", game)[0]
    game = play("a.py", "random", name="large", log_size=4, **settings)[-1]
    assert printed("large", game)[2] == "x" * 15_000
