"""A Makefile's check runs with what the project's other files say that it needs."""

import json
import os
import subprocess

import pytest

from autosteer.git.runner import Git
from autosteer.projects.proposal import propose
from tests.support.repos import git, make_repo

ENV = {"PATH": os.environ["PATH"]}


def proposal(folder, files):
    return propose(Git(make_repo(folder, {"Makefile": "test:\n\ttrue\n"} | files), ENV))


@pytest.mark.parametrize("files", [{"requirements.txt": ""}, {}])
@pytest.mark.in_ci("files1")
def test_its_python_is_the_worktrees_own_which_no_commit_picks_up(tmp_path, files):
    uses = "python -c 'import sys; print(sys.prefix)'"
    makefile = f"PIP ?= python -m pip\ndeps:\n\t$(PIP) install -e .\ntest:\n\t@{uses}\n"
    found = proposal(tmp_path, files | {"Makefile": makefile})
    command = f"{found.setup_command} && {found.check_command}"
    env = ENV | {"PIP_NO_INDEX": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    output = subprocess.check_output(["sh", "-c", command], cwd=tmp_path, env=env, text=True)
    assert output.splitlines()[-1] == str(tmp_path.resolve() / ".venv")
    assert not git(tmp_path, "status", "--porcelain")


def test_it_runs_in_the_environment_of_a_lock_file(tmp_path):
    assert proposal(tmp_path, {"uv.lock": ""}).check_command == "uv run make test"


def test_a_workspace_is_built_first(tmp_path):
    top = {"workspaces": ["a"], "scripts": {"build": "make build", "test": "make test"}}
    files = {"package.json": json.dumps(top), "a/package.json": "{}", "yarn.lock": ""}
    assert proposal(tmp_path, files).check_command == "yarn run build && make test"
