"""Choosing what to bring into a worktree, and from which base, to resolve its conflicts there."""

from autosteer.events.jobs import JobControl
from autosteer.git.in_place import begin_merge, begin_rebase
from autosteer.git.programs import HOOKS
from autosteer.git.refs import read_refs
from autosteer.git.runner import Git
from autosteer.system.errors import Problem
from autosteer.worktrees.catalog.catalog import Entry
from autosteer.worktrees.catalog.survey import compare
from autosteer.worktrees.context import Context
from autosteer.worktrees.merging.incoming import plain_divergence, pull_rebase_options
from autosteer.worktrees.merging.readiness import require_at_rest


def begin_with(
    context: Context, entry: Entry, git: Git, rebase: bool | None, job: JobControl
) -> None:
    """Unless `rebase` says, it goes the way that the attempt which failed did."""
    head, checkout = require_at_rest(context.catalog, entry), entry.position.checkout
    blocker, refs = entry.view().blocker, read_refs(git)
    name = blocker.parent if blocker else entry.position.parent
    tip = name and (refs.tip(name) or (name == entry.position.parent and entry.position.parent_tip))
    if not name or not tip or not checkout:
        raise Problem(f"{entry.name} has no parent to bring in.", code="no_parent")
    is_pull = name in refs.on_remotes(entry.name)
    moved = plain_divergence(git, head, tip) if is_pull else compare(git, entry.position, head, tip)
    if not moved.behind:
        hint = "Nothing was changed. If uncommitted work is what conflicts, commit it first."
        raise Problem(f"{entry.name} already has all the commits of {name}.", hint)
    context.confinement.require_may_take(entry, name, tip)
    if bool(blocker and blocker.rebase) if rebase is None else rebase:
        context.trust.require_hooks_at(entry.record.project_id, git, tip, HOOKS, in_place=True)
        options = pull_rebase_options(git, entry.name) if is_pull else ()
        begin_rebase(git, checkout, tip, moved.held, options, job, job.write_line)
    else:
        message = f"Merge branch '{name}' into {entry.name}"
        begin_merge(git, checkout, name, tip, moved.forced_base, message)
