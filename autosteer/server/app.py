"""The routes: the UI's files, the link exchange, commands and sockets."""

import logging
import time
from collections.abc import Callable
from contextlib import closing, nullcontext
from typing import Any

from flask import Flask, Response, g, jsonify, request, send_from_directory
from flask_sock import Sock
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from autosteer.client.client import CANCEL_HEADER
from autosteer.server.commands import all_commands, find_command
from autosteer.server.commands.registry import Call
from autosteer.server.gate import SUBPROTOCOL, install_gate
from autosteer.server.hangup import Hangup
from autosteer.server.services import Services
from autosteer.server.sockets import Socket
from autosteer.server.streams.catalog import STREAMS
from autosteer.server.streams.stream import Stream, serve_stream
from autosteer.server.terminal_socket import serve_terminal
from autosteer.system.errors import Problem, as_problem
from autosteer.system.json_text import well_formed
from autosteer.system.model import Failure
from autosteer.system.page import MAX_MESSAGE_BYTES, UI_FOLDER
from autosteer.system.websockets import Arrival

log = logging.getLogger(__name__)

STATUS = {"unauthorized": 401, "forbidden": 403, "not_found": 404, "internal": 500}
PRELOAD_SECONDS = 1  # The first command is answered by then, and no later one waits for its topic.
YEAR_SECONDS = 365 * 86_400


def create_app(services: Services, port: int) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_MESSAGE_BYTES
    app.config["SOCK_SERVER_OPTIONS"] = {
        "subprotocols": [SUBPROTOCOL],
        "receive_bytes": 1 << 16,
        "max_message_size": MAX_MESSAGE_BYTES,
        "event_class": Arrival,
    }
    install_gate(app, services, port, without_token={"page", "asset", "link"})
    app.register_error_handler(Exception, _explain)
    services.scheduler.timer(all_commands).start(PRELOAD_SECONDS)
    services.callbacks.url = f"http://127.0.0.1:{port}/hook"

    @app.get("/")
    def page() -> Response:
        if not (UI_FOLDER / "index.html").exists():
            raise Problem("The UI has not been built.", "Start AutoSteer with `scripts/run`.")
        return send_from_directory(UI_FOLDER, "index.html")

    @app.get("/assets/<path:name>")
    def asset(name: str) -> Response:
        return send_from_directory(UI_FOLDER / "assets", name, max_age=YEAR_SECONDS)

    @app.post("/link")
    def link() -> Response:
        return jsonify(token=services.access.redeem(str(_body().get("code"))))

    @app.post("/api/<name>")
    def command(name: str) -> Response:
        wanted, arguments, began = find_command(name), _body(), time.monotonic()
        env = arguments.pop("environment", g.env)
        if not isinstance(env, dict) or not all(isinstance(v, str) for v in env.values()):
            raise Problem("Bad input: `environment` must map names to text.", code="bad_input")
        # A page that is reloaded or closed still wants what it asked for.
        is_tied = CANCEL_HEADER in request.headers
        hangup = Hangup(request.environ["werkzeug.socket"])
        with services.jobs.cancelled_with(hangup.on_cancel if is_tied else None):
            result = wanted.run(Call(services, env), arguments)
        if name != "log.write":
            log.debug("%s took %.0f ms", name, 1000 * (time.monotonic() - began))
        return Response(result, mimetype="application/json")

    @app.post("/hook")
    def hook() -> Response:
        return jsonify(g.callback(well_formed(_body())))

    def viewing(socket: Socket, id: str) -> None:
        """Open for as long as the session is shown. Nobody need look at an unfocused window."""
        is_focused = request.args.get("focused") != "false"
        looked_at = services.notifications.in_view(id) if is_focused else nullcontext()
        with looked_at, services.hibernation.in_view(id):
            socket.listen()

    def terminal(socket: Socket, id: str) -> None:
        serve_terminal(socket, services.sessions.terminal(id), request.args)

    def stream(describe: Callable[..., Stream]) -> Callable[..., None]:
        return lambda socket, **ids: serve_stream(socket, services.bus, describe(services, **ids))

    _add_socket(app, "/ws/terminals/<id>", terminal)
    _add_socket(app, "/ws/viewing/<id>", viewing)
    for path, describe in STREAMS.items():
        _add_socket(app, path, stream(describe))
    return app


def _add_socket(app: Flask, path: str, serve: Callable[..., None]) -> None:
    def handle(connection: Any, **ids: str) -> None:
        with closing(Socket(connection)) as socket:
            try:
                serve(socket, **ids)
            except (Problem, OSError) as error:
                log.debug("%s closed: %s", request.path, error)

    Sock(app).route(path, endpoint=path)(handle)


def _body() -> dict[str, Any]:
    try:
        body = request.get_json(force=True) if request.get_data() else {}
    except RecursionError:
        body = None
    if not isinstance(body, dict):
        raise Problem("The request must be a JSON object.", code="bad_input")
    return body


def _explain(error: Exception) -> tuple[Response, int]:
    if isinstance(error, RequestEntityTooLarge):
        message = f"The request is larger than {MAX_MESSAGE_BYTES >> 20} MiB."
        problem, status = Problem(message, "Name a file instead of sending it.", "bad_input"), 413
    elif isinstance(error, HTTPException):
        problem, status = Problem(f"{error.description}", code="bad_input"), error.code or 400
    else:
        problem = as_problem(error)
        status = STATUS.get(problem.code, 400)
    if problem.code == "internal":
        log.error("%s failed", request.path, exc_info=error)
    else:
        log.debug("%s: %s", request.path, problem)
    return jsonify(error=Failure.of(problem).model_dump()), status
