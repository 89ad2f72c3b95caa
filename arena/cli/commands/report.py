"""`arena report`"""

from pathlib import Path
from typing import Any

import click

from arena.cli.options import anchor_option, load, method_option, sources_argument, variant_option
from arena.cli.output import note, say, warn


@click.command("report")
@sources_argument
@variant_option
@method_option
@anchor_option
@click.option(
    "--curve",
    metavar="OPTION",
    help="Chart rating and accuracy against this numeric option of the bots, such as step.",
)
@click.option(
    "--pseudonyms",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="KEY.csv",
    help="Publish no real name, path or message. The file keeps who is who, and is made or "
    "extended as needed.",
)
@click.option(
    "--feedback",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Also write a private page for each submission, and marks.csv, into this folder.",
)
@click.option(
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Where to write the report.  [default: reports/NAME]",
)
def report_command(
    sources: tuple[str, ...], variant: str | None, method: str, output: Path | None, **options: Any
) -> None:
    """Write a report: an HTML page, Markdown, charts and CSV tables.

    SOURCE is a tournament's name or folder, or a file of games; the default is the latest
    tournament. Several make one report. The page needs no network and no other file, and its path
    is printed. An earlier report in the folder is replaced.
    """
    games = load(sources, variant)
    note("Writing the report...")
    from arena.report.build import other_files, usual_folder, write_report
    from mill_common.words import listing

    key = options["pseudonyms"]
    page = write_report(games, output or usual_folder(games, key is not None), method, **options)
    say(str(page))
    if key and (others := other_files(page.parent)):
        warn(f"{page.parent} also holds {listing(others, 4)}, where real names may still stand")
    if key:
        note(f"Who is who (keep it private): {key}")
    if folder := options["feedback"]:
        note(f"A private page for each submission, and marks.csv: {folder}")
