"""Lists, writes and removes a workspace's bots."""

import os
import shlex
from dataclasses import replace
from importlib import resources
from pathlib import Path
from typing import Any

from arena.players.entry.entrants import builtin, from_registration
from arena.players.entry.names import BUILTIN_BOTS, check_name
from arena.players.entry.registry import Registration, read_registry, unregister
from arena.players.intake.archive import safe_name
from arena.players.intake.submissions import (
    Submission,
    editing_submissions,
    read_submissions,
    write_submissions,
)
from arena.tournament.plan.request import Warn
from mill_common.errors import ArenaError, UsageError
from mill_common.files import write_atomically
from mill_common.words import composed

NOT_ADDED = "not added"  # the kind of a submission that has no bot


def new_bot(name: str, workspace: Path) -> Path:
    """Writes a small script to start from."""
    name = name.removesuffix(".py")
    check_name(name)
    path = workspace / f"{name}.py"
    if safe_name(path.name) != path.name:
        raise UsageError(f"Windows does not allow a file named {path.name}; choose another name")
    if os.path.lexists(path):
        raise UsageError(f"{path} exists already; choose another name")
    template = resources.files("arena.players") / "templates" / "bot.py.txt"
    write_atomically(path, template.read_bytes())
    return path


def list_bots(workspace: Path, warn: Warn) -> list[dict[str, Any]]:
    """The registered bots as they are now, the submissions that are not, and the built-in bots."""
    registry = read_registry(workspace)
    submissions = {one.bot: one for one in read_submissions(workspace)}
    rows = [_registered(bot, workspace, warn) for bot in registry.values()]
    rows += [
        _row(name, NOT_ADDED)
        for name, one in submissions.items()
        if name not in registry and one.problem and not one.removed
    ]
    rows += [_row(name, "builtin", builtin(name).player.version) for name in BUILTIN_BOTS]
    return [row | _as_submitted(submissions.get(row["name"])) for row in rows]


def _registered(bot: Registration, workspace: Path, warn: Warn) -> dict[str, Any]:
    try:
        player = from_registration(bot, workspace).player
        row = _row(bot.name, player.kind, player.version)
    except (ArenaError, OSError) as error:
        warn(f"{bot.name}: {error}")
        row = _row(bot.name, "missing")
    return row | {"path": bot.path, "command": shlex.join(bot.command)}


def _row(name: str, kind: str, version: str | None = None) -> dict[str, Any]:
    return {"name": name, "kind": kind, "version": version, "path": "", "command": ""}


def _as_submitted(one: Submission | None) -> dict[str, str]:
    if one is None:
        return {"flags": "", "problem": ""}
    return {"flags": "; ".join(one.flags), "problem": one.problem.partition("\n")[0]}


def remove_bot(name: str, workspace: Path) -> None:
    """A submission stays out until its student hands in another."""
    name = composed(name)
    is_submission = any(one.bot == name and not one.removed for one in read_submissions(workspace))
    if not is_submission or name in read_registry(workspace):
        unregister(workspace, name)
    if is_submission:
        with editing_submissions(workspace) as known:
            marked = (replace(one, removed=True) if one.bot == name else one for one in known)
            write_submissions(workspace, marked)
