"""Beginning a merge or rebase in a worktree itself, so that its conflicts can be resolved there."""

import os
from collections.abc import Callable, Sequence

from autosteer.git.changes import SUBMODULE_MODE
from autosteer.git.checkouts import Checkout, operation_in
from autosteer.git.history import resolve
from autosteer.git.merging import CHECKOUT_SECONDS, CONTAINED, UNATTENDED_EDITORS, replayed_from
from autosteer.git.moving import InTheWay, files_in_the_way, require_room
from autosteer.git.operations import patches_to_come, steps_to_come
from autosteer.git.runner import Cancellable, Git, GitError, printable
from autosteer.git.snapshots import differences, in_the_way
from autosteer.git.staging import staged_paths, unmerged_paths, unstaged_paths
from autosteer.system.errors import Problem
from autosteer.system.words import some_of

# What git remembers of earlier resolutions is shown first, and staged only by Continue.
BY_HAND = {**CONTAINED, "rerere.autoUpdate": "false"}
# Git adds no comments to a message, and takes none out.
MESSAGE_AS_IT_IS = {"commit.cleanup": "whitespace", "commit.status": "false"}


def begin_merge(
    git: Git, checkout: Checkout, name: str, tip: str, base: str | None, message: str
) -> None:
    """Merge the files, and stop before the commit. Without a base, git finds its own."""
    git, head = git.with_config(BY_HAND).within(CHECKOUT_SECONDS), checkout.head or ""
    _require_clean(checkout, sorted(staged_paths(git)), "a merge needs nothing to be staged")
    start = base or git.text("merge-base", head, tip, ok=(0, 1)) or head
    require_room(git, start, tip, checkout, ())
    _require_nothing_ignored(git, checkout, _written_between(git, start, tip))
    state = {"MERGE_HEAD": f"{tip}\n", "MERGE_MODE": "no-ff", "MERGE_MSG": f"{message}\n"}
    try:
        if base:
            # `git merge` cannot be told its base, so its state is written as it would write it.
            for file, text in state.items():
                (checkout.git_dir / file).write_bytes(os.fsencode(text))
            named = git.with_variables(**{f"GITHEAD_{tip}": name})
            named.run("merge-recursive", base, "--", "HEAD", tip)
        else:
            options = ("--no-commit", "--no-ff", "--no-squash", "--no-log", "-m", message)
            git.run("merge", *options, "--", name if resolve(git, name) == tip else tip)
    except GitError as error:
        if unmerged_paths(git):
            return
        if base and not staged_paths(git):
            for file in state:
                (checkout.git_dir / file).unlink(missing_ok=True)
        files = [line.strip() for line in error.message.split("\n") if line.startswith("\t")]
        raise files_in_the_way(checkout, files) if files else error from None


def begin_rebase(
    git: Git,
    checkout: Checkout,
    onto: str,
    held: Sequence[str],
    options: Sequence[str],
    job: Cancellable,
    report: Callable[[str], object],
) -> None:
    """Replay the commits that are not below any of `held`, as far as the first conflict."""
    edited = [p for p in staged_paths(git) | unstaged_paths(git) if not (git.folder / p).is_dir()]
    _require_clean(checkout, sorted(edited), "a rebase needs all tracked files to be committed")
    git = git.with_config(BY_HAND).with_variables(**UNATTENDED_EDITORS)
    upstream = replayed_from(git, onto, held)
    coming = _written_between(git, checkout.head or "", onto) | _written_since(git, upstream)
    _require_nothing_ignored(git, checkout, coming)
    try:
        git.work("rebase", *options, "--onto", onto, upstream, job=job, report=report)
    except GitError:
        if not (operation_in(checkout.git_dir) and unmerged_paths(git)):
            raise


def require_room_to_go_on(git: Git, checkout: Checkout, left_out: Sequence[str]) -> None:
    """Someone else may have begun the operation, or a file may have been made since."""
    coming, steps = set[str](), steps_to_come(checkout.git_dir)
    for backwards in (False, True):
        if names := [commit for verb, commit in steps if (verb == "revert") == backwards]:
            commits = git.run("rev-list", "--no-walk", "--stdin", stdin="\n".join(names).encode())
            coming |= _written_by(git, commits, "-m", *["-R"] * backwards)
    for patch in patches_to_come(checkout.git_dir):
        rows = git.paths("apply", "--numstat", "-z", "--allow-empty", str(patch), ok=(0, 1, 128))
        coming |= {row.split("\t", 2)[-1] for row in rows}
    # Git would stop before that step, and then skip it when it is told to go on.
    edited = sorted(_touched_by(git, steps).intersection(left_out)) if left_out else []
    _require_clean(checkout, edited, "a later step would overwrite that", "Stage or discard first.")
    if coming:
        _require_nothing_ignored(git, checkout, coming)


def _touched_by(git: Git, steps: Sequence[tuple[str, str]]) -> set[str]:
    options = ("-r", "-z", "-m", "--root", "--name-only", "--no-commit-id")
    return {path for _, commit in steps for path in git.paths("diff-tree", *options, commit)}


def _require_clean(
    checkout: Checkout, files: Sequence[str], rule: str, advice: str = "Commit first."
) -> None:
    if files:
        raise Problem(
            f"{some_of(list(map(printable, files)), 5)} in {checkout.path} "
            f"{'is' if len(files) == 1 else 'are'} uncommitted, and {rule}.",
            f"Nothing was changed. {advice}",
            "dirty",
        )


def _written_between(git: Git, start: str, tip: str) -> set[str]:
    return {path for path, (_, now) in differences(git, start, tip).items() if now}


def _written_since(git: Git, upstream: str) -> set[str]:
    """A replay also writes the files that a later commit takes out again."""
    return _written_by(git, git.run("rev-list", "HEAD", f"^{upstream}", "--"))


def _written_by(git: Git, commits: bytes, *how: str) -> set[str]:
    """A submodule's folder stays while its commit is off the branch, and git takes it as it is."""
    options = ("--stdin", "--root", "--no-commit-id", "-r", "-z", "--raw", "--diff-filter=d")
    rows = git.paths("diff-tree", *options, *how, stdin=commits)
    return {
        path
        for modes, path in zip(rows[::2], rows[1::2], strict=True)
        if modes.split()[1] != SUBMODULE_MODE or not (git.folder / path).is_dir()
    }


def _require_nothing_ignored(git: Git, checkout: Checkout, coming: set[str]) -> None:
    """Git would overwrite an ignored file without a word."""
    tracked = set(git.paths("ls-files", "-z"))
    taken = [p for p in coming if p not in tracked and in_the_way(git.folder, p, tracked)]
    if files := list(map(printable, sorted(taken))):
        raise InTheWay(
            f"Untracked or ignored files in {checkout.path} are in the way: {some_of(files)}.",
            "Nothing was changed. Move them out of the worktree, then try again.",
            files,
        )
