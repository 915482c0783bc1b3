"""The state machine that chats and terminals share.

A session handles one message at a time, in its mailbox. Public methods may be called from any
thread; private ones only from a message, unless they say otherwise. A message never waits for git
or a child: starting and ending processes are errands, which run in order on another thread and
report back with a message tagged with the run.
"""

import logging
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Generic

from autosteer.agents.requests import Answer, Request
from autosteer.events.jobs import JobControl
from autosteer.events.mailbox import Mailbox
from autosteer.events.scheduler import Work
from autosteer.projects.model import TrustReview
from autosteer.sessions.containers import Container
from autosteer.sessions.context import SessionContext
from autosteer.sessions.model import SHELL, SessionChanged, SessionInfo, SessionRecord, State
from autosteer.sessions.runs import ChildT, Launch
from autosteer.system.errors import Problem, as_problem
from autosteer.system.model import Failure, new_id

log = logging.getLogger(__name__)

Env = Mapping[str, str]


class Session(ABC, Generic[ChildT]):
    def __init__(self, record: SessionRecord, context: SessionContext) -> None:
        self.id = record.id
        self._context = context
        self._record = record
        self._mailbox = Mailbox(context.scheduler)
        self._errands = Mailbox(context.scheduler)
        self._run = 0  # rises whenever a run starts or ends, so that its late messages are dropped
        self._starting = False
        self._child: ChildT | None = None
        self._state: State = record.state  # what it would be if no request were open
        self._activity = ""
        self._requests: dict[str, tuple[Request, Callable[[Answer], None]]] = {}
        self._contained = False  # its run is in a devcontainer
        self._preparing: JobControl | None = None  # what a start is waiting for
        self._set_up_over = threading.Event()
        self._replaced = False
        self.env: Env = {}  # of the client that last started it
        self.info = SessionInfo(**dict(record))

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

    def _before_turn(self, prompt_id: str | None, text: str) -> None:
        """An errand that finishes before a prompt goes out."""
        self._context.workplace.before_turn(self._record, prompt_id, text)

    def _retry(self, env: Env) -> None:
        self._wake(env)

    def _needs_trust(self) -> bool:
        return True

    def _attended(self) -> bool:
        """A person is at its requests already, so auto-approval keeps out."""
        return False

    def _show(self, text: str) -> None:
        """Output of what runs before the agent. Called in an errand."""

    # Commands.

    def recover(self) -> None:
        """Called once on a stored session, when none of its processes is left."""
        self._mailbox.ask(self._recover)

    def start(self, env: Env) -> None:
        self._mailbox.ask(partial(self._wake, env))

    def retry(self, env: Env) -> None:
        """Start, with the prompts that a failed start left unsent."""
        self._mailbox.ask(partial(self._retry, env))

    def send(self, text: str, env: Env) -> None:
        self._mailbox.ask(partial(self._send, text, env))

    def interrupt(self) -> None:
        self._mailbox.ask(lambda: self._end_run() if self._starting else self._interrupt())

    def answer(self, request_id: str | None, answer: Answer) -> None:
        """Answer one request, or the oldest. The first answer wins."""
        self._mailbox.ask(partial(self._answer, request_id, answer))

    def settle(self, request_id: str, approve: bool, reason: str) -> bool:
        """Auto-approval's verdict. False if the request has left its hands meanwhile."""
        return self._mailbox.ask(partial(self._settle_request, request_id, approve, reason))

    def stop_judging(self) -> None:
        """Take its requests back from auto-approval."""
        self._mailbox.ask(self._stop_judging)

    def change(self, **fields: object) -> None:
        """Store new values for fields of the record."""
        self._mailbox.ask(partial(self._store, **fields))

    def change_later(self, **fields: Any) -> None:
        """The same for listeners, which must not wait."""
        self._post(lambda: self._update(**fields))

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

    # Messages.

    def _post(self, message: Work, *, hurry: bool = True) -> None:
        """Runs on any thread. A message that fails ends the run and shows as the error."""

        def guarded() -> None:
            try:
                if not self._replaced:
                    message()
            except Exception as error:
                self._fail(error)

        self._mailbox.post(guarded, hurry=hurry)

    def _for_this_run(self) -> Callable[[Work], None]:
        """A `_post` whose messages are dropped once the present run has ended."""
        run = self._run
        return lambda message: self._post(lambda: message() if self._run == run else None)

    # State.

    def _update(self, *, state: State | None = None, **fields: Any) -> None:
        """Clients are told even when the disk is full: the next change stores it all."""
        if state:
            self._state = state
            if state != "error":
                fields.setdefault("error", None)
            if state != "busy":
                self._activity = ""
        shown = "waiting" if self._requests else self._state
        if shown != self._record.state:
            fields |= {"state": shown, "changed_at": time.time()}
        record = self._record.model_copy(update=fields)
        if record != self._record:
            self._record = record
            try:
                self._context.records.save(record)
            except Problem as problem:
                log.warning("Session %s was not stored: %s", self.id, problem)
        self._publish()

    def _store(self, **fields: object) -> None:
        record = self._record.model_copy(update=fields)
        self._context.records.save(record)
        self._record = record
        self._publish()

    def _publish(self) -> None:
        requests = [request for request, _ in self._requests.values()]
        info = SessionInfo(
            **dict(self._record),
            pid=self._child.pid if self._child else None,
            activity=self._activity,
            request=requests[0] if requests else None,
            requests=requests,
        )
        if info != self.info:
            previous, self.info = self.info, info
            self._context.bus.publish(SessionChanged(info, previous))

    def _fail(self, error: Exception) -> None:
        problem = as_problem(error)
        log.error("Session %s: %s", self.id, problem, exc_info=problem.code == "internal" and error)
        self._end_run(problem)

    # Requests.

    def _open_request(self, request: Request, deliver: Callable[[Answer], None]) -> None:
        """`deliver` hands the answer to the agent, or raises a Problem to keep the request open."""
        if not self._attended() and self._context.approvals.applies(self._record, request):
            request = request.model_copy(update={"judging": True})
        self._requests[request.id] = (request, deliver)
        self._update()

    def _settle_request(self, request_id: str, approve: bool, reason: str) -> bool:
        if request_id not in self._requests or not self._requests[request_id][0].judging:
            return False
        if approve:
            self._answer(request_id, Answer(decision="allow", text=f"Auto-approved: {reason}"))
        else:
            request, deliver = self._requests[request_id]
            left = request.model_copy(update={"judging": False, "verdict": reason})
            self._requests[request_id] = (left, deliver)
            self._update()
        return True

    def _stop_judging(self) -> None:
        for request_id in list(self._requests):
            self._settle_request(request_id, False, "You took it over.")

    def _close_request(self, request_id: str) -> None:
        self._requests.pop(request_id, None)
        self._update()

    def _answer(self, request_id: str | None, answer: Answer) -> None:
        key = request_id or next(iter(self._requests), "")
        if key not in self._requests:
            cause = "That request was already answered or withdrawn."
            raise Problem(
                cause if request_id else "The session is not waiting for an answer.",
                f"`autosteer session show {self.id}` shows what it needs now.",
                "stale_request",
            )
        request, deliver = self._requests[key]
        if answer.decision == "answer" and request.kind != "question":
            raise Problem("This request is not a question.", "Allow it or deny it.", "bad_input")
        if answer.decision == "allow" and request.kind == "question":
            raise Problem("This request is a question.", "Answer it or deny it.", "bad_input")
        if answer.grant is not None and answer.grant >= len(request.grants):
            raise Problem("This request offers no such rule.", "Allow it once.", "bad_input")
        deliver(answer)
        self._close_request(key)

    # Runs.

    def _wake(self, env: Env) -> None:
        """Start a run, unless there is one."""
        if self._record.closed or self._replaced:
            raise Problem("The session is closed.", "Reopen it, or start a new one.", "not_found")
        if self._child or self._starting:
            return
        self._run += 1
        self._starting = True
        self.env = env
        self._update(state="starting")
        self._errands.post(partial(self._start_run, self._run, env, self._for_this_run()))

    def _start_run(self, run: int, env: Env, post: Callable[[Work], None]) -> None:
        """An errand."""
        context, folder = self._context, Path(self._record.path)
        try:
            require_folder(folder)
            if self._record.awaits_set_up:
                self._await_set_up(run, post)
            if self._needs_trust():
                review = context.trust.review(self._record.project_id, folder)
                if review.findings:
                    return post(partial(self._ask_for_trust, review, env))
            context.runs.end(self.id)
            own = context.environments.for_child(env) | context.workplace.variables(self._record)
            launch = self._launch_in_place(run, folder, own)
            if self._record.unsent:
                self._before_turn(None, self._record.unsent[0])
            child = context.runs.start(self.id, launch, self._spawn)
        except Exception as error:
            return post(partial(self._fail, error))
        return self._post(partial(self._adopt, run, child))

    def _await_set_up(self, run: int, post: Callable[[Work], None]) -> None:
        """An errand."""

        def show(activity: str, **fields: object) -> None:
            self._activity = activity
            self._update(state=None, **fields)

        self._set_up_over = over = threading.Event()
        if run != self._run:
            over.set()
        post(partial(show, "Setting up"))
        self._context.workplace.await_set_up(self._record, over)
        post(partial(show, "", awaits_set_up=False))

    def _launch_in_place(self, run: int, folder: Path, env: dict[str, str]) -> Launch:
        """On the host, or in the project's devcontainer once that is up. An errand."""
        context, record = self._context, self._record
        settings = context.projects.settings(record.project_id).devcontainer
        container = None if record.agent == SHELL else Container.of(settings)
        self._contained = container is not None
        if not container:
            return self._launch(env)

        def bring_up(job: JobControl) -> None:
            self._preparing = job
            job.update(worktree_id=record.worktree_id)
            if run != self._run:
                job.cancel()
            container.bring_up(folder, env, job, self._show)

        context.jobs.run("container", "Start the devcontainer", bring_up, record.project_id)
        return container.wrap(self._launch(env))

    def _adopt(self, run: int, child: ChildT) -> None:
        if run != self._run:  # Stopped meanwhile; the errand that ends it is already queued.
            self._errands.post(child.close)
            return
        self._starting = False
        self._child = child
        self._started(child)

    def _ask_for_trust(self, review: TrustReview, env: Env) -> None:
        def deliver(answer: Answer) -> None:
            if answer.decision == "deny":
                self._end_run()
                return
            digests = [finding.digest for finding in review.findings]
            grant = partial(self._context.trust.grant, review.project_id, digests)
            self._errands.post(grant)
            self._starting = False
            self._wake(env)

        lines = (f"{found.file}: {found.what}: {found.runs}" for found in review.findings)
        text = "Trust what this worktree would run?"
        self._open_request(
            Request(id=new_id(), kind="trust", text=text, detail="\n".join(lines)), deliver
        )

    def _end_run(self, problem: Problem | None = None) -> None:
        """Let go of the run at once; an errand ends whatever is left of its processes."""
        child, active = self._child, self._starting or self._child
        if not active and not problem:
            return
        self._run += 1
        self._starting = False
        self._child = None
        self._requests.clear()
        self._set_up_over.set()
        if self._preparing and not self._preparing.finished.is_set():
            self._preparing.cancel()
        self._errands.post(partial(self._context.runs.end, self.id))
        if child:
            self._errands.post(child.close)
        if problem:
            self._state = "error"
            failure = {"error": Failure.of(problem), "unseen": True}
            self._record = self._record.model_copy(update=failure)
        with suppress(Problem):  # With a full disk, the next start tidies the items.
            self._ended()
        self._update()


def require_folder(folder: Path) -> None:
    if not folder.is_dir():
        raise Problem(
            f"The worktree's folder is gone: {folder}.",
            "Put the folder back, or start a new task from its branch.",
            "missing_worktree",
        )
