"""Bringing back a worktree that an agent, or anyone else, has deleted or cut off from git."""

import os
from pathlib import Path

from autosteer.git.checkouts import git_dir_of, identity_of, is_attached
from autosteer.git.crypt import share_keys
from autosteer.git.hidden_copies import recall, restore_list
from autosteer.git.history import resolve
from autosteer.git.merging import CHECKOUT_SECONDS
from autosteer.git.refs import clash, read_refs
from autosteer.git.relinking import add_git_dir, link
from autosteer.git.runner import Git
from autosteer.system.errors import Problem
from autosteer.worktrees.catalog.catalog import Entry
from autosteer.worktrees.catalog.records import Record
from autosteer.worktrees.checkpoints.checkpoints import Checkpoints
from autosteer.worktrees.context import Context, Env
from autosteer.worktrees.creation.copied_files import copy_into, find


def can_revive(context: Context, entry: Entry) -> bool:
    """A worktree in the trash comes back from there, and one deleted for good never does."""
    record = entry.record
    is_linked = record.identity not in (None, "main")
    is_there = context.registry.get(record.project_id).repository.exists
    return entry.position.missing and is_linked and is_there and record.state in ("live", "gone")


def vanished(context: Context, checkpoints: Checkpoints) -> list[tuple[Record, float]]:
    """The worktrees that git was told to remove in the middle of a turn, and when that began."""
    projects = {project.id for project in context.registry.all()}
    steps = (checkpoints.steps.get(step_id).step for step_id in checkpoints.steps.unfinished())
    began = {step.worktree_id: step.created_at for step in steps}
    records = filter(None, map(context.records.find, began))
    return [
        (record, began[record.id])
        for record in records
        if record.state == "gone" and record.identity and record.project_id in projects
    ]


def revive(context: Context, checkpoints: Checkpoints, worktree_id: str, env: Env) -> None:
    """Files that are still there stay as they are. Otherwise the last checkpoint has them."""
    catalog = context.catalog
    entry = catalog.current(worktree_id)
    record, folder = entry.record, Path(entry.record.path)
    if not can_revive(context, entry):
        raise Problem(f"{entry.name} has not lost its folder.", code="not_found")
    # A copy of a repository may take over a worktree that the original has lost.
    rivals = catalog.entries(None if is_attached(folder) else record.project_id)
    if any(other is not entry and other.record.path == record.path for other in rivals):
        raise Problem(f"Another worktree is now at {folder}.", "Remove that one first.")
    context.trust.require_checkout(record.project_id)
    git, checkout = (
        context.registry.present(record.project_id).repository.git(env),
        entry.position.checkout,
    )
    with context.registry.write_locks[record.project_id]:
        is_empty = not folder.exists() or not set(os.listdir(folder)) - {".git"}  # noqa: PTH208
        if checkout:
            git_dir = checkout.git_dir
        else:
            git_dir = add_git_dir(
                git, folder, catalog.scratch, _start(context, checkpoints, git, record)
            )
        folder.mkdir(parents=True, exist_ok=True)
        if git_dir_of(folder) != git_dir:
            link(folder, git_dir)
        share_keys(folder)
        restore_list(git.at(folder), checkpoints.store(record.project_id).copies_list(record.id))
        if is_empty:
            git.at(folder).within(CHECKOUT_SECONDS).run("checkout-index", "--all", "--index")
        catalog.amend(record, state="live", identity=identity_of(git_dir))
    if is_empty:
        checkpoints.refill(worktree_id)
        if not (repository := context.registry.get(record.project_id).repository).bare:
            recall(git.at(folder), repository.root)
            patterns = context.projects.settings(record.project_id).project.copy_files
            main = git.at(repository.root)
            copy_into(git.at(folder), find(main, patterns, [main]))
    catalog.recount(catalog.entry(worktree_id))


def _start(context: Context, checkpoints: Checkpoints, git: Git, record: Record) -> list[str]:
    """Start on the worktree's branch if that is free. It is made again if it was deleted."""
    local, branch = read_refs(git).local, record.branch
    taken = {other.record.branch for other in context.catalog.entries(record.project_id)}
    if branch in local:
        return [branch] if branch not in taken else ["--detach", local[branch]]
    last = checkpoints.steps.last_checkpoint(record.id)
    known = (last and last[1].head, record.branched_at)
    if not (commit := next((each for each in known if each and resolve(git, each)), None)):
        raise Problem(f"The commits of {branch or record.path} are no longer in the repository.")
    return ["-b", branch, commit] if branch and not clash(branch, local) else ["--detach", commit]
