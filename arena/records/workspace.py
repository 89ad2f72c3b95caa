"""Finds tournaments, files of games and variants in a workspace."""

import itertools
import json
import os
import unicodedata
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

from arena.records.game import UNSPECIFIED
from arena.records.manifest import LOG_FILE, MANIFEST_FILE
from mill_common.errors import UsageError
from mill_common.files import exists
from mill_common.words import did_you_mean, fold, shorten
from mill_engine.catalog import get_variant
from mill_engine.errors import VariantError
from mill_engine.variant import Variant

RESULTS_FOLDER = "results"


def find_tournament(source: str | Path | None, workspace: Path) -> Path:
    """The folder for a tournament's name or path; for None, that of the one started last."""
    found = find_source(source, workspace)
    if not found.is_dir():
        raise UsageError(f"{source} is a file; give a tournament's name or folder")
    return found


def find_source(source: str | Path | None, workspace: Path) -> Path:
    """A tournament's folder, or else a file of games. A tournament's own files stand for it."""
    if source is None:
        return _latest(workspace)
    text = _text(source, "a source is a tournament's name or a path")
    named, path = named_folder(text, workspace), workspace / text
    is_name = text not in ("", "..") and Path(text).name == text
    if is_name and _is_tournament(named):
        return named
    if path.name in (LOG_FILE, MANIFEST_FILE) and _is_tournament(path.parent):
        return path.parent
    if text and exists(path) and (_is_tournament(path) or not path.is_dir()):
        return path
    for folder in (named, path):
        if text and exists(folder):
            hint = f"; its games can be read as {folder / LOG_FILE}"
            raise UsageError(
                f"{folder} is no tournament: it has no {MANIFEST_FILE}"
                + (hint if exists(folder / LOG_FILE) else "")
            )
    names = [folder.name for folder in tournaments(workspace)]
    hint = did_you_mean(path.name, names)
    if names and is_name and not hint:
        hint = f"; {RESULTS_FOLDER}/ holds {shorten(', '.join(names), 200)}"
    raise UsageError(f'no tournament or file named "{shorten(text, 200)}"{hint}')


def find_variant(
    wanted: str | os.PathLike[str] | Variant, workspace: Path, known: Sequence[Variant] = ()
) -> Variant:
    """As `get_variant`. One of `known` goes by its name alone, even when its file is gone."""
    if isinstance(wanted, Variant):
        return wanted
    text = _text(wanted, "a variant is a name, a path or a Variant").strip()
    for variant in (*known, UNSPECIFIED):
        if variant.name == text or (":" not in text and fold(variant.name) == fold(text)):
            return variant
    is_file = ".toml" in text.lower() or Path(text).name != text
    try:
        return get_variant(workspace / text if is_file and workspace != Path() else text)
    except VariantError:
        hint = did_you_mean(text, {variant.name for variant in known})
        if hint and ":" not in text and not is_file:
            raise UsageError(f'no variant named "{shorten(text)}"{hint}') from None
        raise


def _text(given: object, expected: str) -> str:
    if not isinstance(given, str | os.PathLike):
        raise UsageError(f"{expected}, not {shorten(repr(given))}")
    return os.fsdecode(given)


def named_folder(name: str, workspace: Path) -> Path:
    """Where the tournament of that name is, or would be."""
    results = workspace / RESULTS_FOLDER
    return results / as_on_disk(name, results)


def tournaments(workspace: Path) -> list[Path]:
    """The workspace's tournament folders, by name."""
    manifests = (workspace / RESULTS_FOLDER).glob(f"[!.]*/{MANIFEST_FILE}")
    return sorted(manifest.parent for manifest in manifests)


def dated_names() -> Iterator[str]:
    """Names to try for something new: the date and time, and then that with -2, -3 and so on."""
    stamp = f"{datetime.now():%Y-%m-%d-%H%M%S}"
    yield stamp
    yield from (f"{stamp}-{number}" for number in itertools.count(2))


def as_on_disk(path: str, folder: Path) -> str:
    """The path with its accents joined or split, if the folder holds it only in that form."""
    forms = (path, *(unicodedata.normalize(form, path) for form in ("NFC", "NFD")))
    return next((form for form in forms if exists(folder / form)), path)


def _is_tournament(folder: Path) -> bool:
    return exists(folder / MANIFEST_FILE)


def _latest(workspace: Path) -> Path:
    folders = tournaments(workspace)
    if not folders:
        raise UsageError(
            f"there is no tournament in {RESULTS_FOLDER}/ yet; play one with `arena run`, "
            "or name a tournament's folder or a file of games"
        )
    return max(folders, key=_started)


def _started(folder: Path) -> tuple[float, float]:
    """A damaged manifest still takes its place in the order, so that it gets reported."""
    path = folder / MANIFEST_FILE
    written = path.stat().st_mtime
    try:
        return datetime.fromisoformat(json.loads(path.read_bytes())["created"]).timestamp(), written
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return written, written
