"""Tries out bots, each against a built-in one. Nothing is stored."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from arena.players.entrants import Entrant, bundles
from arena.players.gathering import ENTRY
from arena.players.inspection import find_pitfalls
from arena.players.intake.downloads import is_download
from arena.players.intake.submissions import read_submissions
from arena.players.process.building import build_folder
from arena.players.process.working_copy import written_files
from arena.players.registry import read_registry
from arena.players.seat import TIME
from arena.players.seats.roster import check_can_play
from arena.players.starters import DESCRIPTION
from arena.records.game import DRAW, Game, loser_of, name_of
from arena.records.manifest import Manifest, Player, as_flag
from arena.records.schedule import Schedule
from arena.records.syntax import parse_notes
from arena.tournament.bots.class_intake import AddOptions, take_in
from arena.tournament.plan import Plan, plan_tournament
from arena.tournament.preflight import find_failures
from arena.tournament.referee import GamesJob, Printed
from arena.tournament.request import Execution, TournamentOptions, Warn
from arena.workers.pool import run_job
from mill_common.errors import ArenaError, UsageError
from mill_common.files import exists
from mill_engine.color import Color
from mill_engine.endings import FORFEITS

GAMES = 4  # on each variant


@dataclass
class Trial:
    """All from the side of the bot that was tried. With an `error`, it has played nothing."""

    name: str
    manifest: Manifest | None = None
    commands: Sequence[tuple[str, ...]] = ()  # they play the same games, and store them
    error: ArenaError | None = None
    warnings: list[str] = field(default_factory=list)
    games: list[Game] = field(default_factory=list)
    printed: list[Printed] = field(default_factory=list)

    @property
    def forfeits(self) -> list[Printed]:
        return [printed for printed in self.printed if printed.forfeit]

    @property
    def is_sound(self) -> bool:
        return not (self.error or self.forfeits)

    def slowest(self) -> float:
        """The seconds of its longest turn."""
        times = [0.0]
        for game in self.games:
            color = Color.WHITE if game.white == self.name else Color.BLACK
            turns = zip(game.positions(), game.turn_comments, strict=False)
            own = [
                float(parse_notes(text)[TIME]) for at, text in turns if at.turn is color and text
            ]
            times += own
            if game.termination in FORFEITS and self._lost(game):  # that turn has no note
                total = game.white_time if color is Color.WHITE else game.black_time
                times.append((total or 0.0) - sum(own))
        return max(times)

    def rows(self) -> list[dict[str, object]]:
        """One for each variant, or a single one for a bot that has played nothing."""
        rows = []
        for variant in dict.fromkeys(game.variant.name for game in self.games) or [None]:
            games = [game for game in self.games if game.variant.name == variant]
            problems = (one.forfeit for one in self.forfeits if self.games[one.game - 1] in games)
            problem = str(self.error).partition("\n")[0] if self.error else next(problems, "")
            more = {"bot": self.name, "problem": problem, "warnings": "; ".join(self.warnings)}
            rows.append({"variant": variant, **self.counts(games), **more})
        return rows

    def counts(self, games: Sequence[Game]) -> dict[str, object]:
        lost = [game for game in games if self._lost(game)]
        draws = sum(game.result == DRAW for game in games)
        return {
            "games": len(games),
            "wins": len(games) - draws - len(lost),
            "draws": draws,
            "losses": len(lost),
            "forfeits": sum(game.termination in FORFEITS for game in lost),
        }

    def _lost(self, game: Game) -> bool:
        return (loser := loser_of(game)) is not None and name_of(game, loser) == self.name


def opponent_of(bot: str) -> str:
    return "greedy" if bot.lower() == "random" else "random"


def check_bots(
    bots: Sequence[str],
    execution: Execution,
    warn: Warn,
    progress: Callable[[int, int], None] = lambda _done, _total: None,
    **options: Any,
) -> list[Trial]:
    """With no `bots`, all that are registered. `options` are those of TournamentOptions.

    A single bot that cannot be found is an error. One of many is a Trial with an `error`.
    """
    specs = list(dict.fromkeys(bots or read_registry(execution.workspace)))
    if not specs:
        raise UsageError("name a BOT to check, or register some with `arena bot add`")
    options = {"games": GAMES, "seed": 0} | options | {"record_turns": True}
    # What is wrong with the options is no bot's fault.
    usual = _plan("greedy", options, execution, warn).manifest
    trials: list[Trial] = []
    plans: dict[int, Plan] = {}
    with ExitStack() as stack:
        for spec in specs:
            try:
                for trial, plan in _plans(spec, options, usual, execution, stack, warn):
                    plans |= {len(trials): plan} if plan else {}
                    trials.append(trial)
            except (ArenaError, OSError) as error:
                if len(specs) == 1:
                    raise
                trials.append(Trial(spec, error=ArenaError(f"{spec}: {error}")))
        _try_out(trials, plans, usual, execution, progress)
    return trials


def _plans(
    spec: str,
    options: dict[str, Any],
    usual: Manifest,
    execution: Execution,
    stack: ExitStack,
    warn: Warn,
) -> Iterator[tuple[Trial, Plan | None]]:
    """Of a bot, or of all those in a file that is handed in.

    Such a file is added to a workspace that ends with the stack, just as the teacher adds it.
    """
    path, before = execution.workspace / spec, []
    found: list[tuple[str, str, Sequence[str]]] = [(spec, "", ())]  # name, problem and remarks
    if spec not in read_registry(execution.workspace) and exists(path) and _is_handed_in(path):
        home = Path(stack.enter_context(TemporaryDirectory(prefix="mill-arena-")))
        execution, before = replace(execution, workspace=home), [("arena", "bot", "add", spec)]
        given = AddOptions(
            paths=[spec], settings=usual.settings, contest=TournamentOptions(**options).contest
        )
        added = take_in([str(path.absolute())], given, execution, warn)
        problems = {one.bot: one.problem for one in read_submissions(home)}
        found = [(bot.name, problems[bot.name], bot.remarks) for bot in added.bots]
    for name, problem, remarks in found:
        if problem:
            yield Trial(name, error=ArenaError(f"{name}: {problem}")), None
            continue
        plan = _plan(name, options | {"variants": usual.variants}, execution, lambda _: None)
        check_can_play(plan.entrants[0].player, usual.variants)
        commands = [*before, _run_command(name, options)]
        yield Trial(plan.entrants[0].player.label, plan.manifest, commands, None, [*remarks]), plan


def _is_handed_in(path: Path) -> bool:
    """A folder that is no bot as it stands is taken as its zip would be."""
    is_bot = not path.is_dir() or any((path / name).exists() for name in (ENTRY, DESCRIPTION))
    return is_download(path) or not is_bot


def _try_out(
    trials: Sequence[Trial],
    plans: dict[int, Plan],
    usual: Manifest,
    execution: Execution,
    progress: Callable[[int, int], None],
) -> None:
    entrants = {at: plan.entrants[0] for at, plan in plans.items()}
    failures = find_failures(list(entrants.values()), usual.settings, usual.variants, execution)
    for number, at in enumerate(entrants):
        if number in failures:
            trials[at].error = ArenaError(failures[number].describe(trials[at].name))
    ready = {at: entrant for at, entrant in entrants.items() if not trials[at].error}
    written = _play([trials[at] for at in ready], list(ready.values()), execution, progress)
    for at, entrant in entrants.items():
        trials[at].warnings += entrant.warnings
        if entrant.player.kind != "builtin":
            own = written.get(entrant.player.version, ())
            trials[at].warnings += find_pitfalls(entrant.bundle, entrant.player.entry, own)


def _plan(spec: str, options: dict[str, Any], execution: Execution, warn: Warn) -> Plan:
    request = TournamentOptions(bots=(spec, opponent_of(spec)), **options)
    return plan_tournament(request, execution.workspace, warn)


def _run_command(spec: str, options: dict[str, Any]) -> tuple[str, ...]:
    words = ["arena", "run", spec, opponent_of(spec)]
    for keyword, given in options.items():
        flag = as_flag("variant" if keyword == "variants" else keyword)
        for value in given if isinstance(given, list | tuple) else [given]:
            if value is not None and value is not False and keyword != "record_turns":
                words += [flag] if value is True else [flag, str(value)]
    return tuple(words)


_Played = tuple[list[Game], list[Printed], set[str]]


@dataclass(frozen=True)
class _CheckJob:
    """Its numbers are those of the bots. Each plays all its games in one process."""

    manifests: tuple[Manifest, ...]
    private: tuple[Path, ...]

    @contextmanager
    def open(self, scratch: Path) -> Iterator[Callable[[range, float], tuple[int, _Played]]]:
        def work(chunk: range, _seconds: float) -> tuple[int, _Played]:
            manifest = self.manifests[chunk.start]
            ids = range(1, Schedule(manifest).planned + 1)
            with GamesJob(manifest, self.private, keep=True).open(scratch) as play:
                _, batch = play(ids, math.inf)
            return 1, (batch.games, batch.printed, _written(manifest.players[0], scratch))

        yield work


def _written(player: Player, scratch: Path) -> set[str]:
    written = set() if player.kind == "builtin" else written_files(scratch / player.version)
    return {name for name in written if not (build_folder(player) / name).exists()}


def _play(
    trials: Sequence[Trial],
    entrants: Sequence[Entrant],
    execution: Execution,
    progress: Callable[[int, int], None],
) -> dict[str, set[str]]:
    """Fills in the trials' games. Returns the files that each version has written."""
    job = _CheckJob(tuple(one.manifest for one in trials if one.manifest), execution.private)
    spans = [range(at, at + 1) for at in range(len(trials))]
    written = {}
    with closing(run_job(job, spans, execution.worker_count, bundles=bundles(entrants))) as run:
        for done, (numbers, (games, printed, files)) in enumerate(run, 1):
            trial = trials[numbers.start]
            trial.games, trial.printed = games, printed
            written[entrants[numbers.start].player.version] = files
            progress(done, len(trials))
    return written
