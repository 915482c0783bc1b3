"""What one session is waiting for, and the checks that an answer must pass."""

from collections.abc import Callable

from autosteer.agents.requests import Answer, Grant, Request
from autosteer.system.errors import Problem

Deliver = Callable[[Answer], None]
"""Hands an answer to the agent, or raises a Problem to keep the request open."""


class OpenRequests:
    """For the session's messages only. The session publishes each change."""

    def __init__(self, session_id: str) -> None:
        self._session_id = session_id
        self._open: dict[str, tuple[Request, Deliver]] = {}

    def __contains__(self, request_id: str) -> bool:
        return request_id in self._open

    def __len__(self) -> int:
        return len(self._open)

    def all(self) -> list[Request]:
        """Return the open requests, the oldest first."""
        return [request for request, _ in self._open.values()]

    def being_judged(self) -> list[str]:
        return [request.id for request in self.all() if request.judging]

    def add(self, request: Request, deliver: Deliver) -> None:
        self._open[request.id] = (request, deliver)

    def discard(self, request_id: str) -> None:
        self._open.pop(request_id, None)

    def clear(self) -> None:
        self._open.clear()

    def leave_to_person(self, request_id: str, verdict: str) -> None:
        request, deliver = self._open[request_id]
        self.add(request.model_copy(update={"judging": False, "verdict": verdict}), deliver)

    def answer(self, request_id: str | None, answer: Answer) -> Grant | None:
        """Answer the request with this id, or without one the oldest. Return what that grants."""
        key = request_id or next(iter(self._open), "")
        if key not in self._open:
            cause = "That request was already answered or withdrawn."
            raise Problem(
                cause if request_id else "The session is not waiting for an answer.",
                f"`autosteer session show {self._session_id}` shows what it needs now.",
                "stale_request",
            )
        request, deliver = self._open[key]
        if answer.decision == "answer" and request.kind != "question":
            raise Problem("This request is not a question.", "Allow it or deny it.", "bad_input")
        if answer.decision == "allow" and request.kind == "question":
            raise Problem("This request is a question.", "Answer it or deny it.", "bad_input")
        if answer.grant is not None and answer.grant >= len(request.grants):
            raise Problem("This request offers no such rule.", "Allow it once.", "bad_input")
        deliver(answer)
        self.discard(key)
        is_granted = answer.decision != "deny"
        return request.grants[answer.grant] if is_granted and answer.grant is not None else None
