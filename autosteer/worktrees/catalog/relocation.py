"""A repository that has been moved or renamed is the same project, once it is opened there."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from autosteer.git.checkouts import git_dir_of, is_attached, linked_git_dirs
from autosteer.git.hidden_copies import excludes_config
from autosteer.git.history import resolve
from autosteer.git.relinking import link, relink_submodules
from autosteer.git.repository import Repository, discover
from autosteer.git.trash import Trashing, relink
from autosteer.projects.registry import ProjectRecord, Registry
from autosteer.worktrees.catalog.records import Record
from autosteer.worktrees.checkpoints.steps import Steps
from autosteer.worktrees.context import Context, Env
from autosteer.worktrees.trash.item import TrashItem


def adopt_if_moved(context: Context, path: Path, env: Env) -> None:
    """The project's own row changes last, so that a repair which is cut short is made again."""
    registry = context.registry
    if _is_in_its_place(path, registry):
        return
    found = discover(path, env)
    known = [*registry.all(), *registry.removed()]
    if occupant := next((each for each in known if each.repository.root == found.root), None):
        if registry.kinship(found, occupant.id):
            return
        known = [each for each in known if registry.kinship(found, each.id) == "same"]
    if project := next((each for each in known if _has_moved(context, each, found)), None):
        if occupant:
            _displace(context, occupant)
        with registry.write_locks[project.id]:
            move = _Move(project, found)
            _repair_worktrees(context, move)
            _repair_trash(context, project.id, move)
            _repair_records(context, project.id, move)
            if project.repository.git_dir.resolve() != found.git_dir:
                registry.unmark(project)
            registry.hide(project.id, False)
            context.projects.relocate(project.id, found)


def _displace(context: Context, project: ProjectRecord) -> None:
    """Another has taken its folder. It is missing until it is opened where it is now."""
    registry, old = context.registry, project.repository
    root = old.root.with_name(old.root.name + _replaced(project))
    nowhere = replace(old, root=root, git_dir=root if old.bare else root / ".git")
    is_removed = project in registry.removed()
    with registry.write_locks[project.id]:
        move = _Move(project, nowhere)
        _repair_records(context, project.id, move)
        for folder in (Path(record.path) for record in context.records.of_project(project.id)):
            own = git_dir_of(folder)
            if own and own.is_relative_to(old.git_dir) and own.is_dir() and not is_attached(folder):
                link(folder, Path(move.applied_to(own)))  # Else git there commits to the other.
        registry.hide(project.id, False)
        context.projects.relocate(project.id, nowhere)
    if is_removed:
        context.projects.remove(project.id)


def _replaced(project: ProjectRecord) -> str:
    """What a displaced project's path has after the name of the folder that it was in."""
    return f" (replaced {project.id})"


def _is_in_its_place(path: Path, registry: Registry) -> bool:
    """Every command asks, so the usual answer takes no git."""
    own = next(filter(None, map(git_dir_of, (path, *path.parents))), None)
    place = own and own.is_dir() and own.resolve()
    shared = place and (place.parents[1] if (place / "commondir").is_file() else place)
    there = (each for each in registry.all() if each.repository.git_dir == shared)
    return any(registry.kinship(each.repository, each.id) for each in there)


def _has_moved(context: Context, project: ProjectRecord, found: Repository) -> bool:
    """Its old place may hold a link to the new one, or another repository."""
    old, kinship = project.repository, context.registry.kinship
    if not old.exists:
        return _is_the_same(context, project, found)
    if kinship(found, project.id) != "same":
        return False
    if old.git_dir.resolve() == found.git_dir or not kinship(old, project.id):
        return True
    # Both have been opened as this project. It belongs to the one that alone has tasks of it.
    tasks = {Path(record.path) for record in context.records.of_project(project.id)}
    return tasks.isdisjoint(linked_git_dirs(old)) and not tasks.isdisjoint(linked_git_dirs(found))


class _Move:
    def __init__(self, project: ProjectRecord, new: Repository) -> None:
        old = project.repository
        self.old, self.new = old, new
        # A displaced project's trash, and git's own records, still name where it really was.
        former = Path(str(old.root).removesuffix(_replaced(project)))
        self._inside = [(old.git_dir, new.git_dir), (old.root, new.root), (former, new.root)]
        self._around = list(zip(old.root.parents, new.root.parents, strict=False))

    def applied_to(self, path: str | Path) -> str:
        """Returns where the path is now.

        A folder beside the repository may have moved along with it.
        """
        path = Path(path)
        for old, new in self._inside:
            if path.is_relative_to(old):
                return str(new / path.relative_to(old))
        along = (
            new / path.relative_to(old) for old, new in self._around if path.is_relative_to(old)
        )
        return str(path if path.exists() else next(filter(Path.exists, along), path))


def _is_the_same(context: Context, project: ProjectRecord, found: Repository) -> bool:
    """A repository that was last opened before marks were left is known by its worktrees."""
    kinship = context.registry.kinship(found, project.id)
    if kinship in ("same", "copy"):
        return kinship == "same"
    records = context.records.of_project(project.id)
    is_related = kinship or {Path(each.path) for each in records} & linked_git_dirs(found).keys()
    live = (record for record in records if record.state == "live")
    return bool(is_related) and all(_has(context, project, found, record) for record in live)


def _has(context: Context, project: ProjectRecord, found: Repository, record: Record) -> bool:
    """An older copy lacks a worktree that was made since, or the commit of its last turn."""
    move, git_dir = _Move(project, found), git_dir_of(Path(record.path))
    is_linked = git_dir and git_dir.is_relative_to(project.repository.git_dir)
    if git_dir and is_linked and not Path(move.applied_to(git_dir)).is_dir():
        return False
    last = Steps(context.database).last_checkpoint(record.id)
    head = last[1].head if last else None
    return not head or bool(resolve(found.git(context.registry.env), head))


def _repair_records(context: Context, project_id: str, move: _Move) -> None:
    for record in context.records.of_project(project_id):
        context.records.save([replace(record, path=move.applied_to(record.path))])


def _repair_worktrees(context: Context, move: _Move) -> None:
    git = move.new.git(context.registry.env)
    for pointer in move.new.git_dir.glob("worktrees/*/gitdir"):
        git_dir, was = pointer.parent, move.old.git_dir / "worktrees" / pointer.parent.name
        named = os.path.normpath(was / os.fsdecode(pointer.read_bytes()).rstrip("\r\n"))
        folder = Path(move.applied_to(Path(named).parent))
        # Another worktree may have taken the folder since, and its own git dir is still there.
        if (folder / ".git").is_file() and (
            not is_attached(folder) or git_dir_of(folder) == git_dir
        ):
            link(folder, git_dir)
            pointer.write_bytes(bytes(folder / ".git") + b"\n")
            excludes_config(folder)
            relink_submodules(git.at(folder), git_dir)


def _repair_trash(context: Context, project_id: str, move: _Move) -> None:
    git = move.new.git(context.registry.env)
    for stored_item, stored_trashing in context.database.read("SELECT item, trashing FROM trash"):
        item, trashing = (
            TrashItem.model_validate_json(stored_item),
            Trashing.from_json(stored_trashing),
        )
        if item.project_id != project_id:
            continue
        trashing = replace(
            trashing,
            folder=move.applied_to(trashing.folder),
            git_dir=move.applied_to(trashing.git_dir),
            trashed_folder=move.applied_to(trashing.trashed_folder),
            trashed_git_dir=move.applied_to(trashing.trashed_git_dir),
        )
        with suppress(FileNotFoundError):  # It has been deleted by hand.
            relink(git, Path(trashing.trashed_folder), Path(trashing.trashed_git_dir), trashing)
        row = (
            item.model_copy(update={"path": trashing.folder}).model_dump_json(),
            trashing.to_json(),
        )
        sql = "UPDATE trash SET item = ?, trashing = ? WHERE worktree_id = ?"
        context.database.execute(sql, (*row, item.worktree_id))
