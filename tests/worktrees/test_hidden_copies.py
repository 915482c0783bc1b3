"""Agents' files that a task is given, and that only our own rules keep out of its commits."""

import subprocess
from pathlib import Path

import pytest

from autosteer.system.errors import Problem
from autosteer.worktrees.catalog.relocation import adopt_if_moved
from autosteer.worktrees.checkpoints.reviving import revive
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


def test_a_shell_keeps_the_users_ignore_rules_after_the_repository_moves(bench):
    project, repo = bench.add()
    write(bench.folder, {".config/git/ignore": ".env\n"})
    write(repo, {SHIP: "Ship\n"})
    worktree, path = bench.new(project, "x")
    write(path, {".env": "SECRET"})
    adopt_if_moved(bench.worktrees.context, repo.rename(repo.with_name("store")), bench.env)
    env = bench.env | worktree_variables(bench.database, worktree)
    assert not subprocess.check_output(["git", "status", "-s"], cwd=path, env=env)


def test_a_rule_that_is_added_to_our_ignore_file_is_named_and_kept(bench, task):
    repo, worktree, path = task
    write(path, {RULES: (path / RULES).read_text() + "cache/\n"})
    assert RULES in merge(bench, worktree).warning and not bench.read(worktree).merged
    commit_only(repo, {RULES: "worktrees/\n"})
    with pytest.raises(Problem, match="in the way"):
        bench.worktrees.merger.update(worktree, False, bench.env)
    assert bench.worktrees.trash.put(worktree, [], None).unmerged == [
        f"1 edited file that git ignores ({RULES})"
    ]


def test_an_edited_copy_counts_as_work_that_a_removal_would_lose(bench, task):
    _, worktree, path = task
    merge(bench, worktree)
    assert not bench.worktrees.trash.inspect(worktree)
    write(path, {SHIP: "Better\n"})
    assert bench.worktrees.trash.inspect(worktree) == [f"1 edited file that git ignores ({SHIP})"]


def test_only_an_untouched_original_gives_way_to_its_committed_copy(bench, task):
    repo, worktree, path = task
    write(path, {SHIP: "Better\n"})
    git(path, "add", "-f", SHIP)
    commit(path)
    merge(bench, worktree)
    assert (repo / SHIP).read_text() == "Better\n"
    bench.worktrees.merger.undo(worktree, bench.env)
    assert (repo / SHIP).read_text() == "Ship\n"
    write(repo, {SHIP: "Mine\n"})
    with pytest.raises(Problem, match="in the way"):
        merge(bench, worktree)


def test_a_stacked_task_gets_a_command_that_is_newer_than_its_base(bench, task):
    repo, lower, _ = task
    write(repo, {".claude/commands/new.md": "New\n"})
    upper, path = bench.new(bench.read(lower).project_id, "upper", "x")
    assert (path / ".claude/commands/new.md").exists() and not git(path, "status", "-s")
    assert not bench.worktrees.trash.inspect(upper)


def test_undoing_an_update_gives_back_the_copies_that_gave_way(bench, task):
    repo, worktree, path = task
    before = contents(path)
    commit_only(repo, {SHIP: "Theirs\n", RULES: "worktrees/\n"})
    bench.worktrees.merger.update(worktree, False, bench.env)
    bench.worktrees.merger.undo(worktree, bench.env)
    assert contents(path) == before


@pytest.mark.parametrize("verb", ["merge", "rebase"])
def test_undo_brings_back_an_edited_copy_that_the_agents_git_overwrote(bench, task, verb):
    repo, worktree, path = task
    write(path, {SHIP: "Better\n"})
    commit_only(repo, {SHIP: "Ship\n"})
    with bench.turn(worktree) as turn:
        git(path, "-c", "core.editor=true", verb, "main")
    assert (path / SHIP).read_text() == "Ship\n"
    bench.worktrees.checkpoints.revert(turn, "step")
    assert (path / SHIP).read_text() == "Better\n" and not git(path, "status", "-s")


def remove_and_revive(bench, repo, worktree, path):
    git(repo, "worktree", "remove", "--force", path)
    bench.worktrees.refresh()
    bench.worktrees.checkpoints.prune(
        bench.worktrees.context.catalog.entry(worktree).record.project_id
    )
    revive(bench.worktrees.context, bench.worktrees.checkpoints, worktree, bench.env)


def test_a_revived_copy_stays_out_of_commits_under_the_parents_gitignore(bench, task):
    repo, worktree, path = task
    commit_only(repo, {RULES: "*.log\n", ".claude/commands/.gitignore": "*.log\n"})
    bench.worktrees.merger.update(worktree, False, bench.env)
    with bench.turn(worktree):
        write(path, {"more": "1"})
    remove_and_revive(bench, repo, worktree, path)
    bench.worktrees.review.commit(worktree, "Work", True, bench.env)
    for copy in (SHIP, LOCAL):
        assert (path / copy).exists() and copy not in files_of(repo, "x")


def test_a_revived_copy_that_nobody_edited_is_not_called_edited(bench, task):
    repo, worktree, path = task
    with bench.turn(worktree):
        pass
    write(repo, {SHIP: "Newer, by the user\n"})
    remove_and_revive(bench, repo, worktree, path)
    assert merge(bench, worktree).warning is None


def test_an_edited_copy_comes_back_with_a_worktree_that_git_removed(bench, task):
    repo, worktree, path = task
    with bench.turn(worktree):
        write(path, {SHIP: "Better\n"})
    remove_and_revive(bench, repo, worktree, path)
    assert (path / SHIP).read_text() == "Better\n" and not git(path, "status", "-s")
    assert merge(bench, worktree).warning.startswith(f"The edits to {SHIP} were not merged")


def test_undoing_the_turn_that_added_a_copy_leaves_the_copy(bench, task):
    _, worktree, path = task
    with bench.turn(worktree):
        write(path, {SHIP: "Better\n"})
    with bench.turn(worktree) as turn:
        git(path, "add", "-f", SHIP)
        commit(path)
    bench.worktrees.checkpoints.revert(turn, "step")
    assert (path / SHIP).read_text() == "Better\n"
