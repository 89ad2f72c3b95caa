"""Safari's engine: taps, Back and a restored tab, through WebKitGTK's WebDriver.

That driver hands a page its touches as a mouse's, so real touches are tested in Chromium alone.
"""

import os
import signal
import socket
import subprocess
from contextlib import suppress

import httpx
import pytest

from running import wait_for
from serving import served

pytestmark = pytest.mark.needs("WebKitWebDriver", "xvfb-run")
CENTRE = """
    const found = document.querySelector(arguments[0]);
    found?.scrollIntoView({ block: "center" });
    const box = found?.getBoundingClientRect();
    return box?.width && [box.x + box.width / 2, box.y + box.height / 2].map(Math.round);
"""
MOVES = "return [...document.querySelectorAll('.mv-moves a')].map((link) => link.textContent)"


class WebKit:
    def __init__(self, driver):
        self._driver = driver
        started = driver.post("/session", json={"capabilities": {}}).json()["value"]
        self._session = f"/session/{started['sessionId']}"

    def do(self, command, **values):
        answer = self._driver.post(f"{self._session}/{command}", json=values)
        assert answer.is_success, answer.text
        return answer.json()["value"]

    def run(self, script, *arguments):
        return self.do("execute/sync", script=script, args=arguments)

    def tap(self, selector):
        x, y = wait_for(lambda: self.run(CENTRE, selector))
        steps = [{"type": "pointerMove", "x": x, "y": y}]
        steps += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        finger = {"type": "pointer", "id": "finger", "parameters": {"pointerType": "touch"}}
        self.do("actions", actions=[finger | {"actions": steps}])

    def await_moves(self, count):
        wait_for(lambda: len(self.run(MOVES)) == count)


@pytest.fixture(scope="module")
def webkit(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    words = ["xvfb-run", "--auto-servernum", "WebKitWebDriver", f"--port={port}"]
    home = str(tmp_path_factory.mktemp("home"))
    environment = os.environ | {
        "HOME": home,
        "TMPDIR": home,
        "WEBKIT_DISABLE_COMPOSITING_MODE": "1",
    }
    with (
        subprocess.Popen(words, env=environment, start_new_session=True) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=120) as driver,
    ):

        def is_up():
            with suppress(httpx.TransportError):
                return driver.get("/status").is_success

        try:
            wait_for(is_up)
            yield WebKit(driver)
        finally:
            os.killpg(process.pid, signal.SIGTERM)


def test_a_game_is_played_and_is_there_after_back_and_in_a_restored_tab(tmp_path, webkit):
    with served(tmp_path) as site:
        game = site.post("/play?bot=greedy&variant=morris&color=white").json()["url"]
        address = str(site.base_url.join(game))
        webkit.do("url", url=address)
        webkit.tap('[aria-label="place on d2"]')
        webkit.await_moves(2)
        webkit.do("url", url=site.server.url)
        webkit.do("back")
        webkit.await_moves(2)
        webkit.tap(".stage-place")
        webkit.await_moves(4)
    with served(tmp_path, port=site.base_url.port):
        webkit.do("refresh")
        webkit.tap(".stage-place")
        webkit.await_moves(6)


def test_a_position_is_set_up_and_has_its_exact_values(site, webkit):
    webkit.do("url", url=f"{site.server.url}explore?variant=three-mens-morris")
    webkit.tap("[data-action=setup]")
    for selector in ('[aria-label="b2: empty"]', '[aria-label="Black to move"]', "[name=study]"):
        webkit.tap(selector)
    wait_for(lambda: "position=" in webkit.run("return location.search"))
    value = "return document.querySelector('[data-move=a1] b')?.textContent"
    assert wait_for(lambda: webkit.run(value)).startswith("loses in")
