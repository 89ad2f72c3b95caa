"""The bots that `arena bot new` writes, one for each language."""

from importlib import resources
from typing import NamedTuple

import tomlkit

from arena.players.gathering import ENTRY

DESCRIPTION = "bot.toml"  # in which a program's folder says how it is built and run


class Starter(NamedTuple):
    file: str
    command: str = ""
    build: str = ""

    def source(self) -> bytes:
        return (resources.files("arena.players") / "templates" / f"{self.file}.txt").read_bytes()

    def description(self) -> bytes:
        lines = {"build": self.build, "command": self.command}
        return tomlkit.dumps({key: text for key, text in lines.items() if text}).encode()


STARTERS = {
    "python": Starter(ENTRY),
    "js": Starter("bot.js", "node bot.js"),
    "c": Starter("bot.c", "./bot", "cc -O2 -o bot *.c -lm"),
    # The serial collector keeps to the one core that a bot has.
    "java": Starter(
        "Bot.java", "java -XX:+UseSerialGC -cp . Bot", "javac -encoding UTF-8 -d . *.java"
    ),
}
