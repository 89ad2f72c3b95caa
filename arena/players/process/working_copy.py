"""The folders that a bot may write to: a copy of its files, and a temporary folder of its own.

All the workers of a machine share one copy of its large files. Each holds hard links to it, so the
copy needs no owner: it is gone with the last of them, however the run ends.
"""

import os
import shutil
import stat
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from enum import Enum, auto
from pathlib import Path
from tempfile import mkdtemp

from arena import system
from arena.players.bundle import Bundle, FileOnDisk, Files
from arena.players.script.runner import MARKER
from arena.system import lock
from mill_common.files import rename

_FULL = 1 << 20  # a disk with fewer free bytes counts as full
_TOO_MUCH = 256 << 20
_WHOLE = 10**9  # the time that a copy is stamped with; any write changes it
_PATIENCE = 120.0  # seconds to wait for another worker's copying


def disk_is_full(folder: Path) -> bool:
    return shutil.disk_usage(folder).free < _FULL


class LargeFiles(Enum):
    """How a bot gets those of its files that its bundle leaves on disk."""

    COPIED = auto()  # a program may write to them unseen
    SHARED = auto()  # a script makes its own copy when it writes
    LINKED = auto()  # in the sandbox, not even the originals can come to harm


class WorkingCopy:
    """`packed` is the file that holds the bot's bundle. The folders are made beside it."""

    def __init__(self, packed: Path, large: LargeFiles = LargeFiles.COPIED) -> None:
        self._large = large
        self._packed = packed
        self._home = Path(mkdtemp(prefix=_prefix(packed), dir=packed.parent)).resolve()
        self.folder = self._home / "bot"
        self.temporary = self._home / "tmp"
        self._pristine: dict[str, tuple[int, int]] | None = None

    def twin(self) -> "WorkingCopy":
        """Another copy, which shares no file with anyone."""
        return WorkingCopy(self._packed)

    def prepare(self, built: Path | None = None) -> None:
        """Writes the bot's files, with those of its build, unless they are there."""
        if self._pristine is None:
            bundle = Bundle.unpack(self._packed.read_bytes())
            self._write(_without(bundle, built) if built else bundle)
            if built:
                shutil.copytree(built, self.folder, dirs_exist_ok=True)
            self.temporary.mkdir(exist_ok=True)
            self._pristine = self._listing()
            self._room = shutil.disk_usage(self._home).free

    def _write(self, bundle: Bundle) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)  # never write through a link that is left
        self.folder.mkdir(exist_ok=True)
        shared = []
        for name, content in bundle.contents.items():
            path = self.folder / name
            if not isinstance(content, FileOnDisk) or self._large is LargeFiles.COPIED:
                bundle.write_file(name, path)
            elif not (self._large is LargeFiles.LINKED and link(content.path, path)):
                shared.append(name)
        if shared:
            link_shared(bundle, shared, self._packed.parent, self.folder)
            self.folder.with_name(MARKER).touch()

    def is_changed(self) -> bool:
        return self._pristine is not None and self._listing() != self._pristine

    def changed_files(self) -> list[Path]:
        """Those in the bot's folder that it has made or changed."""
        changed = dict(self._listing().items() - (self._pristine or {}).items())
        return [path for path in map(Path, changed) if path.is_relative_to(self.folder)]

    def discard(self) -> None:
        """Frees the disk. The next `prepare` starts afresh."""
        self._pristine = None
        for folder in (self.folder, self.temporary):
            shutil.rmtree(folder, ignore_errors=True)

    def fills_the_disk(self, pids: list[int]) -> bool:
        """Whether the disk is full, and this bot holds a quarter of the room that it found."""
        if self._pristine is None or not disk_is_full(self._home):
            return False
        now, before = (
            sum(size for size, _ in files.values()) for files in (self._listing(), self._pristine)
        )
        written = now - before + system.nameless_bytes(pids)
        return written >= max(_FULL, min(_TOO_MUCH, self._room / 4))

    def _listing(self) -> dict[str, tuple[int, int]]:
        """Each file's size and time."""
        found = {}
        for root, folders, names in os.walk(self._home):
            folders[:] = set(folders) - {"__pycache__"}
            for path in (Path(root, name) for name in names):
                with suppress(OSError):
                    status = path.lstat()
                    found[str(path)] = status.st_size, status.st_mtime_ns
        return found


def _without(bundle: Bundle, built: Path) -> Bundle:
    """Leaves out what the build has put another file in the place of."""

    def is_replaced(name: str) -> bool:
        return (built / name).exists() or any((built / at).is_file() for at in Path(name).parents)

    kept = {name: one for name, one in bundle.contents.items() if not is_replaced(name)}
    return replace(bundle, files=Files(kept))


def _prefix(packed: Path) -> str:
    return f"{packed.name[:12]}-"


def written_files(packed: Path) -> set[str]:
    """The files that the bot has made or changed in its working copies, and that are there now."""
    hashes = Bundle.unpack(packed.read_bytes()).hashes()
    written = set()
    for folder in packed.parent.glob(f"{_prefix(packed)}*/bot"):
        for path in folder.rglob("*"):
            name = str(path.relative_to(folder))
            with suppress(OSError):
                status = path.lstat()
                is_own = stat.S_ISREG(status.st_mode) and status.st_nlink == 1
                if is_own and FileOnDisk.at(path).sha256 != hashes.get(Path(name).as_posix()):
                    written.add(name)
    return {name for name in written if "__pycache__" not in name}


def link_shared(bundle: Bundle, names: Sequence[str], scratch: Path, folder: Path) -> None:
    """Puts these files of the bundle into `folder`, as links where the file system has them."""
    first = bundle.contents[names[0]]
    assert isinstance(first, FileOnDisk)
    ours = scratch / f"shared-{bundle.token}"
    with _taking_turns(first.path):
        others = list(scratch.parent.glob(f"mill-arena-*/{ours.name}"))
        for name in names:
            shared = ours / name
            if not _is_whole(shared):  # it is new here, or a bot has written to it
                shared.unlink(missing_ok=True)
                if not _link_one_of([other / name for other in others], shared):
                    bundle.write_file(name, shared)
                    os.utime(shared, (_WHOLE, _WHOLE))
            if not link(shared, folder / name):
                rename(shared, folder / name)


def link(source: Path, target: Path) -> bool:
    """Whether a hard link could be made."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        target.hardlink_to(source.resolve())
    except OSError:
        return False
    return True


def _link_one_of(sources: Sequence[Path], target: Path) -> bool:
    return any(_is_whole(source) and link(source, target) for source in sources)


def _is_whole(path: Path) -> bool:
    try:
        return path.stat().st_mtime == _WHOLE
    except OSError:
        return False


@contextmanager
def _taking_turns(original: Path) -> Iterator[None]:
    """Without the lock, as on some network drives, two workers may each make a copy."""
    with original.open("rb") as stream:
        end = time.perf_counter() + _PATIENCE
        with suppress(OSError):
            while time.perf_counter() < end:
                try:
                    lock(stream.fileno())
                    break
                except BlockingIOError:
                    time.sleep(0.02)
        yield
