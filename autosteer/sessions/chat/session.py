"""A session that is Claude Code over its JSON protocol."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import get_args

from autosteer.agents.claude import protocol as wire
from autosteer.agents.claude.facts import ContextUse
from autosteer.agents.claude.permissions import decision_for, request_for
from autosteer.agents.claude.program import (
    INSTALL_HINT,
    find_claude,
    protocol_environment,
    version_of,
)
from autosteer.agents.claude.transcripts import claude_home, find_transcript, holder_of
from autosteer.agents.items import NoticeItem, PromptItem, RequestItem, cut_short
from autosteer.agents.prose import as_markdown
from autosteer.agents.requests import Answer
from autosteer.sessions.chat.attachments import Attachments
from autosteer.sessions.chat.catch_up import catch_up, end_unfinished
from autosteer.sessions.chat.contained import start_in_container
from autosteer.sessions.chat.conversation import Conversation
from autosteer.sessions.chat.forks import branched, fork_point, open_elsewhere
from autosteer.sessions.chat.launching import Start, chat_arguments, plan_start
from autosteer.sessions.chat.meter import Meter
from autosteer.sessions.chat.process import ANSWER_WAIT_S, ChatProcess, Json
from autosteer.sessions.chat.prompts import Prompts, is_command, name_for
from autosteer.sessions.chat.run import ChatRun
from autosteer.sessions.context import SessionContext
from autosteer.sessions.model import Effort, Mode, SessionRecord
from autosteer.sessions.runs import Launch
from autosteer.sessions.session import Env, Session, require_folder
from autosteer.system.errors import Problem
from autosteer.system.model import new_id
from autosteer.traces.writer import TraceWriter

BASELINE_WAIT_S = 2


class ChatSession(Session[ChatProcess]):
    def __init__(self, record: SessionRecord, context: SessionContext) -> None:
        super().__init__(record, context)
        self.conversation = Conversation(record.id, context.database, context.bus)
        self._start = Start("", [])
        self._live: ChatRun | None = None
        self._version = ""
        self._trace: TraceWriter | None = None
        self._unready = False  # the last run left before it was ready
        self._prompts = Prompts(self.conversation, Attachments(context.database))
        self._awaiting: list[Future[ChatProcess]] = []  # callers that need a process

    def read(self) -> str:
        return as_markdown(self.conversation.all())

    def submit(
        self, text: str, env: Env, attachments: Sequence[str], *, later: bool = False
    ) -> None:
        self._mailbox.ask(partial(self._send, text, env, attachments, later))

    def withdraw(self, prompt_id: str) -> None:
        """Take a prompt out of the conversation, unless Claude has read it."""
        if prompt_id in self._prompts.written:
            self.tell("cancel_async_message", message_uuid=prompt_id)
        self._mailbox.ask(partial(self._withdraw, prompt_id))

    def tell(self, subtype: str, **fields: object) -> None:
        """A control request, if there is a process. The next one is started with the same."""
        if self._starting:
            self.ask(self.env, subtype, **fields)
        elif child := self._child:
            child.answer_to(subtype, **fields)

    def ask(self, env: Env, subtype: str, **fields: object) -> Json:
        """A control request that wakes the chat for its answer."""
        started: Future[ChatProcess] = Future()

        def wake() -> None:
            self._wake(env)
            if self._requests and not self._child:
                raise Problem("This chat is waiting for your answer before it starts.")
            started.set_result(self._child) if self._child else self._awaiting.append(started)

        self._mailbox.ask(wake)
        try:
            return started.result(ANSWER_WAIT_S).answer_to(subtype, **fields)
        except TimeoutError:
            raise Problem("Claude Code has not started yet.", "Try again.") from None

    def change_facts(self, *, restart: bool = False, **fields: object) -> None:
        """`restart` is for what Claude Code takes only at its start: it applies once idle."""

        def change() -> None:
            self._store(chat=self._record.chat.but(**fields))
            if restart and self._live:
                self._live.outdated = True
                self._hibernate()

        self._mailbox.ask(change)

    def hibernate(self) -> bool:
        """Give up the process if nothing would be lost. True if there is none now."""
        return self._mailbox.ask(self._hibernate)

    def catch_up(self) -> None:
        """Read what Claude's transcript has gained while this chat had no process."""
        self._errands.ask(lambda: None if self._child else self._catch_up(self._record.agent_home))

    def rewind(self, prompt_id: str, env: Env) -> None:
        """Forget a prompt and all after it. A closed chat keeps the conversation as it was."""
        self.stop()
        self.catch_up()
        context, position = self._context, self.conversation.get(prompt_id).position
        fields = {
            "id": new_id(),
            "name": f"{self.info.name[:180]} (before rewind)",
            "closed": True,
            "closed_at": time.time(),
        }
        kept = self._record.model_copy(update=fields)
        context.records.save(kept)
        Conversation(kept.id, context.database, context.bus).copy_from(self.conversation, None)
        self.change(**branched(self._record, fork_point(self.conversation, position)))
        self.conversation.remove(position)
        self.change_later(state="idle", last_message="")

    # Prompts.

    def _send(
        self, text: str, env: Env, attachments: Sequence[str] = (), later: bool = False
    ) -> None:
        require_folder(Path(self._record.path))
        prompt = self._prompts.accept(text, attachments, later)
        if not self._record.named and not is_command(text):
            self._update(name=name_for(text), named=True)
        self._update(unseen=False)
        self._wake(env)
        if self._child:
            self._update(state="busy")
        if self._live and self._live.ready:
            self._dispatch(prompt)

    def _retry(self, env: Env) -> None:
        for item in self.conversation.all():
            if isinstance(item, PromptItem) and item.status == "unsent":
                self._prompts.waiting[item.id] = again = item.model_copy(
                    update={"status": "queued"}
                )
                self.conversation.move_to_end(again)
        self._wake(env)

    def _dispatch(self, prompt: PromptItem) -> None:
        post, child = self._for_this_run(), self._child

        def prepare() -> None:
            try:
                if child and is_command(prompt.text):  # Its file may be newer than the process.
                    with suppress(Problem):
                        child.answer_to("reload_skills")
                self._before_turn(prompt.id, prompt.text)
            finally:
                post(partial(self._write_prompt, prompt))

        self._errands.post(prepare)

    def _write_prompt(self, prompt: PromptItem) -> None:
        if prompt.id in self._prompts.waiting and self._child and self._live:
            recap = "" if is_command(prompt.text) else self._live.recap
            self._child.write(self._prompts.line_for(prompt, recap))
            self._remember_choice(prompt.text.split())
            if recap:
                self._live.recap = ""
                text = "Claude Code lacks part of this conversation, so it was given our record."
                self.conversation.save([NoticeItem(id=new_id(), code="recap", text=text)])

    def _remember_choice(self, words: list[str]) -> None:
        """A typed choice must outlast this process, as one from a picker does."""
        match words:
            case ["/effort", level] if level in get_args(Effort):
                self._update(chat=self._record.chat.but(effort=level))
            case ["/model", model] if self._child:
                post = self._for_this_run()
                self._child.ask("set_model", model=model).add_done_callback(
                    lambda answer: (
                        None if answer.exception() else post(partial(self._update, model=model))
                    )
                )

    def _withdraw(self, prompt_id: str) -> None:
        if self._live:
            self._read()
        if prompt_id not in self._prompts.written:
            self._prompts.leave(prompt_id, taken=False)
        prompt = self.conversation.get(prompt_id)
        if prompt.kind != "prompt" or prompt.status != "unsent":
            raise Problem("Claude has already read that message.", "Stop the turn, or correct it.")
        self.conversation.remove(prompt.position, prompt.position)
        self._settle()

    def _interrupt(self) -> None:
        self._prompts.withdraw_unwritten()
        if self._child:
            self._child.ask("interrupt", cancel_queued=True)
            self._settle()

    # Runs.

    def _hibernate(self) -> bool:
        facts = self._record.chat
        if not (self.info.working or facts.tasks or facts.scheduled):
            self._end_run()
        return not (self._child or self._starting)

    def _launch(self, env: dict[str, str]) -> Launch:
        settings = self._context.projects.settings(self._record.project_id).settings
        program = "claude" if self._contained else find_claude(settings.claude_path, env)
        home = claude_home(env)
        if not self._contained and (pid := holder_of(home, self._record.conversation_id)):
            raise open_elsewhere(pid)
        self._version = self._record.chat.version if self._contained else version_of(program, env)
        self._catch_up(home)
        self._start = start = plan_start(self._record, home, self.conversation)
        if self._contained and not find_transcript(home, start.conversation_id):
            self._start = start = start_in_container(self._record, start, self._unready)
        self.change(conversation_id=start.conversation_id, agent_home=str(home))
        argv = [program, *chat_arguments(self._record, start)]
        folder, carried = Path(self._record.path), protocol_environment({})
        return Launch(argv, folder, protocol_environment(env), INSTALL_HINT, carried)

    def _catch_up(self, home: Path | str | None) -> None:
        """An errand, while no run is alive."""
        record = self._record
        if file := find_transcript(home, record.conversation_id):
            offset = record.transcript_read if str(file) == record.transcript else 0
            offset = catch_up(self.conversation, file, offset)
            self.change(transcript=str(file), transcript_read=offset)

    def _spawn(self, launch: Launch) -> ChatProcess:
        context, traced = self._context, self._record.chat.traced
        trace = TraceWriter(context.home.traces, self.id, context.bus, self._version, traced)
        return ChatProcess(launch, context.scheduler, trace)

    def _started(self, child: ChatProcess) -> None:
        context, post = self._context, self._for_this_run()
        resumed = self._start.arguments[0].startswith("--resume")
        meter = Meter(self._record, context.ledger, context.limits, resumed)
        live = ChatRun(self.conversation, meter, self._start.recap, lambda: post(self._read))
        self._live, self._trace = live, child.trace
        child.listen(live.arrived, lambda cause: post(partial(self._exited, cause)))
        self._update(state="busy" if self._prompts.waiting else "idle")
        while self._awaiting:
            self._awaiting.pop().set_result(child)
        if resumed:  # On a plan the answer waits for the network, and a prompt must not.
            self._ask(self._ready, "get_usage", skip_behaviors=True)
            context.scheduler.timer(lambda: post(partial(self._ready, {}))).start(BASELINE_WAIT_S)
        else:
            self._ready({})

    def _ask(self, then: Callable[[Json], None], subtype: str, **fields: object) -> None:
        """`then` is a message. It gets nothing from a version that refuses the request."""
        post = self._for_this_run()

        def answered(answer: Future[Json]) -> None:
            post(partial(then, {} if answer.exception() else answer.result()))

        if self._child:
            self._child.ask(subtype, **fields).add_done_callback(answered)

    def _ready(self, usage: Json) -> None:
        assert self._live
        self._live.meter.take_baseline(usage)
        if not self._live.ready:
            self._live.ready = True
            for prompt in self._prompts.waiting.values():
                self._dispatch(prompt)

    def _exited(self, cause: str) -> None:
        self._read()
        self._unready = not (self._live and self._live.heard)
        lost = self._prompts.waiting or (self._live and self._live.in_turn)
        hint = "Send a message to go on from here."
        self._end_run(Problem(cause, hint, "exited") if lost else None)

    def _ended(self) -> None:
        live, self._live = self._live, None
        self._prompts.forget()
        error = self._record.error
        while self._awaiting:
            failure = error.problem() if error else Problem("The chat was stopped.")
            self._awaiting.pop().set_exception(failure)
        traced = self._trace.sequence if self._trace else self._record.chat.traced
        chat = self._record.chat.but(tasks=[], scheduled=False, traced=traced)
        try:
            if live:
                live.draft.commit()
            end_unfinished(self.conversation, keep_prompts=False)
            # An error that a turn reported has its notice already, and so has set-up.
            if error and error != self.info.error and error.code != "set_up":
                notice = NoticeItem(
                    id=new_id(), level="error", code=error.code, hint=error.hint, text=error.message
                )
                self.conversation.save([notice])
        finally:
            self._update(state="error" if self._state == "error" else "idle", chat=chat)

    def _recover(self) -> None:
        cut_off = self.info.working
        super()._recover()
        if cut_off:
            self._errands.post(partial(self._catch_up, self._record.agent_home))
        if cut_off:
            text = "AutoSteer stopped in the middle of this turn."
            notice = NoticeItem(id=new_id(), level="warning", code="cut_off", text=text)
            notice = notice.model_copy(update={"hint": "Send a message to go on from here."})
            self._errands.post(partial(self.conversation.save, [notice]))
            self._update(unseen=True, last_message=text)

    # What Claude says.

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
                self._close_request(id)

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
                self._ask(self._context.limits.note_usage, "get_usage", skip_behaviors=True)
        live.in_turn, live.activity = False, ""
        if live.outdated:
            self._post(self._hibernate)

    def _measured(self, context: Json) -> None:
        with suppress(KeyError, ValueError):
            use = ContextUse(used=context["totalTokens"], limit=context["maxTokens"])
            self._update(chat=self._record.chat.but(context=use))

    def _asked(self, line: wire.ControlRequest) -> None:
        child, asked = self._child, line.request
        assert child
        if asked.subtype != "can_use_tool":
            child.reply(line.request_id, error=f"AutoSteer cannot answer {asked.subtype}.")
            return
        suggestions = asked.permission_suggestions or []
        reason = asked.decision_reason or asked.description or ""
        request = request_for(line.request_id, asked.tool_name, asked.input, suggestions, reason)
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
