"""Where a worktree and its branches go when it is trashed, and when it comes back."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from autosteer.git import trash as git_trash
from autosteer.git.history import contains
from autosteer.git.reflog import was_made_at
from autosteer.git.refs import clash, read_refs
from autosteer.git.runner import Git, GitError
from autosteer.git.trash import Trashing
from autosteer.projects.names import first_free
from autosteer.system.model import new_id
from autosteer.worktrees.catalog.catalog import Entry
from autosteer.worktrees.catalog.survey import is_in_parent
from autosteer.worktrees.context import Context


def plan_trashing(context: Context, entry: Entry, git: Git, keep_branch: bool | None) -> Trashing:
    record, checkout = entry.record, entry.position.checkout
    assert checkout
    surveyor = context.catalog.surveyor(record.project_id)
    refs, branch, own, name = surveyor.refs, record.branch, record.own_branch, new_id()
    others = [other for other in context.catalog.entries(record.project_id) if other is not entry]
    needed = {refs.default, *(n for o in others for n in (o.position.parent, o.record.branch))}
    trashed = (r for r in context.records.of_project(record.project_id) if r.state == "trashed")
    needed |= {child.parent for child in trashed}
    if not own or own not in refs.local or was_made_at(git, own, record.branched_at or "") is False:
        own = None
    drops = branch == own if keep_branch is None else not keep_branch
    drops = drops and branch is not None and branch not in needed
    # If the agent has left our branch, that goes only when nothing of its own is on it.
    left = None
    if own and own != branch and own not in needed and not keep_branch:
        position = surveyor.locate_commit(record, own, refs.local[own])
        left = (own, refs.local[own]) if is_in_parent(git, position) else None
    has_files = not entry.position.missing
    links = git_trash.submodule_links(git.at(checkout.path), checkout.git_dir) if has_files else []
    return Trashing(
        id=name,
        folder=record.path,
        git_dir=str(checkout.git_dir),
        trashed_folder=str(_trash_beside(context.home.trash, checkout.path) / name),
        trashed_git_dir=str(checkout.git_dir.parents[1] / "autosteer-trash" / name),
        branch=branch,
        tip=refs.local.get(branch or ""),
        drops_branch=drops,
        branch_config=git_trash.branch_config(git, branch) if branch and drops else [],
        submodules=links,
        left_branch=left,
    )


def _trash_beside(trash: Path, folder: Path) -> Path:
    """Choose a trash on the folder's own file system, where moving it takes no time."""
    if folder.exists() and folder.stat().st_dev != trash.parent.stat().st_dev:
        trash = folder.parent / ".autosteer-trash"
    trash.mkdir(mode=0o700, exist_ok=True)
    (trash / ".gitignore").write_text("*\n")
    return trash


def with_free_names(git: Git, trashing: Trashing, checked_out: set[str | None]) -> Trashing:
    """Whatever has taken its folder or its branch meanwhile keeps it."""
    branch, local = trashing.branch, read_refs(git).local
    is_as_left = local.get(branch or "") == trashing.tip and branch not in checked_out
    if branch and not is_as_left and (taken := clash(branch, local)):
        wanted = branch.replace("/", "-") if len(taken) < len(branch) else branch
        branch = first_free(f"{wanted}-restored", lambda name: clash(name, local))
    return replace(
        trashing,
        folder=first_free(trashing.folder, os.path.lexists),
        git_dir=first_free(trashing.git_dir, os.path.lexists),
        branch=branch,
    )


def rejoin_branch(
    git: Git, trashed: Trashing, restored: Trashing, checked_out: set[str | None]
) -> None:
    """A branch that stayed may have gained commits, such as a child's. The worktree follows it."""
    branch, stand_in = trashed.branch, restored.branch
    if trashed.drops_branch or not (branch and stand_in and trashed.tip) or branch in checked_out:
        return
    tip = read_refs(git).local.get(branch)
    if tip and contains(git, tip, trashed.tip):
        with suppress(GitError):  # Its own files are in the way, so it keeps the other name.
            git.at(Path(restored.folder)).run("switch", "--no-overwrite-ignore", "--", branch)
            git.run("branch", "-D", "--", stand_in)
