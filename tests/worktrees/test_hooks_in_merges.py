"""The hooks that judge a merge run in a scratch checkout, with what the worktree has."""

import subprocess
import sys

import pytest

from autosteer.git import lending
from autosteer.system.errors import Problem
from tests.support.merging import files_of, merge
from tests.support.repos import commit, git, write
from tests.support.trees import contents

IGNORED = "node_modules/\nlib/\n.env\n"
INSTALLED = {
    ".env": "KEY=1\n",
    "node_modules/.modules.yaml": "task\n",
    "node_modules/.bin/lint": "task\n",
    "node_modules/.pnpm/pad/index.js": "task\n",
    "node_modules/.prisma/client/index.js": "task\n",
    "node_modules/.pnpm/db/node_modules/.prisma/client/index.js": "task\n",
    "packages/cli/node_modules/pad/index.js": "task\n",
    "packages/cli/lib/cli.js": "task\n",
}


def task_with_hook(bench, script):
    project, repo = bench.add({".gitignore": IGNORED, "packages/cli/cli.ts": "1"})
    worktree, path = bench.new(project, "task")
    commit(path, {"work": "1"})
    commit(repo, {"theirs": "1"})
    write(path, INSTALLED)
    (path / "node_modules/cli").symlink_to("../packages/cli")
    write(repo, {".git/hooks/commit-msg": f"#!/bin/sh -e\n{script}\n"})
    (repo / ".git/hooks/commit-msg").chmod(0o755)
    bench.trust_all(project)
    return repo, worktree, path


@pytest.mark.parametrize("method", ["merge", "squash"])
def test_a_hook_finds_what_the_worktree_has_installed_and_built(bench, method):
    script = f"cat {' '.join(INSTALLED)} node_modules/cli/lib/cli.js; git add -A"
    repo, worktree, _ = task_with_hook(bench, script)
    merge(bench, worktree, method)
    assert files_of(repo) == [".gitignore", "packages/cli/cli.ts", "theirs", "work"]


def test_a_hook_that_installs_or_builds_changes_nothing_in_the_worktree(bench):
    script = """
    for file in .env node_modules/.modules.yaml node_modules/.bin/lint node_modules/cli/lib/cli.js
    do echo hook > $file; done
    for file in $(find node_modules -path '*/.prisma/*' -type f); do echo hook > $file; done
    rm node_modules/.pnpm/pad/index.js; mkdir node_modules/.pnpm/new; touch node_modules/.pnpm/new/a
    """
    _, worktree, path = task_with_hook(bench, script)
    before = contents(path)
    merge(bench, worktree)
    assert contents(path) == before


def test_a_large_build_is_not_copied_and_keeps_out_nothing_else(bench, monkeypatch):
    monkeypatch.setattr(lending, "MOST_BYTES_COPIED", 50_000)
    repo, worktree, path = task_with_hook(bench, "test ! -e lib; cat packages/cli/lib/cli.js")
    write(path, {"lib/large": "x" * 60_000})
    merge(bench, worktree)
    assert "work" in files_of(repo)


def test_the_check_sees_the_merged_files_and_none_that_were_lent(bench):
    repo, worktree, path = task_with_hook(bench, "true")
    (repo / ".git/hooks/commit-msg").rename(repo / ".git/hooks/pre-rebase")
    write(repo, {"packages/cli/lib/cli.js": "theirs\n"})
    git(repo, "add", "--force", "packages/cli/lib/cli.js")
    commit(repo)
    check = "grep theirs packages/cli/lib/cli.js && test ! -e node_modules && exit 7"
    bench.settings.set("project.checkCommand", check, repo)
    bench.trust_all(bench.read(worktree).project_id)
    with pytest.raises(Problem, match="status 7"):
        merge(bench, worktree, "rebase")
    assert (path / "packages/cli/lib/cli.js").read_text() == "task\n"


@pytest.mark.parametrize(
    "command", [".venv/bin/python -c 'from shop import NEW'", ".venv/bin/lint"]
)
def test_a_hook_imports_the_merged_code_of_an_editable_install(bench, command):
    project, repo = bench.add({".gitignore": ".venv\n__pycache__\n", "src/shop.py": ""})
    worktree, path = bench.new(project, "task")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", path / ".venv"], check=True)
    [packages] = path.glob(".venv/lib/*/site-packages")
    (packages / "_shop.pth").write_text(f"{path}/src\n")
    commit(
        path, {"work": "1", ".venv/bin/lint": f"#!{path}/.venv/bin/python\nfrom shop import NEW"}
    )
    commit(repo, {"src/shop.py": "NEW = 1\n"})
    write(repo, {".git/hooks/commit-msg": f"#!/bin/sh\n{command}\n"})
    for script in (repo / ".git/hooks/commit-msg", path / ".venv/bin/lint"):
        script.chmod(0o755)
    bench.trust_all(project)
    assert merge(bench, worktree).commits == 1
    assert (packages / "_shop.pth").read_text() == f"{path}/src\n"
