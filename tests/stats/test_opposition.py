"""Scores under unequal opposition, and games between bots that both fail at once."""

from dataclasses import replace

import pytest

import arena
from arena.stats.ratings import rating_tables
from in_process import run
from leagues import legal_games
from logged import write_tournament
from serving import served, tables_of, text_of
from simulated import paired

SWEEP, SPLIT = (1, 0), (1, 1)


def failing(frame, *bots):
    """Legal games, except that each of these bots forfeits at its first turn."""
    for game in legal_games(frame.assign(variant="mlynek")):
        if game.white in bots or game.black in bots:
            result, moves = ("0-1", ()) if game.white in bots else ("1-0", game.moves[:1])
            game = replace(game, result=result, moves=moves, termination="timeout")
        yield game


@pytest.fixture
def ladder(workspace):
    """Neighbours met: `weak` scores well against two bots that never move."""
    pairs = [("top", "good", *SWEEP)] * 6 + [("good", "weak", *SWEEP)] * 2
    pairs += [("weak", "dead", *SWEEP)] * 6 + [("dead", "gone", *SPLIT)] * 4
    write_tournament(workspace / "results" / "t", list(failing(paired(*pairs), "dead", "gone")))
    return arena.load("t")


def test_opposition_is_the_mean_rating_of_the_opponents(ladder):
    for options in ({}, {"method": "elo", "anchor": "weak=1000"}, {"method": "sequential"}):
        rows = ladder.ratings(**options).set_index("bot")
        mu = rows["mu"]
        assert rows["opposition"]["good"] == pytest.approx((3 * mu["top"] + mu["weak"]) / 4)


def test_two_bots_that_fail_at_once_both_lose_and_rank_last(ladder):
    rows = ladder.ratings().set_index("bot")
    assert list(rows.index[:3]) == ["top", "good", "weak"]
    records = rows.loc[["dead", "gone"], ["wins", "losses", "forfeits", "note"]]
    assert records.to_numpy().tolist() == [[0, 20, 16, "at most"], [0, 8, 4, "at most"]]


def test_a_bot_that_failed_only_once_keeps_its_wins_by_forfeit(workspace):
    games = list(failing(paired(("a", "dead", *SWEEP), *[("a", "b", *SPLIT)] * 2), "dead"))
    games[2] = replace(games[2], result="0-1", moves=(), termination="crash")
    write_tournament(workspace / "results" / "t", games)
    assert arena.load("t").ratings().set_index("bot")["wins"].to_dict() == {
        "a": 3,
        "b": 3,
        "dead": 0,
    }


def test_the_terminal_the_server_and_the_feedback_say_the_same(ladder, workspace):
    met = ladder.ratings().set_index("bot")["opposition"].map("{:.1f}".format)
    why = f"good (25.0% against {met['good']}) "
    why += f"ranks above weak (75.0% against {met['weak']})."
    printed = " ".join(run("ratings").stdout.split())
    assert why in printed and f"25.0% {met['good']}" in printed and "In 8 games one bot" in printed
    with served(workspace) as site:
        assert why in text_of(site.get("/results/t").text)
        assert {
            row["Bot"]: row["Opposition"] for row in tables_of(site.get("/results/t"))[0]
        } == dict(met)
        assert f" 8 0% {met['gone']}" in text_of(site.get("/results/t/watch/score").text)
        own, _, opponents, _ = tables_of(site.get("/results/t/bot?name=gone"))
        assert (own[0]["Opposition"], own[0]["Wins"], opponents[0]["Wins"]) == (
            met["gone"],
            "0",
            "0",
        )
    assert why in text_of(ladder.report("out", feedback="private").read_text("utf-8"))
    page = text_of((workspace / "private" / "gone.html").read_text("utf-8"))
    assert f"lost 8, a score of 0.0%. Its opponents' mean rating was {met['gone']}." in page
    assert "Your bot lost 4 of 4 games" in page and "Left out here: 4 games in which" in page


@pytest.mark.parametrize(
    ("met", "unequal"),
    [("ab", False), ("ab ac bc", False), ("ab cd", False), ("ab ac", True), ("ab ab ac bc", True)],
)
def test_opposition_is_equal_where_all_met_the_others_equally_often(met, unequal):
    [table] = rating_tables(paired(*((*pairing, *SPLIT) for pairing in met.split())))
    assert table.unequal_opposition == unequal
