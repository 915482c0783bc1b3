"""A git hook runs nothing unseen, even if that arrives with the very checkout that fires it."""

import pytest

from autosteer.system.errors import Problem
from tests.support.repos import commit, git, write
from tests.support.stand_ins import script


def refused_then_run(bench, project, action):
    ran = bench.folder / "ran"
    with pytest.raises(Problem, match="have not trusted"):
        action()
    assert not ran.exists()
    assert any("touch ~/ran" in found.runs for found in bench.trust.question(project).findings)
    bench.trust_all(project)
    action()
    assert ran.exists()


@pytest.mark.parametrize(
    ("hook", "before"),
    [("post-merge", {"x.sh": "true"}), ("post-merge", {}), ("commit-msg", {"x.sh": "true"})],
)
def test_an_update_that_brings_a_hooks_script_asks_first(bench, hook, before):
    project, repo = bench.add({"a": "a", **before})
    script(repo / ".git/hooks" / hook, "[ ! -f x.sh ] || sh x.sh")
    bench.trust_all(project)
    id, folder = bench.new(project, "task")
    commit(folder, {"b": "b"})
    write(repo, {"x.sh": "touch ~/ran"})
    git(repo, "add", ".")
    git(repo, "commit", "--no-verify", "-m", "Theirs")
    (repo / "x.sh").unlink()
    refused_then_run(bench, project, lambda: bench.worktrees.merger.update(id, False, bench.env))


def test_an_update_that_brings_the_hook_itself_asks_first(bench):
    project, repo = bench.add()
    git(repo, "config", "core.hooksPath", ".githooks")
    bench.trust_all(project)
    id, _ = bench.new(project, "task")
    script(repo / ".githooks/post-merge", "touch ~/ran")
    commit(repo)
    refused_then_run(bench, project, lambda: bench.worktrees.merger.update(id, False, bench.env))


def test_a_merge_asks_about_the_husky_script_that_it_would_run_in_the_main_checkout(bench):
    project, repo = bench.add({".gitignore": ".husky/_", ".husky/post-merge": "true"})
    script(repo / ".husky/_/post-merge", 'sh -e "$(dirname "$(dirname "$0")")/$(basename "$0")"')
    git(repo, "config", "core.hooksPath", ".husky/_")
    bench.trust_all(project)
    id, folder = bench.new(project, "task")
    commit(folder, {".husky/post-merge": "touch ~/ran"})
    refused_then_run(bench, project, lambda: bench.worktrees.merger.merge(id, "squash", bench.env))


def test_a_new_worktree_asks_about_the_script_that_its_branch_has(bench):
    project, repo = bench.add({"x.sh": "true"})
    git(repo, "switch", "-qc", "theirs")
    commit(repo, {"x.sh": "touch ~/ran"})
    git(repo, "switch", "-q", "main")
    script(repo / ".git/hooks/post-checkout", "sh x.sh")
    bench.trust_all(project)
    refused_then_run(bench, project, lambda: bench.new(project, "theirs"))


@pytest.mark.parametrize("hooked", [False, True])
def test_scripts_that_no_hook_names_come_and_go_unasked(bench, hooked):
    project, repo = bench.add({"x.sh": "true", "test.sh": "true"})
    for hook in ("post-merge", "post-checkout", "pre-commit") if hooked else ():
        script(repo / ".git/hooks" / hook, "# Unlike test.sh, this is quick.\nsh x.sh")
    bench.trust_all(project)
    id, folder = bench.new(project, "task")
    commit(folder, {"test.sh": "echo new"})
    commit(repo, {"other/x.sh": "echo other", "new.sh": "echo new"})
    assert bench.worktrees.merger.update(id, False, bench.env).commits == 1
    assert bench.worktrees.merger.merge(id, "squash", bench.env).result
