"""A bot's processes on Windows, which are those of its Job Object, and its pipes.

Our end of a pipe is an overlapped named pipe, which can be waited for; the bot's is a plain file.
"""

import _winapi
import ctypes
import os
import sys
import threading
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from time import perf_counter
from typing import Any

from arena.system.process_tree import (
    CANNOT_RUN,
    PIPE_BYTES,
    BaseProcessTree,
    Launch,
    Pipe,
    Poll,
    ProcessEnd,
)
from arena.system.windows import api, guardian
from arena.system.windows.files import find_program, is_executable

assert sys.platform == "win32"

_CHUNK = 64 * 1024
_NO_REMOTE_CLIENTS = 8
_READ_ATTRIBUTES = 0x80  # without which a runtime cannot ask what kind of file its stream is
_SUSPENDED = 4
_CTRL_C = 0xC000013A
_FAULTS = {
    0xC0000005: "an access violation",
    0xC000001D: "an illegal instruction",
    0xC000007B: "a library that is not for this machine",
    0xC0000094: "a division by zero",
    0xC00000FD: "a stack overflow",
    0xC0000135: "a missing DLL",
    _CTRL_C: "Ctrl-C or Ctrl-Break",
    0xC0000374: "a damaged heap",
    0xC0000409: "an abort",
}
# The errors which say that a file is no program: it is missing, forbidden or of another system.
_NO_PROGRAM = (2, 3, 5, 123, 193, 216, 225, 740, 1260)


def _pair(our_access: int, their_access: int) -> tuple[int, int]:
    name = rf"\\.\pipe\mill-arena-{os.urandom(16).hex()}"
    mode = our_access | _winapi.FILE_FLAG_OVERLAPPED | _winapi.FILE_FLAG_FIRST_PIPE_INSTANCE
    ours = _winapi.CreateNamedPipe(
        name, mode, _NO_REMOTE_CLIENTS, 1, PIPE_BYTES, PIPE_BYTES, 0, _winapi.NULL
    )
    theirs = _winapi.CreateFile(
        name, their_access, 0, _winapi.NULL, _winapi.OPEN_EXISTING, 0, _winapi.NULL
    )
    return ours, theirs


def _abandon(operation: Any) -> None:
    """The system must be done with an operation's buffer before that is freed."""
    if operation is not None:
        with suppress(OSError):
            operation.cancel()
            operation.GetOverlappedResult(True)


class Reader:
    """`theirs` is the handle that the bot writes to."""

    def __init__(self, first: bytes = b"") -> None:
        self._handle, self.theirs = _pair(
            _winapi.PIPE_ACCESS_INBOUND, _winapi.GENERIC_WRITE | _READ_ATTRIBUTES
        )
        self.data = first  # what has come and is not yet taken
        self._reading: Any = None
        self._closed = False

    def awaited(self) -> int | None:
        """None if `read` has something to return; else the event that is set when it may have."""
        try:
            while not self._closed and len(self.data) < PIPE_BYTES:
                if self._reading is None:
                    self._reading, _ = _winapi.ReadFile(self._handle, _CHUNK, overlapped=True)
                if _winapi.WaitForSingleObject(self._reading.event, 0) == _winapi.WAIT_TIMEOUT:
                    return None if self.data else int(self._reading.event)
                done, self._reading = self._reading, None
                done.GetOverlappedResult(True)
                self.data += done.getbuffer()
        except BrokenPipeError:
            self._closed = True
        return None

    def close(self) -> None:
        _abandon(self._reading)
        _winapi.CloseHandle(self._handle)


class Writer:
    """`theirs` is the handle that the bot reads from."""

    def __init__(self) -> None:
        self._handle, self.theirs = _pair(
            _winapi.PIPE_ACCESS_DUPLEX, _winapi.FILE_GENERIC_READ | _winapi.FILE_GENERIC_WRITE
        )
        self._writing: Any = None
        self._draining: threading.Thread | None = None
        self._closed = False

    def write(self, data: bytes) -> int:
        if self._writing and _winapi.WaitForSingleObject(self._writing.event, 0):
            raise BlockingIOError
        if data:  # an empty write would read as the end
            self._writing, _ = _winapi.WriteFile(self._handle, data, overlapped=True)
            self._draining = None
        return len(data)

    def is_drained(self) -> bool:
        """Only a call that waits until the bot has read all can tell, so a thread makes it."""
        if self._draining is None:
            self._draining = threading.Thread(target=self._drain, daemon=True)
            self._draining.start()
        return not self._draining.is_alive()

    def _drain(self) -> None:
        with suppress(OSError):
            api.FlushFileBuffers(self._handle)

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            _abandon(self._writing)
            _winapi.CloseHandle(self._handle)


def read(pipe: Pipe, size: int) -> bytes:
    """Only for a pipe that a poll has named."""
    data: bytes = pipe.data
    pipe.data = data[size:]
    return data[:size]


def write(pipe: Pipe, data: bytes) -> int:
    written: int = pipe.write(data)
    return written


def widen(pipe: int) -> None:
    """A pipe's size is fixed when it is made."""


class ProcessTree(BaseProcessTree):
    def __init__(self, launch: Launch) -> None:
        _sharpen_timers()
        self.requests = Writer()
        self.replies = Reader(b"\n" if launch.command else b"")
        self.printed = Reader()
        self._stack_wanted = api.CreateEvent(None, False, False, None)
        self._suspended: list[int] = []
        self._process: Any = None  # stays None if the bot's program cannot be run
        self._job: guardian.JobObject | None = None
        self._running = False
        try:
            self._start(launch)
        except OSError as error:
            if not launch.command or error.winerror not in _NO_PROGRAM:
                self.close()
                raise
            self.printed.data = f"cannot run {launch.command[0]}: {error.strerror}\n".encode()

    def _start(self, launch: Launch) -> None:
        """The process is made asleep, so that it starts nothing before it is in the job."""
        import msvcrt
        import subprocess

        theirs = [self.requests.theirs, self.replies.theirs, self.printed.theirs]
        requests, replies, printed = descriptors = [msvcrt.open_osfhandle(end, 0) for end in theirs]
        environment = dict(launch.environment)
        options = subprocess.STARTUPINFO(dwFlags=subprocess.STARTF_USESHOWWINDOW)  # no window
        if launch.command:
            words = [_program(launch), *launch.command[1:]]
        else:
            handed = [*theirs[:2], self._stack_wanted]
            for handle in handed:
                os.set_handle_inheritable(handle, True)
            options.lpAttributeList = {"handle_list": handed}
            python = _python(environment)
            words = [python, "-P", "-m", launch.guardian, *map(str, handed), *launch.arguments]
        try:
            process = subprocess.Popen(
                words,
                stdin=requests if launch.command else subprocess.DEVNULL,
                stdout=replies if launch.command else printed,
                stderr=printed,
                cwd=launch.folder,
                env=environment,
                startupinfo=options,
                creationflags=_SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP,  # deaf to Ctrl-C
            )
        finally:
            for descriptor in descriptors:
                os.close(descriptor)
        self._handle = int(vars(process)["_handle"])
        try:
            self._job = guardian.JobObject(self._handle)
        except OSError as error:
            process.kill()
            raise OSError(f"cannot put a bot into a Job Object: {error.strerror}") from None
        self._process, self._running = process, True
        api.NtResumeProcess(self._handle)

    def poller(self, *ours: Pipe) -> Poll:
        return partial(self._poll, ours)

    def _poll(self, ours: tuple[Reader, ...], milliseconds: int) -> list[tuple[Pipe, int]]:
        until = perf_counter() + milliseconds / 1000
        while True:
            awaited = {pipe: pipe.awaited() for pipe in ours}
            ready = [(pipe, 1) for pipe, event in awaited.items() if event is None]
            left = until - perf_counter()
            if ready or left <= 0:
                return ready
            events = [event for event in awaited.values() if event is not None]
            if self._running:
                events.append(self._handle)
            woken = _winapi.WaitForMultipleObjects(events, False, int(1000 * left) + 1)
            if woken == len(ours):  # the first process has ended, and others may hold its pipes
                self.kill()

    def pids(self) -> list[int]:
        return self._job.pids() if self._job else []

    def has_read_all(self) -> bool:
        return bool(self.requests.is_drained())

    def freeze(self) -> None:
        if not self._suspended:  # each suspension would need a resumption of its own
            self._suspended = guardian.handles(self.pids(), guardian.SUSPEND_RESUME)
            for process in self._suspended:
                api.NtSuspendProcess(process)

    def thaw(self) -> None:
        while self._suspended:
            process = self._suspended.pop()
            api.NtResumeProcess(process)
            _winapi.CloseHandle(process)

    def show_stack(self) -> bool:
        api.SetEvent(self._stack_wanted)
        return self._running

    def ending(self, seconds: float) -> ProcessEnd | None:
        import subprocess

        try:
            status = self._process.wait(seconds) if self._process else CANNOT_RUN
        except subprocess.TimeoutExpired:
            return None
        if status >> 28 != 0xC:
            return ProcessEnd.with_status(ctypes.c_int32(status).value)
        fault = _FAULTS.get(status, "a fault")
        return ProcessEnd(f"was ended by {fault} (0x{status:08X})", status == _CTRL_C)

    def close_requests(self) -> None:
        self.requests.close()

    def kill(self) -> None:
        if self._job and self._running:
            self._running = False
            self._job.kill()
            self._process.wait()
        self.thaw()  # for its handles

    def close(self) -> None:
        for pipe in (self.requests, self.replies, self.printed):
            pipe.close()
        _winapi.CloseHandle(self._stack_wanted)
        if self._job:
            self._job.close()


def _program(launch: Launch) -> str:
    """Windows would look in our folder and beside our Python, and only for an .exe."""
    word = launch.command[0]
    if Path(word).name != word:
        return str(find_program(launch.folder / word))
    folders = filter(None, os.get_exec_path(launch.environment))
    found = (find_program(Path(folder.strip('"'), word)) for folder in folders)
    return str(next((path for path in found if is_executable(path) and path.is_file()), word))


def _python(environment: dict[str, str]) -> str:
    """A virtual environment's python.exe would only start the real one, as a second process."""
    real: str = getattr(sys, "_base_executable", sys.executable)
    if real != sys.executable:
        environment["__PYVENV_LAUNCHER__"] = sys.executable
    return real


@cache
def _sharpen_timers() -> None:
    """Makes this process's waits end within a millisecond of their time, instead of 15.6."""
    ctypes.WinDLL("winmm").timeBeginPeriod(1)
