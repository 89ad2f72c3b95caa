"""`tournament.json`: all that is needed to play a tournament again, or to go on with it."""

import itertools
import json
import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from arena.records.adjudication import Adjudication
from arena.records.time_control import SECONDS, TimeControl
from mill_common import checks
from mill_common.errors import ArenaError
from mill_common.files import write_atomically
from mill_common.words import shorten
from mill_engine.variant import Variant, optional_keys

T = TypeVar("T")

FORMAT = 3  # the highest; a tournament is written in the lowest format that holds it
MANIFEST_FILE = "tournament.json"
LOG_FILE = "games.pgn"
SHORT_HASH = 7
MAX_GAMES = 10**9
ROUND_ROBIN, ADAPTIVE, KNOCKOUT, SWISS = PAIRINGS = ("round-robin", "adaptive", "knockout", "swiss")
CUPS = (KNOCKOUT, SWISS)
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
    time: TimeControl | None = None  # its own, which options after its name gave it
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


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How the games are played.

    A field with a Flag is thereby an option of `run` and `match`, a keyword in Python, checked,
    stored, and a part of the command that repeats the run.
    """

    time: TimeControl = _field(TimeControl())  # noqa: RUF009  # read it through `time_for`
    start_time: float = _field(
        30.0, Flag("The limit for a bot to load and get ready, off its clock.", "SECONDS", SECONDS)
    )
    opening_turns: int = _field(0, Flag("Start each pair with N random turns.", "N", (0, 200)))
    balanced_openings: bool = _field(False, Flag("Keep only openings that are known to be drawn."))
    sharp_openings: bool = _field(
        False, Flag("Start each pair from a level position in which skill decides."), 3
    )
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
    adjudication: Adjudication = _field(Adjudication(), None, 3)  # noqa: RUF009
    match: bool = False  # two players, whose games are logged in schedule order
    sprt: tuple[float, ...] = ()  # the two Elo bounds of a match's sequential test
    check: bool = False  # that test is a gate, whose lower bound is the margin
    adaptive: bool = _field(False, None, 2)  # paired round by round, and not all against all
    cup: str = _field("", None, 3)  # one of CUPS, whose players stand in the order of their seeds

    def time_for(self, player: Player) -> TimeControl:
        return player.time or self.time

    @property
    def in_rounds(self) -> bool:
        """Whether results decide who meets next, which `rounds.jsonl` then stores."""
        return self.adaptive or bool(self.cup)

    @property
    def is_fixed(self) -> bool:
        """Whether its bots can never change, as in a match or a cup."""
        return self.match or bool(self.cup)

    @property
    def pairing(self) -> str:
        """As `--pairing` has it."""
        return self.cup or (ADAPTIVE if self.adaptive else ROUND_ROBIN)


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
    rounds: int | None = None  # of a Swiss or of adaptive pairing, where None is for no end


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
    def has_own_book(self) -> bool:
        """Whether its openings came from a file, and not from its seed."""
        settings = self.settings
        return bool(self.openings) and not (settings.opening_turns or settings.sharp_openings)

    @property
    def highest_id(self) -> int:
        """No game of the tournament has a higher id."""
        if self.settings.in_rounds:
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
        needed += [3] * (self.is_tuning or any(one.build or one.time for one in self.players))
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
    cup, first = manifest.settings.cup, manifest.stages[0]
    if cup and (
        cup not in CUPS or len(manifest.stages) > 1 or bool(first.rounds) != (cup == SWISS)
    ):
        raise ValueError(f'"settings.cup" cannot be "{shorten(cup)}" with these "stages"')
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
