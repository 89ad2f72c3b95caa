"""Every rename outlasts a virus scanner that holds the file for a moment, as on Windows."""

import re
from pathlib import Path

import pytest

from mill_common.files import write_atomically
from samples import ROOT


@pytest.mark.parametrize("on_windows", [True, False])
def test_a_refused_rename_is_tried_again_only_where_that_helps(tmp_path, monkeypatch, on_windows):
    refusals, usual = [PermissionError() for _ in range(3)], Path.replace

    def replace(source, target):
        if not refusals:
            return usual(source, target)
        if on_windows:
            refusals[-1].winerror = 32
        raise refusals.pop()

    monkeypatch.setattr(Path, "replace", replace)
    if on_windows:
        write_atomically(tmp_path / "file", b"new")
    else:
        with pytest.raises(PermissionError):
            write_atomically(tmp_path / "file", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new"] * on_windows


def test_nothing_renames_a_file_past_that():
    """A path's `replace` has one argument, where a text's has two."""
    renames = re.compile(
        r"\.(rename|replace)\((?!columns|f.rating)[^,()\n]*\)|os\.(rename|replace)\("
    )
    paths = [path for top in ("arena", "common", "engine") for path in (ROOT / top).rglob("*.py")]
    found = [path.name for path in paths if renames.search(path.read_text(encoding="utf-8"))]
    assert found == ["files.py"]
