"""A student keeps one bot, whatever changes from one download to the next."""

import json
from pathlib import Path

import pandas as pd
import pytest

from arena.players.intake.submissions import read_submissions
from arena.players.registry import read_registry
from arena.report.feedback.marks import Student, per_person
from arena.tournament.bots import class_intake
from downloads import BOT, OTHER, blackboard, gradescope, moodle, save_zip
from in_process import run
from running import write

pytestmark = pytest.mark.usefixtures("workspace")
INDEX = Path("submissions/index.json")


@pytest.fixture(autouse=True)
def all_start(monkeypatch):
    monkeypatch.setattr(class_intake, "find_failures", lambda *_: {})


def add(files, status=0):
    """A list of names stands for a different bot under each."""
    if isinstance(files, list):
        files = {name: f"# {name.rpartition('_')[2]}\n{BOT}" for name in files}
    return run("bot", "add", save_zip(files), status=status)


def ids():
    found = {one.bot: one.id for one in read_submissions(Path())}
    assert found.keys() == read_registry(Path()).keys()
    return found


def stored_earlier(source, *students):
    """As the last release left them. Each student is a name and an id."""
    rows = [
        {"bot": name, "student": name, "source": source, "id": number, "folder": f"f{at}"}
        | {"digest": "d", "added": "d"}
        for at, (name, number) in enumerate(students)
    ]
    write(str(INDEX), json.dumps({"format": 1, "submissions": rows}))
    tables = (f'[bots."{row["bot"]}"]\npath = "submissions/{row["folder"]}"' for row in rows)
    write("arena.toml", "\n".join(tables))


def test_a_canvas_group_keeps_its_bot_when_its_members_change():
    add(["red_101_1_a.py", "blue_102_2_b.py"])
    done = add(["red_103_3_c.py", "blue_101_4_d.py"])
    assert ids() == {"red": "103", "blue": "101"}
    assert "red has the number 103 in place of 101" in done.stderr


def test_canvas_namesakes_stay_two_whether_in_one_download_or_in_two_sections():
    add(["kot_101_1_a.py", "roe_102_2_b.py"])
    add(["kot_103_3_c.py", "kot_101_1_a.py"])
    add(["roe_104_4_d.py", "zed_105_5_e.py"])
    assert ids() == {
        "kot": "101",
        "roe": "102",
        "kot (103)": "103",
        "roe (104)": "104",
        "zed": "105",
    }


def test_anonymous_bots_stay_with_their_students_once_names_are_revealed():
    add({"anon_aaaaa_1_bot.py": BOT, "anon_bbbbb_2_bot.py": BOT, "anon_ccccc_3_bot.py": OTHER})
    done = add({"ben_102_2_bot.py": BOT, "ala_101_1_bot.py": BOT, "cem_103_9_bot.py": OTHER})
    assert (ids(), done.stderr) == (
        {"anon_aaaaa": "101", "anon_bbbbb": "102", "anon_ccccc": "103"},
        "",
    )
    assert [one.student for one in read_submissions(Path())] == ["ala", "ben", "cem"]


def test_an_anonymous_bot_that_cannot_be_traced_is_named():
    add(["anon_aaaaa_1_a.py"])
    assert "arena bot remove anon_aaaaa" in add(["ala_101_2_b.py"]).stderr


def test_a_gradescope_group_keeps_its_bot_and_gives_marks_to_each_member():
    add(gradescope({1: [("Ala", "01")]}))
    add(gradescope({2: [("Ala", "01"), ("Ben", "02")]}))
    assert ids() == {"Ala": "01 & 02"}
    students = [Student(name="Ala", people=read_submissions(Path())[0].people)]
    marks = per_person(pd.DataFrame({"student": [""], "id": [""], "rank": [3]}), students)
    assert marks.to_numpy().tolist() == [["Ala", "01", 3], ["Ben", "02", 3]]


@pytest.mark.parametrize(
    ("source", "earlier", "files", "number"),
    [
        ("canvas", ("team", "1"), ["team_1_4101_9001_bot.py"], "4101"),
        ("zip", ("submission_1", ""), gradescope({1: [("Ala", "7")]}), "7"),
        ("zip", ("hw-ala", ""), ["hw-submissions/hw-ala/bot.py"], "ala"),
        ("zip", ("1-7 - A - May 1, 2026 905 PM", ""), ["1-7 - A - May 2, 2026 905 PM/a.py"], "1"),
        (
            "zip",
            ("Mill_bot_ak_attempt_2026-10-01-00-00-00_bot", ""),
            blackboard("ak", "Ala", "09-21-05-00", {"bot.py": BOT}),
            "ak",
        ),
    ],
)
def test_what_an_earlier_release_stored_keeps_its_bot(source, earlier, files, number):
    stored_earlier(source, earlier)
    assert add(files).stderr == ""
    assert ids() == {earlier[0]: number}


def test_a_name_that_was_read_in_the_wrong_code_page_keeps_its_bot():
    stored_earlier("zip", ("¥ucja", ""), ("ben", ""))
    add(["Łucja/a.py", "ben/b.py"])
    assert list(ids()) == ["ben", "¥ucja"]


def test_of_two_earlier_bots_for_one_student_the_older_is_named():
    old, new = (f"1-7 - Ala - May {day}, 2026 905 PM" for day in (1, 2))
    stored_earlier("zip", (old, ""), (new, ""))
    done = add([f"{old}/a.py", f"{new}/a.py"])
    assert ids() == {old: "", new: "1"}
    assert f"{old} matches no upload" in done.stderr


def test_a_damaged_index_can_be_deleted_and_the_class_keeps_its_bots():
    names = ("Ala_1", "Ben_2", "Ben_3", "Cem_4")
    students = {name: {"my.py": f"# {name}\n{BOT}", "w.txt": ""} for name in names}
    add(moodle(students))
    before, registry = ids(), Path("arena.toml").read_text()
    INDEX.write_text("{")
    assert "or delete it and give arena bot add" in add(moodle(students), status=1).stderr
    INDEX.unlink()
    students["Cem Married_4"] = students.pop("Cem_4")
    add(moodle(students))
    assert (ids(), Path("arena.toml").read_text()) == (before, registry)


def test_files_that_the_index_does_not_know_are_never_replaced():
    add(moodle({"Ala_1": {"bot.py": BOT}}))
    INDEX.unlink()
    add(moodle({"Ala_1": {"bot.py": OTHER}}))
    now = Path(read_registry(Path())["Ala"].path, "bot.py")
    assert (Path("submissions/Ala/bot.py").read_text(), now.read_text()) == (BOT, OTHER)
    assert ids() == {"Ala": "1"}
