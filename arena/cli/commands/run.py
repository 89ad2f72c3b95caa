"""`arena run`, `match`, `tune` and `resume`: progress, interruption, the summary and the report."""

import sys
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arena.cli.options import (
    complete_bot,
    complete_source,
    dry_run_option,
    game_options,
    running_options,
)
from arena.cli.output import Column, explain, note, print_rows, progress, warn
from arena.cli.terminal import Terminated, unwinding_on_signals
from arena.records.manifest import PAIRINGS
from arena.records.tournament import Tournament, command_for, find_tournament
from arena.tournament.request import MARGIN, Change, Execution, TournamentOptions
from mill_common.errors import ArenaError
from mill_common.words import describe_duration, listing, plural

if TYPE_CHECKING:
    from arena.tournament.dry_run import RunForecast
    from arena.tournament.session import Match, Session

_STATUS = {"yes": 0, "passed": 0, "no": 3, "worse": 3, "undecided": 4, "forfeits": 5}


@click.command("run")
@click.argument("bots", nargs=-1, metavar="[BOT]...", shell_complete=complete_bot)
@click.option(
    "--games", type=int, metavar="N", help="Games per pairing and variant; even.  [default: 20]"
)
@click.option(
    "--pairing",
    type=click.Choice(PAIRINGS, case_sensitive=False),
    help="adaptive pairs bots of like strength, round by round, which ranks many bots in fewer "
    "games. knockout and swiss play matches of --games, with the bots seeded as they are named.  "
    "[default: round-robin]",
)
@click.option(
    "--rounds",
    type=int,
    metavar="N",
    help="Rounds of a Swiss, or of adaptive pairing, where each is a pair of games per bot and "
    "variant.  [default: a knockout's; 20, or as many as --budget allows]",
)
@click.option(
    "--from",
    "from_",
    metavar="NAME",
    shell_complete=complete_source,
    help="Take this tournament's current bots, seeded by rating, and its variants and limits.",
)
@click.option("--top", type=int, metavar="N", help="Take only its best N bots.")
@click.option(
    "--gauntlet",
    multiple=True,
    metavar="BOT",
    shell_complete=complete_bot,
    help="Play only the pairings of this bot; repeatable.",
)
@game_options
@dry_run_option
@running_options
def run_command(**options: Any) -> None:
    """Play a tournament, print the standings and write the report.

    BOT is a registered name, a built-in name, or a script's path, with any options after a colon:
    alphabeta:depth=6, or mybot:move-time=10ms for a time of its own. An earlier version is
    NAME@TOURNAMENT, NAME@HASH or NAME@git:REV. With no BOT, the registered bots play with random,
    greedy, mcts and alphabeta.
    """
    running = Running.take_from(options)
    running.start(TournamentOptions(**options))


@click.command("match")
@click.argument("a", shell_complete=complete_bot)
@click.argument("b", shell_complete=complete_bot)
@click.option(
    "--games",
    type=int,
    metavar="N",
    help="Games per variant; even.  [default: 200, or at most 10,000 with --sprt or --check]",
)
@click.option(
    "--sprt",
    type=float,
    nargs=2,
    metavar="ELO0 ELO1",
    help="Stop once it is clear whether A leads by ELO1 (exit status 0) or only by ELO0 (3). "
    "The status is 4 if the games run out first.",
)
@click.option(
    "--check",
    is_flag=True,
    help="A gate for CI. The exit status is 0 only if A does not trail B by the margin and "
    "forfeits nothing; 3 if it is worse, 4 if the games run out first, and 5 if it forfeits.",
)
@click.option(
    "--margin",
    type=float,
    metavar="ELO",
    help=f"The loss that --check must rule out.  [default: {MARGIN}]",
)
@game_options
@dry_run_option
@running_options
def match_command(a: str, b: str, **options: Any) -> None:
    """Is bot A better than bot B?

    Each pair starts with four random turns, unless --opening-turns or --openings says otherwise.
    To see whether a change helped: arena match mybot mybot@monday
    """
    running = Running.take_from(options)
    running.start(TournamentOptions(bots=(a, b), match=True, **options))


@click.command("tune")
@click.argument("bot", shell_complete=complete_bot)
@click.option(
    "--games",
    type=int,
    metavar="N",
    help="Games to tune in, over all variants; even. The match adds a quarter.  "
    "[default: 4,000, or as many as --budget allows]",
)
@game_options
@running_options
def tune_command(bot: str, games: int | None, **options: Any) -> None:
    """Find better values for the numbers that a script declares.

    It ends with a match of the tuned values against the defaults, and calls them better only if
    that match says so. Options after BOT's colon stay as they are. A script declares its own as in:

    \b
      OPTIONS = {"mobility": arena.Option(0.5, low=0, high=2)}
    """
    from arena.tournament.tuner import create

    running = Running.take_from(options)
    running.resume(create(bot, games, running.execution, warn, **options), Change())


@click.command("resume")
@click.argument("name", required=False, shell_complete=complete_source)
@click.option(
    "--add",
    multiple=True,
    metavar="BOT",
    shell_complete=complete_bot,
    help="Enter this bot too; repeatable. A changed script is a new player.",
)
@click.option(
    "--drop", multiple=True, metavar="BOT", help="Retire this bot; repeatable. Its games stay."
)
@click.option("--games", type=int, metavar="N", help="The new total per pairing and variant.")
@click.option("--rounds", type=int, metavar="N", help="The new total of adaptive rounds.")
@click.option(
    "--sync",
    is_flag=True,
    help="Enter the registered bots that are new, and changed bots in place of their old versions.",
)
@dry_run_option
@running_options
def resume_command(name: str | None, **options: Any) -> None:
    """Play only what a tournament, a match or a tuning is missing.

    NAME is a tournament's name or folder; left out, it is the latest. The bots play as they were
    when they were entered, under the tournament's own settings.
    """
    running = Running.take_from(options)
    running.resume(name, Change(**options))


@dataclass(frozen=True, kw_only=True)
class Running:
    """The options that `run`, `match`, `tune` and `resume` share."""

    execution: Execution
    dry_run: bool
    method: str
    output_format: str

    @staticmethod
    def take_from(options: dict[str, Any]) -> "Running":
        where = {key: options.pop(key) for key in ("workers", "cluster", "budget")}
        return Running(
            execution=Execution(report=not options.pop("no_report"), **where),
            dry_run=options.pop("dry_run", False),
            method=options.pop("method"),
            output_format=options.pop("output_format"),
        )

    def start(self, request: TournamentOptions) -> None:
        from arena.tournament.dry_run import forecast_new
        from arena.tournament.session import start

        if self.dry_run:
            self._print(forecast_new(request, self.execution, warn))
        else:
            _play(start(request, self.execution, warn), self)

    def resume(self, source: str | Path | None, change: Change) -> None:
        from arena.tournament.dry_run import forecast_rest
        from arena.tournament.session import resume

        if self.dry_run:
            self._print(forecast_rest(source, change, self.execution, warn))
            return
        stored = find_tournament(source, Path())
        if stored.manifest.is_tuning:
            source, is_over = stored.folder, _tune(stored, change, self.execution)
            if not is_over:
                _conclude(stored.folder, self)
                return
            change = Change()
        _play(resume(source, change, self.execution, warn), self)

    def _print(self, forecast: "RunForecast") -> None:
        if self.output_format != "table":
            print_rows([forecast.row()], [*map(Column, forecast.row())], self.output_format)
        explain(forecast.sentences(), self.output_format, gap=False)


def _play(opening: "AbstractContextManager[Session]", running: Running) -> None:
    verdict = _conclude(_play_all(opening), running)
    if verdict:
        sys.stdout.flush()
        sys.exit(_STATUS[verdict])


def _conclude(folder: Path, running: Running) -> str:
    """Prints the results and writes the report. Returns a test's verdict, if there is a test."""
    from arena.cli.commands.summary import print_summary
    from arena.cli.options import load

    games = load(str(folder.resolve()))
    verdict = print_summary(games, folder, running.output_format, running.method)
    if not games.manifests[0].same_code:
        replay = command_for("replay", folder, games.frame["id"].min())
        hint = f" (replay one with: {replay})" * (len(games.frame) > 0)
        note(f"\nGames: {folder}{hint}")
        if running.execution.report:
            from arena.report.build import usual_folder, write_report

            note(f"Report: {write_report(games, usual_folder(games), running.method)}")
    return verdict


@unwinding_on_signals()
def _tune(stored: Tournament, change: Change, execution: Execution) -> bool:
    """Returns whether the tuning is over, so that its match comes next."""
    from arena.tournament.tuner import resuming

    with resuming(stored, change, execution) as tuner:
        tuning, go_on = tuner.tuning, f"Go on with: {command_for('resume', stored.folder)}"
        total = tuning.pairs and 2 * tuning.pairs
        length = f"in {plural(total, 'game')}" if total else "for as long as the budget allows"
        names = listing(one.name for one in tuning.parameters)
        note(f"{stored.folder.name}: tuning {names} {length}, seed {stored.manifest.seed}")
        try:
            with progress("Tuning", total) as update:

                def show(done: int, values: str) -> None:
                    left = "" if total else f", {describe_duration(tuner.time_left())} left"
                    update(done, f"({values}{left})")

                update(2 * len(tuner.steps))
                tuner.play(show)
        except (KeyboardInterrupt, Terminated, OSError):
            note(f"Stopped after {plural(2 * len(tuner.steps), 'game')}. {go_on}")
            raise
    if tuner.manifest.is_tuning:
        note(f"The time is up, after {plural(2 * len(tuner.steps), 'game')}. {go_on}")
    return not tuner.manifest.is_tuning


@unwinding_on_signals()
def _play_all(opening: "AbstractContextManager[Session]") -> Path:
    from arena.records.log.writer import LogError
    from arena.tournament.session import Match

    session = None
    try:
        with opening as session:
            match = Match(session) if session.manifest.settings.match else None
            for text in session.notes:
                note(text)
            size = "the test is decided" if match and match.decided else _describe_size(session)
            if not session.manifest.same_code:
                note(f"{session.folder.name}: {size}, seed {session.manifest.seed}")
            _play_with_progress(session, match)
    except LogError:  # which says itself how many games the log holds
        raise
    except (KeyboardInterrupt, Terminated, ArenaError, OSError):
        if session:
            note(f"Stopped with {_describe_logged(session)}. Go on with: {_go_on(session)}")
        raise
    is_over = (match and match.decided) or not session.has_games_left
    if session.budget_was_too_short and not is_over:
        note(
            f"The time is up, with {_describe_logged(session)}: {session.budget} was too short to "
            "log one. Go on with a longer --budget, or with none: "
            + command_for("resume", session.folder)
        )
    elif session.out_of_time and not is_over:
        note(f"The time is up, with {_describe_logged(session)}. Go on with: {_go_on(session)}")
    return session.folder


def _play_with_progress(session: "Session", match: "Match | None") -> None:
    """The time remaining is estimated only where the number of games to come is known."""
    is_known = not (session.manifest.settings.sprt or session.extra or session.budget)
    with progress("Games", session.total if is_known else None) as update:

        def update_with_budget(done: int, status: str) -> None:
            left = f"at most {describe_duration(session.time_left())} left"
            update(done, f"({status}, {left})" if status else f"({left})")

        update(session.done)
        (match or session).play(update_with_budget if session.budget else update)


def _describe_size(session: "Session") -> str:
    manifest, budget = session.manifest, session.budget
    if budget and session.endless:
        return f"{len(manifest.active):,} bots play for {describe_duration(budget.seconds)}"
    left = session.total - session.done + session.extra
    most = "at most " if left and (manifest.settings.sprt or session.extra) else ""
    size = f"{most}{plural(left, 'game')} to play"
    if manifest.settings.cup and session.extra:
        size = f"{plural(left - session.extra, 'game')} to play, and any tie-breaks"
    if manifest.settings.adaptive and not left:
        more = "--budget or --rounds plays" if manifest.is_open_ended else "a higher --rounds plays"
        return f"{size} ({more} more)"
    return f"{size} within {describe_duration(budget.seconds)}" if budget and left else size


def _describe_logged(session: "Session") -> str:
    if session.endless or session.extra or session.manifest.settings.sprt:
        before = len(session.log.done)
        new = f" ({session.logged - before:,} new)" if before else ""
        return f"{plural(session.logged, 'game')} logged{new}"
    return f"{session.done:,} of {plural(session.total, 'game')} logged"


def _go_on(session: "Session") -> str:
    return command_for(
        "resume", session.folder, *["--budget", session.budget] * bool(session.budget)
    )
