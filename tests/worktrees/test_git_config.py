import subprocess
import tempfile

import pytest

from tests.support.repos import commit, git, write


def include_for(bench, pattern, config):
    own = f'[includeIf "gitdir:{pattern}"]\npath = work.inc\n'
    write(bench.folder, {"gitconfig": own, "work.inc": config})
    bench.env["GIT_CONFIG_GLOBAL"] = str(bench.folder / "gitconfig")
    del bench.env["GIT_AUTHOR_EMAIL"], bench.env["GIT_COMMITTER_EMAIL"]


@pytest.fixture(params=["ssh", "openpgp"])
def signing(request, bench):
    """The config that signs with a new key, and verifies by it."""
    config = f"[gpg]\nformat = {request.param}\n[commit]\ngpgSign = true\n"
    if request.param == "ssh":
        key, signers = bench.folder / "key", bench.folder / "signers"
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
        signers.write_text(f"* {key.with_suffix('.pub').read_text()}")
        yield f'{config}[user]\nsigningKey = {key}\n[gpg "ssh"]\nallowedSignersFile = {signers}\n'
        return
    # The path of the agent's socket has to be short.
    with tempfile.TemporaryDirectory(dir="/tmp") as bench.env["GNUPGHOME"]:
        making = ["--batch", "--passphrase", "", "--quick-gen-key", "<work@example.com>", "ed25519"]
        subprocess.run(["gpg", *making], env=bench.env, check=True, capture_output=True)
        yield f"{config}[user]\nsigningKey = work@example.com\n"
        subprocess.run(["gpgconf", "--kill", "gpg-agent"], env=bench.env, check=True)


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
@pytest.mark.in_ci("ssh-merge", "openpgp-squash", "ssh-rebase")
def test_commits_have_the_address_and_signature_that_the_checkout_gives_them(
    bench, signing, method
):
    project, repo = bench.add(name="work/shop")
    shown = "[log]\nshowSignature = true\n"
    include_for(bench, "~/work/", f"[user]\nemail = work@example.com\n{signing}{shown}")
    worktree, path = bench.new(project, "feat/x")
    assert not bench.read(worktree).warning
    commit(repo, {"b.txt": "b"})
    # The second merge is made from a base that git does not know of.
    for text, way in (("first", "squash"), ("second", method)):
        write(path, {"a.txt": text})
        bench.worktrees.review.commit(worktree, "Add a", True, bench.env)
        bench.worktrees.merger.merge(worktree, way, bench.env)
        for branch in ("feat/x", "main"):
            assert git(repo, "cat-file", "commit", branch).count("<work@example.com>") == 2
            subprocess.run(["git", "verify-commit", branch], cwd=repo, env=bench.env, check=True)
    assert "ignature" not in git(repo, "log", "--format=%B")


def test_a_task_says_which_config_git_reads_only_in_the_main_checkout(bench):
    project, _ = bench.add()
    include_for(bench, "~/shop/.git", "[user]\nemail = work@example.com\n")
    warning = bench.read(bench.new(project, "feat/x")[0]).warning
    assert f"Git does not read {bench.folder}/work.inc here" in warning
