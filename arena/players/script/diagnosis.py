"""Tells an author why a script failed: where it hung or died, or which file it just missed."""

import os
import posixpath
import re
from collections.abc import Collection
from itertools import takewhile
from pathlib import Path
from traceback import walk_tb

_OUR_FRAME = re.compile(
    r'^  File "(.*[/\\]arena[/\\]players[/\\][\w/\\]+\.py|<frozen (runpy|importlib\.\w+)>)"'
    r", line \d+ in .*\n",
    re.M,
)
_FRAME = re.compile(r'^  File "(.*)", line (\d+) in (.*)$', re.M)
_ESCAPE = re.compile(r"\\(?:x([0-9a-f]{2})|u([0-9a-f]{4}))")
STACK_HEADING = "(most recent call first):\n"  # as `faulthandler` writes it
# From Python 3.14 on, the interpreter's own stack follows the script's, under a like heading.
_C_STACK = re.compile(r"\n?^Current thread's C stack trace .*\n(  .*\n)*", re.M)
QUIT = "BdbQuit"  # what a game's record calls the leaving of a debugger, on any Python
# What Python makes of the backslash in "data\new.txt" and its like.
_ESCAPES = str.maketrans(dict(zip("\a\b\f\n\r\t\v", (f"/{c}" for c in "abfnrtv"), strict=True)))


def own_part(text: str, folder: Path | str) -> str:
    if STACK_HEADING not in text:
        return text
    prefix = f"{folder}{os.sep}"
    return _OUR_FRAME.sub("", _readable(text, prefix)).replace(f'  File "{prefix}', '  File "')


def last_place(text: str, folder: Path | str) -> str:
    """Where the last stack in the text was in the script's files, as the end of a sentence."""
    prefix = f"{folder}{os.sep}"
    text = _readable(text, prefix)
    _, heading, stack = text.rpartition(STACK_HEADING)
    if "Current thread" in text:
        stack = text.rpartition("Current thread")[2]
    for file, line, function in _FRAME.findall(stack) if heading else ():
        if file.startswith(prefix):
            inside = "" if function == "<module>" else f"in {function} "
            return f"; it was {inside or 'loading '}({file.removeprefix(prefix)}, line {line})"
    return ""


def _readable(text: str, prefix: str) -> str:
    """With no C stack, and none of `faulthandler`'s escapes. No backslash in `prefix` is one."""
    escaped = prefix.encode("ascii", "backslashreplace").decode()

    def decoded(frame: re.Match[str]) -> str:
        parts = frame[0].split(escaped)
        return prefix.join(_ESCAPE.sub(lambda at: chr(int(at[1] or at[2], 16)), p) for p in parts)

    return _FRAME.sub(decoded, _C_STACK.sub("", text))


def frames_before_ours(text: str, folder: Path) -> list[str]:
    """The lines of the main thread's stack, which comes last, from the innermost to our own."""
    stack = _readable(text, f"{folder}{os.sep}").rpartition(STACK_HEADING)[2]
    lines = stack.splitlines(keepends=True)
    own = takewhile(lambda line: _FRAME.match(line) and not _OUR_FRAME.match(line), lines)
    return [line.rstrip() for line in own]


def is_quit(error: BaseException) -> bool:
    """Whether it comes of leaving a debugger. From Python 3.14 on, pdb may exit instead."""
    modules = [frame.f_globals.get("__name__") for frame, _ in walk_tb(error.__traceback__)]
    is_pdbs_exit = isinstance(error, SystemExit) and modules[-1:] == ["pdb"]
    return is_pdbs_exit or type(error).__name__ == QUIT


def explain(error: BaseException, folder: Path) -> str:
    """The cause of a bot's error, if it is such a name."""
    if not isinstance(error, ModuleNotFoundError | FileNotFoundError):
        return ""
    names = [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]
    if isinstance(error, ModuleNotFoundError):
        return about_module(error.name or "", names)
    path = str(error.filename or "").removeprefix(f"{folder}{os.sep}")
    return about_path(path, names, is_opened=True)


def about_module(module: str, files: Collection[str]) -> str:
    """`files` are the bot's, with / in their paths."""
    wanted = module.replace(".", "/")
    found = {}
    for name in files:
        path = name.removesuffix(".py") if name.endswith(".py") else ""
        if f"{path}/".lower().startswith(f"{wanted}/".lower()):
            found[path[: len(wanted)]] = name
    if not found or wanted in found:
        return ""
    right, name = min(found.items())
    return f"letter case matters: the file is {name}, so import {right.replace('/', '.')}"


def about_path(text: str, files: Collection[str], is_opened: bool) -> str:
    """Unless it `is_opened`, the text need be no path, and only the bot's files can tell."""
    forward = text.replace("\\", "/").translate(_ESCAPES)
    path = posixpath.normpath(forward).lstrip("/")
    if text in files or path in ("", "."):
        return ""
    alike = [name for name in files if name.lower() == path.lower()]
    right = path if path in alike else next(iter(alike), "")
    if forward != text and (right or (is_opened and "\\" in text)):
        return f'a backslash in a path works only on Windows: write "{right or forward}"'
    if right and right != path and (is_opened or "." in path):
        return f"letter case matters: the file is {right}"
    return ""
