"""Knockouts, Swiss tournaments, and finals among a tournament's best bots."""

import json
import random
import shutil
import signal
from itertools import combinations
from pathlib import Path

import pytest

import arena as api
from arena import ArenaError
from arena.records.cup import BYE, TIE_BREAKS, Cup, most_swiss_rounds
from arena.records.manifest import Manifest, Player, Settings, Stage, read_manifest
from mill_engine.catalog import get_variant
from running import NAIVE, essence, games_of, logged, started, wait_for, write
from samples import DATA

FIELD = ["alphabeta:depth=2", "greedy", "random", "random:copy=2", "greedy:copy=2"]
QUICK = {"variants": "mlynek", "games": 2, "seed": 1, "workers": 1}


def played_out(kind, players, score, rounds=None, games=2):
    """`score(a, b)` is a's in a game against b."""
    bots = tuple(Player(label=str(n), name=str(n), version="", kind="") for n in range(players))
    manifest = Manifest(
        name="",
        created="",
        arena_version="",
        seed=0,
        settings=Settings(cup=kind),
        variants=(get_variant("mlynek"),),
        players=bots,
        stages=(Stage(players=tuple(bot.label for bot in bots), games=games, rounds=rounds),),
    )
    scores = {}
    while not (cup := Cup(manifest, scores)).is_over:
        for one, other in cup.paired[-1].pairings:
            scores[len(scores) + 1] = score(one, other)
            scores[len(scores) + 1] = 1 - score(one, other)
    return cup


def sides(matches):
    return [(match.one, match.other) for match in matches]


def test_the_best_seeds_get_the_byes_and_meet_last():
    cup = played_out("knockout", 6, lambda a, b: float(a < b))
    assert list(map(sides, cup.rounds)) == [
        [(0, BYE), (3, 4), (1, BYE), (2, 5)],
        [(0, 3), (1, 2)],
        [(0, 1)],
    ]
    assert cup.champion == 0
    assert played_out("knockout", 6, lambda a, b: float(a > b)).champion == 5


def test_a_level_match_gets_further_pairs_and_then_goes_to_the_higher_seed():
    cup = played_out("knockout", 4, lambda a, b: 0.5 if 2 in (a, b) else float(a > b), games=4)
    won, level = cup.rounds[0]
    assert (won.games, won.winner) == (4, 3)
    assert (level.games, level.tie_breaks, level.winner) == (4 + 2 * TIE_BREAKS, TIE_BREAKS, 1)


@pytest.mark.parametrize("players", [2, 3, 4, 5, 6, 7, 10, 11, 24])
def test_a_swiss_repeats_no_pairing_and_no_bye_however_it_goes(players):
    rounds = most_swiss_rounds(players)
    for seed in range(25):
        chance = random.Random(seed)
        cup = played_out("swiss", players, lambda a, b, c=chance: c.choice((0, 0.5, 1)), rounds)
        pairings = [frozenset(pairing) for matches in cup.rounds for pairing in sides(matches)]
        assert len(set(pairings)) == len(pairings) == rounds * ((players + 1) // 2)
        assert all(len(row.matches) == rounds for row in cup.standings())


def test_a_swiss_pairs_by_points_and_breaks_ties_by_buchholz():
    upset = {(1, 5): 0.0}
    cup = played_out("swiss", 8, lambda a, b: upset.get((a, b), float(a < b)), rounds=2)
    assert sides(cup.rounds[0]) == [(0, 4), (1, 5), (2, 6), (3, 7)]
    assert sides(cup.rounds[1]) == [(0, 3), (2, 5), (1, 6), (4, 7)]
    table = [(row.player, row.points, row.buchholz) for row in cup.standings()]
    assert table[:6] == [(0, 2, 2), (2, 2, 1), (5, 1, 3), (3, 1, 2), (4, 1, 2), (1, 1, 1)]


@pytest.mark.parametrize("pairing", ["knockout", "swiss"])
def test_a_cup_is_the_same_on_any_workers_and_by_its_command(arena, pairing):
    one = api.run_tournament(FIELD, pairing=pairing, name="one", **QUICK)
    command = read_manifest(Path("results/one")).command[1:]
    said = arena(*command, "--workers", 2, "--name", "two", "--no-report").stdout
    assert essence(games_of("one")) == essence(games_of("two"))
    assert one.verify().empty
    matches = one.bracket()
    assert matches["games"].sum() == len(one.games(moves=False))
    swiss = pairing == "swiss"
    winner = one.bracket(standings=True)["bot"][0] if swiss else matches["winner"].iloc[-1]
    assert f"Who won? {winner} won" in said
    for match in matches.dropna(subset="b").itertuples():
        games = one.games(bot=[match.a, match.b], moves=False)
        own = games["score"].where(games["white"] == match.a, 1 - games["score"])
        assert (own.sum(), len(own)) == (match.points_a, match.games)


def test_tie_breaks_start_from_new_openings(workspace):
    bots = ["alphabeta:depth=4", "alphabeta:depth=4,copy=2"]
    results = api.run_tournament(bots, pairing="knockout", opening_turns=2, **QUICK)
    [final] = results.bracket().to_dict("records")
    assert (final["decided_by"], final["winner"], final["games"]) == ("seed", bots[0], 22)
    assert results.games()["opening"].nunique() > 8


def test_a_killed_cup_goes_on_with_every_game_once(workspace):
    slow = NAIVE.replace("return", "__import__('time').sleep(PAUSE); return")
    pause = "    PAUSE = 0.01 * ('TEST_WORKSPACE' in __import__('os').environ)"
    bots = [write(f"bot{n}.py", pause + slow) for n in range(4)]
    words = ["--pairing", "knockout", "--games", 12, "--variant", "mlynek", "--seed", 1]
    with started("run", *bots, *words, "--name", "cut") as run:
        wait_for(lambda: logged("cut") > 3)
        run.send_signal(signal.SIGKILL)
    part = api.load("cut")
    assert part.bracket()["winner"].isna().any()
    assert "Nobody yet" in part.report("page").read_text(encoding="utf-8")
    assert api.resume("cut").verify().empty
    api.run_tournament(bots, pairing="knockout", name="whole", **QUICK | {"games": 12})
    assert essence(games_of("cut")) == essence(games_of("whole"))


def test_rounds_that_the_results_do_not_give_are_found(workspace):
    api.run_tournament(FIELD[:4], pairing="knockout", name="t", **QUICK)
    path = Path("results/t/rounds.jsonl")
    path.write_text(path.read_text() + path.read_text().splitlines()[-1] + "\n")
    [fault] = api.load("t").verify()["fault"]
    assert "rounds.jsonl has other pairings from here on than the results give" in fault
    with pytest.raises(ArenaError, match="other pairings than the logged results give"):
        api.resume("t")


def test_a_final_takes_the_best_current_bots_as_they_played_and_the_leagues_rules(workspace):
    script = write("mine.py")
    bots = ["random", script, "alphabeta:depth=3", "greedy", "alphabeta:depth=2"]
    api.run_tournament(bots, name="league", move_time=7, memory=999, **QUICK | {"games": 30})
    league = api.resume("league", drop="alphabeta:depth=2")
    ranked = league.ratings(current=True)["bot"].tolist()
    write("mine.py", "raise SystemExit")
    api.run_tournament(from_="league", top=4, pairing="knockout", games=2, memory=500, name="cup")
    manifest = read_manifest(Path("results/cup"))
    assert [player.label for player in manifest.players] == ranked
    assert [variant.name for variant in manifest.variants] == ["mlynek"]
    assert (manifest.settings.time.move_time, manifest.settings.memory_mb) == (7, 500)
    assert api.dry_run(from_="league", top=2, games=6)["games"][0] == 6
    with pytest.raises(ArenaError, match='--top 5 is more than "league" has: 4 current bots'):
        api.run_tournament(from_="league", top=5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pairing": "swiss", "rounds": 4}, "a Swiss of 5 bots has at most 3 rounds"),
        ({"pairing": "knockout", "rounds": 2}, "a knockout has --games"),
        ({"pairing": "knockout", "gauntlet": "greedy"}, "takes no gauntlet"),
        ({"top": 2}, "name that with --from"),
    ],
)
def test_a_cup_that_cannot_be_is_refused(workspace, options, message):
    with pytest.raises(ArenaError, match=message):
        api.run_tournament(FIELD, **options)
    assert not Path("results").exists()


@pytest.mark.parametrize("pairing", ["knockout", "swiss"])
def test_the_report_links_each_match_to_its_games_and_keeps_names_private(workspace, pairing):
    bots = [write(f"{name}.py") for name in ("zelda", "yorick", "xanthe")]
    results = api.run_tournament(bots, pairing=pairing, **QUICK)
    page = results.report("open").read_text(encoding="utf-8")
    section = page.partition('id="cup"')[2].partition('id="ratings"')[0]
    for one, other in combinations(("zelda", "yorick", "xanthe"), 2):
        links = [f"#bot={a}&amp;against={b}" for a, b in ((one, other), (other, one))]
        met = len(results.games(bot=[one, other])) > 0
        assert any(link in section for link in links) == met
    assert "Who won?" in results.report("public", pseudonyms="key.csv").read_text(encoding="utf-8")
    for path in Path("public").iterdir():
        assert b"zelda" not in path.read_bytes()


@pytest.mark.parametrize("name", ["format-3-knockout", "format-3-swiss"])
def test_a_stored_cup_with_adjudicated_games_verifies_and_plays_on(workspace, name):
    folder = Path(shutil.copytree(DATA / name, "results/old"))
    whole = essence(games_of("old"))
    assert json.loads((folder / "tournament.json").read_text())["format"] == 3
    assert {"score-draw", "score-win"} & {game[-1] for game in whole}
    log = (folder / "games.pgn").read_text()
    (folder / "games.pgn").write_text(log[: log.rindex("[Event ")])
    assert api.resume("old").verify().empty
    assert essence(games_of("old")) == whole
    with pytest.raises(ArenaError, match="bots and length cannot change"):
        api.resume("old", add="random")
