from dataclasses import replace

import pytest

from arena.records.loading.sources import load_games
from arena.records.manifest import Player, Settings, Stage, write_manifest
from arena.report.findings import findings
from arena.report.report_data import ReportData
from arena.stats.present.match import MatchResult
from arena.stats.present.ratings import describe_best, describe_changes
from arena.stats.ratings import rating_tables
from leagues import legal_games
from logged import write_tournament
from simulated import paired


def write(workspace, name, pairs, **manifest):
    games = legal_games(paired(*pairs, variant="mlynek"))
    return write_tournament(workspace / "results" / name, games, **manifest)


def changes(*names):
    games = load_games(names)
    [table] = rating_tables(games.frame, overall=True)
    match = MatchResult.of(games)
    return match.sentences() if match else describe_changes(games, table)


@pytest.mark.parametrize(
    ("scores", "answer"),
    [((1, 0), "Yes: "), ((0, 1), "No: "), ((0.5, 0.5), "Not clear: ")],
)
def test_a_newer_version_is_compared_with_the_older_through_common_opponents(
    workspace, scores, answer
):
    old, new = ({"mybot": letter * 64} for letter in "ba")
    write(workspace, "old", [("mybot", "x", 1, 1)] * 20, versions=old, created="2026-01-01")
    write(workspace, "new", [("mybot", "x", *scores)] * 20, versions=new, created="2026-01-02")
    [sentence] = changes("new", "old")
    assert sentence.startswith(
        f"{answer}the chance that the newer mybot@aaaaaaa is better than the older mybot@bbbbbbb"
    )


def test_versions_that_no_games_connect_are_not_compared(workspace):
    write(workspace, "old", [("mybot", "x", 1, 0)], versions={"mybot": "a" * 64})
    write(workspace, "new", [("mybot", "y", 1, 0)], versions={"mybot": "b" * 64})
    assert "cannot be compared" in changes("old", "new")[0]


def test_a_match_is_told_from_the_side_of_the_bot_named_first(workspace):
    manifest = write(workspace, "m", [("a", "b", 1, 0.5), ("a", "b", 0.5, 0.5)] * 15)
    assert changes("m")[0] == "Yes: a is better than b."
    write_manifest(workspace / "results" / "m", replace(manifest, players=manifest.players[::-1]))
    answer, evidence = changes("m")
    assert answer == "No: b is worse than a."
    assert evidence == "b against a: -88.7 ± 33.3 Elo (95%: -122.8 to -56.2)."


def test_a_sequential_test_keeps_the_verdict_at_which_it_stopped(workspace):
    pairs = [("a", "b", 1, 0)] * 20 + [("a", "b", 0, 1)] * 40
    write(workspace, "m", pairs, settings=Settings(sprt=(0, 100)))
    assert changes("m")[0] == "Yes: a leads b by more than 0 Elo."


def test_a_version_that_joined_a_league_later_is_the_newer(workspace):
    manifest = write(workspace, "t", [("v1", "x", 1, 0), ("v2", "x", 0, 1)] * 20)
    v1, v2, x = manifest.players
    players = (replace(v1, name="my", version="b" * 64), x, replace(v2, name="my"))
    stages = (Stage(players=("v1", "x"), games=80), Stage(players=("v1", "x", "v2"), games=80))
    write_manifest(workspace / "results" / "t", replace(manifest, players=players, stages=stages))
    assert changes("t")[0].startswith("No: the chance that the newer v2 is better")


def versions_match(workspace, results, order, **manifest):
    """`mybot` against `mybot@monday`, named in this order. The results are the newer one's."""
    games = []
    for variant, scores in results.items():
        pairs = [("mybot", "mybot@monday", *pair) for pair in scores]
        games += legal_games(paired(*pairs, variant=variant))
    games = [replace(game, id=at + 1, pair=at // 2 + 1) for at, game in enumerate(games)]
    new = Player(label="mybot", name="mybot", version="a" * 64, kind="script")
    old = replace(new, label="mybot@monday", version="b" * 64, taken="2026-01-01")
    write_tournament(workspace / "results" / "m", games, players=(new, old)[::order], **manifest)
    return MatchResult.of(load_games(["m"]))


@pytest.mark.parametrize("order", [1, -1])
def test_an_improvement_is_a_yes_whichever_version_is_named_first(workspace, order):
    match = versions_match(workspace, {"mlynek": [(1, 0.5), (0.5, 0.5)] * 15}, order)
    assert match.question == "Did my change help?"
    assert match.sentences()[0] == "Yes: the newer mybot is better than the older mybot@monday."


def test_a_variant_that_got_worse_is_part_of_the_answer(workspace):
    results = {"mlynek": [(1, 0), (1, 0.5)] * 20, "mlynek-diagonal": [(0, 0.5), (0.5, 0.5)] * 10}
    answer, _, better, worse = versions_match(workspace, results, 1).sentences()
    assert answer.startswith("Yes, overall: ")
    assert answer.endswith("But it is worse in mlynek-diagonal.")
    assert better.startswith("In mlynek: +") and worse.startswith("In mlynek-diagonal: -88.7")


def test_two_unrelated_bots_are_not_asked_about_a_change(workspace):
    write(workspace, "m", [("a", "b", 1, 0.5)] * 10)
    questions = [item.question for item in findings(ReportData.of(load_games(["m"])))]
    assert questions == ["Is a better than b?", "Does moving first matter?"]


def test_an_undecided_test_stands_under_no_claim_of_a_best_bot(workspace):
    pairs = [("a", "b", 1, 0.5), ("a", "b", 0.5, 0.5)] * 10
    write(workspace, "m", pairs, settings=Settings(sprt=(0, 5)))
    games = load_games(["m"])
    assert changes("m")[0].startswith("Undecided")
    [table] = rating_tables(games.frame)
    assert table.frame["better_than_next"].iloc[0] > 0.975
    assert "but not clearly" in describe_best(table, games)


def test_a_lopsided_interval_has_no_plus_or_minus(workspace):
    write(workspace, "m", [("a", "b", 1, 0)] * 12 + [("a", "b", 1, 1)] * 4)
    assert changes("m")[1].startswith("a against b: +337.9 Elo (95%: +")
