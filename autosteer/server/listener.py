"""The loopback port."""

import logging
import socket
import threading
from contextlib import suppress

from werkzeug.serving import WSGIRequestHandler, make_server

from autosteer.server.app import create_app
from autosteer.server.services import Services

log = logging.getLogger(__name__)

LOOPBACK = "127.0.0.1"
NO_POLLING_SECONDS = 86_400


class Handler(WSGIRequestHandler):
    disable_nagle_algorithm = True

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Commands are logged by name, where they are run."""


def listen(services: Services) -> int:
    """Serves in the background. The last port is used again, so that open pages reconnect."""
    remembered = services.home.run / "port"
    try:
        bound = socket.create_server((LOOPBACK, int(remembered.read_text())))
    except (OSError, ValueError, OverflowError):
        bound = socket.create_server((LOOPBACK, 0))
    with bound:
        port: int = bound.getsockname()[1]
        app = create_app(services, port)
        server = make_server(LOOPBACK, port, app, True, request_handler=Handler, fd=bound.fileno())
    server.socket.set_inheritable(False)
    with suppress(OSError):
        remembered.write_text(str(port))
    threading.Thread(target=server.serve_forever, args=(NO_POLLING_SECONDS,), daemon=True).start()
    log.info("Listening on port %d", port)
    return port
