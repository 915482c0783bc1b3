"""What a chat does with what Claude says: its state, its requests and the end of a turn."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import get_args

from autosteer.agents.claude import protocol as wire
from autosteer.agents.claude.facts import ContextUse
from autosteer.agents.claude.permissions import decision_for, request_for
from autosteer.agents.items import RequestItem, cut_short
from autosteer.agents.requests import Answer
from autosteer.sessions.chat.attachments import Attachments
from autosteer.sessions.chat.catch_up import end_unfinished
from autosteer.sessions.chat.conversation import Conversation
from autosteer.sessions.chat.process import ChatProcess, Json
from autosteer.sessions.chat.prompts import Prompts
from autosteer.sessions.chat.run import ChatRun
from autosteer.sessions.context import SessionContext
from autosteer.sessions.model import Mode, SessionRecord
from autosteer.sessions.session import Session
from autosteer.traces.writer import TraceWriter


class ListeningSession(Session[ChatProcess]):
    def __init__(self, record: SessionRecord, context: SessionContext) -> None:
        super().__init__(record, context)
        self.conversation = Conversation(record.id, context.database, context.bus)
        self._prompts = Prompts(self.conversation, Attachments(context.database))
        self._live: ChatRun | None = None
        self._trace: TraceWriter | None = None

    def _ask(self, then: Callable[[Json], None], subtype: str, **fields: object) -> None:
        """`then` is a message. It gets nothing from a version that refuses the request."""
        post = self._for_this_run()

        def answered(answer: Future[Json]) -> None:
            post(partial(then, {} if answer.exception() else answer.result()))

        if self._child:
            self._child.ask(subtype, **fields).add_done_callback(answered)

    def _can_sleep(self) -> bool:
        facts = self._record.chat
        return not (self.info.working or facts.tasks or facts.scheduled)

    def _hibernate(self) -> bool:
        if self._can_sleep():
            self._end_run()
        return not (self._child or self._starting)

    def _read(self) -> None:
        live = self._live
        assert live
        facts = self._record.chat
        for message in live.take():
            facts = live.read(message, facts)
            if isinstance(message, _FOR_THE_SESSION):
                live.draft.commit()
                self._update(chat=facts)
                self._handle(live, message)
        live.draft.commit()
        if facts != self._record.chat or live.activity != self._activity:
            self._activity = live.activity
            self._update(chat=facts)

    def _handle(self, live: ChatRun, message: wire.Wire) -> None:
        match message:
            case wire.Init(session_id=id) if id:
                self._update(conversation_id=id)
                if self._trace:
                    self._trace.version = message.claude_code_version
            case wire.Status(permission_mode=mode) if mode in get_args(Mode):
                self._update(mode=mode)
            case wire.Lifecycle(state="started"):
                live.begin_turn()
                self._prompts.leave(message.command_uuid, taken=True)
            case wire.Lifecycle(state=state) if state != "queued":
                self._prompts.leave(message.command_uuid, taken=state == "completed")
                self._settle()
            case wire.StateChanged(state="idle"):
                live.idle = True
                self._settle()
            case wire.StateChanged() if live.idle:
                live.begin_turn()
                self._update(state="busy")
            case wire.ControlRequest():
                self._asked(message)
            case wire.ControlCancel(request_id=id) if id in self._requests:
                if (item := self.conversation.find(id)) and (ended := cut_short(item)):
                    self.conversation.save([ended])
                self._requests.discard(id)
                self._update()

    def _settle(self) -> None:
        """The turn is over once Claude is idle and no prompt is on its way to it."""
        live = self._live
        if not live or not live.idle or self._prompts.waiting:
            return
        self._requests.clear()
        end_unfinished(self.conversation, keep_prompts=True)
        self._update(
            state="error" if live.failure else "idle",
            error=live.failure,
            unseen=self._record.unseen or live.in_turn,
            last_message=live.last_message or self._record.last_message,
            cost_usd=self._context.ledger.cost_of(self.id),
        )
        if live.in_turn:
            self._ask(self._measured, "get_context_usage", detail="summary")
            if self._context.limits.is_stale():
                self._ask(live.meter.note_limits, "get_usage", skip_behaviors=True)
        live.in_turn, live.activity = False, ""
        if live.outdated:
            self._post(self._hibernate)

    def _measured(self, context: Json) -> None:
        with suppress(KeyError, ValueError):
            use = ContextUse(used=context["totalTokens"], limit=context["maxTokens"])
            self._update(chat=self._record.chat.but(context=use))

    def _let_on(self, child: ChatProcess, line: wire.ControlRequest) -> None:
        """Runs on another thread. A paused Claude reads the reply only once it is trusted."""
        self.check_trust(hook_call=line.request.input)
        child.reply(line.request_id, {})

    def _asked(self, line: wire.ControlRequest) -> None:
        child, asked = self._child, line.request
        assert child
        if asked.subtype == "hook_callback":
            self._context.scheduler.submit(partial(self._let_on, child, line))
            return
        if asked.subtype != "can_use_tool":
            child.reply(line.request_id, error=f"AutoSteer cannot answer {asked.subtype}.")
            return
        suggestions = asked.permission_suggestions or []
        reason = asked.decision_reason or asked.description or ""
        request = request_for(line.request_id, asked.tool_name, asked.input, suggestions, reason)
        request = request.model_copy(update={"needs_person": asked.needs_person})
        item = RequestItem(id=request.id, request=request)
        self.conversation.save([item])

        def deliver(answer: Answer) -> None:
            decision = decision_for(request, answer)
            text = "; ".join(answer.answers.values()) or answer.text
            self.conversation.save(
                [item.model_copy(update={"status": answer.outcome, "text": text})]
            )
            for update in decision.get("updatedPermissions", []):
                self._update(chat=self._record.chat.after_grant(update))
            child.reply(request.id, decision)

        self._open_request(request, deliver)


_FOR_THE_SESSION = (
    wire.Init,
    wire.Status,
    wire.Lifecycle,
    wire.StateChanged,
    wire.ControlRequest,
    wire.ControlCancel,
)
