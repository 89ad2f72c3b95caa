import json
import logging
import os
import shutil
from pathlib import Path

import psutil
import pytest
from distributed import LocalCluster

from arena.workers.cluster import connection
from benchmarks.loopback import loopback_cluster
from in_process import run
from mill_common.errors import ArenaError
from running import (
    NAIVE,
    essence,
    files_in,
    games_of,
    logged,
    marked,
    marked_environment,
    play,
    started,
    wait_for,
    write,
)
from samples import ROOT

SLOW = NAIVE.replace("import random", "import random, time").replace(
    "        return", "        time.sleep(0.001)\n        return"
)


def bot_processes():
    return [words for words in marked() if any("arena.players" in word for word in words)]


def test_a_cluster_plays_the_games_of_a_local_run_and_a_lost_worker_costs_none(workspace, tmp_path):
    write("slow/bot.py", SLOW)
    bots = ["slow", "random", "greedy"]
    flags = ["--variant", "mlynek", "--seed", 1, "--move-time", 20, "--no-report"]
    with loopback_cluster(2, cwd=tmp_path, env=marked_environment()) as (address, _, workers):
        remote = ["--cluster", address]
        with started("run", *bots, "--games", 80, "--name", "far", *flags, *remote) as runner:
            wait_for(lambda: logged("far") > 20)
            shutil.rmtree("slow")
            wait_for(lambda: psutil.Process(workers[0].pid).children() and bot_processes())
            workers[0].kill()
            assert logged("far") < 240
            assert runner.wait(timeout=200) == 0, runner.stderr.read()
        run("resume", "far", "--games", 84, "--no-report", *remote)
        match = ["match", "greedy", "random", "--games", 10, *flags]
        assert run(*match, *remote).stdout == run(*match).stdout
        simulate = ["simulate", "achi", "--games", 5000, "--seed", 1, "--format", "json"]
        far, near = (json.loads(run(*simulate, *more).stdout)[0] for more in (remote, []))
        assert far | {"seconds": 0} == near | {"seconds": 0}
        field = ["run", *bots[1:], "mcts:playouts=5", "slow@far", *flags, "--pairing"]
        for kind, *length in (
            ("adaptive", "--rounds", 3),
            ("knockout", "--games", 2),
            ("swiss", "--games", 2),
        ):
            run(*field, kind, *length, "--name", f"far-{kind}", *remote)
            run(*field, kind, *length, "--name", f"near-{kind}", "--workers", 1)
            assert essence(games_of(f"far-{kind}")) == essence(games_of(f"near-{kind}"))
        wait_for(lambda: not bot_processes())
    near = play("slow@far", *bots[1:], games=84, workers=2, name="near")
    assert essence(games_of("far")) == essence(near)
    wait_for(lambda: not marked())


def test_a_worker_with_another_version_is_refused(arena, workspace, tmp_path):
    other = tmp_path / "other"
    shutil.copytree(ROOT / "arena", other / "arena")
    write(other / "arena" / "version.py", '__version__ = "0.0.1"')
    with loopback_cluster(1, env=os.environ | {"PYTHONPATH": str(other)}) as (address, _, _):
        said = arena("run", "random", "greedy", "--cluster", address, status=1).stderr
    assert "has mill-arena 0.0.1" in said and "Traceback" not in said
    assert files_in(workspace) == {}


def test_a_scheduler_of_another_dask_is_named_as_the_cause():
    options = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=0, scheduler_kwargs={"dashboard": False}, **options) as cluster:
        cluster.scheduler.handlers |= {  # as an old Dask answers
            "identity": dict,
            "versions": lambda: {"packages": {"distributed": "2023.12.0"}},
        }
        with (
            pytest.raises(ArenaError, match=r"runs Dask 2023\.12\.0, and this machine has"),
            connection(cluster.scheduler_address),
        ):
            pass


def test_a_lost_scheduler_gets_one_message_and_the_way_on(workspace):
    with (
        loopback_cluster(1) as (address, scheduler, _),
        started(
            "run", "random", "mcts", "--games", 10**6, "--name=far", "--cluster", address
        ) as runner,
    ):
        wait_for(lambda: logged("far"))
        scheduler.kill()
        said = runner.communicate(timeout=200)[1]
    assert runner.returncode == 1 and "Traceback" not in said
    assert "lost the scheduler" in said and "arena resume far" in said


def test_a_message_cut_off_on_its_way_logs_no_traceback(caplog, monkeypatch):
    log = logging.getLogger("distributed.batched")
    monkeypatch.setattr(log, "handlers", [caplog.handler])
    caplog.set_level(logging.INFO, log.name)

    async def cut_off(outbox):
        outbox.next_deadline = None  # sends at once
        outbox.send({"op": "heartbeat-client"})
        outbox.comm.abort()

    with loopback_cluster(1) as (address, _, _), connection(address) as client:
        outbox = client.scheduler_comm
        client.sync(cut_off, outbox)
        wait_for(outbox.stopped.is_set)
    assert "Traceback" not in caplog.text
    assert not log.filters


def test_trouble_on_a_worker_is_told_as_that_workers(arena, workspace):
    words = ["run", "random", "greedy", "--sandbox", "--cluster"]
    with loopback_cluster(1, env=os.environ | {"PATH": str(workspace)}) as (address, _, _):
        said = arena(*words, address, status=1).stderr
    assert said.startswith("Error: on the cluster's worker tcp://127.0.0.1:")
    assert "bubblewrap" in said and said.count("\n") == 1
    assert files_in(workspace) == {}


def test_a_bad_address_gets_one_message(arena):
    said = arena("run", "random", "greedy", "--cluster", "tcp://127.0.0.1:port", status=2).stderr
    assert said.startswith("Error: cannot use the cluster address") and said.count("\n") == 1
    assert not Path("results").exists()
