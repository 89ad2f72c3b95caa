"""Makes sure that no process outlives its owner, who holds the Job Object that it is in."""

import _winapi
import ctypes
import faulthandler
import msvcrt
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from ctypes import c_int64, c_size_t, c_uint32
from functools import cache
from pathlib import Path
from typing import Any

from arena.system.windows import api

assert sys.platform == "win32"

SUSPEND_RESUME = 0x0800  # a right to a process
_PROCESS_IDS, _EXTENDED_LIMITS = 3, 9  # kinds of information
_PROCESS_MEMORY, _NO_CRASH_DIALOG, _KILL_ON_CLOSE = 0x0100, 0x0400, 0x2000
_MORE_DATA = 234
_MOST_LISTED = 1024
CHILD_ENVIRONMENT = {"PYTHONUTF8": "1"}  # so that a script reads its files as on other systems
_ONCE = 8
_NO_DIALOGS = 0x8003  # for a missing drive, a crash or a missing file; children inherit it
_IN_USE = "in-use"  # a file in each scratch folder, which its runner keeps open


class _BasicLimits(ctypes.Structure):
    _fields_ = (
        ("UserTimeLimits", c_int64 * 2),
        ("LimitFlags", c_uint32),
        ("WorkingSetSizes", c_size_t * 2),
        ("ActiveProcessLimit", c_uint32),
        ("Affinity", c_size_t),
        ("PriorityAndSchedulingClass", c_uint32 * 2),
    )


class _Limits(ctypes.Structure):
    _fields_ = (
        ("Basic", _BasicLimits),
        ("IoInfo", c_int64 * 6),
        ("ProcessMemoryLimit", c_size_t),
        ("JobMemoryLimit", c_size_t),
        ("PeakMemoryUsed", c_size_t * 2),
    )


class _ProcessIds(ctypes.Structure):
    _fields_ = (("Assigned", c_uint32), ("Listed", c_uint32), ("Ids", c_size_t * _MOST_LISTED))


class JobObject:
    """The system kills its processes when the one that made it ends, however that ends."""

    def __init__(self, process: int, most_reserved: int = 0) -> None:
        """Takes in the process with that handle, and so all that it starts from now on."""
        self._handle = api.CreateJobObject(None, None)
        limits = _Limits(ProcessMemoryLimit=most_reserved)
        limits.Basic.LimitFlags = _KILL_ON_CLOSE | _NO_CRASH_DIALOG
        if most_reserved:
            limits.Basic.LimitFlags |= _PROCESS_MEMORY
        try:
            api.SetInformationJobObject(
                self._handle, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)
            )
            api.AssignProcessToJobObject(self._handle, process)
        except OSError:
            _winapi.CloseHandle(self._handle)
            raise

    def pids(self) -> list[int]:
        found = _ProcessIds()
        try:
            api.QueryInformationJobObject(
                self._handle, _PROCESS_IDS, ctypes.byref(found), ctypes.sizeof(found), None
            )
        except OSError as error:
            if error.winerror != _MORE_DATA:
                raise
        return list(found.Ids[: found.Listed])

    def terminate(self) -> None:
        """Does not wait."""
        api.TerminateJobObject(self._handle, 1)

    def kill(self) -> None:
        """Returns once all have ended, and so have let go of their files."""
        processes = handles(self.pids(), _winapi.SYNCHRONIZE)
        self.terminate()
        for process in processes:
            _winapi.WaitForSingleObject(process, 10_000)
            _winapi.CloseHandle(process)

    def close(self) -> None:
        _winapi.CloseHandle(self._handle)


def handles(pids: Iterable[int], right: int) -> list[int]:
    """Handles of those processes that are still there. The caller closes them."""
    found = []
    for pid in pids:
        with suppress(OSError):
            found.append(_winapi.OpenProcess(right, False, pid))
    return found


def become_bot(requests: str, replies: str, stack_wanted: str, *words: str) -> list[str]:
    """Only a script's host comes here: a program is started directly.

    There is no signal to ask for the stack with, and a thread of Python's could not run beside a
    script that loops in C. So a thread of the system's raises SIGABRT, which `faulthandler` takes.
    """
    pipes = [msvcrt.open_osfhandle(int(end), os.O_NOINHERIT) for end in (requests, replies)]
    library = ctypes.CDLL("ucrtbase")
    library._set_abort_behavior(0, 3)  # no dialog, and no report to Microsoft
    wait = ctypes.byref(ctypes.c_void_p())
    api.RegisterWaitForSingleObject(
        wait, int(stack_wanted), library["raise"], signal.SIGABRT, _winapi.INFINITE, _ONCE
    )
    os.write(pipes[1], b"\n")
    return [*map(str, pipes), *words]


def prepare_host(pipes: list[int], most_reserved: int) -> None:
    for pipe in pipes:
        os.set_inheritable(pipe, False)
    faulthandler.enable()
    JobObject(_winapi.GetCurrentProcess(), most_reserved)  # never closed


def after_fork(action: Callable[[], None]) -> None:
    """Nothing forks here."""


@contextmanager
def starting_worker() -> Iterator[None]:
    """A child inherits the deafness to Ctrl-C."""
    with suppress(OSError):
        api.SetConsoleCtrlHandler(None, True)
    try:
        yield
    finally:
        with suppress(OSError):
            api.SetConsoleCtrlHandler(None, False)


class WorkerGuard:
    """The worker starts nothing until the lifeline tells it that it is in the job."""

    def __init__(self, process: Any, lifeline: Any, scratch: Path) -> None:
        _remove_abandoned(scratch.parent)
        self._process = process
        self._in_use = (scratch / _IN_USE).open("wb")
        self._job: JobObject | None = None
        with lifeline, suppress(OSError):  # it has died, as reading from it will tell
            self._job = JobObject(process.sentinel)
            lifeline.send_bytes(b"held")

    def dismiss(self) -> None:
        """Only `close` ends them, since it must first learn which processes to wait for."""

    def close(self) -> None:
        if self._job:
            self._job.kill()
            self._job.close()
            self._job = None
        self._process.join()
        self._in_use.close()


def become_worker(lifeline: Any, connections: Sequence[Any], scratch: Path) -> None:
    try:
        lifeline.recv_bytes()
    except (EOFError, OSError):
        os._exit(1)
    msvcrt.SetErrorMode(_NO_DIALOGS)


@cache
def _remove_abandoned(temporary: Path) -> None:
    """A killed runner's workers die with it, so the next run removes their scratch folders."""
    import shutil

    for mark in temporary.glob(f"mill-arena-*/{_IN_USE}"):
        with suppress(OSError):
            mark.unlink()  # which fails while it is open
            shutil.rmtree(mark.parent, ignore_errors=True)
