"""Undoing a turn in which the agent ran git."""

import subprocess

import pytest

from autosteer.system.errors import Problem
from tests.support.repos import commit, git, write
from tests.support.trees import contents, git_state


def state(path):
    return contents(path), git_state(path)


def undo(bench, step, reach="step"):
    return bench.worktrees.checkpoints.revert(step, reach).id


@pytest.fixture
def task(bench):
    project, repo = bench.add({"a": "1\n"})
    worktree, path = bench.new(project, "feat/x")
    commit(path, {"a": "mine\n"})
    commit(repo, {"a": "theirs\n", "teammate": "1"})
    return repo, worktree, path


def merge_main(path):
    git(path, "merge", "-q", "--no-edit", "-X", "ours", "main")


AGENTS_GIT = {
    "commits twice": lambda path: [commit(path, {name: "1"}) for name in "bc"],
    "merges": merge_main,
    "rebases": lambda path: git(path, "rebase", "-q", "--autostash", "-X", "theirs", "main"),
    "amends": lambda path: [write(path, {"a": "2"}), git(path, "commit", "-qam", "X", "--amend")],
    "resets": lambda path: git(path, "reset", "-q", "--hard", "main"),
    "stages": lambda path: [write(path, {"a": "2", "b": "1"}), git(path, "add", "-A")],
}


@pytest.mark.parametrize("reach", ["step", "since"])
@pytest.mark.parametrize("what", AGENTS_GIT)
@pytest.mark.in_ci(
    "commits twice-since",
    "merges-step",
    "rebases-since",
    "amends-step",
    "resets-since",
    "stages-step",
)
def test_the_branch_and_the_index_go_back_and_redo_restores_them(bench, task, what, reach):
    repo, worktree, path = task
    write(path, {"loose": "1"})
    if what not in ("merges", "rebases"):
        write(path, {"staged": "1"})
        git(path, "add", "staged")
    before = state(path)
    with bench.turn(worktree) as step:
        AGENTS_GIT[what](path)
    after = state(path)
    preview = bench.worktrees.checkpoints.preview(step, reach)
    assert bool(preview.moves_to) == (what != "stages") and not preview.committed

    undone = undo(bench, step, reach)
    assert state(path) == before and not bench.read(worktree).merged
    if what != "stages":
        git(repo, "reflog", "expire", "--expire=now", "--all")
        git(repo, "gc", "-q", "--prune=now")
        bench.restart()
    undo(bench, undone)
    assert state(path) == after


def test_a_turn_and_its_redo_can_be_taken_back_again_and_again(bench, task):
    _, worktree, path = task
    states = [state(path)]
    with bench.turn(worktree) as step:
        merge_main(path)
    states.append(state(path))
    for number in range(4):
        last, step = step, undo(bench, step)
        assert state(path) == states[number % 2]
        with pytest.raises(Problem, match="already been taken back"):
            undo(bench, last)
    labels = [each.label for each in bench.worktrees.checkpoints.steps.of_worktree(worktree)]
    assert labels[:2] == ["Redid: a turn", "Undid: a turn"]


SHARINGS = {
    "a later commit": lambda bench, worktree, path: commit(path, {"later": "1"}),
    "another branch": lambda bench, worktree, path: git(path, "branch", "copy"),
    "a remote": lambda bench, worktree, path: git(path, "update-ref", "refs/remotes/o/x", "HEAD"),
    "a squash": lambda bench, w, _: bench.worktrees.merger.merge(w, "squash", bench.env),
    "a squash elsewhere": lambda bench, w, _: bench.worktrees.merger.merge(
        w, "squash", bench.env, into="release"
    ),
}


@pytest.mark.parametrize("sharing", SHARINGS)
def test_commits_that_anything_else_rests_on_stay(bench, sharing):
    project, repo = bench.add()
    git(repo, "branch", "release")
    worktree, path = bench.new(project, "feat/x")
    with bench.turn(worktree) as step:
        commit(path, {"b": "1"})
        commit(path, {"c": "1"})
    SHARINGS[sharing](bench, worktree, path)
    head = git(path, "rev-parse", "HEAD")
    assert bench.worktrees.checkpoints.preview(step, "step").committed
    undo(bench, step)
    assert git(path, "rev-parse", "HEAD") == head
    assert git(path, "status", "--porcelain").split("\n") == [" D b", " D c"]


@pytest.mark.parametrize("reach", ["step", "since"])
@pytest.mark.parametrize("then", ["a later commit", "a remote", "an unfinished merge"])
@pytest.mark.in_ci("a later commit-step", "a remote-since", "an unfinished merge-step")
def test_no_undo_reverts_what_came_from_the_parent(bench, task, then, reach):
    _, worktree, path = task
    with bench.turn(worktree) as step:
        if then == "an unfinished merge":
            subprocess.run(["git", "merge", "main"], cwd=path, env=bench.env, capture_output=True)
        else:
            merge_main(path)
    if then in SHARINGS:
        SHARINGS[then](bench, worktree, path)
    before = state(path)
    with pytest.raises(Problem, match="would revert"):
        undo(bench, step, reach)
    assert state(path) == before


def test_an_update_or_a_merge_of_ours_is_no_part_of_a_turn(bench):
    project, repo = bench.add()
    worktree, path = bench.new(project, "feat/x")
    with bench.turn(worktree) as first:
        commit(path, {"b": "1"})
    commit(repo, {"teammate": "1"})
    bench.worktrees.merger.update(worktree, False, bench.env)
    with bench.turn(bench.worktrees.refresh()[0].id) as in_main:
        bench.worktrees.merger.merge(worktree, "squash", bench.env)
    for step, reach in ((first, "since"), (in_main, "step")):
        with pytest.raises(Problem, match="would revert"):
            undo(bench, step, reach)
    undo(bench, first)
    assert git(path, "status", "--porcelain") == " D b" and (repo / "b").exists()


def test_what_lies_outside_a_sparse_checkout_does_not_read_as_deleted_afterwards(bench):
    project, repo = bench.add({"web/a": "1", "api/b": "1"})
    worktree, path = bench.new(project, "feat/x")
    git(path, "sparse-checkout", "set", "--cone", "web")
    commit(repo, {"api/b": "2", "web/a": "2"})
    before = state(path)
    with bench.turn(worktree) as step:
        merge_main(path)
    undo(bench, step)
    assert state(path) == before


def test_an_undo_does_only_what_its_preview_showed(bench, task):
    _, worktree, path = task
    with bench.turn(worktree) as step:
        write(path, {"b": "1"})
    digest = bench.worktrees.checkpoints.preview(step, "since").digest
    write(path, {"typed meanwhile": "1"})
    with pytest.raises(Problem, match="since this was shown"):
        bench.worktrees.checkpoints.revert(step, "since", digest)
    assert (path / "b").exists()


def test_the_refs_for_redo_go_with_their_checkpoints(bench, task, monkeypatch):
    repo, worktree, path = task
    with bench.turn(worktree) as step:
        commit(path, {"b": "1"})
    undo(bench, step)
    for days, is_kept in ((30, True), (-1, False)):
        monkeypatch.setattr("autosteer.worktrees.checkpoints.steps.KEPT_DAYS", days)
        bench.worktrees.checkpoints.prune(bench.read(worktree).project_id)
        assert bool(git(repo, "for-each-ref", "refs/autosteer")) == is_kept


def test_a_turn_from_before_git_was_recorded_never_moves_the_branch(bench, task):
    _, worktree, path = task
    with bench.turn(worktree) as own:
        commit(path, {"b": "1"})
    bench.database.execute("UPDATE steps SET git_before = NULL, git_after = NULL")
    undo(bench, undo(bench, own))
    with bench.turn(worktree) as merging:
        merge_main(path)
    bench.database.execute("UPDATE steps SET git_before = NULL, git_after = NULL")
    with pytest.raises(Problem, match="would revert"):
        undo(bench, merging)


def test_no_undo_reverts_a_commit_that_was_picked_from_the_parent(bench):
    project, repo = bench.add()
    task, path = bench.new(project, "x")
    commit(path, {"mine": "1\n"})
    theirs = commit(repo, {"teammate": "1\n"})
    with bench.turn(task) as step:
        git(path, "cherry-pick", theirs)
        write(path, {"attempt": "1\n"})
    commit(path)
    bench.worktrees.merger.update(task, False, bench.env)
    with pytest.raises(Problem, match="same change to teammate"):
        undo(bench, step)


def test_no_undo_reverts_a_file_that_was_checked_out_from_the_parent(bench):
    project, repo = bench.add()
    task, path = bench.new(project, "x")
    commit(repo, {"teammate": "1\n"})
    with bench.turn(task) as step:
        git(path, "checkout", "main", "--", "teammate")
        write(path, {"attempt": "1\n"})
    commit(path, {"mine": "1\n"})
    bench.worktrees.merger.update(task, False, bench.env)
    with pytest.raises(Problem, match="same change to teammate"):
        undo(bench, step)


@pytest.mark.parametrize("switch", [["develop"], ["--detach", "main"], ["-c", "new"]])
def test_a_turn_that_left_the_branch_goes_back_to_it(bench, task, switch):
    repo, worktree, path = task
    git(repo, "branch", "develop")
    before = state(path)
    with bench.turn(worktree) as step:
        git(path, "switch", "-q", *switch)
        commit(path, {"elsewhere": "1"})
    after, branches = state(path), git(repo, "for-each-ref", "refs/heads")
    undone = undo(bench, step)
    assert (state(path), git(repo, "for-each-ref", "refs/heads")) == (before, branches)
    undo(bench, undone)
    assert state(path) == after


def test_a_parents_reordering_does_not_stop_an_undo(bench):
    body = "".join(f"{n}\n" for n in range(20))
    project, repo = bench.add({"f": f"import b\nimport a\n{body}"})
    task, path = bench.new(project, "task")
    commit(repo, {"f": f"import a\nimport b\n{body}"})
    with bench.turn(task) as step:
        commit(path, {"f": f"import b\nimport a\n{body}mine\n"})
    bench.worktrees.merger.update(task, False, bench.env)
    bench.worktrees.checkpoints.revert(step, "step")
    assert (path / "f").read_text() == (repo / "f").read_text()
