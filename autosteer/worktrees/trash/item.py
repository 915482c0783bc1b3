"""What the rest of the app, and its clients, know of a removed worktree."""

from autosteer.system.model import Model
from autosteer.system.words import some_of
from autosteer.worktrees.checkpoints.steps import KEPT_DAYS

ONLY_CHECKPOINT = f"whatever only its last checkpoint has, which is kept for {KEPT_DAYS} days"


class TrashItem(Model):
    worktree_id: str
    project_id: str
    name: str
    path: str
    unmerged: list[str]
    ignored: list[str] = []
    """Ignored files and folders that exist nowhere else, and are kept like unmerged work."""
    sessions: list[str]
    """The ones that were open in it."""
    removed_at: float
    expires_at: float
    expired: bool = False
    """Only what exists nowhere else is left."""
    folder_was_gone: bool = False
    """Its last checkpoint has all that is left of its uncommitted files."""
    only_checkpoint: bool = False
    """Git removed it, so there is nothing else to restore it from, and only for as long."""
    size: int | None = None

    @property
    def at_risk(self) -> list[str]:
        ignored = [f"ignored files ({some_of(self.ignored, 5)})"] * bool(self.ignored)
        return [*self.unmerged, *ignored]
