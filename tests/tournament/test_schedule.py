import itertools
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.records.log.reader import IdSet
from arena.records.manifest import Manifest, Player, Settings, Stage
from arena.records.schedule import Schedule
from arena.tournament.round_robin import PlayOrder, RoundRobin
from mill_engine.catalog import get_variant

STAGES = st.lists(
    st.tuples(st.sets(st.sampled_from("abcde"), min_size=2), st.integers(0, 12)),
    min_size=1,
    max_size=4,
)


def schedule(stages, gauntlet=()):
    totals = itertools.accumulate((2 * more for _, more in stages), initial=2)
    next(totals)
    manifest = Manifest(
        name="t",
        created="",
        arena_version="",
        seed=7,
        settings=Settings(gauntlet=gauntlet),
        variants=(get_variant("mlynek"), get_variant("achi")),
        players=tuple(
            Player(label=name, name=name, version="0", kind="script") for name in "ebdca"
        ),
        stages=tuple(Stage(players=tuple(names), games=next(totals)) for names, _ in stages),
    )
    return manifest, Schedule(manifest)


def fixtures(planned):
    return [planned.fixture(game) for span in planned.wanted() for game in span]


@given(STAGES, st.sampled_from([(), ("a",), ("a", "c")]))
def test_any_history_of_stages_wants_each_game_of_the_last_one_once(stages, gauntlet):
    manifest, grown = schedule(stages, gauntlet)
    last = manifest.stages[-1]
    found = Counter((f.variant.name, f.white.name, f.black.name, f.number) for f in fixtures(grown))
    assert found == Counter(
        (variant, *(pairing if number % 2 else pairing[::-1]), number)
        for variant in ("mlynek", "achi")
        for pairing in itertools.combinations(sorted(last.players), 2)
        for number in range(1, last.games + 1)
        if not gauntlet or set(gauntlet) & set(pairing)
    )
    _, fresh = schedule([(last.players, last.games // 2 - 1)], gauntlet)
    assert sorted(repr(f[1:]) for f in fixtures(grown)) == sorted(
        repr(f[1:]) for f in fixtures(fresh)
    )


@given(STAGES)
def test_a_later_stage_never_renumbers_a_game(stages):
    _, grown = schedule(stages)
    for fixture in fixtures(schedule(stages[:1])[1]):
        assert grown.fixture(fixture.id) == fixture


@given(STAGES, st.sets(st.integers(1, 200)), st.integers(1, 30))
def test_each_missing_game_is_handed_out_once_in_chunks_of_any_size(stages, logged, size):
    manifest, planned = schedule(stages)
    done, order = IdSet(), PlayOrder(manifest)
    for game in logged:
        done.add(game)
    chunks = [
        span[at : at + size] for span in order.missing(done) for at in range(0, len(span), size)
    ]
    missing = [fixture.id for chunk in chunks for fixture in order.fixtures(chunk)]
    wanted = {fixture.id for fixture in fixtures(planned)}
    assert sorted(missing) == sorted(wanted - logged)
    assert planned.count_wanted(done) == len(wanted & logged)


@pytest.mark.parametrize("bots", [7, 60])
def test_wherever_a_round_robin_stops_the_bots_have_about_as_many_games(bots):
    players = tuple(
        Player(label=f"b{n}", name=f"b{n}", version="0", kind="script") for n in range(bots)
    )
    stage = Stage(players=tuple(player.label for player in players), games=2000 // bots // 2 * 2)
    manifest = replace(schedule([("ab", 0)])[0], players=players, stages=(stage,))
    games = dict.fromkeys(stage.players, 0)
    for fixture in PlayOrder(manifest).fixtures(range(1, Schedule(manifest).planned + 1)):
        games[fixture.white.label] += 1
        games[fixture.black.label] += 1
        if fixture.id % 20 == 0:
            least, most = min(games.values()), max(games.values())
            assert most - least <= (4 + least // bots) * (1 + bots % 2)


def test_a_late_bot_plays_first_until_it_has_caught_up():
    manifest, _ = schedule([("abcd", 9), ("abcde", 0)])
    done = IdSet()
    first = PlayOrder(replace(manifest, stages=manifest.stages[:1]))
    for fixture in first.fixtures(range(1, 6 * 4 * 4 + 1)):  # four pairs of each pairing
        done.add(fixture.id)
    order = PlayOrder(manifest)
    coming = [fixture for span in order.missing(done) for fixture in order.fixtures(span)]
    assert all("e" in (one.white.name, one.black.name) for one in coming[: 4 * 4 * 4])


def test_a_billion_games_are_not_walked_through_before_the_first(monkeypatch):
    manifest, _ = schedule([("abc", 80_000_000), ("bcd", 0)])
    done, runs = IdSet(), itertools.count()
    done.add(1)
    ids = Schedule.ids
    monkeypatch.setattr(Schedule, "ids", lambda *given: (next(runs), ids(*given))[1])
    dealer = RoundRobin(manifest, done)
    assert dealer.games_left() == (3 * 2 * 160_000_002, 0)
    assert next(filter(None, dealer.numbers(endless=False))).start == 1
    assert next(runs) < 10_000
