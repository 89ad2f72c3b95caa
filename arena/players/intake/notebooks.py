"""Turns a notebook into a script that plays as it ran in Jupyter, without its shell commands."""

import ast
import json
import re
from contextlib import suppress

from arena.players.source_code import as_utf8, parsed, syntax_nodes
from mill_common.errors import ArenaError

# What IPython makes of a magic or a shell command, each on a line of its own.
_CALL = re.compile(r"^([ \t]*)(.*?)get_ipython\(\)\.(\w+)(\(.*\))$", re.M)
# Jupyter takes these for magics even without the %, in a cell of one line.
_BARE_MAGIC = re.compile(r"\s*((pip|conda|ls|pwd|cd|matplotlib)( +[^=(\s].*)?)\s*")
_RUNS_ITS_CODE = ("time", "capture", "prun")
_BRINGS_CODE = ("run", "load", "store")
_FUTURE = re.compile(r"^from __future__ import [\w, ]+$", re.M)


def notebook_files(data: bytes, shown: str) -> tuple[bytes, dict[str, bytes]]:
    """A notebook's code as a script, and the files that its `%%writefile` cells make."""
    cells, written = [], dict[str, str]()
    for number, text in enumerate(_code_cells(data, shown), 1):
        try:
            python = _as_python(text, written)
            if python is not None:
                cells.append(f"# Code cell {number}\n{python}\n")
        except SyntaxError as error:
            raise ArenaError(
                f"{shown}, code cell {number}, line {error.lineno}: {error.msg}"
            ) from None
    return as_utf8(_joined(cells)), {name: as_utf8(text) for name, text in written.items()}


def _code_cells(data: bytes, shown: str) -> list[str]:
    try:
        cells = json.loads(data)["cells"]
        return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise ArenaError(f"{shown} is no Jupyter notebook, or is damaged") from None


def _as_python(cell: str, written: dict[str, str]) -> str | None:
    """None for a cell that holds no Python. Raises SyntaxError for what cannot be carried over."""
    if bare := _BARE_MAGIC.fullmatch(cell):
        cell = f"%{bare[1]}"
    if parsed(cell):  # it is left alone, since a line may begin with the operator %
        return cell
    from IPython.core.inputtransformer2 import TransformerManager

    python = TransformerManager().transform_cell(cell)  # type: ignore[no-untyped-call]
    if (call := _CALL.fullmatch(python.strip())) and call[3] == "run_cell_magic":
        name, argument, _ = ast.literal_eval(call[4])
        body = cell.lstrip().partition("\n")[2]
        if name in ("writefile", "file"):
            path = (
                argument.removeprefix("-a ")
                .strip(" \"'")
                .replace("\\", "/")
                .removeprefix("/content/")
            )
            written[path] = written.get(path, "") * argument.startswith("-a ") + body + "\n"
        return _as_python(body, written) if name in _RUNS_ITS_CODE else None
    blank = cell[: len(cell) - len(cell.lstrip("\n"))]  # which keeps the lines' numbers
    python = _CALL.sub(
        _without_ipython, blank + python.removesuffix("\n") + "\n" * cell.endswith("\n")
    )
    if parsed(python) is None:
        with suppress(ValueError, RecursionError, MemoryError):
            ast.parse(python)  # for its error
    return python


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
    if name in _RUNS_ITS_CODE and parsed(code):
        return f"{indent}{target}{code}"
    if name in _BRINGS_CODE or (name in _RUNS_ITS_CODE and code):
        line = call.string.count("\n", 0, call.start()) + 1
        raise SyntaxError(
            f"%{name} works only in Jupyter; import the code instead", ("", line, 0, "")
        )
    return f"{indent}pass  # {target}%{name} {code}".rstrip()


def _joined(cells: list[str]) -> str:
    """Any cell may import from `__future__`, and call `display`. A script needs both on top."""
    script = "\n".join(cells)
    late = _FUTURE.findall("\n".join(cells[1:]))
    names = [node for node in syntax_nodes(as_utf8(script)) if isinstance(node, ast.Name)]
    if not late and all(name.id != "display" for name in names):
        return script
    head = [*dict.fromkeys(_FUTURE.findall(script)), "display = print"]
    return "\n".join([*head, _FUTURE.sub(r"# \g<0>", script)])
