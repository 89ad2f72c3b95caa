"""A league's report for a class of sixty: on a phone, with pseudonyms, and with feedback."""

import html
import json
import re
from types import SimpleNamespace
from urllib.parse import unquote_plus

import pandas as pd
import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from arena import Results
from arena.cli.main import cli
from arena.players.intake.submissions import Submission, write_submissions
from arena.records.loading.sources import load_games
from arena.records.pgn_writer import format_game
from arena.report.build import usual_folder, write_report
from arena.report.embedded_games import GameNumbers
from arena.report.feedback.page import write_feedback
from arena.stats.summary import current_names
from leagues import class_league
from logged import write_tournament
from mill_common.errors import ArenaError
from played import game_of

FIRST = ["Alabama", "Benedykt", "Cemile", "Dżoana", "Évariste", "Fayola"]
LAST = [
    "Próba",
    "Muster",
    "Essai",
    "Prøve",
    "O'Sample",
    "Ensayo",
    "Koe",
    "Teszt",
    "Zkouška",
    "Yritys",
]
STUDENTS = [f"{first} {last}" for last in LAST for first in FIRST]
CRASH = f"KeyError: {'w' * 300} in /home/teacher/{STUDENTS[-1]}/secret_plan.py, key"
PHONE = {"viewport": {"width": 360, "height": 700}}


@pytest.fixture(scope="module")
def named(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class") / "league"
    games = class_league(folder, STUDENTS, 2, CRASH)
    loaded = load_games([folder])
    page = write_report(loaded, folder.parent / "out", anchor="greedy=25")
    ratings = Results(loaded).ratings(current=True, anchor="greedy=25")
    return SimpleNamespace(games=games, page=page, ratings=ratings)


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """A smaller class, through the command."""
    home, students = tmp_path_factory.mktemp("teacher"), [*STUDENTS[:5], STUDENTS[-1]]
    games = class_league(home / "results" / "league", students, 6, CRASH)
    logs = home / "results" / "league" / "logs"
    logs.mkdir()
    (logs / "Fayola_Yritys.log").write_text("== game 12\n<b>thinking</b>\n", encoding="utf-8")
    (home / "submissions").mkdir()
    common = {"source": "moodle", "folder": "any"}
    write_submissions(
        home,
        [
            Submission(bot=students[1], student="Próba, B.", id="77", added="x", **common),
            Submission(bot="Broken", student="=Broken", problem="no entry\nin it", **common),
            Submission(bot="Latecomer", student="Latecomer", added="x", uses=("search",), **common),
        ],
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(home)
        words = ["report", "league", "--pseudonyms", "key.csv", "--feedback", "feedback"]
        assert CliRunner().invoke(cli, words, catch_exceptions=False).exit_code == 0
    return SimpleNamespace(
        home=home,
        students=students,
        games=games,
        report=home / "reports" / "league",
        key=pd.read_csv(home / "key.csv").set_index("bot")["pseudonym"],
        marks=pd.read_csv(home / "feedback" / "marks.csv", dtype={"id": str}).set_index("bot"),
    )


def readable(path):
    """A file's text, with whatever HTML, JSON, addresses or Markdown escaped in it undone."""
    text = path.read_bytes().decode(errors="replace")
    text = re.sub(r"\\u([0-9a-f]{4})", lambda found: chr(int(found[1], 16)), text)
    return unquote_plus(html.unescape(text)).replace("\\", "")


def embedded(path):
    return json.loads(re.search('data-part="data">(.*?)</script>', path.read_text("utf-8"))[1])


def test_on_a_phone_every_bot_has_a_rank_and_its_name_stays_in_view(named, open_page):
    page = open_page(named.page, **PHONE)
    table = page.locator("#ratings .scroll").first
    assert table.locator("td.name").all_inner_texts() == list(named.ratings["bot"])
    assert sorted(named.ratings["bot"]) == sorted([*STUDENTS, "greedy"])
    assert table.locator("td:first-child").last.inner_text() == "61"
    rating = table.locator("td:nth-child(3)").first.bounding_box()
    assert rating["x"] + rating["width"] < 300
    assert page.evaluate("document.documentElement.scrollHeight") < 6000
    assert table.evaluate("box => { box.scrollLeft = 9999; return box.scrollLeft }") > 200
    assert 0 < table.locator("td.name").first.bounding_box()["x"] < 20
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_name_leads_to_its_games_and_forfeits_which_are_grouped_by_cause(named, open_page):
    page, crasher = open_page(named.page), STUDENTS[-1]
    crashes = [game for game in named.games if game.termination == "crash"]
    row = page.locator("#ratings table").first.locator("tr", has_text=crasher)
    row.locator("a").last.click()
    expect(page.locator("td:target")).to_have_text(crasher)
    assert page.locator("#forfeits tbody td").all_inner_texts() == [
        crasher,
        str(len(crashes)),
        f"Crash: {CRASH} {crashes[0].id}",
        str(crashes[0].id),
    ]
    page.locator("#forfeits tbody a").last.click()
    expect(page.locator('[data-part="comment"]')).to_contain_text(f"key {crashes[0].id}")
    page.locator("#ratings table").first.get_by_text(STUDENTS[7]).click()
    expect(page.locator(".mv-name", has_text=STUDENTS[7])).to_have_count(1)


def test_a_class_is_not_told_of_one_students_change_for_the_worse(named):
    text = named.page.with_name("report.md").read_text("utf-8")
    assert not re.search(
        "Did my change|the newer|the older|@[ab]{7}", text.partition("## Repeat")[0]
    )


def test_the_chart_by_night_follows_each_student_across_versions(named):
    nights = pd.read_csv(named.page.with_name("ratings-by-night.csv"))
    mu = nights.pivot_table("mu", "bot", "night")
    assert mu.loc["greedy"].tolist() == [25, 25]
    assert mu[2].to_dict() == pytest.approx(named.ratings.set_index("bot")["mu"].to_dict())
    assert [version[0] for version in nights["version"][nights["bot"] == STUDENTS[0]]] == ["a", "b"]
    assert mu.loc[STUDENTS[0], 1] > mu.loc[STUDENTS[0], 2] + 5
    assert named.page.read_text("utf-8").count('<svg class="spark"') == 61


def test_no_name_path_or_message_is_left_in_any_published_file(published, named):
    secrets = {word for name in published.students for word in name.split()}
    secrets |= {"KeyError", "secret_plan", "/home/teacher", "aaaaaaa", "bbbbbbb", "Never Started"}
    secrets |= {"Latecomer", str(published.home), "results/"}
    assert {"Yritys", "secret_plan", "bbbbbbb"} < {
        it for it in secrets if it in readable(named.page)
    }
    files = list(published.report.iterdir())
    assert len(files) > 10
    for path in files:
        text = f"{path.name} {readable(path)}"
        assert not {secret for secret in secrets if secret in text}, path.name
    listed = pd.read_csv(published.report / "ratings.csv")["bot"]
    assert set(listed) == {*published.key[published.students], "greedy"}


def test_the_games_numbers_do_not_give_away_the_order_of_the_real_names(published):
    shown = {
        game["id"]: game["moves"] for game in embedded(published.report / "index.html")["games"]
    }
    assert sorted(shown.values()) == sorted(" ".join(game.moves) for game in published.games)
    assert sum(shown.get(game.id) == " ".join(game.moves) for game in published.games) < 10
    in_order = zip(sorted(shown.items()), published.games, strict=True)
    assert sum(moves == " ".join(game.moves) for (_, moves), game in in_order) < 10


def test_marks_have_a_row_for_everyone_who_handed_in(published):
    marks, students = published.marks, published.students
    assert marks["status"].to_dict() == dict.fromkeys(students, "ranked") | {
        "Never Started": "never started",
        "Broken": "never started",
        "Latecomer": "not entered",
    }
    assert marks["pseudonym"].to_dict() == published.key.to_dict()
    assert marks.loc["Broken", ["student", "problem"]].tolist() == ["'=Broken", "no entry"]
    assert marks.loc[students[1], ["student", "id"]].tolist() == ["Próba, B.", "77"]
    assert marks["flags"].dropna().to_dict() == {"Latecomer": "imports search"}
    public = pd.read_csv(published.report / "ratings.csv").set_index("bot")
    ranked = marks.loc[students].sort_values("rank")
    assert ranked["rank"].tolist() == public["rank"][ranked["pseudonym"]].tolist()
    assert ranked["rating"].tolist() == pytest.approx(public["mu"][ranked["pseudonym"]], abs=1e-3)
    assert ranked["class_rank"].tolist() == [1, 2, 3, 4, 5, 6]
    crashes = sum(game.termination == "crash" for game in published.games)
    assert marks.loc[students[-1], ["forfeits", "crash", "timeout"]].tolist() == [crashes] * 2 + [0]
    assert marks.loc[students[0], ["versions", "games"]].tolist() == [2, 24]


def test_a_students_page_has_their_own_messages_and_nobody_elses(published, open_page):
    folder, marks = published.home / "feedback", published.marks
    for bot, name in marks["page"].items():
        text = readable(folder / name)
        assert [other for other in marks.index if other in text] == [bot]
        assert ("secret_plan" in text) == (bot == published.students[-1])
    assert "no entry\nin it" in readable(folder / marks["page"]["Broken"])
    own = marks.loc[published.students[-1]]
    page = open_page(folder / own["page"], **PHONE)
    assert page.locator(".answer").inner_text().startswith(f"Rank {own['rank']:.0f} of 7 bots")
    assert "<b>thinking</b>" in page.locator("#output").text_content()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    link = page.locator("#list a", has_text="turned a").first
    turn = re.match(r"Turn (\d+): your", link.inner_text())[1]
    link.click()
    expect(page.locator('[data-part="turn"]')).to_contain_text(turn)
    expect(page.locator('[data-part="blunder"]')).to_contain_text("The deciding blunder")


def why_lost(path):
    """The section's sentences, and the cells of its games but for their numbers."""
    section = re.search('<section id="losses".*?</section>', path.read_text("utf-8"), re.S)[0]
    sentences = re.findall('<p class="">(.*?)</p>', section)
    cells = (re.sub("<.*?>", "", cell) for cell in re.findall("<td.*?</td>", section, re.S))
    return [html.unescape(text) for text in (*sentences, *cells) if not text.isdigit()]


def test_a_page_says_why_the_bot_lost_as_the_command_does_and_the_same_with_pseudonyms(
    published, tmp_path
):
    games = load_games([published.home / "results" / "league"])
    write_feedback(tmp_path, games, current_names(games), None, GameNumbers(games), None, tmp_path)
    for student in published.students[1:]:
        page = published.marks["page"][student]
        hidden = "\n".join(why_lost(published.home / "feedback" / page))
        for name, pseudonym in published.key.items():
            hidden = hidden.replace(f"{pseudonym}@v1", f"{name}@aaaaaaa").replace(pseudonym, name)
        assert hidden.splitlines() == why_lost(tmp_path / page)
        said = Results(games).explain_losses(student).partition("\n\n")[0]
        said = said.replace(student, "Your bot").replace("@bbbbbbb", "")
        assert hidden.startswith(said)


def test_a_game_to_look_at_opens_at_its_deciding_turn(published, open_page):
    page = open_page(published.home / "feedback" / published.marks["page"][published.students[3]])
    links = page.locator("#losses td.message a")
    assert links.count() == 3
    links.first.click()
    turn = re.match(r"Turn (\d+): your", links.first.inner_text())[1]
    expect(page.locator('[data-part="turn"]')).to_contain_text(turn)
    expect(page.locator('[data-part="blunder"]')).to_contain_text("The deciding blunder")


def test_without_tables_both_players_are_shown_the_estimated_turn(workspace):
    moves = ["b6", "f4", "d2", "d5", "d6", "c4", "f6xf4", "a7", "a4", "e3", "b2", "f4", "f2xf4"]
    game = game_of("nine-mens-morris", moves, result="1-0", termination="resignation")
    (workspace / "club.pgn").write_text(format_game(game), encoding="utf-8")
    games = load_games(["club.pgn"])
    write_feedback(
        workspace, games, current_names(games), None, GameNumbers(games), None, workspace
    )
    for bot, whose in (("alpha", "their"), ("beta", "your")):
        words = f"Turn 10: after {whose} e3 the game looks lost; the search prefers f4 (estimate)"
        assert words in readable(workspace / f"{bot}.html")


def test_a_report_with_real_names_does_not_replace_a_published_one(published, monkeypatch):
    monkeypatch.chdir(published.home)
    games = load_games(["league"])
    assert usual_folder(games, pseudonyms=True).resolve() == published.report.resolve()
    assert usual_folder(games).name == "league@private"


@pytest.mark.parametrize("option", ["pseudonyms", "feedback"])
def test_private_files_are_kept_out_of_the_published_folder(published, tmp_path, option):
    games = load_games([published.home / "results" / "league"])
    with pytest.raises(ArenaError, match="would be published with the report"):
        write_report(games, tmp_path, **{option: tmp_path / "private"})
    assert not list(tmp_path.iterdir())


def test_feedback_replaces_its_own_files_and_never_a_teachers_marks(workspace):
    write_tournament(workspace / "t", [], variants=["mlynek"])
    folder, games = workspace / "feedback", load_games([workspace / "t"])
    write_report(games, workspace / "out", feedback=folder)
    (folder / "left.html").write_bytes((folder / "alpha.html").read_bytes())
    (folder / "notes.html").write_text("mine")
    write_report(games, workspace / "out", feedback=folder)
    assert {path.stem for path in folder.glob("*.html")} == {"alpha", "beta", "notes"}
    assert list(pd.read_csv(folder / "marks.csv")["status"]) == ["no games yet"] * 2
    graded = (folder / "marks.csv").read_bytes().replace(b"no games yet", b"A+")
    (folder / "marks.csv").write_bytes(graded)
    with pytest.raises(ArenaError, match=r"marks\.csv is not as arena report wrote it"):
        write_report(games, workspace / "out", feedback=folder)
    assert (folder / "marks.csv").read_bytes() == graded
