"""Runs each page's `sh` and `python` blocks in order, in a workspace of its own.

A block marked `file=NAME` is saved under that name instead, and one marked `status=N` must end with
that exit status. Slow or interactive commands stand in `text` blocks.

An `output` block holds all that the example before it prints, on both streams. In it, `...` on a
line of its own stands for any lines, and as a word within a line for any part of that line.
"""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import click
import pytest

from arena.cli.main import cli
from programs import require
from samples import ROOT

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
GUIDES = [page for page in PAGES if page.parent.name == "guides" and page.name != "README.md"]
STUDY = ROOT / "reports" / "first-move" / "README.md"
BLOCK = re.compile(r"^```(\w*)(.*)\n((?s:.*?))^```", re.MULTILINE)
NEEDS = {"--sandbox": "bwrap", "node ": "node"}
RUNNERS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-u", "-c"]}


@dataclass
class Example:
    language: str
    code: str
    file: str = ""
    status: str = "0"
    output: str | None = None


def read(page):
    return page.read_text(encoding="utf-8")


def page_name(page):
    return page.relative_to(ROOT).as_posix().removeprefix("docs/")


def examples(text):
    found, runs = [], False
    for language, marks, content in BLOCK.findall(text):
        if language == "output":
            assert runs, f"nothing is run that could print:\n{content}"
            found[-1].output = content
        elif language in RUNNERS or marks:
            found.append(Example(language, content, **dict(m.split("=") for m in marks.split())))
        runs = language in RUNNERS and not found[-1].file
    return found


def matches(shown, printed):
    """Spaces at the ends of lines do not count. Dots within a word, as in a position, are dots."""
    pattern = "".join(
        r"(?:.*\n)*?"
        if line == "..."
        else ".*".join(map(re.escape, re.split(r"(?<!\S)\.\.\.(?!\S)", line))) + "\n"
        for line in map(str.rstrip, shown.splitlines())
    )
    return bool(re.fullmatch(pattern, "".join(f"{one.rstrip()}\n" for one in printed.splitlines())))


def run_examples(text):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for example in examples(text):
        if example.file:
            Path(example.file).write_text(example.code, encoding="utf-8")
            continue
        require(*(program for word, program in NEEDS.items() if word in example.code))
        done = subprocess.run(
            [*RUNNERS[example.language], example.code],
            input="",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            env=os.environ | {"PATH": path},
        )
        story = f"{example.code}\nprinted:\n{done.stdout}"
        assert done.returncode == int(example.status), f"wrong status of:\n{story}"
        if example.output is not None:
            assert matches(example.output, done.stdout), f"wrong output of:\n{story}"


def commands(group=cli, prefix=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, (*prefix, name))
        else:
            yield " ".join((*prefix, name)), command


def flags(command):
    options = (option for option in command.params if isinstance(option, click.Option))
    return {flag for option in options for flag in option.opts + option.secondary_opts}


def links(page):
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", read(page))
    return [(page.parent / target if target else page, anchor) for target, anchor in found]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(read(page))], ids=page_name)
def test_a_pages_examples_run_and_print_what_it_shows(workspace, page):
    shutil.copytree(ROOT / "results" / "sample", "results/sample")
    shutil.copytree(ROOT / "examples", "examples")
    run_examples(read(page))


@pytest.mark.parametrize(
    ("page", "fault"),
    [
        ("```sh\necho 53%\n```\n```output\n52%\n```", "wrong output"),
        ("```sh\necho 53%; echo Warning >&2\n```\n```output\n53%\n```", "wrong output"),
        ("```sh\nfalse\necho done\n```", "wrong status"),
        ("```sh status=1\ntrue\n```", "wrong status"),
        ("```sh\necho 53%\n```\n```text\narena serve\n```\n```output\n53%\n```", "nothing is run"),
    ],
    ids=["figure", "warning", "failure", "success", "misplaced"],
)
def test_a_page_that_shows_something_untrue_fails(workspace, page, fault):
    with pytest.raises(AssertionError, match=fault):
        run_examples(page)


@pytest.mark.parametrize(
    ("shown", "printed", "same"),
    [
        ("a\n...\nd", "a\nb\nc\nd  ", True),
        ("a\n...\nd", "a\nd", True),
        ("a\n...\nd", "a\nb\nd\ne", False),
        ("took ... s", "took 1.5 s", True),
        ("took ... s", "took 1.5\n2 s", False),
        ("W../.B./... w", "W../.B./..B w", False),
        ("1.5", "125", False),
    ],
)
def test_only_three_dots_that_stand_alone_match_other_text(shown, printed, same):
    assert matches(shown, printed) is same


@pytest.mark.parametrize("page", GUIDES, ids=page_name)
def test_a_guide_shows_what_its_commands_print(page):
    run = [example for example in examples(read(page)) if not example.file]
    assert run
    assert [example.code for example in run if example.output is None] == []


def test_commands_that_are_only_shown_use_flags_that_exist():
    known = dict(commands())
    shown = [
        found
        for page in PAGES
        for found in re.findall(
            r"(?:^|`)arena ((?:bot )?[a-z]+)([^`\n#|]*)", read(page).replace("\\\n", ""), re.M
        )
        if found[0] != "bot"
    ]
    assert len(shown) > 50
    for name, rest in shown:
        assert set(re.findall(r"--[a-z-]+", rest)) <= flags(known[name]) | {"--help"}, name + rest


def test_the_reference_names_every_command_and_flag():
    text = read(DOCS / "reference" / "commands.md")
    for name, command in commands():
        assert f"`{name}" in text
        assert {flag for flag in flags(command) if not re.search(f"{flag}[` ]", text)} == set()


def test_every_page_is_in_the_index_of_its_folder():
    for page in PAGES[1:]:
        on_top = page.name == "README.md" or page.parent == DOCS
        index = ROOT / "README.md" if on_top else page.with_name("README.md")
        assert page in [path for path, _ in links(index)]


def test_the_map_of_the_source_names_only_files_that_exist():
    named = set(re.findall(r"`([\w/*]+(?:\.py|/))`", read(DOCS / "development.md")))
    tops = [ROOT / top for top in ("arena", "bots", "common", "engine", "tests")]
    paths = [path for top in tops for path in (top, *top.rglob("*"))]
    assert len(named) > 80
    assert [name for name in named if not any(path.match(name) for path in paths)] == []


@pytest.mark.parametrize("page", [*PAGES, STUDY], ids=page_name)
def test_links_lead_somewhere(page):
    for path, anchor in links(page):
        assert path.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", BLOCK.sub("", read(path)), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
