"""The tables agree with the reference counts and with plainer methods."""

import json
import random
from collections import Counter
from dataclasses import replace
from functools import cache

import pytest

import plain_solver
from arena import Position, Variant
from mill_engine.catalog import get_variant
from mill_engine.position import from_state, state_of
from mill_engine.solving import api as solved
from mill_engine.solving import build, plan
from mill_engine.solving.index import Indexer
from mill_engine.solving.oracle import Oracle
from mill_engine.solving.plan import Material
from mill_engine.variant import packed
from played import changed, random_game
from samples import COUNTS, DATA

SMALL = [name for name, counts in COUNTS.items() if "solved" in counts]
MORRIS = get_variant("nine-mens-morris")
REFERENCE = json.loads((DATA / "nine-mens-morris.json").read_text(encoding="utf-8"))
RING = ["a1 b1 c1", "c1 c2 c3", "a3 b3 c3", "a1 a2 a3"]


RING_OF_FOUR = Variant.from_dict({"name": "ring", "lines": RING, "pieces": 4, "flying": True})
ODD_VARIANTS = {
    "removals": get_variant("achi:mill=remove"),
    "safe mills": get_variant("achi:mill=remove,remove_from_mills=never"),
    "flying": RING_OF_FOUR,
    "sliding while placing": Variant.from_dict(
        {"name": "ring", "lines": RING, "pieces": 3, "slide_while_placing": True}
    ),
    "a full board draws": get_variant("achi:pieces=5,full_board_draws=true"),
    "a full board loses": get_variant("mlynek:pieces=5"),
    "a start with no symmetry": changed("achi", mill="remove", start="WB./.../... w 3 3 0"),
    "uneven hands": changed("achi", start="B.B/.B./... w 3 0 0"),
    "pong hau ki": get_variant(DATA / "variants" / "pong-hau-ki.toml"),
    "mu torere": get_variant(DATA / "variants" / "mu-torere.toml"),
    "a guarded centre": get_variant("mu-torere"),
    "a barred first turn": get_variant("umul-gonu"),
    "homes": get_variant("pat-gonu"),
    "marks": get_variant("achi:mill=remove,marks=true"),
    "spent mills and no way back": changed(
        RING_OF_FOUR, one_time_mills=True, bar_mill_return=True, start="WW./B./B.. w 2 2 0"
    ),
    "32 points": changed(DATA / "variants" / "four-squares.toml", mill="none", pieces=1),
}


@pytest.fixture(autouse=True, scope="module")
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MILL_ARENA_CACHE", str(tmp_path_factory.mktemp("tables")))
        yield


@pytest.mark.parametrize("name", SMALL)
def test_the_small_variants_have_the_reference_values(name):
    expected = COUNTS[name]["solved"]
    oracle, counts = solved.solve_game(get_variant(name))
    start = Position.start(name)
    assert oracle.probe(start) == (expected["value"], expected["turns_to_end"])
    assert sum(counts) == expected["positions"]
    assert counts == (expected["wins"], expected["draws"], expected["losses"])
    moves = {str(move): verdict.value for move, verdict in oracle.moves(start).items()}
    assert len(moves) == 9
    assert moves.items() >= expected["first_moves"].items()


@cache
def solution(variant):
    graph = plain_solver.graph_of(variant)
    return graph, plain_solver.turns_to_end(graph)


def in_memory(variant):
    passes = plan.passes(variant, [Material.of(packed(variant).start)])
    return build.build_in_memory(variant, passes)


@pytest.mark.parametrize("variant", ODD_VARIANTS.values(), ids=ODD_VARIANTS)
def test_every_entry_equals_that_of_a_plain_solver(variant):
    graph, turns = solution(variant)
    stretches = plain_solver.stretches(graph, turns)
    oracle, counts = solved.solve_game(variant)
    for position in graph:
        entry = oracle.tablebase.entry(position)
        found = entry.code - 1, entry.stretch
        assert found == (turns.get(position, -1), stretches.get(position, -1)), position
    wins = sum(left % 2 for left in turns.values())
    assert counts == (wins, len(graph) - len(turns), len(turns) - wins)


@pytest.mark.parametrize(
    ("name", "limit"),
    [("removals", 3), ("flying", 1), ("sliding while placing", 5), ("uneven hands", 2)],
)
def test_a_large_table_marks_exactly_what_the_quiet_limit_spoils(monkeypatch, name, limit):
    monkeypatch.setattr(plan, "_MOST_TIMED", -1)
    graph, turns = solution(ODD_VARIANTS[name])
    expected = plain_solver.stretches_under(graph, turns, limit)
    variant = replace(ODD_VARIANTS[name], quiet_limit=limit)
    tablebase = Oracle(variant, in_memory(variant)).tablebase
    for position in graph:
        entry = tablebase.entry(position)
        assert entry.value == (1 + turns[position] % 2 if position in turns else 0)
        assert min(entry.stretch, limit + 1) == expected.get(position, -1), position
    assert 100 < sum(stretch > limit for stretch in expected.values()) < len(expected) - 100


def test_a_level_above_255_is_kept_whole(monkeypatch):
    """A spoiled conversion is due just past the limit, which is the quick way to such a level."""
    monkeypatch.setattr(plan, "_MOST_TIMED", -1)
    variant = replace(ODD_VARIANTS["removals"], quiet_limit=2)
    late = build.Solver.__init__

    def far_limit(self, variant, wanted, *rest):
        late(self, variant, wanted, *rest)
        if wanted.stage == (Material(4, 4),):
            self._late = 300

    monkeypatch.setattr(build.Solver, "__init__", far_limit)
    table = in_memory(variant)[Material(4, 4), "limit2"]
    assert table.figures.longest >= 300
    tablebase = Oracle(variant, in_memory(variant)).tablebase
    longest = max(tablebase.entry(at).stretch for at in solution(ODD_VARIANTS["removals"])[1])
    assert 300 <= longest <= table.figures.longest


def test_a_processor_without_the_instructions_builds_the_same_tables(monkeypatch):
    def planes():
        tables = in_memory(get_variant("six-mens-morris:pieces=4,flying=true"))
        return {key: dict(table.planes.views) for key, table in tables.items()}

    usual = planes()
    monkeypatch.setattr(build, "indexer_for", cache(lambda group: Indexer(group, False)))
    assert planes() == usual


def test_placing_tables_of_nine_mens_morris_have_the_reference_counts():
    solved.solve_endgames(MORRIS, 4, threads=2)
    roots = [Material(2, 3, 2, 1), Material(2, 3, 1, 1), Material(3, 3, 1, 1)]
    build.build_tables(MORRIS, plan.passes(MORRIS, roots), 2)
    found = {str(m): list(tally[:3]) for m, tally in solved.oracle_for(MORRIS).tallies.items()}
    assert len(found) > 10
    assert found.items() <= REFERENCE["tables"].items()


def test_nine_mens_morris_needs_the_tables_of_the_reference_and_no_others():
    passes = plan.passes(MORRIS, [Material(0, 0, 9, 9)])
    assert {str(m) for stage, _ in passes for m in stage} == REFERENCE["tables"].keys()
    timed = {m for stage, measure in passes for m in stage if measure == plan.LENGTHS}
    assert timed >= set(plan.endgames(MORRIS, 6))
    assert Material(7, 7) not in timed


def test_the_endgames_of_nine_mens_morris_have_the_reference_counts():
    tallies = solved.solve_endgames(MORRIS, 4, threads=2).tallies
    found = {str(material): tally._asdict() for material, tally in tallies.items()}
    assert found.keys() == {"3v3", "3v4", "4v3", "4v4"}
    for name, expected in COUNTS["nine-mens-morris"]["endgames"].items():
        assert found[name].items() >= expected.items()


def test_an_endgame_entry_follows_from_those_after_each_move():
    tablebase = solved.solve_endgames(MORRIS, 4, threads=2).tablebase
    rng = random.Random(1)
    seen = Counter()
    for _ in range(4000):
        own, opp = rng.choice((3, 4)), rng.choice((3, 4))
        points = [1 << point for point in rng.sample(range(24), own + opp)]
        position = from_state(MORRIS, (sum(points[:own]), sum(points[own:]), 0, 0, 0, 0))
        after = [tablebase.entry(position.play(m)).code for m in position.legal_moves()]
        losing = [code for code in after if code % 2]
        expected = min(losing) + 1 if losing else 0 if 0 in after else max(after, default=0) + 1
        assert tablebase.entry(position).code == expected, position
        seen[expected and 1 + expected % 2] += 1
    assert min(seen[0], seen[1], seen[2]) > 100


def test_six_mens_morris_is_a_draw_of_42_million_positions():
    variant = get_variant("six-mens-morris")
    assert solved.known_value(variant) == ("draw", "", None)  # before any table is built
    oracle, counts = solved.solve_game(variant, threads=2)
    assert oracle.probe(Position.start(variant)).value == "draw"
    assert round(sum(counts) / 1e6) == 42
    assert solved.known_value(variant) == ("draw", "", None)


def test_threads_build_the_same_tables_as_one(monkeypatch, tmp_path):
    monkeypatch.setattr(build, "_BAND", 500)
    built = []
    for threads in (1, 4):
        monkeypatch.setenv("MILL_ARENA_CACHE", str(tmp_path / str(threads)))
        solved.solve_endgames(get_variant("six-mens-morris"), 4, threads)
        built.append({f.name: f.read_bytes() for f in (tmp_path / str(threads)).rglob("?v?.*")})
    assert len(built[0]) == 8
    assert built[0] == built[1]


def test_a_position_that_play_cannot_reach_is_solved_too():
    position = Position.parse("achi", "WW./.../BB. w 1 0 0")
    assert solved.oracle_for(position.variant).probe(position) is None
    assert solved.solve_position(position).probe(position) == ("win", 1)


@pytest.mark.parametrize(
    "name",
    [
        "three-mens-morris:quiet_limit=1",
        "three-mens-morris:quiet_limit=6,repetitions=0",
        "three-mens-morris:quiet_limit=9,repetitions=2",
        "achi:quiet_limit=14",
        "achi:quiet_limit=12,repetitions=2",
        "achi:mill=remove,quiet_limit=4,repetitions=2",
        "achi:mill=remove,quiet_limit=6,repetitions=2,endgame_quiet_limit=2,bar_mill_return=true",
        "mu-torere:quiet_limit=5,repetitions=2",
        "pat-gonu:quiet_limit=12,repetitions=2",
    ],
)
def test_values_under_the_draw_rules_equal_those_of_a_full_search(name):
    oracle, minimax = solved.oracle_for(get_variant(name)), plain_solver.Minimax()
    overruled = 0
    for seed in range(150):
        position = Position.start(name)
        for move in random_game(name, seed).moves:
            verdicts = oracle.moves(position)
            assert oracle.probe(position).value == minimax.value(position), position
            position = position.play(move)
            value = minimax.value(position)
            played = next(found for legal, found in verdicts.items() if str(legal) == move)
            assert played.value == {"win": "loss", "draw": "draw", "loss": "win"}[value]
            overruled += value == "draw" and oracle.tablebase.entry(position).code > 0
    assert overruled > 0


def test_known_values_are_ours_or_credited():
    assert solved.known_value(get_variant("achi")) == ("win", "", 11)
    assert solved.known_value(get_variant("mlynek:repetitions=0")) == ("draw", "", None)
    assert solved.known_value(MORRIS) == ("draw", "Gasser", None)
    assert solved.known_value(replace(MORRIS, name="renamed")) == ("draw", "Gasser", None)
    assert solved.known_value(get_variant("lasker")) == ("draw", "Gévay and Danner", None)
    assert solved.known_value(get_variant("twelve-mens-morris")) == ("win", "", None)
    assert solved.known_value(get_variant("morabaraba")) is None


@pytest.mark.parametrize("override", ["flying=false", "pieces=8", "quiet_limit=50", "mill=win"])
def test_a_published_value_is_not_claimed_for_other_rules(override):
    assert solved.known_value(get_variant(f"nine-mens-morris:{override}")) is None


def test_a_quiet_limit_too_short_for_the_win_makes_the_game_a_draw():
    values = {
        limit: solved.known_value(get_variant(f"three-mens-morris:quiet_limit={limit}")).value
        for limit in (1, 2, 3, 4)
    }
    assert values == {1: "draw", 2: "draw", 3: "win", 4: "win"}


@pytest.mark.parametrize("name", SMALL)
def test_random_odds_are_the_reference_ones_and_only_without_repetition(name):
    odds = solved.random_odds(get_variant(f"{name}:repetitions=0"))
    assert odds._asdict() == pytest.approx(COUNTS[name]["random_play_exact"], abs=1e-9)
    assert solved.random_odds(get_variant(name)) is None


@pytest.mark.parametrize(
    "variant",
    [
        replace(ODD_VARIANTS["sliding while placing"], repetitions=0, quiet_limit=2),
        replace(ODD_VARIANTS["flying"], repetitions=0, quiet_limit=3),
        changed("mlynek", repetitions=0, quiet_limit=9, start="WB./BW./.BW w 0 0 4"),
        replace(RING_OF_FOUR, repetitions=0, quiet_limit=4, endgame_quiet_limit=2),
        get_variant("umul-gonu:repetitions=0"),
    ],
    ids=["sliding while placing", "removals", "a start with quiet turns", "endgame", "umul"],
)
def test_random_odds_equal_a_sum_over_all_games(variant):
    @cache
    def odds(state):
        position = from_state(variant, state)
        if position.outcome:
            return [position.outcome.result == result for result in ("1-0", "1/2-1/2", "0-1")]
        after = [odds(state_of(position.play(move))) for move in position.legal_moves()]
        return [sum(column) / len(after) for column in zip(*after, strict=True)]

    assert solved.random_odds(variant) == pytest.approx(odds(state_of(Position.start(variant))))


def test_a_large_variant_has_no_exact_odds():
    assert solved.random_odds(get_variant("six-mens-morris:repetitions=0")) is None


def test_a_plan_puts_every_table_after_those_that_it_reads():
    variant = get_variant("lasker-morris:pieces=5")
    done = set()
    for stage in plan.in_order(plan.explore(variant, [Material(0, 0, 5, 5)])):
        assert plan.needs(variant, stage) <= done
        done.add(stage)
    assert (Material(3, 5), Material(5, 3)) in done
