"""Runs each command in a Windows Python. `make test-windows` names this file."""

import re
import subprocess
import sys
import zipfile
from pathlib import Path
from textwrap import dedent
from urllib.request import ProxyHandler, build_opener

from arena import run_tournament
from arena.cli.commands.bot import bot_command as bot_commands
from arena.cli.main import cli
from in_process import run
from running import NAIVE, games_of, play, write

FAULTY = """
    def choose_move(position):
        print("about to divide")
        return 1 / 0
"""
QUICK = "--variant mlynek --seed 1 --move-time 60"
# Each line, and a part of what it must print. They run in order, in one workspace.
SESSION = {
    "bot new mine": "mine.py",
    "bot add mine.py": "mine",
    "bot add class.zip": "ada",
    "bot list": "żuk",
    "bot check mine --games 2 --move-time 60": "mine",
    "bot remove żuk": "żuk",
    "variants mlynek": "Młynek",
    "perft mlynek 3": "504",
    "solve mlynek": "draw",
    f"run mine ada perfect --games 4 --name t --no-report {QUICK}": "perfect",
    "resume t --games 6 --no-report": "6 games to play",
    "match greedy random --sprt 0 200 --variant morris --seed 1 --no-report": "Yes",
    "bot history mine": "mine@",
    f"tune tunable.py --games 4 --no-report {QUICK}": "Tuned in 4 games",
    "simulate mlynek --games 1000 --seed 1": "1,000",
    "ratings t": "perfect",
    "advantage t": "mlynek",
    "games t": "ada",
    "verify t": "18 games",
    "analyze t": "perfect",
    "report t": "index.html",
    "replay t 1": "mlynek",
    "replay t 1 --gif one.gif": "one.gif",
    "replay t 1 --html one.html": "one.html",
}
TESTED_APART = {"bot", "bot debug", "play", "serve"}


def test_no_command_is_left_out():
    names = [*cli.list_commands(None), *(f"bot {name}" for name in bot_commands.commands)]
    untested = [name for name in names if not any(line.startswith(name) for line in SESSION)]
    assert set(untested) <= TESTED_APART


def test_a_session_of_commands(workspace):
    write("tunable.py", dedent(NAIVE) + "import arena\nOPTIONS = {'a': arena.Option(1, 0, 2)}")
    with zipfile.ZipFile("class.zip", "w") as archive:
        for name in ("ada", "żuk"):
            archive.writestr(f"{name}/bot.py", dedent(NAIVE) + f"# {name}\n")
    for line, expected in SESSION.items():
        assert expected in run(*line.split()).output, line


def test_a_forfeit_is_debugged(arena):
    games = play(write("faulty.py", FAULTY), "random", name="t")
    done = arena("bot", "debug", "t", games[0].id, status=1)
    assert "ZeroDivisionError" in done.stdout + done.stderr
    assert re.search(r'faulty.py", line 3', done.stdout + done.stderr)
    assert "supervisor" not in done.stderr


def test_a_person_plays_a_script(workspace):
    words = ["play", write("naive.py"), "--variant", "mlynek", "--color", "white"]
    command = [sys.executable, "-P", "-m", "arena", *words, "--move-time", "60"]
    subprocess.run(command, input="b2\r\nresign\r\n".encode("utf-8-sig"), check=True)
    [saved] = Path("played").iterdir()
    assert games_of(saved)[0].moves[0] == "b2"


def test_the_pages_are_served(workspace):
    play("greedy", "random", name="t")
    command = [sys.executable, "-P", "-m", "arena", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://\S+", server.stdout.readline())[0].rstrip("/")
            fetch = build_opener(ProxyHandler({})).open
            home = fetch(address).read().decode()
            links = set(re.findall(r'(?:href|src)="(/[^"]*)"', home))
            pages = [fetch(address + link).read() for link in links]
            assert any(b"greedy" in page for page in pages) and all(pages)
        finally:
            server.kill()


def test_a_function_plays_from_python(workspace):
    def first(position):
        return position.legal_moves()[0]

    results = run_tournament([first, "random"], variants="mlynek", games=2, move_time=60)
    assert [game.comment for game in games_of(results.name)] == ["", ""]
