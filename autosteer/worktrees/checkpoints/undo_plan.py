"""All that taking back a step would do, and how that is shown beforehand."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

from autosteer.git.runner import printable
from autosteer.system.model import Model
from autosteer.worktrees.checkpoints.restaging import Restaging
from autosteer.worktrees.checkpoints.reverting import Reversal
from autosteer.worktrees.checkpoints.steps import Step, StoredStep
from autosteer.worktrees.checkpoints.uncommitting import BranchMove

Reach = Literal["step", "since"]
"""Take back one step, or that step and all that has happened since."""
MAX_IGNORED_SHOWN = 100


class PlannedFile(Model):
    path: str
    action: Literal["restore", "recreate", "delete"]


class Preview(Model):
    step: Step
    files: list[PlannedFile] = []
    conflicts: list[str] = []
    """Changed again since, in the same lines. With any, the step cannot be undone by itself."""
    left_alone: list[str] = []
    too_large: list[str] = []
    ignored: list[str] = []
    unreadable: list[str] = []
    """None of these four is covered."""
    lost: list[str] = []
    """The step removed these, which were not covered, so they cannot come back."""
    kept: list[str] = []
    """New files that stay, since they may hold all that is left of something."""
    changed_later: list[str] = []
    """After a crash had cut the step off, so they may not be its work, and are left alone."""
    committed: bool = False
    """The branch has moved since, and stays where it is."""
    moves_to: str | None = None
    """The commit that the branch goes back to."""
    switches_to: str | None = None
    """The branch that is checked out again instead, if the step had left it."""
    dropped_commits: int = 0
    regained_commits: int = 0
    restaged: int = 0
    """How many files change in the index."""
    revives: bool = False
    """The worktree is gone, and is made again first. Only then can the rest be known."""
    digest: str = ""
    """Names exactly this plan. An undo that quotes it does nothing else."""


@dataclass(frozen=True)
class UndoPlan:
    stored: StoredStep
    reach: Reach
    reversal: Reversal
    index: Restaging
    move: BranchMove | None = None
    leaves_commits: bool = False
    submodules: dict[str, tuple[str, str]] = field(default_factory=dict)

    @property
    def digest(self) -> str:
        present = [self.reversal.present.get(path) for path in self.reversal.files]
        facts = (self.reversal.files, present, self.move, sorted(self.index.changes.items()))
        return hashlib.sha256(ascii(facts).encode()).hexdigest()

    def preview(self) -> Preview:
        step, plan, move = self.stored.step, self.reversal, self.move
        snapshots = [self.stored.before, *filter(None, [self.stored.after])]
        return Preview(
            step=step,
            files=[
                PlannedFile(
                    path=printable(path),
                    action=("restore" if path in plan.present else "recreate") if to else "delete",
                )
                for path, to in plan.files.items()
            ],
            conflicts=shown(plan.conflicts),
            left_alone=shown(plan.left_alone),
            too_large=shown({path for each in snapshots for path in each.too_large}),
            ignored=shown({path for each in snapshots for path in each.ignored})[
                :MAX_IGNORED_SHOWN
            ],
            unreadable=shown({path for each in snapshots for path in each.unreadable}),
            lost=shown(plan.lost),
            kept=shown(plan.kept),
            changed_later=step.changed_later if self.reach == "step" else [],
            committed=self.leaves_commits,
            moves_to=move.new if move else None,
            switches_to=printable(move.to_ref.removeprefix("refs/heads/"))
            if move and move.to_ref != move.ref
            else None,
            dropped_commits=move.dropped if move else 0,
            regained_commits=move.regained if move else 0,
            restaged=len(self.index.changes.keys() | self.submodules),
            digest=self.digest,
        )


def shown(paths: Collection[str]) -> list[str]:
    return sorted(map(printable, paths))
