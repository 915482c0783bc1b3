"""The real husky, lefthook and pre-commit, each with hooks that need no download."""

import shutil
import subprocess
import sys

import pytest

from autosteer.system.errors import Problem
from tests.support.app import ROOT
from tests.support.repos import commit, git, write

TOOLS = ROOT / "tests/hook-managers/node_modules/.bin"
JUDGE = '#!/bin/sh\necho "$1" >> "$HOME/judged"\n! git grep -q --cached FORBIDDE[N]\n'
PRE_COMMIT = """
default_install_hook_types: [pre-commit, commit-msg]
repos:
  - repo: local
    hooks:
      - {id: a, name: a, entry: sh judge.sh files, language: system, stages: [pre-commit]}
      - {id: b, name: b, entry: sh judge.sh message, language: system, stages: [commit-msg]}
"""
LEFTHOOK = """
pre-commit: {commands: {a: {run: sh judge.sh files}}}
commit-msg: {commands: {b: {run: sh judge.sh message}}}
"""
HUSKY = {".husky/pre-commit": "sh judge.sh files\n", ".husky/commit-msg": "sh judge.sh message\n"}
PLAIN = {f"hooks/{name[7:]}": f"#!/bin/sh\n{text}" for name, text in HUSKY.items()}
HUSKY_8 = {
    name: f'#!/usr/bin/env sh\n. "$(dirname -- "$0")/_/husky.sh"\n{text}'
    for name, text in HUSKY.items()
}
INSTALL = {
    "husky 8": [shutil.which("node"), TOOLS / "../husky-8/lib/bin.js", "install"],
    "husky": [shutil.which("node"), TOOLS / "../husky/bin.js"],
    "lefthook": [shutil.which("node"), TOOLS / "lefthook", "install"],
    "pre-commit": [sys.executable, "-m", "pre_commit", "install"],
    "git": ["sh", "-c", "chmod +x hooks/* && git config core.hooksPath hooks"],
}
# The tool, the files that are committed, and those that are not.
SET_UPS = {
    "husky": ("husky", HUSKY, {}),
    "husky 8": ("husky 8", HUSKY_8, {}),
    "husky, not committed": ("husky", {}, HUSKY),
    "lefthook": ("lefthook", {"lefthook.yml": LEFTHOOK}, {}),
    "lefthook, local": ("lefthook", {"lefthook.yml": "{}"}, {"lefthook-local.yml": LEFTHOOK}),
    "pre-commit": ("pre-commit", {".pre-commit-config.yaml": PRE_COMMIT}, {}),
    "pre-commit, ignored": ("pre-commit", {}, {".pre-commit-config.yaml": PRE_COMMIT}),
    "a folder of hooks, not committed": ("git", {}, PLAIN),
}


def run(bench, folder, *command):
    return subprocess.run(command, cwd=folder, env=bench.env, capture_output=True, text=True)


def with_hooks(bench, name):
    tool, committed, local = SET_UPS[name]
    ignored = "".join(f"{file}\n" for file in local if "/" not in file)
    project, repo = bench.add({"judge.sh": JUDGE, ".gitignore": ignored, **committed})
    if tool == "husky 8":  # Git runs these itself.
        for file in committed:
            (repo / file).chmod(0o755)
        commit(repo)
    write(repo, local)
    done = run(bench, repo, *INSTALL[tool])
    assert done.returncode == 0, done.stdout + done.stderr
    bench.trust_all(project)
    return project, repo


def judged(bench):
    file = bench.folder / "judged"
    words = set(file.read_text().split()) if file.exists() else set()
    file.unlink(missing_ok=True)
    return words


@pytest.mark.parametrize("name", SET_UPS)
@pytest.mark.in_ci(
    "husky 8",
    "husky, not committed",
    "lefthook, local",
    "pre-commit, ignored",
    "a folder of hooks, not committed",
)
def test_hooks_judge_the_agents_commits_ours_and_merges(bench, name):
    project, repo = with_hooks(bench, name)
    before = git(repo, "status", "--porcelain", "--ignored"), (repo / ".git/config").read_text()
    worktree, path = bench.new(project, "feat/x")
    assert not bench.changes(worktree) and not bench.read(worktree).warning

    write(path, {"a.txt": "FORBIDDEN"})
    assert run(bench, path, "sh", "-c", "git add -A && git commit -m Agent").returncode
    assert judged(bench) == {"files"}
    with pytest.raises(Problem):
        bench.worktrees.review.commit(worktree, "Ours", True, bench.env)
    assert judged(bench) == {"files"}
    write(path, {"a.txt": "fine"})
    bench.worktrees.review.commit(worktree, "Ours", True, bench.env)
    assert judged(bench) == {"files", "message"}
    assert git(path, "diff", "--name-only", "main") == "a.txt"

    bench.worktrees.merger.merge(worktree, "squash", bench.env)
    assert judged(bench) == {"files", "message"}
    assert git(repo, "diff", "--name-only", "main~") == "a.txt"
    after = git(repo, "status", "--porcelain", "--ignored"), (repo / ".git/config").read_text()
    assert after == before


def test_a_copied_hook_needs_trust_like_any_other(bench):
    project, repo = with_hooks(bench, "husky, not committed")
    write(repo, {".husky/pre-commit": "sh judge.sh changed\n"})
    worktree, path = bench.new(project, "feat/x")
    write(path, {"a.txt": "fine"})
    with pytest.raises(Problem, match=r"not trusted, from \.husky/pre-commit"):
        bench.worktrees.review.commit(worktree, "Ours", True, bench.env)
    assert not judged(bench)


def test_hooks_judge_our_commit_in_a_worktree_that_was_made_elsewhere(bench):
    _, repo = with_hooks(bench, "husky")
    git(repo, "worktree", "add", "-q", "../other")
    write(bench.folder, {"other/a.txt": "FORBIDDEN"})
    worktree = next(each for each in bench.worktrees.refresh() if each.branch == "other")
    with pytest.raises(Problem):
        bench.worktrees.review.commit(worktree.id, "Ours", True, bench.env)
    assert judged(bench) == {"files"}


@pytest.mark.parametrize("name", ["lefthook", "pre-commit"])
@pytest.mark.parametrize("changed", ["the config", "its script"])
@pytest.mark.in_ci("the config-pre-commit", "its script-lefthook")
def test_what_a_manager_would_run_needs_trust_wherever_it_changes(bench, name, changed):
    project, repo = with_hooks(bench, name)
    [(file, text)] = SET_UPS[name][1].items()
    if changed == "its script":
        file, text = "judge.sh", JUDGE
    change = {file: text.replace("files", "other").replace("$1", "other")}
    (one, path), (two, other) = bench.new(project, "one"), bench.new(project, "two")
    for folder, files in ((path, change), (other, {"b.txt": "b"}), (repo, change)):
        write(folder, files)
        git(folder, "add", "-A")
    with pytest.raises(Problem, match=f"not trusted, from {file}"):
        bench.worktrees.review.commit(one, "Ours", True, bench.env)

    for folder in (other, repo):
        git(folder, "-c", "core.hooksPath=/dev/null", "commit", "-qm", "Change")
    with pytest.raises(Problem, match=f"not trusted, from {file}"):
        bench.worktrees.merger.merge(two, "squash", bench.env)
    assert not judged(bench)
    bench.trust_all(project)
    bench.worktrees.merger.merge(two, "squash", bench.env)
    assert "other" in judged(bench)
