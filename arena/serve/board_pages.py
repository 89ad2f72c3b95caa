"""The pages with a board to move on: a game against a bot, and trying moves.

The browser knows no rule. It is told the legal moves, and sends back one of them.
"""

from contextlib import nullcontext

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from arena.human import HumanGame
from arena.records.game import Game
from arena.replay import exploring
from arena.replay.frames import describe_bare_result, describe_ending
from arena.replay.rule_words import rules_in_words
from arena.replay.viewer import games_data
from arena.serve.lobby import USUAL_OPPONENT
from arena.serve.site import Site, game_of, number, our_own_errors, page, site_of, view_of
from arena.serve.tables import Filters
from mill_common.errors import UsageError
from mill_engine.color import Color
from mill_engine.move import Move
from mill_engine.position import Position
from mill_engine.variant import Variant

_USUAL_VARIANT = "nine-mens-morris"


def new_game(request: Request) -> Response:
    lobby = site_of(request).lobby
    usual = {"bot": USUAL_OPPONENT, "variant": _USUAL_VARIANT, "color": "white"}
    chosen, variants = usual | dict(request.query_params), lobby.variants()
    position = None
    if chosen.get("position"):
        variant = lobby.variant(chosen["variant"])
        position, variants = _playable(variant, chosen["position"]), {variant.name: variant}
        chosen["color"] = request.query_params.get("color", position.turn.value)
    offers = lobby.offers()
    return page(
        request, "new_game.html", offers=offers, variants=variants, chosen=chosen, position=position
    )


def _playable(variant: Variant, text: str) -> Position:
    position = Position.parse(variant, text)
    if position.outcome:
        raise UsageError("the game is over in that position, so there is nothing to play")
    return position


def start(request: Request) -> Response:
    bot, variant, color = (request.query_params.get(key, "") for key in ("bot", "variant", "color"))
    site, text = site_of(request), request.query_params.get("position")
    rules = site.lobby.check(bot, variant, color)
    position = exploring.as_start(_playable(rules, text)) if text else ""
    with our_own_errors():
        token = site.lobby.start(bot, rules, color, position)
    return JSONResponse({"url": f"{site.options.root}/play/{token}"}, 201)


def board(request: Request) -> Response:
    site = site_of(request)
    with our_own_errors(), site.lobby.game(request.path_params["token"]) as game:
        record = game.record
        bot = record.black if game.person is Color.WHITE else record.white
        shown = page(
            request,
            "play.html",
            again={"bot": bot, "variant": record.variant.name, "color": game.person.value},
            game=game,
            state=_state(site, game),
            rules=rules_in_words(record.variant),
        )
    shown.headers["Cache-Control"] = "no-store"  # or Back would show the game as it began
    return shown


def act(request: Request) -> Response:
    """`turn` is how many turns the page shows. One that is out of date only gets the news."""
    site, action = site_of(request), request.path_params["action"]
    with site.lobby.game(request.path_params["token"]) as game:
        if action == "look" or number(request, "turn") != len(game.record.moves):
            return JSONResponse(_state(site, game))
        persons_turn = game.position.turn is game.person
        if action == "undo":
            site.lobby.undo(game)
        elif action not in ("move", "reply", "resign"):
            raise HTTPException(404)
        elif game.over:
            raise HTTPException(409, "The game is over.")
        elif action == "resign":
            game.resign()
        elif persons_turn != (action == "move"):
            raise HTTPException(409, f"It is {'your' if persons_turn else 'the bot’s'} turn.")
        elif persons_turn:
            game.play(Move.parse(request.query_params.get("move", "")))
        else:
            turn = site.searches.turn() if site.options.classroom else nullcontext()
            with turn, our_own_errors():
                game.let_bot_move()
        return JSONResponse(_state(site, game))


def _state(site: Site, game: HumanGame) -> dict[str, object]:
    """Until the game is over, no move is graded."""
    to_move = not game.over and game.position.turn is game.person
    folder = game.saved.folder
    return {
        "data": games_data([game.record], graded=game.over),
        "person": list(Color).index(game.person),
        "legal": [str(move) for move in game.position.legal_moves()] if to_move else [],
        "over": game.over,
        "undo": game.can_undo,
        "replay": folder and f"{site.library.add_played(folder).url}/games/{game.record.id}",
    }


def explore(request: Request) -> Response:
    game = _explored(request)
    view = view_of(request) if "game" in request.path_params else None
    return page(
        request,
        "explore.html",
        view=view,
        game=game,
        data=games_data([game]),
        variants=None if view else site_of(request).lobby.variants(),
        rules=rules_in_words(game.variant),
        query=Filters.read(request.query_params, view).query() if view else "",
        remark=exploring.why_unreachable(game.first_position()) if game.start and not view else "",
    )


def read(request: Request) -> Response:
    """What a pasted or clicked `text` stands for, or the `problem` with it."""
    variant = site_of(request).lobby.variant(request.query_params.get("variant", _USUAL_VARIANT))
    try:
        game, position = exploring.read_line(variant, request.query_params.get("text", ""))
    except UsageError as error:
        return JSONResponse({"problem": str(error)})
    remark = exploring.why_unreachable(game.first_position())
    remark = describe_ending(game) if position.outcome else remark
    return JSONResponse({"position": game.start, "data": games_data([game]), "remark": remark})


def line(request: Request) -> Response:
    return JSONResponse(games_data([_branch(request)[0]]))


def moves(request: Request) -> Response:
    position = _branch(request)[1]
    with site_of(request).searches.turn(), our_own_errors():
        values = exploring.move_values(position)
    return JSONResponse(
        [found._asdict() | {"move": str(found.move), "words": found.words} for found in values]
    )


def _explored(request: Request) -> Game:
    if "game" not in request.path_params:
        name = request.query_params.get("variant", _USUAL_VARIANT)
        variant, text = site_of(request).lobby.variant(name), request.query_params.get("position")
        return exploring.game_from(
            Position.parse(variant, text) if text else Position.start(variant)
        )
    game = game_of(request, view_of(request))
    if not game.has_moves:
        raise HTTPException(404, describe_bare_result(game))
    return game


def _branch(request: Request) -> tuple[Game, Position]:
    tried = request.query_params.get("line", "").split()
    return exploring.branch(_explored(request), number(request, "turn") or 0, tried)
