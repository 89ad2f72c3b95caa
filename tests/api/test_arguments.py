"""What every function of the interface does with its arguments."""

import inspect
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
import tomlkit

import arena
from running import write
from samples import DATA, ROOT

ACHI = arena.Position.start("achi").variant
ODD = [object(), [object()], b"x", -1.5, {"a": object()}]


def test_importing_the_package_loads_no_heavy_library():
    code = "import arena, sys; print(*{'numpy', 'pandas', 'click'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []


def test_every_exported_name_is_there_and_in_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs").rglob("*.md"))
    members = [name for name in vars(arena.Results) if not name.startswith("_")]
    for name in set(arena.__all__) - {"__version__"}:
        assert getattr(arena, name).__doc__, name
    assert [name for name in (*arena.__all__, *members) if name not in manual] == []


def test_a_variant_stands_wherever_its_name_does(workspace):
    rules = replace(ACHI, name="short-achi", quiet_limit=10)
    played = arena.match("greedy", "random", variants=rules, games=4, workers=1)
    assert played.game(1).variant == rules
    assert len(arena.load(variant=rules).games(variant=rules)) == 4
    assert list(arena.simulate(rules, games=10, workers=1)["variant"]) == ["short-achi"]
    assert list(arena.solve(rules)["variant"]) == ["short-achi"]
    assert arena.play_game("random", "random", rules).variant == rules


def test_every_relative_path_starts_at_the_workspace(workspace, tmp_path):
    there = tmp_path / "elsewhere"
    write(there / "mine.py")
    write(there / "book.txt", "a1 b2\n")
    write(there / "own.toml", tomlkit.dumps(replace(ACHI, name="own", aliases=()).to_dict()))
    where = {"workspace": there, "workers": 1}
    options = {"variants": "own.toml", "openings": "book.txt", "games": 2, "move_time": 20}
    arena.run_tournament(["mine.py", "random"], name="t", **options, **where)
    results = arena.resume("results/t", add="greedy", **where)
    assert results.report("out") == there / "out" / "index.html"
    assert len(arena.load("results/t", variant="own.toml", workspace=there).games()) == 6
    arena.simulate("own.toml", games=4, log=2, log_file="some.pgn", **where)
    assert (there / "some.pgn").exists()
    assert arena.solve("own.toml", **where)["variant"][0] == "own"
    assert arena.play_game("greedy", "random", "own.toml", workspace=there).variant.name == "own"
    assert list(workspace.iterdir()) == []


def test_a_warning_points_at_the_callers_line(workspace):
    shutil.copytree(DATA / "format-1", "one")
    with pytest.warns(UserWarning, match="named twice") as caught:
        arena.load(["one", "one"])
    assert caught[0].filename == __file__


CALLS = {
    "run_tournament": {"bots": ["random", "greedy"], "variants": "achi"},
    "match": {"a": "random", "b": "greedy", "variants": "achi"},
    "resume": {"name": "one"},
    "dry_run": {"bots": ["random", "greedy"]},
    "simulate": {"variant": "achi"},
    "solve": {"variant": "achi"},
    "perft": {"position": arena.Position.start("achi"), "depth": 1},
    "exact_value": {},
    "exact_moves": {},
    "play_game": {"white": "random", "black": "random", "variant": "achi"},
    "load": {"source": "one"},
    "add_bots": {"paths": "one"},
    "check_bots": {"bots": "greedy"},
    "list_bots": {},
    "remove_bot": {"name": "any"},
    "Results.pgn": {},
    "Results.replay": {"file": "one.html"},
    "Results.games": {},
    "Results.game": {"id": 1},
    "Results.moves": {},
    "Results.ratings": {},
    "Results.advantage": {},
    "Results.analyze": {},
    "Results.explain_losses": {"bot": "greedy"},
    "Results.dataset": {},
    "Results.report": {"folder": "out"},
}


@pytest.mark.parametrize("name", CALLS)
def test_an_argument_of_the_wrong_kind_is_an_arena_error(workspace, name):
    shutil.copytree(DATA / "format-1", "one")
    owner = arena.load("one") if "." in name else arena
    function = getattr(owner, name.rpartition(".")[2])
    escaped = []
    for key, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD or isinstance(parameter.default, bool):
            continue
        for odd in ODD:
            try:
                function(**CALLS[name] | {key: odd})
                escaped.append(f"{key}={odd!r} was taken")
            except arena.ArenaError:
                pass
            except Exception as error:
                escaped.append(f"{key}={odd!r}: {error!r}")
    assert escaped == []
    assert [path.name for path in workspace.iterdir()] == ["one"]


def test_a_misspelt_setting_is_named(workspace):
    with pytest.raises(arena.ArenaError, match=r"movetime.*move_time"):
        arena.run_tournament(["random", "greedy"], movetime=1)
    with pytest.raises(arena.ArenaError, match="takes no seed="):
        arena.dry_run(resume="any", seed=1)
