"""Any bot, seated for a caller who asks it for moves outside a tournament."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from arena.players.driver import Driver
from arena.players.entrants import Entrant
from arena.players.lookup import resolve
from arena.players.names import AnyBot, describe, is_object
from arena.players.process.bot_process import BotLimits
from arena.players.script.runner import kept_globals
from arena.players.seat import Forfeit, Seat, with_last_lines
from arena.players.seats.builtin import BuiltinSeat
from arena.players.seats.in_process import CallerSeat
from arena.players.seats.roster import Roster, check_can_play
from arena.records.manifest import Player, Settings
from arena.records.time_control import TimeControl
from mill_common import checks
from mill_common.errors import ArenaError, UsageError
from mill_engine.color import Color
from mill_engine.errors import IllegalMoveError
from mill_engine.move import Move
from mill_engine.position import Position
from mill_engine.variant import Variant


class StandaloneBot:
    """A bot's fault is an error here, as there is no tournament that must go on."""

    def __init__(self, player: Player, driver: Driver) -> None:
        self.player = player
        self.driver = driver

    def choose(self, position: Position, seed: int = 0) -> Move:
        """The bot's legal move in a new game that starts from the position."""
        try:
            self.driver.seat.take_output()
            self.driver.begin(position, seed, int(position.turn is Color.BLACK))
            self.driver.ask(position, [])
        except Forfeit as forfeit:
            raise self.error(forfeit, position) from None
        return Move.parse(self.driver.move)

    def error(self, forfeit: Forfeit, position: Position) -> ArenaError:
        kind = IllegalMoveError if forfeit.termination == "illegal-move" else ArenaError
        failure = f'{self.player.name} failed in "{position}": {forfeit}'
        return kind(with_last_lines(failure, self.driver.seat.take_output()))


@contextmanager
def open_bot(
    bot: AnyBot | Entrant,
    variant: Variant,
    workspace: Path = Path(),
    move_time: float | None = None,
    sandbox: bool = False,
) -> Iterator[StandaloneBot]:
    """A function, an object or a built-in bot plays in this process; any other in its own."""
    settings = Settings(time=TimeControl.of(move_time), sandbox=sandbox)
    with ExitStack() as stack:
        seat: Seat
        if is_object(bot):
            name, options = describe(bot)
            player = Player(label=name, name=name, version="", kind="script", options=options)
            stack.enter_context(kept_globals())
            seat = stack.enter_context(closing(CallerSeat(bot, options)))
        else:
            if isinstance(bot, str | os.PathLike):
                bot = resolve(os.fspath(bot), workspace)
            if not isinstance(bot, Entrant):
                raise UsageError(
                    f"a bot is a name, a path, a function or a class, not {checks.shown(bot)}"
                )
            check_can_play(bot.player, [variant])
            player, seat = bot.player, own_seat(bot, settings, stack, workspace)
        yield StandaloneBot(player, Driver(seat, settings.time_for(player)))


def own_seat(entrant: Entrant, settings: Settings, stack: ExitStack, *private: Path) -> Seat:
    """A seat that ends with the stack. `private` is what a sandbox must hide."""
    player = entrant.player
    if player.kind == "builtin":
        limits = BotLimits(settings.memory_mb, settings.start_time)
        return BuiltinSeat(player.base_name, player.options, limits)
    scratch = Path(stack.enter_context(TemporaryDirectory(prefix="mill-arena-")))
    (scratch / player.version).write_bytes(entrant.bundle.pack())
    return stack.enter_context(closing(Roster(settings, scratch, private))).seat(player)
