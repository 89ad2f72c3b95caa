"""Imports a bot's script so that it finds what it would find if it were run by itself."""

import os
import re
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from arena.players.script import OUR_PACKAGES

# A file beside a script cannot stand in for these: a rival may well be called `random.py`.
PROTECTED_MODULES = sys.stdlib_module_names | set(OUR_PACKAGES) - {"mill_bots"}
SCRIPT_PATH = "MILL_ARENA_SCRIPT"  # in the environment, where the script's own children find it
_NAMELESS = "__bot__"  # a script whose file's name cannot be its module's
_PACKAGE = "__bot_folder__"  # the folder of a script that imports with `from .`
_RELATIVE_IMPORT = re.compile(rb"^(\xef\xbb\xbf)?\s*from\s+\.", re.M)


def load_module(path: Path, name: str) -> ModuleType:
    spec = _spec(name, path)
    module = sys.modules[name] = module_from_spec(spec)
    SourceFileLoader(name, str(path)).exec_module(module)
    return module


def load_script(path: Path) -> ModuleType:
    os.environ[SCRIPT_PATH] = str(path)
    install_finder()
    sys.modules["__main__"] = _MAIN
    if path.suffix == ".pickle":
        from arena.players.script.pickled import load_pickled  # not now, for a quick start

        return load_pickled(path)
    name = path.stem if path.suffix == ".py" and "." not in path.stem else _NAMELESS
    if _RELATIVE_IMPORT.search(path.read_bytes()):
        return import_module(f"{_PACKAGE}.{name}")
    return load_module(
        path, _NAMELESS if name in PROTECTED_MODULES or name in sys.modules else name
    )


def search_path(folder: Path) -> list[str]:
    """`sys.path` with the folder after the standard library and before all else.

    PYTHONPATH, or the folder of a caller's main script, may hold the files that it was copied from.
    """
    library = os.path.dirname(os.__file__)  # noqa: PTH120
    standard = [
        entry
        for entry in sys.path
        if entry == library or Path(entry).name in ("lib-dynload", "DLLs")
    ]
    return [*standard, str(folder), *(entry for entry in sys.path if entry not in standard)]


def from_script(name: str) -> Any:
    """Serves as `__main__.NAME`, which is a pickle's name for a class of its script."""
    path = os.environ[SCRIPT_PATH]
    for known in (Path(path).stem, _NAMELESS):
        for module in map(sys.modules.get, (known, f"{_PACKAGE}.{known}")):
            if getattr(module, "__file__", None) == path and not name.startswith("__"):
                return getattr(module, name)
    raise AttributeError(name)


def install_finder() -> None:
    if _Finder not in sys.meta_path:
        sys.meta_path.append(_Finder)


class _Finder:
    """Makes the names that we gave importable, as a process pool needs them to be."""

    @staticmethod
    def find_spec(name: str, *_: object, **__: object) -> ModuleSpec | None:
        if name in (_NAMELESS, f"{_PACKAGE}.{_NAMELESS}"):
            return _spec(name, Path(os.environ[SCRIPT_PATH]))
        if name != _PACKAGE:
            return None
        init = Path(os.environ[SCRIPT_PATH]).with_name("__init__.py")
        spec = _spec(name, init) if init.is_file() else ModuleSpec(name, None)
        spec.submodule_search_locations = [f"{init.parent}{os.sep}"]
        return spec


def _spec(name: str, path: Path) -> ModuleSpec:
    spec = spec_from_file_location(name, path, loader=SourceFileLoader(name, str(path)))
    assert spec is not None
    return spec


_MAIN = ModuleType("__main__")
# `multiprocessing` runs the module of this spec first in each process that it spawns.
vars(_MAIN).update(
    __getattr__=from_script, __spec__=ModuleSpec("arena.players.script.spawned", None)
)
