"""Which bots have the same code, whatever their names, comments and layout."""

import ast
import codecs
import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import PurePosixPath

from arena.players.bundle import Bundle
from arena.players.intake.file_kinds import is_code, is_description, is_source
from arena.players.source_code import parsed, strip_comments
from arena.players.starters import STARTERS

_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_UNRUN = ("annotation", "returns", "type_comment", "kind", "ctx")


def code_hash(bundle: Bundle) -> str:
    """In other languages than Python, only the files' names and the ends of lines may differ."""
    sources = {
        name: bundle.files[name]
        for name in bundle.files
        if name.lower().endswith(".py")
        or (is_source(name) and not (is_code(name) or is_description(name)))
    }
    trees = {name: parsed(text) for name, text in sources.items() if name.lower().endswith(".py")}
    own = {PurePosixPath(name).stem for name in trees}
    own |= {name for tree in trees.values() if tree for name in _members(tree)}
    plain = (_shape(trees.get(name), own) or _lines(text) for name, text in sources.items())
    hashes = sorted(hashlib.sha256(text).digest() for text in plain if text.strip())
    return hashlib.sha256(b"".join(hashes)).hexdigest() if hashes else ""


def is_starter(digest: str) -> bool:
    """Whether this is the `code_hash` of what `arena bot new` writes."""
    return digest in _starter_hashes()


def equal_groups(hashes: Mapping[str, str]) -> list[list[str]]:
    """The bots that have the same code, from each one's `code_hash`. A starter is nobody's copy."""
    groups = defaultdict(list)
    for name, digest in sorted(hashes.items()):
        if digest and not is_starter(digest):
            groups[digest].append(name)
    return [group for group in groups.values() if len(group) > 1]


@cache
def _starter_hashes() -> set[str]:
    return {code_hash(Bundle({one.file: one.source()})) for one in STARTERS.values()}


def _lines(text: bytes) -> bytes:
    return b"\n".join(map(bytes.rstrip, text.removeprefix(codecs.BOM_UTF8).splitlines())).strip()


def _members(tree: ast.Module) -> Iterator[str]:
    """The names that its author chose for what a dot or an import reaches, and for keywords=."""
    for node in ast.walk(tree):
        if isinstance(node, _DEFINITIONS):
            yield node.name
        elif isinstance(node, ast.arg):
            yield f"{node.arg}="
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            yield node.attr
        if isinstance(node, ast.Module | ast.ClassDef):
            for statement in node.body:
                if isinstance(statement, ast.Assign | ast.AnnAssign):
                    yield from _bound(statement)


def _bound(scope: ast.AST) -> set[str]:
    """The variables that are given a value anywhere within."""
    names = set()
    for node in ast.walk(scope):
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name):
                names.add(name)
            case ast.alias(name, other):
                names.add(other or name)
            case ast.ExceptHandler(_, str(name)) | ast.MatchAs(_, str(name)):
                names.add(name)
    return names


def _shape(tree: ast.Module | None, own: set[str]) -> bytes:
    """Its syntax, with a number for each name of the author's; nothing if it is broken."""
    if tree is not None:
        with suppress(RecursionError):
            return " ".join(_Shape(strip_comments(tree), own).words).encode() or b" "
    return b""


class _Shape:
    """Names are numbered as they first come, and a function's own apart from the others."""

    def __init__(self, tree: ast.Module, own: set[str]) -> None:
        self._own = own
        self._globals = own | _bound(tree)
        self._numbers: dict[str, int] = {}
        self._locals: dict[str, int | None] = {}
        self._count = 0
        self.words: list[str] = []
        for statement in tree.body:
            self._add(statement)

    def _add(self, node: object) -> None:
        match node:
            case list(items):
                self.words.append(f"[{len(items)}")
                for item in items:
                    self._add(item)
            case ast.AnnAssign(target, _, ast.expr() as value):
                self._add(ast.Assign([target], value))
            case ast.Name(name) | ast.arg(name):
                self.words.append(self._variable(name))
            case ast.alias(name, other):
                self.words += [self._member(name), self._variable(other or name)]
            case ast.AST():
                self._add_fields(node)
            case _:
                self.words.append(repr(node))

    def _add_fields(self, node: ast.AST) -> None:
        outer = self._locals
        if isinstance(node, _Function):
            shared = {n for at in ast.walk(node) if isinstance(at, ast.Global) for n in at.names}
            self._locals = dict.fromkeys(_bound(node) - shared) | outer
        self.words.append(type(node).__name__)
        for field, value in ast.iter_fields(node):
            if field in _UNRUN:
                continue
            if isinstance(node, ast.Constant) or not isinstance(value, str | list):
                self._add(value)
            elif isinstance(node, ast.Global | ast.Nonlocal):
                self.words += map(self._variable, node.names)
            elif isinstance(value, list):
                self._add(value)
            elif field == "arg":  # of a call
                self.words.append("=" if f"{value}=" in self._own else value)
            else:
                self.words.append((self._variable if field == "name" else self._member)(value))
        self._locals = {name: self._locals[name] for name in outer}

    def _variable(self, name: str) -> str:
        if name in self._locals:
            if self._locals[name] is None:
                self._count = self._locals[name] = self._count + 1
            return f"local{self._locals[name]}"
        return self._numbered(name) if name in self._globals else name

    def _member(self, name: str) -> str:
        return self._numbered(f".{name}") if name in self._own else name

    def _numbered(self, name: str) -> str:
        if name.lstrip(".").startswith("__"):  # these mean something to Python
            return name
        return f"name{self._numbers.setdefault(name, len(self._numbers))}"
