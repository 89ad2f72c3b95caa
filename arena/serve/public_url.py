"""The address under which a proxy offers the server."""

import re
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from mill_common.errors import UsageError
from mill_common.words import shorten

_OWN_PATHS = ("explore", "play", "played", "results", "static")
_USUAL_PORTS = {"http": 80, "https": 443}


class PublicUrl(NamedTuple):
    origin: str  # as a browser sends it
    host: str
    root: str  # the path before each of ours, as a link has it, with no slash at its end

    @staticmethod
    def parse(text: str) -> "PublicUrl":
        try:
            parts = urlsplit(text.strip())
            host, port = (parts.hostname or "").encode("idna").decode(), parts.port
            is_plain = not (parts.query or parts.fragment or parts.username)
            if (
                parts.scheme not in _USUAL_PORTS
                or not is_plain
                or not re.fullmatch(r"[\w.:-]+", host)
            ):
                raise ValueError
        except ValueError:
            raise UsageError(
                "--public-url takes the address that a browser shows, such as "
                f'https://school.example/mill/, not "{shorten(text, 200)}"'
            ) from None
        steps = [step for step in unquote(parts.path).split("/") if step]
        if steps and steps[0] in _OWN_PATHS:
            raise UsageError(
                f"--public-url cannot lie under /{steps[0]}, which is one of our pages"
            )
        place = f"[{host}]" if ":" in host else host
        place += "" if port in (None, _USUAL_PORTS[parts.scheme]) else f":{port}"
        root = "".join(f"/{quote(step, safe='@+')}" for step in steps)
        return PublicUrl(f"{parts.scheme}://{place}", host, root)

    def own_path(self, path: str) -> str:
        """Some proxies take the root off a request's path, and others leave it on."""
        root = unquote(self.root)
        return path.removeprefix(root) if f"{path}/".startswith(f"{root}/") else path

    def __str__(self) -> str:
        return f"{self.origin}{self.root}/"
