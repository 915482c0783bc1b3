"""A session that is Claude Code over its JSON protocol."""

import uuid
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import get_args

from autosteer.agents.claude import protocol as wire
from autosteer.agents.claude.facts import ContextUse
from autosteer.agents.claude.permissions import decision_for, request_for
from autosteer.agents.claude.program import INSTALL_HINT, find_claude, protocol_environment
from autosteer.agents.claude.transcripts import claude_home, find_transcript
from autosteer.agents.items import NoticeItem, PromptItem, RequestItem, cut_short
from autosteer.agents.prose import as_markdown
from autosteer.agents.requests import Answer
from autosteer.sessions.chat.catch_up import catch_up, end_unfinished
from autosteer.sessions.chat.contained import start_in_container
from autosteer.sessions.chat.conversation import Conversation
from autosteer.sessions.chat.launching import Start, chat_arguments, plan_start
from autosteer.sessions.chat.process import ChatProcess, Json
from autosteer.sessions.chat.run import ChatRun
from autosteer.sessions.context import SessionContext
from autosteer.sessions.model import Mode, SessionRecord
from autosteer.sessions.runs import Launch
from autosteer.sessions.session import Env, Session, require_folder
from autosteer.system.errors import Problem
from autosteer.system.model import new_id

NAME_CHARACTERS = 40
ANSWER_WAIT_S = 60


class ChatSession(Session[ChatProcess]):
    def __init__(self, record: SessionRecord, context: SessionContext) -> None:
        super().__init__(record, context)
        self.conversation = Conversation(record.id, context.database, context.bus)
        self._start = Start("", [])
        self._live: ChatRun | None = None
        self._unready = False  # the last run left before it was ready
        self._queued: dict[str, PromptItem] = {}  # accepted, but not yet taken up by Claude
        self._written: set[str] = set()  # those of them that Claude has been given

    def read(self) -> str:
        return as_markdown(self.conversation.all())

    def set_mode(self, mode: Mode) -> None:
        self._tell("set_permission_mode", mode=mode)
        self.change(mode=mode)

    def set_model(self, model: str) -> None:
        self._tell("set_model", model=model)
        self.change(model=model)

    def _tell(self, subtype: str, **fields: object) -> None:
        """Runs on any thread. A chat with no process gets the value when it next starts."""
        if child := self._child:
            child.ask(subtype, **fields).result(ANSWER_WAIT_S)

    # Prompts.

    def _send(self, text: str, env: Env) -> None:
        self._accept(PromptItem(id=str(uuid.uuid4()), text=text), env)

    def _accept(self, prompt: PromptItem, env: Env) -> None:
        require_folder(Path(self._record.path))
        self.conversation.save([prompt], durable=True)
        self._queued[prompt.id] = prompt
        if not self._record.named and not prompt.text.startswith("/"):
            self._update(name=name_for(prompt.text), named=True)
        self._update(unseen=False)
        self._wake(env)
        if self._child:
            self._update(state="busy")
        if self._live and self._live.ready:
            self._dispatch(prompt)

    def _dispatch(self, prompt: PromptItem) -> None:
        post = self._for_this_run()

        def prepare() -> None:
            try:
                self._before_turn(prompt.id)
            finally:
                post(partial(self._write_prompt, prompt))

        self._errands.post(prepare)

    def _write_prompt(self, prompt: PromptItem) -> None:
        if prompt.id not in self._queued or not self._child or not self._live:
            return
        content: list[Json] = [{"type": "text", "text": prompt.text}]
        if self._live.recap and not prompt.text.startswith("/"):
            content.insert(0, {"type": "text", "text": self._live.recap})
            self._live.recap = ""
        message = {"role": "user", "content": content if len(content) > 1 else prompt.text}
        line = {"type": "user", "uuid": prompt.id, "message": message, "parent_tool_use_id": None}
        self._written.add(prompt.id)
        self._child.write(line | ({"priority": "later"} if prompt.later else {}))

    def _dequeue(self, id: str, *, taken: bool) -> None:
        self._written.discard(id)
        if prompt := self._queued.pop(id, None):
            # It belongs where Claude read it, not where it was typed.
            status = "sent" if taken else "unsent"
            self.conversation.move_to_end(prompt.model_copy(update={"status": status}))

    def _interrupt(self) -> None:
        for id in [id for id in self._queued if id not in self._written]:
            self._dequeue(id, taken=False)
        if self._child:
            self._child.ask("interrupt", cancel_queued=True)
            self._settle()

    # Runs.

    def _launch(self, env: dict[str, str]) -> Launch:
        settings = self._context.projects.settings(self._record.project_id).settings
        program = "claude" if self._contained else find_claude(settings.claude_path, env)
        home = claude_home(env)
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
        return ChatProcess(launch, self._context.scheduler)

    def _started(self, child: ChatProcess) -> None:
        post = self._for_this_run()
        self._live = live = ChatRun(self.conversation, self._start.recap, lambda: post(self._read))
        child.listen(live.arrived, lambda cause: post(partial(self._exited, cause)))
        self._update(state="busy" if self._queued else "idle")
        self._ask(self._ready, "get_usage", skip_behaviors=True)

    def _ask(self, then: Callable[[Json], None], subtype: str, **fields: object) -> None:
        """`then` is a message. It gets nothing from a version that refuses the request."""
        post = self._for_this_run()

        def answered(answer: Future[Json]) -> None:
            post(partial(then, {} if answer.exception() else answer.result()))

        if self._child:
            self._child.ask(subtype, **fields).add_done_callback(answered)

    def _ready(self, usage: Json) -> None:
        assert self._live
        self._live.take_totals(usage)
        self._live.ready = True
        if self._live.recap:
            text = "Claude Code has lost part of this conversation, so it is given our record."
            self.conversation.save([NoticeItem(id=new_id(), code="recap", text=text)])
        for prompt in self._queued.values():
            self._dispatch(prompt)

    def _exited(self, cause: str) -> None:
        self._read()
        self._unready = not (self._live and self._live.ready)
        lost = self._queued or (self._live and self._live.in_turn)
        hint = "Send a message to go on from here."
        self._end_run(Problem(cause, hint, "exited") if lost else None)

    def _ended(self) -> None:
        live, self._live = self._live, None
        self._queued.clear()
        self._written.clear()
        error = self._record.error
        chat = self._record.chat.but(tasks=[], scheduled=False)
        try:
            if live:
                live.draft.commit()
            end_unfinished(self.conversation, keep_prompts=False)
            # An error that a turn reported has its notice already.
            if error and error != self.info.error:
                notice = NoticeItem(
                    id=new_id(), level="error", code=error.code, hint=error.hint, text=error.message
                )
                self.conversation.save([notice])
        finally:
            self._update(state="error" if self._state == "error" else "idle", chat=chat)

    def _recover(self) -> None:
        cut_off = self.info.working
        super()._recover()
        if cut_off or self._record.transcript is None:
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
            case wire.Status(permission_mode=mode) if mode in get_args(Mode):
                self._update(mode=mode)
            case wire.Lifecycle(state="started"):
                live.begin_turn()
                self._dequeue(message.command_uuid, taken=True)
            case wire.Lifecycle(state=state) if state != "queued":
                self._dequeue(message.command_uuid, taken=state == "completed")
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
        if not live or not live.idle or self._queued:
            return
        self._requests.clear()
        end_unfinished(self.conversation, keep_prompts=True)
        self._update(
            state="error" if live.failure else "idle",
            error=live.failure,
            unseen=self._record.unseen or live.in_turn,
            last_message=live.last_message or self._record.last_message,
            cost_usd=self._record.cost_usd + live.cost_usd,
        )
        if live.in_turn:
            self._ask(self._measured, "get_context_usage", detail="summary")
        live.in_turn, live.cost_usd, live.activity = False, 0, ""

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


def name_for(prompt: str) -> str:
    line = " ".join(prompt[:500].split())
    return line if len(line) <= NAME_CHARACTERS else f"{line[: NAME_CHARACTERS - 1].rstrip()}…"
