import csv
import re
import shlex
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pandas as pd
import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt
from PIL import Image
from playwright.sync_api import expect

import logged
from arena import Results
from arena.cli.main import cli
from arena.records.loading.sources import load_games
from arena.records.manifest import Stage
from arena.records.pgn_writer import format_game
from arena.report import build, embedded_games
from arena.report.build import save, usual_folder, write_report
from arena.report.chart_style import short_names
from arena.report.document import Document, Section, head_and_fold
from arena.report.report_data import ReportData
from arena.report.section_play import accuracy_section
from arena.report.section_ratings import rating_table
from arena.stats.ratings import rating_tables
from arena.tournament.plan import repeat_command
from leagues import league, legal_games
from logged import logged_game, write_tournament
from mill_common.errors import ArenaError
from mill_engine.catalog import get_variant
from simulated import paired

NAMES = ["$x$", "<b>", "=1+1", "a|b", "_x_", "棋盘", r"$\frac{$", "[a](b)", "W" * 60]
NAMES += [f"student-{number}" for number in range(5)]
COMMENT = "ValueError: </script><img src=x onerror=alert(1)> | `x`"
NOT_A_NUMBER = re.compile(r"\b(nan|inf|None)\b", re.IGNORECASE)


@pytest.fixture(scope="module")
def contest(tmp_path_factory):
    """Awkward names, two variants and a forfeit."""
    folder = tmp_path_factory.mktemp("contest") / "contest"
    games = league(folder, NAMES, 1, ["mlynek", "nine-mens-morris"])
    crashed = {"result": "1-0", "termination": "crash", "comment": COMMENT}
    games[-1] = replace(games[-1], moves=games[-1].moves[:3], **crashed)
    write_tournament(folder, games)
    games = load_games([folder])
    return games, write_report(games, folder.parent / "report")


def report_of(workspace, *pairs):
    folder = workspace / "results" / "t"
    write_tournament(folder, legal_games(paired(*pairs, variant="mlynek")))
    return write_report(load_games([folder]), workspace / "out")


def test_the_page_answers_first_and_shows_names_as_text(contest, open_page):
    games, path = contest
    page = open_page(path)
    ratings = Results(games).ratings(overall=True)
    findings = page.locator("#findings")
    assert findings.locator("h2").all_inner_texts()[:2] == [
        "Which bot is best?",
        "Does moving first matter?",
    ]
    assert findings.locator(".answer").first.inner_text().startswith(ratings["bot"][0])
    table = page.locator("#ratings table").first
    names = ["W" * 25 + "…" if len(bot) > 26 else bot for bot in ratings["bot"]]
    assert table.locator("td.name").all_inner_texts() == names
    shown = table.locator("td:nth-child(3)").all_inner_texts()
    assert shown == [f"{mu:.1f}" for mu in ratings["mu"]]
    assert {"$x$", "<b>", "=1+1"} <= set(page.locator("#ratings svg text").all_text_contents())
    assert COMMENT in page.locator("#forfeits").inner_text()
    assert shlex.split(page.locator("#repeat code").text_content()) == list(
        repeat_command(games.manifests[0], games.paths[0].parent)
    )
    assert "draw (Gasser)" in page.locator("#first-move table").first.inner_text()
    assert "Draw to loss" in page.locator("#accuracy").text_content()
    assert not NOT_A_NUMBER.search(page.locator("main").inner_text())


def test_a_bar_lies_where_its_numbers_say(contest, open_page):
    games, path = contest
    table = open_page(path).locator("#first-move table").first
    low, _, high = (float(end[:-1]) / 100 for end in table.locator(".ends span").all_inner_texts())
    plot, bar = (table.locator(part).first.bounding_box() for part in (".plot", ".range"))
    ends = [
        low + (high - low) * (x - plot["x"]) / plot["width"]
        for x in (bar["x"], bar["x"] + bar["width"])
    ]
    assert ends == pytest.approx(
        Results(games).advantage().loc[0, ["equal_low", "equal_high"]].tolist(), abs=0.001
    )


def test_a_cell_of_the_cross_table_leads_to_its_games(contest, open_page):
    games, path = contest
    page = open_page(path)
    page.get_by_text("Cross-table: score in percent").first.click()
    cross = page.locator("table.cross").first
    assert cross.locator("td > a").count() == len(NAMES) * (len(NAMES) - 1)
    cross.locator("a").last.click()
    worst = sorted(Results(games).ratings(overall=True)["bot"][-2:])
    expect(page.locator(".mv-name", has_text=worst[1])).to_have_count(1)
    assert sorted(page.locator(".mv-name").all_inner_texts()) == worst


def test_a_dark_phone_needs_no_sideways_scrolling_and_gets_light_chart_text(contest, open_page):
    page = open_page(contest[1], viewport={"width": 360, "height": 700}, color_scheme="dark")
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    ink = page.evaluate("getComputedStyle(document.body).color")
    title = page.locator("#ratings svg text", has_text="Młynek")
    assert title.evaluate("text => getComputedStyle(text).fill") == ink == "rgb(232, 234, 237)"


def test_long_names_push_no_column_off_a_laptops_screen(contest, open_page):
    page = open_page(contest[1], viewport={"width": 1024, "height": 700})
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    hidden = page.locator(".scroll:not(:has(.cross))").evaluate_all(
        "tables => tables.map(table => table.scrollWidth - table.clientWidth)"
    )
    assert len(hidden) > 5 and not any(hidden)


def test_markdown_and_csv_keep_names_as_text(contest):
    games, path = contest
    tokens = MarkdownIt("js-default", {"html": True}).parse(path.with_name("report.md").read_text())
    inline = [token.children for token in tokens if token.type == "inline"]
    assert set(NAMES) <= {parts[0].content for parts in inline if len(parts) == 1}
    assert not {"html_inline", "em_open", "code_inline"} & {
        part.type for parts in inline for part in parts
    }
    with path.with_name("ratings.csv").open() as stream:
        bots = {row["bot"] for row in csv.DictReader(stream)}
    assert bots == {"'=1+1" if name == "=1+1" else name for name in NAMES}
    written = pd.read_csv(path.with_name("advantage.csv"))
    assert list(written["score"]) == pytest.approx(list(Results(games).advantage()["score"]))


def test_every_file_is_linked_and_no_chart_is_cut_off(contest):
    folder = contest[1].parent
    linked = set(re.findall(r"\]\(([\w-]+\.\w+)", (folder / "report.md").read_text()))
    assert linked | {"report.md"} == {path.name for path in folder.iterdir()}
    charts = list(folder.glob("*.png"))
    assert len(charts) == 15
    for path in charts:
        image = Image.open(path).convert("L")
        left, top, right, bottom = image.point(lambda shade: 255 * (shade < 240)).getbbox()
        assert 0 < left < right < image.width and 0 < top < bottom < image.height, path.name


def test_the_page_says_each_sentence_once_and_needs_no_glossary(contest):
    text = contest[1].with_name("report.md").read_text("utf-8")
    prose = " ".join(line for line in text.splitlines() if not line.startswith(("|", "#", "!")))
    sentences = [it.strip("*- ") for it in re.split(r"(?<=\.)\** ", prose) if len(it) > 50]
    assert len(sentences) > 15
    assert [it for it, count in Counter(sentences).items() if count > 1] == []
    assert not re.search("distinct|counted|Holm|quiet-limit", text)


def test_a_win_for_each_side_of_every_pairing_is_embedded_first(contest):
    frame = contest[0].frame.astype({"white": str, "black": str})
    rows, captions = embedded_games.in_order_of_want(ReportData.of(contest[0]))
    assert sorted(rows) == list(frame.index)

    def wins(games):
        won = games[games["score"] != 0.5]
        sides = zip(won["variant"], won["white"], won["black"], won["score"], strict=True)
        return {(variant, *bots[:: 1 if score else -1]) for variant, *bots, score in sides}

    pairings = {(v, *sorted(bots)) for v, *bots in frame[["variant", "white", "black"]].to_numpy()}
    only_drawn = pairings - {(variant, *sorted(bots)) for variant, *bots in wins(frame)}
    assert wins(frame.loc[rows[: len(wins(frame)) + len(only_drawn)]]) == wins(frame)
    assert captions.pop(len(frame) - 1) == "forfeit" and set(captions.values()) == {"upset"}
    mu = Results(contest[0]).ratings().set_index(["variant", "bot"])["mu"]
    for game in frame.loc[list(captions)].itertuples():
        assert (mu[game.variant, game.white] - mu[game.variant, game.black]) * (
            game.score - 0.5
        ) < 0


def test_the_page_fills_its_room_before_games_are_left_out_and_says_so(workspace, monkeypatch):
    room = len(logged.embedded([logged_game(1)])) + 200_000
    monkeypatch.setattr(build, "PAGE_BYTES", room)
    monkeypatch.setattr("arena.report.section_progress._HISTORY_GAMES", 50)
    monkeypatch.setattr("arena.report.report_data._GRADED_GAMES", 30)
    page = report_of(workspace, *[("a", "b", 0.5, 0.5)] * 300)
    text = page.read_text("utf-8")
    assert 0.97 * room < page.stat().st_size <= room
    assert int(re.search(r"has room for (\d+) of the 600 games", text)[1]) == text.count('"moves":')
    assert "Only the first 50 games" in text
    assert "a random sample of 30 of 600 games" in text
    assert "a bot that looks two turns ahead never loses" in text.partition('id="ratings"')[0]


def test_every_one_of_hundreds_of_bots_has_a_rank(workspace):
    pairs = [(f"b{at}", f"b{at + 1}", 1, 0.5) for at in range(220)]
    [table] = rating_tables(paired(*pairs))
    head, fold = head_and_fold(rating_table(table), 80, "bots")
    assert [row[1].text for row in (*head.rows, *fold.blocks[0].rows)] == list(table.frame["bot"])
    assert fold.summary == "141 more bots"


def test_long_names_are_cut_where_they_are_alike():
    stem = "reinforcement-learning-2026-{}-submission-final-version:step={}"
    names = [stem.format(who, step) for who in ("alice", "bob") for step in (100, 2000)]
    short = short_names([*names, "short", "x" * 40])
    assert max(map(len, short.values())) <= 26
    assert (short["short"], short["x" * 40]) == ("short", "x" * 25 + "…")
    for name in names:
        who, step = re.search(r"2026-(\w+)-.*=(\d+)", name).groups()
        assert who in short[name] and short[name].endswith(step)


def test_sweeps_and_strangers_are_reported_in_words(workspace):
    page = report_of(workspace, *[("a", "b", 1, 0)] * 5, ("c", "d", 0.5, 0.5))
    text = page.with_name("report.md").read_text()
    for words in ("no single ranking", "at least", "at most", "c and d are tied"):
        assert words in text
    assert not NOT_A_NUMBER.search(text)


def test_one_nameless_game_from_a_file_makes_a_report(workspace):
    (workspace / "club.txt").write_text(" ".join(logged_game(1).moves))
    done = CliRunner().invoke(cli, ["report", "club.txt"], catch_exceptions=False)
    assert (done.stdout, done.stderr) == ("reports/club/index.html\n", "Writing the report...\n")
    text = (workspace / "reports" / "club" / "report.md").read_text()
    assert "Which bot is best" not in text and "## Ratings" not in text
    assert not NOT_A_NUMBER.search(text)


def test_a_new_report_replaces_its_own_files_and_no_others(workspace):
    folder = report_of(workspace, ("a", "b", 1, 0)).parent
    (folder / "mine.png").write_text("kept")
    write_tournament(workspace / "empty", [], variants=["mlynek"])
    page = write_report(load_games([workspace / "empty"]), folder)
    assert {path.name for path in folder.iterdir()} == {"index.html", "report.md", "mine.png"}
    assert "no finished games yet" in page.read_text()


@pytest.mark.parametrize("name", ["index.html", "report.md", "ratings.csv"])
def test_someone_elses_file_is_never_overwritten(workspace, name):
    (workspace / "out").mkdir()
    (workspace / "out" / name).write_text("mine")
    (workspace / "one.pgn").write_text(format_game(logged_game(1, "mlynek", players=("a", "a"))))
    with pytest.raises(ArenaError, match=f"{name} is not part of an earlier report"):
        write_report(load_games(["one.pgn"]), workspace / "out")
    assert [(path.name, path.read_text()) for path in (workspace / "out").iterdir()] == [
        (name, "mine")
    ]


def test_advice_fits_a_users_variant_and_a_dropped_bot_is_named(workspace):
    own = replace(get_variant("nine-mens-morris"), name="mine")
    games = [logged_game(1, own), logged_game(3, own, ("alpha", "gone"))]
    stages = [Stage(players=("alpha", "beta", *more), games=2) for more in (["gone"], [])]
    write_tournament(workspace / "t", games, stages=tuple(stages))
    page = write_report(load_games(["t"]), workspace / "out").read_text()
    assert "&#34;arena solve FILE.toml&#34; solves it" in page
    assert "not in the command: gone." in page


def test_a_report_of_one_variant_or_of_a_namesake_leaves_the_tournaments_alone(workspace):
    write_tournament(workspace / "results" / "t", [logged_game(1, "achi")], variants=["mlynek"])
    (workspace / "t.pgn").write_text(format_game(logged_game(1)))
    loaded = load_games(["t"]), load_games(["t"], variant="achi"), load_games(["t.pgn"])
    whole, part, namesake = (usual_folder(games).as_posix() for games in loaded)
    assert (whole, part) == ("reports/t", "reports/t@achi")
    assert namesake.startswith("reports/t@") and namesake != part


def test_two_reports_at_once_both_succeed(workspace):
    sheets = {f"table-{number}": pd.DataFrame({"a": [1]}) for number in range(20)}
    document = Document("t", "", [], [], [Section("s", "S", sheets=sheets)])
    with ThreadPoolExecutor(4) as pool:
        pages = set(pool.map(save, [document] * 4, [workspace / "out"] * 4))
    assert pages == {workspace / "out" / "index.html"}
    assert len(list((workspace / "out").iterdir())) == 22


def test_no_blunders_are_shown_where_no_move_was_graded(workspace):
    game = logged_game(1, "mlynek")
    write_tournament(workspace / "t", [replace(game, opening_turns=len(game.moves))])
    study = ReportData.of(load_games(["t"]))
    section = accuracy_section(study)
    assert section.blocks[-1].rows[0][1:6] == ["–", "–", "–", "–", "0"]
    assert section.sheets["accuracy"]["draw_to_loss"].isna().all()
