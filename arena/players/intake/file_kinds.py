"""What a file in an upload is, by its name and its text."""

import re
from pathlib import PurePosixPath

_PYTHON = (".py", ".py.txt", ".ipynb")
_DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".ppt", ".pptx", ".odp")
# What marks a program that can be started. JavaScript has no main, but a bot reads its input.
_MAIN = {
    _PYTHON: r"def choose_move|\bclass Bot\b",
    (".js", ".mjs", ".cjs"): r"\bstdin\b|\breadline\b|readFileSync\(\s*0",
    (".c", ".cc", ".cpp", ".cxx", ".java", ".rs"): r"\bmain\s*\(",
}
_SOURCE = (*(suffix for suffixes in _MAIN for suffix in suffixes), ".h", ".hpp")


def is_code(name: str) -> bool:
    """Whether it is a Python script or a notebook."""
    return name.lower().endswith(_PYTHON)


def is_source(name: str) -> bool:
    """Whether it is code in any of the languages, or says how to start a program."""
    return name.lower().endswith(_SOURCE) or is_description(name)


def is_description(name: str) -> bool:
    """Also as an editor or a browser renames it."""
    return bool(re.fullmatch(r"bot( \(\d+\))?\.toml(\.txt)?", PurePosixPath(name).name, re.I))


def is_document(name: str) -> bool:
    return name.lower().endswith(_DOCUMENTS)


def is_program(name: str, text: str) -> bool:
    """Whether the file could be a bot, or start one."""
    marks = (mark for suffixes, mark in _MAIN.items() if name.lower().endswith(suffixes))
    return is_description(name) or any(re.search(mark, text) for mark in marks)
