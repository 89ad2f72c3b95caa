"""One game in the caller's process, of which nothing is stored."""

import os
import time
from pathlib import Path

from arena.players.entry.objects import AnyBot
from arena.players.guest import open_guest
from arena.players.seat import Forfeit, GameStart
from arena.records.game import UNSPECIFIED, Game, time_control
from arena.records.workspace import find_variant
from arena.tournament.game_loop import Turns
from arena.tournament.plan.request import TournamentOptions, draw_seed, text, whole
from mill_common.errors import UsageError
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
    settings = TournamentOptions(move_time=move_time).settings()
    seed = draw_seed() if seed is None else whole("seed", seed, 0, 2**64 - 1)
    home = Path(text("workspace", workspace))
    rules = find_variant(variant, home)
    if rules is UNSPECIFIED:
        raise UsageError("the unspecified variant has no board to play on")
    start = Position.start(rules)
    turns = Turns(start, (), settings)
    with (
        open_guest(white, rules, home) as first,
        open_guest(black, rules, home) as second,
    ):
        try:
            outcome = turns.play_from(GameStart(start, seed, 0), first.seat, second.seat)
        except Forfeit as forfeit:
            raise (first, second)[turns.side].error(forfeit, turns.position) from None
    return Game(
        id=1,
        variant=rules,
        white=first.name,
        black=second.name,
        result=outcome.result,
        termination=outcome.reason,
        moves=tuple(turns.moves),
        date=time.strftime("%Y.%m.%d"),
        seed=seed,
        white_time=turns.times[0],
        black_time=turns.times[1],
        time_control=time_control(settings.move_time, None, 0),
        turn_comments=turns.comments(),
    )
