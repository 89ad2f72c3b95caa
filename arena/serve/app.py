"""The addresses of the site, and its errors as pages."""

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from arena.serve import board_pages, projector, tournament_pages
from arena.serve.guard import Guard
from arena.serve.responses import render, static
from arena.serve.site import Site, site_of
from mill_common.errors import ArenaError, UsageError

_SOURCE = "/{shelf}/{name}"


def make_app(site: Site) -> ASGIApp:
    routes = [
        Route("/", tournament_pages.home),
        Route("/static/{file}", static),
        Route("/play", board_pages.new_game),
        Route("/play", board_pages.start, methods=["POST"]),
        Route("/play/{token}", board_pages.board),
        Route("/play/{token}/{action}", board_pages.act, methods=["POST"]),
        *_exploring(""),
        Route(_SOURCE, tournament_pages.tournament),
        Route(f"{_SOURCE}/bot", tournament_pages.bot),
        Route(f"{_SOURCE}/games", tournament_pages.games),
        Route(f"{_SOURCE}/games/{{game}}", tournament_pages.game),
        *_exploring(f"{_SOURCE}/games/{{game}}"),
        Route(f"{_SOURCE}/watch", projector.watch),
        Route(f"{_SOURCE}/watch/game", projector.game),
        Route(f"{_SOURCE}/watch/score", projector.score),
    ]
    handlers = dict.fromkeys((HTTPException, ArenaError, OSError), _error)
    app = Starlette(routes=routes, exception_handlers=handlers)
    app.state.site = site
    return Guard(app, site.options.host, site.limits)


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
    return Response(render("error.html", words=words, status=status), status, headers, "text/html")
