"""What an agent may hand down to other tasks, and do to them."""

from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from autosteer.config.schema import Config, Preset
from autosteer.sessions.chat.agents import agent_of_chat, find_chat_agent
from autosteer.sessions.model import Mode, SessionInfo, SessionOptions
from autosteer.sessions.presets import find_preset, reported_mode_of, stays_within
from autosteer.sessions.sessions import Sessions
from autosteer.system.errors import Problem
from autosteer.tasks.model import NewTask
from autosteer.tasks.records import TaskRecord, TaskRecords
from autosteer.worktrees.worktrees import Worktrees

DEEPEST = 2
# Each asks less than the one before. A sandbox runs any command unasked, and may have the network.
_MODES: list[Mode] = ["plan", "default", "acceptEdits", "auto", "sandboxed", "bypassPermissions"]

Wanted = TypeVar("Wanted", bound=NewTask)


@dataclass(frozen=True)
class Descent:
    """Where a new task hangs. A person's has no parent, and neither has one from main."""

    parent_id: str | None = None
    depth: int = 0


class Delegation:
    def __init__(self, records: TaskRecords, worktrees: Worktrees, sessions: Sessions) -> None:
        self._records = records
        self._worktrees = worktrees
        self._sessions = sessions

    def hand_down(self, wanted: Wanted, agent: str | None) -> tuple[Wanted, Descent]:
        """Return the task as the session `agent` may start it. A person may start any."""
        if not agent:
            return wanted, Descent()
        info = self._sessions.get(agent).info
        if info.mode == "sandboxed":
            raise _refusal("A sandboxed agent cannot hand work down.", "Do this work yourself.")
        parent = self._task_of(info)
        if parent and parent.depth >= DEEPEST:
            raise _refusal(f"Tasks nest at most {DEEPEST} deep.", "Do this work yourself.")
        widest = _MODES.index(info.mode)
        mode = wanted.mode or _MODES[min(widest, _MODES.index("default"))]
        if mode not in _MODES[: widest + 1]:
            cause = f"An agent cannot do this: the mode '{mode}' asks less than its own."
            raise _refusal(cause, f"Give --mode {info.mode}, or none.")
        if wanted.review_with:
            raise _refusal("An agent cannot choose a reviewer.", "Leave --review-with out.")
        if wanted.fix and not (parent and parent.fix):
            cause = "An agent cannot turn checks on, since they run code that an agent wrote."
            raise _refusal(cause, "Leave --fix out.")
        chosen = {"mode": mode, **({} if wanted.names_an_agent else self._same_agent(info))}
        descent = Descent(parent.id, parent.depth + 1) if parent else Descent(depth=1)
        wanted = wanted.model_copy(update=chosen)
        for options in wanted.each_agent():
            self.require_no_wider_preset(wanted.project_id, options, agent)
        return wanted, descent

    def require_no_wider_preset(
        self, project_id: str, options: SessionOptions, agent: str | None
    ) -> None:
        """A preset's own arguments win over the mode, so they must not widen it either."""
        if not agent:
            return
        info, settings = self._sessions.get(agent).info, self._sessions.context.projects.settings
        preset = _preset_of(config := settings(project_id), options)
        if not preset or info.mode == "bypassPermissions":
            return
        is_chat = info.kind == "chat"
        own = SessionOptions(chat=info.agent) if is_chat else SessionOptions(agent=info.agent)
        is_its_own = preset == _preset_of(settings(info.project_id), own)
        modes = _MODES[: _MODES.index(info.mode) + 1]
        # A person may have narrowed its mode since it was started with those arguments.
        is_as_wide = is_its_own and reported_mode_of(preset, config) in (None, *modes)
        if not (is_as_wide or stays_within(preset, config, modes)):
            cause = f"the preset '{preset.name}' has a command line that may ask less than its mode"
            raise _refusal(f"An agent cannot do this: {cause}.", "Name another agent, or none.")

    def require_own(self, task_id: str, agent: str | None) -> None:
        """An agent may change only the tasks that were handed down from its own."""
        if not agent:
            return
        own, task = self._task_of(self._sessions.get(agent).info), self._records.find(task_id)
        lineage = list(self._records.lineage(task))
        is_from_main = not own and lineage and lineage[-1].depth
        if not (is_from_main or any(own and each.id == own.id for each in lineage[1:])):
            cause = "An agent cannot do this to a task that it has not handed down."
            raise _refusal(cause, "Ask the user.")

    def require_own_or_self(self, task_id: str, agent: str | None) -> None:
        own = agent and self._task_of(self._sessions.get(agent).info)
        if not (own and own.id == task_id):
            self.require_own(task_id, agent)

    def require_same_budget(self, worktree_id: str, agent: str | None) -> None:
        """An agent with a budget puts no other to work where that would not count."""
        if not agent:
            return
        own = self._records.owner_of(self._sessions.get(agent).info.worktree_id)
        budgeted = next((each for each in self._records.lineage(own) if each.budget), None)
        there = self._records.lineage(self._records.owner_of(worktree_id))
        if budgeted and all(each.id != budgeted.id for each in there):
            cause = "An agent cannot do this: the work would not count against its budget."
            raise _refusal(cause, "Hand it down with `autosteer task add`.")

    def _task_of(self, info: SessionInfo) -> TaskRecord | None:
        worktree = self._worktrees.get(info.worktree_id)
        return None if worktree.is_main else self._records.adopt(worktree)

    def _same_agent(self, info: SessionInfo) -> dict[str, str]:
        """The work stays with the provider that the user chose for it."""
        if info.kind == "terminal":
            return {"agent": info.agent}
        config = self._sessions.context.projects.settings(info.project_id)
        return {"chat": agent_of_chat(config, info).id}


def _preset_of(config: Config, options: SessionOptions) -> Preset | None:
    with suppress(Problem):  # Such a session cannot start, and is told why then.
        if options.agent:
            return find_preset(config, options.agent)
        if options.chat:
            return find_chat_agent(config, options.chat).preset
    return None


def _refusal(cause: str, hint: str) -> Problem:
    return Problem(cause, hint, "forbidden")
