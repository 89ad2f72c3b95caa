"""Games as arrays with exact labels, and a bot's accuracy."""

import zlib

import numpy as np
import pytest

from arena import ArenaError, Color, IllegalMoveError, Position
from arena.analysis.solving import exact_moves, exact_value
from arena.learn import Encoding, accuracy, sample, scoring
from arena.learn.datasets import Labeller, games_dataset
from arena.records.loading.sources import load_games
from arena.records.pgn_writer import format_game
from played import game_of, random_game

WORTH = {"win": 1, "draw": 0, "loss": -1}
# Small enough to be solved on the spot, and a mill removes a piece.
TAKING = "three-mens-morris:mill=remove,pieces=4"


def logged(folder, *games):
    (folder / "games.pgn").write_text("".join(map(format_game, games)), encoding="utf-8")
    return load_games([folder / "games.pgn"])


def rows_of(game, exact=True):
    labeller = Labeller(game.variant, exact)
    return labeller.dataset(labeller.decisions(game))


def test_the_rows_replay_their_games(tmp_path):
    games = [random_game("morris", seed, id=seed, white="a", black="b") for seed in (4, 7)]
    data, encoding = games_dataset(logged(tmp_path, *games), exact=False), Encoding("morris")
    for game in games:
        rows, position, after = data[data.games == game.id], Position.start("morris"), None
        for row in range(len(rows)):
            assert rows.positions[row] == str(position)
            assert np.array_equal(rows.observations[row], encoding.observe(position, after))
            assert np.array_equal(rows.masks[row], encoding.mask(position, after))
            won = (game.result == "1-0") == (position.turn is Color.WHITE)
            assert (rows.outcomes[row], rows.players[row]) == (2 * won - 1, 1 - rows.turns[row] % 2)
            if move := encoding.to_move(position, rows.actions[row], after):
                assert str(move) == game.moves[rows.turns[row] - 1]
                position = position.play(move)
            after = None if move else rows.actions[row]
        assert position.outcome.result == game.result
    assert np.isnan(data.values).all()
    assert not data.best.any()


def test_the_labels_are_the_exact_values_of_both_halves_of_a_turn():
    encoding, second_halves = Encoding(TAKING), set()
    for seed in range(40):
        game = random_game(TAKING, seed)
        data, positions = rows_of(game), game.positions()
        for row, turn in enumerate(data.turns):
            position = positions[turn - 1]
            worths = {move: WORTH[value] for move, value in exact_moves(position).items()}
            step = int(row > 0 and data.turns[row - 1] == turn)
            if step:
                first = data.actions[row - 1]
                worths = {m: w for m, w in worths.items() if encoding.to_actions(m)[0] == first}
                second_halves.add(len(set(worths.values())))
            else:
                assert data.values[row] == WORTH[exact_value(position)]
            assert data.values[row] == max(worths.values())
            keeping = {
                encoding.to_actions(m)[step] for m in worths if worths[m] == data.values[row]
            }
            assert set(np.flatnonzero(data.best[row])) == keeping
    assert max(second_halves) > 1  # some removals were better than others


def test_perfect_play_keeps_to_the_best_actions_and_gets_the_value():
    data = sample("achi", 500, 1, bot="perfect", error=0)
    assert len(data) == 500
    assert data.best[np.arange(500), data.actions].all()
    assert np.array_equal(data.values, 1 - 2 * data.players)
    assert np.array_equal(data.values, data.outcomes)


def test_a_sample_follows_its_seed_and_can_be_saved(tmp_path):
    data = sample("achi", 300, 1)
    assert not data.best[np.arange(300), data.actions].all()
    assert not np.array_equal(data.actions, sample("achi", 300, 2).actions)
    np.savez(tmp_path / "data.npz", **sample("achi", 100, 1).arrays())
    with np.load(tmp_path / "data.npz") as saved:
        assert len(saved) == 10
        assert all(np.array_equal(saved[key], data[:100].arrays()[key]) for key in saved)


def test_a_sample_without_tables_says_so():
    with pytest.warns(UserWarning, match="no exact value.*arena solve"):
        data = sample("lasker", 50, 1)
    assert np.isnan(data.values).all()


def test_an_opening_is_left_out_and_a_forfeit_is_no_outcome():
    ending = {"result": "0-1", "termination": "timeout", "opening_turns": 2}
    data = rows_of(game_of("achi", "a1 b2 c3 a3", **ending))
    assert data.turns.tolist() == [3, 4]
    assert np.isnan(data.outcomes).all()
    assert not np.isnan(data.values).any()


def test_one_bots_turns_of_one_variant_can_be_picked(tmp_path):
    games = logged(
        tmp_path,
        random_game("achi", 1, id=1, white="ada", black="bo"),
        random_game("achi", 2, id=2, white="bo", black="ada"),
        random_game("achi", 3, id=3, white="bo", black="cy"),
        random_game("mlynek", 4, id=4, white="ada", black="bo"),
    )
    data = games_dataset(games, variant="achi", bot="ada")
    assert set(zip(data.games, data.players, strict=True)) == {(1, 0), (2, 1)}
    with pytest.raises(ArenaError, match="give variant= one of achi, mlynek"):
        games_dataset(games)
    with pytest.raises(ArenaError, match="none of these games has moves"):
        games_dataset(games, variant="mlynek", bot="cy")


def test_accuracy_tells_bots_apart_on_the_same_positions():
    careless, greedy, perfect = (accuracy(bot, "achi") for bot in ("random", "greedy", "perfect"))
    assert careless.low < careless.chance == perfect.chance < careless.high < greedy.low
    assert (float(perfect), perfect.blunders) == (1, ())
    assert greedy.kept + greedy.win_to_draw + greedy.win_to_loss + greedy.draw_to_loss == 1000
    assert len(greedy.blunders) == 1000 - greedy.kept
    for position, move, best in greedy.blunders[:20]:
        values = exact_moves(position)
        assert values[move] != exact_value(position) == values[best[0]]


def test_every_position_offers_a_blunder():
    def worst(position):
        values = exact_moves(position)
        return min(values, key=lambda move: WORTH[values[move]])

    found = accuracy(worst, "mlynek")
    assert (found.kept, found.positions) == (0, 300)
    assert str(found).startswith("0.0% of 300 positions (95% interval 0.0% to ")


def test_a_script_scores_as_its_function_does(tmp_path):
    source = "def choose_move(position):\n    return position.legal_moves()[-1]\n"
    (tmp_path / "last.py").write_text(source, encoding="utf-8")
    found = accuracy("last.py", "achi", positions=40, move_time=30, workspace=tmp_path)
    assert found == accuracy(lambda position: position.legal_moves()[-1], "achi", positions=40)
    assert 0 < found.kept < 40


@pytest.mark.parametrize(("small", "digest"), [(True, 719767715), (False, 3752364009)])
def test_the_set_of_positions_is_the_released_one(monkeypatch, small, digest):
    """Both ways of choosing it: from all positions, and from play, which here runs dry."""
    monkeypatch.setattr(scoring, "is_small", lambda _: small)
    monkeypatch.setattr(scoring, "_BARREN_GAMES", 5)
    problems = scoring.problem_set.__wrapped__(Position.start("achi").variant, "achi", 1000)
    texts = [str(problem.position) for problem in problems]
    assert len(set(texts)) == len(texts)
    assert zlib.crc32(" ".join(texts).encode()) == digest


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: accuracy("greedy", "lasker"), "needs the whole of lasker-morris solved"),
        (lambda: accuracy(7, "achi"), "a bot is a name"),
        (lambda: accuracy("greedy", "achi", positions=0), "positions must be"),
        (lambda: accuracy("greedy", "achi", move_time="soon"), "move_time must be"),
        (lambda: sample("achi", 0), "n must be"),
        (lambda: sample("achi", 5, error=2), "from 0 to 1"),
        (lambda: sample("achi", 5, bot=print), "built-in bot"),
    ],
)
def test_a_mistake_is_named(call, message):
    with pytest.raises(ArenaError, match=message):
        call()


def test_an_illegal_reply_is_an_error_that_shows_the_position():
    with pytest.raises(IllegalMoveError, match=r'failed in "[WB./]{11} [wb] '):
        accuracy(lambda position: "a1-a1", "achi")


def test_a_sample_that_cannot_fit_in_memory_is_refused_before_any_game(monkeypatch):
    monkeypatch.setattr("mill_engine.machine.free_memory", lambda: 2 * 10**9)
    monkeypatch.setattr("arena.learn.sampling.noisy_games", None)
    with pytest.raises(
        ArenaError, match=r"5,000,000 rows would need 11\.\d GB of memory, and 2\.0 GB"
    ):
        sample("morris", 5_000_000)
