"""The best bots of an earlier tournament, for `--from` and `--top`."""

from arena.players.entrants import Entrant, from_snapshot
from arena.players.lookup import as_stored
from arena.records.loading.sources import load_games
from arena.records.tournament import Tournament
from arena.stats.present.ratings import describe_unfinished
from arena.stats.present.tables import rate
from arena.tournament.request import Warn
from mill_common.errors import UsageError
from mill_common.words import plural


def finalists(tournament: Tournament, top: int | None, warn: Warn) -> list[Entrant]:
    """Those that still play there, as they played, by their rating over all its variants."""
    name = tournament.folder.name
    games = load_games([tournament.folder.resolve()], indexed=False)
    tables = rate(games, overall=True) if len(games.frame) else []
    if not tables or tournament.manifest.has_person:
        raise UsageError(f'"{name}" has no games between bots to seed them by')
    rows = tables[0].frame[tables[0].frame["active"] & (tables[0].frame["games"] > 0)]
    if top is not None and top > len(rows):
        raise UsageError(
            f'--top {top} is more than "{name}" has: {plural(len(rows), "current bot")} with games'
        )
    if rows["group"].nunique() > 1:
        raise UsageError(
            f'no games connect some bots of "{name}", so their ratings cannot seed them; go on '
            "with it through `arena resume`"
        )
    if unfinished := describe_unfinished(games):
        warn(f"the seeds rest on part of the games. {unfinished}")
    players = [games.appearances[bot].player for bot in rows["bot"][:top]]
    return [
        from_snapshot(tournament.folder, player).with_player(label=player.name)
        if player.kind == "builtin"
        else as_stored(tournament, player, name)
        for player in players
    ]
