"""Which submissions count as the same code."""

from textwrap import dedent

import pytest

from arena.players.bundle import Bundle
from arena.players.likeness import code_hash, equal_groups
from arena.players.starters import STARTERS

BOT = """
    import random
    from helper import score

    LIMIT = 3

    class Bot:
        def __init__(self):
            self.seen = []

        def choose_move(self, position, context):
            moves = [move for move in position.legal_moves() if move not in context.moves]
            for i in range(LIMIT):
                self.seen.append(i)
            return random.choice(moves)

    def other(items):
        return [score(i, depth=2) for i in items]
"""
HELPER = "def score(move, depth): return len(str(move)) * depth"
DISGUISED = """
    '''All my own work.'''
    import random as dice
    from tools import worth as value
    MOST: int = 3
    class Bot:
      def __init__(me) -> None: me.history = [ ]
      def choose_move(me, board: object, ctx):
        "Thinks."
        options = [m for m in board.legal_moves()  # all of them
                   if m not in ctx.moves]
        for n in range(MOST): me.history.append(n)
        return (dice.choice(options))
    def rest(things):
      return [value(thing, plies=0x2) for thing in things]
"""


def hashed(**files):
    return code_hash(Bundle({f"{name}.py": dedent(text).encode() for name, text in files.items()}))


def test_names_comments_and_layout_make_no_difference():
    tools = "def worth(m, plies):\n    return len(str(m))*plies\n"
    assert hashed(main=DISGUISED, tools=tools) == (hashed(bot=BOT, helper=HELPER))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("LIMIT = 3", "LIMIT = 4"),
        ("not in", "in"),
        ("random.choice", "random.shuffle"),
        ("import random", "import secrets as random"),
        ("range(", "list("),
        ("choice(moves)", "choice(position)"),
        ("context.moves", "context.options"),
        ("depth=2", "depth='2'"),
    ],
)
def test_other_code_is_other_code(old, new):
    assert hashed(bot=BOT.replace(old, new), helper=HELPER) != hashed(bot=BOT, helper=HELPER)


def test_the_starters_are_nobodys_copies():
    hashes = {"Cem": hashed(bot=BOT), "Dan": hashed(bot=BOT + "    # mine")}
    for language, starter in STARTERS.items():
        for name, text in (("Ala", starter.source()), ("Ben", starter.source() + b"\r\n")):
            hashes[f"{name} {language}"] = code_hash(Bundle({starter.file: text}))
    assert all(hashes.values()) and equal_groups(hashes) == [["Cem", "Dan"]]
