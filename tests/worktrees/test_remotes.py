"""Merging, stacks and the trash in a clone that has a remote."""

import pytest

from autosteer.system.errors import Problem
from tests.support.merging import changed_paths, files_of, merge
from tests.support.repos import commit, git, make_repo


@pytest.fixture
def clone(bench):
    forge = make_repo(bench.folder / "forge")
    git(forge, "config", "receive.denyCurrentBranch", "updateInstead")
    git(bench.folder, "clone", "-q", forge, "shop")
    repo = bench.folder / "shop"
    return bench.projects.add(repo, bench.env).id, repo, forge


def test_a_task_on_the_remotes_main_is_not_merged_into_a_branch_that_tracks_it(bench, clone):
    project, repo, _ = clone
    git(repo, "switch", "-q", "-c", "experiment", "origin/main")
    commit(repo, {"experiment": "1"})
    git(repo, "switch", "-q", "main")
    task, path = bench.new(project, "task", "origin/main")
    commit(path, {"work": "1"})
    assert merge(bench, task).parent == "main"


def test_a_merge_brings_no_main_into_a_parent_that_only_tracks_it(bench, clone):
    project, repo, forge = clone
    git(repo, "switch", "-q", "-c", "release", "origin/main")
    commit(forge, {"next-version": "1"})
    task, path = bench.new(project, "task", "release")
    commit(path, {"fix": "1"})
    assert changed_paths(bench, task) == ["fix"]
    merge(bench, task)
    assert files_of(repo, "release") == ["README.md", "fix"]


def test_update_keeps_others_work_out_of_changes_when_main_has_diverged(bench, clone):
    project, repo, forge = clone
    one, one_path = bench.new(project, "one")
    commit(forge, {"teammate": "1"})
    two, two_path = bench.new(project, "two")
    commit(one_path, {"one": "1"})
    commit(two_path, {"two": "1"})
    merge(bench, one)
    assert changed_paths(bench, two) == ["two"]
    bench.worktrees.merger.update(two, False, bench.env)
    assert changed_paths(bench, two) == ["two"]
    merge(bench, two)
    assert git(repo, "show", "--name-only", "--format=", "main") == "two"
    assert files_of(repo) == ["README.md", "one", "teammate", "two"] and bench.read(two).merged


def test_update_does_not_say_up_to_date_when_it_fetched_commits_that_it_left(bench, clone):
    project, repo, forge = clone
    commit(repo, {"unpushed": "1"})
    task, path = bench.new(project, "task")
    commit(path, {"work": "1"})
    commit(forge, {"teammate": "1"})
    updated = bench.worktrees.merger.update(task, False, bench.env)
    assert "origin/main has commits" in updated.warning


def test_a_merge_brings_only_what_was_shown_after_a_pushed_parent_was_amended(bench, clone):
    project, repo, _ = clone
    _a, a_path = bench.new(project, "a")
    commit(a_path, {"a": "1", "secret.key": "oops"})
    git(a_path, "push", "-q", "-u", "origin", "a")
    b, b_path = bench.new(project, "b", "a")
    commit(b_path, {"b": "1"})
    git(a_path, "rm", "-q", "secret.key")
    git(a_path, "commit", "-q", "--amend", "--no-edit")
    assert changed_paths(bench, b) == ["b"]
    merge(bench, b, "squash")
    assert files_of(repo, "a") == ["README.md", "a", "b"]


def test_round_two_after_a_forges_squash_reaches_a_main_with_an_unpushed_commit(bench, clone):
    project, repo, forge = clone
    task, path = bench.new(project, "task")
    commit(path, {"work": "1", "debug.cfg": "on"})
    git(path, "push", "-q", "-u", "origin", "task")
    git(forge, "merge", "-q", "--squash", "task")
    commit(forge)
    commit(repo, {"unpushed": "1"})
    git(repo, "fetch", "-q")
    git(path, "rm", "-q", "debug.cfg")
    commit(path, {"more": "1"})
    assert changed_paths(bench, task) == ["debug.cfg", "more"]
    merge(bench, task, "merge")
    assert files_of(repo) == ["README.md", "more", "unpushed", "work"]


def test_the_trash_stops_calling_commits_unmerged_once_main_has_them(bench, clone):
    project, repo, forge = clone
    task, path = bench.new(project, "task")
    commit(path, {"work": "1"})
    git(path, "push", "-q", "-u", "origin", "task")
    bench.worktrees.trash.put(task, [], None)
    git(forge, "merge", "-q", "--no-ff", "--no-edit", "task")
    git(repo, "pull", "-q")
    assert bench.worktrees.trash.measured()[0].unmerged == []


def test_unmerging_what_was_pushed_is_refused(bench, clone):
    project, repo, _ = clone
    task, path = bench.new(project, "task")
    commit(path, {"work": "1"})
    merge(bench, task)
    git(repo, "push", "-q")
    with pytest.raises(Problem, match="origin/main already has it"):
        bench.worktrees.merger.undo(task, bench.env)


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
@pytest.mark.parametrize("update", [None, False, True])
@pytest.mark.in_ci("None-merge", "False-rebase", "True-squash")
def test_a_stack_follows_a_forges_squash_with_a_stale_main(bench, clone, method, update):
    project, repo, forge = clone
    a, a_path = bench.new(project, "a")
    commit(a_path, {"a": "draft\n", "scratch": "1"})
    b, b_path = bench.new(project, "b", "a")
    commit(b_path, {"b": "1"})
    git(a_path, "rm", "-q", "scratch")
    commit(a_path, {"a": "final\n"})
    git(a_path, "push", "-q", "-u", "origin", "a")
    commit(forge, {"t1": "1"})
    git(forge, "merge", "-q", "--squash", "a")
    commit(forge)
    commit(forge, {"t2": "1"})
    git(repo, "fetch", "-q")
    assert bench.read(a).merged and bench.read(b).parent == "main"
    if update is not None:
        bench.worktrees.merger.update(b, update, bench.env)
    assert changed_paths(bench, b) == ["b"]
    merge(bench, b, method)
    git(repo, "pull", "-q", "--no-rebase", "--no-edit")
    assert files_of(repo) == ["README.md", "a", "b", "t1", "t2"] and bench.read(b).merged


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
def test_a_local_merge_survives_pull_rebase(bench, clone, method):
    project, repo, forge = clone
    task, path = bench.new(project, "task")
    commit(path, {"one": "1\n", "debug": "1\n"})
    commit(path, {"two": "1\n"})
    merge(bench, task, method)
    commit(forge, {"theirs": "1"})
    git(repo, "pull", "-q", "--rebase")
    assert bench.read(task).merged
    git(path, "rm", "-q", "debug")
    commit(path)
    merge(bench, task, method)
    assert files_of(repo) == ["README.md", "one", "theirs", "two"]
