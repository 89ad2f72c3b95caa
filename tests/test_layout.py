"""The shape of the source: what imports what, and what things are called."""

import ast
import graphlib
from collections import Counter

import grimp
import pytest

import arena
import arena.learn
from samples import ROOT

# Pickles and saved functions hold these paths, and a function's version is a hash of them.
PUBLIC_MODULES = {
    "arena.analysis.solving": "exact_moves exact_value",
    "arena.api.bots": "add_bots bot_history check_bots list_bots remove_bot",
    "arena.api.results": "Results load",
    "arena.api.serving": "open_site",
    "arena.api.tournaments": "dry_run match resume run_tournament tune",
    "arena.api.variants": "perft simulate solve",
    "arena.learn.datasets": "Dataset",
    "arena.learn.encoding": "Encoding Symmetry",
    "arena.learn.environment": "env",
    "arena.learn.sampling": "sample",
    "arena.learn.scoring": "Accuracy accuracy",
    "arena.learn.vector_env": "Step VectorEnv",
    "arena.players.script.context": "Context",
    "arena.players.script.options": "Option",
    "arena.records.game": "Game",
    "arena.tournament.single_game": "play_game",
    "mill_engine.color": "Color Outcome",
    "mill_engine.errors": "ArenaError IllegalMoveError MalformedMoveError PositionError "
    "VariantError",
    "mill_engine.move": "Move",
    "mill_engine.position": "Position",
    "mill_engine.search.api": "PlayoutResult SearchResult playouts search",
    "mill_engine.variant": "Variant",
}


def test_no_module_imports_itself_by_any_way_round():
    graph = grimp.build_graph(
        "arena", "mill_common", "mill_engine", exclude_type_checking_imports=True, cache_dir=None
    )
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len(imports) > 100
    graphlib.TopologicalSorter(imports).prepare()


def test_no_two_classes_share_a_name():
    """But for those that each system has its own of."""
    paths = [path for top in ("arena", "common", "engine") for path in (ROOT / top).rglob("*.py")]
    names = Counter(
        node.name
        for path in paths
        if "windows" not in path.parts
        for node in ast.parse(path.read_bytes()).body
        if isinstance(node, ast.ClassDef)
    )
    assert len(names) > 100 and [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize(("module", "names"), PUBLIC_MODULES.items())
def test_public_names_stay_where_stored_functions_look_for_them(module, names):
    for name in names.split():
        public = getattr(arena.learn if "learn" in module else arena, name)
        assert getattr(__import__(module, fromlist=[name]), name) is public
        assert public.__module__ == module or name == "ArenaError"
