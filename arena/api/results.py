"""`Results`, and `load`, which makes one from stored games."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from arena.api.caller import path_of, warn
from arena.records.game import Game
from arena.records.loading.game_set import GameSet, turns_frame
from arena.records.loading.sources import Some, filter_games, load_games
from arena.records.pgn_writer import format_for_sanmill, format_game
from arena.records.tournament import VariantLike
from arena.stats.present import tables
from arena.stats.present.cup import CupResult
from arena.stats.present.match import MatchResult
from arena.stats.present.tuning import TuningResult
from arena.stats.ratings import CROSS_COLUMNS, RATING_COLUMNS, stack
from arena.tournament.verify import FAULT_COLUMNS, verify
from mill_common import checks
from mill_common.checks import PathLike, Texts
from mill_common.errors import UsageError
from mill_common.words import escape_controls
from mill_engine.variant import Variant

if TYPE_CHECKING:
    from arena.learn.datasets import Dataset

_GAME_COLUMNS = ["source", "id", "variant", "white", "black", "result", "termination", "turns"]
_GAME_COLUMNS += ["score", "round", "opening", "white_time", "black_time"]


class Results:
    """Games, and what the commands of the same names print about them. `load` makes one."""

    def __init__(
        self, games: GameSet, workspace: Path = Path(), variant: str | None = None
    ) -> None:
        self._games = games
        self._workspace = workspace
        self._variant = variant  # as it was given to `load`, for the commands that we suggest

    @property
    def name(self) -> str:
        """The tournament's name, or one made of the sources' names."""
        return self._games.name

    def games(
        self,
        moves: bool = True,
        *,
        bot: Some[str] = None,
        white: str | None = None,
        black: str | None = None,
        variant: VariantLike | None = None,
        result: Some[str] = None,
        termination: Some[str] = None,
        game: Some[int] = None,
        limit: int | None = None,
    ) -> pd.DataFrame:
        """A row per game that passes the filters, which are the flags of `arena games`.

        `score` is White's. Leaving out `moves` is much quicker.
        """
        frame = filter_games(
            self._games,
            bot=bot,
            white=white,
            black=black,
            variant=variant,
            result=result,
            termination=termination,
            game=game,
            limit=limit,
        )[_GAME_COLUMNS].copy()
        if moves:
            frame["moves"] = [" ".join(game.moves) for game in self._games.games(frame.index)]
        return frame

    def game(self, id: int, source: int | None = None) -> Game:
        """One game in full. Where several sources have that id, `source` says which, from 0."""
        return self._games.game(self._games.row_of(checks.whole("id", id, 0, math.inf), source))

    def moves(self, *, bot: Some[str] = None, game: Some[int] = None) -> pd.DataFrame:
        """A row per turn, with its notes; of all games, or of those that a bot played in."""
        return turns_frame(self._games, filter_games(self._games, bot=bot, game=game).index)

    def pgn(self, game: Some[int] = None, *, sanmill: bool = False) -> str:
        """The games with these ids, or all, as PGN; with `sanmill`, in its names for variants."""
        chosen = self._games.games(filter_games(self._games, game=game).index)
        return "".join(map(format_for_sanmill if sanmill else format_game, chosen))

    def ratings(
        self,
        method: str = "trueskill",
        overall: bool = False,
        *,
        current: bool = False,
        anchor: str | None = None,
    ) -> pd.DataFrame:
        """A row per variant and bot, best first. `method` may be "sequential" or "elo"."""
        rated = tables.rate(self._games, method, overall, current=current, anchor=anchor)
        return stack((table.frame for table in rated), RATING_COLUMNS)

    def cross_table(self, overall: bool = False, *, current: bool = False) -> pd.DataFrame:
        """A row per variant, bot and opponent."""
        rated = tables.rate(self._games, overall=overall, current=current)
        return stack((table.cross_table() for table in rated), CROSS_COLUMNS)

    def advantage(self, by: str = "variant") -> pd.DataFrame:
        """First-move advantage per variant, or within each by "strength" or "first-move"."""
        return tables.advantage_frame(self._games, tables.measure(self._games), by)

    def match(self) -> pd.DataFrame:
        """The rows of `arena match`: one per variant, of which the last is the whole match."""
        result = MatchResult.of(self._games)
        if result is None:
            raise UsageError(
                f'"{self.name}" is no match, which is pairs of games between exactly two bots; '
                "`cross_table()` has each pairing's score"
            )
        return pd.DataFrame(result.rows())

    def bracket(self, standings: bool = False) -> pd.DataFrame:
        """A row per match of a knockout or a Swiss; with `standings`, per bot of a Swiss."""
        result = CupResult.of(self._games)
        if result is None:
            raise UsageError(f'"{self.name}" is not the whole of a knockout or a Swiss tournament')
        if not checks.switch("standings", standings):
            return result.match_frame()
        if result.cup.is_knockout:
            raise UsageError("a knockout has no standings; its last match has the winner")
        return pd.DataFrame(result.standing_rows())

    def tuning(self, steps: bool = False) -> pd.DataFrame:
        """The rows of `arena tune`; with `steps`, each option's value after each pair of games."""
        result = TuningResult.of(self._games)
        if result is None:
            raise UsageError(f'"{self.name}" was not played by `arena tune`')
        return result.path() if checks.switch("steps", steps) else pd.DataFrame(result.rows())

    def analyze(
        self,
        by: str | None = None,
        *,
        game: int | None = None,
        bot: str | None = None,
        result: Some[str] = None,
        estimate: bool = False,
        nodes: int | None = None,
        workers: int | None = None,
    ) -> pd.DataFrame:
        """Moves graded by the tables: per "bot", "phase" or "game", or each move of `game`.

        With `estimate`, a search of `nodes` positions scores them instead. A `bot` with
        `result="loss"`, and neither `by` nor `game`, gives a row per loss with what decided it.
        """
        from arena.analysis.loss_sentences import describe_sample
        from arena.analysis.losses import LOSS_KEYS
        from arena.analysis.rows import Analysis

        analysis = Analysis(
            self._games,
            by=by,
            game=game,
            bot=bot,
            result=result,
            estimate=estimate,
            nodes=nodes,
            workers=workers,
        )
        if analysis.by == "loss":
            losses = analysis.losses()
            frame = pd.DataFrame(losses.rows(), columns=list(LOSS_KEYS))
            frame = frame.astype({"turn": "Int64", "lost_by": "Int64"})
            if len(losses.decided) < len(losses.played):
                warn(describe_sample(losses))
        else:
            frame = pd.DataFrame(analysis.rows(analysis.reviews()))
        for note in analysis.notes():
            warn(note)
        return frame

    def explain_losses(self, bot: str, *, estimate: bool = False, nodes: int | None = None) -> str:
        """What `arena analyze --bot BOT --result loss` prints: why it lost, and three games."""
        from arena.analysis.loss_sentences import describe_examples, describe_losses
        from arena.analysis.rows import Analysis

        bot = checks.text("bot", bot)
        analysis = Analysis(self._games, bot=bot, result="loss", estimate=estimate, nodes=nodes)
        losses = analysis.losses()
        for note in analysis.notes():
            warn(note)
        lines = describe_losses(losses, bot)
        for said, command in describe_examples(losses, self._variant):
            lines += ["", said, f"  {command}"]
        return "\n".join(map(escape_controls, lines))

    def dataset(
        self, variant: VariantLike | None = None, *, bot: str | None = None, exact: bool = True
    ) -> "Dataset":
        """One variant's positions, moves and outcomes as arrays, and where known exact values."""
        from arena.learn.datasets import games_dataset

        return games_dataset(self._games, variant=variant, bot=bot, exact=exact)

    def verify(self) -> pd.DataFrame:
        """Replays every game, and gives a row for each that is wrong: none if all is well."""
        found = verify(self._games)
        for note in found.notes:
            warn(note)
        return pd.DataFrame(found.faults, columns=list(FAULT_COLUMNS))

    def report(
        self,
        folder: PathLike,
        method: str = "trueskill",
        *,
        anchor: str | None = None,
        curve: str | None = None,
        pseudonyms: PathLike | None = None,
        feedback: PathLike | None = None,
        title: str | None = None,
    ) -> Path:
        """Writes the report into the folder, and returns the path of its HTML page."""
        from arena.report.build import write_report

        return write_report(
            self._games,
            self._path("folder", folder),
            method,
            anchor=anchor,
            curve=None if curve is None else checks.text("curve", curve),
            pseudonyms=None if pseudonyms is None else self._path("pseudonyms", pseudonyms),
            feedback=None if feedback is None else self._path("feedback", feedback),
            title=title,
            workspace=self._workspace,
        )

    def replay(
        self, file: PathLike, game: int | None = None, *, mat: bool = False, estimate: bool = False
    ) -> Path:
        """Saves a game as an `.html` page or a `.gif`; with no game, the page holds them all."""
        from arena.replay.saving import save

        path = self._path("file", file)
        suffix = path.suffix.lower()
        if suffix not in (".html", ".gif"):
            raise UsageError(f"a replay is saved as .html or .gif, and {path.name} is neither")
        row = self._games.row_of(game)
        html, gif = (str(path), None) if suffix == ".html" else (None, str(path))
        chosen = None if game is None else row
        return save(self._games, chosen, html, gif, mat, variant=False, estimate=estimate)[0]

    def _path(self, what: str, given: PathLike) -> Path:
        return path_of(what, given, self._workspace)

    def __repr__(self) -> str:
        return f"<Results {self.name!r}: {len(self._games.frame):,} games>"


def load(
    source: Texts | None = None,
    *,
    variant: VariantLike | None = None,
    results_only: bool = False,
    workspace: PathLike = ".",
) -> Results:
    """The games of a tournament or a file, of several, or of the latest tournament.

    `results_only` takes a file's games by their tags, so their moves may be of any game.
    """
    folder = path_of("workspace", workspace)
    games = load_games(checks.texts("source", source), folder, variant, results_only=results_only)
    for note in games.notes:
        warn(note)
    given = variant.name if isinstance(variant, Variant) else variant and str(variant)
    return Results(games, folder, given or None)
