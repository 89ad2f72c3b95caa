"""A player whose name gives it a time of its own."""

import re
from pathlib import Path

import pytest

import arena as api
from arena import ArenaError
from arena.records.time_control import TimeControl
from running import games_of, play, write

TELLS = """
    def choose_move(position, context):
        context.note(left=context.seconds_left, clock=context.clock or 0, got=dict(context.options))
        return position.legal_moves()[0]
"""
# It searches as far as its limit says, so its strength follows its time and not the machine's.
THINKS = """
    from arena import search

    def choose_move(position, context):
        return search(position, nodes=int(round(context.seconds_left / 10) ** {power} * 10)).move
"""


@pytest.mark.parametrize(
    ("move_time", "clock", "meant"),
    [
        ("100ms", None, TimeControl(0.1)),
        (" 2 S", None, TimeControl(2)),
        ("1e-2", None, TimeControl(0.01)),
        (None, "2s+20ms", TimeControl(None, 2, 0.02)),
        (0.5, "1min+1", TimeControl(0.5, 60, 1)),
    ],
)
def test_a_time_may_have_a_unit(move_time, clock, meant):
    assert TimeControl.of(move_time, clock) == meant


def test_each_player_gets_its_time_and_its_options_and_the_log_tells(arena):
    bot = write("tells.py", TELLS)
    bots = [bot, f"{bot}:move-time=70s", f"{bot}:clock=90s+500ms"]
    arena(
        "run", *bots, "--move-time", "30000ms", "--variant", "mlynek", "--games", 2, "--name", "t"
    )
    wanted = {
        "tells": ("1/30", 30, 0, "{}"),
        "tells:move-time=70s": ("1/70", 70, 0, "{'move-time': '70s'}"),
        "tells:clock=90s+500ms": ("90+0.5", 90, 90, "{'clock': '90s+500ms'}"),
    }
    Path("export.pgn").write_text(api.load("t").pgn())
    for game in games_of("t") + games_of("export.pgn"):
        for side, name, notes in zip(
            ("White", "Black"), (game.white, game.black), game.notes, strict=False
        ):
            tag, left, clock, got = wanted[name]
            assert (game.tags[f"{side}TimeControl"], notes["clock"], notes["got"]) == (
                tag,
                clock,
                got,
            )
            assert left - 15 < notes["left"] <= left
    assert api.load("t").verify().empty
    assert len(api.load("t").ratings()) == 3
    again = play("tells:move-time=70s@t", "random")
    assert {game.time_control for game in again} == {"1/70", "1/20"}


def test_a_bots_own_option_of_that_name_is_no_time(workspace):
    bot = write("tells.py", TELLS)
    with pytest.warns(UserWarning, match="only gets clock as an option; a time of its own needs"):
        [game, _] = play(f"{bot}:clock=5", f"{bot}:clock=fast")
    assert (game.time_control, game.black_time_control) == ("1/20", "")
    assert {notes["got"] for notes in game.notes} == {"{'clock': '5'}", "{'clock': 'fast'}"}


def test_a_bot_that_declares_other_options_takes_a_time_too(workspace):
    bot = write("d.py", "    import arena\n    OPTIONS = {'n': arena.Option(1, 0, 2)}" + TELLS)
    assert "1/9" in {game.time_control for game in play(f"{bot}:move-time=9s", "greedy:clock=5")}


@pytest.mark.parametrize(
    ("bot", "message"),
    [
        ("greedy:move-time=soon", "greedy:move-time=soon: move-time must be a time such as 0.5"),
        ("greedy:clock=0s", "clock takes seconds as BASE\\+INC"),
        ("greedy:move_time=1s", 'did you mean "?move-time'),
    ],
)
def test_a_time_that_is_none_is_refused(workspace, bot, message):
    with pytest.raises(ArenaError, match=message):
        play(bot, "random")


def test_the_forecast_and_the_debugger_know_a_players_time(arena):
    def seconds(*bots):
        return api.dry_run(bots, variants="mlynek", workers=1)["seconds"][0]

    assert seconds("random", "greedy:move-time=3s") == pytest.approx(
        2 * seconds("random", "greedy")
    )
    slow = write("slow.py", "import time\ndef choose_move(position): time.sleep(0.5)")
    [game, _] = play(f"{slow}:move-time=50ms", "random", name="t")
    assert "within 0.05 s" in game.comment
    assert "0.05 s" in arena("bot", "debug", "t", game.id, status=1).stdout


@pytest.mark.parametrize(
    ("power", "said"),
    [
        (4, r"A doubling of mine's time is worth \+\d+ Elo \(95% interval \+"),
        (0, "cannot tell what"),
    ],
)
def test_the_report_says_what_a_doubling_is_worth(workspace, power, said):
    bot = write("mine.py", THINKS.format(power=power))
    bots = [bot, f"{bot}:move-time=20s", f"{bot}:move-time=40s"]
    options = {"variants": "morris", "games": 12, "opening_turns": 2, "vary_openings": True}
    results = api.run_tournament(bots, move_time=10, seed=1, in_process=True, workers=1, **options)
    assert re.search(said, results.report("r").with_name("report.md").read_text(encoding="utf-8"))
    rows = Path("r/rating-by-time.csv").read_text(encoding="utf-8").splitlines()[1:]
    assert [row.split(",")[3] for row in rows] == ["10.0", "20.0", "40.0"]
