"""Merging a worktree into its parent, and updating it from there.

The result is made and checked in a scratch checkout. Until a branch moves, in the last step,
nothing that the user has is touched.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Literal, TypeVar

from autosteer.events.jobs import JobControl
from autosteer.events.queueing import JobQueue
from autosteer.git.crypt import require_encrypted_commits
from autosteer.git.divergence import Divergence
from autosteer.git.history import contains, resolve
from autosteer.git.reflog import MERGING, TO_ITS_TIP, UPDATING
from autosteer.git.refs import read_refs
from autosteer.git.runner import Git
from autosteer.git.three_way import tree_of
from autosteer.git.version import require_recent
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.system.words import some_of
from autosteer.worktrees.catalog.catalog import Entry
from autosteer.worktrees.catalog.survey import compare, divergence, is_reverted
from autosteer.worktrees.context import Context, Env
from autosteer.worktrees.lease import Waiter
from autosteer.worktrees.merging.incoming import Incoming, from_parent, from_remote
from autosteer.worktrees.merging.moves import Move, Moves
from autosteer.worktrees.merging.readiness import require_at_rest, require_head
from autosteer.worktrees.merging.trials import (
    Trials,
    conflict_in,
    replay,
    require_same_history,
    squash_message,
)
from autosteer.worktrees.scripts import is_configured

Method = Literal["merge", "squash", "rebase"]
Result = TypeVar("Result")
ATTEMPTS = 3
MERGES_REMEMBERED = 10


class MergeResult(Model):
    worktree_id: str
    branch: str
    parent: str
    commits: int
    """How many went across; 0 if there was nothing to do."""
    onto: str | None = None
    """Where it found the branch that it moved."""
    result: str | None = None
    """The commit that it led to."""
    warning: str | None = None


class Merger:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._catalog = context.catalog
        self._queues: defaultdict[str, JobQueue] = defaultdict(JobQueue)
        self._trials = Trials(context)
        self.moves = Moves(context)

    def target(self, worktree_id: str, into: str | None = None) -> str:
        """The local branch that it would be merged into. Raises if it cannot be merged at all."""
        entry = self._catalog.current(worktree_id)
        require_at_rest(self._catalog, entry)
        refs, name = read_refs(self._catalog.reader(entry)), into or entry.position.parent or ""
        followers = [local for local, remote in refs.upstreams.items() if remote == name]
        for branch in (name, *followers):
            if branch in refs.local and branch != entry.record.branch:
                return branch
        raise Problem(
            f"{entry.name} cannot be merged into {name}, which is not another local branch."
            if name
            else f"{entry.name} has no parent to merge into.",
            "Name a branch with `--into`, or open a pull request.",
            "no_parent",
        )

    def compared_with(self, worktree_id: str) -> str | None:
        """The tree that its changes are shown against."""
        entry = self._catalog.entry(worktree_id)
        base = divergence(git := self._catalog.reader(entry), entry.position).base
        return base and tree_of(git, base)

    def merge(
        self,
        worktree_id: str,
        method: Method,
        env: Env,
        into: str | None = None,
        check: bool = True,
        head: str | None = None,
        agent: str | None = None,
        message: str | None = None,
    ) -> MergeResult:
        """With `head`, it is refused if the worktree has left that commit when its turn comes.

        `message` is for a squash.
        """
        asked = self.target(worktree_id, into)

        def work(job: JobControl) -> MergeResult:
            for _ in range(ATTEMPTS):
                with self._in_queue(worktree_id, job, agent) as waiter:
                    parent, entry = self.target(worktree_id, into), self._catalog.entry(worktree_id)
                    require_head(entry, head)
                    if parent != asked:
                        moved = f"The parent of {entry.name} has become {parent} while this waited."
                        raise Problem(moved, "Nothing was changed. Merge it again.", "stale")
                    if merged := self._merge(entry, parent, method, check, message, env, waiter):
                        return self._naming_edited_copies(entry, merged)
                job.write_line("The parent has moved meanwhile, so this starts again.")
            raise Problem("The parent keeps moving.", "Nothing was changed. Try again.", "busy")

        return self._as_job(worktree_id, "Merge", work)

    def update(
        self, worktree_id: str, rebase: bool, env: Env, agent: str | None = None
    ) -> MergeResult:
        find = partial(from_parent, self._catalog, worktree_id, rebase, env)
        return self._bring_in(worktree_id, "Update", find, env, agent)

    def pull(
        self, worktree_id: str, rebase: bool | None, env: Env, agent: str | None = None
    ) -> MergeResult:
        """Update it from its own branch on the remote."""
        find = partial(from_remote, self._catalog, worktree_id, rebase, env)
        return self._bring_in(worktree_id, "Pull", find, env, agent)

    def undo(
        self,
        worktree_id: str,
        env: Env,
        meant: tuple[str, str] | None = None,
        agent: str | None = None,
    ) -> None:
        """With `meant`, it undoes only what led from the one commit to the other."""

        def work(job: JobControl) -> None:
            with self._in_queue(worktree_id, job, agent) as waiter:
                entry, last = self._catalog.current(worktree_id), self.moves.last(worktree_id)
                wanted = meant or next(((move.old, move.new) for move in reversed(last)), None)
                with self.moves.leased(entry, [move.branch for move in last], waiter):
                    self.moves.undo(worktree_id, env, wanted)

        self._as_job(worktree_id, "Unmerge", work)

    def _bring_in(
        self,
        worktree_id: str,
        verb: str,
        find: Callable[[JobControl], Incoming],
        env: Env,
        agent: str | None,
    ) -> MergeResult:
        def work(job: JobControl) -> MergeResult:
            # A turn may commit, so the update is not worked out before that has ended.
            with self._context.leases.hold([], [worktree_id], Waiter(job, agent)):
                pass
            with self._in_queue(worktree_id, job, agent) as waiter:
                return self._update(find(job), env, waiter)

        return self._as_job(worktree_id, verb, work, "update")

    def _as_job(
        self, worktree_id: str, verb: str, work: Callable[[JobControl], Result], kind: str = "merge"
    ) -> Result:
        def in_worktree(job: JobControl) -> Result:
            job.update(worktree_id=worktree_id)
            return work(job)

        entry = self._catalog.entry(worktree_id)
        title, project_id = f"{verb} {entry.name}", entry.record.project_id
        result = self._context.jobs.run(kind, title, in_worktree, project_id)
        self._catalog.recount(self._catalog.current(worktree_id))
        return result

    @contextmanager
    def _in_queue(self, worktree_id: str, job: JobControl, agent: str | None) -> Iterator[Waiter]:
        """Merges go one at a time in a project, and never on top of a move that was cut short."""
        project_id = self._catalog.entry(worktree_id).record.project_id
        require_recent(self._context.registry.git(project_id).text("version"))
        job.progress("Waiting for its turn")
        with ExitStack() as place:
            place.enter_context(self._queues[project_id].turn(job))
            self.moves.recover(project_id)
            self._catalog.annotate(worktree_id, blocker=None)
            yield Waiter(job, agent, step_aside=place.close)

    def _merge(
        self,
        entry: Entry,
        parent: str,
        method: Method,
        check: bool,
        message: str | None,
        env: Env,
        waiter: Waiter,
    ) -> MergeResult | None:
        """Returns None if the parent moved meanwhile."""
        git, head, record = self._catalog.writer(entry, env), entry.position.head, entry.record
        job = waiter.job
        tip = resolve(git, f"refs/heads/{parent}")
        assert head and tip
        own_parent = entry.position.parent
        is_own = own_parent in (parent, read_refs(git).upstreams.get(parent))
        shown = (
            divergence(git, entry.position) if is_own else compare(git, entry.position, head, tip)
        )
        merged = MergeResult(
            worktree_id=record.id, branch=entry.name, parent=parent, commits=shown.ahead
        )
        is_empty = not shown.ahead or (
            shown.base and tree_of(git, shown.base) == tree_of(git, head)
        )
        if is_empty and is_own and is_reverted(git, entry.position, record.branch):
            raise Problem(
                f"{parent} has the commits of {entry.name}, so git has nothing left to merge, but "
                "their changes have since been taken out of those files.",
                f"If they were reverted, revert that revert in {parent} to get them back.",
            )
        if not shown.ahead:
            return merged
        start = self._with_upstream_work(entry, git, parent, tip, shown, job) if is_own else tip
        moved = compare(git, entry.position, head, start)

        config = self._trials.config(entry)
        blocker = conflict_in(parent, head, moved, rebase=method == "rebase")
        check = check and is_configured(self._context, record.project_id, "project.checkCommand")
        commit, base = head if method == "rebase" else start, moved.forced_base
        self._trials.require_hooks(entry, git, head, start, base)
        with self._trials.start(entry, git, commit, blocker, job, whole=check) as trial:
            if method == "rebase":
                replay(entry, trial, start, moved, config.rebase_args)
            elif method == "squash":
                message = message or squash_message(git, entry.name, moved.own(head))
                trial.squash(head, base, config.merge_args, message)
            else:
                message = f"Merge branch '{entry.name}' into {parent}"
                trial.merge(head, base, config.merge_args, message)
                require_same_history(git, entry, start, trial.head, parent)
            result = trial.head
            require_encrypted_commits(git, result, [start])
            if check:
                self._trials.check(entry, git, trial, blocker, env, job)
        job.check_cancelled()
        moves = [Move(branch=parent, old=tip, new=result)]
        if method == "rebase":
            moves.insert(0, Move(branch=record.branch, old=head, new=result))
        with self.moves.leased(entry, [move.branch for move in moves], waiter):
            now = self._catalog.entry(record.id)
            has_moved = resolve(git, f"refs/heads/{parent}") != tip
            if has_moved or now.position.parent != own_parent:
                return None
            # More commits may have come during the check, but none may have been taken back.
            if not now.position.head or not contains(git, now.position.head, head):
                require_head(now, head)
            if method != "rebase" and result == start:  # A squash of what it already has is empty.
                return merged.model_copy(update={"commits": 0})
            warning = self.moves.make(entry, git, moves, f"{MERGING} {entry.name}")
        tips = (result if method == "rebase" else head, *record.merged_tips)
        self._catalog.amend(record, merged_commits=" ".join(tips[:MERGES_REMEMBERED]))
        return merged.model_copy(update={"onto": tip, "result": result, "warning": warning})

    def _naming_edited_copies(self, entry: Entry, merged: MergeResult) -> MergeResult:
        if not (edited := self._catalog.edited_copies(entry)):
            return merged
        left = (
            f"The edits to {some_of(edited)} were not merged: git ignores what was copied into "
            f"{entry.name}. Copy them from there, or commit them with `git add -f`."
        )
        warning = " ".join(filter(None, (merged.warning, left)))
        return merged.model_copy(update={"warning": warning})

    def _with_upstream_work(
        self, entry: Entry, git: Git, parent: str, tip: str, shown: Divergence, job: JobControl
    ) -> str:
        """Returns where to merge.

        What the task builds on from the parent's remote goes in first, as it is.
        """
        head, remote, start = entry.position.head, shown.targets[-1], tip
        if not head or remote == tip:
            return tip
        shared = git.text("merge-base", head, remote, ok=(0, 1))
        results = (squash.result for squash in reversed(shown.squashes))
        for commit in filter(None, (shared, *results)):
            if not contains(git, remote, commit) or contains(git, start, commit):
                continue
            if contains(git, commit, start):
                start = commit
                continue
            self._trials.require_hooks(entry, git, start, commit, None)
            with self._trials.start(
                entry, git, start, conflict_in(parent, head, shown, False), job
            ) as trial:
                trial.merge(commit, None, [], f"Merge the remote's {parent} into {parent}")
                start = trial.head
        return start

    def _update(self, incoming: Incoming, env: Env, waiter: Waiter) -> MergeResult:
        entry, head, parent, tip, moved, rebase, warning = incoming
        git, job = self._catalog.writer(entry, env), waiter.job
        result = None
        if commits := moved.behind:
            config = self._trials.config(entry)
            blocker = conflict_in(parent, head, moved, rebase)
            self._trials.require_hooks(entry, git, head, tip, moved.forced_base)
            with self._trials.start(entry, git, head, blocker, job) as trial:
                if rebase:
                    replay(entry, trial, tip, moved, config.rebase_args)
                else:
                    message = f"Merge branch '{parent}' into {entry.name}"
                    trial.merge(tip, moved.forced_base, ["--ff"], message)
                result = trial.head
            job.check_cancelled()
            moves = [Move(branch=entry.record.branch, old=head, new=result)]
            why = f"{UPDATING} {parent}{TO_ITS_TIP * (result == tip)}"
            with self.moves.leased(entry, [entry.record.branch], waiter):
                warning = self.moves.make(entry, git, moves, why) or warning
        return MergeResult(
            worktree_id=entry.record.id,
            branch=entry.name,
            parent=parent,
            commits=commits,
            onto=head,
            result=result,
            warning=warning,
        )
