"""Plays tournaments and matches. These print nothing, and write no report."""

import inspect
from collections.abc import Iterable
from contextlib import AbstractContextManager
from datetime import timedelta
from pathlib import Path
from typing import Any

import pandas as pd

from arena.api.caller import Setting, file_of, flags_of, path_of, warn
from arena.api.results import Results, load
from arena.players.names import AnyBot
from arena.records.manifest import FLAGS
from arena.records.tournament import Variants, find_tournament
from arena.tournament import session as sessions
from arena.tournament import tuner
from arena.tournament.dry_run import forecast_new, forecast_rest
from arena.tournament.request import Bots, Change, Execution, TournamentOptions
from mill_common import checks
from mill_common.checks import PathLike
from mill_common.errors import UsageError

Duration = str | float | timedelta  # such as "2h", or seconds


def run_tournament(
    bots: Bots | None = None,
    *,
    variants: Variants | None = None,
    games: int | None = None,
    name: str | None = None,
    seed: int | None = None,
    clock: str | None = None,
    openings: PathLike | None = None,
    contest: PathLike | None = None,
    gauntlet: Bots | None = None,
    pairing: str | None = None,
    rounds: int | None = None,
    from_: PathLike | None = None,
    top: int | None = None,
    budget: Duration | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    workspace: PathLike = ".",
    **settings: Setting,
) -> Results:
    """Plays what `arena run` plays with the flags of the same names, into `results/NAME`.

    `settings` are its other flags, such as `move_time`, `adjudicate` and `sandbox`. `from_` is
    `--from`.
    """
    options = TournamentOptions(
        bots=bots,
        variants=variants,
        games=games,
        name=name,
        seed=seed,
        clock=clock,
        openings=openings,
        contest=file_of("contest", contest, workspace),
        gauntlet=gauntlet,
        pairing=pairing,
        rounds=rounds,
        from_=from_,
        top=top,
        **flags_of(run_tournament, settings),
    )
    execution = Execution(
        workspace=path_of("workspace", workspace), workers=workers, cluster=cluster, budget=budget
    )
    return _play(sessions.start(options, execution, warn), execution)


def match(
    a: AnyBot,
    b: AnyBot,
    *,
    sprt: tuple[float, float] | None = None,
    check: bool = False,
    margin: float | None = None,
    variants: Variants | None = None,
    games: int | None = None,
    name: str | None = None,
    seed: int | None = None,
    clock: str | None = None,
    openings: PathLike | None = None,
    contest: PathLike | None = None,
    budget: Duration | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    workspace: PathLike = ".",
    **settings: Setting,
) -> Results:
    """Plays what `arena match` plays. The result's `match()` says whether `a` is better."""
    options = TournamentOptions(
        bots=(a, b),
        match=True,
        sprt=sprt,
        check=check,
        margin=margin,
        variants=variants,
        games=games,
        name=name,
        seed=seed,
        clock=clock,
        openings=openings,
        contest=file_of("contest", contest, workspace),
        **flags_of(match, settings),
    )
    execution = Execution(
        workspace=path_of("workspace", workspace), workers=workers, cluster=cluster, budget=budget
    )
    return _play(sessions.start(options, execution, warn), execution)


def tune(
    bot: AnyBot,
    *,
    variants: Variants | None = None,
    games: int | None = None,
    name: str | None = None,
    seed: int | None = None,
    clock: str | None = None,
    openings: PathLike | None = None,
    contest: PathLike | None = None,
    budget: Duration | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    workspace: PathLike = ".",
    **settings: Setting,
) -> Results:
    """Does what `arena tune` does. The result's `tuning()` has the values and the verdict."""
    options: dict[str, Any] = {"variants": variants, "name": name, "seed": seed, "clock": clock}
    options["contest"] = file_of("contest", contest, workspace)
    options |= {"openings": openings, **flags_of(tune, settings)}
    execution = Execution(
        workspace=path_of("workspace", workspace), workers=workers, cluster=cluster, budget=budget
    )
    return _go_on(tuner.create(bot, games, execution, warn, **options).name, Change(), execution)


def resume(
    name: PathLike | None = None,
    *,
    add: Bots | None = None,
    drop: str | Iterable[str] | None = None,
    games: int | None = None,
    rounds: int | None = None,
    sync: bool = False,
    budget: Duration | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    workspace: PathLike = ".",
) -> Results:
    """Plays what a tournament, a match or a tuning is missing, as `arena resume` does."""
    source = None if name is None else checks.text("name", name)
    change = Change(add=add, drop=drop, games=games, rounds=rounds, sync=sync)
    execution = Execution(
        workspace=path_of("workspace", workspace), workers=workers, cluster=cluster, budget=budget
    )
    return _go_on(source, change, execution)


def dry_run(
    bots: Bots | None = None,
    *,
    resume: PathLike | None = None,
    budget: Duration | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    workspace: PathLike = ".",
    **options: Any,
) -> pd.DataFrame:
    """The row of `--dry-run`: how many games there would be, and how long they could take.

    `options` are those of `run_tournament`; or with the name of a tournament to `resume`, of that.
    """
    execution = Execution(
        workspace=path_of("workspace", workspace), workers=workers, cluster=cluster, budget=budget
    )
    if resume is None:
        known = inspect.signature(TournamentOptions).parameters.keys() - {"flags"}
        checks.keywords("dry_run", options, [*known, *FLAGS, "budget", "workers", "cluster"])
        options["contest"] = file_of("contest", options.get("contest"), workspace)
        found = forecast_new(TournamentOptions(bots=bots, **options), execution, warn)
    elif bots is not None:
        raise UsageError("a tournament to resume has its bots already; enter more with add=")
    elif unknown := options.keys() - inspect.signature(Change).parameters.keys():
        raise UsageError(f"a tournament keeps its settings, so resuming takes no {min(unknown)}=")
    else:
        found = forecast_rest(checks.text("resume", resume), Change(**options), execution, warn)
    return pd.DataFrame([found.row()])


def _go_on(source: str | Path | None, change: Change, execution: Execution) -> Results:
    stored = find_tournament(source, execution.workspace)
    if stored.manifest.is_tuning:
        with tuner.resuming(stored, change, execution) as tuning:
            tuning.play(lambda _done, _status: None)
        source, change = stored.folder.resolve(), Change()
        if tuning.manifest.is_tuning:
            warn(f"the budget of {execution.time_limit} ended before the tuning did; resume it")
            return load(source, workspace=execution.workspace)
    return _play(sessions.resume(source, change, execution, warn), execution)


def _play(opening: AbstractContextManager[sessions.Session], execution: Execution) -> Results:
    return load(sessions.play_quietly(opening, warn), workspace=execution.workspace)
