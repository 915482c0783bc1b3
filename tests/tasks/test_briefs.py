"""What an agent is told to run must give the right result when it runs it."""

import re
import shlex

import pytest

from autosteer.system.errors import Problem
from autosteer.tasks import briefs
from autosteer.tasks.handover import Handover, message_for
from autosteer.worktrees.model import Blocker
from tests.support.repos import commit, git, write
from tests.support.workbench import bench

__all__ = ["bench"]


@pytest.mark.parametrize("blocked", [True, False], ids=["after a failed merge", "predicted"])
def test_resolving_a_conflict_after_a_squash_brings_back_nothing_deleted(bench, blocked):
    project, repo = bench.add({"app": "1\n"})
    worktree, path = bench.new(project, "feat/x")
    commit(path, {"debug.cfg": "off\n"})
    squashed = commit(path, {"debug.cfg": "on\n"})
    bench.worktrees.merger.merge(worktree, "squash", bench.env)
    commit(repo, {"app": "theirs\n"})
    git(path, "rm", "-q", "debug.cfg")
    commit(path, {"app": "mine\n"})
    if blocked:
        with pytest.raises(Problem, match="conflicts"):
            bench.worktrees.merger.merge(worktree, "squash", bench.env)

    said = message_for(bench.worktrees, Handover(worktree_id=worktree, topic="blocker"), bench.env)
    [command] = re.findall(r"run `git (.*?)`", said)
    assert command == f"rebase --onto main {squashed}" and "merge main into" not in said
    with pytest.raises(AssertionError, match="could not apply"):
        git(path, *shlex.split(command))
    write(path, {"app": "both\n"})
    git(path, "add", "app")
    git(path, "-c", "core.editor=true", "rebase", "--continue")
    assert git(path, "diff", "--name-status", "main").split() == ["M", "app", "D", "debug.cfg"]


@pytest.mark.parametrize(
    ("squashed", "how"),
    [(None, "merge it's into this branch"), ("abc", """`git rebase --onto 'it'"'"'s' abc`""")],
)
def test_a_failed_check_says_how_to_catch_up(squashed, how):
    blocker = Blocker(kind="check", parent="it's", head="def", squashed=squashed)
    assert how in briefs.blocked(blocker)
