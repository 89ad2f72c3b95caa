"""The pages for reading: tournaments, standings, a bracket, a bot, the games and the projector."""

import math
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from arena.human import PLAYED_FOLDER, token_in
from arena.records.tournament import Progress
from arena.replay import viewer
from arena.replay.viewer import Json, games_data
from arena.report.document import Table
from arena.report.section_cup import cup_block, describe_block
from arena.serve import tables as tables
from arena.serve.library import Source, View
from arena.serve.site import Site, game_of, number, page, render, respond, site_of, view_of
from arena.serve.tables import (
    PAGE_SIZE,
    Filters,
    bot_tables,
    bot_url,
    live_records,
    standings,
    table_of,
)
from arena.stats.present.cup import CupResult
from arena.stats.ratings import RatingTable, rating_tables
from arena.stats.summary import (
    Record,
    frame_of,
    records_of,
    results_in,
    with_moves,
    without_false_wins,
)
from arena.tournament.bot_logs import printed_in
from mill_common.errors import ArenaError, UsageError
from mill_common.words import plural

_LATEST = 8  # games on a tournament's page and on a bot's
_AS_LOGGED = "logged"  # in an address of the projector
_PLAYED = 20  # games of people on the first page
_YOUR_RESULTS = {Record(wins=1): "You won", Record(draws=1): "Drawn", Record(losses=1): "You lost"}


class Card(NamedTuple):
    source: Source
    progress: Progress | None
    about: str
    url: str
    started: str = ""
    players: str = ""  # of a person's game


def home(request: Request) -> Response:
    site = site_of(request)
    cards = [_card(site, source) for source in site.library.tournaments()]
    cards.sort(
        key=lambda card: (bool(card.progress and card.progress.state == "running"), card.started)
    )
    played = [_card(site, source) for source in site.library.played()[:_PLAYED]]
    return page(request, "home.html", cards=cards[::-1], played=played)


def _card(site: Site, source: Source) -> Card:
    try:
        progress, count = source.progress(), source.count()
    except (ArenaError, OSError) as error:
        return Card(source, None, site.explain(error), source.url)
    if count.tournament is None:
        return Card(source, progress, "A file of games", source.url)
    manifest = count.tournament.manifest
    variants = ", ".join(variant.title for variant in manifest.variants)
    started = _local_time(manifest.created)
    if source.area != PLAYED_FOLDER:
        about = f"{plural(len(manifest.active), 'bot')} · {variants}"
        return Card(
            source, progress, about, source.url + "/bracket" * bool(manifest.settings.cup), started
        )
    own = next(player.label for player in manifest.players if player.kind == "person")
    outcome = _YOUR_RESULTS.get(records_of(count.results).get(own, Record()), "Unfinished")
    players = " – ".join(player.label for player in manifest.players)
    url = f"{source.url}/games/1"
    if outcome == "Unfinished" and (token := token_in(source.path)):
        outcome, url = "Go on playing", f"{site.options.root}/play/{token}"
    return Card(source, progress, f"{outcome} · {variants}", url, started, players)


def _local_time(moment: str) -> str:
    try:
        return f"{datetime.fromisoformat(moment).astimezone():%Y-%m-%d %H:%M:%S}"
    except (ValueError, OverflowError, OSError):
        return ""


def tournament(request: Request) -> Response:
    view = view_of(request)
    variant = Filters.read(request.query_params, view).variant

    def rendered() -> bytes:
        return render(
            request,
            "tournament.html",
            view=view,
            variant=variant,
            variants=tables.variant_titles(view),
            standings=standings(view, variant),
            latest=_latest(view, Filters(variant=variant)),
            filters=Filters,
        )

    return respond(request, view.memo.get(("tournament", variant), rendered))


def _latest(view: View, filters: Filters) -> Table:
    def table() -> Table:
        rows = filters.apply(view)
        return tables.games_table(view, rows.nlargest(_LATEST, "offset"), filters)

    return view.snapshot.memo.get(("latest", filters), table)


def bracket(request: Request) -> Response:
    view = view_of(request)

    def rendered() -> bytes:
        result = view.snapshot.memo.get("cup", lambda: CupResult.of(view.games))
        if result is None:
            raise HTTPException(404, f"{view.source.name} is no knockout or Swiss tournament.")
        block, legend = cup_block(result, partial(tables.pairing_url, view)), describe_block(result)
        return render(request, "bracket.html", view=view, result=result, drawn=block, legend=legend)

    return respond(request, view.memo.get("bracket", rendered))


def cross_table(request: Request) -> Response:
    view = view_of(request)
    variant = Filters.read(request.query_params, view).variant

    def rendered() -> bytes:
        return render(
            request,
            "cross_table.html",
            view=view,
            grid=tables.cross_table(view, variant),
            variant=tables.variant_titles(view).get(variant),
            query=Filters(variant=variant).query(),
        )

    return respond(request, view.snapshot.memo.get(("cross", variant), rendered))


def bot(request: Request) -> Response:
    view = view_of(request)
    try:
        name = view.games.names.find(request.query_params.get("name", ""))
    except UsageError as error:
        raise HTTPException(404, str(error)) from None

    def rendered() -> bytes:
        return render(
            request,
            "bot.html",
            view=view,
            bot=name,
            tables=view.snapshot.memo.get(("bot", name), lambda: bot_tables(view, name)),
            latest=_latest(view, Filters(name)),
            filters=Filters(name),
            playable=name in site_of(request).lobby.opponents(),
        )

    return respond(request, view.memo.get(("bot", name), rendered))


def games(request: Request) -> Response:
    view = view_of(request)
    filters = Filters.read(request.query_params, view)
    rows = filters.apply(view)
    pages = max(1, math.ceil(len(rows) / PAGE_SIZE))
    shown = min(pages, number(request, "page") or 1)
    first = (shown - 1) * PAGE_SIZE
    return page(
        request,
        "games.html",
        view=view,
        filters=filters,
        choices=tables.choices(view),
        listed=tables.games_table(view, rows.iloc[first : first + PAGE_SIZE], filters),
        matching=plural(len(rows), "game"),
        page=shown,
        pages=pages,
        numbers=tables.page_numbers(shown, pages),
    )


def _is_graded(data: Json) -> bool:
    """Whether the tables know every position of the game that its players reached."""
    [game] = data["games"]
    graphs = (graph for graph in game.get("graphs", ()) if graph["kind"] == "exact")
    return any(None not in graph["values"][game.get("opening", 0) :] for graph in graphs)


def game(request: Request) -> Response:
    site, view = site_of(request), view_of(request)
    shown, filters = game_of(request, view), Filters.read(request.query_params, view)
    estimate = "estimate" in request.query_params
    if estimate:
        with site.searches.turn():
            data = view.snapshot.reviews.get(shown.id, lambda: games_data([shown], estimate=True))
    else:
        data = games_data([shown])
    more: dict[str, Any] = {
        "explore": f"{view.source.url}/games/{shown.id}/explore{filters.query()}"
    }
    if view.games.tournaments and not site.options.public:
        more["printed"] = printed_in(view.games.tournaments[0], shown)
    ids = filters.apply(view)["id"].to_numpy()
    place = next(iter(np.flatnonzero(ids == shown.id).tolist()), None)
    return page(
        request,
        "game.html",
        view=view,
        game=shown,
        viewer=viewer.markup(data | more, alone=True),
        filters=filters,
        reviewable=shown.moves and not estimate and not _is_graded(data),
        bot_url=bot_url,
        list_page=(place or 0) // PAGE_SIZE + 1,
        before=int(ids[place - 1]) if place else None,
        after=int(ids[place + 1]) if place is not None and place + 1 < len(ids) else None,
    )


def watch(request: Request) -> Response:
    view = view_of(request)
    filters = Filters.read(request.query_params, view)
    filters.apply(view)
    is_league = len(view.snapshot.names) > 2 and not (filters.bot and filters.against)
    usual = "newest" if view.count.running and is_league else "first"
    return page(
        request,
        "watch.html",
        view=view,
        filters=filters,
        choices=tables.choices(view),
        newest=request.query_params.get("order", usual) == "newest",
        as_logged=view.progress.state != "finished",
    )


def watched_game(request: Request) -> Response:
    """The newest game, or the one that lies `step` (-1, 0 or 1) from `game`, or else the first."""
    view = view_of(request)
    rows = _watched(
        view, Filters.read(request.query_params, view), _AS_LOGGED in request.query_params
    )
    place = _place(rows, number(request, "game"))
    if "newest" in request.query_params:
        place = int(rows["offset"].to_numpy().argmax()) if len(rows) else 0
    elif place is not None:
        place = max(0, place + {"1": 1, "-1": -1}.get(request.query_params.get("step", ""), 0))
    place = place or 0
    shown = view.snapshot.game(int(rows["id"].iloc[place])) if place < len(rows) else None
    return JSONResponse(
        {
            "data": games_data([shown]) if shown else None,
            "number": place + 1,
            "games": len(rows),
            "more": view.progress.state != "finished" or view.behind,
            "stopped": view.progress.state == "stopped",
        }
    )


def score(request: Request) -> Response:
    """Of all the chosen games, or only of the `first` so many."""
    view = view_of(request)
    filters, first = Filters.read(request.query_params, view), number(request, "first")

    as_logged = _AS_LOGGED in request.query_params

    def rendered() -> bytes:
        rows = None if first is None else _watched(view, filters, as_logged)
        records = _records(view, filters, rows, first)
        table = _ratings(view, filters, rows, first) if len(records) > 2 else None
        rated = table.frame.set_index("bot") if table else pd.DataFrame(columns=["rank", "mu"])
        # The two sides of a match are not rated here, and so keep their places.
        order = dict.fromkeys([*rated.index, *view.games.bots])
        ranked = [(bot, records[bot]) for bot in order if bot in records]
        return render(
            request,
            "score.html",
            ranked=ranked,
            table=table,
            rated=rated.to_dict("index"),
            unequal=table and table.unequal_opposition,
            progress=first is None and view.progress,
        )

    return respond(request, view.memo.get(("score", filters, first, as_logged), rendered))


def _records(
    view: View, filters: Filters, watched: pd.DataFrame | None, first: int | None
) -> dict[str, Record]:
    if first is None and view.behind and filters == Filters(variant=filters.variant):
        return live_records(view, filters.variant)
    rows = filters.apply(view) if watched is None else watched
    records = without_false_wins(records_of(results_in(rows.iloc[:first])), rows.iloc[:first])
    if first is not None and first < len(rows):  # those of the game that is about to be shown
        for side in ("white", "black"):
            records.setdefault(rows[side].iloc[first], Record())
    return records


def _ratings(
    view: View, filters: Filters, rows: pd.DataFrame | None, first: int | None
) -> RatingTable | None:
    """Those of the standings; or, lest they give the end away, those of the games shown so far."""
    if rows is None or len(rows) <= (first or 0):
        return table_of(view, filters.variant)
    shown = frame_of(view.games).loc[rows.index[:first]]
    return next(iter(rating_tables(shown, overall=True, chances=False)), None)


def _watched(view: View, filters: Filters, as_logged: bool) -> pd.DataFrame:
    """A result that came without its moves has nothing to show.

    Games that are still to come may have any ids, so to miss none, one must follow the log.
    """
    rows = filters.apply(view)
    if as_logged:
        rows = rows.sort_values("offset")
    playable = with_moves(rows)
    return rows if playable.all() else rows[playable]


def _place(rows: pd.DataFrame, game_id: int | None) -> int | None:
    if game_id is None:
        return None
    places = np.flatnonzero(rows["id"].to_numpy() == game_id)
    return int(places[0]) if len(places) else None
