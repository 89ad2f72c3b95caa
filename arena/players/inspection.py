"""What a teacher may want to know of a script: what it borrows from us or may not import, and
what would fail in the sandbox or on another system.
"""

import ast
import re
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

from arena.players.bundle import Bundle
from arena.players.gathering import is_installed_module
from arena.players.process.sandbox import FIXED
from arena.players.script import OUR_PACKAGES
from arena.players.script.diagnosis import about_module, about_path
from arena.players.script.loader import PROTECTED_MODULES
from arena.players.source_code import Found, called_name, dotted, imported, playing_code, text_of
from mill_common.words import shorten

SEARCH, PLAYOUTS, EXACT, ENGINE = USES = ("search", "playouts", "exact values", "the engine")
# By the start of a dotted name; the first that fits counts.
_USE_OF = {
    "arena.search": SEARCH,
    "arena.playouts": PLAYOUTS,
    "arena.exact_value": EXACT,
    "arena.exact_moves": EXACT,
    "arena.solve": EXACT,
    "arena.analysis": EXACT,
    "arena.learn": ENGINE,
    "arena.players": ENGINE,
    "arena.simulate": ENGINE,
    "arena.play_game": ENGINE,
    "mill_engine.search.api.search": SEARCH,
    "mill_engine.search.api.playouts": PLAYOUTS,
    "mill_engine.solving": EXACT,
    "mill_bots.perfect": EXACT,
    "mill_engine": ENGINE,
    "mill_bots": ENGINE,
}
WRITES = "in the sandbox a bot can write only to the folder that tempfile.gettempdir() gives"
_NETWORK = re.compile(
    r"(socket|requests|httpx|aiohttp|urllib3|urllib\.request|http\.client|ftplib|smtplib|"
    r"websockets?|openai|anthropic)(\.|$)"
)
_OPENS = ("open", "Path", "load", "loadtxt", "genfromtxt", "read_csv", "connect", "listdir")
_SAVES = ("save", "savez", "savetxt", "to_csv", "mkdir", "makedirs", "FileHandler")
_OUTSIDE = re.compile(r"[A-Za-z]:[\\/]|~[\\/]|\.\.[\\/]|/(?!(tmp|dev|proc|usr|sys)(/|$))\w")
_SANDBOX_VARIABLES = {*FIXED, "HOME", "TMPDIR", "LANG", "PATH", "PYTHONPATH"}


def uses_of(bundle: Bundle, entry: str) -> tuple[str, ...]:
    """Those of USES that the bot's code names. Code that hides a name gets past this."""
    found = {_use_of(name) for _, name in _named(bundle, entry)}
    return tuple(use for use in USES if use in found)


def find_forbidden(bundle: Bundle, entry: str, forbidden: Collection[str]) -> str:
    """Why a contest refuses the bot, or "". A tool of ours is forbidden under all its names."""
    own = {part.partition(".")[0] for file in bundle.files for part in file.split("/")}
    for file, name in _named(bundle, entry) if forbidden else ():
        is_own = name.partition(".")[0] in own - PROTECTED_MODULES
        for start in () if is_own else forbidden:
            is_alike = _use_of(name) == _use_of(start) and _use_of(name) not in ("", ENGINE)
            if is_alike or _begins(name, start):
                return f"{file} imports {name if is_alike else start}, which the contest forbids"
    return ""


def _named(bundle: Bundle, entry: str) -> Iterator[tuple[str, str]]:
    """Each file that may run, with each of its `_full_names`."""
    code = playing_code(bundle, entry)
    for file in dict.fromkeys(one.file for one in code):
        yield from ((file, name) for name in _full_names([one for one in code if one.file == file]))


def _use_of(name: str) -> str:
    return next((use for start, use in _USE_OF.items() if _begins(name, start)), "")


def _begins(name: str, start: str) -> bool:
    return f"{name}.".startswith(f"{start}.")


def _full_names(code: list[Found]) -> Iterator[str]:
    """What a file imports, and what it takes from `arena`, under whatever name."""
    nodes = [one.node for one in code]
    names = [name for node in nodes for name in imported(node)]
    yield from names
    aliases = {"arena"} if any(name.partition(".")[0] == "arena" for name in names) else set()
    aliases |= {
        one.asname
        for one in nodes
        if isinstance(one, ast.alias) and one.name == "arena" and one.asname
    }
    own = {one.name for one in nodes if isinstance(one, ast.FunctionDef)}
    for node in nodes:
        first, _, rest = dotted(node).partition(".")
        if first in aliases and rest:
            yield f"arena.{rest}"
        elif first and first not in own and "arena.*" in names:
            yield f"arena.{first}"


def find_pitfalls(bundle: Bundle, entry: str, written: Collection[str] = ()) -> list[str]:
    """A sentence for each, with its place. `written` are the files that it was seen to write."""
    code = playing_code(bundle, entry)
    files = {Path(name).as_posix() for name in bundle.files}
    found: dict[str, str] = {}  # the first place of each
    for one in code:
        for text in _about(one, files):
            found.setdefault(text, one.place)
    sentences = [f"{place}: {text}" for text, place in found.items()]
    if unnamed := sorted(name for name in written if _writing(name) not in found):
        sentences.append(_writing(shorten(", ".join(unnamed), 200)))
    return sentences


def _writing(what: str) -> str:
    return f"it writes {what}, but {WRITES}"


def _about(found: Found, files: Collection[str]) -> Iterator[str]:
    node = found.node
    for name in imported(node):
        yield from _about_import(name, found, files)
    if variable := _environment_variable(node):
        yield f"it reads the environment variable {variable}, which the sandbox does not pass on"
    if isinstance(node, ast.Call):
        yield from _about_call(node, files)
    text = text_of(node)
    if 0 < len(text) < 300 and (cause := about_path(text, files, is_opened=False)):
        yield cause


def _about_import(name: str, found: Found, files: Collection[str]) -> Iterator[str]:
    top = name.partition(".")[0]
    own = {part.partition(".")[0] for file in files for part in file.split("/")}
    if not top or top in own:
        return
    if _NETWORK.match(name):
        yield f"it imports {top}, but the sandbox has no network"
    elif is_installed_module(top):
        spec = PathFinder.find_spec(top)
        if spec and spec.origin and _is_hidden(Path(spec.origin)):
            yield f"it imports {top} from {Path(spec.origin).parent}, which the sandbox hides"
    elif cause := about_module(top, files):
        yield cause
    elif not found.is_guarded:
        yield f"it imports {top}, which is neither installed here nor among its files"


def borrowed_modules(bundle: Bundle, entry: str) -> list[Path]:
    """The user's own modules and packages that it imports from outside its files."""
    own = {part.partition(".")[0] for file in bundle.files for part in file.split("/")}
    names = (name for one in playing_code(bundle, entry) for name in imported(one.node))
    tops = {name.partition(".")[0] for name in names} - own - PROTECTED_MODULES - {""}
    found = []
    for top in sorted(tops):
        with suppress(ImportError, ValueError):
            if (spec := find_spec(top)) and spec.has_location and spec.origin:
                path = Path(spec.origin)
                is_package = path.name == "__init__.py"
                found += [path.parent if is_package else path] * _is_hidden(path)
    return found


def _is_hidden(module: Path) -> bool:
    """Whether it is found only through PYTHONPATH or an editable install."""
    is_ours = any(part in OUR_PACKAGES for part in module.parts[-2:])
    is_shown = module.is_relative_to(sys.prefix) or module.is_relative_to(sys.base_prefix)
    return not (is_ours or is_shown or any(part.endswith("-packages") for part in module.parts))


def _about_call(call: ast.Call, files: Collection[str]) -> Iterator[str]:
    name, path = called_name(call), _path_of(call)
    if dotted(call.func).endswith("Path.home") or name == "expanduser":
        yield "it looks in the home folder, which the sandbox hides"
    elif path and _OUTSIDE.match(path):
        yield f"it opens {shorten(path)}, which is outside its folder and hidden in the sandbox"
    elif path and _writes(call):
        if not path.startswith("/"):
            yield _writing(shorten(path))
    elif path and (cause := about_path(path, files, is_opened=True)):
        yield cause


def _path_of(call: ast.Call) -> str:
    """The path that a call to open, load or save a file is given as plain text."""
    name, function = called_name(call), call.func
    if name == "basicConfig":
        return _keyword(call, "filename")
    if name in ("write_text", "write_bytes") and isinstance(function, ast.Attribute):
        return _path_of(function.value) if isinstance(function.value, ast.Call) else ""
    if name not in (*_OPENS, *_SAVES) or not call.args:
        return ""
    path = text_of(call.args[0])
    is_sure = dotted(function) in ("open", "os.mkdir", "os.makedirs")
    return path if is_sure or re.search(r"[./\\]", path) else ""


def _writes(call: ast.Call) -> bool:
    name = called_name(call)
    if name == "open":
        mode = "".join(map(text_of, call.args[1:2])) or _keyword(call, "mode")
        return bool(set(mode) & set("wax+"))
    return name not in _OPENS


def _keyword(call: ast.Call, name: str) -> str:
    return "".join(text_of(keyword.value) for keyword in call.keywords if keyword.arg == name)


def _environment_variable(node: ast.AST) -> str:
    """One that it cannot do without."""
    if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load):
        name = text_of(node.slice)
        if dotted(node.value) in ("os.environ", "environ") and name not in _SANDBOX_VARIABLES:
            return shorten(name)
    return ""
