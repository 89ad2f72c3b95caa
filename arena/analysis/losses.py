"""One bot's losses: a row for each with what decided it, and three games to look at.

Nothing here depends on the spelling of a name, so a page says the same with pseudonyms.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd

from arena.analysis.deciding import EXACT, FORFEIT, TurningPoint, forfeit_after, turn_to_show
from arena.records.game import UNSPECIFIED, Game
from arena.records.loading.game_set import GameSet, debug_command
from arena.records.tournament import command_for
from arena.stats.sample import double_forfeits
from mill_engine.endings import FORFEITS
from mill_engine.solving.api import oracle_for

_LOGGED = ("source", "id", "variant", "bot", "color", "opponent", "termination", "turns")
LOSS_KEYS = (*_LOGGED, "cause", "basis", "turn", "phase", "move", "better", "lost_by")
_MOST_SEARCHED = 300  # losses
_MOST_GRADED = 5_000  # the same, where the tables leave nothing to search
_LEAST_SAMPLE = 10
_EXAMPLES = 3


class Example(NamedTuple):
    """A loss to look at, by its row of the games' frame."""

    row: int
    game: Game
    decision: TurningPoint


class _Candidate(NamedTuple):
    row: int
    decision: TurningPoint
    kind: tuple[str, str]
    setting: tuple[str, str, str]
    moves: int  # a hash


class Losses:
    """Those of some players, taken together. `examine` finds out what decided them.

    `seats` has the frame's row for each finished game of theirs, and twice for one between them,
    with the `bot`, its `color`, its `opponent` and whether it `lost`. `lost` has the losses, of
    which some are `forfeits`, some were `played` out, and the rest are bare results.
    The `false_wins` of double forfeits say nothing of a bot's play, and have no seat.
    """

    def __init__(self, games: GameSet, bots: Sequence[str]) -> None:
        self.games, self.bots = games, bots
        frame, sides = games.frame, []
        for color, other, lost in (("white", "black", 0), ("black", "white", 1)):
            own = frame[frame[color].isin(bots) & frame["score"].notna()]
            seat = {"bot": own[color], "opponent": own[other], "lost": own["score"] == lost}
            sides.append(own.assign(color=color, **seat))
        seats = pd.concat(sides).sort_index(kind="stable")
        false_wins = double_forfeits(frame)[seats.index] & ~seats["lost"]
        self.seats, self.false_wins = seats[~false_wins], int(false_wins.sum())
        # The shuffle makes the sample, and breaks all ties.
        self.lost = self.seats[self.seats["lost"]].sample(frac=1, random_state=0)
        forfeited = self.lost["termination"].isin(FORFEITS)
        self.forfeits = self.lost[forfeited]
        self.played = self.lost[~forfeited & (self.lost["turns"] > 0)]
        self.decided: dict[int, TurningPoint] = {}  # by row, for those that were examined

    def sample(self, share: float = 1) -> list[int]:
        """The rows to examine, within that share of the usual limit."""
        oracles = (oracle_for(self.games.variants[it]) for it in self.played["variant"].unique())
        solved = all(oracle and oracle.complete for oracle in oracles)
        most = share * (_MOST_GRADED if solved else _MOST_SEARCHED)
        return sorted(self.played.index[: max(_LEAST_SAMPLE, round(most))])

    def examine(self, rows: Sequence[int], decide: Callable[[Game], TurningPoint | None]) -> None:
        for row, game in zip(rows, self.games.games(rows), strict=True):
            if decision := decide(game):
                self.decided[row] = decision

    def rows(self) -> Iterator[dict[str, Any]]:
        """In the games' order. A bare result, or a loss outside the sample, has no `cause`."""
        lost = self.lost[list(_LOGGED)].sort_index()
        for row, logged in zip(lost.index, lost.to_dict("records"), strict=True):
            forfeited = logged["termination"] in FORFEITS
            decision = forfeit_after(logged["turns"]) if forfeited else self.decided.get(row)
            yield {key: logged.get(key, getattr(decision, key, None)) for key in LOSS_KEYS}

    def examples(self) -> list[Example]:
        """Different games, of the commonest kinds not yet shown. If it forfeited, one is a forfeit.

        A kind is an ending together with where the game was decided.
        """
        played = self.played[self.played.index.isin(self.decided)]
        forfeits = self.forfeits[self.forfeits["variant"] != UNSPECIFIED.name][:_MOST_SEARCHED]
        pool, sizes = [], defaultdict[tuple[str, str], float](float)
        for some, whole in ((played, self.played), (forfeits, self.forfeits)):
            for row, loss in zip(some.index, some.to_dict("records"), strict=True):
                decision = self.decided.get(row) or forfeit_after(loss["turns"])
                kind = loss["termination"], decision.phase or decision.cause
                sizes[kind] += len(whole) / len(some)
                setting = loss["opponent"], loss["color"], loss["variant"]
                pool.append(_Candidate(row, decision, kind, setting, loss["moves_hash"]))
        chosen: list[_Candidate] = []

        def worth(it: _Candidate) -> tuple[object, ...]:
            kinds = [other.kind for other in chosen]
            owed = len(chosen) == _EXAMPLES - 1 and all(where != FORFEIT for _, where in kinds)
            return (
                owed and it.decision.cause == FORFEIT,
                sizes[it.kind] * _news(it.kind, kinds),
                it.kind not in kinds,
                _news(it.setting, [other.setting for other in chosen]),
                it.decision.basis == EXACT,
                it.decision.better is not None,
            )

        while pool and len(chosen) < _EXAMPLES:
            chosen.append(best := max(pool, key=worth))
            pool = [it for it in pool if (it.moves, it.kind) != (best.moves, best.kind)]
        return [Example(it.row, self.games.game(it.row), it.decision) for it in chosen]


def _news(traits: Sequence[str], shown: Sequence[Sequence[str]]) -> int:
    """How many of the traits none of those that are shown has."""
    return sum(all(other[at] != trait for other in shown) for at, trait in enumerate(traits))


def command_to_see(games: GameSet, example: Example, variant: str | None = None) -> str:
    """`variant` is the one that was given for the source, which a file from elsewhere may need."""
    row, game, decision = example
    source = int(games.frame["source"][row])
    words = [str(game.id), "--turn", str(turn_to_show(game, decision))]
    if tournament := games.tournaments.get(source):
        return debug_command(games, row) or command_for("replay", tournament.folder, *words)
    words += ["--variant", variant] if variant else []
    return command_for("replay", games.paths[source], *words)
