"""What all the pages of one server share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import cast

from starlette.exceptions import HTTPException
from starlette.requests import Request

from arena.records.game import Game
from arena.serve.library import Library
from arena.serve.limits import CLASSROOM, LOCAL, SearchQueue
from arena.serve.lobby import Lobby
from arena.serve.options import ServeOptions
from arena.serve.responses import number
from arena.serve.source import View
from mill_common.errors import ArenaError
from mill_common.words import shorten


class Site:
    def __init__(self, options: ServeOptions, warn: Callable[[str], None]) -> None:
        self.options = options
        self.limits = CLASSROOM if options.classroom else LOCAL
        self.library = Library(options)
        self.lobby = Lobby(options, self.library, self.limits)
        self.searches = SearchQueue(self.limits.searches_at_once)
        self._warn = warn
        self._warned: set[str] = set()

    def explain(self, error: Exception) -> str:
        """A failure of ours in words for a page. They may name paths, which are not for all."""
        if not self.options.public:
            return str(error)
        if str(error) not in self._warned:
            self._warned.add(str(error))
            self._warn(str(error))
        return "This cannot be shown. The terminal of arena serve says why."


@contextmanager
def our_own_errors() -> Iterator[None]:
    """For work on a request that is in order: an error in it is not for a visitor to mend."""
    try:
        yield
    except ArenaError as error:
        raise ArenaError(str(error)) from None


def site_of(request: Request) -> Site:
    return cast(Site, request.app.state.site)


def view_of(request: Request) -> View:
    shelf, name = request.path_params["shelf"], request.path_params["name"]
    source = site_of(request).library.find(shelf, name)
    if source is None:
        raise HTTPException(404, f'There is no tournament named "{shorten(name)}" here.')
    with our_own_errors():
        return source.view()


def game_of(request: Request, view: View) -> Game:
    game_id = number(request, "game") or 0
    game = view.snapshot.game(game_id)
    if game is None:
        yet = " yet" if view.progress.running else ""
        raise HTTPException(404, f"{view.source.name} has no game {game_id}{yet}.")
    return game
