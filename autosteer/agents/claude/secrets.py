"""Where Claude Code's lines hold secrets: in streamed pieces, and in MCP servers' settings."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from autosteer.agents.secrets import SECRET_NAME, Secrets

_STREAMED_FIELDS = ("text", "thinking", "partial_json")


class ClaudeSecrets(Secrets):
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
                        self.learn(_configured_values(config))
                        each["remote"] = "url" in config
                for each in failures:
                    if isinstance(each.get("error"), str):
                        each["error"] = self.hidden_in(each["error"])
        return raw

    def redacted(self, raw: Any, *, is_whole: bool = True) -> bytes:
        match raw:
            case {"type": "stream_event", "event": {"delta": dict(delta)} as event}:
                is_whole = False
                chunks = {k: self.chunk(delta[k]) for k in _STREAMED_FIELDS if k in delta}
                raw = raw | {"event": event | {"delta": delta | chunks}}
            case {"type": "stream_event"}:
                self._streamed = ""
        return super().redacted(raw, is_whole=is_whole)


def piece_in(raw: dict[str, Any]) -> str | None:
    """Return the streamed text of a line that was read strictly, if it has one."""
    if raw["type"] != "stream_event":
        return None
    delta = raw["event"].get("delta", {})
    found = [delta[name] for name in _STREAMED_FIELDS if name in delta]
    return found[0] if len(found) == 1 and isinstance(found[0], str) else None


def _configured_values(config: dict[str, Any]) -> Iterator[str]:
    for group in (config.get("env"), config.get("headers")):
        for value in group.values() if isinstance(group, dict) else []:
            yield from (str(value), str(value).rpartition(" ")[2])
    arguments = list(map(str, config["args"])) if isinstance(config.get("args"), list) else []
    for before, argument in pairwise(["", *arguments]):
        flag, _, value = argument.partition("=")
        if SECRET_NAME.search(flag) or SECRET_NAME.search(before):
            yield value or argument
    url = str(config.get("url", ""))
    yield from (url, *(pair.partition("=")[2] for pair in url.partition("?")[2].split("&")))
