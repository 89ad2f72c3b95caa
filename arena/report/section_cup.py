"""A knockout's bracket or a Swiss tournament's table, for the report and for the server."""

from collections.abc import Callable

import pandas as pd

from arena.records.cup import BYE, Encounter
from arena.replay.viewer import pairing_link
from arena.report.chart_style import short_names
from arena.report.document import Bracket, Cell, Head, Section, Table, Tile, TileSide
from arena.stats.present.cup import CupResult, describe_score, describe_tie
from arena.stats.present.numbers import halves

Link = Callable[[str, str], str]  # to the games between two bots


def cup_section(result: CupResult | None) -> Section:
    section = Section("cup", result.title if result else "")
    if result:
        section.add(cup_block(result, pairing_link))
        section.remark([describe_block(result)])
        section.sheets["matches"] = result.match_frame()
        if not result.cup.is_knockout:
            section.sheets["swiss"] = pd.DataFrame(result.standing_rows())
    return section


def cup_block(result: CupResult, link: Link) -> Bracket | Table:
    return _bracket(result, link) if result.cup.is_knockout else _swiss_table(result, link)


def describe_block(result: CupResult) -> str:
    cells = "" if result.cup.is_knockout else "Each round has the score, and the opponent's rank. "
    return f"{cells}{result.describe_rules()} A match opens its games."


def _bracket(result: CupResult, link: Link) -> Bracket:
    short = short_names(result.names)

    def side(match: Encounter, player: int | None) -> TileSide:
        if player is None or player == BYE:
            return TileSide("bye" if player == BYE else "")
        name, points = result.names[player], halves(match.points_of(player)) * bool(match.games)
        fate = "" if not match.is_over else "through" if match.winner == player else "out"
        return TileSide(name, short[name], player + 1, points, fate)

    def tile(match: Encounter) -> Tile:
        one, other = side(match, match.one), side(match, match.other)
        return Tile(one, other, link(one.name, other.name) * bool(match.games), describe_tie(match))

    rounds = enumerate(result.cup.rounds)
    return Bracket({result.round_title(at): list(map(tile, matches)) for at, matches in rounds})


def _swiss_table(result: CupResult, link: Link) -> Table:
    standings, short = result.cup.standings(), short_names(result.names)
    ranks: dict[int | None, int] = {row.player: rank for rank, row in enumerate(standings, 1)}

    def cell(match: Encounter, player: int) -> Cell:
        opponent = match.opponent_of(player)
        if (name := result.name(opponent)) is None:
            return Cell("bye")
        if not match.games:
            return Cell(f"v {ranks[opponent]}", hint=name)
        heat = 0.6 * (2 * match.worth_to(player) - 1) if match.is_over else None
        text = f"{describe_score(match, player)} v {ranks[opponent]}"
        return Cell(text, link(result.names[player], name), name, heat=heat)

    heads = [Head("#"), Head("Bot", "name"), Head("Points"), Head("Buchholz")]
    heads += [Head(result.round_title(at)) for at in range(len(result.cup.rounds))]
    rows: list[list[Cell | str]] = [
        [
            str(ranks[row.player]),
            Cell(result.names[row.player], short=short[result.names[row.player]]),
            *map(halves, (row.points, row.buchholz)),
            *(cell(match, row.player) for match in row.matches),
        ]
        for row in standings
    ]
    return Table(heads, rows, "swiss")
