import pytest

from arena import ArenaError, system
from arena.players.process.sandbox import Sandbox, remedy
from running import write

LOOPBACK = "bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted"
NAMESPACE = "bwrap: No permissions to create a new namespace, likely because the kernel does not"
UBUNTU = {"proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1\n"}
DOCKER = {".dockerenv": ""}
SIGNS = ["apparmor_parser", "docker run", "userns=0", "max_user_namespaces="]


@pytest.mark.parametrize(
    ("said", "files", "advised"),
    [
        (LOOPBACK, UBUNTU, ["apparmor_parser"]),
        ("bwrap: setting up uid map: Permission denied", UBUNTU, ["apparmor_parser"]),
        (NAMESPACE, DOCKER, ["docker run"]),
        ("bwrap: Failed to make / slave: Permission denied", DOCKER, ["docker run"]),
        ("bwrap: Can't mount proc on /newroot/proc: not permitted", DOCKER, ["docker run"]),
        (LOOPBACK, DOCKER | UBUNTU, ["docker run", "userns=0"]),
        (NAMESPACE, {"proc/sys/user/max_user_namespaces": "0\n"}, ["max_user_namespaces="]),
        (NAMESPACE, {}, []),
        ("ModuleNotFoundError: No module named 'arena'", DOCKER | UBUNTU, []),
    ],
)
def test_the_remedy_fits_what_stopped_bubblewrap(workspace, said, files, advised):
    for name, text in files.items():
        write(name, text)
    assert [sign for sign in SIGNS if sign in remedy(said, workspace)] == advised


def test_a_system_without_a_sandbox_is_not_sent_to_apt(monkeypatch):
    from arena.system import macos

    monkeypatch.setattr(system, "NO_SANDBOX", macos.NO_SANDBOX)
    with pytest.raises(ArenaError, match="needs Linux") as raised:
        Sandbox([])
    assert "apt" not in str(raised.value)
