"""Plays tournaments and matches. These print nothing, and write no report."""

import inspect
from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path
from typing import Any

import pandas as pd

from arena.api.caller import Setting, Text, Variants, execution_in, flags_of, warn
from arena.api.results import Results, load
from arena.players.entry.objects import AnyBot
from arena.tournament.dry_run import estimate_new, estimate_rest
from arena.tournament.plan.request import Change, Execution, TournamentOptions, text
from arena.tournament.playing import play_new, play_rest
from mill_common.errors import UsageError

Bots = AnyBot | Iterable[AnyBot]
Duration = str | float | timedelta  # such as "2h", or seconds


def run_tournament(
    bots: Bots | None = None,
    *,
    variants: Variants | None = None,
    games: int | None = None,
    name: str | None = None,
    seed: int | None = None,
    clock: str | None = None,
    openings: Text | None = None,
    gauntlet: Bots | None = None,
    pairing: str | None = None,
    rounds: int | None = None,
    budget: Duration | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    workspace: Text = ".",
    **settings: Setting,
) -> Results:
    """Plays what `arena run` plays with the flags of the same names, into `results/NAME`.

    `settings` are its other flags, such as `move_time`, `opening_turns` and `sandbox`.
    """
    options = TournamentOptions(
        bots=bots,
        variants=variants,
        games=games,
        name=name,
        seed=seed,
        clock=clock,
        openings=openings,
        gauntlet=gauntlet,
        pairing=pairing,
        rounds=rounds,
        **flags_of(settings),
    )
    execution = execution_in(workspace, workers=workers, cluster=cluster, budget=budget)
    return _results(play_new(options, execution, warn), execution)


def match(
    a: AnyBot,
    b: AnyBot,
    *,
    sprt: tuple[float, float] | None = None,
    variants: Variants | None = None,
    games: int | None = None,
    name: str | None = None,
    seed: int | None = None,
    clock: str | None = None,
    openings: Text | None = None,
    budget: Duration | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    workspace: Text = ".",
    **settings: Setting,
) -> Results:
    """Plays what `arena match` plays. The result's `match()` says whether `a` is better."""
    options = TournamentOptions(
        bots=(a, b),
        match=True,
        sprt=sprt,
        variants=variants,
        games=games,
        name=name,
        seed=seed,
        clock=clock,
        openings=openings,
        **flags_of(settings),
    )
    execution = execution_in(workspace, workers=workers, cluster=cluster, budget=budget)
    return _results(play_new(options, execution, warn), execution)


def resume(
    name: Text | None = None,
    *,
    add: Bots | None = None,
    drop: str | Iterable[str] | None = None,
    games: int | None = None,
    rounds: int | None = None,
    sync: bool = False,
    budget: Duration | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    workspace: Text = ".",
) -> Results:
    """Plays what a tournament or a match is missing, as `arena resume` does."""
    source = None if name is None else text("name", name)
    change = Change(add=add, drop=drop, games=games, rounds=rounds, sync=sync)
    execution = execution_in(workspace, workers=workers, cluster=cluster, budget=budget)
    return _results(play_rest(source, change, execution, warn), execution)


def dry_run(
    bots: Bots | None = None,
    *,
    resume: Text | None = None,
    budget: Duration | None = None,
    workers: int | None = None,
    workspace: Text = ".",
    **options: Any,
) -> pd.DataFrame:
    """The row of `--dry-run`: how many games there would be, and how long they could take.

    `options` are those of `run_tournament`; or with the name of a tournament to `resume`, of that.
    """
    execution = execution_in(workspace, workers=workers, budget=budget)
    if resume is None:
        found = estimate_new(TournamentOptions(bots=bots, **options), execution, warn)
    elif bots is not None:
        raise UsageError("a tournament to resume has its bots already; enter more with add=")
    elif unknown := options.keys() - inspect.signature(Change).parameters.keys():
        raise UsageError(f"a tournament keeps its settings, so resuming takes no {min(unknown)}=")
    else:
        found = estimate_rest(text("resume", resume), Change(**options), execution, warn)
    return pd.DataFrame([found.row()])


def _results(folder: Path, execution: Execution) -> Results:
    return load(folder, workspace=execution.workspace)
