"""`tuning.jsonl`: each step of `arena tune`, and the values that the steps so far point to."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from math import ceil, log10
from pathlib import Path
from statistics import fmean
from typing import BinaryIO

from arena.records.manifest import Parameter, Tuning
from mill_common import checks
from mill_common.errors import ArenaError
from mill_common.words import exact

STEPS_FILE = "tuning.jsonl"
_SHOWN_DIGITS = 3  # of a parameter's range


@dataclass(frozen=True, kw_only=True)
class TuningStep:
    """A pair of games between two settings, which lie on either side of the values."""

    lead: float  # the first setting's points less the second's, from -2 to 2
    values: tuple[float, ...]  # after the step
    seconds: float  # that the two games took
    elapsed: float  # since the tuning began, without its breaks
    forfeits: int = 0
    fault: str = ""  # one of them, with the values that met it


def read_steps(folder: Path, tuning: Tuning) -> list[TuningStep]:
    path, steps = folder / STEPS_FILE, []
    lines = _whole_lines(path.read_bytes()).splitlines() if path.exists() else []
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                steps.append(checks.converted(json.loads(line), TuningStep))
                if len(steps[-1].values) != len(tuning.parameters):
                    raise ValueError
        except (ValueError, RecursionError):
            raise ArenaError(
                f"{path} is damaged at line {number}; delete the lines from there on, and "
                "`arena resume` plays them again if the tuning is not over"
            ) from None
    return steps


@contextmanager
def appending_steps(folder: Path) -> Iterator[BinaryIO]:
    """Cuts off a torn line. Only the holder of the log's lock may call this."""
    with (folder / STEPS_FILE).open("a+b") as stream:
        stream.seek(0)
        stream.truncate(len(kept := _whole_lines(stream.read())))
        if kept and not kept.endswith(b"\n"):
            stream.write(b"\n")
        yield stream


def _whole_lines(content: bytes) -> bytes:
    """Without a last line that a crash tore. One that only lacks its newline counts."""
    end = max(content.rfind(b"\n"), content.rfind(b"\r")) + 1
    try:
        json.loads(content[end:])
    except (ValueError, RecursionError):
        return content[:end]
    return content


def append_step(stream: BinaryIO, step: TuningStep) -> None:
    fields = {key: value for key, value in asdict(step).items() if value or key != "fault"}
    stream.write(json.dumps(fields).encode() + b"\n")
    stream.flush()


def tuned_values(tuning: Tuning, steps: Sequence[TuningStep]) -> dict[str, str]:
    """As options: the mean over the later half of the steps, which evens out their noise."""
    later = steps[len(steps) // 2 :]
    return {
        one.name: as_option(one, fmean(step.values[at] for step in later) if later else one.default)
        for at, one in enumerate(tuning.parameters)
    }


def as_option(parameter: Parameter, value: float, digits: int = _SHOWN_DIGITS) -> str:
    """Rounded to so many digits of the range, and never out of it."""
    places = 0 if parameter.whole else digits - ceil(log10(parameter.high - parameter.low))
    return exact(float(min(max(round(value, places) + 0.0, parameter.low), parameter.high)))
