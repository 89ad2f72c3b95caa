"""Decides which files belong to a bot, and reads them."""

import ast
import fnmatch
import os
import shutil
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import find_spec
from pathlib import Path, PurePath, PurePosixPath

from arena import system
from arena.players.bundle import MAX_BYTES, MAX_FILES, Bundle, Files
from arena.players.script.loader import PROTECTED_MODULES
from arena.players.source_code import called_name, importable, imported, parsed, syntax_nodes
from arena.records.manifest import MANIFEST_FILE
from mill_common.decoding import EncodingGuessed, describe_guess
from mill_common.errors import UsageError

ENTRY = "bot.py"
_COMPILED = (".o", ".obj", ".class", ".exe")
_CLUTTER = ("__pycache__", "__MACOSX", "Thumbs.db", "desktop.ini", "arena.toml")


def gather_script(path: Path, includes: Sequence[Path] = ()) -> tuple[Bundle, str]:
    """A folder as a whole, or a script with what it imports; and the file to enter it by."""
    if path.is_dir():
        if not (path / ENTRY).is_file():
            raise UsageError(
                f"{path} has no {ENTRY}, which is where a folder's bot starts{_near_miss(path)}"
            )
        bundle = read_files(path, [*folder_files(path), *_included(path, includes)])
        return _readable(bundle), ENTRY
    if not path.is_file():
        raise UsageError(f"{path}: no such file or folder")
    if path.suffix.lower() != ".py":
        raise UsageError(f"{path} is no Python script (.py); register a program with --command")
    named = [path, *_included(path.parent, includes)]
    bundle = read_files(path.parent, _with_imports(path.parent, named))
    return _readable(bundle), path.name


def _readable(bundle: Bundle) -> Bundle:
    """Scripts that Python cannot read, as in the UTF-16 of PowerShell's `>`, get put in UTF-8."""
    converted = {}
    for name in bundle.files:
        if name.lower().endswith(".py"):
            source = bundle.files[name]
            readable, code_page = importable(source)
            if readable != source and parsed(source) is None:
                converted[name] = readable
                if code_page:
                    warnings.warn(f"{name} is {describe_guess(code_page)}", EncodingGuessed, 1)
    return Bundle(converted).with_more(bundle) if converted else bundle


def _near_miss(folder: Path) -> str:
    """Points to a `Bot.py`, or to the extra folder that unpacking an archive makes."""
    if any(folder.glob("*.*")) and not any(folder.rglob("*.[Pp][Yy]*")):
        return "; a program in another language needs a bot.toml, or --command"
    found = sorted([*folder.glob("[Bb][Oo][Tt].[Pp][Yy]*"), *folder.glob(f"*/{ENTRY}")])
    return f"; it has {found[0].relative_to(folder)}" if found else ""


def gather_program(
    path: Path | None, home: Path, command: Sequence[str], includes: Sequence[Path] = ()
) -> tuple[Bundle, tuple[str, ...]]:
    """The folder `path`, or else the files that the command names; and the command to run there.

    An installed program, such as an interpreter, is no part of the bot.
    """
    if path is not None and not path.exists():
        raise UsageError(f"{path}: no such file or folder")
    base = home if path is None else path if path.is_dir() else path.parent
    files = [] if path is None else list(folder_files(path)) if path.is_dir() else [path]
    words = list(command)
    for at, word in enumerate(command):
        found = system.find_program(base / word) if at == 0 and word else base / word
        if not os.path.isfile(found):  # noqa: PTH113, as a word may be too long for a path
            if at == 0 and shutil.which(word) is None:
                raise UsageError(f'cannot find the program "{word}"')
        elif at == 0 and _is_installed(word, found, base):
            words[0] = str(found.absolute()) if _is_path(word) else word
        else:
            files.append(found)
            words[at] = ("./" if at == 0 else "") + _name_within(base, found)
    return read_files(base, [*files, *_included(base, includes)]), tuple(words)


def gather_project(
    folder: Path, command: Sequence[str], build: Sequence[str]
) -> tuple[Bundle, tuple[str, ...], tuple[str, ...]]:
    """A folder and nothing else, with its command and its build as they are to run there.

    What an author's own build has left is no part of it. A build's wildcards are filled in.
    """
    if not folder.is_dir():
        raise UsageError(f"{folder}: a bot that is built needs a folder of its own")
    target = (folder / command[0]).resolve()

    def is_leftover(path: Path) -> bool:
        if path.resolve() != target:
            return path.suffix.lower() in _COMPILED or path.name == "a.out"
        with path.open("rb") as stream:
            return b"\0" in stream.read(1024)

    files = list(folder_files(folder))
    kept = [path for path in files if not (build and is_leftover(path))]
    emptied = {path.parent for path in files} - {at for path in kept for at in path.parents}
    marks = {f"{_name_within(folder, at)}/.keep": b"" for at in emptied - {folder}}
    bundle = read_files(folder, kept).with_more(Bundle(marks))  # a build may write there again

    def located(words: Sequence[str], may_be_built: bool) -> tuple[str, ...]:
        name = PurePosixPath(words[0].replace("\\", "/")).as_posix()
        if (not _is_path(words[0]) or Path(words[0]).anchor) and shutil.which(words[0]):
            return tuple(words)
        if name not in bundle.files and not may_be_built:
            raise UsageError(f'cannot find the program "{words[0]}"')
        return (f"./{name}", *words[1:])

    def matching(word: str) -> list[str]:
        names = (name for name in bundle.files if name.count("/") == word.count("/"))
        return ("*" in word and fnmatch.filter(names, word)) or [word]

    command = located(command, may_be_built=bool(build))
    build = build and located([name for word in build for name in matching(word)], False)
    programs = {words[0].removeprefix("./") for words in (command, build) if words}
    executable = bundle.executable | programs.intersection(bundle.files)
    return replace(bundle, executable=executable), command, tuple(build)


def _is_installed(word: str, found: Path, base: Path) -> bool:
    if not _is_path(word):
        return shutil.which(word) is not None and not system.is_executable(found)
    if (found.parent.parent / "pyvenv.cfg").exists():
        return True
    known = filter(None, (shutil.which(found.name), sys.executable))
    is_known = found.parent.name in ("bin", "sbin", "Scripts") or any(map(found.samefile, known))
    return is_known and not _within(base, found)


def _is_path(word: str) -> bool:
    return Path(word).name != word


def folder_files(folder: Path) -> Iterator[Path]:
    """All its files but hidden ones, caches, virtual environments and a workspace's own."""
    is_workspace = (folder / "arena.toml").exists() or folder.resolve() == Path.cwd()
    for root, folders, names in os.walk(folder, onerror=_raise):
        here = Path(root)
        folders[:] = [
            name
            for name in sorted(folders)
            if not _is_clutter(name)
            and not (here == folder and is_workspace and name in ("results", "reports"))
            and not any((here / name / mark).exists() for mark in ("pyvenv.cfg", MANIFEST_FILE))
        ]
        for name in folders:
            if (here / name).is_symlink():
                raise UsageError(f"{here / name} is a link to a folder; put a copy in its place")
        for name in sorted(names):
            if not _is_clutter(name) and (here / name).is_file():
                yield _no_way_out(folder, here / name)


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name in _CLUTTER


def _raise(error: OSError) -> None:
    raise error


def _no_way_out(folder: Path, path: Path) -> Path:
    """A stranger's link must not carry one of our files into their bot."""
    if not path.resolve().is_relative_to(folder.resolve()):
        raise UsageError(f"{path} is a link that leads out of {folder}; put a copy in its place")
    return path


def _included(base: Path, includes: Iterable[Path]) -> Iterator[Path]:
    for path in includes:
        if not path.exists():
            raise UsageError(f"--include {path}: no such file or folder")
        if not _within(base, path):
            raise UsageError(f"--include {path}: it must lie in the bot's folder, {base}")
        yield from folder_files(path) if path.is_dir() else [path]


def _within(base: Path, path: Path) -> bool:
    try:
        return not os.path.relpath(path, base).startswith(os.pardir + os.sep)
    except ValueError:  # it is on another drive
        return False


def _name_within(base: Path, path: Path) -> str:
    return Path(os.path.relpath(path, base)).as_posix() if _within(base, path) else path.name


def _with_imports(base: Path, named: list[Path]) -> list[Path]:
    found = dict.fromkeys(named)
    waiting = list(named)
    while waiting:
        path = waiting.pop()
        for module in _imports(path, base) if path.suffix.lower() == ".py" else ():
            fresh = [file for file in _module_files(base, module) if file not in found]
            found |= dict.fromkeys(fresh)
            waiting += fresh
    return list(found)


def _imports(path: Path, base: Path) -> Iterator[list[str]]:
    """The dotted names that a file may import, each in parts, from the bot's folder."""
    package = Path(_name_within(base, path)).parts[:-1]
    for node in syntax_nodes(path.read_bytes()):
        for name in imported(node):
            level = len(name) - len(name.lstrip("."))
            yield [
                *(package[: len(package) + 1 - level] if level else ()),
                *name[level:].split("."),
            ]


def _module_files(base: Path, parts: list[str]) -> list[Path]:
    if parts[0] in PROTECTED_MODULES:
        return []
    folder = base
    for part in parts:
        if not part.isidentifier():
            break
        if (folder / part / "__init__.py").is_file():
            return list(folder_files(_no_way_out(base, folder / part)))
        for suffix in (*EXTENSION_SUFFIXES, ".py"):
            if (folder / (part + suffix)).is_file():
                return [_no_way_out(base, folder / (part + suffix))]
        folder /= part
    return _in_another_case(base, parts[0])


def _in_another_case(base: Path, module: str) -> list[Path]:
    """A module that is imported by a slightly wrong name comes along, so that we can say so."""
    if not module.isidentifier() or (base / module).is_dir() or is_installed_module(module):
        return []
    alike = (path for path in base.glob("*.py") if path.stem.lower() == module.lower())
    return [_no_way_out(base, path) for path in alike if path.is_file()]


def is_installed_module(name: str) -> bool:
    """Of a name without dots, which can be looked up without importing anything."""
    return name in PROTECTED_MODULES or name in sys.modules or find_spec(name) is not None


def read_files(base: Path, paths: Iterable[Path]) -> Bundle:
    named = {_name_within(base, path): path for path in paths}
    if len(named) > MAX_FILES or sum(path.stat().st_size for path in named.values()) > MAX_BYTES:
        raise UsageError(
            f"{base}: a bot may have at most {MAX_FILES:,} files and {MAX_BYTES >> 20:,} MB"
        )
    return Bundle(
        Files.read(named),
        frozenset(name for name, path in named.items() if path.stat().st_mode & 0o100),
    )


def with_option_files(bundle: Bundle, options: Mapping[str, str], homes: Sequence[Path]) -> Bundle:
    """Adds each file or folder under the path that was typed, from the first home that has it."""
    for value in filter(_is_inner_path, options.values()):
        for home in homes:
            path = home / value
            if os.path.isfile(path):  # noqa: PTH113, as a value may be too long for a path
                found = read_files(home, [path])
            elif ("/" in value or os.sep in value) and os.path.isdir(path):  # noqa: PTH112
                found = read_files(home, folder_files(path))
            else:
                continue
            bundle = bundle.with_more(found)
            break
    return bundle


def _is_inner_path(value: str) -> bool:
    """A plain word, as in `style=docs`, is no path, whatever lies beside the bot."""
    path = PurePath(value)
    looks_like_one = bool(path.suffix) or "/" in value or os.sep in value
    return looks_like_one and bool(path.parts) and not path.anchor and os.pardir not in path.parts


def left_out(folder: Path, bundle: Bundle) -> list[str]:
    """Their paths within the script's folder."""
    taken = {str(path) for name in bundle.files for path in (name, *PurePosixPath(name).parents)}
    found = set()
    for name in bundle.files:
        for text, is_used in _texts(bundle.files[name]) if name.lower().endswith(".py") else ():
            path = Path(os.path.normpath(text)).as_posix()
            if path in taken or Path(path).anchor or path.startswith(os.pardir):
                continue
            is_file = os.path.isfile(folder / path)  # noqa: PTH113, as any text may come
            if is_file or ((is_used or "/" in text) and os.path.isdir(folder / path)):  # noqa: PTH112
                found.add(path)
    return sorted(found)


def _texts(source: bytes) -> Iterator[tuple[str, bool]]:
    """Each string in the code, and whether it is used as a folder's name would be."""
    for node in syntax_nodes(source):
        is_used = isinstance(node, ast.BinOp) or called_name(node) in ("Path", "join", "listdir")
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.Constant) and isinstance(child.value, str):
                yield child.value, is_used
