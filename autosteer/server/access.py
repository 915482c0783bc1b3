"""Tokens and links. Each stands for the environment of the client that asked for it."""

import hashlib
import secrets
import time
from collections.abc import Mapping

from autosteer.system.errors import Problem

LINK_SECONDS = 300


class Access:
    """Secrets are looked up by digest, so the time a lookup takes tells nothing about them."""

    def __init__(self) -> None:
        self._tokens: dict[bytes, dict[str, str]] = {}
        self._links: dict[bytes, tuple[float, dict[str, str]]] = {}

    def new_token(self, env: Mapping[str, str]) -> str:
        token = secrets.token_urlsafe(32)
        self._tokens[_digest(token)] = dict(env)
        return token

    def environment_of(self, token: str) -> dict[str, str]:
        env = self._tokens.get(_digest(token))
        if env is None:
            hint = "Run `autosteer` or `autosteer link` to get in."
            raise Problem("The token is missing or no longer valid.", hint, "unauthorized")
        return env

    def new_link(self, env: Mapping[str, str]) -> str:
        for key, (expires, _) in list(self._links.items()):
            if expires < time.time():
                self._links.pop(key, None)
        code = secrets.token_urlsafe(24)
        self._links[_digest(code)] = (time.time() + LINK_SECONDS, dict(env))
        return code

    def redeem(self, code: str) -> str:
        expires, env = self._links.pop(_digest(code), (0.0, {}))
        if expires < time.time():
            hint = "`autosteer link` prints a new one."
            raise Problem("The link has been used or has expired.", hint, "unauthorized")
        return self.new_token(env)


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()
