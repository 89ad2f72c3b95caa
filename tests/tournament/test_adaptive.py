"""The pairing draw, on games that come from the rating model with known skills."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import rankdata

from arena.records.manifest import Manifest, Player, Settings, Stage
from arena.records.schedule import Rounds
from arena.stats.ratings import rating_tables
from arena.tournament.league import next_round
from mill_engine.catalog import get_variant
from simulated import C, games_frame

FIRST_MOVE, MARGIN = 1, 2


class Simulation:
    def __init__(self, skills, seed, rounds, entered=None):
        self.skills, self.random = np.asarray(skills), np.random.default_rng(seed)
        self.names = tuple(f"b{bot:02}" for bot in range(len(skills)))
        self.manifest = Manifest(
            name="t",
            created="",
            arena_version="",
            seed=seed,
            settings=Settings(adaptive=True),
            variants=(get_variant("morris"),),
            players=tuple(Player(label=n, name=n, version="0", kind="script") for n in self.names),
            stages=(Stage(players=self.names[:entered], games=2, rounds=rounds),),
        )
        self.history, self.games = [], []

    def play(self, pairings):
        for one, other in pairings:
            for white, black in ((one, other), (other, one)):
                lead = self.skills[white] - self.skills[black] + FIRST_MOVE
                lead += C * self.random.standard_normal()
                self.games.append((0, white, black, 0 if lead > MARGIN else 1 + (lead < -MARGIN)))

    def run(self):
        rounds = Rounds(Path(), self.manifest)
        for earlier in self.history:
            rounds.add(earlier)
        while new := next_round(self.manifest, rounds, Counter(self.games)):
            rounds.add(new)
            self.history.append(new)
            self.play(new.pairings)
        return self

    def enter_all(self):
        stage = replace(self.manifest.stages[-1], players=self.names)
        self.manifest = replace(self.manifest, stages=(*self.manifest.stages, stage))
        return self

    def table(self):
        _, white, black, outcome = map(np.array, zip(*self.games, strict=True))
        names = np.array(self.names, object)
        [table] = rating_tables(games_frame(names[white], names[black], 1 - outcome / 2))
        return table.frame.sort_values("bot")

    def rank_error(self, table):
        return abs(rankdata(table["mu"]) - rankdata(self.skills)).mean()

    def played(self):
        return Counter(bot for _, *bots, _ in self.games for bot in bots)


def test_it_ranks_as_well_as_random_pairing_with_1_7_times_the_games_and_its_intervals_hold():
    adaptive, random, held = [], [], []
    for seed in range(20):
        skills = 12 * np.random.default_rng([seed, 1]).standard_normal(60)
        ours, theirs = Simulation(skills, seed, 20).run(), Simulation(skills, seed, None)
        for _ in range(34):
            theirs.play(theirs.random.permutation(60).reshape(-1, 2))
        assert len(theirs.games) == 1.7 * len(ours.games) == 2040
        table, truth = ours.table(), 25 + skills - skills.mean()
        adaptive.append(ours.rank_error(table))
        random.append(theirs.rank_error(theirs.table()))
        held += [*~((truth < table["low"]) | (truth > table["high"]))]
    assert np.mean(adaptive) <= np.mean(random)
    assert 0.925 <= np.mean(held) <= 0.975


def test_of_an_odd_number_each_sits_out_in_turn():
    league = Simulation(np.arange(5.0), seed=1, rounds=10).run()
    assert league.played() == dict.fromkeys(range(5), 16)


@pytest.mark.parametrize("newcomers", [1, 4])
def test_newcomers_alone_get_extra_games_until_they_are_as_well_known(newcomers):
    skills = [*np.linspace(-10, 10, 12), *np.linspace(-5, 5, newcomers)]
    league = Simulation(skills, seed=2, rounds=15, entered=12).run().enter_all().run()
    extra = league.history[15:]
    assert extra and all(new.catch_up for new in extra)
    assert all(max(pairing) >= 12 for new in extra for pairing in new.pairings)
    sigma = league.table()["sigma"].to_numpy()
    assert sigma[12:].max() < 1.15 * np.median(sigma[:12])
    assert all(10 < league.played()[bot] <= 34 for bot in range(12, len(skills)))


def test_a_newcomer_that_wins_every_game_gets_no_more_than_the_rest_had():
    league = Simulation([0, 1, 2, 3, 500], seed=3, rounds=6, entered=4).run().enter_all().run()
    assert league.played()[4] == 12
