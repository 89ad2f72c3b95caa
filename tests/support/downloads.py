"""Zips as Moodle, Canvas and students make them."""

import io
import json
import zipfile
from pathlib import Path

BOT = "def choose_move(position):\n    return position.legal_moves()[0]\n"
OTHER = BOT.replace("[0]", "[-1]")


def zipped(files):
    """`files` has the contents by name, or by ZipInfo."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def save_zip(files, name="class.zip"):
    Path(name).write_bytes(zipped(files))
    return name


def moodle(students):
    """`students` has each one's files by `NAME_ID`."""
    return {
        f"{student}_assignsubmission_file/{name}": content
        for student, files in students.items()
        for name, content in files.items()
    }


def notebook(*cells):
    code = [{"cell_type": "code", "source": cell.splitlines(True)} for cell in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "# My bot!"}, *code]})


def blackboard(user, student, time, files, word="attempt"):
    """One attempt in October, with its receipt."""
    stem = f"Mill_bot_{user}_{word}_2026-10-{time}"
    stored = {name: f"{stem}_{name.replace('#', '')}" for name in files}
    pairs = (f"\tOriginal filename: {old}\n\tFilename: {new}\n" for old, new in stored.items())
    receipt = f"Name: {student} ({user})\nAssignment: Mill_bot\n\nFiles:\n" + "\n".join(pairs)
    return {stored[name]: text for name, text in files.items()} | {f"{stem}.txt": receipt}


def gradescope(submissions):
    """`submissions` has the submitters' names and ids by each one's number."""
    files, lines = {}, ["---"]
    for number, people in submissions.items():
        files[f"export/submission_{number}/bot.py"] = f"# {number}\n{BOT}"
        lines += [f"submission_{number}:", "  :submitters:"]
        for name, sid in people:
            lines += [f"  - :name: {name}", f"    :sid: {sid}", f"    :email: {name}@example.org"]
    return files | {"export/submission_metadata.yml": "\n".join(lines)}
