"""The way back in for an agent's hooks. A token reaches one run, and can only report and ask."""

import secrets
from collections.abc import Callable
from typing import Any

from autosteer.system.errors import Problem

Json = dict[str, Any]
Callback = Callable[[Json], Json]


class Callbacks:
    def __init__(self) -> None:
        self.url = ""  # set once the server listens
        self._open: dict[str, Callback] = {}

    def open(self, callback: Callback) -> str:
        token = secrets.token_urlsafe(32)
        self._open[token] = callback
        return token

    def close(self, token: str) -> None:
        self._open.pop(token, None)

    def find(self, token: str) -> Callback:
        if callback := self._open.get(token):
            return callback
        raise Problem("The token belongs to no running agent.", code="unauthorized")
