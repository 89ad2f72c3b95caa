"""Shows a logged game as one bot plays it again, and gives the verdict."""

import pickle
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from arena.cli.terminal.output import say, warn
from arena.cli.views.replay import print_lines
from arena.players.debug import debugger
from arena.players.debug.case import Case
from arena.players.debug.rerun import Rerun
from arena.players.debug.sources import entrant_of, real_files
from arena.players.debug.supervisor import Trail, supervise
from arena.players.entry.entrants import Entrant
from arena.players.guest import own_seat
from arena.players.process.captured_output import by_turn
from arena.players.seat import Forfeit
from arena.players.seats.remote import ProgramSeat
from arena.records.manifest import Player
from arena.replay.board_text import draw_board
from mill_common.words import plural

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
    from arena.cli.views.debug_script import ScriptSession

    scratch = scratch.resolve()
    entrant.bundle.write(scratch / "bot")
    session = ScriptSession(case, entrant.player, scratch, real)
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
    say(departures(rerun) + fault_verdict(case, turn, fault.termination, str(fault)))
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
            with watch(number, rerun.limit):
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


def plain_verdict(case: Case, player: Player, rerun: Rerun, last: int) -> str:
    """For a bot, now `player`, that made no fault up to the turn `last`."""
    asked = sum(turn.number <= last for turn in case.turns())
    is_gone = case.forfeited and asked == len(list(case.turns()))
    same = "" if rerun.departures or not asked else ", as in the log"
    verdict = f"It played {plural(asked, 'turn')} without a fault{same}."
    lines = ["", departures(rerun) + ("The fault did not come again." if is_gone else verdict)]
    if (is_gone or rerun.departures) and player.version == case.player.version:
        sandbox = "the sandbox that it played in, " if case.settings.sandbox else ""
        lines.append(
            f"Its files are the same, so its play rests on something else: {sandbox}the clock, "
            "a generator that is not seeded, or what it kept from earlier games."
        )
    return "\n".join(lines)
