"""The layouts of the course systems, and the archives that only look like a class."""

import zipfile
from pathlib import Path

import pytest

from arena.players.intake.downloads import is_download, open_download
from downloads import BOT, OTHER, blackboard, gradescope, save_zip, zipped
from mill_common.errors import ArenaError
from running import write

pytestmark = pytest.mark.usefixtures("workspace")
C = "int main(void) { return 0; }"


def read(files):
    """Each student's name, id, and problem or texts by their files' names."""
    path = files if isinstance(files, str) else save_zip(files)
    with open_download(Path(path), path) as download:
        return [
            (one.student, one.id, one.problem or {file.name: file.text() for file in one.members})
            for one in download.uploads
        ]


def warnings(files, name=None):
    with open_download(Path(save_zip(files)), "class.zip", name) as download:
        return download.warnings


@pytest.mark.parametrize("joint", ["/", " - "])
@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Oct 9, 2026 905 PM", "Oct 10, 2026 1130 AM"),
        ("Oct 9, 2026 1205 AM", "Oct 9, 2026 105 AM"),
        ("Oct 9, 2026 11_30 AM", "Oct 9, 2026 1_05 PM"),
        ("30 September 2026 905 PM", "01 October 2026 905 AM"),
        ("31 maart 2026 2105", "1 mei 2026 0905"),
        ("9. Oktober 2026 2105", "1. Dezember 2026 0905"),
        ("9 févr. 2026 09 h 05", "9 févr. 2026 21 h 05"),
        ("9 de octubre de 2026 1130 a. m.", "9 de octubre de 2026 105 p. m."),
        ("2026年9月30日 905", "2026年10月1日 905"),
        ("2026-09-10 2105", "2026-10-09 0905"),
        ("30-09-2026 2105", "01-10-2026 0905"),
    ],
)
def test_brightspace_takes_the_latest_upload_in_any_language(earlier, later, joint):
    files = {
        f"101-77 - Ala Kot - {later}{joint}my - bot.py": OTHER,
        f"101-77 - Ala Kot - {earlier}{joint}old.py": BOT,
        f"102-77 - Ala Kot - {earlier}{joint}bot.py": BOT,
        "index.html": "",
    }
    expected = [("Ala Kot", "101", {"my - bot.py": OTHER}), ("Ala Kot", "102", {"bot.py": BOT})]
    assert (read(files), warnings(files)) == (expected, [])


def test_dates_that_could_be_read_two_ways_are_not_guessed():
    files = {f"1-7 - Ala - {day}-2026 0905/bot.py": BOT for day in ("01-02", "02-01")}
    problem = read(files)[0][2]
    assert "do not tell which upload is the latest: 01-02-2026 0905; 02-01-2026 0905" in problem


def test_a_report_that_is_uploaded_later_does_not_replace_the_bot():
    files = {
        "1-7 - Team 2026 - Ala - Oct 9, 2026 905 PM/bot.py": BOT,
        "1-7 - Team 2026 - Ben - Oct 10, 2026 905 PM/report.pdf": "",
    }
    assert read(files) == [("Team 2026 - Ala", "1", {"bot.py": BOT})]


@pytest.mark.parametrize("word", ["attempt", "poging"])
def test_blackboard_takes_names_from_the_receipts_and_the_latest_attempt(word):
    files = blackboard("s_1", "Ala Kot", "10-11-30-00", {"my bot#.py": OTHER}, word)
    files |= blackboard("s_1", "Ala Kot", "09-21-05-00", {"bot.py": BOT}, word)
    files |= blackboard("s_2", "Ala Kot", "09-21-05-00", {"bot.py": BOT}, word)
    assert read(files) == [
        *(("Ala Kot", "s_1", {"my bot#.py": OTHER}), ("Ala Kot", "s_2", {"bot.py": BOT}))
    ]


def test_blackboard_without_receipts_goes_by_user_names():
    files = {f"HW_1_{user}_attempt_2026-10-09-21-05-00_a.py": BOT for user in ("a_kot", "broe")}
    assert [one[:2] for one in read(files)] == [("a_kot", "a_kot"), ("broe", "broe")]


def test_gradescope_keeps_names_and_ids_as_they_are_written():
    files = gradescope({1: [("No", "007")], 2: [("No", "")], 3: [("Cem", "3"), ("Ben", "2")]})
    assert [one[:2] for one in read(files)] == [
        *(("No", "007"), ("No", "No@example.org"), ("Ben & Cem", "2 & 3"))
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: [", "line 1 is not YAML"),
        ("", "does not list each submission's :submitters:"),
        ("submission_1: !!python/object/apply:os.getcwd []", "does not list each"),
        ("{}", "does not say whose submission_1 is"),
    ],
)
def test_bad_gradescope_metadata_is_refused(text, cause):
    with pytest.raises(ArenaError, match=cause):
        read({"submission_1/bot.py": BOT, "submission_metadata.yml": text})


@pytest.mark.parametrize("folder", ["mill-bot-submissions", "clones"])
def test_a_folder_of_clones_is_a_class_named_by_logins(folder):
    for login, name in (("ala-kot", "bot.py"), ("ben", "README.md")):
        write(f"{folder}/mill-bot-{login}/{name}", BOT)
        write(f"{folder}/mill-bot-{login}/.git/HEAD", "")
    assert is_download(Path(folder))
    assert read(folder) == [
        *(("ala-kot", "ala-kot", {"bot.py": BOT}), ("ben", "ben", {"README.md": BOT}))
    ]


@pytest.mark.parametrize(
    ("names", "owners"),
    [
        (["team_1_4101_9001_bot.py"], [("team_1", "4101", "bot.py")]),
        (["team_1_LATE_4101_9001_bot.py"], [("team_1", "4101", "bot.py")]),
        (["ala_4101_9001_123456_bot.py"], [("ala", "4101", "123456_bot.py")]),
        (["ala_12_34_1_bot.py"], [("ala", "12", "1_bot.py")]),
        (
            ["red_3_41_91_a.py", "blue_3_42_92_a.py"],
            [("red_3", "41", "a.py"), ("blue_3", "42", "a.py")],
        ),
        (
            ["red_2026_41_91_a.py", "blue_2026_42_92_a.py"],
            [("red_2026", "41", "a.py"), ("blue_2026", "42", "a.py")],
        ),
    ],
)
def test_a_canvas_name_may_end_in_a_number(names, owners):
    found = read(dict.fromkeys(names, BOT))
    assert [(student, number, *files) for student, number, files in found] == owners


@pytest.mark.parametrize(
    "html",
    [
        "<p>def choose_move(p):</p>\r\n<p>&nbsp; &nbsp; return 1 &lt; 2</p>",
        "<p>def choose_move(p):<br />\n\xa0 \xa0 return 1 &lt; 2</p>",
        "<pre><code><b>def</b> choose_move(p):\n    return 1 &lt; 2\n</code></pre>",
        "<title>Ala</title><h1>Ala</h1>\n<div>\n  <p>def choose_move(p):<br>    return 1 &lt; 2",
    ],
)
@pytest.mark.parametrize(
    "name", ["Ala_1_assignsubmission_onlinetext/onlinetext.html", "ala_1_text.html"]
)
def test_code_that_was_pasted_as_text_is_the_bot(name, html):
    assert read({name: html})[0][2] == {"bot.py": "def choose_move(p):\n    return 1 < 2\n"}


def test_a_file_counts_before_a_text_and_a_text_that_is_no_bot_is_called_a_text():
    text = "_assignsubmission_onlinetext/onlinetext.html"
    files = {f"Ala_1{text}": BOT, "Ala_1_assignsubmission_file/a.py": OTHER, f"Ben_2{text}": "Hi"}
    assert [one[2] for one in read(files)] == [
        *({"a.py": OTHER}, "only a text was handed in, and it is no bot in Python; ask for a file")
    ]


@pytest.mark.parametrize(
    ("name", "page", "is_quoted"),
    [
        ("książka.txt", "cp852", True),
        ("książka.txt", "cp852", False),
        ("año.txt", "cp850", True),
        ("größe.txt", "cp850", False),
        ("книга.txt", "cp866", False),
        ("表.txt", "cp932", True),
        ("定石ファイル.txt", "cp932", False),
    ],
)
def test_names_from_windows_are_read_in_their_code_page(name, page, is_quoted):
    stand_in = "x" * len(name.encode(page))
    data = zipped({"bot.py": BOT + f"open('{name}')" * is_quoted, stand_in: ""})
    Path("mine.zip").write_bytes(data.replace(stand_in.encode(), name.encode(page)))
    assert list(read("mine.zip")[0][2]) == ["bot.py", name]


def test_a_class_may_write_in_any_language():
    files = {
        "ala/bot.js": "require('readline')",
        "ben.zip": zipped({"src/Bot.java": "public static void main(String[] a) {}"}),
    }
    assert [one[0] for one in read(files)] == ["ala", "ben"]
    write("all/cem/bot.toml", "")
    write("all/dan/src/main.rs", "fn main() {}")
    assert is_download(Path("all"))


@pytest.mark.parametrize(
    "files",
    [
        {"src/main.c": C, "test/check.c": C},
        {"p/src/a/bot.c": C, "p/src/b/bot.c": C, "p/bot.toml": ""},
        {"bot.toml": "", "one/a.c": C, "two/b.c": C},
        {"engine/main.c": C, "tools/book.c": C, "Makefile": ""},
        {"bot.py": BOT, "sparring.py": OTHER},
        {"player/bot.py": BOT, "data/book.txt": ""},
    ],
)
def test_one_students_project_is_one_bot(files):
    for name, text in files.items():
        write(f"mine/{name}", text)
    assert ([one[0] for one in read(files)], warnings(files)) == (["class"], [])
    assert not is_download(Path("mine"))


@pytest.mark.parametrize(
    "files",
    [
        {"ala.py": BOT, "ben.py": BOT},
        {"bot.py": BOT, "ala/mine.py": OTHER, "ben/mine.py": OTHER},
        {"ala/bot.py": BOT, "ben/bot.rar": ""},
        {"1001-ala-bot.py": BOT, "1002-ben-report.pdf": ""},
    ],
)
def test_a_class_in_an_unknown_layout_is_not_one_bot_in_silence(files):
    (warning,) = warnings(files)
    assert warning.startswith("is taken as one bot, but may hold several students' work: ")
    assert warnings(files, "mine") == []


def test_a_member_knows_whether_it_is_executable():
    program = zipfile.ZipInfo("run")
    program.external_attr = 0o100755 << 16
    with open_download(Path(save_zip({program: "", "a.txt": ""})), "class.zip") as download:
        assert [one.executable for one in download.uploads[0].members] == [True, False]
