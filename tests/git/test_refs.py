import os
import subprocess

from hypothesis import given, settings
from hypothesis import strategies as st

from autosteer.git.refs import name_fault, read_refs
from autosteer.git.runner import Git, redact
from tests.support.repos import git, make_repo

PIECES = ["a", "한", "/", ".", ".lock", "@", "{", "-", " ", "~", "\\", "*", "HEAD", "\x7f", "#"]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=4).map("".join).filter(lambda name: name != "@"))
def test_branch_names_are_judged_as_git_judges_them(name):
    check = subprocess.run(
        ["git", "check-ref-format", "--branch", name], cwd="/", capture_output=True
    )
    assert (name_fault(name) is None) == (check.returncode == 0)


def test_the_default_branch_is_origins_then_main_then_the_current_one(tmp_path):
    def default(repo):
        return read_refs(Git(repo, os.environ)).default

    repo = make_repo(tmp_path / "origin")
    git(repo, "switch", "-c", "trunk")
    assert default(repo) == "main"
    git(tmp_path, "clone", "-q", repo, "clone")
    git(tmp_path / "clone", "switch", "main")
    assert default(tmp_path / "clone") == "trunk"
    git(tmp_path / "clone", "branch", "-D", "trunk")
    assert default(tmp_path / "clone") == "origin/trunk"
    git(repo, "branch", "-m", "main", "old")
    assert default(repo) == "trunk"


def test_secrets_are_taken_out_of_urls():
    text = "unable to access 'https://me:p@ss@host/a.git?token=abc': no"
    assert redact(text) == "unable to access 'https://host/a.git': no"
