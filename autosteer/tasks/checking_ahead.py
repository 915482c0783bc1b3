"""Which ready task has its merged result checked next, while no other check or merge is running."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from autosteer.config.settings import SettingsChanged
from autosteer.events.jobs import JobChanged
from autosteer.events.mailbox import Mailbox
from autosteer.projects.model import ProjectChanged
from autosteer.system.errors import Problem
from autosteer.tasks.board import Board
from autosteer.tasks.follow_ups import FollowUps
from autosteer.tasks.records import RecordsChanged
from autosteer.tasks.survey import Sources
from autosteer.worktrees.catalog.catalog import Entry
from autosteer.worktrees.merging.foresight import JOB
from autosteer.worktrees.model import WorktreeChanged

log = logging.getLogger(__name__)

# One merge is often followed by the next, which would outdate the check.
QUIET_SECONDS = 2
# Each merge outdates the results of all the others, so merging many would cost their square.
TASKS_FOR_A_MOVE = 5
GIVES_WAY_TO = ("check", "merge")


class Question(NamedTuple):
    """It is another whenever the merged result may be."""

    worktree_id: str
    parent_tip: str
    own_key: str


class CheckingAhead:
    def __init__(self, sources: Sources, board: Board, follow_ups: FollowUps) -> None:
        self._sources = sources
        self._board = board
        self._follow_ups = follow_ups
        self._context = context = sources.worktrees.context
        self._mailbox = Mailbox(context.scheduler)
        self._timer = context.scheduler.timer(partial(self._mailbox.post, self._look))
        self._seen: dict[str, object] = {}
        self._asked: dict[str, Question] = {}  # by worktree: the last one that needs no more work
        self._after_a_turn: set[str] = set()
        self._current: Question | None = None
        self._job_id: str | None = None
        self._is_closing = False
        context.bus.subscribe(WorktreeChanged, self._on_worktree)
        context.bus.subscribe(JobChanged, self._on_job)
        for cause in (RecordsChanged, SettingsChanged, ProjectChanged):
            context.bus.subscribe(cause, lambda _: self._soon())

    def after_turn(self, worktree_id: str) -> None:
        """It is checked however many other tasks are ready."""
        self._after_a_turn.add(worktree_id)
        self._soon()

    def close(self) -> None:
        self._is_closing = True
        self._timer.cancel()

    def _on_worktree(self, event: WorktreeChanged) -> None:
        worktree = event.worktree
        if worktree.check:
            question = _question_of(self._context.catalog.entry(worktree.id))
            marks = question, worktree.blocker, bool(worktree.files)
            if self._seen.get(worktree.id) != marks:
                self._seen[worktree.id] = marks
                self._soon()

    def _on_job(self, event: JobChanged) -> None:
        if event.job.kind == JOB:
            self._job_id = event.job.id
        elif event.job.kind in GIVES_WAY_TO and event.job.state != "running":
            self._soon()

    def _soon(self) -> None:
        if self._seen and not self._is_closing:
            self._timer.start(QUIET_SECONDS)

    def _look(self) -> None:
        if self._is_closing:
            return
        due = list(self._due())
        if self._current:
            if self._current not in due:
                self._context.standby.call_off()
                self._soon()  # Its job may not have begun yet.
        elif due and all(job.kind not in GIVES_WAY_TO for job in self._context.jobs.running()):
            self._current, self._job_id = due[0], None
            self._context.scheduler.submit(partial(self._ask, due[0]))

    def _due(self) -> Iterator[Question]:
        owners = {a.worktree_id: t for t in self._sources.records.all() for a in t.attempts}
        wanted = {
            entry.record.id: question
            for entry in self._context.catalog.entries()
            if entry.changes
            and (question := _question_of(entry))
            and self._follow_ups.wants_checks(entry.record.project_id, owners.get(entry.record.id))
        }
        if wanted.items() <= self._asked.items():
            return
        attempts = (each for task in self._board.now().tasks for each in task.attempts)
        ready = {each.worktree_id for each in attempts if each.stage == "ready"}
        places = Counter[str]()
        for id, question in wanted.items():
            if id in ready:
                places[question.parent_tip] += 1
                has_a_place = places[question.parent_tip] <= TASKS_FOR_A_MOVE
                if (has_a_place or id in self._after_a_turn) and self._asked.get(id) != question:
                    yield question

    def _ask(self, question: Question) -> None:
        """This runs on a thread of its own."""
        id, worktrees = question.worktree_id, self._sources.worktrees
        try:
            entry = replace(self._context.catalog.current(id))  # The catalog's own keeps changing.
            if _question_of(entry) == question and not self._is_closing:
                env = self._follow_ups.env_of(self._sources.records.adopt(entry.view()), id)
                worktrees.foresight.check(entry, self._follow_ups.for_child(env))
        except (Problem, OSError) as error:  # The merge meets the same, and says so.
            log.info("A merged result was not checked ahead: %s", error)
        finally:
            self._mailbox.post(partial(self._answered, question))

    def _answered(self, question: Question) -> None:
        self._current = None
        if not self._job_id or self._job_id != self._context.standby.called_off:
            self._asked[question.worktree_id] = question
            self._after_a_turn.discard(question.worktree_id)
        if not self._timer.running:
            self._look()


def _question_of(entry: Entry) -> Question | None:
    check, tip = entry.notes.check, entry.position.parent_tip
    is_passed = check and check.passed and not check.stale
    return Question(entry.record.id, tip, check.key) if check and tip and is_passed else None
