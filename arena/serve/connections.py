"""Keeps connections that ask for nothing from crowding out those that do."""

import asyncio
from typing import Any

from uvicorn.protocols.http.h11_impl import H11Protocol

from arena import system

SILENT_SECONDS = 10.0  # for a whole request to arrive
_MOST_CONNECTIONS = 900


def connection_settings() -> dict[str, Any]:
    """For uvicorn. Half of the files that we may open are left for games, logs and bots."""
    files = system.open_files_limit()
    most = min(_MOST_CONNECTIONS, files // 2)
    idle: dict[H11Protocol, asyncio.TimerHandle] = {}  # the one that has waited longest is first

    class Connection(H11Protocol):
        def connection_made(self, transport: Any) -> None:
            super().connection_made(transport)
            self._await_request()
            if len(self.connections) > most:
                longest = next(iter(idle))
                idle.pop(longest).cancel()
                longest.transport.abort()

        def handle_events(self) -> None:
            super().handle_events()
            if self.cycle and not self.cycle.response_complete:
                self._stop_waiting()

        def on_response_complete(self) -> None:
            self._await_request()
            super().on_response_complete()

        def connection_lost(self, exc: Exception | None) -> None:
            self._stop_waiting()
            super().connection_lost(exc)

        def _await_request(self) -> None:
            self._stop_waiting()
            if not self.transport.is_closing():
                idle[self] = self.loop.call_later(SILENT_SECONDS, self.transport.close)

        def _stop_waiting(self) -> None:
            if timer := idle.pop(self, None):
                timer.cancel()

    # A whole backlog is accepted at a time, for some turns of the loop before any is turned away.
    return {"http": Connection, "backlog": max(8, files // 12)}
