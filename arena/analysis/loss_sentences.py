"""What a bot's losses have in common, in sentences for the command and the feedback pages."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping

import numpy as np

from arena.analysis.deciding import (
    EARLY_END,
    ESTIMATE,
    EXACT,
    MOVE,
    OPENING,
    START,
    describe_decision,
)
from arena.analysis.losses import Losses, command_to_see
from arena.records.game import UNKNOWN
from arena.stats.present.numbers import chance, p_value, percent, players
from arena.stats.sample import Sample
from arena.stats.scores import SIGNIFICANCE
from mill_common.words import fold, listing, plural
from mill_engine.endings import ENDINGS

_NAMED = 3  # opponents, versions or variants in a sentence
_BASES = {EXACT: "The tables show exactly", ESTIMATE: "The search estimates"}
_CAUSES = {
    OPENING: "by the prescribed opening",
    START: "from the start (its side loses against best play)",
    EARLY_END: "by stopping in a position that was not lost",
}


def describe_losses(losses: Losses, subject: str, public: Mapping[str, str] = {}) -> list[str]:
    """A short paragraph for each matter. `public` has other names for the opponents."""
    games, lost = losses.seats.index.nunique(), len(losses.lost)
    if not games:
        return [f"{subject} has not finished a game."]
    if not lost:
        which = "its one game" if games == 1 else f"any of its {games:,} games"
        return [f"{subject} did not lose {which}."]
    rate = "its one game" if games == 1 else _rate(lost, games, " games")
    said = [f"{subject} lost {rate}. {_endings(losses)}"]
    if losses.false_wins:
        said[0] += (
            f" Left out here: {plural(losses.false_wins, 'game')} in which its opponent failed "
            "before it had a turn."
        )
    if losses.seats["bot"].nunique() > 1:
        rates = _rates(losses, "bot", "as", "other player")
        said.append(f"That name stands for several players here. It lost {rates}.")
    if losses.seats["variant"].nunique() > 1:
        said.append(f"It lost {_rates(losses, 'variant', 'in', 'other variant')}.")
    said += [_colors(losses), _opponents(losses, public), " ".join(_where_decided(losses))]
    return said


def describe_examples(losses: Losses, variant: str | None = None) -> list[tuple[str, str]]:
    """For each game to look at, what it shows and its command. `variant` is the source's."""
    found = []
    for example in losses.examples():
        row, game, decision = example
        loss = losses.lost.loc[row]
        where = f" of {game.variant.name}" * (losses.seats["variant"].nunique() > 1)
        who = loss["bot"] if len(losses.bots) > 1 else "it"
        said = (
            f"In game {game.id}{where}, {who} had {str(loss['color']).title()} against "
            f"{players([str(loss['opponent'])])}. The ending was {name_ending(game.termination)}. "
            f"{describe_decision(game, decision, 'it', 'its')}."
        )
        found.append((said, command_to_see(losses.games, example, variant)))
    return found


def describe_sample(losses: Losses) -> str:
    return (
        f"Of the {len(losses.played):,} losses that were played out, a random sample of "
        f"{len(losses.decided):,} was examined."
    )


def name_ending(tag: str) -> str:
    """As in `"no legal turn" (blocked)`: the ending's words, and its tag if they lack it."""
    if tag not in ENDINGS:
        return "not recorded"
    words = ENDINGS[tag].short
    return f'"{words}"' + ("" if fold(tag) in fold(words) else f" ({tag})")


def _endings(losses: Losses) -> str:
    (first, most), *others = Counter(losses.lost["termination"]).most_common()
    if not others:
        return f"The ending was {'always ' * (most > 1 and first != UNKNOWN)}{name_ending(first)}."
    parts = [f"{name_ending(tag)} in {count:,}" for tag, count in others]
    return f"The ending was {listing([f'{name_ending(first)} in {most:,} of them', *parts])}."


def _rate(lost: int, games: int, noun: str = "") -> str:
    """`9 of 40 (22%)`. A few games get no percentage, and none is rounded to all or nothing."""
    share = lost / games
    shown = percent(share, 0) if share in (0, 1) or 0.01 <= share <= 0.99 else chance(share)
    return f"{lost:,} of {games:,}{noun}" + f" ({shown})" * (games >= 10)


def _rates(
    losses: Losses, key: str, word: str, other: str, name: Callable[[str], str] = str
) -> str:
    """By that column, the most losses first: `9 of 10 (90%) against A and 1 of 4 against B`."""
    games = Counter(losses.seats[key].reset_index().drop_duplicates()[key])
    lost = Counter(losses.lost[key])
    named = sorted(lost, key=lambda value: (-lost[value], games[value]))[:_NAMED]
    rest = [value for value in games if value not in named]
    if len(rest) == 1:
        named.append(rest.pop())
    parts = [f"{_rate(lost[value], games[value])} {word} {name(value)}" for value in named]
    if rest:
        rate = _rate(sum(lost[value] for value in rest), sum(games[value] for value in rest))
        parts.append(f"{rate} {word} {plural(len(rest), other)}")
    return listing(parts)


def _opponents(losses: Losses, public: Mapping[str, str]) -> str:
    def name(bot: str) -> str:
        return "itself" if [bot] == list(losses.bots) else players([public.get(bot, bot)])

    first, *others = losses.seats["opponent"].unique()
    said = f"It played only against {name(first)}."
    if others:
        said = f"It lost {_rates(losses, 'opponent', 'against', 'other opponent', name)}."
    if both := int(losses.seats.index.duplicated().sum()):
        said += f" In {plural(both, 'game')} it played both sides, so a win there is also a loss."
    return said


def _colors(losses: Losses) -> str:
    games, lost = Counter(losses.seats["color"]), Counter(losses.lost["color"])
    if len(games) == 1:
        return f"It played only as {next(iter(games)).title()}."
    rates = (f"{_rate(lost[side], games[side])} as {side.title()}" for side in ("white", "black"))
    excess, p = _color_test(losses)
    verdict = "These games cannot tell whether the colour matters"
    if p < SIGNIFICANCE:
        color, sign = "White" if excess > 0 else "Black", "= " * (p >= 0.001)
        verdict = f"Against the same opponent it loses more often as {color} (p {sign}{p_value(p)})"
    return f"It lost {listing(rates)}. {verdict}."


def _color_test(losses: Losses) -> tuple[float, float]:
    """The losses as White beyond those expected, and the p-value, by Mantel and Haenszel.

    It compares games with the same players, variant and opening. Copies count as in the ratings.
    """
    counted = Sample.of(losses.games.frame, losses.seats.index.unique().to_numpy()).counted()
    seats = losses.seats[losses.seats.index.isin(counted.row)]
    white, lost = (seats["color"] == "white").to_numpy(), seats["lost"].to_numpy()
    alone = ~seats.index.duplicated(keep=False)
    setting = seats.groupby(["bot", "opponent", "variant", "opening"], observed=True).ngroup()
    games, whites, beaten = (np.bincount(setting, alone & mark) for mark in (alone, white, lost))
    share = whites / games.clip(1)
    variances = share * (1 - share) * beaten * (games - beaten) / (games - 1).clip(1)
    coins = (lost & ~alone).sum()  # a loss to itself could fall to either colour
    excess = (lost & white).sum() - (share * beaten).sum() - coins / 2
    if abs(excess) <= 0.5:
        return excess, 1.0
    return excess, math.erfc((abs(excess) - 0.5) / math.sqrt(2 * variances.sum() + coins / 2))


def _where_decided(losses: Losses) -> Iterator[str]:
    played, decided = len(losses.played), losses.decided.values()
    if len(decided) < played:
        yield describe_sample(losses)
    for basis, lead in _BASES.items():
        counts = Counter(
            f"in the {it.phase} phase" if it.cause == MOVE else _CAUSES[it.cause]
            for it in decided
            if it.basis == basis
        )
        if counts:
            parts = [f"{count:,} {where}" for where, count in counts.most_common()]
            where = listing(parts if len(parts) > 1 else counts)
            were = "was" if counts.total() == 1 else "were"
            yield f"{lead} where {_losses(counts.total())} {were} decided: {where}."
    if any(it.basis == ESTIMATE and it.cause == MOVE for it in decided):
        yield "An estimate often misses the true turn, but seldom its phase."
    if known := sum(it.lost_by is not None for it in decided):
        yield f"In {_losses(known)}, the game was already lost when it reached the tables."
    different = len(losses.played.drop_duplicates(["variant", "moves_hash"]))
    if different < 0.9 * played:
        games = plural(different, "different game")
        yield f"The {played:,} losses that were played out are only {games}."
    if len(losses.forfeits):
        yield "A forfeit is not decided on the board, so its moves are not examined."
    if bare := len(losses.lost) - len(losses.forfeits) - played:
        yield f"For {_losses(bare)} no moves were recorded, so nothing tells what went wrong."


def _losses(count: int) -> str:
    return "1 loss" if count == 1 else f"{count:,} losses"
