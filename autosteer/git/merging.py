"""Merging in a checkout that nobody uses."""

import os
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path

from autosteer.git import confined
from autosteer.git.changes import SUBMODULE_MODE
from autosteer.git.checkouts import git_dir_of, linked_git_dirs
from autosteer.git.crypt import share_keys, with_keys
from autosteer.git.history import require_whole_history, resolve
from autosteer.git.hook_managers import carry_hooks
from autosteer.git.lending import lent
from autosteer.git.repository import Repository
from autosteer.git.runner import Cancellable, Git, GitError, printable
from autosteer.git.snapshots import differences
from autosteer.git.staging import staged_paths, unmerged_paths
from autosteer.git.submodule_merges import fast_forwards, stage_submodules
from autosteer.git.three_way import joined, merge_trees, stand_ins
from autosteer.system.errors import Problem
from autosteer.system.trees import remove_tree

CHECKOUT_SECONDS = 1800
PARALLEL_CHECKOUT = {"checkout.workers": "4", "checkout.thresholdForParallelism": "1000"}
# Nothing may wait for an editor, stash the user's work or move some other branch.
CONTAINED = {"merge.autoStash": "false", "rebase.autoStash": "false", "rebase.updateRefs": "false"}
UNATTENDED_EDITORS = {"GIT_EDITOR": "true", "GIT_SEQUENCE_EDITOR": "true"}
SPARSE = {
    "core.sparseCheckout": "true",
    "core.sparseCheckoutCone": "false",
    "index.sparse": "false",
}
JUDGING_HOOKS = ("pre-commit", "pre-merge-commit", "prepare-commit-msg", "commit-msg", "pre-rebase")
FIRED_BY = {
    "merge": ("pre-merge-commit", "prepare-commit-msg", "commit-msg"),
    "commit": ("pre-commit", "prepare-commit-msg", "commit-msg"),
    "rebase": JUDGING_HOOKS,  # Its arguments may make it commit.
}
BEFORE_HOOKS = "before-each"
NOT_WITH_SQUASH = ("--no-ff", "--ff-only", "--commit", "--no-squash")


class Conflicted(Exception):
    def __init__(self, files: list[str]) -> None:
        self.files = files


class Trial:
    """A detached checkout, which is thrown away afterwards."""

    def __init__(
        self,
        git: Git,
        source: Git,
        job: Cancellable,
        report: Callable[[str], object],
        check_out_submodules: Callable[[Git], object],
    ) -> None:
        """Of the `source` worktree's hooks, only those that judge a commit run here."""
        self._hooks = _forward_hooks(source.hooks_folder(), git.folder.with_name(".hooks"))
        config = {**CONTAINED, "core.hooksPath": str(git.folder.with_name(".hooks"))}
        config["maintenance.auto"] = "false"  # A result that is thrown away is no reason for it.
        git = git.with_variables(**UNATTENDED_EDITORS)
        self.git = git.with_config(config)
        if self._hooks:
            carry_hooks(source, self.git)
        self._source = source
        self._job = job
        self._report = report
        self._check_out_submodules = check_out_submodules

    @property
    def head(self) -> str:
        return self.git.text("rev-parse", "HEAD")

    def merge(self, commit: str, base: str | None, arguments: Sequence[str], message: str) -> None:
        """Without a base, git finds its own."""
        if not base or "--ff-only" in arguments:
            self._merge(commit, arguments, message)
            return
        real = (self.head, commit)
        ours, theirs = stand_ins(self.git, base, *real)
        self.git.run("update-ref", "HEAD", ours)
        self._merge(theirs, [*arguments, "--no-log"], message)
        self._give_parents(dict(zip((ours, theirs), real, strict=True)))

    def squash(self, commit: str, base: str | None, arguments: Sequence[str], message: str) -> None:
        kept = [word for word in arguments if word not in NOT_WITH_SQUASH]
        self.merge(commit, base, [*kept, "--ff", "--squash"], message)

    def rebase(self, onto: str, held: Sequence[str], arguments: Sequence[str]) -> None:
        """Replay the commits that are not below any of `held`."""
        self._run("rebase", *arguments, "--onto", onto, replayed_from(self.git, onto, held))

    def _merge(self, commit: str, arguments: Sequence[str], message: str) -> None:
        own_message = any(word.startswith(("-m", "--message", "-F")) for word in arguments)
        try:
            self._run("merge", *arguments, *([] if own_message else ["-m", message]), "--", commit)
        except GitError:
            is_allowed = "--allow-unrelated-histories" in arguments
            if is_allowed or self.git.text("merge-base", "HEAD", commit, ok=(0, 1)):
                raise
            require_whole_history(self.git)
            cause = "The two branches have no commit in common, so git cannot merge them."
            hint = "Nothing was changed. Rebase instead, or check that the other branch is right."
            raise Problem(cause, hint, "unrelated") from None
        # The arguments may have told git to stop before the commit.
        if resolve(self.git, "MERGE_HEAD") or staged_paths(self.git):
            self._run("commit", "--cleanup=whitespace", "-m", message)

    def _give_parents(self, real: Mapping[str, str]) -> None:
        """Make the commit of two stand-ins again, from the commits that they stood for."""
        if not (commit := real.get(self.head)):
            headers, _, message = self.git.run("cat-file", "commit", "HEAD").partition(b"\n\n")
            made_from = self.git.text("rev-parse", "HEAD^@").split()
            parents = (word for parent in made_from for word in ("-p", real[parent]))
            signing = "--gpg-sign" if b"\ngpgsig" in headers else "--no-gpg-sign"
            commit = self.git.text("commit-tree", signing, *parents, "HEAD^{tree}", stdin=message)
        self.git.run("update-ref", "HEAD", commit)

    def _run(self, *arguments: str) -> None:
        fired = () if "--squash" in arguments else FIRED_BY[arguments[0]]
        has_hooks = not set(fired).isdisjoint(self._hooks)
        if has_hooks:
            self._prepare_submodules(arguments[-1] if arguments[0] == "merge" else None)
        with lent(self._source, self.git) if has_hooks else nullcontext():
            command: Sequence[str] = arguments
            while command and not self._attempt(command):
                # A merge that has stopped is committed by the caller.
                command = ("rebase", "--continue") if arguments[0] == "rebase" else ()

    def _prepare_submodules(self, incoming: str | None) -> None:
        """Check them out as the merge will name them, or a hook's `git add` would revert them."""
        brings_any = incoming and self.git.run("ls-tree", incoming, "--", ".gitmodules")
        if not (brings_any or (self.git.folder / ".gitmodules").is_file()):
            return
        tree = incoming and merge_trees(self.git, self.head, incoming, None).tree
        switch = ("read-tree", "--reset", "-u", "--no-recurse-submodules")
        if tree:
            self.git.run(*switch, tree)
        self._check_out_submodules(self.git)
        if tree:
            self.git.run(*switch, "HEAD")
            self._refill_before_hooks(tree)

    def _refill_before_hooks(self, tree: str) -> None:
        """Where a folder becomes a submodule, the merge deletes the files that both have."""
        script = "unset $(git rev-parse --local-env-vars)\n"
        for path, (before, after) in differences(self.git, self.head, tree).items():
            if not before and after and after.mode == SUBMODULE_MODE:
                folder = shlex.quote(str(self.git.folder / path))
                script += f"git -C {folder} --git-dir=.git checkout-index --all --quiet\n"
        (self.git.folder.with_name(".hooks") / BEFORE_HOOKS).write_bytes(os.fsencode(script))

    def _attempt(self, command: Sequence[str]) -> bool:
        """False if git stopped only at submodules whose history it lacks, which are now staged."""
        try:
            self.git.work(*command, job=self._job, report=self._report)
        except GitError:
            if not (files := unmerged_paths(self.git)):
                raise
            resolved = fast_forwards(self.git, self.git.paths("ls-files", "-z", "--unmerged"))
            if left := [printable(file) for file in files if file not in resolved]:
                raise Conflicted(left) from None
            stage_submodules(self.git, resolved)
            return False
        return True


def replayed_from(git: Git, onto: str, held: Sequence[str]) -> str:
    """The upstream to give a rebase of the commits that are not below any of `held`.

    Git would skip each one that looks like one of the target's, even if that was reverted. So it
    is shown only the part of the target that this branch shares.
    """
    shared = git.text("merge-base", "--all", "HEAD", *held, ok=(0, 1)).split()
    if not shared:
        # Git would replay the oldest fetched commit as if it had added every file.
        require_whole_history(git)
        return onto
    return joined(git, shared[0], *shared) if len(shared) > 1 else shared[0]


def needs_all_files(source: Git, arguments: Sequence[str]) -> bool:
    """Git merges without them, but a hook, a merge driver or `--exec` may look at any."""
    drivers = source.run("config", "--get-regexp", r"^merge\..*\.driver$", ok=(0, 1))
    executes = any(word.startswith(("-x", "--exec")) for word in arguments)
    return bool(drivers or executes or _judging_hooks(source.hooks_folder()))


def confine_like(git: Git, folder: Path) -> None:
    """Confine a checkout that has, or will get, the files of `git`, if those are confined."""
    if sandbox := confined.sandbox_around(git.folder):
        copy = confined.bounds_of_copy(sandbox, folder)
        confined.FOLDERS[folder] = lambda: copy


def add_detached(git: Git, folder: Path, commit: str, whole: bool) -> None:
    """The new checkout is confined if `git` is in one that is."""
    confine_like(git, folder)
    adding = with_keys(git).with_config(PARALLEL_CHECKOUT).within(CHECKOUT_SECONDS).adding(folder)
    options = ("--detach", "--checkout" if whole else "--no-checkout")
    adding.run("worktree", "add", "--force", *options, "--", str(folder), commit)
    share_keys(folder)


@contextmanager
def scratch_checkout(git: Git, folder: Path, commit: str, whole: bool) -> Iterator[Git]:
    """Unless `whole`, it is sparse: writing 50,000 files and deleting them takes seconds."""
    try:
        add_detached(git, folder, commit, whole)
        scratch, git_dir = git.at(folder), git_dir_of(folder)
        if git_dir and not whole:
            (git_dir / "info").mkdir(exist_ok=True)
            (git_dir / "info/sparse-checkout").write_text(".gitattributes\n")
            scratch = scratch.with_config(SPARSE)
            scratch.run("read-tree", "-m", "-u", "HEAD")
        yield scratch
    finally:
        for made in filter(None, (git_dir_of(folder), folder.parent)):
            remove_tree(made)
        confined.FOLDERS.pop(folder, None)


def remove_scratch_checkouts(repository: Repository, under: Path) -> None:
    """Remove the scratch checkouts that a crash left behind."""
    for folder, git_dir in linked_git_dirs(repository).items():
        if folder.is_relative_to(under):
            remove_tree(git_dir)
            remove_tree(folder.parent)


def _judging_hooks(folder: Path) -> list[str]:
    names = [name for name in JUDGING_HOOKS if os.access(folder / name, os.X_OK)]
    # Husky installs every hook, and each does nothing without its script in the folder above.
    is_husky = folder.name == "_" and (folder / "h").is_file()
    return [name for name in names if not is_husky or (folder.parent / name).is_file()]


def _forward_hooks(source: Path, folder: Path) -> list[str]:
    """Forward each hook by a script rather than a link, since hooks find their helpers from their
    own path.
    """
    folder.mkdir()
    names = _judging_hooks(source)
    (folder / BEFORE_HOOKS).touch()
    before = f"/bin/sh {shlex.quote(str(folder / BEFORE_HOOKS))} 2>/dev/null"
    for name in names:
        script = f'#!/bin/sh\n{before}\nexec {shlex.quote(str(source / name))} "$@"\n'
        (folder / name).write_bytes(os.fsencode(script))
        (folder / name).chmod(0o700)
    return names
