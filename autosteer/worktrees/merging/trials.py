"""Making the result of a merge in a scratch checkout, which touches nothing else."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from autosteer.config.schema import MergeConfig
from autosteer.events.jobs import JobControl
from autosteer.git import merging
from autosteer.git.confined import FOLDERS, bounds_of_copy
from autosteer.git.divergence import Divergence
from autosteer.git.history import contains, subjects
from autosteer.git.merging import Conflicted, Trial
from autosteer.git.programs import repository_hooks
from autosteer.git.reflog import MERGING, branch_log
from autosteer.git.rewrites import ENTRIES_READ
from autosteer.git.runner import Git, GitError, printable
from autosteer.git.snapshots import differences
from autosteer.git.three_way import merge_trees
from autosteer.git.withdrawn import find_withdrawn
from autosteer.system.errors import Problem
from autosteer.system.model import new_id
from autosteer.system.words import some_of
from autosteer.worktrees.catalog.catalog import Entry
from autosteer.worktrees.checks.running import Subject
from autosteer.worktrees.context import Context
from autosteer.worktrees.creation import copied_files
from autosteer.worktrees.model import Blocker


class Blocked(Problem):
    """A conflict or a failed check, which the worktree's agent could mend."""

    def __init__(self, message: str, hint: str, blocker: Blocker) -> None:
        super().__init__(message, hint, blocker.kind)
        self.blocker = blocker


class Trials:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._folder = context.catalog.scratch / "stages"
        for project in context.registry.all() if self._folder.exists() else []:
            merging.remove_scratch_checkouts(project.repository, self._folder)

    def require_hooks(
        self, entry: Entry, git: Git, ours: str, theirs: str, base: str | None
    ) -> None:
        """The hooks that judge the commit run the scripts of the merged result."""
        hooks = merging.JUDGING_HOOKS
        if repository_hooks(git, hooks) and (tree := merge_trees(git, ours, theirs, base).tree):
            self._context.trust.require_hooks_at(entry.record.project_id, git, tree, hooks)

    @contextmanager
    def start(
        self,
        entry: Entry,
        git: Git,
        commit: str,
        blocker: Blocker,
        job: JobControl,
        confined: bool = False,
    ) -> Iterator[Trial]:
        """It is confined if the worktree is. Pass `confined` where it has another's that is."""
        job.progress("Rebasing" if blocker.rebase else "Merging")
        folder = self._new_folder(entry, confined)
        whole = merging.needs_all_files(git, self.config(entry).rebase_args)
        try:
            with merging.scratch_checkout(git, folder, commit, whole) as scratch:
                yield Trial(
                    scratch, git, job, job.write_line, partial(_offer_submodules, entry, job)
                )
        except Conflicted as conflict:
            raise Blocked(
                f"{entry.name} conflicts with {blocker.parent} in {some_of(conflict.files, 50)}.",
                f"{how_to_hand_over(entry)} To resolve it yourself, run "
                f"`autosteer worktree resolve {entry.name} --begin`.",
                blocker.model_copy(update={"files": conflict.files}),
            ) from None

    @contextmanager
    def checkout(self, entry: Entry, subject: Subject, job: JobControl) -> Iterator[Path]:
        """Give a folder with all the files that are to be checked, and their submodules."""
        folder = self._new_folder(entry, subject.confined)
        with merging.scratch_checkout(subject.git, folder, subject.commit, True) as scratch:
            _check_out_submodules(entry, job, scratch)
            yield folder

    def _new_folder(self, entry: Entry, confined: bool) -> Path:
        folder = self._folder / new_id() / Path(entry.record.path).name
        if confined:
            bounds = bounds_of_copy(self._context.confinement.sandbox(entry.record), folder)
            FOLDERS[folder] = lambda: bounds
        return folder

    def config(self, entry: Entry) -> MergeConfig:
        """The repository's own arguments are asked about, never left out in silence."""
        project_id, keys = (
            entry.record.project_id,
            ("mergeConfig.mergeArgs", "mergeConfig.rebaseArgs"),
        )
        self._context.trust.require_settings(project_id, Path(entry.record.path), *keys)
        return self._context.projects.settings(project_id).merge_config


def _check_out_submodules(entry: Entry, job: JobControl, scratch: Git) -> None:
    if copied_files.has_submodules(scratch.folder) and entry.position.checkout:
        copied_files.check_out_submodules(scratch, job, entry.position.checkout.git_dir)


def _offer_submodules(entry: Entry, job: JobControl, scratch: Git) -> None:
    """Most hooks need none, so one that cannot be had does not stop the merge."""
    with suppress(GitError):
        _check_out_submodules(entry, job, scratch)
    job.check_cancelled()


def conflict_in(parent: str, head: str, moved: Divergence, rebase: bool) -> Blocker:
    return Blocker(
        kind="conflict", parent=parent, head=head, rebase=rebase, squashed=moved.squashed
    )


def how_to_hand_over(entry: Entry) -> str:
    return f"Nothing was changed. `autosteer worktree fix {entry.name}` hands it to the agent."


def replay(entry: Entry, trial: Trial, onto: str, moved: Divergence, arguments: list[str]) -> None:
    """Replaying can come to other files: it drops whatever was changed in a merge commit."""
    head = trial.head
    merged, conflicts = merge_trees(trial.git, onto, head, moved.forced_base)
    has_merges = trial.git.run("rev-list", "--merges", "-1", *moved.own(head))
    trial.rebase(onto, moved.held, arguments)
    if conflicts and (has_merges or moved.is_made_up):
        raise Problem(
            f"Rebasing {entry.name} would leave out changes of its own, among them those to "
            f"{some_of(list(map(printable, conflicts)), 5)}.",
            "Nothing was changed. Merge or squash instead, and resolve the conflict.",
        )
    # The user's own arguments may be meant to change files.
    if not merged or (arguments and not has_merges):
        return
    if files := [printable(path) for path in differences(trial.git, merged, trial.head)]:
        raise Problem(
            f"Rebasing {entry.name} would leave {some_of(files, 5)} different from what its "
            "changes show.",
            "Nothing was changed. Merge or squash instead.",
        )


def require_same_history(git: Git, entry: Entry, onto: str, result: str, parent: str) -> None:
    """What was amended away, such as a secret, must not come back with the commit that had it."""
    record, formers = entry.record, entry.record.former_parents
    head = entry.position.head or result
    own = {each.commit for each in branch_log(git, record.branch) if each.is_own_work}

    def tips_of(*branches: str) -> list[str]:
        """A merge of this task that was undone had the task's own commits, not the parent's."""
        log = (each for name in branches for each in branch_log(git, name, ENTRIES_READ))
        return [
            each.commit
            for each in log
            if each.why.partition(":")[0] != f"{MERGING} {entry.name}"
            or (each.commit not in own and contains(git, head, each.commit))
        ]

    old = find_withdrawn(git, onto, result, tips_of(parent), [], own)
    if formers and not old:
        # Their branches may have been deleted, with their logs.
        stored = filter(None, (record.branched_at, *(each.replaced for each in formers)))
        tips = [*tips_of(*(each.branch for each in formers)), *stored]
        old = find_withdrawn(git, onto, result, tips, [each.commits[-1] for each in formers], own)
    if old:
        raise Problem(
            f"{entry.name} builds on {old[:7]}, which its parent has rewritten or dropped. A merge "
            f"would bring content into the history of {parent} that its files would not have.",
            "Nothing was changed. Squash it instead.",
        )


def squash_message(git: Git, name: str, own: list[str]) -> str:
    titles = subjects(git, *own)[::-1]
    if len(titles) == 1:
        options = ("-1", "--no-merges", "--no-show-signature", "--format=%B")
        return git.text("log", *options, *own, "--")
    return "\n".join([titles[0] if titles else name, "", *(f"* {title}" for title in titles)])
