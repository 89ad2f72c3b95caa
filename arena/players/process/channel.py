"""The lines to and from a bot, and its clock. Compiled, as every turn pays for it."""

from collections import deque
from marshal import dumps
from time import perf_counter, sleep

from arena.players.turn import TurnReply, TurnRequest
from arena.system import ProcessTree, read_pipe, write_pipe

MAX_LINE = 64 * 1024
FIRST_LOOK = 0.002  # a quicker turn costs the referee nothing but the pipes
_FULL_PIPE = 0.0002
_READ = 448  # bytes at a time; so few come from a much quicker allocator


class Channel:
    """Calls the methods at the end, which a subclass supplies, whenever a turn is not plain."""

    def __init__(self, tree: ProcessTree) -> None:
        self._requests = tree.requests
        self._replies = tree.replies
        self._printed = tree.printed
        self._poll_replies = tree.poller(tree.replies)
        self._poll = self._poll_both = tree.poller(tree.replies, tree.printed)
        self._has_printed = False  # in this turn
        self._lines: deque[bytes] = deque()
        self._partial = b""
        self._frozen = False
        self._computes_off_turn = False  # it has been seen computing off its turn
        self._next_memory_check = 0.0
        self.spent = 0.0
        self.told = 0  # how many moves of the game a script has been sent
        self.turn = 0  # the number of the turn that it is asked for; 0 before a game

    def start_clock(self, limit: float, turn: int) -> float:
        """Gives the bot `limit` seconds for what follows. Returns the deadline."""
        if self._frozen:
            self.thaw()
        self.limit = limit
        self.turn = turn
        self._measured = False  # since the clock was started
        self._began = perf_counter()
        self._next_look = self._began + FIRST_LOOK
        return self._began + limit

    def send(self, request: bytes) -> None:
        while True:
            try:
                written = write_pipe(self._requests, request)
            except BrokenPipeError:
                return  # reading will tell how it ended, after any last words
            except BlockingIOError:  # a user with many pipes gets new ones of a page or two
                written = 0
                sleep(_FULL_PIPE)
                now = perf_counter()
                if now >= self._next_look:
                    self._supervise(now)
            if written == len(request):
                return
            request = request[written:]

    def read_line(self, until: float = 1e300) -> bytes | None:
        """The bot's next line, or None at the moment `until`."""
        while not self._lines:
            now = perf_counter()
            if now >= self._next_look:
                self._supervise(now)
            wait = min(self._next_look, until) - now
            ready = self._poll(int(wait * 1000) + 1 if wait > 0 else 0)
            if not ready:
                if now >= until:
                    return None
                continue
            if len(ready) > 1 or ready[0][0] != self._replies:
                # Once is enough: to wake at each line that it prints would slow the bot.
                self._has_printed = True
                self._poll = self._poll_replies
                continue
            data = read_pipe(self._replies, _READ + len(self._partial))
            if not data:
                self._ended()
            last = len(data) - 1
            if not self._partial and data.find(b"\n") == last:
                return data[:last]
            *lines, self._partial = (self._partial + data).split(b"\n")
            self._lines.extend(lines)
            if len(self._partial) >= MAX_LINE:
                self._lines.append(self._partial)
                self._partial = b""
        return self._lines.popleft()

    def stop_clock(self) -> float:
        """Returns the seconds to charge."""
        now = perf_counter()
        self.spent = now - self._began
        if self._measured or now >= self._next_look or now >= self._next_memory_check:
            self._measure(now)
        if self._has_printed:
            self.collect_output()
            self._has_printed = False
            self._poll = self._poll_both
        if self._computes_off_turn:
            self.freeze()
        self.spent = min(self.spent, self.limit)
        return self.spent

    def ask_script(self, turn: TurnRequest) -> TurnReply:
        """A script's reply to the game so far, as `arena.players.script.host` describes it."""
        deadline = self.start_clock(turn.limit, len(turn.moves) + 1)
        self.send(dumps((turn.moves[self.told :], deadline, turn.clock), 2))
        self.told = len(turn.moves)
        reply = (self.read_line() or b"").decode("utf-8", "replace")
        self.stop_clock()
        if reply.startswith("=") and "\t" not in reply:
            return TurnReply(reply[1:], self.spent)
        return self.read_reply(reply)

    def read_reply(self, reply: str) -> TurnReply:
        """Reads a script's reply that is more than a move."""
        raise NotImplementedError

    def collect_output(self) -> bool:
        raise NotImplementedError

    def freeze(self) -> None:
        raise NotImplementedError

    def thaw(self) -> None:
        raise NotImplementedError

    def _supervise(self, now: float) -> None:
        """Sees to a bot that is still thinking, and sets `_next_look`."""
        raise NotImplementedError

    def _measure(self, now: float) -> None:
        """Checks memory, corrects `spent`, and sets `_measured` and `_next_memory_check`."""
        raise NotImplementedError

    def _ended(self) -> None:
        """Raises the forfeit of a bot whose replies have closed."""
        raise NotImplementedError
