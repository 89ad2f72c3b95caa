"""What `arena bot add`, `list` and `check` print."""

import sys
from collections.abc import Sequence
from typing import Any

from arena import system
from arena.cli.terminal.output import Column, explain, note, print_rows, say, warn
from arena.players.intake.flags import USES
from arena.records.manifest import SHORT_HASH
from arena.tournament.bots.additions import Additions, Status
from arena.tournament.bots.checking import Trial
from mill_common.errors import ArenaError
from mill_common.words import plural

_LISTED_FILES = 20
_LISTED_BOTS = 10
_SHOWN_LINES = 30
_SHOWN_CAUSES = 3
_COUNTS = [Column(key, spec=",") for key in ("games", "wins", "draws", "losses", "forfeits")]


def print_additions(added: Additions) -> None:
    """Says nothing of a submission that is as it was, but counts it."""
    changed = added.having(Status.ADDED, Status.UPDATED)
    for bot in changed:
        assert bot.player is not None
        files = _some(bot.player.files, _LISTED_FILES) or "no files of its own"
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
        say(f"Identical code: {', '.join(group)}")
    for use in USES:
        if names := [bot.name for bot in changed if use in bot.uses]:
            listed = _some(names, _LISTED_BOTS if changed[0].in_class else len(names))
            say(f"{plural(len(names), 'bot')} import{'s' * (len(names) == 1)} {use}: {listed}")
    if any(bot.in_class for bot in added.bots) or added.having(Status.UNCHANGED, Status.REMOVED):
        say(_summary(added))


def _summary(added: Additions) -> str:
    words = {Status.FAILED: "not added", Status.STILL_FAILING: "still not added"}
    words[Status.REMOVED] = "left out since `arena bot remove`"
    counts = {words.get(status, str(status)): len(added.having(status)) for status in Status}
    parts = ", ".join(f"{count:,} {word}" for word, count in counts.items() if count)
    has_more = added.identical or any(bot.uses or bot.error for bot in added.bots)
    hint = " `arena bot list` shows each one's flags and problem." if has_more else ""
    return f"{plural(len(added.bots), 'submission')}: {parts}.{hint}"


def _some(names: Sequence[str], most: int) -> str:
    more = [f"and {len(names) - most:,} more"] if len(names) > most else []
    return ", ".join([*names[:most], *more])


def print_bots(rows: list[dict[str, Any]], output_format: str) -> None:
    if output_format == "table":
        rows = [row | {"version": row["version"] and row["version"][:SHORT_HASH]} for row in rows]
    shown = [key for key in rows[0] if any(row[key] for row in rows)]
    print_rows(rows, [Column(key) for key in shown], output_format)


def print_trial(trial: Trial, output_format: str) -> None:
    """One bot in full. Raises if it has failed."""
    for text in trial.warnings:
        warn(text)
    if trial.error:
        raise ArenaError(f"{trial.error}\nNo game was played.")
    assert trial.manifest is not None
    title = f"{trial.name} against {trial.manifest.players[1].label}"
    print_rows(trial.rows(), [Column("variant"), *_COUNTS], output_format, title)
    tell = say if output_format == "table" else note
    settings = trial.manifest.settings
    allowed = f" of {settings.move_time:g} s" if settings.move_time else ""
    if settings.clock_base:
        allowed += f", on a clock of {settings.clock_base:g}+{settings.clock_increment:g} s"
    tell(f"\nSlowest move: {_milliseconds(trial)} ms{allowed}")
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
        tell(f"\nTo store these games for `arena bot debug`: {system.join_command(trial.command)}")
        sys.stdout.flush()
        raise ArenaError(f"{trial.name} forfeited {len(trial.forfeits)} of {games}")
    but = f", but has {plural(len(trial.warnings), 'warning')}" if trial.warnings else ""
    tell(f"\n{trial.name} played {games} without a fault{but}.")


def print_trials(trials: Sequence[Trial], output_format: str) -> None:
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


def _findings(trial: Trial) -> list[str]:
    found = [str(trial.error).partition("\n")[0]] if trial.error else []
    if trial.forfeits:
        cause = trial.forfeits[0].forfeit.partition(": ")[2]
        games = plural(len(trial.games), "game")
        found.append(f"{trial.name} forfeited {len(trial.forfeits)} of {games}; the first: {cause}")
    return found + [f"Warning: {trial.name}: {text}" for text in trial.warnings]


def _milliseconds(trial: Trial) -> str:
    slowest = 1000 * trial.slowest()
    return f"{slowest:,.2f}" if slowest >= 0.01 else "under 0.01"
