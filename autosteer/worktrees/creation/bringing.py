"""The uncommitted work in a new worktree's base, which can be brought along."""

import json
from collections.abc import Mapping, Sequence

from autosteer.git.checkouts import Checkout
from autosteer.git.crypt import catch_up, require_safe_to_store
from autosteer.git.history import resolve
from autosteer.git.loose import Loose, fingerprints, loose_files, mirror, stage
from autosteer.git.originals import Original
from autosteer.git.runner import Git, printable
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.system.words import some_of
from autosteer.worktrees.creation.agent_files import is_setting
from autosteer.worktrees.creation.plan import Plan

FILES_NAMED = 5


class BaseWork(Model):
    """What a new worktree would lack, unless it is brought along."""

    base: str = ""
    count: int = 0
    files: str = ""
    """The first few, by name."""


def base_checkout(checkouts: Sequence[Checkout], chosen: Plan) -> Checkout | None:
    """The one that has the base's branch, or is detached at the base's commit."""
    if not chosen.parent:
        return None
    whole = [each for each in checkouts if each.head and not each.unfinished]
    on_branch = (each for each in whole if each.branch == chosen.parent)
    detached = (each for each in whole if not each.branch and each.head == chosen.branch_at)
    is_commit = (chosen.branch_at or "").startswith(chosen.parent)
    return next((each for each in (detached if is_commit else on_branch) if each.exists), None)


def source_of_changes(checkouts: Sequence[Checkout], chosen: Plan, branch: str) -> Checkout:
    if not chosen.parent:
        raise Problem(
            f"The branch {branch} exists, so it has no base to bring changes from.",
            "Choose another name, or leave the changes behind.",
            "bad_base",
        )
    if not (source := base_checkout(checkouts, chosen)):
        raise Problem(
            f"{chosen.parent} is not checked out anywhere, so it has no uncommitted work to bring.",
            "Give the branch that has the work as the base.",
            "bad_base",
        )
    if source.operation:
        hint = "Finish it or abort it, or leave the changes behind."
        raise Problem(f"A {source.operation} is under way in {source.path}.", hint, "busy")
    return source


def describe_work(git: Git, base: str) -> BaseWork:
    names = sorted(map(printable, _work(loose_files(git))))
    return BaseWork(base=base, count=len(names), files=some_of(names, FILES_NAMED))


def bring(source: Git, target: Git, checkouts: Sequence[Checkout]) -> tuple[str | None, list[str]]:
    """It changes no work in the source. Returns the originals as JSON, and what stayed behind."""
    catch_up(source)
    loose = loose_files(source)
    if conflicted := [printable(path) for path, file in loose.items() if file.conflicted]:
        raise Problem(
            f"{source.folder} has unresolved conflicts in {some_of(conflicted)}.",
            "Resolve them, or leave the changes behind.",
            "busy",
        )
    work = _work(loose)
    require_safe_to_store(source, work)
    mirror(source.folder, work, target.folder)
    if resolve(source, "HEAD") != resolve(target, "HEAD"):
        raise Problem(f"{source.folder} has just got a commit.", "Try again.", "stale")
    stage(target, {p: f for p, f in work.items() if f.staged != f.committed or f.announced})
    originals = {
        path: Original(fingerprint, staged.id if (staged := work[path].staged) else None)
        for path, fingerprint in fingerprints(target.folder, work).items()
    }
    worktrees = {each.path for each in checkouts}
    inner = [p for p, f in loose.items() if f.is_repository and source.folder / p not in worktrees]
    named = some_of(list(map(printable, inner)), FILES_NAMED)
    left = [f"Did not bring {named}: git keeps it as a repository of its own."] * bool(inner)
    return json.dumps(originals) if originals else None, left


def _work(loose: Mapping[str, Loose]) -> dict[str, Loose]:
    """An agent's own untracked settings are copied anyway, where no commit picks them up."""
    return {
        path: file
        for path, file in loose.items()
        if not file.is_repository and not (file.untracked and is_setting(path))
    }
