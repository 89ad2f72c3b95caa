"""Gives a new submission a name and a folder that are nobody else's."""

import itertools
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from arena.players.entry.names import BUILTIN_BOTS, MAX_NAME
from arena.players.intake.archive import safe_name
from arena.players.intake.downloads import Upload
from arena.players.intake.submissions import INDEX_FILE, NOT_ADDED, Submission
from mill_common.words import escape_controls

_FOLDER_BYTES = 100


class Naming:
    """Names that differ only in their letters' case count as one, as folders do on a Mac."""

    def __init__(self, home: Path, known: Collection[Submission], bots: Iterable[str]) -> None:
        names = (*BUILTIN_BOTS, *bots, *(one.bot for one in known))
        folders = (INDEX_FILE, NOT_ADDED, *(one.folder for one in known))
        self._names = {name.casefold() for name in names}
        self._folders = {name.casefold() for name in (*folders, *(p.name for p in home.iterdir()))}

    def first_submission(self, upload: Upload, has_namesake: bool) -> Submission:
        """Namesakes are told apart by their ids."""
        endings = _endings(upload.id)
        if has_namesake and upload.id:
            next(endings)
        name = (
            re.sub(r"[:@/\\]", "_", escape_controls(upload.student)).lstrip("-. ").strip() or "bot"
        )
        bot = _take((name[: MAX_NAME - len(end)].rstrip() + end for end in endings), self._names)
        short = safe_name(bot.encode()[:_FOLDER_BYTES].decode(errors="ignore"))
        folder = _take((short + end for end in _endings("")), self._folders)
        return Submission(
            bot=bot, student=upload.student, source=upload.source, id=upload.id, folder=folder
        )


def _endings(own_id: str) -> Iterator[str]:
    yield ""
    if own_id:
        yield f" ({own_id[:20]})"
    yield from (f" ({number})" for number in itertools.count(2))


def _take(names: Iterable[str], taken: set[str]) -> str:
    name = next(name for name in names if name.casefold() not in taken)
    taken.add(name.casefold())
    return name
