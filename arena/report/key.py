"""The file that says who has which pseudonym, as it comes back from a teacher's spreadsheet."""

import csv
import io
import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from arena.players.names import BUILTIN_BOTS
from mill_common.decoding import read_text
from mill_common.errors import ArenaError, InputError
from mill_common.files import write_atomically
from mill_common.words import composed, csv_cell, escape_controls, fold, listing, shorten

_COLUMNS = ("bot", "pseudonym")
_MAX_BYTES = 8 << 20


def copy_of(key: Path) -> Path:
    """Where the pseudonyms that were last in use are kept, to notice one that goes missing."""
    return key.with_name(f"{key.name}.last")


class KeyFile:
    """`known` has each pseudonym by its row's name, which is as `_cell` writes a bot's."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.known: dict[str, str] = {}
        self._rows: dict[str, list[str]] = {}
        try:
            text = read_text(path, _MAX_BYTES) if path.exists() else ""
            self._is_ended = not text or path.read_bytes().rstrip(b"\0").endswith((b"\n", b"\r"))
            self._delimiter, self._table, header = _parse(text)
            titles = [cell.strip().lower() for cell in self._table[header]]
            self._places = [titles.index(title) for title in _COLUMNS]
            self._index(header)
            self.last = _read_copy(copy_of(path))
        except OSError as error:
            raise ArenaError(f"cannot read the key {path}: {error.strerror}") from None
        except (InputError, ValueError, csv.Error) as error:
            copy = f"; {copy_of(path)} has the pseudonyms as they were" * copy_of(path).exists()
            raise ArenaError(f"{path} is no key of pseudonyms: {error}{copy}") from None

    def _index(self, header: int) -> None:
        """Sorting may have put rows above the header, where a title may stand too."""
        taken = dict.fromkeys(BUILTIN_BOTS, "a built-in bot")
        for number, row in enumerate(self._table, 1):
            name, written = ("".join(row[place : place + 1]) for place in self._places)
            name, pseudonym = name.strip(" "), _plain(written)
            is_bad = "@" in pseudonym or ":" in pseudonym or pseudonym != escape_controls(pseudonym)
            is_title = number <= header and (is_bad or not pseudonym)
            if is_title or not name or (_plain(name).lower(), pseudonym.lower()) == _COLUMNS:
                continue
            if name in self._rows and not _was_garbled(name):
                raise ValueError(f'row {number} names "{shorten(name)}" again')
            self._rows[name] = row
            if not pseudonym:
                continue
            if is_bad:
                raise ValueError(f"in row {number}, a pseudonym cannot hold @, : or a line break")
            if other := taken.get(pseudonym.casefold()):
                raise ValueError(f'in row {number}, "{shorten(pseudonym)}" is taken by {other}')
            taken[pseudonym.casefold()] = f"row {number}"
            self.known[name] = pseudonym

    def find(self, bots: Sequence[str]) -> dict[str, str]:
        """The pseudonyms of those who have one. It is an error if someone seems to have lost it."""
        rows = self._match(bots)
        found = {bot: self.known[name] for bot, name in rows.items() if name in self.known}
        spare = sorted(self.known.keys() - rows.values())
        lost = [said for bot in bots if (said := self._loss(bot, rows.get(bot), spare))]
        if not lost:
            return found
        copy = copy_of(self.path)
        remedy = "Correct the names in the key."
        if self.last:
            remedy = f"Restore the rows from {copy}, or delete that file if the change is meant."
        raise ArenaError(
            f"{self.path} seems to have lost who is who, so nothing was changed: "
            f"{listing(lost, 30)}. {remedy} A row with a bot's exact name and an empty pseudonym "
            "gets a new one."
        )

    def _match(self, bots: Sequence[str]) -> dict[str, str]:
        """The name of each bot's row. Its own spelling goes first, and no row serves two bots."""
        rows = {bot: _cell(bot) for bot in bots if _cell(bot) in self._rows}
        spare = {_loosely(name): name for name in sorted(self._rows.keys() - rows.values())}
        for bot in bots:
            if bot not in rows and (name := spare.pop(_loosely(_cell(bot)), None)):
                rows[bot] = name
        return rows

    def _loss(self, bot: str, name: str | None, spare: Iterable[str]) -> str:
        """What has become of the bot's pseudonym, if that looks like an accident."""
        had = self.last.get(_cell(bot))
        if name is None:
            likes = [other for other in spare if _may_be_garbled(bot, other)]
            if had:
                return f'"{bot}" was {had}'
            return f'"{bot}" seems to have become "{likes[0]}"' if likes else ""
        has = self.known.get(name, "")
        if not had or has == had:
            return ""
        is_cut = not self._is_ended and self._rows[name] is self._table[-1] and had.startswith(has)
        return f'"{bot}" was {had}' if is_cut or has in self.last.values() else ""

    def add(self, bots: Sequence[str], drawn: Mapping[str, str]) -> None:
        """Saves new pseudonyms for some of these bots."""
        names = self._match(bots)
        for bot, pseudonym in drawn.items():
            if bot not in names:
                self._table.append([])
            row = self._rows[names[bot]] if bot in names else self._table[-1]
            row += [""] * (max(self._places) + 1 - len(row))
            row[self._places[0]] = row[self._places[0]] or _cell(bot)
            row[self._places[1]] = pseudonym
        _write(self.path, self._table, self._delimiter)

    def remember(self, used: Mapping[str, str]) -> None:
        """A key that cannot have a copy beside it still serves."""
        last = self.last | {_cell(bot): pseudonym for bot, pseudonym in used.items()}
        if last != self.last:
            with suppress(OSError):
                _write(copy_of(self.path), [_COLUMNS, *last.items()], ",")


def _write(path: Path, rows: Iterable[Sequence[str]], delimiter: str) -> None:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    write_atomically(path, text.getvalue().encode("utf-8-sig"))  # as Excel needs it


def _read_copy(path: Path) -> dict[str, str]:
    lines = path.read_text("utf-8-sig", "replace").split("\n")[1:] if path.exists() else []
    return {row[0]: row[1] for row in csv.reader(lines) if len(row) == len(_COLUMNS)}


def _parse(text: str) -> tuple[str, list[list[str]], int]:
    """The delimiter, the rows, and which of them is the header."""
    if not text.strip():
        return ",", [list(_COLUMNS)], 0
    for delimiter in ",;\t|":
        rows = list(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True))
        for number, row in enumerate(rows):
            if set(_COLUMNS) <= {cell.strip().lower() for cell in row}:
                return delimiter, rows, number
    raise ValueError(
        "it needs the columns bot and pseudonym; put that header back, or name a new file to have "
        "one made"
    )


def _cell(bot: str) -> str:
    """A name that a spreadsheet will not run. One that has such a mark already gets a second."""
    bare = bot.lstrip("'")
    return bot[: len(bot) - len(bare)] + str(csv_cell(bare))


def _plain(cell: str) -> str:
    """However an editor saved its accents and spaces, and without the mark of `csv_cell`."""
    text = composed(cell).replace("\xa0", " ").strip()
    return text[1:] if text.startswith("'") and csv_cell(text[1:]) == text else text


def _loosely(cell: str) -> str:
    return _plain(cell).lstrip("'")


def _was_garbled(cell: str) -> bool:
    """Whether letters were lost from it, which can make two names one."""
    return "?" in cell or "\ufffd" in cell


def _may_be_garbled(bot: str, cell: str) -> bool:
    """Whether a spreadsheet could have made the name into the cell, as a number or as text."""
    with suppress(ValueError):
        rounding = 1e-2 if "e+" in cell.lower() else 0
        return math.isclose(float(bot), float(cell.replace(",", ".")), rel_tol=rounding)
    if cell in (bot.encode().decode(page, "replace") for page in ("cp1250", "cp1252")):
        return True
    return len(bot) == len(cell) and all(
        own == its or (not own.isascii() and (_was_garbled(its) or fold(own) == its.lower()))
        for own, its in zip(bot, cell, strict=True)
    )
