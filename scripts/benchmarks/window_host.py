"""AutoSteer's own window, or a blank one, which also runs scripts in its page.

usage: window_host.py SOCKET [PATH | --blank FILE]

Each line on the socket is a script in JSON, and is answered with the value of its promise.
"""

import json
import runpy
import socket
import sys
import threading
from pathlib import Path

from autosteer.cli.main import run


def serve(listener: socket.socket) -> None:
    connection, _ = listener.accept()

    def answer(value: object) -> None:
        connection.sendall(json.dumps(value).encode() + b"\n")

    for line in connection.makefile():
        sys.modules["webview"].windows[0].evaluate_js(json.loads(line), answer)


if __name__ == "__main__":
    listener = socket.create_server(sys.argv[1], family=socket.AF_UNIX)
    threading.Thread(target=serve, args=(listener,), daemon=True).start()
    if sys.argv[2:3] == ["--blank"]:
        del sys.argv[1:3]
        runpy.run_path(str(Path(__file__).with_name("blank_window.py")))
    else:
        run(sys.argv[2:])
