"""What Codex asks, and how it wants each answer."""

import json
import shlex
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from autosteer.agents.chat import Json
from autosteer.agents.codex.tools import command_in, patch_of, paths_of, verb_of
from autosteer.agents.patches import ProposedChange, hunks_between, text_on_disk
from autosteer.agents.requests import Answer, Grant, Option, Question, Request
from autosteer.system.errors import Problem
from autosteer.system.model import new_id

FOR_THIS_RUN = "until this chat's Codex restarts"


@dataclass(frozen=True)
class Asked:
    request: Request
    reply: Callable[[Answer], Json]  # It raises a Problem for an answer that does not fit.


def command_approval(params: Json, folder: str, home: str) -> Asked:
    command, cwd = command_in(params.get("command") or ""), params.get("cwd")
    more, network = params.get("additionalPermissions"), params.get("networkApprovalContext")
    given = {"command": command, "cwd": cwd, "permissions": more, "network": network}
    notes = [
        params.get("reason"),
        cwd and cwd != folder and f"It runs in {cwd}.",
        more and f"It also gets: {_as_text(more)}",
    ]
    fields: Json = {"tool": "Shell", "category": "execute", "text": command}
    if network:
        fields = {"tool": "network access", "text": f"{network['protocol']} to {network['host']}"}
    elif params.get("kind") == "writeStdin":
        fields = {"tool": "input to a running command", "text": command}
    elif params.get("kind", "command") == "command":
        fields["grants"] = _command_grants(params.get("proposedExecpolicyAmendment"), home)
    if not fields["text"]:
        raise ValueError  # Nobody can allow what cannot be shown.
    given = {name: value for name, value in given.items() if value}
    return _decision(_permission(notes, input=given, **fields))


def _command_grants(prefix: list[str] | None, home: str) -> list[Grant]:
    exact = f"Allow this exact command {FOR_THIS_RUN}"
    grants = [Grant(label=exact, update={"decision": "acceptForSession"})]
    if prefix:
        label = (
            f"Allow commands that start with `{shlex.join(prefix)}`, with no sandbox "
            f"and in every project. Saved in {home}/rules/default.rules"
        )
        rule = {"acceptWithExecpolicyAmendment": {"execpolicy_amendment": prefix}}
        grants.append(Grant(label=label, update={"decision": rule}, lasts="always"))
    return grants


def file_approval(params: Json, changes: list[Json], contained: bool) -> Asked:
    notes, first = [params.get("reason")], changes[0]
    effects = [_effect_of(each, contained) for each in changes]
    if len(changes) == 1 and verb_of(first) != "Move" and not effects[0][1]:
        fields: Json = {"tool": verb_of(first), "category": "edit", "change": effects[0][0]}
    else:  # A request to edit is shown as the patch of one file.
        fields = {"tool": "these changes"}
        for each, (change, caution) in zip(changes, effects, strict=True):
            lines = (line for hunk in change.patch for line in hunk.lines)
            notes.append("\n".join([f"{verb_of(each)} {paths_of(each)}{caution}", *lines]))
    files = "this file" if "change" in fields else "these files"
    label = f"Allow all changes to {files} {FOR_THIS_RUN}"
    grant = Grant(label=label, update={"decision": "acceptForSession"})
    grants = [] if params.get("grantRoot") else [grant]  # With that, it might cover more.
    text = "\n".join(map(paths_of, changes))
    return _decision(
        _permission(notes, text=text, input={"changes": changes}, grants=grants, **fields)
    )


def _effect_of(change: Json, contained: bool) -> tuple[ProposedChange, str]:
    """Return its patch, and what that cannot show. Codex calls a file new that it overwrites."""
    adds, moved_to = change["kind"]["type"] == "add", change["kind"].get("move_path")
    said = ProposedChange(creates=adds, patch=patch_of(change))
    if not (adds or moved_to):
        return said, ""
    if contained:  # Its paths mean other files there.
        return said, ", replacing any file that is there"
    with suppress(OSError, ValueError):
        before = text_on_disk(Path(moved_to or change["path"]))
        if before is None:
            return said, ""
        if adds:
            return ProposedChange(creates=False, patch=hunks_between(before, change["diff"])), ""
    return said, ", replacing the file that is there"


def permissions_approval(params: Json) -> Asked:
    wanted = {name: value for name, value in params["permissions"].items() if value}
    grant = Grant(label=f"Allow this access {FOR_THIS_RUN}", update={"scope": "session"})
    request = _permission(
        [params.get("reason")],
        tool="more access for this turn",
        text=_as_text(wanted),
        input={"permissions": wanted},
        grants=[grant],
    )
    allowed = {"permissions": wanted, "scope": "turn"}
    return _choice(request, allowed, {"permissions": {}})


def questions(params: Json) -> Asked:
    asked = {
        str(each["id"]): Question(
            question=each["question"], header=each["header"], options=each.get("options") or []
        )
        for each in params["questions"]
    }
    is_secret = any(each.get("isSecret") for each in params["questions"])
    detail = "Your answer is kept in this chat's record." if is_secret else ""

    def reply(answer: Answer) -> Json:
        said = {} if answer.decision == "deny" else _answers(asked, answer)
        return {"answers": {id: {"answers": [text]} for id, text in said.items()}}

    return Asked(_question(asked, detail), reply)


def elicitation(params: Json) -> Asked | None:
    """None for a kind that only another client can show."""
    server, declined = params["serverName"], {"action": "decline"}
    match params:
        case {"mode": "url", "url": str(url), "message": message}:
            notes = [message, "Open the address yourself, then allow it."]
            request = _permission(notes, tool=server, text=url, needs_person=True)
            return _choice(request, {"action": "accept"}, declined)
        case {"mode": "form", "requestedSchema": {"properties": fields}} if fields:
            return _form(params, fields)
        case {"mode": "form", "_meta": {"codex_approval_kind": "mcp_tool_call"} as about}:
            request = _mcp_call(server, params["message"], about)
        case {"mode": "form", "message": message}:
            request = _permission([], tool=server, text=message, needs_person=True)
        case _:
            return None
    return _choice(request, {"action": "accept", "content": {}}, declined)


def _mcp_call(server: str, message: str, about: Json) -> Request:
    tool = ".".join(filter(None, [server, about.get("tool_name")]))
    given, offered = about.get("tool_params") or {}, about.get("persist") or []
    places = {"session": FOR_THIS_RUN, "always": "from now on. Saved in Codex's config.toml"}
    grants = [
        Grant(
            label=f"Allow every call of this tool {place}",
            update={"_meta": {"persist": how}},
            lasts="run" if how == "session" else "always",
        )
        for how, place in places.items()
        if how in offered
    ]
    text = f"{tool} {_as_text(given)}"
    # An older Codex names the tool only in its message, which auto-approval does not read.
    fields = {"input": given, "grants": grants, "needs_person": tool == server}
    return _permission([message], tool=tool, text=text, **fields)


def _form(params: Json, fields: Json) -> Asked:
    asked = {name: _field_question(name, field) for name, field in fields.items()}

    def reply(answer: Answer) -> Json:
        if answer.decision == "deny":
            return {"action": "decline"}
        said = _answers(asked, answer)
        content = {name: _field_value(fields[name], text) for name, text in said.items()}
        return {"action": "accept", "content": content}

    detail = f"The MCP server {params['serverName']} asks: {params['message']}"
    return Asked(_question(asked, detail), reply)


def _field_question(name: str, field: Json) -> Question:
    title = field.get("title") or name
    return Question(
        question=": ".join(filter(None, [title, field.get("description")])),
        multiple=field["type"] == "array",
        options=[Option(label=label) for label in _field_choices(field)],
    )


def _field_choices(field: Json) -> Json:
    """Return the values that it can have, by their labels."""
    if field["type"] == "boolean":
        return {"Yes": True, "No": False}
    listed = field.get("items") or field
    titled = listed.get("oneOf") or listed.get("anyOf") or []
    plain = {value: value for value in listed.get("enum") or []}
    return {each["title"]: each["const"] for each in titled} or plain


def _field_value(field: Json, text: str) -> object:
    choices = _field_choices(field)
    try:
        if field["type"] == "array":
            return [choices[each] for each in ([text] if text in choices else text.split(", "))]
        if choices:
            return choices[text]
        return {"integer": int, "number": float}.get(field["type"], str)(text)
    except (KeyError, ValueError):
        hint = f"Choose from: {', '.join(choices)}." if choices else "Type a number."
        raise Problem(f"'{text}' does not fit that question.", hint, "bad_input") from None


def _answers(asked: Mapping[str, Question], answer: Answer) -> dict[str, str]:
    return dict(zip(asked, answer.to([*asked.values()]), strict=True))


def _question(asked: Mapping[str, Question], detail: str) -> Request:
    text = " ".join(each.question for each in asked.values())
    return Request(
        id=new_id(),
        kind="question",
        category="ask",
        text=text,
        detail=detail,
        questions=[*asked.values()],
    )


def _permission(notes: list[str | None], **fields: object) -> Request:
    detail = "\n\n".join(filter(None, notes))
    return Request.model_validate({"id": new_id(), "kind": "permission", "detail": detail} | fields)


def _decision(request: Request) -> Asked:
    return _choice(request, {"decision": "accept"}, {"decision": "decline"})


def _choice(request: Request, allowed: Json, denied: Json) -> Asked:
    def reply(answer: Answer) -> Json:
        if answer.decision == "deny":
            return denied
        return allowed if answer.grant is None else allowed | request.grants[answer.grant].update

    return Asked(request, reply)


def _as_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
