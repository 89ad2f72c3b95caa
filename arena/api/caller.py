"""Stands between the calling program and the library: takes its arguments, and warns it."""

import inspect
import os
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from arena.tournament.plan.request import Execution, TournamentOptions, text
from mill_common.errors import UsageError
from mill_engine.variant import Variant

Text = str | os.PathLike[str]
Variants = Text | Variant | Iterable[Text | Variant]
Setting = float | bool | None  # the value of one of `manifest.FLAGS`
_PACKAGE = str(Path(__file__).parents[1]) + os.sep


def path_of(what: str, given: Text, workspace: Path = Path()) -> Path:
    """The path, which if relative starts at the workspace. `what` names it in an error."""
    return workspace / text(what, given)


def execution_in(workspace: Text, **where: Any) -> Execution:
    return Execution(workspace=path_of("workspace", workspace), **where)


def flags_of(settings: Mapping[str, Setting]) -> dict[str, Any]:
    """Refuses what belongs to another function, such as `sprt` in a round robin."""
    if misplaced := settings.keys() & inspect.signature(TournamentOptions).parameters.keys():
        raise UsageError(f"this function takes no {min(misplaced)}=")
    return dict(settings)


def warn(message: str) -> None:
    """Warns in the name of the caller's own line, however deep the library is."""
    level, frame = 1, inspect.currentframe()
    while frame and (frame.f_code.co_filename.startswith(_PACKAGE) or _is_glue(frame.f_globals)):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, stacklevel=level)


def _is_glue(module: dict[str, object]) -> bool:
    return module.get("__name__") == "contextlib"
