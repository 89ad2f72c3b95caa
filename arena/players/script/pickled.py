"""A function, class or object, saved with all that it uses of its author's own code and data.

The file is a line with Python's version, and then a pickle. Its code names files under `source/`,
which hold the lines that it was made from, for tracebacks and the debugger.
"""

import io
import marshal
import pickle
import sys
import sysconfig
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from arena.players.script import OUR_PACKAGES
from arena.players.script.options import DECLARATION, Option, declared_in
from mill_common.errors import ArenaError

ENTRY = "bot.pickle"
PYTHON = f"Python {sys.version_info.major}.{sys.version_info.minor}"
# The generators behind `random.choice` and its like. A copy would escape each game's seed.
_GENERATORS = {"random": "_inst", "numpy.random.mtrand": "_rand"}


def shared_generator(value: object) -> str | None:
    """The name of the module whose global generator this is."""
    for module, name in _GENERATORS.items():
        if value is getattr(sys.modules.get(module), name, _GENERATORS):
            return module
    return None


def is_local(name: str | None) -> bool:
    """Whether a module is the user's own and not an installed one, so that it must be saved."""
    if name not in sys.modules or name == "__main__":
        return True
    file = getattr(sys.modules[name], "__file__", None) or ""
    return name.partition(".")[0] not in OUR_PACKAGES and _is_own_file(file)


@cache
def _is_own_file(file: str) -> bool:
    path = Path(file)
    return (
        path.suffix == ".py"
        and not path.is_relative_to(sysconfig.get_path("stdlib"))
        and not {"site-packages", "dist-packages"} & set(path.parts)
    )


def renamed(code: CodeType, file: str) -> CodeType:
    """The code, and all within it, as if it had come from that file."""
    constants = (renamed(one, file) if isinstance(one, CodeType) else one for one in code.co_consts)
    return code.replace(co_filename=file, co_consts=tuple(constants))


def as_module(bot: Any) -> ModuleType:
    """The script that would play as the function, class or object does."""
    module = ModuleType("__bot__")
    inner = bot.func if isinstance(bot, partial) else bot
    if declared := declared_in(inner):
        bound = {key: Option(str(value)) for key, value in getattr(bot, "keywords", {}).items()}
        vars(module)[DECLARATION] = bound | declared
    if isinstance(inner, type):
        if inner is not bot:
            bot = partial(bot)  # a copy, which may be marked as a class would be
            bot.choose_move = getattr(inner, "choose_move", None)
        vars(module)["Bot"] = bot
    else:
        vars(module)["choose_move"] = getattr(bot, "choose_move", bot)
    return module


def load_pickled(path: Path) -> ModuleType:
    stream = io.BytesIO(path.read_bytes())
    python = stream.readline().decode(errors="replace").strip()
    if python != PYTHON:
        raise ArenaError(f"it was saved as bytecode of {python}, which {PYTHON} cannot run")

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, key: Any) -> Any:
            if key[0] in _GENERATORS:
                return getattr(import_module(key[0]), _GENERATORS[key[0]])
            code = marshal.loads(key[1])
            return renamed(code, str(path.parent / code.co_filename))

    return as_module(Unpickler(stream).load())
