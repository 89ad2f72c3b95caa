"""The files that a bot consists of, and the hash that is its version.

A bot's small files are held in memory. The rest stay on disk, and only their paths and hashes
travel to the workers.
"""

import hashlib
import itertools
import json
import os
import pickle
import secrets
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from arena import system
from mill_common.errors import ArenaError
from mill_common.files import flush_to_disk, rename

MAX_FILES = 20_000
MAX_BYTES = 1 << 30
HELD_BYTES = 256 << 10  # of one bot's files, at most
_BLOCK = 1 << 20
Contents = Mapping[str, bytes]
_MOST_MIXED = 8  # text files, of which every mixture of line ends is tried


@dataclass(frozen=True)
class FileOnDisk:
    path: Path
    sha256: str

    @staticmethod
    def at(path: Path) -> "FileOnDisk":
        with path.open("rb") as stream:
            return FileOnDisk(path.absolute(), hashlib.file_digest(stream, "sha256").hexdigest())

    def blocks(self) -> Iterator[bytes]:
        """Its content, and then an error if that is no longer what was hashed."""
        digest = hashlib.sha256()
        with self.path.open("rb") as stream:
            while block := stream.read(_BLOCK):
                digest.update(block)
                yield block
        if digest.hexdigest() != self.sha256:
            raise ArenaError(f"{self.path} was changed while it was in use; try again")


Content = bytes | FileOnDisk


class Files(Mapping[str, bytes]):
    """Contents by name. A file that is on disk is read whenever it is asked for."""

    def __init__(self, contents: Mapping[str, Content]) -> None:
        self.contents = contents

    @staticmethod
    def read(paths: Mapping[str, Path]) -> "Files":
        """Holds the smallest of the files, up to HELD_BYTES."""
        contents: dict[str, Content] = {}
        room = HELD_BYTES
        for size, name in sorted((path.stat().st_size, name) for name, path in paths.items()):
            room -= size
            contents[name] = paths[name].read_bytes() if room >= 0 else FileOnDisk.at(paths[name])
        return Files(dict(sorted(contents.items())))

    def __getitem__(self, name: str) -> bytes:
        content = self.contents[name]
        return content if isinstance(content, bytes) else b"".join(content.blocks())

    def __contains__(self, name: object) -> bool:
        return name in self.contents

    def __iter__(self) -> Iterator[str]:
        return iter(self.contents)

    def __len__(self) -> int:
        return len(self.contents)


@dataclass(frozen=True)
class Bundle:
    files: Mapping[str, bytes]  # by path within the bot's folder
    executable: frozenset[str] = frozenset()
    # The same in the workers of one job, and unknown to all others.
    token: str = field(default="", compare=False)

    @property
    def contents(self) -> Mapping[str, Content]:
        return self.files.contents if isinstance(self.files, Files) else self.files

    def hashes(self) -> dict[str, str]:
        return {
            name: hashlib.sha256(one).hexdigest() if isinstance(one, bytes) else one.sha256
            for name, one in self.contents.items()
        }

    def digest(self, *more: object) -> str:
        """A hash of the names and contents, and of whatever else decides how the bot plays."""
        text = json.dumps([self.hashes(), *more], sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()

    def write(self, folder: Path, durable: bool = False) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name in self.files:
            self.write_file(name, folder / name, durable)

    def write_file(self, name: str, path: Path, durable: bool = False) -> None:
        """With `durable`, the file takes its name only once it is safely on disk."""
        content = self.contents[name]
        for fault in filter(None, map(system.name_fault, name.split("/"))):
            raise ArenaError(f"a bot's file {name} cannot be written here: {fault}")
        path.parent.mkdir(parents=True, exist_ok=True)
        temporary = path.with_name(f".{os.getpid()}.tmp") if durable else path
        try:
            with temporary.open("wb") as stream:
                stream.writelines([content] if isinstance(content, bytes) else content.blocks())
                if durable:
                    stream.flush()
                    flush_to_disk(stream.fileno())
        except BaseException:
            temporary.unlink(missing_ok=True)
            raise
        if name in self.executable:
            temporary.chmod(0o755)
        if durable:
            rename(temporary, path)

    def with_more(self, other: "Bundle") -> "Bundle":
        """With those of the other's files whose names it lacks."""
        contents = dict(sorted({**other.contents, **self.contents}.items()))
        return Bundle(Files(contents), self.executable | other.executable)

    def written_to(self, folder: Path) -> "Bundle":
        """The same bundle, relying on the copy in `folder` for its files on disk."""
        contents = dict(self.contents)
        for name, one in self.contents.items():
            if isinstance(one, FileOnDisk):
                contents[name] = replace(one, path=folder.absolute() / name)
        return replace(self, files=Files(contents))

    def pack(self) -> bytes:
        """The bundle as a worker on this machine gets it."""
        return pickle.dumps(replace(self, token=secrets.token_hex(16)))

    @staticmethod
    def unpack(packed: bytes) -> "Bundle":
        bundle: Bundle = pickle.loads(packed)
        return bundle


def for_another_machine(packed: bytes) -> bytes:
    """A packed bundle with all its files inside."""
    bundle = Bundle.unpack(packed)
    return replace(bundle, files=dict(bundle.files)).pack()


def stored_in(folder: Path, packed: bytes) -> bytes:
    """Undoes `for_another_machine`: the files go to `folder`, which must last."""
    bundle = Bundle.unpack(packed)
    bundle.write(folder)
    return replace(bundle, files=Files.read({name: folder / name for name in bundle.files})).pack()


def before_checkout(files: Contents, are_right: Callable[[Contents], bool]) -> Contents:
    """The files with the line ends that `are_right` accepts; as they are, if it accepts none."""
    if are_right(files):
        return files
    forms = {}
    for name, data in files.items():
        if b"\n" in data and b"\0" not in data:  # Git converts nothing else
            plain = data.replace(b"\r\n", b"\n")
            forms[name] = plain, plain.replace(b"\n", b"\r\n"), data
    uniform = zip(*forms.values(), strict=True)
    mixed = itertools.product(*map(set, forms.values())) if len(forms) <= _MOST_MIXED else ()
    for contents in itertools.chain(uniform, mixed):
        if are_right(tried := {**files, **dict(zip(forms, contents, strict=True))}):
            return tried
    return files
