"""What went wrong in a turn, with the next step, and how much of a plan is used."""

from collections.abc import Iterator
from contextlib import suppress

from autosteer.agents.chat import Json
from autosteer.agents.codex.program import LOGIN_HINT
from autosteer.agents.items import NoticeItem
from autosteer.agents.refusals import next_step
from autosteer.agents.usage import PlanLimit
from autosteer.system.json_text import parse_json
from autosteer.system.model import new_id

_CODES = {
    "usageLimitExceeded": "rate_limit",
    "rateLimitExceeded": "rate_limit",
    "429": "rate_limit",
    "unauthorized": "authentication_failed",
    "401": "authentication_failed",
    "apiKeySpendLimitExceeded": "billing_error",
    "projectSpendLimitExceeded": "billing_error",
    "organizationSpendLimitExceeded": "billing_error",
    "contextWindowExceeded": "context_full",
    "modelNotFound": "model_not_found",
}
_HINTS = {
    "rate_limit": "Continue when the limit has reset.",
    "authentication_failed": LOGIN_HINT,
    "billing_error": "Check your spending limit with OpenAI, then continue.",
    "context_full": "Send /compact, then continue.",
    "model_not_found": "Pick another model, then continue.",
}
_WINDOWS = {300: "five_hour", 10_080: "seven_day"}


def failure(error: object) -> NoticeItem:
    code = _code_of(error)
    hint = _HINTS.get(code) or next_step(error)
    return NoticeItem(id=new_id(), level="error", code=code, text=_words_of(error), hint=hint)


def retrying(id: str, error: Json) -> NoticeItem:
    text = " ".join(filter(None, [error["message"], error.get("additionalDetails")]))
    hint = LOGIN_HINT if _code_of(error) == "authentication_failed" else "Codex retries by itself."
    return NoticeItem(id=id, level="warning", code="retry", text=text, hint=hint)


def warning(text: str, hint: str = "", id: str = "") -> NoticeItem:
    return NoticeItem(id=id or new_id(), level="warning", code="warning", text=text, hint=hint)


def limits_in(snapshot: Json) -> Iterator[PlanLimit]:
    """A limit with another id than `codex` is for some models only."""
    bucket = (snapshot.get("limitId") or "codex").removeprefix("codex").strip("_")
    model = bucket and (snapshot.get("normalModelSlug") or snapshot.get("limitName") or bucket)
    for place in ("primary", "secondary"):
        if window := snapshot.get(place):
            minutes, percent = window.get("windowDurationMins"), window["usedPercent"]
            name = _WINDOWS.get(minutes, f"{minutes}_minutes" if minutes else place)
            yield PlanLimit(
                id="_".join(filter(None, ["codex", name, bucket])),
                used=min(percent / 100, 1),
                resets_at=window.get("resetsAt"),
                reached=percent >= 100,
                model=model.lower(),
            )


def _code_of(error: object) -> str:
    cause = error.get("codexErrorInfo") if isinstance(error, dict) else None
    match [*cause.values()] if isinstance(cause, dict) else None:
        case [{"httpStatusCode": status}]:
            cause = status
    return _CODES.get(str(cause), "api_error")


def _words_of(error: object) -> str:
    match error:
        case {"message": str(message)} if message:
            with suppress(ValueError, LookupError, TypeError):  # It may be the API's whole body.
                return str(parse_json(message.encode())["error"]["message"])
            return message
    return "The turn failed."
