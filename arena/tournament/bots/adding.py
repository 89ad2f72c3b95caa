"""Registers, lists and removes a workspace's bots. Each is registered only once it has started."""

import os
import shlex
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena.players.bundle import Bundle
from arena.players.entrants import Entrant, builtin, from_registration
from arena.players.inspection import uses_of
from arena.players.intake.archives import safe_name
from arena.players.intake.downloads import is_download
from arena.players.intake.submissions import (
    Submission,
    editing_submissions,
    read_submissions,
    write_submissions,
)
from arena.players.likeness import code_hash, equal_groups, is_starter
from arena.players.names import BUILTIN_BOTS, check_name, default_name
from arena.players.registry import (
    Registration,
    check_free,
    check_storable,
    read_registry,
    register,
    split_build,
    split_command,
    stored_path,
    unregister,
)
from arena.players.starters import DESCRIPTION, STARTERS
from arena.records.names import spelled_as
from arena.tournament.bots.class_intake import (
    Addition,
    Additions,
    AddOptions,
    Status,
    find_start_failures,
    take_in,
)
from arena.tournament.request import Execution, Warn
from mill_common.errors import ArenaError, UsageError, describe_error
from mill_common.files import write_atomically
from mill_common.words import composed, shorten

NOT_ADDED = "not added"  # the kind of a submission that has no bot


def add_bots(given: AddOptions, execution: Execution, warn: Warn) -> Additions:
    """Says how each bot fared. One that fails does not stop the rest."""
    workspace = execution.workspace
    archives = [path for path in given.paths if _is_handed_in(workspace / path, given)]
    plain = [path for path in given.paths or [""] if path not in archives]
    if archives and given.include:
        raise UsageError(f"--include is for a script or a program; {archives[0]} is taken whole")
    if given.entries and not archives:
        raise UsageError("--entry chooses among the scripts in a zip; a script is its own entry")
    bots = [_registration(path, given, workspace) for path in plain]
    added = Additions()
    if archives:
        added = take_in(archives, given, execution, warn)
    if bots:
        _enrol(bots, given, execution, warn, added)
    return added


def _is_handed_in(path: Path, given: AddOptions) -> bool:
    """A folder with a --name and a --command is one program, whatever it looks like."""
    is_one_program = given.command is not None and given.name is not None and path.is_dir()
    return not is_one_program and is_download(path, given.program if given.command else None)


def _registration(path: str, given: AddOptions, workspace: Path) -> Registration:
    return Registration(
        name=default_name(workspace / path) if given.name is None else composed(given.name),
        path=path and stored_path(path, workspace),
        include=tuple(stored_path(one, workspace) for one in given.include),
        command=() if given.command is None else split_command(given.command),
        build=split_build(given.build),
        protocol=given.protocol or "line",
        options=dict(given.options),
    )


def _enrol(
    bots: Sequence[Registration],
    given: AddOptions,
    execution: Execution,
    warn: Warn,
    added: Additions,
) -> None:
    known = read_registry(execution.workspace)
    sound: dict[str, Registration] = {}
    entrants: dict[str, Entrant] = {}

    def refuse(bot: Registration, error: ArenaError) -> None:
        added.bots.append(Addition(bot.name, Status.FAILED, bot.path, error=error))

    for bot in bots:
        try:
            check_storable(bot)
            check_free(bot.name, known, given.replace)
            check_free(bot.name, sound, replace=False)
            entrants[bot.name] = from_registration(bot, execution.workspace)
            sound[bot.name] = bot
        except (ArenaError, OSError) as error:
            refuse(
                bot, error if isinstance(error, ArenaError) else ArenaError(describe_error(error))
            )
    for text in (text for entrant in entrants.values() for text in entrant.warnings):
        warn(text)
    for name, failure in find_start_failures(entrants, given.settings, execution).items():
        bot, message = sound.pop(name), failure.describe(name)
        if bot.command and not bot.path:
            files = shorten(", ".join(entrants[name].bundle.files), 200) or "none"
            message += f"\n    Its files: {files}. If it needs more, give its folder as PATH."
        refuse(bot, ArenaError(message))
    if sound:
        register(execution.workspace, *sound.values(), replace=given.replace)
        _clear_problems(sound, execution.workspace)
    hashes = {name: code_hash(entrants[name].bundle) for name in sound}
    for name, bot in sound.items():
        player, bundle = entrants[name].player, entrants[name].bundle
        uses = uses_of(bundle, player.entry) if len(bots) > 1 else ()  # an author knows
        starter = len(bots) > 1 and is_starter(hashes[name])
        added.bots.append(
            Addition(name, Status.ADDED, bot.path, player, uses=uses, is_starter=starter)
        )
    added.identical += equal_groups(hashes)


def _clear_problems(names: Collection[str], workspace: Path) -> None:
    """A submission that is added by hand stands for that upload, until its student's next."""
    if any(one.bot in names for one in read_submissions(workspace)):
        with editing_submissions(workspace) as known:
            write_submissions(
                workspace,
                (
                    replace(one, added=one.digest, problem="", removed=False)
                    if one.bot in names
                    else one
                    for one in known
                ),
            )


def new_bot(name: str, workspace: Path, language: str = "python") -> Path:
    """Writes a small bot to start from: a script, or a program's folder."""
    starter = STARTERS[language]
    name = name.removesuffix(Path(starter.file).suffix)
    check_name(name)
    path = workspace / (name if starter.command else f"{name}.py")
    if safe_name(path.name) != path.name:
        raise UsageError(f"Windows does not allow a file named {path.name}; choose another name")
    if os.path.lexists(path):
        raise UsageError(f"{path} exists already; choose another name")
    if starter.command:
        Bundle({starter.file: starter.source(), DESCRIPTION: starter.description()}).write(path)
    else:
        write_atomically(path, starter.source())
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
    submitted = [one.bot for one in read_submissions(workspace) if not one.removed]
    name = spelled_as(name, [*read_registry(workspace), *submitted]) or name
    is_submission = name in submitted
    if not is_submission or name in read_registry(workspace):
        unregister(workspace, name)
    if is_submission:
        with editing_submissions(workspace) as known:
            marked = (replace(one, removed=True) if one.bot == name else one for one in known)
            write_submissions(workspace, marked)
