"""One process of a chat: the prompts that go to it, its requests and the end of its turns."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import get_args

from autosteer.agents.claude import protocol as wire
from autosteer.agents.claude.changes import change_callbacks
from autosteer.agents.claude.facts import ContextUse
from autosteer.agents.claude.permissions import decision_for, request_for
from autosteer.agents.items import NoticeItem, PromptItem, RequestItem, cut_short
from autosteer.agents.requests import Answer
from autosteer.events.scheduler import Work
from autosteer.sessions.chat.catch_up import end_unfinished
from autosteer.sessions.chat.launching import Start
from autosteer.sessions.chat.meter import Meter
from autosteer.sessions.chat.process import ChatProcess, Json
from autosteer.sessions.chat.prompts import Prompts
from autosteer.sessions.chat.reader import Reader
from autosteer.sessions.context import SessionContext
from autosteer.sessions.mailbox import SessionMailbox
from autosteer.sessions.model import Effort, as_mode
from autosteer.sessions.prompt_text import is_command
from autosteer.sessions.runner import Runner
from autosteer.sessions.state import SessionState
from autosteer.system.errors import Problem
from autosteer.system.model import new_id

BASELINE_WAIT_SECONDS = 2


class ChatRun:
    """For the session's messages only."""

    def __init__(
        self,
        process: ChatProcess,
        start: Start,
        prompts: Prompts,
        state: SessionState,
        mailbox: SessionMailbox,
        runner: Runner,
        context: SessionContext,
        on_outdated: Work,
    ) -> None:
        self.process = process
        self.outdated = False  # it was started with choices that have changed since
        self._prompts = prompts
        self._conversation = prompts.conversation
        self._state = state
        self._mailbox = mailbox
        self._runner = runner
        self._context = context
        self._on_outdated = on_outdated  # called once it is at rest
        self._post = runner.for_this_run()
        self._recap = start.recap
        self._resumed = start.arguments[0].startswith("--resume")
        self._ready = False  # it has told us its totals, so prompts may go out
        self._meter = Meter(state.record, context.ledger, context.limits, self._resumed)
        self._reader = Reader(self._conversation, self._meter, partial(self._post, self.read))

    @property
    def was_heard(self) -> bool:
        return self._reader.heard

    @property
    def in_turn(self) -> bool:
        return self._reader.in_turn

    def begin(self, on_exit: Callable[[str], None]) -> None:
        self.process.listen(self._reader.arrived, lambda cause: self._post(partial(on_exit, cause)))
        self.process.ask("initialize", hooks=change_callbacks())
        self._state.update("busy" if self._prompts.waiting else "idle")
        if self._resumed:  # On a plan the answer waits for the network, and a prompt must not.
            self._ask(self._become_ready, "get_usage", skip_behaviors=True)
            give_up = partial(self._post, partial(self._become_ready, {}))
            self._context.scheduler.timer(give_up).start(BASELINE_WAIT_SECONDS)
        else:
            self._become_ready({})

    def _become_ready(self, usage: Json) -> None:
        self._meter.take_baseline(usage)
        if not self._ready:
            self._ready = True
            for prompt in self._prompts.waiting.values():
                self._dispatch(prompt)

    def _ask(self, then: Callable[[Json], None], subtype: str, **fields: object) -> None:
        """`then` is a message. It gets nothing from a version that refuses the request."""

        def answered(answer: Future[Json]) -> None:
            self._post(partial(then, {} if answer.exception() else answer.result()))

        self.process.ask(subtype, **fields).add_done_callback(answered)

    # Prompts.

    def offer(self, prompt: PromptItem) -> None:
        self._state.update("busy")
        if self._ready:
            self._dispatch(prompt)

    def interrupt(self) -> None:
        self.process.ask("interrupt", cancel_queued=True)
        self.rest_if_done()

    def _dispatch(self, prompt: PromptItem) -> None:
        saved = self._runner.checkpoint(prompt.id, prompt.text)

        def prepare() -> None:
            if is_command(prompt.text):  # Its file may be newer than the process.
                with suppress(Problem):
                    self.process.answer_to("reload_skills")
            saved.wait()
            self._post(partial(self._write, prompt))

        self._mailbox.errand(prepare)

    def _write(self, prompt: PromptItem) -> None:
        if prompt.id not in self._prompts.waiting:
            return
        recap = "" if is_command(prompt.text) else self._recap
        self.process.write(self._prompts.line_for(prompt, recap))
        self._keep_typed_choice(prompt.text.split())
        if recap:
            self._recap = ""
            text = "Claude Code lacks part of this conversation, so it was given our record."
            self._conversation.save([NoticeItem(id=new_id(), code="recap", text=text)])

    def _keep_typed_choice(self, words: list[str]) -> None:
        """A typed choice must outlast this process, as one from a picker does."""
        state = self._state
        match words:
            case ["/effort", level] if level in get_args(Effort):
                state.update(chat=state.record.chat.but(effort=level))
            case ["/model", model]:

                def keep(answer: Future[Json]) -> None:
                    if not answer.exception():
                        self._post(lambda: state.update(model=model))

                self.process.ask("set_model", model=model).add_done_callback(keep)

    # What Claude says.

    def commit(self) -> None:
        self._reader.draft.commit()

    def read(self) -> None:
        state, reader = self._state, self._reader
        facts = state.record.chat
        for message in reader.take():
            facts = reader.read(message, facts)
            if isinstance(message, _FOR_THE_SESSION):
                self.commit()
                state.update(chat=facts)
                self._handle(message)
        self.commit()
        if facts != state.record.chat or reader.activity != state.activity:
            state.show_activity(reader.activity, chat=facts)

    def _handle(self, message: wire.Wire) -> None:
        state, reader = self._state, self._reader
        match message:
            case wire.Init(session_id=id) if id:
                state.update(conversation_id=id)
                if self.process.trace:
                    self.process.trace.version = message.claude_code_version
            case wire.Status(permission_mode=named) if mode := as_mode(named):
                state.update(mode=mode)
            case wire.Lifecycle(state="started"):
                reader.begin_turn()
                self._prompts.leave(message.command_uuid, taken=True)
            case wire.Lifecycle(state=stage) if stage != "queued":
                self._prompts.leave(message.command_uuid, taken=stage == "completed")
                self.rest_if_done()
            case wire.StateChanged(state="idle"):
                reader.idle = True
                self.rest_if_done()
            case wire.StateChanged() if reader.idle:
                reader.begin_turn()
                state.update("busy")
            case wire.ControlRequest():
                self._asked(message)
            case wire.ControlCancel(request_id=id) if id in state.requests:
                if (item := self._conversation.find(id)) and (ended := cut_short(item)):
                    self._conversation.save([ended])
                state.requests.discard(id)
                state.update()

    def rest_if_done(self) -> None:
        """The turn is over once Claude is idle and no prompt is on its way to it."""
        state, reader = self._state, self._reader
        if not reader.idle or self._prompts.waiting:
            return
        state.requests.clear()
        end_unfinished(self._conversation, keep_prompts=True)
        state.come_to_rest(
            reader.outcome,
            error=reader.failure,
            unseen=state.record.unseen or reader.in_turn,
            last_message=reader.last_message or state.record.last_message,
            cost_usd=self._context.ledger.cost_of(state.id),
        )
        if reader.in_turn:
            self._ask(self._measured, "get_context_usage", detail="summary")
            if self._context.limits.is_stale():
                self._ask(self._meter.note_limits, "get_usage", skip_behaviors=True)
        reader.in_turn, reader.activity = False, ""
        if self.outdated:
            self._post(self._on_outdated)

    def _measured(self, context: Json) -> None:
        with suppress(KeyError, ValueError):
            use = ContextUse(used=context["totalTokens"], limit=context["maxTokens"])
            self._state.update(chat=self._state.record.chat.but(context=use))

    def _let_on(self, line: wire.ControlRequest) -> None:
        """Runs on another thread. A paused Claude reads the reply only once it is trusted."""
        self._runner.trust.check(hook_call=line.request.input)
        self.process.reply(line.request_id, {})

    def _asked(self, line: wire.ControlRequest) -> None:
        state, asked = self._state, line.request
        if asked.subtype == "hook_callback":
            self._context.scheduler.submit(partial(self._let_on, line))
            return
        if asked.subtype != "can_use_tool":
            self.process.reply(line.request_id, error=f"AutoSteer cannot answer {asked.subtype}.")
            return
        suggestions = asked.permission_suggestions or []
        reason = asked.decision_reason or asked.description or ""
        request = request_for(line.request_id, asked.tool_name, asked.input, suggestions, reason)
        request = request.model_copy(update={"needs_person": asked.needs_person})
        item = RequestItem(id=request.id, request=request)
        self._conversation.save([item])

        def deliver(answer: Answer) -> None:
            decision = decision_for(request, answer)
            text = "; ".join(answer.answers.values()) or answer.text
            self._conversation.save(
                [item.model_copy(update={"status": answer.outcome, "text": text})]
            )
            for update in decision.get("updatedPermissions", []):
                state.update(chat=state.record.chat.after_grant(update))
            self.process.reply(request.id, decision)

        state.open_request(request, deliver)


_FOR_THE_SESSION = (
    wire.Init,
    wire.Status,
    wire.Lifecycle,
    wire.StateChanged,
    wire.ControlRequest,
    wire.ControlCancel,
)
