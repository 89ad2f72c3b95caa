"""Makes bots' guardians by forking one interpreter, which has imported all that a host needs.

The forks share its memory and skip its start. The server knows nothing of any bot: each fork is
handed its pipes, and reads the rest from its lifeline.
"""

import _socket
import atexit
import gc
import marshal
import os
import select
import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from arena.system.process_tree import Launch

if TYPE_CHECKING:
    from subprocess import Popen

_KILLED = 128 + signal.SIGKILL


class Guardian:
    """The owner's hold on a bot's guardian, which is no child of the owner's.

    `pipes` are the bot's ends of `requests`, `replies` and `printed`. They are copied, not taken.
    """

    def __init__(self, launch: Launch, pipes: Sequence[int]) -> None:
        self._status: int | None = None
        self._lifeline, theirs = _socket.socketpair()
        self._ended = select.poll()
        self._ended.register(self._lifeline, select.POLLIN)
        try:
            server = _SERVER.fork(launch, [theirs.fileno(), *pipes])
        finally:
            theirs.close()
        self.pid = server.pid
        try:
            with open(self._lifeline.fileno(), "rb", closefd=False) as stream:
                self.pid, requests, replies = marshal.load(stream)
            order = str(launch.folder), dict(launch.environment), *_job(launch, requests, replies)
            self._lifeline.sendall(marshal.dumps(order))
        except (EOFError, ConnectionError):
            self._status = server.wait() if self.pid == server.pid else _KILLED

    def status(self, seconds: float | None = 0) -> int | None:
        """The bot's exit status, as a shell gives it, if all of it is gone within that time.

        From then on `pid` may be another process's.
        """
        if self._status is None and self._ended.poll(seconds and 1000 * seconds):
            self._status = _KILLED  # unless it says otherwise
            with suppress(ConnectionError, IndexError):
                self._status = self._lifeline.recv(1)[0]
                self._lifeline.recv(1)  # returns as it ends
        return self._status

    def end(self) -> None:
        """Returns once the bot and all that it started are gone."""
        if self.status() is None:
            with suppress(OSError):
                self._lifeline.shutdown(_socket.SHUT_WR)  # a fork of ours may hold it too
                os.kill(self.pid, signal.SIGCONT)
            self.status(None)
        self._lifeline.close()
        _SERVER.release()


def _job(launch: Launch, requests: int, replies: int) -> tuple[bool, str, list[str]]:
    """Whether the bot talks on its standard streams, and a mode and words for `become_bot`."""
    hosting = [str(requests), str(replies), *launch.arguments]
    if launch.sandboxed:
        return bool(launch.command), "sandbox", launch.sandboxed(hosting)
    return (True, "program", list(launch.command)) if launch.command else (False, "script", hosting)


class _Server:
    """This process's server. Another takes its place if it has ended, or would start otherwise.

    It ends with the last of its bots, unless it `stays`.
    """

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._process: Popen[bytes] | None = None
        self._started_with: object = None
        self._bots = 0
        self.stays = False

    def fork(self, launch: Launch, descriptors: Sequence[int]) -> "Popen[bytes]":
        from array import array

        with self._turn:
            wanted = sys.executable, launch.guardian, dict(os.environ)
            if (
                not self._process
                or self._process.poll() is not None
                or wanted != self._started_with
            ):
                self._stop()
                self._process = self._start(launch, printed=descriptors[-1])
                self._started_with = wanted
            self._process.send_signal(signal.SIGCONT)
            rights = _socket.SOL_SOCKET, _socket.SCM_RIGHTS, array("i", descriptors)
            with suppress(ConnectionError):  # its lifeline then closes unanswered
                self._connection.sendmsg([b"\n"], [rights])
            self._bots += 1
            return self._process

    def release(self) -> None:
        """For each fork, once it has ended."""
        with self._turn:
            self._bots -= 1
            if not (self._bots or self.stays) and self._process and self._process.poll() is None:
                self._connection.shutdown(_socket.SHUT_WR)
                self._process.send_signal(signal.SIGCONT)
                self._process.wait()
                self._stop()

    def _start(self, launch: Launch, printed: int) -> "Popen[bytes]":
        import subprocess

        self._connection, theirs = _socket.socketpair()
        atexit.register(self._stop)
        try:
            return subprocess.Popen(
                [sys.executable, "-P", "-m", launch.guardian],
                stdin=theirs.fileno(),
                stdout=printed,
                stderr=printed,
                cwd=os.sep,
                env=launch.environment,
                start_new_session=True,
            )
        finally:
            theirs.close()

    def _stop(self) -> None:
        """Its forks live on."""
        if self._process:
            atexit.unregister(self._stop)
            self._connection.close()
            self._process.kill()
            self._process.wait()
            self._process = None


_SERVER = _Server()


def keep_running() -> None:
    """For a worker, which starts one bot after another and ends with all that is below it."""
    _SERVER.stays = True


def serve() -> tuple[int, int, str, str, list[str]]:
    """Returns in each fork: its lifeline, where its replies go, its folder, mode and words."""
    lifeline, requests, replies, printed = _fork_on_request()
    os.write(lifeline, marshal.dumps((os.getpid(), requests, replies)))
    with open(lifeline, "rb", closefd=False) as stream:
        folder, environment, on_streams, mode, words = marshal.load(stream)
    os.dup2(printed, 2)
    os.dup2(replies if on_streams else printed, 1)
    if on_streams:
        os.dup2(requests, 0)
    for copied in (printed, requests, replies) if on_streams else (printed,):
        os.close(copied)
    os.environ.update(environment)
    return lifeline, 1 if on_streams else replies, folder, mode, words


def _fork_on_request() -> list[int]:
    import ctypes  # noqa: F401  # every guardian needs it

    connection = _socket.socket(fileno=os.dup(0))
    null = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(null, stream)
    os.close(null)
    signal.signal(signal.SIGCHLD, _reap)
    gc.freeze()
    while rights := connection.recvmsg(1, _socket.CMSG_SPACE(64))[1]:
        descriptors = list(memoryview(rights[0][2]).cast("i"))
        try:
            if os.fork() == 0:
                connection.close()
                return descriptors
        except OSError as error:
            os.write(descriptors[-1], f"{error.strerror}\n".encode())
            os._exit(1)
        for descriptor in descriptors:
            os.close(descriptor)
    _reap(patiently=True)
    os._exit(0)


def _reap(*_: object, patiently: bool = False) -> None:
    """Waiting for them, unlike ignoring them, keeps their computing time on record."""
    with suppress(ChildProcessError):
        while os.waitpid(-1, 0 if patiently else os.WNOHANG)[0]:
            pass
