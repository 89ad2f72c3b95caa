"""What `arena.system` promises on every system. `make test-windows` runs these under Wine too."""

import os
import shlex
import sys
import threading
import time
from contextlib import closing, contextmanager
from pathlib import Path

import psutil
import pytest

from arena import system
from arena.players.process.guardian import __name__ as guardian
from mill_common.files import flush_to_disk
from running import wait_for

AWKWARD = b"one\r\ntwo\n\x1athree"


def test_bytes_come_back_as_written_and_reading_leaves_the_position(tmp_path):
    descriptor = system.open_file(tmp_path / "log", os.O_RDWR | os.O_CREAT)
    os.write(descriptor, AWKWARD)
    flush_to_disk(descriptor)
    assert system.read_at(descriptor, 8, 3) == AWKWARD[3:11]
    assert os.lseek(descriptor, 0, os.SEEK_CUR) == len(AWKWARD)
    os.close(descriptor)
    assert (tmp_path / "log").read_bytes() == AWKWARD


def test_a_lock_bars_other_locks_but_no_reader_and_ends_with_its_file(tmp_path):
    path = tmp_path / "log"
    path.write_bytes(AWKWARD)
    with path.open("rb") as other, path.open("rb") as third:
        with path.open("ab") as holder:
            system.lock(holder.fileno())
            for shared in (False, True):
                with pytest.raises(BlockingIOError):
                    system.lock(other.fileno(), shared=shared)
            assert other.read() == AWKWARD
        system.lock(other.fileno(), shared=True)
        system.lock(third.fileno(), shared=True)


def test_writers_of_a_folder_take_turns(tmp_path):
    events = []

    def second():
        with system.folder_turn(tmp_path):
            events.append("second")

    waiter = threading.Thread(target=second)
    with system.folder_turn(tmp_path):
        waiter.start()
        waiter.join(0.2)
        events.append("first")
    waiter.join()
    assert events == ["first", "second"]
    assert list(tmp_path.iterdir()) == []


def test_a_stored_command_is_read_alike_everywhere():
    words = [r"C:\Program Files\bots\sanmill.exe", "it's", 'a "b"', "", "#1", "dir\\", "ł"]
    assert system.split_command(shlex.join(words)) == words


@contextmanager
def program(code, folder):
    launch = system.Launch(guardian, [sys.executable, "-u", "-c", code], [], folder, os.environ)
    with closing(system.ProcessTree(launch)) as family:
        try:
            assert hear(family, 1) == b"\n"
            yield family
        finally:
            family.kill()


def hear(family, size):
    assert family.poller(family.replies)(60_000)
    return system.read_pipe(family.replies, size)


def test_a_family_is_frozen_whole_and_ends_with_its_first_process(tmp_path):
    child = "import time\nwhile True: open('beats', 'a').write('.'); time.sleep(0.005)"
    code = f"import subprocess, sys; subprocess.Popen([sys.executable, '-c', {child!r}]); input()"
    beats = tmp_path / "beats"
    with program(code + "; sys.exit(5)", tmp_path) as family:
        wait_for(beats.exists)
        pids = family.pids()
        assert len(pids) >= 2 and system.held_bytes(pids) > 1 << 20
        family.freeze()
        wait_for(lambda: system.is_asleep(pids))
        size = beats.stat().st_size
        assert not family.poller(family.replies)(200)
        assert beats.stat().st_size == size
        family.thaw()
        wait_for(lambda: beats.stat().st_size > size)
        system.write_pipe(family.requests, b"\n")
        assert hear(family, 1) == b""
        assert family.ending(60) == system.ProcessEnd("ended with exit status 5")
        wait_for(lambda: not any(map(psutil.pid_exists, pids)))


def test_a_program_runs_in_its_own_folder_and_in_the_environment_of_its_start(
    tmp_path, monkeypatch
):
    code = "import os, sys; sys.stdout.write(os.environ['WORD'] + os.path.basename(os.getcwd()))"
    for word, name in ("ab", "ac", "dc"):
        monkeypatch.setenv("WORD", word)
        (tmp_path / name).mkdir(exist_ok=True)
        with program(code, tmp_path / name) as family:
            assert hear(family, 2) == (word + name).encode()


def test_it_is_known_whether_a_program_has_read_its_input(tmp_path):
    code = "import os, time\nwhile not os.path.exists('go'): time.sleep(0.01)\ninput(); input()"
    with program(code, tmp_path) as family:
        system.write_pipe(family.requests, b"line\n")
        for _ in range(3):
            assert not family.has_read_all()
            assert not family.poller(family.replies)(30)
        Path(tmp_path, "go").touch()
        wait_for(family.has_read_all)


def test_a_program_that_is_not_there_ends_as_in_a_shell(tmp_path):
    launch = system.Launch(guardian, ["./missing"], [], tmp_path, os.environ)
    with closing(system.ProcessTree(launch)) as family:
        assert [hear(family, 1), hear(family, 1)] == [b"\n", b""]
        assert family.ending(60).how == "ended with exit status 127"
        family.kill()
        assert family.poller(family.printed)(0)
        assert system.read_pipe(family.printed, 99).startswith(b"cannot run ./missing: ")


def test_computing_time_is_what_the_process_itself_counts():
    before = time.process_time() + sum(os.times()[2:4])
    measured = system.times([os.getpid()]).computing
    assert before - 0.05 < measured < time.process_time() + sum(os.times()[2:4]) + 0.05
