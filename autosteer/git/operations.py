"""The merge, rebase, cherry-pick or revert that a checkout is in the middle of."""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from autosteer.git.checkouts import Checkout
from autosteer.git.history import resolve
from autosteer.git.refs import read_refs
from autosteer.git.runner import Git, printable

INCOMING = {
    "merge": "MERGE_HEAD",
    "rebase": "REBASE_HEAD",
    "cherry-pick": "CHERRY_PICK_HEAD",
    "revert": "REVERT_HEAD",
}
# All that git remembers of an operation, but for the index and HEAD.
STATE = (
    *INCOMING.values(),
    "AUTO_MERGE",
    "MERGE_AUTOSTASH",
    "MERGE_MODE",
    "MERGE_MSG",
    "MERGE_RR",
    "rebase-apply",
    "rebase-merge",
    "refs/rewritten",  # The labels of `--rebase-merges`.
    "sequencer",
)
MERGED_NAME = re.compile(r"Merge (?:remote-tracking branch|branch|tag) '([^'\n]+)'(?! of )")
CONFLICTS_NOTE = re.compile(r"\n(?:# -+ >8 -+\n(?:#.*\n)*)?# Conflicts:\n(?:#\t.*\n)*\Z")
STEP = re.compile(
    r"(?m)^(pick|reword|edit|squash|fixup|revert|merge|[presfm])(?: -[cC])? ([0-9a-f]{4,})\b"
)


class UnderWay(NamedTuple):
    command: str
    """The git command that continues and aborts it."""
    head: str
    incoming: str | None
    """The commit that is being brought in, or reverted."""
    ours: str
    theirs: str
    """Names for stages 2 and 3. In a rebase, ours is what the branch is put on top of."""
    subject: str = ""
    step: int = 0
    steps: int = 0


def read_operation(git: Git, checkout: Checkout, parent: str | None) -> UnderWay | None:
    kind, head, folder = checkout.operation, checkout.head, checkout.git_dir
    if not kind or not head:
        return None
    incoming, own = resolve(git, INCOMING[kind]), checkout.branch or "HEAD"
    if kind == "merge":
        named = MERGED_NAME.match(_read(folder, "MERGE_MSG"))
        theirs = named[1] if named else _name_of(git, incoming, own, parent)
        return UnderWay(kind, head, incoming, own, theirs)
    options = ("-1", "--no-commit-header", "--format=%s")
    subject = printable(git.text("rev-list", *options, incoming, "--")) if incoming else ""
    if kind != "rebase":
        theirs = f"{'the revert of ' * (kind == 'revert')}{(incoming or '')[:7]}"
        return UnderWay(kind, head, incoming, own, theirs, subject)
    step, steps = (
        int(number) if number.isdigit() else 0
        for number in (
            _read(folder, "rebase-merge/msgnum", "rebase-apply/next"),
            _read(folder, "rebase-merge/end", "rebase-apply/last"),
        )
    )
    if (folder / "rebase-apply/applying").exists():
        return UnderWay("am", head, None, own, "the patch", "", step, steps)
    base = _read(folder, "rebase-merge/onto", "rebase-apply/onto")
    onto = _name_of(git, base, own, parent, _rebased_onto(git))
    return UnderWay(kind, head, incoming, onto, own, subject, step, steps)


def waiting_series(checkout: Checkout) -> str | None:
    """The command of a series of picks or reverts that has stopped with nothing to commit.

    Git does not record whether its first step was made, and takes it as made when it goes on.
    """
    step = None if checkout.operation else STEP.search(_read(checkout.git_dir, "sequencer/todo"))
    return ("revert" if step[1] == "revert" else "cherry-pick") if step else None


def autostash_of(git_dir: Path) -> str:
    """The commit with the edits that git has put away until the operation ends, if any."""
    return _read(git_dir, "MERGE_AUTOSTASH", "rebase-merge/autostash", "rebase-apply/autostash")


def ends_of_abort(git: Git, git_dir: Path) -> list[str]:
    """The commits whose files an abort may write: where it began, and what it had stashed."""
    names = (
        "MERGE_AUTOSTASH",
        "sequencer/head",
        "rebase-apply/abort-safety",
        *(f"rebase-{kind}/{n}" for kind in ("merge", "apply") for n in ("orig-head", "autostash")),
    )
    found = [_read(git_dir, name) for name in names]
    found += ["ORIG_HEAD"] * (git_dir / "rebase-apply/applying").exists()
    return [commit for name in found if name and (commit := resolve(git, name))]


def steps_to_come(git_dir: Path) -> list[tuple[str, str]]:
    """The verb and commit of each step after the one that has stopped."""
    # Only the list of a cherry-pick or revert still has that one.
    series = STEP.findall(_read(git_dir, "sequencer/todo"))[1:]
    return series + STEP.findall(_read(git_dir, "rebase-merge/git-rebase-todo"))


def would_lose_comments(git: Git, git_dir: Path, now: UnderWay) -> bool:
    """Whether a rebase is about to commit a person's own lines that start with `#`.

    Git takes those for comments. In the message of a squash it has written some itself.
    """
    message = _read(git_dir, "rebase-merge/message")
    if not now.incoming or not re.search(r"(?m)^#", message):
        return False
    own = git.text("rev-list", "-1", "--no-commit-header", "--format=%B", now.incoming, "--")
    squashes = any(verb[0] in "sf" for verb, _ in steps_to_come(git_dir))
    return message == printable(own).strip() and not squashes


def message_with_comments(git_dir: Path, now: UnderWay) -> str | None:
    """A pick's or merge's message without git's list of conflicts, if lines start with `#`."""
    if now.command not in ("cherry-pick", "merge") or not (git_dir / "MERGE_MSG").is_file():
        return None
    message = CONFLICTS_NOTE.sub("", os.fsdecode((git_dir / "MERGE_MSG").read_bytes()))
    # The instructions that git writes for a merge's editor have such a line, in every language.
    is_for_editor = now.command == "merge" and "\n#\n" in message
    return message if re.search(r"(?m)^#", message) and not is_for_editor else None


def patches_to_come(git_dir: Path) -> list[Path]:
    """The same for `git am` and `git rebase --apply`, whose steps are numbered files."""
    at = _read(git_dir, "rebase-apply/next")
    files = git_dir.glob("rebase-apply/[0-9]*") if at.isdigit() else ()
    return [file for file in files if file.name.isdigit() and int(file.name) > int(at)]


def copy_state(source: Path, target: Path) -> None:
    for name in STATE:
        if (source / name).is_dir():
            shutil.copytree(source / name, target / name, dirs_exist_ok=True)
        elif (source / name).exists():
            shutil.copy2(source / name, target / name)


def _rebased_onto(git: Git) -> str:
    """What the last rebase was told to go onto. Only the reflog has that."""
    start = "(start): checkout "
    options = ("-g", "-1", "--no-show-signature", "-F", f"--grep-reflog={start}", "--format=%gs")
    return printable(git.text("log", *options, "HEAD", "--", ok=(0, 128))).partition(start)[2]


def _name_of(git: Git, commit: str | None, own: str, parent: str | None, asked: str = "") -> str:
    """The branch that is at this commit. One that has moved on is named with the commit.

    Every task that began there is at it too, so what an update or a pull brings in comes first.
    """
    if not commit:
        return "the other side"
    refs = read_refs(git)
    names = [n for n, tip in (refs.remote | refs.local).items() if tip == commit and n != own]
    parents = [parent, *refs.on_remotes(parent)] if parent else []
    copies = refs.on_remotes(own)
    if usual := [name for name in (asked, *parents, *copies) if name in names]:
        return usual[0]
    for name in parents or copies:
        tip = refs.tip(name)
        if tip and not git.run("rev-list", "-1", commit, f"^{tip}", "--", ok=(0, 128)):
            return f"{name} at {commit[:7]}"
    return names[-1] if names else commit[:7]


def _read(git_dir: Path, *names: str) -> str:
    for name in names:
        with suppress(OSError):
            return printable(os.fsdecode((git_dir / name).read_bytes())).strip()
    return ""
