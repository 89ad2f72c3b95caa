"""Registers, lists and tries out a workspace's bots."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from arena.api.caller import Setting, file_of, flags_of, path_of, warn
from arena.players.names import read_options
from arena.records.tournament import VariantLike, Variants
from arena.tournament.bots import adding, checking
from arena.tournament.bots.class_intake import AddOptions
from arena.tournament.bots.history import history_of
from arena.tournament.request import Execution, TournamentOptions
from mill_common import checks
from mill_common.checks import PathLike, Texts
from mill_common.errors import WrongTypeError


def add_bots(
    paths: Texts | None = None,
    *,
    name: str | None = None,
    replace: bool = False,
    include: Texts | None = None,
    entry: str | Iterable[str] | None = None,
    command: str | None = None,
    build: str | None = None,
    protocol: str | None = None,
    contest: PathLike | None = None,
    options: Mapping[str, object] | None = None,
    workspace: PathLike = ".",
    **settings: Setting,
) -> pd.DataFrame:
    """Registers what `arena bot add` does, and gives a row per bot with how it fared.

    It raises where the command fails. `settings` are `sandbox`, `memory` and `start_time`.
    """
    if not isinstance(options, Mapping | None):
        raise WrongTypeError.of("options are a mapping from names to values", options)
    rules = TournamentOptions(
        contest=file_of("contest", contest, workspace), **flags_of(add_bots, settings)
    )
    given = AddOptions(
        paths=checks.texts("paths", paths),
        name=None if name is None else checks.text("name", name),
        replace=checks.switch("replace", replace),
        include=checks.texts("include", include),
        entries=checks.texts("entry", entry),
        command=None if command is None else checks.text("command", command),
        build=None if build is None else checks.text("build", build),
        protocol=None if protocol is None else checks.text("protocol", protocol),
        options=read_options(
            f"{checks.text('an option', k)}={v}" for k, v in (options or {}).items()
        ),
        settings=rules.settings(),
        contest=rules.contest,
    )
    added = adding.add_bots(given, Execution(workspace=path_of("workspace", workspace)), warn)
    added.check()
    twins = {bot: group for group in added.identical for bot in group}
    return pd.DataFrame(
        {
            "name": bot.name,
            "status": str(bot.status),
            "path": bot.path,
            "problem": str(bot.error or ""),
            "uses": bot.uses,
            "same_as": tuple(other for other in twins.get(bot.name, ()) if other != bot.name),
            "starter": bot.is_starter,
        }
        for bot in added.bots
    )


def check_bots(
    bots: Texts | None = None,
    *,
    variants: Variants | None = None,
    games: int = checking.GAMES,
    seed: int = 0,
    clock: str | None = None,
    contest: PathLike | None = None,
    workers: int | None = None,
    workspace: PathLike = ".",
    **settings: Setting,
) -> pd.DataFrame:
    """The rows of `arena bot check`: one per bot and variant, with any problem and warnings."""
    execution = Execution(workspace=path_of("workspace", workspace), workers=workers)
    options: dict[str, Any] = flags_of(check_bots, settings) | {
        "variants": variants,
        "games": games,
        "seed": seed,
        "clock": clock,
        "contest": file_of("contest", contest, workspace),
    }
    trials = checking.check_bots(checks.texts("bots", bots), execution, warn, **options)
    return pd.DataFrame(row for trial in trials for row in trial.rows())


def list_bots(*, workspace: PathLike = ".") -> pd.DataFrame:
    """The rows of `arena bot list`."""
    return pd.DataFrame(adding.list_bots(path_of("workspace", workspace), warn))


def bot_history(
    bot: PathLike,
    *,
    variant: VariantLike | None = None,
    method: str = "trueskill",
    anchor: str | None = None,
    workspace: PathLike = ".",
) -> pd.DataFrame:
    """The rows of `arena bot history`: one for each version that has played, the oldest first."""
    folder = path_of("workspace", workspace)
    history = history_of(checks.text("bot", bot), folder, warn, variant, method, anchor)
    return pd.DataFrame(history.rows)


def remove_bot(name: str, *, workspace: PathLike = ".") -> None:
    """Forgets a registered bot. Its files and its games stay."""
    adding.remove_bot(checks.text("name", name), path_of("workspace", workspace))
