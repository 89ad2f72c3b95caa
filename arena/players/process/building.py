"""Builds a program under the guards that it plays under, and keeps the result in the cache.

A snapshot holds only the sources, so each machine builds a version once for itself.
"""

import platform
import shutil
import stat
from dataclasses import replace
from pathlib import Path

from arena.players.bundle import MAX_BYTES, MAX_FILES
from arena.players.process.bot_process import BotLimits, BotProcess
from arena.players.process.captured_output import Output
from arena.players.process.working_copy import WorkingCopy
from arena.players.seat import LAST_LINES, Forfeit
from arena.records.manifest import Player, Settings
from mill_common.files import locked, remove_abandoned, rename, temporary_for
from mill_engine.solving.storage import cache_root

BUILD_SECONDS = 120.0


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
        rename(temporary, folder)
    except Forfeit as forfeit:
        output.add(_first_errors(said.take()).encode(), 0)
        raise type(forfeit)("crash", f"its build failed: {forfeit}") from None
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


def _first_errors(text: str) -> str:
    """A compiler's first error is the one to mend, and a message shows only a few lines."""
    lines = text.splitlines()
    first = next((at for at, line in enumerate(lines) if "error" in line.lower()), len(lines))
    start = max(0, min(first - 1, len(lines) - LAST_LINES))
    return "\n".join(lines[start : start + LAST_LINES]) + "\n"
