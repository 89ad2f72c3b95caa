"""Lays out one upload as a bot's folder: unpacked, renamed, and with its entry at the top.

The entry is the script that plays. It is never guessed between two.
"""

import ast
import errno
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from arena import system
from arena.players.bundle import Bundle, Content, FileOnDisk, Files
from arena.players.gathering import ENTRY
from arena.players.intake.archives import MAX_NESTING, Unpacker, open_archive, safe_path, shown_name
from arena.players.intake.course_systems import Upload
from arena.players.intake.file_kinds import is_code, is_description, is_document, is_source
from arena.players.intake.notebooks import notebook_files
from arena.players.intake.programs import FoundProgram, Program, by_language, find_program
from arena.players.intake.submissions import Submission
from arena.players.likeness import code_hash, is_starter
from arena.players.source_code import MAX_SOURCE_BYTES, importable, imported, parsed
from arena.players.starters import DESCRIPTION
from mill_common.decoding import decoded, describe_guess
from mill_common.errors import ArenaError
from mill_common.words import shorten

MAX_CODE_BYTES = 16 << 20  # of all the code of a submission, which has to be parsed
_OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz")
# Canvas adds -1 to -7, and then a UUID, to a name that the student has uploaded before.
_RENAMED = re.compile(r"(.+?)-(?:[0-9]{1,3}|[0-9a-f]{8}-[0-9a-f-]{27})((?:\.\w+)*)")
_PLAYS = re.compile(rb"^[ \t]*def[ \t]+choose_move\b", re.M)
_MOST_CANDIDATES = 50  # beyond that, how they import each other is not worth working out
_Trees = Mapping[str, ast.Module | None]  # None for a script that is broken


@dataclass
class Arranged:
    """A program has no entry. With a `problem`, the files are as far as they could be unpacked."""

    bundle: Bundle
    digest: str  # of the files, wherever the entry is
    entry: str = ""
    entry_as_handed_in: str = ""
    remarks: list[str] = field(default_factory=list)
    problem: str = ""
    program: Program | None = None  # the teacher's, if it applies


def arrange(
    upload: Upload,
    unpacker: Unpacker,
    entries: Sequence[str],
    before: Submission,
    program: Program | None = None,
) -> Arranged:
    """`entries` are the teacher's choices. One that was made `before` holds for the same files."""
    files = _Upload(unpacker)
    try:
        files.take(upload)
    except ArenaError as error:
        return Arranged(files.bundle(), files.bundle().digest(str(error)), problem=str(error))
    whole = files.bundle()
    digest = whole.digest("")
    try:
        able = [name for name, source in files.scripts.items() if could_play(source)]
        other = by_language(whole.files)
        if other and all(is_starter(code_hash(Bundle({ENTRY: whole.files[one]}))) for one in able):
            able = []  # the Python starter, left beside the real bot
        found = find_program(whole.files, program, able)
        if not (found or files.scripts):
            raise ArenaError(_why_no_bot([member.name for member in upload.members]))
    except ArenaError as error:
        return Arranged(whole, digest, problem=str(error))
    if found:
        return _as_program(whole, digest, found)
    chosen = [name.replace("\\", "/").removeprefix(f"{before.bot}/") for name in entries]
    chosen += [before.entry] * (digest == before.digest and not before.problem)
    try:
        entry, others = find_entry(files.scripts, files.shown, chosen)
    except SeveralEntries as error:
        example = system.join_command([f"{before.bot}/FILE"])
        return Arranged(whole, digest, problem=f"{error}; choose with --entry {example}")
    except ArenaError as error:
        return Arranged(whole, digest, problem=str(error))
    shown, remarks = files.shown[entry], files.remarks
    if other:
        remarks.append(f"{shown} plays; its program in another language would need a {DESCRIPTION}")
    if others:
        remarks.append(f"{shown} plays; {shorten(', '.join(others), 200)} could too")
    return Arranged(_seen_from(entry, whole), digest, _file(entry), shown, remarks)


def _as_program(whole: Bundle, digest: str, found: FoundProgram) -> Arranged:
    bundle, remarks = _seen_from(found.home, whole), []
    described = [name for name in bundle.files if is_description(name) and "/" not in name]
    own = [bundle.files[name] for name in described]
    if found.description:
        said = "; ".join(found.description.decode().splitlines())
        own, remarks = [found.description], [f"it has no {DESCRIPTION}, so gets: {said}"]
    others = {name: one for name, one in bundle.contents.items() if name not in described}
    others |= {name: text for name in others if (text := _portable(name, bundle))}
    renamed = {DESCRIPTION: own[0]} if own else {}
    # A course system forgets which files can be run.
    run = {found.given.command[0].removeprefix("./")} & others.keys() if found.given else set()
    bundle = Bundle(Files(others | renamed), bundle.executable | run)
    return Arranged(bundle, digest, remarks=remarks, program=found.given)


def _portable(name: str, bundle: Bundle) -> bytes:
    """A file from Windows as `javac` or a shell needs it; nothing for any other kind."""
    if name.endswith(".java"):
        return decoded(bundle.files[name]).encode(errors="replace")
    is_script = name.endswith(".sh") or name in bundle.executable
    if is_script and (data := bundle.files[name]).startswith(b"#!"):
        return data.replace(b"\r\n", b"\n")
    return b""


def _seen_from(entry: str, whole: Bundle) -> Bundle:
    places = _places(list(whole.files), entry)
    return Bundle(
        Files({place: whole.contents[name] for place, name in places.items()}),
        frozenset(place for place, name in places.items() if name in whole.executable),
    )


def write_new(bundle: Bundle, folder: Path) -> None:
    """Refuses two names that this disk takes for one, as a Mac's does `Bot.py` and `bot.py`."""
    folder.mkdir(parents=True)
    for name in bundle.files:
        try:
            if (folder / name).exists():
                raise FileExistsError
            bundle.write_file(name, folder / name)
        except (FileExistsError, NotADirectoryError):
            raise ArenaError(f"{shown_name(name)} clashes with another of its files") from None
        except OSError as error:
            if error.errno not in (errno.ENAMETOOLONG, errno.EINVAL, errno.EILSEQ):
                raise
            raise ArenaError(f"this disk cannot hold a file named {shown_name(name)}") from None


class _Upload:
    """The files of an upload by their paths, in which a nested zip stands as a folder."""

    def __init__(self, unpacker: Unpacker) -> None:
        self._unpacker = unpacker
        self._data: dict[str, Path | bytes] = {}
        self.scripts: dict[str, bytes] = {}
        self.shown: dict[str, str] = {}  # each script's name as it was handed in
        self.remarks: list[str] = []
        self._code_bytes = 0

    def take(self, upload: Upload) -> None:
        if upload.problem:
            raise ArenaError(upload.problem)
        found = self._unpacker.unpack(upload.members)
        if upload.source == "canvas":
            found = _as_uploaded(found)
        self._take_files(found, "", 0)

    def bundle(self) -> Bundle:
        contents: dict[str, Content] = {
            name: one if isinstance(one, bytes) else FileOnDisk.at(one)
            for name, one in (self._data | self.scripts).items()
        }
        paths = ((name, one) for name, one in self._data.items() if isinstance(one, Path))
        executable = frozenset(name for name, path in paths if path.stat().st_mode & 0o100)
        return Bundle(Files(contents), executable)

    def _take_files(self, found: dict[str, Path], within: str, depth: int) -> None:
        for name in sorted(found, key=lambda name: (not name.endswith(".py"), name)):
            if is_code(name):
                self._take_code(within + name, found[name])
        for name, path in found.items():
            if name.lower().endswith(".zip") and not self._is_named(_file(name)):
                self._take_zip(within + name, path, depth + 1)
            elif not is_code(name) and not is_document(name):
                self._data[within + name] = path

    def _is_named(self, name: str) -> bool:
        """Whether a script has the file's name in quotes, and so opens it by itself."""
        quoted = re.compile(re.escape(name.encode()) + rb"['\"]")
        return any(quoted.search(source) for source in self.scripts.values())

    def _take_zip(self, name: str, path: Path, depth: int) -> None:
        if depth > MAX_NESTING:
            raise ArenaError(f"it has zips within zips, more than {MAX_NESTING} deep")
        with open_archive(path, shown_name(name)) as members:
            found = self._unpacker.unpack(members)
        self._take_files(found, f"{name}/", depth)

    def _take_code(self, name: str, path: Path) -> None:
        shown = shown_name(name)
        if path.stat().st_size > MAX_SOURCE_BYTES:
            raise ArenaError(f"{shown} has more than {MAX_SOURCE_BYTES >> 20} MB")
        if name.lower().endswith(".ipynb"):
            self._take_notebook(name, path.read_bytes())
            return
        source, code_page = importable(path.read_bytes())
        if code_page:
            self.remarks.append(f"{shown} is {describe_guess(code_page)}")
        self._add_script(re.sub(r"(\.py)+(\.txt)?$", "", name, flags=re.I), source, name)

    def _take_notebook(self, name: str, data: bytes) -> None:
        try:
            script, written = notebook_files(data, shown_name(name))
        except ArenaError as error:
            if not self.scripts:
                raise
            self.remarks.append(str(error))
            return
        folder = name.removesuffix(_file(name))
        for path, content in written.items():
            path = folder + safe_path(path)
            if path.endswith(".py"):
                self._add_script(path.removesuffix(".py"), content, path)
            else:
                self._data[path] = content
        if could_play(script) or not self.scripts:
            self._add_script(name[: -len(".ipynb")], script, name)

    def _add_script(self, stem: str, source: bytes, shown: str) -> None:
        """`bot.py.txt` becomes `bot.py`, unless there is another."""
        self._code_bytes += len(source)
        if self._code_bytes > MAX_CODE_BYTES:
            raise ArenaError(
                f"it has more than {MAX_CODE_BYTES >> 20} MB of code; put tables into data files"
            )
        while self.scripts.get(f"{stem}.py", source) != source:
            stem += "_"
        self.scripts[f"{stem}.py"] = source
        self.shown.setdefault(f"{stem}.py", shown)


def _why_no_bot(names: list[str]) -> str:
    if not names:
        return "no file was handed in"
    advice = "; only zips are unpacked" * any(
        one.lower().endswith(_OTHER_ARCHIVES) for one in names
    )
    if not (advice or all(map(is_document, names))):
        advice = (
            f"\n    A program in another language needs a {DESCRIPTION} that names its command, as "
            "`arena bot new --language` writes one, or the teacher's --command."
        )
    listed = shorten(", ".join(map(shown_name, names)), 200)
    return f"there is no Python script or notebook in {listed}{advice}"


def _as_uploaded(found: dict[str, Path]) -> dict[str, Path]:
    """Undoes Canvas's renaming. Data keeps a name like `layer-1.npy` unless the code says so."""
    small = (path for path in found.values() if path.stat().st_size <= MAX_SOURCE_BYTES)
    scripts = {path for name, path in found.items() if is_source(name)}.intersection(small)
    code = "\n".join(importable(path.read_bytes())[0].decode(errors="replace") for path in scripts)
    earlier = {}
    for name in found:
        if match := _RENAMED.fullmatch(name):
            is_program = is_source(match[1] + match[2]) or match[2].lower() == ".zip"
            is_program |= match[1].lower() == "makefile"
            is_wanted = re.search(re.escape(match[1]) + r"(?![-\w])", code) and name not in code
            if is_program or is_wanted:
                earlier[name] = match[1] + match[2]
    wanted = [*found, *earlier.values()]
    return {
        earlier[name] if name in earlier and wanted.count(earlier[name]) == 1 else name: path
        for name, path in found.items()
    }


def _places(names: list[str], entry: str) -> dict[str, str]:
    """The files by their paths from the entry's folder.

    A file outside that folder comes along, by its path from the nearest folder that the two
    share, if the name is free: `data/book.txt` beside `src/bot.py` stays `data/book.txt`.
    """
    home = entry.split("/")[:-1]
    ranked = []
    for name in names:
        *folders, last = name.split("/")
        shared = 0
        while shared < min(len(home), len(folders)) and home[shared] == folders[shared]:
            shared += 1
        rest = [part for part in folders[shared:] if not part.lower().endswith(".zip")]
        is_unzipped = len(rest) < len(folders[shared:])
        ranked.append((-shared, is_unzipped, "/".join([*rest, last]), name))
    taken: dict[str, str] = {}
    for _, _, place, name in sorted(ranked):
        taken.setdefault(place, name)
    return taken


def _file(name: str) -> str:
    return PurePosixPath(name).name


class SeveralEntries(ArenaError):
    """More than one script could be the bot."""


def find_entry(
    scripts: Mapping[str, bytes], shown: Mapping[str, str], chosen: Sequence[str] = ()
) -> tuple[str, list[str]]:
    """The entry, and the other scripts that could play. `shown` has their names as handed in.

    `chosen` are the teacher's names for an entry, which settle a tie.
    """
    trees = {name: parsed(source) for name, source in scripts.items()}
    able = [name for name, tree in trees.items() if _can_play(tree, scripts[name])]
    if not able:  # loading it will say what it lacks
        able = [name for name in scripts if _file(name).lower() == ENTRY or len(scripts) == 1]
    if not able:
        raise ArenaError(
            f"none of its scripts defines choose_move: {_listed([shown[one] for one in scripts])}"
        )
    for wanted in chosen:
        fitting = [name for name in able if f"/{shown[name]}".endswith(f"/{wanted}")]
        fitting = [name for name in fitting if shown[name] == wanted] or fitting
        if len(fitting) == 1:
            return fitting[0], []
    able = _without_copies(able, scripts)
    if len(able) > _MOST_CANDIDATES:
        raise _tie(able, shown)
    able = [name for name in able if not _only_uses_another(name, able, trees)] or able
    usual = [name for name in able if _file(name) == ENTRY]
    rivals = [name for name in able if not _is_helper(name, able, trees)] or able
    if len(rivals) == 1:  # a bot.py is expected to have helpers
        return rivals[0], [shown[name] for name in able if name not in rivals and not usual]
    if usual and sum("bot" in _file(name).lower() for name in rivals) == 1:
        return usual[0], [shown[name] for name in rivals if name != usual[0]]
    raise _tie(rivals, shown)


def _tie(rivals: list[str], shown: Mapping[str, str]) -> SeveralEntries:
    names = _listed([shown[name] for name in rivals])
    return SeveralEntries(f"{len(rivals):,} files could be the bot: {names}")


def could_play(source: bytes) -> bool:
    return _can_play(parsed(source), source)


def _can_play(tree: ast.Module | None, source: bytes) -> bool:
    if tree is None:
        return bool(_PLAYS.search(source))
    return any(name in ("choose_move", "Bot") for name in _defined(tree))


def _defined(tree: ast.Module) -> Iterator[str]:
    """The names that a module binds at its top level."""
    waiting: list[ast.AST] = list(tree.body)
    while waiting:
        child = waiting.pop()
        if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield child.name
        elif isinstance(child, ast.alias):
            yield child.asname or child.name
        elif isinstance(child, ast.Name) and isinstance(child.ctx, ast.Store):
            yield child.id
        elif isinstance(child, ast.stmt | ast.ExceptHandler):
            waiting += ast.iter_child_nodes(child)


def _without_copies(able: list[str], scripts: Mapping[str, bytes]) -> list[str]:
    """Of equal scripts in one folder, any will do."""
    first: dict[object, str] = {}
    for name in sorted(able, key=lambda name: (_file(name) != ENTRY, name)):
        first.setdefault((PurePosixPath(name).parent, scripts[name]), name)
    return list(first.values())


def _only_uses_another(name: str, able: list[str], trees: _Trees) -> bool:
    """As a script does that tests the bot, and has no `choose_move` of its own."""
    tree = trees[name]
    if tree is None or _file(name).lower() == ENTRY or _has_own_play(tree):
        return False
    return any(_imports(tree, other) for other in able if other != name)


def _is_helper(name: str, able: list[str], trees: _Trees) -> bool:
    users = (trees[other] for other in able if other != name)
    return _file(name) != ENTRY and any(tree and _imports(tree, name) for tree in users)


def _imports(tree: ast.Module, script: str) -> bool:
    module = PurePosixPath(script.removesuffix("/__init__.py")).stem
    return any(module in name.split(".") for node in ast.walk(tree) for name in imported(node))


def _has_own_play(tree: ast.Module) -> bool:
    own = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.ClassDef))
    return any(node.name in ("choose_move", "Bot") for node in own)


def _listed(names: list[str]) -> str:
    return shorten(", ".join(sorted(names)), 300)
