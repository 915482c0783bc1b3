"""The hooks by which a running Claude Code tells us that its own files may have changed."""

from typing import Any

_WRITING_TOOLS = "Bash|Edit|Write|NotebookEdit|mcp__.*"

# With their matchers. Claude waits for `ConfigChange` before it takes up changed settings or
# skills. Blocking the change there would not hold: its next reload reads every file again.
CHANGE_EVENTS = {
    "ConfigChange": "",
    "PreToolUse": "Edit|Write",
    "PostToolUse": _WRITING_TOOLS,
    "PostToolUseFailure": _WRITING_TOOLS,
}
# A hook may wait for a person, who may answer after the weekend.
HELD_SECONDS = 7 * 86_400


def change_callbacks() -> dict[str, Any]:
    """For a chat's `initialize`. Each comes back as a `hook_callback` request."""
    return {
        event: [{"matcher": matcher, "hookCallbackIds": [event], "timeout": HELD_SECONDS}]
        for event, matcher in CHANGE_EVENTS.items()
    }
