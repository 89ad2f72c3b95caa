"""A server as classes run it: behind a proxy, with many connections, following a run."""

import os
import resource
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect

import arena
from arena import ArenaError
from arena.records.log.writer import open_log
from arena.records.manifest import Stage, read_manifest
from arena.records.pgn_writer import format_game
from arena.serve import connections, live, tournament_pages
from logged import logged_game, write_tournament
from pages import moves, part, spot
from running import wait_for, write
from serving import links_of, served, tables_of

NGINX = """
    daemon off; master_process off; pid pid; error_log stderr; events {{}}
    http {{
        access_log off; client_body_temp_path body; proxy_temp_path proxy;
        fastcgi_temp_path f; uwsgi_temp_path u; scgi_temp_path s;
        server {{
            listen 127.0.0.1:{port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
            location /user/ann/ {{ {passing} }}
        }}
    }}
"""
PASSING = {
    "strips-the-path": "proxy_pass http://127.0.0.1:{0}/;",
    "keeps-it-and-the-host": "proxy_pass http://127.0.0.1:{0}; proxy_set_header Host $http_host;",
}
PROJECTOR = {"width": 1920, "height": 1080}
IN_VIEW = """rows => rows.filter((row) => {
    const { x, y, width, height } = row.getBoundingClientRect();
    const at = (down) => document.elementFromPoint(x + width / 2, y + down);
    return row.contains(at(2)) && row.contains(at(height - 2));
}).map((row) => row.dataset.bot)"""


def answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def begun(workspace, games):
    """A tournament of which these games are logged, and four more are planned."""
    folder = workspace / "results" / "t"
    write_tournament(
        folder, games, stages=(Stage(players=("alpha", "beta"), games=len(games) + 4),)
    )
    return folder


def game(number):
    return logged_game(number, "mlynek", ("alpha", "beta"))


@contextmanager
def command(*words, **options):
    """`arena serve`, with its address."""
    words = [sys.executable, "-P", "-m", "arena", "serve", "--port", "0", *words]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(words, **pipes, **options) as process:
        try:
            yield process, process.stdout.readline().split()[2]
        finally:
            process.kill()


@pytest.mark.needs("nginx", "openssl")
@pytest.mark.parametrize("passing", PASSING)
def test_every_page_works_behind_a_proxy_with_https_and_a_path(workspace, visit, passing):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    public, folder = f"https://localhost:{port}/user/ann/", begun(workspace, [game(1), game(2)])
    certify = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    files = ["-keyout", "key.pem", "-out", "cert.pem"]
    subprocess.run([*certify.split(), *files], check=True, capture_output=True)
    with served(workspace, public_url=public) as site, ExitStack() as stack:
        own = httpx.URL(site.server.urls[1]).port
        write("nginx.conf", NGINX.format(port=port, passing=PASSING[passing].format(own)))
        proxy = subprocess.Popen(["nginx", "-e", "stderr", "-p", workspace, "-c", "nginx.conf"])
        stack.enter_context(proxy)
        stack.callback(proxy.kill)
        wait_for(lambda: answers(port))
        for address in ("", "results/t", "results/t/games/1", "results/t/watch", "play", "nowhere"):
            assert all(link.startswith("/user/ann/") for link in links_of(site.get(address)))
        page = visit(site, "results/t", ignore_https_errors=True)
        with open_log(folder, read_manifest(folder)) as log:
            log.append(format_game(game(3)).encode())
            expect(page.locator("#progress")).to_contain_text("3 of 6 games")
        page.goto("explore?variant=three-mens-morris")
        spot(page, "Set up").click()
        spot(page, "b2: empty").click()
        page.get_by_label("Black to move").click()
        spot(page, "Study it").click()
        expect(page.locator('[data-move="a1"] b')).to_contain_text("loses in")
        page.get_by_text("Play on against a bot").click()
        spot(page, "Start the game").click()
        spot(page, "place on a1").click()
        expect(moves(page)).to_have_count(2)
        refused = httpx.get(site.server.urls[1], headers={"Host": "else.example"}, trust_env=False)
        assert refused.status_code == 403 and "--public-url" in refused.text


@pytest.mark.parametrize("url", ["school.example", "ftp://a/", "https://a/?b", "https://a/play/"])
def test_a_public_url_that_cannot_serve_is_refused(workspace, url):
    with pytest.raises(ArenaError, match="--public-url"), arena.open_site(public_url=url):
        pass


def test_a_host_is_reached_by_another_address_by_its_full_name_and_through_https(
    spring, visit, monkeypatch
):
    monkeypatch.setattr(socket, "getfqdn", lambda: "Desk.school.example")
    with served(spring, host="127.0.0.2") as site:
        assert site.server.url.startswith("http://127.0.0.2:")
        page = visit(site, "/results/spring")
        page.get_by_role("link", name="The cross-table").click()
        page.locator(".cross td > a").first.click()
        expect(page.locator("#matching")).to_contain_text("40 games")
        named = {"Host": "desk.school.example", "Origin": "https://desk.school.example"}
        assert site.post("/play?bot=x&variant=mlynek", headers=named).status_code == 400
        stranger = named | {"Origin": "https://else.example"}
        assert site.post("/play?bot=x&variant=mlynek", headers=stranger).status_code == 403


@pytest.mark.parametrize("hard", [256, 4096])
def test_silent_connections_keep_no_page_waiting_at_a_low_limit_on_files(workspace, hard):
    def limited():
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, hard))

    assert connections.system.open_files_limit() > 1100
    with command(preexec_fn=limited) as (process, url), ExitStack() as stack:
        for _ in range(300 if hard == 256 else 950):
            stack.enter_context(socket.create_connection(("127.0.0.1", httpx.URL(url).port)))
        assert httpx.get(url, trust_env=False, timeout=60).status_code == 200
        process.kill()
        assert process.stderr.read() == ""


@pytest.mark.parametrize("sent", [b"", b"GET / HTTP/1.1\r\nHost: loc"])
def test_a_connection_that_brings_no_request_is_closed(workspace, monkeypatch, sent):
    monkeypatch.setattr(connections, "SILENT_SECONDS", 0.1)
    with served(workspace) as site:
        address = "127.0.0.1", httpx.URL(site.server.url).port
        with socket.create_connection(address, timeout=60) as silent:
            silent.sendall(sent)
            assert silent.recv(1) == b""


@pytest.mark.needs("bwrap")
def test_open_starts_the_browser_and_a_sandboxed_opponent_cannot_read_the_workspace(workspace):
    secret = workspace / write("secret.txt", "kept")
    code = (
        f"import os\ndef choose_move(at): return at.legal_moves()[-os.path.exists({str(secret)!r})]"
    )
    browser = workspace / write("browser.sh", '#!/bin/sh\necho "$1" > opened')
    browser.chmod(0o755)
    words = ["--open", "--sandbox", "--move-time", "60", "--bot", write("spy.py", code)]
    with command(*words, env=os.environ | {"BROWSER": str(browser)}) as (_, url):
        wait_for(lambda: (workspace / "opened").exists() and (workspace / "opened").read_text())
        assert (workspace / "opened").read_text().strip() == url
        with httpx.Client(
            base_url=url, headers={"Origin": url[:-1]}, trust_env=False, timeout=60
        ) as site:
            table = site.post("/play?bot=spy.py&variant=mlynek&color=black").json()["url"]
            [played] = site.post(f"{table}/reply?turn=0").json()["data"]["games"]
    assert played["moves"] == str(arena.Position.start("mlynek").legal_moves()[0])


def test_a_live_update_is_worked_out_once_for_all_viewers(spring, monkeypatch):
    calls, page = [], tournament_pages.tournament
    monkeypatch.setattr(live, "_FRESH_SECONDS", 600)
    monkeypatch.setattr(live, "monotonic", lambda: 0.0)
    monkeypatch.setattr(
        tournament_pages, "tournament", lambda asked: calls.append(1) or page(asked)
    )
    with served(spring) as site, ThreadPoolExecutor(8) as pool:
        looks = list(
            pool.map(lambda _: site.get("/results/spring", headers={"X-Live": "1"}), range(20))
        )
        known = {"X-Live": "1", "If-None-Match": looks[0].headers["ETag"]}
        assert site.get("/results/spring", headers=known).status_code == 304
        assert len(calls) == 1
        pauses = sorted(float(look.headers["X-Live-Pause"]) for look in looks)
        assert (pauses[0], pauses[-1]) == (1, 1.95)
        assert {look.text for look in looks} == {site.get("/results/spring").text}


def test_the_pages_follow_a_run_that_is_killed_and_resumed(workspace, visit):
    folder = begun(workspace, [game(5), game(6)])
    with served(workspace) as site:
        listing, bot = visit(site, "/results/t/games"), visit(site, "/results/t/bot?name=alpha")
        watch = visit(site, "/results/t/watch#game=6")
        expect(part(watch, "about")).to_contain_text("Game 2 of 2 so far")
        watch.keyboard.press("n")
        expect(part(watch, "said")).to_contain_text("The run has stopped.")
        with open_log(folder, read_manifest(folder)) as log:
            log.append(format_game(game(1)).encode())
            expect(part(watch, "about")).to_contain_text("Game 3 of 3 so far")
            expect(listing.locator("#matching")).to_contain_text("3 games so far")
            expect(bot.locator("#latest tbody td:first-child")).to_have_text(["1", "6", "5"])
        assert [row["Game"] for row in tables_of(site.get("/results/t"))[-1]] == ["1", "6", "5"]


@pytest.mark.parametrize("size", [32, 90])
def test_everyone_finds_their_row_on_the_projector(workspace, visit, size):
    bots = [f"student{number:02}" for number in range(size)]
    ring = [(bots[at - 1], bots[at]) for at in range(size)]
    games = [logged_game(at + 1, "mlynek", ring[at // 2]) for at in range(2 * size)]
    write_tournament(workspace / "results" / "t", games)
    with served(workspace) as site:
        page = visit(site, "/results/t/watch?order=newest", PROJECTOR)
        rows, seen = page.locator("tr[data-bot]"), set()
        expect(page.locator("tr.watch-playing")).to_have_count(2)
        for _ in range(1 if size == 32 else 5):
            shown = set(rows.evaluate_all(IN_VIEW))
            assert shown >= set(ring[-1])
            seen |= shown
            page.evaluate("""() => new Promise((done) => {
                const rows = document.querySelector(".watch-rows");
                rows.onscrollend = done;
                rows.scrollHeight > rows.clientHeight + 2 ? turnPage() : done();
            }).then(() => null)""")
        assert seen == set(bots)
        assert rows.first.evaluate("row => parseFloat(getComputedStyle(row).fontSize)") >= 17


@pytest.mark.parametrize("pairing", ["knockout", "swiss"])
def test_a_bracket_fits_a_projector_and_a_small_phone_and_opens_its_games(
    workspace, visit, pairing
):
    bots = [f"random:copy={number}" for number in range(16)]
    arena.run_tournament(
        bots, variants="achi", games=2, pairing=pairing, seed=1, workers=1, name="t"
    )
    with served(workspace) as site:
        page = visit(site, "/", PROJECTOR)
        page.locator(".site-cards a").click()
        shown = page.locator(".bracket, .swiss")
        box = shown.bounding_box()
        assert box["y"] + box["height"] <= 1080 and box["x"] + box["width"] <= 1920
        assert shown.evaluate("it => parseFloat(getComputedStyle(it).fontSize)") >= 22
        shown.locator("a[href]").first.click()
        expect(page.locator("select[name=against]")).not_to_have_value("")
        page.set_viewport_size({"width": 320, "height": 640})
        tab = page.get_by_role("link", name="Play", exact=True).bounding_box()
        assert tab["x"] + tab["width"] <= 320


def test_a_command_in_a_sentence_is_set_as_code(spring, monkeypatch):
    said = SimpleNamespace(answer="Run `arena resume t`.", table=None, remarks=["Or `arena run`."])
    monkeypatch.setattr(tournament_pages, "standings", lambda *_: said)
    with served(spring) as site:
        text = site.get("/results/spring").text
    assert "`" not in text and "<code>arena resume t</code>" in text
