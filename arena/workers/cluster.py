"""Runs a job on a Dask cluster. No disk is shared: the job and its bundles travel in tasks."""

import asyncio
import itertools
import logging
import pickle
import queue
import ssl
import time
import uuid
from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import dask.config
from distributed import Client, Future, KilledWorker, Security, rpc
from distributed.comm.addressing import get_address_host_port
from distributed.comm.core import CommClosedError

from arena.players.bundle import for_another_machine
from arena.workers import cluster_task
from arena.workers.cluster_task import Missing
from arena.workers.jobs import Backlog, Job, R, Spans, TimeLeft, WorkerDied
from mill_common.errors import ArenaError, UsageError
from mill_common.files import exists

TASK_SECONDS = 0.5
TASKS_PER_THREAD = 2  # one runs while the other travels
PATIENCE = 60  # seconds to wait for a cluster that has no worker
CONNECT_SECONDS = 10

_CA, _CERT, _KEY = "ca_file", "client.cert", "client.key"


def run_on_cluster(
    job: Job[R], spans: Spans, address: str, bundles: Mapping[str, bytes], time_left: TimeLeft
) -> Generator[tuple[range, R], None, None]:
    with connection(address) as client:
        run = _Run(client, address, Backlog(spans, TASK_SECONDS), pickle.dumps(job), bundles)
        try:
            while time_left() > 0 and run.hand_out():
                if finished := run.collect():
                    yield finished
        finally:
            with suppress(Exception):  # the cluster may be gone; idle workers tidy up by themselves
                if client.status == "running":
                    client.cancel(list(run.in_flight))
                    client.run(cluster_task.release, run.key, on_error="ignore", callback_timeout=5)


class _Run:
    def __init__(
        self, client: Any, address: str, backlog: Backlog, job: bytes, bundles: Mapping[str, bytes]
    ) -> None:
        self.key = uuid.uuid4().hex
        self.in_flight: dict[Future[Any], range] = {}
        self._client = client
        self._address = address
        self._backlog = backlog
        self._files = {**bundles, self.key: job}
        self._finished: queue.SimpleQueue[Future[Any]] = queue.SimpleQueue()
        self._threads: dict[str, int] = {}
        self._surveyed = 0.0
        self._submitted = itertools.count()
        self._last_had_workers = time.monotonic()

    def hand_out(self) -> bool:
        """Keeps a bounded number of tasks in flight. Returns whether any work is left."""
        if time.monotonic() - self._surveyed > 1:
            self._survey()
        room = max(1, TASKS_PER_THREAD * sum(self._threads.values()))
        while len(self.in_flight) < room and (chunk := self._backlog.take()):
            self._submit(chunk)
        return bool(self.in_flight)

    def collect(self) -> tuple[range, Any] | None:
        try:
            future = self._finished.get(timeout=1)
        except queue.Empty:
            return None
        chunk = self.in_flight.pop(future)
        try:
            answer = future.result(timeout=PATIENCE)
        except (KilledWorker, WorkerDied) as death:
            self._backlog.lose(chunk, str(death))
        except (CancelledError, TimeoutError):
            self._backlog.give_back(chunk)
            self._survey()
        except ArenaError:
            raise
        except Exception:
            self._survey()  # names a newcomer that has no mill-arena, or another one
            raise
        else:
            if not isinstance(answer, Missing):
                count, seconds, result = answer
                return self._backlog.finish(chunk, count, seconds), pickle.loads(result)
            self._submit(chunk, answer)
        return None

    def _submit(self, chunk: range, missing: Missing | None = None) -> None:
        files = {
            name: self._files[name] if name == self.key else for_another_machine(self._files[name])
            for name in (missing.names if missing else ())
        }
        order = cluster_task.Order(
            cluster_task.build(), self.key, tuple(self._files), files, chunk, TASK_SECONDS
        )
        future = self._client.submit(
            cluster_task.perform,
            pickle.dumps(order),
            pure=False,
            workers=[missing.worker] if missing else None,
            allow_other_workers=bool(missing),
            priority=-next(self._submitted),
        )
        self.in_flight[future] = chunk
        future.add_done_callback(self._finished.put)

    def _survey(self) -> None:
        """Counts the workers' threads, and refuses a worker with another version."""
        try:
            if self._client.status != "running":
                raise OSError("the connection is closed")
            threads = self._client.nthreads()
            fresh = [worker for worker in threads if worker not in self._threads]
            builds = (
                self._client.run(cluster_task.build, workers=fresh, on_error="return")
                if fresh
                else {}
            )
        except OSError as error:
            raise ArenaError(f"lost the scheduler at {self._address}: {error}") from None
        for worker, build in builds.items():
            if not isinstance(build, OSError):  # else it has just left
                cluster_task.check_build(cluster_task.build(), build, worker)
        self._threads = threads
        self._surveyed = time.monotonic()
        if threads:
            self._last_had_workers = self._surveyed
        elif self._surveyed - self._last_had_workers > PATIENCE:
            raise ArenaError(
                f"the cluster at {self._address} has had no worker for {PATIENCE} s; "
                f"start one with: dask worker {self._address}"
            )


@contextmanager
def connection(address: str) -> Iterator[Any]:
    """A client that is closed even if it never connects: else it hangs and complains at exit."""

    def without_traceback(record: logging.LogRecord) -> bool:
        return not record.exc_info  # what is fatal reaches us as an error too

    client: Any = Client.__new__(Client)
    # A logger's filter does not reach its children, so each of Dask's gets it.
    names = [name for name in [*logging.root.manager.loggerDict] if name.startswith("distributed.")]
    logs = [logging.getLogger(name) for name in names]
    for log in logs:
        log.addFilter(without_traceback)
    try:
        _connect(client, address)
        yield client
    finally:
        with suppress(Exception):
            client.close(timeout=5)
        for log in logs:
            log.removeFilter(without_traceback)


def _connect(client: Any, address: str) -> None:
    encrypted = address.startswith("tls://")
    try:
        get_address_host_port(address)
    except (ValueError, TypeError) as error:
        raise UsageError(f'cannot use the cluster address "{address}": {error}') from None
    try:
        client.__init__(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (ValueError, TypeError, LookupError, AssertionError, RuntimeError, OSError) as error:
        if encrypted:
            _check_certificates()  # only now, since loading a key may ask for its password
        if not isinstance(error, OSError):
            _check_version(address)
            raise UsageError(f'cannot use the cluster address "{address}": {error}') from None
        raise ArenaError(
            f"cannot reach a Dask scheduler at {address}: {_cause(error, encrypted)}"
        ) from None


def _check_version(address: str) -> None:
    """Dask's releases do not understand each other, but all of them say which they are."""

    async def ask() -> str:
        security: Any = Security
        call: Any = rpc
        async with call(address, connection_args=security().get_connection_args("client")) as peer:
            return str((await peer.versions())["packages"]["distributed"])

    try:
        with ThreadPoolExecutor(1) as thread:  # a notebook's own has a running loop
            theirs = thread.submit(asyncio.run, asyncio.wait_for(ask(), CONNECT_SECONDS)).result()
    except Exception:  # then the first error is the one to tell
        return
    if theirs != (ours := version("distributed")):
        raise ArenaError(
            f"the scheduler at {address} runs Dask {theirs}, and this machine has {ours}; install "
            f'the same version everywhere, as with: pip install "dask[distributed]=={ours}"'
        ) from None


def _cause(error: OSError, encrypted: bool) -> str:
    if encrypted and "certificate does not match" in str(error):
        return f"its certificate has expired or is not from the authority in {_variable(_CA)}"
    if isinstance(error, CommClosedError):  # the TLS alert that says why does not always arrive
        advice = "if it uses TLS, its address starts with tls://"
        if encrypted:
            advice = f"it may not trust the certificate in {_variable(_CERT)}"
        return f"it closed the connection; {advice}"
    return str(error)


def _check_certificates() -> None:
    """Names the setting whose file cannot be used, if there is one."""
    for setting in (_CA, _CERT, _KEY):
        given = _given(setting)
        if not given and setting != _KEY:  # the certificate's file may hold the key
            raise UsageError(f"a tls:// cluster needs certificates; set {_variable(setting)}")
        if given and not _is_pem(given) and not exists(Path(given)):
            raise UsageError(f"{_variable(setting)}: there is no file {given}")
    for setting in (_CA, _CERT):
        given = _given(setting)
        try:
            place = (None, None, given) if _is_pem(given) else (given, None, None)
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(*place)
        except OSError as error:
            problem = "it holds no certificate" if isinstance(error, ssl.SSLError) else error
            raise UsageError(f"{_variable(setting)}: {problem}") from None
    security: Any = Security
    try:
        security().get_connection_args("client")
    except ssl.SSLError:
        raise UsageError(
            f"set {_variable(_KEY)} to the key of the certificate in {_variable(_CERT)}"
        ) from None
    except OSError as error:
        raise UsageError(f"{_variable(_KEY)}: {error}") from None


def _given(setting: str) -> str:
    return str(dask.config.get(f"distributed.comm.tls.{setting}", None) or "")


def _is_pem(given: str) -> bool:
    """Dask takes a file's content in place of its path."""
    return "\n" in given


def _variable(setting: str) -> str:
    return "DASK_DISTRIBUTED__COMM__TLS__" + setting.upper().replace(".", "__")
