"""What a session has from its worktree: its variables, its set-up, and a checkpoint each turn."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from autosteer.events.mailbox import Mailbox
from autosteer.git.placeholders import remove_placeholders
from autosteer.sessions.model import Env, SessionRecord, TurnEnded, TurnStarted
from autosteer.system.errors import Problem, as_problem
from autosteer.system.sandbox import Sandbox
from autosteer.worktrees.checkpoints.checkpoints import Start
from autosteer.worktrees.checkpoints.steps import Step
from autosteer.worktrees.creation.set_up import SetUpChanged
from autosteer.worktrees.lease import Share
from autosteer.worktrees.ports import worktree_variables
from autosteer.worktrees.worktrees import Worktrees

log = logging.getLogger(__name__)

ENTER_TO_TURN_SECONDS = 5.0  # A turn that begins later than this was not begun by that Enter.


@dataclass
class _Turns:
    """One session's checkpoints are taken in order, off its own thread."""

    mailbox: Mailbox
    begun: threading.Event | None = None
    """None between turns; set once this turn's first checkpoint is taken."""
    share: Share | None = None
    step: Step | None = None
    at_enter: tuple[Start, float] | None = None
    """The files when a person last pressed Enter between turns, and when that was."""


class Workplace:
    def __init__(self, worktrees: Worktrees) -> None:
        self._context = worktrees.context
        self._checkpoints = worktrees.checkpoints
        self._leases = worktrees.context.leases
        self._turns: dict[str, _Turns] = {}
        self._in_sandbox: dict[str, SessionRecord] = {}  # the sessions that have such a run
        self._in_sandbox_lock = threading.Lock()
        self._context.bus.subscribe(TurnStarted, self._on_turn_started)
        self._context.bus.subscribe(TurnEnded, self._on_turn_ended)

    def variables(self, record: SessionRecord) -> dict[str, str]:
        return worktree_variables(self._context.database, record.worktree_id)

    def enter_sandbox(self, record: SessionRecord) -> Sandbox:
        """Confine its worktree from now on, and return the bounds for its agent."""
        worktree = self._context.catalog.entry(record.worktree_id).record
        self._context.confinement.confine(worktree)
        sandbox = self._context.confinement.sandbox(worktree)
        sandbox.private.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.leave_sandbox(record.id)
        with self._in_sandbox_lock:
            self._tidy(record)
            self._in_sandbox[record.id] = record
        return sandbox

    def leave_sandbox(self, session_id: str) -> None:
        """Call it once no process of the session is left."""
        with self._in_sandbox_lock:
            if record := self._in_sandbox.pop(session_id, None):
                self._tidy(record)

    def _tidy(self, record: SessionRecord) -> None:
        if all(each.worktree_id != record.worktree_id for each in self._in_sandbox.values()):
            remove_placeholders([Path(record.path), record.cwd])

    def is_main(self, record: SessionRecord) -> bool:
        return self._context.catalog.entry(record.worktree_id).record.identity == "main"

    def confining(self, record: SessionRecord, env: Env) -> list[str]:
        """Return what goes before a command of ours that runs in its worktree."""
        if not self._context.confinement.holds(record.worktree_id):
            return []
        worktree = self._context.catalog.entry(record.worktree_id).record
        return self._context.confinement.sandbox(worktree).wrapper(env)

    def await_set_up(self, record: SessionRecord, over: threading.Event) -> None:
        """Raises unless it succeeds. Setting `over` gives up the wait."""

        def on_change(event: SetUpChanged) -> None:
            if event.worktree_id == record.worktree_id:
                over.set()

        unsubscribe = self._context.bus.subscribe(SetUpChanged, on_change)
        try:
            entry = self._context.catalog.entry(record.worktree_id)
            if entry.notes.set_up and entry.notes.set_up.state == "running":
                over.wait()
        finally:
            unsubscribe()
        if set_up := entry.notes.set_up:
            error = set_up.error.problem() if set_up.error else Problem("Set-up has not finished.")
            raise Problem(error.message, error.hint, "set_up")

    def before_prompt(
        self, record: SessionRecord, prompt_id: str | None, prompt: str
    ) -> threading.Event:
        """Called in a message, during a turn. The event is set once the files are saved."""
        turns, saved = self._begin(record), threading.Event()
        turns.mailbox.post(partial(_attempt, partial(self._label, turns, prompt_id, prompt)))
        turns.mailbox.post(saved.set)
        return saved

    def before_enter(self, record: SessionRecord) -> None:
        """Returns once the files are saved, for the turn that a person's Enter may begin."""
        turns = self._turns_of(record)
        if turns.begun is None:
            turns.mailbox.ask(partial(_attempt, partial(self._save_at_enter, turns, record)))

    def is_saving(self, session_id: str) -> bool:
        """Whether a turn has begun whose checkpoint is not taken yet."""
        turns = self._turns.get(session_id)
        return bool(turns and (begun := turns.begun) and not begun.is_set())

    def await_checkpoints(self, session_id: str | None = None) -> None:
        """Returns once the checkpoints that are due, of one session or of all, are taken."""
        for key, turns in list(self._turns.items()):
            if session_id in (None, key):
                turns.mailbox.ask(lambda: None)

    def _on_turn_started(self, event: TurnStarted) -> None:
        if unsent := event.session.unsent:
            self.before_prompt(event.session, None, unsent[0])
        else:
            self._begin(event.session)

    def _on_turn_ended(self, event: TurnEnded) -> None:
        turns = self._turns_of(event.session)
        turns.begun = None
        turns.mailbox.post(partial(_attempt, partial(self._end, turns)))
        if share := turns.share:
            turns.share, share.is_ending = None, True
            turns.mailbox.post(partial(self._leases.release, share))

    def _turns_of(self, record: SessionRecord) -> _Turns:
        return self._turns.setdefault(record.id, _Turns(Mailbox(self._context.scheduler)))

    def _begin(self, record: SessionRecord) -> _Turns:
        turns = self._turns_of(record)
        if turns.begun is None:
            turns.begun = threading.Event()
            turns.share = self._leases.share(record.worktree_id, record.id, record.name)
            turns.mailbox.post(partial(_attempt, partial(self._save, turns, record)))
            turns.mailbox.post(turns.begun.set)
        return turns

    def _save(self, turns: _Turns, record: SessionRecord) -> None:
        self._leases.await_free(record.worktree_id)
        (saved, at), turns.at_enter = turns.at_enter or (None, 0), None
        if record.unsent or time.monotonic() > at + ENTER_TO_TURN_SECONDS:
            saved = None
        turns.step = self._checkpoints.begin_turn(record.worktree_id, record.id, saved)

    def _save_at_enter(self, turns: _Turns, record: SessionRecord) -> None:
        self._leases.await_free(record.worktree_id)
        turns.at_enter = self._checkpoints.save_start(record.worktree_id), time.monotonic()

    def _label(self, turns: _Turns, prompt_id: str | None, prompt: str) -> None:
        if turns.step and not turns.step.prompt_id and (prompt_id or not turns.step.label):
            turns.step = self._checkpoints.label_turn(turns.step, prompt_id, prompt)

    def _end(self, turns: _Turns) -> None:
        step, turns.step = turns.step, None
        if step:
            self._checkpoints.end_turn(step.id)


def require_folder(folder: Path) -> None:
    if not folder.is_dir():
        raise Problem(
            f"The worktree's folder is gone: {folder}.",
            "Put the folder back, or start a new task from its branch.",
            "missing_worktree",
        )


def _attempt(checkpoint: Callable[[], None]) -> None:
    """The agent goes on without; Undo then says that there is no checkpoint."""
    try:
        checkpoint()
    except (Problem, OSError) as error:
        log.warning("No checkpoint was taken: %s", as_problem(error))
