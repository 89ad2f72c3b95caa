"""A bot's process: its pipes, its hard deadline, its memory limit and its end."""

import json
import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from time import perf_counter
from typing import NoReturn, Protocol

from arena import system
from arena.players.process.captured_output import Output
from arena.players.process.channel import FIRST_LOOK, Channel
from arena.players.process.sandbox import Sandbox, child_settings
from arena.players.process.working_copy import WorkingCopy
from arena.players.seat import GRACE, Forfeit, RetryableForfeit, add_notes
from arena.players.turn import Notes, TurnReply
from arena.system import Times
from arena.system.process_tree import ProcessEnd
from mill_common.errors import ArenaError
from mill_engine.endings import FORFEITS

_WAKING = 0.005  # seconds by which a sleeper may wake late on a healthy machine
_TICK = 0.01  # the step in which a system reports computing time
MAX_PROCESSES = 256
_LOOK = 0.02  # seconds between looks at a thinking bot's time, memory and output
EXIT_TIME = 1.0  # seconds in which a bot may end by itself
_STACK_TIME = 0.5  # and in which a script that is out of time may show where it is
_OUR_START = 120
# Where a stack can be had only by an abort, what that adds is no fault of the script's.
_OF_THE_ABORT = re.compile(r"^(Fatal Python error: Aborted|Extension modules: .*)\n+", re.M)


class _Freezable(Protocol):
    def freeze(self) -> None: ...


@dataclass
class BotLimits:
    memory_mb: int
    start_time: float
    sandbox: Sandbox | None = None
    output_bytes: int = 64 * 1024  # what is kept of one game's output
    record_turns: bool = False
    record_scores: bool = False  # of a built-in bot's notes, that one alone
    writable: bool = False  # its own folder, in the sandbox
    check_every: float = 0.1  # seconds between checks of a bot whose turns are all quick
    awake: set[_Freezable] = field(default_factory=set)

    def freeze_others(self, but: _Freezable | None = None) -> None:
        """Stops every other bot with all its threads and children, until it is asked again."""
        for process in self.awake - {but}:
            process.freeze()


class Stopwatch:
    """Charges the time on the wall, less what the machine's load took from the bot.

    Two things are excused: time in which the bot was ready to run but had no core, and time in
    which the referee itself was held up, as in a suspended machine. The bot always pays for as
    long as it computed, so that it gains nothing by making load of its own.
    """

    def __init__(self, began: float, times: Times) -> None:
        self._began = began
        self._first = times
        self._stalled = 0.0

    def charge(self, now: float, expected: float, times: Times) -> float:
        """The seconds to charge so far. The referee meant to look again at `expected`."""
        self._stalled += max(0.0, now - expected - _WAKING)
        elapsed = now - self._began
        excused = max(self._stalled, min(times.queueing - self._first.queueing, 0.75 * elapsed))
        computed = times.computing - self._first.computing - _TICK
        return min(elapsed, max(elapsed - excused, computed))


class BotProcess(Channel):
    """With no `command` it hosts a script. After a Forfeit from here, the process is gone."""

    def __init__(
        self, copy: WorkingCopy, command: Sequence[str], limits: BotLimits, output: Output
    ) -> None:
        self._limits = limits
        self._output = output
        self._is_script = not command
        self._copy = copy
        self._exit_by = 0.0  # when it must be gone, once it is dismissed
        self._overdue = False
        self._ending: ProcessEnd | None = None
        self.alive = True
        self.doing = "start"  # for the message of a timeout
        self.used = False  # it has played an earlier game
        self._tree = system.ProcessTree(self._launch(command))
        super().__init__(self._tree)
        self._poll_printed = self._tree.poller(self._printed)
        limits.awake.add(self)

    def _launch(self, command: Sequence[str]) -> system.Launch:
        folder, sandbox = self._copy.folder, self._limits.sandbox

        def sandboxed(hosting: Sequence[str]) -> list[str]:
            assert sandbox is not None
            host = [sys.executable, "-P", "-m", "arena.players.script.host", *hosting]
            return sandbox.wrap(command or host, folder, self._limits.writable)

        temporary = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(self._copy.temporary))
        return system.Launch(
            guardian="arena.players.process.guardian",
            command=command,
            arguments=[str(self._limits.memory_mb)],
            folder=folder,
            environment=os.environ | child_settings() | temporary,
            sandboxed=sandboxed if sandbox else None,
        )

    def await_start(self) -> None:
        """Returns when the bot's own code is about to run. Until then a failure is ours."""
        self.start_clock(_OUR_START, 0)
        try:
            self.read_line()
        except RetryableForfeit:
            raise
        except Forfeit as failure:
            said = self._output.take().strip()
            raise ArenaError(f"cannot make a process for a bot: {failure}\n{said}") from None

    def run_to_end(self, seconds: float) -> None:
        """For a program that is told nothing. Raises Forfeit unless it ends well in that time."""
        try:
            self.await_start()
            self._tree.close_requests()
            self.doing = "finish"
            self.start_clock(seconds, 0)
            while True:
                self._output.add((self.read_line() or b"") + b"\n", 0)
        except Forfeit:
            if self._ending != ProcessEnd.with_status(0):
                raise
        finally:
            self.close()

    def _supervise(self, now: float) -> None:
        self._limits.freeze_others(but=self)
        printing = self.collect_output()
        self._measure(now)
        left = self.limit - self.spent
        if left <= 0 and self._overdue:
            if self._is_script:
                self._show_stack()
            self.spent = self.limit
            self._fail(Forfeit("timeout", f"it did not {self.doing} within {self.limit:.3g} s"))
        self._overdue = left <= 0
        pause = GRACE if self._overdue else min(left, FIRST_LOOK if printing else _LOOK)
        self._next_look = perf_counter() + pause

    def _measure(self, now: float) -> None:
        pids = self._tree.pids()
        if len(pids) > MAX_PROCESSES:
            self._overdraw(f"it ran more than {MAX_PROCESSES} processes")
        if system.exceeds(pids, self._limits.memory_mb << 20):
            self._overdraw(f"it used more than {self._limits.memory_mb:,} MB of memory")
        if self._copy.fills_the_disk(pids):
            self._overdraw("it filled the disk of the temporary folder")
        self._next_memory_check = now + self._limits.check_every
        times = system.times(pids)
        if not self._measured:
            self._measured = True
            self._overdue = False
            self._watch = Stopwatch(self._began, times)
        self.spent = self._watch.charge(now, self._next_look, times)

    def _overdraw(self, reason: str) -> NoReturn:
        """What a used process holds may be left from earlier games; a new one will tell."""
        self._fail((RetryableForfeit if self.used else Forfeit)("crash", reason))

    def _show_stack(self) -> None:
        self.collect_output()
        kept, self._output = self._output, Output()
        if self._tree.show_stack():
            self._await_end(perf_counter() + _STACK_TIME)
        self.collect_output()
        shown, self._output = self._output.of_turn(self.turn), kept
        kept.add(_OF_THE_ABORT.sub("", shown).encode(), self.turn)

    def _await_end(self, until: float) -> bool:
        """Whether it ended by then, with all that it started."""
        while (left := until - perf_counter()) > 0:
            self.collect_output()
            if self._poll_replies(int(1000 * min(left, _LOOK)) + 1):
                if not (data := system.read_pipe(self._replies, system.PIPE_BYTES)):
                    return True
                self._output.add(data, self.turn)
        return self._tree.ending(0) is not None

    def awaits_input(self) -> bool:
        """Whether the bot has read all that it was sent, and has gone to sleep."""
        return self._tree.has_read_all() and system.is_asleep(self._tree.pids())

    def held_bytes(self) -> int:
        """The memory that ending it would free."""
        return system.held_bytes(self._tree.pids()) if self.alive else 0

    def freeze(self) -> None:
        if not self._computes_off_turn:
            self._computes_off_turn = system.has_busy_thread(self._tree.pids())
        self._tree.freeze()
        self._frozen = True
        self._limits.awake.discard(self)

    def thaw(self) -> None:
        self._tree.thaw()
        self._frozen = False
        self._limits.awake.add(self)

    def collect_output(self) -> bool:
        """Empties the pipe that the bot prints to. Returns whether it held anything."""
        if not (self.alive and self._poll_printed(0)):
            return False
        data = system.read_pipe(self._printed, system.PIPE_BYTES)
        self._output.add(data, self.turn)
        return bool(data)

    def tell(self, text: str) -> None:
        self.send(text.encode())

    def read_reply(self, reply: str) -> TurnReply:
        move, _, noted = reply[1:].partition("\t")
        notes: Notes = {}
        if not reply.startswith("="):
            self.refuse(reply)
        with suppress(ValueError, AttributeError, RecursionError):  # only if it forges them
            add_notes(notes, json.loads(noted))
        return TurnReply(move, self.spent, notes)

    def refuse(self, reply: str) -> NoReturn:
        """Raises the forfeit that a script's host has reported."""
        termination, _, reason = reply[1:].partition(" ")
        if termination not in FORFEITS:
            self._fail(Forfeit("crash", "it wrote into its connection to the referee"))
        if reason.startswith("MemoryError"):
            self._overdraw(reason)
        if reason.startswith("SystemExit"):
            self.close()
        raise Forfeit(termination, reason, self.spent)

    def _ended(self) -> NoReturn:
        self._fail(self._why_it_ended())

    def _why_it_ended(self) -> Forfeit:
        self.spent = min(self.limit, perf_counter() - self._began)
        ending = self._ending = self._tree.ending(5)
        if ending is None:
            return Forfeit("crash", "it closed its connection to the referee")
        return (RetryableForfeit if ending.from_outside else Forfeit)(
            "crash", f"its process {ending.how}"
        )

    def _fail(self, forfeit: Forfeit) -> NoReturn:
        self.close()
        forfeit.spent = self.spent
        raise forfeit

    def dismiss(self, farewell: bytes = b"") -> None:
        """Closes the bot's input, which is its sign to end."""
        if self.alive and not self._exit_by:
            self._exit_by = perf_counter() + EXIT_TIME
            self.thaw()
            with suppress(OSError):
                system.write_pipe(self._requests, farewell)
            self._tree.close_requests()

    def await_exit(self) -> bool:
        """Dismisses the bot. Returns whether it ended in its time."""
        self.dismiss()
        return self._await_end(self._exit_by)

    def close(self) -> None:
        """Returns once the bot and all that it started are gone."""
        if not self.alive:
            return
        self._limits.awake.discard(self)
        self._tree.kill()
        self._output.add(b"".join(line + b"\n" for line in self._lines) + self._partial, self.turn)
        self.collect_output()
        self.alive = False
        self._tree.close()
