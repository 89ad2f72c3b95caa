from dataclasses import replace

import pytest
from playwright.sync_api import expect

from arena.records.manifest import Stage
from chromium import chromium
from logged import forfeit, logged_game, write_tournament
from pages import DESKTOP
from serving import served

BOTS = ("alpha", "beta", "gamma")
PAIRINGS = [("alpha", "beta"), ("alpha", "gamma"), ("beta", "gamma")]
LOG = "== game 7: crash\n-- turn 2\nthinking hard\n-- turn 4\nTraceback of beta.py\n"


@pytest.fixture(scope="module")
def spring_games():
    """Three bots, two variants and 120 games, of which game 7 is lost by a crash."""
    games = [
        logged_game(
            number, ("mlynek", "nine-mens-morris")[number > 108], PAIRINGS[(number - 1) // 2 % 3]
        )
        for number in range(1, 121)
    ]
    crash = forfeit(7, "ValueError in /home/beta/beta.py", "mlynek")
    games[6] = replace(crash, turn_comments=("[%plan alpha's secret]", "", ""))
    return games


@pytest.fixture(scope="module")
def spring(tmp_path_factory, spring_games):
    """A workspace that holds them."""
    workspace = tmp_path_factory.mktemp("spring")
    folder = workspace / "results" / "spring"
    write_tournament(folder, spring_games, stages=(Stage(players=BOTS, games=20),))
    (folder / "logs").mkdir()
    (folder / "logs" / "beta.log").write_text(LOG, encoding="utf-8")
    return workspace


@pytest.fixture(scope="module")
def site(spring):
    with served(spring) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=60_000)
    with chromium() as launched:
        yield launched
    expect.set_options(timeout=None)


@pytest.fixture
def visit(browser):
    """A request to any other server, a blocked script or a script's error fails the test."""
    contexts, problems = [], []

    def opened(site, address, viewport=DESKTOP, **options):
        url = site.server.url
        contexts.append(browser.new_context(base_url=url, viewport=viewport, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("request", lambda sent: sent.url.startswith(url) or problems.append(sent.url))
        page.on("console", lambda said: "Policy" in said.text and problems.append(said.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.goto(address)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not problems
