"""What runs on a cluster's machines. Each Dask thread hands its task to a worker of our own.

Games therefore run just as they do locally, and bots' processes last from task to task.
"""

import hashlib
import pickle
import threading
import time
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from distributed import get_worker

from arena.players.bundle import HELD_BYTES, stored_in
from arena.players.process.sandbox import PACKAGES
from arena.players.seats.builtin import script_path
from arena.version import __version__
from arena.workers.jobs import Worker
from mill_common.errors import ArenaError

IDLE_SECONDS = 20  # then a job is let go: its coordinator may have been killed
_EXIT_SECONDS = 2  # in which a worker's bots may end by themselves


class Order(NamedTuple):
    build: str
    key: str  # the name of the pickled job among the files
    names: tuple[str, ...]  # all the files that the job needs
    files: dict[str, bytes]  # those of them that come along
    chunk: range
    seconds: float


@dataclass(frozen=True)
class Missing:
    """A machine's request to be sent the task again, with these files."""

    worker: str
    names: tuple[str, ...]


@dataclass
class _JobState:
    """One job on this machine."""

    files: dict[str, bytes] = field(default_factory=dict)
    # For bots' large files, of which its workers share one copy.
    folder: TemporaryDirectory[str] | None = None
    idle: list[Worker] = field(default_factory=list)
    busy: list[Worker] = field(default_factory=list)
    used: float = field(default_factory=time.monotonic)

    def keep(self, name: str, bundle: bytes) -> None:
        if len(bundle) > HELD_BYTES:
            self.folder = self.folder or TemporaryDirectory(
                prefix="mill-arena-", ignore_cleanup_errors=True
            )
            bundle = stored_in(Path(self.folder.name, name), bundle)
        self.files[name] = bundle


_tenants: dict[str, _JobState] = {}
_lock = threading.Lock()


@cache
def build() -> str:
    """The release, with a hash of the sources: two checkouts may share a release number."""
    digest = hashlib.sha256()
    for package in (*PACKAGES, script_path("random").parent):
        for path in sorted(package.rglob("*.py")):
            digest.update(path.read_bytes())
    return f"{__version__}+{digest.hexdigest()[:8]}"


def check_build(wanted: str, found: object, worker: str) -> None:
    if found != wanted:
        has = f"mill-arena {found}" if isinstance(found, str) else f"no usable mill-arena ({found})"
        raise ArenaError(
            f"the cluster's worker {worker} has {has}, and this run has {wanted}; "
            "install the same version everywhere"
        )


def perform(packed: bytes) -> Missing | tuple[int, float, bytes]:
    order: Order = pickle.loads(packed)
    address = get_worker().address
    check_build(order.build, build(), address)
    try:
        return _perform(order, address)
    except (ArenaError, OSError) as error:  # else it would read as the coordinator's
        raise ArenaError(f"on the cluster's worker {address}: {error}") from None


def _perform(order: Order, address: str) -> Missing | tuple[int, float, bytes]:
    with _lock:
        if order.key not in _tenants:
            _tenants[order.key] = _JobState()
            threading.Thread(target=_release_when_idle, args=(order.key,), daemon=True).start()
        tenant = _tenants[order.key]
        tenant.used = time.monotonic()
        for name in order.files.keys() - tenant.files.keys():
            if name == order.key:
                tenant.files[name] = order.files[name]
            else:
                tenant.keep(name, order.files[name])
        if missing := tuple(name for name in order.names if name not in tenant.files):
            return Missing(address, missing)
        if not tenant.idle:
            bundles = dict(tenant.files)
            tenant.idle.append(Worker(pickle.loads(bundles.pop(order.key)), bundles))
        worker = tenant.idle.pop()
        tenant.busy.append(worker)
    usable = False
    try:
        worker.send(order.chunk, order.seconds)
        count, seconds, result = worker.receive()
        usable = True
        return count, seconds, pickle.dumps(result)
    finally:
        with _lock:
            tenant.busy.remove(worker)
            tenant.used = time.monotonic()
            if usable and _tenants.get(order.key) is tenant:
                tenant.idle.append(worker)
            else:
                worker.close()


def release(key: str) -> None:
    """Ends a job's workers on this machine, with their bots."""
    with _lock:
        tenant = _tenants.pop(key, None) or _JobState()
        for worker in tenant.busy:
            worker.dismiss()
    for worker in tenant.idle:
        worker.finish()
    for worker in tenant.idle:
        worker.wait(_EXIT_SECONDS)
        worker.close()
    if tenant.folder:
        tenant.folder.cleanup()


def _release_when_idle(key: str) -> None:
    while tenant := _tenants.get(key):
        if not tenant.busy and time.monotonic() - tenant.used > IDLE_SECONDS:
            release(key)
        time.sleep(1)
