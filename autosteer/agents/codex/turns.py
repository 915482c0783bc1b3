"""The turns of a thread: what starts, steers and stops them, and when the chat is at rest."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from autosteer.agents import chat
from autosteer.agents.chat import Event, Json
from autosteer.agents.codex import notices
from autosteer.agents.codex.items import ASIDE, end_of
from autosteer.agents.codex.prompts import text_part
from autosteer.agents.codex.requests import Asked
from autosteer.agents.codex.settings import Settings
from autosteer.agents.items import TextItem
from autosteer.agents.jsonrpc import JsonRpcChat, RpcError, RpcId, nothing, result
from autosteer.agents.requests import Answer, Request
from autosteer.system.json_text import ANOTHER_SHAPE
from autosteer.system.model import new_id, revised

GO_AHEAD = "Implement the plan."
_WITHOUT_STEERING = {"review/start": "Reviewing", "thread/compact/start": "Compacting"}


@dataclass(frozen=True)
class OpenRequest:
    id: RpcId
    thread_id: str
    turn_id: str | None
    asked: Asked


class Turns:
    """The chat is at work while any turn runs, a subagent's too, or anything waits for a person."""

    def __init__(self, rpc: JsonRpcChat, settings: Settings) -> None:
        self._rpc = rpc
        self._settings = settings
        self.thread_id = ""
        self.is_stopping = False
        self.plan: TextItem | None = None  # that the running turn has made
        self._running: dict[str, str] = {}  # the turn of each thread that has one
        self._sent: dict[str, str | None] = {}  # prompts not yet taken, and the turn each went to
        self._last_ended: object = None
        self._command = ""  # the method that has made a turn that cannot be steered
        self._requests: dict[str, OpenRequest] = {}
        self._open_plan = ""  # the id of its request

    @property
    def is_at_work(self) -> bool:
        return bool(self._running or self._sent or self._requests or self._open_plan)

    # Prompts.

    def takes(self, *, later: bool, steers: bool) -> bool:
        if later or not steers:
            waits_for_a_plan = self._open_plan and not (later or self._running or self._sent)
            return not self.is_at_work or bool(waits_for_a_plan)
        is_starting = self._sent and self.thread_id not in self._running
        return not (self.is_stopping or self._command or is_starting)

    def say(self, prompt_id: str, parts: list[Json]) -> Iterator[Event]:
        """This steers a turn that is under way, and unlike `turn/steer` cannot come too late."""
        message = {"input": parts, "clientUserMessageId": prompt_id}
        yield from self._send(prompt_id, "turn/start", message | self._settings.for_turn())

    def run(self, prompt_id: str, method: str, params: Json) -> Iterator[Event]:
        """Start a review or a compaction, which take their model from the thread."""
        self._command = method
        chosen = {"threadId": self.thread_id, **self._settings.for_turn()}
        yield self._rpc.ask("thread/settings/update", chosen, nothing, nothing)
        yield from self._send(prompt_id, method, params)

    def _send(self, id: str, method: str, params: Json) -> Iterator[Event]:
        yield from self._withdraw_plan()
        self._sent[id] = None
        then, otherwise = partial(self._accepted, id), partial(self._refused, id)
        yield self._rpc.ask(method, {"threadId": self.thread_id, **params}, then, otherwise)

    def _accepted(self, id: str, said: Json) -> Iterator[Event]:
        if id in self._sent and "turn" in said:
            self._sent[id] = said["turn"]["id"]
            if self._sent[id] == self._last_ended:
                yield from self._give_back(id)
                yield from self._rest_if_done()

    def _refused(self, id: str, error: RpcError) -> Iterator[Event]:
        if id in self._sent:
            self._command = ""
            cause = self._rpc.secrets.hidden_in(error.message)[:2000]
            yield notices.failure({"message": f"Codex did not take the message: {cause}"})
            yield from self._give_back(id)
            yield from self._rest_if_done()

    def _give_back(self, id: str) -> Iterator[Event]:
        del self._sent[id]
        yield chat.PromptOver(id, taken=False)

    def taken(self, id: object) -> Iterator[Event]:
        if isinstance(id, str) and id in self._sent:
            del self._sent[id]
            yield chat.PromptTaken(id)

    # Turns.

    def started(self, thread_id: str, turn_id: str) -> Iterator[Event]:
        self._running[thread_id] = turn_id
        yield chat.Working()
        if thread_id == self.thread_id and self._command:
            yield from self._take_command()
            yield chat.Activity(_WITHOUT_STEERING[self._command])
        if self.is_stopping:  # Until now there was no turn to stop.
            yield self._interrupt(thread_id)

    def _take_command(self) -> Iterator[Event]:
        """A command does not come back as a message."""
        for id in [*self._sent] if self._command else []:
            yield from self.taken(id)

    def ended(self, thread_id: str, turn: Json) -> Iterator[Event]:
        self._running.pop(thread_id, None)
        for id, request in list(self._requests.items()):
            if request.thread_id == thread_id and request.turn_id:
                yield from self._withdraw(id)
        if thread_id == self.thread_id:
            yield from self._own_turn_ended(turn)
        yield from self._rest_if_done()

    def _own_turn_ended(self, turn: Json) -> Iterator[Event]:
        yield from self._take_command()
        status, self._last_ended, self._command = turn.get("status"), turn.get("id"), ""
        plan, self.plan = self.plan, None
        asks = plan and status == "completed" and not (self._sent or self.is_stopping)
        if plan and not asks:
            yield plan
        failure = notices.failure(turn.get("error")) if status == "failed" else None
        if failure:
            failure = revised(failure, {"text": self._rpc.secrets.hidden_in(failure.text)})
        yield chat.Answered(status == "interrupted", failure)
        if plan and asks:
            self._open_plan, text = plan.id, "Go ahead with this plan?"
            request = Request(id=plan.id, kind="plan", category="ask", text=text, detail=plan.text)
            yield chat.RequestOpened(request)
        with suppress(*ANOTHER_SHAPE):
            yield end_of(turn, self.thread_id)
        # A stop discards the messages that waited to steer the turn.
        for id in [id for id, to in self._sent.items() if to and to == self._last_ended]:
            yield from self._give_back(id)

    def _rest_if_done(self) -> Iterator[Event]:
        if not self.is_at_work:
            self.is_stopping = False
            yield chat.Resting()

    def stop(self) -> Iterator[Event]:
        if not self.is_at_work:
            return
        self.is_stopping = True
        if self.thread_id not in self._running and not self._sent:
            yield chat.Answered(stopped=True, failure=None)
        yield from self._withdraw_plan()
        for id, request in list(self._requests.items()):
            if request.thread_id not in self._running or not request.turn_id:
                yield result(request.id, request.asked.reply(Answer(decision="deny")))
                yield from self._withdraw(id)
        yield from map(self._interrupt, list(self._running))
        yield from self._rest_if_done()

    def _interrupt(self, thread_id: str) -> Event:
        turn_id = self._running[thread_id]

        def refused(error: RpcError) -> Iterator[Event]:
            if self._running.get(thread_id) != turn_id:
                return
            if "no active turn" in error.message or "not found" in error.message:
                yield from self.ended(thread_id, {"id": turn_id, "status": "interrupted"})
            else:
                cause = self._rpc.secrets.hidden_in(error.message)
                yield notices.warning(f"Codex did not stop: {cause}", "Try again.")

        params = {"threadId": thread_id, "turnId": turn_id}
        return self._rpc.ask("turn/interrupt", params, nothing, refused)

    # Requests.

    def open(self, request: OpenRequest) -> Event:
        self._requests[request.asked.request.id] = request
        return chat.RequestOpened(request.asked.request)

    def resolved(self, rpc_id: RpcId) -> Iterator[Event]:
        for id in [id for id, request in self._requests.items() if request.id == rpc_id]:
            yield from self._withdraw(id)
            yield from self._rest_if_done()

    def answer(self, id: str, answer: Answer) -> Iterator[Event]:
        if id == self._open_plan:
            yield from self._answer_plan(answer)
        elif request := self._requests.get(id):
            reply = result(request.id, request.asked.reply(answer))
            del self._requests[id]
            if answer.decision == "deny" and answer.text:
                yield self._explain(request, answer.text, reply)
            else:
                yield reply
        yield from self._rest_if_done()

    def _explain(self, request: OpenRequest, reason: str, denial: Event) -> Event:
        """A denial has no place for a reason, so that goes first, as a message."""
        text = "Codex was told no, but it did not take your reason."
        warning = notices.warning(text, "Send that as a message.")
        params = {
            "threadId": request.thread_id,
            "expectedTurnId": request.turn_id or "",
            "input": [text_part(reason)],
            "clientUserMessageId": ASIDE + new_id(),
        }
        return self._rpc.ask("turn/steer", params, lambda _: [denial], lambda _: [denial, warning])

    def _answer_plan(self, answer: Answer) -> Iterator[Event]:
        """Codex asks nothing about a plan. Its turn is over, and the answer is the next."""
        self._open_plan = ""
        if answer.decision == "allow":
            self._settings.mode = "default"  # which has the same sandbox
            yield chat.ModeChanged("default")
        if text := GO_AHEAD if answer.decision == "allow" else answer.text:
            yield from self.say(ASIDE + new_id(), [text_part(text)])

    def _withdraw(self, id: str) -> Iterator[Event]:
        del self._requests[id]
        yield chat.RequestWithdrawn(id)

    def _withdraw_plan(self) -> Iterator[Event]:
        id, self._open_plan = self._open_plan, ""
        if id:
            yield chat.RequestWithdrawn(id)
