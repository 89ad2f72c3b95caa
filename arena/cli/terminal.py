"""Single key presses from a terminal, and the signals that ask a command to end."""

import os
import re
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

from arena import system
from arena.system import ENDING_SIGNALS

_KEY = re.compile(rb"\x1b(?:\[[0-9;]*[ -~]|O[ -~])|.", re.DOTALL)
_UNFINISHED = re.compile(rb"\x1b(?:\[[0-9;]*|O)?\Z")
_SEQUENCES = {
    "up": ("[A", "OA"),
    "down": ("[B", "OB"),
    "right": ("[C", "OC"),
    "left": ("[D", "OD"),
    "home": ("[H", "OH", "[1~", "[7~"),
    "end": ("[F", "OF", "[4~", "[8~"),
    "page-up": ("[5~",),
    "page-down": ("[6~",),
    "escape": ("",),
}
_NAMES = {"\x1b" + code: name for name, codes in _SEQUENCES.items() for code in codes}
_NAMES |= {" ": "space", "\n": "enter", "\r": "enter", "\x7f": "backspace", "\x04": "escape"}
_PATIENCE = 0.25  # seconds
INTERRUPTED = 130


def on_terminal() -> bool:
    """Whether a person can both press keys and watch the screen being redrawn."""
    attached = all(stream and system.is_terminal(stream) for stream in (sys.stdin, sys.stdout))
    return attached and os.environ.get("TERM") not in ("dumb", "unknown")


@contextmanager
def key_presses() -> Iterator[Iterator[str]]:
    """Yields the keys, such as "q" or "left", and "" whenever none has come for a moment."""
    with system.raw_keys() as read:
        yield _read_keys(read)


def _read_keys(read: Callable[[float], bytes | None]) -> Iterator[str]:
    pending = b""
    while True:
        if (arrived := read(_PATIENCE)) is not None:
            if not arrived:
                return
            pending += arrived
            if _UNFINISHED.search(pending):  # a slow line may deliver a key in parts
                continue
        for key in _KEY.findall(pending) or [b""]:
            text = key.decode("latin-1")
            yield _NAMES.get(text, text)
        pending = b""


class Terminated(BaseException):
    """A signal that asks us to end has come. Its argument is the signal's number."""


def _terminate(number: int, _frame: FrameType | None) -> None:
    raise Terminated(number)


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """Raises Terminated inside the block, and then exits with 128 plus the signal's number."""
    handlers = {
        number: signal.signal(number, _terminate)
        for number in ENDING_SIGNALS
        if signal.getsignal(number) == signal.SIG_DFL  # nohup keeps its say
    }
    try:
        yield
    except Terminated as stop:
        sys.exit(128 + stop.args[0])
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
