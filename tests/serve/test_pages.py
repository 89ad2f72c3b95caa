"""The pages for reading, from a real server on loopback."""

import shutil
import signal
import socket
import subprocess
import sys
from dataclasses import replace

import httpx
import pytest

from arena.records.log.writer import open_log
from arena.records.manifest import Settings
from arena.records.pgn_writer import format_game
from arena.serve import library as source
from in_process import run
from logged import logged_game, write_tournament
from serving import data_of, links_of, served, tables_of, text_of


def won(games, bot):
    return [g for g in games if (bot, g.result) in ((g.white, "1-0"), (g.black, "0-1"))]


def lost(games, bot):
    return [g for g in games if (bot, g.result) in ((g.white, "0-1"), (g.black, "1-0"))]


def of(games, *bots):
    return [game for game in games if {game.white, game.black}.issuperset(bots)]


def listed(site, query):
    tables = tables_of(site.get(f"/results/spring/games?{query}"))
    return [int(row["Game"]) for table in tables for row in table]


@pytest.mark.parametrize(("typed", "variant"), [("", None), ("Młynek", "mlynek")])
def test_the_standings_have_each_bots_results(site, spring_games, typed, variant):
    games = [game for game in spring_games if variant in (None, game.variant.name)]
    standings, latest = tables_of(site.get("/results/spring", params={"variant": typed}))
    assert {row["Bot"]: (row["Games"], row["Wins"], row["Losses"]) for row in standings} == {
        bot: tuple(str(len(some(games, bot))) for some in (of, won, lost))
        for bot in ("alpha", "beta", "gamma")
    }
    assert latest[0]["Game"] == str(games[-1].id)


def test_a_bots_page_has_its_opponents_and_its_forfeits(site, spring_games):
    ratings, forfeits, opponents, _ = tables_of(site.get("/results/spring/bot?name=beta"))
    assert [row["Variant"] for row in ratings] == ["All variants", "Młynek", "Nine Men's Morris"]
    assert forfeits == [{"Cause": "crash", "Games": "1", "The first": spring_games[6].comment}]
    assert {row["Against"]: int(row["Wins"]) for row in opponents} == {
        other: len(won(of(spring_games, other), "beta")) for other in ("alpha", "gamma")
    }
    assert len(tables_of(site.get("/results/spring/bot?name=alpha"))) == 3


def test_games_are_filtered_and_paged(site, spring_games):
    games = spring_games
    for query, wanted in {
        "": games[:50],
        "page=3": games[100:],
        "page=99": games[100:],
        "bot=beta&page=2": of(games, "beta")[50:],
        "bot=beta&against=gamma": of(games, "beta", "gamma"),
        "bot=beta&against=gamma&result=loss": lost(of(games, "gamma"), "beta"),
        "variant=9mm": games[108:],
        "variant=9mm&result=white": [game for game in games[108:] if game.result == "1-0"],
        "ending=forfeit": [games[6]],
        "bot=gamma&ending=crash": [],
    }.items():
        assert listed(site, query) == [game.id for game in wanted], query


def test_a_game_has_its_output_and_leads_to_its_neighbours_in_the_list(site, spring_games):
    page = site.get("/results/spring/games/7?bot=alpha&against=beta")
    data = data_of(page)
    assert data["games"][0]["moves"].split() == list(spring_games[6].moves)
    assert data["games"][0]["notes"] == {"1": "White noted: plan alpha's secret"}
    assert data["printed"] == {"2": "thinking hard", "4": "Traceback of beta.py"}
    neighbours = {f"/results/spring/games/{id}?bot=alpha&against=beta" for id in (2, 8)}
    assert neighbours <= set(links_of(page))


def test_the_search_reviews_a_game_that_the_tables_do_not_cover(site):
    solved, unsolved = (site.get(f"/results/spring/games/{number}") for number in (1, 120))
    assert "Review with the search" not in solved.text
    [link] = [link for link in links_of(unsolved) if "estimate" in link]
    assert [graph["kind"] for graph in data_of(site.get(link))["games"][0]["graphs"]] == [
        "estimate"
    ]


def test_every_link_of_every_kind_of_page_leads_somewhere(site):
    starts = ["/", "/play", "/explore", "/results/spring/bot?name=beta", "/results/spring/watch"]
    starts += ["/results/spring/games/120", "/results/spring/games/7/explore"]
    links = {link for start in starts for link in links_of(site.get(start))}
    assert len(links) > 40
    assert [link for link in links if site.get(link).status_code != 200] == []


@pytest.mark.parametrize(
    ("address", "status", "words"),
    [
        ("/results/autumn", 404, 'There is no tournament named "autumn" here.'),
        (
            "/results/spring/bot?name=betta",
            404,
            'no bot named "betta" in "spring"; did you mean "beta"?',
        ),
        ("/results/spring/games/121", 404, "spring has no game 121."),
        ("/results/spring/games/x", 400, 'game is a whole number, not "x"'),
        ("/results/spring/games?page=-1", 400, 'page is a whole number, not "-1"'),
        ("/results/spring/games?result=win", 400, "choose a bot, to say who won"),
        ("/results/spring/games?variant=achi", 400, 'no game here is of "achi"'),
        ("/results/spring/games?ending=boredom", 400, 'no termination named "boredom"'),
        ("/results/spring/games/7/explore/line?turn=4", 400, "has 3 turns, and no turn 4"),
        ("/explore/moves?line=d2+d2", 400, "d2 is"),
        ("/play/unknown", 404, "This game is no longer open."),
    ],
)
def test_a_wrong_address_is_explained(site, address, status, words):
    response = site.get(address, headers={"Accept": "text/html"})
    assert response.status_code == status
    assert words.lower() in text_of(response.text).lower()


def test_names_stay_text_and_lead_to_their_pages(tmp_path):
    odd = '<img src=x onerror=alert(1)>"&a=b/#'
    games = [logged_game(number, "mlynek", (odd, "Żaneta")) for number in (1, 2)]
    write_tournament(tmp_path / "results" / "a b&c#%", games)
    with served(tmp_path) as site:
        [url] = [link for link in links_of(site.get("/")) if link.startswith("/results")]
        pages = [site.get(link) for link in {*links_of(site.get(url)), f"{url}/watch/score"}]
        assert {page.status_code for page in pages} == {200}
        assert not any("<img src=x" in page.text for page in pages)
        assert sum(f"{odd} in a b&c#%" in text_of(page.text) for page in pages) == 1


def test_a_running_tournament_is_counted_at_once_and_rated_in_its_share_of_time(
    tmp_path, monkeypatch
):
    games = [logged_game(number, "mlynek") for number in range(1, 11)]
    folder = tmp_path / "results" / "live"
    monkeypatch.setattr(source, "LOOK_SECONDS", 0)
    monkeypatch.setattr(source, "PATIENCE", 100)
    monkeypatch.setattr(source, "SAVED_UP", -1e9)  # no time to spare for loading
    with served(tmp_path) as site:
        assert "no tournament here yet" in site.get("/").text
        manifest = write_tournament(folder, games)
        (folder / "games.pgn").write_bytes("".join(map(format_game, games[:4])).encode())
        assert "stopped 4 of 10 games" in text_of(site.get("/").text)
        with open_log(folder, manifest) as log:
            first = site.get("/results/live")
            assert "running 4 of 10 games" in text_of(first.text)
            known = {"If-None-Match": first.headers["ETag"]}
            assert site.get("/results/live", headers=known).status_code == 304
            rest = "".join(map(format_game, games[4:])).encode()
            log.append(rest[:-20])
            page = site.get("/results/live", headers=known)
            assert "running 9 of 10 games" in text_of(page.text)
            assert "The ratings rest on the first 4 games" in page.text
            assert {row["Bot"]: int(row["Wins"]) for row in tables_of(page)[0]} == {
                bot: len(won(games[:9], bot)) for bot in ("alpha", "beta")
            }
            log.append(rest[-20:])
        page = site.get("/results/live")
        assert "live 10 games" in text_of(page.text)
        assert "ratings rest" not in page.text
        assert len(tables_of(site.get("/results/live/games"))[0]) == 10


def test_a_tournament_that_is_empty_replaced_damaged_or_deleted_spoils_no_other_page(tmp_path):
    folder = tmp_path / "results" / "one"
    write_tournament(folder, [], variants=["achi"])
    with served(tmp_path) as site:
        assert "No game has been finished yet." in site.get("/results/one").text
        assert "It has finished no game yet." in site.get("/results/one/bot?name=beta").text
        assert "0 games" in site.get("/results/one/games?bot=beta").text
        assert site.get("/results/one/watch/game").json()["data"] is None
        games = [replace(logged_game(n, "achi", ("new", "old")), result="1-0") for n in (1, 2)]
        games = [replace(game, termination="timeout", moves=game.moves[:1]) for game in games]
        write_tournament(folder, games, settings=Settings(match=True))
        assert "Is new better than old?" in site.get("/results/one").text
        (folder / "games.pgn").write_text("nonsense\n" * 9 + format_game(games[0]))
        assert "games.pgn is damaged at line 1" in site.get("/").text
        assert site.get("/results/one").status_code == 500
        shutil.rmtree(folder)
        assert site.get("/results/one").status_code == 404


def test_only_the_sources_that_are_named_are_shown(spring, tmp_path):
    (tmp_path / "club.csv").write_text("white,black,result\nann,bob,1-0\nbob,ann,1/2-1/2\n")
    with served(spring, sources=[tmp_path / "club.csv"]) as site:
        assert "A file of games 2 games" in text_of(site.get("/").text)
        assert site.get("/results/spring").status_code == 404
        assert [row["Bot"] for row in tables_of(site.get("/results/club.csv"))[0]] == ["ann", "bob"]
        assert (
            "without its moves"
            in data_of(site.get("/results/club.csv/games/1"))["games"][0]["bare"]
        )
        assert site.get("/results/club.csv/watch/game").json()["games"] == 0


def test_the_command_prints_its_address_and_stops_on_ctrl_c(workspace):
    words = [sys.executable, "-P", "-m", "arena", "serve", "--port", "0", "--host", "127.0.0.1"]
    with subprocess.Popen(
        words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            url = server.stdout.readline().split()[2]
            assert url.startswith("http://127.0.0.1:")
            assert "Tournaments" in httpx.get(url, trust_env=False, timeout=120).text
            server.send_signal(signal.SIGINT)
            said = server.communicate(timeout=120)[1]
        finally:
            server.kill()
    assert server.returncode == 0
    assert said.startswith("Anyone who can reach this address, with no password")
    assert "Traceback" not in said


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("autumn", 'no tournament or file named "autumn"'),
        ("--port 70000", "--port is a number from 0 to 65535"),
        ("--bot nobody", 'no bot named "nobody"'),
        ("--variant chess", "chess"),
        ("--move-time 0", "--move-time"),
        ("--host 127.0.0.1 --bot greedy", "--host offers only built-in opponents"),
    ],
)
def test_wrong_flags_are_refused_before_it_listens(workspace, words, reason):
    assert reason in run("serve", *words.split(), status=2).stderr


def test_a_port_that_is_taken_is_named(workspace):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        said = run("serve", "--port", port, status=1).stderr
    assert f"cannot listen on port {port} of 127.0.0.1" in said
