"""The rows of `arena analyze`: per bot, per phase, per game, per move or per loss.

The keys of an estimate keep it apart from exact grades.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import pandas as pd

from arena.analysis.deciding import DECIDING_NODES, TurningPoint, decide
from arena.analysis.losses import Losses
from arena.analysis.review import (
    DEFAULT_NODES,
    PHASES,
    VALUES,
    Grader,
    Review,
    describe_blunder,
    estimate_games,
    mover_of,
    phases_of,
)
from arena.records.game import Game
from arena.records.loading.game_set import GameSet
from arena.records.loading.sources import Some, filter_games
from arena.tournament.request import Execution
from mill_common import checks
from mill_common.errors import UsageError
from mill_common.words import plural
from mill_engine.endings import FORFEITS
from mill_engine.solving.api import damaged_tables, how_to_build, oracle_for

Row = dict[str, Any]

BREAKDOWNS = ("bot", "phase", "game")
BLUNDERS = ("win_to_draw", "win_to_loss", "draw_to_loss")
_COUNTS = ("games", "moves", "graded", "kept", *BLUNDERS)
_ESTIMATES = ("estimated_before", "estimated_after", "estimated_better")
_MOST_NODES = 10**9


class Analysis:
    """What `arena analyze` is asked for, in the words of its flags.

    A bot's losses, with neither `by` nor `game`, are explained: `by` is then "loss".
    """

    def __init__(
        self,
        games: GameSet,
        *,
        by: str | None = None,
        game: int | None = None,
        bot: str | None = None,
        result: Some[str] = None,
        estimate: bool = False,
        nodes: int | None = None,
        workers: int | None = None,
    ) -> None:
        if game is not None and by is not None:
            raise UsageError("give --game or --by, not both")
        results = checks.texts("result", result)
        self.games, self.exact = games, not estimate
        self.by = "move" if game is not None else checks.choice("--by", by or "bot", BREAKDOWNS)
        if by is None and game is None and {word.lower() for word in results} == {"loss"}:
            self.by = "loss"
            if workers is not None:
                raise UsageError("losses are explained in one process, so leave out --workers")
        elif not estimate and (nodes is not None or workers is not None):
            raise UsageError("--nodes and --workers go only with --estimate")
        usual = DECIDING_NODES if self.by == "loss" else DEFAULT_NODES
        self.nodes = usual if nodes is None else checks.whole("nodes", nodes, 1, _MOST_NODES)
        self._workers = Execution(workers=workers).worker_count
        self.chosen = filter_games(
            games, bot=bot, result=results, game=game, limit=None if game is None else 1
        ).index
        self._bots = checks.texts("bot", bot)
        if self.by == "loss" and len(self._bots) > 1:
            raise UsageError("losses are explained for one bot at a time")
        if self.chosen.empty and game is not None:
            if results and len(filter_games(games, bot=bot, game=game)):
                raise UsageError(f"game {game} does not match --result {' or '.join(results)}")
            raise UsageError(f"{bot} did not play game {game}")

    def losses(self, progress: Callable[..., None] = lambda *_, **__: None) -> Losses:
        """With `estimate` it uses no tables, and takes no sample."""
        losses = Losses(self.games, self.games.names.find_all(*self._bots))
        rows = losses.sample() if self.exact else sorted(losses.played.index)
        grader = Grader() if self.exact else None

        def decided(game: Game) -> TurningPoint | None:
            progress(len(losses.decided), total=len(rows))
            return decide(game, grader, self.nodes)

        losses.examine(rows, decided)
        return losses

    def reviews(self, most: int | None = None) -> Iterator[Review]:
        games = self.games.games(self.chosen[:most])
        if self.exact:
            return map(Grader().review, games)
        return estimate_games(games, self.nodes, self._workers)

    def rows(self, reviews: Iterable[Review]) -> Iterable[Row]:
        """What the command prints as JSON."""
        if self.by == "move":
            return [row for review in reviews for row in move_rows(review)]
        if self.by == "game":
            return map(game_row, reviews)
        return Totals(self.exact, self.by == "phase", reviews).rows()

    def notes(self) -> Iterator[str]:
        """Why moves went ungraded. Ask after grading, which is when damage comes to light."""
        frame, by_loss = self.games.frame.loc[self.chosen], self.by == "loss"
        if by_loss:  # its sentences tell of the games that need no tables
            frame = frame[(frame["turns"] > 0) & ~frame["termination"].isin(FORFEITS)]
        return _table_notes(self.games, frame, not by_loss) if self.exact else iter(())


class Totals:
    """Adds up each bot's grades, game by game. Prescribed moves are nobody's."""

    def __init__(self, exact: bool, by_phase: bool = False, reviews: Iterable[Review] = ()) -> None:
        self._exact = exact
        self._keys = ["variant", "bot", "phase"] if by_phase else ["variant", "bot"]
        self._sums: defaultdict[tuple[str, ...], dict[str, float]] = defaultdict(
            lambda: dict.fromkeys((*_COUNTS, "lost", "swings"), 0)
        )
        for review in reviews:
            self.add(review)

    def add(self, review: Review) -> None:
        game = review.game
        phases = phases_of(game) if "phase" in self._keys else None
        for first in (game.opening_turns, game.opening_turns + 1):
            key, own = (game.variant.name, mover_of(game, first)), range(first, len(game.moves), 2)
            if phases is None:
                self._add_turns(self._sums[key], review, own)
                continue
            for phase in {phases[turn] for turn in own}:
                turns = [turn for turn in own if phases[turn] == phase]
                self._add_turns(self._sums[*key, phase], review, turns)

    def _add_turns(self, sums: dict[str, float], review: Review, turns: Sequence[int]) -> None:
        graded = [grade for turn in turns if (grade := review.grades[turn])]
        worse = [grade for grade in graded if grade.better]
        sums["games"] += 1
        sums["moves"] += len(turns)
        sums["graded"] += len(graded)
        sums["kept"] += len(graded) - len(worse)
        sums["swings"] += sum(turn in turns for turn in review.key_turns)
        for grade in worse:
            sums["lost"] += grade.loss
            if self._exact:
                sums[describe_blunder(grade).replace(" ", "_")] += 1

    def frame(self, each_bot: bool = True) -> pd.DataFrame:
        """A row per variant and bot, the best first; or per variant, bot and phase.

        `accuracy` is the share of the `graded` moves that `kept` the position's value, and
        `graded_share` the share of all the bot's `moves` that could be graded.
        """
        frame = pd.DataFrame(
            [(*key, *sums.values()) for key, sums in self._sums.items()],
            columns=[*self._keys, *_COUNTS, "estimated_loss", "estimated_swings"],
        ).astype(dict.fromkeys((*_COUNTS, "estimated_swings"), "int64"))
        keys = [key for key in self._keys if each_bot or key != "bot"]
        if not each_bot:
            frame = frame.drop(columns=["bot", "games"]).groupby(keys).sum().reset_index()
        if self._exact:
            frame = frame.drop(columns=["estimated_loss", "estimated_swings"])
            frame["accuracy"] = frame["kept"] / frame["graded"]
            frame["graded_share"] = frame["graded"] / frame["moves"]
        else:
            frame = frame[frame["moves"] > 0].drop(columns=list(_COUNTS[2:]))
            frame["estimated_loss"] /= frame["moves"]
        if "phase" in keys:
            return frame.sort_values(
                keys,
                key=lambda column: column.map(PHASES.index) if column.name == "phase" else column,
                ignore_index=True,
            )
        order = ["variant", "accuracy" if self._exact else "estimated_loss", "bot"]
        return frame.sort_values(order, ascending=[True, not self._exact, True], ignore_index=True)

    def rows(self, each_bot: bool = True) -> list[Row]:
        """Where nothing was graded, the number of blunders is not known."""
        rows: list[Any] = self.frame(each_bot).to_dict("records")
        return [row if row.get("graded", 1) else row | dict.fromkeys(BLUNDERS) for row in rows]


def game_row(review: Review) -> Row:
    """The game with the blunder that decided it, or with its largest swing."""
    game, graded = review.game, [grade for grade in review.grades if grade]
    row: Row = {
        "id": game.id,
        "variant": game.variant.name,
        "white": game.white,
        "black": game.black,
        "result": game.result,
        "termination": game.termination,
        "turns": len(game.moves),
    }
    if review.exact:
        blunders = sum(bool(grade.better) for grade in graded) if graded else None
        row |= {"graded": len(graded), "blunders": blunders}
    return row | turn_row(review, next(iter(review.key_turns), None))


def turn_row(review: Review, turn: int | None) -> Row:
    """Of a key turn. With none, all its values are None."""
    keys = ("blunder", "better") if review.exact else _ESTIMATES
    if turn is None or not (grade := review.grades[turn]):
        return dict.fromkeys(("turn", "bot", "move", *keys))
    values = (describe_blunder(grade), grade.better) if review.exact else grade
    return _turn_keys(review.game, turn) | dict(zip(keys, values, strict=True))


def move_rows(review: Review) -> Iterator[Row]:
    """`estimated_swing` is 1 for the game's largest swing, 2 for the next, and so on."""
    ranks = {turn: rank for rank, turn in enumerate(review.key_turns, 1)}
    for turn, grade in enumerate(review.grades):
        row = _turn_keys(review.game, turn)
        if review.exact:
            row |= {
                "before": grade and VALUES[grade.before],
                "after": grade and VALUES[grade.after],
            }
            yield row | {"better": (grade and grade.better) or None, "decided": turn in ranks}
        elif grade:
            values = grade.before, grade.after, grade.better if turn in ranks else None
            yield (
                row
                | dict(zip(_ESTIMATES, values, strict=True))
                | {"estimated_swing": ranks.get(turn)}
            )


def _turn_keys(game: Game, turn: int) -> Row:
    bot = mover_of(game, turn) if turn >= game.opening_turns else None
    return {"turn": turn + 1, "bot": bot, "move": game.moves[turn]}


def _table_notes(games: GameSet, frame: pd.DataFrame, offer_search: bool) -> Iterator[str]:
    if bare := int((frame["turns"] == 0).sum()):
        yield f"{plural(bare, 'game')} {'has' if bare == 1 else 'have'} no moves to grade."
    lacking = False
    for name in frame["variant"][frame["turns"] > 0].unique():
        variant = games.variants[name]
        damaged = damaged_tables(variant)
        for path in damaged:
            yield f'{path} is damaged, so moves may be ungraded; "arena solve" builds it again.'
        oracle = oracle_for(variant)
        if oracle is None:
            yield f"No move of {name} can be graded, as it has no tables: {how_to_build(variant)}."
        elif not oracle.complete and not damaged:
            yield f"Only some tables of {name} are built: {how_to_build(variant)}."
        lacking |= oracle is None or not oracle.complete
    if lacking and offer_search:
        yield '"arena analyze --estimate" reviews the games by search, which needs no tables.'
