"""How many games a run would play, and how long they could take. Writes nothing, starts no bot."""

import math
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from arena.records.log.reader import IdSet
from arena.records.log.writer import logged_ids
from arena.records.manifest import Manifest
from arena.records.tournament import find_tournament
from arena.tournament.plan import Plan
from arena.tournament.preflight import Preflight
from arena.tournament.request import Change, Execution, TournamentOptions, Warn
from arena.tournament.session import matchmaker_for, plan_new, plan_rest
from mill_common.words import describe_duration, plural
from mill_engine.position import Position
from mill_engine.rules import MAX_QUIET
from mill_engine.search.policy import Duel, Policy
from mill_engine.variant import Variant

_SAMPLE_GAMES = 100


@dataclass(frozen=True)
class RunForecast:
    """Times are for bots that use all of theirs, on `workers` cores."""

    bots: int
    games: int  # of one round, for a league that plays until its budget is spent
    per_round: bool
    at_most: bool  # whether a test, a newcomer's rating or a decided match may spare some
    workers: int
    turns: int  # of a game between random players
    seconds: float  # if the games are that long
    seconds_at_worst: float  # if they are as long as the rules allow
    budget: float | None
    notes: tuple[str, ...]

    def row(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "notes"}

    def sentences(self) -> list[str]:
        games = f"{'at most ' * self.at_most}{plural(self.games, 'game')}"
        size = f"{self.bots:,} bots would play {games}{' a round' * self.per_round}."
        if not self.games:
            return [*self.notes, "There is no game to play."]
        times = (
            f"If every bot used all its time, {'a round' if self.per_round else 'that'} would take "
            f"{describe_duration(self.seconds)} on {plural(self.workers, 'worker')}, in games of "
            f"{self.turns} turns, as random players make them. At worst, with every game as long "
            f"as the rules allow, it is {describe_duration(self.seconds_at_worst)}."
        )
        return [*self.notes, size, times, *self._about_budget()]

    def _about_budget(self) -> list[str]:
        if self.budget is None:
            return []
        budget, share = describe_duration(self.budget), self.budget / self.seconds
        if not self.per_round and share >= 1:
            return [f"It would end within {budget} in any case."]
        fits = plural(int(share * self.games), "game")
        if self.per_round and share >= 1:
            fits = plural(int(share), "round")
        return [
            f"It would stop within {budget}, after about {fits} if every bot used all its time, "
            "and after more with quicker bots."
        ]


def forecast_new(request: TournamentOptions, execution: Execution, warn: Warn) -> RunForecast:
    plan = plan_new(request, execution, Preflight(execution, warn, dry=True))
    return _forecast(plan, IdSet(), execution)


def forecast_rest(
    source: str | Path | None, change: Change, execution: Execution, warn: Warn
) -> RunForecast:
    old = find_tournament(source, execution.workspace)
    plan = plan_rest(old, change, execution, Preflight(execution, warn, dry=True))
    return _forecast(plan, logged_ids(old.folder, old.manifest), execution)


def longest_game(variant: Variant) -> int:
    """No game has more turns: each placement and each removal can start a quiet stretch."""
    stretch = variant.quiet_limit or MAX_QUIET
    placements = 2 * variant.pieces
    removals = 2 * variant.pieces if variant.mill == "remove" else 0
    return placements + stretch * (1 + removals + placements * variant.slide_while_placing)


def _forecast(plan: Plan, logged: IdSet, execution: Execution) -> RunForecast:
    manifest, budget = plan.manifest, execution.time_limit
    settings, bots = manifest.settings, len(manifest.active)
    sure, extra = matchmaker_for(plan, logged).games_left()
    per_round = bool(budget) and manifest.is_open_ended
    in_round = bots // 2 * 2 * len(manifest.variants)
    games = in_round if per_round else sure + extra
    if settings.sprt and logged and _is_decided(plan.folder):
        games = 0
    workers = execution.worker_count
    if settings.adaptive:  # a round waits for the last game of the one before
        rounds, rest = divmod(games, in_round)
        in_a_row = rounds * math.ceil(in_round / workers) + math.ceil(rest / workers)
    else:
        in_a_row = math.ceil(games / workers)
    usual = [_usual_turns(manifest, variant) for variant in manifest.variants]
    longest = map(longest_game, manifest.variants)
    return RunForecast(
        bots=bots,
        games=games,
        per_round=per_round,
        at_most=bool(games and (settings.sprt or extra)) and not per_round,
        workers=workers,
        turns=round(fmean(usual)),
        seconds=in_a_row * fmean(_thinking(manifest, turns) for turns in usual),
        seconds_at_worst=in_a_row * fmean(_thinking(manifest, turns) for turns in longest),
        budget=budget.seconds if budget else None,
        notes=tuple(plan.notes),
    )


def _is_decided(folder: Path) -> bool:
    from arena.records.loading.sources import load_games
    from arena.stats.summary import is_decided

    return is_decided(load_games([folder.resolve()], indexed=False))


def _usual_turns(manifest: Manifest, variant: Variant) -> float:
    duel = Duel(Policy(variant), Policy(variant), Position.start(variant))
    return fmean(len(duel.play(seed, ())[0]) for seed in range(_SAMPLE_GAMES))


def _thinking(manifest: Manifest, turns: float) -> float:
    """The seconds that two of the players may use in a game of that length, on average."""
    players = manifest.active
    if manifest.settings.gauntlet:
        players = [side for pairing in manifest.pairings(manifest.stages[-1]) for side in pairing]
    times = map(manifest.settings.time_for, players)
    return 2 * fmean(control.most_seconds(turns / 2) for control in times)
