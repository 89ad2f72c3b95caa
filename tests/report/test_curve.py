from dataclasses import replace

import pandas as pd
import pytest

from arena import Results
from arena.records.loading.sources import load_games
from arena.report.build import write_report
from arena.stats.progress import series_of
from leagues import league
from logged import logged_game, write_tournament
from mill_common.errors import UsageError
from played import accuracy


def games_among(workspace, *bots):
    game = logged_game(1, "mlynek")
    games = [replace(game, id=at, white=bot) for at, bot in enumerate(bots, 1)]
    write_tournament(workspace / "t", games)
    return load_games(["t"])


@pytest.mark.parametrize(
    ("bots", "lines"),
    [
        ("net:step=100,w=b net:step=20,w=a net:step=x", {"net": [20, 100]}),
        ("one:step=1 two:step=1e3", {"step": [1, 1000]}),
        ("a:step=1 a:step=2 b:step=1", {"a": [1, 2], "b": [1]}),
        (
            "n:lr=1,step=1,w=a n:lr=1,step=2,w=b n:lr=2,step=1,w=c n:lr=2,step=2,w=d",
            {"n:lr=1": [1, 2], "n:lr=2": [1, 2]},
        ),
    ],
)
def test_bots_that_differ_in_the_option_form_a_line(workspace, bots, lines):
    series = series_of(games_among(workspace, *bots.split()), "step")
    assert {name: [point.value for point in line] for name, line in series.items()} == lines


@pytest.mark.parametrize(("option", "hint"), [("stp", 'mean "step"'), ("size", "one of step")])
def test_an_option_that_does_not_vary_is_refused_with_those_that_do(workspace, option, hint):
    games = games_among(workspace, "net:size=3,step=1", "net:size=3,step=2")
    with pytest.raises(UsageError, match=hint):
        write_report(games, workspace / "out", curve=option)
    assert not (workspace / "out").exists()


def test_the_curve_has_each_checkpoints_rating_and_accuracy(workspace):
    bots = ["net:step=1000", "net:step=100", "greedy", "net:step=10"]
    league(workspace / "t", bots, pairs=3)
    games = load_games(["t"])
    page = write_report(games, workspace / "out", "elo", curve="step", anchor="greedy=1000")
    curve = pd.read_csv(page.with_name("curve.csv"))
    assert list(curve["value"]) == [10, 100, 1000]
    ratings = Results(games).ratings("elo", anchor="greedy=1000").set_index("bot")
    graded = accuracy(games.games(games.frame.index)).set_index("bot")
    assert list(curve["mu"]) == pytest.approx(list(ratings["mu"][curve["bot"]]))
    assert list(curve["accuracy"]) == pytest.approx(list(graded["accuracy"][curve["bot"]]))
    text = page.read_text("utf-8")
    assert "Młynek: rating against step" in text and "Młynek: accuracy against step" in text
    assert "TrueSkill" not in text
