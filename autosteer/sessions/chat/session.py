"""A session that is Claude Code over its JSON protocol: what can be asked of it."""

import time
import uuid
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Literal, get_args

from autosteer.agents.items import NoticeItem, PromptItem
from autosteer.agents.prose import as_markdown
from autosteer.sessions.chat.conversation import Conversation
from autosteer.sessions.chat.forks import branched, fork_point
from autosteer.sessions.chat.process import ANSWER_WAIT_SECONDS, ChatProcess, Json
from autosteer.sessions.chat.running import RunningSession
from autosteer.sessions.model import Effort
from autosteer.sessions.prompt_text import is_command, name_for
from autosteer.sessions.session import Env
from autosteer.sessions.workplace import require_folder
from autosteer.system.errors import Problem
from autosteer.system.model import new_id

Choice = Literal["effort", "mode", "model"]


class ChatSession(RunningSession):
    def read(self) -> str:
        return as_markdown(self.conversation.all())

    def submit(
        self, text: str, env: Env, attachments: Sequence[str], *, later: bool = False
    ) -> None:
        self.check_trust(for_a_prompt=True)
        self._mailbox.ask(partial(self._send, text, env, attachments, later))

    def show_unsent(self, texts: Sequence[str]) -> None:
        """Prompts that its terminal never took."""
        self.conversation.save(
            [PromptItem(id=str(uuid.uuid4()), text=text, status="unsent") for text in texts]
        )

    def withdraw(self, prompt_id: str) -> None:
        """Take a prompt out of the conversation, unless Claude has read it."""
        if prompt_id in self._prompts.written:
            self.tell("cancel_async_message", message_uuid=prompt_id)
        self._mailbox.ask(partial(self._withdraw, prompt_id))

    def tell(self, subtype: str, **fields: object) -> None:
        """A control request, if there is a process or one is starting."""
        if self._starting or self._paused:
            self.ask(self.env, subtype, **fields)
        elif child := self._child:
            child.answer_to(subtype, **fields)

    def ask(self, env: Env, subtype: str, **fields: object) -> Json:
        """A control request that wakes the chat for its answer."""
        started: Future[ChatProcess] = Future()

        def wake() -> None:
            self._wake(env)
            if self._paused or (self._requests and not self._child):
                raise Problem("This chat is waiting for trust.", "Answer its question first.")
            if self._child:
                started.set_result(self._child)
            else:
                self._awaiting.append(started)

        self.check_trust()
        self._mailbox.ask(wake)
        try:
            return started.result(ANSWER_WAIT_SECONDS).answer_to(subtype, **fields)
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

    def remember(self, choice: Choice, value: object) -> None:
        """For every later run."""
        self._mailbox.ask(partial(self._remember, choice, value))

    def remember_before_start(self, choice: Choice, value: object) -> bool:
        """False, with nothing changed, if a process already has its arguments."""

        def remember() -> bool:
            held_back = self._record.awaits_set_up or self._requests
            if self._child or (self._starting and not held_back):
                return False
            self._remember(choice, value)
            return True

        return self._mailbox.ask(remember)

    def hibernate(self) -> bool:
        """Give up the process if nothing would be lost. True if there is none now."""
        return self._mailbox.ask(self._hibernate)

    def catch_up(self) -> None:
        """Read what Claude's transcript has gained while this chat had no process."""
        self._errands.ask(lambda: None if self._child else self._catch_up(self._record.agent_home))

    def rewind(self, prompt_id: str) -> None:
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
        kept = self._record.copied_to(self._record.worktree_id).model_copy(update=fields)
        context.records.save(kept)
        Conversation(kept.id, context.database, context.bus).copy_from(self.conversation, None)
        self.change(**branched(self._record, fork_point(self.conversation, position)))
        self.conversation.remove(position)
        self.change_later(state="idle", last_message="")

    def _remember(self, choice: Choice, value: object) -> None:
        if choice == "effort":
            self._store(chat=self._record.chat.but(effort=value))
        else:
            self._store(**{choice: value})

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
            self._keep_typed_choice(prompt.text.split())
            if recap:
                self._live.recap = ""
                text = "Claude Code lacks part of this conversation, so it was given our record."
                self.conversation.save([NoticeItem(id=new_id(), code="recap", text=text)])

    def _keep_typed_choice(self, words: list[str]) -> None:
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
