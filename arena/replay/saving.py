"""Saves games as a page or an animation."""

import re
import zlib
from pathlib import Path

from arena.records.loading.game_set import GameSet
from arena.records.tournament import named_folder
from arena.replay import viewer
from arena.replay.frames import describe_bare_result
from mill_common.errors import ArenaError, UsageError
from mill_common.files import exists, write_atomically
from mill_common.words import plural
from mill_engine.drawing import mat_tiles

PAGE_GAMES = 1000


def row_of(games: GameSet, game: int | None, variant: str | None = None) -> int:
    """The row of the game with that id, or of the first. `variant` is what they were chosen by."""
    ids = games.frame["id"]
    if ids.empty:
        raise ArenaError(f'"{games.name}" holds no finished game yet')
    if game is None:
        return 0
    if (rows := ids.index[ids == game]).empty:
        of = f" of {variant}" if variant else ""
        raise UsageError(
            f'"{games.name}" has no game {game}{of}; it has {plural(len(ids), "game")}{of}, '
            f"with ids from {ids.min()} to {ids.max()}"
        )
    return int(rows[0])


def page_remark(games: GameSet) -> str:
    """What a page of all the games has to leave out."""
    total = len(games.frame)
    return f"The page holds the first {PAGE_GAMES:,} of {total:,} games." * (total > PAGE_GAMES)


def save(
    games: GameSet,
    row: int | None,
    html: str | None,
    gif: str | None,
    mat: bool,
    variant: bool,
    estimate: bool = False,
) -> list[Path]:
    """Writes the game at `row`; with no row, a page of all games and an animation of the first.

    `html` and `gif` are paths, or "" for the usual one. `variant` tells that the games are one
    variant's only. All is made before any is written, so that an error leaves nothing behind.
    """
    several = row is None and html is not None and len(games.frame) > 1
    if several and estimate:
        raise UsageError(
            "--estimate reviews one game: give its id, or use `arena analyze --estimate` for all"
        )
    chosen = list(games.games(range(min(len(games.frame), PAGE_GAMES)) if several else [row or 0]))
    first = chosen[0]
    if not any(game.has_moves for game in chosen):
        raise ArenaError(describe_bare_result(first))
    if mat and not any(game.has_moves and mat_tiles(game.variant) for game in chosen):
        raise UsageError(f"--mat draws the board of nine-mens-morris, not of {first.variant}")
    folder, stem = reports_folder(games), f"game-{first.id}"
    files: dict[Path, bytes] = {}
    if html is not None:
        remark = page_remark(games) * several
        page = viewer.page(chosen, f"Replay: {games.name}", remark, mat, estimate)
        whole = f"replay-{_file_name(first.variant.name)}" if variant else "replay"
        files[Path(html or folder / f"{whole if several else stem}.html")] = page.encode()
    if gif is not None:
        from arena.replay.gif import animate

        files[Path(gif or folder / f"{stem}.gif")] = animate(first, mat, estimate)
    for path, content in files.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, content)
        except OSError as error:
            raise ArenaError(f"cannot write {path}: {error.strerror}") from None
    return list(files)


def reports_folder(games: GameSet) -> Path:
    """`reports/NAME`, unless that belongs to a tournament which is not this source."""
    source = games.paths[0].parent if 0 in games.manifests else games.paths[0]
    namesake = named_folder(games.name, Path())
    if not exists(namesake) or namesake.samefile(source):
        return Path("reports", games.name)
    place = zlib.crc32(bytes(source.resolve()))
    return Path("reports", f"{games.name}@{place:08x}")  # no tournament's name holds an @


def _file_name(text: str) -> str:
    return re.sub(r"[^\w-]+", "-", text)[:100]
