"""What a user asks for, checked once."""

import math
import os
import re
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from typing import Any

from arena import system
from arena.players.names import AnyBot, BotObject, is_object
from arena.records.adjudication import USUAL_TURNS, read_rules
from arena.records.manifest import (
    ADAPTIVE,
    CUPS,
    FLAGS,
    MAX_GAMES,
    PAIRINGS,
    ROUND_ROBIN,
    SWISS,
    Flag,
    Manifest,
    Settings,
    as_flag,
)
from arena.records.time_control import TimeControl
from arena.records.tournament import Variants
from arena.tournament.contest import Contest, read_contest
from mill_common import checks
from mill_common.checks import PathLike, Texts
from mill_common.errors import ArenaError, UsageError
from mill_common.words import escape_controls, plural, shorten
from mill_engine.variant import Variant

_UNITS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}
_PART = r"([0-9]+(?:\.[0-9]+)?) *(d(?:ays?)?|h(?:ours?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?) *"
_LONGEST = 365 * _UNITS["d"]

# What is kept back for ending the bots and for the standings. With the report, it is half at most.
_RESERVE_SECONDS = 5.0
_RESERVE_SHARE = 0.02  # for a machine that is slow, or busy
_RESERVE_PER_BOT = 0.1
_RESERVE_PER_GAME = 1e-5
_REPORT_SECONDS = 15.0
_REPORT_PER_GAME = 0.02  # that it embeds: it replays it, and grades it if there are tables
_MOST_EMBEDDED_GAMES = 15_000
GAMES = 20
MATCH_GAMES = 200
MOST_MATCH_GAMES = 10_000  # with a sequential test
MARGIN = 20  # the Elo that a gate lets a bot lose
ROUNDS = 20  # of adaptive pairing without a budget
OPENING_TURNS = 4  # of a match, and of any pairing in rounds
MOST_CUP_GAMES = 10_000  # in one match
_INHERITED = ("time", "start_time", "memory_mb", "sandbox", "forbidden")  # through --from

Bots = AnyBot | Iterable[AnyBot]
Warn = Callable[[str], None]


class Budget:
    """It runs from the moment that it is made."""

    def __init__(self, given: object) -> None:
        self.seconds = _seconds(given)
        if not 1 <= self.seconds <= _LONGEST:
            raise UsageError(
                "--budget takes a time from a second to a year, such as 90s, 45m, 2h or 1h30m, "
                f'not "{shorten(str(given))}"'
            )
        self._ends = time.monotonic() + self.seconds

    def __str__(self) -> str:
        """As `--budget` takes it."""
        unit = next((unit for unit, size in _UNITS.items() if self.seconds % size == 0), "s")
        return f"{self.seconds / _UNITS[unit]:.10g}{unit}"

    def left_to_play(self, bots: int, games: int, report: bool) -> float:
        """The seconds that may still go to games, in a tournament that has grown to this size."""
        reserve = _RESERVE_SECONDS + _RESERVE_PER_BOT * bots + _RESERVE_PER_GAME * games
        if report:
            reserve += _REPORT_SECONDS + _REPORT_PER_GAME * min(games, _MOST_EMBEDDED_GAMES)
        reserve += _RESERVE_SHARE * self.seconds
        return self._ends - time.monotonic() - min(reserve, self.seconds / 2)


def _seconds(given: object) -> float:
    """NaN for what is no time. Text needs its unit, since `2` could mean hours."""
    if isinstance(given, timedelta):
        return given.total_seconds()
    if checks.is_number(given):
        with suppress(OverflowError):
            return float(given)
    text = given.strip().lower() if isinstance(given, str) else ""
    if not re.fullmatch(f"(?:{_PART})+", text):
        return math.nan
    return sum(float(number) * _UNITS[unit[0]] for number, unit in re.findall(_PART, text))


@dataclass(frozen=True, kw_only=True)
class Execution:
    """Where and for how long games are played, which has no bearing on how they go."""

    workspace: Path = Path()
    workers: int | None = None
    cluster: str | None = None
    budget: Budget | str | float | timedelta | None = None  # it runs from now
    report: bool = False  # whether one is to be written within the budget

    def __post_init__(self) -> None:
        if not isinstance(self.budget, Budget | None):
            object.__setattr__(self, "budget", Budget(self.budget))
        if self.workers is not None:
            checks.whole("--workers", self.workers, 1, checks.MAX_WORKERS)
        if not isinstance(self.cluster, str | None):
            raise UsageError(f"--cluster takes an address, not {checks.shown(self.cluster)}")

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

    `flags` are the keywords of `manifest.FLAGS`, such as `opening_turns`. A `contest` gives those
    of its rules that no other keyword does.
    """

    def __init__(
        self,
        *,
        bots: Bots | None = None,
        variants: Variants | None = None,
        games: int | None = None,
        name: str | None = None,
        seed: int | None = None,
        move_time: float | str | None = None,
        clock: str | None = None,
        openings: PathLike | None = None,
        gauntlet: Bots | None = None,
        match: bool = False,
        sprt: Iterable[float] | None = None,
        check: bool = False,
        margin: float | None = None,
        pairing: str | None = None,
        rounds: int | None = None,
        contest: PathLike | None = None,
        from_: PathLike | None = None,
        top: int | None = None,
        adjudicate: bool | None = None,
        adjudicate_by: Texts | None = None,
        **flags: Any,
    ) -> None:
        self.contest = Contest() if contest is None else _read_contest(contest)
        limits = dict(self.contest.limits)
        rules = limits.pop("move_time", None), limits.pop("clock", None)
        move_time, clock = rules if move_time is None and clock is None else (move_time, clock)
        flags = limits | {key: value for key, value in flags.items() if value is not None}
        self.bots = bots_of("bots", bots)
        self.variants = [
            one if isinstance(one, Variant) else checks.text("variants", one)
            for one in checks.listed(variants) or self.contest.variants
        ]
        self.name = None if name is None else _read_name(checks.text("--name", name))
        self.seed = checks.seed("--seed", seed)
        self.openings = None if openings is None else checks.text("--openings", openings)
        self.gauntlet = bots_of("--gauntlet", gauntlet)
        values = dict(_read_flag(key, value) for key, value in flags.items())
        if contest is not None:
            values["forbidden"] = self.contest.forbidden
        if (move_time, clock) != (None, None):
            values["time"] = TimeControl.of(move_time, clock)
        self._given = {key for key, value in values.items() if value is not False}
        self.source = None if from_ is None else checks.text("--from", from_)
        self.top = None if top is None else checks.whole("--top", top, 2, MAX_GAMES)
        is_adjudicated = adjudicate is not None and checks.switch("adjudicate", adjudicate)
        self.usual_rules = USUAL_TURNS if is_adjudicated else {}
        self.named_rules = read_rules(adjudicate_by)
        pairing = checks.choice("--pairing", ROUND_ROBIN if pairing is None else pairing, PAIRINGS)
        adaptive, in_rounds = pairing == ADAPTIVE, pairing != ROUND_ROBIN
        values["cup"] = pairing if pairing in CUPS else ""
        check_length(pairing, games, rounds)
        has_book = self.openings or values.get("sharp_openings")
        if (match or in_rounds) and not has_book:
            values.setdefault("opening_turns", OPENING_TURNS)
        if in_rounds and (has_book or values["opening_turns"]):
            values["vary_openings"] = True
        check = checks.switch("check", check)
        bounds = _read_test(sprt, check, margin)
        self._settings = Settings(
            match=match, sprt=bounds, check=check, adaptive=adaptive, **values
        )
        usual = MOST_MATCH_GAMES if self._settings.sprt else MATCH_GAMES if match else GAMES
        self.games = 2 if adaptive else usual if games is None else even_games(games)
        self.rounds = None if rounds is None else checks.whole("--rounds", rounds, 1, MAX_GAMES)
        self._check_together(limits_memory="memory_mb" in values)

    @property
    def takes_registry(self) -> bool:
        """Whether it names no bot, and so plays all that are registered."""
        return not self.bots and self.source is None

    def following(self, earlier: Manifest) -> "TournamentOptions":
        """With that tournament's variants and limits, where no flag or contest gives others."""
        kept = {key: getattr(earlier.settings, key) for key in set(_INHERITED) - self._given}
        if self._settings.in_process:
            kept["sandbox"] = False
        request = copy(self)
        request.variants = self.variants or list(earlier.variants)
        request._settings = replace(self._settings, **kept)
        return request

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
        if settings.sharp_openings and (
            self.openings or settings.opening_turns or settings.balanced_openings
        ):
            raise UsageError(
                "--sharp-openings chooses the openings itself, so it takes no --openings, "
                "--opening-turns or --balanced-openings"
            )
        if self.top is not None and self.source is None:
            raise UsageError("--top takes the best bots of a tournament; name that with --from")
        if settings.cup and self.games > MOST_CUP_GAMES:
            raise UsageError(f"a {settings.cup} match has at most {MOST_CUP_GAMES:,} --games")
        if not (self.openings or settings.opening_turns or settings.sharp_openings):
            if settings.balanced_openings:
                raise UsageError(
                    "--balanced-openings filters --opening-turns or --openings; give one"
                )
            if settings.vary_openings:
                raise UsageError("--vary-openings varies --opening-turns or --openings; give one")
        if settings.match and (len(self.bots) != 2 or self.gauntlet or self.source):
            raise UsageError("a match has two bots, and no gauntlet")
        if settings.in_rounds and (settings.match or self.gauntlet):
            raise UsageError(
                f"--pairing {settings.pairing} picks the pairings, so it takes no gauntlet or match"
            )
        if settings.sprt and not settings.match:
            flag = "--check" if settings.check else "--sprt"
            raise UsageError(f"{flag} stops a match; a round robin has no such test")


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
        self.drop = checks.texts("--drop", drop)
        self.games = None if games is None else even_games(games)
        self.rounds = None if rounds is None else checks.whole("--rounds", rounds, 1, MAX_GAMES)
        self.sync = checks.switch("sync", sync)


def check_length(pairing: str, games: int | None, rounds: int | None) -> None:
    """Refuses the measure of length that belongs to another kind of pairing."""
    if pairing == ADAPTIVE and games is not None:
        raise UsageError("adaptive pairing has no --games per pairing; give --rounds or --budget")
    if pairing not in (ADAPTIVE, SWISS) and rounds is not None:
        raise UsageError(
            f"--rounds goes with --pairing adaptive or swiss; a {pairing.replace('-', ' ')} has "
            "--games"
        )


def even_games(games: object) -> int:
    if not checks.is_whole(games) or not 2 <= games <= MAX_GAMES or games % 2:
        raise UsageError(
            f"--games must be an even number from 2 to {MAX_GAMES:,}, not {checks.shown(games)}: "
            "games come in pairs with the colours swapped"
        )
    return int(games)


def bots_of(what: str, given: object) -> list[str | BotObject]:
    """None, one or several bots as a list: functions, classes and objects, and else strings."""
    listed = [given] if is_object(given) else checks.listed(given)
    return [one if is_object(one) else checks.text(what, one) for one in listed]


def _read_contest(given: PathLike) -> Contest:
    """Its limits are checked as the flags are, but in the file's name."""
    path = Path(checks.text("--contest", given))
    contest = read_contest(path)
    try:
        TournamentOptions(**contest.limits)
    except ArenaError as error:
        cause = re.sub(r"--([a-z-]+)", lambda flag: flag[1].replace("-", "_"), str(error))
        raise UsageError(f"{path}: {cause}") from None
    return contest


def _read_flag(keyword: str, value: object) -> tuple[str, Any]:
    """The field of Settings that the keyword stands for, and its checked value."""
    item = FLAGS[keyword]
    flag: Flag = item.metadata["flag"]
    if item.type is bool:
        return item.name, checks.switch(keyword, value)
    if item.type is int:
        return item.name, checks.whole(as_flag(keyword), value, *flag.within)
    return item.name, checks.number(as_flag(keyword), value, *flag.within, flag.metavar.lower())


def _read_test(sprt: object, check: bool, margin: object) -> tuple[float, ...]:
    """The bounds of a sequential test, or none."""
    bounds = checks.listed(sprt)
    if check and bounds:
        raise UsageError("--check is a sequential test already; give it a --margin, and no --sprt")
    if check:
        return -checks.number("--margin", MARGIN if margin is None else margin, 1, 1000, "Elo"), 0.0
    if margin is not None:
        raise UsageError("--margin goes only with --check")
    is_pair = len(bounds) == 2 and all(checks.is_number(elo) and abs(elo) <= 1000 for elo in bounds)
    if bounds and not (is_pair and bounds[0] < bounds[1]):
        raise UsageError("--sprt takes the lower Elo bound first, both from -1000 to 1000")
    return tuple(map(float, bounds))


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
