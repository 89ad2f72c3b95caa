import tomllib

import pytest

from mill_common.decoding import TextFile
from mill_common.toml import forgiving_toml_text
from mill_engine.catalog import get_variant
from mill_engine.errors import VariantError

CLEAN = """name = "Mlýneček"
lines = ["a1 b1 c1", "a1 a2 a3", "a3 b3 c3"]
pieces = 3
mill = "win"
slide_while_placing = true
"""
TYPED = """```toml
My little game
==============
Name: Mlýneček ; for the children
lines\xa0= [“A1–B1–C1”, ‘a1, a2, a3’,
   „a3 b3 c3“]   // three sides
PIECES = "3"
mill = Win
slide while–placing = True # why not
```
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1250"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_variant_file_means_the_same_however_it_was_typed_and_saved(tmp_path, encoding, newline):
    (tmp_path / "clean.toml").write_text(CLEAN, encoding="utf-8")
    (tmp_path / "typed.toml").write_text(TYPED, encoding=encoding, newline=newline)
    typed, clean = (get_variant(tmp_path / name) for name in ("typed.toml", "clean.toml"))
    assert typed.to_dict() == clean.to_dict()


def test_valid_toml_is_left_as_it_is():
    text = 'a = "“x” – y\xa0; z"  # „so“\n\n[b]\nc = """\nd: True\n"""\n'
    assert forgiving_toml_text(text) == text


def test_mending_one_line_changes_no_other_value():
    text = 'a = "“x” – y; z"\nc = """\nd: True\n"""\npath = "C:\\Users\\me"\nt = “Men’s”\n'
    assert tomllib.loads(forgiving_toml_text(text)) == {
        "a": "“x” – y; z",
        "c": "d: True\n",
        "path": "C:\\Users\\me",
        "t": "Men’s",
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("pieces = 3", "pieces 3"), "line 3"),
        ("flying true\n" + CLEAN, "line 1"),
        (CLEAN.replace("pieces = 3", "pieces ="), "line 3"),
        (CLEAN + "# padding\n" * 7000, "larger than 65,536"),
        (CLEAN + "a = " + "[" * 4000, "not valid TOML"),
        (CLEAN + "a." * 30_000 + "a = 1", "line 6 is longer than 4,096"),
    ],
    ids=range(6),
)
def test_a_mistake_with_no_plain_meaning_is_still_refused(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text, encoding="utf-8")
    with pytest.raises(VariantError, match=message):
        get_variant(tmp_path / "mine.toml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_no_character_or_line_end_is_split_between_blocks(tmp_path, encoding):
    lines = ["ž😀" * (number % 3) for number in range(60_000)]
    (tmp_path / "long.txt").write_text("\n".join(lines), encoding=encoding, newline="\r\n")
    assert list(TextFile(tmp_path / "long.txt").lines(100)) == lines
