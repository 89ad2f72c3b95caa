"""The viewer in real Chromium. `open_page` fails a test whose page makes any request."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

import logged
from arena import Color
from arena.records.game import UNSPECIFIED
from arena.replay import frames as playback
from arena.replay import viewer
from arena.replay.viewer import games_data
from played import ALL_VARIANTS, game_of, random_game, short_name

MILL_GAME = game_of("morris", "g7 d2 a7 b4 d7xd2 d2", id=7)
BLUNDER_GAME = game_of("three-mens-morris", "b1 a3 b2 a1 b3", id=8)

# For each turn of the game on show: the points of each side's pieces, and both hands.
EVERY_TURN = """() => {
  const slider = document.querySelector("input[type=range]");
  const all = (selector, read) => [...document.querySelectorAll(selector)].map(read);
  document.body.hidden = true; // spares the browser a layout for each turn
  const turns = Array.from({ length: Number(slider.max) + 1 }, (_, turn) => {
    slider.value = turn;
    slider.dispatchEvent(new Event("input"));
    const held = (color) => all(`.mv-piece.mv-${color}`, (at) => at.dataset.point).sort();
    const mills = (kind) => all(`.mv-board .mv-mill${kind}`, () => 1).length;
    const hands = all(".mv-count", (at) => parseInt(at.textContent));
    const text = document.querySelector("[data-part=position]").textContent;
    return [held("white"), held("black"), hands, mills(""), mills(":not(.mv-standing)"), text];
  });
  document.body.hidden = false;
  return turns;
}"""


@pytest.fixture
def show(open_page, tmp_path):
    def shown(games, hash="", mat=False, **options):
        path = tmp_path / "viewer.html"
        path.write_text(viewer.page(games, games[0].event, mat=mat))
        return open_page(path, hash, **options)

    return shown


def part(page, name):
    return page.locator(f"[data-part={name}]")


def marked(page, kind):
    return page.locator(f".mv-board .mv-{kind}").get_attribute("data-point")


def test_every_turn_of_every_variant_is_drawn_as_the_engine_has_it(show):
    games = [random_game(name, 3, id=number) for number, name in enumerate(ALL_VARIANTS, 1)]
    past_our_draw_rules = "a1 c3 a2 c2 b1 b3" + " a2-b2 c2-c1 b2-a2 c1-c2" * 3
    games.append(game_of("mlynek", past_our_draw_rules, id=99, result="*"))
    page = show(games)
    for game in games:
        part(page, "games").select_option(str(game.id))
        assert page.evaluate(EVERY_TURN) == [
            [
                *(list(frame.position.pieces(color)) for color in Color),
                [frame.position.in_hand(color) for color in Color],
                len(frame.mills),
                len(frame.closed),
                str(frame.position),
            ]
            for frame in playback.frames(game)
        ]
        assert page.locator(".mv-point").count() == len(game.variant.points)


def test_marked_points_and_spent_mills_are_drawn_and_explained(show):
    moves = "g7 d2 a7 b4 d7xd2 d1"
    page = show(
        [game_of("cheng-san-qi", moves), game_of("one-time-mill", moves, id=2)], "#game=1&turn=6"
    )
    assert marked(page, "marked") == "d2"
    expect(page.get_by_text("marked point")).to_be_visible()
    expect(page.get_by_text("spent mill")).to_be_hidden()
    page.goto(page.url.replace("game=1", "game=2"))
    expect(page.locator(".mv-board .mv-spent-white")).to_have_count(1)
    expect(page.get_by_text("spent mill")).to_be_visible()


def test_a_link_opens_its_turn_with_the_mill_and_the_removal_marked(show):
    page = show([BLUNDER_GAME, MILL_GAME], "#game=7&turn=5")
    expect(part(page, "said")).to_have_text("White plays d7xd2, closing a mill")
    assert marked(page, "cross") == "d2"
    assert marked(page, "piece:has(.mv-last)") == "d7"
    assert part(page, "board").get_attribute("aria-label") == "Board. white: a7, d7, g7; black: b4"
    expect(page.locator("[aria-current]")).to_have_text("d7xd2")
    a7, d2, g7 = (
        page.locator(f"[data-point={at}]").last.bounding_box() for at in ("a7", "d2", "g7")
    )
    assert a7["x"] < d2["x"] < g7["x"]
    assert a7["y"] < d2["y"]


def test_keys_buttons_and_the_move_list_step_and_keep_the_address_true(show):
    page = show([MILL_GAME])
    keys = ["ArrowLeft", "ArrowRight", "ArrowRight", "ArrowLeft", "End", "ArrowRight", "Home"]
    for key, turn in zip(keys, [0, 1, 2, 1, 6, 6, 0], strict=True):
        page.keyboard.press(key)
        assert part(page, "turn").text_content() == f"Turn {turn} of 6"
    for action, turn in [("forward", 1), ("end", 6), ("back", 5), ("start", 0)]:
        page.locator(f"[data-action={action}]").click()
        assert part(page, "turn").text_content() == f"Turn {turn} of 6"
    page.get_by_role("link", name="b4").click()
    part(page, "slider").press("ArrowLeft")
    assert part(page, "link").get_attribute("href") == "#game=7&turn=3"
    page.reload()
    expect(part(page, "turn")).to_have_text("Turn 3 of 6")


def test_autoplay_pauses_and_stops_at_the_end(show):
    page = show([BLUNDER_GAME])
    page.clock.install(time=0)
    page.clock.pause_at(1000)
    page.keyboard.press("Space")
    page.clock.run_for(900)
    page.keyboard.press("Space")
    page.clock.run_for(9000)
    assert part(page, "turn").text_content() == "Turn 2 of 5"
    page.keyboard.press("Space")
    page.clock.run_for(9000)
    assert part(page, "ending").text_content() == "White wins: three in a row."
    assert page.locator("[data-action=play]").get_attribute("aria-pressed") == "false"


def test_a_blunder_is_marked_with_the_better_move(show):
    page = show([BLUNDER_GAME])
    assert page.locator(".mv-moves a").all_text_contents() == ["b1??", "a3??", "b2", "a1", "b3"]
    page.keyboard.press("b")
    page.get_by_role("button", name="Next blunder").click()
    expect(part(page, "blunder")).to_have_text(
        "?? The deciding blunder: win to loss. Better was b2."
    )
    assert (marked(page, "badge"), marked(page, "better-target")) == ("a3", "b2")


def test_nine_mens_morris_can_be_a_mat_of_48_tiles(show):
    page = show([MILL_GAME, BLUNDER_GAME], mat=True)
    assert (page.locator(".mv-tile").count(), page.locator(".mv-holds").count()) == (48, 24)
    page.keyboard.press("n")
    assert page.locator(".mv-tile").count() == 0
    expect(page.get_by_role("button", name="Tile mat")).to_be_hidden()
    page.keyboard.press("p")
    page.get_by_role("button", name="Tile mat").click()
    page.reload()
    assert (page.locator(".mv-point").count(), page.locator(".mv-tile").count()) == (24, 0)


def test_links_in_a_page_lead_to_a_pairing_or_to_one_of_two_games_with_one_id(open_page, tmp_path):
    odd = "a&b=c #1"
    games = [
        MILL_GAME,
        replace(BLUNDER_GAME, id=7, white=odd),
        replace(MILL_GAME, id=9, white="beta", black=odd),
    ]
    links = [
        viewer.pairing_link(odd, "beta"),
        viewer.pairing_link("beta", odd, "nine-mens-morris"),
        viewer.pairing_link("alpha", "absent"),
        f"#game={viewer.game_keys(games)[1]}&turn=2",
    ]
    anchors = "".join(f'<p><a id="l{n}" href="{link}">link</a>' for n, link in enumerate(links))
    path = tmp_path / "report.html"
    embedded = str(logged.embedded(games, ["", "upset"]))
    path.write_text(f'<meta charset="utf-8">{anchors}<p style="height: 200vh">{embedded}')
    page = open_page(path)
    page.keyboard.press("ArrowRight")
    expect(part(page, "turn")).to_have_text("Turn 0 of 6")  # keys belong to the page until then
    for number, count in [(0, 2), (1, 1), (2, 0), (3, 3), (3, 3)]:
        page.locator(f"#l{number}").click()
        expect(part(page, "games").locator("option")).to_have_count(count)
        expect(part(page, "game" if count else "empty")).to_be_in_viewport()
    expect(part(page, "about")).to_have_text("Three Men's Morris · 1–0 · upset")
    page.keyboard.press("ArrowRight")
    expect(part(page, "turn")).to_have_text("Turn 3 of 5")


def test_a_set_position_with_black_to_move_and_a_result_without_moves(show):
    start = "WW./.B./... b 1 2 0"
    set_up = game_of("three-mens-morris", "c3 a1", start=start, result="*")
    bare = replace(set_up, id=2, variant=UNSPECIFIED, moves=(), start="", result="1-0")
    page = show([set_up, bare])
    assert page.evaluate(EVERY_TURN) == [
        [["a3", "b3"], ["b2"], [1, 2], 0, 0, start],
        [["a3", "b3"], ["b2", "c3"], [1, 1], 0, 0, "WWB/.B./... w 1 1 0"],
        [["a1", "a3", "b3"], ["b2", "c3"], [0, 1], 0, 0, "WWB/.B./W.. b 0 1 0"],
    ]
    page.keyboard.press("Home")
    expect(part(page, "said")).to_have_text("Set position, Black to move")
    expect(part(page, "black")).to_contain_text("to move", use_inner_text=True)
    page.keyboard.press("n")
    expect(part(page, "empty")).to_contain_text("(alpha against beta, 1-0) was recorded without")
    page.keyboard.press("p")
    expect(part(page, "turn")).to_have_text("Turn 0 of 2")


def test_a_wrong_address_is_survived(show):
    page = show([MILL_GAME], "#game=7&turn=999")
    expect(part(page, "turn")).to_have_text("Turn 6 of 6")
    page.evaluate("location.hash = 'game=99'")
    expect(part(page, "empty")).to_contain_text("no such game")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("n")
    expect(part(page, "turn")).to_have_text("Turn 0 of 6")


def test_names_and_a_forfeits_reason_stay_text(show):
    text = "</script><!--<img src=x onerror=alert(1)>&amp;{{ 1 }}"
    variant = replace(MILL_GAME.variant, title=text)
    game = game_of(variant, "", result="0-1", termination="crash", white=text, event=text)
    page = show([replace(game, comment=f"{text}\n\x1b[31m"), MILL_GAME])
    assert page.locator("img").count() == 0
    assert page.title() == page.locator(".mv-name").first.text_content() == text
    assert part(page, "ending").text_content() == "Black wins: White forfeited by crashing."
    assert part(page, "comment").text_content() == f"{text}\n\\x1b[31m"


def test_it_fits_a_dark_phone_even_with_long_names(show):
    games = [replace(MILL_GAME, white="w" * 200, event="e" * 200), BLUNDER_GAME]
    page = show(games, viewport={"width": 320, "height": 640}, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert part(page, "board").bounding_box()["width"] > 250
    expect(page.locator(".mv")).to_have_css("background-color", "rgb(27, 30, 35)")
    for button in page.locator(".mv-controls button").all():
        assert min(button.bounding_box()[side] for side in ("width", "height")) >= 24


def report_with(games, open_page, tmp_path, hash="", **options):
    """A long page with a menu, as the report is."""
    menu = '<a href="#ratings">Ratings</a> <a href="#games">Games</a> <a href="#game=8">Eight</a>'
    path = tmp_path / "report.html"
    path.write_text(
        f'<meta charset="utf-8">{menu}<p id="ratings" style="height: 200vh"></p>'
        f'<section id="games"><h2>Games</h2>{logged.embedded(games)}</section>'
    )
    return open_page(path, hash, **options)


def test_the_address_follows_autoplay_and_a_held_key(show):
    page = show([BLUNDER_GAME])
    page.clock.install(time=0)
    page.clock.pause_at(1000)
    page.keyboard.press("Space")
    page.clock.run_for(1700)
    assert page.evaluate("location.hash") == "#game=8&turn=3"
    # Chromium ignores a page's changes of address after the 200th in ten seconds.
    page.evaluate("""() => {
      document.body.hidden = true;
      for (const key of [...Array(105).fill(["End", "Home"]).flat(), "ArrowRight"]) {
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
      }
    }""")
    page.clock.run_for(500)
    assert page.evaluate("location.hash") == "#game=8&turn=1"


def test_the_link_and_the_position_are_copied_and_the_link_keeps_filters_and_mat(show):
    permissions = ["clipboard-read", "clipboard-write"]
    page = show([BLUNDER_GAME, MILL_GAME], "#variant=9MM&bot=ALPHA&turn=1", permissions=permissions)
    page.keyboard.press("m")
    part(page, "link").click()
    expect(part(page, "copied")).to_have_text("Link copied.")
    link = page.evaluate("navigator.clipboard.readText()")
    assert link.endswith("viewer.html#game=7&turn=1&bot=alpha&variant=nine-mens-morris&mat=1")
    assert link == page.url
    page.evaluate("navigator.clipboard.writeText = undefined")  # as over plain HTTP
    page.get_by_role("button", name="Copy position").click()
    expect(part(page, "copied")).to_have_text("Position copied.")
    assert page.evaluate("navigator.clipboard.readText()") == str(MILL_GAME.positions()[1])


def test_back_shows_the_earlier_view_and_the_menu_gives_the_viewer_the_keys(open_page, tmp_path):
    page = report_with([MILL_GAME, BLUNDER_GAME], open_page, tmp_path)
    page.get_by_role("link", name="Eight").click()
    expect(part(page, "turn")).to_have_text("Turn 0 of 5")
    page.keyboard.press("End")
    page.get_by_role("link", name="Ratings").click()
    page.get_by_role("link", name="Games").click()
    expect(page).to_have_url(re.compile("#game=8&turn=5$"))
    page.keyboard.press("p")
    expect(part(page, "turn")).to_have_text("Turn 0 of 6")
    for shown, ending in [("5 of 5", "#ratings"), ("5 of 5", "turn=5"), ("0 of 6", ".html")]:
        page.go_back()
        expect(part(page, "turn")).to_have_text(f"Turn {shown}")
        assert page.url.endswith(ending)


def test_the_keys_step_after_a_list_or_a_button_was_used(show):
    page = show([BLUNDER_GAME, MILL_GAME])
    for name, value in [("games", "7"), ("speed", "1600")]:
        part(page, name).focus()
        part(page, name).select_option(value)
        page.keyboard.press("ArrowRight")
        expect(part(page, name)).to_have_value(value)
    expect(part(page, "turn")).to_have_text("Turn 2 of 6")
    page.get_by_role("button", name="Tile mat").click()
    page.keyboard.press("Space")
    for action in ("mat", "play"):
        expect(page.locator(f"[data-action={action}]")).to_have_attribute("aria-pressed", "true")
    page.locator("[data-action=start]").press("Space")  # as after Tab, where Space is a click
    expect(part(page, "turn")).to_have_text("Turn 0 of 6")


def test_games_are_filtered_by_result_tournament_and_any_name_of_a_variant(show):
    games = [
        replace(BLUNDER_GAME, id=1, event="spring"),
        replace(BLUNDER_GAME, id=2, event="spring", white="beta", black="alpha"),
        game_of("mlynek", "a1", id=3, event="autumn", result="1-0", termination="timeout"),
    ]
    page = show(games)
    for hash, ids in {
        "bot=alpha&result=win": "1 3",
        "bot=alpha&result=lost": "2",
        "bot=beta&result=forfeit": "3",
        "bot=alpha&result=forfeit": "",
        "source=spring&result=white": "1 2",
        "variant=Młynek": "3",
    }.items():
        page.goto(f"{page.url.partition('#')[0]}#{hash}")
        listed = [re.compile(rf"· {number}\. ") for number in ids.split()]
        expect(part(page, "games").locator("option")).to_have_text(listed)
    expect(part(page, "games")).to_have_text("autumn · 3. alpha – beta · 1–0 · mlynek")


@pytest.mark.parametrize(("width", "height"), [(360, 640), (667, 375)])
def test_a_phone_shows_names_board_buttons_and_a_forfeits_reason_at_once(show, width, height):
    reason = "Black forfeits at turn 2: ZeroDivisionError: division by zero"
    game = game_of("achi", "b2", result="1-0", termination="crash", comment=reason)
    page = show([game, MILL_GAME], "#game=1&turn=1", viewport={"width": width, "height": height})
    for name in ("white", "black", "board", "speed", "ending", "comment"):
        expect(part(page, name)).to_be_in_viewport(ratio=0.99)
    assert part(page, "board").bounding_box()["height"] >= 240


def test_the_graph_gives_the_value_and_marks_the_deciding_turn_and_a_lost_opening(show):
    page = show([BLUNDER_GAME, replace(BLUNDER_GAME, id=9, opening_turns=1)])
    marks = page.locator(".mv-graph-mark")
    assert [mark.get_attribute("class").split()[1] for mark in marks.all()] == [
        "mv-blunder",
        "mv-deciding",
    ]
    expect(part(page, "reading")).to_have_text("White wins with perfect play")
    expect(part(page, "remark")).to_be_empty()
    box = part(page, "graph").bounding_box()
    page.mouse.click(box["x"] + box["width"] / 4, box["y"] + 5)
    expect(part(page, "reading")).to_have_text("Black wins with perfect play")
    page.keyboard.press("n")
    expect(part(page, "remark")).to_contain_text("The set opening is already lost for White")


def test_a_long_list_holds_the_games_around_the_one_on_show(show):
    page = show([replace(BLUNDER_GAME, id=number) for number in range(1, 701)])
    options = part(page, "games").locator("option")
    expect(options).to_have_count(601)
    part(page, "games").select_option(label="Later games…")
    expect(part(page, "title")).to_have_text("Game 601")
    expect(options.first).to_have_text("Earlier games…")
    expect(options.last).to_contain_text("700. ")


def test_a_bots_notes_are_shown_and_its_own_score_is_graphed(show):
    notes = ("[%score 0.9] [%pv d2 b4]", "[%score -300]", "[%score 0.2]", "[%score 100]", "", "")
    page = show([replace(MILL_GAME, turn_comments=notes)], "#turn=1")
    expect(part(page, "notes")).to_have_text("White noted: score 0.9, pv d2 b4")
    titles = ["alpha's own score", "beta's own score"]
    expect(part(page, "graphs").locator("option")).to_have_text(titles)
    white, black = games_data([replace(MILL_GAME, turn_comments=notes)])["games"][0]["graphs"]
    assert white["values"] == [None, 90, 90, 20, 20, None, None]
    assert black["values"][2] > 50 > black["values"][4]  # higher is better for White


@pytest.mark.parametrize("variant", ALL_VARIANTS, ids=short_name)
def test_mills_that_are_followed_move_by_move_are_those_of_each_position(variant):
    for frame in playback.frames(random_game(variant, 5), graded=False):
        assert frame.mills == playback.frame_at(0, frame.position, None).mills


def test_a_game_costs_about_a_kilobyte():
    games = [random_game("morris", seed, id=seed) for seed in range(50)]
    assert len(logged.embedded(games)) - len(logged.embedded([])) < 50 * 1500
