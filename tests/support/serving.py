"""A real server on loopback, in the test's own process."""

import html
import json
import re
from contextlib import contextmanager

import httpx

from arena.serve.library import ServeOptions
from arena.serve.server import open_server


@contextmanager
def served(workspace, warn=lambda _: None, **options):
    """A client whose requests look like those of the server's own pages."""
    settings = ServeOptions(
        workspace=workspace, **{"port": 0, "seed": 1, "move_time": 60} | options
    )
    with open_server(settings, warn) as server:
        headers = {"Origin": server.url.rstrip("/")}
        with httpx.Client(
            base_url=server.url, headers=headers, trust_env=False, verify=False, timeout=120
        ) as client:
            client.server = server
            yield client


def text_of(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())


def tables_of(response):
    """Each table of a page, as rows that are dictionaries by the columns' titles."""
    assert response.status_code == 200, response.text
    tables = []
    for table in re.findall("<table.*?</table>", response.text, re.DOTALL):
        titles, *rows = (
            [text_of(cell) for cell in re.findall("<t[hd][ >].*?</t[hd]>", row, re.DOTALL)]
            for row in re.findall("<tr.*?</tr>", table, re.DOTALL)
        )
        tables.append([dict(zip(titles, row, strict=True)) for row in rows])
    return tables


def data_of(response):
    """What a page hands to its scripts."""
    assert response.status_code == 200, response.text
    return json.loads(response.text.partition('data-part="data">')[2].partition("</script>")[0])


def links_of(response):
    return [html.unescape(link) for link in re.findall('(?:href|src)="(/[^"]*)"', response.text)]
