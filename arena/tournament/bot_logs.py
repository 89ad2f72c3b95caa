"""`logs/`: what the bots printed, by game and turn, up to a size."""

import re
from collections.abc import Iterable
from pathlib import Path

from arena import system
from arena.players.names import file_name
from arena.players.process.captured_output import GAME_HEADING, by_turn
from arena.records.game import Game
from arena.records.manifest import SHORT_HASH, Manifest
from arena.records.tournament import Tournament
from arena.tournament.referee import Printed
from mill_common.words import escape_controls

_FORFEIT_BYTES = 4 << 20  # what a full log still takes of forfeited games
_HEADING = re.compile(rf"{GAME_HEADING}(\d{{1,18}})(:|$)")
_FULL = "== The log is full, but for forfeited games."


def log_paths(folder: Path, manifest: Manifest) -> dict[str, Path]:
    """Each player's log, by label. A later player never changes an earlier one's."""
    paths: dict[str, Path] = {}
    taken = set()
    for number, player in enumerate(manifest.players, 1):
        stem = file_name(player.label)
        if system.name_fault(f"{stem}.log"):
            stem = f"_{stem}"
        if stem.lower() in taken:
            stem += f"-{player.version[:SHORT_HASH]}-{number}"
        taken.add(stem.lower())
        paths[player.label] = folder / "logs" / f"{stem}.log"
    return paths


class BotLogs:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self._paths = log_paths(folder, manifest)
        self._most = manifest.settings.log_mb << 20
        self._sizes = {
            label: path.stat().st_size if path.exists() else 0
            for label, path in self._paths.items()
        }
        (folder / "logs").mkdir(exist_ok=True)

    def write(self, printed: Iterable[Printed]) -> None:
        for label, game, text, forfeit in printed:
            size = self._sizes[label]
            if size >= self._most + (_FORFEIT_BYTES if forfeit else 0):
                continue
            entry = (
                f"{GAME_HEADING}{game}{': ' if forfeit else ''}{forfeit}\n{text}".rstrip() + "\n"
            )
            data = escape_controls(entry, keep="\n\t").encode()
            if size < self._most <= size + len(data):
                data += f"{_FULL} A run with --log-size keeps more.\n".encode()
            with self._paths[label].open("ab") as stream:
                self._sizes[label] += stream.write(data)


def printed_in(tournament: Tournament, game: Game) -> dict[int, str]:
    """What the two bots printed in a game, by turn. Turn 0 is the getting ready."""
    found: dict[int, list[str]] = {}
    paths = log_paths(tournament.folder, tournament.manifest)
    for label in (tournament.find_player(name).label for name in (game.white, game.black)):
        text, is_full = _entry(paths[label], game.id)
        if text is None and is_full:
            text = (
                f"The log of {label} is full, and holds nothing of this game. "
                "`arena bot debug` shows its output again, and --log-size keeps more."
            )
        for turn, printed in by_turn(text or "").items():
            found.setdefault(turn, []).append(escape_controls(printed, keep="\n\t"))
    return {turn: "\n".join(found[turn]) for turn in sorted(found)}


def _entry(path: Path, game_id: int) -> tuple[str | None, bool]:
    """The game's text, from its last playing; and whether the log is full."""
    lines: list[str] | None = None
    inside = is_full = False
    if not path.is_file():
        return None, False
    with path.open(encoding="utf-8", errors="replace") as stream:
        for line in stream:
            if heading := _HEADING.match(line):
                if inside := int(heading[1]) == game_id:
                    lines = []
            elif line.startswith(_FULL):
                inside, is_full = False, True
            elif inside and lines is not None:
                lines.append(line)
    return None if lines is None else "".join(lines), is_full
