"""What `run`, `match`, `tune` and `resume` print once the games are over."""

from pathlib import Path

from arena.cli.commands.ratings import print_standings
from arena.cli.output import Column, explain, fitting, note, print_rows, say
from arena.records.loading.game_set import GameSet, debug_command
from arena.records.tournament import command_for
from arena.stats.present.advantage import cells, short_verdict
from arena.stats.present.match import MatchResult
from arena.stats.present.tables import measure
from arena.stats.present.tuning import TuningResult
from arena.tournament.bot_logs import log_paths
from mill_common.words import plural
from mill_engine.endings import FORFEITS

_MATCH = [
    Column("variant"),
    *(Column(key, spec=",") for key in ("games", "wins", "draws", "losses")),
    Column("score", spec=".1%"),
    Column("elo", "Elo", "+z.1f"),
    Column("pairs", "pairs scoring 0, ¼, ½, ¾, 1"),
]
_FIRST_MOVE = [
    Column("variant"),
    Column("verdict", "does moving first matter?"),
    Column("equal", "score", "s"),
    Column("interval", "95% interval", "s"),
    Column("solved", "perfect play"),
]
_TUNING = [
    Column("option"),
    *(Column(key, spec="g") for key in ("low", "high", "default", "tuned")),
]


def print_summary(games: GameSet, folder: Path, output_format: str, method: str) -> str:
    """Of one tournament. Returns the verdict of its gate or sequential test, if it has one."""
    manifest, verdict = games.manifests[0], ""
    if tuning := TuningResult.of(games):
        _print_tuning(tuning, output_format)
    elif manifest.settings.match:
        verdict = _print_match(games, output_format)
    else:
        is_league = manifest.settings.adaptive or bool(manifest.later_nights)
        print_standings(games, output_format, method, current=is_league)
        if output_format == "table" and not manifest.settings.cup:
            _print_first_move(games, folder)
    _print_forfeits(games, folder, output_format)
    return verdict if manifest.settings.sprt else ""


def _print_first_move(games: GameSet, folder: Path) -> None:
    rows = []
    for item, conditions in measure(games):
        row = item.row() | {"solved": conditions.solved, "solved_by": conditions.solved_by}
        if item.equal.low is None:  # the score alone would be mostly the prior's
            row["equal_score"] = None
        rows.append(row | cells(row) | {"verdict": short_verdict(item, conditions)})
    if rows:
        say()
        print_rows(rows, fitting(_FIRST_MOVE, rows, ("equal", "interval")))
        command = command_for("advantage", folder)
        say(f"\nThe score is the first player's, between equal players. For more: {command}")


def _print_match(games: GameSet, output_format: str) -> str:
    tell = say if output_format == "table" else note
    result = MatchResult.of(games)
    if result is None:
        tell("Undecided: no pair of games was finished.")
        if output_format != "table":
            print_rows([], _MATCH, output_format)
        return "undecided"
    tell("\n".join(result.sentences()))
    rows = result.rows()
    if not result.same_code:
        tell("")
        sides = [Column("forfeits_a", "forfeits", ","), Column("forfeits_b", "theirs", ",")]
        shown = sides if rows[-1]["forfeits_a"] or rows[-1]["forfeits_b"] else []
        print_rows(rows, [*_MATCH[:5], *shown, *_MATCH[5:]], output_format)
        tell("\n" + " ".join(result.remarks()))
    elif output_format != "table":
        print_rows(rows, _MATCH, output_format)
    return result.check or result.total.verdict


def _print_tuning(result: TuningResult, output_format: str) -> None:
    tell = say if output_format == "table" else note
    if match := MatchResult.of(result.games):
        tell("\n".join([*match.sentences(), ""]))
    print_rows(result.rows(), _TUNING, output_format)
    tell("")
    explain(result.sentences(), output_format, gap=False)


def _print_forfeits(games: GameSet, folder: Path, output_format: str) -> None:
    """Of the bots that still play."""
    tell = say if output_format == "table" else note
    manifest = games.manifests[0]
    frame = games.frame[games.frame["termination"].isin(FORFEITS)]
    losers = frame["white"].astype(str).where(frame["score"] == 0, frame["black"].astype(str))
    logs = log_paths(folder, manifest)
    for bot, lost in frame.groupby(losers):
        label = games.appearances[str(bot)].player.label
        if label not in manifest.stages[-1].players:
            continue
        kinds = lost["termination"].astype(str).value_counts()
        first = games.game(lost.index[0])
        tell(
            f"\n{bot} forfeited {plural(len(lost), 'game')} "
            f"({', '.join(f'{kind}: {count:,}' for kind, count in kinds.items())})\n"
            f"  Game {first.id}: {first.comment}\n"
            f"  Replay it: {command_for('replay', folder, first.id)}\n"
            f"  Debug it: {debug_command(games, lost.index[0])}\n"
            f"  Its output: {logs[label]}"
        )
