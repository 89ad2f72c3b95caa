"""`arena run`, `match` and `resume`: progress, interruption, the summary and the report."""

import sys
from contextlib import AbstractContextManager
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import click

from arena.cli.options import complete_bot, complete_source, game_options, running_options
from arena.cli.output import Column, explain, note, print_rows, progress, say, warn
from arena.cli.terminal import Terminated, unwinding_on_signals
from arena.records.tournament import command_for
from arena.tournament.request import Change, Execution, TournamentOptions
from mill_common.errors import ArenaError
from mill_common.words import describe_duration, plural

if TYPE_CHECKING:
    from arena.records.loading.game_set import GameSet
    from arena.tournament.dry_run import RunForecast
    from arena.tournament.session import Match, Session

_STATUS = {"yes": 0, "no": 3, "undecided": 4}


@click.command("run")
@click.argument("bots", nargs=-1, metavar="[BOT]...", shell_complete=complete_bot)
@click.option(
    "--games", type=int, metavar="N", help="Games per pairing and variant; even.  [default: 20]"
)
@click.option(
    "--pairing",
    type=click.Choice(("round-robin", "adaptive"), case_sensitive=False),
    help="adaptive pairs bots of like strength, round by round, which ranks many bots in fewer "
    "games.  [default: round-robin]",
)
@click.option(
    "--rounds",
    type=int,
    metavar="N",
    help="Rounds of adaptive pairing, each a pair of games per bot and variant.  "
    "[default: 20, or as many as --budget allows]",
)
@click.option(
    "--gauntlet",
    multiple=True,
    metavar="BOT",
    shell_complete=complete_bot,
    help="Play only the pairings of this bot; repeatable.",
)
@game_options
@running_options
def run_command(**options: Any) -> None:
    """Play a tournament, print the standings and write the report.

    BOT is a registered name, a built-in name, a script's path or NAME@TOURNAMENT, with any
    options after a colon: alphabeta:depth=6. With no BOT, the registered bots play with
    random, greedy, mcts and alphabeta.
    """
    from arena.tournament.request import TournamentOptions

    running = Running.take_from(options)
    running.start(TournamentOptions(**options))


@click.command("match")
@click.argument("a", shell_complete=complete_bot)
@click.argument("b", shell_complete=complete_bot)
@click.option(
    "--games",
    type=int,
    metavar="N",
    help="Games per variant; even.  [default: 200, or at most 10,000 with --sprt]",
)
@click.option(
    "--sprt",
    type=float,
    nargs=2,
    metavar="ELO0 ELO1",
    help="Stop once it is clear whether A leads by ELO1 (exit status 0) or only by ELO0 (3). "
    "The status is 4 if the games run out first.",
)
@game_options
@running_options
def match_command(a: str, b: str, **options: Any) -> None:
    """Is bot A better than bot B?

    Each pair starts with four random turns, unless --opening-turns or --openings says otherwise.
    To see whether a change helped: arena match mybot mybot@monday
    """
    from arena.tournament.request import TournamentOptions

    running = Running.take_from(options)
    running.start(TournamentOptions(bots=(a, b), match=True, **options))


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
@running_options
def resume_command(name: str | None, **options: Any) -> None:
    """Play only what a tournament or a match is missing.

    NAME is a tournament's name or folder; left out, it is the latest. The bots play as they were
    when they were entered, under the tournament's own settings.
    """
    from arena.tournament.request import Change

    running = Running.take_from(options)
    running.resume(name, Change(**options))


@dataclass(frozen=True, kw_only=True)
class Running:
    """The options that `run`, `match` and `resume` share."""

    budget: str | None
    dry_run: bool
    workers: int | None
    cluster: str | None
    method: str
    no_report: bool
    output_format: str

    @staticmethod
    def take_from(options: dict[str, Any]) -> "Running":
        return Running(**{item.name: options.pop(item.name) for item in fields(Running)})

    def start(self, request: TournamentOptions) -> None:
        from arena.tournament.dry_run import forecast_new
        from arena.tournament.session import start

        if self.dry_run:
            self._print(forecast_new(request, self._execution(), warn))
        else:
            _play(start(request, self._execution(), warn), self)

    def resume(self, source: str | None, change: Change) -> None:
        from arena.tournament.dry_run import forecast_rest
        from arena.tournament.session import resume

        if self.dry_run:
            self._print(forecast_rest(source, change, self._execution(), warn))
        else:
            _play(resume(source, change, self._execution(), warn), self)

    def _execution(self) -> Execution:
        return Execution(
            workers=self.workers,
            cluster=self.cluster,
            budget=self.budget,
            report=not self.no_report,
        )

    def _print(self, forecast: "RunForecast") -> None:
        if self.output_format != "table":
            print_rows([forecast.row()], [*map(Column, forecast.row())], self.output_format)
        explain(forecast.sentences(), self.output_format, gap=False)


def _play(opening: "AbstractContextManager[Session]", running: Running) -> None:
    output_format, method = running.output_format, running.method
    session, match = _play_all(opening)
    from arena.cli.options import load

    games = load(str(session.folder.resolve()))
    if match:
        _print_match(games, output_format)
    else:
        from arena.cli.commands.ratings import print_standings

        is_league = session.manifest.settings.adaptive or bool(session.manifest.later_nights)
        print_standings(games, output_format, method, current=is_league)
    _print_forfeits(session, games, output_format)
    replay = command_for("replay", session.folder, games.frame["id"].min())
    note(f"\nGames: {session.folder}" + f" (replay one with: {replay})" * (len(games.frame) > 0))
    if not running.no_report:
        from arena.report.build import usual_folder, write_report

        note(f"Report: {write_report(games, usual_folder(games), method)}")
    if match and session.manifest.settings.sprt:
        sys.stdout.flush()
        sys.exit(_STATUS[match.verdict])


@unwinding_on_signals()
def _play_all(opening: "AbstractContextManager[Session]") -> "tuple[Session, Match | None]":
    from arena.records.log.writer import LogError
    from arena.tournament.session import Match

    session = None
    try:
        with opening as session:
            match = Match(session) if session.manifest.settings.match else None
            for text in session.notes:
                note(text)
            size = "the test is decided" if match and match.decided else _describe_size(session)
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
    return session, match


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


def _print_forfeits(session: "Session", games: "GameSet", output_format: str) -> None:
    """Of the bots that still play."""
    from arena.records.loading.game_set import debug_command
    from arena.tournament.bot_logs import log_paths
    from mill_engine.endings import FORFEITS

    tell = say if output_format == "table" else note
    frame = games.frame[games.frame["termination"].isin(FORFEITS)]
    losers = frame["white"].astype(str).where(frame["score"] == 0, frame["black"].astype(str))
    logs = log_paths(session.folder, session.manifest)
    for bot, lost in frame.groupby(losers):
        label = games.appearances[str(bot)].player.label
        if label not in session.manifest.stages[-1].players:
            continue
        kinds = lost["termination"].astype(str).value_counts()
        first = games.game(lost.index[0])
        tell(
            f"\n{bot} forfeited {plural(len(lost), 'game')} "
            f"({', '.join(f'{kind}: {count:,}' for kind, count in kinds.items())})\n"
            f"  Game {first.id}: {first.comment}\n"
            f"  Replay it: {command_for('replay', session.folder, first.id)}\n"
            f"  Debug it: {debug_command(games, lost.index[0])}\n"
            f"  Its output: {logs[label]}"
        )


def _print_match(games: "GameSet", output_format: str) -> None:
    from arena.stats.present.match import MatchResult

    tell = say if output_format == "table" else note
    columns = [
        Column("variant"),
        *(Column(key, spec=",") for key in ("games", "wins", "draws", "losses")),
        Column("score", spec=".1%"),
        Column("elo", "Elo", "+z.1f"),
        Column("pairs", "pairs scoring 0, ¼, ½, ¾, 1"),
    ]
    result = MatchResult.of(games)
    if result is None:
        tell("Undecided: no pair of games was finished.")
        if output_format != "table":
            print_rows([], columns, output_format)
        return
    tell("\n".join([*result.sentences(), ""]))
    print_rows(result.rows(), columns, output_format)
    tell("\n" + " ".join(result.remarks()))
