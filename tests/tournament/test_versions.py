"""Earlier versions of a bot: by hash, from Git, in its history and in a report."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

import arena
from arena.players.lookup import resolve
from in_process import run
from running import files_in, write

pytestmark = pytest.mark.needs("git")

BOT = """
    import helper
    def choose_move(position, context):
        context.note(book=open("book.txt").read(), helper=helper.NAME)
        return context.rng.choice(helper.pick(position.legal_moves()))
"""
ANY = "NAME = 'any'\ndef pick(moves): return moves\n"
TAKER = "NAME = 'taker'\ndef pick(moves): return [m for m in moves if m.removed] or moves\n"
PLAY = {"variants": "six-mens-morris", "games": 20, "workers": 1, "in_process": True}


def git(*words):
    who = ["-c", "user.name=An Author", "-c", "user.email=author@example.org"]
    return subprocess.check_output(["git", *who, *words], text=True).strip()


def commit(subject):
    git("add", "-A")
    git("commit", "-qm", subject)
    return git("rev-parse", "HEAD")


def version(spec):
    return resolve(spec, Path()).player.version


@pytest.fixture
def author(workspace, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(workspace / "no-config"))
    git("init", "-q", "-b", "main")
    write("mybot.py", BOT)
    write("helper.py", ANY)
    Path("book.txt").write_text("old")
    Path("arena.toml").write_text('[bots.mybot]\npath = "mybot.py"\ninclude = ["book.txt"]\n')


def test_a_revision_plays_with_its_own_helpers_and_data_and_leaves_the_checkout_alone(author):
    Path(".gitattributes").write_text("book.txt export-ignore\n")
    first, _ = version("mybot"), commit("First")
    write("helper.py", TAKER)
    git("add", "helper.py")
    Path("book.txt").write_text("new")
    before = files_in(Path())
    game = arena.play_game("mybot@git:main", "mybot", "achi", seed=1, move_time=60)
    assert game.notes[:2] == [{"book": "old", "helper": "any"}, {"book": "new", "helper": "taker"}]
    assert files_in(Path()) == before
    assert version("mybot@git:HEAD") == first != version("mybot")
    for spec in ("mybot:a=1@git:main", "mybot@git:main:a=1", "MYBOT@git:main@{0}:a=1"):
        player = resolve(spec, Path()).player
        assert (player.name, player.version) == ("mybot:a=1", first)


def test_a_revision_is_found_where_its_own_registration_has_it(author):
    first, _ = version("mybot"), commit("First")
    Path("src").mkdir()
    git("mv", "mybot.py", "helper.py", "book.txt", "src")
    Path("src/more.txt").write_text("more")
    Path("arena.toml").write_text('[bots.mybot]\npath = "src/mybot.py"\ninclude = "src/more.txt"')
    old = resolve("mybot@git:main", Path())
    assert old.player.version == first
    assert old.warnings == ("mybot@git:main plays without more.txt, which that commit lacks",)


def test_a_workspace_may_lie_outside_the_bots_repository(author, workspace):
    first, _ = version("mybot.py"), commit("First")
    write("helper.py", TAKER)
    (elsewhere := workspace.parent / "elsewhere").mkdir()
    assert resolve(f"{workspace}/mybot.py@git:main", elsewhere).player.version == first


def test_a_revision_never_plays_todays_files_in_silence(author, workspace, monkeypatch):
    write("src/brain.py", ANY)
    write("borrower.py", BOT.replace("import helper", "import brain as helper"))
    monkeypatch.syspath_prepend(workspace / "src")
    Path("link.py").symlink_to("mybot.py")
    write("bot.js", "// old")
    with Path("arena.toml").open("a") as stream:
        stream.write(f'[bots.js]\ncommand = "cat {workspace}/bot.js"\n')
        stream.write('[bots.new]\ncommand = "cat new.js"\n')
    specs = ("link.py", "js", "borrower.py")
    before, _ = list(map(version, specs)), commit("First")
    Path("link.py").unlink()
    Path("link.py").symlink_to("borrower.py")
    write("bot.js", "// new")
    write("new.js", "// never committed")
    assert [version(f"{spec}@git:main") for spec in specs] == before
    with pytest.raises(arena.ArenaError, match=r"new\.js: no such file"):
        version("new@git:main")
    write("src/brain.py", TAKER)
    with pytest.raises(arena.ArenaError, match=r"brain\.py, which has changed since"):
        version("borrower.py@git:main")


def test_line_ends_that_git_would_convert_make_no_other_version(author):
    git("config", "core.autocrlf", "true")
    git("config", "core.safecrlf", "false")
    commit("First")
    assert version("mybot@git:main") == version("mybot")


def test_a_commit_that_the_checkout_lacks_is_not_called_older(author):
    commit("First")
    write("helper.py", TAKER)
    commit("Second")
    flags = ["--variant", "achi", "--games", 2, "--no-report", "--in-process", "--workers", 1]
    assert "the older mybot@git:main~1" in run("match", "mybot", "mybot@git:main~1", *flags).stdout
    git("checkout", "-q", "main~1")
    said = run("match", "mybot", "mybot@git:main", *flags).stdout
    assert "The records do not say which version is newer" in said


def test_a_revision_that_cannot_be_had_says_why(author):
    def refusal(spec):
        return run("match", spec, "random", status=2).stderr

    commit("First")
    git("update-ref", "refs/remotes/origin/trunk", "HEAD")
    write("later.py", BOT)
    assert 'has no revision "trunk"; did you mean "origin/trunk"?' in refusal("mybot@git:trunk")
    assert 'has no revision "--all"' in refusal("mybot@git:--all")
    assert ", later.py: no such file or folder" in refusal("later.py@git:main")
    assert "greedy is a built-in bot" in refusal("greedy@git:main")
    assert "a commit is mybot@git:abcdef1" in refusal("mybot@abcdef1")
    shutil.rmtree(".git")
    assert "not a git repository" in refusal("mybot@git:main")


def test_a_tournament_named_git_keeps_its_meaning(author):
    first = version("mybot")
    arena.match("mybot", "random", name="git", seed=1, **PLAY)
    write("helper.py", TAKER)
    assert version("mybot@git:a=1") == version("mybot@git") == first


def test_the_history_has_every_version_with_its_commit_and_one_scale(author):
    versions = [version("mybot")]
    arena.match("mybot", "random", name="v1", seed=1, **PLAY)
    commits = [commit("Play <b>at</b> random")]  # only after it has played, results and all
    write("helper.py", TAKER)
    versions.append(version("mybot"))
    arena.match("mybot", "mybot@v1", name="v2", seed=2, **PLAY)
    write("README", "words")
    commits.append(commit("Take pieces"))
    write("README", "other words")
    commit("Say more")
    write("helper.py", TAKER + "# never committed")
    versions.append(version("mybot"))
    arena.match("mybot", "greedy", name="apart", seed=3, **PLAY)

    done = run("bot", "history", "MyBot", "--anchor", "random=10", "--format", "json")
    rows = json.loads(done.stdout)
    assert [row["bot"] for row in rows] == [f"mybot@{one[:7]}" for one in versions]
    assert [row["commit"] for row in rows] == [*commits, None]
    assert [row["subject"] for row in rows] == ["Play <b>at</b> random", "Take pieces", None]
    assert [row["tournaments"] for row in rows] == [["v1", "v2"], ["v2"], ["apart"]]
    assert [(row["games"], row["current"]) for row in rows] == [(40, 0), (20, 0), (20, 1)]
    assert [row["first_seen"] for row in rows] == sorted({row["first_seen"] for row in rows})
    rated = arena.load(["v1", "v2", "apart"]).ratings(overall=True, anchor="random=10")
    mu = dict(zip(rated["version"], rated["mu"], strict=True))
    assert [row["mu"] for row in rows] == [*map(pytest.approx, map(mu.get, versions[:2])), None]
    assert f"No games connect {rows[2]['bot']} with {rows[1]['bot']}" in done.stderr
    assert [version(row["bot"]) for row in rows] == versions
    assert version(f"mybot.py@{versions[0][:7]}") == versions[0]
    assert list(arena.bot_history("mybot.py")["version"]) == versions

    write("helper.py", ANY + "# changed again")
    Path("results/v2/tournament.json").write_text("{")
    done = run("bot", "history", "mybot")
    assert "Warning: left out: results/v2/tournament.json is damaged" in done.stderr
    assert "As it is now, mybot has not played." in done.stdout


def test_a_bot_with_no_games_has_no_history(author):
    assert "mybot has finished no game" in run("bot", "history", "mybot", status=2).stderr
    assert 'did you mean "mybot"?' in run("bot", "history", "mybto", status=2).stderr


def test_every_name_that_a_table_prints_can_be_typed_back(author):
    def first_move(position):
        return position.legal_moves()[0]

    write("loose.py", "def choose_move(position): return position.legal_moves()[-1]")
    commit("First")
    write("helper.py", TAKER)
    arena.match("mybot:a=1,b=2", "greedy", name="v1", seed=1, **PLAY)
    write("helper.py", TAKER + "# later")
    bots = ["mybot", "mybot:a=1,b=2", "mybot@v1", "mybot:c=3@git:main", "loose.py", "random"]
    arena.run_tournament([*bots, first_move], name="v2", seed=2, **PLAY | {"games": 2})
    arena.match("mybot", "mybot:a=1,b=2@v1", name="v3", seed=3, **PLAY | {"games": 2})
    tables = [arena.load(names).ratings() for names in ("v2", ["v1", "v2", "v3"])]
    shutil.rmtree("results/v1")  # v2 has that version too
    names = {bot: digest for rows in tables for bot, digest in rows[["bot", "version"]].to_numpy()}
    assert {"mybot:a=1,b=2@v1", "mybot:c=3@git:main", "loose"} < names.keys()
    unnamed = names.pop("first_move")
    assert {bot: version(bot) for bot in names} == names
    assert "first_move@v2 is the code that played" in run("run", "first_move", status=2).stderr
    assert version("first_move@v2") == unnamed
    assert len(arena.load("v2").games(bot="MyBot@git:main:c=3")) == 12


def test_a_version_that_joins_later_is_first_seen_then(author):
    arena.run_tournament(["mybot", "random"], name="t", seed=1, **PLAY)
    created = json.loads(Path("results/t/tournament.json").read_text())["created"]
    write("helper.py", TAKER)
    arena.resume("t", drop="mybot", add="mybot", workers=1)
    first, second = arena.bot_history("mybot")["first_seen"]
    assert created == first < second


def test_a_report_over_several_versions_draws_them_in_order(author):
    versions = []
    for number, helper in enumerate([TAKER, ANY, TAKER + "# again"], 1):
        write("helper.py", helper)
        versions.append(version("mybot"))
        arena.match("mybot", "random", name=f"v{number}", seed=number, **PLAY)
    page = arena.load(["v3", "v1", "v2"]).report("all").read_text(encoding="utf-8")
    chart = page.partition("mybot: rating against version")[2].partition("</svg>")[0]
    places = [chart.index(f">{one[:7]}<") for one in versions]
    assert places == sorted(places)
    sheet = Path("all/ratings-by-version.csv").read_text().splitlines()[1:]
    assert [line.split(",")[1] for line in sheet] == versions
