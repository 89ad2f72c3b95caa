"""The server's pages in real Chromium, at the sizes of a desktop, a projector and a phone."""

import re
from dataclasses import replace

from playwright.sync_api import expect

from arena.records.log.writer import open_log
from arena.records.pgn_writer import format_game
from logged import write_tournament
from pages import PHONE, SIDEWAYS, moves, part, spot
from played import game_of
from serving import served

WON_BY_WHITE = game_of("three-mens-morris", "b1 a3 b2 a1 b3")
MILL_NEXT = "g7 d2 a7 b4"


def test_from_the_first_page_to_a_forfeit_and_its_other_moves_and_back(site, visit):
    page = visit(site, "/")
    page.get_by_role("link", name="spring").click()
    page.locator("#standings").get_by_role("link", name="beta").click()
    page.get_by_role("link", name="Its losses").click()
    page.get_by_label("Ending").select_option("forfeit")
    expect(page.locator("#matching")).to_contain_text(re.compile("^1 game "))
    page.get_by_role("cell", name="forfeit: crash").click()
    expect(part(page, "turn")).to_have_text("Turn 0 of 3")
    page.keyboard.press("End")
    expect(part(page, "printed")).to_have_text("Traceback of beta.py")
    page.keyboard.press("ArrowLeft")
    page.get_by_role("link", name="Try other moves").click()
    expect(part(page, "basis")).to_contain_text("Exact values for White")
    page.locator(".stage-list button", has_not_text="played").last.click()
    expect(page).to_have_url(re.compile(r"/7/explore\?bot=beta.*#turn=2&line=\w\d$"))
    page.reload()
    expect(page.locator(".stage-tried")).to_have_count(1)
    page.keyboard.press("g")
    expect(page.locator(".stage-tried")).to_have_count(0)
    page.go_back()
    expect(part(page, "turn")).to_have_text("Turn 2 of 3")
    page.go_back()
    page.go_back()
    expect(page.get_by_label("Ending")).to_have_value("")


def test_a_phone_plays_by_tapping_on_the_mat_and_undoes_and_resigns(site, visit):
    page = visit(site, "/play?bot=random", PHONE, has_touch=True, color_scheme="dark")
    expect(page.locator("option[value=perfect]")).to_be_disabled()
    page.get_by_role("button", name="Start the game").tap()
    expect(page.locator(".stage-spot")).to_have_count(24)
    page.get_by_role("button", name="Tile mat").tap()
    spot(page, "place on d2").tap()
    expect(page.locator(".stage-spot")).to_have_count(22)
    page.reload()
    expect(moves(page)).to_have_count(2)
    expect(page.locator(".mv-tile")).to_have_count(48)
    page.get_by_role("button", name="Undo").tap()
    expect(page.locator(".stage-spot")).to_have_count(24)
    page.get_by_role("button", name="Resign").tap()
    page.get_by_role("button", name="Really resign?").tap()
    expect(part(page, "prompt")).to_have_text("Black wins: White resigned.")
    page.get_by_role("link", name="Review the game").tap()
    expect(part(page, "ending")).to_have_text("Black wins: White resigned.")


def test_moves_and_removals_are_made_by_clicks_by_keys_and_by_dragging(site, visit):
    page = visit(site, f"/explore#line={MILL_NEXT}")
    expect(part(page, "basis")).to_contain_text("Estimated by the search")
    spot(page, "place on d7").click()
    expect(part(page, "prompt")).to_contain_text("Choose the piece to remove")
    assert page.locator(".stage-spot").evaluate_all(
        "all => all.map(at => at.ariaLabel).sort()"
    ) == [
        "remove b4",
        "remove d2",
    ]
    part(page, "board").click()  # in the middle, where there is no point
    spot(page, "place on d7").press("Enter")
    spot(page, "remove b4").press("Enter")
    expect(moves(page).last).to_have_text("d7xb4")
    page.goto("/explore?variant=mlynek#line=a1 c3 a2 c2 b1 b3")
    spot(page, "pick up a2").click()
    expect(page.locator(".stage-move")).to_have_count(2)
    spot(page, "move to b2").click()
    expect(moves(page).last).to_contain_text("a2-b2")
    spot(page, "pick up c2").hover()
    page.mouse.down()
    spot(page, "move to c1").hover()
    page.mouse.up()
    expect(moves(page).last).to_contain_text("c2-c1")


def test_the_projector_plays_the_games_in_turn_and_gives_no_result_away(visit, tmp_path):
    games = [WON_BY_WHITE, replace(WON_BY_WHITE, id=2, white="beta", black="alpha")]
    write_tournament(tmp_path / "results" / "final", games)
    with served(tmp_path) as site:
        page = visit(site, "/")
        page.clock.install(time=0)
        page.clock.pause_at(1000)
        page.goto("/results/final/watch")
        score = page.locator(".watch-duel b")
        expect(score).to_have_text(["0", "0"])
        page.clock.run_for(4 * 1200)
        expect(part(page, "said")).to_have_text("Turn 4: Black plays a1")
        expect(score).to_have_text(["0", "0"])
        page.clock.run_for(1200)
        expect(part(page, "prompt")).to_have_text("alpha wins: three in a row.")
        expect(score).to_have_text(["1", "0"])
        for name in ("board", "white", "black", "score", "speed"):
            expect(part(page, name)).to_be_in_viewport(ratio=0.99)
        page.clock.run_for(4 * 1200)
        expect(page).to_have_url(re.compile("#game=2$"))
        page.keyboard.press("End")
        expect(score).to_have_text(["1", "1"])
        page.clock.run_for(4 * 1200)
        expect(part(page, "said")).to_have_text("That was the last game.")


def test_open_pages_follow_a_running_tournament_and_say_when_the_server_is_gone(visit, tmp_path):
    folder = tmp_path / "results" / "live"
    manifest = write_tournament(folder, [], variants=["three-mens-morris"])
    with served(tmp_path) as site, open_log(folder, manifest) as log:
        standings, watching = (visit(site, f"/results/live{page}") for page in ("", "/watch"))
        expect(standings.locator("#progress")).to_have_text("running 0 of 2 games")
        expect(part(watching, "said")).to_have_text("Waiting for the next game…")
        log.append(format_game(WON_BY_WHITE).encode())
        expect(standings.locator("#progress")).to_have_text("running 1 of 2 games")
        expect(standings.locator("#standings td.name")).to_have_text(["alpha", "beta"])
        expect(part(watching, "about")).to_have_text("Game 1 of 1 so far · Three Men's Morris")
    expect(standings.get_by_role("alert")).to_contain_text("The server does not answer.")


def test_a_phone_has_the_board_with_its_names_and_buttons_in_view(site, visit):
    game = site.post("/play?bot=random&variant=nine-mens-morris&color=white").json()["url"]
    page = visit(site, "/results/spring", PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    replay, watch = "/results/spring/games/7#turn=3", "/results/spring/watch"
    for address, words in {game: "prompt", replay: "comment", watch: "said"}.items():
        page.goto(address)
        for size in (PHONE, SIDEWAYS):
            page.set_viewport_size(size)
            for name in ("white", "black", "board", words):
                expect(part(page, name)).to_be_in_viewport(ratio=0.99)
            if address != watch:
                expect(page.locator(".mv-controls")).to_be_in_viewport(ratio=0.99)
            board = part(page, "board").bounding_box()
            assert min(board["width"], board["height"]) >= 240
            assert page.evaluate("document.documentElement.scrollWidth") == size["width"]
