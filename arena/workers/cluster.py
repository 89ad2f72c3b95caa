"""Runs a job on a Dask cluster. No disk is shared: the job and its bundles travel in tasks."""

import itertools
import pickle
import queue
import time
import uuid
from collections.abc import Generator, Mapping
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

from distributed import Future, KilledWorker

from arena.players.entry.bundle import for_another_machine
from arena.workers import cluster_task
from arena.workers.cluster_connection import connection
from arena.workers.cluster_task import Missing
from arena.workers.jobs import Backlog, Job, R, Spans, TimeLeft
from arena.workers.worker import WorkerDied
from mill_common.errors import ArenaError

TASK_SECONDS = 0.5
TASKS_PER_THREAD = 2  # one runs while the other travels
PATIENCE = 60  # seconds to wait for a cluster that has no worker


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
