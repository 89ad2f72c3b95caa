"""The environment in which bots run, and the sandbox that hides all else from them.

Under bubblewrap, a bot sees the system's programs and its own files alone.
"""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import mill_common
import mill_engine
from arena import system
from arena.system import CHILD_ENVIRONMENT
from mill_common.errors import ArenaError

# Ours that a bot imports.
PACKAGES = (
    Path(__file__).parents[2],
    *(Path(one.__path__[0]) for one in (mill_engine, mill_common)),
)
_THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "RAYON_NUM_THREADS",
    "TF_NUM_INTRAOP_THREADS",
    "TF_NUM_INTEROP_THREADS",
)
FIXED = dict.fromkeys(_THREAD_LIMITS, "1") | {"PYTHONHASHSEED": "0"}
BOT_FOLDER = "/bot"
TEMPORARY_BYTES = 256 << 20
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/sys/devices/system/cpu")
_SETTINGS = ("ld.so.*", "alternatives", "localtime", "java*")  # in /etc
_PREFIX_PARTS = ("bin", "lib", "lib64", "libexec", "conf", "pyvenv.cfg")
_REFUSED = re.compile(
    "No permissions to create|Creating new namespace failed|RTM_NEW(ADDR|LINK)"
    "|setting up [ug]id map|Failed to make / slave|Can't mount proc|pivot_root"
)
_CONTAINER_MARKS = (".dockerenv", "run/.containerenv")
_IN_DOCKER = """
A container forbids bubblewrap's namespaces and mounts by default. Start it with
  docker run --security-opt seccomp=unconfined --security-opt apparmor=unconfined \\
    --security-opt systempaths=unconfined ...
These weaken the container's own walls, so use one that holds nothing else."""
_DOCKER_ON_UBUNTU = """
The host also restricts user namespaces through AppArmor. If that still stops it, run on the host
itself, or lift the restriction there, for all programs, until the next boot:
  sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0"""
_ON_UBUNTU = """
AppArmor restricts user namespaces here, as Ubuntu does from 24.04. To allow them to bubblewrap
alone, load AppArmor's own profile for it:
  sudo apt install apparmor-profiles
  sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/
  sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict"""
_SWITCHES = {"kernel.unprivileged_userns_clone": 1, "user.max_user_namespaces": 10000}


def child_settings() -> dict[str, str]:
    """What to change in our environment for a child that may run in another folder."""
    settings = FIXED | CHILD_ENVIRONMENT
    for name in ("PATH", "PYTHONPATH", "MILL_ARENA_CACHE"):
        if os.environ.get(name):
            entries = os.environ[name].split(os.pathsep)
            settings[name] = os.pathsep.join(str(Path(entry).absolute()) for entry in entries)
    return settings


class Sandbox:
    """Making one proves that it works here. `private` folders stay hidden wherever they lie."""

    def __init__(self, private: Iterable[Path]) -> None:
        if system.NO_SANDBOX:
            raise ArenaError(system.NO_SANDBOX)
        program = shutil.which("bwrap")
        if program is None:
            raise ArenaError(
                "--sandbox needs bubblewrap, and there is no bwrap on the PATH; install your "
                "distribution's package, as on Debian or Ubuntu with: apt install bubblewrap"
            )
        self._program = program
        self._private = [path.resolve() for path in (Path.home(), *private)]
        usage = subprocess.run([program, "--help"], capture_output=True, check=False).stdout
        self._sized = ["--size", str(TEMPORARY_BYTES)] if b"--size" in usage else []
        trial = self.wrap([sys.executable, "-P", "-c", "import arena"], PACKAGES[0])
        done = subprocess.run(trial, capture_output=True, check=False)
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip()
            raise ArenaError(f"--sandbox cannot be had on this machine: {said}{remedy(said)}")

    def wrap(self, command: Sequence[str], folder: Path, writable: bool = False) -> list[str]:
        """The command that runs `command` inside, in `folder`, which only a build may write to."""
        words = [self._program, "--unshare-all", "--die-with-parent", "--new-session"]
        words += ["--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev"]
        words += [*self._sized, "--tmpfs", "/tmp", *self._sized, "--tmpfs", "/dev/shm"]
        shared = [*map(Path, _SYSTEM), *(p for name in _SETTINGS for p in Path("/etc").glob(name))]
        words += _shown(shared)
        masked = [path for path in self._private if _inside(path, shared) and path.is_dir()]
        masked = [path for path in masked if not _inside(path.parent, masked)]
        for path in masked:
            words += ["--tmpfs", str(path)]
        installed = shutil.which(command[0]) if not command[0].startswith(".") else None
        words += _shown(
            path
            for path in _runtime(installed)
            if not any(_inside(private, [path.resolve()]) for private in self._private)
        )
        words += [
            "--bind" if writable else "--ro-bind",
            str(folder),
            BOT_FOLDER,
            "--chdir",
            BOT_FOLDER,
        ]
        for path in (*masked, Path("/dev"), Path("/")):
            words += ["--remount-ro", str(path)]
        settings = FIXED | {"HOME": "/tmp", "TMPDIR": "/tmp", "LANG": "C.UTF-8"}
        settings["PATH"] = f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin"
        sources = [path.parent for path in PACKAGES if not _inside(path, [Path(sys.prefix)])]
        settings["PYTHONPATH"] = os.pathsep.join(map(str, sources))
        words.append("--clearenv")
        for name, value in settings.items():
            words += ["--setenv", name, value]
        return [*words, "--", installed or command[0], *command[1:]]


def _runtime(program: str | None) -> list[Path]:
    """Python with its packages, and an installed program with the libraries beside it."""
    prefixes = [Path(sys.base_prefix), Path(sys.prefix)]
    paths = []
    if program:
        real = Path(program).resolve()
        if real.parent.name == "bin" and real.parents[1] not in (
            Path.home(),
            Path.home() / ".local",
        ):
            prefixes.append(real.parents[1])
        paths = [real, Path(program)]
    folders = [prefix / part for prefix in prefixes for part in _PREFIX_PARTS]
    folders += [Path(entry) for entry in sys.path if entry.endswith("-packages")]
    folders += PACKAGES
    return folders + [path for path in paths if not _inside(path, [*folders, *map(Path, _SYSTEM)])]


def _shown(paths: Iterable[Path]) -> list[str]:
    words = []
    for path in dict.fromkeys(paths):
        if path.exists():
            words += ["--ro-bind", str(path), str(path)]
    return words


def _inside(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def remedy(said: str, root: Path = Path("/")) -> str:
    """The lines to add to bubblewrap's error; none if its cause is not known."""
    if not _REFUSED.search(said):
        return ""
    for name, value in _SWITCHES.items():
        if _setting(name, root) == "0":
            return (
                "\nUser namespaces are switched off in this kernel. Its administrator can allow "
                f"them with:\n  sudo sysctl -w {name}={value}"
            )
    restricted = _setting("kernel.apparmor_restrict_unprivileged_userns", root) == "1"
    if any((root / mark).exists() for mark in _CONTAINER_MARKS):
        return _IN_DOCKER + (_DOCKER_ON_UBUNTU if restricted else "")
    return _ON_UBUNTU if restricted else ""


def _setting(name: str, root: Path) -> str:
    try:
        return root.joinpath("proc/sys", *name.split(".")).read_text(encoding="utf-8").strip()
    except OSError:
        return ""
