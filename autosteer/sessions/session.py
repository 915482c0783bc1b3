"""A session's runs: how each process starts and ends, for chats and terminals alike.

A message never waits for git or a child. Starting and ending processes are errands, which run in
order on another thread and report back with a message tagged with the run.
"""

import logging
import time
from abc import abstractmethod
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Generic

from autosteer.agents.claude.providers import route_of
from autosteer.events.mailbox import Mailbox
from autosteer.events.scheduler import Work
from autosteer.sessions.context import SessionContext
from autosteer.sessions.model import SessionRecord
from autosteer.sessions.preparation import Preparation
from autosteer.sessions.runs import ChildT, Launch
from autosteer.sessions.trusting import TrustingSession
from autosteer.sessions.workplace import require_folder
from autosteer.system.errors import Problem, as_problem
from autosteer.system.model import Failure, new_id

log = logging.getLogger(__name__)

Env = Mapping[str, str]


class Session(TrustingSession, Generic[ChildT]):
    def __init__(self, record: SessionRecord, context: SessionContext) -> None:
        super().__init__(record, context)
        self._errands = Mailbox(context.scheduler)
        self._run = 0  # rises whenever a run starts or ends, so that its late messages are dropped
        self._starting: Preparation | None = None
        self._interrupted = False  # by a person, before its process started
        self._child: ChildT | None = None
        self.env: Env = {}  # of the client that last started it

    # What each kind of session supplies.

    @abstractmethod
    def read(self) -> str:
        """The conversation, or the history and screen, as plain text. Runs on any thread."""

    @abstractmethod
    def _launch(self, env: dict[str, str]) -> Launch:
        """What to run. Called in an errand, after the previous run is gone."""

    @abstractmethod
    def _spawn(self, launch: Launch) -> ChildT:
        """Start the process, in an errand, without reading from it yet."""

    @abstractmethod
    def _started(self, child: ChildT) -> None:
        """Begin reading, through `_for_this_run`, and set the state."""

    @abstractmethod
    def _ended(self) -> None:
        """The run is over or never began: drop what belonged to it, and set the state."""

    @abstractmethod
    def _send(self, text: str, env: Env) -> None: ...

    @abstractmethod
    def _interrupt(self) -> None: ...

    def _recover(self) -> None:
        with suppress(Problem):  # A full disk must not keep the server from starting.
            self._ended()

    def _mark_cut_off(self) -> str:
        """Returns what the user is told."""
        text = "AutoSteer stopped in the middle of this turn."
        self._update(unseen=True, cut_off=True, last_message=text)
        return text

    def _before_turn(self, prompt_id: str | None, text: str) -> None:
        """An errand that finishes before a prompt goes out."""
        self._context.workplace.before_turn(self._record, prompt_id, text)
        # Stopped meanwhile, it has no change of state left to end this turn.
        self._post(lambda: None if self.info.working else self._context.workplace.end_turn(self.id))

    def _retry(self, env: Env) -> None:
        self._wake(env)

    def _needs_trust(self) -> bool:
        return True

    def _show(self, text: str) -> None:
        """Output of what runs before the agent. Called in an errand."""

    # Commands.

    def recover(self) -> None:
        """Called once on a stored session, when none of its processes is left."""
        self._mailbox.ask(self._recover)

    def start(self, env: Env) -> None:
        self._mailbox.ask(partial(self._wake, env))

    def retry(self, env: Env) -> None:
        """Start, with the prompts that a failed start left unsent. A person's Stop holds."""
        self._mailbox.ask(lambda: None if self._interrupted else self._retry(env))

    def send(self, text: str, env: Env) -> None:
        self.check_trust(for_a_prompt=True)
        self._mailbox.ask(partial(self._send, text, env))

    def interrupt(self) -> None:
        self._mailbox.ask(
            lambda: self._call_off() if self._starting or self._paused else self._interrupt()
        )

    def stop(self) -> None:
        """End its processes, and return when they are gone."""
        self._mailbox.ask(self._end_run)
        self._errands.ask(lambda: None)

    def close(self) -> None:
        self.change(closed=True, closed_at=time.time())
        self.stop()

    def hand_over(self) -> SessionRecord:
        """Stop for good, so that a session of the other kind can take its record."""
        self.stop()
        self._mailbox.ask(lambda: setattr(self, "_replaced", True))
        self.stop()
        return self._record

    # Runs.

    @property
    def _pid(self) -> int | None:
        return self._child.pid if self._child else None

    def _for_this_run(self) -> Callable[[Work], None]:
        """A `_post` whose messages are dropped once the present run has ended."""
        run = self._run
        return lambda message: self._post(lambda: message() if self._run == run else None)

    def _wake(self, env: Env) -> None:
        """Start a run, unless there is one."""
        if self._record.closed or self._replaced:
            raise Problem("The session is closed.", "Reopen it, or start a new one.", "not_found")
        if self._child or self._starting:
            return
        self._run += 1
        self._starting, self._interrupted = Preparation(self._context), False
        self.env = env
        self._update(state="starting")
        self._errands.post(partial(self._start_run, self._starting, env, self._for_this_run()))

    def _start_run(self, start: Preparation, env: Env, post: Callable[[Work], None]) -> None:
        """An errand."""
        context = self._context
        try:
            require_folder(Path(self._record.path))
            if self._record.awaits_set_up:
                post(partial(self._set_activity, "Setting up"))
                start.await_set_up(self._record)
                post(partial(self._set_activity, "", awaits_set_up=False))
            if self._needs_trust():
                record = self._record
                review = context.trust.review(record.project_id, record.path, record.folder)
                if review.findings:
                    again = partial(self._start_again, env)
                    return post(partial(self._ask_for_trust, new_id(), review.findings, again))
            context.runs.end(self.id)
            own = context.environments.for_child(env) | context.workplace.variables(self._record)
            post(partial(self._update, route=route_of(own)))
            container = start.container(self._record, own, self._show)
            self._contained = container is not None
            own |= self._gate_variables(own)
            launch = self._launch(own)
            launch = container.wrap(launch, Path(self._record.path)) if container else launch
            if unsent := self._record.unsent:
                self._before_turn(None, unsent[0])
            if start.cancelled:
                return None
            child = context.runs.start(self.id, launch, self._spawn)
        except Exception as error:
            return post(partial(self._fail, error))
        return self._post(partial(self._adopt, start, child))

    def _adopt(self, start: Preparation, child: ChildT) -> None:
        if start.cancelled:  # The errand that ends it is already queued.
            self._errands.post(child.close)
            return
        self._starting = None
        self._child = child
        self._started(child)

    def _start_again(self, env: Env, first: Work) -> None:
        self._errands.post(first)
        self._starting = None
        self._wake(env)

    def _fail(self, error: Exception) -> None:
        problem = self._context.environments.explain(as_problem(error))
        log.error("Session %s: %s", self.id, problem, exc_info=problem.code == "internal" and error)
        self._end_run(problem)

    def _call_off(self) -> None:
        """End a run that is starting or paused, and drop its prompts as stopping a turn does."""
        self._interrupted = True
        self._update(unsent=[])
        self._end_run()

    def _end_run(self, problem: Problem | None = None) -> None:
        """Let go of the run at once; an errand ends whatever is left of its processes."""
        child, active = self._child, self._starting or self._child
        if not active and not problem:
            return
        if self._starting:
            self._starting.cancel()
        self._stop_guarding()
        self._run += 1
        self._starting = None
        self._child = None
        self._requests.clear()
        self._errands.post(partial(self._context.runs.end, self.id))
        self._errands.post(self._gate.remove)
        if child:
            self._errands.post(child.close)
        if problem:
            self._state = "error"
            failure = {"error": Failure.of(problem), "unseen": True}
            self._record = self._record.model_copy(update=failure)
        with suppress(Problem):  # With a full disk, the next start tidies the items.
            self._ended()
        self._update()
