"""What keeps many bots, and large ones, cheap."""

import os
import tracemalloc
from collections import Counter
from pathlib import Path

import pytest
import tomlkit

from arena.players.bundle import HELD_BYTES, Bundle, for_another_machine, stored_in
from arena.players.entrants import bundles
from arena.players.lookup import resolve
from arena.players.process.working_copy import LargeFiles, WorkingCopy
from arena.players.registry import Registration, read_registry, register
from arena.players.seats import roster as ready_bots
from arena.players.seats.roster import BUDGET_SETTING, PLAYING, ReadyBots, memory_budget
from downloads import BOT
from mill_common.errors import ArenaError
from running import play, write

DATA = bytes(range(256)) * (HELD_BYTES // 16)


class CountingSeat:
    def __init__(self, size=10):
        self.size, self.loads, self.is_ready = size, 0, False

    def held_bytes(self):
        return self.size

    def close(self):
        self.is_ready = False


def play_rounds(ready, seats, rounds):
    for _ in range(rounds):
        for seat in seats:
            ready.use(seat)
            seat.loads += not seat.is_ready
            seat.is_ready = True


def test_bots_that_fit_the_budget_load_once_and_the_rest_take_turns():
    seats = [CountingSeat() for _ in range(60)]
    play_rounds(ReadyBots(600), seats, 10)
    assert {seat.loads for seat in seats} == {1}
    seats = [CountingSeat() for _ in range(60)]
    play_rounds(ReadyBots(300), seats, 10)
    assert sum(seat.is_ready for seat in seats) == 30 + PLAYING
    assert sum(seat.loads for seat in seats) <= 60 + 9 * 30


def test_a_large_bot_does_not_push_out_the_small_ones():
    seats = [CountingSeat(), CountingSeat(5000), *(CountingSeat() for _ in range(8))]
    play_rounds(ReadyBots(100), seats, 5)
    assert [seat.loads for seat in seats] == [1, 5, *[1] * 8]


def test_bots_that_no_longer_play_give_way():
    ready, old, new = ReadyBots(100), *([CountingSeat() for _ in range(10)] for _ in range(2))
    play_rounds(ready, old, 1)
    play_rounds(ready, new, 15)
    loads = [seat.loads for seat in new]
    play_rounds(ready, new, 5)
    assert [seat.loads for seat in new] == loads


def test_ready_bots_leave_the_worker_files_to_open(monkeypatch):
    monkeypatch.setattr(ready_bots, "open_files_limit", lambda: 256)
    seats = [CountingSeat() for _ in range(100)]
    play_rounds(ReadyBots(10**9), seats, 2)
    assert sum(seat.is_ready for seat in seats) == 38


def test_the_budget_can_be_set(monkeypatch):
    monkeypatch.setenv(BUDGET_SETTING, "300")
    assert memory_budget() == 300 << 20
    monkeypatch.setenv(BUDGET_SETTING, "2GB")
    with pytest.raises(ArenaError, match='whole number of MB, not "2GB"'):
        memory_budget()


@pytest.mark.parametrize(("bots", "budget", "all_stay"), [(10, "1000", True), (4, "1", False)])
def test_a_script_loads_once_to_be_tried_and_once_to_play(
    workspace, monkeypatch, bots, budget, all_stay
):
    monkeypatch.setenv(BUDGET_SETTING, budget)
    loads = workspace / "loads"
    for number in range(bots):
        write(f"b{number}.py", f"with open({str(loads)!r}, 'a') as f: f.write('{number}')\n{BOT}")
    play(*(f"b{number}.py" for number in range(bots)))
    assert (set(Counter(loads.read_text()).values()) == {2}) is all_stay


def test_the_registry_is_parsed_once_for_many_names(workspace, monkeypatch):
    bots = [Registration(name=f"b{number}", path=write("bot.py")) for number in range(30)]
    register(workspace, *bots, replace=False)
    with Path("arena.toml").open("a") as stream:
        stream.write("[bots.late]\npath = 'bot.py'\n")
    texts, parse = [], tomlkit.parse
    monkeypatch.setattr(tomlkit, "parse", lambda text: texts.append(text) or parse(text))
    assert len([resolve(name, workspace) for name in read_registry(workspace)]) == 31
    assert len(texts) == 1


@pytest.fixture
def large(workspace):
    write("large/bot.py")
    Path("large/book.bin").write_bytes(DATA)
    return workspace / "large" / "book.bin"


def copies(workspace, kind, count=2):
    """As the workers of one job make them."""
    ((version, packed),) = bundles([resolve("large", workspace)]).items()
    for number in range(count):
        scratch = workspace.parent / f"mill-arena-{number}"
        scratch.mkdir()
        (scratch / version).write_bytes(packed)
        copy = WorkingCopy(scratch / version, kind)
        copy.prepare()
        yield copy


def test_large_data_is_never_held_and_the_version_is_what_it_was(workspace, large):
    tracemalloc.start()
    try:
        list(copies(workspace, LargeFiles.SHARED))
        assert tracemalloc.get_traced_memory()[1] < len(DATA)
    finally:
        tracemalloc.stop()
    held = Bundle({"book.bin": DATA, "bot.py": Path("large/bot.py").read_bytes()})
    assert resolve("large", workspace).player.checksum == held.digest()


@pytest.mark.parametrize(
    ("kind", "new"), [(LargeFiles.LINKED, 0), (LargeFiles.SHARED, 1), (LargeFiles.COPIED, 2)]
)
def test_the_workers_share_one_copy_of_large_data(workspace, large, kind, new):
    books = [copy.folder / "book.bin" for copy in copies(workspace, kind)]
    assert len({path.stat().st_ino for path in [large, *books]}) == 1 + new
    assert [path.read_bytes() == DATA for path in books] == [True, True]


def test_without_hard_links_each_worker_has_its_own(workspace, large, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    for copy in copies(workspace, LargeFiles.LINKED):
        assert (copy.folder / "book.bin").read_bytes() == DATA


def test_a_shared_copy_that_was_written_to_is_made_again(workspace, large):
    (copy,) = copies(workspace, LargeFiles.SHARED, 1)
    (copy.folder / "book.bin").write_bytes(b"torn")
    assert copy.is_changed()
    copy.discard()
    copy.prepare()
    assert (copy.folder / "book.bin").read_bytes() == DATA == large.read_bytes()


def test_a_script_that_writes_to_its_data_gets_a_copy_first(workspace, large):
    bot = f"""
        import os, sqlite3
        assert os.stat("book.bin").st_nlink > 1 and os.stat("book.db").st_nlink > 1
        with open("book.bin", "r+b") as stream:
            assert stream.read(3) == bytes([0, 1, 2])
            stream.write(b"mine")
        sqlite3.connect("book.db").close()
        assert os.stat("book.bin").st_nlink == 1 == os.stat("book.db").st_nlink
        assert os.path.getsize("book.bin") == {len(DATA)}
        def choose_move(position): return position.legal_moves()[0]
    """
    write("large/bot.py", bot)
    Path("large/book.db").write_bytes(DATA)
    assert [game.comment for game in play("large", "random")] == ["", ""]
    assert next(Path("results").rglob("book.bin")).read_bytes() == DATA == large.read_bytes()


def test_data_that_changes_meanwhile_is_an_error_unless_it_is_in_the_snapshot(workspace, large):
    bundle = resolve("large", workspace).bundle
    bundle.write(workspace / "snapshot", durable=True)
    large.write_bytes(DATA[::-1])
    assert bundle.written_to(workspace / "snapshot").files["book.bin"] == DATA
    with pytest.raises(ArenaError, match="was changed while it was in use"):
        bundle.write(workspace / "second", durable=True)
    assert not list((workspace / "second").iterdir())


def test_large_data_travels_to_another_machine_and_goes_to_its_disk(workspace, large):
    sent = for_another_machine(resolve("large", workspace).bundle.pack())
    large.unlink()
    kept = stored_in(workspace / "there", sent)
    assert len(kept) < HELD_BYTES and Bundle.unpack(kept).files["book.bin"] == DATA
