"""`/ws/terminals/<id>`: binary frames are output and keys, text frames are JSON."""

import json
import threading
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter, ValidationError
from simple_websocket import ConnectionClosed

from autosteer.server.sockets import Socket
from autosteer.sessions.terminal.terminal import Terminal
from autosteer.sessions.terminal.viewer import ALL_HISTORY, Snapshot, Viewer
from autosteer.system.errors import Problem
from autosteer.system.model import Failure, Model

Color = Annotated[str, Field(pattern="^#[0-9a-fA-F]{6}$")]


class Size(Model):
    type: Literal["size"] = "size"
    cols: int = Field(ge=2, le=1000)
    rows: int = Field(ge=1, le=500)
    claim: bool = False


class Ack(Model):
    type: Literal["ack"]
    bytes: int = Field(ge=0)


class History(Model):
    type: Literal["history"]


class Colors(Model):
    type: Literal["colors"]
    foreground: Color
    background: Color


Control = Annotated[Size | Ack | History | Colors, Field(discriminator="type")]


@cache
def _controls() -> TypeAdapter[Control]:
    return TypeAdapter(Control)


def serve_terminal(socket: Socket, terminal: Terminal, query: Mapping[str, str]) -> None:
    """Keys are taken on one thread and output is sent on another, so neither waits."""
    size = None
    with suppress(ValidationError):  # A client with no size of its own only watches.
        given = Size.model_validate(dict(query))
        size = (given.cols, given.rows)
    viewer = terminal.attach(size, keeps_history=query.get("scrollback") == "own")
    viewer.send_if_room = socket.send_if_room
    threading.Thread(
        target=_send_output, args=(socket, terminal, viewer), name="viewer", daemon=True
    ).start()

    def take(message: str | bytes) -> None:
        try:
            _handle(message, terminal, viewer)
        except Problem as problem:
            socket.send(json.dumps({"type": "problem", **dict(Failure.of(problem))}))

    try:
        socket.listen(take)
    finally:
        terminal.detach(viewer)


def _handle(message: str | bytes, terminal: Terminal, viewer: Viewer) -> None:
    if not isinstance(message, str):
        terminal.write(message, viewer)
        return
    try:
        control = _controls().validate_json(message)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "message"
        raise Problem(f"Bad terminal {place}: {fault['msg']}.", code="bad_input") from None
    match control:
        case Ack():
            terminal.acknowledge(viewer, control.bytes)
        case Size():
            terminal.fit(viewer, (control.cols, control.rows), control.claim)
        case History():
            terminal.resend(viewer, ALL_HISTORY)
        case Colors():
            colors = (bytes.fromhex(c[1:]) for c in (control.foreground, control.background))
            terminal.set_colors(*colors)


def _send_output(socket: Socket, terminal: Terminal, viewer: Viewer) -> None:
    with suppress(ConnectionClosed, OSError):
        try:
            while (output := terminal.next_for(viewer)) is not None:
                if isinstance(output, Snapshot):
                    header = {"type": "snapshot", **vars(output)}
                    output = header.pop("drawing")
                    socket.send(json.dumps(header))
                socket.send(output)
        finally:
            socket.close()
