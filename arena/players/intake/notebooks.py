"""Turns a notebook into a script that plays as it ran in Jupyter, without its shell commands."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress

from arena.players.gathering import ENTRY
from arena.players.intake.file_kinds import is_program
from arena.players.source_code import as_utf8, parsed, syntax_nodes
from mill_common.errors import ArenaError

# What IPython makes of a magic or a shell command, each on a line of its own.
_CALL = re.compile(r"^([ \t]*)(.*?)get_ipython\(\)\.(\w+)(\(.*\))$", re.M)
# Jupyter takes these for magics even without the %, in a cell of one line.
_BARE_MAGIC = re.compile(
    r"\s*((pip|conda|mamba|uv|ls|ll|pwd|cd|cat|cp|mv|rm|mkdir|rmdir|clear|history|who|whos|env|"
    r"set_env|matplotlib|pylab|(?:re)?load_ext|autoreload|time|timeit|run)( +[^=(\s].*)?)\s*"
)
_RUNS_ITS_CODE = ("time", "capture", "prun")
_OPTIONS = re.compile(r"^(?:(?:-[lsTD] +\S+|-[rq]|--no-raise-error) +)*")  # of those magics
_BRINGS_CODE = ("run", "load", "store", "pylab", "cython")
_FUTURE = re.compile(r"^from __future__ import (?:\([\w,\s]+\)|[\w, ]+)(?= *(?:#|\r?$))", re.M)
# What a line that was dropped had assigned to.
_DROPPED = re.compile(r"^[ \t]*pass  # ([\w, ()]+?) *= *[!%]", re.M)
_WRITES = re.compile(r"\s*%%(write)?file\b")
_PROMPT = re.compile(r"\s*In \[\d+\]:")
_CONTINUED = re.compile(r"^[ \t]*(?:\w+ *= *)?[!%](?:.*\\\n)+", re.M)
_CAPTURED = re.compile(r"\s*%%capture +(?:--\S+ +)*(\w+)")


def notebook_files(data: bytes, shown: str) -> tuple[bytes, dict[str, bytes]]:
    """A notebook's code as a script, and the files that its `%%writefile` cells make."""
    cells, written = dict[int, str](), dict[str, str]()
    bound, lost = set[str](), {"get_ipython", "In", "Out", "_"}
    refusals = []
    typed = dict(enumerate(_code_cells(data, shown), 1))
    for number, text in typed.items():
        if (bare := _BARE_MAGIC.fullmatch(text)) and bare[2] not in bound:
            text = f"%{bare[1]}"
        try:
            python = _as_python(text, written)
        except SyntaxError as error:
            refusals.append(_refusal(shown, number, text, error.lineno or 0, error.msg))
            continue
        if python is not None:
            cells[number] = python
            bound.update(_bound(python))
            lost.update(re.findall(r"\w+", " ".join(_DROPPED.findall(python))))
        if captured := _CAPTURED.match(text):
            lost.add(captured[1])
    for number, python in cells.items():
        if name := _first_use(python, lost - bound):
            cause = f"{name.id} gets its value only in Jupyter; set it in plain Python"
            refusals.append(_refusal(shown, number, typed[number], name.lineno, cause))
    if refusals:
        own = "\n".join(text for text in typed.values() if not _WRITES.match(text))
        if is_program(ENTRY, own) or not any(is_program(*file) for file in written.items()):
            raise refusals[0]
        cells = {}  # they only try out the bot that the notebook writes
    script = _joined([f"# Code cell {number}\n{python}\n" for number, python in cells.items()])
    return as_utf8(script), {name: as_utf8(text) for name, text in written.items()}


def _refusal(shown: str, number: int, cell: str, line: int, cause: str) -> ArenaError:
    """`line` is that of the Python, which lacks a cell magic's line and joins continued ones."""
    if head := re.match(r"\s*%%", cell):
        line += head[0].count("\n") + 1
    for joined in _CONTINUED.finditer(cell):
        if cell.count("\n", 0, joined.start()) + 1 < line:
            line += joined[0].count("\n")
    return ArenaError(f"{shown}, code cell {number}, line {line or 1}: {cause}")


def _bound(python: str) -> Iterator[str]:
    for node in ast.walk(parsed(python) or ast.Pass()):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.alias):
            yield node.asname or node.name
        elif isinstance(node, ast.FunctionDef | ast.ClassDef | ast.ExceptHandler) and node.name:
            yield node.name
        elif isinstance(node, ast.arg):
            yield node.arg


def _first_use(python: str, names: set[str]) -> ast.Name | None:
    """Passes over code that is ready for their absence, or that does not run in a bot."""
    waiting: list[ast.AST] = [parsed(python) or ast.Pass()]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Name) and node.id in names:
            return node
        test = ast.walk(node.test) if isinstance(node, ast.If | ast.IfExp) else ()
        texts = {one.value for one in test if isinstance(one, ast.Constant)}
        if not isinstance(node, ast.Try) and not texts & {"__main__", *names}:
            waiting += reversed(list(ast.iter_child_nodes(node)))
    return None


def _code_cells(data: bytes, shown: str) -> list[str]:
    try:
        cells = json.loads(data)["cells"]
        return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise ArenaError(f"{shown} is no Jupyter notebook, or is damaged") from None


def _as_python(cell: str, written: dict[str, str]) -> str | None:
    """None for a cell that holds no Python. Raises SyntaxError for what cannot be carried over."""
    if parsed(cell) and not _PROMPT.match(cell):
        return _checked(cell)  # it is left alone, since a line may begin with the operator %
    from IPython.core.inputtransformer2 import TransformerManager

    python = TransformerManager().transform_cell(cell)  # type: ignore[no-untyped-call]
    if (call := _CALL.fullmatch(python.strip())) and call[3] == "run_cell_magic":
        name, argument, _ = ast.literal_eval(call[4])
        return _cell_magic(name, argument, cell, written)
    blank = cell[: len(cell) - len(cell.lstrip("\n"))]  # which keeps the lines' numbers
    python = blank + python.removesuffix("\n") + "\n" * cell.endswith("\n")
    return _checked(_CALL.sub(_without_ipython, python))


def _checked(python: str) -> str:
    """Compiles it, since Jupyter allows more than a script does, such as `await` at the top."""
    with (
        suppress(ValueError, RecursionError, MemoryError),
        warnings.catch_warnings(action="ignore"),
    ):
        compile(_without_futures(python), "", "exec", dont_inherit=True)
    return python


def _cell_magic(name: str, argument: str, cell: str, written: dict[str, str]) -> str | None:
    body = cell.lstrip().partition("\n")[2]
    if name in _BRINGS_CODE:
        raise _jupyter_only(f"%{name}", 0)
    if name in ("writefile", "file"):
        path, appends = re.subn(r"(^| )(-a|--append)( |$)", "", argument)
        path = path.strip(" \"'\r").replace("\\", "/").removeprefix("/content/")
        written[path] = written.get(path, "") * bool(appends) + body + "\n"
    return _as_python(body, written) if name in _RUNS_ITS_CODE else None


def _jupyter_only(magic: str, line: int) -> SyntaxError:
    return SyntaxError(
        f"%{magic} works only in Jupyter; import the code instead", ("", line, 0, "")
    )


def _without_ipython(call: re.Match[str]) -> str:
    """The code that a magic runs, or else a line that does nothing."""
    indent, target, method = call[1], call[2], call[3]
    try:
        arguments = ast.literal_eval(f"{call[4][:-1]},)")
    except (ValueError, SyntaxError):  # the notebook's own call
        return call[0]
    if method != "run_line_magic":
        return f"{indent}pass  # {target}!{arguments[0]}"
    name, code = arguments
    if name in _RUNS_ITS_CODE:
        code = _OPTIONS.sub("", code)
        if parsed(code):
            return f"{indent}{target}{code}"
    if name in ("env", "set_env") and (setting := re.fullmatch(r"(\w+)[= ] *([^${]*)", code)):
        return f"{indent}__import__('os').environ[{setting[1]!r}] = {setting[2].strip()!r}"
    if name == "aimport" and re.fullmatch(r"\w[\w., ]*", code):
        return f"{indent}import {code}"
    line = call.string.count("\n", 0, call.start()) + 1
    if name in _BRINGS_CODE and (name != "store" or code.startswith("-r")):
        raise _jupyter_only(name, line)
    magic, *rest = f"{name} {code}".split() or [""]  # IPython parts them only at a plain space
    if magic in _RUNS_ITS_CODE and rest and not code.startswith("!"):
        cause = f"cannot read the code after %{magic}; write it without the magic"
        raise SyntaxError(cause, ("", line, 0, ""))
    return f"{indent}pass  # {target}%{name} {code}".rstrip()


def _without_futures(python: str) -> str:
    return _FUTURE.sub(lambda found: "# " + found[0].replace("\n", "\n# "), python)


def _joined(cells: list[str]) -> str:
    """Any cell may import from `__future__`, and call `display`. A script needs both on top."""
    script = "\n".join(cells)
    names = [node for node in syntax_nodes(as_utf8(script)) if isinstance(node, ast.Name)]
    first = _FUTURE.search(script)
    before = parsed(script[: first.start()]) if first else None
    is_late = _FUTURE.search("\n".join(cells[1:])) or (
        before and len(before.body) > bool(ast.get_docstring(before))
    )
    if not is_late and all(name.id != "display" for name in names):
        return script
    has_options = re.search(r"\bdisplay\(.*\b(clear|display_id|raw|metadata)=", script)
    display = "lambda *shown, **_: print(*shown)" if has_options else "print"
    head = [*dict.fromkeys(_FUTURE.findall(script)), f"display = {display}"]
    return "\n".join([*head, _without_futures(script)])
