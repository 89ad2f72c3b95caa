"""The first code of a bot's process. It puts itself under guard, and then becomes the bot."""

import sys

from arena import system
from arena.players.script import host

if __name__ == "__main__":
    host.main(system.become_bot(*sys.argv[1:]))
