import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena import Results
from arena.records.loading.sources import filter_games, load_games
from arena.records.log.writer import open_log
from arena.records.manifest import Player
from arena.records.pgn_writer import format_game
from arena.records.tournament import find_tournament
from logged import forfeit, logged_game, write_tournament
from mill_common.errors import ArenaError, UsageError
from mill_common.words import escape_controls
from mill_engine.catalog import get_variant

GAMES = [
    logged_game(1, "mlynek", opening_turns=2),
    logged_game(2, "mlynek", opening_turns=2),
    forfeit(3, "ZeroDivisionError: {0}"),
    logged_game(4, white_time=None, black_time=None),
]
SPRING = Path("results/spring")


@pytest.fixture
def spring(workspace):
    return write_tournament(SPRING, [GAMES[index] for index in (2, 0, 3, 1)])


def test_games_come_back_whole_and_in_the_order_of_their_ids(spring):
    games = load_games(["spring"])
    assert list(games.games(games.frame.index)) == GAMES
    assert (games.name, games.manifests, games.notes) == ("spring", {0: spring}, [])
    frame = games.frame
    for key in ("id", "white", "black", "result", "termination", "round", "pair"):
        assert list(frame[key]) == [getattr(game, key) for game in GAMES]
    assert list(frame["turns"]) == [len(game.moves) for game in GAMES]
    assert list(frame["opening"]) == [" ".join(game.moves[: game.opening_turns]) for game in GAMES]
    assert list(frame["first_move"]) == [game.moves[0] for game in GAMES]
    assert list(frame["black_time"].fillna(-1)) == [12.000034] * 3 + [-1]
    assert frame["score"][2] == 1


def test_the_moves_hash_tells_games_apart_by_their_moves_alone(workspace):
    games = [logged_game(number, "mlynek") for number in range(1, 300)]
    games += [replace(games[0], id=300, white="x", opening_turns=3, comment="a1")]
    write_tournament(SPRING, games)
    hashes = list(load_games([]).frame["moves_hash"])
    assert hashes[0] == hashes[-1]
    assert len(set(hashes)) == len({game.moves for game in games})


@given(name=st.text(st.characters(), min_size=1, max_size=30), message=st.text(st.characters()))
def test_any_name_and_message_stay_plain_text_and_come_back(tmp_path_factory, name, message):
    game = forfeit(1, message, players=(name, name + "2"), event=message)
    text = format_game(game)
    assert escape_controls(text, keep="\n") == text
    folder = tmp_path_factory.getbasetemp() / "names"
    write_tournament(folder, [game])
    assert load_games([folder]).game(0) == game


def test_curly_quotes_inside_a_name_do_not_end_its_tag(workspace):
    game = forfeit(1, "", players=("a”] 1-0", "«b»"))
    Path("quotes.pgn").write_bytes(format_game(game).encode())
    assert load_games(["quotes.pgn"]).game(0) == game


def test_a_message_of_any_length_is_cut_to_what_can_be_read_back(workspace):
    Path("long.pgn").write_text(format_game(forfeit(1, "\u2028" * 100_000)))
    assert load_games(["long.pgn"]).game(0).comment.endswith("\u2028...")


def test_a_tournament_named_twice_or_copied_counts_once(spring):
    shutil.copytree(SPRING, "copy")
    with Path("copy/games.pgn").open("a") as log:
        log.write(format_game(logged_game(5)))
    games = load_games(["spring", "results/spring", "results/spring/games.pgn", "copy"])
    assert list(games.frame["id"]) == [1, 2, 3, 4, 5]
    assert [note.count("once") for note in games.notes] == [1, 1, 1]


def test_another_tournament_with_the_same_seed_counts_with_a_warning(spring):
    write_tournament(Path("results/again"), GAMES, seed=spring.seed)
    games = load_games(["spring", "again"])
    assert (len(games.frame), games.frame["pair"].nunique()) == (8, 4)
    assert "repeats 4 games" in games.notes[0]


def test_two_versions_of_a_name_stay_two_players(spring):
    write_tournament(Path("results/later"), GAMES, versions={"alpha": "1234567890"})
    games = load_games(["spring", "later"])
    assert list(games.frame["white"].cat.categories) == ["alpha@0000000", "alpha@1234567", "beta"]
    assert games.game(4).white == games.frame["white"][4] == "alpha@1234567"


def test_two_variants_of_one_name_stay_apart(workspace):
    for name, rules in (("a", "mlynek"), ("b", "achi")):
        variant = replace(get_variant(rules), name="mine")
        write_tournament(Path("results", name), [logged_game(1, variant)])
    games = load_games(["a", "b"], variant="Mine")
    assert [games.variants[name].pieces for name in games.frame["variant"]] == [3, 4]


def test_a_variant_filters_by_any_of_its_names(spring):
    games = load_games([], variant="Młynek")
    assert (list(games.frame["id"]), list(games.variants)) == ([1, 2], ["mlynek"])
    with pytest.raises(UsageError, match="no game here is of achi; they are of mlynek, nine"):
        load_games([], variant="achi")


def test_half_a_game_is_left_out_with_a_note_unless_a_run_is_going(spring):
    with open_log(SPRING, spring) as log:
        log.append(format_game(logged_game(5)).encode()[:300])
        games = load_games([])
        assert (len(games.frame), games.notes) == (4, [])
    games = load_games([])
    assert len(games.frame) == 4
    assert "arena resume spring" in games.notes[0]


def test_a_game_logged_twice_is_reported_with_its_line(spring):
    log = SPRING / "games.pgn"
    text = log.read_text()
    log.write_text(text + format_game(GAMES[0]))
    line = text.count("\n") + 1
    with pytest.raises(ArenaError, match=f"line {line}, in game 1: game 1 is logged twice"):
        load_games([])


def test_a_log_that_windows_saved_again_reads_the_same(spring):
    log = SPRING / "games.pgn"
    log.write_bytes(b"\xef\xbb\xbf" + log.read_bytes().replace(b"\n", b"\r\n").rstrip())
    games = load_games([])
    assert (list(games.games(range(4))), games.notes) == (GAMES, [])


def test_a_person_may_resign_but_a_bot_may_not(workspace):
    game = replace(forfeit(1, ""), termination="resignation")
    write_tournament(SPRING, [game])
    with pytest.raises(ArenaError, match=r"game 1: .* but the game is not over"):
        load_games([]).game(0)
    people = [
        Player(label=name, name=name, version="", kind="person") for name in ("alpha", "beta")
    ]
    write_tournament(SPRING, [game], players=tuple(people))
    assert load_games([]).game(0) == game


def test_the_latest_tournament_is_the_one_started_last(spring, workspace):
    write_tournament(Path("results/older"), GAMES, created="2020-01-01T00:00:00+00:00")
    os.utime(SPRING / "tournament.json", (0, 0))
    assert find_tournament(None, workspace).folder == workspace / SPRING


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("sprung", 'did you mean "spring"'),
        ("results", "is no tournament"),
        ("zzz", "results/ holds spring"),
        ("", "no tournament or file"),
        ("x" * 5000, "no tournament or file"),
        ("a\0b", "takes a name or a path"),
    ],
    ids=range(6),
)
def test_a_source_that_is_not_there_is_refused(spring, source, message):
    with pytest.raises(UsageError, match=message):
        load_games([source])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 99', '"spring" has format 99'),
        ('"seed": ', '"sown": ', "missing required field `seed`"),
        ('"games": 4', '"games": "4"', r'"stages\[0\].games": Expected `int`, got `str`'),
        ('"games": 4', '"games": -4', '"stages.games" cannot be -4'),
        ('"label": "alpha"', '"label": "beta"', '"players" is empty, or holds a name twice'),
        ('"label": "alpha"', '"label": "gamma"', '"stages" names "alpha"'),
        ("{", "", "tournament.json is damaged"),
    ],
)
def test_a_manifest_that_cannot_be_read_is_refused_with_the_cause(spring, old, new, message):
    path = SPRING / "tournament.json"
    path.write_text(path.read_text().replace(old, new, 1))
    with pytest.raises(ArenaError, match=message):
        load_games([])


def test_many_tournaments_with_one_seed_get_one_warning(workspace):
    names = [f"t{number}" for number in range(20)]
    for name in names:
        write_tournament(Path("results", name), GAMES[:2], seed=1)
    [note] = load_games(names).notes
    assert "t1 and 18 other tournaments have the seed of results/t0 and repeat 38 games" in note


def test_two_versions_keep_the_labels_that_tell_them_apart(workspace):
    labels = ("bot", "bot@monday")
    players = [Player(label=label, name="bot", version=label, kind="script") for label in labels]
    write_tournament(SPRING, [logged_game(1, players=labels)], players=tuple(players))
    assert tuple(load_games([]).frame["white"].cat.categories) == labels


def test_a_variant_is_an_object_or_a_file_in_the_workspace(tmp_path):
    (tmp_path / "mine.toml").write_text('lines = ["a1 b1 c1 d1 e1"]\npieces = 2\nmill = "none"')
    (tmp_path / "game.txt").write_text("a1 e1")
    for variant in ("mine.toml", Path("mine.toml"), get_variant(tmp_path / "mine.toml")):
        assert list(load_games(["game.txt"], tmp_path, variant).variants) == ["mine"]


def test_python_filters_and_finds_games(spring):
    games = load_games([])
    assert list(filter_games(games, variant=get_variant("mlynek"), white="beta")["id"]) == [2]
    assert list(filter_games(games, bot="alpha", game=games.frame["id"][1:], limit=2)["id"]) == [
        2,
        3,
    ]
    assert list(filter_games(games, termination="forfeit", result=["white", "draw"])["id"]) == [3]
    assert (Results(games).game(3), Results(games).game(3).tags["Seed"]) == (
        GAMES[2],
        str(GAMES[2].seed),
    )
    write_tournament(Path("results/later"), [logged_game(3)])
    both = load_games(["spring", "later"])
    assert Results(both).game(3, source=1) == logged_game(3)
    with pytest.raises(UsageError, match="several sources have a game 3"):
        Results(both).game(3)


@pytest.mark.parametrize(
    "call",
    [
        lambda games: filter_games(games, bot=3),
        lambda games: filter_games(games, white=["alpha"]),
        lambda games: filter_games(games, game="1"),
        lambda games: filter_games(games, limit=0),
        lambda games: filter_games(games, variant=9),
        lambda games: filter_games(games, variant="achi"),
        lambda games: Results(games).game("1"),
        lambda games: Results(games).game(9),
        lambda games: load_games([7]),
    ],
)
def test_a_wrong_argument_from_python_is_a_usage_error(spring, call):
    games = load_games([])
    with pytest.raises(UsageError):
        call(games)
