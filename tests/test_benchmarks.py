"""A benchmark run names the ratios that fell from the manual's."""

from benchmarks.documented import PAGE, documented_ratios, verdict
from benchmarks.row import Row

MANUAL = """
| Work | Ours | Ratio |
|---|--:|--:|
| `quick` work | 1 | 10× |
| Steady work | 1 | 10× |
| Waiting | 1 | 2× |
| Short waiting | 1 | 2× |
| Renamed work | 1 | 2× |
| Memory | 1 | |

| Work | Growth |
|---|--:|
| No ratio | 3× |
"""
ROWS = [
    Row.at_least(1, "quick work", 8.5, "a peer", 1, "turns/s"),
    Row.at_least(1, "Steady work", 9.5, "a peer", 1, "turns/s"),
    Row.at_most(1, "Waiting", 2.5, "a peer", 1, "s"),
    Row.at_most(1, "Short waiting", 1, "a peer", 1, "s"),
    Row.at_least(1, "No ratio", 1, "a peer", 1, "s"),
]


def test_a_ratio_falls_when_it_is_worse_in_its_own_direction():
    assert verdict(ROWS, MANUAL, everything=False) == [
        "FELL: quick work: 8.5×, where the manual has 10×",
        "FELL: Waiting: 2.5×, where the manual has 2×",
        "2 of 4 ratios fell by more than 10% from the manual's.",
    ]


def test_a_whole_run_names_the_manuals_rows_that_it_did_not_measure():
    assert verdict(ROWS, MANUAL, everything=True)[2] == "Not measured: Renamed work"


def test_every_ratio_in_the_manuals_tables_is_read():
    page = PAGE.read_text(encoding="utf-8")
    assert len(documented_ratios(page)) == page.count("× |\n") > 20
