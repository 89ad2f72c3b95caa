"""Holds games against the rules, and against the plan of their tournament."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from arena.records.cup import Cup
from arena.records.game import Game
from arena.records.loading.game_set import GameSet
from arena.records.schedule import ROUNDS_FILE, RoundSchedule
from arena.records.tournament import Tournament
from arena.stats.summary import shortfalls
from arena.tournament.adjudicator import Adjudicator, MissingTablesError
from arena.tournament.openings import opening_of

FAULT_COLUMNS = ("source", "id", "fault")


class Verification(NamedTuple):
    games: int
    turns: int
    faults: list[dict[str, Any]]  # a row for each wrong game
    notes: list[str]  # about games that are still to be played, and checks that cannot be made


def verify(games: GameSet, progress: Callable[[int], None] = lambda _done: None) -> Verification:
    """Replays every game. One of a tournament must also be the one planned under its id."""
    plans = {
        source: _PlanCheck(tournament, games.player_names[source])
        for source, tournament in games.tournaments.items()
        if not tournament.manifest.has_person
    }
    frame, faults = games.frame, []
    rows = zip(frame["source"], frame["id"], games.audit(frame.index), strict=True)
    for done, (source, game_id, game) in enumerate(rows):
        fault = game if isinstance(game, str) else None
        if isinstance(game, Game) and source in plans and (found := plans[source].fault(game)):
            fault = f"{games.paths[source]}, game {game_id}: {found}"
        if fault:
            faults.append({"source": source, "id": game_id, "fault": fault})
        if done % 1000 == 0:
            progress(done)
    notes = [
        f"{left.played:,} of the {left.planned:,} games planned are here; "
        "`arena resume` plays the rest."
        for _, left, _ in (shortfalls(games) if len(games.paths) == 1 and not faults else ())
    ]
    for source, plan in plans.items():
        notes += [f"Not checked: {reason}." for reason in plan.unchecked]
        if game_id := plan.departure(games, source):
            fault = f"{ROUNDS_FILE} has other pairings from here on than the results give"
            place = f"{games.paths[source]}, game {game_id}"
            faults.append({"source": source, "id": game_id, "fault": f"{place}: {fault}"})
    return Verification(len(frame), int(frame["turns"].sum()), faults, notes)


class _PlanCheck:
    def __init__(self, tournament: Tournament, names: Mapping[str, str]) -> None:
        """`names` gives, for each label, the name that the games will carry."""
        self._manifest = tournament.manifest
        self._names = names
        self._schedule = tournament.schedule
        self._adjudicators: dict[str, Adjudicator] = {}
        self.unchecked: list[str] = []
        for variant in self._manifest.variants:
            try:
                judge = Adjudicator(self._manifest.settings.adjudication, variant)
                self._adjudicators[variant.name] = judge
            except MissingTablesError as error:
                self.unchecked.append(str(error))

    def departure(self, games: GameSet, source: int) -> int | None:
        """The first game of a cup that is not paired as the results before it demand."""
        if not self._manifest.settings.cup or not games.has_all_variants(source):
            return None
        assert isinstance(self._schedule, RoundSchedule)
        return Cup(self._manifest, games.scores(source)).departure(self._schedule.rounds)

    def fault(self, game: Game) -> str | None:
        """The first thing in which a game is not the one planned under its id."""
        plan = self._schedule.file
        if game.id > self._schedule.last_id:
            return f"{plan} plans no game with this id"
        fixture = self._schedule.fixture(game.id)
        opening = opening_of(self._manifest, fixture)
        variant, time_for = game.variant.name, self._manifest.settings.time_for
        if variant.startswith(f"{fixture.variant.name}@"):  # another source has other such rules
            variant = fixture.variant.name
        blacks = game.black_time_control or game.time_control
        times = (
            ("White's time", game.time_control, time_for(fixture.white).tag),
            ("Black's time", blacks, time_for(fixture.black).tag),
        )
        for what, logged, planned in (
            ("the variant", variant, fixture.variant.name),
            ("White", game.white, self._names[fixture.white.label]),
            ("Black", game.black, self._names[fixture.black.label]),
            ("the round", game.round, fixture.number),
            ("the pair", game.pair, (game.id + 1) // 2),
            ("the seed", game.seed, fixture.seed),
            ("the opening", str(game.opening), str(opening)),
            *(times if game.time_control else ()),  # format 1 did not log them
        ):
            if logged != planned:
                return f"{what} is {logged or 'none'}, but {plan} plans {planned or 'none'}"
        judge = self._adjudicators.get(fixture.variant.name)
        return judge.fault(game) if judge else None
