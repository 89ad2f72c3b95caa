"""Which game has which id. Stored tournaments depend on every detail of this order.

Games 2k-1 and 2k are pair k. Each stage of the manifest numbers the pairs that no earlier stage
had: a block of them for each pairing in turn, and within that by variant. In a league or a cup
they go by round, then pairing, then variant, and `rounds.jsonl` stores each round before its games.
"""

import hashlib
import json
from array import array
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from arena import system
from arena.records.log.reader import IdSet
from arena.records.manifest import MANIFEST_FILE, Manifest, Player
from mill_common.errors import ArenaError
from mill_common.files import flush_to_disk
from mill_engine import bits
from mill_engine.variant import Variant

_BLOCK = 10  # pairs of one pairing and variant in a row
ROUNDS_FILE = "rounds.jsonl"


class Fixture(NamedTuple):
    id: int
    variant: Variant
    white: Player
    black: Player
    number: int  # counts the games of a pairing and variant from 1; PGN calls it the Round
    seed: int


class _Segment(NamedTuple):
    """Pairings that all get the same pairs."""

    first_pair: int  # from 0
    pairings: list[tuple[Player, Player]]
    own: range  # counted within a pairing and variant, from 0


@lru_cache(maxsize=1024)
def derive_seed(*parts: str | int) -> int:
    return int.from_bytes(hashlib.sha256(json.dumps(parts).encode()).digest()[:8])


class Round(NamedTuple):
    stage: int  # the index of the stage whose players were paired
    catch_up: bool  # an extra round: for a league's newcomers, or a knockout's level matches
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
        self.regular_meetings = 0
        self.catching_up = False  # whether the last one was
        self.meetings_by_stage = [Counter[int]() for _ in manifest.stages]  # and by player
        self._labels = [player.label for player in manifest.players]
        self._meetings = array("i")  # their fields in a row; a league may have millions
        self._met = Counter[frozenset[int]]()
        self._size = 0  # the bytes of the file's whole lines
        self._unended = False  # the last of them has no newline

    def __len__(self) -> int:
        return len(self._meetings) // len(Meeting._fields)

    def __getitem__(self, index: int) -> Meeting:
        width = len(Meeting._fields)
        return Meeting(*self._meetings[width * index : width * (index + 1)])

    def add(self, new: Round) -> None:
        """Takes the round into account, without storing it."""
        self.count += 1
        self.regular += not new.catch_up
        self.regular_meetings += 0 if new.catch_up else len(new.pairings)
        self.catching_up = new.catch_up
        for pairing in new.pairings:
            self._meetings.extend((*pairing, self._met[frozenset(pairing)]))
            self._met[frozenset(pairing)] += 1
            self.meetings_by_stage[new.stage].update(pairing)

    def store(self, new: Round) -> None:
        """Adds the round, and returns once it is on disk. Only the log's writer may call this."""
        pairings = [[self._labels[player] for player in pairing] for pairing in new.pairings]
        line = json.dumps(new._asdict() | {"pairings": pairings}).encode()
        line = b"\n" * self._unended + line + b"\n"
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
        self._size, self._unended = self._size + len(line), False
        self.add(new)

    def _read(self) -> None:
        index = {label: at for at, label in enumerate(self._labels)}
        with self.path.open(encoding="latin-1", newline="") as stream:  # bytes, with any line ends
            for number, line in enumerate((text.encode("latin-1") for text in stream), 1):
                is_ended = line.endswith((b"\n", b"\r"))
                try:
                    if line.strip():
                        self.add(self._parse(line, index))
                except (ValueError, LookupError, TypeError, RecursionError):
                    if not is_ended:  # torn, so none of its games was begun
                        return
                    raise ArenaError(
                        f"{self.path} is damaged at line {number}, which is no round of this "
                        "tournament's bots; restore the file from a copy"
                    ) from None
                self._size, self._unended = self._size + len(line), not is_ended

    def _parse(self, line: bytes, index: dict[str, int]) -> Round:
        data = json.loads(line.decode("utf-8-sig"))
        pairings = [(index[one], index[other]) for one, other in data["pairings"]]
        if data["stage"] not in range(len(self.meetings_by_stage)):
            raise ValueError
        return Round(int(data["stage"]), bool(data["catch_up"]), pairings)


def read_rounds(folder: Path, manifest: Manifest) -> Rounds:
    rounds = Rounds(folder / ROUNDS_FILE, manifest)
    if rounds.path.exists():
        rounds._read()
    return rounds


class Schedule:
    file = MANIFEST_FILE  # where the plan is stored

    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest
        self._variants = manifest.variants
        self._segments: list[_Segment] = []
        planned: dict[tuple[str, str], int] = {}
        pairs = 0
        for stage in manifest.stages:
            behind: dict[int, list[tuple[Player, Player]]] = {}
            for one, other in manifest.pairings(stage):
                had = planned.get((one.label, other.label), 0)
                if had < stage.games // 2:
                    behind.setdefault(had, []).append((one, other))
                    planned[one.label, other.label] = stage.games // 2
            for had, pairings in sorted(behind.items()):
                own = range(had, stage.games // 2)
                self._segments.append(_Segment(pairs, pairings, own))
                pairs += len(pairings) * len(own) * len(self._variants)
        self._starts = [segment.first_pair for segment in self._segments]
        self.last_id = 2 * pairs
        last = manifest.stages[-1]  # whose games are those among the active players
        self.planned = sum(1 for _ in manifest.pairings(last)) * len(self._variants) * last.games

    def fixture(self, game_id: int) -> Fixture:
        pair = (game_id - 1) // 2
        first_pair, pairings, own = self._segments[bisect_right(self._starts, pair) - 1]
        rest, variant_index = divmod(pair - first_pair, len(self._variants))
        block, rest = divmod(rest, _BLOCK * len(pairings))
        pairing, turn = divmod(rest, min(_BLOCK, len(own) - _BLOCK * block))
        variant, earlier = self._variants[variant_index], own[_BLOCK * block + turn]
        return _fixture(self._manifest.seed, game_id, variant, *pairings[pairing], earlier)

    def ids(self, one: Player, other: Player, pairs: range) -> Iterator[range]:
        """The games of a pairing's pairs, which count from 0, in all variants."""
        width = 2 * len(self._variants)
        for (first_pair, pairings, own), pairing in self._places[one.label, other.label]:
            at, stop = max(pairs.start, own.start), min(pairs.stop, own.stop)
            while at < stop:
                block, turn = divmod(at - own.start, _BLOCK)
                size = min(_BLOCK, len(own) - _BLOCK * block)
                before = _BLOCK * block * len(pairings) + pairing * size + turn
                count = min(size - turn, stop - at)
                first = 2 * first_pair + width * before + 1
                yield range(first, first + width * count)
                at += count

    def wanted(self) -> Iterator[range]:
        """The ids of all games between players that have not been dropped, by pairing."""
        stage = self._manifest.stages[-1]
        for pairing in self._manifest.pairings(stage):
            yield from self.ids(*pairing, range(stage.games // 2))

    def count_wanted(self, done: IdSet) -> int:
        """How many of these games are between players that have not been dropped."""
        if self.planned == self.last_id and done.highest <= self.last_id:
            return len(done)
        active = set(self._manifest.stages[-1].players)
        fixtures = (self.fixture(game_id) for game_id in done if game_id <= self.last_id)
        return sum(one.white.label in active and one.black.label in active for one in fixtures)

    @cached_property
    def _places(self) -> dict[tuple[str, str], list[tuple[_Segment, int]]]:
        """For each pairing, the segments that hold it, and its index there."""
        places = defaultdict(list)
        for segment in self._segments:
            for at, (one, other) in enumerate(segment.pairings):
                places[one.label, other.label].append((segment, at))
        return places


class RoundSchedule:
    """The schedule of a league or a cup, as far as its rounds have been paired."""

    file = ROUNDS_FILE

    def __init__(self, manifest: Manifest, rounds: Rounds) -> None:
        self.width = 2 * len(manifest.variants)  # the games of a meeting
        self.per_round = len(manifest.active) // 2 * self.width
        self.rounds = rounds
        self._manifest = manifest

    @property
    def last_id(self) -> int:
        return self.width * len(self.rounds)

    @property
    def unpaired(self) -> int:
        """The games of the regular rounds to come."""
        stage, cup = self._manifest.stages[-1], self._manifest.settings.cup
        if not cup:
            return max(0, (stage.rounds or 0) - self.rounds.regular) * self.per_round
        players = len(stage.players)
        matches = stage.rounds * (players // 2) if stage.rounds else players - 1
        return (matches * stage.games // 2 - self.rounds.regular_meetings) * self.width

    @property
    def planned(self) -> int:
        """The games among the active players."""
        return sum(map(len, self.wanted())) + self.unpaired

    def fixture(self, game_id: int) -> Fixture:
        return meeting_fixture(self._manifest, self.rounds[(game_id - 1) // self.width], game_id)

    def indices(self, game_id: int) -> tuple[int, int, int]:
        """Where the game's variant, White and Black stand in the manifest."""
        meeting, game = divmod(game_id - 1, self.width)
        one, other, _ = self.rounds[meeting]
        return (game // 2, other, one) if game % 2 else (game // 2, one, other)

    def meetings(self, ids: range) -> Iterator[tuple[Meeting, range]]:
        """These games, by the meeting that they belong to."""
        while ids:
            meeting, game = divmod(ids.start - 1, self.width)
            yield self.rounds[meeting], ids[: self.width - game]
            ids = ids[self.width - game :]

    def wanted(self) -> Iterator[range]:
        """The ids of all games between players that have not been dropped."""
        labels = set(self._manifest.stages[-1].players)
        active = [player.label in labels for player in self._manifest.players]
        start = 1
        if not all(active):
            for (one, other, _), ids in self.meetings(range(1, self.last_id + 1)):
                if not (active[one] and active[other]):
                    yield range(start, ids.start)
                    start = ids.stop
        yield range(start, self.last_id + 1)


def meeting_fixture(manifest: Manifest, meeting: Meeting, game_id: int) -> Fixture:
    variant = manifest.variants[(game_id - 1) // 2 % len(manifest.variants)]
    one, other = manifest.players[meeting.one], manifest.players[meeting.other]
    return _fixture(manifest.seed, game_id, variant, one, other, meeting.earlier)


def _fixture(
    seed: int, game_id: int, variant: Variant, one: Player, other: Player, earlier: int
) -> Fixture:
    """A game of the pair that follows `earlier` others of this pairing and variant."""
    white, black, number = (one, other, 1) if game_id % 2 else (other, one, 2)
    number += 2 * earlier
    base = derive_seed(seed, variant.name, white.name, black.name)
    return Fixture(game_id, variant, white, black, number, bits.stream(base, number) >> 11)
