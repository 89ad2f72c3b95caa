"""Works out a live update once, for all the pages that are asking for it."""

import asyncio
from time import monotonic
from typing import NamedTuple

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LIVE = "x-live"  # the header of a request that a page repeats
PAUSE = "x-live-pause"  # that of its answer, with the seconds until the next
_FRESH_SECONDS = 1.0
_MOST_A_SECOND = 20  # of such requests; more viewers than that take turns
_PAUSES = (1.0, 10.0)


class _Answer(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes


class SharedAnswers:
    """All but the first such request are answered at once, without a thread."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._answers: dict[tuple[str, bytes], asyncio.Task[_Answer]] = {}
        self._booked_until = 0.0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        if scope["method"] != "GET" or LIVE not in headers:
            await self._app(scope, receive, send)
            return
        key = scope["path"], scope["query_string"]
        if key not in self._answers:
            self._answers[key] = asyncio.create_task(self._work_out(key, scope, receive))
        answer = await asyncio.shield(self._answers[key])
        pause = {PAUSE: f"{self._pause():.2f}"}
        etag = answer.headers.get("etag")
        if etag and etag == headers.get("if-none-match"):
            response = Response(None, 304, {"etag": etag} | pause)
        else:
            response = Response(answer.body, answer.status, answer.headers | pause)
        await response(scope, receive, send)

    def _pause(self) -> float:
        now, (least, most) = monotonic(), _PAUSES
        wanted = self._booked_until + 1 / _MOST_A_SECOND
        self._booked_until = min(max(wanted, now + least), now + most)
        return self._booked_until - now

    async def _work_out(self, key: tuple[str, bytes], scope: Scope, receive: Receive) -> _Answer:
        """With none of the asker's headers, so that the answer suits anyone."""
        messages: list[Message] = []

        async def keep(message: Message) -> None:
            messages.append(message)

        stale_at = monotonic() + max(_FRESH_SECONDS, (self._booked_until - monotonic()) / 2)
        try:
            await self._app({**scope, "headers": []}, receive, keep)
        finally:
            asyncio.get_running_loop().call_later(stale_at - monotonic(), self._answers.pop, key)
        start, *parts = messages
        body = b"".join(part["body"] for part in parts)
        return _Answer(start["status"], dict(Headers(raw=start["headers"])), body)
