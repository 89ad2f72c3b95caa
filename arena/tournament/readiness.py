"""What is checked and said before a tournament's first game."""

from collections.abc import Sequence

from arena import system
from arena.players.entry.entrants import Entrant
from arena.players.seats.roster import check_can_play
from arena.records.manifest import Settings
from arena.tournament.plan.new import Plan
from arena.tournament.plan.request import Execution, Warn
from arena.tournament.preflight import check_all_start, find_failures
from mill_common.errors import UsageError
from mill_engine.compiled import describe_engine, is_compiled
from mill_engine.variant import Variant


class Readiness:
    """Starts each bot once at most, and none if `dry`."""

    def __init__(self, execution: Execution, warn: Warn, dry: bool = False) -> None:
        self.warn = warn
        self._execution = execution
        self._dry = dry
        self._sifted: set[tuple[str, str]] = set()

    def sieve(
        self, entrants: Sequence[Entrant], settings: Settings, variants: Sequence[Variant]
    ) -> dict[int, str]:
        """Why bots cannot play, by their index. A built-in bot's fault is the user's own."""
        self._sifted.update((one.player.name, one.player.version) for one in entrants)
        reasons = {}
        if entrants and not self._dry:
            failures = find_failures(entrants, settings, variants, self._execution)
            reasons = {at: failure.reason for at, failure in failures.items()}
        for at, entrant in enumerate(entrants):
            try:
                check_can_play(entrant.player, variants)
            except UsageError as error:
                if entrant.player.kind == "builtin":
                    raise
                reasons[at] = str(error)
        return reasons

    def check(self, plan: Plan, advice: str = "") -> None:
        """Refuses the plan if a bot that has not been through the sieve cannot start."""
        if not is_compiled():
            self.warn(describe_engine())
        for text in self._execution.warnings():
            self.warn(text)
        for text in (text for entrant in plan.entrants for text in entrant.warnings):
            self.warn(text)
        manifest = plan.manifest
        has_processes = any(one.player.kind != "builtin" for one in plan.entrants)
        if system.WEAKER_GUARDS and has_processes and not manifest.settings.in_process:
            self.warn(system.WEAKER_GUARDS)
        rest = [
            one
            for one in plan.entrants
            if (one.player.name, one.player.version) not in self._sifted
        ]
        if self._dry:
            for entrant in rest:
                check_can_play(entrant.player, manifest.variants)
        elif rest:
            check_all_start(rest, manifest.settings, manifest.variants, self._execution, advice)
