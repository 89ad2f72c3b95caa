"""The readers refuse what is too large, and meet anything else with a game or a clear error."""

import gzip
import tracemalloc
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena import Position, PositionError, VariantError
from arena.records import syntax as limits
from arena.records.game import replay
from arena.records.importing.importer import Importer
from arena.records.importing.reader import PgnReader
from arena.records.loading.sources import load_games
from arena.records.pgn_writer import format_game
from logged import forfeit, logged_game, write_tournament
from mill_common.errors import ArenaError
from mill_engine.catalog import BUILTIN_VARIANTS, get_variant
from samples import DATA, ROOT

SAMPLES = [path.read_bytes() for path in sorted((DATA / "records").glob("[a-z]*"))]
VARIANT_FILES = [p.read_bytes() for p in sorted(ROOT.glob("engine/mill_engine/variants/*.toml"))]
SIGNS = [bytes([sign]) for sign in b'[]{}()"\\;x-.*0123 \n\r\0\xff=#,'] + ["“İ½".encode()]


@st.composite
def mangled(draw, originals):
    content = draw(st.sampled_from(originals))
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(content)))
        put = draw(st.sampled_from([b"", *SIGNS]) | st.binary(max_size=4))
        content = content[:at] + put + content[at + draw(st.integers(0, 6)) :]
    return content


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("limits")


def imported(folder, content, variant=None):
    (folder / "games.txt").write_bytes(content)
    return list(Importer(folder / "games.txt", variant).games())


TOO_LARGE = {
    "a tag is longer than 4,096": b'[Event "' + b"e" * (limits.MAX_TAG + 1) + b'"] d2',
    "a tag is longer": b'[Event "' + b"e" * 100_000,
    "a title is longer": b"word " * 1000,
    "more than 200 tags": b"".join(b'[T%d ""]' % n for n in range(limits.MAX_TAGS + 1)),
    "a comment is longer than 65,536": b"d2 {" + b"c\n" * 40_000 + b"}",
    "nested more than 64": b"d2 " + b"(" * 65 + b")" * 65,
    "longer than 150,000 turns": b"d2 " * (limits.MAX_TURNS + 1),
    "more than 200 variants": b"".join(
        b'[Variant "achi:quiet_limit=%d"] a1 ' % n for n in range(limits.MAX_VARIANTS + 1)
    ),
    "more than 400,000 words": b"d2 " + b"()" * limits.MAX_WORDS,
    "a game is longer than 4,000,000": (b" " * 999 + b"\n") * 4001,
}


@pytest.mark.parametrize("message", TOO_LARGE)
def test_a_record_past_a_limit_is_refused(folder, message):
    with pytest.raises(ArenaError, match=message):
        imported(folder, TOO_LARGE[message])


def test_a_record_at_the_limits_is_read(folder):
    event = "e" * limits.MAX_TAG
    text = f'[Event "{event}"] d2 {{{"c" * limits.MAX_COMMENT}}} {"(" * 64}{")" * 64} d6'
    [game] = imported(folder, text.encode())
    assert (game.event, game.moves) == (event, ("d2", "d6"))


def test_a_gigabyte_line_in_a_small_gzip_file_is_refused_in_little_memory(folder):
    bomb = gzip.compress(b"a" * 10**6) * 1000
    tracemalloc.start()
    try:
        with pytest.raises(ArenaError, match="line 1 is longer"):
            imported(folder, bomb)
        assert tracemalloc.get_traced_memory()[1] < 30 * 10**6
    finally:
        tracemalloc.stop()


def test_the_first_game_comes_before_the_end_of_the_file_is_read(folder):
    (folder / "many.pgn").write_bytes(b"1. d2 d6 *\n" * 20_000 + b"\0")
    game = next(Importer(folder / "many.pgn", None).games())
    assert game.moves == ("d2", "d6")


@settings(max_examples=400)
@given(mangled(SAMPLES))
def test_a_mangled_record_gives_legal_games_that_survive_export_or_an_error(folder, content):
    try:
        games = imported(folder, content)
    except ArenaError as error:
        assert "games.txt" in str(error)
        return
    for game in games:
        replay(game.first_position(), game.moves, draw_rules=False)
    again = imported(folder, "".join(map(format_game, games)).encode())
    assert [(g.moves, g.result, g.termination) for g in again] == [
        (g.moves, g.result, g.termination) for g in games
    ]


@settings(max_examples=200)
@given(mangled(SAMPLES))
def test_the_short_cut_for_tidy_lines_reads_what_the_long_way_does(folder, content):
    def outcome():
        try:
            return imported(folder, content)
        except ArenaError:
            return None

    quick = outcome()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(PgnReader, "_read_tidy_line", lambda reader, line: False)
        assert outcome() == quick


LOGGED = [logged_game(1, opening_turns=2), forfeit(2, "oh"), logged_game(3)]


@settings(max_examples=150)
@given(mangled(["".join(map(format_game, LOGGED)).encode()]))
def test_a_mangled_log_gives_an_error_or_rows_that_agree_with_its_games(folder, content):
    if not (folder / "log").exists():
        write_tournament(folder / "log", LOGGED)
    (folder / "log" / "games.pgn").write_bytes(content)
    with suppress(ArenaError):
        games = load_games([folder / "log"])
        for row, game in zip(games.frame.itertuples(), games.games(games.frame.index), strict=True):
            assert (row.white, row.result, row.turns) == (game.white, game.result, len(game.moves))


@given(st.sampled_from(BUILTIN_VARIANTS), st.integers(1, 50), st.data())
def test_a_mangled_position_is_refused_or_reads_back_as_itself(variant, seed, data):
    game = logged_game(seed, variant)
    original = game.positions()[data.draw(st.integers(0, len(game.moves)))]
    assert Position.parse(variant, str(original)) == original
    text = data.draw(mangled([str(original).encode()])).decode(errors="replace")
    with suppress(PositionError):
        position = Position.parse(variant, text)
        assert Position.parse(variant, str(position)) == position
        assert bool(position.legal_moves()) == (position.outcome is None)


@settings(max_examples=200)
@given(mangled(VARIANT_FILES))
def test_a_mangled_variant_file_is_refused_or_can_be_played(folder, content):
    (folder / "mine.toml").write_bytes(content.replace(b'name = "', b'name = "my-'))
    with suppress(VariantError):
        variant = get_variant(folder / "mine.toml")
        assert variant.from_dict(variant.to_dict()) == variant
        assert logged_game(1, variant).moves
