import subprocess

import pytest

from tests.support.repos import commit, git, write


def include_for(bench, pattern, config):
    own = f'[includeIf "gitdir:{pattern}"]\npath = work.inc\n'
    write(bench.folder, {"gitconfig": own, "work.inc": config})
    bench.env["GIT_CONFIG_GLOBAL"] = str(bench.folder / "gitconfig")
    del bench.env["GIT_AUTHOR_EMAIL"], bench.env["GIT_COMMITTER_EMAIL"]


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
def test_commits_have_the_address_and_signature_that_the_checkout_gives_them(bench, method):
    project, repo = bench.add(name="work/shop")
    key = bench.folder / "key"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    config = f"[user]\nemail = work@example.com\nsigningKey = {key}\n"
    include_for(bench, "~/work/", f"{config}[gpg]\nformat = ssh\n[commit]\ngpgSign = true\n")
    worktree, path = bench.new(project, "feat/x")
    assert not bench.read(worktree).warning
    write(path, {"a.txt": "a"})
    bench.worktrees.review.commit(worktree, "Add a", True, bench.env)
    commit(repo, {"b.txt": "b"})
    bench.worktrees.landing.land(worktree, method, bench.env)
    for branch in ("feat/x", "main"):
        made = git(repo, "cat-file", "commit", branch)
        assert made.count("<work@example.com>") == 2 and "BEGIN SSH SIGNATURE" in made


def test_a_task_says_which_config_git_reads_only_in_the_main_checkout(bench):
    project, _ = bench.add()
    include_for(bench, "~/shop/.git", "[user]\nemail = work@example.com\n")
    warning = bench.read(bench.new(project, "feat/x")[0]).warning
    assert f"Git does not read {bench.folder}/work.inc here" in warning
