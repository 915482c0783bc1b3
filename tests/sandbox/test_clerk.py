"""The rebases and merges that we begin and conclude for a sandboxed agent."""

from types import SimpleNamespace

import pytest

from autosteer.system.errors import Problem
from autosteer.tasks.for_the_sandboxed import Clerk
from tests.support.merging import files_of, merge
from tests.support.repos import commit, git, write

NO_SESSIONS = SimpleNamespace(infos=list)


def test_a_rebase_is_handed_over_one_conflict_at_a_time(bench):
    project, repo = bench.add({"a": "0\n", "b": "0\n"})
    id, path = bench.new(project, "work")
    commit(path, {"a": "task\n"})
    commit(path, {"b": "task\n"})
    git(repo, "rm", "-q", "b")
    commit(repo, {"a": "main\n"})
    with pytest.raises(Problem, match="conflicts"):
        merge(bench, id, "rebase")
    clerk = Clerk(bench.worktrees, NO_SESSIONS)

    assert "finishes the rebase" in clerk.unblock(id, bench.read(id).blocker, bench.env)
    with bench.turn(id):
        write(path, {"a": "both\n", "extra": "x"})
    assert "\nb\n" in clerk.after_turn(id, "Title", bench.env)
    with bench.turn(id):
        (path / "b").unlink()
    assert clerk.after_turn(id, "Title", bench.env) is None
    merge(bench, id, "rebase")
    assert (files_of(repo), (repo / "a").read_text()) == (["a", "extra"], "both\n")


def test_a_merge_that_a_person_began_is_left_to_them(bench):
    project, repo = bench.add({"a": "0\n"})
    id, path = bench.new(project, "work")
    commit(path, {"a": "task\n"})
    head = git(path, "rev-parse", "HEAD")
    commit(repo, {"a": "main\n"})
    bench.worktrees.resolver.begin(id, bench.env)
    write(path, {"a": "both\n"})

    assert Clerk(bench.worktrees, NO_SESSIONS).after_turn(id, "Title", bench.env) is None
    assert (bench.read(id).operation, bench.read(id).head) == ("merge", head)


def test_only_the_files_that_a_turn_has_changed_are_committed(bench):
    project, repo = bench.add({"a": "0\n", "mine": "0\n", ".gitignore": ".env\n"})
    id, path = bench.new(project, "work")
    with bench.turn(id):
        write(path, {"mine": "1\n"})
    Clerk(bench.worktrees, NO_SESSIONS).after_turn(id, "Title", bench.env)
    write(path, {"mine": "half done\n", "notes": "x", ".env": "KEY=1"})
    with bench.turn(id):  # It was interrupted, so nothing followed it.
        write(path, {"earlier": "x"})
    with bench.turn(id):
        write(path, {"a": "1\n", ".gitignore": "dist\n"})
    write(path, {"later": "x"})
    Clerk(bench.worktrees, NO_SESSIONS).after_turn(id, "Title", bench.env)

    assert git(repo, "diff", "--name-only", "work~", "work").split() == [
        ".gitignore",
        "a",
        "earlier",
    ]
    assert (path / "mine").read_text() == "half done\n"


@pytest.mark.parametrize("reach", ["step", "since"])
def test_undoing_a_turn_takes_back_our_commit_and_what_its_hook_wrote(bench, reach):
    project, repo = bench.add({"a": "0\n"})
    id, path = bench.new(project, "work")
    formats = 'for f in $(git diff --cached --name-only); do echo formatted > "$f"; done'
    write(repo, {".git/hooks/pre-commit": f"#!/bin/sh\n{formats}\ngit add -u\n"})
    (repo / ".git/hooks/pre-commit").chmod(0o755)
    bench.trust_all(project, path)
    with bench.turn(id) as step:
        write(path, {"a": "1\n"})
    Clerk(bench.worktrees, NO_SESSIONS).after_turn(id, "Title", bench.env)

    undo = bench.worktrees.checkpoints.revert(step, reach)
    assert (git(path, "rev-list", "main..work"), git(path, "status", "--porcelain")) == ("", "")
    bench.worktrees.checkpoints.revert(undo.id, "step")
    assert (git(path, "show", "work:a"), git(path, "status", "--porcelain")) == ("formatted", "")
