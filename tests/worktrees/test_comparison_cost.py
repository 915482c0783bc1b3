"""Counts of history walks, which is where the time goes on a real repository."""

from unittest.mock import Mock

import pytest

from autosteer.git import history
from tests.support.repos import commit, git


@pytest.fixture
def walks(monkeypatch):
    monkeypatch.setattr(history, "ahead_behind", spy := Mock(wraps=history.ahead_behind))
    return spy


def test_a_binary_commit_is_not_tried_against_every_commit(bench, walks):
    project, repo = bench.add({"logo.png": b"\0"})
    task, path = bench.new(project, "x")
    commit(path, {"logo.png": b"\0mine"})
    for number in range(40):
        commit(path, {"code": f"{number}\n"})
    commit(repo, {"logo.png": b"\0theirs"})
    bench.read(task)
    assert walks.call_count < 40


def test_a_rebase_is_not_worked_out_afresh_for_each_later_commit(bench, walks):
    project, repo = bench.add()
    task, path = bench.new(project, "x")
    for number in range(30):
        commit(path, {f"f{number}": f"{number}\n"})
    commit(repo, {"theirs": "1\n"})
    git(repo, "cherry-pick", "main..x")
    assert bench.read(task).merged
    walks.reset_mock()
    commit(repo, {"theirs": "2\n"})
    assert bench.read(task).merged
    assert walks.call_count < 5 * 30
