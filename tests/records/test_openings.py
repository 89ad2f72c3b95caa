import pytest

from arena.records.importing.importer import read_openings
from mill_common.errors import UsageError
from mill_engine.catalog import get_variant


def read(tmp_path, text, *names, encoding="utf-8"):
    (tmp_path / "book.txt").write_text(text, encoding=encoding)
    return read_openings(tmp_path / "book.txt", [get_variant(name) for name in names])


@pytest.mark.parametrize(
    "text",
    [
        "d2 d6 f4\nb4\na1 b2\n",
        "My openings\r\n\r\n1.D2 D6 2.F4 # sharp\r\n1. B4\r\n  a1,\xa0b2",
        '[Event "x"]\n1. d2\nd6 2. f4 *\n\n[Event "y"]\n1. b4 *\n\n[Event "z"]\n1. a1 b2 *',
        "1. d2 d6\n2. f4\n\n1. b4\n\n1. a1 b2\n",
    ],
)
def test_an_opening_serves_each_variant_where_it_is_legal(tmp_path, text):
    assert read(tmp_path, text, "morris", "mlynek", encoding="utf-16") == {
        "nine-mens-morris": ("d2 d6 f4", "b4", "a1 b2"),
        "mlynek": ("a1 b2",),
    }


@pytest.mark.parametrize(
    ("text", "names", "message"),
    [
        ("a1\nd2 d2", ("mlynek", "morris"), "line 2, turn 2: d2 is occupied .*no other variant"),
        ("a1\n\na1 b1 a2 b2 a3", ("achi",), "line 3, turn 5: the opening ends the game"),
        ("d2 d6", ("morris", "mlynek"), "no opening for mlynek"),
        ("d2 d6\nd2 six", ("morris",), 'line 2: "six" is no move'),
        ("# nothing", ("morris",), "no opening"),
    ],
)
def test_an_opening_that_serves_no_variant_is_refused(tmp_path, text, names, message):
    with pytest.raises(UsageError, match=message):
        read(tmp_path, text, *names)
