"""The opponents and variants on offer, and the games that people are playing against them."""

import re
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from time import monotonic
from typing import NamedTuple

from starlette.exceptions import HTTPException

from arena.human import EarlierGame, HumanGame, open_game, saved_game
from arena.players.lookup import resolve
from arena.players.registry import read_registry
from arena.records.names import variant_called
from arena.records.time_control import TimeControl
from arena.records.tournament import find_variant
from arena.serve.guard import Limits
from arena.serve.library import Library, ServeOptions
from mill_common.errors import UsageError
from mill_common.words import shorten
from mill_engine.catalog import BUILTIN_VARIANTS, get_variant
from mill_engine.solving.api import oracle_for
from mill_engine.variant import Variant

# Weakest first. Each is bounded by its nodes or playouts, whatever the time allowed.
BUILT_IN = {
    "random": "plays any legal move",
    "greedy": "takes a piece when it can",
    "alphabeta:depth=2": "looks two turns ahead",
    "mcts": "tries 500 games at random",
    "alphabeta": "searches 10,000 positions",
    "alphabeta:nodes=300000": "searches 300,000 positions",
    "perfect": "never errs, where the game is solved",
}
USUAL_OPPONENT = "alphabeta:depth=2"
_TOKEN = re.compile("[A-Za-z0-9_-]{16}")
COLORS = ("white", "black", "random")


class Offer(NamedTuple):
    bot: str
    words: str
    variants: list[str] | None = None  # those that it can play, if not all


class _OpenGame:
    """A game with its bot. The lock keeps two requests from moving at once."""

    def __init__(self, game: HumanGame, stack: ExitStack) -> None:
        self.game: HumanGame | None = game
        self.lock = threading.Lock()
        self.used = monotonic()
        self._stack = stack

    def close(self) -> None:
        with self.lock:
            self.game = None
            self._stack.close()


class Lobby:
    def __init__(self, options: ServeOptions, library: Library, limits: Limits) -> None:
        TimeControl.of(options.move_time)
        for bot in options.bots:
            resolve(bot, options.workspace)
        self._options = options
        self._library = library
        self._limits = limits
        self._given = [find_variant(name, options.workspace) for name in options.variants]
        self._tables: dict[str, _OpenGame] = {}
        self._starting = 0
        self._started = 0
        self._lock = threading.Lock()
        self._reopening = threading.Lock()

    def variants(self) -> dict[str, Variant]:
        """A user's variant that has the name of a built-in one takes its place."""
        own: dict[str, Variant] = {}
        for variant in (*self._given, *self._library.variants()):
            own.setdefault(variant.name, variant)
        names = [*(variant.name for variant in self._given), *BUILTIN_VARIANTS, *own]
        return {name: own.get(name) or get_variant(name) for name in names}

    def variant(self, name: str) -> Variant:
        if (variant := variant_called(name, self.variants().values())) is None:
            raise UsageError(f'no variant named "{shorten(name)}" is on offer')
        return variant

    def opponents(self) -> dict[str, str]:
        """Each with a few words on it."""
        if self._options.public:
            return BUILT_IN
        own = [*self._options.bots, *read_registry(self._options.workspace)]
        return BUILT_IN | {bot: "" for bot in own if bot not in BUILT_IN}

    def offers(self) -> list[Offer]:
        oracles = {name: oracle_for(variant) for name, variant in self.variants().items()}
        solved = [name for name, oracle in oracles.items() if oracle and oracle.complete]
        return [
            Offer(bot, words, solved if bot == "perfect" else None)
            for bot, words in self.opponents().items()
        ]

    def check(self, bot: str, variant: str, color: str) -> Variant:
        """Refuses what is not on offer, and returns the variant."""
        if bot not in self.opponents():
            raise UsageError(f'no opponent named "{shorten(bot)}" is on offer')
        if color not in COLORS:
            raise UsageError(f'your side is white, black or random, not "{shorten(color)}"')
        return self.variant(variant)

    def start(self, bot: str, rules: Variant, color: str, position: str = "") -> str:
        """Starts a game that passed `check`. Returns its token, which only its player knows."""
        token = secrets.token_urlsafe(12)
        with self._one_more():
            self._open(token, bot, rules, color, position)
        return token

    def undo(self, game: HumanGame) -> None:
        """One that is over becomes a new game."""
        with self._one_more() if game.over and game.can_undo else nullcontext():
            game.undo()

    @contextmanager
    def game(self, token: str) -> Iterator[HumanGame]:
        """One that was closed, or that an earlier server left, is opened again."""
        if table := self._tables.get(token) or self._reopen(token):
            with table.lock:
                table.used = monotonic()
                if table.game:
                    yield table.game
                    return
        raise HTTPException(404, "This game is no longer open.")

    def _reopen(self, token: str) -> _OpenGame | None:
        with self._reopening:
            if token in self._tables or not _TOKEN.fullmatch(token):
                return self._tables.get(token)
            if (earlier := saved_game(self._options.workspace.resolve(), token)) is None:
                return None
            if (bot := earlier.opponent.spec) not in self.opponents():
                raise HTTPException(409, "This game's opponent is no longer on offer.")
            return self._open(token, bot, earlier.record.variant, earlier.person.value, "", earlier)

    def _open(
        self,
        token: str,
        bot: str,
        rules: Variant,
        color: str,
        position: str,
        earlier: EarlierGame | None = None,
    ) -> _OpenGame:
        options = self._options
        with self._room(), ExitStack() as stack:
            how = options.workspace.resolve(), options.move_time, options.seed, options.sandbox
            opened = open_game(bot, rules, color, *how, start=position, token=token)
            game = stack.enter_context(opened)
            if earlier:
                game.go_on_from(earlier)
            table = _OpenGame(game, stack.pop_all())
            with self._lock:
                self._tables[token] = table
        return table

    @contextmanager
    def _one_more(self) -> Iterator[None]:
        """Counts a game that will be saved, unless the block fails."""
        most = self._limits.games
        with self._lock:
            if most is not None and self._started >= most:
                raise HTTPException(
                    429, f"This server has played its {most:,} games. Ask for a restart."
                )
            self._started += 1
        try:
            yield
        except BaseException:
            with self._lock:
                self._started -= 1
            raise

    def close(self) -> None:
        with self._lock:
            tables, self._tables = self._tables, {}
        for table in tables.values():
            table.close()

    @contextmanager
    def _room(self) -> Iterator[None]:
        """Holds a place for a new game, for which one that is over or left alone is closed."""
        limits = self._limits
        with self._lock:
            full = len(self._tables) + self._starting >= limits.open_games
            leaving = self._give_way() if full else None
            self._starting += 1
        try:
            if leaving:
                leaving()
            yield
        finally:
            with self._lock:
                self._starting -= 1

    def _give_way(self) -> Callable[[], None]:
        idle_since = monotonic() - self._limits.idle_seconds
        spare = [
            (not over, table.used, token)
            for token, table in self._tables.items()
            if (over := table.game is None or table.game.over) or table.used <= idle_since
        ]
        if not spare:
            raise HTTPException(
                429,
                f"All {self._limits.open_games} boards are in use. Try again when a game ends.",
            )
        return self._tables.pop(min(spare)[-1]).close
