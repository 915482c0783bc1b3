"""Keeps the secrets that pass through a chat out of its trace, the log and the page."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

from pydantic_core import to_json

MASK = "[redacted]"

_SHORTEST_SECRET = 8
_SECRET_NAME = re.compile(
    r"(api.?key|_key|token|secret|passw(or)?d|authorization|credentials?|cookie|auth.?url)$", re.I
)
# Each starts with fixed text, which the search skips to quickly even in megabytes.
_SHAPES = [
    re.compile(shape)
    for shape in (
        rb"sk-(?<![\w]sk-)[\w-]{20,}",
        rb"gh[pousr]_\w{30,}",
        rb"github_pat_\w{30,}",
        rb"xox[abprs]-[\w-]{10,}",
        rb"AKIA[0-9A-Z]{16}",
        rb"AIza[\w-]{35}",
        rb"Bearer [\w.~+/=-]{12,}",
        rb"eyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]{10,}",
        rb"-----BEGIN [A-Z ]*PRIVATE KEY-----[^\"-]*",
    )
]
_URL_PASSWORD = re.compile(rb"://([^\s/@:\"\\]{1,200}):[^\s/@\"\\]{1,500}@")


class Secrets:
    """Knows those of one run: from its environment, and from its MCP servers' configuration."""

    def __init__(self, env: Mapping[str, str]) -> None:
        self._known: list[bytes] = []
        self._learn(value for name, value in env.items() if _SECRET_NAME.search(name))

    def without_mcp_config(self, raw: Any) -> Any:
        """An answer to a control request, less what a server was configured with."""
        match raw:
            case {"type": "control_response", "response": dict(reply)}:
                failures = [reply]
                match reply:
                    case {"response": {"mcpServers": list(servers)}}:
                        failures += [server for server in servers if isinstance(server, dict)]
                for each in failures:
                    if isinstance(config := each.pop("config", None), dict):
                        self._learn(_configured_values(config))
                        each["remote"] = "url" in config
                for each in failures:
                    if isinstance(each.get("error"), str):
                        each["error"] = self.hidden_in(each["error"])
        return raw

    def hidden_in(self, text: str) -> str:
        return str(json.loads(self.redacted(text)))

    def redacted(self, raw: Any) -> bytes:
        """The value as JSON."""
        text = to_json(_masked(raw), inf_nan_mode="null")
        for secret in self._known:
            text = text.replace(secret, MASK.encode())
        for shape in _SHAPES:
            text = shape.sub(MASK.encode(), text)
        return _URL_PASSWORD.sub(rb"://\1:" + MASK.encode() + b"@", text)

    def _learn(self, values: Iterator[str]) -> None:
        long = (v for v in values if len(v) >= _SHORTEST_SECRET and v.isprintable())
        # A number could also stand outside a string, where a mask would break the JSON.
        found = {to_json(value)[1:-1] for value in long if not value.replace(".", "").isdigit()}
        self._known = sorted(found.union(self._known), key=len, reverse=True)


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        if "account" in value and "commands" in value:  # Who is logged in, from `initialize`.
            value = value | {"account": MASK}
        return {
            name: MASK if isinstance(each, str) and _SECRET_NAME.search(name) else _masked(each)
            for name, each in value.items()
        }
    return [_masked(each) for each in value] if isinstance(value, list) else value


def _configured_values(config: dict[str, Any]) -> Iterator[str]:
    for group in (config.get("env"), config.get("headers")):
        for value in group.values() if isinstance(group, dict) else []:
            yield from (str(value), str(value).rpartition(" ")[2])
    arguments = list(map(str, config["args"])) if isinstance(config.get("args"), list) else []
    for before, argument in pairwise(["", *arguments]):
        flag, _, value = argument.partition("=")
        if _SECRET_NAME.search(flag) or _SECRET_NAME.search(before):
            yield value or argument
    url = str(config.get("url", ""))
    yield from (url, *(pair.partition("=")[2] for pair in url.partition("?")[2].split("&")))
