"""The games of one or more sources, as one frame."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property, partial
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from arena.records.game import RESULTS, UNSPECIFIED, Game, RecordError, check_logged
from arena.records.loading.game_file import GameFile
from arena.records.manifest import Player
from arena.records.names import Identity, PlayerNames, identities, player_from_file, shown_names
from arena.records.syntax import black_moves_first
from arena.records.tournament import VariantLike, command_for, find_variant, stored_player
from mill_common import checks
from mill_common.errors import ArenaError, UsageError
from mill_common.words import listing, plural
from mill_engine.color import Color
from mill_engine.endings import FORFEITS
from mill_engine.variant import Variant

_SCORES = np.array([1, 0.5, 0, np.nan])  # in the order of RESULTS
_COLUMNS = ("source", "game", "turn", "bot", "color", "move", "position", "opening")
_READ_TWICE = ("white", "black")  # any other field is let go once it has made its column
_CACHED_ROWS = 4096  # so many stay in the processor's cache while their fields are copied
_USUAL_NOTES = ("time", "score", "depth", "pv")


class Appearance(NamedTuple):
    """A bot's first appearance. Of two versions, the one with the greater `since` is newer."""

    since: tuple[str, int]  # as `Manifest.since` gives it
    player: Player


class GameSet:
    """`frame` has a row per game, sorted by source and id; `game` reads a row's game in full.

    Players and variants go by their names. Where two that differ share one, they go by their
    labels if those tell them apart, and else get `@` and a short hash. An unknown `round` is 0,
    and an unknown `pair` -1. `set_up` marks the games that start from a set position, and
    `night` is an index into the `nights` of the source's manifest.
    """

    def __init__(
        self,
        name: str,
        files: Sequence[GameFile],
        chosen: Sequence[NDArray[np.intp]],
        notes: list[str],
        workspace: Path | None,
    ) -> None:
        """`chosen` has each file's rows to keep, in order. The files' rows are used up."""
        self.name = name
        self.notes = notes
        self.workspace = workspace  # where a typed name may lead to other tournaments
        self.narrowed = any(file.left_out for file in files)  # by the choice of a variant
        self.tournaments = {at: file.tournament for at, file in enumerate(files) if file.tournament}
        self.manifests = {source: each.manifest for source, each in self.tournaments.items()}
        self._with_person = {source for source, each in self.manifests.items() if each.has_person}
        self.paths = [file.path for file in files]
        self._files = files
        self._chosen = chosen
        self._fields = [_take_fields(*pair) for pair in zip(files, chosen, strict=True)]
        self.player_names = shown_names(
            [_identities(file) for file in files]
        )  # by source and label
        rules = [{key: (key, v.fingerprint) for key, v in file.variants.items()} for file in files]
        self._variant_names = shown_names(rules)
        self.variants: dict[str, Variant] = {
            names[key]: variant if names[key] == key else replace(variant, name=names[key])
            for file, names in zip(files, self._variant_names, strict=True)
            for key, variant in file.variants.items()
        }
        self.frame = pd.DataFrame(self._columns(), copy=False)
        self._places = [self._numbers("length")]
        self._places += [self.frame[key].to_numpy() for key in ("offset", "source", "id")]
        self._chosen, self._fields = [], []
        for file in files:
            file.texts = {}

    @cached_property
    def bots(self) -> list[str]:
        """All the players, with those that have no game yet."""
        return list(dict.fromkeys(bot for names in self.player_names for bot in names.values()))

    @cached_property
    def retired(self) -> frozenset[str]:
        """The bots that were dropped from every source that they played in."""
        active = set[str]()
        for source, names in enumerate(self.player_names):
            manifest = self.manifests.get(source)
            active.update(
                map(names.__getitem__, manifest.stages[-1].players if manifest else names)
            )
        return frozenset(self.bots) - active

    @cached_property
    def appearances(self) -> dict[str, Appearance]:
        """For each bot from a tournament, in the order in which they were named."""
        found: dict[str, Appearance] = {}
        for source, manifest in self.manifests.items():
            for player in manifest.players:
                since = manifest.since(player)
                bot = self.player_names[source][player.label]
                if bot not in found or since < found[bot].since:
                    found[bot] = Appearance(since, player)
        return found

    @cached_property
    def names(self) -> PlayerNames:
        """What a typed name means among these games."""
        known = self.appearances
        players = {
            bot: known[bot].player if bot in known else player_from_file(bot) for bot in self.bots
        }
        among = self.tournaments.values() if self.workspace else ()
        stored = partial(stored_player, workspace=self.workspace, among=among)
        return PlayerNames(players, self.retired, f'"{self.name}"', stored)

    def find_variant(self, wanted: VariantLike) -> Variant:
        known = [*self.variants.values(), UNSPECIFIED]
        return find_variant(wanted, self.workspace or Path(), known)

    def has_all_variants(self, source: int) -> bool:
        return not Counter(self.manifests[source].variants) - Counter(self.variants.values())

    def scores(self, source: int = 0) -> dict[int, float]:
        """White's, by the id of each of that source's games."""
        own = self.frame[self.frame["source"] == source]
        return dict(zip(own["id"].tolist(), own["score"].tolist(), strict=True))

    def game(self, row: int) -> Game:
        """The game at this label of the frame's index."""
        [game] = self.games([row])
        return game

    def row_of(self, game_id: int | None, source: int | None = None) -> int:
        """The row of the game with this id, or of the first game.

        Where several sources have that id, `source` says which, from 0.
        """
        ids, sources = self.frame["id"], self.frame["source"]
        if ids.empty:
            raise ArenaError(f'"{self.name}" holds no finished game yet')
        if game_id is None:
            return 0
        found = sources[ids == checks.whole("a game's id", game_id, 0, math.inf)]
        if source is not None:
            found = found[found == checks.whole("source", source, 0, math.inf)]
        if found.empty:
            of = f" of {listing(self.variants)}" if self.narrowed else ""
            raise UsageError(
                f'"{self.name}" has no game {game_id}{of}; it has {plural(len(ids), "game")}{of}, '
                f"with ids from {ids.min()} to {ids.max()}"
            )
        if len(found) > 1:
            choices = ", ".join(f"{number} for {self.paths[number]}" for number in found)
            raise UsageError(f"several sources have a game {game_id}; give source= {choices}")
        return int(found.index[0])

    def games(self, rows: Iterable[int]) -> Iterator[Game]:
        """The games at these labels, one at a time. One that breaks the rules is an error."""
        for game in self.audit(rows):
            if isinstance(game, str):
                raise ArenaError(game)
            yield game

    def audit(self, rows: Iterable[int]) -> Iterator[Game | str]:
        """As `games`, but yields the message about a wrong game in its stead."""
        with ExitStack() as stack:
            current = -1
            for row in rows:
                length, offset, source, game_id = (int(column[row]) for column in self._places)
                if source != current:
                    stack.close()
                    current, read = source, stack.enter_context(self._files[source].reader())
                yield self._presented(read(offset, length), source, game_id)

    def _presented(self, game: Game, source: int, game_id: int) -> Game | str:
        file, names = self._files[source], self.player_names[source]
        if file.tournament:  # the others were replayed when they were read
            if game.id != game_id or game.white not in names or game.black not in names:
                raise file.changed()
            try:
                check_logged(game, source in self._with_person)
            except RecordError as error:
                return error.at(f"{file.path}, game {game_id}")
        game.id, game.white, game.black = game_id, names[game.white], names[game.black]
        game.variant = self.variants[self._variant_names[source][game.variant.name]]
        return game

    def _columns(self) -> dict[str, Any]:
        sizes = [len(rows) for rows in self._chosen]
        versions = [
            {label: version for label, (_, version) in _identities(file).items()}
            for file in self._files
        ]
        white, black = self._categories(("white", "black"), self.player_names)
        white_version, black_version = self._categories(("white", "black"), versions)
        results = self._numbers("result")
        variant, [opening] = self._variant_column(), self._categories(["opening"])
        set_up = _where(opening, lambda text: "|" in text)
        black_starts = _where(variant, lambda name: black_moves_first(self.variants[name].start))
        if set_up.any():
            black_starts = np.where(set_up, _where(opening, black_moves_first), black_starts)
        return {
            "source": np.repeat(np.arange(len(sizes), dtype=np.int32), sizes),
            "id": self._numbers("id"),
            "variant": variant,
            "white": white,
            "black": black,
            "white_version": white_version,
            "black_version": black_version,
            "result": _categorical(results, RESULTS),
            "score": _SCORES[results],
            "termination": self._categories(["termination"])[0],
            "turns": self._numbers("turns"),
            "round": self._numbers("round").clip(0),
            "pair": self._pairs(),
            "night": self._nights(),
            "opening": opening,
            "set_up": set_up,
            "black_starts": black_starts,
            "first_move": self._categories(["first_move"])[0],
            "moves_hash": self._numbers("moves_hash").view(np.uint64),
            "white_time": self._seconds("white_time"),
            "black_time": self._seconds("black_time"),
            "offset": self._numbers("offset"),
        }

    def _parts(self, key: str) -> list[NDArray[Any]]:
        return [
            fields.pop(key) if key not in _READ_TWICE else fields[key] for fields in self._fields
        ]

    def _numbers(self, key: str) -> NDArray[Any]:
        parts = self._parts(key)
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def _seconds(self, key: str) -> NDArray[np.float64]:
        micros = self._numbers(key)
        return np.where(micros < 0, np.nan, micros / 1e6)

    def _pairs(self) -> NDArray[np.int64]:
        parts = self._parts("pair")
        used = 0
        for part in parts:
            part[part >= 0] += used
            used = max(used, int(part.max(initial=0)) + 1)
        return np.concatenate(parts)

    def _nights(self) -> NDArray[np.int32]:
        parts = []
        for file, rows in zip(self._files, self._chosen, strict=True):
            later = file.tournament.manifest.later_nights if file.tournament else ()
            firsts = [night.logged for night in later]
            parts.append(np.searchsorted(firsts, rows, side="right").astype(np.int32))
        return np.concatenate(parts)

    def _variant_column(self) -> "pd.Categorical[str]":
        [column] = self._categories(["variant"], self._variant_names)
        present = set(column.categories)
        return column.reorder_categories([name for name in self.variants if name in present])

    def _categories(
        self, keys: Sequence[str], renamed: Sequence[Mapping[str, str]] = ()
    ) -> "list[pd.Categorical[str]]":
        """These text columns, which share one sorted list of the values that occur in them."""
        found = []  # for each column and file: its codes, and which of them occur
        values: list[str] = []  # of those that occur, all in a row
        for key in keys:
            for source, codes in enumerate(self._parts(key)):
                occurs = np.bincount(codes) > 0
                texts = compress(self._files[source].texts[key], occurs.tolist())
                values += map(renamed[source].__getitem__, texts) if renamed else texts
                found.append((codes, occurs))
        ordered = sorted(set(values))
        places = pd.Index(ordered, dtype=object).get_indexer(pd.Index(values, dtype=object))
        parts = []
        for codes, occurs in found:
            parts.append(places[occurs.cumsum() - 1][codes] if len(codes) else codes)
            places = places[occurs.sum() :]
        count = len(self._files)
        return [
            _categorical(np.concatenate(parts[start : start + count]), ordered)
            for start in range(0, len(parts), count)
        ]


class RenamedGames(GameSet):
    """The bots are sorted anew, so nothing is listed in the order of their former names."""

    def __init__(self, games: GameSet, names: Mapping[str, str]) -> None:
        """`names` has a new name for each of the bots, all different."""
        self.original, self.new_names = games, names
        self.name, self.notes, self.narrowed = games.name, games.notes, games.narrowed
        self.variants, self.paths, self.manifests = games.variants, games.paths, games.manifests
        self.tournaments, self.workspace = games.tournaments, None
        self.player_names = [
            {label: names[bot] for label, bot in shown.items()} for shown in games.player_names
        ]
        columns = {}
        for side in ("white", "black"):
            new = [names[bot] for bot in games.frame[side].cat.categories]
            renamed = games.frame[side].cat.rename_categories(new)
            columns[side] = renamed.cat.reorder_categories(sorted(new))
        self.frame = games.frame.assign(**columns)

    def audit(self, rows: Iterable[int]) -> Iterator[Game | str]:
        for game in self.original.audit(rows):
            if isinstance(game, str):
                yield game
            else:
                yield replace(
                    game, white=self.new_names[game.white], black=self.new_names[game.black]
                )


def _take_fields(file: GameFile, chosen: NDArray[np.intp]) -> dict[str, NDArray[Any]]:
    """Uses up the file's rows, and gives an array for each field of the chosen ones."""
    rows, file.rows = file.rows, file.rows[:0].copy()
    fields = {name: np.empty(len(chosen), rows.dtype[name]) for name in rows.dtype.names or ()}
    for start in range(0, len(chosen), _CACHED_ROWS):
        some = rows.take(chosen[start : start + _CACHED_ROWS])
        for name, values in fields.items():
            values[start : start + _CACHED_ROWS] = some[name]
    return fields


def _categorical(codes: NDArray[Any], values: Sequence[str]) -> "pd.Categorical[str]":
    return pd.Categorical.from_codes(codes, pd.Index(values, dtype=str))


def _where(column: "pd.Categorical[str]", test: Callable[[str], bool]) -> NDArray[np.bool_]:
    return np.fromiter(map(test, column.categories.tolist()), np.bool_).take(column.codes)


def _identities(file: GameFile) -> dict[str, Identity]:
    if file.tournament:
        return identities(file.tournament.manifest)
    return {name: (name, "") for name in file.texts["white"] + file.texts["black"]}


def debug_command(games: GameSet, row: int) -> str:
    """The command that debugs a forfeit, or "" for any other game and for one from elsewhere."""
    tournament = games.tournaments.get(int(games.frame["source"][row]))
    if tournament is None or games.frame["termination"][row] not in FORFEITS:
        return ""
    return command_for("bot debug", tournament.folder, games.frame["id"][row])


def turns_frame(games: GameSet, rows: Iterable[int]) -> pd.DataFrame:
    """The turns of the games at these labels of the frame, with a column for each kind of note.

    `position` is the text of the one before the move, and `opening` marks a prescribed move.
    A note that has the name of one of the first columns is called `note_` and that name.
    """
    rows = list(rows)
    turns, notes = [], []
    for source, game in zip(games.frame["source"].loc[rows], games.games(rows), strict=True):
        before = game.positions() if game.moves else []
        for turn, (move, position) in enumerate(zip(game.moves, before, strict=False), 1):
            bot = game.white if position.turn is Color.WHITE else game.black
            color, prescribed = position.turn.name.lower(), turn <= game.opening_turns
            turns.append((source, game.id, turn, bot, color, move, str(position), prescribed))
        notes += game.notes
    noted = pd.DataFrame(notes).rename(columns={name: f"note_{name}" for name in _COLUMNS})
    others = [name for name in noted.columns if name not in _USUAL_NOTES]
    frame = pd.DataFrame(turns, columns=_COLUMNS)
    return frame.join(noted).reindex(columns=[*_COLUMNS, *_USUAL_NOTES, *others])
