"""What went wrong in a turn, with the next step."""

from autosteer.agents.claude.program import LOGIN_HINT
from autosteer.agents.claude.protocol import Result, Retry
from autosteer.agents.items import NoticeItem
from autosteer.agents.refusals import next_step

_HINTS = {
    "authentication_failed": LOGIN_HINT,
    "oauth_org_not_allowed": LOGIN_HINT,
    "billing_error": "Check your plan or credit with Anthropic, then continue.",
    "rate_limit": "Continue when the limit has reset.",
    "invalid_request": "If the conversation is too long, send /compact.",
    "model_not_found": "Pick another model, then continue.",
    "max_output_tokens": "Continue, or ask for less at a time.",
}


def api_error(id: str, code: str, text: str) -> NoticeItem:
    if code == "authentication_failed":
        text = text.replace(" · Please run /login", ".")  # A chat has no /login.
    hint = _HINTS.get(code) or next_step(text)
    return NoticeItem(id=id, level="error", code=code, text=text, hint=hint)


def retrying(id: str, retry: Retry) -> NoticeItem:
    cause = f"answered {retry.error_status}" if retry.error_status else "could not be reached"
    return NoticeItem(
        id=id,
        level="warning",
        code="retry",
        text=f"The API {cause}. Retry {retry.attempt} of {retry.max_retries}.",
        hint=LOGIN_HINT if retry.error == "authentication_failed" else "Claude retries by itself.",
    )


def failed_turn(id: str, result: Result) -> NoticeItem:
    if result.subtype == "error_max_turns":
        text, hint = "Claude reached this chat's limit of turns.", "Continue, or raise the limit."
    else:
        text = " ".join(result.errors) or result.result or "The turn failed."
        hint = next_step(text)
    return NoticeItem(id=id, level="error", code=result.subtype, text=text, hint=hint)
