"""Tasks that are based on other tasks."""

import pytest

from autosteer.system.errors import Problem
from autosteer.worktrees.catalog.parents import change_parent
from tests.support.merging import changed_paths, files_of, merge
from tests.support.repos import commit, git, write


@pytest.fixture
def stack(bench):
    """After `b` began, `a` dropped a file and changed a line that `b` still has."""
    project, repo = bench.add()
    a, a_path = bench.new(project, "a")
    commit(a_path, {"a": "draft\n", "scratch": "notes\n"})
    b, b_path = bench.new(project, "b", "a")
    commit(b_path, {"b": "of b\n"})
    git(a_path, "rm", "-q", "scratch")
    commit(a_path, {"a": "final\n"})
    commit(repo, {"theirs": "1"})
    return repo, a, a_path, b, b_path


@pytest.mark.parametrize("method", ["merge", "squash", "rebase", "by git"])
def test_children_follow_their_parent_and_bring_only_their_own_changes(bench, stack, method):
    repo, a, _, b, b_path = stack
    head = git(b_path, "rev-parse", "HEAD")
    if method == "by git":
        git(repo, "merge", "-q", "--squash", "a")
        commit(repo)
    else:
        merge(bench, a, method)
    assert not bench.worktrees.trash.children(bench.read(a).id)
    bench.worktrees.trash.put(a, [], None)
    bench.worktrees.trash.destroy(a)
    assert not git(repo, "branch", "--list", "a")
    git(repo, "reflog", "expire", "--expire=now", "--all")
    git(repo, "gc", "-q", "--prune=now")
    bench.restart()

    now = bench.read(b)
    assert (now.parent, now.head, now.ahead, now.merged) == ("main", head, 1, False)
    assert [change.path for change in bench.changes(b)] == ["b"]
    merge(bench, b, "squash" if method == "by git" else method)
    assert files_of(repo) == ["README.md", "a", "b", "theirs"]
    assert (repo / "a").read_text() == "final\n" and bench.read(b).merged
    bench.worktrees.trash.put(b, [], None)
    bench.worktrees.trash.destroy(b)
    assert "autosteer" not in git(repo, "for-each-ref")


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
@pytest.mark.in_ci("squash")
def test_they_go_back_on_unmerge_but_not_when_the_parent_works_on(bench, stack, method):
    _, a, a_path, b, _ = stack
    merge(bench, a, method)
    assert bench.read(b).parent == "main"
    bench.worktrees.merger.undo(a, bench.env)
    assert bench.read(b).parent == "a"
    merge(bench, a, method)
    commit(a_path, {"more": "1"})
    assert bench.read(b).parent == "main"


@pytest.mark.parametrize("method", ["merge", "squash"])
def test_work_in_an_unmerged_parent_is_not_merged_until_that_is(bench, stack, method):
    _, a, a_path, b, _ = stack
    merge(bench, b, method)
    assert (bench.read(b).in_parent, bench.read(b).merged) == (True, False)
    commit(a_path, {"b": "reworded\n"})
    merge(bench, a, method)
    assert (bench.read(b).parent, bench.read(b).merged) == ("main", True)


def test_a_stack_of_three_collapses_from_either_end(bench, stack):
    repo, a, _, b, _ = stack
    c, c_path = bench.new(bench.read(a).project_id, "c", "b")
    commit(c_path, {"c": "of c\n"})
    merge(bench, b)
    assert bench.read(c).parent == "a"
    merge(bench, a)
    assert [change.path for change in bench.changes(c)] == ["c"]
    merge(bench, c)
    assert files_of(repo) == ["README.md", "a", "b", "c", "theirs"]
    assert all(bench.read(each).merged for each in (a, b, c))


def test_an_unmerged_parent_keeps_its_branch_in_the_trash(bench, stack):
    repo, a, _, b, _ = stack
    assert bench.worktrees.trash.children(a) == ["b"]
    bench.worktrees.trash.put(a, [], None)
    assert merge(bench, b).parent == "a"
    assert (bench.read(b).in_parent, bench.read(b).merged) == (True, False)
    git(repo, "merge", "-q", "--no-edit", "a")
    assert bench.read(b).merged


def test_children_stay_on_a_parent_that_is_renamed_or_is_the_users_own(bench, stack):
    repo, a, a_path, b, _ = stack
    git(a_path, "branch", "-m", "renamed")
    assert bench.read(b).parent == "renamed"
    git(repo, "branch", "develop")
    task, path = bench.new(bench.read(a).project_id, "task", "develop")
    commit(path, {"t": "1"})
    merge(bench, task)
    git(repo, "merge", "-q", "--no-edit", "develop")
    assert (bench.read(task).parent, bench.read(task).merged) == ("develop", True)


def test_changing_the_parent(bench, stack):
    _, a, _, b, _ = stack
    context = bench.worktrees.context
    for worktree, parent, said in [
        (a, "b", "based on it"),
        (a, "a", "itself"),
        (b, "x", "no branch"),
    ]:
        with pytest.raises(Problem, match=said):
            change_parent(context, worktree, parent)
    assert change_parent(context, b, "main").files == 3
    assert change_parent(context, b, "a").files == 1
    merge(bench, a)
    with pytest.raises(Problem, match="already in main"):
        change_parent(context, b, "a")


def test_children_follow_a_task_whose_agent_made_its_own_branch(bench):
    project, _ = bench.add()
    a, a_path = bench.new(project, "a")
    git(a_path, "switch", "-qc", "feature/a")
    commit(a_path, {"a": "1\n"})
    b, b_path = bench.new(project, "b", bench.read(a).branch)
    commit(b_path, {"b": "1\n"})
    merge(bench, a)
    bench.worktrees.trash.put(a, [], None)
    merged = merge(bench, b)
    assert (merged.parent, bench.read(b).merged) == ("main", True)


def test_restoring_a_parent_keeps_what_was_merged_into_it_meanwhile(bench):
    project, repo = bench.add()
    a, a_path = bench.new(project, "a")
    commit(a_path, {"a": "1\n"})
    b, b_path = bench.new(project, "b", "a")
    commit(b_path, {"b": "1\n"})
    bench.worktrees.trash.put(a, [], None)
    merge(bench, b)
    assert not bench.read(b).merged
    bench.worktrees.trash.restore(a, bench.env)
    merge(bench, a)
    assert bench.read(a).branch == "a" and bench.read(b).merged and (repo / "b").exists()


def test_a_child_in_the_trash_follows_its_parent_too(bench):
    project, repo = bench.add()
    a, a_path = bench.new(project, "a")
    commit(a_path, {"a": "1\n", "scratch": "notes\n"})
    b, b_path = bench.new(project, "b", "a")
    commit(b_path, {"b": "1\n"})
    bench.worktrees.trash.put(b, [], None)
    git(a_path, "rm", "-q", "scratch")
    commit(a_path)
    merge(bench, a)
    bench.worktrees.trash.put(a, [], None)
    bench.worktrees.trash.restore(b, bench.env)
    bench.read(b)
    shown = [change.path for change in bench.changes(b)]
    merge(bench, b)
    assert (shown, (repo / "scratch").exists()) == (["b"], False)


def test_a_task_that_only_gathered_others_is_merged_once_main_has_it(bench):
    project, repo = bench.add()
    a, _ = bench.new(project, "a")
    b, b_path = bench.new(project, "b", "a")
    commit(b_path, {"b": "1\n"})
    c, c_path = bench.new(project, "c", "a")
    commit(c_path, {"c": "1\n"})
    merge(bench, b)
    git(repo, "merge", "-q", "--no-ff", "--no-edit", "a")
    assert (bench.read(a).merged, bench.read(b).merged, bench.read(c).parent) == (
        True,
        True,
        "main",
    )


def test_changing_the_parent_and_back_keeps_only_its_own_changes(bench):
    project, repo = bench.add()
    git(repo, "branch", "release")
    a, a_path = bench.new(project, "a")
    commit(a_path, {"a": "1\n", "scratch": "notes\n"})
    b, b_path = bench.new(project, "b", "a")
    commit(b_path, {"b": "1\n"})
    git(a_path, "rm", "-q", "scratch")
    commit(a_path)
    merge(bench, a)
    assert bench.read(b).parent == "main"
    for parent in ("release", "main"):  # The second is the toast's Undo.
        change_parent(bench.worktrees.context, b, parent)
    assert [change.path for change in bench.changes(b)] == ["b"]


def test_a_restored_child_keeps_its_unmerged_parent(bench):
    project, _ = bench.add()
    a, a_path = bench.new(project, "a")
    commit(a_path, {"rejected": "1"})
    b, b_path = bench.new(project, "b", "a")
    commit(b_path, {"b": "1"})
    for each in (b, a):
        bench.worktrees.trash.put(each, [], None)
    bench.worktrees.trash.restore(b, bench.env)
    assert changed_paths(bench, b) == ["b"]


def test_a_child_that_takes_out_its_parents_work_is_merged_all_the_same(bench):
    project, repo = bench.add()
    a, a_path = bench.new(project, "a")
    commit(a_path, {"flag": "on\n"})
    b, b_path = bench.new(project, "b", "a")
    (b_path / "flag").unlink()
    commit(b_path, {"b": "for good\n"})
    commit(repo, {"theirs": "1"})
    merge(bench, a)
    merge(bench, b)
    assert (bench.read(b).parent, bench.read(b).merged) == ("main", True)
    assert files_of(repo) == ["README.md", "b", "theirs"]


@pytest.mark.parametrize("how", ["amends", "is rebased, then amends", "resets and commits"])
def test_what_its_parent_made_is_never_a_childs_own_however_that_rewrites_it(bench, how):
    project, repo = bench.add()
    a, a_path = bench.new(project, "a")
    commit(a_path, {"one": "1\n"})
    commit(a_path, {"two": "draft\n", "debug": "on\n"})
    b, b_path = bench.new(project, "b", "a")
    commit(b_path, {"b": "of b\n"})
    commit(repo, {"theirs": "1\n"})
    if "rebased" in how:
        bench.worktrees.merger.update(a, True, bench.env)
    git(a_path, "rm", "-q", "debug")
    write(a_path, {"two": "final\n"})
    if "resets" in how:
        git(a_path, "reset", "-q", "--soft", "HEAD~2")
    git(a_path, "commit", "-qam", "Tidied", *["--amend"] * ("amends" in how))
    assert changed_paths(bench, b) == ["b"]
    merge(bench, a)
    assert changed_paths(bench, b) == ["b"]
    merge(bench, b)
    assert files_of(repo) == ["README.md", "b", "one", "theirs", "two"] and bench.read(b).merged


def test_a_child_that_was_merged_and_then_dropped_from_its_parent_is_unmerged(bench, stack):
    _, a, a_path, b, _ = stack
    merge(bench, b, "rebase")
    git(a_path, "reset", "-q", "--hard", "HEAD~")
    merge(bench, a)
    assert changed_paths(bench, b) == ["b"] and not bench.read(b).merged


def test_a_grandchild_keeps_what_its_grandparent_did_after_it_began(bench, stack):
    repo, a, _, b, _ = stack
    c, c_path = bench.new(bench.read(a).project_id, "c", "b")
    commit(c_path, {"c": "of c\n"})
    for task in (a, b):
        merge(bench, task)
    assert changed_paths(bench, c) == ["c"]
    merge(bench, c)
    assert files_of(repo) == ["README.md", "a", "b", "c", "theirs"]
    assert (repo / "a").read_text() == "final\n"


def test_later_squashes_count_once_a_child_has_truly_merged_the_first_ones_commit(bench):
    project, repo = bench.add({"old": "first\n"})
    a, a_path = bench.new(project, "a")
    commit(a_path, {"old": "second\n"})
    commit(repo, {"theirs": "theirs\n"})
    b, b_path = bench.new(project, "b", "a")
    commit(b_path, {"b": "of b\n"})
    merge(bench, a)
    (a_path / "old").unlink()
    commit(a_path, {"debug": "on\n"})
    merge(bench, a)
    merge(bench, b, "merge")
    assert bench.read(a).merged
    (a_path / "debug").unlink()
    commit(a_path, {"last": "last\n"})
    merge(bench, a)
    assert files_of(repo) == ["b", "last", "theirs"]
