"""A task that goes back to files that it had before, which look like an earlier merge's."""

import os
import random

import pytest

from tests.support.merging import changed_paths, files_of, merge
from tests.support.repos import commit, git

SEEDS = range(int(os.environ.get("SEEDS", 2)))
METHODS = ("squash", "squash", "merge", "rebase")


def set_line(folder, number, text):
    lines = (folder / "shared").read_text().split("\n")
    lines[number] = text
    (folder / "shared").write_text("\n".join(lines))


def first_lines(repo, branch):
    """Only the task writes these."""
    names = sorted({"own", "shared"} & {*files_of(repo, branch)})
    return {name: git(repo, "show", f"{branch}:{name}").split("\n")[0] for name in names}


@pytest.mark.parametrize("second", ["squash", "merge"])
def test_a_round_that_only_takes_back_the_last_one_is_merged(bench, second):
    project, repo = bench.add()
    task, path = bench.new(project, "task")
    commit(path, {"level": "1\n"})
    merge(bench, task)
    commit(path, {"level": "2\n", "debug": "on\n"})
    merge(bench, task, second)
    git(path, "revert", "--no-edit", "HEAD")
    assert changed_paths(bench, task) == ["debug", "level"] and not bench.read(task).merged
    merge(bench, task)
    assert files_of(repo) == ["README.md", "level"] and (repo / "level").read_text() == "1\n"
    assert bench.read(task).merged


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.in_ci(0)
def test_main_follows_a_task_through_few_states_in_any_order(bench, seed):
    pick = random.Random(seed)
    project, repo = bench.add({"shared": "one\n1\n2\n3\n4\n5\ntheirs\n"})
    task, path = bench.new(project, "task")
    may_rebase = True  # It is refused once a squashed commit has been amended.
    for step in range(12):
        if pick.random() < 0.5:
            set_line(path, 0, pick.choice(["one", "two", "three"]))
        elif text := pick.choice(["1\n", "2\n", None]):
            (path / "own").write_text(text)
        else:
            (path / "own").unlink(missing_ok=True)
        is_its_own = git(path, "rev-list", "--no-merges", "-1", "HEAD^!", "^main")
        amend = ["--amend"] * bool(is_its_own and pick.random() < 0.25)
        may_rebase &= not amend
        git(path, "add", "--all")
        git(path, "commit", "-q", "--allow-empty", "-m", f"Step {step}", *amend)
        if pick.random() < 0.3:
            set_line(repo, 6, f"theirs {step}")
            commit(repo)
        if pick.random() < 0.15:
            bench.worktrees.merger.update(task, pick.random() < 0.5 and may_rebase, bench.env)
        history = git(repo, "log", "--all", "--reflog", "--graph", "--oneline", "--patch", "-U0")
        ours, theirs = first_lines(repo, "task"), first_lines(repo, "main")
        differing = [name for name in ("own", "shared") if ours.get(name) != theirs.get(name)]
        assert changed_paths(bench, task) == differing, history
        if pick.random() < 0.7:
            merge(bench, task, pick.choice(METHODS if may_rebase else METHODS[:-1]))
            assert first_lines(repo, "main") == first_lines(repo, "task") == ours, history


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.in_ci(0)
def test_main_follows_a_stack_through_few_states_in_any_order(bench, seed):
    pick = random.Random(seed)
    project, repo = bench.add()
    tasks = {"parent": bench.new(project, "parent")}
    commit(tasks["parent"][1], {"parent": "1\n"})
    tasks["child"] = bench.new(project, "child", "parent")

    def text(branch, name):
        return name in files_of(repo, branch) and git(repo, "show", f"{branch}:{name}", "--")

    for step in range(16):
        name = pick.choice([*tasks])
        task, path = tasks[name]
        # A child that went back could revert its parent's squash, which then counts as unmerged.
        if written := pick.choice(["1\n", "2\n", None] if name == "parent" else [f"{step}\n"]):
            (path / name).write_text(written)
        else:
            (path / name).unlink(missing_ok=True)
        git(path, "add", "--all")
        git(path, "commit", "-q", "--allow-empty", "-m", f"Step {step} of {name}")
        if pick.random() < 0.2:
            commit(repo, {"theirs": f"{step}\n"})
        if pick.random() < 0.2:
            bench.worktrees.merger.update(task, False, bench.env)
        history = git(repo, "log", "--all", "--graph", "--oneline", "--decorate", "--patch", "-U0")
        target, shown = bench.read(task).parent, changed_paths(bench, task)
        assert (name in shown) == (text(name, name) != text(target, name)), history
        assert name == "parent" or "parent" not in shown, history
        if pick.random() < 0.6:
            merge(bench, task, pick.choice(METHODS[:-1]))
            assert text(target, name) == text(name, name), history
