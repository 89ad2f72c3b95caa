"""A debugged script's part of `arena bot debug`. As a program, it is that script's process."""

import atexit
import os
import pickle
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path

import click

from arena.cli.main import INTERRUPTED
from arena.cli.terminal.output import note, say
from arena.cli.terminal.streams import prepare_streams
from arena.cli.views.debug import (
    departures,
    fault_verdict,
    plain_verdict,
    play_again,
    show_position,
)
from arena.players.debug import debugger
from arena.players.debug.case import Case
from arena.players.debug.foreground import ForegroundSeat, Raised
from arena.players.debug.rerun import Rerun
from arena.players.debug.supervisor import Trail
from arena.players.seat import GRACE, Forfeit
from arena.records.manifest import Player
from mill_common.words import shorten


@dataclass
class ScriptSession:
    case: Case
    player: Player  # as it is to run
    scratch: Path  # holds the working copy, `bot`
    real: dict[str, str]  # the files that a debugger shows, by their names within the bot

    def run(self) -> int:
        """Returns the exit status."""
        self._home = Path.cwd()
        self._trail = Trail(self.scratch)
        on_terminal = sys.stdin.isatty() and sys.stdout.isatty()
        has_user = on_terminal or debugger.is_attached() or bool(debugger.named_debugger())
        self._stops = has_user and debugger.is_wanted()
        case = self.case
        stop = case.stop if self._stops else None
        rerun = Rerun(case, ForegroundSeat(self.player, self.scratch / "bot", self.real, stop))
        self._trail.open()
        try:
            with chdir(self._home):
                turn, fault = play_again(case, rerun, self._watch, goes_on=self._stops)
                if fault is None:
                    say(plain_verdict(case, self.player, rerun, turn))
                    return 0
                return self._report(rerun, turn, fault)
        finally:
            self._trail.close()

    def short(self, text: str, home: Path | None = None) -> str:
        """The text with paths as the user would type them."""
        for folder in (self.scratch / "bot", (home or Path.cwd()).resolve()):
            text = text.replace(f'"{folder}{os.sep}', '"')
        return text

    @contextmanager
    def _watch(self, turn: int, seconds: float) -> Iterator[None]:
        """With nobody there to interrupt it, the turn that ran out of time ends as it did."""
        is_cut = self.case.timed_out(turn) and not self._stops
        self._trail.start_turn(turn, seconds + GRACE if is_cut else None)
        reminder = threading.Timer(seconds + GRACE, self._remind, [turn, seconds])
        reminder.daemon = True
        if not is_cut and not debugger.is_attached():
            reminder.start()
        self._was_late = False
        try:
            yield
        finally:
            reminder.cancel()
            self._trail.end_turn()
        if self._was_late and self.case.timed_out(turn) and turn != self.case.stop:
            raise Forfeit("timeout", f"it took more than {seconds:.3g} s")

    def _remind(self, turn: int, seconds: float) -> None:
        frames = debugger.own_frames(sys._current_frames()[threading.main_thread().ident or 0])
        if frames:
            self._was_late = True
            code = frames[0].f_code
            place = self.short(f'"{code.co_filename}", line {frames[0].f_lineno}', self._home)
            what = f"Turn {turn}" if turn else "Getting ready"
            note(
                f"{what} has had its {seconds:.3g} s, and is in {code.co_name} ({place})."
                + " Ctrl-C stops it in the debugger." * self._stops
            )

    def _report(self, rerun: Rerun, turn: int, fault: Forfeit) -> int:
        error = fault.error if isinstance(fault, Raised) else None
        if error is not None and debugger.is_quit(error):
            say("\nThe debugger was quit.")
            return int(not self._stops and "BdbQuit" in self.case.game.comment)
        if turn != self.case.stop:
            show_position(self.case, turn)
        if error is None:
            say(departures(rerun) + fault_verdict(self.case, turn, fault.termination, str(fault)))
            if turn and turn != self.case.stop:
                say(f"To step through that turn on a terminal, add --turn {turn}.")
            return 1
        own = debugger.own_traceback(error)
        lines = traceback.format_exception(type(error), error, own)
        say(self.short("".join(lines), self._home))
        is_interrupted = isinstance(error, KeyboardInterrupt)
        if not is_interrupted:
            reason = shorten(f"{fault}: {error}".removesuffix(": "), 300)
            say(departures(rerun) + fault_verdict(self.case, turn, "crash", reason, f": {fault}"))
        if debugger.is_attached():
            _leave_uncaught(error)
        elif self._stops and own is not None:
            debugger.post_mortem(own)
        return INTERRUPTED if is_interrupted else 1


def _leave_uncaught(error: BaseException) -> None:
    """An editor stops where such an error was raised. It comes after the command's own handlers."""

    def raise_it() -> None:
        raise error

    click.get_current_context().find_root().call_on_close(raise_it)


def main() -> None:
    """Like a bot's own process, it waits for no thread of the script's."""
    prepare_streams()
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    session: ScriptSession = pickle.loads(Path(sys.argv[1]).read_bytes())
    try:
        status = session.run()
    except KeyboardInterrupt:
        status = INTERRUPTED
    atexit._run_exitfuncs()
    sys.stdout.flush()
    os._exit(status)


if __name__ == "__main__":
    main()
