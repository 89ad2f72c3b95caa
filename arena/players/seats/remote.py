"""Seats whose bot has a process of its own, and the one among them that runs a script."""

import json
from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from marshal import dumps
from pathlib import Path
from typing import Any, NoReturn

from arena.players.process.bot_process import BotLimits, BotProcess
from arena.players.process.building import build
from arena.players.process.captured_output import Output
from arena.players.process.sandbox import BOT_FOLDER
from arena.players.process.working_copy import WorkingCopy
from arena.players.script.diagnosis import last_place, own_part
from arena.players.script.options import Option
from arena.players.seat import Forfeit, GameStart, RetryableForfeit, Seat
from arena.players.turn import Notes, TurnReply, TurnRequest
from arena.records.manifest import Player
from mill_common.words import escape_controls
from mill_engine.position import Position

_NO_SPACE = ("No space left on device", "ENOSPC", "Disk quota exceeded")


class RemoteSeat(Seat):
    """Starts the process when it is needed, and again after it has ended."""

    farewell = b""  # the last line that it is sent

    def __init__(self, player: Player, copy: WorkingCopy, limits: BotLimits) -> None:
        self.player = player
        self.output = Output(limits.output_bytes)
        self._copy = copy
        self._limits = limits
        self._process: BotProcess | None = None
        self._ends_itself = True  # so far, it has ended when its input was closed

    @abstractmethod
    def greet(self, process: BotProcess) -> None:
        """Brings a new process to the point where it can begin a game."""

    @abstractmethod
    def announce(self, process: BotProcess, start: GameStart) -> None:
        """Begins a game."""

    def begin(self, start: GameStart) -> None:
        if self._process is not None and self._process.alive:
            self._process.used = True
            try:
                return self._begin_in(self._process, start)
            except Forfeit as forfeit:
                if self._process.alive or forfeit.termination == "timeout":
                    self._lose(forfeit)
                self.start_afresh()  # what ended it between games is no part of this one
        player = self.player
        self._copy.prepare(
            build(player, self._copy, self._limits, self.output) if player.build else None
        )
        self._process = BotProcess(self._copy, self.player.command, self._limits, self.output)
        try:
            self._process.await_start()
            return self._begin_in(self._process, start)
        except Forfeit as forfeit:
            self._process.close()
            self._lose(forfeit)

    def _begin_in(self, process: BotProcess, start: GameStart) -> None:
        process.doing = "get ready"
        process.start_clock(self._limits.start_time, 0)
        if not process.used:
            self.greet(process)
        self.announce(process, start)
        process.doing = "reply"
        process.stop_clock()

    def _lose(self, forfeit: Forfeit) -> NoReturn:
        """Raises the forfeit, once nothing that it left half done can spoil the next game."""
        process = self._process
        assert process is not None
        process.collect_output()
        printed = self.output.of_turn(process.turn)
        no_space = any(words in printed for words in _NO_SPACE)
        if no_space or self._copy.is_changed():
            self.start_afresh()
        kind = RetryableForfeit if no_space else type(forfeit)
        raise kind(forfeit.termination, f"{forfeit}{self._place(printed)}", forfeit.spent) from None

    def _place(self, printed: str) -> str:
        """Where the bot was when it failed, if its last output tells."""
        return ""

    def start_afresh(self) -> None:
        """Ends the bot at once, and forgets all that it wrote."""
        if self._process is not None:
            self._process.close()
        self._copy.discard()

    def take_output(self) -> str:
        if self._process is not None:
            self._process.collect_output()
        return self.output.take()

    def held_bytes(self) -> int:
        return self._process.held_bytes() if self._process else 0

    def dismiss(self) -> None:
        if self._process is not None:
            self._process.dismiss(self.farewell)

    def close(self) -> None:
        if self._process is None or not self._process.alive:
            return
        self.dismiss()
        self._ends_itself = self._ends_itself and self._process.await_exit()
        self._process.close()
        if not self._ends_itself and self._copy.is_changed():
            self._copy.discard()
        self.output.take()  # its last words belong to no game


class ProgramSeat(RemoteSeat):
    """A program, with which a turn may take many lines."""

    listener: Callable[[str], None] | None = None  # gets each line, after `>` or `<`

    def tell(self, process: BotProcess, text: str) -> None:
        if self.listener:
            for line in text.splitlines():
                self.listener(f"> {line}")
        process.tell(text)

    def hear(self, process: BotProcess, until: float) -> bytes | None:
        line = process.read_line(until)
        if self.listener and line is not None:
            self.listener(f"< {line.decode(errors='replace').rstrip()}")
        return line

    def keep(self, process: BotProcess, line: bytes) -> None:
        """Adds a line that was heard to the program's output, which a listener has had."""
        if not self.listener:
            self.output.add(line + b"\n", process.turn)

    @abstractmethod
    def ask(self, process: BotProcess, turn: TurnRequest, deadline: float, notes: Notes) -> str:
        """Gets one turn's move, and fills in its notes."""

    def play(self, turn: TurnRequest) -> TurnReply:
        process = self._process
        assert process is not None
        notes: Notes = {}
        try:
            deadline = process.start_clock(turn.limit, len(turn.moves) + 1)
            try:
                move = self.ask(process, turn, deadline, notes)
            finally:
                if process.alive:
                    process.stop_clock()
        except Forfeit as forfeit:
            forfeit.spent = process.spent
            self._lose(forfeit)
        return TurnReply(move, process.spent, notes)


class ScriptSeat(RemoteSeat):
    """Talks to `arena.players.script.host`, which describes the messages."""

    def greet(self, process: BotProcess) -> None:
        self._variants: dict[str, tuple[int, Position]] = {}  # its number, and its own start
        self._told_options = self.player.options
        self._request(process, ["load", self.player.entry, self.player.options])

    def set_options(self, options: Mapping[str, str]) -> None:
        self.player = replace(self.player, options=dict(options))

    def declared(self) -> dict[str, Option]:
        """The options that the script declares. Ask once a game has begun."""
        assert self._process is not None
        self._process.start_clock(self._limits.start_time, 0)
        found = json.loads(self._request(self._process, ["declared"]))
        self._process.stop_clock()
        return {name: Option(**fields) for name, fields in found.items()}

    def announce(self, process: BotProcess, start: GameStart) -> None:
        if self._told_options is not self.player.options:
            self._told_options = self.player.options
            self._request(process, ["options", self.player.options])
        variant = start.position.variant
        if variant.name not in self._variants:
            self._request(process, ["variant", variant.to_dict()])
            self._variants[variant.name] = len(self._variants), Position.start(variant)
        number, usual = self._variants[variant.name]
        is_usual = start.position == usual and start.position.quiet_turns == usual.quiet_turns
        process.told = 0
        self._request(
            process, ["game", number, "" if is_usual else str(start.position), *start[1:]]
        )

    def play(self, turn: TurnRequest) -> TurnReply:
        assert self._process is not None
        try:
            return self._process.ask_script(turn)
        except Forfeit as forfeit:
            self._lose(forfeit)

    def take_output(self) -> str:
        text = super().take_output()
        return text and own_part(text, self._home())

    def _place(self, printed: str) -> str:
        return escape_controls(last_place(printed, self._home())[:300])

    def _home(self) -> Path | str:
        """Its folder, as the script sees it."""
        return BOT_FOLDER if self._limits.sandbox else self._copy.folder

    def _request(self, process: BotProcess, request: list[Any]) -> str:
        process.send(dumps(request))
        reply = (process.read_line() or b"").decode(errors="replace")
        word, _, answer = reply.partition(" ")
        if word != "ok":
            process.refuse(reply)
        return answer
