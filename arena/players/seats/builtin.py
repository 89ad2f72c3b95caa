"""The built-in bots: scripts in `mill_bots`, loaded by path and run inside the worker."""

from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from time import perf_counter

from arena import system
from arena.players.names import BUILTIN_BOTS, split_options, with_options
from arena.players.process.bot_process import BotLimits
from arena.players.script.loader import load_module
from arena.players.seat import GameStart, Seat
from arena.players.turn import Notes, TurnReply, TurnRequest
from arena.records.adjudication import SCORE_DIGITS
from mill_common.errors import InputError, UsageError
from mill_common.words import did_you_mean, shorten
from mill_engine.search.policy import Policy
from mill_engine.search.policy_bot import PolicyBot, fair_share
from mill_engine.variant import Variant

INSTANT = 0.0002  # the most that an instant policy pays for a turn; any more was a wait


def script_path(name: str) -> Path:
    package = find_spec("mill_bots")
    assert package is not None and package.origin is not None
    return Path(package.origin).with_name(f"{name}.py")


@cache
def _bot_class(name: str) -> type[PolicyBot]:
    bot_class: type[PolicyBot] = load_module(script_path(name), f"mill_bots.{name}").Bot
    return bot_class


def make_policy(name: str, options: Mapping[str, str], variant: Variant) -> Policy:
    try:
        return _bot_class(name).policy(variant, options)
    except InputError as error:
        raise UsageError(f"{with_options(name, options)}: {error}") from None


def builtin_policy(spec: str, variant: Variant) -> Policy:
    """A new policy for a name such as `mcts:playouts=50`."""
    name, options = split_options(spec)
    if name.lower() not in BUILTIN_BOTS:
        hint = did_you_mean(name, BUILTIN_BOTS) or f"; they are {', '.join(BUILTIN_BOTS)}"
        raise UsageError(f'no built-in bot named "{shorten(name)}"{hint}')
    return make_policy(name.lower(), options, variant)


class BuiltinSeat(Seat):
    """A built-in bot keeps to the clock by itself. It never forfeits: its faults are ours."""

    def __init__(self, name: str, options: Mapping[str, str], limits: BotLimits) -> None:
        self._name = name
        self._options = options
        self._limits = limits
        self._policies: dict[str, Policy] = {}

    def policy(self, variant: Variant) -> Policy:
        if variant.name not in self._policies:
            self._policies[variant.name] = make_policy(self._name, self._options, variant)
        return self._policies[variant.name]

    def begin(self, start: GameStart) -> None:
        self._start = start
        self._policy = self.policy(start.position.variant)
        self._policy.new_game()

    def play(self, turn: TurnRequest) -> TurnReply:
        """It pays only for computing, since it never waits: a stopped run costs it nothing."""
        if self._limits.awake and not self._policy.instant:
            self._limits.freeze_others()
        seconds = fair_share(turn.limit, turn.clock, self._start.increment)
        timer = perf_counter if self._policy.instant else system.thread_clock  # slow to read
        began = timer()
        move = self._policy.move(turn.position, self._start.seed, len(turn.moves), seconds)
        spent = min(INSTANT if self._policy.instant else turn.limit, timer() - began)
        return TurnReply(str(move), spent, self._notes())

    def _notes(self) -> Notes | None:
        if self._limits.record_turns:
            return dict(self._policy.notes())
        score = self._policy.notes().get("score") if self._limits.record_scores else None
        return None if score is None else {"score": round(float(score), SCORE_DIGITS)}

    def close(self) -> None:
        self._policies.clear()
