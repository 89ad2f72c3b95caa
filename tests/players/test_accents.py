"""A Mac's archives split an accent from its letter, and a keyboard types the two as one."""

import json
from pathlib import Path

import pytest

from arena import ArenaError
from arena.players.lookup import resolve
from arena.players.registry import Registration, read_registry, register, unregister
from running import write

JOINED, SPLIT = "\u017cuk", "z\u0307uk"
EITHER_WAY = pytest.mark.parametrize(("stored", "typed"), [(SPLIT, JOINED), (JOINED, SPLIT)])


@EITHER_WAY
def test_a_submission_answers_to_its_name_in_every_command(arena, stored, typed):
    write(f"submissions/{stored}/bot.py")
    arena("bot", "add", f"submissions/{stored}")
    assert (
        "is taken" in arena("bot", "add", f"submissions/{stored}", "--name", typed, status=2).stderr
    )
    flags = ["--games", 2, "--variant", "achi", "--no-report"]
    arena("run", f"{typed}:a=1", "random", "greedy", "--name", stored, *flags)
    games = json.loads(arena("games", typed, "--white", typed, "--format", "json").stdout)
    assert [game["white"] for game in games] == [f"{JOINED}:a=1"] * 2
    for spec in (f"{typed}@{typed}", f"{typed}:a=1@{typed}"):
        assert resolve(spec, Path()).player.name == f"{JOINED}:a=1"
    arena("resume", typed, "--drop", f"{typed}:a=1", "--no-report")
    arena("bot", "remove", typed)
    assert read_registry(Path()) == {}


@EITHER_WAY
def test_a_registry_finds_its_files_after_a_trip_through_a_mac(workspace, stored, typed):
    write(f"{stored}.py")
    write("arena.toml", f'[bots."{typed}"]\npath = "{typed}.py"\n[bots.b]\npath = "b.py" # ours\n')
    assert resolve(JOINED, workspace).player.entry == f"{stored}.py"
    register(workspace, Registration(name=JOINED, path="new.py"), replace=True)
    assert read_registry(workspace)[JOINED].path == "new.py"
    unregister(workspace, stored)
    assert list(read_registry(workspace)) == ["b"]
    assert "# ours" in Path("arena.toml").read_text()


def test_a_name_that_a_registry_has_in_both_forms_is_refused(workspace):
    write("arena.toml", "".join(f'[bots."{name}"]\npath = "a.py"\n' for name in (JOINED, SPLIT)))
    with pytest.raises(ArenaError, match="is there twice"):
        read_registry(workspace)
