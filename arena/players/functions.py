"""Makes a bot's files, and its version, out of a function, a class or an object.

The version is a hash of what it does. A pickle's own hash would not serve: it holds file names,
line numbers and random ids, and lists a set in any order.
"""

import copyreg
import dis
import hashlib
import io
import linecache
import marshal
import operator
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import _lru_cache_wrapper, cached_property, lru_cache
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import cloudpickle

from arena.players.bundle import MAX_BYTES, Bundle
from arena.players.gathering import folder_files, gather_script, read_files
from arena.players.names import BotObject
from arena.players.script.loader import PROTECTED_MODULES
from arena.players.script.pickled import ENTRY, PYTHON, is_local, renamed, shared_generator
from mill_common.errors import UsageError

# What says where or how a thing was written down, and what Python derives by itself.
_NO_BEHAVIOUR = frozenset(
    [
        "__abstractmethods__",
        "__annotate_func__",
        "__annotations__",
        "__annotations_cache__",
        "__builtins__",
        "__cached__",
        "__dataclass_fields__",
        "__dataclass_params__",
        "__dict__",
        "__doc__",
        "__file__",
        "__firstlineno__",
        "__loader__",
        "__module__",
        "__path__",
        "__slotnames__",
        "__spec__",
        "__weakref__",
        "_abc_impl",
    ]
)
_PLAIN = (type(None), bool, int, float, complex, str, type(...), type(NotImplemented))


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


class Fingerprint:
    """`imports` collects the modules that the code imports only as it runs."""

    def __init__(self) -> None:
        self.imports: set[str] = set()
        self._known: dict[int, tuple[object, str]] = {}  # holding each, so that no id is reused

    def of(self, value: object) -> str:
        if type(value) in _PLAIN:
            return hex(value) if type(value) is int else repr(value)
        if id(value) not in self._known:
            self._known[id(value)] = value, f"<cycle {getattr(type(value), '__name__', '')}>"
            if isinstance(value, bytes | bytearray):
                data = bytes(value)
            else:
                parts = [type(value).__name__, *map(self.of, self._parts(value))]
                data = "\n".join(parts).encode(errors="backslashreplace")
            self._known[id(value)] = value, hashlib.sha256(data).hexdigest()
        return self._known[id(value)][1]

    def _parts(self, value: Any) -> list[object]:
        if type(value) in (list, tuple):
            return list(value)
        if type(value) in (set, frozenset):
            return [*sorted(map(self.of, value))]
        if type(value) in (dict, MappingProxyType):
            return [part for item in value.items() for part in item]
        if generator := shared_generator(value):
            return [generator]
        if isinstance(value, CodeType):
            return self._code_parts(value)
        if isinstance(value, ModuleType):
            return _members(value) if is_local(value.__name__) else [value.__name__]
        if isinstance(value, type | FunctionType | _lru_cache_wrapper):
            return _definition_parts(value)
        if isinstance(value, staticmethod | classmethod):
            return [value.__func__]
        if isinstance(value, property):
            return [value.fget, value.fset, value.fdel]
        if isinstance(value, cached_property):
            return [value.func]
        if all(hasattr(type(value), name) for name in ("detach", "cpu", "numpy")):
            # PyTorch's pickle of a tensor holds its address in memory.
            return [str(value.dtype), value.detach().cpu().double().numpy()]
        return _state(value)

    def _code_parts(self, code: CodeType) -> list[object]:
        steps = list(dis.get_instructions(code))
        self.imports |= {step.argval for step in steps if step.opname == "IMPORT_NAME"}
        counts = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount
        names = code.co_names, code.co_varnames, code.co_freevars
        return [code.co_code, code.co_consts, code.co_exceptiontable, counts, names]


def _definition_parts(value: Any) -> list[object]:
    name = getattr(value, "__qualname__", "")
    if not is_local(value.__module__) and "<" not in name:
        return [value.__module__, name]
    if isinstance(value, type):
        return [name, value.__bases__, *_members(value)]
    if isinstance(value, _lru_cache_wrapper):
        return [value.__wrapped__]
    used = sorted(set(_global_names(value.__code__)) & value.__globals__.keys() - _NO_BEHAVIOUR)
    parts = [value.__code__, value.__defaults__, value.__kwdefaults__, *_members(value)]
    for cell in value.__closure__ or ():
        with suppress(ValueError):  # it is empty
            parts.append(cell.cell_contents)
    return [*parts, *((key, value.__globals__[key]) for key in used)]


def _members(value: object) -> list[object]:
    members = vars(value)
    return [(key, members[key]) for key in sorted(members.keys() - _NO_BEHAVIOUR)]


def _global_names(code: CodeType) -> Iterator[str]:
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_GLOBAL", "STORE_GLOBAL", "LOAD_NAME"):
            yield step.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)


def _state(value: Any) -> list[object]:
    """What a pickle would hold of it, or else only its kind."""
    try:
        reduce = copyreg.dispatch_table.get(type(value))
        reduced = reduce(value) if reduce else value.__reduce_ex__(4)
    except (TypeError, ValueError):
        return [type(value)]
    if isinstance(reduced, str):
        return [reduced]
    return [list(part) if isinstance(part, Iterator) else part for part in reduced]
