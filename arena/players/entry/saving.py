"""Makes a bot's files, and its version, out of a function, a class or an object."""

import hashlib
import io
import linecache
import marshal
import operator
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import _lru_cache_wrapper, lru_cache
from pathlib import Path
from types import CodeType
from typing import Any

import cloudpickle

from arena.players.entry.bundle import MAX_BYTES, Bundle
from arena.players.entry.fingerprint import Fingerprint
from arena.players.entry.gather import folder_files, gather_script, read_files
from arena.players.entry.objects import BotObject
from arena.players.script.loader import PROTECTED_MODULES
from arena.players.script.pickled import ENTRY, PYTHON, is_local, renamed, shared_generator
from mill_common.errors import UsageError


def save_object(bot: BotObject, name: str, workspace: Path) -> tuple[Bundle, str]:
    """The bot as it is now. What happens to the object later has no bearing on the bundle."""
    stream = io.BytesIO()
    stream.write(f"{PYTHON}\n".encode())
    pickler, fingerprint = _Pickler(stream), Fingerprint()
    try:
        with _local_modules_by_value():
            pickler.dump(bot)
        behaviour = fingerprint.of(bot)
    except Exception as error:  # an object's own __reduce__ may raise anything
        raise UsageError(
            f"{name} cannot be sent to a process of its own: {error}. Let it open files and "
            "connections as it plays, or put it into a script"
        ) from None
    if stream.tell() > MAX_BYTES:
        raise UsageError(f"{name} holds more than the {MAX_BYTES >> 20:,} MB that a bot may have")
    imported = _imported_files(fingerprint.imports, workspace)
    files = {**imported, **pickler.sources(), ENTRY: stream.getvalue()}
    version = hashlib.sha256(Bundle(imported).digest(name, behaviour).encode()).hexdigest()
    return Bundle(dict(sorted(files.items()))), version


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream, protocol=5)
        self._names: dict[str, str] = {}  # of each source file within the bundle
        self._lines: dict[str, set[int]] = {}  # and the numbers of its lines that are used

    def persistent_id(self, value: object) -> tuple[object, ...] | None:
        if isinstance(value, CodeType):
            self._lines.setdefault(value.co_filename, set()).update(_line_numbers(value))
            return "code", marshal.dumps(renamed(value, self._name(value.co_filename)))
        generator = shared_generator(value)
        return (generator,) if generator else None

    def reducer_override(self, value: Any) -> Any:
        """A cached function would be saved as its bare name, which no other process knows."""
        if isinstance(value, _lru_cache_wrapper) and is_local(value.__module__):
            return operator.call, (lru_cache(**value.cache_parameters()), value.__wrapped__)
        return super().reducer_override(value)

    def _name(self, file: str) -> str:
        if file not in self._names:
            stem = re.sub(r"[^\w-]", "", Path(file).stem)[:40]
            stem = stem if stem and not stem.isdigit() else "cell"  # a notebook numbers them
            taken = {name.lower() for name in self._names.values()}
            name, number = f"source/{stem}.py", 1
            while name.lower() in taken:
                number += 1
                name = f"source/{stem}-{number}.py"
            self._names[file] = name
        return self._names[file]

    def sources(self) -> dict[str, bytes]:
        """Only the bot's own lines, each at its number: the rest of a file may be private."""
        found = {}
        for file, numbers in self._lines.items():
            lines = linecache.getlines(file)[: max(numbers)]
            kept = (line if at in numbers else "\n" for at, line in enumerate(lines, 1))
            if text := "".join(kept):
                found[self._names[file]] = text.encode(errors="replace")
        return found


def _line_numbers(code: CodeType) -> range:
    ends = [end for _, end, *_ in code.co_positions() if end]
    return range(code.co_firstlineno, max([code.co_firstlineno, *ends]) + 1)


@contextmanager
def _local_modules_by_value() -> Iterator[None]:
    known = cloudpickle.list_registry_pickle_by_value()
    modules = [
        module
        for name, module in list(sys.modules.items())
        if name != "__main__" and name not in known and is_local(name) and module.__name__ == name
    ]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def _imported_files(modules: set[str], workspace: Path) -> dict[str, bytes]:
    """The user's own modules, for an `import` that stands inside a function."""
    files: dict[str, bytes] = {}
    homes = [workspace, *map(Path, sys.path[:1])]
    for name in sorted({module.partition(".")[0] for module in modules} - {"", *PROTECTED_MODULES}):
        for home in homes:
            if (home / name / "__init__.py").is_file():
                files |= read_files(home, folder_files(home / name)).files
            elif (home / f"{name}.py").is_file():
                files |= gather_script(home / f"{name}.py")[0].files
            else:
                continue
            break
    return files
