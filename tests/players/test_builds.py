"""Programs that are built from their sources, and the `bot.toml` that says how."""

import json
from pathlib import Path

import pytest

import arena
from arena.players.lookup import resolve
from arena.players.process import building
from arena.players.standalone import open_bot
from in_process import run
from mill_engine.catalog import get_variant
from running import play, write

CHECK = ["--variant", "achi", "--games", 2, "--move-time", 60, "--workers", 1]
PLAYER = """
    #!/bin/sh
    while read word first rest; do
        case $word in
            newgame) echo ready ;;
            legal) move=$first ;;
            go) echo "move $first $move" ;;
        esac
    done
"""


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MILL_ARENA_CACHE", str(tmp_path / "cache"))


def project(name, script):
    write(f"{name}/player.sh", PLAYER)
    write(f"{name}/build.sh", f"#!/bin/sh\n{script}\ncp player.sh bot && chmod +x bot")
    write(f"{name}/bot.toml", 'build = "./build.sh"\ncommand = "./bot"')
    return name


@pytest.mark.needs("node", "cc", "javac", "bwrap")
def test_each_languages_starter_builds_and_plays_in_the_sandbox(workspace):
    for language in ("js", "c", "java"):
        assert (
            f"arena bot add {language}"
            in run("bot", "new", language, "--language", language).stdout
        )
    done = run("bot", "check", "js", "c", "java", "--sandbox", *CHECK)
    assert "All 3 bots played without a fault." in done.stdout
    assert sorted(path.name for path in Path("java").iterdir()) == ["Bot.java", "bot.toml"]


def test_a_version_is_built_once_and_its_snapshot_holds_only_the_sources(workspace):
    project("mine", f"echo built >> {workspace}/builds")
    version = resolve("mine", workspace).player.version
    run("bot", "list")
    run("run", "mine", "random", "--dry-run")
    assert not Path("builds").exists()
    run("bot", "add", "mine")
    assert {game.comment for game in play("mine", "random", name="t", workers=2, games=8)} == {""}
    arena.resume("t", games=10, workers=1)
    assert Path("builds").read_text() == "built\n"
    manifest = json.loads(Path("results/t/tournament.json").read_text())
    assert manifest["format"] == 3
    assert manifest["players"][0]["files"] == ["bot.toml", "build.sh", "player.sh"]
    for name in ("bot", "main.o", "Bot.class"):  # as the author's own build leaves them
        Path("mine", name).write_bytes(b"\x7fELF\0")
    assert resolve("mine", workspace).player.version == version
    write("mine/notes.txt", "a new version")
    run("bot", "add", "mine", "--replace")
    assert Path("builds").read_text() == "built\n" * 2


@pytest.mark.needs("cc")
def test_a_build_that_fails_shows_its_first_error(workspace):
    write(
        "mine/main.c", "int main(void) {\n" + "".join(f"  wrong{at};\n" for at in range(30)) + "}"
    )
    said = run(
        "bot",
        "add",
        "mine",
        "--command",
        "./a.out",
        "--build",
        "sh -c 'echo cc -Werror; seq 20; cc main.c'",
        status=1,
    ).stderr
    assert said.startswith("Error: mine cannot start: its build failed: main.c:2:")
    assert "wrong29" not in said


def test_a_build_keeps_its_folders_and_must_make_the_program(workspace):
    project("mine", "touch obj/bot.o || exit 1; exit")
    write("mine/obj/bot.o", "")
    said = run("bot", "add", "mine", status=1).stderr
    assert "its build failed: it made bot.o, but the command is ./bot" in said


def test_a_build_has_a_time_limit(workspace, monkeypatch):
    monkeypatch.setattr(building, "BUILD_SECONDS", 0.2)
    with (
        pytest.raises(arena.ArenaError, match=r"its build failed: it did not finish within 0\.2 s"),
        open_bot(project("slow", "sleep 600"), get_variant("achi")) as bot,
    ):
        bot.choose(arena.Position.start("achi"))


@pytest.mark.needs("bwrap")
def test_a_sandboxed_build_sees_and_leaves_nothing_outside_its_folder(workspace):
    secret = write(workspace / "secret.txt", "the marks")
    steps = f"cat {secret} > copy.txt; touch {workspace}/left; ln -s {secret} link.txt"
    run("bot", "add", project("nosy", steps), "--sandbox")
    built = building.build_folder(resolve("nosy", workspace).player)
    assert {path.name: path.stat().st_size > 0 for path in built.iterdir()} == {
        "bot": True,
        "copy.txt": False,
    }
    assert not Path("left").exists()


def test_a_command_that_was_copied_from_a_web_page_has_its_words(workspace):
    Path(write("mine/bot.toml")).write_text("command = “cat\u00a0-u”", encoding="utf-16")
    assert resolve("mine", workspace).player.command == ("cat", "-u")


def test_a_bot_toml_brings_no_file_from_outside_its_folder(workspace):
    secret = write(workspace / "secret.txt", "the marks")
    write("nosy/bot.toml", f'command = "cat {secret} ../secret.txt"')
    assert resolve("nosy", workspace).player.files == ("bot.toml",)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('command = "../rival/bot"', '"../rival/bot" lies outside the bot\'s folder'),
        ('command = "/bin/cat"', '"/bin/cat" lies outside'),
        ("", 'it needs a "command"'),
        ('build = "make"', 'it needs a "command"'),
        ('comand = "cat"', 'unknown key "comand"; did you mean "command"?'),
        ('command = "./bot"\nbuild = "make && strip bot"', 'so "&&" means nothing'),
        ('command = ["cat"]', '"command" in it must be text in quotes'),
    ],
)
def test_a_wrong_bot_toml_says_what_is_wrong(workspace, text, cause):
    write("mine/bot.toml", text)
    said = run("bot", "check", "mine", status=2).stderr
    assert said.startswith("Error: bot.toml: ") and cause in said


@pytest.mark.parametrize("text", ["depth = 3", "not [ toml", 'command = "train"\ndepth = 3'])
def test_a_scripts_own_bot_toml_is_only_its_data(workspace, text):
    write("mine/bot.py")
    write("mine/bot.toml", text)
    assert resolve("mine", workspace).player.kind == "script"
