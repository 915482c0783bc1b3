"""A push whose connection breaks before the remote has answered."""

import os

import pytest

from autosteer.git.pushing import push
from autosteer.git.remotes import RemoteBranch
from autosteer.git.runner import Git
from autosteer.system.errors import Problem
from tests.support.repos import GIT_ENV, git, make_repo


def test_one_that_arrived_is_not_said_to_have_pushed_nothing(tmp_path):
    repo, remote = make_repo(tmp_path / "repo"), tmp_path / "remote"
    git(tmp_path, "init", "-q", "--bare", str(remote))
    git(repo, "remote", "add", "origin", str(remote))
    hook = remote / "hooks/reference-transaction"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text('#!/bin/sh\n[ "$1" != committed ] || kill $PPID\n')
    hook.chmod(0o755)
    head, ours = git(repo, "rev-parse", "HEAD"), Git(repo, {"PATH": os.environ["PATH"], **GIT_ENV})
    with pytest.raises(Problem) as failure:
        push(ours, RemoteBranch("origin", "main"), head, None, print)
    assert git(remote, "rev-parse", "main") == head
    assert failure.value.hint.startswith("It may have arrived.")
