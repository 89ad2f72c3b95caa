"""A match between two bots, as `arena match` and the report tell it."""

from typing import Any

from arena.records.loading.game_set import GameSet
from arena.stats.match import MatchCount, MatchTally, count_match
from arena.stats.scores import BOUND
from mill_common.words import listing, plural

SAME_CODE = "Check passed: apart from comments the code is the same, so no game was played."
_LOPSIDED = 0.1  # how much longer one arm of an interval may be than the other, beside a ±


class MatchResult(MatchCount):
    @staticmethod
    def of(games: GameSet) -> "MatchResult | None":
        found = count_match(games)
        return MatchResult(**vars(found)) if found else None

    def rows(self) -> list[dict[str, Any]]:
        """A row for each variant, and with several, one for "all"."""
        parts = self.by_variant if len(self.by_variant) > 1 else {}
        tallies = [*parts.items(), ("all" if parts else next(iter(self.by_variant)), self.total)]
        return [
            {
                "variant": name,
                "a": self.a,
                "b": self.b,
                "games": 2 * tally.pairs,
                "wins": tally.wins,
                "draws": tally.draws,
                "losses": tally.losses,
                "counted": 2 * tally.counted,
                "score": tally.score,
                "elo": tally.elo.elo,
                "elo_low": tally.elo.low,
                "elo_high": tally.elo.high,
                "pairs": " ".join(map(str, tally.counts)),
                "llr": tally.llr,
                "verdict": tally.verdict if is_last else None,
                "forfeits_a": self._forfeits(0, "" if is_last else name),
                "forfeits_b": self._forfeits(1, "" if is_last else name),
                "check": self.check if is_last else None,
            }
            for at, (name, tally) in enumerate(tallies, 1)
            for is_last in [at == len(tallies)]
        ]

    def _forfeits(self, side: int, variant: str = "") -> int:
        return sum(both[side] for name, both in self.forfeits.items() if variant in ("", name))

    def describe_check(self) -> str:
        """Of a gate, which always speaks of A."""
        a, b, own = self.a, self.b, self._forfeits(0)
        if self.same_code:
            return SAME_CODE
        margin = f"{-self.total.sprt[0]:g} Elo"
        if self.check == "forfeits":
            return f"Check failed: {a} forfeited {plural(own, 'game')}, which ends the match."
        if self.check == "worse":
            return f"Check failed: {a} is worse than {b}."
        if self.check == "undecided":
            return f"Check undecided: these games cannot tell whether {a} trails {b} by {margin}."
        gifts = plural(self._forfeits(1), "game")
        but = f" But {b} forfeited {gifts}, which makes it an easy test." * bool(self._forfeits(1))
        if self.total.draws == 2 * self.total.pairs:
            but = " But every game was drawn, so try a --variant that tells more."
        return f"Check passed: {a} does not trail {b} by {margin}, and forfeited nothing.{but}"

    @property
    def question(self) -> str:
        """What the first of the `sentences` answers."""
        if self.is_gate:
            return f"Is {self.a} no worse than {self.b}?"
        return "Did my change help?" if self.newer else f"Is {self.a} better than {self.b}?"

    def sentences(self) -> list[str]:
        """The answer, then its evidence. Of two versions, they speak for the newer one."""
        if self.same_code:
            return [self.describe_check()]
        flipped = self.newer == self.b and not self.is_gate
        one, other = (self.b, self.a) if flipped else (self.a, self.b)
        total = self.total.mirrored() if flipped else self.total
        parts = {
            name: tally.mirrored() if flipped else tally
            for name, tally in self.by_variant.items()
            if len(self.by_variant) > 1
        }
        names = (f"the newer {one}", f"the older {other}") if self.newer else (one, other)
        word, claim = _answer(total, *names)
        exceptions = _exceptions(total, parts)
        answer = f"{word}{', overall' if exceptions else ''}: {claim}."
        sentences = [
            (self.describe_check() if self.is_gate else answer) + exceptions,
            f"{one} against {other}: {describe_elo(total)}.",
            *(f"In {name}: {describe_elo(tally)}." for name, tally in parts.items()),
        ]
        if self.total.llr is not None and self.check != "forfeits":
            low, high = self.total.sprt
            asked = f"Does {self.a} lead by {high:g} Elo, or only by {low:g}?"
            if self.is_gate:
                asked = f"Is {self.a} as good, or {-low:g} Elo worse?"
            sentences.append(f"{asked} LLR {self.total.llr:+.2f}; the test stops at ±{BOUND:.2f}.")
        if self.versions and not (self.newer or self.is_gate):
            sentences.append(
                f"The records do not say which version is newer; {self.a} was named first."
            )
        return sentences

    def remarks(self) -> list[str]:
        """What a reader of the `rows` should know."""
        total = self.total
        remarks = [f"{plural(total.pairs, 'pair')}, {total.distinct:,} distinct."]
        if self.newer == self.b and not self.is_gate:
            remarks.append(f"The table is from the side of {self.a}, which was named first.")
        if total.collapsed:
            remarks.append(
                f"Left out as copies: {plural(total.collapsed, 'pair')} of {total.pairs:,}. From "
                "the same opening these bots always played the same games, which count once. "
                "Use --opening-turns, or raise it, for more variety."
            )
        return remarks

    def leader(self, variant: str) -> str | None:
        """The bot that is clearly better, in a variant or else over all of them."""
        several = len(self.by_variant) > 1
        tally = self.by_variant.get(variant, self.total) if several else self.total
        return self.a if _leads(tally) else self.b if _leads(tally.mirrored()) else None


def describe_elo(tally: MatchTally) -> str:
    """A's lead in words that stay true when there is no number to give."""
    elo, error, low, high = tally.elo
    if not tally.counted:
        return "no Elo, as no pair was played"
    if elo is None:
        return f"no finite Elo, as it {'won' if tally.wins else 'lost'} every game"
    lead = f"{elo:+z.1f}"
    one_sided = (low is not None and low > 0) or (high is not None and high < 0)
    if one_sided and not _leads(tally) and not _leads(tally.mirrored()):
        return f"{lead} Elo so far, which may be chance"  # the verdict is the more careful one
    if error is not None and low is not None and high is not None:
        even = abs(high + low - 2 * elo) <= _LOPSIDED * error
        return f"{lead}{f' ± {error:.1f}' if even else ''} Elo (95%: {low:+z.1f} to {high:+z.1f})"
    if low is not None:
        return f"{lead} Elo (95%: at least {low:+z.1f})"
    if high is not None:
        return f"{lead} Elo (95%: at most {high:+z.1f})"
    if tally.draws == 2 * tally.pairs:
        reason = "all draws"
    elif tally.counted > 1 and tally.counted in tally.counts:
        reason = "every pair scored the same"
    else:
        reason = "too few pairs"
    return f"{lead} Elo (no error bar: {reason})"


def _leads(tally: MatchTally) -> bool:
    """Whether A is clearly better. A test that is under way has shown nothing yet."""
    if tally.sprt and tally.verdict == "yes" and tally.sprt[0] >= 0:
        return True
    return tally.verdict != "undecided" and tally.plain_verdict == "yes"


def _answer(tally: MatchTally, a: str, b: str) -> tuple[str, str]:
    """Is A better, in a word and a claim. A test rules out a bound; it does not measure a lead."""
    verdict = tally.verdict
    if tally.sprt:
        low, high = tally.sprt
        if verdict == "undecided":
            return "Undecided", "the test needs more games; `arena resume --games N` plays them"
        if verdict == "yes" and low >= 0:
            return "Yes", f"{a} leads {b} by more than {low:zg} Elo"
        if verdict == "yes" and not _leads(tally):
            return "Not much worse, if at all", f"{a} does not trail {b} by {-low:g} Elo"
        if verdict == "no" and high > 0 and _leads(tally):
            return "Only a little", f"{a} is better than {b}, but not by {high:g} Elo"
        if verdict == "no" and high > 0:
            return "No", f"{a} does not lead {b} by {high:g} Elo"
    return {
        "yes": ("Yes", f"{a} is better than {b}"),
        "no": ("No", f"{a} is worse than {b}"),
        "undecided": ("Undecided", f"these games cannot tell whether {a} is better than {b}"),
    }[verdict]


def _exceptions(total: MatchTally, parts: dict[str, MatchTally]) -> str:
    """The variants in which A fares otherwise than the answer suggests."""
    ahead, behind = _leads(total), _leads(total.mirrored())
    better = [name for name, tally in parts.items() if _leads(tally)]
    worse = [name for name, tally in parts.items() if _leads(tally.mirrored())]
    trailing = [
        name
        for name, tally in parts.items()
        if tally.score is not None and tally.score < 0.5 and name not in worse
    ]
    clauses = [
        template.format(listing(names))
        for template, names, telling in (
            ("is better in {}", better, not ahead),
            ("is worse in {}", worse, not behind),
            ("trails in {}, which may be chance", trailing, ahead),
        )
        if names and telling
    ]
    return f" But it {', and '.join(clauses)}." if clauses else ""
