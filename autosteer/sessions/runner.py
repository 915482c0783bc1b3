"""Starts and ends a session's processes, for chats and terminals alike.

Both are errands, which report back with a message that is tagged with its run.
"""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from autosteer.agents.adapters import DEFAULT, TRANSCRIBED, USAGE_RECORDS
from autosteer.events.scheduler import Work
from autosteer.sessions import sandboxing
from autosteer.sessions.context import SessionContext
from autosteer.sessions.driver import Driver
from autosteer.sessions.mailbox import SessionMailbox
from autosteer.sessions.model import SHELL, Env
from autosteer.sessions.preparation import Preparation
from autosteer.sessions.runs import Child
from autosteer.sessions.state import SessionState
from autosteer.sessions.trust_guard import TrustGuard
from autosteer.sessions.workplace import require_folder
from autosteer.system.errors import Problem, as_problem
from autosteer.system.model import Failure
from autosteer.system.own_command import with_own_command
from autosteer.system.sandbox import Sandbox

log = logging.getLogger(__name__)

Post = Callable[[Work], None]


class Runner:
    """Only the session's messages call its methods."""

    driver: Driver[Any]

    def __init__(
        self, state: SessionState, mailbox: SessionMailbox, context: SessionContext
    ) -> None:
        self._state = state
        self._mailbox = mailbox
        self._context = context
        self._run = 0  # rises whenever a run starts or ends, so that its late messages are dropped
        self._preparation: Preparation | None = None
        self._child: Child | None = None
        self._waits: list[threading.Event] = []  # for checkpoints, which a merge can hold up
        self.called_off = False  # by a person, before its process started
        self.env: Env = {}  # of the client that last started it
        self._begins_afresh = True
        self.trust = TrustGuard(state, mailbox, self, context)

    @property
    def is_starting(self) -> bool:
        return self._preparation is not None

    @property
    def is_active(self) -> bool:
        return self.is_starting or self._child is not None

    def use(self, driver: Driver[Any]) -> None:
        """Take another driver, which is possible only between runs."""
        assert not self.is_active
        self.driver, self.called_off = driver, False

    def for_this_run(self, *, here: bool = False) -> Post:
        """Posts messages that are dropped once the present run has ended."""
        run, post = self._run, self._mailbox.run_here if here else self._mailbox.post
        return lambda message: post(lambda: message() if self._run == run else None)

    def checkpoint(self, prompt_id: str | None, text: str) -> threading.Event:
        """Begin this prompt's turn. The agent must not get it until the event is set.

        The end of the run sets it too, so that no errand waits for a prompt that will not go out.
        """
        self._state.begin_turn()
        saved = self._context.workplace.before_prompt(self._state.record, prompt_id, text)
        self._waits = [*(wait for wait in self._waits if not wait.is_set()), saved]
        return saved

    def wake(self, env: Env, *, only_to_show: bool = False) -> None:
        """Start a run, unless there is one.

        It keeps its environment, and so its provider, unless it has failed or its program has
        exited, which a mended environment may cure. Being shown does not change a sleeper's state.
        """
        asleep = self._state.record.asleep
        if self.is_active:
            if asleep and self.is_starting and not only_to_show:
                self._state.update("starting")
            return
        self._run += 1
        self._preparation, self.called_off = Preparation(self._context), False
        if self.env or not self._state.record.providers:  # Else its start decides.
            self.env = env = self.env if self.env and (asleep or not self._begins_afresh) else env
        self.driver.starting()
        self._state.update(None if asleep and only_to_show else "starting")
        self._mailbox.errand(partial(self._start, self._preparation, env, self.for_this_run()))

    def rouse(self) -> None:
        """After a restart of the server there is no environment, until a client starts it."""
        if self._state.listed and self._state.record.asleep and self.env:
            self.wake(self.env, only_to_show=True)

    def call_off(self) -> None:
        """End a run that is starting or paused, and drop its prompts as stopping a turn does."""
        self.called_off = True
        self._state.update(unsent=[])
        self.end()

    def fail(self, error: Exception) -> None:
        """End the run, and show the error."""
        problem = self._context.environments.explain(as_problem(error))
        trace = problem.code == "internal" and error
        log.error("Session %s: %s", self._state.id, problem, exc_info=trace)
        self.end(problem)

    def end(self, problem: Problem | None = None) -> None:
        """Let go of the run at once; an errand ends whatever is left of its processes."""
        state, child = self._state, self._child
        if not self.is_active and not problem:
            return
        self.driver.ending()
        if self._preparation:
            self._preparation.cancel()
        self.trust.stop_guarding()
        while self._waits:
            self._waits.pop().set()
        self._run += 1
        self._preparation = self._child = state.pid = None
        state.keeps_awake = ""
        state.requests.clear()
        self._mailbox.errand(partial(self._context.runs.end, state.id))
        self._mailbox.errand(self.trust.remove_gate)
        self._mailbox.errand(partial(self._context.workplace.leave_sandbox, state.id))
        if child:
            self._mailbox.errand(child.close)
        if problem:
            state.stage("error", error=Failure.of(problem), unseen=True)
        with suppress(Problem):  # With a full disk, the next start tidies the items.
            self.driver.ended()
        self._begins_afresh = state.underlying in ("error", "exited")
        state.update()
        state.end_turn_if_at_rest()

    def _start(self, start: Preparation, env: Env, post: Post) -> None:
        """Prepare and start a process, as an errand."""
        context, state, driver = self._context, self._state, self.driver
        try:
            require_folder(Path(state.record.path))
            env = self._with_its_providers(env, post)
            if state.record.awaits_set_up:
                post(lambda: state.show_activity("Setting up"))
                start.await_set_up(state.record)
                post(lambda: state.show_activity("", awaits_set_up=False))
            if driver.needs_trust and (findings := self.trust.before_a_start()):
                return post(partial(self.trust.ask, findings, partial(self._start_again, env)))
            context.runs.end(state.id)
            own = context.environments.for_child(env) | context.workplace.variables(state.record)
            own = self._at_home(own, post)
            if state.record.agent != SHELL:
                own = with_own_command(own, context.home)
            route = DEFAULT.providers.route_of(own)
            post(lambda: state.update(route=route))
            self._note_home(own, post)
            container = start.container(state.record, own, driver.show)
            state.contained = container is not None
            state.sandbox, own = self._bounds(own, post)
            launch = driver.launch(own)
            launch = container.wrap(launch, Path(state.record.path)) if container else launch
            if state.record.unsent and (saved := self._mailbox.ask(partial(self._begin, start))):
                saved.wait()
            if start.cancelled:
                return None
            child = context.runs.start(state.id, launch, driver.spawn)
        except Exception as error:
            return post(partial(self.fail, error))
        return self._mailbox.post(partial(self._adopt, start, child))

    def _with_its_providers(self, env: Env, post: Post) -> Env:
        """Whoever is the first to wake a conversation in this server must not move it by that."""
        context, record = self._context, self._state.record
        if not self.env:
            env = context.providers.kept(record, env, not context.workplace.is_main(record))
        mark = "" if record.agent == SHELL else context.providers.note(record, env)

        def keep() -> None:
            self.env = env
            self._state.update(providers=mark)

        post(keep)
        return env

    def _bounds(self, env: dict[str, str], post: Post) -> tuple[Sandbox | None, dict[str, str]]:
        """Return its sandbox if it has one, and the environment with what holds it to its mode."""
        context, state, record = self._context, self._state, self._state.record
        sandbox, notice = None, ""
        if record.mode == "sandboxed" and record.agent != SHELL:
            config = context.projects.settings(record.project_id)
            sandboxing.require_able(record.program, record.agent_name, config, env)
            sandbox = context.workplace.enter_sandbox(record)
            notice = sandboxing.widening_notice(record.program, env, record.cwd)
            own = sandboxing.sandbox_of(record.program, record.agent_name).variables(sandbox, env)
        else:
            own = self.trust.install_gate(env)
        if notice or record.notice.startswith(sandboxing.WIDENED):
            post(lambda: state.update(notice=notice))
        return sandbox, env | own

    def _at_home(self, env: dict[str, str], post: Post) -> dict[str, str]:
        """A conversation stays with the folder, and so the account, that the agent keeps it in."""
        record = self._state.record
        if not (record.agent_home and (files := USAGE_RECORDS.get(record.program))):
            return env
        home, fork = Path(record.agent_home), record.chat.fork
        ids = [record.conversation_id, fork.conversation_id if fork else None]

        def has_it(folder: Path) -> bool:
            return any(any(files.sources_of(folder, id)) for id in ids if id)

        if home == files.home_of(env) or has_it(files.home_of(env)) or not has_it(home):
            return env
        post(lambda: setattr(self, "env", files.with_home(self.env, home)))
        return files.with_home(env, home)

    def _note_home(self, env: Env, post: Post) -> None:
        """The drivers store it themselves for an agent whose transcripts they read."""
        program = self._state.record.program
        if program in USAGE_RECORDS and program not in TRANSCRIBED:
            home = str(USAGE_RECORDS[program].home_of(env))
            post(lambda: self._state.update(agent_home=home))

    def _begin(self, start: Preparation) -> threading.Event | None:
        """A terminal's first prompt may be among its arguments."""
        return None if start.cancelled else self.checkpoint(None, self._state.record.unsent[0])

    def _adopt(self, start: Preparation, child: Child) -> None:
        if start.cancelled:  # The errand that ends it is already queued.
            self._mailbox.errand(child.close)
            return
        self._preparation, self._child, self._state.pid = None, child, child.pid
        self.driver.started(child)

    def _start_again(self, env: Env, first: Work) -> None:
        self._mailbox.errand(first)
        self._preparation = None
        self.wake(env)
