"""`tournament.json`: all that is needed to play a tournament again, or to go on with it."""

import itertools
import json
import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from mill_common import checks
from mill_common.errors import ArenaError, UsageError
from mill_common.files import write_atomically
from mill_common.words import exact, shorten
from mill_engine.variant import Variant, optional_keys

T = TypeVar("T")

FORMAT = 3  # the highest; a tournament is written in the lowest format that holds it
MANIFEST_FILE = "tournament.json"
LOG_FILE = "games.pgn"
SHORT_HASH = 7
MAX_GAMES = 10**9
SECONDS = (0.001, 10**6)
_MOST_GAMES = 10**12  # a log's ids have up to twelve digits


class Flag(NamedTuple):
    """How users give a setting, on the command line and as a keyword in Python."""

    help: str
    metavar: str = ""
    within: tuple[float, float] = (0, 0)  # for a number
    keyword: str = ""  # where it is not the field's name


def _field(default: T, flag: Flag | None = None, needs_format: int = 1) -> T:
    """`needs_format` is the first format whose readers can play with any other value."""
    return field(default=default, metadata={"flag": flag, "format": needs_format})


@dataclass(frozen=True, kw_only=True)
class Player:
    """A bot as it was entered. Across tournaments, `name` and `version` identify it."""

    label: str  # unique in the tournament, and what the White and Black tags hold
    name: str  # the bot's name with its sorted options
    version: str  # the hash of its files
    kind: str  # "builtin", "script", or a program's protocol: "line" or "uci"
    entry: str = ""  # a script's file, relative to its snapshot
    command: tuple[str, ...] = ()  # a program's arguments, run in its snapshot
    build: tuple[str, ...] = ()  # those of what must run there first, once for the version
    options: dict[str, str] = field(default_factory=dict)
    files: tuple[str, ...] = ()  # those of its snapshot
    checksum: str = ""  # of those files, to notice a snapshot that was changed
    origin: str = ""  # of an earlier version, what followed its @: a tournament, a hash or git:REV
    commit: str = ""  # the commit that git:REV stood for
    taken: str = ""  # when its files were taken or committed (ISO 8601, UTC); "" for at the start
    spec: str = field(default="", compare=False)  # as it was typed, to find later versions by

    @property
    def base_name(self) -> str:
        """The name without its options."""
        return self.name.partition(":")[0]

    @property
    def versioned_name(self) -> str:
        return f"{self.name}@{self.version[:SHORT_HASH]}"

    @property
    def full_name(self) -> str:
        """With what was typed after its `@`, if it is an earlier version."""
        return f"{self.name}@{self.origin}" if self.origin else self.name

    def is_same_bot(self, other: "Player") -> bool:
        return (self.name, self.version) == (other.name, other.version)


@dataclass(frozen=True)
class TimeControl:
    """A bot's time, in seconds: for each turn, for the whole game, or both."""

    move_time: float | None = 1.0
    clock_base: float | None = None
    clock_increment: float = 0.0

    @staticmethod
    def of(move_time: object = None, clock: object = None) -> "TimeControl":
        """From the values of `--move-time` and `--clock`, which are None where not given."""
        limit = (
            None
            if move_time is None
            else checks.number("--move-time", move_time, *SECONDS, "seconds")
        )
        if clock is None:
            return TimeControl(limit) if limit else TimeControl()
        base_text, plus, increment_text = str(clock).partition("+")
        try:
            base, increment = float(base_text), float(increment_text) if plus else 0.0
        except ValueError:
            base = increment = math.nan
        if not (SECONDS[0] <= base <= SECONDS[1] and 0 <= increment <= SECONDS[1]):
            raise UsageError(f'--clock takes seconds as BASE+INC, such as 10+0.1, not "{clock}"')
        return TimeControl(limit, base, increment)

    def flags(self) -> list[str]:
        """The words of a command that gives this time."""
        words, implied = [], TimeControl.move_time
        if self.clock_base is not None:
            words, implied = (
                ["--clock", f"{exact(self.clock_base)}+{exact(self.clock_increment)}"],
                None,
            )
        if self.move_time is not None and self.move_time != implied:
            words += ["--move-time", exact(self.move_time)]
        return words

    @property
    def tag(self) -> str:
        """As PGN writes it: `60+0.5` for a clock, `1/2` for one turn in two seconds, or `-`."""

        def number(seconds: float) -> str:
            return f"{seconds:.6f}".rstrip("0").rstrip(".")

        if self.clock_base is None:
            return "-" if self.move_time is None else f"1/{number(self.move_time)}"
        return number(self.clock_base) + f"+{number(self.clock_increment)}".removesuffix("+0")

    def describe(self) -> str:
        a_turn = f"{self.move_time:g} s a turn" if self.move_time else ""
        return ", ".join(filter(None, [a_turn, self.describe_clock()]))

    def describe_clock(self) -> str:
        return (
            f"a clock of {self.clock_base:g}+{self.clock_increment:g} s" if self.clock_base else ""
        )

    def most_seconds(self, turns: float) -> float:
        """What a bot may use in a game in which it makes so many turns."""
        by_clock = (self.clock_base or math.inf) + turns * self.clock_increment
        return min(turns * (self.move_time or math.inf), by_clock)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How the games are played.

    A field with a Flag is thereby an option of `run` and `match`, a keyword in Python, checked,
    stored, and a part of the command that repeats the run.
    """

    time: TimeControl = TimeControl()  # read it through `time_for`
    start_time: float = _field(
        30.0, Flag("The limit for a bot to load and get ready, off its clock.", "SECONDS", SECONDS)
    )
    opening_turns: int = _field(0, Flag("Start each pair with N random turns.", "N", (0, 200)))
    balanced_openings: bool = _field(False, Flag("Keep only openings that are known to be drawn."))
    vary_openings: bool = _field(False, Flag("Give each pairing openings of its own."), 2)
    gauntlet: tuple[str, ...] = ()  # the labels of the players that alone meet all the others
    in_process: bool = _field(
        False, Flag("Run scripts inside the workers: quicker, but with no hard deadline.")
    )
    memory_mb: int = _field(
        2048,
        Flag("The limit for all of a bot's processes together.", "MB", (32, 2**24), "memory"),
    )
    sandbox: bool = _field(False, Flag("Keep bots from the network, your files and each other."))
    record_turns: bool = _field(
        False, Flag("Store each turn's time, and the built-in bots' score and depth."), 2
    )
    log_mb: int = _field(
        1, Flag("How much of each bot's output is kept.", "MB", (1, 10**5), "log_size")
    )
    forbidden: tuple[str, ...] = _field((), None, 3)  # the imports that keep a script from playing
    match: bool = False  # two players, whose games are logged in schedule order
    sprt: tuple[float, ...] = ()  # the two Elo bounds of a match's sequential test
    check: bool = False  # that test is a gate, whose lower bound is the margin
    adaptive: bool = _field(False, None, 2)  # paired round by round, and not all against all

    def time_for(self, player: Player) -> TimeControl:
        """Every player has the tournament's."""
        return self.time


# The settings that users give as they are, by their keywords.
FLAGS = {
    flag.keyword or item.name: item
    for item in fields(Settings)
    if (flag := item.metadata.get("flag"))
}


def as_flag(keyword: str) -> str:
    """A keyword as the command line has it."""
    return "--" + keyword.replace("_", "-")


@dataclass(frozen=True, kw_only=True)
class Stage:
    """A plan: these players, this many games per pairing and variant. `resume` adds stages."""

    players: tuple[str, ...]
    games: int
    rounds: int | None = None  # of adaptive pairing, where `games` is 2; None for no end


@dataclass(frozen=True, kw_only=True)
class Night:
    """A sitting of a league: `run`, or a `resume` with a budget, a sync or new rounds."""

    started: str  # ISO 8601, in UTC
    logged: int  # the games that stood in the log before it
    stage: int  # the index of the stage that it played


@dataclass(frozen=True, kw_only=True)
class Parameter:
    """An option that is tuned."""

    name: str
    default: float
    low: float
    high: float
    whole: bool


@dataclass(frozen=True, kw_only=True)
class Tuning:
    """What `arena tune` does before its match: it plays so many pairs, or for so many seconds."""

    parameters: tuple[Parameter, ...]
    pairs: int | None = None
    seconds: float | None = None


@dataclass(frozen=True, kw_only=True)
class Manifest:
    name: str
    created: str  # ISO 8601, in UTC
    arena_version: str
    seed: int
    settings: Settings
    variants: tuple[Variant, ...]
    players: tuple[Player, ...]  # dropped ones too
    stages: tuple[Stage, ...]
    openings: dict[str, tuple[str, ...]] = field(default_factory=dict)  # move lists by variant
    command: tuple[str, ...] = ()  # the words that repeat the run, `arena` first
    later_nights: tuple[Night, ...] = ()
    left_out: dict[str, str] = field(default_factory=dict)  # why a league's bots could not start
    same_code: bool = False  # the two bots of a gate, which therefore plays no game
    tuning: Tuning | None = None

    @property
    def is_tuning(self) -> bool:
        """Whether the values are still being tuned. The tuned bot enters when they are known."""
        return self.tuning is not None and len(self.players) == 1

    @property
    def nights(self) -> tuple[Night, ...]:
        return (Night(started=self.created, logged=0, stage=0), *self.later_nights)

    @property
    def active(self) -> list[Player]:
        """The players that have not been dropped."""
        labels = set(self.stages[-1].players)
        return [player for player in self.players if player.label in labels]

    def since(self, player: Player) -> tuple[str, int]:
        """When its files were taken, and in which stage. Of two versions, the greater is newer."""
        if player.taken:
            return player.taken, 0
        stage = next((at for at, one in enumerate(self.stages) if player.label in one.players), 0)
        return max(night.started for night in self.nights if night.stage <= stage), stage

    def pairings(self, stage: Stage) -> Iterator[tuple[Player, Player]]:
        """Who meets whom in a round robin. The first of each is White in odd rounds."""
        labels, champions = set(stage.players), self.settings.gauntlet
        players = [player for player in self.players if player.label in labels]
        players.sort(key=lambda player: (player.name, player.version))
        for one, other in itertools.combinations(players, 2):
            if not champions or one.label in champions or other.label in champions:
                yield one, other

    @property
    def is_open_ended(self) -> bool:
        """Whether it is a league with no last round, which plays for as long as a budget lasts."""
        return self.settings.adaptive and self.stages[-1].rounds is None

    @property
    def highest_id(self) -> int:
        """No game of the tournament has a higher id."""
        if self.settings.adaptive:
            return MAX_GAMES
        games = (math.comb(len(stage.players), 2) * stage.games for stage in self.stages)
        return len(self.variants) * sum(games)

    @property
    def format(self) -> int:
        """The lowest format that holds the tournament."""
        settings = self.settings
        set_up = any("|" in opening for book in self.openings.values() for opening in book)
        needed = [
            item.metadata.get("format", 1)
            for item in fields(settings)
            if getattr(settings, item.name) != item.default
        ]
        keys = {key for variant in self.variants for key in optional_keys(variant)}
        needed += [3] * bool(keys - {"remove_from_mills"})
        needed += [3] * (self.is_tuning or any(player.build for player in self.players))
        return max([2 if set_up or len(settings.gauntlet) > 1 else 1, *needed])

    @property
    def has_person(self) -> bool:
        """Whether the folder holds a game of `arena play`, and no tournament."""
        return any(player.kind == "person" for player in self.players)


def write_manifest(folder: Path, manifest: Manifest) -> None:
    data: dict[str, Any] = {"format": manifest.format}
    data |= {item.name: getattr(manifest, item.name) for item in fields(manifest)}
    settings = asdict(manifest.settings)
    data["settings"] = settings.pop("time") | settings
    if len(gauntlet := manifest.settings.gauntlet) < 2:  # format 1 has a label or null there
        data["settings"]["gauntlet"] = next(iter(gauntlet), None)
    text = json.dumps(data, indent=1, default=_encode)
    write_atomically(folder / MANIFEST_FILE, text.encode() + b"\n")


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST_FILE
    try:
        data = json.loads(path.read_bytes())
        version = data.get("format") if isinstance(data, dict) else None
        if type(version) is not int or version < 1:
            raise ValueError('"format" is missing')
        if version > FORMAT:
            raise ArenaError(
                f'the tournament "{folder.name}" has format {version}, and this release of '
                f"mill-arena reads up to format {FORMAT}; upgrade mill-arena to open it"
            )
        manifest = _decode(data)
        _check_plan(manifest)
    except FileNotFoundError:
        raise ArenaError(f"{folder} is no tournament: it has no {MANIFEST_FILE}") from None
    except (ValueError, OverflowError, RecursionError) as error:
        raise ArenaError(f"{path} is damaged: {error}") from None
    return manifest


def _check_plan(manifest: Manifest) -> None:
    labels = [player.label for player in manifest.players]
    variants = [variant.name for variant in manifest.variants]
    for key, names in (("players", labels), ("variants", variants)):
        if not names or len(set(names)) < len(names):
            raise ValueError(f'"{key}" is empty, or holds a name twice')
    if not manifest.stages:
        raise ValueError('"stages" is empty')
    for stage in manifest.stages:
        if not 0 < stage.games < _MOST_GAMES:
            raise ValueError(f'"stages.games" cannot be {shorten(str(stage.games))}')
        if stage.rounds is not None and not 0 < stage.rounds <= MAX_GAMES:
            raise ValueError(f'"stages.rounds" cannot be {shorten(str(stage.rounds))}')
        for stranger in set(stage.players).difference(labels):
            raise ValueError(f'"stages" names "{shorten(stranger)}", who is not in "players"')
    if (tuning := manifest.tuning) and not (
        (tuning.pairs or tuning.seconds)
        and tuning.parameters
        and all(one.low <= one.default <= one.high != one.low for one in tuning.parameters)
    ):
        raise ValueError('"tuning" has no length, or no parameters with their ranges')
    for before, night in itertools.pairwise(manifest.nights):
        if night.logged < before.logged or not before.stage <= night.stage < len(manifest.stages):
            raise ValueError('"later_nights" is out of order, or names a stage that is not there')


def _encode(value: Any) -> Any:
    return value.to_dict() if isinstance(value, Variant) else asdict(value)


def _decode(data: dict[str, Any]) -> Manifest:
    """Undoes `write_manifest`. A mismatch raises a ValueError that names its key."""
    if isinstance(settings := data.get("settings"), dict):
        if not isinstance(gauntlet := settings.get("gauntlet"), list):
            settings["gauntlet"] = [] if gauntlet is None else [gauntlet]
        settings["time"] = dict(settings)
    rules = checks.converted(data.get("variants"), list[dict[str, Any]], "variants")
    manifest = checks.converted(data | {"variants": []}, Manifest)
    return replace(manifest, variants=tuple(map(Variant.from_dict, rules)))
