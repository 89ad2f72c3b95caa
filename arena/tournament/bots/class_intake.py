"""Takes in downloads: unpacks what is new in them, starts it, and registers what starts."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from arena.players.entrants import Entrant, from_registration
from arena.players.gathering import ENTRY
from arena.players.inspection import uses_of
from arena.players.intake.archives import Unpacker
from arena.players.intake.arrange import Arranged, arrange, write_new
from arena.players.intake.course_systems import Upload
from arena.players.intake.downloads import open_download
from arena.players.intake.programs import Program
from arena.players.intake.roll import Roll
from arena.players.intake.submissions import (
    NOT_ADDED,
    SUBMISSIONS_FOLDER,
    Submission,
    editing_submissions,
    write_submissions,
)
from arena.players.likeness import code_hash, equal_groups, is_starter
from arena.players.registry import (
    PROTOCOLS,
    Registration,
    read_registry,
    register,
    split_build,
    split_command,
)
from arena.players.starters import DESCRIPTION
from arena.records.manifest import SHORT_HASH, Player, Settings
from arena.tournament.contest import Contest
from arena.tournament.preflight import Failure, find_failures
from arena.tournament.request import Execution, Warn
from mill_common.errors import ArenaError, UsageError
from mill_common.files import remove_abandoned, rename, temporary_for
from mill_common.words import composed, plural
from mill_engine.catalog import get_variant


class Status(StrEnum):
    ADDED = "added"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    FAILED = "failed"
    STILL_FAILING = "still failing"  # the same upload as last time
    REMOVED = "removed"  # by `arena bot remove`, and not handed in again since


@dataclass(frozen=True)
class Addition:
    name: str
    status: Status
    path: str  # where its files are
    player: Player | None = None  # if it is added or updated
    error: ArenaError | None = None
    uses: tuple[str, ...] = ()  # what it imports of ours, that a course may forbid
    remarks: tuple[str, ...] = ()
    in_class: bool = False  # it is one of a download's many submissions
    is_starter: bool = False  # as `arena bot new` wrote it


@dataclass
class Additions:
    bots: list[Addition] = field(default_factory=list)
    identical: list[list[str]] = field(default_factory=list)  # each has a new or changed bot

    def having(self, *statuses: Status) -> list[Addition]:
        return [bot for bot in self.bots if bot.status in statuses]

    def check(self) -> None:
        """Raises for a bot that was not added. In a class that is a result, unless it hits all."""
        failed = self.having(Status.FAILED, Status.STILL_FAILING)
        named = [bot for bot in failed if not bot.in_class]
        if len(self.bots) == 1 and named and named[0].error:
            raise named[0].error
        if named:
            added = len(self.having(Status.ADDED, Status.UPDATED))
            paths = ", ".join(bot.path or bot.name for bot in named)
            raise ArenaError(f"added {plural(added, 'bot')}, but not: {paths}")
        if len(failed) == len(self.bots):
            raise ArenaError("none of the submissions could be added")


def find_start_failures(
    entrants: Mapping[str, Entrant], settings: Settings, execution: Execution
) -> dict[str, Failure]:
    """Why bots cannot start, by their keys."""
    if not entrants:
        return {}
    keys, variants = list(entrants), [get_variant("nine-mens-morris")]
    failures = find_failures(list(entrants.values()), settings, variants, execution)
    return {keys[at]: failure for at, failure in failures.items()}


@dataclass(frozen=True, kw_only=True)
class AddOptions:
    """What `arena bot add` is given. Paths are absolute, or relative to the workspace."""

    paths: Sequence[str] = ()
    name: str | None = None
    replace: bool = False
    include: Sequence[str] = ()
    entries: Sequence[str] = ()  # in submissions that have several scripts that could play
    command: str | None = None
    build: str | None = None
    protocol: str | None = None
    contest: Contest = field(default_factory=Contest)
    options: Mapping[str, str] = field(default_factory=dict)
    settings: Settings = field(default_factory=Settings)  # under which each is started

    def __post_init__(self) -> None:
        if self.command is None and (self.protocol or self.build is not None):
            flag = "--protocol" if self.protocol else "--build"
            raise UsageError(f"{flag} is for a program; give its --command")
        if self.build is not None and not self.paths:
            raise UsageError("--build runs in the program's folder; give that as PATH")
        if self.protocol not in (None, *PROTOCOLS):
            raise UsageError(f"--protocol must be {' or '.join(PROTOCOLS)}")
        if "" in self.paths or (not self.paths and (self.command is None or self.name is None)):
            raise UsageError(
                "give the PATH of a script, a folder or a zip, or a program's --name and --command"
            )
        if len(self.paths) > 1 and self.name is not None:
            raise UsageError(f"--name names one bot, and there are {len(self.paths)} paths")

    @property
    def program(self) -> Program | None:
        """That of the flags, or else the contest's."""
        given = self.contest if self.command is None else self
        if given.command is None:
            return None
        command, build = split_command(given.command), split_build(given.build)
        return Program(command, build, self.protocol or "line")


@dataclass
class _Incoming:
    """An upload on its way in."""

    before: Submission
    now: Submission
    staged: Path
    in_class: bool
    status: Status | None = None  # None until it has been tried
    entry: str = ""
    program: Program | None = None
    entrant: Entrant | None = None
    remarks: tuple[str, ...] = ()

    def fail(self, problem: str) -> None:
        is_old = self.before.problem and self.before.digest == self.now.digest
        self.status = Status.STILL_FAILING if is_old else Status.FAILED
        self.now = replace(self.now, problem=problem)


def take_in(paths: Sequence[str], given: AddOptions, execution: Execution, warn: Warn) -> Additions:
    """A student whose new upload fails keeps the bot that they had."""
    workspace = execution.workspace
    with editing_submissions(workspace) as known, _staging(workspace) as staging:
        intake = _Intake(workspace, staging, known, given, warn)
        for path in paths:
            intake.unpack(path)
        intake.try_out(given.settings, execution)
        return intake.store()


@contextmanager
def _staging(workspace: Path) -> Iterator[Path]:
    folder = temporary_for(workspace / SUBMISSIONS_FOLDER / "incoming")
    remove_abandoned(folder.parent)
    folder.mkdir(exist_ok=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


class _Intake:
    def __init__(
        self,
        workspace: Path,
        staging: Path,
        known: list[Submission],
        given: AddOptions,
        warn: Warn,
    ) -> None:
        self._workspace = workspace
        self._staging = staging
        self._given = given
        self._warn = warn
        self._registry = read_registry(workspace)
        self._roll = Roll(workspace, known, self._registry, given.replace, warn)
        self._known = self._roll.submissions
        self._incoming: dict[str, _Incoming] = {}  # by the bots' names

    def unpack(self, path: str) -> None:
        name = self._given.name and composed(self._given.name)  # makes a plain zip one bot
        with open_download(self._workspace / path, path, name, self._given.program) as download:
            for warning in download.warnings:
                self._warn(f"{path} {warning}")
            unpacker = Unpacker(self._staging / "unpacked")
            for upload, before in self._roll.call(download, self._staging / "compared", name):
                if before.bot in self._incoming:
                    self._warn(f"{upload.student} comes twice; the files in {path} count")
                with unpacker.one_submission():
                    staged = self._stage(upload, before, unpacker, download.is_class)
                self._incoming[before.bot] = staged

    def _stage(
        self, upload: Upload, before: Submission, unpacker: Unpacker, in_class: bool
    ) -> _Incoming:
        earlier, program = self._earlier(before), self._given.program
        if earlier and earlier.command and not program:
            program = Program(earlier.command, earlier.build, earlier.protocol)
        arranged = arrange(upload, unpacker, self._given.entries, before, program)
        now = replace(before, digest=arranged.digest, entry=arranged.entry_as_handed_in)
        one = _Incoming(before, now, self._staging / "bots" / before.folder, in_class)
        is_same = (now.digest, now.entry) == (before.digest, before.entry)
        is_settled = before.removed or self._is_in_place(before, arranged.program)
        if is_same and is_settled and not self._given.replace:
            one.status = Status.REMOVED if before.removed else Status.UNCHANGED
            # An earlier release has stored a hash of another kind.
            one.now = replace(now, code=before.code and code_hash(arranged.bundle))
            return one
        one.now = replace(now, removed=False, uses=(), code="")
        try:
            self._write(one, arranged)
        except ArenaError as error:
            one.fail(str(error))
        return one

    def _earlier(self, one: Submission) -> Registration | None:
        return self._registry.get(one.bot) if one.added else None

    def _is_in_place(self, one: Submission, program: Program | None) -> bool:
        bot = self._registry.get(one.bot)
        if bot is None or one.problem or one.added != one.digest:
            return False
        path = self._workspace / bot.path
        is_there = path.is_file() or any((path / file).is_file() for file in (ENTRY, DESCRIPTION))
        if program:
            is_there = path.is_dir() and program == (bot.command, bot.build, bot.protocol)
        return is_there and self._given.options.items() <= bot.options.items()

    def _write(self, one: _Incoming, arranged: Arranged) -> None:
        shutil.rmtree(one.staged, ignore_errors=True)
        write_new(arranged.bundle, one.staged)
        if arranged.problem:
            raise ArenaError(arranged.problem)
        one.entry, one.remarks = arranged.entry, tuple(arranged.remarks)
        one.program = arranged.program
        bot = self._registration(one, str(one.staged.absolute()))
        one.entrant = from_registration(bot, self._workspace)
        bundle = one.entrant.bundle
        one.now = replace(one.now, uses=uses_of(bundle, one.entry), code=code_hash(bundle))

    def _registration(self, one: _Incoming, folder: str) -> Registration:
        """An entry keeps its own name, which its helpers and its pickles may use."""
        earlier = self._earlier(one.before)
        options = {**(earlier.options if earlier else {}), **self._given.options}
        bot = Registration(name=one.now.bot, path=folder, options=options)
        if one.program:
            return replace(bot, **one.program._asdict())
        if one.entry in (ENTRY, ""):
            return bot
        return replace(bot, path=f"{folder}/{one.entry}", include=(folder,))

    def try_out(self, settings: Settings, execution: Execution) -> None:
        fresh = {one.now.bot: one for one in self._incoming.values() if one.status is None}
        entrants = {name: one.entrant for name, one in fresh.items() if one.entrant}
        for name, failure in find_start_failures(entrants, settings, execution).items():
            one = fresh.pop(name)
            guesses = [] if one.entry else [f"Note that {remark}" for remark in one.remarks]
            one.fail("\n    ".join([failure.describe("it"), *guesses]))
        for name, one in fresh.items():
            is_update = one.before.added and name in self._registry
            one.status = Status.UPDATED if is_update else Status.ADDED
            one.now = replace(one.now, added=one.now.digest, problem="")

    def store(self) -> Additions:
        """In an order such that the next `bot add` completes one that was killed."""
        write_submissions(self._workspace, self._known.values())  # which reserves the new names
        incoming = list(self._incoming.values())
        paths = [self._put_away(one) for one in incoming]
        started = [
            self._registration(one, path)
            for one, path in zip(incoming, paths, strict=True)
            if one.status in (Status.ADDED, Status.UPDATED)
        ]
        if started:
            register(self._workspace, *started, replace=True)
        self._known |= {key: one.now for key, one in self._incoming.items()}
        groups = equal_groups({one.bot: one.code for one in self._known.values()})
        equals = {name: tuple(filter(name.__ne__, group)) for group in groups for name in group}
        write_submissions(
            self._workspace,
            (replace(one, same_as=equals.get(one.bot, ())) for one in self._known.values()),
        )
        changed = {one.now.bot for one in incoming if one.now.code != one.before.code}
        return Additions(
            [self._addition(one, path) for one, path in zip(incoming, paths, strict=True)],
            [group for group in groups if changed.intersection(group)],
        )

    def _put_away(self, one: _Incoming) -> str:
        """Returns the folder that now has the upload's files, if it has any."""
        path = f"{SUBMISSIONS_FOLDER}/{one.now.folder}"
        if one.status in (Status.ADDED, Status.UPDATED):
            with suppress(FileNotFoundError):
                rename(self._workspace / path, self._staging / f"old {one.now.folder}")
        elif one.status in (Status.FAILED, Status.STILL_FAILING):
            path = (
                f"{SUBMISSIONS_FOLDER}/{NOT_ADDED}/{one.now.folder}-{one.now.digest[:SHORT_HASH]}"
            )
            if not any(one.staged.glob("*")):
                return ""
        if one.staged.exists() and not (self._workspace / path).exists():
            (self._workspace / path).parent.mkdir(exist_ok=True)
            rename(one.staged, self._workspace / path)
        return path

    def _addition(self, one: _Incoming, path: str) -> Addition:
        assert one.status is not None
        found = Addition(one.now.bot, one.status, path, uses=one.now.uses, in_class=one.in_class)
        if one.status in (Status.ADDED, Status.UPDATED) and one.entrant:
            player, starter = one.entrant.player, is_starter(one.now.code)
            return replace(found, player=player, remarks=one.remarks, is_starter=starter)
        if one.status in (Status.FAILED, Status.STILL_FAILING):
            lines = [one.now.problem if one.in_class else f"{one.now.bot}: {one.now.problem}"]
            lines += [f"Its files are in {path}."] * bool(path)
            if one.now.added and one.now.bot in self._registry:
                lines.append("Its earlier version stays registered.")
            return replace(found, error=ArenaError("\n    ".join(lines)))
        return found
