"""What reads as merged once commits are amended, rebased or reverted."""

import pytest

from autosteer.system.errors import Problem
from tests.support.merging import files_of, merge
from tests.support.repos import commit, git, write


@pytest.mark.parametrize("how", ["2 amends", "7 amends", "fixup"])
def test_a_deletion_folded_into_a_squashed_commit_reaches_main(bench, how):
    project, repo = bench.add()
    task, path = bench.new(project, "task")
    commit(path, {"work": "1\n", "debug.cfg": "on\n"})
    merge(bench, task)
    git(path, "rm", "-q", "debug.cfg")
    for n in range(int(how[0]) if "amends" in how else 1):
        write(path, {f"more{n}": "1\n"})
        git(path, "add", "-A")
        git(
            path,
            "commit",
            "-q",
            *(["--fixup=HEAD"] if how == "fixup" else ["--amend", "--no-edit"]),
        )
    if how == "fixup":
        git(path, "-c", "sequence.editor=true", "rebase", "-qi", "--autosquash", "HEAD~2")
    merge(bench, task)
    assert "debug.cfg" not in files_of(repo) and bench.read(task).merged


@pytest.mark.parametrize("method", ["merge", "squash"])
def test_going_back_to_before_an_amend_is_unmerged_work(bench, method):
    project, _ = bench.add()
    task, path = bench.new(project, "task")
    first = commit(path, {"one": "1\n", "two": "2\n"})
    git(path, "rm", "-q", "two")
    git(path, "commit", "-q", "--amend", "--no-edit")
    merge(bench, task, method)
    git(path, "reset", "-q", "--hard", first)
    assert (bench.read(task).merged, bool(bench.worktrees.trash.inspect(task))) == (False, True)


def test_a_reverted_merge_that_was_amended_is_not_merged_without_its_files(bench):
    project, repo = bench.add()
    task, path = bench.new(project, "task")
    commit(path, {"feature": "1\n"})
    merge(bench, task, "merge")
    git(repo, "revert", "--no-edit", "-m1", "HEAD")
    write(path, {"fix": "1\n"})
    git(path, "add", "-A")
    git(path, "commit", "-q", "--amend", "--no-edit")
    merge(bench, task, "merge")
    assert not bench.read(task).merged


def test_a_second_round_does_not_make_a_reverted_merge_read_merged(bench):
    project, repo = bench.add()
    task, path = bench.new(project, "task")
    commit(path, {"feature": "1\n"})
    merge(bench, task, "merge")
    git(repo, "revert", "--no-edit", "-m1", "HEAD")
    assert not bench.read(task).merged
    commit(path, {"fix": "1\n"})
    merge(bench, task, "merge")
    assert not bench.read(task).merged


def test_a_reverted_rebase_is_not_merged(bench):
    project, repo = bench.add()
    task, path = bench.new(project, "task")
    commit(path, {"one": "1\n"})
    commit(path, {"two": "2\n"})
    merge(bench, task, "rebase")
    git(repo, "revert", "--no-edit", "HEAD~2..HEAD")
    assert not bench.read(task).merged


def test_an_update_does_not_make_a_reverted_merge_read_merged(bench):
    project, repo = bench.add()
    task, path = bench.new(project, "task")
    commit(path, {"feature": "1\n"})
    merge(bench, task, "merge")
    git(repo, "revert", "--no-edit", "-m1", "HEAD")
    bench.worktrees.merger.update(task, False, bench.env)
    assert not bench.read(task).merged


def test_a_child_goes_back_when_its_parents_merge_is_reverted(bench):
    project, repo = bench.add()
    a, a_path = bench.new(project, "a")
    commit(a_path, {"a": "1\n"})
    b, b_path = bench.new(project, "b", "a")
    commit(b_path, {"b": "1\n"})
    merge(bench, a, "merge")
    assert bench.read(b).parent == "main"
    git(repo, "revert", "--no-edit", "-m1", "HEAD")
    assert (bench.read(a).merged, bench.read(b).parent) == (False, "a")


def test_a_conflict_notice_goes_when_the_conflict_does(bench):
    project, _ = bench.add()
    (one, one_path), (two, two_path) = bench.new(project, "one"), bench.new(project, "two")
    commit(one_path, {"README.md": "one\n"})
    commit(two_path, {"README.md": "two\n"})
    merge(bench, one)
    with pytest.raises(Problem):
        merge(bench, two)
    bench.worktrees.merger.undo(one, bench.env)
    bench.worktrees.conflicts.collisions(project)
    assert bench.read(two).blocker is None


@pytest.mark.parametrize("how", ["--soft", "--hard"])
def test_commits_that_are_made_anew_keep_their_deletions_unless_it_is_a_fresh_start(bench, how):
    project, repo = bench.add()
    task, path = bench.new(project, "task")
    commit(path, {"work": "1\n", "debug.cfg": "on\n"})
    commit(repo, {"theirs": "1\n"})
    merge(bench, task)
    (path / "debug.cfg").unlink()
    commit(path)
    git(path, "reset", "-q", how, git(path, "merge-base", "HEAD", "main"))
    commit(path, {"new": "more\n"})
    merge(bench, task)
    kept = ["debug.cfg"] * (how == "--hard")
    assert files_of(repo) == ["README.md", *kept, "new", "theirs", "work"]
    assert bench.read(task).merged
