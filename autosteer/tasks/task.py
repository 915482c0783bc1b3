"""A task as it stands now, worked out from its worktrees and their sessions."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from autosteer.sessions.model import SHELL, SessionInfo
from autosteer.system.model import Model
from autosteer.tasks.records import TaskRecord
from autosteer.worktrees.model import Worktree

Stage = Literal["working", "needs_you", "ready", "merged"]


class Attempt(Model):
    branch: str | None
    path: str
    session: str | None
    """The first agent that is open there."""
    agent: str | None
    cost_usd: float | None
    """Closed sessions count too. It is None if no price is known."""


class Task(Model):
    id: str
    title: str
    stage: Stage
    attempts: list[Attempt]


def describe(
    record: TaskRecord,
    worktrees: Sequence[Worktree],
    open: Sequence[SessionInfo],
    costs: Mapping[str, float | None],
) -> Task:
    """`costs` are by worktree."""
    agents = [s for s in open if s.agent != SHELL and s.worktree_id in record.worktree_ids]
    return Task(
        id=record.id,
        title=record.title or worktrees[0].branch or Path(worktrees[0].path).name,
        stage=stage_of(worktrees, agents),
        attempts=[_attempt(each, agents, costs.get(each.id, 0)) for each in worktrees],
    )


def stage_of(worktrees: Sequence[Worktree], agents: Sequence[SessionInfo]) -> Stage:
    set_ups = {each.set_up.state for each in worktrees if each.set_up}
    if any(each.requests and not each.judging for each in agents) or "failed" in set_ups:
        return "needs_you"
    if any(each.working for each in agents) or "running" in set_ups:
        return "working"
    if any(each.merged for each in worktrees):
        return "merged"
    is_stuck = any(each.blocker or each.missing for each in worktrees)
    has_failed = any(each.state == "error" or each.cut_off for each in agents)
    return "needs_you" if is_stuck or has_failed else "ready"


def _attempt(worktree: Worktree, agents: Sequence[SessionInfo], cost: float | None) -> Attempt:
    here = (each for each in agents if each.worktree_id == worktree.id)
    first = min(here, key=lambda each: each.created_at, default=None)
    return Attempt(
        branch=worktree.branch,
        path=worktree.path,
        session=first.id if first else None,
        agent=first.agent if first else None,
        cost_usd=cost,
    )
