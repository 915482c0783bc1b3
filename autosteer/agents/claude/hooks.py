"""The hooks that one run of Claude's terminal gets. They are added to the user's own."""

from typing import Any

# Only events that every version knows: an unknown one opens a dialog at start.
EVENTS = ("UserPromptSubmit", "PermissionRequest", "Stop")
# A permission is held until a person answers, which may be after the weekend.
HELD_SECONDS = 7 * 86_400


def with_hooks(settings: dict[str, Any], url: str, token: str) -> dict[str, Any]:
    hooks = dict(settings.get("hooks") or {})
    for event in EVENTS:
        ours = {"type": "http", "url": url, "headers": {"Authorization": f"Bearer {token}"}}
        timeout = HELD_SECONDS if event == "PermissionRequest" else 30
        hooks[event] = [*hooks.get(event, []), {"hooks": [ours | {"timeout": timeout}]}]
    return settings | {"hooks": hooks}


def permission_reply(decision: dict[str, Any]) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}}
