"""Bad input to the engine's public functions raises an ArenaError of the usual Python kind."""

import pytest

from arena import Move, Position, Variant, playouts, search
from mill_common.errors import ArenaError

START = Position.start("mlynek")
OVER = Position.parse("achi", "WWW/BB./... b 1 2 0")


@pytest.mark.parametrize(
    ("call", "kind"),
    [
        (lambda: Position(), TypeError),
        (lambda: Position.start(None), TypeError),
        (lambda: Position.start("chess"), ValueError),
        (lambda: Position.start("a\0.toml"), ValueError),
        (lambda: Position.parse("mlynek", 5), TypeError),
        (lambda: Position.parse("mlynek", ""), ValueError),
        (lambda: START.play(None), TypeError),
        (lambda: START.play("a1-a2"), ValueError),
        (lambda: START.pieces("white"), TypeError),
        (lambda: START.in_hand(0), TypeError),
        (lambda: Move.parse(b"a1"), TypeError),
        (lambda: Move(target=1), ValueError),
        (lambda: Variant.from_dict("mlynek"), TypeError),
        (lambda: Variant.from_dict({1: 2}), ValueError),
        (lambda: search(OVER), ValueError),
        (lambda: search(START, depth="3"), TypeError),
        (lambda: search(START, nodes=0), ValueError),
        (lambda: search(START, time="1"), TypeError),
        (lambda: search(START, seed=0.5), TypeError),
        (lambda: playouts(START, None), TypeError),
    ],
)
def test_bad_input_raises_an_arena_error(call, kind):
    with pytest.raises(ArenaError) as caught:
        call()
    assert isinstance(caught.value, kind)


def test_a_count_may_be_written_as_a_float():
    assert search(START, nodes=1e3, seed=1) == search(START, nodes=1000, seed=1)
    assert playouts(START, 1e2, seed=1) == playouts(START, 100, seed=1)
