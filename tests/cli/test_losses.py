"""`arena analyze --bot NAME --result loss`: why a bot lost."""

import csv
import json
import shlex
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

import arena
from arena.records.pgn_writer import format_game
from in_process import run
from logged import forfeit, logged_game, write_tournament
from played import game_of

pytestmark = pytest.mark.filterwarnings("ignore:No move of", "ignore:Only some tables")

# Black's c1 at turn 4 turns a win into a loss.
BLUNDER = game_of("three-mens-morris", "a1 b2 a2 c1 a3")
# After White's b2 there is no defence.
HOPELESS = game_of("three-mens-morris", "b2 c1 b3 b1 a1 c3 b3-a3 c3-b3 b2-a2")
# The search blames Black's a5 at turn 8, though the whole game's tables blame turn 4.
SIX = game_of(
    "six-mens-morris",
    "d2 d3 b4 a3 c4 c5 d4xd3 a5 d3xc5 a1xb4 b3 c2 d3-e3 a1-c1 e3-d3xa5 a3-a5 b3-b4xc1",
)


@pytest.fixture(autouse=True)
def cache(workspace, tmp_path, monkeypatch):
    monkeypatch.setenv("MILL_ARENA_CACHE", str(tmp_path / "cache"))


def logged(*games, name="t", **manifest):
    numbered = [
        replace(game, id=at, round=at, pair=(at + 1) // 2, seed=at)
        for at, game in enumerate(games, 1)
    ]
    write_tournament(Path("results", name), numbered, **manifest)


def imported(*games, name="club.pgn"):
    text = "".join(format_game(replace(game, id=at)) for at, game in enumerate(games, 1))
    Path(name).write_text(text, encoding="utf-8")


def bare(white, black, result):
    return game_of("mlynek", "", white=white, black=black, result=result, termination="unknown")


def said(source="t", bot="beta", *flags):
    return run("analyze", source, "--bot", bot, "--result", "loss", *flags).stdout


def rows(source="t", bot="beta", *flags):
    return json.loads(said(source, bot, "--format", "json", *flags))


def commands(text):
    return [shlex.split(line)[1:] for line in text.splitlines() if line.startswith("  arena ")]


def test_one_loss_is_explained_exactly_and_proves_nothing_about_colour():
    logged(BLUNDER, replace(BLUNDER, white="beta", black="alpha"))
    assert said().splitlines() == [
        'beta lost 1 of 2 games. The ending was "three in a row" (mill).',
        "It lost 0 of 1 as White and 1 of 1 as Black. "
        "These games cannot tell whether the colour matters.",
        "It played only against alpha.",
        "The tables show exactly where 1 loss was decided: in the placing phase.",
        "",
        'In game 1, it had Black against alpha. The ending was "three in a row" (mill). '
        "Turn 4: its c1 turned a win into a loss; better was a3 (exact).",
        "  arena replay t 1 --turn 4",
    ]


def test_python_and_every_format_give_the_same():
    logged(BLUNDER, forfeit(3, "boom", "mlynek"))
    keys = ("id", "color", "opponent", "termination", "cause", "basis", "turn", "phase", "better")
    assert [tuple(map(row.get, keys)) for row in rows()] == [
        (1, "black", "alpha", "mill", "move", "exact", 4, "placing", "a3"),
        (2, "black", "alpha", "crash", "forfeit", None, 4, None, None),
    ]
    results = arena.load("t")
    frame = results.analyze(bot="beta", result="loss")
    assert frame.astype(object).where(frame.notna(), None).to_dict("records") == rows()
    assert results.explain_losses("beta") + "\n" == said()
    done = run("analyze", "--bot", "beta", "--result", "loss", "--format", "csv")
    assert [row["turn"] for row in csv.DictReader(done.stdout.splitlines())] == ["4", "4"]
    assert done.stderr == said()


def test_a_bot_with_no_loss_has_one_sentence_and_a_frame_with_columns():
    logged(BLUNDER, BLUNDER)
    assert said("t", "alpha") == "alpha did not lose any of its 2 games.\n"
    frame = arena.load("t").analyze(bot="alpha", result="loss")
    assert (len(frame), list(frame)) == (0, list(rows()[0]))


def test_a_game_that_no_move_lost_is_a_case_of_its_own():
    early = replace(BLUNDER, moves=("a1", "b2"), termination="resignation")
    imported(HOPELESS, replace(HOPELESS, opening_turns=1), early, bare("alpha", "beta", "1-0"))
    assert [(row["cause"], row["basis"], row["turn"]) for row in rows("club.pgn")] == [
        ("start", "exact", None),
        ("opening", "exact", None),
        ("early-end", "exact", None),
        (None, None, None),
    ]
    text = said("club.pgn")
    assert "1 by the prescribed opening" in text
    assert "For 1 loss no moves were recorded" in text


def test_without_tables_the_turn_is_marked_as_an_estimate():
    imported(SIX)
    [row] = rows("club.pgn")
    assert (row["basis"], row["turn"], row["move"], row["better"]) == ("estimate", 8, "a5", "d3")
    text = said("club.pgn")
    assert "The search estimates where 1 loss was decided: in the placing phase." in text
    assert "exact" not in text


def test_without_tables_giving_up_is_judged_by_the_last_position():
    resigned = [
        replace(SIX, moves=SIX.moves[:turns], termination="resignation") for turns in (2, 15)
    ]
    imported(*resigned)
    assert [(row["cause"], row["basis"], row["turn"]) for row in rows("club.pgn")] == [
        ("early-end", "estimate", None),
        ("move", "estimate", 8),
    ]


def test_estimate_leaves_the_tables_aside():
    logged(BLUNDER)
    [row] = rows("t", "beta", "--estimate", "--nodes", 500)
    assert (row["basis"], row["turn"], row["better"]) == ("estimate", 4, "a3")


def test_a_game_that_reaches_partial_tables_lost_has_no_exact_turn():
    arena.solve("six-mens-morris", endgames=5)
    logged(SIX)
    [row] = rows()
    assert (row["basis"], row["turn"], row["lost_by"]) == ("estimate", 8, 13)
    assert "In 1 loss, the game was already lost when it reached the tables." in said()


def test_of_many_losses_a_sample_is_searched_and_all_are_counted():
    imported(*[SIX] * 320)
    text = said("club.pgn", "beta", "--nodes", 50)
    assert "beta lost 320 of 320 games (100%)." in text
    assert "Of the 320 losses that were played out, a random sample of 300 was examined." in text
    assert "are only 1 different game." in text
    assert len(commands(text)) == 1
    with pytest.warns(UserWarning, match="sample of 300"):
        frame = arena.load("club.pgn").analyze(bot="beta", result="loss", nodes=50)
    assert (len(frame), frame["cause"].count()) == (320, 300)


def test_opponents_get_rates_against_their_own_games():
    games = [bare("a", "beta", "1-0")] * 6 + [bare("a", "beta", "0-1")] * 54
    games += [bare("b", "beta", "1-0")] * 2 + [bare(other, "beta", "0-1") for other in "cde"]
    imported(*games)
    assert said("club.pgn").splitlines() == [
        "beta lost 8 of 65 games (12%). The ending was not recorded.",
        "It played only as Black.",
        "It lost 6 of 60 (10%) against a, 2 of 2 against b and 0 of 3 against 3 other opponents.",
        "For 8 losses no moves were recorded, so nothing tells what went wrong.",
    ]


def test_a_colour_is_blamed_only_against_the_same_opponent():
    imported(*[bare("a", "beta", "1-0"), bare("beta", "a", "1-0")] * 10)
    assert "it loses more often as Black (p <0.001)." in said("club.pgn")
    imported(*[bare("strong", "beta", "1-0"), bare("beta", "weak", "1-0")] * 10)
    assert "10 of 10 (100%) as Black. These games cannot tell" in said("club.pgn")


def test_copies_of_one_pair_do_not_show_that_the_colour_matters():
    logged(*[BLUNDER, replace(BLUNDER, white="beta", black="alpha")] * 20)
    assert "20 of 20 (100%) as Black. These games cannot tell" in said()


def test_a_game_against_itself_is_one_game_and_one_loss():
    imported(*[bare("beta", "beta", "1-0")] * 12)
    text = said("club.pgn")
    assert text.startswith("beta lost 12 of 12 games (100%).")
    assert "loses more often as Black (p = 0.001)" in text
    assert "It played only against itself. In 12 games it played both sides" in text


def test_versions_and_variants_are_told_apart():
    old, new = "beta@aaaaaaa", "beta@bbbbbbb"
    games = [replace(BLUNDER, black=old), bare("alpha", old, "1-0"), bare("alpha", new, "0-1")]
    imported(*games)
    text = said("club.pgn")
    assert f"It lost 2 of 2 as {old} and 0 of 1 as {new}." in text
    assert "It lost 1 of 1 in three-mens-morris and 1 of 2 in mlynek." in text
    assert f"In game 1 of three-mens-morris, {old} had Black" in text
    assert said("club.pgn", new) == f"{new} did not lose its one game.\n"


def test_forfeits_alone_are_not_examined():
    logged(forfeit(1, "boom"), forfeit(3, "bang"))
    done = run("analyze", "--bot", "beta", "--result", "loss")
    assert 'The ending was always "forfeit: crash".' in done.stdout
    assert "were decided" not in done.stdout
    assert done.stderr == ""


def test_the_three_games_differ_and_their_commands_run(request):
    command = request.getfixturevalue("arena")
    Path("my bot.py").write_text(
        "import random\n"
        "def choose_move(position):\n"
        "    assert random.random() > 0.01\n"
        "    return random.choice(position.legal_moves())\n"
    )
    settings = {"variants": "morris", "games": 16, "seed": 1, "workers": 1, "move_time": 20}
    arena.run_tournament(["my bot.py", "greedy"], name="t", **settings)
    by_id = {str(row["id"]): row for row in rows("t", "my bot")}
    first, second, debug = commands(said("t", "my bot"))
    kinds = Counter((row["termination"], row["phase"]) for row in by_id.values() if row["phase"])
    shown = [(by_id[it[2]]["termination"], by_id[it[2]]["phase"]) for it in (first, second)]
    assert shown == [kind for kind, _ in kinds.most_common(2)]
    for words in (first, second):
        assert f"plays {by_id[words[2]]['move']}" in run(*words).stdout
    assert (debug[:3], by_id[debug[3]]["termination"]) == (["bot", "debug", "t"], "crash")
    assert "The fault came again" in command(*debug, status=1).stdout


def test_the_command_for_a_file_names_the_variant_that_it_needs():
    Path("results").mkdir()
    Path("results/my games.txt").write_text("1. a1 b2 2. a2 c1 3. a3 1-0\n")
    [command] = commands(said("results/my games.txt", "?", "--variant", "3mm"))
    assert "The deciding blunder" in run(*command).stdout


def test_a_name_cannot_steer_the_terminal():
    imported(replace(BLUNDER, white="a\u202eb"))
    assert said("club.pgn").count("a\\u202eb") == 2


def test_result_filters_the_other_breakdowns():
    logged(BLUNDER, replace(BLUNDER, white="beta", black="alpha"))
    results = arena.load("t")
    assert list(results.analyze("game", bot="beta", result="win")["id"]) == [2]
    assert [row["id"] for row in rows("t", "beta", "--by", "game")] == [1]
    assert list(results.analyze("bot", bot="beta", result="loss")["games"]) == [1, 1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"result": "loss"}, "needs --bot"),
        ({"bot": "beta", "result": "lost"}, 'did you mean "loss"'),
        ({"bot": "beta", "result": "loss", "workers": 2}, "leave out --workers"),
        ({"bot": "beta", "result": "win", "game": 1}, "game 1 does not match --result win"),
    ],
)
def test_a_question_with_no_answer_is_refused(options, message):
    logged(BLUNDER)
    with pytest.raises(arena.ArenaError, match=message):
        arena.load("t").analyze(**options)


def test_games_without_tables_are_listed_with_their_endings_and_no_dashes():
    logged(logged_game(1), forfeit(3, "boom"))
    done = run("analyze", "--by", "game")
    heads, _, *lines = map(str.split, done.stdout.splitlines())
    assert heads == ["game", "variant", "white", "black", "result", "ending", "turns"]
    assert lines[1] == ["2", "nine-mens-morris", "alpha", "beta", "1-0", "crash", "3"]
    assert "its columns are left out" in done.stderr
    assert '"arena solve nine-mens-morris" solves it' in done.stderr
