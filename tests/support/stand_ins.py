"""Stand-ins for programs of the desktop, which note how they were called."""

import json
import sys

from tests.support.waiting import until


def script(file, body):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"#!/bin/sh\n{body}\n")
    file.chmod(0o755)
    return file


class StandIn:
    def __init__(self, folder, name, prints=""):
        self._log = folder / f"{name}.calls"
        self._log.touch()
        (folder / name).write_text(
            f"#!{sys.executable} -I\nimport json, os, sys\n"
            "call = json.dumps({'args': sys.argv[1:], 'env': dict(os.environ)})\n"
            f"print(call, file=open({str(self._log)!r}, 'a'), flush=True)\nprint({prints!r})\n"
        )
        (folder / name).chmod(0o755)
        self._taken = 0

    def calls(self):
        return [json.loads(line) for line in self._log.read_text().split("\n")[:-1]]

    def next_call(self):
        until(lambda: len(self.calls()) > self._taken)
        self._taken += 1
        return self.calls()[self._taken - 1]
