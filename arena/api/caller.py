"""Stands between the calling program and the library: takes its arguments, and warns it."""

import inspect
import os
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from arena.records.manifest import FLAGS
from mill_common import checks
from mill_common.checks import PathLike, Texts

Setting = float | bool | Texts | None  # the value of a flag, such as one of `manifest.FLAGS`
_PACKAGE = str(Path(__file__).parents[1]) + os.sep


def path_of(what: str, given: PathLike, workspace: Path = Path()) -> Path:
    """The path, which if relative starts at the workspace. `what` names it in an error."""
    return workspace / checks.text(what, given)


def file_of(what: str, given: PathLike | None, workspace: PathLike) -> Path | None:
    """As `path_of`, for a file that may be left out."""
    return None if given is None else path_of(what, given, path_of("workspace", workspace))


def flags_of(function: Callable[..., Any], settings: Mapping[str, Setting]) -> dict[str, Any]:
    """The settings, if the function takes them all. One of another function is refused too."""
    own = inspect.signature(function).parameters.keys() - {"settings"}
    checks.keywords(
        function.__name__, settings, [*own, "move_time", "adjudicate", "adjudicate_by", *FLAGS]
    )
    return dict(settings)


def warn(message: str) -> None:
    """Warns in the name of the caller's own line, however deep the library is."""
    level, frame = 1, inspect.currentframe()
    while frame and (frame.f_code.co_filename.startswith(_PACKAGE) or _is_glue(frame.f_globals)):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, stacklevel=level)


def _is_glue(module: dict[str, object]) -> bool:
    return module.get("__name__") == "contextlib"
