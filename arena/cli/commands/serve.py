"""`arena serve`"""

from contextlib import suppress
from typing import Any

import click

from arena.cli.options import (
    complete_bot,
    complete_variant,
    opponent_time_option,
    pseudonyms_option,
    results_only_option,
    seed_option,
    sources_argument,
)
from arena.cli.output import note, say, warn


@click.command("serve")
@sources_argument
@click.option(
    "--port",
    type=int,
    metavar="N",
    help="The port to listen on; 0 is any free one.  [default: 8642, or a free one]",
)
@click.option(
    "--host",
    metavar="ADDRESS",
    help="For a classroom: let other computers connect at this address of yours, or with 0.0.0.0 "
    "at any. They see no code or logs, and play only the built-in bots.",
)
@click.option(
    "--public-url",
    metavar="URL",
    help="Behind a proxy: the address that browsers use, with any path. Visitors see what they "
    "would with --host.",
)
@pseudonyms_option
@click.option(
    "--title",
    "titles",
    multiple=True,
    metavar="TEXT",
    help="What the pages call a SOURCE; once for each.  [default: its name; with --pseudonyms, "
    "its date]",
)
@results_only_option
@click.option(
    "--bot",
    "bots",
    multiple=True,
    metavar="BOT",
    shell_complete=complete_bot,
    help="An opponent to offer besides the built-in and the registered bots; repeatable.",
)
@click.option(
    "--variant",
    "variants",
    multiple=True,
    metavar="VARIANT",
    shell_complete=complete_variant,
    help="A variant to offer besides the built-in ones and the tournaments'; repeatable.",
)
@opponent_time_option
@click.option("--sandbox", is_flag=True, help="Keep opponents from the network and your files.")
@seed_option
@click.option("--open", "in_browser", is_flag=True, help="Open the address in your browser.")
def serve_command(in_browser: bool, **flags: Any) -> None:
    """Watch tournaments, see every game and play against the bots, in a browser.

    SOURCE is a tournament's name or folder, or a file of games; with none, all the workspace's
    tournaments are shown. Only this computer can connect, unless you give --host or --public-url.
    Ctrl-C stops it.
    """
    import sys
    import webbrowser

    from arena.cli.terminal import unwinding_on_signals
    from arena.serve.library import ServeOptions
    from arena.serve.server import open_server

    options = ServeOptions(**flags)
    with unwinding_on_signals(), open_server(options, warn) as server, suppress(KeyboardInterrupt):
        for sentence in server.exposed:
            note(sentence)
        say(f"Serving at {' and '.join(server.urls)} until you press Ctrl-C.")
        sys.stdout.flush()
        if in_browser and not webbrowser.open(server.url):
            warn("no browser could be started; open the address yourself")
        server.wait()
