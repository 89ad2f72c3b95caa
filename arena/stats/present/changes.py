"""Did my change help? Compares each version of a bot with the one before it."""

from collections.abc import Sequence
from itertools import pairwise

from arena.records.loading.game_set import GameSet
from arena.stats.present.numbers import chance
from arena.stats.present.ratings import describe_record
from arena.stats.ratings import CONVINCING, RatingTable
from arena.stats.tournaments import entries
from mill_common.words import listing


def describe_changes(
    games: GameSet, overall: RatingTable, variants: Sequence[RatingTable] = ()
) -> list[str]:
    """A paragraph for each comparison that the ratings allow, the latest change first."""
    entered = {bot: entry for bot, entry in entries(games).items() if bot in overall.sample.bots}
    families: dict[str, list[str]] = {}
    for bot in sorted(entered, key=lambda bot: entered[bot].since):
        families.setdefault(entered[bot].player.name, []).append(bot)
    changes = [change for versions in families.values() for change in pairwise(versions)]
    changes.sort(key=lambda change: entered[change[1]].since, reverse=True)
    return [
        _compare(overall, variants, new, old, dated=entered[new].since != entered[old].since)
        for old, new in changes
    ]


def _compare(
    overall: RatingTable, variants: Sequence[RatingTable], new: str, old: str, dated: bool
) -> str:
    one, other = (f"the newer {new}", f"the older {old}") if dated else (new, old)
    better = _chance(overall, new, old)
    if better is None:
        return f"No games connect {one} with {other}, so they cannot be compared."
    parts = {
        table.variant: found
        for table in (variants if len(variants) > 1 else ())
        if (found := _chance(table, new, old)) is not None
    }
    side = _side(better)
    word = (
        {1: "Yes", 0: "Not clear", -1: "No"}[side] if dated or not side else "The versions differ"
    )
    exceptions = [
        f"{kind} in {listing(names)}"
        for kind, sign in (("better", 1), ("worse", -1))
        if (names := [name for name, found in parts.items() if _side(found) == sign != side])
    ]
    meetings = [
        f"But {describe_record(overall, surprise)}."
        for surprise in overall.surprises
        if {overall.sample.bots[bot] for bot in surprise[:2]} == {new, old}
        and surprise.wins > surprise.losses
        and (overall.sample.bots[surprise.bot] == new) == (better < 0.5)
    ]
    sentences = [
        f"{word}{', overall' if exceptions or meetings else ''}: the chance that {one} is better "
        f"than {other} is {chance(better)}.",
        f"But it is {', and '.join(exceptions)}." if exceptions else "",
        *meetings,
    ]
    if parts:
        chances = [f"{chance(found)} in {name}" for name, found in parts.items()]
        sentences.append(f"By variant, that chance is {listing(chances, len(chances))}.")
    return " ".join(filter(None, sentences))


def _chance(table: RatingTable, new: str, old: str) -> float | None:
    """None if no games connect the two."""
    if not {new, old} <= set(table.sample.bots):
        return None
    one, other = map(table.sample.bots.index, (new, old))
    group = table.frame["group"]
    return table.chance_better(one, other) if group[one] == group[other] else None


def _side(better: float) -> int:
    """1 for clearly better, −1 for clearly worse, and else 0."""
    return (better >= CONVINCING) - (better <= 1 - CONVINCING)
