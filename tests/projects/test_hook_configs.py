"""Trust follows what the config of the real lefthook or pre-commit brings in."""

import pytest

from autosteer.system.errors import Problem
from tests.support.merging import merge
from tests.support.repos import commit, git, write
from tests.worktrees.test_hook_managers import INSTALL, run

SCRIPT = '#!/bin/sh\necho ORIGINAL >> "$HOME/ran"\n'
JOB = "pre-commit:\n  commands:\n    a:\n      run: echo ORIGINAL >> $HOME/ran\n"
LOCAL = "repos:\n  - repo: local\n    hooks:\n      - id: a\n        name: a\n        {}\n"
PRE_COMMIT, MORE = ".pre-commit-config.yaml", "ci/more.yml"
SCRIPTS = "pre-commit:\n  scripts:\n    a:\n      runner: sh\n"
# The files, of which the last says ORIGINAL.
CONFIGS = {
    "extends": {"lefthook.yml": f"extends:\n  # Shared.\n  - '{MORE}'\n", MORE: JOB},
    "a pattern": {"lefthook.yml": "extends: [ci/*.yml]\n", MORE: JOB},
    "TOML": {"lefthook.toml": f'extends = [\n  "{MORE}",\n]\n', MORE: JOB},
    "JSON": {"lefthook.json": f'{{"extends": ["{MORE}"]}}', MORE: JOB},
    "an alias": {"lefthook.yml": f"templates:\n  a: &a {MORE}\nextends: [*a]\n", MORE: JOB},
    "twice": {"lefthook.yml": "extends: [b.yml]\n", "b.yml": f"extends:\n- {MORE}\n", MORE: JOB},
    "a script of the extension": {
        "lefthook.yml": f"extends: [{MORE}]\n",
        MORE: "pre-commit: {commands: {a: {run: sh ci/a.sh}}}",
        "ci/a.sh": SCRIPT,
    },
    "source_dir": {"lefthook.yml": f"source_dir: ci\n{SCRIPTS}", "ci/pre-commit/a": SCRIPT},
    "a local script": {
        PRE_COMMIT: LOCAL.format("language: script\n        entry: ci/a"),
        "ci/a": SCRIPT,
    },
    "a local hook far down": {
        PRE_COMMIT: "# More\n" * 4000 + LOCAL.format("language: system\n        entry: sh a.sh"),
        "a.sh": SCRIPT,
    },
}


def install(bench, files):
    project, repo = bench.add(files)
    for name, text in files.items():
        (repo / name).chmod(0o755 if text == SCRIPT else 0o644)
    commit(repo)
    tool = "pre-commit" if PRE_COMMIT in files else "lefthook"
    assert not run(bench, repo, *INSTALL[tool]).returncode
    bench.trust_all(project)
    return project, repo


def ran(bench):
    return set((bench.folder / "ran").read_text().split())


def commit_without_hooks(folder, files):
    write(folder, files)
    git(folder, "add", "-A")
    git(folder, "-c", "core.hooksPath=/dev/null", "commit", "-qm", "Change")


@pytest.mark.parametrize("name", CONFIGS)
def test_a_change_to_a_file_that_the_config_names_needs_trust(bench, name):
    project, repo = install(bench, CONFIGS[name])
    *_, (file, text) = CONFIGS[name].items()
    worktree, path = bench.new(project, "task")
    write(path, {"work": "1"})
    bench.worktrees.review.commit(worktree, "Work", True, bench.env)
    change = {file: text.replace("ORIGINAL", "CHANGED")}
    commit_without_hooks(repo, change)
    with pytest.raises(Problem, match=f"not trusted, from {file}"):
        merge(bench, worktree)
    write(path, change)
    with pytest.raises(Problem, match=f"not trusted, from {file}"):
        bench.worktrees.review.commit(worktree, "More", True, bench.env)
    assert ran(bench) == {"ORIGINAL"}


@pytest.mark.parametrize("is_new", [False, True])
def test_a_merge_that_brings_an_extension_shows_the_file_too(bench, is_new):
    project, repo = install(bench, {"lefthook.yml": JOB, **({} if is_new else {MORE: JOB})})
    worktree, path = bench.new(project, "task")
    commit_without_hooks(path, {"work": "1"})
    commit_without_hooks(repo, {"lefthook.yml": "extends: [ci/*.yml]\n", MORE: JOB})
    with pytest.raises(Problem, match=f"not trusted, from .*{MORE}"):
        merge(bench, worktree)


def test_an_extension_that_git_ignores_is_copied_to_a_task(bench):
    project, repo = install(bench, {"lefthook.yml": f"extends: [{MORE}]\n", ".gitignore": "ci\n"})
    write(repo, {MORE: JOB})
    assert (bench.new(project, "task")[1] / MORE).read_text() == JOB


def test_other_data_files_that_a_config_mentions_need_no_trust(bench):
    config = f"extends:\n  - {MORE}\npre-push:\n  commands:\n    a:\n      run: cat data.json\n"
    project, repo = install(bench, {"lefthook.yml": config, MORE: JOB, "data.json": "1"})
    write(repo, {"data.json": "2"})
    assert not bench.trust.question(project, None).findings


def test_the_earlier_hook_that_pre_commit_goes_on_running_needs_trust(bench):
    project, repo = install(bench, CONFIGS["a local script"])
    worktree, path = bench.new(project, "task")
    write(repo, {".git/hooks/pre-commit.legacy": SCRIPT})
    write(path, {"work": "1"})
    with pytest.raises(Problem, match=r"not trusted, from git hook pre-commit\.legacy"):
        bench.worktrees.review.commit(worktree, "Work", True, bench.env)
