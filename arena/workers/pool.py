"""Runs a job on local worker processes, or hands it to a cluster."""

import math
import time
from collections import deque
from collections.abc import Generator, Mapping

from multiprocess.connection import wait

from arena import system
from arena.workers.jobs import Backlog, Job, R, Spans, TimeLeft, Worker, WorkerDied
from mill_common.errors import ArenaError

_QUICK_SECONDS = 0.25  # a worker whose last chunk took less gets its next one in advance
_LOCAL_SECONDS = 0.02  # of work in a chunk; larger results cost the runner fresh memory each time
_LONGEST_WAIT = 3600
_EXIT_SECONDS = 5  # for idle workers to let their bots exit cleanly


def run_job(
    job: Job[R],
    spans: Spans,
    workers: int,
    cluster: str | None = None,
    bundles: Mapping[str, bytes] | None = None,
    time_left: TimeLeft = lambda: math.inf,
) -> Generator[tuple[range, R], None, None]:
    """Yields results as they come, each number of the spans exactly once, whatever workers die.

    `bundles` are files that the job needs, by content hash. Closing the generator ends the workers.
    When no time is left it ends early, and the work that is under way is given up.
    """
    if cluster is None:
        workers = min(workers, system.MAX_WORKERS)
        return _run_locally(job, Backlog(spans, _LOCAL_SECONDS), workers, bundles or {}, time_left)
    try:
        from arena.workers.cluster import run_on_cluster
    except ModuleNotFoundError as error:
        raise ArenaError(
            f'--cluster needs {error.name}: install mill-arena with its extra, as ".[cluster]"'
        ) from None
    return run_on_cluster(job, spans, cluster, bundles or {}, time_left)


def _run_locally(
    job: Job[R], backlog: Backlog, workers: int, bundles: Mapping[str, bytes], time_left: TimeLeft
) -> Generator[tuple[range, R], None, None]:
    assigned: dict[Worker, deque[range]] = {}  # each worker's chunks, in order

    def assign(worker: Worker | None) -> bool:
        chunk = backlog.take() if time_left() > 0 else None
        if chunk:
            worker = worker or Worker(job, bundles)
            assigned.setdefault(worker, deque()).append(chunk)
            worker.send(chunk, backlog.seconds)
        return bool(chunk)

    def employ_all() -> None:
        for worker in [worker for worker, chunks in assigned.items() if not chunks]:
            assign(worker)
        while len(assigned) < workers and assign(None):
            pass

    try:
        employ_all()
        while busy := {worker.connection: worker for worker, chunks in assigned.items() if chunks}:
            if (left := time_left()) <= 0:
                break
            for worker in map(busy.__getitem__, wait(list(busy), min(left, _LONGEST_WAIT))):
                try:
                    count, seconds, result = worker.receive()
                except WorkerDied as death:
                    chunk, *unstarted = assigned.pop(worker)
                    for spare in unstarted:
                        backlog.give_back(spare)
                    backlog.lose(chunk, str(death))
                    employ_all()
                    continue
                done = backlog.finish(assigned[worker].popleft(), count, seconds)
                employ_all()  # first, so that no worker waits while the caller is busy
                # A chunk in advance may overtake the rest of another; one worker keeps the order.
                if workers > 1 and seconds < _QUICK_SECONDS and len(assigned[worker]) == 1:
                    assign(worker)
                yield done, result
            if not any(assigned.values()):
                employ_all()  # the last result may have brought more work
        _let_finish(assigned)
    except GeneratorExit:  # the caller has what it needs
        _let_finish(assigned)
        raise
    finally:
        for worker in assigned:
            worker.dismiss()
        for worker in assigned:
            worker.close()


def _let_finish(assigned: Mapping[Worker, deque[range]]) -> None:
    """Gives the workers time to close their jobs. One in the middle of long work is not awaited."""
    began = time.monotonic()
    for worker in assigned:
        worker.finish()
    for worker, chunks in assigned.items():
        try:
            while chunks and wait([worker.connection], began + _QUICK_SECONDS - time.monotonic()):
                worker.receive()
                chunks.popleft()
        except (WorkerDied, ArenaError, OSError):  # in work that nobody wants any more
            continue
    for worker, chunks in assigned.items():
        if not chunks:
            worker.wait(max(0.0, began + _EXIT_SECONDS - time.monotonic()))
