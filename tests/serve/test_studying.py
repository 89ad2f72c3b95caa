"""Setting up a position, and coming back to a game against a bot, in real Chromium."""

import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import arena
from arena import Position
from logged import write_tournament
from pages import PHONE, moves, part, spot
from played import game_of
from running import write
from serving import served

TINY = "/explore?variant=three-mens-morris"
MORRIS = Position.start("morris").play("d2").play("d6").play("f4")
SLOW = """
    import os, time

    def choose_move(position):
        while not os.path.exists({go!r}):
            time.sleep(0.01)
        return position.legal_moves()[0]
"""


def value_of(page, move):
    return page.locator(f'[data-move="{move}"] b')


def start_game(page, site, bot="greedy", variant="nine-mens-morris"):
    query = {"bot": bot, "variant": variant, "color": "white"}
    page.goto(site.post("/play", params=query).json()["url"])


def test_a_position_that_is_tapped_in_has_exact_values_a_link_and_an_opponent(site, visit):
    page = visit(site, TINY, PHONE, has_touch=True, permissions=["clipboard-read"])
    spot(page, "Set up").tap()
    for point in ("a1", "b1"):
        spot(page, f"{point}: empty").tap()
    expect(part(page, "remark")).to_contain_text("by their hands White has placed 2 and Black 0")
    page.get_by_role("radio", name="Black", exact=True).tap()
    for point in ("a3", "c2", "b3", "c2"):
        page.get_by_role("button", name=f"{point}: ").tap()
    expect(part(page, "remark")).to_be_empty()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    spot(page, "Study it").tap()
    expect(value_of(page, "c1")).to_have_text("wins at once")
    expect(part(page, "position")).to_have_text("BB./.../WW. w 1 1 0")
    page.locator('[data-move="c3"]').tap()
    expect(moves(page)).to_have_text(["c3"])
    spot(page, "Copy link").tap()
    expect(part(page, "copied")).to_have_text("Link copied.")
    shared = visit(site, page.evaluate("navigator.clipboard.readText()"))
    expect(part(shared, "position")).to_have_text("BBW/.../WW. b 0 1 0")
    shared.get_by_text("Play on against a bot").click()
    spot(shared, "Start the game").click()
    spot(shared, "place on c1").click()
    expect(moves(shared)).to_have_count(2)


def test_a_position_is_set_up_by_keyboard_alone(site, visit):
    page = visit(site, TINY)
    page.keyboard.press("s")
    spot(page, "a3: empty").focus()
    for key in ("w", "ArrowRight", "b", "ArrowDown", "Enter", "ArrowLeft", "b", "Delete"):
        page.keyboard.press(key)
    page.get_by_label("Black to move").press("Space")
    expect(page.locator("textarea")).to_have_value("WB./.W./... b 1 2 0")
    page.locator("textarea").press("Enter")
    expect(value_of(page, "c1")).to_be_visible()


def test_pasted_moves_show_on_the_board_and_an_impossible_position_is_explained(site, visit):
    page = visit(site, "/explore")
    spot(page, "Set up").click()
    page.get_by_label("White in hand").fill("2")
    page.get_by_label("Black in hand").fill("1")
    expect(part(page, "remark")).to_contain_text("Black has fewer than three pieces, so the game")
    page.locator("textarea").fill("1. d2 d6\n2. f4")
    expect(spot(page, "f4: white")).to_be_visible()
    spot(page, "Study it").click()
    expect(moves(page)).to_have_text(["d2", "d6", "f4"])
    expect(part(page, "basis")).to_contain_text("Estimated by the search")


@pytest.mark.parametrize(
    "text",
    [
        str(MORRIS),
        f' "{MORRIS}"\r\n',
        MORRIS.fen(),
        "D2, d6,\u00a0f4",
        '[White "me"]\n\n1. d2 {good} d6 2. f4 *',
        f"{Position.start('morris').play('d2')} | d6 f4",
    ],
)
def test_any_way_to_write_a_position_is_read(site, text):
    read = site.get("/explore/read", params={"text": text}).json()
    position = Position.parse("morris", read["position"] or str(Position.start("morris")))
    for move in read["data"]["games"][0]["moves"].split():
        position = position.play(move)
    assert (position, read["remark"]) == (MORRIS, "")


@pytest.mark.parametrize(
    ("text", "key", "words"),
    [
        ("a1 a1", "problem", "turn 2: a1 is occupied"),
        ("WWW/W../... w 0 3 0", "problem", "white has 4 pieces, and a side has 3"),
        ("", "problem", "give a position"),
        ("WWW/BB./... b 0 1 0", "remark", "White wins: three in a row"),
        ("W../B../... w 1 1 0", "remark", "White lacks 1 piece, though"),
    ],
)
def test_what_is_wrong_with_a_text_is_said(site, text, key, words):
    read = site.get("/explore/read", params={"variant": "three-mens-morris", "text": text}).json()
    assert words in read[key]


def test_other_moves_are_tried_before_a_blunder_and_the_filters_come_back(tmp_path, visit):
    game = game_of("three-mens-morris", "b1 a3 b2 a1 b3")
    write_tournament(tmp_path / "results" / "t", [game])
    with served(tmp_path) as site:
        page = visit(site, f"/results/t/games/{game.id}?result=white#turn=2")
        better = re.search(r"Better was (\w+)", page.locator(".mv").inner_text())[1]
        page.get_by_text("Try other moves").click()
        expect(part(page, "prompt")).to_contain_text("Black to move")
        expect(value_of(page, better)).to_contain_text("wins")
        page.get_by_text("Back to the replay").click()
        assert urlsplit(page.url).query == "result=white"


def test_an_illegal_line_in_an_address_leaves_a_message(site, visit):
    page = visit(site, f"{TINY}#turn=0&line=b2+b2")
    expect(value_of(page, "b2")).to_be_visible()
    expect(part(page, "remark")).to_have_text('The moves "b2 b2" were left out. b2 is occupied.')


def test_a_game_is_there_after_back_by_its_links_and_after_a_restart(tmp_path, visit):
    with served(tmp_path) as site:
        page, port = visit(site, "/", has_touch=True), urlsplit(site.server.url).port
        start_game(page, site)
        spot(page, "place on d2").tap()
        expect(moves(page)).to_have_count(2)
        page.get_by_role("link", name="Tournaments", exact=True).click()
        expect(page.get_by_text("Go on playing")).to_be_visible()
        page.go_back()
        expect(moves(page)).to_have_count(2)
        page.locator(".stage-place").first.tap()
        expect(moves(page)).to_have_count(4)
    with served(tmp_path, port=port, host="127.0.0.1") as site:
        restored = page.context.new_page()
        restored.goto("/play")
        restored.get_by_role("link", name="human – greedy, Nine Men's Morris, turn 5").click()
        restored.locator(".stage-place").first.tap()
        expect(moves(restored)).to_have_count(6)
        page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))")
        expect(moves(page)).to_have_count(6)
    [folder] = (tmp_path / "played").iterdir()
    assert len(arena.load(folder).game(1).moves) == 6


def test_undo_waits_for_a_thinking_bot_and_leaves_a_result_as_it_was(workspace, visit):
    go = workspace / "go"
    with served(workspace, bots=[write("slow.py", SLOW.format(go=str(go)))]) as site:
        page = visit(site, "/")
        start_game(page, site, "slow.py")
        with page.expect_request(re.compile("/reply")):
            spot(page, "place on d2").click()
        spot(page, "Undo").click()
        expect(part(page, "prompt")).to_contain_text("Your undo comes next.")
        go.touch()
        expect(part(page, "prompt")).to_contain_text("Your turn")
        expect(moves(page)).to_have_count(0)
        spot(page, "place on d6").click()
        expect(moves(page)).to_have_count(2)
        spot(page, "Resign").click()
        spot(page, "Really resign?").click()
        expect(part(page, "prompt")).to_contain_text("White resigned")
        spot(page, "Undo").click()
        expect(part(page, "prompt")).to_contain_text("Your turn")
        expect(moves(page)).to_have_count(2)
    saved = [arena.load(folder).game(1) for folder in sorted((workspace / "played").iterdir())]
    assert [(game.termination, len(game.moves)) for game in saved] == [
        ("resignation", 2),
        ("unfinished", 2),
    ]
