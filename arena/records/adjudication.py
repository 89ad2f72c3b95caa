"""The rules by which a tournament ends games early. `tournament/adjudicator.py` applies them."""

from collections.abc import Iterable
from dataclasses import dataclass

from mill_common import checks
from mill_common.errors import UsageError
from mill_common.words import shorten
from mill_engine.endings import Ending

# The turns in a row, of both sides, for which each must hold. `benchmarks/sharp.py` measures them.
USUAL_TURNS = {
    Ending.SCORE_DRAW.tag: 10,
    Ending.SCORE_WIN.tag: 4,
    Ending.TABLE_DRAW.tag: 30,
    Ending.TABLE_WIN.tag: 24,
}
BY_SCORES = (Ending.SCORE_DRAW.tag, Ending.SCORE_WIN.tag)
BY_TABLES = (Ending.TABLE_DRAW.tag, Ending.TABLE_WIN.tag)
SCORE_DIGITS = 4  # the decimals of a score that count
_FLAG = "--adjudicate-by"
_MOST_TURNS = 1000


@dataclass(frozen=True)
class Adjudication:
    """Each rule's turns, which are 0 if it is off."""

    score_draw: int = 0
    score_win: int = 0
    table_draw: int = 0
    table_win: int = 0
    solved: tuple[str, ...] = ()  # the variants whose tables are consulted

    @staticmethod
    def of(rules: dict[str, int], solved: Iterable[str] = ()) -> "Adjudication":
        turns = {rule.replace("-", "_"): count for rule, count in rules.items()}
        return Adjudication(**turns, solved=tuple(solved))

    @property
    def rules(self) -> dict[str, int]:
        """The turns of those that are on, by the termination that they give."""
        turns = {rule: getattr(self, rule.replace("-", "_")) for rule in USUAL_TURNS}
        return {rule: count for rule, count in turns.items() if count}

    @property
    def reads_scores(self) -> bool:
        return bool(self.score_draw or self.score_win)

    def flags(self) -> list[str]:
        return [word for rule, turns in self.rules.items() for word in (_FLAG, f"{rule}={turns}")]


def read_rules(given: object) -> dict[str, int]:
    """From the values of `--adjudicate-by`, each `RULE` or `RULE=TURNS`."""
    rules = {}
    for item in (item for text in checks.texts(_FLAG, given) for item in text.split(",")):
        name, equals, turns = (part.strip() for part in item.partition("="))
        rule = checks.choice(_FLAG, name.lower().replace("_", "-"), tuple(USUAL_TURNS))
        if not equals:
            turns = str(USUAL_TURNS[rule])
        if turns not in map(str, (0, *range(2, _MOST_TURNS + 1))):
            raise UsageError(
                f"{_FLAG} {rule} takes from 2 to {_MOST_TURNS:,} turns, so that both sides have "
                f'one, or 0 for off; not "{shorten(turns)}"'
            )
        rules[rule] = int(turns)
    return rules
