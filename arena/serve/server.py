"""Runs the site on a port, in a thread of its own: its addresses, and its errors as pages."""

import ipaddress
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import NamedTuple

import psutil
import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from arena.report.pseudonyms import Pseudonyms
from arena.serve import board_pages, tournament_pages
from arena.serve.connections import connection_settings
from arena.serve.guard import Guard
from arena.serve.library import DEFAULT_PORT, ServeOptions
from arena.serve.live import SharedAnswers
from arena.serve.site import Site, render, site_of, static
from mill_common.errors import ArenaError, UsageError
from mill_common.words import listing

LOOPBACK = "127.0.0.1"
_SOURCE = "/{area}/{name}"


class Server(NamedTuple):
    """`exposed` says, for a classroom's server, what others can see and do."""

    urls: list[str]
    exposed: list[str]
    thread: threading.Thread

    @property
    def url(self) -> str:
        return self.urls[0]

    def wait(self) -> None:
        """Returns only by an exception, such as that of Ctrl-C."""
        while self.thread.is_alive():
            time.sleep(0.2)
        raise ArenaError("the server stopped by itself")


@contextmanager
def open_server(
    options: ServeOptions, warn: Callable[[str], None] = lambda _: None
) -> Iterator[Server]:
    """Serves until the block ends. `warn` gets the errors that a public page may not show."""
    if options.pseudonyms:
        Pseudonyms(options.pseudonyms)
    site = Site(options, warn)
    config = uvicorn.Config(
        make_app(site),
        log_config=None,
        log_level="error",
        access_log=False,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=2,
        **connection_settings(),
    )
    server = uvicorn.Server(config)
    with closing(site.lobby), _listen(options.host or LOOPBACK, options.port) as listener:
        urls = addresses(*listener.getsockname()[:2])
        urls = [str(options.proxied), *urls] if options.proxied else urls
        thread = threading.Thread(target=server.run, args=([listener],), name="serve", daemon=True)
        thread.start()
        try:
            while thread.is_alive() and not server.started:
                time.sleep(0.01)
            listener.listen(socket.SOMAXCONN)  # those that wait cost us no file
            yield Server(urls, _exposed(site) if options.classroom else [], thread)
        finally:
            server.should_exit = True
            thread.join()


def _listen(host: str, port: int | None) -> socket.socket:
    if port is None:
        with suppress(ArenaError):
            return _listen(host, DEFAULT_PORT)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port or 0), family=family)
    except (OSError, TypeError, ValueError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        where = f"port {port} of {host}" if port else host
        advice = "choose another --port" if port else "--host takes an address of this computer"
        raise ArenaError(f"cannot listen on {where}: {cause}; {advice}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def addresses(host: str, port: int) -> list[str]:
    """Where a browser finds the server. For "all of them", those that others can reach."""
    bound = ipaddress.ip_address(host)
    found = [bound]
    if bound.is_unspecified:
        family = socket.AF_INET if bound.version == 4 else socket.AF_INET6
        own = [
            ipaddress.ip_address(entry.address)
            for entries in psutil.net_if_addrs().values()
            for entry in entries
            if entry.family == family
        ]
        found = [address for address in own if not (address.is_loopback or address.is_link_local)]
        found = found or [ipaddress.ip_address(LOOPBACK if bound.version == 4 else "::1")]
    return [f"http://{at if at.version == 4 else f'[{at}]'}:{port}/" for at in found]


def _exposed(site: Site) -> list[str]:
    options, limits = site.options, site.limits
    names = [source.path.name for source in site.library.tournaments()]
    shown = listing(names)
    if not options.sources:
        shown = f"{shown}, and of any new tournament" if names else "any new tournament"
    own = " but the proxy's" if options.proxied else ""
    called = (
        "pseudonyms" if options.pseudonyms else "the bots' real names (--pseudonyms hides them)"
    )
    return [
        f"Anyone who can reach this address, with no password and no encryption{own}, can:",
        f"- see the standings and games of {shown}, under {called};",
        f"- play the built-in bots: {limits.open_games} games at once and {limits.games:,} in all, "
        "each saved under played/.",
        "They see no source code, logs, notes or error messages, and run none of your bots.",
    ]


def make_app(site: Site) -> ASGIApp:
    routes = [
        Route("/", tournament_pages.home),
        Route("/static/{file}", static),
        Route("/play", board_pages.new_game),
        Route("/play", board_pages.start, methods=["POST"]),
        Route("/play/{token}", board_pages.board),
        Route("/play/{token}/{action}", board_pages.act, methods=["POST"]),
        Route("/explore/read", board_pages.read),
        *_exploring(""),
        Route(_SOURCE, tournament_pages.tournament),
        Route(f"{_SOURCE}/bot", tournament_pages.bot),
        Route(f"{_SOURCE}/bracket", tournament_pages.bracket),
        Route(f"{_SOURCE}/cross-table", tournament_pages.cross_table),
        Route(f"{_SOURCE}/games", tournament_pages.games),
        Route(f"{_SOURCE}/games/{{game}}", tournament_pages.game),
        *_exploring(f"{_SOURCE}/games/{{game}}"),
        Route(f"{_SOURCE}/watch", tournament_pages.watch),
        Route(f"{_SOURCE}/watch/game", tournament_pages.watched_game),
        Route(f"{_SOURCE}/watch/score", tournament_pages.score),
    ]
    handlers = dict.fromkeys((HTTPException, ArenaError, OSError), _error)
    app = Starlette(routes=routes, exception_handlers=handlers)
    app.state.site = site
    return Guard(SharedAnswers(app), site.options.host, site.limits, site.options.proxied)


def _exploring(base: str) -> list[Route]:
    return [
        Route(f"{base}/explore", board_pages.explore),
        Route(f"{base}/explore/line", board_pages.line),
        Route(f"{base}/explore/moves", board_pages.moves),
    ]


def _error(request: Request, error: Exception) -> Response:
    """A page for a person, and plain words for a script to show."""
    headers = None
    if isinstance(error, HTTPException):
        status, headers = error.status_code, error.headers
        words = "There is no such page." if error.detail == "Not Found" else error.detail
    elif isinstance(error, UsageError):
        status, words = 400, str(error)
    else:
        status, words = 500, site_of(request).explain(error)
    if "text/html" not in request.headers.get("accept", ""):
        return PlainTextResponse(words, status, headers)
    shown = render(request, "error.html", words=words, status=status)
    return Response(shown, status, headers, "text/html")
