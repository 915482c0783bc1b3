"""Keeping submodules' checkouts in step with the commit that names them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from autosteer.git.changes import SUBMODULE_MODE
from autosteer.git.checkouts import git_dir_of
from autosteer.git.history import contains, resolve
from autosteer.git.runner import Git, GitError
from autosteer.git.snapshots import differences

FETCH = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc")


def submodule_folders(git: Git) -> Iterator[Path]:
    """List the submodules that are checked out, at any depth."""
    if (git.folder / ".gitmodules").exists():
        entries = git.paths("ls-files", "-z", "--stage")
        paths = (entry.partition("\t")[2] for entry in entries if entry.startswith(SUBMODULE_MODE))
        for path in dict.fromkeys(paths):  # One that conflicts has an entry for each side.
            if git_dir_of(folder := git.folder / path):
                yield folder
                yield from submodule_folders(git.at(folder))


def submodule_heads(git: Git) -> dict[str, str]:
    heads = ((folder, resolve(git.at(folder), "HEAD")) for folder in submodule_folders(git))
    return {str(folder.relative_to(git.folder)): head for folder, head in heads if head}


def set_heads(git: Git, heads: Mapping[str, str]) -> None:
    """Move submodules to these commits, with their indexes but not their files.

    A branch that one was on stays where it is.
    """
    for path, head in heads.items():
        inner = git.at(git.folder / path)
        inner.run("update-ref", "--no-deref", "-m", "undo", "HEAD", head)
        inner.run("read-tree", "--reset", head)


def follow(git: Git, old: str, new: str, others: Sequence[Path]) -> list[str]:
    """Move along each submodule that stood where `old` names it, or on the way from there.

    Returns those that lack their new commit. One that stays behind reads as a change, whose commit
    would revert the new one. `others` are the checkouts whose submodules may have a commit that is
    on no remote yet.
    """
    stuck = []
    has_any = (git.folder / ".gitmodules").exists()
    for path, (before, after) in differences(git, old, new).items() if has_any else ():
        if not after or after.mode != SUBMODULE_MODE:
            continue
        inner = git.at(git.folder / path)
        was = before.id if before and before.mode == SUBMODULE_MODE else None
        if not (head := git_dir_of(inner.folder) and resolve(inner, "HEAD")):
            stuck += [] if was else [path]  # An old one is empty by the user's choice.
            continue
        nearby = [other / path for other in others if git_dir_of(other / path)]
        fetch_commit(inner, after.id, [*nearby, "origin"])
        try:
            is_on_the_way = was and contains(inner, head, was) and contains(inner, after.id, head)
            if head != after.id and (head == was or is_on_the_way):
                inner.run("checkout", "--quiet", "--detach", "--no-overwrite-ignore", after.id)
                stuck += [f"{path}/{each}" for each in follow(inner, head, after.id, nearby)]
            elif not contains(inner, head, after.id):
                stuck.append(path)
        except GitError:
            stuck.append(path)
    return stuck


def fetch_commit(git: Git, commit: str, sources: Sequence[Path | str]) -> None:
    """Fetch the commit from the first source that has it, if it is missing."""
    for source in sources:
        if resolve(git, commit):
            return
        with suppress(GitError):
            git.run(*FETCH, "--", str(source), commit)


def module_git_dirs(git_dir: Path) -> Iterator[Path]:
    """The repositories of a checkout's submodules, which outlast their folders."""
    waiting = [git_dir / "modules"]
    while waiting:
        if ((folder := waiting.pop()) / "HEAD").is_file():
            yield folder
            waiting.append(folder / "modules")
        elif folder.is_dir():
            waiting += folder.iterdir()  # A name may have slashes.


def checkout_git_dirs(git: Git) -> list[Path]:
    """The main checkout's first. Each checkout has its own copy of every submodule."""
    common = Path(git.text("rev-parse", "--path-format=absolute", "--git-common-dir"))
    return [common, *sorted(common.glob("worktrees/*"))]
