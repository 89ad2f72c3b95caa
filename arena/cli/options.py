"""The arguments and options that several commands share, and the games that SOURCE names."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click
from click.shell_completion import CompletionItem

from arena.cli.output import format_option, warn
from arena.records.adjudication import USUAL_TURNS
from arena.records.manifest import FLAGS, as_flag
from arena.records.time_control import turn_limit
from mill_common import checks

if TYPE_CHECKING:
    from arena.records.loading.game_set import GameSet

F = TypeVar("F", bound=Callable[..., Any])


def together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


def complete_bot(_ctx: click.Context, _param: click.Parameter, typed: str) -> list[CompletionItem]:
    """Registered and built-in bots, or else files."""
    from arena.players.names import BUILTIN_BOTS
    from arena.players.registry import read_registry
    from mill_common.errors import ArenaError

    try:
        names = [*read_registry(Path()), *BUILTIN_BOTS]
    except (ArenaError, OSError):
        names = list(BUILTIN_BOTS)
    found = [CompletionItem(name) for name in names if name.startswith(typed)]
    return found or [CompletionItem(typed, type="file")]


def complete_variant(
    _ctx: click.Context, _param: click.Parameter, typed: str
) -> list[CompletionItem]:
    from mill_engine.catalog import BUILTIN_VARIANTS

    found = [CompletionItem(name) for name in BUILTIN_VARIANTS if name.startswith(typed)]
    return found or [CompletionItem(typed, type="file")]


def complete_source(
    _ctx: click.Context, _param: click.Parameter, typed: str
) -> list[CompletionItem]:
    """The workspace's tournaments, or else files."""
    from arena.records.tournament import tournaments

    names = [folder.name for folder in tournaments(Path()) if folder.name.startswith(typed)]
    return [CompletionItem(name) for name in names] or [CompletionItem(typed, type="file")]


def setting_option(keyword: str) -> Callable[[F], F]:
    """The option for a field of Settings. Left out, it gives None or False."""
    item, name = FLAGS[keyword], as_flag(keyword)
    flag = item.metadata["flag"]
    if item.type is bool:
        return click.option(name, is_flag=True, help=flag.help)
    usual = f"  [default: {item.default:g}]" if item.default else ""
    kind = int if item.type is int else float
    return click.option(name, type=kind, metavar=flag.metavar, help=flag.help + usual)


seed_option = click.option(
    "--seed",
    type=click.IntRange(0, checks.MAX_SEED),
    metavar="N",
    help="The same seed gives the same games.  [default: drawn, and recorded]",
)
workers_option = click.option(
    "--workers", type=int, metavar="N", help="Games at a time.  [default: the usable cores]"
)
cluster_option = click.option(
    "--cluster", metavar="ADDRESS", help="Play on the workers of this Dask scheduler."
)
variants_option = click.option(
    "--variant",
    "variants",
    multiple=True,
    metavar="VARIANT",
    shell_complete=complete_variant,
    help="A variant's name or file; repeatable.  [default: the three core variants]",
)
time_options = together(
    click.option(
        "--move-time",
        type=turn_limit,
        metavar="TIME",
        help="The limit for a turn: seconds, or as in 100ms.  [default: 1, or none with --clock]",
    ),
    click.option(
        "--clock",
        metavar="BASE+INC",
        help="The time for the whole game, and more for each turn: 60+1.",
    ),
)
contest_option = click.option(
    "--contest",
    type=click.Path(dir_okay=False),
    metavar="FILE",
    help="Take the variants, limits and forbidden imports from this file. A flag comes before it.",
)
guard_options = together(*map(setting_option, ("start_time", "memory", "sandbox")))
method_option = click.option(
    "--method",
    type=click.Choice(("trueskill", "sequential", "elo"), case_sensitive=False),
    default="trueskill",
    show_default=True,
    help="trueskill fits TrueSkill's model to all games at once. sequential is the trueskill "
    "package's update after each game. elo is the first with a logistic curve, in Elo points.",
)
anchor_option = click.option(
    "--anchor",
    metavar="BOT=RATING",
    help="Fix one bot's rating, as in greedy=25, so that nights and tournaments compare.",
)
pseudonyms_option = click.option(
    "--pseudonyms",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="KEY.csv",
    help="Show no real name, path or message. The file keeps who is who, and is made or "
    "extended as needed.",
)
opponent_time_option = click.option(
    "--move-time",
    type=turn_limit,
    default="1s",
    show_default=True,
    metavar="TIME",
    help="The bot's limit for each turn. A person has none.",
)
dry_run_option = click.option(
    "--dry-run", is_flag=True, help="Only say how many games it would be, and how long at worst."
)
running_options = together(
    click.option(
        "--budget",
        metavar="TIME",
        help="End within this time, such as 45m or 2h; `arena resume` goes on from there.",
    ),
    workers_option,
    cluster_option,
    method_option,
    click.option("--no-report", is_flag=True, help="Do not write reports/NAME."),
    format_option,
)
game_options = together(
    contest_option,
    variants_option,
    click.option("--name", help="The folder in results/.  [default: the date and time]"),
    seed_option,
    time_options,
    click.option(
        "--openings",
        type=click.Path(dir_okay=False),
        help="Start the pairs from the move lists or positions in this file, in order.",
    ),
    click.option(
        "--adjudicate", is_flag=True, help="End games early whose rest would tell nothing."
    ),
    click.option(
        "--adjudicate-by",
        multiple=True,
        metavar="RULE[=TURNS]",
        help=f"Do so by this rule: {', '.join(USUAL_TURNS)}; repeatable. With --adjudicate, it "
        "changes that rule's turns, and 0 turns it off.",
    ),
    *map(setting_option, FLAGS),
)
source_argument = click.argument("source", required=False, shell_complete=complete_source)
sources_argument = click.argument(
    "sources", nargs=-1, metavar="[SOURCE]...", shell_complete=complete_source
)
variant_option = click.option(
    "--variant",
    metavar="VARIANT",
    help="Use only the games of this variant. Also the variant of imported games that name none.",
)
results_only_option = click.option(
    "--results-only",
    is_flag=True,
    help="Take a file's games by their tags and skip their moves, which may be of chess or any "
    "other game.",
)


def load(
    sources: Sequence[str] | str | None,
    variant: str | None = None,
    indexed: bool = True,
    results_only: bool = False,
) -> "GameSet":
    """The games of one source, several, or the latest tournament."""
    from arena.records.loading.sources import load_games

    listed = [sources] if isinstance(sources, str) else sources or []
    games = load_games(listed, variant=variant, indexed=indexed, results_only=results_only)
    for text in games.notes:
        warn(text)
    return games
