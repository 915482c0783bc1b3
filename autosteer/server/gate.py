"""The one gate: every request and socket passes it before anything else runs."""

from collections.abc import Collection

from flask import Flask, Response, g, request

from autosteer.server.services import Services
from autosteer.system.errors import Problem

SUBPROTOCOL = "autosteer"


def install_gate(app: Flask, services: Services, port: int, without_token: Collection[str]) -> None:
    """`without_token` names the routes that need none. `g.env` is the token's environment."""
    hosts = (f"127.0.0.1:{port}", f"localhost:{port}")
    headers = {
        # pywebview's bridge needs 'unsafe-eval', and xterm.js and CodeMirror inline styles.
        "Content-Security-Policy": (
            "default-src 'self'; script-src 'self' 'unsafe-eval'; "
            "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
            f"connect-src 'self' {' '.join(f'ws://{host}' for host in hosts)}; "
            "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
        ),
        "Referrer-Policy": "no-referrer",
        "X-Content-Type-Options": "nosniff",
    }

    @app.before_request
    def admit() -> None:
        host = request.headers.get("Host")
        if host not in hosts or request.headers.get("Origin") not in (None, f"http://{host}"):
            raise Problem("Only AutoSteer's own page may call this server.", code="forbidden")
        if request.endpoint not in without_token:
            g.env = services.access.environment_of(_token())
            services.lifetime.enter()
        # Compression costs more than it saves on loopback.
        request.environ.pop("HTTP_SEC_WEBSOCKET_EXTENSIONS", None)

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(headers)
        if "env" in g:
            response.call_on_close(services.lifetime.leave)
        return response


def _token() -> str:
    for protocol in request.headers.get("Sec-WebSocket-Protocol", "").split(","):
        kind, _, token = protocol.strip().partition(".")
        if kind == "token":
            return token
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token if scheme == "Bearer" else ""
