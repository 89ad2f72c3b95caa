"""One game in the caller's process, of which nothing is stored."""

import os
import time
from pathlib import Path

from arena.players.driver import GameLoop
from arena.players.names import AnyBot
from arena.players.seat import Forfeit
from arena.players.standalone import open_bot
from arena.records.game import Game
from arena.records.time_control import TimeControl
from arena.records.tournament import find_variant
from mill_common import checks
from mill_engine.position import Position
from mill_engine.variant import Variant


def play_game(
    white: AnyBot,
    black: AnyBot,
    variant: str | os.PathLike[str] | Variant,
    seed: int | None = None,
    *,
    move_time: float = 1.0,
    workspace: str | os.PathLike[str] = ".",
) -> Game:
    """Plays one game between functions, classes, objects or named bots, and writes nothing.

    With a logged game's seed it is that game. There are no forfeits: what a function raises reaches
    the caller, an illegal reply raises IllegalMoveError, and `move_time` is enforced only on
    scripts and programs, which have processes of their own.
    """
    seed, home = checks.seed("seed", seed), Path(checks.text("workspace", workspace))
    rules = find_variant(variant, home)
    with (
        open_bot(white, rules, home, move_time) as first,
        open_bot(black, rules, home, move_time) as second,
    ):
        loop = GameLoop(first.driver, second.driver)
        try:
            outcome = loop.play(Position.start(rules), (), seed)
        except Forfeit as forfeit:
            raise (first, second)[loop.side].error(forfeit, loop.position) from None
    return Game(
        id=1,
        variant=rules,
        white=first.player.name,
        black=second.player.name,
        result=outcome.result,
        termination=outcome.reason,
        moves=tuple(loop.moves),
        date=time.strftime("%Y.%m.%d"),
        seed=seed,
        white_time=first.driver.spent,
        black_time=second.driver.spent,
        time_control=TimeControl.of(move_time).tag,
        turn_comments=loop.comments(),
    )
