"""Merging one worktree or several into a target, which moves once, to a tip that has passed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from autosteer.events.jobs import JobControl
from autosteer.git.history import contains, resolve
from autosteer.git.moving import InTheWay
from autosteer.git.reflog import merge_entry
from autosteer.git.runner import printable
from autosteer.git.snapshots import differences
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.system.words import some_of
from autosteer.worktrees.catalog.catalog import Entry
from autosteer.worktrees.context import Context
from autosteer.worktrees.lease import Waiter
from autosteer.worktrees.merging.combining import Combination
from autosteer.worktrees.merging.moves import Move, Moves, has_just_moved
from autosteer.worktrees.merging.readiness import require_head
from autosteer.worktrees.merging.steps import Plan, Step, Steps
from autosteer.worktrees.merging.trials import Trials
from autosteer.worktrees.merging.verdicts import Verdicts
from autosteer.worktrees.scripts import is_configured

MERGES_REMEMBERED = 10


class MergeResult(Model):
    worktree_id: str
    branch: str
    parent: str
    commits: int
    """How many went across; 0 if there was nothing to do."""
    onto: str | None = None
    """Where it found the branch that it moved."""
    result: str | None = None
    """The commit that it led to, together with those that were merged with it."""
    warning: str | None = None


@dataclass(frozen=True)
class Member:
    worktree_id: str
    target: str
    """Its own target, as it was when the merge was asked for."""
    head: str | None = None
    """It is refused if it has left this commit."""
    base_id: str | None = None
    """The member that it is stacked on, and that it follows into the batch's target."""


Outcomes = dict[str, MergeResult | Problem]


class Batch:
    def __init__(
        self,
        context: Context,
        trials: Trials,
        moves: Moves,
        target_of: Callable[[str, str | None], str],
        members: Sequence[Member],
        plan: Plan,
        job: JobControl,
    ) -> None:
        self._catalog = catalog = context.catalog
        self._moves = moves
        self._target_of = target_of
        self._members = members
        self._plan = plan
        self._job = job
        self._steps = Steps(context, trials, plan, job)
        project_id = catalog.entry(members[0].worktree_id).record.project_id
        self._git = context.registry.git(project_id)
        checks = plan.check and is_configured(context, project_id, "project.checkCommand")
        self._verdicts = Verdicts(context, trials, plan.env, job) if checks else None
        self.refused: dict[str, Problem] = {}
        """These are left out of every later try."""

    def attempt(self, waiter: Waiter) -> Outcomes | None:
        """Return None if it must start again, since the target has moved or one was refused."""
        self._catalog.relist_around([self._members[0].worktree_id])
        entries = {m.worktree_id: entry for m in self._members if (entry := self._admit(m))}
        bases = {m.worktree_id: self._catalog.entry(m.base_id) for m in self._members if m.base_id}
        target = self._plan.target
        tip = resolve(self._git, f"refs/heads/{target}") or ""
        found = Combination(self._steps, self._verdicts, bases, target, self._job)
        found.find(list(entries.values()), tip)
        self._job.check_cancelled()
        moving, warning = [step for step in found.passed if step.commits], None
        if moving:
            moves = self._moves_for(moving, tip)
            lead, *others = (step.entry for step in moving)
            with self._moves.leased(lead, [move.branch for move in moves], waiter, others):
                if not self._stands(moving, entries, tip):
                    return None
                why = merge_entry([(step.entry.name, step.result) for step in moving])
                left = self._parents_left(found.passed)
                try:
                    warning = self._moves.make(lead, moving[0].git, moves, why, others, left)
                except InTheWay as problem:
                    if not (culprits := [s for s in moving if _writes(s, problem.files)]):
                        raise
                    self.refused |= {step.id: problem for step in culprits}
                    return None
            self._note(moving, left)
        outcomes: Outcomes = {**found.faults, **self.refused}
        for step in found.passed:
            outcomes[step.id] = self._result(step, tip, moving, warning)
        return outcomes

    def _admit(self, member: Member) -> Entry | None:
        id = member.worktree_id
        if id in self.refused:
            return None
        try:
            target, entry = self._target_of(id, self._plan.into), self._catalog.entry(id)
            require_head(entry, member.head)
            if target != member.target:
                moved = f"The parent of {entry.name} has become {target} while this waited."
                raise Problem(moved, "Nothing was changed. Merge it again.", "stale")
        except Problem as problem:
            self.refused[id] = problem
            return None
        return replace(entry)  # The catalog's own changes with the worktree.

    def _moves_for(self, moving: Sequence[Step], tip: str) -> list[Move]:
        rebased = [
            Move(
                branch=step.entry.record.branch,
                old=step.head,
                new=step.result,
                why=merge_entry([(step.entry.name, step.result)]),
            )
            for step in moving
            if self._plan.method == "rebase"
        ]
        return [*rebased, Move(branch=self._plan.target, old=tip, new=moving[-1].result)]

    def _stands(self, moving: Sequence[Step], before: dict[str, Entry], tip: str) -> bool:
        """More commits may have come during the check, but none may have been taken back."""
        now = {step.id: self._catalog.entry(step.id) for step in moving}
        if resolve(self._git, f"refs/heads/{self._plan.target}") != tip or any(
            entry.position.parent != before[id].position.parent for id, entry in now.items()
        ):
            return False
        for step in moving:
            head = now[step.id].position.head
            try:
                if not head or not contains(step.git, head, step.head):
                    require_head(now[step.id], step.head)
                if self._plan.method == "rebase" and head != step.head:
                    raise has_just_moved(step.entry.name)
            except Problem as problem:
                self.refused[step.id] = problem
        return self.refused.keys().isdisjoint(now)

    def _parents_left(self, passed: Sequence[Step]) -> dict[str, str]:
        """A task follows a parent that is merged, which one without commits never is."""
        empty = {step.entry.record.branch for step in passed if not step.commits}
        ids = (step.id for step in passed if step.commits and not self._plan.into)
        moving = (self._catalog.entry(id).record for id in ids)
        return {each.id: each.parent for each in moving if each.parent and each.parent in empty}

    def _note(self, moving: Sequence[Step], left: dict[str, str]) -> None:
        for step in moving:
            record = self._catalog.entry(step.id).record
            tips = (
                step.result if self._plan.method == "rebase" else step.head,
                *record.merged_tips,
            )
            self._catalog.store(record, merged_commits=" ".join(tips[:MERGES_REMEMBERED]))
            if step.id in left:
                self._catalog.store(record, parent=self._plan.target)

    def _result(
        self, step: Step, tip: str, moving: Sequence[Step], warning: str | None
    ) -> MergeResult:
        entry = self._catalog.entry(step.id)
        warnings = [warning] if warning and step is moving[0] else []
        if edited := self._catalog.edited_copies(entry):
            warnings.append(
                f"The edits to {some_of(edited)} were not merged: git ignores what was copied into "
                f"{entry.name}. Copy them from there, or commit them with `git add -f`."
            )
        return MergeResult(
            worktree_id=step.id,
            branch=step.entry.name,
            parent=self._plan.target,
            commits=step.commits,
            onto=tip if step.commits else None,
            result=moving[-1].result if step.commits else None,
            warning=" ".join(warnings) or None,
        )


def _writes(step: Step, files: Sequence[str]) -> bool:
    """Whether it changes one of these, something inside one, or a folder that one is in."""
    written = [f"{printable(path)}/" for path in differences(step.git, step.onto, step.result)]
    named = [f"{file.rstrip('/')}/" for file in files]
    return any(one.startswith(other) or other.startswith(one) for one in written for other in named)
