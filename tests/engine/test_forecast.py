"""A build forecasts about the disk space that it takes, and starts only if more is free."""

import shutil
from types import SimpleNamespace

import pytest

from mill_engine import machine
from mill_engine.catalog import get_variant
from mill_engine.solving import api as solved
from mill_engine.solving import plan
from mill_engine.variant import packed

# The variant, the endgames or None for the whole game, and the megabytes that the build took.
MEASURED = [
    ("nine-mens-morris", 5, 1.43),
    ("nine-mens-morris", 6, 157),
    ("nine-mens-morris", 7, 481),
    ("nine-mens-morris", None, 2989),
    ("nine-mens-morris:pieces=5", None, 1.76),
    ("nine-mens-morris:pieces=6", None, 209),
    ("nine-mens-morris:flying=false", 5, 41.2),
    ("nine-mens-morris:mill=win,pieces=4", None, 3.34),
    ("lasker-morris", None, 11578),
    ("six-mens-morris", None, 2.02),
    ("six-mens-morris:flying=true", None, 1.54),
    ("six-mens-morris:slide_while_placing=true", None, 4.7),
    ("twelve-mens-morris", 5, 13.2),
    ("twelve-mens-morris", 6, 280),
    ("twelve-mens-morris", None, 6341),
    ("twelve-mens-morris:pieces=5", None, 16.2),
]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MILL_ARENA_CACHE", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize(("name", "endgames", "megabytes"), MEASURED)
def test_the_forecast_is_near_the_measured_size(name, endgames, megabytes):
    variant = get_variant(name)
    start = plan.Material.of(packed(variant).start)
    roots = plan.endgames(variant, endgames) if endgames else [start]
    cost = plan.forecast(variant, plan.passes(variant, roots))
    assert cost.disk / 1e6 == pytest.approx(megabytes, rel=0.25)
    assert cost.most_disk / 1e6 > 1.15 * megabytes


@pytest.mark.parametrize(("name", "most"), [("nine-mens-morris", 5), ("six-mens-morris", 6)])
def test_a_build_takes_about_the_space_that_it_announces(cache, name, most):
    announced = []
    solved.solve_endgames(get_variant(name), most, announce=announced.append)
    used = sum(file.stat().st_size for file in cache.rglob("?v?.*"))
    [cost] = announced
    assert cost.disk == pytest.approx(used, rel=0.1)


def test_a_build_is_refused_when_only_the_expected_space_is_free(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2_200_000))
    with pytest.raises(machine.TooLargeError, match=r"need 2\.4 MB of disk .* 2\.2 MB is free"):
        solved.solve_game(get_variant("six-mens-morris"))
