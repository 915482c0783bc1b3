"""Starting and resuming one attempt. Each step may be cut short by a crash, and done again."""

import threading
from collections import defaultdict

from autosteer.git.history import resolve
from autosteer.sessions.model import SHELL, Env
from autosteer.sessions.session import Session
from autosteer.system.errors import Problem
from autosteer.system.model import revised
from autosteer.tasks.committing import commit_first
from autosteer.tasks.delegation import Descent
from autosteer.tasks.model import NewTask
from autosteer.tasks.naming import branch_for
from autosteer.tasks.records import AttemptRecord, TaskChanges, TaskRecord
from autosteer.tasks.survey import Sources
from autosteer.tasks.tasks import Tasks
from autosteer.worktrees.catalog.survey import is_in_parent, is_reverted
from autosteer.worktrees.model import Worktree


class Starter:
    def __init__(self, sources: Sources, tasks: Tasks) -> None:
        self._sources = sources
        self._records = sources.records
        self._worktrees = sources.worktrees
        self._sessions = sources.sessions
        self._tasks = tasks
        self.locks: defaultdict[str, threading.RLock] = defaultdict(threading.RLock)
        """By task. Whoever edits or cancels one holds its lock, so no start comes between."""
        self.making: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    def start(self, task_id: str, worktree_id: str, env: Env) -> None:
        with self.making[task_id]:  # The first attempt decides where the others start.
            with self.locks[task_id]:
                task, wanted = self._records.get(task_id), self._records.wanted(task_id)
            attempt = task.attempt(worktree_id)
            if task.cancelled_at or not (wanted and attempt and attempt.pending):
                return None
            if session := self._with_its_prompt(worktree_id):
                return self._note_started(task_id, worktree_id, session.id)
            if self._notes_a_lost_merge(task) or self._drops_as_outdone(task, worktree_id):
                return None
            wanted = revised(wanted, attempt.worker.model_dump(exclude={"program"}))
            wanted = self._tasks.checked(wanted, Descent(task.parent_id, task.depth), env)
            worktree = self._worktree(task, attempt, wanted, env)
        with self.locks[task_id]:
            task = self._records.get(task_id)
            if not ((attempt := task.attempt(worktree_id)) and attempt.pending):
                return None  # Another attempt has been kept meanwhile.
            if task.cancelled_at:
                self._worktrees.abandon(worktree_id)
                return None
            self._records.update_attempt(task_id, worktree_id, last_turn="stopped")
            try:
                info = self._tasks.begin(
                    worktree, wanted, wanted.prompt, env, bool(worktree.set_up)
                )
            except Exception:
                self._worktrees.abandon(worktree_id)
                raise
            return self._note_started(task_id, worktree_id, info.id)

    def resume(self, task_id: str, worktree_id: str, env: Env) -> None:
        with self.locks[task_id]:
            task = self._records.get(task_id)
            if task.cancelled_at or not (attempt := task.attempt(worktree_id)):
                return
            if self._worktrees.get(worktree_id).set_up:
                self._worktrees.set_ups.start(worktree_id, self._for_child(env))
                return
            session = self._sessions.get(attempt.session_id or "")
            if (error := session.info.error) and error.code == "rate_limit":
                tries = attempt.limit_tries + 1
                self._records.update_attempt(task_id, worktree_id, limit_tries=tries)
            self._sessions.go_on(session, env)

    def _notes_a_lost_merge(self, task: TaskRecord) -> bool:
        """Whether a task that it waits for was merged, removed, and then taken back with git."""
        listed = {each.id for each in self._worktrees.all()}
        awaited = filter(None, map(self._records.find, [] if task.start else task.dependencies))
        lost = [
            (below.id, each.worktree_id)
            for below in awaited
            for each in below.attempts
            if each.merged_into and each.worktree_id not in listed
            if self._is_still_merged(each) is False
        ]
        for task_id, worktree_id in lost:
            self._records.update_attempt(task_id, worktree_id, merged_into=None)
        return bool(lost)

    def _drops_as_outdone(self, task: TaskRecord, worktree_id: str) -> bool:
        """A merged rival that gets more work no longer reads as merged, but it has been chosen."""
        has_begun = self._worktrees.context.records.find(worktree_id)
        if has_begun or not any(map(self._is_still_merged, task.attempts)):
            return False

        def without_it(now: TaskRecord) -> TaskChanges:
            return {"attempts": [each for each in now.attempts if each.worktree_id != worktree_id]}

        self._records.change(task.id, without_it)
        return True

    def _is_still_merged(self, attempt: AttemptRecord) -> bool | None:
        """None if it was never seen merged, or git can no longer tell."""
        context, head = self._worktrees.context, attempt.merged_head
        if not (head and (record := context.records.find(attempt.worktree_id))):
            return None
        surveyor = context.catalog.surveyor(record.project_id)
        if not resolve(surveyor.git, head):
            return None
        git, position = surveyor.git, surveyor.locate_commit(record, record.branch, head)
        return is_in_parent(git, position) and not is_reverted(git, position, record.branch)

    def _note_started(self, task_id: str, worktree_id: str, session_id: str) -> None:
        self._records.update_attempt(task_id, worktree_id, pending=False, session_id=session_id)

    def _with_its_prompt(self, worktree_id: str) -> Session | None:
        """Return the session that had been given the prompt when the server died."""
        for session in self._sessions.all():
            info = session.info
            if info.worktree_id != worktree_id or info.agent == SHELL:
                continue
            if info.kind == "chat":
                has_it = bool(self._sessions.chat(info.id).conversation.landmarks())
            else:
                has_it = bool(info.unsent or info.unanswered or info.spoken)
            if has_it:
                return session
            session.discard()
        return None

    def _worktree(
        self, task: TaskRecord, attempt: AttemptRecord, wanted: NewTask, env: Env
    ) -> Worktree:
        id, context = attempt.worktree_id, self._worktrees.context
        # One that a crash left may lack its copied files, so it is made again if it holds no work.
        if context.records.find(id) and not self._worktrees.abandon(id):
            worktree = context.catalog.current(id).view()
            set_up = self._worktrees.set_ups.start(id, self._for_child(env))
            worktree = worktree.model_copy(update={"set_up": set_up})
        else:
            origin = self._origin(task, wanted, env) | {"branch": _branch(task, attempt, wanted)}
            worktree = self._tasks.new_worktree(
                revised(wanted, origin), env, task.branch_is_hint, id
            )
        if not task.start and worktree.head:
            self._records.update(task.id, start=(worktree.head, worktree.parent))
        return worktree

    def _origin(self, task: TaskRecord, wanted: NewTask, env: Env) -> dict[str, object]:
        if task.start and len(task.attempts) > 1:
            return {"base": task.start[0], "parent": task.start[1], "fetch": False}
        if not (task.on and (below := self._records.find(task.on))):
            return {}
        listed = {each.id: each for each in self._worktrees.refresh(task.project_id)}
        left = [listed[a.worktree_id] for a in below.attempts if a.worktree_id in listed]
        targets = [each.parent for each in left if each.merged]
        targets += [a.merged_into for a in below.attempts if a.worktree_id not in listed]
        if (target := next(filter(None, targets), None)) or not left:
            return {"base": target}
        worktree = left[0]
        if not worktree.branch:
            cause = f"'{below.title}' is on no branch, so nothing can be stacked on it."
            raise Problem(cause, "Check out a branch there, then resume this task.")
        with self.making[below.id]:
            commit_first(
                self._worktrees, self._sessions, worktree.id, below.title, self._for_child(env)
            )
        return {"base": worktree.branch, "fetch": False}

    def _for_child(self, env: Env) -> Env:
        return self._sessions.context.environments.for_child(env)


def _branch(task: TaskRecord, attempt: AttemptRecord, wanted: NewTask) -> str | None:
    if len(task.attempts) == 1:
        return wanted.branch
    worker = attempt.worker
    return f"{wanted.branch}-{branch_for(' '.join(filter(None, (worker.chat, worker.model))))}"
