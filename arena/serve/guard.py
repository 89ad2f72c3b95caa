"""What every request passes first: whose page sent it, and whether there are too many."""

import base64
import hashlib
import ipaddress
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from time import monotonic
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arena.replay import viewer
from arena.serve.public_url import PublicUrl

BUSY = "The server is busy. Try again in a moment."
_PROXY = "Behind a proxy, start it with --public-url and the address that your browser shows."
_MOST_ADDRESSES = 10_000
_LONGEST_QUERY = 16_000


@dataclass(kw_only=True)
class Limits:
    open_games: int  # of people against bots, at one time
    idle_seconds: float  # after which an open game gives way to a new one
    games: int | None  # in all, each of which is saved
    requests_a_second: float | None  # from one address; a whole class may share one
    requests_at_once: int
    searches_at_once: int  # with those that wait for their turn


LOCAL = Limits(
    open_games=8,
    idle_seconds=0,
    games=None,
    requests_a_second=None,
    requests_at_once=200,
    searches_at_once=24,
)
CLASSROOM = Limits(
    open_games=100,
    idle_seconds=600,
    games=2000,
    requests_a_second=100,
    requests_at_once=200,
    searches_at_once=24,
)


class Allowance:
    """A token bucket for each address, which holds five seconds' worth."""

    def __init__(self, a_second: float) -> None:
        self._interval = 1 / a_second
        self._paid_until: dict[str, float] = {}

    def take(self, address: str) -> bool:
        now = monotonic()
        if len(self._paid_until) > _MOST_ADDRESSES:
            self._paid_until = {at: until for at, until in self._paid_until.items() if until > now}
        until = max(now, self._paid_until.get(address, now)) + self._interval
        if until - now > 5:
            return False
        self._paid_until[address] = until
        return True


class SearchQueue:
    """Searches run one at a time and only so many wait, which leaves threads for the pages."""

    def __init__(self, places: int) -> None:
        self._places = threading.Semaphore(places)
        self._running = threading.Lock()

    @contextmanager
    def turn(self) -> Iterator[None]:
        if not self._places.acquire(blocking=False):
            raise HTTPException(503, BUSY, {"Retry-After": "1"})
        try:
            with self._running:
                yield
        finally:
            self._places.release()


class Guard:
    """`host` is that of `--host`, or None where only this computer may connect."""

    def __init__(
        self, app: ASGIApp, host: str | None, limits: Limits, public: PublicUrl | None = None
    ) -> None:
        self._app = app
        self._public = public
        self._open = host is not None
        self._names = {"localhost", *([public.host] if public else [])}
        if host is not None:
            own = socket.gethostname().lower()
            self._names |= {host.lower(), own, f"{own.partition('.')[0]}.local"}
            self._names.add(socket.getfqdn().lower())
        self._limits = limits
        self._allowance = Allowance(limits.requests_a_second) if limits.requests_a_second else None
        self._under_way = 0
        self._headers = _safety_headers()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in self._headers.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._distrust(scope) or self._overload(scope)
        path = self._public.own_path(scope["path"]) if self._public else scope["path"]
        scope = {**scope, "path": path.rstrip("/") or "/"}
        self._under_way += 1
        try:
            await (refusal or self._app)(scope, receive, send_with_headers)
        finally:
            self._under_way -= 1

    def _distrust(self, scope: Scope) -> PlainTextResponse | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if not self._is_ours(host):
            return PlainTextResponse(f"Use the address that arena serve printed. {_PROXY}", 403)
        reads = scope["method"] in ("GET", "HEAD")
        origin = headers.get("origin")
        ours = [
            f"http://{host}",
            f"https://{host}",
            *([self._public.origin] if self._public else []),
        ]
        foreign = origin not in ours if origin or not reads else False
        # Another site may link to a page, but not load one as a picture or a script.
        embedded = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if foreign or (embedded and headers.get("sec-fetch-dest") != "document"):
            return PlainTextResponse(f"This server answers only its own pages. {_PROXY}", 403)
        has_body = headers.get("content-length", "0") != "0" or "transfer-encoding" in headers
        if has_body or len(scope["query_string"]) > _LONGEST_QUERY:
            return PlainTextResponse("This request is larger than any of our pages sends.", 413)
        return None

    def _is_ours(self, host: str) -> bool:
        """A stranger's site can point a name of its own at us, but it cannot be a bare address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or ipaddress.ip_address(name).is_loopback or self._open
        except ValueError:
            return False

    def _overload(self, scope: Scope) -> PlainTextResponse | None:
        address = scope["client"][0] if scope.get("client") else ""
        if self._allowance and not self._allowance.take(address):
            words = "Too many requests came from your address. Try again in a moment."
            return PlainTextResponse(words, 429, {"Retry-After": "1"})
        if self._under_way >= self._limits.requests_at_once:
            return PlainTextResponse(BUSY, 503, {"Retry-After": "1"})
        return None


def _safety_headers() -> dict[str, str]:
    digest = base64.b64encode(hashlib.sha256(viewer.script().encode()).digest()).decode()
    policy = (
        f"default-src 'none'; script-src 'self' 'sha256-{digest}'; connect-src 'self'; "
        "style-src 'self' 'unsafe-inline'; img-src 'self' data:; form-action 'self'; "
        "base-uri 'none'; frame-ancestors 'none'"
    )
    return {
        "Content-Security-Policy": policy,
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "same-origin",
        "Cache-Control": "no-cache",
    }
