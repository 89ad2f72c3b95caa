"""What a user asks for, checked once."""

import inspect
import math
import os
import re
import secrets
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from datetime import timedelta
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from arena import system
from arena.players.entry.objects import AnyBot, BotObject, is_object
from arena.records.manifest import FLAGS, MAX_GAMES, SECONDS, Settings
from arena.tournament.budget import Budget
from mill_common.errors import UsageError
from mill_common.words import did_you_mean, escape_controls, plural, shorten
from mill_engine.variant import Variant

GAMES = 20
MATCH_GAMES = 200
MOST_MATCH_GAMES = 10_000  # with a sequential test
ROUNDS = 20  # of adaptive pairing without a budget
OPENING_TURNS = 4  # of a match, and of adaptive pairing
PAIRINGS = ("round-robin", "adaptive")
MAX_WORKERS = 1024

Text = str | os.PathLike[str]
Texts = Text | Iterable[Text]
Bots = AnyBot | Iterable[AnyBot]
Warn = Callable[[str], None]


@dataclass(frozen=True, kw_only=True)
class Execution:
    """Where and for how long games are played, which has no bearing on how they go."""

    workspace: Path = field(default_factory=Path)
    workers: int | None = None
    cluster: str | None = None
    budget: Budget | str | float | timedelta | None = None  # it runs from now

    def __post_init__(self) -> None:
        object.__setattr__(self, "workspace", Path(text("workspace", self.workspace)))
        if not isinstance(self.budget, Budget | None):
            object.__setattr__(self, "budget", Budget(self.budget))
        if self.workers is not None:
            whole("--workers", self.workers, 1, MAX_WORKERS)
        if not isinstance(self.cluster, str | None):
            raise UsageError(f"--cluster takes an address, not {_shown(self.cluster)}")

    @property
    def time_limit(self) -> Budget | None:
        return self.budget if isinstance(self.budget, Budget) else None

    @property
    def worker_count(self) -> int:
        return int(self.workers or system.usable_cores())

    def warnings(self) -> list[str]:
        if self.cluster is not None:
            return ["--workers has no say on a cluster, which has its own"] * bool(self.workers)
        if self.worker_count <= system.usable_cores():
            return []
        return [
            f"{self.worker_count} workers share {plural(system.usable_cores(), 'core')}, so bots "
            "get less thinking done in their time"
        ]

    @property
    def private(self) -> tuple[Path, ...]:
        """What a sandbox must hide."""
        return (self.workspace.resolve(),)


class TournamentOptions:
    """A new tournament, in the words of `arena run`. None stands for a setting's default.

    `flags` are the keywords of `manifest.FLAGS`, such as `move_time`.
    """

    def __init__(
        self,
        *,
        bots: Bots | None = None,
        variants: Texts | Variant | Iterable[Text | Variant] | None = None,
        games: int | None = None,
        name: str | None = None,
        seed: int | None = None,
        clock: str | None = None,
        openings: Text | None = None,
        gauntlet: Bots | None = None,
        match: bool = False,
        sprt: Iterable[float] | None = None,
        pairing: str | None = None,
        rounds: int | None = None,
        **flags: Any,
    ) -> None:
        self.bots = bots_of("bots", bots)
        self.variants = [
            one if isinstance(one, Variant) else text("variants", one) for one in _listed(variants)
        ]
        self.name = None if name is None else _read_name(text("--name", name))
        self.seed = None if seed is None else whole("--seed", seed, 0, 2**64 - 1)
        self.openings = None if openings is None else text("--openings", openings)
        self.gauntlet = bots_of("--gauntlet", gauntlet)
        values = dict(_read_flag(*item) for item in flags.items())
        values = {key: value for key, value in values.items() if value is not None}
        if clock is not None:
            values["clock_base"], values["clock_increment"] = _read_clock(clock)
            values.setdefault("move_time", None)
        if pairing is not None and not (isinstance(pairing, str) and pairing in PAIRINGS):
            raise UsageError(f"--pairing is {' or '.join(PAIRINGS)}, not {_shown(pairing)}")
        adaptive = pairing == "adaptive"
        check_length(adaptive, games, rounds)
        if (match or adaptive) and not self.openings:
            values.setdefault("opening_turns", OPENING_TURNS)
        if adaptive and (self.openings or values["opening_turns"]):
            values["vary_openings"] = True
        self._settings = Settings(match=match, sprt=_read_sprt(sprt), adaptive=adaptive, **values)
        usual = MOST_MATCH_GAMES if self._settings.sprt else MATCH_GAMES if match else GAMES
        self.games = 2 if adaptive else usual if games is None else even_games(games)
        self.rounds = None if rounds is None else whole("--rounds", rounds, 1, MAX_GAMES)
        self._check_together(limits_memory="memory_mb" in values)

    def settings(self, gauntlet: Iterable[str] = ()) -> Settings:
        """`gauntlet` has the labels that its bots were given."""
        return replace(self._settings, gauntlet=tuple(gauntlet))

    def _check_together(self, limits_memory: bool) -> None:
        settings = self._settings
        if settings.in_process and (settings.sandbox or limits_memory):
            flag = "--sandbox" if settings.sandbox else "--memory"
            raise UsageError(f"{flag} needs each bot in its own process; leave out --in-process")
        if self.openings and settings.opening_turns:
            raise UsageError("--openings and --opening-turns do not go together; choose one")
        if not (self.openings or settings.opening_turns):
            if settings.balanced_openings:
                raise UsageError(
                    "--balanced-openings filters --opening-turns or --openings; give one"
                )
            if settings.vary_openings:
                raise UsageError("--vary-openings varies --opening-turns or --openings; give one")
        if settings.match and (len(self.bots) != 2 or self.gauntlet):
            raise UsageError("a match has two bots, and no gauntlet")
        if settings.adaptive and (settings.match or self.gauntlet):
            raise UsageError(
                "--pairing adaptive picks the pairings, so it takes no gauntlet or match"
            )
        if settings.sprt and not settings.match:
            raise UsageError("--sprt stops a match; a round robin has no such test")


class Change:
    """What `arena resume` is to do besides playing the missing games, in that command's words."""

    def __init__(
        self,
        *,
        add: Bots | None = None,
        drop: Texts | None = None,
        games: int | None = None,
        rounds: int | None = None,
        sync: bool = False,
    ) -> None:
        self.add = bots_of("--add", add)
        self.drop = texts("--drop", drop)
        self.games = None if games is None else even_games(games)
        self.rounds = None if rounds is None else whole("--rounds", rounds, 1, MAX_GAMES)
        self.sync = switch("sync", sync)


def check_length(adaptive: bool, games: int | None, rounds: int | None) -> None:
    """Refuses the measure of length that belongs to the other kind of pairing."""
    if adaptive and games is not None:
        raise UsageError("adaptive pairing has no --games per pairing; give --rounds or --budget")
    if not adaptive and rounds is not None:
        raise UsageError("--rounds goes with --pairing adaptive; a round robin has --games")


def draw_seed() -> int:
    return secrets.randbelow(10**9)


def spelled(keyword: str) -> str:
    """A keyword as the command line has it."""
    return "--" + keyword.replace("_", "-")


def even_games(games: object) -> int:
    if not isinstance(games, Integral) or not 2 <= int(games) <= MAX_GAMES or int(games) % 2:
        raise UsageError(
            f"--games must be an even number from 2 to {MAX_GAMES:,}, not {_shown(games)}: "
            "games come in pairs with the colours swapped"
        )
    return int(games)


def whole(flag: str, value: object, low: float, high: float) -> int:
    """A whole number in the range as Python's own, though it come out of an array."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise UsageError(
            f"{flag} must be a whole number from {low:,} to {high:,}, not {_shown(value)}"
        )
    return int(value)


def switch(keyword: str, value: object) -> bool:
    if not isinstance(value, Hashable) or value not in (True, False):
        raise UsageError(f"{keyword} must be True or False, not {_shown(value)}")
    return bool(value)


def text(what: str, value: object) -> str:
    """A string or a path as a string."""
    found = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(found, str) or "\0" in found:
        raise UsageError(f"{what} takes a name or a path, not {_shown(value)}")
    return str(found)


def texts(what: str, given: object) -> list[str]:
    """None, one or several strings or paths as a list."""
    return [text(what, item) for item in _listed(given)]


def bots_of(what: str, given: object) -> list[str | BotObject]:
    """None, one or several bots as a list: functions, classes and objects, and else strings."""
    listed = [given] if is_object(given) else _listed(given)
    return [one if is_object(one) else text(what, one) for one in listed]


def _listed(given: object) -> list[Any]:
    if isinstance(given, Iterable) and not isinstance(given, str | bytes):
        return list(given)
    return [] if given is None else [given]


def _shown(value: object) -> str:
    return shorten(str(value) if isinstance(value, Real) else repr(value))


def _is_number(value: Any, low: float, high: float) -> bool:
    is_real = isinstance(value, Real) and not isinstance(value, bool)
    return is_real and bool(low <= value <= high)


def _read_flag(keyword: str, value: Any) -> tuple[str, Any]:
    """The field of Settings that the keyword stands for, and its checked value."""
    if keyword not in FLAGS:
        known = [*FLAGS, *inspect.signature(TournamentOptions).parameters, "workers", "cluster"]
        raise UsageError(f'no setting named "{shorten(keyword)}"{did_you_mean(keyword, known)}')
    item, flag = FLAGS[keyword], spelled(keyword)
    low, high = item.metadata["flag"].within
    if value is None:
        return item.name, None
    if item.type is int:
        return item.name, whole(flag, value, low, high)
    if item.type is bool:
        return item.name, switch(keyword, value)
    if not _is_number(value, low, high):
        unit = item.metadata["flag"].metavar.lower()
        raise UsageError(f"{flag} must be from {low:,} to {high:,} {unit}, not {_shown(value)}")
    return item.name, float(value)


def _read_sprt(given: object) -> tuple[float, ...]:
    bounds = _listed(given)
    is_pair = len(bounds) == 2 and all(_is_number(elo, -1000, 1000) for elo in bounds)
    if bounds and not (is_pair and bounds[0] < bounds[1]):
        raise UsageError("--sprt takes the lower Elo bound first, both from -1000 to 1000")
    return tuple(map(float, bounds))


def _read_clock(clock: str) -> tuple[float, float]:
    base_text, plus, increment_text = str(clock).partition("+")
    try:
        base, increment = float(base_text), float(increment_text) if plus else 0.0
    except ValueError:
        base = increment = math.nan
    if not (SECONDS[0] <= base <= SECONDS[1] and 0 <= increment <= SECONDS[1]):
        raise UsageError(f'--clock takes seconds as BASE+INC, such as 10+0.1, not "{clock}"')
    return base, increment


def _read_name(name: str) -> str:
    if re.search(r"[/\\]", name) or name in (os.curdir, os.pardir):
        problem = "it is a path, and a tournament always goes into results/"
    elif name.isdigit():
        problem = "a bare number would be taken for a game's"
    elif not name or len(name.encode(errors="replace")) > 100:
        problem = "a name has 1 to 100 bytes"
    elif name != escape_controls(name).strip() or name[0] in ".-" or re.search("[:@]", name):
        problem = "a name has no : or @, no control characters, and starts with neither - nor ."
    elif not (problem := system.name_fault(name)):
        return name
    raise UsageError(f'"{shorten(name)}" cannot name a tournament: {problem}')
