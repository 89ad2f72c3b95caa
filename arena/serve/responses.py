"""Pages and static files as responses, and the numbers in a request."""

import re
import zlib
from functools import cache
from importlib.resources import files
from pathlib import PurePosixPath

import jinja2
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from arena.report import writers
from mill_common.errors import UsageError
from mill_common.words import shorten

_PACKAGES = ("arena.serve", "arena.replay", "arena.report")
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def render(template: str, **values: object) -> bytes:
    return _environment().get_template(template).render(values).encode()


def respond(request: Request, content: bytes, media_type: str = "text/html") -> Response:
    """With no content if the browser has it already."""
    headers = {"ETag": f'"{len(content):x}-{zlib.crc32(content):x}"'}
    if request.headers.get("if-none-match") == headers["ETag"]:
        return Response(status_code=304, headers=headers)
    return Response(content, headers=headers, media_type=media_type)


def page(request: Request, template: str, **values: object) -> Response:
    return respond(request, render(template, **values))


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
def _environment() -> jinja2.Environment:
    """The report's, which also finds our templates and the viewer's."""
    loader = jinja2.ChoiceLoader([jinja2.PackageLoader(package) for package in _PACKAGES])
    return writers.environment().overlay(loader=loader, auto_reload=False)
