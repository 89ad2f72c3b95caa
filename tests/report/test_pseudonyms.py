from dataclasses import replace

import numpy as np
import pytest

import arena
from arena.records.loading.sources import load_games
from arena.records.pgn_writer import format_game
from arena.report import pseudonyms
from arena.report.pseudonyms import Pseudonyms
from leagues import class_league
from logged import forfeit, write_tournament
from mill_common.errors import ArenaError
from running import files_in, write
from serving import links_of, served


def test_a_pseudonym_lasts_through_newcomers_and_new_versions(workspace):
    first = Pseudonyms("key.csv").of(["Ala", "Ben"])
    class_league(workspace / "t", ["Ala", "Ben", "Cem"])
    names = Pseudonyms("key.csv").names(load_games(["t"]))
    assert names.pop("Cem") not in first.values()
    assert sorted(names.values()) == sorted([*first.values(), f"{first['Ala']}@v1", "greedy"])
    assert names["Ala@bbbbbbb"] == first["Ala"]
    assert {path.name for path in workspace.iterdir()} == {"key.csv", "key.csv.last", "t"}


def test_pseudonyms_are_all_different_and_share_no_word_with_a_real_name(workspace):
    bots = ["Swift Otter", *(f"s{number}" for number in range(2500))]
    drawn = Pseudonyms("key.csv").of(bots)
    assert len(set(drawn.values())) == len(bots)
    assert not {"Swift", "Otter"} & {word for name in drawn.values() for word in name.split()}
    assert Pseudonyms("other.csv").of(bots) != drawn


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_key_that_a_spreadsheet_saved_keeps_its_owners_changes(workspace, encoding):
    text = "Class 3b\r\nMark;Pseudonym;Bot\r\nA; Zorro ;Éva\r\n;;\r\nB;;'=Ben\r\n"
    (workspace / "key.csv").write_bytes(text.encode(encoding))
    drawn = Pseudonyms("key.csv").of(["Éva", "=Ben", "Łuk"])
    assert drawn["Éva"] == "Zorro"
    assert (workspace / "key.csv").read_text("utf-8-sig").splitlines() == [
        *("Class 3b", "Mark;Pseudonym;Bot", "A;Zorro ;Éva", ";;"),
        *(f"B;{drawn['=Ben']};'=Ben", f";{drawn['Łuk']};Łuk"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,mark\nAla,5\n", "needs the columns bot and pseudonym"),
        ("bot,pseudonym\nAla,X\nBen,x\n", 'in row 3, "x" is taken by row 2'),
        ("bot,pseudonym\nAla,greedy\n", "taken by a built-in bot"),
        ("bot,pseudonym\nAla,X\nAla,Y\n", 'row 3 names "Ala" again'),
        ("bot,pseudonym\nAla,X@v1\n", "cannot hold @"),
    ],
)
def test_a_bad_key_is_refused_and_left_alone(workspace, text, cause):
    (workspace / "key.csv").write_text(text)
    with pytest.raises(ArenaError, match=cause):
        Pseudonyms("key.csv").of(["Cem"])
    assert (workspace / "key.csv").read_text() == text


def test_a_no_break_space_in_the_key_is_a_space(workspace):
    (workspace / "key.csv").write_text("bot,pseudonym\nAla\xa0Test,Zorro\n", encoding="utf-8")
    assert Pseudonyms("key.csv").of(["Ala Test"]) == {"Ala Test": "Zorro"}


KEY = "bot,pseudonym\nAla,Wren\n007,Newt\nŁucja,Stoat\nzoe,Sea Hare\n"
CLASS = {"Ala": "Wren", "007": "Newt", "Łucja": "Stoat", "zoe": "Sea Hare"}


def test_a_key_may_be_sorted_with_its_header_and_have_a_pseudonym_changed(workspace):
    assert Pseudonyms(write("key.csv", KEY)).of(CLASS) == CLASS
    write("key.csv", "\n".join(sorted(KEY.replace("Wren", "Owl").splitlines())))
    found = Pseudonyms("key.csv").of([*CLASS, "Cem"])
    assert found == CLASS | {"Ala": "Owl", "Cem": found["Cem"]}
    assert Pseudonyms("key.csv").of(found) == found


@pytest.mark.parametrize(
    ("text", "loss"),
    [
        (KEY.replace("Ł", "?"), '"Łucja" was Stoat'),
        (KEY.replace("007", "7"), '"007" was Newt'),
        (KEY.partition("zoe")[0], '"zoe" was Sea Hare'),
        (KEY[:-5], '"zoe" was Sea Hare'),
        (KEY[:-9], '"zoe" was Sea Hare'),
        (KEY.replace("Wren\n007,Newt", "Newt\n007,Wren"), '"Ala" was Wren and "007" was Newt'),
        ("", '"Ala" was Wren, "007" was Newt, "Łucja" was Stoat and "zoe" was Sea Hare'),
    ],
)
def test_a_lost_pseudonym_is_named_and_the_copy_restores_it(workspace, text, loss):
    Pseudonyms(write("key.csv", KEY)).of(CLASS)
    write("key.csv", text)
    before = files_in(workspace)
    with pytest.raises(ArenaError, match=f"nothing was changed: {loss}. Restore"):
        Pseudonyms("key.csv").of([*CLASS, "Cem"])
    assert files_in(workspace) == before
    (workspace / "key.csv.last").replace("key.csv")
    assert Pseudonyms("key.csv").of(CLASS) == CLASS


@pytest.mark.parametrize(
    ("bot", "cell"),
    [("Łucja", "?ucja"), ("Łucja", "Lucja"), ("007", "7"), ("123456789012", "1.23457E+11")],
)
def test_without_its_copy_a_garbled_name_is_noticed_and_an_empty_row_overrules(
    workspace, bot, cell
):
    write("key.csv", f"bot,pseudonym\n{cell},Wren\n")
    with pytest.raises(ArenaError) as refused:
        Pseudonyms("key.csv").of([bot])
    assert f'"{bot}" seems to have become "{cell}"' in str(refused.value)
    write("key.csv", f"bot,pseudonym\n{cell},Wren\n{bot},\n")
    assert Pseudonyms("key.csv").of([bot])[bot] != "Wren"


def test_names_that_look_alike_keep_pseudonyms_of_their_own(workspace):
    bots = ["Ala Kot", "Ala\xa0Kot", "=1+1", "'=1+1", "''=1+1", "7", "007"]
    drawn = Pseudonyms("key.csv").of(bots[::2]) | Pseudonyms("key.csv").of(bots)
    assert len(set(drawn.values())) == len(bots)
    assert Pseudonyms("key.csv").of(bots) == drawn


@pytest.mark.parametrize("title", [None, "3b / <spring>"])
def test_pages_and_addresses_have_a_neutral_title_unless_one_is_given(workspace, title):
    game = forfeit(1, "", "mlynek", players=("Ala Kot", "Ben Roe"))
    write_tournament(workspace / "results" / "AlaKot-BenRoe", [game])
    shown = "3b / &lt;spring&gt;" if title else "Tournament of 2026-12-25"
    report = arena.load().report("out", pseudonyms="key.csv", title=title).read_text("utf-8")
    assert f"<h1>{shown}</h1>" in report and "arena resume NAME" in report
    given = {"sources": ["AlaKot-BenRoe"], "titles": [title] if title else []}
    with served(workspace, pseudonyms=workspace / "key.csv", **given) as site:
        url = "/results/tournament-20261225000000"
        assert url in links_of(site.get("/"))
        pages = [site.get(path).text for path in ("/", url, f"{url}/watch")]
    assert all(f"<bdi>{shown}</bdi>" in page for page in pages)
    assert "AlaKot" not in "".join([report, *pages])


def test_a_files_name_its_events_and_its_comments_are_hidden_too(workspace):
    game = forfeit(1, "Ala's bug", players=("Ala", "greedy"), event="Ala at home")
    game = replace(game, turn_comments=("Ala's note", "", ""))
    (workspace / "Ala.pgn").write_text(format_game(game))
    class_league(workspace / "ala-and-friends", ["Ala", "Ben"])
    games = Pseudonyms("key.csv").applied_to(load_games(["Ala.pgn", "ala-and-friends"]))
    everything = [games.name, games.paths, games.manifests, games.player_names, games.notes]
    everything += [games.frame.to_csv(), *games.games(games.frame.index)]
    assert "ala" not in repr(everything).lower().replace("koala", "").replace("balanced", "")
    assert games.game(0).moves == game.moves


def test_shuffled_ids_stay_distinct_and_positive():
    ids = np.concatenate([np.arange(1, 2**20 + 50_000), 2**24 + np.arange(50_000)])
    shuffled = pseudonyms._shuffled(ids, 7)
    assert (len(np.unique(shuffled)), shuffled.min()) == (len(ids), 1)
