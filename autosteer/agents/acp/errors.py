"""What went wrong, with the next step."""

import re

from autosteer.agents.items import NoticeItem
from autosteer.agents.jsonrpc import RpcError
from autosteer.agents.refusals import next_step
from autosteer.system.json_text import json_or_text
from autosteer.system.model import new_id

SIGNED_OUT = -32000
CAUSE_CHARACTERS = 2_000

_CAUSES = {
    "rate_limit": re.compile(
        r"\b429\b|rate.?limit|usage.?limit|quota|too many requests|resource.?exhausted", re.I
    ),
    "authentication_failed": re.compile(
        r"\b401\b|unauthori[sz]ed|authenticat|(?:invalid|incorrect|missing).{0,12}api.?key"
        r"|api.?key.{0,20}(?:not valid|invalid|missing|expired)",
        re.I,
    ),
}
_STATUSES = {429: "rate_limit", 401: "authentication_failed", SIGNED_OUT: "authentication_failed"}
_EARLY_ENDS = {
    "max_tokens": ("ran out of tokens", "Continue, or start a new chat if this one is too long."),
    "max_turn_requests": ("reached its limit of steps, or noticed a loop", "Continue to go on."),
    "refusal": ("refused to go on", "Put it another way, or pick another model."),
}


def cause_of(error: RpcError) -> str:
    """Agents pass on an API's error as JSON in the message, or put it beside the message."""
    match json_or_text(error.message.encode()), error.data:
        case ({"error": {"message": str(cause)}}, _) | (_, {"details": str(cause)}):
            return cause[:CAUSE_CHARACTERS]
    return error.message.removeprefix("Internal error: ")[:CAUSE_CHARACTERS]


def code_of(error: RpcError) -> str:
    if isinstance(error.code, int) and error.code in _STATUSES:
        return _STATUSES[error.code]
    cause = cause_of(error)
    return next((code for code, words in _CAUSES.items() if words.search(cause)), "api_error")


def hint_for(error: RpcError, login_hint: str) -> str:
    hints = {
        "rate_limit": "Continue when the limit has reset.",
        "authentication_failed": login_hint,
    }
    return hints.get(code_of(error)) or next_step(error.code, error.message, error.data)


def early_end(name: str, stop_reason: str) -> NoticeItem | None:
    if stop_reason not in _EARLY_ENDS:
        return None
    what, hint = _EARLY_ENDS[stop_reason]
    return NoticeItem(
        id=new_id(), level="error", code=stop_reason, text=f"{name} {what}.", hint=hint
    )


def is_early_end(notice: NoticeItem) -> bool:
    return notice.code in _EARLY_ENDS


def warning(code: str, text: str, hint: str, id: str = "") -> NoticeItem:
    return NoticeItem(id=id or new_id(), level="warning", code=code, text=text, hint=hint)
