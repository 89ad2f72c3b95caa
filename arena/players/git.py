"""What Git knows of a bot: its files at a revision, and the commit that brought each version.

Only commands that read are run, so the checkout, the index and the hooks are left alone.
"""

import hashlib
import os
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from arena.players.bundle import Bundle
from mill_common.errors import UsageError
from mill_common.words import shorten

_LOG = ("log", "--no-show-signature", "--encoding=UTF-8", "-z", "--format=%H %ct %s")
_exports: list[TemporaryDirectory[str]] = []  # kept until we end: large files are read late


class Commit(NamedTuple):
    id: str
    date: str  # ISO 8601, in UTC
    subject: str


class Repository:
    """The one that a file or a folder lies in, or would lie in if it were still there."""

    def __init__(self, path: Path) -> None:
        path = path.resolve()
        self.root = next(one for one in (path, *path.parents) if one.is_dir())
        self.root = Path(os.fsdecode(self._git("rev-parse", "--show-toplevel").strip())).resolve()

    def commit(self, revision: str) -> Commit:
        if found := self._verified(revision):
            return self._log("-1", found, "--")[0]
        hint = ""
        if self._verified(f"origin/{revision}"):
            hint = f'; did you mean "origin/{revision}"?'
        elif self._git("rev-parse", "--is-shallow-repository").strip() == b"true":
            hint = "; this clone is shallow, so fetch it, as with `fetch-depth: 0` on GitHub"
        raise UsageError(f'{self.root} has no revision "{shorten(revision)}"{hint}')

    def export(self, commit: Commit, unwanted: Sequence[Path]) -> Path:
        """A folder with all the commit's other files, as a checkout would write them."""
        _exports.append(TemporaryDirectory(prefix="mill-arena-", ignore_cleanup_errors=True))
        tree = Path(_exports[-1].name).resolve() / self.root.name
        tree.mkdir()
        own = {"GIT_INDEX_FILE": f"{tree}.index", "GIT_WORK_TREE": str(tree)}
        own["GIT_DIR"] = os.fsdecode(self._git("rev-parse", "--absolute-git-dir").strip())
        specs = [f":(top,literal,exclude){name}" for name in self._inside(unwanted)]
        self._git("read-tree", commit.id, own=own)
        names = self._git("ls-files", "-z", "--", *specs, own=own)
        self._git("checkout-index", "-z", "--stdin", stdin=names, own=own)
        for name in map(os.fsdecode, names.split(b"\0")[:-1]):
            _keep_line_ends(self.root / name, tree / name)
        return tree

    def has_reached(self, commit: Commit) -> bool:
        """Whether the checkout has this commit in its history."""
        with suppress(UsageError):
            return not self._git("merge-base", "--is-ancestor", commit.id, "HEAD")
        return False

    def first_commits(self, home: Path, versions: Mapping[str, Bundle]) -> dict[str, Commit]:
        """For each version that has one, the earliest commit with just its files in `home`."""
        files = sorted({name for one in versions.values() for name in one.files} - {""})
        paths = dict(zip(files, self._inside([home / name for name in files]), strict=False))
        tops = self._inside(sorted({home / name.partition("/")[0] for name in files}))
        if not files or len(paths) < len(files) or "\n" in "".join(paths.values()):
            return {}
        everywhere = ("--exclude=refs/stash", "--all", "--full-history", "--date-order")
        commits = self._log(*everywhere, "--", *(f":(literal){top}" for top in tops))[::-1]
        asked = "".join(f"{one.id}:{paths[name]}\n" for one in commits for name in files)
        answers = iter(
            self._git("cat-file", "--batch-check", stdin=os.fsencode(asked)).splitlines()
        )
        trees = [{name: next(answers).split()[0] for name in files} for _ in commits]
        found: dict[str, Commit] = {}
        for version, bundle in versions.items() if commits else ():
            blobs = {name: _blob_ids(data, commits[0]) for name, data in bundle.files.items()}
            for commit, tree in zip(commits, trees, strict=True):
                if blobs and all(tree[name] in ids for name, ids in blobs.items()):
                    found.setdefault(version, commit)
        return found

    def _verified(self, revision: str) -> str:
        """The commit's id, or "" if there is no such revision."""
        with suppress(UsageError):
            words = ("--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
            return self._git("rev-parse", *words).decode().strip()
        return ""

    def _inside(self, paths: Sequence[Path]) -> list[str]:
        """Those that lie in the repository, as Git names them."""
        inner = (path for path in map(Path.resolve, paths) if path.is_relative_to(self.root))
        return ["/".join(path.relative_to(self.root).parts) for path in inner]

    def _log(self, *words: str) -> list[Commit]:
        entries = self._git(*_LOG, *words).decode(errors="replace").split("\0")[:-1]
        return [
            Commit(digest, datetime.fromtimestamp(int(time), UTC).isoformat(), subject)
            for digest, time, subject in (entry.split(" ", 2) for entry in entries)
        ]

    def _git(self, *words: str, stdin: bytes = b"", own: Mapping[str, str] = {}) -> bytes:
        """`own` has the variables that give it another index and working tree."""
        # Inside one of Git's hooks, these name the caller's own index and working tree.
        hooked = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
        environment = {key: value for key, value in os.environ.items() if key not in hooked}
        try:
            done = subprocess.run(
                ["git", "-c", "core.splitIndex=false", "-c", "core.fsmonitor=false", *words],
                cwd=own.get("GIT_WORK_TREE", self.root),
                env=environment | dict(own),
                input=stdin,
                capture_output=True,
                check=False,
            )
        except FileNotFoundError:
            raise UsageError("this needs Git, which is not installed") from None
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
            raise UsageError(f"in {self.root}, Git says: {said.removeprefix('fatal: ')}")
        return done.stdout


def _keep_line_ends(present: Path, exported: Path) -> None:
    """A file that Git calls unchanged is the same version, whichever line ends it would write."""
    with suppress(OSError):
        if not exported.is_symlink() and present.stat().st_size != exported.stat().st_size:
            data, old = present.read_bytes(), exported.read_bytes()
            if b"\0" not in data and data.replace(b"\r\n", b"\n") == old.replace(b"\r\n", b"\n"):
                exported.write_bytes(data)


def _blob_ids(data: bytes, sample: Commit) -> set[bytes]:
    """What Git may call the file, with its line ends as they are and as Git stores them."""
    algorithm = "sha1" if len(sample.id) == 40 else "sha256"
    return {
        hashlib.new(algorithm, b"blob %d\0%b" % (len(form), form)).hexdigest().encode()
        for form in (data, data.replace(b"\r\n", b"\n"))
    }
