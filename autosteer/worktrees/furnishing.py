"""What a fresh checkout lacks: the ignored files that it needs, and its submodules."""

import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from autosteer.events.jobs import JobControl
from autosteer.git.checkouts import git_dir_of
from autosteer.git.ignored import ignored_entries, include_patterns, included_files
from autosteer.git.runner import Git, literal, printable
from autosteer.git.snapshots import in_the_way


def wanted_files(source: Git, patterns: Sequence[str]) -> list[str]:
    """The ignored files that `.worktreeinclude` or these patterns name."""
    patterns = [*include_patterns(source.folder), *patterns]
    return included_files(source, patterns, ignored_entries(source)) if patterns else []


def claude_files(source: Git) -> list[str]:
    """What is in `.claude` but not in git, less Claude Code's own worktrees."""
    if not (source.folder / ".claude").is_dir():
        return []
    paths = source.paths("ls-files", "-z", "--others", "--", ".claude", ":!.claude/worktrees")
    return [path for path in paths if not path.endswith("/")]


def copy_files(source: Path, paths: Iterable[str], target: Path) -> list[str]:
    """Nothing is overwritten, or written through a link. Returns what could not be copied."""
    failed = []
    for path in paths:
        if not os.path.lexists(target / path) and not in_the_way(target, path, ()):
            try:
                (target / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(source / path, target / path, follow_symlinks=False)
            except OSError:
                failed.append(printable(path))
    return failed


def has_submodules(folder: Path) -> bool:
    return (folder / ".gitmodules").is_file()


def check_out_submodules(git: Git, job: JobControl, source: Path, nested: bool = False) -> None:
    """Those that the user has initialised. `source` is the git dir of a checkout that has them.

    They are cloned from there, which is quick and works offline.
    """
    job.progress("Checking out submodules")
    if nested:
        git.run("submodule", "init")  # At the top, this would change the user's config.
    options = ("-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$")
    for key, _, path in (e.partition("\n") for e in git.paths("config", *options, ok=(0, 1))):
        name = key.removeprefix("submodule.").removesuffix(".path")
        url = git.text("config", f"submodule.{name}.url", ok=(0, 1))
        if not url or ".." in name.split("/") or not (git.folder / path).is_dir():
            continue
        local, inner = source / "modules" / name, git.at(git.folder / path)
        update = ("submodule", "update", "--checkout", "--", *literal([path]))
        if local.is_dir() and not git_dir_of(inner.folder):
            nearby = {f"submodule.{name}.url": str(local), "protocol.file.allow": "always"}
            git.with_config(nearby).run(*update, ok=(0, 1, 128))
            if git_dir_of(inner.folder):
                inner.run("fetch", "--quiet", str(local), "+refs/remotes/*:refs/remotes/*")
                inner.run("config", "remote.origin.url", url)
        git.work(*update, job=job, report=job.write_line)
        if has_submodules(inner.folder):
            check_out_submodules(inner, job, local, nested=True)
