"""What a person does to the queue and to the tasks in it."""

import time
from contextlib import suppress
from functools import partial

from pydantic import Field

from autosteer.projects.trust import TrustGranted
from autosteer.sessions.model import NAME_LIMIT, SHELL, Env
from autosteer.sessions.session import Session
from autosteer.system.errors import Problem
from autosteer.system.model import Model, new_id, revised
from autosteer.system.words import some_of
from autosteer.tasks.model import Prompt
from autosteer.tasks.naming import title_for
from autosteer.tasks.queue.adding import Adder, Dependencies, QueuedTask, require_no_cycle
from autosteer.tasks.queue.dispatch import Dispatcher
from autosteer.tasks.queue.starting import Starter
from autosteer.tasks.records import Cancellation, TaskChanges, TaskRecord
from autosteer.tasks.survey import Sources
from autosteer.tasks.task import Attempt, Task
from autosteer.tasks.tasks import Tasks
from autosteer.tasks.turns import TurnLog


class Edit(Model):
    """Whatever is None stays as it is."""

    title: str | None = Field(default=None, max_length=NAME_LIMIT)
    pinned: bool | None = None
    prompt: Prompt | None = None
    seen_prompt: str | None = None
    """The prompt that was edited. The edit is refused if it has another by now."""
    waits: Dependencies | None = None


class Queue:
    def __init__(self, sources: Sources, tasks: Tasks, turns: TurnLog) -> None:
        self._sources = sources
        self._records = sources.records
        self._board = board = tasks.board
        self._adder = Adder(sources, tasks)
        self._starter = Starter(sources, tasks)
        self.dispatcher = Dispatcher(sources, board, self._starter)
        self._turns = turns
        self._reopen = tasks.remover.reopen_session
        context = sources.worktrees.context
        context.bus.subscribe(
            TrustGranted, lambda _: context.scheduler.submit(partial(self.retry, "untrusted"))
        )
        if self._records.has_unattended():
            self.dispatcher.wake()

    def add(self, wanted: QueuedTask, env: Env, agent: str | None) -> list[Task]:
        added = self._adder.add(wanted, env, agent)
        self.dispatcher.wake()
        return added

    def edit(self, task: TaskRecord, edit: Edit) -> None:
        waits = edit.waits and self._adder.resolve(edit.waits, task.project_id)
        with self._starter.locks[task.id]:
            task = self._records.get(task.id)
            if edit.prompt is not None or waits:
                self._require_waiting(task)
            if waits:
                require_no_cycle(self._records, task, waits)
            if edit.prompt is not None:
                self._set_prompt(task, edit.prompt, edit.seen_prompt)
            if waits:
                # A start that failed may have left its commit, which would end every wait.
                self._records.update(task.id, after=waits.after, on=waits.on, start=None)
        if edit.title is not None:
            title = " ".join(edit.title.split())
            self._records.update(task.id, title=title or self._title_of_prompt(task.id))
        if edit.pinned is not None:
            self._records.update(task.id, pinned=edit.pinned)

    def move(self, task: TaskRecord, before: TaskRecord | None) -> None:
        """Put a task in front of another, or else at the end."""
        if before and before.id == task.id:
            return
        places = [each.position for each in self._records.all() if each.id != task.id]
        if before:
            ahead = max((at for at in places if at < before.position), default=before.position - 2)
            self._records.update(task.id, position=(ahead + before.position) / 2)
        else:
            self._records.update(task.id, position=max(places, default=0) + 1)

    def start_next(self, task: TaskRecord) -> None:
        """It takes the next free slot, and waits for no other task."""
        with self._starter.locks[task.id]:
            self._require_waiting(self._records.get(task.id))
            first = min(each.position for each in self._records.all()) - 1
            self._records.update(task.id, after=[], on=None, position=first, cancelled_at=None)

    def cancel(self, task: TaskRecord) -> None:
        """Stop a task, and those that it has handed down. Their prompts and files stay."""
        tasks, together = self._board.now().tasks, new_id()
        merged = {each.id for each in tasks if each.stage == "merged"}
        halted = {each.id for each in tasks if each.reason in ("set_up", "stopped", "error")}
        if task.id in merged:
            hint = "Undo the merge, or move it to the trash."
            raise Problem("That task is merged, so it cannot be cancelled.", hint, "bad_input")
        for member in self._records.family(task):
            with self._starter.locks[member.id]:
                if member.id in merged or self._records.get(member.id).cancelled_at:
                    continue
                self._sources.sessions.stop(self._agents_of(member))
                for attempt in member.attempts:
                    with suppress(Problem):  # It has no worktree.
                        self._sources.worktrees.set_ups.stop(attempt.worktree_id)
                how = Cancellation(id=together, was_halted=member.id in halted)
                self._records.update(member.id, cancelled_at=time.time(), cancellation=how)
                jobs = self._sources.worktrees.context.jobs
                for attempt in member.attempts:
                    jobs.stop(attempt.worktree_id, "check", "check_ahead", "review")

    def resume(self, task: TaskRecord, env: Env, confirmed: bool) -> None:
        """Take up a task that was cancelled, stopped or could not start.

        It changes to this environment's providers only after an error or a restart.
        The tasks that it has handed down come back too, if they were cancelled with it.
        """
        budgets = self._sources.budgets
        if overrun := budgets.overrun(task):
            raise Problem(f"{overrun.status}.", "Add to the budget first.", "budget")
        resumed = [task, *(child for child, _ in self._cancelled_with(task))]
        if not confirmed and any(self._would_move(each, env) for each in resumed):
            cause = "AutoSteer was restarted, and this task had other provider variables."
            hint = f"To keep them, run `autosteer task resume {task.id}` in a shell that has them."
            raise Problem(cause, hint, "needs_consent")
        refused: list[tuple[str, Problem]] = []
        # Children come first, so that a parent which goes on never finds them cancelled.
        for child, how in self._cancelled_with(task):
            try:
                if how.was_halted or budgets.overrun(child):
                    self._records.update(child.id, cancelled_at=None)
                else:
                    self._go_on(child, env)
            except Problem as problem:
                refused.append((f"'{child.title}'", problem))
        self._go_on(task, env)
        if refused:
            names, first = some_of([name for name, _ in refused], 5), refused[0][1]
            cause = f"The task was resumed, but {names} could not go on. {first.message}"
            raise Problem(cause, first.hint, first.code)

    def resume_all(self, env: Env) -> None:
        """End a pause, and try again whatever could not start, each with its own providers."""
        for task in self._board.now().tasks:
            if task.reason in ("problem", "environment"):
                record = self._records.get(task.id)
                with suppress(Problem):  # It goes on waiting for a shell that has them.
                    self._take_up(record, self._sources.environments.for_going_on(record, env))
        self._sources.state.pause(False)

    def retry(self, code: str) -> None:
        """Try again whatever a problem with this code has held up."""
        for task in self._records.all():
            for attempt in task.attempts:
                if attempt.problem and attempt.problem.code == code:
                    self._records.update_attempt(task.id, attempt.worktree_id, problem=None)
                    self._turns.try_again(attempt.worktree_id)

    def forget(self, task: TaskRecord) -> None:
        """Delete a cancelled task that has no worktree, and its prompt with it."""
        with self._starter.locks[task.id]:
            shown = self._board.find(task.id)
            if shown.stage != "cancelled" or shown.attempts:
                cause = "Only a cancelled task that has no worktree can be deleted."
                raise Problem(cause, "Cancel it, and move its worktrees to the trash.", "bad_input")
            started = [each for each in task.attempts if not each.pending]
            if started:  # They are in the trash, and come back with their task.
                self._records.update(task.id, attempts=started)
            else:
                self._records.delete(task.id)

    def drop_planned(self, task: TaskRecord) -> None:
        """One that has got as far as a worktree stays, so that it can go to the trash."""
        has_worktree = self._sources.worktrees.context.records.find

        def without_them(now: TaskRecord) -> TaskChanges:
            left = (a for a in now.attempts if not a.pending or has_worktree(a.worktree_id))
            return {"attempts": [revised(each, {"pending": False}) for each in left]}

        with self._starter.making[task.id], self._starter.locks[task.id]:
            self._records.change(task.id, without_them)

    def _cancelled_with(self, task: TaskRecord) -> list[tuple[TaskRecord, Cancellation]]:
        """List what it has handed down and was cancelled together with, the deepest first."""
        if not (task.cancelled_at and (own := task.cancellation)):
            return []
        listed = {each.id for each in self._board.now().tasks}
        below = (each for each in self._records.family(task)[:0:-1] if each.id in listed)
        cancelled = ((each, each.cancellation) for each in below if each.cancelled_at)
        return [(each, how) for each, how in cancelled if how and how.id == own.id]

    def _would_move(self, task: TaskRecord, env: Env) -> bool:
        """Whether a restart has lost its providers, and this environment leads to others."""
        environments, context = self._sources.environments, self._sources.sessions.context
        if environments.given(task.id):
            return False
        starts_more = task.review_with or any(each.pending for each in task.attempts)
        if starts_more and not environments.matches(task, env):
            return True
        had = (r for a in task.attempts for r in context.records.of("worktree_id", a.worktree_id))
        return any(context.providers.would_choose(each, env) for each in had)

    def _go_on(self, task: TaskRecord, env: Env) -> None:
        sources, environments = self._sources, self._sources.environments
        with self._starter.locks[task.id]:
            shown = self._board.find(task.id)
            if not any(a.reason in ("error", "problem") for a in (*shown.attempts, *shown.planned)):
                env = environments.renewed(environments.given(task.id), env)
            self._take_up(task, env)
            for attempt in self._board.find(task.id).attempts:
                if attempt.reason == "set_up":
                    sources.worktrees.set_ups.start(attempt.worktree_id, self._for_child(env))
                elif attempt.reason in ("stopped", "error"):
                    for session in self._halted_in(task, attempt):
                        own = session.env if attempt.reason == "stopped" else None
                        sources.sessions.go_on(session, environments.renewed(own, env))

    def _halted_in(self, task: TaskRecord, attempt: Attempt) -> list[Session]:
        """List the sessions whose turns are to go on. One that was closed is opened again."""
        sources, id = self._sources, attempt.worktree_id
        record = self._records.get(task.id).attempt(id)
        stopped = record.stopped if record else []
        still_open = [
            each
            for each in sources.agents_in(id)
            if each.info.state == "error" or each.info.cut_off or each.info.id in stopped
        ]
        stored = sources.sessions.context.records.of("worktree_id", id)
        had = [each for each in stored if each.agent != SHELL]
        if not had:
            cause = f"{attempt.branch or attempt.path} has no session that could go on."
            raise Problem(cause, "Start one in its worktree, with `autosteer session new`.")
        closed = [self._reopen(each.id) for each in had if each.closed and each.id in stopped]
        first = next((each for each in had if each.id == attempt.session), had[-1])
        return [*still_open, *closed] or [self._reopen(first.id)]

    def _take_up(self, task: TaskRecord, env: Env) -> None:
        environments = self._sources.environments
        environments.give(task.id, env)
        self._records.update(
            task.id, cancelled_at=None, environment=environments.fingerprint_for(task, env)
        )
        for attempt in task.attempts:
            self._sources.sessions.context.providers.choose(attempt.worktree_id, env)
            self._records.update_attempt(task.id, attempt.worktree_id, problem=None, limit_tries=0)
            self._turns.try_again(attempt.worktree_id)

    def _set_prompt(self, task: TaskRecord, prompt: str, seen: str | None) -> None:
        before = self._records.wanted(task.id)
        assert before
        if seen not in (None, before.prompt):
            hint = "Nothing was changed. Open it again to see the new one."
            raise Problem("The prompt of this task has been edited elsewhere.", hint, "stale")
        self._records.set_prompt(task.id, prompt)
        if task.title == title_for(before.prompt):
            self._records.update(task.id, title=title_for(prompt))

    def _title_of_prompt(self, task_id: str) -> str | None:
        wanted = self._records.wanted(task_id)
        return title_for(wanted.prompt) if wanted else None

    def _require_waiting(self, task: TaskRecord) -> None:
        if any(not a.pending or self._board.is_doing(a.worktree_id) for a in task.attempts):
            hint = "Nothing was changed. Send its agent a message instead."
            raise Problem("That task has started already.", hint, "started")

    def _agents_of(self, task: TaskRecord) -> list[Session]:
        sessions = self._sources.sessions.all()
        return [s for s in sessions if s.info.agent != SHELL and task.attempt(s.info.worktree_id)]

    def _for_child(self, env: Env) -> Env:
        return self._sources.sessions.context.environments.for_child(env)
