"""Tells whose each file is in a course system's download, and which upload of theirs counts."""

import io
import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from arena.players.gathering import ENTRY
from arena.players.intake.archives import Member, blocks, shown_name
from arena.players.intake.file_kinds import is_document, is_program, is_source
from arena.players.intake.typed_text import typed_code
from arena.players.intake.upload_times import latest
from mill_common.decoding import decoded
from mill_common.errors import ArenaError
from mill_common.words import composed, plural, shorten

_LONGEST = 2000  # characters of a name that are looked at
_METADATA_BYTES = 256 << 20
# The name has spaces in place of its own underscores. The default group has no number, and
# releases differ in the underscores round it. A file follows in a folder, or in the same name.
_MOODLE = re.compile(
    r"(?:[^/]*/)*?(?P<student>[^/]+?)(?:_(?P<id>[0-9]+))?_+assignsubmission_"
    r"(?P<plugin>[a-z0-9]+)(?:_?/|_)(?P<file>.+)",
    re.S,
)
# The name is in lower case, and has only letters, digits and underscores. It may end in a number.
_CANVAS, _CANVAS_NUMBERED = (
    re.compile(
        r"(?:[^/]*/)?(?:(?P<anonymous>(?:LATE_)?anon)_(?P<code>[A-Za-z0-9]{5})"
        rf"|(?P<student>[^/\s.]*?{ending})(?P<late>_LATE|_late)?_(?P<id>[0-9]+))"
        r"_(?:(?P<number>[0-9]+)_(?P<file>[^/]+)|(?P<kind>text|link)\.html)",
    )
    for ending in ("", "_[0-9]+")
)
# The user's and the assignment's numbers, the name, and the time, which has a year and minutes.
_PART = r"(?:(?! - )[^/])"
_BRIGHTSPACE = re.compile(
    r"(?:[^/]*/)?(?P<upload>(?P<ids>(?P<id>[0-9]+)-[0-9]+) - (?P<student>[^/]+?) ?- "
    rf"(?P<time>{_PART}{{0,30}}\d{{4}}{_PART}{{1,30}}\d\d{_PART}{{0,12}}))(?:/| - )(?P<file>.+)",
    re.S,
)
_BRIGHTSPACE_INDEX = re.compile(r"(?![0-9]+-[0-9]+ - )(?:[^/]*/)?index\.html")
# The assignment and the user, a word for "attempt", and the time. The .txt is the receipt.
_BLACKBOARD = re.compile(
    r"(?:[^/]*/)?(?P<upload>(?P<owner>[^/]+?_[^/]+?)_[^_/0-9]+_"
    r"(?P<time>[0-9]{4}(?:-[0-9]{2}){5}))(?:\.txt|_(?P<file>.+))",
    re.S,
)
_GRADESCOPE = re.compile(r"(?:[^/]*/)?(?P<upload>submission_[0-9]+)/(?P<file>.+)", re.S)
_METADATA = re.compile(r"(?:[^/]*/)?submission_metadata\.yml")


@dataclass
class Upload:
    """What one student or group has handed in."""

    source: str
    student: str
    id: str = ""
    late: bool = False
    members: list[Member] = field(default_factory=list)
    time: str = ""  # as written, where a download has several uploads of a student
    traces: tuple[str, ...] = ()  # what else tells that it is theirs, should the id change
    people: tuple[tuple[str, str], ...] = ()  # a group's names and ids
    typed: str = ""  # the HTML of what was entered in a text box
    problem: str = ""  # why it has no files to try


@dataclass
class Download:
    uploads: list[Upload]
    strays: list[str]  # the files that are nobody's
    is_class: bool = True
    name: str = ""  # which it would have as one bot
    doubt: str = ""  # why it may be a class, though it is taken as one bot

    @property
    def warnings(self) -> list[str]:
        """Each goes on from the download's name."""
        listed = shorten(", ".join(map(shown_name, self.strays)), 200)
        strays = listed and f"has {plural(len(self.strays), 'file')} of no student: {listed}"
        return [text for text in (strays, self.doubt) if text]


Whose = Callable[[Member], Upload | None]


def course_download(members: Sequence[Member]) -> Download | None:
    """None unless it has the layout of a course system."""
    for layout in (_moodle, _gradescope, _brightspace, _blackboard, _canvas):
        download = layout(members)
        if download and download.uploads:
            return replace(download, uploads=_latest(list(map(_with_typed, download.uploads))))
    return None


def sorted_by(whose: Whose, members: Sequence[Member]) -> Download:
    uploads: dict[tuple[str, str, str], Upload] = {}
    strays = []
    for member in members:
        if (found := whose(member)) is None:
            strays.append(member.name)
            continue
        upload = uploads.setdefault((found.id, found.student, found.time), found)
        if upload is not found:
            upload.members += found.members
            upload.typed += found.typed
            upload.traces = tuple(dict.fromkeys(upload.traces + found.traces))
    return Download(list(uploads.values()), strays)


def traces_in(name: str) -> tuple[str, ...]:
    """Of the name of a folder or a zip, which an earlier release took for its student's."""
    if found := _BRIGHTSPACE.fullmatch(f"{name}/file"):
        return found.group("ids", "upload")
    if found := _BLACKBOARD.fullmatch(f"{name}_file"):
        return found.group("owner", "upload")
    return (name,)


def shared_start(names: list[str], separator: str) -> str:
    """What all the names begin with, up to and with a separator."""
    return "".join(os.path.commonprefix(names).rpartition(separator)[:2])  # noqa: RUF071


def _if_convincing(download: Download, members: Sequence[Member]) -> Download | None:
    """A bot's own data may well be called `weights_1_2_a.npy`, but then its code is a stray."""
    has_own_code = any(is_source(one.name) for upload in download.uploads for one in upload.members)
    is_mostly_owned = len(download.strays) < len(members) / 2
    if any(map(is_source, download.strays)):
        is_mostly_owned &= has_own_code and len(download.uploads) > 1
    return download if is_mostly_owned else None


def _with_typed(upload: Upload) -> Upload:
    """Code in the text box is the bot, unless there is one among the files."""
    names = [one.name for one in upload.members]
    if not upload.typed or any(is_source(name) or name.lower().endswith(".zip") for name in names):
        return upload
    code = typed_code(upload.typed)
    if is_program(ENTRY, code):
        data = code.encode(errors="replace")
        upload.members.append(Member(ENTRY, len(data), lambda: io.BytesIO(data)))
    elif not names:
        upload.problem = "only a text was handed in, and it is no bot in Python; ask for a file"
    return upload


def _latest(uploads: Sequence[Upload]) -> list[Upload]:
    """Of each student's uploads the latest, passing over any that is only a report or a note."""
    owned = defaultdict(list)
    for upload in uploads:
        owned[upload.id, "" if upload.time else upload.student].append(upload)
    chosen, everyones = [], {upload.time for upload in uploads}
    for own in owned.values():
        own = [one for one in own if not all(is_document(m.name) for m in one.members)] or own
        by_time = {one.time: one for one in own}
        if (time := latest(by_time, everyones)) is not None:
            chosen.append(by_time[time])
            continue
        times = shorten("; ".join(map(shown_name, by_time)), 200)
        problem = f"its dates do not tell which upload is the latest: {times}"
        advice = "\n    Unpack the download, delete the older uploads, and add its folder."
        chosen.append(replace(own[0], problem=problem + advice))
    return chosen


def _moodle(members: Sequence[Member]) -> Download:
    def whose(member: Member) -> Upload | None:
        found = "_assignsubmission_" in member.name and _MOODLE.fullmatch(member.name[:_LONGEST])
        if not found:
            return None
        upload = Upload("moodle", found["student"].strip(), found["id"] or "")
        if found["plugin"] == "file":
            upload.members = [member.named(found["file"])]
        elif found["plugin"] == "onlinetext" and found["file"].endswith(".html"):
            upload.typed = member.text()
        return upload

    return sorted_by(whose, members)


def _canvas(members: Sequence[Member]) -> Download | None:
    readings = _canvas_readings([member.name[:_LONGEST] for member in members])

    def whose(member: Member) -> Upload | None:
        if not (found := readings.get(member.name)):
            return None
        if found["anonymous"]:
            late = found["anonymous"].startswith("LATE")
            upload = Upload("canvas", f"anon_{found['code']}", found["code"], late)
        else:
            student = found["student"] or found["id"]
            upload = Upload("canvas", student, found["id"], bool(found["late"]))
        if found["file"]:
            upload.members = [member.named(found["file"])]
            upload.traces = (f"file {found['number']}",)
        elif found["kind"] == "text":
            upload.typed = member.text()
        return upload

    return _if_convincing(sorted_by(whose, members), members)


def _canvas_readings(names: Sequence[str]) -> dict[str, re.Match[str]]:
    """In `a_1_2_3_b.py`, either the name ends in a number or the file's name begins with one.

    Users' numbers are seldom small, no two users share one, and three namesakes are rare.
    """
    short = {name: found for name in names if (found := _CANVAS.fullmatch(name))}
    long = {
        name: found
        for name, other in short.items()
        if (found := _CANVAS_NUMBERED.fullmatch(name))
        and found["student"] == f"{other['student']}_{other['id']}"
        and not other["late"]
    }
    owners = {found.group("student", "id") for found in short.values()}
    certain = {found.group("student", "id") for name, found in short.items() if name not in long}
    by_name, by_id = (Counter(owner[at] for owner in owners) for at in (0, 1))
    for name, found in long.items():
        student, number = short[name].group("student", "id")
        is_small = len(number) < 3 and len(number) <= len(found["number"] or number)
        is_name = is_small or by_id[number] > 1 or by_name[student] > 2 or found["kind"]
        if (student, number) not in certain and (
            is_name or found.group("student", "id") in certain
        ):
            short[name] = found
    return short


def _brightspace(members: Sequence[Member]) -> Download | None:
    def whose(member: Member) -> Upload | None:
        if not (found := _BRIGHTSPACE.fullmatch(member.name[:_LONGEST])):
            return None
        upload = Upload("brightspace", found["student"].strip(), found["id"], time=found["time"])
        upload.traces = found.group("ids", "upload")
        if found["file"].endswith(".html") and is_program(ENTRY, typed_code(member.text())):
            upload.typed = member.text()
        else:
            upload.members = [member.named(found["file"])]
        return upload

    own = [one for one in members if not _BRIGHTSPACE_INDEX.fullmatch(one.name)]
    return _if_convincing(sorted_by(whose, own), own)


def _blackboard(members: Sequence[Member]) -> Download | None:
    """A receipt has the student's name, and each file's name as it was before Blackboard's."""
    named = {one.name: found for one in members if (found := _BLACKBOARD.fullmatch(one.name[:500]))}
    texts = (one for one in members if one.name in named and not named[one.name]["file"])
    receipts = {named[one.name]["upload"]: one.text() for one in texts}
    owners = [found["owner"] for found in named.values()]
    assignment = shared_start(owners, "_")
    people = {}
    for found in named.values():
        head = receipts.get(found["upload"], "").lstrip().partition("\n")[0].strip()
        who = re.fullmatch(r"[^:：]+[:：]\s*(.+?)(?:\s*\(([^()]+)\))?", composed(head[:_LONGEST]))
        if who and found["owner"].endswith(f"_{who[2] or who[1]}"):
            people[found["owner"]] = who[1], who[2] or who[1]

    def whose(member: Member) -> Upload | None:
        if not (found := named.get(member.name)):
            return None
        user = found["owner"].removeprefix(assignment)
        student, user = people.get(found["owner"], (user, user))
        traces = found.group("owner", "upload")
        upload = Upload("blackboard", student, user, time=found["time"], traces=traces)
        receipt = receipts.get(found["upload"], "")
        if found["file"]:
            stored = f"{found['upload']}_{found['file']}"
            pairs = re.findall(r"^[ \t]+[^:\n]+: (.+)\n[ \t]+[^:\n]+: (.+)", receipt, re.M)
            names = (old.strip() for old, new in pairs if composed(new.strip()) == stored)
            upload.members = [member.named(composed(next(names, found["file"])))]
        else:
            upload.typed = receipt.partition("\nSubmission Field:\n")[2].partition("\nComments:")[0]
        return upload

    return _if_convincing(sorted_by(whose, members), members)


def _gradescope(members: Sequence[Member]) -> Download | None:
    metadata = next((one for one in members if _METADATA.fullmatch(one.name)), None)
    if metadata is None or not any(_GRADESCOPE.fullmatch(one.name) for one in members):
        return None
    listed = _submitters(metadata)

    def whose(member: Member) -> Upload | None:
        if not (found := _GRADESCOPE.fullmatch(member.name)):
            return None
        if found["upload"] not in listed:
            raise ArenaError(
                f"{shown_name(metadata.name)} does not say whose {shown_name(found['upload'])} is; "
                "export the submissions again"
            )
        return replace(listed[found["upload"]], members=[member.named(found["file"])])

    return sorted_by(whose, [one for one in members if one is not metadata])


def _submitters(metadata: Member) -> dict[str, Upload]:
    """By the folders' names. The loader makes only texts, lists and dicts, so 007 stays 007."""
    import yaml

    try:
        if metadata.problem or metadata.size > _METADATA_BYTES:
            raise ValueError(f"it {metadata.problem or 'is too large'}")
        rows = yaml.load(decoded(b"".join(blocks(metadata))), yaml.BaseLoader)
        return {name: _submitted(name, row) for name, row in rows.items() if row[":submitters"]}
    except yaml.MarkedYAMLError as error:
        cause = f"line {error.problem_mark.line + 1 if error.problem_mark else 1} is not YAML"
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        cause = str(error).partition("\n")[0]
    except (LookupError, TypeError, AttributeError):
        cause = "it does not list each submission's :submitters:"
    raise ArenaError(
        f"{shown_name(metadata.name)} cannot be read: {cause}; export the submissions again"
    )


def _submitted(folder: str, row: Any) -> Upload:
    """A student without an id goes by their address. Each new upload gets a folder of its own."""
    people, traces = [], [folder]
    for person in row[":submitters"]:
        name, sid, email = (person.get(key, "").strip() for key in (":name", ":sid", ":email"))
        people.append((composed(name) or email or sid or folder, sid or email))
        traces += [email] if email else [f"{name} {sid}"]
    traces += [f"submission_{one[':id']}" for one in row.get(":history", ()) if ":id" in one]
    people.sort()
    names, ids = (" & ".join(filter(None, column)) for column in zip(*people, strict=True))
    group = tuple(people) if len(people) > 1 else ()
    return Upload("gradescope", names, ids or folder, traces=tuple(traces), people=group)
