"""What all the pages of one server share, and how a page becomes a response."""

import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from pathlib import PurePosixPath
from typing import cast

import jinja2
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from arena.records.game import Game
from arena.report.document import environment
from arena.serve.guard import CLASSROOM, LOCAL, SearchQueue
from arena.serve.library import Library, ServeOptions, View
from arena.serve.lobby import Lobby
from mill_common.errors import ArenaError, UsageError
from mill_common.words import shorten

_PACKAGES = ("arena.serve", "arena.replay", "arena.report")
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


class Site:
    def __init__(self, options: ServeOptions, warn: Callable[[str], None]) -> None:
        self.options = options
        self.limits = CLASSROOM if options.classroom else LOCAL
        self.library = Library(options)
        self.lobby = Lobby(options, self.library, self.limits)
        self.searches = SearchQueue(self.limits.searches_at_once)
        self._warn = warn
        self._warned: set[str] = set()

    def explain(self, error: Exception) -> str:
        """A failure of ours in words for a page. They may name paths, which are not for all."""
        if not self.options.public:
            return str(error)
        if str(error) not in self._warned:
            self._warned.add(str(error))
            self._warn(str(error))
        return "This cannot be shown. The terminal of arena serve says why."


@contextmanager
def our_own_errors() -> Iterator[None]:
    """For work on a request that is in order: an error in it is not for a visitor to mend."""
    try:
        yield
    except ArenaError as error:
        raise ArenaError(str(error)) from None


def site_of(request: Request) -> Site:
    return cast(Site, request.app.state.site)


def view_of(request: Request) -> View:
    area, name = request.path_params["area"], request.path_params["name"]
    source = site_of(request).library.find(area, name)
    if source is None:
        raise HTTPException(404, f'There is no tournament named "{shorten(name)}" here.')
    with our_own_errors():
        return source.view()


def game_of(request: Request, view: View) -> Game:
    game_id = number(request, "game") or 0
    game = view.snapshot.game(game_id)
    if game is None:
        yet = " yet" if view.count.running else ""
        raise HTTPException(404, f"{view.source.name} has no game {game_id}{yet}.")
    return game


def render(request: Request, template: str, **values: object) -> bytes:
    return (
        _environment(site_of(request).options.root).get_template(template).render(values).encode()
    )


def respond(request: Request, content: bytes, media_type: str = "text/html") -> Response:
    """With no content if the browser has it already."""
    headers = {"ETag": f'"{len(content):x}-{zlib.crc32(content):x}"'}
    if request.headers.get("if-none-match") == headers["ETag"]:
        return Response(status_code=304, headers=headers)
    return Response(content, headers=headers, media_type=media_type)


def page(request: Request, template: str, **values: object) -> Response:
    return respond(request, render(request, template, **values))


async def static(request: Request) -> Response:
    name = request.path_params["file"]
    if name not in _static_files():
        raise HTTPException(404)
    return respond(request, _static_files()[name], _TYPES[PurePosixPath(name).suffix])


def number(request: Request, name: str) -> int | None:
    """A whole number from the address's path or query, if it is there."""
    text = request.path_params.get(name) or request.query_params.get(name)
    if text and not re.fullmatch("[0-9]{1,15}", text):
        raise UsageError(f'{name} is a whole number, not "{shorten(text)}"')
    return int(text) if text else None


@cache
def _static_files() -> dict[str, bytes]:
    return {
        file.name: file.read_bytes()
        for package in _PACKAGES
        for file in (files(package) / "templates").iterdir()
        if PurePosixPath(file.name).suffix in _TYPES
    }


@cache
def _environment(root: str) -> jinja2.Environment:
    """The report's, which also finds our templates and the viewer's. Links begin with `root`."""
    loader = jinja2.ChoiceLoader([jinja2.PackageLoader(package) for package in _PACKAGES])
    made = environment().overlay(loader=loader, auto_reload=False)
    made.globals = {**made.globals, "root": root}
    return made
