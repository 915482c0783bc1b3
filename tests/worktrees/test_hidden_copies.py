"""Agents' files that a task is given, and that only our own rules keep out of its commits."""

import subprocess
from pathlib import Path

import pytest

from autosteer.system.errors import Problem
from autosteer.worktrees.ports import worktree_variables
from tests.e2e.screen import tool
from tests.support.merging import files_of, merge
from tests.support.repos import commit, git, write
from tests.support.trees import contents

SHIP, LOCAL, RULES = ".claude/commands/ship.md", ".claude/settings.local.json", ".claude/.gitignore"


@pytest.fixture
def task(bench):
    project, repo = bench.add({"a": "1"})
    write(repo, {SHIP: "Ship\n", LOCAL: '{"model": "SECRET"}'})
    worktree, path = bench.new(project, "x")
    commit(path, {"work": "1"})
    return repo, worktree, path


def commit_only(repo, files):
    write(repo, files)
    git(repo, "add", *files)
    git(repo, "commit", "-qm", "Share")


def test_it_is_not_merged_while_a_copy_has_edits_that_are_nowhere_else(bench, task):
    repo, worktree, path = task
    write(path, {SHIP: "Better\n", LOCAL: "{}"})
    for _ in range(2):
        assert merge(bench, worktree).warning.startswith(f"The edits to {SHIP} were not merged")
    assert not bench.read(worktree).merged
    write(repo, {SHIP: "Better\n"})
    assert bench.read(worktree).merged and not merge(bench, worktree).warning


@pytest.mark.parametrize(("ours", "theirs"), [("Ship\n", "Ship\n"), ("Ship\n", "2"), ("2", "2")])
def test_a_copy_with_nothing_of_its_own_gives_way_to_an_update(bench, task, ours, theirs):
    repo, worktree, path = task
    write(path, {SHIP: ours})
    commit_only(repo, {SHIP: theirs})
    bench.worktrees.merger.update(worktree, False, bench.env)
    assert (path / SHIP).read_text() == theirs and not git(path, "status", "--porcelain")


@pytest.mark.parametrize("edited", [SHIP, "a"])
def test_an_update_that_is_refused_leaves_every_copy_as_it_was(bench, task, edited):
    repo, worktree, path = task
    write(path, {edited: "mine"})
    commit_only(repo, {SHIP: "Ship\n", RULES: "worktrees/\n", "a": "2"})
    before = contents(path)
    with pytest.raises(Problem, match="in the way"):
        bench.worktrees.merger.update(worktree, False, bench.env)
    assert contents(path) == before


def test_our_commits_leave_a_copy_out_after_the_parent_brings_its_own_rules(bench, task):
    repo, worktree, path = task
    commit_only(repo, {RULES: "worktrees/\n"})
    bench.worktrees.merger.update(worktree, False, bench.env)
    write(path, {"more": "1"})
    assert [each.path for each in bench.worktrees.review.uncommitted(worktree)] == ["more"]
    bench.worktrees.review.commit(worktree, "More", True, bench.env)
    assert LOCAL not in files_of(repo, "x") and (path / LOCAL).exists()


@pytest.mark.parametrize("file", [".config/git/ignore", "chosen"])
def test_a_sessions_git_follows_the_users_own_excludes_file(bench, task, file):
    repo, worktree, path = task
    env = bench.env | worktree_variables(bench.database, worktree)
    write(bench.folder, {file: "*.swp"})
    if file == "chosen":
        git(repo, "config", "core.excludesFile", "~/chosen")
    with bench.turn(worktree):
        write(path, {"a.swp": ""})
        assert not subprocess.check_output(["git", "status", "-s"], cwd=path, env=env)


def test_an_agent_that_merges_the_parents_own_rules_commits_no_copy(app):
    write(app.repo, {LOCAL: "{}"})
    session = app.wait(app.task("Hello", branch="one")["id"])
    commit_only(app.repo, {RULES: "worktrees/\n"})
    command = "git merge -q main; echo 1 > code; git add -A; git commit -qm Work"
    app.say(session["id"], tool("Bash", command=command))
    app.cli("session", "allow", session["id"])
    app.wait(session["id"], "idle")
    assert {RULES, "code", LOCAL}.intersection(files_of(app.repo, "one")) == {RULES, "code"}
    assert Path(session["path"], LOCAL).exists()
