"""`arena bot new`, `add`, `list`, `history`, `remove`, `check` and `debug`."""

import re
import sys
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arena import system
from arena.cli.options import (
    anchor_option,
    complete_bot,
    complete_source,
    contest_option,
    guard_options,
    load,
    method_option,
    time_options,
    variant_option,
    variants_option,
    workers_option,
)
from arena.cli.output import Column, explain, format_option, note, print_rows, progress, say, warn
from arena.cli.terminal import unwinding_on_signals
from arena.records.manifest import SHORT_HASH
from mill_common.errors import ArenaError, UsageError
from mill_common.words import plural, shorten, some_of

if TYPE_CHECKING:
    from arena.tournament.bots.checking import Trial
    from arena.tournament.bots.class_intake import Additions
    from arena.tournament.bots.history import BotHistory

_LISTED_FILES = 20
_LISTED_BOTS = 10
_LISTED_TOURNAMENTS = 3
_SHOWN_LINES = 30
_SHOWN_CAUSES = 3
_COUNTS = [Column(key, spec=",") for key in ("games", "wins", "draws", "losses", "forfeits")]


@click.group("bot")
def bot_command() -> None:
    """Start, register and try out bots."""


@bot_command.command()
@click.argument("name")
@click.option(
    "--language",
    type=click.Choice(("python", "js", "c", "java"), case_sensitive=False),
    default="python",
    show_default=True,
    help="Any other than Python gets a folder, with a bot.toml that says how to build and run it.",
)
def new(name: str, language: str) -> None:
    """Write a small bot to start from: NAME.py, or the folder NAME."""
    from arena.tournament.bots.adding import new_bot

    path = new_bot(name, Path(), language)
    say(f"Wrote {path}. Register it with: arena bot add {system.join_command([str(path)])}")


@bot_command.command()
@click.argument("paths", nargs=-1, metavar="PATH...", type=click.Path(readable=False))
@click.option("--name", help="The bot's name.  [default: the file's stem, or the folder's name]")
@click.option("--replace", is_flag=True, help="Take over a name that is registered.")
@click.option(
    "--include",
    multiple=True,
    type=click.Path(),
    help="A data file or folder that belongs to the bot; repeatable.",
)
@click.option(
    "--entry",
    "entries",
    multiple=True,
    metavar="[STUDENT/]FILE",
    help="The script that plays, in a submission that has several; repeatable.",
)
@click.option("--command", help='A program in any language, as in "node bot.js".')
@click.option("--build", help='What must run in its folder first, as in "make"; once per version.')
@click.option(
    "--protocol",
    type=click.Choice(["line", "uci"], case_sensitive=False),
    help="What the program speaks.  [default: line]",
)
@click.option(
    "--option", "options", multiple=True, metavar="KEY=VALUE", help="A default option; repeatable."
)
@contest_option
@guard_options
def add(options: tuple[str, ...], **flags: Any) -> None:
    """Register scripts, folders that hold a bot.py or a bot.toml, or a class's submissions.

    A zip or a folder may be a class: a download from Moodle, Canvas, Brightspace, Blackboard or
    Gradescope, GitHub Classroom's clones, or a folder per student. It is unpacked into
    submissions/, and adding it again takes only what has changed.

    Each bot is loaded once in a process of its own, so use --sandbox for a stranger's. One that
    fails does not stop the rest. With --command, PATH is the program's folder, and may be left out;
    in a class, the command is for each submission that names none.
    """
    from arena.players.names import read_options
    from arena.tournament.bots.adding import add_bots
    from arena.tournament.bots.class_intake import AddOptions
    from arena.tournament.request import Execution, TournamentOptions

    guards = {key: flags.pop(key) for key in ("start_time", "memory", "sandbox", "contest")}
    rules = TournamentOptions(**guards)
    given = AddOptions(
        options=read_options(options), settings=rules.settings(), contest=rules.contest, **flags
    )
    added = add_bots(given, Execution(), warn)
    print_additions(added)
    added.check()


@bot_command.command("list")
@format_option
def list_bots(output_format: str) -> None:
    """List the registered bots as they are now, failed submissions and the built-in bots."""
    from arena.tournament.bots import adding as listing

    print_bots(listing.list_bots(Path(), warn), output_format)


@bot_command.command()
@click.argument("name", shell_complete=complete_bot)
@variant_option
@method_option
@anchor_option
@format_option
def history(name: str, output_format: str, **flags: Any) -> None:
    """List every version of a bot that has played, with its commit and its rating.

    The ratings are fitted to all the games of the tournaments that the bot was in. A name in the
    table plays that version, as in: arena match mybot mybot@734d0b3
    """
    from arena.tournament.bots.history import history_of

    print_history(history_of(name, Path(), warn, **flags), output_format)


@bot_command.command()
@click.argument("name", shell_complete=complete_bot)
def remove(name: str) -> None:
    """Forget a registered bot. Its files and its games stay."""
    from arena.tournament.bots.adding import remove_bot

    remove_bot(name, Path())
    say(f"Removed {name}.")


@bot_command.command()
@click.argument("bots", nargs=-1, metavar="[BOT]...", shell_complete=complete_bot)
@contest_option
@variants_option
@click.option(
    "--games", type=int, default=4, show_default=True, metavar="N", help="Games per variant; even."
)
@click.option(
    "--seed", type=int, default=0, show_default=True, metavar="N", help="The games' seed."
)
@time_options
@guard_options
@workers_option
@format_option
def check(bots: tuple[str, ...], workers: int | None, output_format: str, **options: Any) -> None:
    """Play a few games against random, and show a bot's errors, slowest move and output.

    BOT may also be the zip or the notebook that you hand in. With no BOT, all registered bots are
    checked. Warnings name what would fail in the sandbox or on another system. Nothing is stored.
    The exit status is 1 if a bot does not start or forfeits.
    """
    from arena.tournament.bots.checking import check_bots
    from arena.tournament.request import Execution

    with progress("Checking", None) as update:
        trials = check_bots(
            bots,
            Execution(workers=workers),
            warn,
            lambda done, total: update(done, total=total),
            **options,
        )
    if len(trials) == 1:
        print_trial(trials[0], output_format)
    else:
        print_trials(trials, output_format)


@bot_command.command()
@click.argument("source", shell_complete=complete_source)
@click.argument("game", required=False, type=int)
@click.option(
    "--bot",
    metavar="NAME",
    shell_complete=complete_bot,
    help="Which of the two.  [default: the one that forfeited, or the only one that is yours]",
)
@click.option("--turn", type=int, metavar="N", help="Stop before this turn of the bot's.")
@click.option("--current", is_flag=True, help="Run the bot as it is now, and not its snapshot.")
@click.option(
    "--no-sandbox", is_flag=True, help="Run a sandboxed tournament's bot with all your rights."
)
def debug(
    source: str | None,
    game: int | None,
    bot: str | None,
    turn: int | None,
    current: bool,
    no_sandbox: bool,
) -> None:
    """Play a logged game again for one bot, and stop in the debugger.

    SOURCE is a tournament, and GAME an id from `arena games`; a number alone is a game of the
    latest tournament. The bot gets the same seeds and is asked for all its turns again, with no
    deadline. It stops at an exception, at breakpoint(), or before --turn.

    Away from a terminal, the position and the traceback are printed. For a program, the protocol's
    lines are. The exit status is 1 if the bot makes a fault.
    """
    from arena.cli.commands.debug import debug_bot
    from arena.players.debug.case import find_case

    if game is None:
        if not re.fullmatch("[0-9]{1,18}", source or ""):
            raise UsageError(f"name the game too; `arena games {source}` lists their ids")
        game, source = int(source or ""), None
    games = load(source)
    if not games.manifests:
        raise UsageError(f"{source} holds games but no bots; name a tournament")
    case = find_case(games.tournaments[0], games.game(games.row_of(game)), bot, turn)
    if case.settings.sandbox and not no_sandbox:
        raise UsageError(
            f"{case.player.label} played in a sandbox, and would run here with all your rights; "
            "if you trust its code, add --no-sandbox"
        )
    with unwinding_on_signals():
        status = debug_bot(case, games.paths[0].parent, Path(), current)
    click.get_current_context().exit(status)


def print_additions(added: "Additions") -> None:
    """Says nothing of a submission that is as it was, but counts it."""
    from arena.players.inspection import USES
    from arena.tournament.bots.class_intake import Status

    changed = added.having(Status.ADDED, Status.UPDATED)
    for bot in changed:
        assert bot.player is not None
        files = some_of(bot.player.files, _LISTED_FILES) or "no files of its own"
        version = bot.player.version[:SHORT_HASH]
        say(f"{bot.status.capitalize()} {bot.name}, version {version}: {files}")
    sys.stdout.flush()
    for bot in changed:
        for remark in bot.remarks:
            warn(f"{bot.name}: {remark}")
    for bot in added.having(Status.FAILED, Status.STILL_FAILING):
        if bot.in_class and bot.status is Status.FAILED:
            note(f"Not added: {bot.name}: {bot.error}")
        elif not bot.in_class and len(added.bots) > 1:
            note(f"Not added: {bot.path or bot.name}: {bot.error}")
    for group in added.identical:
        say(f"Identical code, names and comments aside: {', '.join(group)}")
    if starters := [bot.name for bot in changed if bot.is_starter]:
        say(f"The starter, unchanged: {some_of(starters, _LISTED_BOTS)}")
    for use in USES:
        if names := [bot.name for bot in changed if use in bot.uses]:
            listed = some_of(names, _LISTED_BOTS if changed[0].in_class else len(names))
            say(f"{plural(len(names), 'bot')} import{'s' * (len(names) == 1)} {use}: {listed}")
    if any(bot.in_class for bot in added.bots) or added.having(Status.UNCHANGED, Status.REMOVED):
        say(_summary(added))


def _summary(added: "Additions") -> str:
    from arena.tournament.bots.class_intake import Status

    words = {Status.FAILED: "not added", Status.STILL_FAILING: "still not added"}
    words[Status.REMOVED] = "left out since `arena bot remove`"
    counts = {words.get(status, str(status)): len(added.having(status)) for status in Status}
    parts = ", ".join(f"{count:,} {word}" for word, count in counts.items() if count)
    has_more = added.identical or any(bot.uses or bot.error for bot in added.bots)
    hint = " `arena bot list` shows each one's flags and problem." if has_more else ""
    return f"{plural(len(added.bots), 'submission')}: {parts}.{hint}"


def print_bots(rows: list[dict[str, Any]], output_format: str) -> None:
    if output_format == "table":
        rows = [row | {"version": row["version"] and row["version"][:SHORT_HASH]} for row in rows]
    shown = [key for key in rows[0] if any(row[key] for row in rows)]
    print_rows(rows, [Column(key) for key in shown], output_format)


def print_history(history: "BotHistory", output_format: str) -> None:
    from arena.stats.present.numbers import absent
    from arena.stats.present.ratings import describe_interval, describe_scale

    rows, digits = history.rows, history.table.digits
    if output_format == "csv":
        rows = [row | {"tournaments": " ".join(row["tournaments"])} for row in rows]
    elif output_format == "table":
        rows = [
            row
            | {
                "current": "now" * row["current"],
                "first_seen": f"{datetime.fromisoformat(row['first_seen']).astimezone():%F %R}",
                "commit": row["commit"]
                and f"{row['commit'][:SHORT_HASH]} {shorten(row['subject'], 40)}",
                "tournaments": some_of(row["tournaments"], _LISTED_TOURNAMENTS),
                "mu": None if absent(row["mu"]) else f"{row['mu']:z.{digits}f}",
                "interval": describe_interval(row["low"], row["high"], row["note"], digits),
            }
            for row in rows
        ]
    columns = [
        Column("bot"),
        *[Column("current", " ")] * any(row["current"] for row in rows),
        Column("first_seen", "first seen"),
        *[Column("commit")] * any(row["commit"] for row in rows),
        Column("tournaments"),
        Column("games", spec=","),
        Column("mu", "rating", "s"),
        Column("interval", "95% interval", "s"),
    ]
    print_rows(rows, columns, output_format)
    if output_format == "table":
        say()
    explain([*history.remarks, describe_scale([history.table])], output_format, gap=False)


def print_trial(trial: "Trial", output_format: str) -> None:
    """One bot in full. Raises if it has failed."""
    for text in trial.warnings:
        warn(text)
    if trial.error:
        raise ArenaError(f"{trial.error}\nNo game was played.")
    assert trial.manifest is not None
    title = f"{trial.name} against {trial.manifest.players[1].label}"
    print_rows(trial.rows(), [Column("variant"), *_COUNTS], output_format, title)
    tell = say if output_format == "table" else note
    allowed = trial.manifest.settings.time_for(trial.manifest.players[0])
    limit = f" of {allowed.move_time:g} s" if allowed.move_time else ""
    clock = f", on {allowed.describe_clock()}" if allowed.clock_base else ""
    tell(f"\nSlowest move: {_milliseconds(trial)} ms{limit}{clock}")
    causes = {printed.forfeit.partition(": ")[2]: printed for printed in trial.forfeits[::-1]}
    for printed in sorted(causes.values())[:_SHOWN_CAUSES] or trial.printed[:1]:
        game = trial.games[printed.game - 1]
        tell(f"\nGame {game.id}, {game.variant.name}: {printed.forfeit or 'printed output'}")
        if printed.forfeit and game.moves:
            tell(f"  Moves: {' '.join(game.moves)}")
        for line in printed.text.splitlines()[-_SHOWN_LINES:]:
            tell(f"  | {line}")
    games = plural(len(trial.games), "game")
    if trial.forfeits:
        commands = ", and then ".join(map(system.join_command, trial.commands))
        tell(f"\nTo store these games for `arena bot debug`: {commands}")
        sys.stdout.flush()
        raise ArenaError(f"{trial.name} forfeited {len(trial.forfeits)} of {games}")
    but = f", but has {plural(len(trial.warnings), 'warning')}" if trial.warnings else ""
    tell(f"\n{trial.name} played {games} without a fault{but}.")


def print_trials(trials: "Sequence[Trial]", output_format: str) -> None:
    """Many bots, a line each. Raises if any has failed."""
    if output_format == "table":
        rows = [
            {"bot": one.name, **one.counts(one.games), "warnings": len(one.warnings)}
            | {"slowest": _milliseconds(one) if one.games else None}
            for one in trials
        ]
        last = [Column("slowest", "slowest ms", "s"), Column("warnings", spec=",")]
        print_rows(rows, [Column("bot"), *_COUNTS, *last])
        say()
    else:
        print_rows([row for one in trials for row in one.rows()], [], output_format)
    explain([text for one in trials for text in _findings(one)], output_format, gap=False)
    sys.stdout.flush()
    if failed := [one for one in trials if not one.is_sound]:
        raise ArenaError(
            f"{len(failed):,} of {plural(len(trials), 'bot')} did not start or forfeited; "
            "check one by itself to see its traceback and output"
        )
    warned = sum(bool(one.warnings) for one in trials)
    but = f"; {warned:,} of them {'has' if warned == 1 else 'have'} warnings" if warned else ""
    explain([f"All {len(trials):,} bots played without a fault{but}."], output_format, gap=False)


def _findings(trial: "Trial") -> list[str]:
    found = [str(trial.error).partition("\n")[0]] if trial.error else []
    if trial.forfeits:
        cause = trial.forfeits[0].forfeit.partition(": ")[2]
        games = plural(len(trial.games), "game")
        found.append(f"{trial.name} forfeited {len(trial.forfeits)} of {games}; the first: {cause}")
    return found + [f"Warning: {trial.name}: {text}" for text in trial.warnings]


def _milliseconds(trial: "Trial") -> str:
    slowest = 1000 * trial.slowest()
    return f"{slowest:,.2f}" if slowest >= 0.01 else "under 0.01"
