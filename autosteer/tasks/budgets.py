"""What tasks and the day have cost, against their budgets."""

import threading
from datetime import date

from autosteer.config.settings import Settings
from autosteer.events.bus import Bus
from autosteer.store.database import Database
from autosteer.system.errors import Problem
from autosteer.tasks.queue.state import QueueState
from autosteer.tasks.records import TaskRecord, TaskRecords
from autosteer.tasks.stages import needs_you
from autosteer.tasks.task import Standing
from autosteer.usage.ledger import Counted
from autosteer.usage.reports import Scope, Spent, total

TODAY = ""


def dollars(amount: float) -> str:
    return f"${amount:,.2f}".removesuffix(".00") if amount >= 0.01 else f"${amount:g}"


class Budgets:
    def __init__(
        self,
        records: TaskRecords,
        state: QueueState,
        settings: Settings,
        database: Database,
        bus: Bus,
    ) -> None:
        self._records = records
        self._state = state
        self.settings = settings
        self._database = database
        self._lock = threading.Lock()
        self._sums: dict[str, Spent] = {}  # by worktree, or TODAY
        self._changed: set[str] = set()
        self._day = date.today()
        bus.subscribe(Counted, lambda event: self._changed.update((event.worktree_id, TODAY)))

    def of_worktree(self, worktree_id: str) -> Spent:
        return self._sum(worktree_id, Scope(worktree_id=worktree_id))

    def today(self) -> Spent:
        if self._day != date.today():
            self._day = date.today()
            self._changed.add(TODAY)
        return self._sum(TODAY, Scope(days=1))

    def daily(self) -> float | None:
        """Return today's budget, with what was added to it."""
        budget = self.settings.current().tasks.daily_budget
        return budget and budget + self._state.added_today()

    def add_for_today(self, amount: float) -> None:
        """That much more can be spent, however far the last response went over."""
        if not (budget := self.daily()):
            hint = "Set `tasks.dailyBudget` first."
            raise Problem("There is no daily budget to add to.", hint, "bad_input")
        self._state.add_for_today(amount + max(0, (self.today().cost_usd or 0) - budget))

    def change(self, record: TaskRecord, total: float | None, more: float | None) -> TaskRecord:
        """Set or remove a task's budget, or add to the one that holds it up.

        It returns the task whose budget that is.
        """
        if more is None:
            return self._records.update(record.id, budget=total)
        found = self.used_up(record)
        task = found[0] if found else record
        if not task.budget:
            raise Problem("That task has no budget to add to.", "Give it one first.", "bad_input")
        spent = cost_of(self.of_task(task))
        return self._records.update(task.id, budget=round(max(task.budget, spent) + more, 6))

    def unblock(self, record: TaskRecord) -> TaskRecord:
        """Remove the budget that cannot count a task's model, and return whose that was."""
        found = self.used_up(record)
        if not found or found[1].reason != "unpriced":
            return record
        return self._records.update(found[0].id, budget=None)

    def of_task(self, record: TaskRecord) -> list[Spent]:
        """List what each of its attempts has cost, and those of the tasks that it handed down."""
        attempts = (each for task in self._records.family(record) for each in task.attempts)
        return [self.of_worktree(each.worktree_id) for each in attempts if not each.pending]

    def limits(self, record: TaskRecord | None) -> bool:
        """Whether this task, or one above it, has a budget."""
        return any(each.budget for each in self._records.lineage(record))

    def used_up(self, record: TaskRecord | None) -> tuple[TaskRecord, Standing] | None:
        """Return the task, this one or one above it, whose budget allows no more, and why."""
        unpriced = None  # The highest is named, since none below it would free the task.
        for task in self._records.lineage(record):
            if not task.budget:
                continue
            sums, whose = self.of_task(task), "its" if task is record else "its parent's"
            if cost_of(sums) >= task.budget:
                return task, needs_you("budget", f"Stopped at {whose} budget")
            if any(each.partial for each in sums):
                status = f"Stopped, since {whose} budget cannot count a model without a known price"
                unpriced = task, needs_you("unpriced", status)
        return unpriced

    def overrun_today(self) -> Standing | None:
        if (budget := self.daily()) and (self.today().cost_usd or 0) >= budget:
            return needs_you("daily_budget", f"Stopped at today's budget of {dollars(budget)}")
        return None

    def overrun(self, record: TaskRecord | None) -> Standing | None:
        """Say why no more may be spent on a task, or on work that belongs to none."""
        found = self.used_up(record)
        return found[1] if found else self.overrun_today()

    def _sum(self, key: str, scope: Scope) -> Spent:
        with self._lock:
            if key in self._changed or key not in self._sums:
                self._changed.discard(key)  # first, so that what comes meanwhile is not missed
                self._sums[key] = total(self._database, scope)
            return self._sums[key]


def cost_of(sums: list[Spent]) -> float:
    return round(sum(each.cost_usd or 0 for each in sums), 9)
