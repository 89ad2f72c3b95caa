"""Tells whether an upload is a program in another language, and in which folder it runs."""

import re
import shlex
from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import NamedTuple

from arena.players.intake.archives import shown_name
from arena.players.intake.course_systems import shared_start
from arena.players.intake.file_kinds import is_description, is_program
from arena.players.starters import DESCRIPTION, STARTERS, Starter
from mill_common.decoding import decoded
from mill_common.errors import ArenaError
from mill_common.words import some_of

_COMPILERS = {".c": "cc", ".cpp": "c++", ".cc": "c++"}
_NAMES_A_COMMAND = re.compile(rb"command", re.I)


class Program(NamedTuple):
    """What the teacher gives for the submissions that have no `bot.toml`."""

    command: tuple[str, ...]
    build: tuple[str, ...] = ()
    protocol: str = "line"

    def home_of(self, file: str) -> str | None:
        """The folder from which it names this file, with its slash; None if it does not."""
        words = [word.removeprefix("./") for word in (*self.command, *self.build)]
        words += ["[Mm]akefile"] * ("make" in words) + [f"{word}.java" for word in words[1:]]
        parts = file.split("/")
        for word in words:
            depth = max(0, len(parts) - 1 - word.count("/"))
            if fnmatchcase("/".join(parts[depth:]), word):
                return "".join(f"{part}/" for part in parts[:depth])
        return None


class FoundProgram(NamedTuple):
    """With neither `description` nor `given`, it has a `bot.toml` of its own."""

    home: str
    given: Program | None = None
    description: bytes = b""  # the one that it lacks


def find_program(
    files: Mapping[str, bytes], given: Program | None, scripts: Collection[str]
) -> FoundProgram | None:
    """By its own `bot.toml`, the teacher's command, or its language. None leaves it to Python.

    `scripts` could play. Only a file that the command names, and that lies no deeper, beats them.
    """
    own = [
        name
        for name in filter(is_description, files)
        if not scripts or _NAMES_A_COMMAND.search(files[name].replace(b"\0", b""))
    ]
    if own:
        return FoundProgram(_folder(_topmost(own)))
    if given:
        naming = given._replace(build=()) if scripts else given
        homes = [home for home in map(naming.home_of, files) if home is not None]
        if homes and all(min(map(_depth, homes)) <= _depth(name) for name in scripts):
            return FoundProgram(min(homes, key=_depth), given)
    found = None if scripts else by_language(files)
    if given and files and not (found or scripts):
        return FoundProgram(_folder(min(files, key=_depth)), given)
    return found


def by_language(files: Mapping[str, bytes]) -> FoundProgram | None:
    """Much as its language's starter is built and run, if just one file could be the bot."""
    mains = [
        path
        for path in map(PurePosixPath, files)
        if path.suffix in (".js", ".java", *_COMPILERS)
        and is_program(path.name, decoded(files[str(path)]))
    ]
    likely = [path for path in mains if path.stem.lower() == "bot"]
    likely = likely or [path for path in mains if "test" not in str(path).lower()]
    if len(likely) != 1:
        return None
    [main], home = likely, _folder(str(likely[0]))
    if main.suffix == ".js":
        starter = _with_last(STARTERS["js"], f"./{main.name}")
    elif main.suffix == ".java":
        home, starter = _for_java(main, decoded(files[str(main)]))
    else:
        others = {str(path) for path in mains} - {str(main)}
        home, starter = _for_c(main.suffix, [name for name in files if name not in others])
    return FoundProgram(home, description=starter.description())


def _for_java(main: PurePosixPath, text: str) -> tuple[str, Starter]:
    """From the folder above those of its package, if it has them."""
    package = re.search(r"^\s*package +([\w.]+) *;", text, re.M)
    parts = package[1].split(".") if package else []
    inner, home = "".join(f"{part}/" for part in parts), _folder(str(main))
    inner *= f"/{home}".endswith(f"/{inner}")
    starter = _with_last(STARTERS["java"], ".".join([*parts, main.stem]))
    return home.removesuffix(inner), starter._replace(build=starter.build.replace("*", f"{inner}*"))


def _for_c(suffix: str, names: list[str]) -> tuple[str, Starter]:
    """From the folder that holds all the sources and headers."""
    sources = [name for name in names if name.endswith(suffix)]
    headers = [name for name in names if name.endswith((".h", ".hpp"))]
    home = shared_start(sources + headers, "/")
    includes = {f"-I./{_folder(name).removeprefix(home)}" for name in headers} - {"-I./"}
    words = [_COMPILERS[suffix], "-O2", "-o", "bot", *sorted(includes)]
    words += [*(f"./{name.removeprefix(home)}" for name in sorted(sources)), "-lm"]
    return home, STARTERS["c"]._replace(build=shlex.join(words))


def _with_last(starter: Starter, word: str) -> Starter:
    return starter._replace(command=f"{starter.command.rpartition(' ')[0]} {shlex.quote(word)}")


def _depth(name: str) -> int:
    return name.count("/")


def _topmost(names: list[str]) -> str:
    depth = min(name.count("/") for name in names)
    top = [name for name in names if name.count("/") == depth]
    if len(top) > 1:
        raise ArenaError(f"it has several {DESCRIPTION}: {some_of([*map(shown_name, top)])}")
    return top[0]


def _folder(name: str) -> str:
    return name.removesuffix(PurePosixPath(name).name)
