import os
from pathlib import Path

import pytest
from pandas.testing import assert_frame_equal

from arena.records.loading.sources import load_games
from arena.records.log import index
from arena.records.log import reader as log_scan
from arena.records.pgn_writer import format_game
from logged import logged_game, write_tournament
from mill_common.errors import ArenaError

FOLDER = Path("results/spring")
LOG, INDEX = FOLDER / "games.pgn", FOLDER / "games.index"
GAMES = [logged_game(number, opening_turns=2) for number in range(1, 41)]


@pytest.fixture(autouse=True, params=[-1, 1000], ids=["settled", "just-written"])
def indexed(request, workspace, monkeypatch):
    monkeypatch.setattr(index, "WORTH_INDEXING", 1000)
    monkeypatch.setattr(index, "SETTLED_SECONDS", request.param)
    monkeypatch.setattr(log_scan, "BLOCK", 777)  # games straddle blocks
    write_tournament(FOLDER, GAMES[:30])
    load_games([])
    assert INDEX.exists()


def assert_true_to_the_log():
    assert_frame_equal(load_games([]).frame, load_games([], indexed=False).frame)


def test_only_new_games_are_scanned(monkeypatch):
    covered = LOG.stat().st_size
    with LOG.open("a") as log:
        log.writelines(map(format_game, GAMES[30:]))
    starts, rows = [], log_scan.Scan.rows
    monkeypatch.setattr(
        log_scan.Scan, "rows", lambda scan, *more: starts.append(scan.end) or rows(scan, *more)
    )
    for _ in range(2):
        assert list(load_games([]).games(range(40))) == GAMES
    assert starts == [covered - 2, LOG.stat().st_size - 2]
    assert_true_to_the_log()


def test_an_edit_that_keeps_the_length_and_the_dates_is_noticed():
    before = LOG.stat()
    while LOG.stat().st_ctime_ns == before.st_ctime_ns:  # until the clock has ticked
        with LOG.open("r+b") as log:
            log.write(format_game(GAMES[0]).replace('[Round "1"]', '[Round "7"]').encode())
        os.utime(LOG, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert load_games([]).frame["round"][0] == 7


def test_a_log_that_got_shorter_is_noticed():
    LOG.write_text("".join(map(format_game, GAMES[:5])))
    assert len(load_games([]).frame) == 5


def test_a_changed_manifest_is_held_against_indexed_games():
    path = FOLDER / "tournament.json"
    path.write_text(path.read_text().replace("alpha", "gamma"))
    with pytest.raises(ArenaError, match='line 1, in game 1: the White tag holds "alpha"'):
        load_games([])


def test_a_damaged_or_deleted_index_loses_nothing():
    whole = INDEX.read_bytes()
    flipped = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in (0, 60, -90)]
    for content in (b"", whole[:50], whole[:-1], b"1234[]\n", *flipped):
        INDEX.write_bytes(content)
        assert_true_to_the_log()
    INDEX.unlink()
    assert_true_to_the_log()


def test_a_folder_that_takes_no_index_is_still_read():
    INDEX.unlink()
    INDEX.mkdir()  # permissions would not stop root
    assert_true_to_the_log()


def test_an_index_that_is_a_link_is_not_written_through():
    Path("notes.txt").write_text("mine")
    INDEX.unlink()
    INDEX.symlink_to(Path("notes.txt").resolve())
    assert_true_to_the_log()
    assert Path("notes.txt").read_text() == "mine"
