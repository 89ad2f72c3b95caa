import os
import re
import shutil
import subprocess
import sys
import threading

import pytest

from arena.players.bundle import before_checkout
from arena.records.log.writer import LogError, is_being_written, open_log
from arena.records.pgn_writer import format_game
from logged import forfeit, logged_game, write_tournament
from mill_common.errors import ArenaError
from mill_common.files import write_atomically

PLAYERS = ("Žofie", 'a "b" \\')
GAMES = [
    logged_game(2, "mlynek", PLAYERS, opening_turns=2),
    forfeit(1, 'ValueError: } 1-0\n\n[Event "x"]', players=PLAYERS),
    logged_game(3, "nine-mens-morris", PLAYERS),
]
TEXTS = [format_game(game).encode() for game in GAMES]
WHOLE = b"".join(TEXTS)
WRITER = """
import os, sys
from pathlib import Path
from arena.records.log.writer import open_log
from arena.records.manifest import read_manifest
folder = Path(sys.argv[1])
with open_log(folder, read_manifest(folder)) as log:
"""


@pytest.fixture
def manifest(tmp_path):
    return write_tournament(tmp_path, GAMES)


@pytest.mark.parametrize("nuls", [b"", bytes(700)], ids=["cut", "cut-then-nuls"])
def test_a_log_cut_at_any_byte_resumes_to_the_same_bytes(tmp_path, manifest, nuls, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)  # thousands of them take minutes
    path = tmp_path / "games.pgn"
    ends = [len(b"".join(TEXTS[: count + 1]).rstrip()) for count in range(len(TEXTS))]
    for cut in range(len(WHOLE) + 1):
        path.write_bytes(WHOLE[:cut] + nuls)
        whole = sum(end <= cut for end in ends)
        with open_log(tmp_path, manifest) as log:
            assert [game.id in log.done for game in GAMES] == [n < whole for n in range(3)]
            assert len(log.done) == whole
            log.append(b"".join(TEXTS[whole:]))
        assert path.read_bytes() == WHOLE
        torn = WHOLE[len(b"".join(TEXTS[:whole])) : cut] + nuls
        assert (log.torn_tail.read_bytes() if log.torn_tail else b"") == torn
        if log.torn_tail:
            log.torn_tail.unlink()


def test_a_second_torn_tail_does_not_replace_the_first(tmp_path, manifest):
    for cut in (20, 30):
        (tmp_path / "games.pgn").write_bytes(WHOLE[:cut])
        with open_log(tmp_path, manifest):
            pass
    assert [path.read_bytes() for path in sorted(tmp_path.glob("torn*"))] == [
        WHOLE[:20],
        WHOLE[:30],
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'[Termination "crash"]', b'[Termination "crash]', "line 33, in game 1: a tag is mal"),
        (b'[Termination "crash"]', b'[Termination "tired"]', 'in game 1: .*"tired"'),
        (b'[Termination "crash"]', bytes(21), "in game 1"),
        (b'[GameId "1"]', b'[GameId "2"]', "game 2 is logged twice"),
        (b'[GameId "1"]', b'[GameId "99999999999"]', "is not in tournament.json"),
        (b'[GameId "1"]', b'[GameId "one"]', "GameId tag holds no number"),
        (b'[Termination "crash"]', b'[termination "crash"]', "no Termination tag"),
        (b'[GameId "1"]\n', b"", "no GameId tag"),
        (b'"x"]} 1-0', b'"x"] 1-0', "in game 1: a comment has no end"),
        (b'"x"]} 1-0', b'"x"]} 0-1', "in game 1: a move or the result 1-0"),
        (b'"x"]} 1-0', b'"x"]}', "a move or the result 1-0"),
        (b'"mlynek"', b'"achi"', 'line 1, in game 2: the Variant tag holds "achi"'),
        (b" 2. ", b" 3. ", "out of step"),
    ],
)
def test_damage_is_reported_with_its_place_and_changes_nothing(
    tmp_path, manifest, old, new, message
):
    damaged = WHOLE.replace(old, new, 1)[:-9]
    (tmp_path / "games.pgn").write_bytes(damaged)
    with pytest.raises(ArenaError, match=message), open_log(tmp_path, manifest):
        pass
    assert (tmp_path / "games.pgn").read_bytes() == damaged
    assert not list(tmp_path.glob("torn*"))


def test_a_second_writer_is_refused_until_the_first_is_done(tmp_path, manifest):
    with open_log(tmp_path, manifest):
        assert is_being_written(tmp_path)
        with pytest.raises(ArenaError, match="already running"), open_log(tmp_path, manifest):
            pass
        assert is_being_written(tmp_path)
    assert not is_being_written(tmp_path)


def test_the_lock_dies_with_its_process_though_a_forked_child_lives(tmp_path, manifest):
    script = WRITER + "    if not os.fork(): print(flush=True)\n    sys.stdin.read(); os._exit(0)"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, tmp_path], **pipes) as writer:
        writer.stdout.readline()
        assert is_being_written(tmp_path)
        writer.kill()
        writer.wait()
        assert not is_being_written(tmp_path)


def test_a_full_disk_is_one_clear_error_and_the_log_resumes(tmp_path, manifest):
    (tmp_path / "games.pgn").write_bytes(b"")
    script = WRITER + (
        "    assert 'numpy' not in sys.modules and 'pandas' not in sys.modules\n"
        f"    from resource import *; setrlimit(RLIMIT_FSIZE, ({len(WHOLE) - 50},) * 2)\n"
        f"    log.append({WHOLE!r})"
    )
    done = subprocess.run([sys.executable, "-c", script, tmp_path], capture_output=True, text=True)
    assert re.search("LogError: cannot write .*; it holds 2 games", done.stderr)
    with open_log(tmp_path, manifest) as log:
        assert len(log.done) == 2
        log.append(TEXTS[2])
    assert (tmp_path / "games.pgn").read_bytes() == WHOLE


def test_the_log_is_synced_when_nothing_more_comes(tmp_path, manifest, monkeypatch):
    (tmp_path / "games.pgn").write_bytes(b"")
    synced = threading.Event()
    with open_log(tmp_path, manifest) as log:
        monkeypatch.setattr(os, "fsync", lambda file: os.fstat(file).st_size and synced.set())
        log.append(TEXTS[0])
        assert synced.wait(30)


def replace_by(content):
    return lambda path: write_atomically(path, content)


@pytest.mark.parametrize("more", [TEXTS[2], None], ids=["next game", "end of the run"])
@pytest.mark.parametrize(
    ("meddle", "message", "rescued"),
    [
        (replace_by(TEXTS[0] + TEXTS[1]), "was replaced .* it holds 2 games", False),
        (replace_by(TEXTS[0]), "was replaced .* it holds 1 game,.* saved as", True),
        (replace_by(b"oops"), "was replaced .* it is damaged", True),
        (lambda path: path.write_bytes(TEXTS[0]), "changed by another .* holds 1 game,", False),
        (lambda path: path.unlink(), "was deleted .* saved as .*rescued-1.pgn", True),
        (lambda path: path.rename(path.with_name("old.pgn")), "was moved", False),
        (lambda path: path.parent.rename(path.parent.with_name("old")), "was moved", False),
        (lambda path: shutil.rmtree(path.parent), "was deleted [^.]*$", False),
    ],
)
def test_a_log_that_is_taken_away_stops_the_run(tmp_path, meddle, message, rescued, more):
    folder = tmp_path / "spring"
    manifest = write_tournament(folder, GAMES)
    (folder / "games.pgn").write_bytes(TEXTS[0])

    def play():
        with open_log(folder, manifest) as log:
            log.append(TEXTS[1])
            meddle(folder / "games.pgn")
            if more:
                log.append(more)
                pytest.fail("a game was taken that is in no log")

    with pytest.raises(LogError, match=message):
        play()
    copies = [path.read_bytes() for path in folder.glob("rescued*")]
    assert copies == [TEXTS[0] + TEXTS[1]] * rescued


def test_the_drafts_of_dead_processes_are_removed_and_no_others(tmp_path):
    folder = tmp_path / "results" / "spring"
    manifest = write_tournament(folder, GAMES)
    dead, alive = 999_999_999, os.getppid()
    gone = [f"results/.new.{dead}.tmp/games.pgn", f"results/spring/.games.index.{dead}.tmp"]
    gone += [f"results/spring/bots/a/.a.py.{dead}.tmp", f".arena.toml.{dead}.tmp"]
    kept = [f"results/.other.{alive}.tmp/games.pgn", f".not-ours.{dead}.tmp"]
    for name in gone + kept:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    with open_log(folder, manifest):
        write_atomically(tmp_path / "arena.toml", b"")
    assert [name for name in gone + kept if (tmp_path / name).exists()] == kept


@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
def test_the_line_ends_that_git_changed_are_found_again(end):
    entered = {"a.py": b"a\nb\n", "book.txt": b"c\r\nd\r\n", "weights": b"\0\n\r\n"}
    checkout = entered | {"a.py": b"a" + end + b"b" + end, "book.txt": b"c" + end + b"d" + end}
    assert before_checkout(checkout, entered.__eq__) == entered
    edited = checkout | {"a.py": b"e" + end}
    assert before_checkout(edited, entered.__eq__) == edited
