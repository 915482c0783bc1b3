"""Tasks as clients see them."""

from dataclasses import dataclass
from typing import Literal

from autosteer.sessions.model import Mode
from autosteer.system.model import Model
from autosteer.tasks.model import Worker

Stage = Literal["queued", "working", "needs_you", "ready", "merged", "cancelled"]
Reason = Literal[
    # Why it is queued.
    "slot",
    "paused",
    "dependency",
    "limit",
    "restart",
    # Why it needs a person.
    "request",
    "set_up",
    "problem",
    "untrusted",
    "environment",
    "lost_dependency",
    "error",
    "stopped",
    "blocked",
    "missing",
    "unreadable",
    "check",
    "pull_checks",
    "push",
    # These hold up a queued task, and stop one that has started.
    "budget",
    "daily_budget",
    "unpriced",
]


class Standing(Model):
    stage: Stage
    reason: Reason | None = None
    status: str = ""
    """What a person would want to know beyond the stage."""
    hint: str = ""
    """What they could do about it, where the reason does not tell."""


class Attempt(Standing):
    worktree_id: str
    branch: str | None
    path: str
    session: str | None
    """The first agent that is open there."""
    agent: str | None
    model: str | None
    check: Literal["passed", "failed"] | None
    """It is None unless these very files have a result."""
    fixes: int
    """How often a failed check was handed back."""
    cost_usd: float | None
    """Closed sessions count too. It is None if no price is known."""
    seconds: float
    """How long its turns took."""


class Planned(Standing):
    """An attempt that has not started."""

    worktree_id: str
    worker: Worker


class Task(Standing):
    id: str
    project_id: str
    title: str
    attempts: list[Attempt]
    planned: list[Planned]
    position: float
    pinned: bool
    after: list[str]
    on: str | None
    parent_id: str | None
    mode: Mode | None
    fix: int
    budget_usd: float | None
    cost_usd: float
    """It includes its trashed attempts and the tasks that it has handed down."""
    at_rest: bool
    """It has finished, or only a person can move it on."""


class QueueInfo(Model):
    id: str = "queue"
    paused: bool
    slots: int
    in_use: int
    today_began: float
    """Midnight where the server is, which a window on another machine cannot work out."""
    spent_today: float
    partial: bool
    """Today's sum leaves out responses whose price is not known."""
    daily_budget: float | None
    """It includes what was added for today."""


@dataclass(frozen=True)
class TasksChanged:
    changed: list[Task]
    gone: list[str]
    queue: QueueInfo
