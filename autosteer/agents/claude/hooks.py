"""The hooks that one run of Claude's terminal gets. They are added to the user's own."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from autosteer.agents.adapter import HookCall
from autosteer.agents.arguments import take_flag
from autosteer.agents.claude.changes import CHANGE_EVENTS, HELD_SECONDS
from autosteer.agents.claude.permissions import decision_for, request_for
from autosteer.agents.requests import Answer, Request
from autosteer.config.files import read_object, write_object
from autosteer.system.errors import Problem
from autosteer.system.model import new_id

# Only events that every version knows: an unknown one opens a dialog at start.
EVENTS = ("UserPromptSubmit", "PermissionRequest", "Stop")
ENV_FILE_VARIABLE = "CLAUDE_ENV_FILE"


def install(args: list[str], folder: Path, file: Path, url: str, token: str) -> list[str]:
    """A second `--settings` would replace the user's, so theirs go into our file."""
    args, own = take_flag(args, "--settings")
    try:
        if own and not own.lstrip().startswith("{"):
            (folder / own).stat()
            settings = read_object(folder / own)
        else:
            settings = json.loads(own or "{}")
        settings = _with_hooks(settings, url, token)
    except (ValueError, TypeError, OSError) as error:
        message = f"The preset's `--settings` cannot be read: {error}."
        raise Problem(message, "Correct the preset in Settings.") from None
    write_object(file, settings)
    return [*args, "--settings", str(file)]


def _with_hooks(settings: dict[str, Any], url: str, token: str) -> dict[str, Any]:
    hooks = dict(settings.get("hooks") or {})
    for event in (*EVENTS, *CHANGE_EVENTS):
        ours = {"type": "http", "url": url, "headers": {"Authorization": f"Bearer {token}"}}
        entry = {"matcher": CHANGE_EVENTS[event]} if event in CHANGE_EVENTS else {}
        held = [ours | {"timeout": HELD_SECONDS}]
        hooks[event] = [*hooks.get(event, []), {**entry, "hooks": held}]
    return settings | {"hooks": hooks}


def read(call: dict[str, Any]) -> HookCall:
    event = str(call.get("hook_event_name"))
    if event in CHANGE_EVENTS:
        return HookCall(files_may_change=True)
    heard = HookCall(
        from_subagent=bool(call.get("agent_id")),
        conversation_id=str(call["session_id"]) if "session_id" in call else None,
        mode=call.get("permission_mode"),
    )
    if event == "UserPromptSubmit":
        return replace(heard, prompt=str(call.get("prompt", "")))
    if event == "Stop":
        return replace(heard, last_reply=str(call.get("last_assistant_message") or ""))
    if event == "PermissionRequest":
        with suppress(KeyError, TypeError, ValueError):  # Claude then asks by itself.
            given, offered = call.get("tool_input") or {}, call.get("permission_suggestions") or []
            return replace(heard, request=request_for(new_id(), call["tool_name"], given, offered))
    return heard


def reply(request: Request, answer: Answer) -> dict[str, Any]:
    decision = decision_for(request, answer)
    return {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}}
