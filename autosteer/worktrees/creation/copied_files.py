"""What a fresh checkout lacks: the ignored files that it needs, and its submodules."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from autosteer.events.jobs import JobControl
from autosteer.git.carrying import carry
from autosteer.git.checkouts import git_dir_of
from autosteer.git.conditions import config_left_out
from autosteer.git.history import resolve
from autosteer.git.hook_managers import carry_hooks
from autosteer.git.ignored import ignored_entries, include_patterns, included_files
from autosteer.git.runner import Git, literal, printable
from autosteer.git.submodules import checkout_git_dirs, fetch_commit
from autosteer.system.words import some_of
from autosteer.worktrees.creation.agent_files import (
    AgentFiles,
    agent_files,
    is_in_agent_folder,
    is_in_dependency,
)


class Found(NamedTuple):
    """What other checkouts have for a new one."""

    main: Git
    wanted: list[str]
    agents: list[tuple[Git, AgentFiles]]


def find(main: Git, patterns: Sequence[str], agents: Sequence[Git]) -> Found:
    """The agents' files come from the first of the `agents` checkouts that has each."""
    checkouts = {each.folder: each for each in (main, *agents)}
    ignored = {folder: ignored_entries(git) for folder, git in checkouts.items()}
    wanted = wanted_files(main, patterns, ignored[main.folder])
    return Found(main, wanted, [(git, agent_files(git, ignored[git.folder])) for git in agents])


def copy_into(target: Git, found: Found, installs: bool = False) -> list[str]:
    """Returns a sentence for each kind of thing that the new checkout has to do without.

    If a set-up `installs` the dependencies, no agent's file comes from among those: it may expect
    their folder to be free.
    """
    main = found.main
    with ThreadPoolExecutor(1) as pool:
        unread = pool.submit(config_left_out, main, target)
        left = [carry(main.folder, found.wanted, target), carry_hooks(main, target)]
    outside: set[str] = set()
    for source, files in found.agents:
        inside = [path for path in files.inside if not (installs and is_in_dependency(path))]
        left.append(carry(source.folder, inside, target, list(filter(is_in_agent_folder, inside))))
        # Worktrees may be beside the checkout, where `../` is the same folder.
        seen = target.folder.parent == source.folder.parent
        outside |= {printable(str(f)) for f in files.memories + ([] if seen else files.imports)}
    failed = {path for each in left for path in each.failed}
    exposed = {p for each in left for p in each.exposed if not (target.folder / p).exists()}
    notes = (
        ("Could not copy {}.", failed),
        ("Did not copy {}: git does not ignore it here.", exposed),
        ("An agent that reads {} in your checkout does not find it from here.", outside),
        (
            "Git does not read {} here: end the pattern of its `includeIf` at the repository's "
            "folder, with a slash.",
            unread.result(),
        ),
    )
    return [note.format(some_of(sorted(paths), 5)) for note, paths in notes if paths]


def wanted_files(
    source: Git, patterns: Sequence[str], ignored: Sequence[str] | None = None
) -> list[str]:
    """The ignored files that `.worktreeinclude` or these patterns name."""
    if not (patterns := [*include_patterns(source.folder), *patterns]):
        return []
    return included_files(source, patterns, ignored_entries(source) if ignored is None else ignored)


def has_submodules(folder: Path) -> bool:
    return (folder / ".gitmodules").is_file()


def check_out_submodules(git: Git, job: JobControl, source: Path) -> None:
    """Check out the submodules that the user has initialised.

    `source` is the git dir of a checkout that has them. They are cloned from there, which is quick
    and works offline. A commit that is on no remote yet may be in any other checkout.
    """
    job.progress("Checking out submodules")
    _check_out(git, job, [source, *checkout_git_dirs(git)], nested=False)


def _check_out(git: Git, job: JobControl, sources: list[Path], nested: bool) -> None:
    if nested:
        git.run("submodule", "init")  # At the top, this would change the user's config.
    options = ("-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$")
    for key, _, path in (e.partition("\n") for e in git.paths("config", *options, ok=(0, 1))):
        name = key.removeprefix("submodule.").removesuffix(".path")
        url = git.text("config", f"submodule.{name}.url", ok=(0, 1))
        if not url or ".." in name.split("/") or not (git.folder / path).is_dir():
            continue
        copies = [source / "modules" / name for source in sources]
        local, inner = next(filter(Path.is_dir, copies), None), git.at(git.folder / path)
        update = ("submodule", "update", "--checkout", "--", *literal([path]))
        if local and not git_dir_of(inner.folder):
            nearby = {f"submodule.{name}.url": str(local), "protocol.file.allow": "always"}
            git.with_config(nearby).run(*update, ok=(0, 1, 128))
            if git_dir_of(inner.folder):
                inner.run("fetch", "--quiet", str(local), "+refs/remotes/*:refs/remotes/*")
                inner.run("config", "remote.origin.url", url)
        if git_dir_of(inner.folder) and (wanted := _named_commit(git, path)):
            fetch_commit(inner, wanted, [copy for copy in copies if copy.is_dir()])
            if resolve(inner, wanted):  # Git would fetch even so, unless a ref leads to it.
                update = (*update[:2], "--no-fetch", *update[2:])
        git.work(*update, job=job, report=job.write_line)
        if has_submodules(inner.folder):
            _check_out(inner, job, copies, nested=True)


def _named_commit(git: Git, path: str) -> str:
    return git.text("rev-parse", "--verify", "--quiet", f":0:{path}", ok=(0, 1, 128))
