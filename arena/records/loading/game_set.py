"""The games of one or more sources, as one frame."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from arena.records.game import RESULTS, Game, black_moves_first
from arena.records.legality import RecordError, check_logged
from arena.records.loading.game_file import GameFile
from arena.records.manifest import SHORT_HASH, Manifest
from mill_common.errors import ArenaError, UsageError
from mill_common.words import shorten
from mill_engine.variant import Variant

_SCORES = np.array([1, 0.5, 0, np.nan])  # in the order of RESULTS
Identity = tuple[str, str]  # a name, and the hash that tells its bearers apart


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
        narrowed: bool = False,
    ) -> None:
        """`chosen` has each file's rows to keep, in order. The files' rows are used up."""
        self.name = name
        self.notes = notes
        self.narrowed = narrowed  # whether the choice of a variant left others out
        self.manifests: dict[int, Manifest] = {
            source: file.manifest for source, file in enumerate(files) if file.manifest
        }
        self._with_person = {source for source, each in self.manifests.items() if each.has_person}
        self.paths = [file.path for file in files]
        self._files = files
        self._chosen = chosen
        self.player_names = _shown([_identities(file) for file in files])  # by source and label
        rules = [{key: (key, v.fingerprint) for key, v in file.variants.items()} for file in files]
        self._variant_names = _shown(rules)
        self.variants: dict[str, Variant] = {
            names[key]: variant if names[key] == key else replace(variant, name=names[key])
            for file, names in zip(files, self._variant_names, strict=True)
            for key, variant in file.variants.items()
        }
        self.frame = pd.DataFrame(self._columns(), copy=False)
        self._places = [self._numbers("length")]
        self._places += [self.frame[key].to_numpy() for key in ("offset", "source", "id")]
        self._chosen = []
        for file in files:
            file.rows, file.texts = file.rows[:0].copy(), {}

    def game(self, row: int) -> Game:
        """The game at this label of the frame's index."""
        [game] = self.games([row])
        return game

    def find(self, game_id: int, source: int | None = None) -> Game:
        """The game with this id. Where several sources have one, `source` says which, from 0."""
        for name, number in (("a game's id", game_id), ("source", source or 0)):
            if isinstance(number, bool) or not isinstance(number, int | np.integer):
                raise UsageError(f"{name} is a whole number, not {shorten(repr(number))}")
        found = self.frame["source"][self.frame["id"] == game_id]
        found = found if source is None else found[found == source]
        if found.empty:
            raise UsageError(f"there is no game {game_id}")
        if len(found) > 1:
            sources = ", ".join(f"{number} for {self.paths[number]}" for number in found)
            raise UsageError(f"several sources have a game {game_id}; give source= {sources}")
        return self.game(found.index[0])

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
        if file.manifest:  # the others were replayed when they were read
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
        return [file.rows[key][rows] for file, rows in zip(self._files, self._chosen, strict=True)]

    def _numbers(self, key: str) -> NDArray[Any]:
        return np.concatenate(self._parts(key))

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
            later = file.manifest.later_nights if file.manifest else ()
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


def _categorical(codes: NDArray[Any], values: Sequence[str]) -> "pd.Categorical[str]":
    return pd.Categorical.from_codes(codes, pd.Index(values, dtype=str))


def _where(column: "pd.Categorical[str]", test: Callable[[str], bool]) -> NDArray[np.bool_]:
    return np.fromiter(map(test, column.categories.tolist()), np.bool_).take(column.codes)


def _identities(file: GameFile) -> dict[str, Identity]:
    if file.manifest:
        return {player.label: (player.name, player.version) for player in file.manifest.players}
    return {name: (name, "") for name in file.texts["white"] + file.texts["black"]}


def _shown(sources: Sequence[Mapping[str, Identity]]) -> list[dict[str, str]]:
    """For each source, the name to show for each of its labels."""
    bearers: dict[str, dict[str, set[str]]] = defaultdict(dict)  # labels, by name and hash
    for source in sources:
        for label, (name, digest) in source.items():
            bearers[name].setdefault(digest, set()).add(label)

    @cache
    def show(label: str, name: str, digest: str) -> str:
        versions = bearers[name]
        if len(versions) == 1 or not digest:
            return name
        labels = [label for labels in versions.values() for label in labels]
        hashed = {f"{name}@{version[:SHORT_HASH]}" for version in versions}
        if len(set(labels) - hashed) == len(labels) == len(versions):
            return label
        size = SHORT_HASH
        while len({other[:size] for other in versions}) < len(versions):
            size += 1
        return f"{name}@{digest[:size]}"

    return [{label: show(label, *who) for label, who in source.items()} for source in sources]
