"""Playing a bot and trying moves, as the pages' scripts ask for them."""

from pathlib import Path

import psutil
import pytest

from arena import Position
from arena.analysis.solving import exact_moves
from arena.replay.exploring import branch, move_values
from in_process import run
from mill_engine.catalog import BUILTIN_VARIANTS
from played import USER_VARIANTS, game_of
from running import games_of, write
from serving import data_of, served, text_of


class Board:
    """One game against a bot."""

    def __init__(self, site, bot, variant, color="white"):
        started = site.post("/play", params={"bot": bot, "variant": variant, "color": color})
        assert started.status_code == 201, started.text
        self.site, self.url = site, started.json()["url"]
        self.state = data_of(site.get(self.url))

    @property
    def game(self):
        return self.state["data"]["games"][0]

    @property
    def moves(self):
        return self.game["moves"].split()

    def send(self, action, **query):
        response = self.site.post(f"{self.url}/{action}", params={"turn": len(self.moves)} | query)
        if response.is_success:
            self.state = response.json()
        return response


@pytest.mark.parametrize("own", [(), USER_VARIANTS], ids=["built in", "with two names taken over"])
def test_every_variant_can_be_played_with_the_engines_legal_moves(workspace, own):
    with served(workspace, variants=own) as site:
        for variant in own or BUILTIN_VARIANTS:
            position = Position.start(variant)
            board = Board(site, "greedy", position.variant.name, "black")
            assert board.state["legal"] == []
            board.send("reply")
            assert board.state["legal"] == list(map(str, position.play(*board.moves).legal_moves()))


def test_a_game_is_saved_as_arena_play_saves_it_and_graded_only_when_over(workspace):
    with served(workspace) as site:
        board = Board(site, "perfect", "three-mens-morris")
        assert not board.state["undo"]
        board.send("move", move="a1")
        board.send("reply")
        board.send("undo")
        assert board.moves == []
        board.send("move", move="b1")  # which loses
        while not board.state["over"]:
            assert {"marks", "graphs"}.isdisjoint(board.game)
            if legal := board.state["legal"]:
                board.send("move", move=legal[0])
            else:
                board.send("reply")
        assert "1" in board.game["marks"]
        assert data_of(site.get(board.state["replay"]))["games"][0]["moves"] == board.game["moves"]
        assert "You lost · Three Men's Morris" in text_of(site.get("/").text)
    [folder] = Path("played").iterdir()
    [saved] = games_of(folder)
    assert (saved.white, saved.black, saved.result) == ("human", "perfect", "0-1")
    assert list(saved.moves) == board.moves
    run("verify", folder)


def test_a_wrong_or_a_stale_request_changes_nothing(workspace):
    with served(workspace) as site:
        board = Board(site, "random", "nine-mens-morris")
        assert board.send("reply").text == "It is your turn."
        assert board.send("move", move="d4").status_code == 400
        board.send("move", move="d2")
        assert board.send("move", move="d6").text == "It is the bot’s turn."
        board.send("reply")
        before = board.moves
        board.send("move", move=board.state["legal"][0], turn=0)  # from a tab that was left behind
        assert board.moves == before
        board.send("resign")
        assert board.game["ending"] == "Black wins: White resigned."
        assert board.send("move", move="a1").text == "The game is over."
        unsolved = site.post("/play?bot=perfect&variant=lasker-morris&color=white")
        assert "perfect play needs the whole game solved" in unsolved.text


def test_a_script_plays_forfeits_with_its_reason_and_ends_with_the_server(workspace):
    write(
        "moody.py",
        """
        def choose_move(position):
            if "a1" in position.pieces(position.turn.opponent):
                raise ValueError("not a1")
            return position.legal_moves()[0]
        """,
    )
    before = set(psutil.Process().children())
    with served(workspace, bots=["moody.py"]) as site:
        board = Board(site, "moody.py", "mlynek")
        board.send("move", move="b2")
        board.send("reply")
        assert len(board.moves) == 2
        board.send("undo")
        board.send("move", move="a1")
        board.send("reply")
        assert "ValueError: not a1" in board.game["comment"]
        Board(site, "moody.py", "mlynek")
        assert set(psutil.Process().children()) > before
    assert set(psutil.Process().children()) <= before


def test_moves_have_their_exact_values_where_there_are_tables():
    position = Position.start("three-mens-morris").play("b1")
    values = move_values(position)
    assert {found.move: found.value for found in values} == exact_moves(position)
    assert all(found.exact for found in values)
    assert (str(values[0].move), values[0].value) == ("b2", "win")
    assert [found.score for found in values] == sorted((f.score for f in values), reverse=True)


def test_other_moves_are_searched_and_a_forced_end_is_not_called_exact():
    position = Position.parse("nine-mens-morris", "WW./.../.../B..B../.../.../... w 7 7 0")
    values = move_values(position, nodes=20_000)
    assert {found.move for found in values} == set(position.legal_moves())
    assert not any(found.exact for found in values)
    assert values[0].move.removed
    assert values[0].words == f"about {values[0].score:.0%}"
    assert len(move_values(position, nodes=1)) == len(values)
    ending = Position.parse("nine-mens-morris", "WW./.../..W/....../.../BB./B.. w 0 0 0")
    best, *_, worst = move_values(ending, nodes=20_000)
    assert (best.words, best.exact, best.move.target) == ("wins at once", True, "g7")
    assert (worst.words, worst.exact) == ("loses in 2", False)


def test_a_line_keeps_the_games_history_for_the_draw_rules():
    shuffle = "a2-b2 c2-c1 b2-a2 c1-c2"
    game = game_of("mlynek", f"a1 c3 a2 c2 b1 b3 {shuffle}")
    line, position = branch(game, 10, shuffle.split())
    assert (line.result, line.termination, position.legal_moves()) == ("1/2-1/2", "repetition", [])
    played_on = game_of("mlynek", f"{' '.join(line.moves)} {shuffle}", result="*")
    assert branch(played_on, 14, [])[1].legal_moves()


@pytest.mark.parametrize("turn", [0, 3])
def test_moves_are_tried_from_any_turn_of_a_replay_even_a_forfeits(site, spring_games, turn):
    url, position = "/results/spring/games/7/explore", spring_games[6].positions()[turn]
    values = site.get(f"{url}/moves", params={"turn": turn}).json()
    exact = {str(move): value for move, value in exact_moves(position).items()}
    assert {found["move"]: found["value"] for found in values} == exact
    tried = values[-1]["move"]
    [line] = site.get(f"{url}/line", params={"turn": turn, "line": tried}).json()["games"]
    assert line["moves"].split() == [*spring_games[6].moves[:turn], tried]
    assert "comment" not in line
