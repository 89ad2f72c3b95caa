"""`rounds.jsonl`: who meets whom under adaptive pairing, stored before a round is played."""

import json
from array import array
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from arena import system
from arena.records.manifest import Manifest
from mill_common.errors import ArenaError
from mill_common.files import flush_to_disk

ROUNDS_FILE = "rounds.jsonl"


class Round(NamedTuple):
    stage: int  # the index of the stage whose players were paired
    catch_up: bool  # an extra round, for newcomers
    pairings: list[tuple[int, int]]  # indices into the manifest's players; the first starts


class Meeting(NamedTuple):
    """One pairing of one round: a pair of games in each variant."""

    one: int
    other: int
    earlier: int  # how often the two had been paired before


class Rounds:
    """The meetings of all rounds so far, in the order of their games' ids."""

    def __init__(self, path: Path, manifest: Manifest) -> None:
        self.path = path
        self.count = 0
        self.regular = 0  # the rounds that were not for catching up
        self.meetings_by_stage = [Counter[int]() for _ in manifest.stages]  # and by player
        self._labels = [player.label for player in manifest.players]
        self._meetings = array("i")  # their fields in a row; a league may have millions
        self._met = Counter[frozenset[int]]()
        self._size = 0  # the bytes of the file's whole lines

    def __len__(self) -> int:
        return len(self._meetings) // len(Meeting._fields)

    def __getitem__(self, index: int) -> Meeting:
        width = len(Meeting._fields)
        return Meeting(*self._meetings[width * index : width * (index + 1)])

    def add(self, new: Round) -> None:
        """Takes the round into account, without storing it."""
        self.count += 1
        self.regular += not new.catch_up
        for pairing in new.pairings:
            self._meetings.extend((*pairing, self._met[frozenset(pairing)]))
            self._met[frozenset(pairing)] += 1
            self.meetings_by_stage[new.stage].update(pairing)

    def store(self, new: Round) -> None:
        """Adds the round, and returns once it is on disk. Only the log's writer may call this."""
        pairings = [[self._labels[player] for player in pairing] for pairing in new.pairings]
        line = json.dumps(new._asdict() | {"pairings": pairings}).encode() + b"\n"
        try:
            with self.path.open("ab") as stream:
                if stream.tell() < self._size:
                    raise ArenaError(
                        f"{self.path} was shortened or removed during the run, which stopped; "
                        "put it back, as it says which games the log's ids stand for"
                    )
                stream.truncate(self._size)  # a crash may have left half a line
                stream.write(line)
                stream.flush()
                flush_to_disk(stream.fileno())
            if not self._size:
                system.sync_folder(self.path.parent)
        except OSError as error:
            raise ArenaError(f"cannot write {self.path}: {error.strerror}") from None
        self._size += len(line)
        self.add(new)

    def _read(self) -> None:
        index = {label: at for at, label in enumerate(self._labels)}
        with self.path.open("rb") as stream:
            for number, line in enumerate(stream, 1):
                try:
                    if line.strip():
                        self.add(self._parse(line, index))
                except (ValueError, LookupError, TypeError, RecursionError):
                    if not line.endswith(b"\n"):  # torn, so none of its games was begun
                        return
                    raise ArenaError(
                        f"{self.path} is damaged at line {number}, which is no round of this "
                        "tournament's bots; restore the file from a copy"
                    ) from None
                self._size += len(line)

    def _parse(self, line: bytes, index: dict[str, int]) -> Round:
        data = json.loads(line.decode("utf-8-sig"))
        pairings = [(index[one], index[other]) for one, other in data["pairings"]]
        if data["stage"] not in range(len(self.meetings_by_stage)) or not line.endswith(b"\n"):
            raise ValueError
        return Round(int(data["stage"]), bool(data["catch_up"]), pairings)


def read_rounds(folder: Path, manifest: Manifest) -> Rounds:
    rounds = Rounds(folder / ROUNDS_FILE, manifest)
    if rounds.path.exists():
        rounds._read()
    return rounds
