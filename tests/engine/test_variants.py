"""Naming a variant, overriding its switches, and writing one's own."""

import pickle
from itertools import combinations

import pytest

from arena import Position, Variant, VariantError
from mill_engine.catalog import BUILTIN_VARIANTS, get_variant
from mill_engine.symmetry import point_classes, symmetries
from played import ALL_VARIANTS, USER_VARIANTS, short_name

GOOD = {"lines": '["a1 b1 c1", "a1 a2 a3", "a3 b2 c1"]', "pieces": "3"}
MANY = [f"{file}{rank}" for file in "abcdef" for rank in range(1, 7)]


def write(folder, name="mine", **keys):
    path = folder / f"{name}.toml"
    path.write_text("".join(f"{key} = {text}\n" for key, text in (GOOD | keys).items() if text))
    return path


def listed(groups):
    return repr([" ".join(group) for group in groups])


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("Młynek", "mlynek"),
        ("MŁYNEK", "mlynek"),
        ("Mlýnek", "mlynek"),
        ("grinder", "mlynek"),
        ("Młynek diagonal", "mlynek-diagonal"),
        ("Nine Men's Morris", "nine-mens-morris"),
        ("Nine Men’s Morris", "nine-mens-morris"),
        (" nine_mens_morris ", "nine-mens-morris"),
        ("morris", "nine-mens-morris"),
        ("Morris: Flying=No", "nine-mens-morris:flying=false"),
        ("morris:flying=true", "nine-mens-morris"),
        ("mlynek:repetitions=0, quiet-limit=40", "mlynek:quiet_limit=40,repetitions=0"),
    ],
)
def test_every_spelling_leads_to_one_name(written, name):
    assert get_variant(written).name == name
    assert get_variant(name) == get_variant(written)


@pytest.mark.parametrize("name", BUILTIN_VARIANTS)
def test_no_alias_is_shared(name):
    variant = get_variant(name)
    assert {get_variant(alias).name for alias in (variant.title, *variant.aliases)} == {name}


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        ("mlynk", 'did you mean "mlynek"'),
        ("chess", "use one of mlynek, "),
        ("", "no variant named"),
        ("morris:flyng=false", 'did you mean "flying"'),
        ("morris:flying", '"flying" needs one value'),
        ("morris:flying=no,flying=yes", '"flying" needs one value'),
        ("morris:flying=maybe", '"flying" must be true or false'),
        ("morris:lines=a1", 'no switch named "lines"'),
        ("mlynek:repetitions=0,quiet_limit=0", "might never end"),
        ("missing.toml", "missing.toml: No such file"),
    ],
)
def test_a_wrong_name_or_override_is_explained(written, reason):
    with pytest.raises(VariantError, match=reason):
        get_variant(written)


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({"lines": ""}, "lines"),
        ({"lines": "3"}, "lines"),
        ({"lines": "[]"}, "lines"),
        ({"lines": '["a1"]'}, "lines"),
        ({"lines": '["a1 a1"]'}, "lines"),
        ({"lines": '["a1 x1"]'}, "lines"),
        ({"lines": '["a1 a100"]'}, "lines"),
        ({"lines": "[[1, 2]]"}, "lines"),
        ({"lines": listed([MANY[:33]])}, "lines"),
        ({"lines": listed(combinations(MANY[:17], 2)), "mill": '"none"'}, "lines"),
        ({"points": '"a1 b1"'}, "lines"),
        ({"points": '"a1 a1 b1"'}, "points"),
        ({"points": repr(MANY[:33])}, "points"),
        ({"pieces": ""}, "pieces"),
        ({"pieces": "2"}, "pieces"),
        ({"pieces": "33"}, "pieces"),
        ({"pieces": "3.5"}, "pieces"),
        ({"pieces": "true"}, "pieces"),
        ({"peices": "3"}, "peices"),
        ({"Pieces": "3"}, "pieces"),
        ({"mill": '"capture"'}, "mill"),
        ({"mill": "true"}, "mill"),
        ({"mills": "[]"}, "mill"),
        ({"mills": '["a1 b1"]'}, "mills"),
        ({"mills": '["a1 b1 g7"]'}, "mills"),
        ({"lines": listed([MANY[:11]]), "mills": listed(combinations(MANY[:11], 3))}, "mills"),
        ({"flying": "2"}, "flying"),
        ({"repetitions": "1"}, "repetitions"),
        ({"quiet_limit": "1001"}, "quiet_limit"),
        ({"aliases": '"one"'}, "aliases"),
        ({"title": "7"}, "title"),
        ({"start": '"W w 0 0 0"'}, "start"),
        ({"start": '"./../... b 3 3 0"'}, "start"),
        ({"start": '"./../... w 0 3 0"'}, "start"),
        ({"Name": '"../up"'}, "name"),
        ({"Name": '"Morris"'}, "name"),
        ({"Name": '"mine:flying=true"'}, "name"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_mistake_in_a_file_names_the_file_and_the_key(tmp_path, keys, named):
    path = write(tmp_path, **keys)
    with pytest.raises(VariantError) as caught:
        get_variant(path)
    place, _, problem = str(caught.value).partition(": ")
    assert (place, problem.split('"')[1]) == (str(path), named)


def test_a_file_that_is_no_toml_is_refused_with_its_line(tmp_path):
    with pytest.raises(VariantError, match="line 3"):
        get_variant(write(tmp_path, mill='"none'))


def test_a_file_needs_only_lines_and_pieces_and_takes_overrides(tmp_path):
    path = write(tmp_path)
    variant = get_variant(path)
    assert (variant.name, variant.points) == ("mine", ("a1", "a2", "a3", "b1", "b2", "c1"))
    assert variant.mills == (("a1", "b1", "c1"), ("a1", "a2", "a3"), ("a3", "b2", "c1"))
    changed = get_variant(f"{path}:flying=true")
    assert (changed.name, changed.flying, variant.flying) == ("mine:flying=true", True, False)


def test_a_fixed_start_is_where_games_begin():
    start = Position.start(USER_VARIANTS[0])
    assert str(start) == "BB/./WW w 0 0 0"
    assert list(map(str, start.legal_moves())) == ["a1-b2", "c1-b2"]


@pytest.mark.parametrize("name", [*ALL_VARIANTS, "lasker:flying=false"], ids=short_name)
def test_a_variant_travels_whole(name):
    variant = get_variant(name)
    for copy in (pickle.loads(pickle.dumps(variant)), Variant.from_dict(variant.to_dict())):
        assert copy == variant
        assert copy.to_dict() == variant.to_dict()


def test_variants_are_equal_when_their_rules_are():
    assert get_variant("three-mens-morris:pieces=4") == get_variant("achi")
    assert get_variant(USER_VARIANTS[0]) == get_variant("pong-hau-ki")
    assert len({get_variant(name) for name in ALL_VARIANTS}) == len(ALL_VARIANTS) - 1


@pytest.mark.parametrize(
    ("name", "count"),
    # With diagonals and no mills the 3×3 board is a wheel, whose corners and edges are alike.
    # A limit on moves leaves only the symmetries that keep it.
    list(zip(ALL_VARIANTS, [8, 16, 16, 8, 8, *[16] * 8, 2, 1, 8, 2, 16, 16, 1], strict=True)),
    ids=lambda value: short_name(str(value)),
)
def test_symmetries_form_the_boards_group(name, count):
    found = symmetries(get_variant(name))
    assert len(set(found)) == count
    assert found[0] == tuple(sorted(found[0]))
    assert {tuple(one[at] for at in other) for one in found for other in found} == set(found)


def test_first_moves_fall_into_classes_of_symmetric_points():
    assert set(point_classes(get_variant("mlynek")).values()) == {
        ("a1", "a3", "c1", "c3"),
        ("a2", "b1", "b3", "c2"),
        ("b2",),
    }
    morris = point_classes(get_variant("morris"))
    assert morris["a1"] == ("a1", "a7", "c3", "c5", "e3", "e5", "g1", "g7")
    assert sorted(map(len, set(morris.values()))) == [4, 4, 8, 8]
    assert point_classes(get_variant(USER_VARIANTS[1]))["a1"] == ("a1", "b3")
