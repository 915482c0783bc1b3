"""One session, for as long as the server lives: open or closed, as a chat or as a terminal.

Any thread may call its public methods, but none of its own messages or errands.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar, Unpack, final

from autosteer.agents.requests import Answer
from autosteer.events.scheduler import Work
from autosteer.sessions.chat.agents import require_other_view
from autosteer.sessions.chat.driver import ChatDriver
from autosteer.sessions.context import SessionContext
from autosteer.sessions.creation import reopening
from autosteer.sessions.driver import Driver
from autosteer.sessions.mailbox import SessionMailbox, Steps
from autosteer.sessions.model import SHELL, Env, Kind, Notes, SessionInfo, SessionRecord
from autosteer.sessions.rest import found_objection, known_objection
from autosteer.sessions.runner import Runner
from autosteer.sessions.state import SessionState
from autosteer.sessions.terminal.agent import AgentDriver
from autosteer.sessions.terminal.shell import ShellDriver
from autosteer.system.errors import Problem
from autosteer.traces.files import TraceFiles
from autosteer.worktrees.model import Worktree

Result = TypeVar("Result")

CONTINUE = "Continue."
_OTHER_VIEW: dict[Kind, Kind] = {"chat": "terminal", "terminal": "chat"}


@final
class Session:
    def __init__(
        self, record: SessionRecord, context: SessionContext, listed: dict[str, "Session"]
    ) -> None:
        self.id = record.id
        self._context = context
        self._listed = listed  # It is among them while it is open.
        self._state = SessionState(
            record, context.bus, context.records.save, context.approvals.applies
        )
        self._mailbox = SessionMailbox(context.scheduler, lambda error: self._runner.fail(error))
        self._runner: Runner = Runner(self._state, self._mailbox, context)
        self._runner.use(self._new_driver(record.kind))

    @property
    def info(self) -> SessionInfo:
        return self._state.info

    @property
    def env(self) -> Env:
        """The environment of the client that last started the session."""
        return self._runner.env

    @property
    def driver(self) -> Driver[Any]:
        """It may be another by the time that a command runs."""
        return self._runner.driver

    @property
    def trusted_files(self) -> frozenset[str]:
        return self._runner.trust.files

    def read(self) -> str:
        return self.driver.read()

    def command(self, message: Callable[[], Result]) -> Result:
        """Run it after the commands that came before, unless those have closed the session."""

        def while_open() -> Result:
            self._require_open()
            return message()

        return self._mailbox.command(while_open)

    def long_command(self, steps: Callable[[], Steps]) -> None:
        def while_open() -> Steps:
            self._require_open()
            yield from steps()

        self._mailbox.long_command(while_open())

    def await_messages(self) -> None:
        """Returns once `info` shows what was posted before."""
        self._mailbox.ask(lambda: None)

    def await_checkpoints(self) -> None:
        """Returns once those are taken that are due for the state which `info` shows."""
        self.await_messages()
        self._context.workplace.await_checkpoints(self.id)

    # The record.

    def update(self, **notes: Unpack[Notes]) -> None:
        self.command(lambda: self._state.store(**notes))

    def update_later(self, **notes: Unpack[Notes]) -> None:
        """Update the record without waiting, even if the session has been closed meanwhile."""
        self._mailbox.post(lambda: self._state.update(**notes))

    # Prompts and requests.

    def start(self, env: Env) -> None:
        """Nothing has failed if its providers are lost, so only the caller is told of that."""
        context, record = self._context, self._state.record
        try:
            if not self._runner.env:
                context.providers.kept(record, env, not context.workplace.is_main(record))
        except Problem:
            self.command(lambda: self._state.update(asleep=False))
            raise
        self.command(partial(self._runner.wake, env, only_to_show=True))

    def retry_later(self, env: Env) -> None:
        """Start, with the prompts that a failed start left unsent. A person's Stop holds."""

        def retry() -> None:
            if self._state.listed and not self._runner.called_off:
                self.driver.retry(env)

        self._mailbox.command_later(retry)

    def send(self, text: str, env: Env) -> None:
        self.check_trust(for_a_prompt=True)
        self.command(lambda: self.driver.send(text, env))

    def go_on(self, env: Env) -> None:
        """Take up a turn that was stopped, unless it is at work again already."""

        def go_on() -> None:
            if not self.info.working:
                self.driver.go_on(CONTINUE, env)
                self._state.update(cut_off=False, over_budget="")

        self.check_trust(for_a_prompt=True)
        self.command(go_on)

    def interrupt(self) -> None:
        self.command(self._interrupt)

    def stop_at_budget(self, why: str) -> None:
        def stop() -> None:
            if self.info.working:
                self._state.update(over_budget=why, over_budget_at=time.time(), unseen=True)
                self._interrupt()

        self.command(stop)

    def answer(self, request_id: str | None, answer: Answer) -> None:
        """Answer one request, or the oldest. The first answer wins."""
        self.command(partial(self._state.answer, request_id, answer))

    def hand_on(self) -> None:
        """Its work is taken over or merged, so it neither needs a person nor is resumed."""

        def hand_on() -> None:
            has_failed = self._state.underlying == "error"
            self._state.stage(cut_off=False, over_budget="")
            self._state.update("idle" if has_failed else None, unseen=False, unsent=[])

        self.command(hand_on)

    def take_verdict(self, request_id: str, approve: bool, reason: str) -> bool:
        """Apply auto-approval's verdict, or return False if the request has left its hands."""
        return self._mailbox.ask(partial(self._state.take_verdict, request_id, approve, reason))

    def stop_judging(self) -> None:
        """Take its requests back from auto-approval."""
        self._mailbox.ask(self._state.stop_judging)

    def check_trust(self, *, for_a_prompt: bool = False) -> None:
        """Pause or resume its agent, as the files are now."""
        self._runner.trust.check(for_a_prompt=for_a_prompt)

    def notice_trust(self) -> None:
        """Go on if what it asks about has been trusted elsewhere."""
        self._runner.trust.notice_grant()

    # Its life.

    def create(self) -> None:
        def create() -> None:
            self._state.store()
            self._appear()

        self._mailbox.command(create)

    def load(self) -> None:
        """List it again, if it was open when the server stopped or its project was removed."""

        def load() -> None:
            state = self._state
            if not (state.listed or state.deleted or state.record.closed):
                self._recover()

        self._mailbox.command(load)

    def reopen(self, worktree: Worktree | None) -> None:
        """Open the session again, in `worktree` as that is now, or else where it was."""

        def reopen() -> None:
            if self._state.deleted:
                raise no_closed_session(self.id)
            if not self._state.listed:
                self._state.store(**reopening(self._state.record, worktree))
                self._recover()

        self._mailbox.command(reopen)

    def switch(self, env: Env, confirmed: bool) -> None:
        """Show its conversation as a terminal if it is a chat, and as a chat if not."""
        self.long_command(partial(self._switch, env, confirmed))

    def stop(self) -> None:
        """End its processes, and return when they are gone."""
        self._mailbox.long_command(self._stop())

    def hibernate(self, is_in_view: Callable[[], bool]) -> str:
        """Give up its process, or return why it stays awake."""
        state, why = self._state, ""

        def look_further() -> None:
            nonlocal why
            why = found_objection(state, self.driver, self._context.runs)

        def hibernate() -> Steps:
            nonlocal why
            since = self.info.changed_at
            if not (why := known_objection(state, self.driver, is_in_view())):
                yield look_further
            why = why or known_objection(state, self.driver, is_in_view())
            if not why and self.info.changed_at == since:
                self.driver.fall_asleep()

        self.long_command(hibernate)
        return why

    def rouse(self) -> None:
        """Wake a terminal that has hibernated in this server, since it is shown."""
        self._mailbox.command_later(self._runner.rouse)

    def shut_down(self) -> None:
        """Stop it because the server is stopping, and mark a turn that this cuts off."""
        self._mailbox.long_command(self._shut_down())

    def close(self, *, confirmed: bool) -> None:
        """End its processes. What it holds stays in the store, so that it can be reopened."""
        self._mailbox.long_command(self._close(confirmed))

    def unload(self) -> None:
        """End its processes, and delete its trace. It stays open in the store."""
        self._mailbox.long_command(self._unload())

    def discard(self) -> None:
        """Delete one that holds nothing to come back to."""
        self._mailbox.long_command(self._discard())

    def prune(self, closed: SessionRecord) -> None:
        """Delete its trace and screen, unless it has been reopened since it was `closed`.

        A terminal that had nothing else goes too.
        """

        def prune() -> None:
            if self._context.records.get(self.id) == closed:
                if closed.kind == "terminal" and not closed.conversation_id:
                    self._context.records.delete(self.id)
                    self._state.deleted = True
                delete_files(self._context, self.id)

        self._mailbox.command(prune)

    # Messages.

    def _require_open(self) -> None:
        if not self._state.listed:
            raise Problem("The session is closed.", "Reopen it, or start a new one.", "not_found")

    def _interrupt(self) -> None:
        is_only_shown = self.info.asleep and not self.info.working
        if (self._runner.is_starting and not is_only_shown) or self._state.paused:
            self._runner.call_off()
        else:
            self.driver.interrupt()

    def _new_driver(self, kind: Kind) -> Driver[Any]:
        terminal = ShellDriver if self._state.record.agent == SHELL else AgentDriver
        driver = ChatDriver if kind == "chat" else terminal
        return driver(self._state, self._mailbox, self._runner, self._context)

    def _appear(self) -> None:
        self._listed[self.id] = self
        self._state.appear()

    def _recover(self) -> None:
        self._appear()
        self._end_with_the_server(self.driver.ended)

    def _shut_down(self) -> Steps:
        self._end_with_the_server(self._runner.end)
        yield from self._stop()

    def _end_with_the_server(self, end: Work) -> None:
        in_turn = self.driver.is_in_turn()
        with suppress(Problem):  # A full disk must not keep the server from starting.
            end()
        if in_turn:
            self._state.mark_cut_off()
            self.driver.cut_off()

    def _stop(self) -> Steps:
        self._runner.end()
        yield lambda: None  # It follows the errands that end the processes.

    def _put_away(self) -> Steps:
        """The driver is replaced by one that holds no screen."""
        self._runner.end()
        try:
            yield self.driver.close
        finally:
            self._runner.use(self._new_driver(self._state.record.kind))
            if self._listed.pop(self.id, None):
                self._state.disappear()

    def _close(self, confirmed: bool) -> Steps:
        if not self._state.listed:
            return
        if self.info.working and not confirmed:
            message = f"'{self.info.name}' is still working, and closing it stops it."
            raise Problem(message, code="needs_consent")
        self._state.store(closed=True, closed_at=time.time())
        yield from self._put_away()

    def _unload(self) -> Steps:
        yield from self._put_away()
        yield partial(delete_trace, self._context, self.id)

    def _discard(self) -> Steps:
        yield from self._put_away()
        self._state.deleted = True
        yield partial(delete_files, self._context, self.id)
        with suppress(Problem):  # The disk may be full, which is what stopped it.
            yield partial(self._context.records.delete, self.id)

    def _switch(self, env: Env, confirmed: bool) -> Steps:
        info = self.info
        require_other_view(info, self._context.projects.settings(info.project_id))
        old, kind = self.driver, _OTHER_VIEW[info.kind]
        draft = old.look_for_the_last_time() if isinstance(old, AgentDriver) else ""
        losses = []
        if info.working or info.background or info.chat.tasks:
            losses.append(f"'{info.name}' is still working, and switching stops it.")
        if draft and isinstance(old, AgentDriver) and old.hides_draft():
            losses.append("The input box holds more than it shows, and switching loses the rest.")
        if losses and not confirmed:
            raise Problem(" ".join(losses), code="needs_consent")
        self._runner.end()
        try:
            yield old.close
            new, record = self._new_driver(kind), self._state.record
            if isinstance(old, ChatDriver):
                yield from old.give_way_to_terminal()
            if isinstance(new, ChatDriver):
                yield from new.follow_terminal([*record.unsent, *filter(None, [draft])])
            self._runner.use(new)  # first, since clients ask for the new view once they hear of it
            spoken = self._state.record.spoken or bool(record.last_message)
            self._state.store(kind=kind, spoken=spoken, unsent=[], asleep=False)
        except Exception:
            self._runner.use(self._new_driver(info.kind))
            raise
        self._runner.wake(env)


def no_closed_session(session_id: str) -> Problem:
    return Problem(f"There is no closed session '{session_id}'.", code="not_found")


def delete_files(context: SessionContext, session_id: str) -> None:
    delete_trace(context, session_id)
    context.home.saved_screen(session_id).unlink(missing_ok=True)


def delete_trace(context: SessionContext, session_id: str) -> None:
    for file in TraceFiles(context.home.traces, session_id).all().values():
        file.unlink(missing_ok=True)
