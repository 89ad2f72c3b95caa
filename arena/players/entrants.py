"""A player together with its files: from a registration, an object or a snapshot."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from arena import system
from arena.players.bundle import Bundle, before_checkout
from arena.players.gathering import (
    gather_program,
    gather_project,
    gather_script,
    left_out,
    read_files,
    with_option_files,
)
from arena.players.names import (
    BUILTIN_BOTS,
    BotObject,
    builtin_version,
    default_name,
    describe,
    file_name,
    split_options,
    with_options,
)
from arena.players.registry import Registration, described
from arena.players.source_code import without_comments
from arena.records.manifest import SHORT_HASH, Player
from arena.records.time_control import TimeControl
from mill_common.errors import ArenaError, UsageError
from mill_common.words import shorten
from mill_engine.search.policy_bot import CLOCK, COPY, MOVE_TIME


@dataclass(frozen=True)
class Entrant:
    player: Player
    bundle: Bundle
    warnings: tuple[str, ...] = ()

    def with_player(self, **changes: Any) -> "Entrant":
        return replace(self, player=replace(self.player, **changes))

    def with_options(self, options: Mapping[str, str]) -> "Entrant":
        """With these after its colon too. The bot gets them all, even those that set its time."""
        base, named = split_options(self.player.name)
        name = with_options(base, named | dict(options))
        found = self.with_player(label=name, name=name, options=self.player.options | dict(options))
        if not (timed := [key for key in (MOVE_TIME, CLOCK) if key in options]):
            return found
        is_users = self.player.kind != "builtin"
        try:
            time = TimeControl.among(named | dict(options), need_units=is_users)
        except UsageError as error:
            raise UsageError(f"{name}: {error}") from None
        unheeded = tuple(
            f"{name} has the tournament's time, and only gets {key} as an option; a time of its "
            f"own needs a unit, as in {MOVE_TIME}=100ms or {CLOCK}=2s+20ms"
            for key in timed[: time is None]
            if options[key][:1].isdigit()
        )
        return replace(found.with_player(time=time), warnings=self.warnings + unheeded)


def builtin(name: str) -> Entrant:
    """It has no files to keep: its revision says how it plays."""
    version = builtin_version(name)
    player = Player(label=name, name=name, version=version, kind="builtin", entry=f"{name}.py")
    return Entrant(player, Bundle({}))


def from_registration(
    bot: Registration, workspace: Path, options: Mapping[str, str] | None = None
) -> Entrant:
    """With the files that its options name. `options` are those given after the colon."""
    path = workspace / bot.path if bot.path else None
    includes = [workspace / name for name in bot.include]
    own = described(bot, path) if path and not bot.command else None
    bot = own or bot
    entry, command, build = "", bot.command, bot.build
    if own or build:
        bundle, command, build = gather_project(path or workspace, command, build)
    elif command:
        bundle, command = gather_program(path, workspace, command, includes)
    else:
        bundle, entry = gather_script(path or workspace, includes)
    home = workspace if path is None else path if path.is_dir() else path.parent
    bundle = with_option_files(bundle, {**bot.options, **(options or {})}, [home, workspace])
    kind = bot.protocol if command else "script"
    player = Player(
        label=bot.name,
        name=bot.name,
        version=bundle.digest(kind, entry, command, dict(bot.options), *[build] * bool(build)),
        kind=kind,
        entry=entry,
        command=command,
        build=build,
        options=dict(bot.options),
        files=tuple(bundle.files),
        checksum=bundle.digest(),
    )
    if command or path is None or path.is_dir():
        return Entrant(player, bundle)
    return Entrant(player, bundle, _about_left_out(bot, left_out(path.parent, bundle)))


def _about_left_out(bot: Registration, names: list[str]) -> tuple[str, ...]:
    if not names:
        return ()
    paths = [*bot.include, *((Path(bot.path).parent / name).as_posix() for name in names)]
    words = ["arena", "bot", "add", bot.path, "--replace"]
    if bot.name != default_name(Path(bot.path)):
        words += ["--name", bot.name]
    words += [word for path in paths for word in ("--include", path)]
    words += [word for item in bot.options.items() for word in ("--option", "=".join(item))]
    it = "it" if len(names) == 1 else "them"
    return (
        f"{bot.name} names {shorten(', '.join(names), 200)}, but will not find {it} when it plays. "
        f"If it needs {it}, register it with: {system.join_command(words)}",
    )


def from_object(bot: BotObject, workspace: Path) -> Entrant:
    from arena.players.functions import save_object
    from arena.players.script.pickled import ENTRY

    name, options = describe(bot)
    bundle, version = save_object(bot, name, workspace)
    player = Player(
        label=name,
        name=name,
        version=version,
        kind="script",
        entry=ENTRY,
        options=options,
        files=tuple(bundle.files),
        checksum=bundle.digest(),
    )
    return Entrant(player, bundle)


def have_same_code(one: Entrant, other: Entrant) -> bool:
    """Whether the two differ in nothing but their names, and their Python scripts' comments."""

    def essence(entrant: Entrant) -> list[object]:
        player, bundle = entrant.player, entrant.bundle
        options = {key: value for key, value in player.options.items() if key != COPY}
        if player.kind == "builtin" or not (player.command or player.entry.endswith(".py")):
            return [player.version, options]
        files: dict[str, object] = {
            "" if name == player.entry else name: (
                without_comments(bundle.files[name]) if name.endswith(".py") else digest
            )
            for name, digest in bundle.hashes().items()
        }
        return [player.kind, player.command, player.build, options, files]

    return essence(one) == essence(other)


def snapshot_folder(folder: Path, player: Player) -> Path:
    return folder / "bots" / f"{file_name(player.base_name)}-{player.version[:SHORT_HASH]}"


def from_snapshot(folder: Path, player: Player) -> Entrant:
    """A player's files as the tournament stored them. A built-in bot is this release's."""
    if player.kind == "builtin":
        base = player.base_name
        if base not in BUILTIN_BOTS:
            raise ArenaError(f'this release has no built-in bot named "{base}"')
        present = builtin(base)
        return Entrant(replace(player, version=present.player.version), present.bundle)
    home = snapshot_folder(folder, player)
    paths = [home / name for name in player.files]
    bundle = read_files(home, [path for path in paths if path.is_file()])
    files = before_checkout(bundle.files, lambda files: Bundle(files).digest() == player.checksum)
    bundle = replace(bundle, files=files)
    if bundle.digest() != player.checksum:
        raise ArenaError(
            f"{home} no longer holds the files that {player.label} was entered with; restore "
            "them, or retire the bot with `arena resume --drop`"
        )
    return Entrant(player, bundle)


def with_labels(entrants: Sequence[Entrant], earlier: Iterable[Player] = ()) -> list[Entrant]:
    """The entrants, with labels that tell the versions of one name apart.

    An earlier one is then `NAME@ORIGIN`, as it was typed, and one from Git always is. Where that
    is not enough, a hash serves.
    """
    earlier = list(earlier)
    everyone = [*earlier, *(entrant.player for entrant in entrants)]
    for (name, _), count in Counter((one.name, one.version) for one in everyone).items():
        if count > 1:
            old = [one.full_name for one in everyone if one.name == name and one.origin]
            since = f" (it has not changed since {old[-1]})" if old else ""
            raise UsageError(
                f'"{name}" is entered twice, with the same files and options{since}; '
                f"to have it meet itself, give one of them the option {COPY}=2"
            )
    versions = Counter(name for name, _ in {(one.base_name, one.version) for one in everyone})
    typed = [
        player.full_name if versions[player.base_name] > 1 or player.commit else player.name
        for player in everyone[len(earlier) :]
    ]
    uses = Counter([*typed, *(player.label for player in earlier)])
    hashed = {player.name for player in earlier if player.label == player.versioned_name}
    labelled = []
    for entrant, label in zip(entrants, typed, strict=True):
        player = entrant.player
        label = player.versioned_name if uses[label] > 1 or label in hashed else label
        labelled.append(entrant.with_player(label=label))
    return labelled


def bundles(entrants: Iterable[Entrant], tournament: Path | None = None) -> dict[str, bytes]:
    """What workers need of these bots, by content hash.

    Large files are taken from the `tournament`'s snapshots, so that their originals may change.
    """
    packed = {}
    for entrant in entrants:
        player, bundle = entrant.player, entrant.bundle
        if player.kind != "builtin":
            if tournament is not None:
                bundle = bundle.written_to(snapshot_folder(tournament, player))
            packed[player.version] = bundle.pack()
    return packed
