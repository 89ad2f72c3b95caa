"""The replay viewer for a browser, inside another page or as a page of its own."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from urllib.parse import urlencode

import jinja2
from markupsafe import Markup

from arena.records.game import Game
from arena.replay.viewer_data import Json, game_keys, games_data
from mill_common.words import escape_controls

_SCRIPTS = ("_board", "_games", "_parts", "_filters", "_graph", "_address", "", "_controls")


def embed(games: Sequence[Game], captions: Sequence[str] = ()) -> Markup:
    """The viewer with its style, script and games. A page may hold one.

    A caption says why the game at the same index was chosen, as in "upset".
    """
    return markup(games_data(games, captions), alone=False)


def markup(data: Json, alone: bool) -> Markup:
    """The viewer of `games_data`. One that is `alone` on its page always has the keys."""
    return Markup(_template("viewer.html").render(data=data, alone=alone, script=script()))


def page(
    games: Sequence[Game], title: str, remark: str = "", mat: bool = False, estimate: bool = False
) -> str:
    """A whole page that needs no other file. With `mat`, boards start out drawn as tiles."""
    viewer = markup(games_data(games, estimate=estimate) | {"mat": mat}, alone=True)
    return _template("viewer_page.html").render(
        viewer=viewer, title=escape_controls(title), remark=remark
    )


@cache
def script() -> Markup:
    """The viewer's scripts as one, which leaves no name behind in the page."""
    folder = files("arena.replay") / "templates"
    sources = [(folder / f"viewer{name}.js").read_text(encoding="utf-8") for name in _SCRIPTS]
    return Markup("\n".join(['(() => {\n"use strict";', *sources, "})();"]))


def game_links(games: Sequence[Game]) -> list[str]:
    """The link to each game of `embed(games)`. Adding `&turn=N` leads to that turn."""
    return [f"#game={key}" for key in game_keys(games)]


def pairing_link(one: str, other: str, variant: str | None = None) -> str:
    """The link to the embedded games between two bots, with either colour."""
    return _link(bot=one, against=other, variant=variant)


def bot_link(bot: str, result: str | None = None, variant: str | None = None) -> str:
    """The link to a bot's embedded games. `result` is its own: win, loss, draw or forfeit."""
    return _link(bot=bot, variant=variant, result=result)


def _link(**wanted: str | None) -> str:
    return "#" + urlencode({key: escape_controls(text) for key, text in wanted.items() if text})


@cache
def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("arena.replay"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template(name)
