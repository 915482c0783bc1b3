"""A commit that is moved between branches is neither lost nor taken for merged."""

import pytest

from autosteer.system.errors import Problem
from tests.support.merging import changed_paths, files_of, merge
from tests.support.repos import commit, git, write

DROPS = {
    "reset": ("reset", "-q", "--hard", "HEAD~2"),
    "rebase": ("rebase", "-q", "--onto", "HEAD~2", "HEAD~"),
}


@pytest.mark.parametrize("drop", DROPS)
@pytest.mark.parametrize("update", [False, True])
@pytest.mark.in_ci("False-reset", "True-rebase")
def test_a_commit_moved_off_main_is_the_tasks_work(bench, drop, update):
    project, repo = bench.add()
    commit(repo, {"feature": "meant for a task\n"})
    task, path = bench.new(project, "task")
    commit(repo, {"later": "later\n"})
    git(repo, *DROPS[drop])
    commit(repo, {"other": "other\n"})
    commit(path, {"more": "more\n"})
    if update:
        bench.worktrees.merger.update(task, False, bench.env)
    assert changed_paths(bench, task) == ["feature", "more"]
    merge(bench, task)
    assert {"feature", "more", "other"} <= {*files_of(repo)}


def test_a_commit_that_a_parent_hands_to_its_child_reaches_main(bench):
    project, repo = bench.add()
    parent, parent_path = bench.new(project, "parent")
    commit(parent_path, {"one": "one\n"})
    commit(parent_path, {"two": "two\n"})
    child, path = bench.new(project, "child", base="parent")
    git(parent_path, "reset", "-q", "--hard", "HEAD~")
    commit(path, {"three": "three\n"})
    merge(bench, parent)
    merge(bench, child)
    assert {"one", "two", "three"} <= {*files_of(repo)}


@pytest.mark.parametrize("drop", DROPS)
def test_a_task_is_unmerged_once_main_drops_its_squash(bench, drop):
    project, repo = bench.add()
    task, path = bench.new(project, "task")
    commit(path, {"feature": "feature\n"})
    merge(bench, task)
    commit(repo, {"later": "later\n"})
    bench.worktrees.merger.update(task, False, bench.env)
    git(repo, *DROPS[drop])
    assert "feature" in changed_paths(bench, task) and not bench.read(task).merged


@pytest.mark.parametrize("how", ["onto", "reset"])
@pytest.mark.parametrize("content", ["the same\n", "another\n"])
@pytest.mark.in_ci("the same\\n-onto", "another\\n-reset")
def test_a_task_that_leaves_its_stack_deletes_none_of_it(bench, how, content):
    project, repo = bench.add()
    parent, parent_path = bench.new(project, "parent")
    commit(parent_path, {"theirs": "the same\n"})
    child, path = bench.new(project, "child", base="parent")
    old = commit(path, {"ours": content})
    if how == "onto":
        git(path, "rebase", "-q", "--onto", "main", "parent")
    else:
        git(path, "reset", "-q", "--hard", "main")
        git(path, "checkout", old, "--", "ours")
        git(path, "commit", "-qm", "Only ours")
    merge(bench, parent)
    merge(bench, child)
    assert {"theirs", "ours"} <= {*files_of(repo)}


def test_a_task_that_moves_below_a_commit_of_main_keeps_its_lines_there(bench):
    lines = [f"{n}\n" for n in range(20)]
    project, repo = bench.add({"shared": "".join(lines)})
    commit(repo, {"shared": "".join(["unpushed\n", *lines])})
    task, path = bench.new(project, "task")
    commit(path, {"shared": "".join(["unpushed\n", *lines, "task\n"])})
    git(path, "rebase", "-q", "--onto", "main~", "main")
    merge(bench, task)
    assert (repo / "shared").read_text() == "".join(["unpushed\n", *lines, "task\n"])


@pytest.mark.parametrize("edits", [{}, {"work": "better\n"}])
def test_a_squash_that_is_amended_in_main_is_not_the_next_tasks_work(bench, edits):
    project, repo = bench.add()
    first, first_path = bench.new(project, "first")
    commit(first_path, {"work": "work\n", "debug": "on\n"})
    merge(bench, first)
    second, path = bench.new(project, "second")
    commit(path, {"next": "next\n"})
    (repo / "debug").unlink()
    write(repo, edits)
    git(repo, "commit", "-qa", "--amend", "--no-edit")
    assert changed_paths(bench, second) == ["next"]
    merge(bench, second)
    assert "debug" not in files_of(repo)


def test_a_task_that_leaves_its_stack_through_a_conflict_deletes_none_of_it(bench):
    project, repo = bench.add({"LOG": "# Log\n"})
    parent, parent_path = bench.new(project, "parent")
    commit(parent_path, {"theirs": "theirs\n", "LOG": "# Log\n- parent\n"})
    child, path = bench.new(project, "child", base="parent")
    commit(path, {"ours": "ours\n", "LOG": "# Log\n- parent\n- child\n"})
    git(path, "rebase", "-q", "-Xtheirs", "--onto", "main", "parent")
    write(path, {"LOG": "# Log\n- child\n"})
    git(path, "commit", "-qa", "--amend", "--no-edit")
    merge(bench, parent)
    assert "theirs" not in changed_paths(bench, child) and "theirs" in files_of(repo)


def test_a_commit_that_main_dropped_stays_the_tasks_when_main_moves_on(bench):
    project, repo = bench.add({"LOG": "# Log\n"})
    commit(repo, {"feature": "feature\n", "LOG": "# Log\n- feature\n"})
    task, _ = bench.new(project, "task")
    commit(repo, {"later": "later\n"})
    git(repo, *DROPS["rebase"])
    commit(repo, {"LOG": "# Log\n- other\n"})
    assert changed_paths(bench, task) == ["LOG", "feature"]


@pytest.mark.parametrize("method", ["merge", "squash"])
def test_a_commit_that_is_split_off_into_another_task_stays_in_main(bench, method):
    project, repo = bench.add()
    task, path = bench.new(project, "task")
    fix = commit(path, {"fix": "urgent\n"})
    commit(path, {"work": "work\n"})
    other, other_path = bench.new(project, "other")
    git(other_path, "cherry-pick", "-x", fix)
    git(path, "rebase", "-q", "--onto", "main", fix)
    merge(bench, other, method)
    merge(bench, task, method)
    assert {"fix", "work"} <= {*files_of(repo)}


def test_a_rebased_commit_that_is_dropped_after_its_squash_leaves_main(bench):
    project, repo = bench.add()
    task, path = bench.new(project, "task")
    commit(path, {"debug": "on\n"})
    commit(path, {"work": "work\n"})
    commit(repo, {"theirs": "theirs\n"})
    bench.worktrees.merger.update(task, True, bench.env)
    merge(bench, task)
    git(path, "reset", "-q", "--soft", "HEAD~2")
    git(path, "rm", "-qf", "debug")
    git(path, "commit", "-qm", "Tidied")
    merge(bench, task)
    assert files_of(repo) == ["README.md", "theirs", "work"]


def test_a_child_follows_an_amend_that_renames_its_parents_only_file(bench):
    project, _ = bench.add()
    _, parent_path = bench.new(project, "parent")
    commit(parent_path, {"old": "work\n"})
    child, path = bench.new(project, "child", base="parent")
    commit(path, {"ours": "ours\n"})
    git(parent_path, "mv", "old", "renamed")
    git(parent_path, "commit", "-q", "--amend", "--no-edit")
    assert changed_paths(bench, child) == ["ours"]


def test_a_task_is_unmerged_once_main_rewords_and_then_drops_its_squash(bench):
    project, repo = bench.add()
    task, path = bench.new(project, "task")
    commit(path, {"feature": "feature\n"})
    commit(repo, {"theirs": "theirs\n"})
    merge(bench, task)
    bench.worktrees.merger.update(task, False, bench.env)
    git(repo, "commit", "-q", "--amend", "-m", "Better words")
    git(repo, "reset", "-q", "--hard", "HEAD~")
    assert changed_paths(bench, task) == ["feature"] and not bench.read(task).merged


@pytest.mark.parametrize(("then", "own"), [("hands it over", ["ours", "two"]), ("", ["ours"])])
def test_a_child_follows_each_step_of_a_parent_that_was_rebased(bench, then, own):
    project, repo = bench.add()
    parent, parent_path = bench.new(project, "parent")
    commit(parent_path, {"two": "two\n"})
    child, path = bench.new(project, "child", base="parent")
    commit(path, {"ours": "ours\n"})
    commit(repo, {"theirs": "theirs\n"})
    (parent_path / "two").unlink()
    commit(parent_path, {"tidied": "yes\n"})
    bench.worktrees.merger.update(parent, True, bench.env)
    if then:
        git(parent_path, "reset", "-q", "--hard", "HEAD~2")
    assert changed_paths(bench, child) == own


def test_a_task_that_leaves_its_stack_keeps_a_rename_of_a_file_that_it_edits(bench):
    text = "".join(f"{n}\n" for n in range(20))
    project, repo = bench.add({"old": text})
    parent, parent_path = bench.new(project, "parent")
    git(parent_path, "mv", "old", "renamed")
    git(parent_path, "commit", "-qm", "Rename")
    child, path = bench.new(project, "child", base="parent")
    commit(path, {"renamed": f"{text}more\n", "ours": "a\nb\nc\nd\n"})
    git(path, "rebase", "-q", "--onto", "main", "parent")
    merge(bench, parent)
    merge(bench, child)
    assert files_of(repo) == ["ours", "renamed"]


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_merge_that_was_undone_gives_no_right_to_delete(bench, by_hand):
    project, repo = bench.add()
    task, path = bench.new(project, "task")
    fix = commit(path, {"fix": "urgent\n"})
    commit(path, {"work": "work\n"})
    merge(bench, task, "merge")
    if by_hand:
        git(repo, "reset", "-q", "--hard", "HEAD~")
    else:
        bench.worktrees.merger.undo(task, bench.env)
    git(path, "rebase", "-q", "--onto", "main", fix)
    git(repo, "cherry-pick", "-x", fix)
    merge(bench, task, "merge")
    assert {"fix", "work"} <= {*files_of(repo)}


def test_a_child_still_follows_an_amend_once_its_parents_update_is_undone(bench):
    project, repo = bench.add()
    parent, parent_path = bench.new(project, "parent")
    commit(parent_path, {"work": "work\n", "secret": "key\n"})
    child, path = bench.new(project, "child", base="parent")
    commit(path, {"ours": "ours\n"})
    git(parent_path, "rm", "-q", "secret")
    git(parent_path, "commit", "-q", "--amend", "--no-edit")
    commit(repo, {"theirs": "theirs\n"})
    bench.worktrees.merger.update(parent, True, bench.env)
    bench.worktrees.merger.undo(parent, bench.env)
    assert changed_paths(bench, child) == ["ours"]


def test_a_task_is_merged_although_its_first_base_has_been_pruned(bench):
    project, repo = bench.add()
    commit(repo, {"code": "1\n"})
    task, path = bench.new(project, "task")
    commit(path, {"work": "1\n"})
    git(repo, "commit", "-q", "--amend", "-m", "Better words")
    bench.worktrees.merger.update(task, True, bench.env)
    git(repo, "reflog", "expire", "--expire-unreachable=now", "--all")
    git(repo, "gc", "-q", "--prune=now")
    merge(bench, task, "merge")
    assert bench.read(task).merged


@pytest.mark.parametrize("amended", ["an update", "a squashed commit"])
def test_a_rebase_drops_nothing_where_a_merge_would_conflict(bench, amended):
    project, repo = bench.add({"config": "a\n"})
    task, path = bench.new(project, "task")
    commit(path, {"work": "1\n", "debug": "on\n"})
    commit(repo, {"theirs": "1\n"})
    if amended == "an update":
        bench.worktrees.merger.update(task, False, bench.env)
        write(path, {"config": "ours\n", "fix": "1\n"})
    else:
        merge(bench, task)
        (path / "debug").unlink()
    git(path, "add", "--all")
    git(path, "commit", "-q", "--amend", "--no-edit")
    head = commit(path, {"more": "1\n"})
    commit(repo, {"config": "b\n"} if amended == "an update" else {"debug": "on\nand on\n"})
    with pytest.raises(Problem, match="would leave out"):
        merge(bench, task, "rebase")
    assert git(path, "rev-parse", "HEAD") == head
