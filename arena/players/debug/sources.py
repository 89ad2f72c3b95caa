"""Which files a debugged bot runs, and under which names a debugger is to know them."""

import os
from collections.abc import Mapping
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType

from arena.players.entry.entrants import Entrant, from_snapshot, resolve, snapshot_folder
from arena.players.entry.names import split_options, split_spec, with_options
from arena.players.entry.registry import read_registry
from arena.players.script.pickled import ENTRY, renamed
from arena.records.manifest import Player
from mill_common.errors import UsageError


def entrant_of(folder: Path, player: Player, workspace: Path, current: bool) -> Entrant:
    """The tournament's snapshot, or with `current` the bot as it is now in the workspace."""
    if not current:
        return from_snapshot(folder, player)
    if player.entry == ENTRY:
        raise UsageError(f"{player.label} was entered from Python, and has no file for --current")
    found = _origin(player, workspace)
    if found is None:
        raise UsageError(
            f"--current cannot find {player.base_name} in this folder; register it with "
            f"`arena bot add PATH --name {player.base_name}`"
        )
    return resolve(with_options(found[0], split_options(player.name)[1]), workspace)


def real_files(entrant: Entrant, folder: Path, workspace: Path) -> dict[str, str]:
    """For each module of the bot, the author's own file if that is the same, or the snapshot's."""
    found = _origin(entrant.player, workspace)
    homes = [*(found[1:] if found else ()), snapshot_folder(folder, entrant.player)]
    real: dict[str, str] = {}
    for name in entrant.bundle.files:
        for path in (home / name for home in homes if name.lower().endswith(".py")):
            if path.is_file() and path.read_bytes() == entrant.bundle.files[name]:
                real.setdefault(name, str(path.resolve()))
    return real


def _origin(player: Player, workspace: Path) -> tuple[str, Path] | None:
    """What the bot is called in the workspace today, and the folder that its files lie in."""
    known = read_registry(workspace)
    typed = "" if player.origin else split_spec(player.spec)[0]
    alone = player.entry if Path(player.entry).stem == player.base_name else ""
    for name in filter(None, (typed, player.base_name, alone)):
        path = workspace / (known[name].path if name in known else name)
        if name in known or path.is_file() or (path / player.entry).is_file():
            return name, path if path.is_dir() else path.parent
    return None


def show_as(copy: Path, real: Mapping[str, str]) -> None:
    """Has code that is imported from the copy name the real files, where breakpoints are set."""
    names = {os.path.normcase(copy / name): path for name, path in real.items()}
    get_code = SourceFileLoader.get_code

    def get_renamed(loader: SourceFileLoader, fullname: str) -> CodeType | None:
        code = get_code(loader, fullname)
        name = names.get(os.path.normcase(loader.path))
        return renamed(code, name) if code and name else code

    SourceFileLoader.get_code = get_renamed  # type: ignore[method-assign,assignment]
