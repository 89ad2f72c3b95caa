"""`arena bot add` with a class's download, night after night."""

import json
from pathlib import Path

import pytest

from arena.players.intake.submissions import read_submissions
from arena.players.lookup import resolve
from arena.players.registry import read_registry
from arena.tournament.bots import class_intake
from downloads import BOT, OTHER, moodle, save_zip
from in_process import run
from running import files_in, write

pytestmark = pytest.mark.usefixtures("workspace")


@pytest.fixture
def all_start(monkeypatch):
    """Spares the processes where starting is not what is tested."""
    monkeypatch.setattr(class_intake, "find_failures", lambda *_: {})


def add(students, *flags, status=0):
    return run("bot", "add", save_zip(moodle(students)), *flags, status=status)


def source(name):
    entrant = resolve(name, Path())
    return entrant.bundle.files[entrant.player.entry].decode()


def test_a_class_is_added_and_a_broken_resubmission_loses_nothing():
    students = {
        "Ala Kot_1": {"my bot.py": "import helper\n" + BOT, "helper.py": ""},
        "Ben_2": {"bot.py": "import Helper\n" + BOT, "helper.py": ""},
        "Cem_3": {"bot.py": "open('data\\\\w.txt')\n" + BOT, "data/w.txt": ""},
    }
    done = add(students)
    assert "Added Ala Kot, version" in done.stdout and "1 added, 2 not added" in done.stdout
    assert "letter case matters: the file is helper.py, so import helper" in done.stderr
    assert 'a backslash in a path works only on Windows: write "data/w.txt"' in done.stderr
    assert [(one.student, one.id, bool(one.added)) for one in read_submissions(Path())] == [
        *(("Ala Kot", "1", True), ("Ben", "2", False), ("Cem", "3", False))
    ]
    done = add({"Ala Kot_1": {"bot.py": "def choose_move(:"}, "Ben_2": {"bot.py": BOT}})
    assert "SyntaxError" in done.stderr and "earlier version stays" in done.stderr
    assert (source("Ala Kot"), source("Ben")) == ("import helper\n" + BOT, BOT)
    rows = {row["name"]: row for row in json.loads(run("bot", "list", "--format", "json").stdout)}
    assert (rows["Cem"]["kind"], rows["Ben"]["problem"]) == ("not added", "")
    assert rows["Ala Kot"]["problem"].startswith("it cannot start: SyntaxError")


def test_adding_again_is_silent_on_what_has_not_changed(all_start):
    students = {
        "Ala_1": {"bot.py": BOT, "old.txt": ""},
        "Ben_2": {"a.py": OTHER},
        "Cem_3": {"a": ""},
    }
    add(students)
    before = files_in(".")
    done = add(students)
    assert done.output.startswith("3 submissions: 2 unchanged, 1 still not added.")
    assert len(done.output.splitlines()) == 1
    assert files_in(".") | {Path("class.zip"): b""} == before | {Path("class.zip"): b""}
    students["Ala_1"] = {"final.py": "# new\n" + BOT}
    students["Ben_2"]["report.pdf"] = "%PDF"
    done = add(students)
    assert done.output.startswith("Updated Ala, version") and "Ben" not in done.output
    assert resolve("Ala", Path()).player.files == ("final.py",)


def test_a_name_stays_with_its_student(all_start):
    write("arena.toml", '[bots.Cem]\npath = "mine.py"')
    write("submissions/Ala/notes.txt", "the teacher's")
    names = ["Ala_1", "Ben_2", "ben_3", "Cem_4", "random_5", "-a@b_6", "CON_7", "Ż" * 70 + "_8"]
    add({name: {"bot.py": f"# {name}\n{BOT}"} for name in names})
    add({"Ala Married_1": {"bot.py": BOT}, "Ala_9": {"bot.py": OTHER}})
    assert {name: bot.path.split("/")[-1] for name, bot in read_registry(Path()).items()} == {
        "Cem": "mine.py",
        "Ala": "Ala (2)",
        "a_b": "a_b",
        "CON": "_CON",
        "Ż" * 64: "Ż" * 50,
    } | {name: name for name in ("Ben (2)", "ben (3)", "Cem (4)", "random (5)", "Ala (9)")}
    assert (source("Ala"), source("Ala (9)")) == (BOT, OTHER)
    assert Path("submissions/Ala/notes.txt").exists()


def test_identical_code_and_borrowed_strength_are_flagged_once(all_start):
    students = {
        "Ala_1": {"bot.py": BOT},
        "Ben_2": {"x/Mine.py": BOT.replace("\n", "\r\n").encode("utf-16"), "x/README": "mine"},
        "Cem_3": {"bot.py": "from arena import search\n" + BOT},
    }
    lines = add(students).stdout.splitlines()
    assert lines[3:5] == [
        "Identical code, names and comments aside: Ala, Ben",
        "1 bot imports search: Cem",
    ]
    assert [one.flags for one in read_submissions(Path())] == [
        *(("same code as Ben",), ("same code as Ala",), ("imports search",))
    ]
    assert "Identical" not in add(students).stdout
    add(students | {"Ben_2": {"bot.py": OTHER}})
    assert read_submissions(Path())[0].flags == ()


def test_a_choice_of_entry_and_a_removal_hold_until_the_next_upload(all_start):
    students = {"Ala_1": {"a.py": BOT, "b.py": OTHER}, "Ben_2": {"bot.py": BOT}}
    assert "--entry Ala/FILE" in add(students).stderr
    add(students, "--entry", "Ala/b.py")
    run("bot", "remove", "Ben")
    assert "1 unchanged, 1 left out" in add(students).stdout
    assert (list(read_registry(Path())), source("Ala")) == (["Ala"], OTHER)
    done = add({"Ala_1": {"a.py": BOT + "#", "b.py": OTHER}, "Ben_2": {"bot.py": OTHER}})
    assert "2 files could be the bot" in done.stderr and "Added Ben" in done.stdout


def test_what_was_deleted_or_cut_short_is_added_again(all_start, monkeypatch):
    students = {"Ala_1": {"bot.py": BOT}}
    with monkeypatch.context() as patch:
        patch.setattr(class_intake, "register", lambda *_, **__: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            add(students)
    for loss in ("submissions/Ala/bot.py", "arena.toml", None):
        add(students)
        assert (list(read_registry(Path())), source("Ala")) == (["Ala"], BOT)
        if loss:
            Path(loss).unlink()


def test_one_bots_zip_fails_as_a_script_would(all_start):
    run("bot", "add", save_zip({"x/Bot.py": BOT}, "mine.zip"), "--option", "a=1")
    run("bot", "add", save_zip({"x/Bot.py": OTHER}, "mine.zip"))
    assert (source("mine"), resolve("mine", Path()).player.options) == (OTHER, {"a": "1"})
    done = run("bot", "add", save_zip({"a.txt": ""}, "empty.zip"), status=1)
    assert "empty: there is no Python script or notebook in a.txt" in done.stderr


def test_a_bad_download_changes_nothing():
    Path("cut.zip").write_bytes(b"PK\3\4")
    assert "cut.zip is no zip archive" in run("bot", "add", "cut.zip", status=1).stderr
    assert "no such file" in run("bot", "add", "gone.zip", status=2).stderr
    assert [path.name for path in Path().iterdir()] == ["cut.zip"]
    assert "none of the submissions" in add({"Ala_1": {"a.pdf": ""}}, status=1).stderr
    write("submissions/index.json", '{"format": 1, "submissions": [{"bot": 1}]}')
    assert "index.json is damaged" in add({"Ala_1": {"bot.py": BOT}}, status=1).stderr
