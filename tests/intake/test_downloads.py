"""Whose each file of a download is."""

from pathlib import Path

import pytest

from arena.players.intake.downloads import is_download, open_download
from downloads import BOT, save_zip, zipped
from mill_common.errors import ArenaError
from running import write

pytestmark = pytest.mark.usefixtures("workspace")


def owners(path, name=None):
    with open_download(Path(path), path, name) as download:
        return [
            (one.source, one.student, one.id, one.late, sorted(file.name for file in one.members))
            for one in download.uploads
        ]


@pytest.mark.parametrize(
    ("name", "student", "number", "file"),
    [
        ("Ala Kot_12_assignsubmission_file/bot.py", "Ala Kot", "12", "bot.py"),
        ("Ala Kot_12_assignsubmission_file_/src/bot.py", "Ala Kot", "12", "src/bot.py"),
        ("Ala Kot_12_assignsubmission_file_my_bot.py", "Ala Kot", "12", "my_bot.py"),
        ("Ala Kot_12_assignsubmission_file___init__.py", "Ala Kot", "12", "__init__.py"),
        ("Team 3_7_assignsubmission_file/bot.py", "Team 3", "7", "bot.py"),
        ("Default group_assignsubmission_file/bot.py", "Default group", "", "bot.py"),
        ("AI-Mills-9/Łuk O'Neil_1_assignsubmission_file/bot.py", "Łuk O'Neil", "1", "bot.py"),
        ("E\u0301va_1_assignsubmission_file\\bot.py", "\u00c9va", "1", "bot.py"),
    ],
)
def test_moodle_names_with_and_without_folders(name, student, number, file):
    assert owners(save_zip({name: BOT})) == [("moodle", student, number, False, [file])]


@pytest.mark.parametrize(
    ("name", "owner"),
    [
        ("kotala_12_34_bot.py", ("kotala", "12", False, ["bot.py"])),
        ("kotala_LATE_12_34_bot_1_2_x.py", ("kotala", "12", True, ["bot_1_2_x.py"])),
        ("team3_12_34_my bot.py", ("team3", "12", False, ["my bot.py"])),
        ("łukała_12_34_bot.py", ("łukała", "12", False, ["bot.py"])),
        ("anon_aB3x9_34_bot.py", ("anon_aB3x9", "aB3x9", False, ["bot.py"])),
        ("LATE_anon_12345_34_bot.py", ("anon_12345", "12345", True, ["bot.py"])),
        ("kotala_12_text.html", ("kotala", "12", False, ["bot.py"])),
        ("kotala_LATE_12_link.html", ("kotala", "12", True, [])),
    ],
)
def test_canvas_names(name, owner):
    assert owners(save_zip({name: BOT})) == [("canvas", *owner)]


def test_a_student_who_only_typed_a_text_is_still_listed():
    files = {"Ala_1_assignsubmission_onlinetext/onlinetext.html": "<p>sorry</p>"}
    assert owners(save_zip(files)) == [("moodle", "Ala", "1", False, [])]


def test_utf_8_names_are_read_though_the_zip_does_not_declare_them():
    name = "Łuk_1_assignsubmission_file/bot.py".encode()
    stand_in = "x" * len(name)
    Path("old.zip").write_bytes(zipped({stand_in: BOT}).replace(stand_in.encode(), name))
    assert owners("old.zip")[0][1] == "Łuk"


@pytest.mark.parametrize(
    ("files", "students"),
    [
        ({"bot.py": BOT, "w_1_2_a.npy": "", "w_1_3_b.npy": ""}, ["mine"]),
        ({"src/bot.py": BOT, "tests/test_bot.py": "from bot import choose_move"}, ["mine"]),
        ({"src/bot.py": BOT, "data.zip": zipped({"book.txt": ""})}, ["mine"]),
        ({"bot.py": BOT, "v1/bot.py": BOT, "v2/bot.py": BOT}, ["mine"]),
        (
            {"ala/bot.py": BOT, "ben/x.py": BOT, "cem/a.pdf": "", "run.py": ""},
            ["ala", "ben", "cem"],
        ),
        (
            {"all/ala.zip": zipped({"a.py": BOT}), "all/ben/b.py": BOT.encode("utf-16")},
            ["ala", "ben"],
        ),
    ],
)
def test_a_plain_zip_is_one_bot_unless_it_has_a_bot_in_each_folder(files, students):
    assert [student for _, student, *_ in owners(save_zip(files, "mine.zip"))] == students


def test_a_name_makes_a_plain_zip_one_bot_and_is_refused_for_a_class():
    assert owners(save_zip({"a/bot.py": BOT, "b/bot.py": BOT}), "both")[0][1] == "both"
    with pytest.raises(ArenaError, match="is a class's download"):
        owners(save_zip({"ala_1_2_bot.py": BOT}), "all")


def test_a_download_that_the_browser_has_unpacked_is_read_too():
    write("moodle/Ala_1_assignsubmission_file/Bot.py")
    write("canvas/ala_1_2_bot.py")
    write("mine/bot.py")
    write("lost/main.py")
    assert [is_download(Path(name)) for name in ("moodle", "canvas", "mine", "lost")] == [
        *(True, True, False, False)
    ]
    assert owners("moodle") == [("moodle", "Ala", "1", False, ["Bot.py"])]
