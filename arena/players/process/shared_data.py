"""One copy of a bot's large files for all the workers of a machine.

Each worker holds hard links to it in its own scratch folder. The copy therefore needs no owner:
it is gone with the last of them, however the run ends.
"""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from arena.players.entry.bundle import Bundle, FileOnDisk
from arena.system import lock
from mill_common.files import rename

_WHOLE = 10**9  # the time that a copy is stamped with; any write changes it
_PATIENCE = 120.0  # seconds to wait for another worker's copying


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
