"""The engine against figures and cases that were worked out without it."""

import json

import pytest

from arena import Position
from mill_engine.position import perft
from samples import COUNTS, DATA

CASES = json.loads((DATA / "rule-cases.json").read_text())


@pytest.mark.parametrize("variant", COUNTS)
def test_perft_gives_every_reference_count(variant):
    expected = COUNTS[variant]["perft"]
    start = Position.start(variant)
    assert [perft(start, depth + 1) for depth in range(len(expected))] == expected


@pytest.mark.parametrize("variant", COUNTS)
def test_making_the_last_turn_gives_the_same_count(variant):
    assert perft(Position.start(variant), 5, bulk=False) == COUNTS[variant]["perft"][4]


def test_perft_ignores_the_draw_rules():
    start = Position.start("mlynek:quiet_limit=1,repetitions=2")
    assert perft(start, 9) == COUNTS["mlynek"]["perft"][8]
    drawn = Position.parse("mlynek", "WB./WB./.WB w 0 0 100")
    fresh = Position.parse("mlynek", "WB./WB./.WB w 0 0 0")
    assert drawn.outcome.reason == "quiet-limit"
    assert [perft(drawn, depth) for depth in (2, 6)] == [perft(fresh, depth) for depth in (2, 6)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['variant']}: {case['case']}")
def test_rule_case(case):
    position = Position.start(case["variant"])
    for move in case["moves"].split():
        position = position.play(move)
    assert (position.outcome.result if position.outcome else "*") == case["result"]
    assert sorted(map(str, position.legal_moves())) == case["legal"].split()


@pytest.mark.parametrize("variant", [name for name in COUNTS if "solved" in COUNTS[name]])
def test_the_reachable_positions_are_as_many_as_in_the_reference(variant):
    start = Position.start(f"{variant}:repetitions=0")
    seen, frontier = {start}, {start}
    while frontier:
        frontier = {old.play(move) for old in frontier for move in old.legal_moves()} - seen
        seen |= frontier
    assert len(seen) == len({position.key for position in seen})
    assert len(seen) == COUNTS[variant]["solved"]["positions"]
