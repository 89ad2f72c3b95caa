"""A class that writes in several languages, a contest's file, and checking what is handed in."""

import json
import zipfile
from pathlib import Path
from textwrap import dedent

import pytest

import arena
from arena.players.intake.archives import Unpacker
from arena.players.intake.arrange import arrange
from arena.players.intake.downloads import is_download, open_download
from arena.players.intake.programs import Program
from arena.players.intake.submissions import Submission
from arena.players.registry import read_registry
from arena.players.starters import STARTERS
from in_process import run
from running import NAIVE, write

JS, C, JAVA = (STARTERS[language].source().decode() for language in ("js", "c", "java"))
PYTHON = dedent(NAIVE)
QUICK = ["--games", 2, "--workers", 1]


def archive(name, files):
    with zipfile.ZipFile(name, "w") as out:
        for path, text in files.items():
            out.writestr(path, text)
    return name


def notebook(code):
    return json.dumps({"cells": [{"cell_type": "code", "source": code}]})


@pytest.mark.needs("node", "cc", "javac", "make", "bwrap")
def test_a_class_in_five_languages_plays_its_first_night(workspace):
    own = {"build": "make", "command": "./engine"}
    uploads = {
        "Ala_1": {"bot.py": STARTERS["python"].source()},
        "Ben_2": {"Assignment 3.ipynb": notebook(PYTHON)},
        "Cem_3": {"my bot.js": JS + "// mine"},
        "Dan_4": {
            "src/pl/Main.java": f"\ufeffpackage pl;\n{JAVA}".replace("class Bot", "class Main")
        },
        "Eve_5": {
            "hw/Bot.toml": "".join(f'{key} = "{text}"\n' for key, text in own.items()),
            "hw/Makefile": "engine: src/main.c\n\tcc -o engine src/main.c\n",
            "hw/src/main.c": C + "// mine",
            "hw/engine": b"\xcf\xfa\xed\xfe\0built on a Mac",
        },
        "Fay_6": {"bot.c": C.replace("return 0;", "return undeclared;")},
    }
    files = {
        f"{who}_assignsubmission_file/{name}": text
        for who, own in uploads.items()
        for name, text in own.items()
    }
    done = run("bot", "add", archive("moodle.zip", files), "--sandbox")
    assert "6 submissions: 5 added, 1 not added." in done.stdout
    assert "The starter, unchanged: Ala\n" in done.stdout
    assert """Cem: it has no bot.toml, so gets: command = "node './my bot.js'\"""" in done.stderr
    night = arena.run_tournament(
        list(read_registry(workspace)),
        variants="achi",
        pairing="adaptive",
        rounds=2,
        seed=1,
        move_time=60,
        sandbox=True,
    )
    assert len(night.ratings()) == 5 and night.games(termination="forfeit").empty
    night.report("report", feedback="feedback")
    page = Path("feedback/Fay.html").read_text(encoding="utf-8")
    assert "its build failed" in page and "undeclared" in page
    assert "Note that it has no bot.toml, so gets: build" in page


MAIN = "int main(void) {}"
JAVA_MAIN = "package pl.edu; class Bot { public static void main(String[] all) {} }"


@pytest.mark.parametrize(
    ("files", "given", "runs_by"),
    [
        ({"bot.c": MAIN, "test.c": MAIN, "u.c": ""}, None, "cc -O2 -o bot ./bot.c ./u.c -lm"),
        ({"p/src/a.cpp": MAIN, "p/inc/a.h": ""}, None, "c++ -O2 -o bot -I./inc/ ./src/a.cpp"),
        ({"java/pl/edu/Bot.java": JAVA_MAIN}, None, "-d . pl/edu/*.java"),
        ({"Bot.java": JAVA_MAIN}, None, "-cp . pl.edu.Bot"),
        ({"bot.py": STARTERS["python"].source(), "bot.js": JS}, None, "node ./bot.js"),
        ({"bot (1).toml.txt": "command = 'own'", "bot.js": JS}, Program(("cat", "bot.js")), "own"),
        ({"bot.py": PYTHON, "Makefile": ""}, Program(("./bot",), ("make",)), "bot.py"),
        ({"bot.py": PYTHON, "viewer/bot.js": ""}, Program(("node", "bot.js")), "bot.py"),
    ],
)
def test_an_upload_runs_as_its_author_meant(workspace, files, given, runs_by):
    nobody, unpacker = Submission(bot="", student="", source=""), Unpacker(workspace / "unpacked")
    path = Path(archive("hw.zip", files))
    with open_download(path, "hw.zip", "hw") as download, unpacker.one_submission():
        found = arrange(download.uploads[0], unpacker, (), nobody, given)
        assert runs_by in (found.entry or found.bundle.files["bot.toml"].decode())
    assert found.program is None


@pytest.mark.parametrize(
    ("command", "is_class"),
    [
        ("java -cp ala Bot", False),
        ("python -m ala", False),
        ("java Gui", False),
        ("java Bot", True),
    ],
)
def test_a_folder_with_a_command_is_one_program_unless_it_plainly_is_a_class(
    workspace, command, is_class
):
    for name in ("ala/Bot.java", "ben/Bot.java", "ben/Gui.java"):
        write(f"project/{name}", JAVA_MAIN)
    assert is_download(Path("project"), Program(tuple(command.split()))) is is_class


@pytest.mark.needs("node")
def test_a_command_applies_to_each_submission_and_holds_on_later_nights(workspace):
    files = {"ala/play.txt": JS, "ben/deep/er/play.txt": JS + "// b", "cem/bot.py": PYTHON}
    run("bot", "add", archive("class.zip", files), "--command", "node play.txt")
    kinds = arena.list_bots().set_index("name")["kind"]
    assert list(kinds[["ala", "ben", "cem"]]) == ["line", "line", "script"]
    archive("class.zip", files | {"ala/play.txt": JS + "// later", "dan/bot.py": PYTHON + "x = 1"})
    assert "1 added, 1 updated, 2 unchanged" in run("bot", "add", "class.zip").stdout
    assert read_registry(workspace)["ala"].command == ("node", "play.txt")
    said = run("bot", "add", "class.zip", "--command", "node --no-warnings play.txt").stdout
    assert "2 updated, 2 unchanged" in said


@pytest.mark.needs("node")
def test_a_program_that_is_not_known_gets_a_way_on_and_can_be_added_by_hand(workspace):
    files = {
        "Ala_1_assignsubmission_file/play.txt": JS,
        "Ben_2_assignsubmission_file/bot.py": PYTHON,
    }
    said = run("bot", "add", archive("class.zip", files)).stderr
    assert (
        "needs a bot.toml that names its command" in said and "or the teacher's --command" in said
    )
    [folder] = Path("submissions/not-added").iterdir()
    run("bot", "add", folder, "--name", "Ala", "--command", "node play.txt")
    assert set(arena.list_bots()["problem"]) == {""}
    assert "2 submissions: 2 unchanged." in run("bot", "add", "class.zip").stdout


def test_a_zip_that_a_command_names_is_still_that_programs_file(workspace):
    reply = (
        "import sys\nfor line in sys.stdin:\n  if line == 'newgame\\n': print('ready', flush=True)"
    )
    archive("app.zip", {"__main__.py": reply})
    run("bot", "add", "app.zip", "--command", "python3 app.zip")
    assert not Path("submissions").exists()


@pytest.fixture
def contest(workspace):
    board = 'lines = ["a1 b1 c1", "a2 b2 c2", "a1 a2", "b1 b2", "c1 c2"]'
    write("handout/short.toml", f'{board}\nmill = "none"\npieces = 2')
    rules = """
        Variant = "short.toml"
        move-time = 30
        memory = 512
        forbidden = ["socket", "arena.search"]
    """
    return write("handout/contest.toml", rules)


def test_a_student_checks_the_very_file_under_the_contests_rules(contest):
    archive("hw.zip", {"project/bot.py": PYTHON, "report.pdf": ""})
    Path("Assignment 3.ipynb").write_text(notebook("%time import socket\n" + PYTHON))
    done = run("bot", "check", "hw.zip", "--contest", contest, *QUICK)
    assert "hw played 2 games without a fault." in done.stdout
    assert "short " in done.stdout and " of 30 s" in done.stdout
    said = run("bot", "check", "Assignment 3.ipynb", "--contest", contest, status=1).stderr
    assert "Assignment 3.py imports socket, which the contest forbids" in said
    assert sorted(path.name for path in Path().iterdir()) == [
        "Assignment 3.ipynb",
        "handout",
        "hw.zip",
    ]


def test_a_league_keeps_the_contests_rules_for_later_nights(contest):
    hidden = "from mill_engine.search.api import search as think\n"
    arena.add_bots([write("ala.py"), write("ben.py", "import socketserver\n" + PYTHON)])
    rules = {"contest": contest, "pairing": "adaptive", "rounds": 1, "workers": 1}
    arena.run_tournament(["ala", "ben"], name="t", memory=600, **rules)
    stored = json.loads(Path("results/t/tournament.json").read_text())
    assert [variant["name"] for variant in stored["variants"]] == ["short"]
    assert (stored["settings"]["move_time"], stored["settings"]["memory_mb"]) == (30, 600)
    arena.add_bots(write("cem.py", hidden + PYTHON))
    said = run("resume", "t", "--sync", "--no-report").stderr
    assert (
        "cem is left out, as it cannot start: cem.py imports mill_engine.search.api.search" in said
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("move_tim = 1", 'no key named "move_tim"; did you mean "move_time"?'),
        ("memory = 1", "memory must be a whole number from 32"),
        ('forbidden = ["num py!"]', '"forbidden" takes names such as numpy'),
        ("", "it has no rules"),
    ],
)
def test_a_wrong_contest_file_says_what_is_wrong(workspace, text, cause):
    said = run("run", "--contest", write("contest.toml", text), "--dry-run", status=2).stderr
    assert said.startswith(f"Error: contest.toml: {cause}")
