"""What a parent has rewritten out of its history does not come back with a task's merge."""

import pytest

from autosteer.system.errors import Problem
from tests.support.merging import changed_paths, merge
from tests.support.repos import commit, git, write


def amend_away(folder):
    git(folder, "rm", "-q", "secret.key")
    git(folder, "commit", "-q", "--amend", "--no-edit")


def assert_no_leak(bench, repo, task):
    assert changed_paths(bench, task) == ["work"]
    with pytest.raises(Problem, match="Squash it"):
        merge(bench, task, "merge")
    assert "secret.key" not in git(repo, "rev-list", "--objects", "main")


@pytest.mark.parametrize("how", ["amended", "amended, then updated", "folded", "in a parent task"])
def test_a_secret_that_was_rewritten_away_stays_out_of_the_history(bench, how):
    project, repo = bench.add()
    parent, there = bench.new(project, "parent") if "parent" in how else (None, repo)
    commit(there, {"code": "1\n", "secret.key": "dummy\n"}, "Code")
    git(there, "rm", "-q", "secret.key")
    if how == "folded":
        commit(there, message="fixup! Code")
    task, path = bench.new(project, "task", parent and "parent")
    commit(path, {"work": "1\n"})
    if how == "folded":
        git(there, "-c", "sequence.editor=true", "rebase", "-qi", "--autosquash", "HEAD~2")
    else:
        git(there, "commit", "-q", "--amend", "--no-edit")
    if parent:
        merge(bench, parent, "merge")
    elif "updated" in how:
        bench.worktrees.merger.update(task, False, bench.env)
    with pytest.raises(Problem, match="Squash it"):
        merge(bench, task, "merge")
    merge(bench, task, "squash")
    assert "secret.key" not in git(repo, "rev-list", "--objects", "main")


@pytest.mark.parametrize("first", ["reword", "add a file", "rebase"])
def test_a_secret_stays_out_after_any_earlier_rewrite(bench, first):
    project, repo = bench.add()
    git(repo, "switch", "-qc", "upstream")
    commit(repo, {"theirs": "1\n"})
    git(repo, "switch", "-q", "main")
    commit(repo, {"code": "1\n", "secret.key": "dummy\n"})
    task, path = bench.new(project, "task")
    commit(path, {"work": "1\n"})
    if first == "rebase":
        git(repo, "pull", "-q", "--rebase", ".", "upstream")
    else:
        write(repo, {"forgotten": "1\n"} if first == "add a file" else {})
        git(repo, "add", "-A")
        git(repo, "commit", "-q", "--amend", "-m", "Better words")
    amend_away(repo)
    assert_no_leak(bench, repo, task)


@pytest.mark.parametrize("code_lines", [2, 20])
def test_a_secret_stays_out_after_a_soft_reset(bench, code_lines):
    project, repo = bench.add()
    code = "".join(f"line {n}\n" for n in range(code_lines))
    commit(repo, {"code": code, "secret.key": "dummy 1\ndummy 2\ndummy 3\n"})
    task, path = bench.new(project, "task")
    commit(path, {"work": "1\n"})
    git(repo, "reset", "-q", "--soft", "HEAD~")
    git(repo, "rm", "-qf", "secret.key")
    commit(repo)
    assert_no_leak(bench, repo, task)


@pytest.mark.parametrize("method", ["merge", "squash"])
@pytest.mark.in_ci("squash")
def test_a_parent_tasks_secret_stays_out_after_an_update(bench, method):
    project, repo = bench.add()
    parent, there = bench.new(project, "parent")
    commit(there, {"code": "1\n", "secret.key": "dummy\n"})
    task, path = bench.new(project, "task", "parent")
    commit(path, {"work": "1\n"})
    amend_away(there)
    bench.worktrees.merger.update(task, False, bench.env)
    merge(bench, parent, method)
    assert bench.read(task).parent == "main"
    assert_no_leak(bench, repo, task)


def test_a_clean_rebase_is_no_amend(bench):
    text = "a\nb\nc\nd\ne\nf\n"
    project, repo = bench.add({"code": text})
    git(repo, "switch", "-qc", "upstream")
    commit(repo, {"code": text.replace("a", "A")})
    git(repo, "switch", "-q", "main")
    commit(repo, {"code": text.replace("d", "d1")})
    commit(repo, {"code": text.replace("d", "d2")})
    task, path = bench.new(project, "task")
    commit(path, {"work": "1\n"})
    git(repo, "pull", "-q", "--rebase", ".", "upstream")
    assert merge(bench, task, "merge").commits


def test_commits_that_were_moved_from_main_are_no_amend(bench):
    project, repo = bench.add()
    commit(repo, {"code": "a\ndraft\n"})
    commit(repo, {"code": "a\nfinal\n"})
    task, path = bench.new(project, "task")
    git(repo, "reset", "-q", "--hard", "HEAD~2")
    commit(path, {"work": "1\n"})
    assert changed_paths(bench, task) == ["code", "work"]
    assert merge(bench, task, "merge").commits


def test_a_rebased_task_can_be_merged_again_after_an_undo(bench):
    project, repo = bench.add()
    task, path = bench.new(project, "task")
    for attempt in range(3):
        commit(path, {"code": f"try {attempt}\n"})
    commit(repo, {"theirs": "1\n"})
    git(path, "rebase", "-q", "main")
    merge(bench, task, "merge")
    bench.worktrees.merger.undo(task, bench.env)
    assert merge(bench, task, "merge").commits


def test_a_secret_in_the_first_commit_stays_out(bench):
    project, repo = bench.add({"code": "1\n", "secret.key": "dummy\n"})
    task, path = bench.new(project, "task")
    commit(path, {"work": "1\n"})
    amend_away(repo)
    assert_no_leak(bench, repo, task)


def test_mains_secret_stays_out_from_under_a_stack(bench):
    project, repo = bench.add()
    commit(repo, {"code": "1\n", "secret.key": "dummy\n"})
    lower, there = bench.new(project, "lower")
    commit(there, {"lower": "1\n"})
    upper, path = bench.new(project, "upper", "lower")
    commit(path, {"work": "1\n"})
    amend_away(repo)
    merge(bench, lower, "squash")
    assert_no_leak(bench, repo, upper)


def test_a_binary_file_that_was_replaced_stays_out(bench):
    project, repo = bench.add()
    commit(repo, {"seed.db": b"\0real"})
    task, path = bench.new(project, "task")
    commit(path, {"work": "1\n"})
    write(repo, {"seed.db": b"\0made up"})
    git(repo, "commit", "-qa", "--amend", "--no-edit")
    with pytest.raises(Problem, match="Squash it"):
        merge(bench, task, "merge")


@pytest.mark.parametrize("work", ["renames the file", "edits the line"])
def test_a_folded_secret_stays_out_whatever_the_task_edits(bench, work):
    project, repo = bench.add({"config.py": "A = 1\n"})
    commit(repo, {"config.py": "A = 1\nKEY = 'dummy-secret'\n"}, "Key")
    commit(repo, {"config.py": "A = 1\nKEY = env['KEY']\n"}, "fixup! Key")
    task, path = bench.new(project, "task")
    if work == "renames the file":
        git(path, "mv", "config.py", "settings.py")
    else:
        write(path, {"config.py": "A = 1\nKEY = env.get('KEY')\n"})
    commit(path, {"work": "1\n"})
    git(repo, "-c", "sequence.editor=true", "rebase", "-qi", "--autosquash", "HEAD~2")
    assert "dummy-secret" not in git(repo, "log", "-p", "main")
    with pytest.raises(Problem, match="Squash it"):
        merge(bench, task, "merge")


def test_a_merge_that_was_undone_is_no_amend(bench):
    project, repo = bench.add()
    first, there = bench.new(project, "first")
    commit(there, {"code": "draft\n"})
    commit(repo, {"theirs": "their line\n"})
    bench.worktrees.merger.update(first, False, bench.env)
    commit(there, {"code": "final\n"})
    merge(bench, first, "merge")
    task, path = bench.new(project, "task")
    commit(path, {"work": "1\n"})
    git(repo, "reset", "-q", "--hard", "HEAD~")
    assert changed_paths(bench, task) == ["code", "work"]
    assert merge(bench, task, "merge").commits


def test_a_folded_secret_stays_out_when_its_replacement_is_amended_too(bench):
    project, repo = bench.add({"config.py": "A = 1\n"})
    commit(repo, {"config.py": "A = 1\nKEY = 'dummy-secret'\n"}, "Key")
    commit(repo, {"config.py": "A = 1\nKEY = env['KEY']\n"}, "fixup! Key")
    task, path = bench.new(project, "task")
    commit(path, {"work": "1\n"})
    git(repo, "-c", "sequence.editor=true", "rebase", "-qi", "--autosquash", "HEAD~2")
    write(repo, {"config.py": "A = 1\nKEY = env.get('KEY')\n"})
    git(repo, "commit", "-qa", "--amend", "--no-edit")
    with pytest.raises(Problem, match="Squash it"):
        merge(bench, task, "merge")


def test_a_secret_that_was_amended_out_of_the_tasks_own_squash_stays_out(bench):
    project, repo = bench.add()
    task, path = bench.new(project, "task")
    commit(path, {"code": "1\n", "secret.key": "dummy\n"})
    commit(repo, {"theirs": "1\n"})
    merge(bench, task, "squash")
    bench.worktrees.merger.update(task, True, bench.env)
    amend_away(repo)
    commit(path, {"work": "1\n"})
    assert_no_leak(bench, repo, task)
