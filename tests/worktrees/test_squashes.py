"""What a worktree has that its parent lacks, once the parent has some of it under other commits."""

import pytest

from autosteer.system.errors import Problem
from tests.support.merging import files_of, merge
from tests.support.repos import commit, git, make_repo, write

LINES = [f"line {number}\n" for number in range(40)]
METHODS = ["merge", "squash", "rebase"]


def story(**changes):
    return "".join(changes.get(f"l{number}", line) for number, line in enumerate(LINES))


def edit(folder, name, old, new):
    write(folder, {name: (folder / name).read_text().replace(old, new)})


def squash_with_git(repo, branch="feat/x"):
    git(repo, "merge", "-q", "--squash", branch)
    git(repo, "commit", "-qm", "Squashed")


def shown(bench, worktree):
    return {change.path: change.status for change in bench.changes(worktree)}


@pytest.fixture
def task(bench):
    """A task of two commits, and a parent that has moved in the same file."""
    project, repo = bench.add({"app": story()})
    worktree, path = bench.new(project, "feat/x")
    commit(path, {"debug.cfg": "on\n"}, "Debug")
    commit(path, {"app": story(l5="mine\n")}, "Edit")
    commit(repo, {"app": story(l20="theirs\n")}, "Theirs")
    return project, repo, worktree, path


@pytest.mark.parametrize("second", METHODS)
@pytest.mark.parametrize("first", ["by us", "by git", "rebased by a forge"])
@pytest.mark.in_ci("by us-squash", "by git-rebase", "rebased by a forge-merge")
def test_a_second_round_brings_deletions_and_lines_put_back(bench, task, first, second):
    project, repo, worktree, path = task
    if first == "by us":
        merge(bench, worktree)
    elif first == "by git":
        squash_with_git(repo)
    else:
        git(repo, "cherry-pick", "main..feat/x")
    edit(repo, "app", "line 30\n", "later\n")
    commit(repo, {"other": "1"})
    assert bench.read(worktree).merged and not shown(bench, worktree)

    (path / "debug.cfg").unlink()
    commit(path, {"app": story(), "new": "another\n"}, "Second round")
    now = bench.read(worktree)
    assert (now.merged, now.ahead) == (False, 1)
    assert shown(bench, worktree) == {"app": "modified", "debug.cfg": "deleted", "new": "added"}
    assert not bench.worktrees.conflicts.collisions(project)
    assert merge(bench, worktree, second).commits == 1
    assert files_of(repo) == ["app", "new", "other"]
    assert (repo / "app").read_text() == story(l20="theirs\n", l30="later\n")
    assert "Second round" in git(repo, "log", "-2", "--topo-order", "--format=%s")
    bench.restart()
    assert bench.read(worktree).merged and not bench.worktrees.trash.inspect(worktree)
    git(repo, "fsck", "--no-dangling")
    assert "AutoSteer" not in git(repo, "log", "--format=%an %cn")


@pytest.mark.parametrize("catch_up", [None, "merge", "rebase", "the agent's merge"])
@pytest.mark.in_ci("None", "rebase")
def test_any_number_of_rounds_may_edit_the_same_line(bench, task, catch_up):
    project, repo, worktree, path = task
    last = "mine\n"
    for round in range(4):
        merge(bench, worktree)
        commit(repo, {f"other{round}": "1"})
        if catch_up == "the agent's merge" and not round:
            git(path, "merge", "-q", "--no-edit", "main")
        elif catch_up in ("merge", "rebase"):
            bench.worktrees.merger.update(worktree, catch_up == "rebase", bench.env)
        commit(repo, {f"more{round}": "1"})
        assert (bench.read(worktree).merged, bench.read(worktree).ahead) == (True, 0)
        edit(path, "app", last, last := f"round {round}\n")
        assert not bench.worktrees.refresh(project)[0].error
        assert not bench.worktrees.conflicts.collisions(project)
        commit(path)
        assert shown(bench, worktree) == {"app": "modified"}
    merge(bench, worktree)
    assert (repo / "app").read_text() == story(l5=last, l20="theirs\n")


@pytest.mark.parametrize("rebase", [False, True])
def test_an_update_does_not_bring_back_what_the_task_has_deleted_since(bench, task, rebase):
    _, _, worktree, path = task
    merge(bench, worktree)
    (path / "debug.cfg").unlink()
    commit(path, {"app": story(l5="again\n")})
    bench.worktrees.merger.update(worktree, rebase, bench.env)
    assert (path / "app").read_text() == story(l5="again\n", l20="theirs\n")
    assert shown(bench, worktree) == {"app": "modified", "debug.cfg": "deleted"}


def test_it_stays_merged_however_the_parent_rewrites_its_lines_and_files(bench, task):
    _, repo, worktree, _ = task
    git(repo, "mv", "app", "moved")
    commit(repo)
    merge(bench, worktree)
    edit(repo, "moved", "mine\n", "reworded\n")
    commit(repo, {"debug.cfg": "off\n"})
    (repo / "moved").unlink()
    commit(repo)
    assert bench.read(worktree).merged


def test_another_task_does_not_conflict_with_what_was_squashed(bench, task):
    project, _, worktree, path = task
    merge(bench, worktree)
    _, other = bench.new(project, "other")
    edit(other, "app", "line 35\n", "other\n")
    edit(path, "app", "mine\n", "again\n")
    bench.worktrees.refresh()
    assert not bench.worktrees.conflicts.collisions(project)
    edit(other, "app", "mine\n", "other too\n")
    bench.worktrees.refresh()
    assert [each.files for each in bench.worktrees.conflicts.collisions(project)] == [["app"]]


def test_a_squash_of_an_earlier_commit_counts_after_the_task_has_caught_up(bench, task):
    _, repo, worktree, path = task
    pushed = git(path, "rev-parse", "HEAD")
    git(path, "merge", "-q", "--no-edit", "main")
    (path / "debug.cfg").unlink()
    commit(path)
    squash_with_git(repo, pushed)
    assert shown(bench, worktree) == {"debug.cfg": "deleted"}
    git(repo, "gc", "-q", "--prune=now")
    assert shown(bench, worktree) == {"debug.cfg": "deleted"}
    merge(bench, worktree)
    assert files_of(repo) == ["app"] and bench.read(worktree).merged


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("buried", [False, True])
@pytest.mark.in_ci("False-merge", "True-squash", "True-rebase")
def test_a_reverted_squash_is_not_merged_and_merges_again(bench, method, buried):
    project, repo = bench.add({"app": story()})
    worktree, path = bench.new(project, "feat/x")
    commit(path, {"debug.cfg": "on\n", "app": story(l5="mine\n")})
    commit(repo, {"other": "1"})
    merge(bench, worktree)
    git(repo, "revert", "--no-edit", "HEAD")
    if buried:
        commit(repo, {"app": story(l9="later\n")})
    assert not bench.read(worktree).merged
    assert shown(bench, worktree) == {"app": "modified", "debug.cfg": "added"}
    assert bench.worktrees.trash.inspect(worktree) == ["1 commit not in main"]
    merge(bench, worktree, method)
    assert "mine" in (repo / "app").read_text() and bench.read(worktree).merged


def test_an_edited_squash_is_not_merged(bench, task):
    _, repo, worktree, _ = task
    git(repo, "merge", "-q", "--squash", "feat/x")
    edit(repo, "app", "mine\n", "reworded\n")
    commit(repo)
    assert not bench.read(worktree).merged
    assert shown(bench, worktree) == {"app": "modified", "debug.cfg": "added"}


def test_a_true_conflict_after_a_squash_says_where_to_rebase_from(bench, task):
    project, repo, worktree, path = task
    merge(bench, worktree)
    squashed = git(path, "rev-parse", "HEAD")
    commit(repo, {"debug.cfg": "theirs\n"})
    commit(path, {"debug.cfg": "mine\n", "app": story(l5="again\n")})
    with pytest.raises(Problem, match=r"conflicts with main in debug\.cfg\."):
        merge(bench, worktree)
    bench.worktrees.refresh()
    bench.worktrees.conflicts.collisions(project)
    now = bench.read(worktree)
    assert now.blocker.squashed == now.conflicts[0].squashed == squashed


def test_a_squash_that_only_the_remote_has_goes_in_before_the_second_round(bench):
    origin = make_repo(bench.folder / "origin")
    git(bench.folder, "clone", "-q", origin, "shop")
    repo = bench.folder / "shop"
    worktree, path = bench.new(bench.projects.add(repo, bench.env).id, "feat/x")
    commit(path, {"debug.cfg": "on\n"})
    git(path, "push", "-q", "origin", "feat/x")
    squash_with_git(origin)
    git(repo, "fetch", "-q")
    assert bench.read(worktree).merged
    (path / "debug.cfg").unlink()
    commit(path, {"new": "another\n"}, "Second round")
    merge(bench, worktree)
    assert git(repo, "log", "--format=%s").split("\n")[:2] == ["Second round", "Squashed"]
    assert files_of(repo) == ["README.md", "new"]


def test_a_rebase_that_would_drop_what_a_merge_commit_changed_is_refused(bench, task):
    _, repo, worktree, path = task
    git(path, "merge", "-q", "--no-commit", "main")
    commit(path, {"fix": "made while merging\n"})
    commit(repo, {"other": "1"})
    for rebase in (merge, lambda *_: bench.worktrees.merger.update(worktree, True, bench.env)):
        with pytest.raises(Problem, match="would leave fix different"):
            rebase(bench, worktree, "rebase")
    merge(bench, worktree)
    assert "fix" in files_of(repo) and bench.read(worktree).merged


def test_commits_that_the_agent_threw_away_do_not_read_as_merged(bench, task):
    _, _, worktree, path = task
    git(path, "reset", "-q", "--hard", "main")
    assert not bench.read(worktree).merged


def test_a_merge_is_refused_if_the_branch_is_not_where_it_was_shown(bench, task):
    _, repo, worktree, path = task
    seen = git(path, "rev-parse", "HEAD")
    commit(path, {"unseen": "1"})
    with pytest.raises(Problem, match="have just changed"):
        bench.worktrees.merger.merge(worktree, "merge", bench.env, head=seen)
    assert files_of(repo) == ["app"]


def test_the_undo_of_a_merge_does_not_take_back_a_later_update(bench, task):
    _, _, worktree, path = task
    merged = merge(bench, worktree)
    updated = bench.worktrees.merger.update(worktree, False, bench.env)
    with pytest.raises(Problem, match="again since"):
        bench.worktrees.merger.undo(worktree, bench.env, (merged.onto, merged.result))
    assert git(path, "rev-parse", "HEAD") == updated.result


@pytest.mark.parametrize("then", ["deletes a file", "edits a line"])
def test_updating_a_squashed_task_gives_it_the_parents_files(bench, then):
    project, repo = bench.add({"a": "1\n"})
    task, path = bench.new(project, "x")
    commit(path, {"a": "2\n", "debug.cfg": "on\n"})
    commit(repo, {"theirs": "1\n"})
    merge(bench, task)
    if then == "deletes a file":
        (repo / "debug.cfg").unlink()
    else:
        write(repo, {"a": "3\n"})
    commit(repo)
    assert bench.read(task).merged
    bench.worktrees.merger.update(task, False, bench.env)
    assert git(path, "diff", "--name-status", "main") == ""


def test_a_commit_that_the_task_itself_took_back_does_not_unmerge_the_rest(bench):
    project, repo = bench.add({"app.py": "one\n\ntwo\n\nthree\n"})
    task, path = bench.new(project, "x")
    commit(path, {"app.py": "one\n\nprint(1)\n\ntwo\n\nthree\n"}, "Debug")
    commit(path, {"app.py": "one\n\ntwo\n\nthree\n", "fix": "1\n", "debug.cfg": "on\n"}, "Fix")
    commit(repo, {"theirs": "1\n"})
    git(repo, "cherry-pick", "main..x")  # As a forge's "Rebase and merge" does.
    assert bench.read(task).merged
    commit(repo, {"app.py": "one\n\ntwo\nthree\n"}, "Drop a blank line")
    was_merged = bench.read(task).merged
    (path / "debug.cfg").unlink()
    commit(path, {"more": "1\n"})
    merge(bench, task)
    assert (was_merged, "debug.cfg" in files_of(repo)) == (True, False)


def test_a_reverted_squash_of_sql_comments_is_not_merged(bench):
    project, repo = bench.add({"q.sql": "select 1;\n"})
    task, path = bench.new(project, "x")
    commit(path, {"q.sql": "-- name: One\nselect 1;\n"})
    commit(repo, {"theirs": "1\n"})
    merge(bench, task)
    git(repo, "revert", "--no-edit", "HEAD")
    assert not bench.read(task).merged


def test_a_task_is_not_merged_while_its_own_branch_has_more(bench):
    project, _ = bench.add()
    task, path = bench.new(project, "x")
    commit(path, {"one": "1\n"})
    merge(bench, task, "merge")
    commit(path, {"two": "1\n"})
    git(path, "switch", "-q", "--detach", "main")
    assert not bench.read(task).merged


def test_amending_a_squashed_commit_still_brings_its_deletion(bench):
    project, repo = bench.add()
    task, path = bench.new(project, "x")
    commit(path, {"feature": "1\n", "debug.cfg": "on\n"})
    commit(repo, {"theirs": "1\n"})
    merge(bench, task)
    git(path, "rm", "-q", "debug.cfg")
    write(path, {"more": "1\n"})
    git(path, "add", "-A")
    git(path, "commit", "-q", "--amend", "--no-edit")
    merge(bench, task)
    assert files_of(repo) == ["README.md", "feature", "more", "theirs"]
    assert bench.read(task).merged


def test_a_reverted_merge_is_not_merged(bench):
    project, repo = bench.add()
    task, path = bench.new(project, "x")
    commit(path, {"feature": "1\n"})
    merge(bench, task, "merge")
    git(repo, "revert", "--no-edit", "-m1", "HEAD")
    assert not bench.read(task).merged
    git(repo, "revert", "--no-edit", "HEAD")
    assert bench.read(task).merged


def test_a_hook_that_stages_everything_does_not_commit_our_links(bench):
    project, repo = bench.add({".gitignore": "node_modules/\n"})
    hook = repo / ".git/hooks/pre-commit"
    write(repo, {".git/hooks/pre-commit": "#!/bin/sh\ngit add -A\n"})
    hook.chmod(0o755)
    bench.trust_all(project)
    task, path = bench.new(project, "x")
    write(path, {"node_modules/left-pad/index.js": "1"})
    commit(path, {"b": "1\n"})
    merge(bench, task)
    assert files_of(repo) == [".gitignore", "b"]
