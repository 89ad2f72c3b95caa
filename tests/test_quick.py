"""The list of tests for `make quick` keeps up with the suite."""

from pathlib import Path

from samples import ROOT

LINES = (ROOT / "tests" / "quick.txt").read_text().splitlines()
LISTED = [line.partition("::")[::2] for line in LINES if line and not line.startswith("#")]


def test_all_that_is_listed_exists():
    assert len(LISTED) > 20
    for file, name in LISTED:
        assert f"def {name}(" in (ROOT / file).read_text() if name else (ROOT / file).is_file()


def test_every_folder_of_tests_is_among_them():
    folders = {path.parent.relative_to(ROOT) for path in (ROOT / "tests").rglob("test_*.py")}
    assert folders == {Path(file).parent for file, _ in LISTED}
