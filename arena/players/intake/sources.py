"""Turns scripts as editors save them, and notebooks, into what Python can import."""

import ast
import codecs
import json
import re
import warnings

from mill_common.errors import ArenaError

MAX_SOURCE_BYTES = 32 << 20  # of one script or notebook as it is handed in
MAX_CODE_BYTES = 16 << 20  # of all the code of a submission, which has to be parsed
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CODE_PAGES = ("cp1252", "cp1250", "cp1251", "latin-1")
_DECLARED = re.compile(r"\A((?:.*\n)?[ \t\f]*#.*?)coding[:=][ \t]*[-\w.]+")
_WRITES_FILE = re.compile(r"%%(?:writefile|file)\s+(-a\s+)?(.+)")
_RUNS_PYTHON = ("%%time", "%%capture", "%%prun")
_MAGIC = re.compile(r"^([ \t]*)((?:\w+[ \t]*=[ \t]*)?[%!?][A-Za-z./?].*|[\w.]+\?+)$", re.M)


def parsed(source: bytes | str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def importable(data: bytes) -> tuple[bytes, str]:
    """The script, and the code page that it had to be read in, if that is a guess."""
    data = without_wide_encoding(data)
    declared = _DECLARED.match(data[:1000].decode("latin-1"))
    if _decoded(data, "utf-8") is not None or (declared and _compiles_as_declared(data, declared)):
        return data, ""
    texts = {page: text for page in _CODE_PAGES if (text := _decoded(data, page)) is not None}
    trees = ((page, parsed(text)) for page, text in texts.items())
    page, tree = next(((page, tree) for page, tree in trees if tree), (next(iter(texts)), None))
    only_in_comments = tree is not None and _is_ascii(tree)
    return _as_utf8(texts[page]), "" if only_in_comments else page


def without_wide_encoding(data: bytes) -> bytes:
    """UTF-8 for a script in UTF-16 or UTF-32, which Python cannot read; any other as it is."""
    wide = _wide_encoding(data)
    return _as_utf8(data.decode(wide, errors="replace")) if wide else data


def _is_ascii(tree: ast.Module) -> bool:
    values = (value for node in ast.walk(tree) for _, value in ast.iter_fields(node))
    return all(value.isascii() for value in values if isinstance(value, str))


def _compiles_as_declared(data: bytes, declared: re.Match[str]) -> bool:
    return not re.search(r"utf[-_]?8$", declared[0], re.I) and parsed(data) is not None


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    if len(data) > 1 and (data[0] == 0) != (data[1] == 0):  # a script begins in ASCII
        return "utf-16-le" if data[0] else "utf-16-be"
    return None


def _decoded(data: bytes, encoding: str) -> str | None:
    try:
        return data.decode(encoding)
    except UnicodeError:
        return None


def _as_utf8(text: str) -> bytes:
    return _DECLARED.sub(r"\1coding: utf-8", text).encode(errors="replace")


def notebook_files(data: bytes, shown: str) -> tuple[bytes, dict[str, bytes]]:
    """A notebook's code as a script, and the files that its `%%writefile` cells make."""
    script, written = [], dict[str, str]()
    for number, text in enumerate(_code_cells(data, shown), 1):
        first, _, rest = text.lstrip().partition("\n")
        if found := _WRITES_FILE.fullmatch(first.strip()):
            name = found[2].strip("\"'").replace("\\", "/").removeprefix("/content/")
            written[name] = (written.get(name, "") if found[1] else "") + rest + "\n"
        elif not first.startswith("%%"):
            script.append(f"# Code cell {number}\n{_without_magics(text)}\n")
        elif first.startswith(_RUNS_PYTHON):
            script.append(f"# Code cell {number}\n{_without_magics(rest)}\n")
    return _as_utf8("\n".join(script)), {name: _as_utf8(text) for name, text in written.items()}


def _code_cells(data: bytes, shown: str) -> list[str]:
    try:
        cells = json.loads(data)["cells"]
        return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise ArenaError(f"{shown} is no Jupyter notebook, or is damaged") from None


def _without_magics(cell: str) -> str:
    """A cell that is Python as it stands is left alone: a line may begin with the operator %."""
    return cell if parsed(cell) else _MAGIC.sub(r"\1pass  # \2", cell)
