"""Makes sure that no process outlives its owner, even an owner that is killed.

A guardian sits in a session of its own, out of reach of signals to the owner's group, and adopts
its child's orphans. When the child ends, or the lifeline closes (whose other end only the owner
holds), it kills all that is below it. Each worker and each bot has one.
"""

import _thread
import faulthandler
import gc
import os
import resource
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from arena.system.posix import fork_server, machine
from arena.system.process_tree import CANNOT_RUN

CHILD_ENVIRONMENT: dict[str, str] = {}  # what workers and bots need on this system alone
SHOW_STACK = signal.SIGUSR2  # a script's host prints where it is, and ends
_POLITE = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT)


def become_bot() -> list[str]:
    """Serves `ProcessTree` with forks. Returns only in a script's host. A fork's job is one of:

    script ARGUMENT...    the child is a host, and gets these arguments back
    program WORD...       the child is a program
    sandbox WORD...       the same, with no environment for a bot to find in /proc
    """
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    lifeline, replies, folder, mode, words = fork_server.serve()

    def report(status: int) -> None:
        os.write(lifeline, bytes([status]))

    try:
        os.chdir(folder)
        _guard(lifeline, report)
    except OSError as error:
        print(error, file=sys.stderr, flush=True)
        report(1)
        os._exit(1)
    os.write(replies, b"\n")
    if mode == "script":
        return words
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        os.execvpe(words[0], words, {} if mode == "sandbox" else os.environ)
    except OSError as error:
        print(f"cannot run {words[0]}: {error.strerror}", file=sys.stderr, flush=True)
        os._exit(CANNOT_RUN)


def prepare_host(pipes: list[int], most_reserved: int) -> None:
    """Keeps a host's pipes from its children, and lets it show its stack when it hangs or dies.

    Where the system can, it refuses the host more than `most_reserved` bytes, touched or not.
    """

    def disconnect() -> None:
        while pipes:  # once: a fork's fork may have other uses for these numbers
            null = os.open(os.devnull, os.O_RDWR)
            os.dup2(null, pipes.pop(), inheritable=False)
            os.close(null)

    for pipe in pipes:
        os.set_inheritable(pipe, False)
    after_fork(disconnect)
    faulthandler.enable()
    signal.signal(SHOW_STACK, signal.SIG_DFL)
    faulthandler.register(SHOW_STACK, all_threads=False, chain=True)
    machine.limit_reserved_memory(most_reserved)


def after_fork(action: Callable[[], None]) -> None:
    """Runs the action in every child that this process forks."""
    os.register_at_fork(after_in_child=action)


@contextmanager
def starting_worker() -> Iterator[None]:
    """Keeps Ctrl-C from a process that is spawned within the block."""
    from multiprocess import resource_tracker

    resource_tracker.ensure_running()  # now, since starting it resets the signal mask
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


class WorkerGuard:
    """The runner's hold on a spawned worker, with all that this starts and its scratch folder."""

    def __init__(self, process: Any, lifeline: Any, scratch: Path) -> None:
        self._process = process
        self._lifeline = lifeline

    def dismiss(self) -> None:
        """Ends them at once, without waiting."""
        self._lifeline.close()
        self._process.terminate()  # a fork of ours may hold the lifeline too

    def close(self) -> None:
        """Returns once they are gone."""
        self.dismiss()
        self._process.join()


def become_worker(lifeline: Any, connections: Sequence[Any], scratch: Path) -> None:
    """Returns in a process that its `WorkerGuard` holds. No child inherits the connections."""
    import shutil

    _guard(os.dup(lifeline.fileno()), lambda _: shutil.rmtree(scratch, ignore_errors=True))
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    fork_server.keep_running()
    for connection in connections:
        os.set_inheritable(connection.fileno(), False)


def send(pids: Iterable[int], number: int) -> list[int]:
    """Signals each process that is still there, and returns them all."""
    seen = []
    for pid in pids:
        seen.append(pid)
        with suppress(ProcessLookupError, PermissionError):
            os.kill(pid, number)
    return seen


def _guard(lifeline: int, afterwards: Callable[[int], object]) -> None:
    """Forks, and returns only in the child, whose end the guardian reports as a shell would."""
    with suppress(PermissionError):  # it leads a session already
        os.setsid()
    machine.adopt_orphans()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    guardian = os.getpid()
    signal.pthread_sigmask(signal.SIG_BLOCK, _POLITE)
    gc.freeze()  # a collection would write to every page that the two can share
    child = os.fork()
    if child == 0:
        os.setpgid(0, 0)
        machine.die_with_parent()
        if os.getppid() != guardian:
            os._exit(128 + signal.SIGKILL)
        os.close(lifeline)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _POLITE)
        return
    status = 1
    try:
        status = _watch(child, lifeline)
        _sweep(child)
        afterwards(status)
    finally:
        os._exit(status)


def _watch(child: int, lifeline: int) -> int:
    def end_child(*_: object) -> None:
        send([child], signal.SIGKILL)

    def await_owner() -> None:
        while os.read(lifeline, 4096):
            pass
        end_child()

    _thread.start_new_thread(await_owner, ())
    for polite in _POLITE:
        signal.signal(polite, end_child)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _POLITE)
    while True:
        pid, status = os.wait()
        if pid == child:
            code = os.waitstatus_to_exitcode(status)
            return code if code >= 0 else 128 - code


def _sweep(child: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child, signal.SIGKILL)
    with suppress(ChildProcessError):  # none is left
        while True:
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
            if send(machine.descendants(os.getpid()), signal.SIGKILL):
                os.wait()
