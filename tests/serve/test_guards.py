"""What a server refuses, and what a classroom's keeps to itself. All listen on loopback."""

import socket
from types import SimpleNamespace

import pytest

from arena.serve import guard as limits
from arena.serve import server
from logged import logged_game, write_tournament
from serving import data_of, links_of, served, tables_of

START = {"bot": "random", "variant": "mlynek", "color": "white"}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9"}, 200),
        ({"Host": "[::1]:9"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "127.0.0.1.example"}, 403),
        ({"Host": "192.0.2.7"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:9"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
    ],
)
def test_it_answers_only_under_its_own_name_and_to_its_own_pages(site, headers, status):
    request = site.build_request("GET", "/")
    del request.headers["Origin"]
    request.headers.update(headers)
    assert site.send(request).status_code == status


def test_a_change_needs_an_origin_and_takes_no_body(site):
    request = site.build_request("POST", "/play", params=START)
    del request.headers["Origin"]
    assert site.send(request).status_code == 403
    assert site.post("/play", params=START, content=b"x").status_code == 413


def test_a_request_can_name_no_path_and_no_option(site, spring):
    (spring / "bot.py").write_text("raise SystemExit")
    (spring / "mine.toml").write_text("")
    for address in (
        "/results/..%2Fresults%2Fspring",
        "/results/spring/logs/beta.log",
        "/results/spring/tournament.json",
        "/static/..%2Fapp.py",
        "/static/base.html",
    ):
        assert site.get(address).status_code == 404, address
    for change in (
        {"bot": "bot.py"},
        {"bot": "alphabeta:depth=60"},
        {"bot": "alpha@spring"},
        {"variant": "mine.toml"},
        {"variant": "mlynek:pieces=2"},
    ):
        response = site.post("/play", params=START | change)
        assert (response.status_code, response.text.endswith("is on offer")) == (400, True)


def crawl(site, url):
    """The text of the first page, of a tournament's pages, and of those that they lead to."""
    starts = ["/", "/play", url, f"{url}/games?ending=crash", f"{url}/watch"]
    pages = [site.get(start) for start in starts]
    links = {link for page in pages for link in links_of(page) if not link.startswith("/static")}
    links |= {f"{link.partition('?')[0]}/explore" for link in links if "/games/" in link}
    links |= {f"{url}/watch/game?ending=crash", f"{url}/watch/score"}
    pages += map(site.get, links)
    assert {page.status_code for page in pages} == {200}
    return "".join(f"{page.url}{page.text}" for page in pages)


@pytest.fixture
def registered(spring):
    (spring / "arena.toml").write_text('[bots.private_bot]\npath = "bot.py"\n')
    yield spring
    (spring / "arena.toml").unlink()


def test_a_classroom_sees_nothing_that_a_bot_wrote_and_none_of_the_registered_bots(
    site, registered
):
    private = ["ValueError", "beta.py", "secret", "thinking hard", "private_bot"]
    everything = crawl(site, "/results/spring")
    assert [word for word in private if word in everything] == private
    with served(registered, host="127.0.0.1") as classroom:
        public = crawl(classroom, "/results/spring")
        assert [word for word in (*private, str(registered)) if word in public] == []
        assert "forfeited by crashing" in public
        assert classroom.post("/play", params=START | {"bot": "private_bot"}).status_code == 400
        assert "of spring, and of any new tournament, under the bots' real names" in (
            " ".join(classroom.server.exposed)
        )
        for host, status in {"192.0.2.7:80": 200, "rebound.example": 403}.items():
            headers = {"Host": host, "Origin": f"http://{host}"}
            assert classroom.get("/", headers=headers).status_code == status


def test_pseudonyms_leave_no_real_name_in_any_page_or_address(tmp_path, spring_games):
    write_tournament(tmp_path / "results" / "for-gamma", spring_games)
    key = tmp_path / "key.csv"
    key.write_text("bot,pseudonym\nalpha,Wren\nbeta,Stoat\ngamma,Newt\n")
    with served(tmp_path, host="127.0.0.1", pseudonyms=key) as site:
        url = "/results/tournament-20261225000000"
        everything = crawl(site, url).replace("alphabeta", "")
        assert [name for name in ("alpha", "beta", "gamma") if name in everything] == []
        assert {row["Bot"] for row in tables_of(site.get(url))[0]} == {"Wren", "Stoat", "Newt"}
        [[crash]] = tables_of(site.get(f"{url}/games?ending=crash"))
        [game] = data_of(site.get(f"{url}/games/{crash['Game']}"))["games"]
        assert (game["players"], game["moves"].split()) == (
            ["Wren", "Stoat"],
            list(spring_games[6].moves),
        )
        ids = [int(row["Game"]) for row in tables_of(site.get(f"{url}/games"))[0]]
        assert ids != sorted(ids)  # which would follow the alphabet of the real names


def test_a_classroom_is_not_told_what_is_damaged_but_the_terminal_is(tmp_path):
    write_tournament(tmp_path / "results" / "one", [logged_game(1, "achi")])
    (tmp_path / "results" / "one" / "tournament.json").write_text("{")
    warnings = []
    with served(tmp_path, warnings.append, host="127.0.0.1") as site:
        for page in map(site.get, ("/", "/results/one")):
            assert "The terminal of arena serve says why." in page.text
            assert "tournament.json" not in page.text
        (tmp_path / "arena.toml").write_text("[bots.private_bot]\nnonsense = 1\n")
        assert site.post("/play", params=START).text.startswith("This cannot be shown.")
    damaged, registry = warnings
    assert "tournament.json is damaged" in damaged
    assert "arena.toml" in registry


def test_a_classrooms_games_are_capped_and_one_that_is_over_gives_way(tmp_path, monkeypatch):
    monkeypatch.setattr(limits.CLASSROOM, "open_games", 2)
    monkeypatch.setattr(limits.CLASSROOM, "games", 3)
    with served(tmp_path, host="127.0.0.1") as site:
        first, second = (site.post("/play", params=START).json()["url"] for _ in range(2))
        refusal = site.post("/play", params=START)
        assert (refusal.status_code, refusal.text[:24]) == (429, "All 2 boards are in use.")
        replay = site.post(f"{second}/resign?turn=0").json()["replay"]
        assert site.post("/play", params=START).status_code == 201
        assert [site.get(url).status_code for url in (first, second, replay)] == [200, 429, 200]
        assert replay not in links_of(site.get("/"))
        assert "has played its 3 games" in site.post("/play", params=START).text


def test_a_classrooms_requests_and_searches_are_capped(tmp_path, monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(limits, "monotonic", lambda: clock.now)
    monkeypatch.setattr(limits.CLASSROOM, "requests_a_second", 1)
    monkeypatch.setattr(limits.CLASSROOM, "searches_at_once", 0)
    with served(tmp_path, host="127.0.0.1") as site:
        assert [site.get("/").status_code for _ in range(6)] == [200] * 5 + [429]
        assert site.get("/").text.startswith("Too many requests came from your address.")
        clock.now = 2
        busy = site.get("/explore/moves")
        assert (busy.status_code, busy.text) == (503, limits.BUSY)
        monkeypatch.setattr(limits.CLASSROOM, "requests_at_once", 0)
        assert site.get("/").status_code == 503


def test_for_all_addresses_it_prints_those_that_others_can_reach(monkeypatch):
    own = [SimpleNamespace(family=socket.AF_INET, address=at) for at in ("127.0.0.1", "192.0.2.7")]
    monkeypatch.setattr(server.psutil, "net_if_addrs", lambda: {"any": own})
    assert server.addresses("0.0.0.0", 80) == ["http://192.0.2.7:80/"]
    assert server.addresses("::", 80) == ["http://[::1]:80/"]
