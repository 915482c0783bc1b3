"""A task from start to trash in real projects, beside the git commands that a person would type.

BENCH_REPOSITORIES lists their folders as `PATH` does. Each is cloned, and is not changed.
"""

import os
import statistics
from collections import defaultdict
from functools import partial
from pathlib import Path

from scripts.benchmarks import Row, milliseconds
from tests.support.repos import git

ON_REQUEST = True
RUNS, CHANGED = 3, 30


def _edit(folder, number):
    names = git(folder, "ls-files", "*.md", "*.py", "*.ts").split("\n")
    files = [file for name in names if (file := Path(folder, name)).is_file()]
    for file in [file for file in files if not file.is_symlink()][number::7][:CHANGED]:
        with file.open("a") as text:
            text.write(f"\n# Edit {number}\n")


def _ours(app, project, number):
    made = {}
    yield (
        "Make a worktree",
        lambda: made.update(app.call("worktree.new", **project, branch=f"t{number}")),
    )
    one, several = {"worktree_id": made["id"]}, {"worktree_ids": [made["id"]]}
    _edit(made["path"], number)
    yield "List the changes", partial(app.call, "worktree.changes", **one)
    yield "Read the whole diff", partial(app.call, "worktree.patch", **one)
    yield "List the files", partial(app.call, "file.list", **one)
    yield "Search the files", partial(app.call, "file.search", **one, text="# edit")
    yield (
        "Stage",
        partial(app.call, "worktree.stage", **one, paths=_changed(made["path"]), staged=True),
    )
    yield "Commit", partial(app.call, "worktree.commit", **one, message="Edit")
    yield "List the commits", partial(app.call, "worktree.log", **one)
    yield "Preview the merge", partial(app.call, "worktree.mergePreview", **one)
    yield "Plan a push", partial(app.call, "worktree.pushPlan", **one)
    chat = {}
    new_chat = partial(app.call, "session.new", **one, prompt="Hello")
    yield "A first turn", lambda: chat.update(app.wait(new_chat()["id"]))
    yield "A later turn", partial(app.say, chat["id"], "Again")
    yield "Merge", partial(_merge, app, several)
    yield "Remove", partial(app.call, "worktree.remove", **several, confirmed=True)
    yield "Restore", partial(app.call, "trash.restore", **one)


def _changed(folder):
    return git(folder, "diff", "--name-only").split("\n")


def _merge(app, several):
    [outcome] = app.call("worktree.merge", **several, confirmed=True)
    assert outcome["merged"], outcome


def _by_hand(repo, number):
    branch, folder = f"h{number}", repo.with_name(f"{repo.name}-{number}")
    there = partial(git, folder)
    yield "Make a worktree", partial(git, repo, "worktree", "add", "-q", "-b", branch, folder)
    _edit(folder, number)
    yield "List the changes", partial(there, "status", "--short")
    yield "Read the whole diff", partial(there, "diff")
    yield "List the files", partial(there, "ls-files", "-co", "--exclude-standard")
    yield "Search the files", partial(there, "grep", "-i", "--untracked", "-n", "-I", "# edit")
    yield "Stage", partial(there, "add", "-u")
    yield "Commit", partial(there, "commit", "-qm", "Edit")
    yield "Merge", partial(git, repo, "merge", "-q", "--no-ff", "--no-edit", branch)
    yield "Remove", partial(git, repo, "worktree", "remove", folder)


def _medians(steps):
    times = defaultdict(list)
    for number in range(RUNS):
        for name, work in steps(number):
            times[name].append(milliseconds(work))
    return {name: statistics.median(values) for name, values in times.items()}


def measure(app):
    for number, source in enumerate(os.environ["BENCH_REPOSITORIES"].split(os.pathsep), 1):
        repo, plain = (app.folder / f"{name}{number}" for name in ("real", "plain"))
        for clone in (repo, plain):
            git(app.folder, "clone", "-q", source, clone)
        size = len(git(repo, "ls-files").split("\n"))
        by_hand = _medians(partial(_by_hand, plain))
        project = {"project_id": app.project(repo)["id"]}
        for name, value in _medians(partial(_ours, app, project)).items():
            yield Row(f"{name}, {size:,} files", value, "ms", None, "git", by_hand.get(name))
