"""Changes to one file, as an agent proposes or reports them."""

from autosteer.system.model import Model


class PatchHunk(Model):
    old_start: int
    new_start: int
    lines: list[str]  # each starts with "+", "-", " " or "\"


class ProposedChange(Model):
    creates: bool
    patch: list[PatchHunk]
