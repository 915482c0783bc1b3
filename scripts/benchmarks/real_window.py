"""The real window on a virtual screen, with a way to run scripts in its page."""

import copy
import json
import socket
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import psutil

from scripts.benchmarks import window_host
from scripts.benchmarks.usage import window_processes
from tests.support.desktop import Window, virtual_desktop

HELPERS = Path(__file__).with_name("page.js").read_text()


class ScriptedWindow(Window):
    def __init__(self, desktop, app, *arguments):
        address = app.folder / "window.socket"
        address.unlink(missing_ok=True)
        host = copy.copy(app)
        host.command = [sys.executable, "-P", window_host.__file__, str(address)]
        super().__init__(desktop, host, *map(str, arguments), server=app)
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.connect(str(address))
        self._answers = self._socket.makefile()
        self.evaluate(f"(() => {{ {HELPERS} }})()")

    def evaluate(self, expression):
        script = f"""(async () => ({{ value: await ({expression}) }}))()
            .catch((error) => ({{ error: String(error) }}))"""
        self._socket.sendall(json.dumps(script).encode() + b"\n")
        answer = json.loads(self._answers.readline())
        assert "error" not in answer, answer["error"]
        return answer.get("value")

    def bench(self, name, *arguments):
        """Calls a function of page.js."""
        return self.evaluate(f"bench.{name}(...{json.dumps(arguments)})")

    def processes(self):
        return window_processes(self)

    def close(self):
        """Without the question that the close button asks while agents work."""
        self._answers.close()
        self._socket.close()
        processes = self.processes()
        self.process.terminate()
        self.process.wait()
        psutil.wait_procs(processes[1:], timeout=2)


@contextmanager
def real_window(app, *arguments):
    with virtual_desktop() as desktop, closing(ScriptedWindow(desktop, app, *arguments)) as window:
        yield window
