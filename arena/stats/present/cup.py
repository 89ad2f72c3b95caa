"""A knockout or a Swiss tournament in rows and sentences, under the names that its games have."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from arena.records.cup import BYE, TIE_BREAKS, Cup, Encounter
from arena.records.loading.game_set import GameSet, RenamedGames
from arena.stats.present.numbers import halves
from mill_common.words import plural

MATCH_COLUMNS = (
    *("round", "a", "b", "seed_a", "seed_b", "games", "points_a", "points_b"),
    *("tie_breaks", "winner", "decided_by"),
)
_LAST_ROUNDS = ("Final", "Semi-finals", "Quarter-finals")


@dataclass(frozen=True)
class CupResult:
    cup: Cup
    names: list[str]  # by seed

    @staticmethod
    def of(games: GameSet) -> "CupResult | None":
        """None unless the games are all of one cup's, and no others."""
        if isinstance(games, RenamedGames):
            found = CupResult.of(games.original)
            return found and CupResult(found.cup, [games.new_names[bot] for bot in found.names])
        manifest = games.manifests.get(0)
        if not (manifest and manifest.settings.cup and len(games.paths) == 1) or games.narrowed:
            return None
        names = [games.player_names[0][player.label] for player in manifest.players]
        return CupResult(Cup(manifest, games.scores()), names)

    @property
    def title(self) -> str:
        return "Knockout" if self.cup.is_knockout else "Swiss tournament"

    def name(self, player: int | None) -> str | None:
        return None if player is None or player == BYE else self.names[player]

    def round_title(self, index: int) -> str:
        later = self.cup.length - 1 - index
        if not self.cup.is_knockout:
            return f"Round {index + 1}"
        return _LAST_ROUNDS[later] if later < len(_LAST_ROUNDS) else f"Round of {2 << later}"

    def answer(self) -> str:
        """Who has won, and how. A win in a cup is a result, and no estimate of strength."""
        cup, champion = self.cup, self.cup.champion
        if champion is None:
            under_way = (at for at, it in enumerate(cup.rounds) if not all(m.is_over for m in it))
            return f"Nobody yet: it has reached round {next(under_way) + 1} of {cup.length}."
        if cup.is_knockout:
            [final] = cup.rounds[-1]
            loser = final.opponent_of(champion)
            how = " ".join(filter(None, [describe_score(final, champion), describe_tie(final)]))
            return f"{self.names[champion]} won the final against {self.name(loser)}, {how}."
        first, second, *_ = cup.standings()
        answer = f"{self.names[champion]} won, with {halves(first.points)} of {cup.length}"
        answer += " point" + "s" * (cup.length > 1)
        if first.points > second.points:
            return f"{answer}."
        by = "as the higher seed"
        if first.buchholz > second.buchholz:
            by = "on Buchholz"
        elif first.game_points > second.game_points:
            by = "on the points of single games"
        return f"{answer}, and is ahead of {self.names[second.player]} {by}."

    def describe_rules(self) -> str:
        if self.cup.is_knockout:
            return (
                "The number before a name is its seed. A level match goes on with further pairs of "
                f"games, and after {TIE_BREAKS} of them to the higher seed."
            )
        return (
            "A match that is won, or a bye, gives a point, and a level one half. Ties are broken "
            "by Buchholz, the sum of the opponents' points; then by the points of single games, "
            "and then by seed."
        )

    def match_frame(self) -> pd.DataFrame:
        """The matches whose two sides are known. In a bye, `b` is None."""
        rows = []
        for number, matches in enumerate(self.cup.rounds, 1):
            for match in matches:
                if match.one is None or match.other is None:
                    continue
                a, b = (match.other, BYE) if match.one == BYE else (match.one, match.other)
                values = (
                    *(number, self.name(a), self.name(b), a + 1, None if b == BYE else b + 1),
                    *(match.games, match.points_of(a), match.points_of(b), match.tie_breaks),
                    *(self.name(match.winner), _decided_by(match)),
                )
                rows.append(values)
        return pd.DataFrame(rows, columns=list(MATCH_COLUMNS)).astype({"seed_b": "Int64"})

    def bracket_lines(self) -> list[dict[str, str]]:
        """A knockout's matches in words, each with its winner first."""

        def seeded(player: int | None) -> str:
            return (
                "bye"
                if player == BYE
                else ""
                if player is None
                else f"{player + 1}. {self.names[player]}"
            )

        lines = []
        for at, matches in enumerate(self.cup.rounds):
            for match in matches:
                first = match.one if match.winner is None else match.winner
                if first is not None and match.other is not None:
                    line = {"round": self.round_title(at), "bot": seeded(first)}
                    line["score"] = describe_score(match, first) if match.games else ""
                    line["against"] = seeded(match.opponent_of(first))
                    line["decided"] = describe_tie(match) if match.is_over else "not yet"
                    lines.append(line)
        return lines

    def standing_rows(self) -> list[dict[str, Any]]:
        """Of a Swiss."""
        return [
            {"rank": rank, "bot": self.names[row.player], "seed": row.player + 1}
            | {"points": row.points, "buchholz": row.buchholz, "game_points": row.game_points}
            for rank, row in enumerate(self.cup.standings(), 1)
        ]


def _decided_by(match: Encounter) -> str | None:
    if match.is_bye or match.winner is None:
        return "bye" if match.is_bye else None
    return "seed" if match.is_level else "tie-break" if match.tie_breaks else "games"


def describe_score(match: Encounter, player: int | None) -> str:
    """From that player's side, as in `2½–1½`."""
    own = match.points_of(player)
    return f"{halves(own)}–{halves(match.games - own)}"


def describe_tie(match: Encounter) -> str:
    """Nothing unless a knockout match was level."""
    pairs = plural(match.tie_breaks, "tie-break")
    if _decided_by(match) == "seed":
        return f"as the higher seed after {pairs}"
    return "" if not match.tie_breaks else f"after {pairs}" if match.is_over else "in a tie-break"
