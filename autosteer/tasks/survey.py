"""One look at all tasks: their records, with the worktrees and sessions as they are now."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from autosteer.config.settings import Settings
from autosteer.sessions.model import SHELL, SessionInfo
from autosteer.sessions.session import Session
from autosteer.sessions.sessions import Sessions
from autosteer.tasks.budgets import Budgets, cost_of
from autosteer.tasks.queue import holds
from autosteer.tasks.queue.environment import TaskEnvironments
from autosteer.tasks.queue.state import QueueState
from autosteer.tasks.records import AttemptRecord, TaskRecord, TaskRecords, of_its_own
from autosteer.tasks.stages import Facts, held_by, is_resumable, of_all, queued, stage_of
from autosteer.tasks.task import Attempt, Planned, Standing, Task
from autosteer.worktrees.model import Worktree
from autosteer.worktrees.worktrees import Worktrees

CANCELLED = Standing(stage="cancelled")
MERGED_AND_REMOVED = Standing(stage="merged", status="Another attempt was merged")
PAUSED = queued("paused", "The queue is paused")


@dataclass(frozen=True)
class Sources:
    records: TaskRecords
    state: QueueState
    budgets: Budgets
    environments: TaskEnvironments
    worktrees: Worktrees
    sessions: Sessions

    def agents_in(self, worktree_id: str) -> list[Session]:
        """List its open sessions other than shells. The one that changed last comes first."""
        here = (each for each in self.sessions.all() if each.info.worktree_id == worktree_id)
        agents = (each for each in here if each.info.agent != SHELL)
        return sorted(agents, key=lambda each: each.info.changed_at, reverse=True)


def sources_of(worktrees: Worktrees, sessions: Sessions, settings: Settings) -> Sources:
    context = worktrees.context
    records = TaskRecords(context.database, context.bus)
    state = QueueState(context.database, context.bus)
    budgets = Budgets(records, state, settings, context.database, context.bus)
    environments = TaskEnvironments(sessions.context.environments, context.user_env)
    return Sources(records, state, budgets, environments, worktrees, sessions)


class Survey:
    def __init__(self, sources: Sources, doing: Mapping[str, str]) -> None:
        """`doing` must be read before the rest, since work is done before it leaves there."""
        self._sources = sources
        self._doing = doing
        stored = sources.records.all()
        self.worktrees = {each.id: each for each in sources.worktrees.all() if not each.is_main}
        infos = sources.sessions.infos()
        self._agents: defaultdict[str, list[SessionInfo]] = defaultdict(list)
        for info in sorted(infos, key=lambda each: each.created_at):
            if info.agent != SHELL:
                self._agents[info.worktree_id].append(info)
        owned = {attempt.worktree_id for record in stored for attempt in record.attempts}
        others = (of_its_own(each) for each in self.worktrees.values() if each.id not in owned)
        listed = set(sources.worktrees.context.projects.ids())
        self.records = {each.id: each for each in (*stored, *others) if each.project_id in listed}
        self._parents = {each.parent_id for each in stored}
        self.limits = holds.PlanLimits(sources.sessions.context.limits, infos)
        self._today = sources.budgets.overrun_today()
        self._described: dict[str, Task | None] = {}

    def tasks(self) -> list[Task]:
        """List those that are queued or have a worktree outside the trash, in their order."""
        found = filter(None, map(self._task, self.records))
        return sorted(found, key=lambda task: task.position)

    def _task(self, id: str) -> Task | None:
        if id not in self._described:
            self._described[id] = self._describe(self.records[id]) if id in self.records else None
        return self._described[id]

    def _describe(self, record: TaskRecord) -> Task | None:
        begun = [a for a in record.attempts if not a.pending and a.worktree_id in self.worktrees]
        pending = [each for each in record.attempts if each.pending]
        removed = (each for each in record.attempts if each.worktree_id not in self.worktrees)
        was_merged = any(each.merged_into for each in removed)
        if was_merged or any(map(self._is_merged, begun)):
            # They are wanted again only if the merge is undone.
            pending = [each for each in pending if each.worktree_id in self._doing]
        if not begun and not pending:
            return None
        used_up = self._sources.budgets.used_up(record)
        overrun = used_up[1] if used_up else self._today
        wait, is_stuck = holds.for_dependencies(record, self.records.get, self._task)
        attempts = [self._attempt(record, each, overrun) for each in begun]
        planned = [self._planned(record, each, overrun, wait) for each in pending]
        parts: list[Standing] = [*attempts, *planned]
        standing = of_all(parts)
        is_active = standing.stage in ("working", "merged") or standing.reason == "request"
        if was_merged and not is_active:
            standing = MERGED_AND_REMOVED  # Else Merge all ready would take a rival too.
        if record.cancelled_at and standing.stage not in ("working", "merged"):
            standing = CANCELLED
        stuck = {"paused", "daily_budget", *(["dependency"] * is_stuck)}
        return Task(
            **dict(standing),
            id=record.id,
            project_id=record.project_id,
            title=record.title or attempts[0].branch or Path(attempts[0].path).name,
            attempts=attempts,
            planned=planned,
            position=record.position,
            pinned=record.pinned,
            after=record.after,
            on=record.on,
            parent_id=record.parent_id,
            mode=record.mode,
            fix=record.fix,
            budget_usd=record.budget,
            cost_usd=self._cost(record),
            at_rest=standing.stage in ("needs_you", "cancelled")
            or all(_is_at_rest(each, stuck) for each in parts),
        )

    def _is_merged(self, attempt: AttemptRecord) -> bool:
        worktree = self.worktrees[attempt.worktree_id]
        return worktree.merged if is_counted(worktree) else bool(attempt.merged_into)

    def _cost(self, record: TaskRecord) -> float:
        budgets = self._sources.budgets
        if record.id in self._parents:
            return cost_of(budgets.of_task(record))
        return cost_of(
            [budgets.of_worktree(a.worktree_id) for a in record.attempts if not a.pending]
        )

    def _attempt(
        self, task: TaskRecord, record: AttemptRecord, overrun: Standing | None
    ) -> Attempt:
        worktree, agents = self.worktrees[record.worktree_id], self._agents[record.worktree_id]
        own = next((each for each in agents if each.id == record.session_id), None)
        is_stopped = is_resumable(record, worktree, agents)
        hold = self._hold(task, record, own.program, own.model) if own and is_stopped else None
        doing, check = self._doing.get(worktree.id), worktree.check
        fix = 0 if task.cancelled_at else task.fix
        facts = Facts(record, worktree, agents, fix, doing, overrun, hold)
        first = own or next(iter(agents), None)
        return Attempt(
            **dict(stage_of(facts)),
            worktree_id=worktree.id,
            branch=worktree.branch,
            path=worktree.path,
            session=first and first.id,
            agent=first and first.agent,
            model=first and (first.model or first.chat.resolved_model or None),
            check=("passed" if check.passed else "failed") if check and not check.stale else None,
            fixes=record.fixes or record.fixed_after,
            cost_usd=self._sources.budgets.of_worktree(worktree.id).cost_usd,
            seconds=round(record.seconds, 1),
        )

    def _planned(
        self,
        task: TaskRecord,
        record: AttemptRecord,
        overrun: Standing | None,
        wait: Standing | None,
    ) -> Planned:
        worker = record.worker
        if overrun and overrun.reason == "daily_budget":
            overrun = queued("daily_budget", "Today's budget is used up")
        if record.worktree_id in self._doing:
            standing = Standing(stage="working", status=self._doing[record.worktree_id])
        elif record.problem:
            standing = held_by(record.problem)
        else:
            held = wait or overrun or self._hold(task, record, worker.program, worker.model)
            standing = held or queued("slot")
        return Planned(**dict(standing), worktree_id=record.worktree_id, worker=worker)

    def _hold(
        self, task: TaskRecord, record: AttemptRecord, program: str, model: str | None
    ) -> Standing | None:
        if task.cancelled_at:
            return CANCELLED
        if not self._sources.environments.fits(task):
            return holds.OTHER_PROVIDERS
        if self._sources.state.paused:
            return PAUSED
        return self.limits.hold(program, model, record.limit_tries)


def is_counted(worktree: Worktree) -> bool:
    """After a restart it reads as empty and unmerged, until git has been asked."""
    return bool(worktree.merged or worktree.files or worktree.ahead)


def _is_at_rest(part: Standing, stuck: Collection[str]) -> bool:
    return part.reason in stuck if part.stage == "queued" else part.stage != "working"
