"""Runs a debugged script's process on the user's terminal, and notices how it dies.

That process starts with a bot's environment, since the order of a set depends on it.
"""

import faulthandler
import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from arena import system
from arena.players.debug.case import Case
from arena.players.process.sandbox import child_settings
from arena.players.script.diagnosis import frames_before_ours

_LOOK = 0.05  # seconds between looks at its memory
_DONE = "done"


class Death(NamedTuple):
    """An end of the process that it could not report itself."""

    turn: int
    termination: str
    reason: str
    stack: list[str]


class Trail:
    """What the script's process leaves in a folder, so that its parent can tell where it died."""

    def __init__(self, folder: Path) -> None:
        self._turn = folder / "turn"
        self._stack = folder / "stack"

    def open(self) -> None:
        self._stream = self._stack.open("w", encoding="utf-8")
        faulthandler.enable(self._stream, all_threads=False)

    def start_turn(self, number: int, most_seconds: float | None) -> None:
        """After `most_seconds` the process ends, even inside compiled code."""
        self._turn.write_text(str(number), encoding="utf-8")
        if most_seconds is not None:
            faulthandler.dump_traceback_later(most_seconds, file=self._stream, exit=True)

    def end_turn(self) -> None:
        faulthandler.cancel_dump_traceback_later()

    def close(self) -> None:
        self._turn.write_text(_DONE, encoding="utf-8")

    def death(self, status: int, reason: str) -> Death | None:
        turn = self._turn.read_text(encoding="utf-8") if self._turn.exists() else _DONE
        if turn == _DONE:
            return None
        text = self._stack.read_text(encoding="utf-8")
        stack = frames_before_ours(text, Path.cwd())
        if text.startswith("Timeout"):
            return Death(int(turn or 0), "timeout", "it did not answer in its time", stack)
        return Death(int(turn or 0), "crash", reason or _ending(status), stack)


def _ending(status: int) -> str:
    if -status in set(signal.Signals):
        return f"its process was ended by {signal.Signals(-status).name}"
    return f"its process ended with exit status {status if status < 256 else hex(status)}"


def supervise(command: Sequence[str], case: Case, trail: Trail) -> tuple[int, Death | None]:
    """The process's exit status. Memory is limited only for a bot that lost by it."""
    megabytes = case.settings.memory_mb
    is_limited = case.forfeited and "memory" in case.game.comment.lower()
    reason = ""
    tree: set[psutil.Process] = set()
    with subprocess.Popen(command, env=os.environ | child_settings()) as child:
        try:
            tree.add(root := psutil.Process(child.pid))
            while child.poll() is None and not reason:
                # Ctrl-C is for the child, which gets it too.
                with suppress(KeyboardInterrupt, subprocess.TimeoutExpired, psutil.Error):
                    living = [root, *root.children(recursive=True)]
                    tree.update(living)
                    if is_limited and system.exceeds([one.pid for one in living], megabytes << 20):
                        reason = f"it used more than {megabytes:,} MB of memory"
                    child.wait(_LOOK)
        finally:
            for process in tree:
                with suppress(psutil.Error):
                    process.kill()
    return child.returncode, trail.death(child.returncode, reason)
