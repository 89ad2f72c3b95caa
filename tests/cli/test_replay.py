"""`arena replay` and `arena variants`."""

import json
import re
import shutil
import signal
from pathlib import Path

import pytest
from PIL import Image

from arena.cli.commands.replay import print_game
from arena.replay.frames import Replay, frames
from in_process import run
from logged import write_tournament
from mill_engine.catalog import BUILTIN_VARIANTS
from played import USER_VARIANTS, game_of, random_game
from running import play, write
from terminal import on_terminal

RIGHT, LEFT, HOME, END = "\x1b[C", "\x1b[D", "\x1b[H", "\x1bOF"
REASON = "ValueError: [bold]no move[/bold] \x1b[2J"


@pytest.fixture
def spring(workspace):
    games = [
        game_of("morris", "g7 d2 a7 b4 d7xd2", result="1-0", termination="crash", comment=REASON),
        game_of("three-mens-morris", "b1 a3 b2 a1 b3", id=2, white="beta", black="alpha"),
    ]
    write_tournament(workspace / "results" / "spring", games[::-1])


def test_away_from_a_terminal_every_position_is_printed(arena, spring):
    printed = arena("replay", "2").stdout
    assert printed.startswith("Game 2, three-mens-morris: beta (White) against alpha\n")
    assert [line for line in printed.splitlines() if line.startswith(("Turn", "??", "1-0"))] == [
        "Turn 0 of 5: Start",
        "Turn 1 of 5: White plays b1",
        "?? Blunder: win to loss. Better was b2.",
        "Turn 2 of 5: Black plays a3",
        "?? The deciding blunder: win to loss. Better was b2.",
        "Turn 3 of 5: White plays b2",
        "Turn 4 of 5: Black plays a1",
        "Turn 5 of 5: White plays b3, closing a mill",
        "1-0 White wins: three in a row.",
    ]
    assert printed.count("   a       b       c\n") == 6
    assert "\x1b" not in printed


def test_a_forfeits_reason_follows_the_last_position_as_plain_text(arena, spring):
    printed = arena(
        "replay", "spring", "1", "--turn", "5", env={"PYTHONIOENCODING": "ascii"}
    ).stdout
    assert "7 =W=---------[W]---------=W=" in printed
    assert "2  |   +------ x ------+   |" in printed
    assert printed.endswith(
        "1-0 White wins: Black forfeited by crashing.\nValueError: [bold]no move[/bold] \\x1b[2J\n"
        "Debug it: arena bot debug spring 1\n"
    )


@pytest.fixture
def talkative(workspace):
    """White prints and notes on each turn; on its third it prints much, and crashes."""
    write(
        "talker.py",
        """
        def choose_move(position, context):
            turn = 10 - position.in_hand(position.turn)
            print("own turn", turn)
            context.note(score=0.25, plan="wait")
            if turn == 3:
                print(*(f"line {number}" for number in range(12)), sep="\\n")
                raise ValueError("no move")
            return position.legal_moves()[0]
        """,
    )
    games = play("talker.py", "random", variants="nine-mens-morris", name="talk")
    return next(game for game in games if game.white == "talker")


def test_each_turn_has_its_position_and_what_the_bot_noted_and_printed(talkative):
    positions = talkative.positions()
    assert run("replay", talkative.id, "--turn", 3).stdout.endswith(
        f"Position: {positions[3]}\n"
        "White noted: score 0.25, plan wait\nWhite printed:\n  own turn 2\n"
    )
    last = run("replay", talkative.id, "--turn", 5).stdout
    assert f"Position: {positions[4]}\nWhite printed on turn 5:\n  own turn 3\n  line 0\n" in last
    with on_terminal("replay", str(talkative.id)) as terminal:
        terminal.press(RIGHT, then="own turn 1")
        assert f"Position: {positions[1]}" in terminal.text
        terminal.press(END, then="o shows them in place of the board")
        assert "ValueError: no move" in terminal.text
        terminal.press("o", then="line 9")
        assert terminal.finish("q") == 0


def test_keys_step_through_games_on_a_terminal(spring):
    with on_terminal("replay") as terminal:
        terminal.press("", then="Turn 0 of 5")
        terminal.press(LEFT + RIGHT + RIGHT + RIGHT, then="Turn 3 of 5")
        assert "7 [W]──────────·────────── W " in terminal.text
        assert ">  3 a7" in terminal.text
        assert terminal.colours
        terminal.press(LEFT, then="Turn 2 of 5")
        terminal.press(END + RIGHT, then="[bold]no move[/bold] \\x1b[2J")
        terminal.press(HOME, then="Turn 0 of 5")
        assert "no move" not in terminal.text
        terminal.press("nnbb", then="Turn 2 of 5: Black plays a3")
        assert "Better was b2" in terminal.text
        assert not terminal.echoes
        assert terminal.finish("q") == 0
        assert terminal.echoes


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_no_color_keeps_the_marks_and_a_signal_restores_the_terminal(spring, number):
    with on_terminal("replay", "2", "--turn", "2", NO_COLOR="1") as terminal:
        terminal.press("", then="q: quit")
        assert "3 [B]" in terminal.text
        assert "a3??" in terminal.text
        assert not terminal.colours
        assert terminal.stop(number) == 128 + number
        assert terminal.echoes
        assert not terminal.screen.cursor.hidden


def test_an_estimate_marks_the_largest_swing_and_leaves_exact_grades_alone(spring, workspace):
    careless = game_of("morris", "g7 b2 a7 c5 d7xb2", result="1-0", termination="timeout")
    write_tournament(workspace / "results" / "careless", [careless])
    assert "stimate" not in run("replay", "careless").stdout
    printed = run("replay", "careless", "--estimate", "--turn", 4).stdout
    assert re.search(r"^Estimate: White can expect about [6-9]\d%$", printed, re.M)
    assert re.search(r"^\? Estimated mistake: Black fell .* prefers d7\.$", printed, re.M)
    page = Path(run("replay", "careless", "--estimate", "--html").stdout.strip())
    assert '"Estimated value"' in page.read_text(encoding="utf-8")
    graded = run("replay", "spring", 2, "--estimate").stdout
    assert (graded.count("??"), graded.count("Estimated mistake")) == (2, 0)
    assert "reviews one game" in run("replay", "spring", "--estimate", "--html", status=2).stderr


def embedded_ids(path):
    data = path.read_text().partition('data-part="data">')[2].partition("</script>")[0]
    return [game["id"] for game in json.loads(data)["games"]]


def test_pages_and_animations_go_to_the_reports_folder_or_where_told(arena, spring, workspace):
    assert arena("replay", "--html").stdout == "reports/spring/replay.html\n"
    assert embedded_ids(workspace / "reports/spring/replay.html") == [1, 2]
    written = arena("replay", "spring", "1", "--html", "new/one.html", "--gif", "--mat").stdout
    assert written == "new/one.html\nreports/spring/game-1.gif\n"
    assert embedded_ids(workspace / "new/one.html") == [1]
    with Image.open("reports/spring/game-1.gif") as animation:
        assert animation.n_frames == 6


def test_the_turn_of_a_forfeit_shows_the_position_that_the_bot_faced(spring):
    assert run("replay", 1, "--turn", 6).stdout == run("replay", 1, "--turn", 5).stdout


def test_a_tournaments_pages_are_not_replaced_by_those_of_other_games(spring, workspace):
    others = [random_game("achi", number, id=number) for number in (3, 4)]
    write_tournament(workspace / "old" / "spring", others)
    shutil.copy("old/spring/games.pgn", "spring.pgn")
    write_tournament(workspace / "results" / "mixed", [*others, random_game("mlynek", 1)])
    sources = ["spring", "spring.pgn", "old/spring", "mixed", "mixed --variant achi"]
    pages = [Path(run("replay", *words.split(), "--html").stdout.strip()) for words in sources]
    assert list(map(embedded_ids, pages)) == [[1, 2], [3, 4], [3, 4], [1, 3, 4], [3, 4]]
    assert len(set(pages)) == len(sources)
    assert run("replay", "results/spring", "--html").stdout == "reports/spring/replay.html\n"


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("spring 3", '"spring" has no game 3; it has 2 games, with ids from 1 to 2'),
        ("1 --turn 7", "game 1 ended at turn 6, so there is no turn 7"),
        ("2 --turn 6", "game 2 has 5 turns"),
        ("2 --gif --mat", "not of three-mens-morris"),
        ("--mat", "--mat needs --html or --gif"),
        ("--html --turn 1", "do not take --turn"),
        ("--html results/spring/games.pgn", "SOURCE and GAME go before --html"),
    ],
)
def test_a_wrong_request_is_explained_and_writes_nothing(spring, workspace, words, reason):
    assert reason in run("replay", *words.split(), status=2).stderr
    assert [path.name for path in workspace.iterdir()] == ["results"]


def test_variants_are_listed(arena):
    rows = json.loads(arena("variants", "--format", "json").stdout)
    assert tuple(row["name"] for row in rows) == BUILTIN_VARIANTS
    assert [(row["points"], row["pieces"]) for row in rows if row["core"]] == [
        (9, 3),
        (9, 3),
        (24, 9),
    ]


@pytest.mark.parametrize(
    ("name", "said", "unsaid"),
    [
        ("Młynek", ["Two draw rules are ours", "3 times", "100 turns", "means nothing"], "flies"),
        ("lasker", ["10 pieces in hand", "either place", "flies", "must remove"], "full board"),
        ("12mm:flying=false,repetitions=0", ["full board is a draw", "One draw rule"], "flies"),
        (USER_VARIANTS[0], ["1 W ───────────── W", "start as drawn"], "in hand"),
        (USER_VARIANTS[-1], ["Also joined: b10-d11", "e9-c10-e11"], "in a row on one line"),
    ],
    ids=["mlynek", "lasker", "overridden", "fixed start", "odd lines"],
)
def test_a_variant_is_drawn_with_its_own_rules(name, said, unsaid):
    printed = " ".join(run("variants", name).stdout.split())
    assert [words for words in said if words not in printed] == []
    assert unsaid not in printed


def test_a_set_position_is_replayed_with_black_to_move(capsys):
    game = game_of("three-mens-morris", "c3 a1", start="WW./.B./... b 1 2 0", result="*")
    print_game(Replay(game, frames(game)))
    said = [line for line in capsys.readouterr().out.splitlines() if line.startswith("Turn")]
    assert said == [
        "Turn 0 of 2: Set position, Black to move",
        "Turn 1 of 2: Black plays c3",
        "Turn 2 of 2: White plays a1",
    ]
