"""Reads a bot's scripts as editors save them, and what they import, without running them."""

import ast
import io
import re
import tokenize
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from arena.players.bundle import Bundle
from mill_common.decoding import guess_encoding, is_unicode

MAX_SOURCE_BYTES = 32 << 20  # of one script or notebook as it is handed in
_DECLARED = re.compile(r"\A((?:.*\n)?[ \t\f]*#.*?)coding[:=][ \t]*[-\w.]+")


def parsed(source: bytes | str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def strip_comments(tree: ast.Module) -> ast.Module:
    """Takes out the docstrings, and the other texts that stand by themselves."""
    for node in ast.walk(tree):
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [
                one for one in body if not (isinstance(one, ast.Expr) and text_of(one.value))
            ]
    return tree


def without_comments(source: bytes) -> str | bytes:
    """The same for scripts that differ only in comments, docstrings and layout."""
    with suppress(RecursionError):
        if tree := parsed(source):
            return ast.dump(strip_comments(tree))
    return source


def importable(data: bytes) -> tuple[bytes, str]:
    """The script as Python can read it; and its code page, if that is a guess which matters."""
    with suppress(SyntaxError, UnicodeError):
        if "\0" not in data.decode(tokenize.detect_encoding(io.BytesIO(data).readline)[0]):
            return data, ""
    encoding = guess_encoding(data)
    text = data.decode(encoding, errors="replace")
    only_in_comments = (tree := parsed(text)) is not None and _is_ascii(tree)
    return as_utf8(text), "" if is_unicode(encoding) or only_in_comments else encoding


def _is_ascii(tree: ast.Module) -> bool:
    values = (value for node in ast.walk(tree) for _, value in ast.iter_fields(node))
    return all(value.isascii() for value in values if isinstance(value, str))


def as_utf8(text: str) -> bytes:
    return _DECLARED.sub(r"\1coding: utf-8", text).encode(errors="replace")


class Found(NamedTuple):
    """A piece of code that may run when the bot plays."""

    file: str
    node: ast.AST
    is_guarded: bool  # it stands in a `try` that has an `except`

    @property
    def place(self) -> str:
        return f"{self.file}, line {getattr(self.node, 'lineno', 1)}"


def playing_code(bundle: Bundle, entry: str) -> list[Found]:
    """All of the entry and of the modules that it may import, but for their `__main__` parts."""
    unread = {name for name in bundle.files if name.lower().endswith(".py")}
    waiting = sorted(unread & {entry})
    code: list[Found] = []
    while waiting:
        name = waiting.pop()
        unread.discard(name)
        tree = parsed(bundle.files[name])
        own = list(_walk(name, tree)) if tree else []
        code += own
        named = {part for one in own for path in imported(one.node) for part in path.split(".")}
        reached = {other for other in unread if _module_name(other) in named}
        unread -= reached
        waiting += sorted(reached)
    return code


def _module_name(file: str) -> str:
    return file.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]


def _walk(file: str, tree: ast.Module) -> Iterator[Found]:
    waiting: list[tuple[ast.AST, bool]] = [(tree, False)]
    while waiting:
        node, is_guarded = waiting.pop()
        yield Found(file, node, is_guarded)
        children = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.If) and _is_never_met(node.test):
            children = list(node.orelse)
        tried = node.body if isinstance(node, ast.Try) and node.handlers else []
        waiting += [(child, is_guarded or child in tried) for child in reversed(children)]


def _is_never_met(test: ast.expr) -> bool:
    match test:
        case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]):
            return True
    return dotted(test).endswith("TYPE_CHECKING")


def syntax_nodes(source: bytes) -> Iterator[ast.AST]:
    """All the nodes of a module, or none if it is broken: loading the bot will say how."""
    tree = parsed(importable(source)[0])
    return ast.walk(tree) if tree else iter(())


def called_name(node: ast.AST) -> str | None:
    function = getattr(node, "func", None)
    return getattr(function, "attr", None) or getattr(function, "id", None)


def imported(node: ast.AST) -> list[str]:
    """The dotted names that a statement or a call imports. A relative one begins with a dot."""
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        module = "." * node.level + (f"{node.module}." if node.module else "")
        return [module + alias.name for alias in node.names]
    if isinstance(node, ast.Call) and called_name(node) in ("import_module", "__import__"):
        return [text for text in map(text_of, node.args[:1]) if text]
    return []


def dotted(node: ast.AST) -> str:
    """`os.path.join` as text, or nothing for an expression of another kind."""
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else ""


def text_of(node: ast.AST | None) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""
