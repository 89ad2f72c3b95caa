"""How one upload becomes a bot's folder."""

import shutil
import stat
import zipfile
from pathlib import Path

import pytest

from arena.players.gathering import gather_script
from arena.players.intake import archives as archive
from arena.players.intake.arrange import arrange, write_new
from arena.players.intake.downloads import open_download
from arena.players.intake.submissions import Submission
from downloads import BOT, OTHER, moodle, notebook, save_zip, zipped

pytestmark = pytest.mark.usefixtures("workspace")


def from_zip(path, entries=()):
    """The first upload, whose files are then in `out`."""
    unpacker = archive.Unpacker(Path("unpacked"))
    with open_download(Path(path), path) as download, unpacker.one_submission():
        before = Submission(bot="Ala", student="Ala", source="moodle")
        found = arrange(download.uploads[0], unpacker, entries, before)
        write_new(found.bundle, Path("out"))
    return found


def arranged(files, entries=()):
    return from_zip(save_zip(moodle({"Ala_1": files})), entries)


def from_canvas(files):
    numbered = {f"ala_1_{at}_{name}": text for at, (name, text) in enumerate(files.items())}
    return sorted(from_zip(save_zip(numbered)).bundle.files)


@pytest.mark.parametrize(
    ("files", "entry", "others"),
    [
        ({"Bot.py": BOT}, "Bot.py", []),
        ({"my bot (final).py": BOT, "report.pdf": "%PDF"}, "my bot (final).py", []),
        ({"bot.py.txt": BOT}, "bot.py", []),
        ({"BOT.PY.PY": BOT}, "BOT.py", []),
        ({"a/b/bot.py": BOT, "__MACOSX/a/b/._bot.py": "\0", "a/.git/x": ""}, "bot.py", []),
        ({"a.zip": zipped({"b.zip": zipped({"c/bot.py": BOT})})}, "bot.py", []),
        ({"Untitled3.ipynb": notebook(BOT)}, "Untitled3.py", []),
        ({"agent.py": BOT, "plots.ipynb": notebook("x = 1")}, "agent.py", []),
        ({"agent.py": BOT, "util.py": "x = 1"}, "agent.py", ["util.py"]),
        ({"agent.py": BOT, "test.py": "from agent import choose_move"}, "agent.py", ["test.py"]),
        ({"bot.py": "from my_bot import Bot", "my_bot.py": BOT}, "bot.py", ["my_bot.py"]),
        ({"bot.py": BOT, "bot (1).py": BOT}, "bot.py", ["bot (1).py"]),
        ({"src/bot.py": BOT, "data/w.txt": "1"}, "bot.py", ["data/w.txt"]),
        ({"bot.py": BOT, "x.zip": zipped({"data/w.txt": "1"})}, "bot.py", ["data/w.txt"]),
        ({"bot.py": BOT + "N = 'x.zip'", "x.zip": zipped({"w": "1"})}, "bot.py", ["x.zip"]),
        ({"bot.py": BOT, "env/pyvenv.cfg": "", "env/lib/bot.py": OTHER}, "bot.py", []),
        ({"bot.py": BOT, "results/t/tournament.json": "", "results/t/bot.py": ""}, "bot.py", []),
        ({"bot.py": "def choose_move(:", "util.py": ""}, "bot.py", ["util.py"]),
        ({"bot.py": BOT, "nul.txt": "", "a:b?/c. ": ""}, "bot.py", ["_nul.txt", "a_b_/c._"]),
    ],
)
def test_the_entry_is_found(files, entry, others):
    found = arranged(files)
    assert (found.problem, found.remarks, found.entry) == ("", [], entry)
    assert sorted(found.bundle.files) == sorted([entry, *others])


@pytest.mark.parametrize(
    "other",
    ["Bot.py", "bot (final).py", "bot.py.txt", "old/bot.py", "bot.ipynb", "bot_v2.py", "x.zip"],
)
def test_two_candidates_are_never_guessed_between(other):
    content = {"bot.ipynb": notebook(OTHER), "x.zip": zipped({"bot.py": OTHER})}.get(other, OTHER)
    found = arranged({"bot.py": BOT, other: content})
    assert found.problem.startswith("2 files could be the bot: ")
    assert other in found.problem and "--entry" in found.problem


@pytest.mark.parametrize(
    ("entry", "plays"), [("b.py", "b.py"), ("Ala/a.py", "a.py"), ("Ben/a.py", ""), ("c.py", "")]
)
def test_the_teacher_settles_a_tie(entry, plays):
    assert arranged({"a.py": BOT, "src/b.py": OTHER}, [entry]).entry == plays


@pytest.mark.parametrize(
    ("files", "remark"),
    [
        ({"bot.py": BOT, "sparring.py": OTHER}, "bot.py plays; sparring.py could too"),
        ({"main.py": "import deep\n" + BOT, "deep.py": OTHER}, "main.py plays; deep.py could too"),
    ],
)
def test_a_script_that_is_passed_over_is_named(files, remark):
    assert arranged(files).remarks == [remark]


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("head", ["", "# -*- coding: utf-8 -*-\n"])
def test_scripts_are_read_in_any_encoding(encoding, head):
    found = arranged({"bot.py": f"{head}N = 'Éva'\n{BOT}".replace("\n", "\r\n").encode(encoding)})
    exec(Path("out/bot.py").read_bytes(), names := {})
    assert names["N"] == "Éva"
    guessed = ["bot.py is not UTF-8, and was read as windows-1252"]
    assert found.remarks == (guessed if encoding == "cp1252" else [])


def test_a_declared_code_page_is_believed_and_one_in_comments_is_not_worth_a_remark():
    declared = f"# coding: cp1250\nN = 'żó'\n{BOT}".encode("cp1250")
    found = arranged({"bot.py": declared, "helper.py": "# gęślą".encode("cp1250")})
    assert (found.bundle.files["bot.py"], found.remarks) == (declared, [])


def test_a_notebook_loses_its_magics_and_keeps_its_code():
    cells = "!pip install x\n%matplotlib inline\nA = 1", "%%time\nB = (7\n%A)", "%%bash\nls -l", BOT
    arranged({"bot.ipynb": notebook(*cells, "%%writefile helper.py\nC = 3")})
    exec(Path("out/bot.py").read_bytes(), names := {})
    assert (names["A"], names["B"], "choose_move" in names) == (1, 0, True)
    assert Path("out/helper.py").read_text() == "C = 3\n"


@pytest.mark.parametrize(
    ("text", "page"),
    [
        ("Zażółć gęślą jaźń, młynek", "cp1250"),
        ("Ayşe Yılmaz", "cp1254"),
        ("Γιώργος", "cp1253"),
        ("山田太郎", "cp932"),
    ],
)
def test_a_script_keeps_its_text_whatever_its_code_page(text, page):
    source = f"N = '{text}'\n{BOT}".encode(page)
    assert len(arranged({"bot.py": source}).remarks) == 1
    Path("own.py").write_bytes(source)
    with pytest.warns(UserWarning, match=r"own\.py is not UTF-8, and was read as"):
        own = gather_script(Path("own.py"))[0].files["own.py"]
    for script in (Path("out/bot.py").read_bytes(), own):
        exec(script, names := {})
        assert names["N"] == text


@pytest.mark.parametrize(
    "cells",
    [
        ["%time A = 1"],
        ["A = %time 0 + 1"],
        ["if True:\n    %time A = 1\n    !ls"],
        ["!pip install \\\n    numpy\nA = 1"],
        ["pip install numpy", "A = 1"],
        ["A = 1\ndisplay(A)"],
        ["B = 0", "from __future__ import annotations\nA: Unknown = 1"],
        ["    A = 1\n    B = 2"],
        ["%%capture\n%time A = 1\nlen?"],
        [">>> A = 1"],
        ["In [1]: A = 1"],
        ["mkdir models", "load_ext autoreload", "time A = 1"],
        ["cd = 0", "cd += 1", "A = cd"],
        ["%prun -q -s cumulative A = 1"],
        ["A = 1\ndisplay(A, clear=True)\n%store A"],
        ["B = 0\nfrom __future__ import (\n    annotations)  # new\r\nA: Unknown = 1"],
        ["%env MILL_DEPTH=1\nimport os\nA = int(os.environ.pop('MILL_DEPTH'))"],
        ["%aimport math\nA = math.cos(0)"],
        ["names = !ls\nif __name__ == '__main__':\n    print(names)\nA = 1"],
        ["try:\n    get_ipython()\nexcept NameError:\n    A = 1"],
    ],
)
def test_a_notebook_plays_as_it_ran_in_jupyter(cells):
    assert arranged({"bot.ipynb": notebook(*cells, BOT)}).problem == ""
    exec(Path("out/bot.py").read_bytes(), names := {})
    assert names["A"] == 1


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("A = 1\n%run helper.py", "line 2: %run works only in Jupyter"),
        ("\nA = 1\nB = (", "line 3: '(' was never"),
        ("%%time\n!pip install \\\n  numpy\nB = (", "line 4: '(' was never"),
        ("book = !cat b.txt\ndef f():\n    return book", "line 3: book gets its value only in"),
        ("%%capture out\nA = 1\nout.show()", "line 3: out gets its value only in"),
        ("%time\xa0A = 1", "line 1: cannot read the code after %time"),
        ("A = 1\nawait f()", "line 2: 'await' outside function"),
        ("%%cython\nA = 1", "line 1: %%cython works only in Jupyter"),
    ],
)
def test_what_a_notebook_cannot_carry_over_is_refused_with_its_place(cell, cause):
    assert (
        f"bot.ipynb, code cell 2, {cause}" in arranged({"bot.ipynb": notebook(BOT, cell)}).problem
    )


def test_cells_that_only_try_out_a_written_bot_need_not_run():
    cells = f"%%writefile bot.py\n{BOT}", "said = !arena bot check bot.py\nprint(said)", "%run bot"
    assert list(arranged({"work.ipynb": notebook(*cells)}).bundle.files) == ["bot.py"]


def test_a_notebook_that_the_last_release_read_rightly_becomes_the_same_script():
    """Or else the same download would give its student a new version."""
    cells = "\n!pip install x\n%matplotlib inline\nfiles = !ls\n", "%%time\nB = 7", "%%bash\nls"
    arranged({"bot.ipynb": notebook(*cells, BOT)})
    assert Path("out/bot.py").read_text() == (
        "# Code cell 1\n\npass  # !pip install x\npass  # %matplotlib inline\n"
        "pass  # files = !ls\n\n\n"
        f"# Code cell 2\nB = 7\n\n# Code cell 4\n{BOT}\n"
    )


@pytest.mark.parametrize(
    ("files", "names"),
    [
        ({"bot-2.py": BOT, "helper-1.py": ""}, ["bot.py", "helper.py"]),
        ({"bot-123e4567-e89b-12d3-a456-426614174000.py": BOT}, ["bot.py"]),
        ({"bot-1.py.txt": BOT}, ["bot.py"]),
        ({"bot.py": BOT + "N = 'book.txt'", "book-3.txt": ""}, ["book.txt", "bot.py"]),
        ({"bot.py": BOT + "N = 'w-1.npy'", "w-1-1.npy": ""}, ["bot.py", "w-1.npy"]),
        ({"bot.py": BOT + "N = 'w-1.npy'", "w-1.npy": ""}, ["bot.py", "w-1.npy"]),
        ({"bot.py": BOT + "N = f'w-{1}.npy'", "w-1.npy": ""}, ["bot.py", "w-1.npy"]),
        ({"bot.py": BOT, "h-1.py": "a", "h-2.py": "b"}, ["bot.py", "h-1.py", "h-2.py"]),
    ],
)
def test_canvas_renaming_is_undone(files, names):
    assert from_canvas(files) == names


@pytest.mark.parametrize(
    ("files", "problem"),
    [
        ({"bot.py": BOT, "../../x.py": ""}, "leads out of the submission"),
        ({"bot.py": BOT, "..\\..\\x.py": ""}, "leads out of the submission"),
        ({"a.zip": zipped({"/x.py": ""})}, "leads out of the submission"),
        ({"a.zip": zipped({"C:\\x.py": ""})}, "leads out of the submission"),
        ({"a.ipynb": notebook("%%writefile ../x.py\n1")}, "leads out of the submission"),
        ({"x" * 201: ""}, "more than 200 characters"),
        ({"a?": "", "a*": ""}, "two files named a_"),
        ({"bot.zip": "not a zip"}, "bot.zip is no zip archive"),
        ({"bot.ipynb": "{"}, "bot.ipynb is no Jupyter notebook"),
        ({"bot.rar": "Rar!"}, "no Python script or notebook in bot.rar; only zips are unpacked"),
        ({"a.py": "", "b.py": ""}, "none of its scripts defines choose_move: a.py, b.py"),
    ],
)
def test_a_bad_upload_is_refused_with_its_cause(workspace, files, problem):
    assert problem in arranged(files).problem
    assert not list(workspace.parent.rglob("x.py"))


def test_links_passwords_and_damage_are_named(workspace):
    link = zipfile.ZipInfo("key")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    locked = bytearray(zipped({"bot.py": BOT}))
    locked[locked.index(b"PK\1\2") + 8] |= 1
    torn = bytearray(zipped({"bot.py": BOT}))
    torn[40] ^= 0xFF
    cases = {"is a link": zipped({link: "x"}), "has a password": locked, "be unpacked": torn}
    for at, (problem, content) in enumerate(cases.items()):
        assert problem in arranged({"a.zip": bytes(content)}).problem
        Path("out").rename(str(at))


def test_the_limits_count_what_is_inside_nested_zips(monkeypatch):
    nested = {"bot.py": BOT}
    for _ in range(archive.MAX_NESTING + 1):
        nested = {"a.zip": zipped(nested)}
    assert "more than 3 deep" in arranged(nested).problem
    Path("out").rmdir()
    monkeypatch.setattr(archive, "MAX_BYTES", 1 << 20)
    halves = {f"{name}.zip": zipped({name: bytes(600_000)}) for name in "ab"}
    assert arranged(halves).problem == "unpacked, it has more than 20,000 files or 1 MB"


def test_a_zip_with_too_long_a_list_of_files_is_not_read(monkeypatch):
    monkeypatch.setattr(archive, "_LISTING_BYTES", 100_000)
    many = zipped({f".hidden/{number}": "" for number in range(3000)})
    assert arranged({"a.zip": many}).problem == "a.zip has too many entries"


def test_no_damage_to_a_zip_is_more_than_its_own_problem():
    whole = zipped({"src/bot.py": BOT, "w.txt": "1"})
    problems = set()
    for at in range(len(whole)):
        damaged = whole[:at] + bytes([whole[at] ^ 0xA5]) + whole[at + 1 :]
        problems.add(bool(arranged({"a.zip": damaged}).problem))
        shutil.rmtree("out")
    assert problems == {True, False}


def test_a_script_in_utf_16_is_read_by_itself_too():
    Path("mine.py").write_bytes(f"import helper\n{BOT}".encode("utf-16"))
    Path("helper.py").write_bytes("N = 'Ż'".encode("utf-16"))
    files = {"mine.py": f"import helper\n{BOT}".encode(), "helper.py": "N = 'Ż'".encode()}
    assert gather_script(Path("mine.py"))[0].files == files
