"""Works out a live update once, for all the pages that are asking for it."""

import asyncio
from time import monotonic
from typing import NamedTuple

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LIVE = "x-live"  # the header of a request that a page repeats every second
_FRESH_SECONDS = 0.5


class _Answer(NamedTuple):
    messages: list[Message]
    etag: str | None


class SharedAnswers:
    """All but the first such request are answered at once, without a thread."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._answers: dict[tuple[str, bytes], asyncio.Task[_Answer]] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        if scope["method"] != "GET" or LIVE not in headers:
            await self._app(scope, receive, send)
            return
        key = scope["path"], scope["query_string"]
        if key not in self._answers:
            self._answers[key] = asyncio.create_task(self._work_out(key, scope, receive))
        answer = await asyncio.shield(self._answers[key])
        if answer.etag and answer.etag == headers.get("if-none-match"):
            await Response(status_code=304, headers={"ETag": answer.etag})(scope, receive, send)
            return
        for message in answer.messages:
            await send(dict(message))

    async def _work_out(self, key: tuple[str, bytes], scope: Scope, receive: Receive) -> _Answer:
        """With none of the asker's headers, so that the answer suits anyone."""
        messages: list[Message] = []

        async def keep(message: Message) -> None:
            messages.append(message)

        stale_at = monotonic() + _FRESH_SECONDS
        try:
            await self._app({**scope, "headers": []}, receive, keep)
        finally:
            asyncio.get_running_loop().call_later(stale_at - monotonic(), self._answers.pop, key)
        return _Answer(messages, Headers(raw=messages[0]["headers"]).get("etag"))
