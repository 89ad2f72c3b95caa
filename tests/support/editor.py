"""Drives debugpy as VS Code does, over the Debug Adapter Protocol."""

import json
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

PATIENCE = 120  # seconds, after which a session that hangs is ended


class Session:
    def __init__(self, adapter):
        self._adapter = adapter
        self._sent = 0
        self._unread = []

    def send(self, command, **arguments):
        self._sent += 1
        request = {"seq": self._sent, "type": "request", "command": command, "arguments": arguments}
        body = json.dumps(request).encode()
        self._adapter.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._adapter.stdin.flush()

    def ask(self, command, **arguments):
        self.send(command, **arguments)
        reply = self._take("request_seq", self._sent)
        assert reply["success"], reply
        return reply.get("body")

    def event(self, name):
        return self._take("event", name).get("body")

    def printed(self):
        return "".join(
            one["body"]["output"] for one in self._unread if one.get("event") == "output"
        )

    def _take(self, key, value):
        while not (found := [one for one in self._unread if one.get(key) == value]):
            has_ended = any(one.get("event") == "terminated" for one in self._unread)
            header = b"" if has_ended else self._adapter.stdout.readline()
            assert header, f"the session ended before {key} {value}: {self._unread}"
            self._adapter.stdout.readline()
            self._unread.append(json.loads(self._adapter.stdout.read(int(header.split()[1]))))
        self._unread.remove(found[0])
        return found[0]


@contextmanager
def editor(**launch):
    """A running session in the current folder. `launch` is as in VS Code's launch.json."""
    command = [sys.executable, "-m", "debugpy.adapter"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as adapter:
        root = psutil.Process(adapter.pid)

        def end():
            with suppress(psutil.Error):
                for process in [*root.children(recursive=True), root]:
                    with suppress(psutil.Error):
                        process.kill()

        watchdog = threading.Timer(PATIENCE, end)
        watchdog.start()
        try:
            session = Session(adapter)
            session.ask("initialize", adapterID="python", pathFormat="path", linesStartAt1=True)
            session.send("launch", cwd=str(Path.cwd()), console="internalConsole", **launch)
            session.event("initialized")
            session.ask("configurationDone")
            yield session
        finally:
            watchdog.cancel()
            end()
