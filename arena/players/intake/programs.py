"""Tells whether an upload is a program in another language, and in which folder it runs."""

import re
import shlex
from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import NamedTuple

from arena.players.intake.archives import shown_name
from arena.players.intake.file_kinds import is_description, is_program
from arena.players.starters import DESCRIPTION, STARTERS
from mill_common.errors import ArenaError
from mill_common.words import some_of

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
    files: Mapping[str, bytes], given: Program | None, has_script: bool
) -> FoundProgram | None:
    """By its own `bot.toml`, the teacher's command, or its language. None leaves it to Python."""
    own = [
        name
        for name in filter(is_description, files)
        if not has_script or _NAMES_A_COMMAND.search(files[name].replace(b"\0", b""))
    ]
    if own:
        return FoundProgram(_folder(_topmost(own)))
    if given:
        homes = [home for home in map(given.home_of, files) if home is not None]
        if homes:
            return FoundProgram(min(homes, key=lambda home: home.count("/")), given)
    found = None if has_script else _by_language(files)
    if given and files and not (found or has_script):
        return FoundProgram(_folder(min(files, key=lambda name: name.count("/"))), given)
    return found


def _by_language(files: Mapping[str, bytes]) -> FoundProgram | None:
    """As the starter in its language is built and run, if just one file could be the bot."""
    starters = {PurePosixPath(one.file).suffix: one for one in STARTERS.values() if one.command}
    mains = [
        path
        for path in map(PurePosixPath, files)
        if path.suffix in starters and is_program(path.name, files[str(path)].decode("latin-1"))
    ]
    mains = [path for path in mains if path.stem.lower() == "bot"] or mains
    if len(mains) != 1:
        return None
    [main], starter = mains, starters[mains[0].suffix]
    if main.suffix != ".c":  # whose program has one name, whatever its sources are called
        run = shlex.quote(main.stem if starter.build else f"./{main.name}")
        starter = starter._replace(command=f"{starter.command.rpartition(' ')[0]} {run}")
    return FoundProgram(_folder(str(main)), description=starter.description())


def _topmost(names: list[str]) -> str:
    depth = min(name.count("/") for name in names)
    top = [name for name in names if name.count("/") == depth]
    if len(top) > 1:
        raise ArenaError(f"it has several {DESCRIPTION}: {some_of([*map(shown_name, top)])}")
    return top[0]


def _folder(name: str) -> str:
    return name.removesuffix(PurePosixPath(name).name)
