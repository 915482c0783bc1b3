"""What an agent asks before a tool runs, and our answer."""

import json
from dataclasses import dataclass

from autosteer.agents.acp import tools
from autosteer.agents.acp.quirks import Quirks
from autosteer.agents.chat import Json
from autosteer.agents.jsonrpc import RpcId
from autosteer.agents.patches import ProposedChange, hunks_in
from autosteer.agents.requests import Answer, Question, Request
from autosteer.system.errors import Problem
from autosteer.system.model import new_id, revised

CANCELLED = {"outcome": {"outcome": "cancelled"}}
_FOLDER_INPUTS = ("workdir", "directory", "dir_path")


@dataclass(frozen=True)
class Asked:
    rpc_id: RpcId
    request: Request
    yes: str | None  # the ids of the options that allow and deny it once
    no: str | None

    def reply(self, answer: Answer) -> Json:
        if answer.decision == "deny":
            return _selected(self.no) if self.no is not None else CANCELLED
        grant = None if answer.grant is None else self.request.grants[answer.grant]
        if (option := grant.update["option"] if grant else self.yes) is None:
            hint = "Deny it, or choose an answer that holds from now on."
            raise Problem("The agent offers no way to allow this only once.", hint, "bad_input")
        if answer.decision != "answer":
            return _selected(option)
        texts = answer.to(self.request.questions)
        return _selected(option) | {"answers": {str(at): text for at, text in enumerate(texts)}}


def read_request(
    rpc_id: RpcId, asked: Json, known: Json, offered: list[Json], quirks: Quirks
) -> Asked:
    """`asked` is the request's tool call, and `known` what had been said of that before."""
    request = _request_for(asked, known)
    grants = [
        revised(grant, {"update": grant.update | {"option": str(option["optionId"])}})
        for option in offered
        if option["kind"] == "allow_always" and (grant := quirks.grant(request, option))
    ]
    yes, no = (
        [str(option["optionId"]) for option in offered if option["kind"] == kind]
        for kind in ("allow_once", "reject_once")
    )
    plain = quirks.plain_yes if quirks.plain_yes in yes else next(iter(yes), None)
    return Asked(rpc_id, revised(request, {"grants": grants}), plain, next(iter(no), None))


def _request_for(asked: Json, known: Json) -> Request:
    call = tools.merged(known, asked)
    given = tools.input_of(known) | tools.input_of(asked)
    call |= {"rawInput": given} if "rawInput" in call else {}
    name, category = tools.name_of(call), tools.category_of(call)
    fields: dict[str, object] = {"kind": "permission", "category": category, "input": given}
    match category, given:
        case "ask", {"questions": [_, *_] as listed}:
            questions = [_question(each) for each in listed]
            text = " ".join(each.question for each in questions)
            fields |= {"kind": "question", "text": text, "questions": questions}
        case "ask", _:
            plan = given.get("plan") or tools.output_of(call) or tools.title_of(call)
            fields |= {"kind": "plan", "text": "Go ahead with this plan?", "detail": plan}
        case "execute", {"command": str(command)}:
            fields |= {"text": command, "detail": _about_command(given)}
        case "edit", _ if len(paths := tools.paths_of(call)) == 1 and (
            change := _change(asked, call)
        ):
            # Whoever judges a request from its input must see the change too.
            lines = "\n".join(line for hunk in change.patch for line in hunk.lines)
            whole = given or {"path": paths[0], "diff": lines}
            fields |= {"text": paths[0], "change": change, "input": whole}
        case _:
            fields |= _whole_call(call, name)
    return Request.model_validate({"id": new_id(), "tool": name, **fields})


def _whole_call(call: Json, name: str) -> dict[str, object]:
    """No one input stands for it, and its title may be the model's own description."""
    given, category = tools.input_of(call), tools.category_of(call)
    whole = given | ({"diffs": diffs} if (diffs := tools.diffs_of(call)) else {})
    text = f"{name} {json.dumps(whole, ensure_ascii=False)}"
    is_plain = category in ("read", "search", "fetch")
    if is_plain or not whole:
        text = tools.summary_of(call) or name
    return {
        "text": text,
        "category": category if is_plain else "other",
        "input": whole,
        "detail": tools.output_of(call),
        "partial": "rawInput" not in call and not whole,
    }


def _about_command(given: Json) -> str:
    folders = [f"[in {given[name]}]" for name in _FOLDER_INPUTS if given.get(name)]
    return " ".join([*folders, str(given.get("description") or "")]).strip()


def _change(asked: Json, call: Json) -> ProposedChange | None:
    """The texts that came before the request may be only fragments of the file."""
    diff = tools.input_of(call).get("diff")
    if isinstance(diff, str) and not tools.diffs_of(asked) and (patch := hunks_in(diff)):
        creates = patch[0].old_start == 0 or "\n--- a/dev/null" in diff
        return ProposedChange(creates=creates, patch=patch)
    if diffs := tools.diffs_of(call):
        return ProposedChange(creates=not diffs[0].get("oldText"), patch=tools.patch_of(call))
    return None


def _question(said: Json) -> Question:
    return Question.model_validate(said | {"multiple": bool(said.get("multiSelect"))})


def _selected(option: str) -> Json:
    return {"outcome": {"outcome": "selected", "optionId": option}}
