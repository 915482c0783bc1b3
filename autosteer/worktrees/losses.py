"""The work in a worktree that exists nowhere else, or has not reached its parent."""

from autosteer.git.changes import list_changes
from autosteer.git.history import resolve
from autosteer.git.parking import Parking, submodule_folders
from autosteer.git.programs import configured_programs, disarm
from autosteer.git.runner import Git, printable
from autosteer.git.staging import staged_paths
from autosteer.system.words import plural, some_of
from autosteer.worktrees.records import Record
from autosteer.worktrees.survey import Position, divergence, starting_point


def unmerged_work(repository: Git, git: Git | None, position: Position) -> list[str]:
    """A phrase for each kind. `git` is the worktree's own, if its folder is there."""
    found = []
    if position.parent:
        if ahead := divergence(repository, position).ahead:
            found.append(f"{plural(ahead, 'commit')} not in {position.parent}")
    elif position.head:
        others = (f"--exclude={position.record.branch}", "--branches", "--remotes")
        if own := int(repository.text("rev-list", "--count", position.head, "--not", *others)):
            found.append(f"{plural(own, 'commit')} on no other branch")
    if position.checkout and position.checkout.operation:
        found.append(f"an unfinished {position.checkout.operation}")
    if git is None:
        if position.checkout:
            inside = repository.with_variables(GIT_DIR=str(position.checkout.git_dir))
            if staged := staged_paths(inside):
                found.append(plural(len(staged), "staged file"))
        return found
    changes = list_changes(git, starting_point(git, position, None), {})
    if files := sorted(staged_paths(git) | {change.path for change in changes}):
        names = some_of([printable(file) for file in files], 5)
        found.append(f"{plural(len(files), 'uncommitted file')} ({names})")
    for folder in submodule_folders(git):
        inner = git.at(folder)
        # Its own config was never shown for trust, and comparing files would start its filters.
        inner = disarm(inner, (key for key, _ in configured_programs(inner)))
        unpushed = ("-1", "--all", "--not", "--remotes", "--tags")
        dirty = ("-z", "--modified", "--others", "--exclude-standard")
        if inner.run("rev-list", *unpushed) or inner.run("ls-files", *dirty) or staged_paths(inner):
            found.append(f"work in the submodule {printable(str(folder.relative_to(git.folder)))}")
    return found


def stranded_work(repository: Git, parking: Parking, record: Record) -> list[str]:
    """Of a worktree that was merged when it was trashed: its parent may have been reset since."""

    def on_no_branch(commit: str) -> int:
        return int(
            repository.text("rev-list", "--count", commit, "--not", "--branches", "--remotes")
        )

    head = parking.tip or resolve(repository.with_variables(GIT_DIR=parking.parked_git_dir), "HEAD")
    if not head or not (count := on_no_branch(head)):
        return []
    result = record.landed_as
    if head == record.landed and (
        not result or (resolve(repository, result) and not on_no_branch(result))
    ):
        return []  # It was squashed.
    return [f"{plural(count, 'commit')} on no branch"]
