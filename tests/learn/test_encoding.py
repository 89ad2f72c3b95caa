"""Positions as arrays, and turns as actions."""

import pickle
import random
import subprocess
import sys

import numpy as np
import pytest

from arena import ArenaError, IllegalMoveError, Move, Position
from arena.learn import Encoding
from duels import after
from mill_engine.symmetry import symmetries
from played import ALL_VARIANTS, random_moves, short_name

VARIANTS = (*ALL_VARIANTS, "morris:remove_from_mills=never", "morris:remove_from_mills=always")
MORRIS = Encoding("morris")


def positions_of(variant, seed):
    position = Position.start(variant)
    for move in random_moves(variant, random.Random(seed)):
        yield position
        position = position.play(move)
    yield position


MILL_DUE = after("morris", "a1 b2 a4 b4")  # a7 closes a mill


def test_the_numbering_is_the_released_one():
    assert (MORRIS.feature_count, MORRIS.action_count) == (52, 624)
    numbers = {"a1": (0,), "g7": (23,), "a7xb2": (2, 27), "a1-a4": (49,), "g7-g4xa1": (622, 24)}
    assert {move: MORRIS.to_actions(move) for move in numbers} == numbers
    assert [MORRIS.action_names[action] for action in (2, 27, 622)] == ["a7", "xb2", "g7-g4"]
    small = Encoding("mlynek:quiet_limit=10")
    seen = small.observe(Position.parse(small.variant, "W../.B./..W b 1 2 5"))
    assert seen.dtype == np.float32
    assert {small.feature_names[at]: seen[at] for at in np.flatnonzero(seen)} == pytest.approx(
        {"own b2": 1, "opponent's a3": 1, "opponent's c1": 1, "quiet turns": 0.5}
        | {"own hand": 2 / 3, "opponent's hand": 1 / 3}
    )
    assert np.flatnonzero(seen).tolist() == [4, 11, 15, 18, 19, 21]


def test_the_removal_is_seen_with_the_piece_already_placed():
    seen = dict(zip(MORRIS.feature_names, MORRIS.observe(MILL_DUE, after=2), strict=True))
    assert (seen["own a7"], seen["removing"], seen["own hand"]) == pytest.approx((1, 1, 6 / 9))
    legal = np.flatnonzero(MORRIS.mask(MILL_DUE, after=2))
    assert [MORRIS.action_names[action] for action in legal] == ["xb2", "xb4"]


@pytest.mark.parametrize("variant", VARIANTS, ids=short_name)
def test_the_legal_actions_spell_exactly_the_legal_moves(variant):
    encoding = Encoding(variant)
    for position in positions_of(variant, 1):
        spelled = {}
        for first in np.flatnonzero(encoding.mask(position)):
            if move := encoding.to_move(position, first):
                spelled[move] = (first,)
                continue
            for second in np.flatnonzero(encoding.mask(position, first)):
                spelled[encoding.to_move(position, second, first)] = (first, second)
        assert spelled == {move: encoding.to_actions(move) for move in position.legal_moves()}


@pytest.mark.parametrize("variant", ["morris", "lasker", "achi"])
def test_every_action_outside_the_mask_is_refused(variant):
    encoding = Encoding(variant)
    cases = [(position, None) for position in list(positions_of(variant, 2))[::-25]]
    for position, first in cases + [(MILL_DUE, 2)] * (variant == "morris"):
        for action in np.flatnonzero(~encoding.mask(position, first)):
            with pytest.raises(IllegalMoveError):
                encoding.to_move(position, action, first)


@pytest.mark.parametrize("variant", ["mlynek", "nine-mens-morris", "twelve-mens-morris"])
def test_a_symmetry_gives_the_arrays_of_the_turned_game(variant):
    encoding = Encoding(variant)
    points = encoding.variant.points
    moves = list(map(Move.parse, random_moves(variant, random.Random(3))))
    assert len(encoding.symmetries) == (8 if variant == "mlynek" else 16)
    for symmetry, images in zip(encoding.symmetries, symmetries(encoding.variant), strict=True):
        image = {point: points[at] for point, at in zip(points, images, strict=True)}.get
        plain = turned = Position.start(variant)
        for move in moves:
            twin = Move(image(move.source), image(move.target), image(move.removed))
            actions = encoding.to_actions(move)
            assert tuple(symmetry.images[list(actions)]) == encoding.to_actions(twin)
            assert (encoding.observe(plain)[symmetry.features] == encoding.observe(turned)).all()
            assert (encoding.mask(plain)[symmetry.actions] == encoding.mask(turned)).all()
            plain, turned = plain.play(move), turned.play(twin)


def test_several_positions_give_a_row_each():
    positions, firsts = [Position.start("morris"), MILL_DUE], [None, 2]
    for method in (MORRIS.observe, pickle.loads(pickle.dumps(MORRIS)).mask):
        assert np.array_equal(method(iter(positions)), list(map(method, positions)))
        assert np.array_equal(method(positions, firsts), list(map(method, positions, firsts)))
    assert MORRIS.observe([]).shape == (0, 52)


def test_a_policy_is_asked_again_for_the_removal_and_held_to_legal_actions():
    scores = np.zeros(624)
    scores[[0, 2, 24, 28]] = 9, 5, 9, 1  # a1 is taken, and is not the opponent's
    asked = []

    def policy(observation, mask):
        asked.append((observation[50], mask.sum()))
        return scores[None]

    assert MORRIS.choose(MILL_DUE, policy) == MORRIS.choose(MILL_DUE, scores) == Move.parse("a7xb4")
    assert asked == [(0, 20), (1, 2)]
    assert MORRIS.choose(MILL_DUE, lambda _, mask: mask.argmax()) == Move.parse("a7xb2")


def test_with_a_generator_the_scores_are_weights():
    weights = np.zeros(624)
    weights[[0, 1, 30]] = 3, 1, 100
    rng, start = np.random.default_rng(1), Position.start("morris")
    drawn = [str(MORRIS.choose(start, weights, rng)) for _ in range(400)]
    assert set(drawn) == {"a1", "a4"}
    assert drawn.count("a1") == pytest.approx(300, abs=30)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Encoding("moris"), "no variant named"),
        (lambda: MORRIS.observe(Position.start("mlynek")), "not of mlynek"),
        (lambda: MORRIS.observe(str(MILL_DUE)), "not str"),
        (lambda: MORRIS.mask([MILL_DUE, None]), "not NoneType"),
        (lambda: MORRIS.mask([MILL_DUE], after=2), "an action or None for each"),
        (lambda: MORRIS.mask(MILL_DUE, after=5), r"no removal follows action 5 \(b6\)"),
        (lambda: MORRIS.to_move(MILL_DUE, 5, after=2), "a removal is due after a7"),
        (lambda: MORRIS.to_move(MILL_DUE, -1), "from 0 to 623"),
        (lambda: MORRIS.to_move(MILL_DUE, 2.0), "whole number"),
        (lambda: MORRIS.to_actions("b1"), "does not have"),
        (lambda: MORRIS.choose(MILL_DUE, [1, 2]), "624 scores"),
        (lambda: MORRIS.choose(MILL_DUE, np.full(624, np.nan)), "NaN"),
        (lambda: MORRIS.choose(MILL_DUE, -np.ones(624), np.random.default_rng(1)), "weights"),
        (lambda: Encoding("achi").choose(after("achi", "a1 b1 a2 b2 a3"), 0), "is over"),
    ],
)
def test_a_mistake_is_named(call, message):
    with pytest.raises(ArenaError, match=message):
        call()


def test_a_bot_that_encodes_loads_only_numpy():
    code = (
        "import sys, arena.learn; assert 'numpy' not in sys.modules; arena.learn.Encoding('achi');"
        "assert not {'pandas', 'scipy', 'pettingzoo'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-P", "-c", code], check=True)


@pytest.mark.parametrize(
    "variant", ["morabaraba:one_time_mills=true,marks=true", "umul-gonu", "pat-gonu"]
)
def test_an_observation_names_all_that_the_rules_remember(variant):
    encoding = Encoding(variant)
    first, kinds = 2 * len(encoding.variant.points) + 4, set()
    for position in (at for seed in range(6) for at in positions_of(variant, seed)):
        expected = {f"marked {point}" for point in position.marked}
        for word in str(position).split()[5:]:
            whose = "own" if word[0] == position.turn.value[0] else "opponent's"
            key, _, value = word[2:].partition("=")
            if word == "first":
                expected.add("first turn")
            elif key == "spent":
                expected |= {f"{whose} spent {mill}" for mill in value.split(",")}
            else:
                source, target = value.split("-")
                expected |= {f"{whose} last from {source}", f"{whose} last to {target}"}
        if variant == "pat-gonu" and position.turn.value == "black":
            expected.add("playing Black")
        seen = np.flatnonzero(encoding.observe(position))
        assert {encoding.feature_names[at] for at in seen if at >= first} == expected
        kinds |= expected
    assert kinds
