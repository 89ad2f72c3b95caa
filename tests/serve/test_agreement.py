"""The pages, the commands and the report say the same, with and without pseudonyms."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest

from arena.report.pseudonyms import Pseudonyms
from in_process import run
from running import games_of, write
from serving import links_of, served, tables_of, text_of

QUICK = ["--variant", "achi", "--seed", 1, "--workers", 1, "--no-report", "--name", "t"]
QUICK += ["--move-time", 30]
FOUR = ["random", "greedy", "random:copy=2", "greedy:copy=2"]
CARELESS = """
    import random
    from arena import search

    def choose_move(position):
        if random.random() < {error}:
            return random.choice(position.legal_moves())
        return search(position, depth=2, seed=0).move
"""


def keep_games(count):
    """As a kill would have left the log."""
    log = Path("results/t/games.pgn")
    log.write_text("[Event ".join(log.read_text().split("[Event ")[: count + 1]))


def states(workspace):
    """What the first page, the tournament's and the projector say of how far it has come."""
    with served(workspace) as site:
        pages = [site.get(path).text for path in ("/", "/results/t", "/results/t/watch/score")]
    return {
        text_of(re.search(r'<span class="site-progress">.*?\n</span>', page, re.S)[0])
        for page in pages
    }


@pytest.mark.parametrize(
    "words",
    [
        ["run", "random", "greedy", "--games", 200],
        ["run", *FOUR, "--pairing", "adaptive", "--rounds", 50],
        ["match", "random", "random:copy=2", "--sprt", 0, 1, "--games", 200],
    ],
    ids=["round robin", "league", "sequential test"],
)
def test_a_stopped_tournament_is_stopped_everywhere(workspace, words):
    run(*words, *QUICK, status=4 if "--sprt" in words else 0)
    assert states(workspace) == {"200 games"}
    keep_games(64)
    if (rounds := Path("results/t/rounds.jsonl")).exists():
        rounds.write_text("".join(rounds.read_text().splitlines(True)[:16]))
    assert states(workspace) == {"stopped 64 of 200 games"}
    assert "t is not finished: 64 of 200 games" in run("ratings", "t").stdout
    assert "64 of the 200 games planned" in run("verify", "t").stderr


def test_a_decided_test_is_finished_and_a_league_with_no_last_round_never_is(workspace):
    run("match", "greedy", "random", "--sprt", 0, 100, *QUICK)
    assert states(workspace) == {f"{len(games_of('t'))} games"}
    assert "not finished" not in run("ratings", "t").stdout
    Path("results/t").rename("old")
    run("run", *FOUR, "--pairing", "adaptive", "--rounds", 2, *QUICK)
    manifest = Path("results/t/tournament.json")
    manifest.write_text(manifest.read_text().replace('"rounds": 2', '"rounds": null'))
    assert states(workspace) == {"stopped 8 games"}


def test_the_projector_ranks_as_the_standings_do(workspace):
    bots = [f"perfect:error={error / 12:.2f}" for error in range(12)]
    run("run", *bots, "--pairing", "adaptive", "--rounds", 8, *QUICK)
    rated = json.loads(run("ratings", "t", "--format", "json").stdout)
    assert [row["score"] for row in rated] != sorted((row["score"] for row in rated), reverse=True)
    with served(workspace) as site:
        [standings, *_] = tables_of(site.get("/results/t"))
        for query in ("", "?first=96"):
            page = site.get(f"/results/t/watch/score{query}").text
            shown = re.findall(r'data-bot="(.*?)"><td>(\d+)</td><td>.*?</td><td>(.*?)<', page)
            assert shown == [(row["Bot"], row["#"], row["Rating"]) for row in standings]
        assert [bot for bot, _, _ in shown] == [row["bot"] for row in rated]
        early = site.get("/results/t/watch/score?first=4").text
        assert early.count("<tr data-bot") == 6  # of two pairs, and of the next game


def reversing_key(names):
    """Pseudonyms that sort the other way round. Returns the real names by them."""
    real = {f"Zed{chr(ord('Z') - at)}": name for at, name in enumerate(sorted(names))}
    write("key.csv", "bot,pseudonym\n" + "".join(f"{bot},{alias}\n" for alias, bot in real.items()))
    assert len(Pseudonyms("key.csv").of(names)) == len(names)
    return real


def words_of(markup, real):
    """The page's sentences and table rows under the real names, without its games' numbers."""
    markup = re.sub(r"Zed[A-Z]", lambda found: real[found[0]], markup)
    markup = re.sub(
        r"<(script|style|svg).*?</\1>|<table class=.games.*?</table>", "", markup, flags=re.S
    )
    parts = map(text_of, re.findall(r"<(?:p|li|tr|dd)\b.*?</(?:p|li|tr|dd)>", markup, re.S))
    # Bots are listed by the alphabet, and only real names can stand in a command.
    return sorted(
        sorted(re.findall(r"[^\s,]+(?<!\.)", part.partition("To tell")[0])) for part in parts
    )


@pytest.mark.parametrize("kind", ["match", "class"])
def test_no_figure_or_verdict_depends_on_pseudonyms(workspace, kind):
    names = ["ala", "ben"] if kind == "match" else ["ala", "ben", "cem", "dan", "eva"]
    for at, name in enumerate(names):
        write(f"{name}.py", CARELESS.format(error=(0.9, 0.1, 0.5, 0.3, 0.7)[at]))
    scripts, real = [f"{name}.py" for name in names], reversing_key(names)
    if kind == "match":
        run("match", *scripts, "--sprt", 0, 100, "--in-process", *QUICK, status=3)
    else:
        run("run", *scripts, "--games", 12, "--opening-turns", 2, "--in-process", *QUICK)
    aliases = {name: alias for alias, name in real.items()}

    def pages(**options):
        own = aliases if options else {}
        paths = ["", "/watch/score", *(f"/bot?name={own.get(name, name)}" for name in names)]
        with served(workspace, sources=["t"], titles=["t"], **options) as site:
            [url] = [link for link in links_of(site.get("/")) if link.startswith("/results/")]
            found = [site.get(url + path) for path in paths]
        assert {page.status_code for page in found} == {200}
        return [words_of(page.text, real) for page in found], links_of(found[0])

    (plain, _), (hidden, links) = pages(), pages(pseudonyms=Path("key.csv"))
    assert plain == hidden and len(plain[0]) > len(names)
    assert kind == "class" or any("No:" in words for words in hidden[0])

    run("report", "t", "--output", "plain")
    run("report", "t", "--output", "hidden", "--pseudonyms", "key.csv")
    reports = [Path(folder, "index.html").read_text() for folder in ("plain", "hidden")]
    plain, hidden = (
        words_of(re.sub(r' with pseudonyms|(id="repeat"|<footer).*', "", page, flags=re.S), real)
        for page in reports
    )
    assert plain == hidden and len(plain) > 20
    for sheet in Path("plain").glob("*.csv"):
        frames = [pd.read_csv(Path(folder, sheet.name)) for folder in ("plain", "hidden")]
        figures = [
            frame.select_dtypes("number").drop(columns="version", errors="ignore")
            for frame in frames
        ]
        figures = [frame.round(6).sort_values(list(frame), ignore_index=True) for frame in figures]
        pd.testing.assert_frame_equal(*figures, obj=sheet.name)

    ids = {link.rpartition("/")[2] for link in links if re.search(r"/games/\d+$", link)}
    assert ids and ids <= set(re.findall(r'"key":"(\d+)"', reports[1]))
