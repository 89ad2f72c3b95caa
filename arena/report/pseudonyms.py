"""The key of pseudonyms: a CSV file that keeps each bot's public name from night to night."""

import csv
import io
import os
import secrets
from collections.abc import Iterable
from pathlib import Path

from arena.players.entry.names import BUILTIN_BOTS
from arena.records.loading.game_set import GameSet
from arena.report.disguise import DisguisedGames, owners, public_names, words_of
from mill_common.decoding import read_text
from mill_common.errors import ArenaError, InputError
from mill_common.files import locked, write_atomically
from mill_common.words import composed, csv_cell, escape_controls, shorten

_COLUMNS = ("bot", "pseudonym")
_MAX_BYTES = 8 << 20
_QUALITIES = (
    "Agile Arctic Azure Bold Brave Bright Brisk Calm Clever Cobalt Copper Cosmic Crimson Daring "
    "Eager Emerald Fleet Gentle Golden Keen Lively Lucky Lunar Mellow Mighty Misty Nimble Noble "
    "Patient Polar Proud Quick Quiet Silver Solar Steady Sunny Swift Velvet Witty"
)
_ANIMALS = (
    "Alpaca Badger Beaver Bison Bobcat Caribou Cheetah Condor Coyote Crane Dolphin Eagle Elk "
    "Falcon Ferret Finch Gazelle Gecko Heron Ibex Ibis Jaguar Kestrel Koala Lemur Leopard Llama "
    "Lynx Magpie Marmot Meerkat Moose Narwhal Ocelot Orca Osprey Otter Owl Panda Panther Pelican "
    "Penguin Puffin Puma Quail Salmon Seal Sparrow Stork Swan Tapir Tiger Toucan Turtle Zebra"
)


class Pseudonyms:
    """A pseudonym is drawn at random, so only the file tells whose it is.

    The file is made when first needed. Its owner may change pseudonyms, and add columns.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._read()

    def disguise(self, games: GameSet) -> GameSet:
        """The same rows, with nothing left that could tell whose bot is whose."""
        return DisguisedGames(games, self.of(owners(games).values()))

    def names(self, games: GameSet) -> dict[str, str]:
        """What `disguise` calls each of the games' bots."""
        return public_names(games, self.of(owners(games).values()))

    def of(self, bots: Iterable[str]) -> dict[str, str]:
        """The pseudonyms of these bots, named without options. New ones are saved first."""
        wanted = list(dict.fromkeys(bots))
        if any(_spelling(bot) not in self._known for bot in wanted):
            self._extend([_spelling(bot) for bot in wanted])
        return {bot: self._known[_spelling(bot)] for bot in wanted}

    def _extend(self, bots: list[str]) -> None:
        try:
            with locked(self.path):
                self._read()  # another command may have added some
                self._draw(bots)
                self._write()
        except OSError as error:
            raise ArenaError(f"cannot write the key {self.path}: {error.strerror}") from None

    def _draw(self, bots: list[str]) -> None:
        real = {word for name in (*bots, *self._rows) for word in words_of(name)}
        taken = {pseudonym.casefold() for pseudonym in self._known.values()}
        names = [f"{one} {other}" for one in _QUALITIES.split() for other in _ANIMALS.split()]
        names = [name for name in names if real.isdisjoint(words_of(name))] or ["Player"]
        free, round_ = list[str](), 0
        for bot in sorted(set(bots) - set(self._known)):
            while not free:
                round_ += 1
                numbered = names if round_ == 1 else [f"{name} {round_}" for name in names]
                free = [name for name in numbered if name.casefold() not in taken]
            self._known[bot] = free.pop(secrets.randbelow(len(free)))
            if bot not in self._rows:
                self._rows[bot] = [""] * (max(self._places) + 1)
                self._rows[bot][self._places[0]] = str(csv_cell(bot))
                self._table.append(self._rows[bot])
            self._rows[bot][self._places[1]] = self._known[bot]

    def _write(self) -> None:
        text = io.StringIO()
        csv.writer(text, delimiter=self._delimiter, lineterminator="\n").writerows(self._table)
        write_atomically(self.path, text.getvalue().encode("utf-8-sig"))  # as Excel needs it

    def _read(self) -> None:
        try:
            text = read_text(self.path, _MAX_BYTES) if self.path.exists() else ""
            self._delimiter, self._table, header = _parse(text)
            titles = [cell.strip().lower() for cell in self._table[header]]
            self._places = [titles.index(title) for title in _COLUMNS]
            self._index(header + 1)
        except OSError as error:
            raise ArenaError(f"cannot read the key {self.path}: {error.strerror}") from None
        except (InputError, ValueError, csv.Error) as error:
            raise ArenaError(f"{self.path} is no key of pseudonyms: {error}") from None

    def _index(self, first: int) -> None:
        self._rows: dict[str, list[str]] = {}
        self._known: dict[str, str] = {}
        taken = dict.fromkeys(BUILTIN_BOTS, "a built-in bot")
        for number, row in enumerate(self._table[first:], first + 1):
            row += [""] * (max(self._places) + 1 - len(row))
            bot, pseudonym = (_plain(row[place]) for place in self._places)
            if not bot or (bot.lower(), pseudonym.lower()) == _COLUMNS:
                continue
            if bot in self._rows:
                raise ValueError(f'row {number} names "{shorten(bot)}" again')
            self._rows[bot] = row
            if not pseudonym:
                continue
            if "@" in pseudonym or ":" in pseudonym or pseudonym != escape_controls(pseudonym):
                raise ValueError(f"in row {number}, a pseudonym cannot hold @, : or a line break")
            if other := taken.get(pseudonym.casefold()):
                raise ValueError(f'in row {number}, "{shorten(pseudonym)}" is taken by {other}')
            taken[pseudonym.casefold()] = f"row {number}"
            self._known[bot] = pseudonym


def _parse(text: str) -> tuple[str, list[list[str]], int]:
    """The delimiter, the rows, and which of them is the header."""
    if not text.strip():
        return ",", [list(_COLUMNS)], 0
    for delimiter in ",;\t|":
        rows = list(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True))
        for number, row in enumerate(rows):
            if set(_COLUMNS) <= {cell.strip().lower() for cell in row}:
                return delimiter, rows, number
    raise ValueError("it needs the columns bot and pseudonym; name a new file to have one made")


def _spelling(name: str) -> str:
    """The same however an editor saved its accents and spaces."""
    return composed(name).replace("\xa0", " ").strip()


def _plain(cell: str) -> str:
    """Without the mark that keeps a spreadsheet from taking it for a formula."""
    text = _spelling(cell)
    return text[1:] if text.startswith("'") and csv_cell(text[1:]) == text else text
