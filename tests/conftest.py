import os
import signal
import subprocess
import sys

import pytest
from hypothesis import settings

from programs import require

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and would hand that on to the commands under test.
signal.signal(signal.SIGINT, signal.default_int_handler)
# The tests keep all cores busy, and NumPy's threads would spin in each command that they start.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_runtest_setup(item):
    for mark in item.iter_markers("needs"):
        require(*mark.args)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """No test reads or writes the user's own cache folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MILL_ARENA_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """An empty folder that is also the current one."""
    folder = tmp_path / "workspace"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def arena(workspace):
    """Runs the real command in the workspace, and checks its exit status."""

    def run(*words, status=0, stdin="", env=None):
        done = subprocess.run(
            [sys.executable, "-P", "-m", "arena", *map(str, words)],
            input=stdin,
            capture_output=True,
            text=True,
            env=os.environ | (env or {}),
            timeout=300,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run
