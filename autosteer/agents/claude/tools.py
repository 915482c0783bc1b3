"""What Claude Code's tool calls and results say, in a form that can be shown."""

import re
from collections.abc import Mapping
from typing import Any

from autosteer.agents.patches import PatchHunk
from autosteer.agents.requests import ToolCategory

_TOOLS: dict[ToolCategory, str] = {
    "read": "Read",
    "edit": "Edit MultiEdit Write",
    "execute": "Bash",
    "search": "Glob Grep",
    "fetch": "WebFetch WebSearch",
    "delegate": "Agent Task",
    "ask": "AskUserQuestion ExitPlanMode",
    "todo": "TodoWrite TaskCreate TaskUpdate TaskList TaskGet",
}
CATEGORIES = {name: category for category, names in _TOOLS.items() for name in names.split()}

_TELLING_INPUTS = (
    "command file_path notebook_path pattern url query skill subject description prompt path"
)
# Claude Code indents a subagent's report, between a warning and a receipt that are for the model.
_FRAMED_REPORT = re.compile(r"^\[Subagent hand-back\].*\n((?:(?:  .*)?\n)*(?:  .*)?)", re.M)


def category_of(tool: str) -> ToolCategory:
    return CATEGORIES.get(tool, "other")


def summary_of(tool_input: Mapping[str, Any]) -> str:
    values = (tool_input.get(name) for name in _TELLING_INPUTS.split())
    return next((value for value in values if isinstance(value, str) and value), "")


def text_of(content: Any) -> str:
    """A tool's result is text, or blocks of which only some are."""
    if isinstance(content, list):
        return "\n".join(map(text_of, content))
    if isinstance(content, dict):
        return str(content.get("text", f"[{content.get('tool_name') or content.get('type')}]"))
    return "" if content is None else str(content)


def is_failure(content: Any) -> bool:
    """Whether this is the error of a tool that runs on the API's side."""
    return isinstance(content, dict) and str(content.get("type")).endswith("_tool_result_error")


def report_in(result: str) -> str:
    framed = _FRAMED_REPORT.search(result)
    return re.sub(r"(?m)^  ", "", framed[1]).strip() if framed else result


def patch_of(result: Any) -> list[PatchHunk]:
    try:
        if result.get("type") == "create":
            lines = [f"+{line}" for line in result["content"].removesuffix("\n").split("\n")]
            return [PatchHunk(old_start=0, new_start=1, lines=lines)]
        return [
            PatchHunk(old_start=hunk["oldStart"], new_start=hunk["newStart"], lines=hunk["lines"])
            for hunk in result["structuredPatch"]
        ]
    except (AttributeError, KeyError, TypeError, ValueError):  # Most results are no patch.
        return []


def patch_asked_for(tool_input: Mapping[str, Any]) -> list[PatchHunk]:
    """For an edit whose result has no patch, as a subagent's may not."""
    new = tool_input.get("new_string", tool_input.get("content"))
    lines = [
        marker + line
        for marker, text in (("-", tool_input.get("old_string")), ("+", new))
        if isinstance(text, str) and text
        for line in text.removesuffix("\n").split("\n")
    ]
    return [PatchHunk(old_start=1, new_start=1, lines=lines)] if lines else []
