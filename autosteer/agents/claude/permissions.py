"""What Claude Code asks before a tool runs, and our answer. Chats and hooks word both alike."""

import json
from collections.abc import Iterable
from typing import Any

from autosteer.agents.claude.tools import category_of, summary_of
from autosteer.agents.requests import Answer, Grant, Question, Request

_ACCEPT_EDITS = {"type": "setMode", "mode": "acceptEdits", "destination": "session"}
_PLACES = {
    "session": "for this session",
    "localSettings": "in .claude/settings.local.json",
    "projectSettings": "in .claude/settings.json",
    "userSettings": "in ~/.claude/settings.json",
}


def request_for(
    id: str,
    tool: str,
    tool_input: dict[str, Any],
    suggestions: Iterable[dict[str, Any]] = (),
    reason: str = "",
) -> Request:
    # A request to edit is shown as its patch, which cannot be told for this tool.
    category = "other" if tool == "MultiEdit" else category_of(tool)
    asked = Request(
        id=id, kind="permission", text="", tool=tool, category=category, input=tool_input
    )
    fields: dict[str, object]
    if tool == "AskUserQuestion" and (questions := _questions(tool_input)):
        text = " ".join(each.question for each in questions)
        fields = {"kind": "question", "text": text, "questions": questions}
    elif tool == "ExitPlanMode":
        plan = str(tool_input.get("plan", ""))
        grants = _grants([_ACCEPT_EDITS])
        fields = {
            "kind": "plan",
            "text": "Go ahead with this plan?",
            "detail": plan,
            "grants": grants,
        }
    else:
        # An MCP tool's inputs mean what it likes, so none of them stands for the whole call.
        whole = f"{tool} {json.dumps(tool_input, ensure_ascii=False)[:2000]}"
        text = whole if tool.startswith("mcp__") else summary_of(tool_input) or whole
        detail = "" if reason in text else reason
        fields = {"text": text, "detail": detail, "grants": _grants(suggestions)}
    return asked.model_copy(update=fields)


def decision_for(request: Request, answer: Answer) -> dict[str, Any]:
    if answer.decision == "deny":
        return {"behavior": "deny", "message": answer.text or "The user denied this."}
    decision: dict[str, Any] = {"behavior": "allow", "updatedInput": request.input}
    if answer.decision == "answer":
        asked = (each.question for each in request.questions)
        answers = dict(zip(asked, answer.to(request.questions), strict=True))
        decision["updatedInput"] = request.input | {"answers": answers}
    if answer.grant is not None:
        decision["updatedPermissions"] = [request.grants[answer.grant].update]
    return decision


def rules_of(update: dict[str, Any]) -> list[str]:
    """As they are written in Claude's settings, such as `Bash(npm test *)`."""
    return [
        rule["toolName"] + (f"({rule['ruleContent']})" if rule.get("ruleContent") else "")
        for rule in update.get("rules", [])
    ]


def _questions(tool_input: dict[str, Any]) -> list[Question]:
    try:
        return [
            Question.model_validate(each | {"multiple": each.get("multiSelect", False)})
            for each in tool_input["questions"]
        ]
    except (AttributeError, KeyError, TypeError, ValueError):
        return []


def _grants(suggestions: Iterable[dict[str, Any]]) -> list[Grant]:
    """Each is offered by itself, and only if we can say exactly what it does."""
    return [
        Grant(label=label, update=each, lasts="chat" if _ends_with_it(each) else "always")
        for each in suggestions
        if (label := _label(each))
    ]


def _ends_with_it(update: dict[str, Any]) -> bool:
    """A mode does not, since Claude reports it and the next process is started in it."""
    return bool(update["destination"] == "session" and update["type"] != "setMode")


def _label(update: dict[str, Any]) -> str | None:
    try:
        place = _PLACES[update["destination"]]
        match update:
            case {"type": "addRules", "behavior": "allow"}:
                return f"Allow {', '.join(rules_of(update))} {place}"
            case {"type": "addDirectories", "directories": folders}:
                return f"Allow files in {', '.join(folders)} {place}"
            case {"type": "setMode", "mode": "acceptEdits"}:
                return f"Accept all edits {place}"
    except (KeyError, TypeError):
        pass
    return None
