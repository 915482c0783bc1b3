"""What a repository configures is known as it is now, wherever git reads that from."""

import os

import pytest

from autosteer.git.programs import configured_programs
from autosteer.git.runner import Git
from tests.support.repos import GIT_ENV, git, make_repo, write


@pytest.mark.parametrize("place", ["--local", "--worktree", "--file=../shop/.git/included"])
def test_a_changed_program_is_seen_at_once_from_any_worktree(tmp_path, place):
    repo, linked = make_repo(tmp_path / "shop"), tmp_path / "linked"
    git(repo, "worktree", "add", "-q", linked)
    if place != "--local":
        key = "extensions.worktreeConfig" if place == "--worktree" else "include.path"
        git(repo, "config", key, "true" if place == "--worktree" else "included")
    reader = Git(linked, {"PATH": os.environ["PATH"], "HOME": str(tmp_path), **GIT_ENV})
    for program in ("one", "two"):
        git(linked, "config", place, "core.fsmonitor", program)
        assert configured_programs(reader) == [("core.fsmonitor", program)]


def test_programs_are_seen_once_git_accepts_a_repository_that_it_had_refused(tmp_path):
    repo = make_repo(tmp_path / "shop")
    git(repo, "config", "core.fsmonitor", "watch")
    reader = Git(repo, {"PATH": os.environ["PATH"], "HOME": str(tmp_path), **GIT_ENV})
    assert configured_programs(reader.with_variables(GIT_TEST_ASSUME_DIFFERENT_OWNER="1")) == []
    assert configured_programs(reader) == [("core.fsmonitor", "watch")]


def test_a_folder_that_only_claims_to_be_a_worktree_has_the_programs_that_git_finds(tmp_path):
    other, outer = make_repo(tmp_path / "other"), make_repo(tmp_path / "outer")
    git(outer, "config", "core.fsmonitor", "watch")
    write(outer, {"inner/.git/commondir": f"{other}/.git\n"})
    reader = Git(other, {"PATH": os.environ["PATH"], "HOME": str(tmp_path), **GIT_ENV})
    assert configured_programs(reader) == []
    assert configured_programs(reader.at(outer / "inner")) == [("core.fsmonitor", "watch")]
