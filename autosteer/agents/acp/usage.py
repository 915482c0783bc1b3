"""What each ACP agent has used, from its own records. What they report in a chat is incomplete."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from functools import partial
from glob import escape
from pathlib import Path
from typing import Any

from autosteer.agents.usage import Recorded, Tokens, UsageSource
from autosteer.agents.usage_files import folder_of, in_lines, response, time_of, with_cache
from autosteer.system.json_text import ANOTHER_SHAPE, lines_of, parse_json

Env = Mapping[str, str]


class Gemini:
    def home_of(self, env: Env) -> Path:
        return folder_of(env, "GEMINI_CLI_HOME", "") / ".gemini"

    def with_home(self, env: Env, home: Path) -> dict[str, str]:
        return {**env, "GEMINI_CLI_HOME": str(home.parent)}

    def sources_of(self, home: Path, conversation_id: str) -> Iterator[UsageSource]:
        """A file's name has only the start of its id. Subagents have a folder of the whole."""
        named = home.glob(f"tmp/*/chats/session-*-{escape(conversation_id[:8])}.jsonl")
        own = [file for file in named if _begins_with(file, conversation_id)]
        for file in [*own, *home.glob(f"tmp/*/chats/{escape(conversation_id)}/*.jsonl")]:
            yield in_lines(file, (b'"tokens"',), self._parse)

    def _parse(self, entry: Any) -> list[Recorded]:
        """It writes a message up to three times, under one id."""
        used = entry["tokens"]
        given, output = (
            used["input"] + used.get("tool", 0),
            used["output"] + used.get("thoughts", 0),
        )
        tokens = with_cache(given, output, used.get("cached"))
        return response(
            f"gemini:{entry['id']}", entry["model"], time_of(entry["timestamp"]), tokens
        )


def _begins_with(file: Path, text: str) -> bool:
    return text.encode() in next(lines_of(file), [b""])[0]


class Qwen:
    def home_of(self, env: Env) -> Path:
        variable = "QWEN_RUNTIME_DIR" if env.get("QWEN_RUNTIME_DIR") else "QWEN_HOME"
        return folder_of(env, variable, ".qwen")

    def with_home(self, env: Env, home: Path) -> dict[str, str]:
        return {**env, "QWEN_HOME": str(home), "QWEN_RUNTIME_DIR": str(home)}

    def sources_of(self, home: Path, conversation_id: str) -> Iterator[UsageSource]:
        for file in home.glob(f"projects/*/chats/{escape(conversation_id)}.jsonl"):
            yield in_lines(file, (b'"qwen-code.api_response"',), self._parse)

    def _parse(self, entry: Any) -> list[Recorded]:
        """Unlike its messages, these lines also have some requests that it makes on the side."""
        used = entry["systemPayload"]["uiEvent"]
        cached = used.get("cached_content_token_count")
        tokens = with_cache(used["input_token_count"], used["output_token_count"], cached)
        id = f"qwen:{used.get('response_id')}:{used['event.timestamp']}"
        return response(id, used["model"], time_of(used["event.timestamp"]), tokens)


class Copilot:
    def home_of(self, env: Env) -> Path:
        return folder_of(env, "COPILOT_HOME", ".copilot")

    def with_home(self, env: Env, home: Path) -> dict[str, str]:
        return {**env, "COPILOT_HOME": str(home)}

    def sources_of(self, home: Path, conversation_id: str) -> Iterator[UsageSource]:
        for file in home.glob(f"session-state/{escape(conversation_id)}/events.jsonl"):
            yield in_lines(file, (b'"session.usage_record"',), self._parse)

    def _parse(self, entry: Any) -> list[Recorded]:
        """Its own `cost` is not in dollars."""
        used = entry["data"]["usage"]
        cache = used.get("cacheReadTokens"), used.get("cacheWriteTokens")
        tokens = with_cache(used["inputTokens"], used["outputTokens"], *cache)
        return response(
            f"copilot:{entry['id']}", used["model"], time_of(entry["timestamp"]), tokens
        )


_MESSAGES = """
WITH RECURSIVE family (id) AS (
    SELECT ? UNION SELECT session.id FROM session JOIN family ON parent_id = family.id
)
SELECT message.id, data, message.time_updated, session.time_created
FROM message JOIN session ON session.id = session_id
WHERE session_id IN family AND message.time_updated >= ? ORDER BY message.time_updated
"""


class OpenCode:
    def home_of(self, env: Env) -> Path:
        folder = folder_of(env, "XDG_DATA_HOME", ".local/share") / "opencode"
        return folder / (env.get("OPENCODE_DB") or "opencode.db")

    def with_home(self, env: Env, home: Path) -> dict[str, str]:
        return {**env, "XDG_DATA_HOME": str(home.parent.parent), "OPENCODE_DB": str(home)}

    def sources_of(self, home: Path, conversation_id: str) -> Iterator[UsageSource]:
        if home.is_file():
            read = partial(self._read, home, conversation_id)
            yield UsageSource(f"{home}#{conversation_id}", read)

    def _read(self, file: Path, id: str, since: int) -> Iterator[tuple[list[Recorded], int]]:
        """The place is the time of the last change. All is fetched at once, to hold no lock."""
        rows, address = [], f"{file.as_uri()}?mode=ro"
        # What is missed now is counted next time.
        with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as database:
            rows = database.execute(_MESSAGES, (id, since)).fetchall()
        for message_id, data, changed, begun in rows:
            found: list[Recorded] = []
            with suppress(*ANOTHER_SHAPE):
                message = parse_json(data.encode())
                # A fork has a copy of each earlier message, with a new id but its old time.
                if message["time"]["created"] >= begun:
                    found = self._parse(message_id, message)
            yield found, changed

    def _parse(self, id: str, message: Any) -> list[Recorded]:
        """A cost of nothing means that it knows no price, or that a plan pays."""
        used, cache = message["tokens"], message["tokens"]["cache"]
        output = used["output"] + used["reasoning"]
        tokens = Tokens(used["input"], output, cache["read"], cache["write"])
        at, cost = message["time"]["created"] / 1000, max(0.0, float(message.get("cost") or 0))
        return response(f"opencode:{id}", message["modelID"], at, tokens, cost)
