"""What keeps the queue from starting or resuming an attempt, other than the want of a slot."""

import time
from collections.abc import Callable, Sequence

from autosteer.agents.table import AGENTS
from autosteer.sessions.model import SessionInfo
from autosteer.tasks.records import TaskRecord
from autosteer.tasks.stages import MOST_LIMIT_TRIES, needs_you, queued
from autosteer.tasks.task import Standing, Task
from autosteer.usage.limits import Limits

MARGIN_SECONDS = 2
# For a limit that does not say when it resets.
TRY_AGAIN_SECONDS = 600

OTHER_PROVIDERS = needs_you(
    "environment",
    "AutoSteer was restarted with other provider variables than this task was added with",
    "Run `autosteer task resume` in a shell like the one that you added it from.",
)


class PlanLimits:
    """The limits that hold now, as the agents report them or their sessions have run into them."""

    def __init__(self, limits: Limits, sessions: Sequence[SessionInfo]) -> None:
        self._limits = limits
        self._hit = [each for each in sessions if each.error and each.error.code == "rate_limit"]
        self.next_reset: float | None = None
        """The earliest of those that anything was found to wait for."""

    def hold(self, program: str, model: str | None, tries: int = 0) -> Standing | None:
        """Without a model, an agent is held only by what has stopped one of its sessions."""
        resets = [self._limits.free_at(program, model or "")]
        for info in self._hit:
            used = f"{info.model or ''} {info.chat.resolved_model}"
            if info.program == program and (model or None) == (info.model or None):
                resets.append(self._limits.free_at(program, used) or self._guess(info))
        until = max(filter(None, resets), default=0) + MARGIN_SECONDS
        if until <= time.time() or tries >= MOST_LIMIT_TRIES:
            return None
        self.next_reset = min(self.next_reset or until, until)
        name = AGENTS[program].name if program in AGENTS else "its agent"
        form = "%H:%M" if until < time.time() + 20 * 3600 else "%a %H:%M"
        clock = time.strftime(form, time.localtime(until))
        return queued("limit", f"Waits for {name}'s limit, until {clock}")

    def _guess(self, info: SessionInfo) -> float:
        """A limit that has reset since the session ran into it is what stopped that."""
        passed = self._limits.last_reset(info.program)
        return passed if passed > info.changed_at else info.changed_at + TRY_AGAIN_SECONDS


def for_dependencies(
    record: TaskRecord,
    find: Callable[[str], TaskRecord | None],
    describe: Callable[[str], Task | None],
) -> tuple[Standing | None, bool]:
    """Return what a task waits for, and whether only a person can end that wait."""
    waits: list[tuple[str, bool]] = []
    for id in [] if record.start else record.dependencies:
        task, stored = describe(id), find(id)
        if not task:
            if stored and any(each.merged_into for each in stored.attempts):
                continue
            name = f"'{stored.title}'" if stored and stored.title else "A task that it waits for"
            return needs_you("lost_dependency", f"{name} was removed, and is not merged"), True
        if task.stage == "cancelled":
            return needs_you("lost_dependency", f"'{task.title}' was cancelled"), True
        if task.stage == "merged":
            continue
        if id in record.after:
            waits.append((f"After {task.title}", task.at_rest))
        elif task.stage != "ready":
            waits.append((f"On {task.title}", task.at_rest))
        elif len(task.attempts) + len(task.planned) > 1:
            waits.append((f"On the attempt that you keep of {task.title}", True))
    if not waits:
        return None, False
    return queued("dependency", waits[0][0]), all(at_rest for _, at_rest in waits)
