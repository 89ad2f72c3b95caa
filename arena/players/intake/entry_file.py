"""Finds the script of a submission that plays. It never guesses between two."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from arena.players.entry.gather import ENTRY
from arena.players.intake.reading_code import imported
from arena.players.intake.sources import parsed
from mill_common.errors import ArenaError
from mill_common.words import shorten

_PLAYS = re.compile(rb"^[ \t]*def[ \t]+choose_move\b", re.M)
_MOST_CANDIDATES = 50  # beyond that, how they import each other is not worth working out
_Trees = Mapping[str, ast.Module | None]  # None for a script that is broken


class SeveralEntries(ArenaError):
    """More than one script could be the bot."""


def find_entry(
    scripts: Mapping[str, bytes], shown: Mapping[str, str], chosen: Sequence[str] = ()
) -> tuple[str, list[str]]:
    """The entry, and the other scripts that could play. `shown` has their names as handed in.

    `chosen` are the teacher's names for an entry, which settle a tie.
    """
    trees = {name: parsed(source) for name, source in scripts.items()}
    able = [name for name, tree in trees.items() if _can_play(tree, scripts[name])]
    if not able:  # loading it will say what it lacks
        able = [name for name in scripts if _file(name).lower() == ENTRY or len(scripts) == 1]
    if not able:
        raise ArenaError(
            f"none of its scripts defines choose_move: {_listed([shown[one] for one in scripts])}"
        )
    for wanted in chosen:
        fitting = [name for name in able if f"/{shown[name]}".endswith(f"/{wanted}")]
        fitting = [name for name in fitting if shown[name] == wanted] or fitting
        if len(fitting) == 1:
            return fitting[0], []
    able = _without_copies(able, scripts)
    if len(able) > _MOST_CANDIDATES:
        raise _tie(able, shown)
    able = [name for name in able if not _only_uses_another(name, able, trees)] or able
    usual = [name for name in able if _file(name) == ENTRY]
    rivals = [name for name in able if not _is_helper(name, able, trees)] or able
    if len(rivals) == 1:  # a bot.py is expected to have helpers
        return rivals[0], [shown[name] for name in able if name not in rivals and not usual]
    if usual and sum("bot" in _file(name).lower() for name in rivals) == 1:
        return usual[0], [shown[name] for name in rivals if name != usual[0]]
    raise _tie(rivals, shown)


def _tie(rivals: list[str], shown: Mapping[str, str]) -> SeveralEntries:
    names = _listed([shown[name] for name in rivals])
    return SeveralEntries(f"{len(rivals):,} files could be the bot: {names}")


def could_play(source: bytes) -> bool:
    return _can_play(parsed(source), source)


def _can_play(tree: ast.Module | None, source: bytes) -> bool:
    if tree is None:
        return bool(_PLAYS.search(source))
    return any(name in ("choose_move", "Bot") for name in _defined(tree))


def _defined(tree: ast.Module) -> Iterator[str]:
    """The names that a module binds at its top level."""
    waiting: list[ast.AST] = list(tree.body)
    while waiting:
        child = waiting.pop()
        if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield child.name
        elif isinstance(child, ast.alias):
            yield child.asname or child.name
        elif isinstance(child, ast.Name) and isinstance(child.ctx, ast.Store):
            yield child.id
        elif isinstance(child, ast.stmt | ast.ExceptHandler):
            waiting += ast.iter_child_nodes(child)


def _without_copies(able: list[str], scripts: Mapping[str, bytes]) -> list[str]:
    """Of equal scripts in one folder, any will do."""
    first: dict[object, str] = {}
    for name in sorted(able, key=lambda name: (_file(name) != ENTRY, name)):
        first.setdefault((PurePosixPath(name).parent, scripts[name]), name)
    return list(first.values())


def _only_uses_another(name: str, able: list[str], trees: _Trees) -> bool:
    """As a script does that tests the bot, and has no `choose_move` of its own."""
    tree = trees[name]
    if tree is None or _file(name).lower() == ENTRY or _has_own_play(tree):
        return False
    return any(_imports(tree, other) for other in able if other != name)


def _is_helper(name: str, able: list[str], trees: _Trees) -> bool:
    users = (trees[other] for other in able if other != name)
    return _file(name) != ENTRY and any(tree and _imports(tree, name) for tree in users)


def _imports(tree: ast.Module, script: str) -> bool:
    module = PurePosixPath(script.removesuffix("/__init__.py")).stem
    return any(module in name.split(".") for node in ast.walk(tree) for name in imported(node))


def _has_own_play(tree: ast.Module) -> bool:
    own = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.ClassDef))
    return any(node.name in ("choose_move", "Bot") for node in own)


def _file(name: str) -> str:
    return name.rpartition("/")[2]


def _listed(names: list[str]) -> str:
    return shorten(", ".join(sorted(names)), 300)
