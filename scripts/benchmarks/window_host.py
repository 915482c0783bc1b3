"""AutoSteer's own window, which also runs scripts in its page. usage: window_host.py SOCKET [PATH]

Each line on the socket is a script in JSON, and is answered with the value of its promise.
"""

import json
import socket
import sys
import threading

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
    run(sys.argv[2:])
