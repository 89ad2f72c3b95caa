"""`arena verify`: replays every game against the rules."""

import click

from arena.cli.options import source_argument, variant_option
from arena.cli.terminal.output import note, progress, say
from arena.cli.views.loading import load
from mill_common.errors import ArenaError
from mill_common.words import plural

_SHOWN_FAULTS = 50


@click.command("verify")
@source_argument
@variant_option
def command(source: str | None, variant: str | None) -> None:
    """Replay every game against the rules.

    Checks each move, result and termination. In a tournament, also checks that each game is the
    one that tournament.json plans under its id. Exits with 1 if a game is wrong.

    SOURCE is a tournament's name or folder, or a file of games; by default the latest tournament.
    """
    from arena.tournament.plan.verify import verify

    games = load(source, variant, indexed=False)
    with progress("Verifying", len(games.frame)) as update:
        found = verify(games, update)
    for row in found.faults[:_SHOWN_FAULTS]:
        note(row["fault"])
    total = plural(found.games, "game")
    if faults := len(found.faults):
        shown = f"; the first {_SHOWN_FAULTS} are listed" if faults > _SHOWN_FAULTS else ""
        raise ArenaError(f"{faults:,} of {total} failed the check{shown}")
    say(f"{games.name}: checked {total} and {plural(found.turns, 'turn')}, and found no fault.")
    for text in found.notes:
        note(text)
