"""What a first-move estimate says, in sentences."""

from typing import Any

import numpy as np

from arena.records.game import UNNAMED
from arena.stats.advantage import (
    BY_FIT,
    BY_GAMES,
    BY_PAIRS,
    FIRST,
    NEITHER,
    SECOND,
    UNKNOWN,
    Advantage,
    needs_no_fit,
)
from arena.stats.fit import DRAWN
from arena.stats.present.conditions import Conditions, solved_label
from arena.stats.present.numbers import (
    digits_for,
    p_value,
    percent,
    players,
    score_and_interval,
    span,
)
from arena.stats.present.ratings import describe_copies
from arena.stats.scores import SIGNIFICANCE, ScoreInterval, elo_of
from mill_common.words import plural

_EQUALS = '"equal" is what the first of two equal players would score'
LEGENDS = {
    "variant": "The score is the first player's mean, a draw counting half. A swept pair, in which "
    f"one bot won both games, pulls it to 50%; {_EQUALS}. Wins and draws are of all games. p "
    "is how often chance alone would take a score this far from 50%, in any of the variants.",
    "strength": f"A pairing's strength is the mean rating of its two bots; {_EQUALS}. These "
    "intervals are not corrected for their number.",
    "first-move": "Symmetric points go together. Bots choose their first moves, so compare the "
    'score with "expected", which is what the ratings of the bots in those games predict; '
    f"{_EQUALS}. The value with perfect play is the one after that move.",
}
NO_ROWS = {
    "strength": "No game could be used, so there are no pairings to compare.",
    "first-move": "No game that could be used has a first move from the usual start.",
}
_FEW_UNITS = 30
_TELLING_REACH = 0.04  # an interval that reaches no further to each side always gives a verdict


def cells(row: dict[Any, Any]) -> dict[str, str]:
    """The numbers of a row of any breakdown, as a table shows them."""
    low, high = row["equal_low"], row["equal_high"]
    equal, interval = score_and_interval(row["equal_score"], low, high)
    swept = row["swept"]
    return {
        "counted": f"{row['counted']:,}",
        "score": percent(row["score"], digits_for(low, high)),
        "swept": percent(swept if swept == 1 else min(swept, 0.99), 0),
        "equal": equal,
        "interval": interval,
        "p_holm": p_value(row.get("p_holm")),
        "expected": percent(row.get("expected")),
        "ratings": span(row["rating_from"], row["rating_to"]) if "rating_from" in row else "",
        "solved": solved_label(row["solved"], row["solved_by"]),
    }


def short_verdict(advantage: Advantage, conditions: Conditions) -> str:
    """Whether moving first matters, in a few words."""
    if describe_starts(conditions):
        return "chosen starts cannot tell"
    words = {FIRST: "it helps", SECOND: "it hurts", NEITHER: "no advantage found"}
    return words.get(advantage.finding, "these games cannot tell")


def describe_verdict(advantage: Advantage, conditions: Conditions) -> str:
    """Does moving first matter? It does; or what is ruled out; or why these games cannot tell."""
    return " ".join(verdict_and_remedy(advantage, conditions)).rstrip()


def verdict_and_remedy(advantage: Advantage, conditions: Conditions) -> tuple[str, str]:
    """The remedy is what would tell, and is empty where these games do."""
    if conditions.sharp:
        remedy = "To tell, play games without --sharp-openings, and look at them alone."
        return "These games cannot tell: they began well after the first move.", remedy
    if advantage.finding != UNKNOWN:
        return _describe_finding(advantage), ""
    why, remedy = _why_unknown(advantage, conditions)
    return f"These games cannot tell: {why}", remedy


def _describe_finding(advantage: Advantage) -> str:
    score, low, high, _ = advantage.equal
    assert score is not None and low is not None and high is not None
    if advantage.finding == NEITHER:
        limits = (
            f"{word} {percent(limit, digits_for(low, high))}{_in_elo(limit, ' ({})')}"
            for word, limit in (("above", high), ("below", low))
        )
        return (
            f"No advantage found: {_between_equals(advantage)}scores "
            f"{percent(score, digits_for(low, high))}, and a score {' or '.join(limits)} is "
            "ruled out."
        )
    effect = f"Moving first {'helps' if advantage.favours == FIRST else 'hurts'}"
    if advantage.suggestive:
        size = _with_interval(advantage.equal) + _in_elo(score, ", or {}")
        return f"{effect}: {_between_equals(advantage)}scores {size}."
    return (
        f"{effect}: the first player scored {_with_interval(advantage.estimate)} in these games. "
        f"How much it would score between equal players is less sure: {_span(low, high)}."
    )


def _between_equals(advantage: Advantage) -> str:
    equals = "" if advantage.basis.method == BY_GAMES else "between equal players, "
    return f"{equals}the first player "


def _why_unknown(advantage: Advantage, conditions: Conditions) -> tuple[str, str]:
    """The cause, what the games leave open, and what would tell."""
    basis, (score, low, high, _) = advantage.basis, advantage.equal
    if not basis.games:
        return "no game could be used.", ""
    if score is None:
        return (
            "they do not separate moving first from being stronger.",
            "Let each player start too.",
        )
    cause, remedy = _cause(advantage, conditions)
    if low is None or high is None:
        plain = percent(advantage.estimate.score)
        found = f"the first player scores {plain}, but from a single {_only_unit(advantage)}."
    elif advantage.suggestive:
        tested = advantage.estimate.p is not None and advantage.estimate.p < SIGNIFICANCE
        found = (
            f"{_between_equals(advantage)}seems to score {_with_interval(advantage.equal)}, but "
            f"{'among several variants ' if tested else ''}that may be chance "
            f"(p = {p_value(advantage.p_holm)})."
        )
    elif not needs_no_fit(basis.games) and not basis.fit.knows_first_move():
        found = f"{cause}."  # the interval is the prior's
    else:
        found = f"{cause}. {_between_equals(advantage).capitalize()}may score {_span(low, high)}."
    return found, remedy


def _cause(advantage: Advantage, conditions: Conditions) -> tuple[str, str]:
    """What most keeps the interval wide, and the cure."""
    basis, units = advantage.basis, advantage.units
    noun, size = ("pair" if basis.method == BY_PAIRS else "game"), len(np.unique(basis.unit))
    reach, plain_reach = _reach(advantage.equal), _reach(advantage.estimate)
    if basis.collapsed > len(basis.games) and size < _FEW_UNITS:
        cause = f"the bots repeat their games, which leaves {plural(size, noun)}"
        return cause, "To tell, play again with --opening-turns, or raise it."
    if units < min(size, _FEW_UNITS) and reach < 1.5 * plain_reach:
        cause = f"they come from only {plural(units, 'opening')}"
        return cause, conditions.more_openings and f"To tell, {conditions.more_openings}."
    # Equal bots sweep up to half of their pairs, so a middling share must be seen to matter.
    if size >= 5 and advantage.swept >= (0.5 if reach > 1.5 * plain_reach else 0.8):
        share = "every pair" if advantage.swept == 1 else ""
        share = share or f"{percent(min(advantage.swept, 0.99), 0)} of the pairs"
        cause = f"one bot won both games in {share}, a gap that hides any advantage"
        return cause, f"To tell, {conditions.self_play(_best(advantage))}."
    command = conditions.more_games(max(2, (reach / _TELLING_REACH) ** 2))
    cause = f"{plural(size, noun)} {'is' if size == 1 else 'are'} too few"
    return cause, f"To tell, play more games{command and f': `{command}`'}."


def _best(advantage: Advantage) -> str:
    return advantage.sample.bots[int(np.argmax(advantage.basis.fit.skills))]


def _reach(estimate: ScoreInterval) -> float:
    """Half the interval's width."""
    _, low, high, _ = estimate
    return 0.5 if low is None or high is None else (high - low) / 2


def _only_unit(advantage: Advantage) -> str:
    basis = advantage.basis
    if len(np.unique(basis.unit)) > 1:
        return "opening"
    return "pair of games" if basis.method == BY_PAIRS else "game"


def describe_play(advantage: Advantage, conditions: Conditions) -> str:
    """The bots and the opening policy, on which every such figure depends."""
    return f"Played by {players(advantage.sample.bots)}, with {conditions.openings}."


def describe_starts(conditions: Conditions) -> str:
    """Nothing unless the starts were such that the figure is not one of the game itself."""
    if conditions.sharp:
        return (
            "Sharp openings are chosen to be level, so the figures say nothing about the start of "
            "the game."
        )
    if conditions.balanced:
        return (
            "The openings were balanced: only drawn ones were kept, which removes first-move "
            "advantage. This figure says nothing about the game itself."
        )
    if conditions.set_up:
        return (
            f"{plural(conditions.set_up, 'game')} started from a set position, where the first "
            "player is the side to move. The figure holds for those positions, not for the game."
        )
    return ""


def advantage_remarks(
    advantage: Advantage, conditions: Conditions, brief: bool = False
) -> list[str]:
    """What was left out, and what else limits the estimate.

    `brief` leaves out what a report says beside its answers: the starts, and a table of draws.
    """
    basis, sample = advantage.basis, advantage.sample
    unit = "pair" if basis.method == BY_PAIRS else "game"
    starts = describe_starts(conditions)
    remarks = [] if brief else [starts]
    if conditions.prescribed and not starts:
        remarks.append("Openings change the game: the figure holds for this opening policy only.")
    if basis.method == BY_FIT and advantage.estimate.score is not None:
        remarks.append(
            "Not all games come in pairs with the colours swapped, so the score is the one that "
            "the rating fit's first-move term h gives the first of two equal players."
        )
    if basis.method == BY_GAMES:
        remarks.append(
            "With no names, the players are taken to be equal, and each game counts by itself."
            if UNNAMED in sample.bots
            else "One player had both sides, so the games need no pairing."
        )
    if (sample.outcome == DRAWN).all() and not brief:
        remarks.append(f"Every game was drawn. {conditions.explain_draws()}".rstrip())
    if basis.forfeits:
        remarks.append(f"Left out for a forfeit: {plural(basis.forfeits, unit)}.")
    if basis.unmatched:
        remarks.append(f"Left out for lack of a partner: {plural(basis.unmatched, 'game')}.")
    if basis.collapsed and brief:
        remarks.append(f"Left out as copies of other {unit}s: {plural(basis.collapsed, 'game')}.")
    elif basis.collapsed:
        remarks.append(describe_copies(basis.collapsed, unit))
    return list(filter(None, remarks))


def _with_interval(estimate: ScoreInterval) -> str:
    score, low, high, _ = estimate
    return f"{percent(score, digits_for(low, high))} (95% interval {_span(low, high)})"


def _span(low: float | None, high: float | None) -> str:
    digits = digits_for(low, high)
    return f"{percent(low, digits)} to {percent(high, digits)}"


def _in_elo(score: float, template: str) -> str:
    elo = elo_of(score)
    return "" if elo is None else template.format(f"{elo:+.{0 if abs(elo) >= 10 else 1}f} Elo")
