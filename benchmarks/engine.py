"""The engine's speed on Nine Men's Morris, beside OpenSpiel and Sanmill, on one core.

We and the peer take short rounds in turn, timed by CPU time, and the median round of each counts.
"""

import random
import statistics
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from time import process_time

import pyspiel

from arena import Position
from arena.players.seats.builtin import builtin_policy
from arena.simulation.study import plan_self_play
from benchmarks.row import Row
from benchmarks.sanmill import NoCounterError, Sanmill
from mill_engine.position import perft
from mill_engine.search.alphabeta import AlphaBeta
from mill_engine.search.mcts import Mcts

ROUNDS = 15
START = Position.start("nine-mens-morris")
GAME = pyspiel.load_game("nine_mens_morris")
SEARCH_SECONDS = 0.1

Round = Callable[[int], float]  # does the work of the round with that number; returns a rate


def timed(work: Callable[[int], int]) -> Round:
    def rate(number: int) -> float:
        began = process_time()
        return work(number) / (process_time() - began)

    return rate


def race(*runners: Round, rounds: int = ROUNDS) -> list[float]:
    results = [[runner(number) for runner in runners] for number in range(rounds)]
    return [statistics.median(rates) for rates in zip(*results, strict=True)]


def beside(work: str, unit: str, peer_name: str, target: int, *runners: Round) -> Row:
    ours, peer = race(*runners)
    return Row.at_least(target, work, ours, peer_name, peer, unit)


def open_spiel_random_games(number: int) -> int:
    bots = [pyspiel.make_uniform_random_bot(player, 2 * number + player) for player in (0, 1)]
    actions = 0
    for game in range(2000):
        state = GAME.new_initial_state()
        pyspiel.evaluate_bots(state, bots, 2000 * number + game)
        actions += state.move_number()
    return actions


def random_games() -> Row:
    peer = open_spiel_random_games
    with plan_self_play(START.variant, "random", seed=1).open(Path()) as work:

        def ours(number: int) -> int:
            return work(range(30_000 * number, 30_000 * (number + 1)), 60.0)[1].tally.turns

        peer_name = "OpenSpiel evaluate_bots, C++ random bots (actions)"
        return beside(
            "Random games in simulate", "turns/s", peer_name, 15, timed(ours), timed(peer)
        )


def python_loop() -> Row:
    def ours(number: int) -> int:
        random.seed(number)
        turns = 0
        for _ in range(1000):
            position = START
            while moves := position.legal_moves():
                position = position.play(random.choice(moves))
                turns += 1
        return turns

    def peer(number: int) -> int:
        random.seed(number)
        actions = 0
        for _ in range(500):
            state = GAME.new_initial_state()
            while moves := state.legal_actions():
                state.apply_action(random.choice(moves))
                actions += 1
        return actions

    work = "A Python loop of legal_moves, random.choice, play"
    peer_name = "the same loop on OpenSpiel (actions)"
    return beside(work, "turns/s", peer_name, 3, timed(ours), timed(peer))


def mcts_playouts() -> Row:
    """Both build a tree of the same size from the start, with one random game to a leaf."""
    size = 2000
    bot = Mcts(START.variant, size)

    def ours(number: int) -> int:
        playouts = 0
        for turn in range(10):
            bot.move(START, number, turn, 1e9)
            playouts += bot.playouts
        return playouts

    def peer(number: int) -> int:
        rollouts = pyspiel.RandomRolloutEvaluator(1, number)
        rival = pyspiel.MCTSBot(GAME, rollouts, 1.4, size, 1000, False, number, False)
        return int(rival.mcts_search(GAME.new_initial_state()).explore_count)

    return beside(
        "mcts, 2,000 playouts from the start",
        "playouts/s",
        "OpenSpiel MCTSBot",
        18,
        timed(ours),
        timed(peer),
    )


def middle_games() -> list[tuple[Position, list[str]]]:
    """Where games of `alphabeta` against itself stand after the placing, with the moves so far."""
    bot = builtin_policy("alphabeta", START.variant)
    found = []
    for seed in range(ROUNDS):
        bot.new_game()
        position, moves = START, []
        for turn in range(18):
            moves.append(str(bot.move(position, seed, turn, 1e9)))
            position = position.play(moves[-1])
        found.append((position, moves))
    return found


def alphabeta_nodes(sanmill: Path | None) -> Row:
    """A node is a position that a search reaches by making a move, leaves included."""
    games = middle_games()
    bot = AlphaBeta(START.variant).limit(time=SEARCH_SECONDS)
    bot.thorough = True

    def ours(number: int) -> int:
        bot.new_game()
        bot.move(games[number][0], number, 0, 1e9)
        return bot.nodes

    def plain_walk(number: int) -> int:
        return sum(perft(games[number][0], depth, bulk=False) for depth in (7, 8))

    runners = [timed(ours), timed(plain_walk)]
    missing = "No Sanmill binary was given."
    with ExitStack() as stack:
        if sanmill:
            try:
                rival = stack.enter_context(Sanmill(sanmill))
                runners.append(lambda number: rival.rate(games[number][1], SEARCH_SECONDS))
                missing = ""
            except NoCounterError as error:
                missing = str(error)
        nodes, leaves, *peer = race(*runners)
    return Row(
        work="alphabeta after the placing, 0.1 s a search",
        ours=nodes,
        peer_name="Sanmill",
        peer=peer[0] if peer else None,
        unit="nodes/s",
        ratio=nodes / peer[0] if peer else None,
        target="5 M or more",
        met=nodes >= 5e6,
        note=f"{nodes / leaves:.2f}× our perft ({leaves:,.0f} turns/s). {missing}".strip(),
    )


def measure(sanmill: Path | None = None) -> list[Row]:
    return [random_games(), python_loop(), mcts_playouts(), alphabeta_nodes(sanmill)]
