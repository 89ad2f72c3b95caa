"""Cached tables survive damage, interruptions and company, and are never taken for others."""

import errno
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from pathlib import Path

import pytest
from filelock import FileLock

from arena import Position
from arena.analysis.solving import exact_moves, exact_value, solve_rows
from mill_engine import machine
from mill_engine.catalog import get_variant
from mill_engine.position import from_state
from mill_engine.solving import api as solved
from mill_engine.solving import plan
from mill_engine.solving.plan import LENGTHS, Material
from mill_engine.solving.storage import TableCache
from mill_engine.solving.tablebase import DamagedTableError
from played import grade_game, random_game
from samples import DATA

VARIANT = get_variant("six-mens-morris")


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MILL_ARENA_CACHE", str(tmp_path / "cache"))
    return TableCache(VARIANT)


def available(variant=VARIANT):
    oracle = solved.oracle_for(variant)
    return set(map(str, oracle.tallies)) if oracle else set()


def flip(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


def test_tables_are_found_as_soon_as_they_are_built(cache):
    assert available() == set()
    solved.solve_endgames(VARIANT, 3)
    assert available() == {"3v3"}
    first = cache.listing()
    solved.solve_endgames(VARIANT, 4)
    assert available() == {"3v3", "3v4", "4v3", "4v4"}
    assert cache.listing().items() >= first.items()
    assert not solved.oracle_for(VARIANT).complete


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:20],
        lambda data: data[:-2],
        lambda data: data + b"\0\0\0\0",
        lambda data: flip(data, 3),
        lambda data: flip(data, 60),
    ],
    ids=["empty", "a stub", "cut", "grown", "fingerprint", "figures"],
)
def test_a_damaged_table_is_ignored_with_all_that_rests_on_it_and_built_again(cache, damage):
    solved.solve_endgames(VARIANT, 4)
    path = cache.path(Material(4, 3), LENGTHS)
    sound = path.read_bytes()
    path.unlink()
    path.write_bytes(damage(sound))
    assert available() == {"3v3"}
    assert solved.damaged_tables(VARIANT) == [path]
    solved.solve_endgames(VARIANT, 4)
    assert path.read_bytes() == sound
    assert solved.damaged_tables(VARIANT) == []


FOUR = get_variant("six-mens-morris:pieces=4")


@pytest.fixture
def shared(cache, tmp_path, monkeypatch):
    """The tables of FOUR, copied to a folder in which nothing can be written."""
    solved.solve_game(FOUR)
    copy = shutil.copytree(tmp_path / "cache", tmp_path / "shared", copy_function=shutil.copyfile)
    monkeypatch.setenv("MILL_ARENA_CACHE", str(copy))
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)  # root may write anywhere
    monkeypatch.setattr(TableCache, "locked", failing(errno.EROFS))
    return TableCache(FOUR)


def test_copied_tables_are_used_where_nothing_can_be_written(shared):
    assert solve_rows([FOUR])[0]["value"] == exact_value(Position.start(FOUR)) == "draw"
    with pytest.raises(solved.ReadOnlyError, match=r"read-only, and there .* are missing"):
        solve_rows([VARIANT])


@pytest.mark.parametrize(
    "half",
    [lambda data: data[: len(data) // 2], lambda data: data[:-200] + bytes(200)],
    ids=["cut short", "made at full size first"],
)
def test_a_half_copied_table_in_a_read_only_folder_is_named(shared, half):
    path = shared.path(Material(4, 3), LENGTHS)
    path.write_bytes(half(path.read_bytes()))
    why = "is read-only, and there 4v3.lengths is damaged or only half copied;"
    warnings = []
    with pytest.raises(solved.ReadOnlyError, match=why):
        solve_rows([FOUR], warn=warnings.append)
    assert "built again" not in "".join(warnings)
    assert why in solved.how_to_build(FOUR)


def test_large_tables_count_the_turns_to_the_end_on_request(cache, tmp_path, monkeypatch):
    variant = get_variant("six-mens-morris:pieces=4,quiet_limit=99")
    asked = {"position": "WW./B.W/B..B/.../W.. w 0 0 0"}
    [counted] = solve_rows([variant], **asked)
    assert counted["turns_to_end"] > 1
    monkeypatch.setenv("MILL_ARENA_CACHE", str(tmp_path / "large"))
    monkeypatch.setattr(plan, "_MOST_TIMED", -1)
    [plain] = solve_rows([variant], **asked)
    assert (plain["value"], plain["turns_to_end"]) == (counted["value"], None)
    assert solve_rows([variant], **asked, turns_to_end=True) == [counted]
    assert solve_rows([variant], **asked) == [counted]

    monkeypatch.setenv("MILL_ARENA_CACHE", str(tmp_path / "only timed"))
    solve_rows([variant], **asked, turns_to_end=True)
    files = TableCache(variant).listing()
    assert solve_rows([variant], **asked) == [counted]
    assert TableCache(variant).listing() == files


def spoil(path, at):
    sound = path.read_bytes()
    path.unlink()
    path.write_bytes(flip(sound, at % len(sound)))
    return sound


@pytest.mark.parametrize(
    "at", [116, 123, 124, 128, -3], ids=["offset", "far", "size", "crc", "data"]
)
def test_a_damaged_block_is_named_and_never_read_as_a_value(cache, at):
    solved.solve_game(FOUR)
    path = cache.path(Material(0, 1, 4, 3), LENGTHS)
    sound = spoil(path, at)
    start = Position.start(FOUR)
    after = start.play(start.legal_moves()[0])
    assert solved.damaged_tables(FOUR) == []  # nothing has been read yet
    assert exact_value(start) == "draw"
    for ask in (lambda: exact_value(after), lambda: exact_moves(start)):
        with pytest.raises(DamagedTableError, match=r"0\+4v1\+3.lengths is damaged in block 1"):
            ask()
    assert solved.oracle_for(FOUR).probe(after) is None
    grades = grade_game(random_game(FOUR, 1))
    assert grades[:2] == [None, None]
    assert all(grades[2:])
    assert solved.damaged_tables(FOUR) == [path]
    solved.solve_game(FOUR)
    assert path.read_bytes() == sound


@pytest.mark.parametrize("asked", [{"endgames": 3}, {"position": "WW./B.W/...B/.../..B w 0 0 0"}])
def test_solve_finds_a_damaged_block_by_itself_and_builds_the_table_again(cache, asked):
    rows = solve_rows([VARIANT], **asked)
    path = cache.path(Material(3, 3), LENGTHS)
    sound = spoil(path, -3)
    warnings = []
    assert solve_rows([VARIANT], **asked, warn=warnings.append) == rows
    assert [text.split(" is damaged")[0] for text in warnings] == [str(path)]
    assert path.read_bytes() == sound


def test_a_build_does_not_rest_on_a_damaged_block(cache):
    solved.solve_endgames(VARIANT, 3)
    path = cache.path(Material(3, 3), LENGTHS)
    sound = spoil(path, -3)
    solved.solve_endgames(VARIANT, 4)
    assert path.read_bytes() == sound


def failing(code):
    def fail(*given, **named):
        raise OSError(code, os.strerror(code))

    return fail


@pytest.mark.parametrize("code", [errno.EMFILE, errno.EIO, errno.EACCES], ids=errno.errorcode.get)
def test_a_table_that_cannot_be_read_just_now_is_not_called_damaged(cache, monkeypatch, code):
    solved.solve_game(FOUR)
    start, files = Position.start(FOUR), cache.listing()
    assert available(FOUR)  # the headers are read, and no block is
    asks = (exact_value, solved.oracle_for(FOUR).probe, lambda _: solve_rows([FOUR]))
    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", failing(code))
        for ask in asks:
            with pytest.raises(OSError, match=rf"{os.strerror(code)}: .*\.(lengths|stretches)"):
                ask(start)
    assert solved.damaged_tables(FOUR) == []
    assert exact_value(start) == "draw"
    solved.solve_game(FOUR)
    assert cache.listing() == files


def test_a_folder_that_cannot_be_listed_just_now_is_not_taken_for_empty(cache, monkeypatch):
    solved.solve_endgames(VARIANT, 3)
    os.utime(cache.folder, (1e9, 1e9))
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", failing(errno.EMFILE))
        with pytest.raises(OSError, match="Too many open files"):
            available()
    assert available() == {"3v3"}


def test_a_table_that_is_deleted_while_in_use_is_said_to_be(cache):
    solved.solve_game(FOUR)
    oracle, start = solved.oracle_for(FOUR), Position.start(FOUR)
    cache.path(Material(0, 0, 4, 4), LENGTHS).unlink()
    assert oracle.probe(start) is None
    with pytest.raises(DamagedTableError, match=r"0\+4v0\+4.lengths has been deleted"):
        oracle.probe(start, strict=True)


def test_a_folder_that_has_long_been_still_is_listed_once_until_it_changes(cache, monkeypatch):
    solved.solve_endgames(VARIANT, 3)
    os.utime(cache.folder, (1e9, 1e9))
    assert available() == {"3v3"}
    with monkeypatch.context() as patch:
        patch.delattr(TableCache, "listing")
        assert available() == {"3v3"}
    solved.solve_endgames(VARIANT, 4)
    assert "4v4" in available()


def test_a_copied_folder_serves_as_it_is(tmp_path, monkeypatch):
    solved.solve_game(FOUR)
    shutil.copytree(tmp_path / "cache", tmp_path / "copy", copy_function=shutil.copyfile)
    shutil.rmtree(tmp_path / "cache")
    monkeypatch.setenv("MILL_ARENA_CACHE", str(tmp_path / "copy"))
    assert exact_value(Position.start(FOUR)) == "draw"


def test_tables_of_format_1_are_read_and_built_upon(cache, tmp_path, monkeypatch):
    def entries():
        tablebase = solved.oracle_for(VARIANT).tablebase
        sets = [sum(1 << n for n in points) for points in combinations(range(16), 3)]
        states = [(a, b, 0, 0) for a in sets[::7] for b in sets if not a & b]
        return [tablebase.entry(from_state(VARIANT, state)) for state in states]

    tallies = solved.solve_endgames(VARIANT, 4).tallies
    fresh = {file.name: file.read_bytes() for file in cache.folder.glob("?v?.*")}
    expected = entries()
    shutil.copytree(DATA / "tables-format-1", tmp_path / "old")
    monkeypatch.setenv("MILL_ARENA_CACHE", str(tmp_path / "old"))
    assert entries() == expected
    assert solved.solve_endgames(VARIANT, 4).tallies == tallies
    built = {file.name: file.read_bytes() for file in TableCache(VARIANT).folder.glob("?v?.*")}
    assert built == {name: data for name, data in fresh.items() if not name.startswith("3v3")}

    [old] = (tmp_path / "old").rglob("3v3.table")
    spoil(old, 5000)
    assert solved.damaged_tables(VARIANT) == [old]
    solved.solve_endgames(VARIANT, 3)
    assert (solved.damaged_tables(VARIANT), entries()) == ([], expected)


def test_large_tables_that_hold_every_level_are_read_and_built_upon(tmp_path, monkeypatch):
    def solve():
        tablebase = solved.solve_endgames(variant, 4).tablebase
        sets = [
            sum(1 << n for n in points) for k in (3, 4) for points in combinations(range(16), k)
        ]
        states = [(a, b, 0, 0) for a in sets[::97] for b in sets if not a & b]
        entries = [tablebase.entry(from_state(variant, state)) for state in states]
        return entries, {file.name: file.read_bytes() for file in tmp_path.rglob("?v?.limit9")}

    monkeypatch.setattr(plan, "_MOST_TIMED", -1)
    variant = get_variant("six-mens-morris:quiet_limit=9")
    expected, fresh = solve()
    assert {entry.stretch for entry in expected if entry.value == 2} >= {1, 3, 5, 7, 9, 11}
    shutil.rmtree(tmp_path / "cache")
    shutil.copytree(DATA / "tables-format-2", tmp_path / "cache")
    entries, files = solve()
    assert entries == expected
    assert {name for name in files if files[name] == fresh[name]} == {"4v4.limit9"}
    assert len(fresh["4v3.limit9"]) < 0.9 * len(files["4v3.limit9"])


def test_a_table_of_other_rules_is_not_taken(cache):
    flying = get_variant("six-mens-morris:flying=true")
    solved.solve_endgames(flying, 3)
    assert available() == set()
    cache.folder.mkdir()
    for file in TableCache(flying).folder.iterdir():
        shutil.copy(file, cache.folder)
    assert available() == set()
    assert available(get_variant("six-mens-morris:flying=true,remove_from_mills=always")) == set()


def test_variants_share_the_tables_on_which_their_rules_agree():
    solved.solve_game(get_variant("six-mens-morris:pieces=3"))
    assert solved.oracle_for(get_variant("six-mens-morris:pieces=3,quiet_limit=9")).complete
    assert available(get_variant("six-mens-morris:slide_while_placing=true")) == {"3v3"}


def test_an_interrupted_build_goes_on_from_the_last_finished_table(cache):
    def interrupt(share, status):
        if status == "4v4":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        solved.solve_endgames(VARIANT, 4, 2, interrupt)
    assert available() == {"3v3", "3v4", "4v3"}
    reports = []
    solved.solve_endgames(VARIANT, 4, 2, lambda *report: reports.append(report))
    assert {status for _, status in reports} == {"4v4"}
    assert all(0 <= share <= 1 for share, _ in reports)


def test_two_builders_build_each_table_once(monkeypatch):
    saved, save = [], TableCache.save
    monkeypatch.setattr(TableCache, "save", lambda *given: (saved.append(given[1:3]), save(*given)))

    def build(_):
        worked = set()
        oracle = solved.solve_endgames(VARIANT, 4, 1, lambda _, status: worked.add(status))
        return oracle.tallies, worked - {"waiting for another build"}

    with ThreadPoolExecutor(2) as pool:
        (one, its_work), (other, their_work) = pool.map(build, range(2))
    assert one == other
    assert its_work | their_work == {"3v3", "3v4 and 4v3", "4v4"}
    assert len(saved) == len(set(saved)) == 8


def test_a_build_says_that_it_waits_for_another_and_then_goes_on(cache):
    cache.folder.mkdir(parents=True)
    other = FileLock(cache.folder / "lock")
    other.acquire()
    statuses = []

    def hear(share, status):
        statuses.append(status)
        other.release()

    solved.solve_endgames(VARIANT, 3, 1, hear)
    assert statuses[0] == "waiting for another build"
    assert set(statuses[1:]) == {"3v3"}


def test_a_table_takes_its_name_though_a_virus_scanner_holds_it_at_first(cache, monkeypatch):
    replace, refused = Path.replace, []

    def scanned(source, target):
        if target.name in refused:
            return replace(source, target)
        refused.append(target.name)
        error = PermissionError(errno.EACCES, "Access is denied")
        error.winerror = 5
        raise error

    monkeypatch.setattr(Path, "replace", scanned)
    solved.solve_endgames(VARIANT, 3)
    assert refused == ["3v3.lengths", "3v3.stretches"]
    assert available() == {"3v3"}


def test_a_build_clears_away_the_part_of_a_table_that_a_killed_one_left(cache):
    cache.folder.mkdir(parents=True)
    (cache.folder / ".5v5.lengths.999999999.tmp").write_bytes(b"part")
    solved.solve_endgames(VARIANT, 3)
    left = {file.name for file in cache.folder.iterdir()} - {"lock"}
    assert left == {"3v3.lengths", "3v3.stretches"}


def test_a_full_disk_names_the_table_and_leaves_no_part_of_it(cache, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"No space left on device: .*3v3\.lengths"):
        solved.solve_endgames(VARIANT, 3)
    assert {file.name for file in cache.folder.iterdir()} <= {"lock"}


def test_a_request_beyond_the_memory_is_refused_before_anything_is_written(cache, monkeypatch):
    monkeypatch.setattr(machine, "free_memory", lambda: 10**8)
    with pytest.raises(
        machine.TooLargeError, match=r"need \d\d\d\.\d MB of memory, and 100\.0 MB is"
    ):
        solved.solve_endgames(get_variant("nine-mens-morris"), 5)
    assert not cache.folder.parent.parent.exists()


def test_a_request_beyond_the_disk_is_refused(tmp_path):
    with pytest.raises(machine.TooLargeError, match=r"need 9,000\.0 TB of disk space in "):
        machine.check_room("this", 0, 9 * 10**15, tmp_path / "not" / "made")
