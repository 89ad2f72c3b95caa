"""Registers bots, each only after it has been seen to start."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from arena.players.entry.entrants import Entrant, from_registration
from arena.players.entry.names import default_name
from arena.players.entry.registry import (
    PROTOCOLS,
    Registration,
    check_free,
    check_storable,
    read_registry,
    register,
    split_command,
    stored_path,
)
from arena.players.intake.downloads import is_download
from arena.players.intake.flags import code_hash, equal_groups, uses_of
from arena.records.manifest import Settings
from arena.tournament.bots.additions import Addition, Additions, Status, find_start_failures
from arena.tournament.bots.class_intake import ClassOptions, take_in
from arena.tournament.plan.request import Execution, Warn
from mill_common.errors import ArenaError, UsageError
from mill_common.words import composed, shorten


@dataclass(frozen=True, kw_only=True)
class AddOptions:
    """What `arena bot add` is given. Paths are absolute, or relative to the workspace."""

    paths: Sequence[str] = ()
    name: str | None = None
    replace: bool = False
    include: Sequence[str] = ()
    entries: Sequence[str] = ()  # in submissions that have several scripts that could play
    command: str | None = None
    protocol: str | None = None
    options: Mapping[str, str] = field(default_factory=dict)
    settings: Settings = field(default_factory=Settings)  # under which each is started

    def __post_init__(self) -> None:
        if self.protocol and self.command is None:
            raise UsageError("--protocol is for a program; give its --command")
        if self.protocol not in (None, *PROTOCOLS):
            raise UsageError(f"--protocol must be {' or '.join(PROTOCOLS)}")
        if "" in self.paths or (not self.paths and (self.command is None or self.name is None)):
            raise UsageError(
                "give the PATH of a script, a folder or a zip, or a program's --name and --command"
            )
        if len(self.paths) > 1 and self.name is not None:
            raise UsageError(f"--name names one bot, and there are {len(self.paths)} paths")


def add_bots(given: AddOptions, execution: Execution, warn: Warn) -> Additions:
    """Says how each bot fared. One that fails does not stop the rest."""
    workspace = execution.workspace
    archives = [
        path for path in given.paths if given.command is None and is_download(workspace / path)
    ]
    plain = [path for path in given.paths or [""] if path not in archives]
    if archives and given.include:
        raise UsageError(f"--include is for a script or a program; {archives[0]} is taken whole")
    if given.entries and not archives:
        raise UsageError("--entry chooses among the scripts in a zip; a script is its own entry")
    bots = [_registration(path, given, workspace) for path in plain]
    added = Additions()
    if archives:
        options = ClassOptions(
            given.name and composed(given.name), given.replace, given.entries, given.options
        )
        added = take_in(archives, options, given.settings, execution, warn)
    if bots:
        _enrol(bots, given, execution, warn, added)
    return added


def _registration(path: str, given: AddOptions, workspace: Path) -> Registration:
    return Registration(
        name=default_name(workspace / path) if given.name is None else composed(given.name),
        path=path and stored_path(path, workspace),
        include=tuple(stored_path(one, workspace) for one in given.include),
        command=() if given.command is None else split_command(given.command),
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
        except ArenaError as error:
            refuse(bot, error)
        except OSError as error:
            refuse(bot, ArenaError(f"{error.filename}: {error.strerror}"))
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
    for name, bot in sound.items():
        player, bundle = entrants[name].player, entrants[name].bundle
        uses = uses_of(bundle, player.entry) if len(bots) > 1 else ()  # an author knows
        added.bots.append(Addition(name, Status.ADDED, bot.path, player, uses=uses))
    added.identical += equal_groups({name: code_hash(entrants[name].bundle) for name in sound})
