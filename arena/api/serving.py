"""The web application, for as long as a `with` block lasts."""

from collections.abc import Iterator
from contextlib import contextmanager

from arena.api.caller import path_of, warn
from arena.records.time_control import turn_limit
from arena.records.tournament import Variants
from arena.serve.library import ServeOptions
from arena.serve.server import open_server
from arena.tournament.request import TournamentOptions
from mill_common import checks
from mill_common.checks import PathLike, Texts


@contextmanager
def open_site(
    source: Texts | None = None,
    *,
    host: str | None = None,
    port: int | None = None,
    public_url: str | None = None,
    pseudonyms: PathLike | None = None,
    title: Texts | None = None,
    results_only: bool = False,
    bots: Texts | None = None,
    variants: Variants | None = None,
    move_time: float | str = 1.0,
    sandbox: bool = False,
    seed: int | None = None,
    workspace: PathLike = ".",
) -> Iterator[str]:
    """Serves what `arena serve` does, from a thread of its own, and gives the address."""
    folder = path_of("workspace", workspace)
    games = TournamentOptions(variants=variants, seed=seed, move_time=move_time, sandbox=sandbox)
    options = ServeOptions(
        workspace=folder,
        sources=checks.texts("source", source),
        host=None if host is None else checks.text("host", host),
        port=None if port is None else checks.whole("port", port, 0, 2**16 - 1),
        public_url=None if public_url is None else checks.text("public_url", public_url),
        pseudonyms=None if pseudonyms is None else path_of("pseudonyms", pseudonyms, folder),
        titles=checks.texts("title", title),
        results_only=checks.switch("results_only", results_only),
        bots=checks.texts("bots", bots),
        variants=games.variants,
        move_time=turn_limit(move_time),
        sandbox=sandbox,
        seed=None if seed is None else games.seed,
    )
    with open_server(options, warn) as server:
        if server.exposed:
            warn("\n".join(server.exposed))
        yield server.url
