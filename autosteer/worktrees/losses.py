"""The work in a worktree that exists nowhere else, or has not reached its parent."""

from autosteer.git.changes import list_changes
from autosteer.git.parking import submodule_folders
from autosteer.git.runner import Git, printable
from autosteer.git.staging import staged_paths
from autosteer.system.words import plural, some_of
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
        unpushed = ("-1", "--all", "--not", "--remotes", "--tags")
        dirty = ("-z", "--modified", "--others", "--exclude-standard")
        if inner.run("rev-list", *unpushed) or inner.run("ls-files", *dirty) or staged_paths(inner):
            found.append(f"work in the submodule {printable(str(folder.relative_to(git.folder)))}")
    return found
