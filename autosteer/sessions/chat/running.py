"""How a chat's process starts and ends, and how the chat recovers from a crash."""

from abc import abstractmethod
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from autosteer.agents.claude.changes import change_callbacks
from autosteer.agents.claude.program import (
    INSTALL_HINT,
    find_claude,
    protocol_environment,
    version_of,
)
from autosteer.agents.claude.transcripts import claude_home, find_transcript, holder_of
from autosteer.agents.items import NoticeItem, PromptItem
from autosteer.sessions.chat.catch_up import catch_up, end_unfinished
from autosteer.sessions.chat.contained import start_in_container
from autosteer.sessions.chat.forks import open_elsewhere
from autosteer.sessions.chat.launching import Start, chat_arguments, plan_start
from autosteer.sessions.chat.listening import ListeningSession
from autosteer.sessions.chat.meter import Meter
from autosteer.sessions.chat.process import ChatProcess, Json
from autosteer.sessions.chat.run import ChatRun
from autosteer.sessions.context import SessionContext
from autosteer.sessions.model import SessionRecord
from autosteer.sessions.runs import Launch
from autosteer.system.errors import Problem
from autosteer.system.model import new_id
from autosteer.traces.writer import TraceWriter

BASELINE_WAIT_SECONDS = 2
GO_ON = "Send a message to go on from here."


class RunningSession(ListeningSession):
    def __init__(self, record: SessionRecord, context: SessionContext) -> None:
        super().__init__(record, context)
        self._start = Start("", [])
        self._version = ""
        self._unready = False  # the last run left before it was ready
        self._awaiting: list[Future[ChatProcess]] = []  # callers that need a process

    @abstractmethod
    def _dispatch(self, prompt: PromptItem) -> None:
        """Give Claude a prompt that has been accepted."""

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
        folder, carried = self._record.cwd, protocol_environment({})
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
        child.ask("initialize", hooks=change_callbacks())
        self._update(state="busy" if self._prompts.waiting else "idle")
        while self._awaiting:
            self._awaiting.pop().set_result(child)
        if resumed:  # On a plan the answer waits for the network, and a prompt must not.
            self._ask(self._ready, "get_usage", skip_behaviors=True)
            context.scheduler.timer(lambda: post(partial(self._ready, {}))).start(
                BASELINE_WAIT_SECONDS
            )
        else:
            self._ready({})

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
        self._end_run(Problem(cause, GO_ON, "exited") if lost else None)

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
            text = self._mark_cut_off()
            notice = NoticeItem(id=new_id(), level="warning", code="cut_off", text=text, hint=GO_ON)
            self._errands.post(partial(self.conversation.save, [notice]))
