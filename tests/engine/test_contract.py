"""What must hold in every variant: built in, overridden, from a file, or made up on the spot."""

import pickle
from itertools import product

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from arena import Color, IllegalMoveError, Position, PositionError, Variant, VariantError
from mill_engine.catalog import get_variant
from mill_engine.position import perft
from mill_engine.search.policy import Duel, Policy
from mill_engine.symmetry import symmetries
from naive_rules import NaiveGame
from played import ALL_VARIANTS, short_name

OVERRIDDEN = (
    "nine-mens-morris:flying=false",
    "nine-mens-morris:mill=win",
    "nine-mens-morris:pieces=3",
    "six-mens-morris:flying=true,slide_while_placing=true",
    "twelve-mens-morris:full_board_draws=false,mill=none",
    "nine-mens-morris:remove_from_mills=always",
    "six-mens-morris:remove_from_mills=never",
    "mlynek:repetitions=0,quiet_limit=7",
    "mlynek:repetitions=2,quiet_limit=0",
    "mlynek:mill=remove,pieces=4",
    "achi:pieces=5,full_board_draws=true",
    "morabaraba:marks=true,one_time_mills=true,slide_while_placing=true",
    "six-mens-morris:bar_mill_return=true,one_time_mills=true,remove_from_mills=never",
    "cham-gonu:pieces=13,full_board_draws=true",
    "pat-gonu:flying=true,repetitions=2",
    "umul-gonu:repetitions=2",
)
every_variant = pytest.mark.parametrize("name", ALL_VARIANTS + OVERRIDDEN, ids=short_name)
rngs = st.randoms(use_true_random=True)
GRID = [file + rank for file, rank in product("abcdef", ("1", "2", "3", "9", "10", "11"))]


def twin_of(position):
    """For the start, or a position that remembers nothing."""
    return NaiveGame(
        position.variant.to_dict(),
        {color.value: position.pieces(color) for color in Color},
        {color.value: position.in_hand(color) for color in Color},
        position.turn.value,
        position.quiet_turns,
        is_start=position == Position.start(position.variant),
    )


def check_agreement(position, twin):
    moves = [str(move) for move in position.legal_moves()]
    assert sorted(moves) == sorted(twin.legal_moves())
    outcome = position.outcome
    assert (outcome and (outcome.winner and outcome.winner.value, outcome.reason)) == twin.outcome()
    assert (position.turn.value, set(position.marked)) == (twin.turn, twin.marked)
    for color in Color:
        assert list(position.pieces(color)) == sorted(twin.pieces[color.value])
        assert position.in_hand(color) == twin.hands[color.value]
        assert set(map(frozenset, position.spent_mills(color))) == twin.spent[color.value]
    assert (position.quiet_turns, position.repetitions) == (twin.quiet, twin.occurrences())
    if moves:
        assert perft(position, 1) == len(moves)


def check_game(position, rng):
    """Follows a whole game of the engine's fast path with `Position` and with the naive rules."""
    policy = Policy(position.variant)
    moves, _, _ = Duel(policy, policy, position).play(rng.getrandbits(64), ())
    twin = twin_of(position)
    for move in moves:
        check_agreement(position, twin)
        if len(str(position).split()) > 5 and rng.random() < 0.1:
            check_refusals(position, rng, twin)
        position = position.play(move)
        twin.play(move)
    check_agreement(position, twin)
    assert position.outcome is not None


def check_refusals(position, rng, twin=None):
    """Near misses of legal moves, and moves at random, are played only if they are legal."""
    twin = twin or twin_of(position)
    legal = twin.legal_moves()
    points = position.variant.points
    steps = [move.partition("x")[0] for move in sorted(legal)[:: len(legal) // 10 + 1]]
    steps += ["-".join(filter(None, step)) for step in twin.barred_steps()]
    steps += [*points, *(f"{rng.choice(points)}-{rng.choice(points)}" for _ in range(30))]
    for move in steps + [f"{step}x{rng.choice(points)}" for step in steps]:
        if move in legal:
            assert position.play(move).turn is position.turn.opponent
        else:
            with pytest.raises(IllegalMoveError):
                position.play(move)


def reached(variant, rng):
    """Some position of a random game."""
    positions = [Position.start(variant)]
    while moves := positions[-1].legal_moves():
        positions.append(positions[-1].play(rng.choice(moves)))
    return rng.choice(positions)


def scattered(variant, rng):
    """Pieces and hands at random, as play from the start would seldom leave them."""
    while True:
        free = rng.sample(variant.points, len(variant.points))
        signs, hands = {}, []
        for sign in "WB":
            count = rng.randint(0, min(variant.pieces, len(free)))
            signs |= {free.pop(): sign for _ in range(count)}
            hands.append(rng.choice([0, rng.randint(0, variant.pieces - count)]))
        try:
            return Position.parse(
                variant, f"{rows(variant, signs)} {rng.choice('wb')} {hands[0]} {hands[1]} 0"
            )
        except PositionError:  # the game would have ended earlier
            continue


def rows(variant, signs):
    ranks = sorted({int(point[1:]) for point in variant.points}, reverse=True)
    return "/".join(
        "".join(signs.get(point, ".") for point in variant.points if int(point[1:]) == rank)
        for rank in ranks
    )


@st.composite
def made_up_variants(draw):
    """Any graph with any mills, up to the limits on points, links and mills."""
    rng = draw(rngs)
    points = rng.sample(GRID, rng.choice([3, 5, 8, 12, 20, 31, 32]))
    rules = {
        "name": "made-up",
        "points": points,
        "lines": [rng.sample(points, 2) for _ in range(rng.choice([4, 30, 70, 128]))],
        "mills": [rng.sample(points, 3) for _ in range(rng.choice([1, 10, 128]))],
        "pieces": rng.randint(1, len(points) // 2 + 2),
        "mill": draw(st.sampled_from(["remove", "win", "none"])),
        "flying": draw(st.booleans()),
        "slide_while_placing": draw(st.booleans()),
        "full_board_draws": draw(st.booleans()),
        "repetitions": draw(st.sampled_from([3, 0, 2])),
        "quiet_limit": draw(st.integers(1, 20)),
    }
    if rules["mill"] == "remove":
        rules["remove_from_mills"] = draw(st.sampled_from(["last-resort", "always", "never"]))
        rules |= {key: draw(st.booleans()) for key in ("marks", "bar_mill_return")}
        rules["one_time_mills"] = len(rules["mills"]) <= 32 and draw(st.booleans())
        rules["endgame_quiet_limit"] = draw(st.integers(0, rules["quiet_limit"] - 1))
    if draw(st.booleans()):
        third = len(points) // 3
        rules["homes"] = [points[:third], points[third : 2 * third]]
        rules["enter_beside_opponent"] = rng.sample(points, 2)
        rules["barred_first_turns"] = rng.sample(points, 2)
    try:
        return Variant.from_dict(rules)
    except VariantError:
        reject()


@every_variant
@settings(max_examples=15)
@given(rng=rngs)
def test_games_follow_the_naive_rules(name, rng):
    check_game(Position.start(name), rng)
    check_game(scattered(get_variant(name), rng), rng)


@settings(max_examples=80)
@given(variant=made_up_variants(), rng=rngs)
def test_games_on_any_board_follow_the_naive_rules(variant, rng):
    check_game(Position.start(variant), rng)
    position = scattered(variant, rng)
    check_refusals(position, rng)
    check_game(position, rng)


@every_variant
@settings(max_examples=10)
@given(rng=rngs)
def test_only_legal_moves_can_be_played(name, rng):
    check_refusals(scattered(get_variant(name), rng), rng)


@every_variant
@settings(max_examples=10)
@given(rng=rngs)
def test_text_and_pickle_give_the_position_back(name, rng):
    position = reached(name, rng)
    signs = {point: color.name[0] for color in Color for point in position.pieces(color)}
    signs |= dict.fromkeys(position.marked, "X")
    assert str(position).split()[0] == rows(position.variant, signs)
    read, unpickled = Position.parse(name, str(position)), pickle.loads(pickle.dumps(position))
    for copy in (read, unpickled):
        assert (copy, copy.key, hash(copy)) == (position, position.key, hash(position))
        assert str(copy) == str(position)
    assert (read.repetitions, unpickled.repetitions) == (1, position.repetitions)
    assert unpickled.legal_moves() == position.legal_moves()


@every_variant
@settings(max_examples=5)
@given(rng=rngs)
def test_a_mirrored_position_has_the_mirrored_moves(name, rng):
    position = scattered(get_variant(name), rng)
    variant = position.variant
    images = [variant.points[at] for at in rng.choice(symmetries(variant))]
    image = dict(zip(variant.points, images, strict=True)) | {None: None}
    signs = {image[point]: color.name[0] for color in Color for point in position.pieces(color)}
    mirrored = Position.parse(variant, rows(variant, signs) + " " + str(position).split(" ", 1)[1])
    assert mirrored.outcome == position.outcome
    assert {(move.source, move.target, move.removed) for move in mirrored.legal_moves()} == {
        (image[move.source], image[move.target], image[move.removed])
        for move in position.legal_moves()
    }
