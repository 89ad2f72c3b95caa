"""Every version of a bot that has played in the workspace, with its commit and its rating."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arena.players.bundle import Bundle
from arena.players.entrants import from_snapshot
from arena.players.git import Commit, Repository
from arena.players.lookup import find_bot, resolve
from arena.players.names import BUILTIN_BOTS, split_options
from arena.records.loading.game_set import GameSet
from arena.records.loading.sources import load_games
from arena.records.manifest import Player
from arena.records.names import split_version
from arena.records.tournament import RESULTS_FOLDER, VariantLike, tournaments_of
from arena.stats.present.ratings import describe_unconnected
from arena.stats.present.tables import rate
from arena.stats.progress import ratings_by_version
from arena.stats.ratings import RatingTable
from arena.tournament.request import Warn
from mill_common.errors import ArenaError, UsageError
from mill_common.words import shorten


@dataclass(frozen=True)
class BotHistory:
    rows: list[dict[str, Any]]  # one for each version and set of options, the oldest first
    table: RatingTable  # of all the bots of those tournaments
    games: GameSet
    remarks: list[str]


def history_of(
    typed: str,
    workspace: Path,
    warn: Warn,
    variant: VariantLike | None = None,
    method: str = "trueskill",
    anchor: str | None = None,
) -> BotHistory:
    """The ratings are fitted to all the games of the tournaments that the bot was in."""
    typed = split_options(split_version(typed)[0])[0]
    present = find_bot(typed, workspace)
    name = present.name if present else typed
    stored = tournaments_of(name, workspace, lambda error: warn(f"left out: {error}"))
    folders = [one.folder.absolute() for one in stored if not one.manifest.has_person]
    games = load_games(folders, workspace, variant) if folders else None
    if games is None or not games.frame["score"].notna().any():
        if not (present or stored or name.lower() in BUILTIN_BOTS):
            resolve(typed, workspace)  # says what is wrong with the name
        raise UsageError(f"{shorten(name)} has finished no game in {RESULTS_FOLDER}/ yet")
    for text in games.notes:
        warn(text)
    players = {bot: entry.player for bot, entry in games.appearances.items()}
    spellings = {one.base_name for one in players.values()}
    own = {
        bot: one
        for bot, one in players.items()
        if one.base_name == name
        or (name not in spellings and one.base_name.casefold() == name.casefold())
    }
    [table] = rate(games, method, overall=True, anchor=anchor)
    versions = ratings_by_version(games, table, own)
    if versions.empty:
        raise UsageError(f"{shorten(name)} has finished no game in {RESULTS_FOLDER}/ yet")
    versions["bot"], shown = [own[bot].versioned_name for bot in versions["bot"]], versions["bot"]
    commits = _commits(games, own, workspace / present.path if present else workspace)
    now = _present_version(typed, workspace)
    rows = [
        {
            "bot": row["bot"],
            "version": row["version"],
            "current": row["version"] == now,
            "first_seen": row["since"],
            "commit": commit.id if (commit := commits.get(row["version"])) else None,
            "subject": commit and commit.subject,
            "tournaments": _tournaments(games, bot),
            **{key: row[key] for key in ("games", "mu", "low", "high", "note")},
        }
        for bot, row in zip(shown, versions.to_dict("records"), strict=True)
    ]
    remarks = [describe_unconnected(versions)]
    if now and not any(row["current"] for row in rows):
        remarks.append(f"As it is now, {name} has not played.")
    return BotHistory(rows, table, games, list(filter(None, remarks)))


def _present_version(typed: str, workspace: Path) -> str:
    with suppress(ArenaError, OSError):
        return resolve(typed, workspace).player.version
    return ""


def _tournaments(games: GameSet, bot: str) -> list[str]:
    """Those in which it has a game."""
    frame = games.frame
    sources = frame["source"][(frame["white"] == bot) | (frame["black"] == bot)].unique()
    return [games.paths[source].parent.name for source in sources]


def _commits(games: GameSet, own: dict[str, Player], path: Path) -> dict[str, Commit]:
    """By version. They are looked for now, as an author commits after playing."""
    files: dict[str, Bundle] = {}
    named: dict[str, str] = {}  # for versions that were taken from a commit
    for source, tournament in games.tournaments.items():
        for player in tournament.manifest.players:
            if games.player_names[source][player.label] in own:
                named |= {player.version: player.commit} if player.commit else {}
                with suppress(ArenaError, OSError):
                    if player.version not in files:
                        files[player.version] = from_snapshot(tournament.folder, player).bundle
    found: dict[str, Commit] = {}
    with suppress(ArenaError, OSError):  # there may be no Git, or no such commit any more
        repository = Repository(path)
        found = repository.first_commits(path if path.is_dir() else path.parent, files)
        for version in named.keys() - found.keys():
            found[version] = repository.commit(named[version])
    return found
