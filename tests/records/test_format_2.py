"""A league as format 2 first stored it. It is never written again: every release must open it."""

import shutil

from arena.records.loading.sources import load_games
from in_process import run
from running import essence, games_of
from samples import DATA

FOLDER = DATA / "format-2"


def test_it_opens_whole_and_verifies():
    loaded = load_games([FOLDER])
    assert (loaded.notes, list(loaded.frame["night"])) == ([], [0] * 8 + [1] * 8)
    assert [player.label for player in loaded.manifests[0].active][-1] == "ada@f119acc"
    first = loaded.game(loaded.row_of(1))
    assert (first.start, first.notes[0]) == ("W../.B./... w 2 2 0", {"time": 4.7e-05})
    done = run("verify", FOLDER)
    assert ("checked 16 games" in done.stdout, done.stderr) == (True, "")


def test_a_copy_that_was_cut_short_plays_its_stored_rounds_to_the_same_games(workspace):
    copy = shutil.copytree(FOLDER, workspace / "results" / "copy")
    records = (copy / "games.pgn").read_bytes().split(b"[Event ")[1:]
    (copy / "games.pgn").write_bytes(b"".join(b"[Event " + text for text in records[:9]))
    run("resume", "copy", "--workers", 1, "--no-report")
    assert essence(games_of("copy")[:16]) == essence(games_of(FOLDER))
    assert (copy / "rounds.jsonl").read_bytes().startswith((FOLDER / "rounds.jsonl").read_bytes())
