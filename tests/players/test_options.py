"""Options that a script declares."""

from functools import partial

import pytest

import arena
from arena import Option
from in_process import run
from running import write

DECLARING = """
    from arena import Option
    OPTIONS = {
        "mob": Option(0.5, low=0, high=2),
        "depth": Option(3, 1, 6),
        "bold": Option(False),
        "style": Option("calm"),
    }
    class Bot:
        def __init__(self, options):
            self.options = options
        def choose_move(self, position, context):
            assert self.options == context.options
            context.note(got=repr(list(context.options.values())))
            return position.legal_moves()[0]
"""


def got(bot):
    return arena.play_game(bot, "random", "achi", seed=1, move_time=60).notes[0]["got"]


def test_declared_options_arrive_with_their_types_and_defaults(workspace):
    write("mybot.py", DECLARING)
    assert got("mybot.py") == "[0.5, 3, False, 'calm']"
    assert got("mybot.py:mob=1,depth=4,bold=yes,style=7,copy=2") == "[1.0, 4, True, '7']"


def test_a_wrong_option_is_refused_before_any_game(workspace):
    write("mybot.py", DECLARING)
    wrong = ["mybot.py:mobb=0.5", "mybot.py:mob=3", "mybot.py:depth=2.5", "mybot.py:bold=2"]
    said = run("run", *wrong, status=1).stderr
    assert 'mybot:mobb=0.5 cannot start: no option named "mobb"; did you mean "mob"?' in said
    assert '"mob" must be a number from 0.0 to 2.0, not "3"' in said
    assert '"depth" must be a whole number from 1 to 6, not "2.5"' in said
    assert '"bold" must be true or false, not "2"' in said
    assert not (workspace / "results").exists()


def test_a_script_with_an_options_of_its_own_gets_any_option_as_text(workspace):
    write("old.py", DECLARING.replace("from arena import Option", "Option = lambda *a, **k: a"))
    assert got("old.py:mobb=0.5") == "['0.5']"


def test_a_function_or_a_class_declares_them_as_an_attribute():
    def choose(position, context, depth=1):
        context.note(got=repr(dict(context.options)))
        return position.legal_moves()[0]

    choose.OPTIONS = {"mob": Option(1, 0, 2.5)}
    assert got(choose) == "{'mob': 1.0}"
    assert got(partial(choose, depth=4)) == "{'depth': '4', 'mob': 1.0}"
    choose.OPTIONS |= {"room": 0.5}
    with pytest.raises(arena.ArenaError, match='"room" in OPTIONS is no Option'):
        got(choose)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ((0.5,), "needs a range, as in"),
        ((0.5, 0, float("inf")), "needs a range, as in"),
        ((3, 0, 2), "the default 3 needs a range around it, not 0 to 2"),
        ((1, 1, 1), "needs a range around it"),
        (("calm", 0, 1), "only a number has a range"),
    ],
)
def test_an_option_that_makes_no_sense_says_why(given, cause):
    with pytest.raises(arena.ArenaError, match=cause):
        Option(*given)
