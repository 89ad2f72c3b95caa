"""Builds a program under the guards that it plays under, and keeps the result in the cache.

A snapshot holds only the sources, so each machine builds a version once for itself.
"""

import platform
import re
import shutil
import stat
from dataclasses import replace
from pathlib import Path

from arena import system
from arena.players.bundle import MAX_BYTES, MAX_FILES
from arena.players.process.bot_process import BotLimits, BotProcess
from arena.players.process.captured_output import Output
from arena.players.process.working_copy import WorkingCopy
from arena.players.seat import LAST_LINES, Forfeit
from arena.records.manifest import Player, Settings
from mill_common.files import exists, locked, remove_abandoned, rename, temporary_for
from mill_common.words import escape_controls, shorten, some_of
from mill_engine.solving.storage import cache_root

BUILD_SECONDS = 120.0
_ERROR = re.compile(r"(?<![-\w])error(\[\w+\])?:|undefined reference|multiple definition", re.I)


def build_folder(player: Player) -> Path:
    """Where the files are that its build has made or changed."""
    return cache_root() / "builds" / f"{platform.system()}-{platform.machine()}-{player.version}"


def build(player: Player, sources: WorkingCopy, limits: BotLimits, output: Output) -> Path:
    """The `build_folder`. A build that fails raises Forfeit, and leaves its words in `output`."""
    folder = build_folder(player)
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with locked(folder):
            if not folder.is_dir():  # else another worker has built it meanwhile
                _build(player, sources.twin(), limits, output, folder)
    return folder


def _build(
    player: Player, copy: WorkingCopy, limits: BotLimits, output: Output, folder: Path
) -> None:
    memory = max(limits.memory_mb, Settings.memory_mb)  # a compiler needs more than a small bot
    limits = replace(limits, memory_mb=memory, awake=set(), writable=True)
    remove_abandoned(folder.parent)
    temporary, said = temporary_for(folder), Output()
    try:
        copy.prepare()
        BotProcess(copy, player.build, limits, said).run_to_end(BUILD_SECONDS)
        _keep(copy, temporary)
        _check_result(player, copy, temporary)
        rename(temporary, folder)
    except Forfeit as forfeit:
        lines = said.take().splitlines()
        first = next((at for at, line in enumerate(lines) if _ERROR.search(line)), len(lines))
        start = max(0, min(first - 1, len(lines) - LAST_LINES))  # a message shows only so many
        output.add("".join(f"{line}\n" for line in lines[start : start + LAST_LINES]).encode(), 0)
        cause = "".join(lines[first : first + 1]) if "exit status" in str(forfeit) else ""
        cause = shorten(escape_controls(cause.strip()), 200) or str(forfeit)
        raise type(forfeit)("crash", f"its build failed: {cause}") from None
    finally:
        copy.discard()
        shutil.rmtree(temporary, ignore_errors=True)


def _keep(copy: WorkingCopy, target: Path) -> None:
    """Only plain files: a link could lead to one of ours."""
    made = {path: path.lstat() for path in copy.changed_files()}
    made = {path: status for path, status in made.items() if stat.S_ISREG(status.st_mode)}
    if len(made) > MAX_FILES or sum(status.st_size for status in made.values()) > MAX_BYTES:
        raise Forfeit("crash", f"it made more than {MAX_FILES:,} files or {MAX_BYTES >> 20:,} MB")
    target.mkdir()
    for path, status in made.items():
        kept = target / path.relative_to(copy.folder)
        kept.parent.mkdir(parents=True, exist_ok=True)
        try:
            shutil.copyfile(path, kept)
        except PermissionError:
            raise Forfeit("crash", f"it made {path.name} unreadable") from None
        kept.chmod(0o755 if status.st_mode & stat.S_IXUSR else 0o644)


def _check_result(player: Player, copy: WorkingCopy, built: Path) -> None:
    program = player.command[0]
    if program.startswith("./") and not exists(system.find_program(copy.folder / program)):
        made = some_of(sorted(path.name for path in built.rglob("*") if path.is_file()))
        raise Forfeit("crash", f"it made {made or 'no file'}, but the command is {program}")
