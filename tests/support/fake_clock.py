"""A referee's clock that owes nothing to the machine's load, for seats in the test's process."""

import time

from arena import system
from arena.players.process import bot_process, channel

STEP = 0.004  # so short that the referee never takes itself to have been held up
_PATIENCE = 90  # real seconds


class FakeClock:
    """Moves a step each time that it is read, if `runs()`, and else stands.

    The bot computes for one share of that time, waits for a core for another, and sleeps the rest.
    """

    def __init__(self, monkeypatch, computing=0.0, queueing=0.0):
        self.now = 0.0
        self.runs = lambda: False
        self._give_up = time.monotonic() + _PATIENCE
        for module in (bot_process, channel):
            monkeypatch.setattr(module, "perf_counter", self._read)
        monkeypatch.setattr(
            system, "times", lambda _: system.Times(computing * self.now, queueing * self.now)
        )

    def _read(self):
        if time.monotonic() > self._give_up:
            self._give_up = float("inf")
            raise TimeoutError("waited in vain")
        self.now += STEP * self.runs()
        return self.now
