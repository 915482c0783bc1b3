"""A session that is an agent behind a `ChatProtocol`: its prompts and choices, between runs."""

import time
import uuid
from collections.abc import Sequence
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Unpack

from autosteer.agents.adapters import TRANSCRIBED
from autosteer.agents.chat import Catalog, ChatSetup, Choice, Opening
from autosteer.agents.facts import FactChanges
from autosteer.agents.items import NoticeItem, PromptItem
from autosteer.agents.prose import as_markdown
from autosteer.events.scheduler import Work
from autosteer.sessions.chat.agents import ChatAgent, agent_of_chat
from autosteer.sessions.chat.attachments import Attachments
from autosteer.sessions.chat.catch_up import end_unfinished
from autosteer.sessions.chat.conversation import Conversation, Draft
from autosteer.sessions.chat.forks import branched, fork_point
from autosteer.sessions.chat.launching import Start
from autosteer.sessions.chat.own_copy import TERMINAL_LACKS, InTranscripts, OwnCopy, ToldByAgent
from autosteer.sessions.chat.process import ChatProcess
from autosteer.sessions.chat.prompts import Prompts
from autosteer.sessions.chat.run import NEVER_OPENED, ChatRun
from autosteer.sessions.context import SessionContext
from autosteer.sessions.mailbox import SessionMailbox, Steps
from autosteer.sessions.model import Changes, Env
from autosteer.sessions.runner import Runner
from autosteer.sessions.runs import Launch
from autosteer.sessions.sandboxing import require_able, require_no_widening
from autosteer.sessions.state import CUT_OFF, SessionState
from autosteer.sessions.workplace import require_folder
from autosteer.system.errors import Problem
from autosteer.system.model import new_id, revised
from autosteer.traces.writer import TraceWriter
from autosteer.worktrees.confinement import require_a_task
from autosteer.worktrees.lease import still_working

GO_ON = "Send a message to go on from here."


class ChatDriver:
    """A `Driver`. What only a chat can do is reached through `Chat`."""

    needs_trust = True

    def __init__(
        self, state: SessionState, mailbox: SessionMailbox, runner: Runner, context: SessionContext
    ) -> None:
        self.conversation = Conversation(state.id, context.database, context.bus)
        self._state = state
        self._mailbox = mailbox
        self._runner = runner
        self._context = context
        transcribed = TRANSCRIBED.get(state.record.program)
        self._own_copy: OwnCopy = (
            InTranscripts(state, self.conversation, mailbox, transcribed.transcripts)
            if transcribed
            else ToldByAgent(state, self.conversation)
        )
        self._draft = Draft(self.conversation)
        self._prompts = Prompts(self.conversation, Attachments(context.database))
        self._run: ChatRun | None = None
        self._start, self._setup = Start(Opening()), ChatSetup()
        self._version = ""
        self._unready = False  # the last run left before it was ready
        self._awaiting: list[Future[ChatProcess]] = []  # callers that need a process

    @property
    def agent(self) -> ChatAgent:
        record = self._state.record
        return agent_of_chat(self._context.projects.settings(record.project_id), record)

    @property
    def offered(self) -> Catalog | None:
        return self._run.offered if self._run else None

    def read(self) -> str:
        speaker = self._state.record.agent_name.removesuffix(" Code")
        return as_markdown(self.conversation.all(), speaker)

    # Prompts.

    def send(
        self,
        text: str,
        env: Env,
        attachments: Sequence[str] = (),
        later: bool = False,
        draft_key: str = "",
    ) -> None:
        """A draft that has been sent before, by its key, is not sent again."""
        id = str(
            uuid.uuid5(uuid.NAMESPACE_OID, self._state.id + draft_key)
            if draft_key
            else uuid.uuid4()
        )
        if draft_key and self.conversation.find(id):
            return
        require_folder(Path(self._state.record.path))
        if self._state.record.mode == "sandboxed":
            require_no_widening(text)
            self._follow_consent()
        prompt = self._prompts.accept(text, attachments, later, id, self.agent.check_attachment)
        self._state.name_after(text)
        self._state.update(unseen=False)
        self._runner.wake(env)
        if self._run:
            self._run.offer(prompt)

    def _follow_consent(self) -> None:
        """Only a new process gains or loses the network."""
        config = self._context.projects.settings(self._state.record.project_id)
        sandbox = self._state.sandbox
        if self._run and sandbox and sandbox.network != config.project.sandbox_network:
            self.restart_with()

    def retry(self, env: Env) -> None:
        self._prompts.queue_unsent()
        self._runner.wake(env)

    def go_on(self, text: str, env: Env) -> None:
        if not (unsent := self.conversation.owed(text)):
            return self.send(text, env)
        is_queued = any(prompt.text == text for prompt in unsent)
        if not is_queued and self.conversation.was_cut_short_under(unsent[0]):
            self.send(text, env)
        again = self._prompts.queue_again(unsent, renamed=self._run is not None)
        self._runner.wake(env)
        if run := self._run:
            for prompt in again:
                run.offer(prompt)
        return None

    def has_written(self, prompt_id: str) -> bool:
        return prompt_id in self._prompts.written

    def withdraw(self, prompt_id: str) -> None:
        if self._run:
            self._run.read()
        if not self.has_written(prompt_id):
            self._prompts.leave(prompt_id, taken=False)
        prompt = self.conversation.get(prompt_id)
        if prompt.kind != "prompt" or prompt.status != "unsent":
            cause = f"{self._state.record.agent_name} has already read that message."
            raise Problem(cause, "Stop the turn, or correct it.")
        self.conversation.remove(prompt.position, prompt.position)
        if self._run:
            self._run.rest_if_done()

    def interrupt(self) -> None:
        self._prompts.withdraw_unwritten()
        if self._run:
            self._run.interrupt()

    # Choices.

    def remember(self, **choice: Unpack[Choice]) -> None:
        record = self._state.record
        self._state.store(
            mode=choice.get("mode", record.mode),
            model=choice.get("model", record.model),
            chat=record.chat.but(effort=choice.get("effort", record.chat.effort)),
        )

    def remember_before_start(self, **choice: Unpack[Choice]) -> bool:
        held_back = self._state.record.awaits_set_up or self._state.requests
        if self._run or (self._runner.is_starting and not held_back):
            return False
        self.remember(**choice)
        return True

    def require_able_to_sandbox(self, env: Env) -> None:
        """Any thread may call this."""
        context, record = self._context, self._state.record
        require_a_task(context.workplace.is_main(record))
        config = context.projects.settings(record.project_id)
        require_able(record.program, record.agent_name, config, context.environments.for_child(env))

    def restart_with(self, **facts: Unpack[FactChanges]) -> None:
        self._state.store(chat=self._state.record.chat.but(**facts))
        if self._run:
            self._run.outdated = True
            self.end_if_at_rest()

    # Its conversation.

    def catch_up(self) -> Steps:
        if not self._runner.is_active:  # A run has done it as it started.
            yield self._own_copy.catch_up

    def follow_terminal(self, unsent: Sequence[str]) -> Steps:
        """Take in what was said in its terminal, and what was typed there but never taken."""
        self._own_copy.leave_terminal()
        yield from self.catch_up()
        self.conversation.save(
            [PromptItem(id=str(uuid.uuid4()), text=text, status="unsent") for text in unsent]
        )
        if self._state.record.notice == TERMINAL_LACKS:
            self._state.update(notice="")

    def give_way_to_terminal(self) -> Steps:
        config = self._context.projects.settings(self._state.record.project_id)
        return self._own_copy.enter_terminal(bool(config.devcontainer.exec_command))

    def take_over(self, changes: Changes, source: Conversation | None, before: int | None) -> Steps:
        if source:
            yield partial(self.conversation.copy_from, source, before)
        self._state.store(**changes)

    def rewind(self, prompt_id: str, first: Work) -> Steps:
        if self._state.info.working:
            raise still_working(self._state.record.name)
        yield first
        self._runner.end()
        yield partial(self._rewind, prompt_id)
        self._state.update("idle", last_message="")

    def _rewind(self, prompt_id: str) -> None:
        """This runs as an errand."""
        self._own_copy.catch_up()
        context, record = self._context, self._state.record
        position = self.conversation.get(prompt_id).position
        name = f"{record.name[:180]} (before rewind)"
        closed = {"id": new_id(), "name": name, "closed": True, "closed_at": time.time()}
        kept = revised(record.copied_to(record.worktree_id), closed)
        context.records.save(kept)
        Conversation(kept.id, context.database, context.bus).copy_from(self.conversation, None)
        changes = branched(record, fork_point(self.conversation, position))
        self._mailbox.ask(lambda: self._state.store(**changes))
        self.conversation.remove(position)

    # Runs.

    @property
    def process(self) -> ChatProcess | None:
        return self._run.process if self._run else None

    @property
    def is_held_up(self) -> bool:
        opening = self._run is not None and not self._run.is_open
        return self._runner.is_starting or opening or self._state.paused

    def woken(self, env: Env) -> Future[ChatProcess]:
        self._runner.wake(env)
        if self._state.paused or (self._state.requests and not self._run):
            raise Problem("This chat is waiting for trust.", "Answer its question first.")
        started: Future[ChatProcess] = Future()
        if self._run and self._run.is_open:
            started.set_result(self._run.process)
        else:
            self._awaiting.append(started)
        return started

    def can_sleep(self) -> bool:
        facts = self._state.record.chat
        return not (self._state.info.working or facts.tasks or facts.scheduled)

    def objection_to_sleep(self) -> str:
        can_resume = self._run and self._run.is_open and self._run.process.protocol.can_resume
        return "" if can_resume else "it cannot be resumed as it is"

    def objection_in_files(self) -> str:
        return ""

    def fall_asleep(self) -> None:
        self._runner.end()

    def end_if_at_rest(self) -> bool:
        """A choice of the user's needs a new process."""
        if self.can_sleep():
            self._runner.end()
        return not self._runner.is_active

    def launch(self, env: dict[str, str]) -> Launch:
        state, agent, contained = self._state, self.agent, self._state.contained
        config, top = self._context.projects.settings(state.record.project_id), state.record.path
        command = agent.command if contained else agent.find_program(config, env, Path(top))
        version = "" if contained else agent.adapter.program.version_of(command, env)
        self._version = version or state.record.chat.version
        self._start = self._own_copy.plan_start(env, self._unready)
        record = state.record
        self._setup = ChatSetup(
            self._start.opening,
            str(record.cwd),
            top,
            record.mode,
            record.model,
            record.chat,
            contained=contained,
            sandbox=state.sandbox,
        )
        return agent.launch(command, self._setup, env, record.cwd)

    def spawn(self, launch: Launch) -> ChatProcess:
        context, record = self._context, self._state.record
        trace = TraceWriter(
            context.home.traces, record.id, context.bus, self._version, record.chat.traced
        )
        protocol = self.agent.protocol(self._setup, launch.env, self._draft.find)
        return ChatProcess(launch, protocol, context.scheduler, trace)

    def started(self, child: ChatProcess) -> None:
        self._run = run = ChatRun(
            child,
            self._start,
            self._prompts,
            self._draft,
            self._state,
            self._mailbox,
            self._runner,
            self._context,
            on_ready=partial(self._hand_out, child),
            on_outdated=self.end_if_at_rest,
        )
        run.begin(partial(self._exited, run))

    def _hand_out(self, child: ChatProcess) -> None:
        while self._awaiting:
            self._awaiting.pop().set_result(child)

    def _exited(self, run: ChatRun, cause: str) -> None:
        run.read()
        self._unready = not run.turn.heard
        lost = self._prompts.waiting or run.turn.in_turn
        hint = GO_ON if run.is_open else NEVER_OPENED
        self._runner.end(run.refusal or (Problem(cause, hint, "exited") if lost else None))

    def ended(self) -> None:
        state, run, self._run = self._state, self._run, None
        self._prompts.forget()
        error = state.record.error
        while self._awaiting:
            failure = error.problem() if error else Problem("The chat was stopped.")
            self._awaiting.pop().set_exception(failure)
        trace = run and run.process.trace
        traced = trace.sequence if trace else state.record.chat.traced
        chat = state.record.chat.but(tasks=[], scheduled=False, traced=traced)
        try:
            self._draft.commit()
            end_unfinished(self.conversation, keep_prompts=False)
            # An error that a turn reported has its notice already, and so has set-up.
            if error and error != state.info.error and error.code != "set_up":
                notice = NoticeItem(
                    id=new_id(), level="error", code=error.code, hint=error.hint, text=error.message
                )
                self.conversation.save([notice])
        finally:
            state.update("error" if state.underlying == "error" else "idle", chat=chat)

    def is_in_turn(self) -> bool:
        info = self._state.info
        return info.state == "busy" or (info.working and bool(self.conversation.unfinished()))

    def cut_off(self) -> None:
        self._mailbox.errand(self._own_copy.catch_up)
        notice = NoticeItem(id=new_id(), level="warning", code="cut_off", text=CUT_OFF, hint=GO_ON)
        self._mailbox.errand(partial(self.conversation.save, [notice]))

    # A chat has no screen.

    def starting(self) -> None: ...

    def show(self, text: str) -> None: ...

    def ending(self) -> None: ...

    def resumed(self) -> None: ...

    def close(self) -> None: ...

    def terminal_files(self) -> list[int]:
        return []
