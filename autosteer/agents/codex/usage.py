"""What Codex has used, from its rollouts. Their running totals repeat, so only records count."""

import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from autosteer.agents.codex.notices import limits_in
from autosteer.agents.usage import Recorded, UsageSource
from autosteer.agents.usage_files import folder_of, in_lines, response, time_of, with_cache
from autosteer.system.json_text import ANOTHER_SHAPE, lines_of, parse_json

FRESH_SECONDS = 120  # An older report of a limit may have been overtaken by another session's.


def home_of(env: Mapping[str, str]) -> Path:
    return folder_of(env, "CODEX_HOME", ".codex")


def with_home(env: Mapping[str, str], home: Path) -> dict[str, str]:
    return {**env, "CODEX_HOME": str(home)}


def sources_of(home: Path, conversation_id: str) -> Iterator[UsageSource]:
    """A review, a subagent and a revert each open a later file, which names the conversation."""
    files = sorted(home.glob("sessions/*/*/*/rollout-*.jsonl"))
    first = next((at for at, file in enumerate(files) if conversation_id in file.name), len(files))
    for file in files[first:]:
        with suppress(OSError, StopIteration, *ANOTHER_SHAPE):
            if conversation_id in file.name or conversation_id in _owners_of(file):
                yield in_lines(file, (b'"token_usage_record"', b'"token_count"'), _parse)


@lru_cache(10_000)
def _owners_of(file: Path) -> tuple[object, ...]:
    about = parse_json(next(lines_of(file))[0])["payload"]
    return about.get("session_id"), about.get("parent_thread_id")


def _parse(entry: Any) -> list[Recorded]:
    said, at = entry["payload"], time_of(entry["timestamp"])
    if entry["type"] == "token_usage_record":
        used = said["usage"]
        cache = used.get("cached_input_tokens"), used.get("cache_write_input_tokens")
        tokens = with_cache(used["input_tokens"], used["output_tokens"], *cache)
        # Some providers give every response the same id.
        id = f"codex:{said['turn_id']}:{said.get('response_id')}:{entry['timestamp']}"
        return response(id, said.get("model"), at, tokens)
    if said["type"] == "token_count" and at > time.time() - FRESH_SECONDS:
        return [*limits_in(_as_in_a_chat(said["rate_limits"]))]
    return []


def _as_in_a_chat(limits: Any) -> dict[str, Any]:
    windows = {
        place: {
            "usedPercent": window["used_percent"],
            "windowDurationMins": window.get("window_minutes"),
            "resetsAt": window.get("resets_at"),
        }
        for place in ("primary", "secondary")
        if (window := limits.get(place))
    }
    return {"limitId": limits.get("limit_id"), "limitName": limits.get("limit_name"), **windows}
