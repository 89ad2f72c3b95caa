"""Plays an open tournament in the terminal: progress, interruption, summary and report."""

import sys
from contextlib import AbstractContextManager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arena import system
from arena.cli.terminal.output import Column, explain, note, print_rows, progress, say, warn
from arena.cli.terminal.signals import Terminated, unwinding_on_signals
from arena.players.debug.case import player_of
from arena.records.log.writer import LogError
from arena.tournament.bot_logs import log_paths
from arena.tournament.dry_run import Estimate, estimate_new, estimate_rest
from arena.tournament.match import Match
from arena.tournament.plan.request import Change, Execution, TournamentOptions
from arena.tournament.session import Session, resume, start
from mill_common.errors import ArenaError
from mill_common.words import describe_duration, plural

if TYPE_CHECKING:
    from arena.records.loading.game_set import GameSet

_STATUS = {"yes": 0, "no": 3, "undecided": 4}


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
        if self.dry_run:
            self._print(estimate_new(request, self._execution(), warn))
        else:
            _play(start(request, self._execution(), warn), self)

    def resume(self, source: str | None, change: Change) -> None:
        if self.dry_run:
            self._print(estimate_rest(source, change, self._execution(), warn))
        else:
            _play(resume(source, change, self._execution(), warn), self)

    def _execution(self) -> Execution:
        return Execution(workers=self.workers, cluster=self.cluster, budget=self.budget)

    def _print(self, estimate: Estimate) -> None:
        if self.output_format != "table":
            print_rows([estimate.row()], [*map(Column, estimate.row())], self.output_format)
        explain(estimate.sentences(), self.output_format, gap=False)


def _play(opening: AbstractContextManager[Session], running: Running) -> None:
    output_format, method = running.output_format, running.method
    session, match = _play_all(opening)
    from arena.cli.views.loading import load

    games = load(str(session.folder.resolve()))
    if match:
        _print_match(games, output_format)
    else:
        from arena.cli.views.ratings import print_standings

        is_league = session.manifest.settings.adaptive or bool(session.manifest.later_nights)
        print_standings(games, output_format, method, current=is_league)
    _print_forfeits(session, games, output_format)
    replay = f" (replay one with: arena replay {_quoted(session)} {games.frame['id'].min()})"
    note(f"\nGames: {session.folder}{replay if len(games.frame) else ''}")
    if not running.no_report:
        from arena.report.build import write_report
        from arena.report.folder import usual_folder

        note(f"Report: {write_report(games, usual_folder(games), method)}")
    if match and match.tally.sprt:
        sys.stdout.flush()
        sys.exit(_STATUS[match.tally.verdict])


@unwinding_on_signals()
def _play_all(opening: AbstractContextManager[Session]) -> tuple[Session, Match | None]:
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
    if session.out_of_time and not is_over:
        note(f"The time is up, with {_describe_logged(session)}. Go on with: {_go_on(session)}")
    return session, match


def _play_with_progress(session: Session, match: Match | None) -> None:
    """The time remaining is estimated only where the number of games to come is known."""
    is_known = not (session.manifest.settings.sprt or session.extra or session.budget)
    with progress("Games", session.total if is_known else None) as update:

        def update_with_budget(done: int, status: str) -> None:
            left = f"at most {describe_duration(session.time_left())} left"
            update(done, f"({status}, {left})" if status else f"({left})")

        update(session.done)
        (match or session).play(update_with_budget if session.budget else update)


def _describe_size(session: Session) -> str:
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


def _describe_logged(session: Session) -> str:
    if session.endless or session.extra or session.manifest.settings.sprt:
        before = len(session.log.done)
        new = f" ({session.logged - before:,} new)" if before else ""
        return f"{plural(session.logged, 'game')} logged{new}"
    return f"{session.done:,} of {plural(session.total, 'game')} logged"


def _go_on(session: Session) -> str:
    budget = f" --budget {session.budget}" if session.budget else ""
    return f"arena resume {_quoted(session)}{budget}"


def _source(session: Session) -> str:
    folder = session.folder
    return folder.name if folder.parent == Path("results") else str(folder)


def _quoted(session: Session) -> str:
    return system.join_command([_source(session)])


def _print_forfeits(session: Session, games: "GameSet", output_format: str) -> None:
    """Of the bots that still play."""
    from arena.players.debug.hint import debug_command
    from arena.records.game import FORFEITS

    tell = say if output_format == "table" else note
    frame = games.frame[games.frame["termination"].isin(FORFEITS)]
    losers = frame["white"].astype(str).where(frame["score"] == 0, frame["black"].astype(str))
    logs = log_paths(session.folder, session.manifest)
    for bot, lost in frame.groupby(losers):
        label = player_of(session.manifest, str(bot)).label
        if label not in session.manifest.stages[-1].players:
            continue
        kinds = lost["termination"].astype(str).value_counts()
        first = games.game(lost.index[0])
        tell(
            f"\n{bot} forfeited {plural(len(lost), 'game')} "
            f"({', '.join(f'{kind}: {count:,}' for kind, count in kinds.items())})\n"
            f"  Game {first.id}: {first.comment}\n"
            f"  Replay it: arena replay {_quoted(session)} {first.id}\n"
            f"  Debug it: {debug_command(games, lost.index[0], _source(session))}\n"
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
