"""Merging worktrees, each with the work that the person saw."""

import logging
from collections.abc import Mapping
from dataclasses import replace

from pydantic import Field

from autosteer.sessions.model import SHELL, Env
from autosteer.system.errors import Problem
from autosteer.system.model import Failure, Model, revised
from autosteer.system.words import some_of
from autosteer.tasks.committing import commit_first, describe_uncommitted, was_committed
from autosteer.tasks.handover import Handover
from autosteer.tasks.survey import Sources
from autosteer.tasks.tasks import Tasks
from autosteer.worktrees.merging.batches import Member, MergeResult, Outcomes
from autosteer.worktrees.merging.combining import held_up
from autosteer.worktrees.merging.ordering import in_order, stacked_among
from autosteer.worktrees.merging.readiness import require_head
from autosteer.worktrees.merging.steps import Method, Plan
from autosteer.worktrees.merging.trials import Blocked
from autosteer.worktrees.review.uncommitted import Shown
from autosteer.worktrees.worktrees import Worktrees

log = logging.getLogger(__name__)


class Seen(Model):
    """A worktree as it was on screen."""

    head: str | None
    parent: str | None
    uncommitted: list[Shown]


class Merge(Model):
    worktree_ids: list[str]  # in this order, but for stacks and predicted conflicts
    method: Method = "merge"
    into: str | None = None
    check: bool = True
    confirmed: bool = False  # to commit what is uncommitted first
    leave_uncommitted: bool = False
    message: str | None = Field(default=None, max_length=100_000)
    squash_message: str | None = Field(default=None, max_length=30_000)
    seen: dict[str, Seen] = {}  # by worktree; one that has changed since is refused


class Outcome(Model):
    worktree_id: str
    merged: MergeResult | None = None
    error: Failure | None = None
    committed: str | None = None
    """The commit of its uncommitted work, which stays even if the merge fails."""
    handed_to: str | None = None
    """The name of the session that has been sent its conflict or failed check."""


class Merging:
    def __init__(self, sources: Sources, tasks: Tasks) -> None:
        self._sources = sources
        self._worktrees = sources.worktrees
        self._catalog = sources.worktrees.context.catalog
        self._tasks = tasks

    def merge(
        self, wanted: Merge, env: Env, agent: str | None, titles: Mapping[str, str] | None = None
    ) -> list[Outcome]:
        """`agent` is the session that asks for it, if that is no person.

        Tasks come with `titles`, for the commits of their uncommitted work.
        """
        ids, worktrees = list(dict.fromkeys(wanted.worktree_ids)), self._worktrees
        if wanted.squash_message is not None:
            _require_squash_message(wanted.squash_message, wanted.method, len(ids))
        self._catalog.relist_around(ids)
        if not wanted.confirmed and not wanted.leave_uncommitted:
            for worktree_id in ids:
                worktrees.merger.listed_target(worktree_id, wanted.into)
            if loose := [said for each in ids if (said := describe_uncommitted(worktrees, each))]:
                raise Problem("\n".join(loose), code="needs_consent")
            if not wanted.seen:  # Nobody has agreed to commit what is written from now on.
                wanted = wanted.model_copy(update={"leave_uncommitted": True})
        run = _Run(self._sources, wanted, titles or {}, env, agent)
        run.merge(ids)
        # An agent's call spends no other task's budget.
        hands_back = not agent and (len(ids) > 1 or titles) and not run.is_cancelled
        return [self._outcome(run, id, env if hands_back else None) for id in ids if id in run.done]

    def _outcome(self, run: "_Run", id: str, env: Env | None) -> Outcome:
        """With `env`, a conflict or failed check goes back to its agent."""
        done, committed, session = run.done[id], run.committed.get(id), None
        if not isinstance(done, Problem):
            return Outcome(worktree_id=id, merged=done, committed=committed)
        left = f"{self._catalog.entry(id).name} was not merged."
        if env is not None and isinstance(done, Blocked) and (session := self._hand_back(id, env)):
            done = Problem(done.message, f"{left} It has gone back to '{session}'.", done.code)
        elif any(isinstance(each, MergeResult) and each.commits for each in run.done.values()):
            done = Problem(done.message, done.hint.replace("Nothing was changed.", left), done.code)
        error = Failure.of(done.after(was_committed(committed)) if committed else done)
        return Outcome(worktree_id=id, error=error, committed=committed, handed_to=session)

    def _hand_back(self, id: str, env: Env) -> str | None:
        """No provider gets work that it has not had, and no used-up budget is spent further."""
        sources, task = self._sources, self._sources.records.owner_of(id)
        had = sources.sessions.context.records.of("worktree_id", id)
        is_held = (task and task.cancelled_at) or sources.budgets.overrun(task)
        if is_held or all(each.agent == SHELL for each in had):
            return None
        try:
            env = sources.environments.for_going_on(task, env) if task else env
            return self._tasks.hand_over(Handover(worktree_id=id, topic="blocker"), env).name
        except Problem as problem:  # It keeps its notice, with the button.
            log.info("A merge's failure could not be handed back: %s", problem)
            return None


class _Run:
    """One request. The worktrees that end in the same branch are merged together."""

    def __init__(
        self,
        sources: Sources,
        wanted: Merge,
        titles: Mapping[str, str],
        env: Env,
        agent: str | None,
    ) -> None:
        self._sessions = sources.sessions
        self._worktrees = sources.worktrees
        self._catalog = sources.worktrees.context.catalog
        self._merger = sources.worktrees.merger
        self._wanted = wanted
        self._titles = titles
        self._env = self._sessions.context.environments.for_child(env)
        self._agent = agent
        self.done: Outcomes = {}
        self.committed: dict[str, str] = {}

    @property
    def is_cancelled(self) -> bool:
        return any(isinstance(d, Problem) and d.code == "cancelled" for d in self.done.values())

    def merge(self, ids: list[str]) -> None:
        targets = {}
        # One merge may move the next worktree's branch or parent, so all are compared beforehand.
        for id in ids:
            try:
                _require_as_seen(self._worktrees, id, self._wanted.seen.get(id))
                targets[id] = self._merger.listed_target(id, self._wanted.into)
            except Problem as problem:
                self.done[id] = problem
        bases = stacked_among([self._catalog.entry(id) for id in ids if self._exists(id)])
        groups: dict[tuple[str, str, str], list[Member]] = {}
        keys: dict[str, tuple[str, str, str]] = {}
        for id in in_order(ids, bases, self._rivals(list(targets))):
            if id in self.done:
                continue
            entry, base = self._catalog.entry(id), bases.get(id)
            if base and base in self.done:
                self.done[id] = held_up(entry.name, self._catalog.entry(base).name)
                continue
            # A move names a worktree by its branch, so one without any is rebased alone.
            apart = id if self._wanted.method == "rebase" and not entry.record.branch else ""
            is_along = base and not apart
            keys[id] = (
                keys[base or ""] if is_along else (entry.record.project_id, targets[id], apart)
            )
            member = Member(id, targets[id], base_id=base if is_along else None)
            groups.setdefault(keys[id], []).append(member)
        for (_, target, _), members in groups.items():
            if not self.is_cancelled:
                self._merge_into(target, members)

    def _exists(self, id: str) -> bool:
        return bool(self._worktrees.context.records.find(id))

    def _rivals(self, ids: list[str]) -> dict[str, set[str]]:
        if len(ids) < 2:
            return {}
        for project_id in {self._catalog.entry(id).record.project_id for id in ids}:
            self._worktrees.refresh(project_id)
            self._worktrees.conflicts.collisions(project_id)
        conflicts = {id: self._catalog.entry(id).notes.conflicts for id in ids}
        return {id: {each.worktree_id or id for each in found} for id, found in conflicts.items()}

    def _merge_into(self, target: str, members: list[Member]) -> None:
        wanted, ready, noted = self._wanted, [], {}
        for member in members:
            id = member.worktree_id
            try:
                if not self.is_cancelled:
                    head = self._commit(id)
                    noted[id] = self._altered(id), self._worktrees.reading.submodule_edits(id)
                    ready.append(replace(member, head=head))
            except Problem as problem:
                self.done[id] = problem
        if not ready or self.is_cancelled:
            return
        plan = Plan(
            target, wanted.method, self._env, wanted.into, wanted.check, wanted.squash_message
        )
        for id, done in self._merger.merge_all(ready, plan, self._agent).items():
            if isinstance(done, MergeResult):
                done = _warned(done, *noted[id])
            self.done[id] = done

    def _altered(self, id: str) -> list[str]:
        checks, entry = self._worktrees.checks, self._catalog.entry(id)
        if not (self._wanted.check and checks.is_configured(entry.record.project_id)):
            return []
        self._catalog.recount(entry)
        return checks.altered(entry)

    def _commit(self, id: str) -> str | None:
        """Commit its uncommitted work if that is wanted, and return the commit to merge."""
        seen = self._wanted.seen.get(id)
        commits_none = self._wanted.leave_uncommitted or (seen and not seen.uncommitted)
        # The last listing will do for the first one, unless a commit is to go on top of its head.
        is_known = commits_none and not self.done
        entry = self._catalog.entry(id) if is_known else self._catalog.current(id)
        head = seen.head if seen else entry.position.head
        for each in self.done.values():  # Only what we have merged into it may have come since.
            if isinstance(each, MergeResult) and (each.parent, each.onto) == (entry.name, head):
                head = each.result
        require_head(entry, head)
        if commits_none:
            return head
        base, shown = self._merger.compared_with(id), seen.uncommitted if seen else None
        message = self._wanted.message or self._titles.get(id)
        committed = commit_first(self._worktrees, self._sessions, id, message, self._env, shown)
        if not committed:
            return head
        self.committed[id] = committed
        # A commit after a reset rewrites the commits that were reset, and so may undo them.
        if self._merger.compared_with(id) != base:
            cause = f"Committing gave {entry.name} other changes than were shown."
            raise Problem(cause, "Look at its changes again first.", "stale")
        return committed


def _warned(done: MergeResult, altered: list[str], in_submodules: list[str]) -> MergeResult:
    said = []
    if done.commits and altered:
        said.append(f"{done.branch} has changed the check itself, in {some_of(altered)}.")
    if in_submodules:
        said.append(f"What is uncommitted in a submodule was left out: {some_of(in_submodules)}.")
    return revised(done, {"warning": " ".join(filter(None, [*said, done.warning])) or None})


def _require_squash_message(message: str, method: Method, count: int) -> None:
    if method != "squash" or count > 1:
        hint = "Add --squash, and name one branch."
        raise Problem("A squash message is for the squash of one worktree.", hint, "bad_input")
    if not message.strip() or "\0" in message:
        fault = "has a NUL character" if message.strip() else "is empty"
        raise Problem(f"The squash message {fault}.", "Say what changed.", "bad_input")


def _require_as_seen(worktrees: Worktrees, worktree_id: str, seen: Seen | None) -> None:
    entry = seen and worktrees.context.catalog.entry(worktree_id)
    if seen and entry and (entry.position.head, entry.position.parent) != (seen.head, seen.parent):
        hint = "Nothing was changed. Look at its changes again first."
        raise Problem(
            f"The commits or the parent of {entry.name} have just changed.", hint, "stale"
        )
