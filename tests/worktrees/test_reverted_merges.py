"""A task whose work the parent has taken out again never reads as merged."""

import pytest

from autosteer.system.errors import Problem
from tests.support.merging import files_of, merge
from tests.support.repos import commit, git


@pytest.fixture
def started(bench):
    project, repo = bench.add()
    task, path = bench.new(project, "task")
    commit(path, {"feature": "1\n"})
    commit(repo, {"theirs": "1\n"})
    return project, repo, task, path


def catch_up(bench, task, path, how):
    if how.startswith("git"):
        git(path, *how.split()[1:], "main")
    elif how != "never":
        bench.worktrees.merger.update(task, how == "rebase", bench.env)


def revert(repo, how):
    git(repo, "revert", "--no-commit", "-m", "1", *["--reference"] * (how == "short"), "HEAD")
    git(repo, "commit", *(["-m", "Back out the feature"] if how == "reworded" else ["--no-edit"]))
    assert "feature" not in files_of(repo)


@pytest.mark.parametrize("how", ["update", "rebase", "git rebase"])
@pytest.mark.parametrize("method", ["merge", "squash"])
def test_however_it_caught_up(bench, started, method, how):
    _, repo, task, path = started
    if method == "merge":
        catch_up(bench, task, path, how)
    merge(bench, task, method)
    if method == "squash":
        catch_up(bench, task, path, how)
    assert bench.read(task).merged
    revert(repo, "reworded")
    assert not bench.read(task).merged
    with pytest.raises(Problem, match="main has reverted"):
        merge(bench, task, "merge")


@pytest.mark.parametrize("message", ["usual", "short"])
@pytest.mark.parametrize("method", ["merge", "rebase"])
def test_even_once_it_has_taken_in_the_revert(bench, started, method, message):
    _, repo, task, path = started
    merge(bench, task, method)
    revert(repo, message)
    catch_up(bench, task, path, "update")
    assert not bench.read(task).merged
    git(repo, "revert", "--no-edit", "HEAD")
    assert bench.read(task).merged


def test_its_child_goes_back_to_it(bench, started):
    project, repo, task, path = started
    catch_up(bench, task, path, "update")
    child, there = bench.new(project, "child", "task")
    commit(there, {"child": "1\n"})
    merge(bench, task, "merge")
    assert bench.read(child).parent == "main"
    revert(repo, "reworded")
    assert bench.read(child).parent == "task"


@pytest.mark.parametrize("who", ["task", "child"])
def test_what_a_task_takes_out_itself_is_no_revert(bench, started, who):
    project, repo, task, path = started
    other, there = bench.new(project, "child", "task") if who == "child" else (task, path)
    merge(bench, task, "merge")
    (there / "feature").unlink()
    commit(there, {"better": "1\n"})
    merge(bench, other, "merge")
    assert (bench.read(other).parent, bench.read(other).merged) == ("main", True)
    assert files_of(repo) == ["README.md", "better", "theirs"]
