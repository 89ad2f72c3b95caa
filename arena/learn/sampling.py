"""Positions from the play of a built-in bot that sometimes moves at random."""

import itertools
import warnings
from collections.abc import Iterator

from arena.learn.datasets import Dataset, Labeller
from arena.players.seats.builtin import builtin_policy
from arena.records.game import Game
from arena.records.tournament import VariantLike, find_variant
from mill_common import checks
from mill_common.errors import WrongTypeError
from mill_engine import bits
from mill_engine.position import Position
from mill_engine.search.policy import Policy
from mill_engine.solving.api import how_to_build
from mill_engine.variant import Variant

BOT = "alphabeta:depth=2"
ERROR = 0.25
MAX_ROWS = 10**8


def sample(
    variant: VariantLike,
    n: int,
    seed: int | None = None,
    *,
    bot: str = BOT,
    error: float = ERROR,
    exact: bool = True,
) -> Dataset:
    """`n` rows from games of a built-in bot against itself, with the share `error` of random turns.

    The rows are whole games, one after another. `exact=False` leaves out the exact values.
    """
    found, n, seed = (
        find_variant(variant),
        checks.whole("n", n, 1, MAX_ROWS),
        checks.seed("seed", seed),
    )
    if not isinstance(bot, str):
        raise WrongTypeError.of("bot is the name of a built-in bot", bot)
    error = checks.number("error", error, 0, 1)
    labeller = Labeller(found, exact)
    labeller.check_room(n)
    if exact and not (labeller.oracle and labeller.oracle.complete):
        lacking = "some rows have" if labeller.oracle else "the rows have"
        warnings.warn(f"{lacking} no exact value: {how_to_build(found)}", stacklevel=2)
    games = noisy_games(found, bot, error, seed)
    decisions = itertools.chain.from_iterable(map(labeller.decisions, games))
    return labeller.dataset(itertools.islice(decisions, n))


def noisy_games(variant: Variant, bot: str, error: float, seed: int) -> Iterator[Game]:
    """Endless games, which the seed alone decides."""
    skilled, careless = builtin_policy(bot, variant), Policy(variant)
    for number in itertools.count():
        game_seed = bits.stream(seed, number)
        slips = bits.mix(game_seed)
        position, moves = Position.start(variant), list[str]()
        skilled.new_game()
        while position.outcome is None:
            policy = careless if bits.stream(slips, len(moves)) < error * 2**64 else skilled
            moves.append(str(policy.move(position, game_seed, len(moves), 1e9)))
            position = position.play(moves[-1])
        yield Game(
            id=number + 1,
            variant=variant,
            white=bot,
            black=bot,
            result=position.outcome.result,
            termination=position.outcome.reason,
            moves=tuple(moves),
            seed=game_seed,
        )
