"""The one writer of a tournament's `games.pgn`."""

import itertools
import os
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from arena import system
from arena.records.log.reader import IdSet, Scan
from arena.records.log.scanner import FIELDS
from arena.records.manifest import LOG_FILE, MANIFEST_FILE, Manifest
from arena.records.syntax import MAX_GAME_SIZE
from arena.records.tournament import RESULTS_FOLDER
from mill_common.errors import ArenaError
from mill_common.files import flush_to_disk, remove_abandoned, write_atomically
from mill_common.words import plural

SYNC_SECONDS = 0.5
_locked: set[int] = set()  # the descriptors through which this process holds a writer's lock


class LogError(ArenaError):
    """The log can take no more games. The message says why, and how many it holds."""


class Log:
    """`done` holds the games that were there at opening; `torn_tail` what was set aside then."""

    def __init__(self, path: Path, descriptor: int, done: IdSet, torn_tail: Path | None) -> None:
        self.path = path
        self.done = done
        self.torn_tail = torn_tail
        self._descriptor = descriptor
        self._place = path.absolute()
        self._size = os.fstat(descriptor).st_size  # as this writer left it
        self._unsynced = True
        self._failure: OSError | None = None
        self._error: LogError | None = None
        self._closing = threading.Event()
        self._syncer = threading.Thread(target=self._keep_synced, name="log sync", daemon=True)
        self._syncer.start()

    def append(self, data: bytes) -> None:
        """Adds whole games. After one failure nothing more is written, so only the tail is torn."""
        self.check()
        try:
            while data:
                written = os.write(self._descriptor, data)
                self._size += written
                data = data[written:]
        except OSError as error:
            self._failure = error
        self._unsynced = True
        self.check()

    def check(self) -> None:
        """Raises LogError unless all that was appended is in the file that bears the log's name."""
        if self._error is None and (trouble := self._trouble()):
            self._error = LogError(trouble)
        if self._error:
            raise self._error from None

    def _trouble(self) -> str:
        held = os.fstat(self._descriptor)
        try:
            named = self._place.stat()
        except OSError:
            if held.st_nlink:
                return (
                    f"{self.path} or its folder was moved during the run, which stopped; the games "
                    "so far moved with it. Put it back, or give `arena resume` the new folder"
                )
            return f"{self.path} was deleted during the run, which stopped{self._rescue()}"
        if not os.path.samestat(held, named):
            cause = f"{self.path} was replaced during the run, as by an editor or a sync client"
        elif held.st_size != self._size:
            cause = f"{self.path} was changed by another program during the run"
        elif self._failure:
            cause = f"cannot write {self.path}: {self._failure.strerror}"
        else:
            return ""
        count = _count_games(self._place)
        holds = "it is damaged" if count is None else f"it holds {plural(count, 'game')}"
        when = " once that is mended" if self._failure or count is None else ""
        rescued = self._rescue() if not held.st_nlink and named.st_size < held.st_size else ""
        resume = system.join_command(["arena", "resume", self.path.parent.name])
        return f"{cause}; {holds}, and `{resume}` plays the rest{when}{rescued}"

    def _rescue(self) -> str:
        """Copies the log, which has lost its name and would vanish, and says where to."""
        copy = _unused(self.path, "rescued-{}.pgn")
        try:
            with copy.open("xb") as stream:
                stream.writelines(Scan(self.path, self._descriptor).blocks(self._size))
        except OSError:
            return ""
        return f". The log as this run wrote it is saved as {copy}, which can take its place"

    def _keep_synced(self) -> None:
        while not self._closing.wait(SYNC_SECONDS):
            self._sync()

    def _sync(self) -> None:
        if self._unsynced:
            self._unsynced = False
            try:
                flush_to_disk(self._descriptor)
            except OSError as error:
                self._failure = error

    def _close(self) -> None:
        self._closing.set()
        self._syncer.join()
        self._sync()


@contextmanager
def open_log(folder: Path, manifest: Manifest) -> Iterator[Log]:
    """Takes the writer's lock, checks the log, and sets a torn tail aside. Damage changes nothing.

    The lock is on the log itself. It dies with this process, and no child inherits it.
    """
    path = folder / LOG_FILE
    with ExitStack() as stack:
        try:
            descriptor = system.open_file(path, os.O_RDWR | os.O_APPEND | os.O_CREAT)
            stack.callback(os.close, descriptor)
            _locked.add(descriptor)
            stack.callback(_locked.discard, descriptor)
            _lock(descriptor, folder)
            scan = Scan(path, descriptor)
            done = _logged_ids(scan, manifest)
            torn_tail = _mend_tail(scan)
            _tidy(folder, manifest)
            system.sync_folder(folder)
        except OSError as error:
            raise ArenaError(f"cannot write {path}: {error.strerror}") from None
        log = Log(path, descriptor, done, torn_tail)
        stack.callback(log._close)
        try:
            yield log
        except (OSError, ArenaError):  # which may have come of a folder that is gone
            log.check()
            raise
        log._close()
        log.check()


def logged_ids(folder: Path, manifest: Manifest) -> IdSet:
    """The games that the log holds now. Takes no lock, and changes nothing."""
    path = folder / LOG_FILE
    if not path.exists():
        return IdSet()
    with path.open("rb") as stream:
        return _logged_ids(Scan(path, stream.fileno()), manifest)


def is_being_written(folder: Path) -> bool:
    """Whether a run holds the tournament's lock now. Needs no right to write."""
    try:
        with (folder / LOG_FILE).open("rb") as stream:
            system.lock(stream.fileno(), shared=True)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _lock(descriptor: int, folder: Path) -> None:
    for _ in range(10):  # `is_being_written` holds a shared lock for a moment
        with suppress(BlockingIOError):
            system.lock(descriptor)
            return
        time.sleep(0.03)
    raise _already_running(folder)


def refuse_if_running(folder: Path) -> None:
    if is_being_written(folder):
        raise _already_running(folder)


def _already_running(folder: Path) -> ArenaError:
    return ArenaError(
        f'the tournament "{folder.name}" is already running in another process; '
        "wait for it to finish, or stop it first"
    )


def _logged_ids(scan: Scan, manifest: Manifest) -> IdSet:
    done = IdSet()
    highest = manifest.highest_id
    ids, offsets = FIELDS.index("id"), FIELDS.index("offset")
    for rows in scan.rows(openings=False):
        scan.check_names(manifest)
        for row, game_id in enumerate(rows[ids :: len(FIELDS)]):
            if game_id > highest or not done.add(game_id):
                problem = f"is not in {MANIFEST_FILE}" if game_id > highest else "is logged twice"
                raise scan.damage(rows[row * len(FIELDS) + offsets], f"game {game_id} {problem}")
    return done


def _mend_tail(scan: Scan) -> Path | None:
    """Leaves the log ending in a blank line. What is cut off is first saved beside it."""
    tail = system.read_at(scan.descriptor, 2 * MAX_GAME_SIZE, scan.end)  # beyond that, all is NUL
    torn = tail.lstrip()
    saved = None
    if torn:
        saved = _unused(scan.path, "torn-{}.txt")
        write_atomically(saved, torn)
        system.sync_folder(saved.parent)
        os.ftruncate(scan.descriptor, scan.end + len(tail) - len(torn))
    if scan.end:
        os.write(scan.descriptor, b"\n" * (2 - tail[: len(tail) - len(torn)].count(b"\n")))
    return saved


def _tidy(folder: Path, manifest: Manifest) -> None:
    """Removes what killed runs left half written, here and in the way of new tournaments."""
    forbid_conversion(folder)
    if not any(name.endswith(".tmp") for player in manifest.players for name in player.files):
        for inner, _, _ in os.walk(folder):
            remove_abandoned(Path(inner))
    if folder.parent.name == RESULTS_FOLDER:
        remove_abandoned(folder.parent)


def forbid_conversion(folder: Path) -> None:
    """Tells Git to leave the folder's files as they are, unless it has been told something."""
    with suppress(OSError), (folder / ".gitattributes").open("xb") as stream:
        stream.write(b"* -text\n")


def _count_games(path: Path) -> int | None:
    """The whole games in the file; None if it cannot be read."""
    with suppress(OSError, ArenaError), path.open("rb") as stream:
        return sum(map(len, Scan(path, stream.fileno()).rows(openings=False))) // len(FIELDS)
    return None


def _unused(beside: Path, pattern: str) -> Path:
    names = (beside.with_name(pattern.format(number)) for number in itertools.count(1))
    return next(name for name in names if not name.exists())


def _leave_locks_to_parent() -> None:
    """A forked child's copy of a descriptor would keep the lock alive after its owner died."""
    for descriptor in _locked:
        blank = os.open(os.devnull, os.O_RDONLY)
        os.dup2(blank, descriptor, inheritable=False)
        os.close(blank)
    _locked.clear()


system.after_fork(_leave_locks_to_parent)
