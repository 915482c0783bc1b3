"""The one gate: every request and socket passes it before anything else runs."""

from collections.abc import Collection

from flask import Flask, Response, g, request

from autosteer.server.services import Services
from autosteer.system.errors import Problem
from autosteer.system.page import is_own_request, security_headers

SUBPROTOCOL = "autosteer"


def install_gate(app: Flask, services: Services, port: int, without_token: Collection[str]) -> None:
    """`without_token` names the routes that need none. `g.env` is the token's environment."""
    headers = security_headers(port)

    @app.before_request
    def admit() -> None:
        if not is_own_request(port, request.headers.get("Host"), request.headers.get("Origin")):
            raise Problem("Only AutoSteer's own page may call this server.", code="forbidden")
        if request.endpoint == "hook":  # A run's own token opens this route, and no other.
            g.callback = services.callbacks.find(_token())
        elif request.endpoint not in without_token:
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
