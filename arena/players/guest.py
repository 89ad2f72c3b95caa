"""Any bot, seated for a caller who asks it for moves outside a tournament."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from arena.players.entry.entrants import Entrant, resolve
from arena.players.entry.objects import AnyBot, describe, is_object
from arena.players.process.limits import BotLimits
from arena.players.script.seeding import kept_globals
from arena.players.seat import Forfeit, GameStart, Seat
from arena.players.seats.builtin import BuiltinSeat
from arena.players.seats.caller import CallerSeat
from arena.players.seats.roster import Roster, check_can_play
from arena.players.turn import TurnRequest
from arena.records.manifest import Player, Settings
from mill_common.errors import ArenaError, InputError, UsageError
from mill_common.words import shorten
from mill_engine.color import Color
from mill_engine.errors import IllegalMoveError
from mill_engine.move import Move
from mill_engine.position import Position
from mill_engine.variant import Variant

_SHOWN_LINES = 12


class Guest:
    """A bot's fault is an error here, as there is no tournament that must go on."""

    def __init__(self, player: Player, seat: Seat, move_time: float) -> None:
        self.player = player
        self.name = player.name
        self.seat = seat
        self._move_time = move_time

    def choose(self, position: Position, seed: int = 0) -> Move:
        """The bot's legal move in a new game that starts from the position."""
        try:
            self.seat.take_output()
            self.seat.begin(GameStart(position, seed, int(position.turn is Color.BLACK)))
            reply = self.seat.play(TurnRequest(position, [], self._move_time)).move
            try:
                position.play(reply)
            except InputError as error:
                raise Forfeit("illegal-move", str(error)) from None
        except Forfeit as forfeit:
            raise self.error(forfeit, position) from None
        return Move.parse(reply)

    def error(self, forfeit: Forfeit, position: Position) -> ArenaError:
        kind = IllegalMoveError if forfeit.termination == "illegal-move" else ArenaError
        printed = self.seat.take_output().rstrip().splitlines()[-_SHOWN_LINES:]
        return kind("\n    ".join([f'{self.name} failed in "{position}": {forfeit}', *printed]))


@contextmanager
def open_guest(
    bot: AnyBot | Entrant, variant: Variant, workspace: Path = Path(), move_time: float = 1.0
) -> Iterator[Guest]:
    """A function, an object or a built-in bot plays in this process; any other in its own."""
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
                    f"a bot is a name, a path, a function or a class, not {shorten(repr(bot))}"
                )
            player, seat = bot.player, _seat(bot, variant, stack)
        yield Guest(player, seat, move_time)


def _seat(entrant: Entrant, variant: Variant, stack: ExitStack) -> Seat:
    player, settings = entrant.player, Settings()
    if player.kind == "builtin":
        limits = BotLimits(settings.memory_mb, settings.start_time)
        seat = BuiltinSeat(player.base_name, player.options, limits)
        seat.policy(variant)
        return seat
    check_can_play(player, [variant])
    return own_seat(entrant, settings, stack)


def own_seat(entrant: Entrant, settings: Settings, stack: ExitStack) -> Seat:
    """A script or a program in a process of its own, which ends with the stack."""
    player = entrant.player
    scratch = Path(stack.enter_context(TemporaryDirectory(prefix="mill-arena-")))
    (scratch / player.version).write_bytes(entrant.bundle.pack())
    return stack.enter_context(closing(Roster(settings, scratch))).seat(player)
