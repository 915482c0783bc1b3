"""Messages that hand something to an agent. What others wrote is quoted, never mixed in."""

import re
import shlex
from collections.abc import Sequence
from typing import Any

from pydantic import Field

from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.system.output import without_escapes
from autosteer.system.words import fenced
from autosteer.worktrees.model import Blocker, Conflict, FileChange, PullCheck
from autosteer.worktrees.resolving.model import Operation

LOG_CHARACTERS = 8000
SCREEN_CHARACTERS = 100_000
LISTED_FILES = 200
WE_COMMIT = "AutoSteer commits for you."
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


class Comment(Model):
    path: str
    line: int = Field(ge=1)
    """The last line that it is about."""
    first_line: int | None = None
    deleted: bool = False
    """Its numbers are the old file's."""
    changed: bool = False
    """Its lines no longer read as they are quoted."""
    quote: str = Field(default="", max_length=20_000)
    text: str = Field(min_length=1, max_length=20_000)


def review(comments: Sequence[Comment]) -> str:
    parts = ["I have reviewed your changes. Please address each of these comments."]
    for comment in sorted(comments, key=lambda comment: (comment.path, comment.line)):
        first, last = comment.first_line, comment.line
        lines = f"{first}-{last}" if first and first != last else str(last)
        place = f"{comment.path}:{lines}" + (" (deleted lines)" if comment.deleted else "")
        place += " (changed since I commented; quoted as it was)" if comment.changed else ""
        parts.append("\n".join(filter(None, (place, quoted(comment.quote), comment.text.strip()))))
    return "\n\n".join(parts)


def take_over(
    agent: str,
    *,
    cause: str,
    screen: str,
    first_prompt: str,
    unread: Sequence[str],
    changes: Sequence[FileChange] | None,
    parent: str | None,
) -> str:
    """A chat's conversation goes with this as our record; a terminal's is its `screen`."""
    parts = [f"You are taking over this work from {agent}, in the same folder."]
    parts += [f"It stopped with this error:\n{quoted(cause[:LOG_CHARACTERS])}"] * bool(cause)
    parts += [f"Its terminal shows:\n{quoted(screen[-SCREEN_CHARACTERS:])}"] * bool(screen)
    parts += [f"The work began with this request:\n{quoted(first_prompt)}"] * bool(first_prompt)
    parts.append(_state_of_files(changes, parent))
    if unread:
        return "\n\n".join([*parts, "It never got what I ask now:", *unread])
    goal = "Finish what I last asked for. If that is done already, say so and change nothing."
    return "\n\n".join([*parts, goal])


def _state_of_files(changes: Sequence[FileChange] | None, parent: str | None) -> str:
    if changes is None:
        return "See what it has changed with `git status` and `git diff`."
    base = parent or "the last commit"
    if not changes:
        return f"No file differs from {base}."
    rows = [f"{c.status} {c.path} (+{c.added} -{c.deleted})" for c in changes[:LISTED_FILES]]
    more = len(changes) - len(rows)
    listing = "\n".join([*rows, f"and {more} more"] if more else rows)
    return f"These files differ from {base} now. Read them before you edit:\n{quoted(listing)}"


def blocked(blocker: Blocker) -> str:
    if blocker.kind == "conflict":
        return _resolve(blocker.parent, blocker.files, blocker.rebase, blocker.squashed)
    how = _update(blocker.parent, False, blocker.squashed)
    return (
        f"Merged with {blocker.parent}, this branch fails `{blocker.command}`:\n"
        f"{quoted(blocker.output[-LOG_CHARACTERS:])}\n"
        f"If it is behind, {how}. Fix the cause, run the command again and commit. "
        f"Do not change {blocker.parent} itself."
    )


def failed_merged(blocker: Blocker) -> str:
    """This is for a sandboxed agent, whose files we have brought up to date."""
    return (
        f"Merged with {blocker.parent}, this branch fails `{blocker.command}`:\n"
        f"{quoted(blocker.output[-LOG_CHARACTERS:])}\n"
        f"Your files include {blocker.parent}. Fix the cause and run it again. {WE_COMMIT}"
    )


def under_way(operation: Operation, is_sandboxed: bool = False) -> str:
    kind, left = operation.kind, [file.path for file in operation.unresolved]
    done = [file.path for file in operation.files if file.path not in left]
    parts = [
        f'A {kind} is under way in this worktree. Git\'s "ours" is {operation.ours}, and its '
        f'"theirs" is {operation.theirs}.'
    ]
    for what, paths in (("still have conflicts", left), ("are resolved, so keep them so", done)):
        listed = quoted("\n".join(paths[:LISTED_FILES]))
        parts += [f"These files {what}:\n{listed}"] * bool(paths)
    if is_sandboxed:
        parts.append(
            "Edit what is left so that what both sides meant is kept, and run the tests. Keep, "
            "edit or delete a file that has no markers. Do not stage or commit: once "
            f"your turn is over and no marker is left, AutoSteer finishes the {kind}."
        )
        return "\n".join(parts)
    parts.append(
        "Resolve what is left so that what both sides meant is kept, run the tests, stage the "
        f"files and run `GIT_EDITOR=true git {kind} --continue` until it is finished. Do not "
        "abort it or begin it again."
    )
    return "\n".join(parts)


def failed_check(command: str, output: str) -> str:
    return (
        f"In a clean checkout of your files, `{command}` fails:\n"
        f"{quoted(output[-LOG_CHARACTERS:])}\n"
        "Fix the cause. Do not weaken the check or its tests to make it pass."
    )


def will_conflict(conflict: Conflict) -> str:
    return _resolve(conflict.branch, conflict.files, False, conflict.squashed)


def failed_checks(logs: Sequence[tuple[PullCheck, str | None]], is_sandboxed: bool = False) -> str:
    if not logs:
        raise Problem("None of the pull request's checks has failed.")
    end = f" and fix it. {WE_COMMIT}" if is_sandboxed else ", fix it and commit."
    parts = [f"These checks of the pull request failed. Find each cause{end}"]
    parts += [
        quoted(f"{check.name} {check.url}\n{(log or '')[-LOG_CHARACTERS:]}") for check, log in logs
    ]
    return "\n\n".join(parts)


def review_threads(threads: Sequence[Any], is_sandboxed: bool = False) -> str:
    if not threads:
        raise Problem("The pull request has no unresolved review threads.")
    end = f". {WE_COMMIT}" if is_sandboxed else ", and commit."
    parts = [f"Reviewers left these comments on the pull request. Address what is sound{end}"]
    for thread in threads:
        line = thread["line"] or thread["originalLine"]
        said = [
            f"{(comment['author'] or {}).get('login', 'ghost')}: {comment['body']}"
            for comment in thread["comments"]["nodes"]
        ]
        parts.append(quoted("\n".join([thread["path"] + (f":{line}" if line else ""), *said])))
    return "\n\n".join(parts)


def quoted(text: str) -> str:
    """Fenced, and without terminal codes."""
    text = CONTROLS.sub("", without_escapes(text)).strip("\n")
    return fenced(text) if text.strip() else ""


def _update(parent: str, rebase: bool, squashed: str | None) -> str:
    if squashed:  # Git's own base would bring back what the branch has deleted since.
        return (
            f"run `git rebase --onto {shlex.quote(parent)} {squashed}` (the commits up to that one "
            f"are in {parent} as a squash, which a plain merge or rebase does not know)"
        )
    return f"rebase this branch onto {parent}" if rebase else f"merge {parent} into this branch"


def _resolve(parent: str, files: Sequence[str], rebase: bool, squashed: str | None) -> str:
    how = _update(parent, rebase, squashed)
    listed = quoted("\n".join(files))
    return (
        f"This branch conflicts with {parent} in:\n{listed}\n"
        f"Commit any uncommitted work, then {how} and resolve the conflicts so that what both "
        f"sides meant is kept. Run the tests and commit. Do not change {parent} itself."
    )
