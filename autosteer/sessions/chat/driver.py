"""A session that is an agent behind a `ChatProtocol`: its prompts and choices, between runs."""

import time
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Unpack

from autosteer.agents.adapters import ADAPTERS
from autosteer.agents.chat import Choice, Opening
from autosteer.agents.facts import ChatFacts, FactChanges
from autosteer.agents.items import NoticeItem, PromptItem
from autosteer.agents.prose import as_markdown
from autosteer.agents.table import AGENTS
from autosteer.events.scheduler import Work
from autosteer.sessions.chat.attachments import Attachments
from autosteer.sessions.chat.catch_up import catch_up, end_unfinished, notice_of_move
from autosteer.sessions.chat.contained import start_in_container
from autosteer.sessions.chat.conversation import Conversation, Draft
from autosteer.sessions.chat.forks import branched, fork_point, open_elsewhere
from autosteer.sessions.chat.launching import Start, plan_start
from autosteer.sessions.chat.process import ChatProcess
from autosteer.sessions.chat.prompts import Prompts
from autosteer.sessions.chat.run import ChatRun
from autosteer.sessions.context import SessionContext
from autosteer.sessions.mailbox import SessionMailbox, Steps
from autosteer.sessions.model import Changes, Env
from autosteer.sessions.runner import Runner
from autosteer.sessions.runs import Launch
from autosteer.sessions.state import CUT_OFF, SessionState
from autosteer.sessions.workplace import require_folder
from autosteer.system.errors import Problem
from autosteer.system.model import new_id, revised
from autosteer.traces.writer import TraceWriter
from autosteer.worktrees.lease import still_working

TERMINAL_LACKS = "This terminal lacks part of the conversation. Back in the chat, Claude gets it."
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
        self._adapter = ADAPTERS[state.record.program]
        self._draft = Draft(self.conversation)
        self._prompts = Prompts(self.conversation, Attachments(context.database))
        self._run: ChatRun | None = None
        self._start = Start(Opening(""))
        self._version = ""
        self._unready = False  # the last run left before it was ready
        self._awaiting: list[Future[ChatProcess]] = []  # callers that need a process

    def read(self) -> str:
        return as_markdown(self.conversation.all())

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
        prompt = self._prompts.accept(text, attachments, later, id)
        self._state.name_after(text)
        self._state.update(unseen=False)
        self._runner.wake(env)
        if self._run:
            self._run.offer(prompt)

    def retry(self, env: Env) -> None:
        self._prompts.queue_unsent()
        self._runner.wake(env)

    def has_written(self, prompt_id: str) -> bool:
        return prompt_id in self._prompts.written

    def withdraw(self, prompt_id: str) -> None:
        if self._run:
            self._run.read()
        if not self.has_written(prompt_id):
            self._prompts.leave(prompt_id, taken=False)
        prompt = self.conversation.get(prompt_id)
        if prompt.kind != "prompt" or prompt.status != "unsent":
            raise Problem("Claude has already read that message.", "Stop the turn, or correct it.")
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

    def restart_with(self, **facts: Unpack[FactChanges]) -> None:
        self._state.store(chat=self._state.record.chat.but(**facts))
        if self._run:
            self._run.outdated = True
            self.hibernate()

    # Its conversation.

    def catch_up(self) -> Steps:
        if not self._runner.is_active:  # A run has done it as it started.
            yield partial(self._catch_up, self._state.record.agent_home)

    def follow_terminal(self, unsent: Sequence[str]) -> Steps:
        """Take in what was said in its terminal, and what was typed there but never taken."""
        yield from self.catch_up()
        self.conversation.save(
            [PromptItem(id=str(uuid.uuid4()), text=text, status="unsent") for text in unsent]
        )
        if self._state.record.notice == TERMINAL_LACKS:
            self._state.update(notice="")

    def give_way_to_terminal(self) -> Steps:
        """A terminal can neither fork nor be given our record, so it says what it lacks."""
        if not self._context.projects.settings(
            self._state.record.project_id
        ).devcontainer.exec_command:
            yield self._note_what_a_terminal_lacks

    def _note_what_a_terminal_lacks(self) -> None:
        """This runs as an errand."""
        state, home = self._state, self._state.record.agent_home
        self._catch_up(home)
        unforked = revised(state.record, {"chat": state.record.chat.but(fork=None)})
        start = plan_start(unforked, self._adapter.transcripts, home, self.conversation)
        if start.missing:
            self._store(notice=TERMINAL_LACKS)
            self._store_facts(lambda facts: facts.but(fork=None, missing_from=start.missing_from))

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
        self._catch_up(self._state.record.agent_home)
        context, record = self._context, self._state.record
        position = self.conversation.get(prompt_id).position
        name = f"{record.name[:180]} (before rewind)"
        closed = {"id": new_id(), "name": name, "closed": True, "closed_at": time.time()}
        kept = revised(record.copied_to(record.worktree_id), closed)
        context.records.save(kept)
        Conversation(kept.id, context.database, context.bus).copy_from(self.conversation, None)
        self._store(**branched(record, fork_point(self.conversation, position)))
        self.conversation.remove(position)

    def _catch_up(self, home: Path | str | None) -> None:
        """This runs as an errand, while no run is alive."""
        record, transcripts = self._state.record, self._adapter.transcripts
        for left, entered in pairwise([*record.left_behind, record.conversation_id]):
            self._read_transcript(home, left)
            file = transcripts.find_transcript(home, entered)
            self.conversation.save([notice_of_move(self.conversation, transcripts, file)])
            self._store(left_behind=self._state.record.left_behind[1:])
            self._store_facts(ChatFacts.cleared)
        self._read_transcript(home, self._state.record.conversation_id)

    def _read_transcript(self, home: Path | str | None, conversation_id: str | None) -> None:
        record, transcripts = self._state.record, self._adapter.transcripts
        if file := transcripts.find_transcript(home, conversation_id):
            offset = record.transcript_read if str(file) == record.transcript else 0
            offset = catch_up(self.conversation, transcripts, file, offset)
            self._store(transcript=str(file), transcript_read=offset)

    def _store_facts(self, change: Callable[[ChatFacts], ChatFacts]) -> None:
        """Store a change from an errand, and wait for that."""
        self._mailbox.ask(lambda: self._state.store(chat=change(self._state.record.chat)))

    def _store(self, **changes: Unpack[Changes]) -> None:
        """Store a change from an errand, and wait for that."""
        self._mailbox.ask(lambda: self._state.store(**changes))

    # Runs.

    @property
    def process(self) -> ChatProcess | None:
        return self._run.process if self._run else None

    @property
    def is_held_up(self) -> bool:
        return self._runner.is_starting or self._state.paused

    def woken(self, env: Env) -> Future[ChatProcess]:
        self._runner.wake(env)
        if self._state.paused or (self._state.requests and not self._run):
            raise Problem("This chat is waiting for trust.", "Answer its question first.")
        started: Future[ChatProcess] = Future()
        if self._run:
            started.set_result(self._run.process)
        else:
            self._awaiting.append(started)
        return started

    def can_sleep(self) -> bool:
        facts = self._state.record.chat
        return not (self._state.info.working or facts.tasks or facts.scheduled)

    def hibernate(self) -> bool:
        if self.can_sleep():
            self._runner.end()
        return not self._runner.is_active

    def launch(self, env: dict[str, str]) -> Launch:
        state, adapter, contained = self._state, self._adapter, self._state.contained
        program, files = adapter.program, adapter.transcripts
        config = self._context.projects.settings(state.record.project_id)
        command = AGENTS[adapter.id].command if contained else adapter.find_program(config, env)
        home = files.home_of(env)
        if not contained and (pid := files.holder_of(home, state.record.conversation_id)):
            raise open_elsewhere(pid)
        self._version = state.record.chat.version if contained else program.version_of(command, env)
        self._catch_up(home)
        self._start = plan_start(state.record, files, home, self.conversation)
        if contained and not self._start.opening.resumes:
            self._start = start_in_container(state.record, self._start, self._unready)
        opening = self._start.opening
        self._store(conversation_id=opening.conversation_id, agent_home=str(home))
        self._store_facts(lambda facts: facts.but(missing_from=self._start.missing_from))
        record = state.record
        argv = [command, *program.chat_arguments(opening, record.mode, record.model, record.chat)]
        own, carried = program.chat_environment(env), program.chat_environment({})
        return Launch(argv, record.cwd, own, program.INSTALL_HINT, carried)

    def spawn(self, launch: Launch) -> ChatProcess:
        context, record = self._context, self._state.record
        trace = TraceWriter(
            context.home.traces, record.id, context.bus, self._version, record.chat.traced
        )
        protocol = self._adapter.protocol(launch.env, self._draft.find)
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
            on_outdated=self.hibernate,
        )
        run.begin(partial(self._exited, run))
        while self._awaiting:
            self._awaiting.pop().set_result(child)

    def _exited(self, run: ChatRun, cause: str) -> None:
        run.read()
        self._unready = not run.turn.heard
        lost = self._prompts.waiting or run.turn.in_turn
        self._runner.end(Problem(cause, GO_ON, "exited") if lost else None)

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
        self._mailbox.errand(partial(self._catch_up, self._state.record.agent_home))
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
