"""Bots that share a process with their referee: quicker, but with no hard deadline or guard."""

import io
import os
import sys
import threading
import traceback
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from time import perf_counter, process_time, sleep
from types import ModuleType
from typing import Any, ClassVar, NoReturn

from arena.players.names import BotObject
from arena.players.process.bot_process import BotLimits
from arena.players.process.captured_output import Output
from arena.players.process.working_copy import WorkingCopy
from arena.players.script.diagnosis import STACK_HEADING, last_place
from arena.players.script.loader import SCRIPT_PATH, search_path
from arena.players.script.pickled import as_module
from arena.players.script.runner import Playing, Script, end_fork, restore_globals, save_globals
from arena.players.seat import GRACE, Forfeit, GameStart, Seat
from arena.players.turn import TurnReply, TurnRequest
from arena.records.manifest import Player

_BEAT = 0.02


class _Capture(io.RawIOBase):
    def __init__(self, output: Output) -> None:
        self._output = output
        self.turn = 0

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._output.add(bytes(data), self.turn)
        return len(data)


class InProcessSeat(Seat):
    """Swaps in the script's own modules, folder, streams and random state for its turns.

    It therefore plays the same games as in a process of its own. The worker is not restored.
    """

    _active: ClassVar["InProcessSeat | None"] = None

    def __init__(self, player: Player, copy: WorkingCopy, limits: BotLimits) -> None:
        self._player = player
        copy.prepare()
        self._folder = copy.folder
        self._path = str(copy.folder / player.entry)
        self._pid = os.getpid()
        self._limits = limits
        self._output = Output(limits.output_bytes)
        self._capture = _Capture(self._output)
        self._stream = io.TextIOWrapper(
            io.BufferedWriter(self._capture), encoding="utf-8", errors="backslashreplace"
        )
        self._script: Script | None = None
        self._modules: dict[str, ModuleType] = {}
        self._module_count = 0
        self._current = str(copy.folder)
        self._generators = save_globals()

    def begin(self, start: GameStart) -> None:
        self._enter()
        self._start_turn(0)
        if self._script is None:
            sys.argv[1:] = []  # the runner's, which a script's own parser would choke on
            self._script = Script(self._folder, self._player.entry, self._player.options)
        vars(self).pop("_game", None)
        self._game = self._script.begin(start)
        self._told = 0

    def play(self, turn: TurnRequest) -> TurnReply:
        if self._limits.awake:
            self._limits.freeze_others()
        self._enter()
        news, self._told = turn.moves[self._told :], len(turn.moves)
        self._start_turn(len(turn.moves) + 1)
        watch = watchdog()
        try:
            move = self._game.choose(news, watch.start(turn.limit), turn.clock)
        except Forfeit as forfeit:
            forfeit.spent = min(turn.limit, watch.stop())
            raise
        finally:
            if os.getpid() != self._pid:
                end_fork()
        taken = watch.stop()
        if taken > turn.limit + GRACE:
            place = last_place(watch.stack, self._folder)
            reason = f"it did not reply within {turn.limit:.3g} s{place}"
            raise Forfeit("timeout", reason, turn.limit)
        return TurnReply(move, min(turn.limit, taken), self._game.notes.copy())

    def set_options(self, options: Mapping[str, str]) -> None:
        self._player = replace(self._player, options=dict(options))
        if self._script is not None:
            self._script.set_options(options)

    def take_output(self) -> str:
        self._start_turn(0)
        return self._output.take()

    def _start_turn(self, number: int) -> None:
        if not self._stream.closed:
            self._stream.flush()
        self._capture.turn = number

    def _enter(self) -> None:
        other = InProcessSeat._active
        if other is self:
            return
        if other is not None:
            other._leave()
        InProcessSeat._active = self
        self._outer_path = sys.path
        sys.path = search_path(self._folder)
        sys.modules.update(self._modules)
        self._module_count = len(sys.modules)
        sys.stdout = sys.stderr = self._stream
        os.chdir(self._current)
        os.environ[SCRIPT_PATH] = self._path
        restore_globals(self._generators)

    def _leave(self) -> None:
        self._generators = save_globals()
        self._current = os.getcwd()  # noqa: PTH109
        sys.path = self._outer_path
        if len(sys.modules) != self._module_count:
            loaded = list(sys.modules.items())
            self._modules = {name: module for name, module in loaded if self._owns(module)}
        for name in self._modules:
            sys.modules.pop(name, None)

    def _owns(self, module: object) -> bool:
        known = getattr(module, "__dict__", {})
        place = known.get("__file__") or known.get("__path__")
        return f"{self._folder}{os.sep}" in str(place)


class Watchdog:
    """Notices when the whole worker was stopped, and where a script is when its time runs out."""

    def __init__(self) -> None:
        self._deadline = float("inf")
        self._lock = threading.Lock()
        self._last = perf_counter(), process_time()
        self._began = self._stopped = 0.0
        self.stack = ""
        threading.Thread(target=self._watch, daemon=True).start()

    def start(self, limit: float) -> float:
        """Begins a turn in the calling thread, and returns its deadline."""
        with self._lock:
            self._began, self._stopped, self.stack = perf_counter(), 0.0, ""
            self._thread = threading.get_ident()
            self._deadline = self._began + limit
            return self._deadline

    def stop(self) -> float:
        """The seconds of the turn, less those in which the worker could not run."""
        self._deadline = float("inf")
        if perf_counter() - self._began > _BEAT:
            self._beat()
        return max(0.0, perf_counter() - self._began - self._stopped)

    def _watch(self) -> None:
        while True:
            sleep(_BEAT)
            self._beat()

    def _beat(self) -> None:
        """A late beat is a stop, unless the script computed meanwhile and so kept us waiting."""
        with self._lock:
            (then, computed), self._last = self._last, (perf_counter(), process_time())
            now = self._last[0]
            gap = now - max(then, self._began)
            self._stopped += max(0.0, gap - _BEAT - (self._last[1] - computed))
            if now - self._stopped > self._deadline and not self.stack:
                frames = traceback.walk_stack(sys._current_frames()[self._thread])
                self.stack = f"Stack {STACK_HEADING}" + "".join(
                    f'  File "{frame.f_code.co_filename}", line {line} in {frame.f_code.co_name}\n'
                    for frame, line in frames
                )


@cache
def watchdog() -> Watchdog:
    """One serves all the scripts of a worker, which take turns."""
    return Watchdog()


class _Unguarded(Playing):
    def _crash(self, error: BaseException) -> NoReturn:
        raise error


class CallerSeat(Seat):
    """What the bot raises reaches the caller, and its time is told to it but not enforced.

    Each seat has its own state of the global generators, and so plays as it would in a tournament.
    """

    _active: ClassVar["CallerSeat | None"] = None

    def __init__(self, bot: BotObject, options: Mapping[str, str]) -> None:
        self._playing = _Unguarded(as_module(bot), options)
        self._generators = save_globals()

    def begin(self, start: GameStart) -> None:
        self._take_over()
        self._game = self._playing.begin(start)
        self._told = 0

    def play(self, turn: TurnRequest) -> TurnReply:
        if self._take_over():
            restore_globals(self._generators)
        news, self._told = turn.moves[self._told :], len(turn.moves)
        began = perf_counter()
        move = self._game.choose(news, began + turn.limit, turn.clock)
        return TurnReply(move, perf_counter() - began, self._game.notes.copy())

    def _take_over(self) -> bool:
        """Whether another seat has had the generators meanwhile."""
        other, CallerSeat._active = CallerSeat._active, self
        if other is None or other is self:
            return False
        other._generators = save_globals()
        return hasattr(self, "_game")

    def close(self) -> None:
        if CallerSeat._active is self:
            CallerSeat._active = None
