"""How the bots of one `arena bot add` have fared."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from arena.players.entry.entrants import Entrant
from arena.records.manifest import Player, Settings
from arena.tournament.plan.request import Execution
from arena.tournament.preflight import Failure, find_failures
from mill_common.errors import ArenaError
from mill_common.words import plural
from mill_engine.catalog import get_variant


class Status(StrEnum):
    ADDED = "added"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    FAILED = "failed"
    STILL_FAILING = "still failing"  # the same upload as last time
    REMOVED = "removed"  # by `arena bot remove`, and not handed in again since


@dataclass(frozen=True)
class Addition:
    name: str
    status: Status
    path: str  # where its files are
    player: Player | None = None  # if it is added or updated
    error: ArenaError | None = None
    uses: tuple[str, ...] = ()  # what it imports of ours, that a course may forbid
    remarks: tuple[str, ...] = ()
    in_class: bool = False  # it is one of a download's many submissions


@dataclass
class Additions:
    bots: list[Addition] = field(default_factory=list)
    identical: list[list[str]] = field(default_factory=list)  # each has a new or changed bot

    def having(self, *statuses: Status) -> list[Addition]:
        return [bot for bot in self.bots if bot.status in statuses]

    def check(self) -> None:
        """Raises for a bot that was not added. In a class that is a result, unless it hits all."""
        failed = self.having(Status.FAILED, Status.STILL_FAILING)
        named = [bot for bot in failed if not bot.in_class]
        if len(self.bots) == 1 and named and named[0].error:
            raise named[0].error
        if named:
            added = len(self.having(Status.ADDED, Status.UPDATED))
            paths = ", ".join(bot.path or bot.name for bot in named)
            raise ArenaError(f"added {plural(added, 'bot')}, but not: {paths}")
        if len(failed) == len(self.bots):
            raise ArenaError("none of the submissions could be added")


def find_start_failures(
    entrants: Mapping[str, Entrant], settings: Settings, execution: Execution
) -> dict[str, Failure]:
    """Why bots cannot start, by their keys."""
    if not entrants:
        return {}
    keys, variants = list(entrants), [get_variant("nine-mens-morris")]
    failures = find_failures(list(entrants.values()), settings, variants, execution)
    return {keys[at]: failure for at, failure in failures.items()}
