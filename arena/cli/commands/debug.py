"""The work of `arena bot debug`: shows a logged game as one bot plays it again.

As a program, this module is the process of a script that is being debugged.
"""

import atexit
import os
import pickle
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, chdir, contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from arena.cli.output import note, prepare_streams, print_lines, say, warn
from arena.cli.terminal import INTERRUPTED
from arena.players.debug import debugger
from arena.players.debug.case import Case, Rerun, entrant_of, real_files
from arena.players.debug.causes import find_causes
from arena.players.debug.debugger import ForegroundSeat, Raised
from arena.players.debug.supervisor import Trail, supervise
from arena.players.entrants import Entrant
from arena.players.process.captured_output import by_turn
from arena.players.script.diagnosis import QUIT, is_quit
from arena.players.seat import GRACE, Forfeit
from arena.players.seats.remote import ProgramSeat
from arena.players.standalone import own_seat
from arena.records.manifest import Player
from arena.replay.text import draw_board
from mill_common.words import plural, shorten

Watch = Callable[[int, float], AbstractContextManager[object]]  # around a turn, given its seconds


def debug_bot(case: Case, folder: Path, workspace: Path, current: bool) -> int:
    """Returns the exit status."""
    entrant = entrant_of(folder, case.player, workspace, current)
    game, files = case.game, "its snapshot"
    if current:
        is_same = entrant.player.version == case.player.version
        files = "its present files" + (", which have not changed" if is_same else "")
    say(
        f"Game {game.id} of {game.event}, {game.variant.name}: {case.player.label} plays "
        f"{case.color.name.title()}, from {files}."
    )
    say(f"In the log: {game.comment or f'{game.result}, {game.termination}'}\n")
    if entrant.player.kind != "script":
        return _debug_program(case, entrant)
    with TemporaryDirectory(prefix="mill-arena-", ignore_cleanup_errors=True) as name:
        return _debug_script(case, entrant, real_files(entrant, folder, workspace), Path(name))


def _debug_script(case: Case, entrant: Entrant, real: dict[str, str], scratch: Path) -> int:
    scratch = scratch.resolve()
    entrant.bundle.write(scratch / "bot")
    causes = find_causes(entrant.bundle, entrant.player.entry)
    session = ScriptSession(case, entrant.player, scratch, real, causes)
    if debugger.is_attached():
        if sys.flags.hash_randomization:
            warn("a set may have another order than in the game; set PYTHONHASHSEED=0 to have it")
        return session.run()
    (scratch / "session").write_bytes(pickle.dumps(session))
    sys.stdout.flush()
    command = [sys.executable, "-P", "-m", ScriptSession.__module__, str(scratch / "session")]
    status, death = supervise(command, case, Trail(scratch))
    if death is None:
        return status
    show_position(case, death.turn)
    if death.stack:
        say(session.short("\n".join(["Stack (most recent call first):", *death.stack])))
    say(fault_verdict(case, death.turn, death.termination, death.reason))
    return 1


def _debug_program(case: Case, entrant: Entrant) -> int:
    """A program keeps its deadlines, since the protocol tells it of them."""
    with ExitStack() as stack:
        seat = own_seat(entrant, replace(case.settings, sandbox=False), stack)
        assert isinstance(seat, ProgramSeat)

        def show(line: str) -> None:
            for text in by_turn(seat.take_output()).values():
                say("\n".join(f"| {printed}" for printed in text.splitlines()))
            if line:
                say(line)

        seat.listener = show
        rerun = Rerun(case, seat)
        turn, fault = play_again(case, rerun, lambda *_: nullcontext(), goes_on=False)
        show("")
    if fault is None:
        say(plain_verdict(case, entrant.player, rerun, turn))
        return 0
    show_position(case, turn)
    before = departures(rerun) + why_it_differs(case, entrant.player) * bool(rerun.departures)
    say(before + fault_verdict(case, turn, fault.termination, str(fault)))
    return 1


def play_again(case: Case, rerun: Rerun, watch: Watch, goes_on: bool) -> tuple[int, Forfeit | None]:
    """The last turn that was asked, and its fault. `goes_on` is whether to play past the stop."""
    number = 0
    try:
        with watch(0, case.settings.start_time):
            rerun.begin()
        for turn in case.turns():
            number = turn.number
            if number == case.stop:
                show_position(case, number)
            with watch(number, rerun.driver.limit()):
                reply = rerun.ask(turn)
            notes = "".join(f"  {key}={value}" for key, value in (reply.notes or {}).items())
            other = f", but the log has {turn.logged}" if number in rerun.departures else ""
            say(f"Turn {number}: {reply.move}{other}{notes}")
            if number == case.stop and not goes_on:
                break
    except Forfeit as fault:
        return number, fault
    return number, None


def show_position(case: Case, number: int) -> None:
    for turn in case.turns():
        if turn.number == number:
            say(f"\nBefore turn {number}:")
            print_lines(draw_board(turn.position))
            say(f"Position: {turn.position}\n")


def departures(rerun: Rerun) -> str:
    """A line on where the bot did not repeat itself, or nothing."""
    if not rerun.departures:
        return ""
    first, *later = rerun.departures
    more = f" and {plural(len(later), 'later turn')}" if later else ""
    return f"It departs from the log at turn {first}{more}; the logged moves were played.\n"


def fault_verdict(case: Case, turn: int, termination: str, reason: str, mark: str = "") -> str:
    """`mark` is what the logged reason must hold, if the fault is to be the same."""
    place = f"at turn {turn}" if turn else "as it got ready"
    if case.is_logged(termination, turn) and mark in case.game.comment:
        return f"The fault came again {place}: {reason}"
    return f"A fault that the log does not have came {place}: {reason}"


def plain_verdict(
    case: Case, player: Player, rerun: Rerun, last: int, causes: Sequence[str] = ()
) -> str:
    """For a bot, now `player`, that made no fault up to the turn `last`."""
    asked = sum(turn.number <= last for turn in case.turns())
    is_gone = case.forfeited and asked == len(list(case.turns()))
    same = "" if rerun.departures or not asked else ", as in the log"
    verdict = f"It played {plural(asked, 'turn')} without a fault{same}."
    verdict = "The fault did not come again." if is_gone else verdict
    why = why_it_differs(case, player, causes) if is_gone or rerun.departures else ""
    return f"\n{departures(rerun)}{verdict}\n{why}".rstrip()


def why_it_differs(case: Case, player: Player, causes: Sequence[str] = ()) -> str:
    """Lines on why the bot, now `player`, did not repeat itself. Nothing if it has been changed."""
    if player.version != case.player.version:
        return ""
    sandbox = "the sandbox that it played in, " if case.settings.sandbox else ""
    lines = [
        f"Its files are the same, so its play rests on something else: {sandbox}a generator that "
        "is not seeded for each game, the clock, threads, or what it kept from earlier games.",
        *(["These lines may be the cause:"] if causes else []),
        *(f"  {cause}" for cause in causes),
    ]
    return "\n".join(lines) + "\n"


@dataclass
class ScriptSession:
    case: Case
    player: Player  # as it is to run
    scratch: Path  # holds the working copy, `bot`
    real: dict[str, str]  # the files that a debugger shows, by their names within the bot
    causes: list[str]  # the lines that may keep it from repeating itself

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
                    say(plain_verdict(case, self.player, rerun, turn, self.causes))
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
        if error is not None and is_quit(error):
            say("\nThe debugger was quit.")
            return int(not self._stops and QUIT in self.case.game.comment)
        if turn != self.case.stop:
            show_position(self.case, turn)
        why = why_it_differs(self.case, self.player, self.causes)
        before = departures(rerun) + why * bool(rerun.departures)
        if error is None:
            say(before + fault_verdict(self.case, turn, fault.termination, str(fault)))
            if turn and turn != self.case.stop:
                say(f"To step through that turn on a terminal, add --turn {turn}.")
            return 1
        own = debugger.own_traceback(error)
        lines = traceback.format_exception(type(error), error, own)
        say(self.short("".join(lines), self._home))
        is_interrupted = isinstance(error, KeyboardInterrupt)
        if not is_interrupted:
            reason = shorten(f"{fault}: {error}".removesuffix(": "), 300)
            say(before + fault_verdict(self.case, turn, "crash", reason, f": {fault}"))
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
