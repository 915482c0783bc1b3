"""Stops a turn at the first report of usage that reaches its task's budget, or the day's."""

import logging
from functools import partial

from autosteer.agents.adapters import DEFAULT, TRANSCRIBED, USAGE_RECORDS
from autosteer.config.settings import SettingsChanged
from autosteer.events.mailbox import Mailbox
from autosteer.reactions.counting import Counting
from autosteer.sessions.model import SHELL, Env, SessionChanged, SessionInfo, TurnStarted
from autosteer.sessions.session import Session
from autosteer.system.errors import Problem
from autosteer.system.words import some_of
from autosteer.tasks.records import TaskRecord
from autosteer.tasks.stages import was_stopped_today
from autosteer.tasks.survey import Sources
from autosteer.usage.ledger import Counted

log = logging.getLogger(__name__)

# Most agents tell of their usage only in their own files, and nothing says when those grow.
COUNT_EVERY_SECONDS = 1.0
# An agent that still spends this long after it was stopped loses its process.
PATIENCE_SECONDS = 5.0


class BudgetGuard:
    def __init__(self, sources: Sources, counting: Counting) -> None:
        self._sources = sources
        self._budgets = sources.budgets
        self._counting = counting
        context = sources.sessions.context
        self._now = context.scheduler.now
        self._mailbox = Mailbox(context.scheduler)
        self._timer = context.scheduler.timer(lambda: self._mailbox.post(self._count))
        self._stopped_at: dict[str, float] = {}
        self._unanswered: set[str] = set()  # terminals with no response yet
        context.bus.subscribe(Counted, self._on_counted)
        context.bus.subscribe(TurnStarted, self._on_turn_started)
        context.bus.subscribe(SettingsChanged, lambda _: self.check())
        context.bus.subscribe(SessionChanged, self._on_changed)

    def check(self) -> None:
        self._mailbox.post(self._count)

    def go_on(self, env: Env, among: list[TaskRecord] | None = None) -> None:
        """Resume what a budget stopped and now allows. The queue resumes its own, slot by slot."""
        refused: list[tuple[str, Problem]] = []
        for session in self._sources.sessions.all():
            info = session.info
            task = self._sources.records.owner_of(info.worktree_id)
            attempt = task and task.attempt(info.worktree_id)
            is_queued = attempt and attempt.session_id == info.id
            if among is None:
                is_meant = was_stopped_today(info)
            else:
                is_meant = any(task and task.id == each.id for each in among)
            is_free = not (task and task.cancelled_at) and not self._budgets.overrun(task)
            if info.over_budget and is_meant and is_free and not is_queued:
                try:
                    self._sources.sessions.go_on(
                        session, session.env or self._same(info, task, env)
                    )
                except Problem as problem:
                    refused.append((f"'{info.name}'", problem))
        if refused:
            names, first = some_of([name for name, _ in refused], 5), refused[0][1]
            cause = f"The budget was changed, but {names} could not go on. {first.message}"
            raise Problem(cause, first.hint, first.code)

    def _same(self, info: SessionInfo, task: TaskRecord | None, env: Env) -> Env:
        """After a restart, whoever adds to a budget must not choose a session's provider by it."""
        if task:
            env = self._sources.environments.for_going_on(task, env)
        route = DEFAULT.providers.route_of(
            self._sources.sessions.context.environments.for_child(env)
        )
        if info.program == DEFAULT.id and info.route != route:
            cause = "AutoSteer was restarted, and no longer has its provider's variables."
            raise Problem(cause, "Send it a prompt from a shell that has them.")
        return env

    def _on_counted(self, event: Counted) -> None:
        self._unanswered.discard(event.session_id)
        self._mailbox.post(partial(self._enforce, event.worktree_id))

    def _on_turn_started(self, event: TurnStarted) -> None:
        info = event.session
        self._stopped_at.pop(info.id, None)
        if info.kind == "terminal" and info.program in USAGE_RECORDS:
            self._unanswered.add(info.id)
        self._mailbox.post(self._enforce)

    def _on_changed(self, event: SessionChanged) -> None:
        now, before = event.session, event.previous
        # Not when its turn begins, which may be long before its program has started.
        has_moved = before and now.state != before.state
        if has_moved and _may_spend(now) and not (_is_told(now) or self._timer.running):
            self._timer.start(COUNT_EVERY_SECONDS)
        # Codex says how full its context is after each response.
        if before and now.working and now.chat.context != before.chat.context:
            self.check()

    def _count(self) -> None:
        budgeted = [session.info for session, _ in self._budgeted()]
        if untold := [info for info in budgeted if not _is_told(info)]:
            self._counting.count(untold)
            self._timer.start(COUNT_EVERY_SECONDS)
        self._enforce()

    def _enforce(self, spent_in: str | None = None) -> None:
        for session, task in self._budgeted():
            if session.id in self._unanswered:
                continue  # A terminal that is stopped before its first response drops the prompt.
            if not (overrun := self._budgets.overrun(task)):
                continue
            try:
                if session.id not in self._stopped_at:
                    self._stopped_at[session.id] = self._now()
                    session.stop_at_budget(f"{overrun.status}.")
                elif session.info.worktree_id == spent_in and self._is_overdue(session):
                    session.stop()
            except Problem as problem:
                log.info("Session %s was not stopped at its budget: %s", session.id, problem)

    def _is_overdue(self, session: Session) -> bool:
        return self._now() > self._stopped_at[session.id] + PATIENCE_SECONDS

    def _budgeted(self) -> list[tuple[Session, TaskRecord | None]]:
        """List the sessions that may be spending now, and that a budget applies to."""
        active = (s for s in self._sources.sessions.all() if _may_spend(s.info))
        owned = ((s, self._sources.records.owner_of(s.info.worktree_id)) for s in active)
        daily = self._budgets.daily()
        return [(session, task) for session, task in owned if daily or self._budgets.limits(task)]


def _may_spend(info: SessionInfo) -> bool:
    return info.agent != SHELL and (info.state in ("busy", "waiting") or bool(info.chat.tasks))


def _is_told(info: SessionInfo) -> bool:
    """Whether each of its responses reaches the ledger as it comes."""
    return info.kind == "chat" and info.program in TRANSCRIBED
