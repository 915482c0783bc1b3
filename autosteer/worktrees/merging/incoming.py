"""Fetching what an update or a pull brings into a worktree, and comparing it with that."""

from typing import NamedTuple

from autosteer.events.jobs import JobControl
from autosteer.git.divergence import Divergence
from autosteer.git.history import ahead_behind, contains
from autosteer.git.pushing import was_rewritten
from autosteer.git.refs import read_refs
from autosteer.git.remotes import RemoteBranch, fetch_as_job, fetch_briefly, read_remotes
from autosteer.git.runner import Git
from autosteer.system.errors import Problem
from autosteer.system.words import plural, some_of
from autosteer.worktrees.catalog.catalog import Catalog, Entry
from autosteer.worktrees.catalog.survey import compare
from autosteer.worktrees.context import Env
from autosteer.worktrees.merging.pushes import may_be_forced
from autosteer.worktrees.merging.readiness import require_at_rest, require_branch
from autosteer.worktrees.merging.unpushed import last_taken_off, list_commits

SAYS_NO = ("", "false", "no", "off", "0")


class Incoming(NamedTuple):
    entry: Entry
    head: str
    name: str
    """The branch that comes in."""
    tip: str
    moved: Divergence
    rebase: bool
    warning: str | None = None
    rebase_options: tuple[str, ...] = ()


def from_parent(
    catalog: Catalog, worktree_id: str, rebase: bool, env: Env, job: JobControl
) -> Incoming:
    entry = catalog.current(worktree_id)
    git, parent = catalog.writer(entry, env), entry.position.parent
    if not parent:
        raise Problem(f"{entry.name} has no parent to update from.", code="no_parent")
    job.progress(f"Fetching {parent}")
    refs, warning = read_refs(git), None
    remote = refs.upstreams.get(parent) or (parent if parent in refs.remote else None)
    if remote and (reason := fetch_briefly(git, remote)):
        warning = f"Could not fetch {remote}: {reason}."
    entry = catalog.current(worktree_id)
    head = require_at_rest(catalog, entry)
    tip, upstream = entry.position.parent_tip, entry.position.upstream_tip
    assert tip
    if upstream and contains(git, upstream, tip):
        tip, parent = upstream, remote or parent
    elif upstream and not contains(git, tip, upstream) and not contains(git, head, upstream):
        warning = f"{remote} has commits that your own {parent} lacks. Pull to get them too."
    moved = compare(git, entry.position, head, tip)
    return Incoming(entry, head, parent, tip, moved, rebase, warning)


def from_remote(
    catalog: Catalog, worktree_id: str, rebase: bool | None, env: Env, job: JobControl
) -> Incoming:
    """Unless `rebase` says, git's settings decide how two lines of work are joined."""
    entry = catalog.current(worktree_id)
    git, branch = catalog.writer(entry, env), require_branch(catalog, entry)
    source = read_remotes(git).pull_source(branch)
    job.progress(f"Fetching {source.name}")
    fetch_as_job(git, source, job, job.write_line)
    entry, refs = catalog.current(worktree_id), read_refs(git)
    if require_branch(catalog, entry) != branch:
        raise Problem(f"It has just left {branch}.", "Nothing was changed.", "stale")
    head, tip = refs.local[branch], refs.remote[source.name]
    moved = plain_divergence(git, head, tip)
    has_diverged = moved.ahead and moved.behind
    if has_diverged and may_be_forced(entry, refs) and was_rewritten(git, source, tip):
        raise Problem(
            f"{source.name} has only what {branch} had before it was rewritten.",
            f"Nothing was changed. Push it instead: `autosteer worktree push {branch}`.",
        )
    if rebase is not False:
        _require_none_taken_off(git, source, head, tip)
    if not has_diverged:
        return Incoming(entry, head, source.name, tip, moved, rebase=False)
    rebase = _is_set_to_rebase(git, source) if rebase is None else rebase
    options = pull_rebase_options(git, branch)
    return Incoming(entry, head, source.name, tip, moved, rebase, rebase_options=options)


def pull_rebase_options(git: Git, branch: str) -> tuple[str, ...]:
    return ("--rebase-merges",) if _rebase_setting(git, branch) in ("merges", "m") else ()


def plain_divergence(git: Git, head: str, tip: str) -> Divergence:
    """How git itself compares them. What is known of the parent says nothing about these two."""
    ahead, behind = ahead_behind(git, head, tip)
    base = git.text("merge-base", head, tip, ok=(0, 1)) or None
    return Divergence(ahead, behind, base, (tip,), (tip,))


def _require_none_taken_off(git: Git, source: RemoteBranch, head: str, tip: str) -> None:
    """They may hold a leaked key or work that was overwritten, so only a person can choose."""
    if not (had := last_taken_off(git, source, head)):
        return
    names = [repr(each.subject) for each in list_commits(git, had, f"^{tip}")]
    raise Problem(
        f"{source.name} has been rewritten, and no longer has "
        f"{plural(ahead_behind(git, had, tip)[0], 'commit')} that {source.branch} has: "
        f"{some_of(names, 5)}.",
        "Nothing was changed. To leave out what it has dropped, run "
        f"`git pull --rebase {source.remote} {source.branch}` in its terminal. To keep that, run "
        f"`autosteer worktree pull {source.branch} --no-rebase`.",
    )


def _rebase_setting(git: Git, branch: str) -> str:
    keys = (f"branch.{branch}.rebase", "pull.rebase")
    own, usual = (git.text("config", key, ok=(0, 1)).lower() for key in keys)
    return own or usual


def _is_set_to_rebase(git: Git, source: RemoteBranch) -> bool:
    if git.text("config", "pull.ff", ok=(0, 1)).lower() == "only":
        raise Problem(
            f"{source.branch} and {source.name} both have new commits, and pull.ff is `only`.",
            f"Nothing was changed. Run `autosteer worktree pull {source.branch}` with `--rebase` "
            "or `--no-rebase`.",
        )
    return _rebase_setting(git, source.branch) not in SAYS_NO
