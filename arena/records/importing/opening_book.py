"""Reads a file of openings: a list of moves or a set position to a line, or PGN."""

from collections.abc import Sequence
from pathlib import Path

from arena.records.game import Opening
from arena.records.importing.assembly import Record
from arena.records.importing.notes import Notes
from arena.records.importing.record_file import read_records, set_position
from arena.records.legality import RecordError, first_position, replay
from arena.records.limits import MAX_OPENINGS
from mill_common.errors import ArenaError, UsageError
from mill_engine.variant import Variant

_MOST_LISTED = 200  # faults; a file with more is most likely no file of openings


def read_openings(
    path: Path, variants: Sequence[Variant], notes: list[str] | None = None
) -> dict[str, tuple[str, ...]]:
    """By variant, the openings that are legal in it and leave its game open, in the file's order.

    They are spelled as `Opening` spells them. What had to be assumed is added to `notes`.
    """
    found: dict[str, list[str]] = {variant.name: [] for variant in variants}
    remarks = Notes(path)
    faults = []
    try:
        for count, record in enumerate(read_records(path, remarks, lists=True), 1):
            if count > MAX_OPENINGS:
                raise ArenaError(f"{path} holds more than {MAX_OPENINGS:,} openings")
            if fault := _add(record, variants, found):
                faults.append(fault)
            if len(faults) > _MOST_LISTED:
                break
    except RecordError as error:
        faults.append(f"line {error.line}: {error}")
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except ArenaError as error:
        raise UsageError(str(error)) from None
    if len(faults) == 1:
        raise UsageError(f"{path}, {faults[0]}")
    if faults:
        many = f"more than {_MOST_LISTED}" if len(faults) > _MOST_LISTED else len(faults)
        heading = f"{path} has {many} openings that cannot be used; mend or delete them:"
        raise UsageError("\n  ".join([heading, *faults[:_MOST_LISTED]]))
    for name, openings in found.items():
        if not openings:
            raise UsageError(
                f"{path} holds no opening for {name}; add one, or choose variants with --variant"
            )
    if notes is not None:
        notes += remarks.lines()
    return {name: tuple(openings) for name, openings in found.items()}


def _add(record: Record, variants: Sequence[Variant], found: dict[str, list[str]]) -> str:
    """Adds the opening to each variant that it serves. If there is none, returns why."""
    if record.fault:
        return f"line {record.line}: {record.fault}"
    faults = []
    for variant in variants:
        try:
            found[variant.name].append(str(_opening(record, variant)))
        except RecordError as error:
            faults.append((error, variant))
    if len(faults) < len(variants) or not faults:
        return ""
    fault, variant = max(faults, key=lambda pair: (pair[0].turn, record.fit(pair[1])))
    others = ", and it fits no other variant of this run" if len(variants) > 1 else ""
    return f"{fault.at(f'line {record.line_of(fault.turn)}')} (as {variant.name}{others})"


def _opening(record: Record, variant: Variant) -> Opening:
    if not (record.moves or record.start):
        raise RecordError("the opening has no moves")
    start = set_position(record, variant)
    if outcome := replay(first_position(variant, start), record.moves).outcome:
        raise RecordError(f"the opening ends the game ({outcome.reason})", len(record.moves))
    return Opening(start, tuple(record.moves))
