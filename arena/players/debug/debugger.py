"""Hands over to a debugger: an editor's, the one that PYTHONBREAKPOINT names, or pdb."""

import bdb
import os
import pdb
import sys
from collections.abc import Callable
from importlib import import_module
from types import FrameType, TracebackType
from typing import Any

from arena.players.script.loader import OUR_PACKAGES

_OURS = (*OUR_PACKAGES, "importlib")
_DEBUGGERS = ("bdb", "pdb")


def is_attached() -> bool:
    """Whether this process runs under a debugger already. PyCharm and VS Code both use pydevd."""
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
        breakpoint()
        return choose_move(position, *more, **named)
    debugger = _Pdb(nosigint=True)
    reply = debugger.runcall(choose_move, position, *more, **named)
    if debugger.was_quit:
        raise bdb.BdbQuit
    return reply


def post_mortem(traceback: TracebackType) -> None:
    try:
        module = import_module(named_debugger() or "pdb")
    except ImportError:
        module = pdb
    getattr(module, "post_mortem", pdb.post_mortem)(traceback)


def is_quit(error: BaseException) -> bool:
    """Whether the user has left the debugger. From Python 3.14 on, that may be an exit."""
    frames = _links(error.__traceback__)
    from_debugger = bool(frames) and _package(frames[-1].tb_frame) in _DEBUGGERS
    return isinstance(error, bdb.BdbQuit) or (isinstance(error, SystemExit) and from_debugger)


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
