"""Merging worktrees into their parent, and updating one from there.

The result is made and checked in a scratch checkout. Until a branch moves, in the last step,
nothing that the user has is touched.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TypeVar

from autosteer.events.jobs import JobControl
from autosteer.events.queueing import JobQueue
from autosteer.git.reflog import TO_ITS_TIP, UPDATING
from autosteer.git.three_way import tree_of
from autosteer.git.version import require_recent
from autosteer.system.errors import Problem
from autosteer.system.words import some_of
from autosteer.worktrees.catalog.survey import divergence
from autosteer.worktrees.context import Context, Env
from autosteer.worktrees.lease import Waiter
from autosteer.worktrees.merging.batches import Batch, Member, MergeResult, Outcomes
from autosteer.worktrees.merging.incoming import Incoming, from_parent, from_remote
from autosteer.worktrees.merging.moves import Move, Moves
from autosteer.worktrees.merging.readiness import require_at_rest
from autosteer.worktrees.merging.steps import Method, Plan
from autosteer.worktrees.merging.trials import Blocked, Trials, conflict_in, replay

Result = TypeVar("Result")
ATTEMPTS = 3


class Merger:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._catalog = context.catalog
        self._queues: defaultdict[str, JobQueue] = defaultdict(JobQueue)
        self._trials = Trials(context)
        self.moves = Moves(context)

    def target(self, worktree_id: str, into: str | None = None) -> str:
        """The local branch that it would be merged into. Raises if it cannot be merged at all."""
        self._catalog.relist_around([worktree_id])
        return self.listed_target(worktree_id, into)

    def listed_target(self, worktree_id: str, into: str | None) -> str:
        """The same, for a caller who has just listed its project."""
        entry = self._catalog.entry(worktree_id)
        require_at_rest(self._catalog, entry)
        refs = self._catalog.listed_refs(entry.record.project_id)
        name = into or entry.position.parent or ""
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
        target = self.target(worktree_id, into)
        plan = Plan(target, method, env, into, check, message)
        [outcome] = self.merge_all([Member(worktree_id, target, head)], plan, agent).values()
        if isinstance(outcome, Problem):
            raise outcome
        return outcome

    def merge_all(self, members: Sequence[Member], plan: Plan, agent: str | None) -> Outcomes:
        """Merge those that can go in together. Each comes after the one that it is stacked on."""
        ids, outcomes = [member.worktree_id for member in members], Outcomes()

        def work(job: JobControl) -> None:
            target_of = self.listed_target
            batch = Batch(self._context, self._trials, self.moves, target_of, members, plan, job)
            outcomes.update(self._until_it_stands(batch, ids, job, agent))
            for id, outcome in outcomes.items():
                if isinstance(outcome, Blocked):  # The job of several has printed other checks too.
                    is_all_its_own = len(ids) == 1 and outcome.code == "check"
                    printed = {"job_id": job.job.id} if is_all_its_own else {}
                    self._catalog.annotate(id, blocker=outcome.blocker.model_copy(update=printed))
            faults = [each for each in outcomes.values() if isinstance(each, Problem)]
            if len(faults) == len(ids):
                raise faults[0]

        try:
            self._as_job(ids, "Merge", work)
        except Problem as problem:
            return {id: outcomes.get(id, problem) for id in ids}
        return outcomes

    def _until_it_stands(
        self, batch: Batch, ids: Sequence[str], job: JobControl, agent: str | None
    ) -> Outcomes:
        tries = 0
        while tries < ATTEMPTS:
            refused = len(batch.refused)
            with self._in_queue(ids, job, agent) as waiter:
                if outcomes := batch.attempt(waiter):
                    return outcomes
            if len(batch.refused) == refused:
                tries += 1
                job.write_line("The parent has moved meanwhile, so this starts again.")
        raise Problem("The parent keeps moving.", "Nothing was changed. Try again.", "busy")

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
            with self._in_queue([worktree_id], job, agent) as waiter:
                entry, last = self._catalog.current(worktree_id), self.moves.last(worktree_id)
                wanted = meant or next(((move.old, move.new) for move in reversed(last)), None)
                with self.moves.leased(entry, [move.branch for move in last], waiter):
                    self.moves.undo(worktree_id, env, wanted)

        self._as_job([worktree_id, *self.moves.merged_with(worktree_id)], "Unmerge", work)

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
            with self._in_queue([worktree_id], job, agent) as waiter:
                try:
                    return self._update(find(job), env, waiter)
                except Blocked as blocked:
                    self._catalog.annotate(worktree_id, blocker=blocked.blocker)
                    raise

        return self._as_job([worktree_id], verb, work, "update")

    def _as_job(
        self,
        ids: Sequence[str],
        verb: str,
        work: Callable[[JobControl], Result],
        kind: str = "merge",
    ) -> Result:
        def in_worktree(job: JobControl) -> Result:
            job.update(worktree_id=ids[0])
            return work(job)

        entries = [self._catalog.entry(id) for id in ids]
        title = f"{verb} {some_of([entry.name for entry in entries])}"
        result = self._context.jobs.run(kind, title, in_worktree, entries[0].record.project_id)
        self._catalog.relist(entries[0].record.project_id)
        for id in ids:
            self._catalog.recount(self._catalog.entry(id))
        return result

    @contextmanager
    def _in_queue(self, ids: Sequence[str], job: JobControl, agent: str | None) -> Iterator[Waiter]:
        """Merges go one at a time in a project, and never on top of a move that was cut short."""
        project_id = self._catalog.entry(ids[0]).record.project_id
        require_recent(self._context.registry.git(project_id).text("version"))
        job.progress("Waiting for its turn")
        with ExitStack() as place:
            place.enter_context(self._queues[project_id].turn(job))
            self.moves.recover(project_id)
            for id in ids:
                self._catalog.annotate(id, blocker=None)
            yield Waiter(job, agent, step_aside=place.close)

    def _update(self, incoming: Incoming, env: Env, waiter: Waiter) -> MergeResult:
        entry, head, parent, tip, moved, rebase, warning, options = incoming
        git, job = self._catalog.writer(entry, env), waiter.job
        result = None
        if commits := moved.behind:
            self._context.confinement.require_may_take(entry, parent, tip)
            config = self._trials.config(entry)
            blocker = conflict_in(parent, head, moved, rebase)
            self._trials.require_hooks(entry, git, head, tip, moved.forced_base)
            with self._trials.start(entry, git, head, blocker, job) as trial:
                if rebase:
                    replay(entry, trial, tip, moved, [*options, *config.rebase_args])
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
