"""Runs a script in this very process, with no deadline, and hands over to a debugger.

That is an editor's, the one that PYTHONBREAKPOINT names, or pdb.
"""

import bdb
import inspect
import os
import pdb
import sys
import time
from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path
from types import FrameType, TracebackType
from typing import Any

from arena.players.debug.case import show_as
from arena.players.script import OUR_PACKAGES
from arena.players.script.context import Context
from arena.players.script.loader import search_path
from arena.players.script.runner import Script, end_fork
from arena.players.seat import Forfeit, GameStart, Seat
from arena.players.turn import TurnReply, TurnRequest
from arena.records.manifest import Player

_OURS = (*OUR_PACKAGES, "importlib")
_DEBUGGERS = ("bdb", "pdb")
_PAUSE = 0.5  # seconds without computing that show a stop in the debugger


def is_attached() -> bool:
    """Whether this process runs under a debugger already. PyCharm and VS Code both use pydevd."""
    if sys.version_info >= (3, 14) and sys.monitoring.get_tool(sys.monitoring.DEBUGGER_ID):
        return True  # as under `python -m pdb`, which sets no trace function there
    return "pydevd" in sys.modules or isinstance(getattr(sys.gettrace(), "__self__", 0), bdb.Bdb)


def is_wanted() -> bool:
    return os.environ.get("PYTHONBREAKPOINT") != "0"


def named_debugger() -> str:
    """The module of the user's own choice, if any."""
    return os.environ.get("PYTHONBREAKPOINT", "").rpartition(".")[0]


class _Pdb(pdb.Pdb):
    was_quit = False

    def set_quit(self) -> None:
        self.was_quit = True
        super().set_quit()


def step_into(choose_move: Callable[..., Any], position: object, *more: Any, **named: Any) -> Any:
    """Calls the bot, and stops before its first line."""
    if is_attached() or named_debugger():
        sys.setprofile(_stopper(choose_move))
        try:
            return choose_move(position, *more, **named)
        finally:
            sys.setprofile(None)
    debugger = _Pdb(nosigint=True)
    reply = debugger.runcall(choose_move, position, *more, **named)
    if debugger.was_quit:
        raise bdb.BdbQuit
    return reply


def _stopper(choose_move: Callable[..., Any]) -> Callable[[FrameType, str, object], None]:
    """A profile function that calls the debugger once the bot's frame exists.

    An editor skips a stop in an installed package such as ours. No debugger traces a profile
    function, so the next line that it sees is the bot's first.
    """
    code = getattr(inspect.unwrap(getattr(choose_move, "func", choose_move)), "__code__", None)

    def stop(frame: FrameType, event: str, _: object) -> None:
        if event != "call" or code not in (None, frame.f_code):
            return
        sys.setprofile(None)
        if _has_editor():  # its breakpoint() would wait for the next line of this very function
            sys.modules["pydevd"].settrace(stop_at_frame=frame, trace_only_current_thread=True)
        else:
            breakpoint()

    return stop


def _has_editor() -> bool:
    """Whether an editor is connected, and pydevd is not merely imported."""
    if debugpy := sys.modules.get("debugpy"):
        return bool(debugpy.is_client_connected())
    return "pydevd" in sys.modules and sys.modules["pydevd"].get_global_debugger() is not None


def post_mortem(traceback: TracebackType) -> None:
    try:
        module = import_module(named_debugger() or "pdb")
    except ImportError:
        module = pdb
    getattr(module, "post_mortem", pdb.post_mortem)(traceback)


def own_traceback(error: BaseException) -> TracebackType | None:
    """The traceback without our frames before and after the bot's, where a debugger would stop."""
    own = None
    for link in reversed(_links(error.__traceback__)):
        if _package(link.tb_frame) not in _OURS + _DEBUGGERS:
            own = TracebackType(own, link.tb_frame, link.tb_lasti, link.tb_lineno)
    return own


def own_frames(frame: FrameType | None) -> list[FrameType]:
    """The bot's part of a stack, innermost first; nothing while a debugger has stopped it."""
    frames = []
    while frame is not None and _package(frame) != "arena":
        frames.append(frame)
        frame = frame.f_back
    if any(_package(one) in _DEBUGGERS for one in frames):
        return []
    return [one for one in frames if _package(one) not in _OURS]


def _links(traceback: TracebackType | None) -> list[TracebackType]:
    links = []
    while traceback is not None:
        links.append(traceback)
        traceback = traceback.tb_next
    return links


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


class Raised(Forfeit):
    """The script's own exception, with its frames still alive."""

    def __init__(self, error: BaseException) -> None:
        super().__init__("crash", type(error).__name__)
        self.error = error


def _idle_seconds() -> float:
    """A clock that runs only while this process does not compute."""
    return time.perf_counter() - time.process_time()


class _PatientContext(Context):
    """Its time runs as in the game, but stands still while a person sits in the debugger."""

    def start_turn(self) -> None:
        self._idle = _idle_seconds()

    @property
    def seconds_left(self) -> float:
        before, self._idle = self._idle, _idle_seconds()
        if self._idle - before > _PAUSE and (os.isatty(0) or is_attached()):
            self._deadline += self._idle - before
        return super().seconds_left


class _DebuggedScript(Script):
    stops = False  # at the start of the next turn

    def _new_context(self, start: GameStart, own_seed: int) -> Context:
        self._patient = _PatientContext(self._options, start, own_seed)
        return self._patient

    def _wrapped(self, choose: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **named: Any) -> Any:
            self._patient.start_turn()
            if self.stops:
                return step_into(choose, *arguments, **named)
            return choose(*arguments, **named)

        return call

    def _crash(self, error: BaseException) -> Forfeit:
        if os.getpid() != self._pid:
            end_fork(error)
        return Raised(error)


class ForegroundSeat(Seat):
    """Takes over the process: its folder, its import path and its `__main__`."""

    def __init__(self, player: Player, copy: Path, real: Mapping[str, str], stop: int | None):
        self._player = player
        self._copy = copy
        self._real = real
        self._stop = stop
        self._told = 0

    def begin(self, start: GameStart) -> None:
        os.chdir(self._copy)
        sys.path[:] = search_path(self._copy)
        sys.argv[1:] = []
        show_as(self._copy, self._real)
        self._script = _DebuggedScript(self._copy, self._player.entry, self._player.options)
        self._game = self._script.begin(start)

    def play(self, turn: TurnRequest) -> TurnReply:
        news, self._told = turn.moves[self._told :], len(turn.moves)
        self._script.stops = self._stop == len(turn.moves) + 1
        pid, began = os.getpid(), time.perf_counter()
        move = self._game.choose(news, began + turn.limit, turn.clock)
        if os.getpid() != pid:
            end_fork()
        return TurnReply(
            move, min(turn.limit, time.perf_counter() - began), self._game.notes.copy()
        )
