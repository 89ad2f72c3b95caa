"""The pages for reading: the tournaments, the standings, a bot, the games and one game."""

import math
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from arena.human.saved_game import FOLDER as PLAYED_FOLDER
from arena.replay import viewer
from arena.replay.viewer_data import Json, games_data
from arena.report.document import Table
from arena.serve import game_list
from arena.serve.game_list import PAGE_SIZE, Filters
from arena.serve.progress import Progress
from arena.serve.responses import number, page, render, respond
from arena.serve.site import Site, game_of, site_of, view_of
from arena.serve.source import Source, View
from arena.serve.standings import bot_tables, bot_url, standings
from arena.tournament.bot_logs import printed_in
from mill_common.errors import ArenaError
from mill_common.words import did_you_mean, plural, shorten

_LATEST = 8  # games on a tournament's page and on a bot's
_PLAYED = 20  # games of people on the first page
_YOUR_RESULTS = {"wins": "You won", "draws": "Drawn", "losses": "You lost", "": "Unfinished"}


class Card(NamedTuple):
    source: Source
    progress: Progress | None
    about: str
    started: str = ""
    players: str = ""  # of a person's game


def home(request: Request) -> Response:
    site = site_of(request)
    cards = [_card(site, source) for source in site.library.tournaments()]
    cards.sort(key=lambda card: (bool(card.progress and card.progress.running), card.started))
    played = [_card(site, source) for source in site.library.played()[:_PLAYED]]
    return page(request, "home.html", cards=cards[::-1], played=played)


def _card(site: Site, source: Source) -> Card:
    try:
        progress = source.progress()
    except (ArenaError, OSError) as error:
        return Card(source, None, site.explain(error))
    if (manifest := progress.manifest) is None:
        return Card(source, progress, "A file of games")
    variants = ", ".join(variant.title for variant in manifest.variants)
    started = _local_time(manifest.created)
    if source.shelf != PLAYED_FOLDER:
        return Card(
            source, progress, f"{plural(len(manifest.active), 'bot')} · {variants}", started
        )
    own = {player.label for player in manifest.players if player.kind == "person"}
    outcome = next((outcome for _, label, outcome in progress.records if label in own), "")
    players = " – ".join(player.label for player in manifest.players)
    return Card(source, progress, f"{_YOUR_RESULTS[outcome]} · {variants}", started, players)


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
            "tournament.html",
            view=view,
            variant=variant,
            variants=game_list.variant_titles(view),
            standings=standings(view, variant),
            latest=_latest(view, Filters(variant=variant)),
            filters=Filters,
        )

    return respond(request, view.memo.get(("tournament", variant), rendered))


def _latest(view: View, filters: Filters) -> Table:
    def table() -> Table:
        rows = filters.apply(view)
        return game_list.games_table(view, rows.iloc[: -_LATEST - 1 : -1], filters)

    return view.snapshot.memo.get(("latest", filters), table)


def bot(request: Request) -> Response:
    view, name = view_of(request), request.query_params.get("name", "")
    bots = view.snapshot.names.values()
    if name not in bots:
        hint = did_you_mean(name, bots) or "."
        raise HTTPException(404, f'{view.source.name} has no bot named "{shorten(name)}"{hint}')

    def rendered() -> bytes:
        return render(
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
        choices=game_list.choices(view),
        listed=game_list.games_table(view, rows.iloc[first : first + PAGE_SIZE], filters),
        matching=plural(len(rows), "game"),
        page=shown,
        pages=pages,
        numbers=game_list.page_numbers(shown, pages),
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
    more: dict[str, Any] = {"explore": f"{view.source.url}/games/{shown.id}/explore"}
    if view.progress.manifest and not site.options.public:
        more["printed"] = printed_in(view.source.path, view.progress.manifest, shown)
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
