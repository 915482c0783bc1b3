"""Codex's tool calls, in a form that can be shown."""

import json
import re
import shlex
from contextlib import suppress
from typing import Any

from autosteer.agents.chat import Json
from autosteer.agents.items import ToolItem
from autosteer.agents.patches import PatchHunk, count_lines, hunks_in
from autosteer.agents.requests import ToolCategory

# The model can name a shell. One from any other place is part of what a person must see.
_SHELL = re.compile(r"(/usr|/usr/local|/opt/homebrew)?/bin/(ba|z|da)?sh")
_STATES = {"inProgress": "running", "completed": "done", "interrupted": "interrupted"}
_CHANGES = {"add": "Write", "delete": "Delete"}


def command_in(line: str) -> str:
    """Return a command without the shell that Codex wraps it in."""
    with suppress(ValueError):
        match shlex.split(line):
            case [shell, "-lc" | "-c", command] if _SHELL.fullmatch(shell):
                return command
    return line


def patch_of(change: Json) -> list[PatchHunk]:
    """The `diff` of a file that is added or deleted is its text."""
    text, kind = change["diff"], change["kind"]["type"]
    if kind == "update":
        return hunks_in(text)
    lines = text.removesuffix("\n").split("\n") if text else []
    if kind == "delete":
        return [PatchHunk(old_start=1, new_start=0, lines=[f"-{line}" for line in lines])]
    return [PatchHunk(old_start=0, new_start=1, lines=[f"+{line}" for line in lines])]


def verb_of(change: Json) -> str:
    kind = change["kind"]
    return "Move" if kind.get("move_path") else _CHANGES.get(kind["type"], "Edit")


def paths_of(change: Json) -> str:
    return " → ".join(filter(None, [change["path"], change["kind"].get("move_path")]))


def tools_in(item: Json, *, is_over: bool) -> list[ToolItem] | None:
    """None for an item that is no tool call that we know. Each changed file is one of its own."""
    said = item.get("status") or ("completed" if is_over else "inProgress")
    status = "running" if not is_over else _STATES.get(said, "failed")

    def tool(name: str, category: ToolCategory, summary: str, **more: Any) -> ToolItem:
        fields = {"id": item["id"], "status": status, **more}
        return ToolItem(name=name, category=category, summary=summary, **fields)

    match item["type"]:
        case "commandExecution":
            command, output = command_in(item["command"]), item.get("aggregatedOutput") or ""
            given = {"command": command, "cwd": item["cwd"]}
            return [tool("Shell", "execute", command, input=given, text=output or _ending(item))]
        case "fileChange":
            return [
                tool(verb_of(change), "edit", paths_of(change), **_edit(item, at, change))
                for at, change in enumerate(item["changes"])
            ]
        case "mcpToolCall":
            name, given = f"{item['server']}.{item['tool']}", item["arguments"]
            given = given if isinstance(given, dict) else {}
            return [tool(name, "other", "", input=given, text=_mcp_result(item))]
        case "webSearch":
            url = (item.get("action") or {}).get("url")
            return [tool("Fetch" if url else "Web search", "fetch", url or item["query"])]
        case "imageView":
            return [tool("View image", "read", item["path"])]
        case "imageGeneration":
            return [tool("Make image", "other", item.get("savedPath") or "")]
        case "sleep":
            return [tool("Sleep", "other", f"{item['durationMs'] / 1000:g} s")]
        case "collabAgentToolCall" if item["tool"] == "spawnAgent":
            prompt = item.get("prompt") or ""
            return [tool("Subagent", "delegate", prompt[:200], input={"prompt": prompt})]
        case "collabAgentToolCall":
            reports = (state.get("message") for state in item["agentsStates"].values())
            text = "\n\n".join(filter(None, reports))
            return [tool(f"Subagent: {item['tool']}", "other", item.get("prompt") or "", text=text)]
    return None


def _ending(item: Json) -> str:
    if item["status"] == "declined":
        return "It was not allowed."
    return f"Exit status {item['exitCode']}" if item.get("exitCode") else ""


def _edit(item: Json, at: int, change: Json) -> Json:
    patch = patch_of(change)
    return {
        "id": f"{item['id']}-{at}",
        "input": {"path": change["path"]},
        "text": _ending(item),
        "patch": patch,
        "added": count_lines(patch, "+"),
        "deleted": count_lines(patch, "-"),
    }


def _mcp_result(item: Json) -> str:
    if error := item.get("error"):
        return str(error["message"])
    result = item.get("result") or {}
    blocks = [str(each.get("text", f"[{each.get('type')}]")) for each in result.get("content", [])]
    data = result.get("structuredContent")
    return "\n".join(blocks) or (json.dumps(data, ensure_ascii=False) if data else "")
