"""A bot's processes on Linux and macOS, which are all that is below its guardian, and its pipes."""

import fcntl
import os
import select
import signal
import sys
import termios
from collections.abc import Iterable
from contextlib import suppress
from os import read, write

from arena.system.posix import machine
from arena.system.posix.fork_server import Guardian
from arena.system.posix.guardian import SHOW_STACK, send
from arena.system.process_tree import PIPE_BYTES, BaseProcessTree, Launch, Pipe, Poll, ProcessEnd

__all__ = ["poller", "read", "unread_bytes", "widen", "write"]
_FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP)


def widen(pipe: int) -> None:
    """Lets a pipe hold PIPE_BYTES, where the system allows it."""
    with suppress(OSError, AttributeError):
        fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PIPE_BYTES)


def poller(*pipes: int) -> Poll:
    waiting = select.poll()
    for pipe in pipes:
        waiting.register(pipe, select.POLLIN)
    return waiting.poll


def unread_bytes(pipe: int) -> int:
    """Of the end that is written to, Linux tells by one call and macOS by the other."""
    counted = int.from_bytes(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)), sys.byteorder)
    return counted or os.fstat(pipe).st_size


class ProcessTree(BaseProcessTree):
    def __init__(self, launch: Launch) -> None:
        self._stopped: list[int] = []
        self._between = 2 if launch.sandboxed else 0  # bubblewrap's processes above the bot's
        requests, self.requests = os.pipe()
        self.replies, replies = os.pipe()
        self.printed, printed = os.pipe()
        self._open = {self.requests, self.replies, self.printed}
        os.set_blocking(self.requests, False)
        widen(self.printed)
        try:
            self._guardian = Guardian(launch, [requests, replies, printed])
        finally:
            for theirs in (requests, replies, printed):
                os.close(theirs)

    def poller(self, *ours: Pipe) -> Poll:
        return poller(*ours)

    def pids(self) -> list[int]:
        return list(self._below())

    def _below(self) -> Iterable[int]:
        return machine.descendants(self._guardian.pid) if self._guardian.status() is None else ()

    def has_read_all(self) -> bool:
        return not unread_bytes(self.requests)

    def freeze(self) -> None:
        self._stopped = send(self._below(), signal.SIGSTOP)

    def thaw(self) -> None:
        send(self._stopped, signal.SIGCONT)
        self._stopped = []

    def show_stack(self) -> bool:
        pid = self._guardian.pid
        for _ in range(1 + self._between):
            if self._guardian.status() is not None or not (below := machine.children(pid)):
                return False
            pid = below[0]  # the eldest; the others are adopted
        send([pid], SHOW_STACK)
        return True

    def ending(self, seconds: float) -> ProcessEnd | None:
        if (status := self._guardian.status(seconds)) is None:
            return None
        number = -status if status < 0 else status - 128
        if number not in set(signal.Signals):
            return ProcessEnd.with_status(status)
        name = f"{signal.Signals(number).name} ({signal.strsignal(number)})"
        return ProcessEnd(f"was ended by {name}", number in _FROM_OUTSIDE)

    def close_requests(self) -> None:
        if self.requests in self._open:
            self._open.remove(self.requests)
            os.close(self.requests)

    def kill(self) -> None:
        self._guardian.end()

    def close(self) -> None:
        while self._open:
            os.close(self._open.pop())
