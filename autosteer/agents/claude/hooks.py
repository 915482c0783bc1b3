"""The hooks that one run of Claude's terminal gets. They are added to the user's own."""

from typing import Any

from autosteer.agents.claude.changes import CHANGE_EVENTS, HELD_SECONDS

# Only events that every version knows: an unknown one opens a dialog at start.
EVENTS = ("UserPromptSubmit", "PermissionRequest", "Stop")


def with_hooks(settings: dict[str, Any], url: str, token: str) -> dict[str, Any]:
    hooks = dict(settings.get("hooks") or {})
    for event in (*EVENTS, *CHANGE_EVENTS):
        ours = {"type": "http", "url": url, "headers": {"Authorization": f"Bearer {token}"}}
        entry = {"matcher": CHANGE_EVENTS[event]} if event in CHANGE_EVENTS else {}
        held = [ours | {"timeout": HELD_SECONDS}]
        hooks[event] = [*hooks.get(event, []), {**entry, "hooks": held}]
    return settings | {"hooks": hooks}


def permission_reply(decision: dict[str, Any]) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}}
