import os
import random
import socket
from itertools import count

import pytest

from arena.system import linux as pinning
from arena.system.linux import Reading, better_cores
from running import wait_for


@pytest.mark.parametrize(
    ("ours", "idle", "better"),
    [
        (1.0, [0, 0.2, 2, 1.8], [2, 3]),  # another takes half of our core
        (1.0, [0, 0.2, 1, 0], []),  # and so it is everywhere
        (1.9, [0, 2, 2, 2], []),  # it is all ours
        (0.2, [1.7, 2, 2, 2], []),  # our bots sleep
    ],
)
def test_a_worker_leaves_only_a_shared_core_and_only_for_a_free_one(ours, idle, better):
    before = Reading(10, 5, dict.fromkeys(range(4), 100))
    after = Reading(12, 5 + ours, {core: 100 + more for core, more in enumerate(idle)})
    assert better_cores(0, before, after) == better


def test_every_core_is_read():
    assert pinning._read().idle.keys() >= os.sched_getaffinity(0)


@pytest.fixture
def pinned(monkeypatch):
    """A made-up machine, whose cores no real run claims. Gives the core of each pinned thread."""
    first = random.SystemRandom().randrange(10**6, 10**9)
    cores = set(range(first, first + 4))
    found = {}
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: cores)
    monkeypatch.setattr(os, "sched_setaffinity", lambda who, to: found.update({who: min(to)}))
    return found


def test_runs_that_cannot_see_each_other_do_not_all_take_the_first_core(pinned):
    taken = set()
    for _ in range(30):
        with pinning.own_core():
            taken.add(pinned[0])
    assert len(taken) > 1


def test_workers_that_can_see_each_other_take_a_core_each(pinned):
    with pinning.own_core():
        first = pinned[0]
        for _ in range(30):
            with pinning.own_core():
                assert pinned[0] != first


def test_a_worker_moves_whole_and_gives_up_its_claim(pinned, monkeypatch):
    clock = count()

    def crowded():
        now, shared = next(clock), start.setdefault("core", pinned[0])
        idle = {core: now * (core != shared) for core in os.sched_getaffinity(0)}
        return Reading(now, now / 2, idle)

    def is_free(core):
        with socket.socket(socket.AF_UNIX) as claim:
            try:
                claim.bind(f"\0mill-arena-core-{core}")
            except OSError:
                return False
        return True

    start = {}
    monkeypatch.setattr(pinning, "_read", crowded)
    monkeypatch.setattr(pinning, "_LOOK", 0.01)
    with pinning.own_core():
        wait_for(lambda: start and pinned[os.getpid()] != start["core"], seconds=20)
        assert is_free(start["core"]) and not is_free(pinned[0])
