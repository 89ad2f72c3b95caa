"""One game of a script, turn by turn. Compiled, as every turn pays for it."""

from collections.abc import Callable
from marshal import loads
from os import read, write
from typing import Any

from arena.players.script.context import Context
from arena.players.seat import Forfeit
from mill_common.words import escape_controls, shorten
from mill_engine.move import Move
from mill_engine.position import Position
from mill_engine.variant import packed

ALONE, SECOND, BY_NAME = range(3)  # how `choose_move` takes the context
_READ = 448  # bytes at a time; so few come from a much quicker allocator


class ScriptGame:
    """`crash` turns what the script raises into a Forfeit."""

    def __init__(
        self,
        function: Callable[..., Any],
        style: int,
        start: Position,
        context: Context,
        crash: Callable[[BaseException], Forfeit],
    ) -> None:
        self._function = function
        self._style = style
        self._position = start
        self._codec = packed(start.variant).codec
        self._context = context
        self._moves = context._moves
        self._crash = crash
        self.notes = context._notes  # those of the last turn

    def choose(self, news: list[str], deadline: float, clock: float | None) -> str:
        """The script's reply as text. `news` are the turns since it was last asked."""
        if self.notes:
            self.notes.clear()
        for text in news:
            code = self._codec.code(text)
            self._position = self._position._after(code)  # the referee has checked it
            self._moves.append(self._codec.move(code))
        try:
            if self._style == 0:  # ALONE
                reply = self._function(self._position)
            else:
                self._context._deadline = deadline
                self._context.clock = clock
                if self._style == SECOND:
                    reply = self._function(self._position, self._context)
                else:
                    reply = self._function(self._position, context=self._context)
        except BaseException as error:
            raise self._crash(error) from None
        if isinstance(reply, Move):
            move = reply
            return move._text
        if isinstance(reply, str):
            return escape_controls(shorten(str(reply).strip()))
        kind = "None" if reply is None else f"a value of type {type(reply).__name__}"
        raise Forfeit("illegal-move", f"choose_move returned {kind}, not a Move or its text")


def answer_turns(game: ScriptGame | None, requests: int, replies: int) -> Any:
    """Answers requests for a turn, and returns the first of another kind; None at their end."""
    data = b""
    while True:
        more = read(requests, len(data) + _READ)
        if not more:
            return None
        data = data + more if data else more
        try:
            request = loads(data)
        except EOFError:  # only a part has come
            continue
        if game is None or not isinstance(request, tuple):
            return request
        data = b""
        reply = "=" + game.choose(request[0], request[1], request[2])
        if game.notes:
            from json import dumps  # only now, for the sake of a quick start

            reply += "\t" + dumps(game.notes)
        write(replies, (reply + "\n").encode())
