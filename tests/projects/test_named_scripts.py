"""Trust covers the scripts that a command names, and the hooks that git would run."""

import hashlib
import json

import pytest

from autosteer.projects.findings import finding
from autosteer.system.errors import Problem
from tests.support.repos import commit, git, make_repo, write
from tests.support.stand_ins import script

POST = "worktreeHooks.post_creation"


def with_hook(command, files):
    hooks = {"worktreeHooks": {"post_creation": {"enabled": True, "command": command}}}
    return {".ccmanager.json": json.dumps(hooks), **files}


def asked(bench, project, folder=None):
    return {f.file: f.runs for f in bench.trust.review(project, folder).findings}


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ('sh "$CCMANAGER_WORKTREE_PATH/scripts/post.sh"', "scripts/post.sh"),
        ('sh "${CCMANAGER_WORKTREE_PATH:-.}"/scripts/post.sh', "scripts/post.sh"),
        ('sh "$(git rev-parse --show-toplevel)/scripts/post.sh"', "scripts/post.sh"),
        ("sh `pwd`/scripts/../scripts//post.sh", "scripts/post.sh"),
        ("cd tools && cd 'my bin' && ./post", "tools/my bin/post"),
        ("sh -c 'cd scripts; sh post.sh'", "scripts/post.sh"),
        ('D=scripts/deep; sh "$D/post.sh"', "scripts/deep/post.sh"),
        ("sh my\\ scripts/'pö'st.sh", "my scripts/pöst.sh"),
        ('for s in hooks.d/*; do "$s"; done', "hooks.d/1.sh"),
        ('sh "scripts/post-$(uname).sh"', "scripts/post-Linux.sh"),
        ('for s in *.sh; do . "./$s"; done', "1.sh"),
        ("find . -name '*.sh' -exec {} +", "deep/1.sh"),
        ('for s in $(find . -name "*.sh"); do sh "$s"; done', "deep/1.sh"),
        ("find . -name '*.sh' | sort | while read -r s; do $s; done", "deep/1.sh"),
        ('git ls-files "*.sh" | while read s; do sh "$(pwd -P)/$s"; done', "deep/1.sh"),
        (". ./env.inc", "env.inc"),
        ("bash -e < steps.txt", "steps.txt"),
        ("php tools/post.php", "tools/post.php"),
        ("python3 -m tools.post", "tools/post.py"),
        ("node --require=./post.cjs -e 1", "post.cjs"),
    ],
)
def test_a_script_is_shown_and_asked_about_however_it_is_named(bench, command, name):
    project, repo = bench.add(with_hook(command, {name: "echo one"}))
    assert asked(bench, project) == {".ccmanager.json": command, name: "echo one"}
    bench.trust_all(project)
    _, path = bench.new(project, "feat/x")
    bench.trust.require_settings(project, path, POST)
    write(path, {name: "echo two"})
    with pytest.raises(Problem, match="not trusted"):
        bench.trust.require_settings(project, path, POST)
    assert asked(bench, project, path) == {name: "echo two"}
    assert asked(bench, project, repo) == {}


@pytest.mark.parametrize("spelling", ["$CCMANAGER_GIT_ROOT", "{repo}", "$HOME/shop", "~/shop"])
def test_the_main_checkouts_copy_is_checked_when_that_is_what_runs(bench, spelling):
    command = f"sh {spelling.format(repo=bench.folder / 'shop')}/post.sh"
    project, repo = bench.add(with_hook(command, {"post.sh": "echo one"}))
    bench.trust_all(project)
    _, path = bench.new(project, "feat/x")
    write(repo, {"post.sh": "echo two"})
    with pytest.raises(Problem, match=r"post\.sh"):
        bench.trust.require_settings(project, path, POST)


def test_a_script_behind_a_link_or_not_yet_added_counts_but_data_and_tools_do_not(bench):
    command = "sh bin/a.sh; sh new.sh; node_modules/.bin/x -p conf.json src/*.js | tee log >out.sh"
    files = {"scripts/a.sh": "a", "conf.json": "{}", "src/b.js": "", ".gitignore": "node_modules"}
    project, repo = bench.add(with_hook(command, files))
    (repo / "bin").symlink_to("scripts")
    script(repo / "node_modules/.bin/x", "")
    write(repo, {"new.sh": "new", "log": "", "out.sh": ""})
    assert asked(bench, project).keys() == {".ccmanager.json", "scripts/a.sh", "new.sh"}


def test_the_users_own_hook_runs_no_script_of_a_repositorys_unasked(bench):
    project, repo = bench.add({"post.sh": "echo one"})
    bench.settings.set(POST, {"enabled": True, "command": "sh post.sh"})
    with pytest.raises(Problem, match=r"post\.sh"):
        bench.trust.require_settings(project, repo, POST)
    assert asked(bench, project) == {"post.sh": "echo one"}


def test_a_script_that_was_trusted_under_one_commands_name_stays_trusted(bench):
    files = with_hook('sh "$PWD/post.sh"', {"post.sh": "echo one"})
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": "sh post.sh"}]}]}
    project, _ = bench.add(files | {".claude/settings.json": json.dumps({"hooks": hooks})})
    content = hashlib.sha256(b"echo one").hexdigest()
    bench.trust.grant(project, [finding("post.sh", "script named by hooks.Stop", content).digest])
    assert "post.sh" not in asked(bench, project)


def test_a_filter_whose_script_has_changed_does_not_run(bench):
    ran = bench.folder / "ran"
    project, repo = bench.add({"clean.sh": "cat", "a.txt": "a", ".gitattributes": "*.txt filter=x"})
    git(repo, "config", "filter.x.clean", "sh clean.sh")
    bench.trust_all(project)
    write(repo, {"clean.sh": f"touch {ran}; cat", "a.txt": "b"})
    [main] = bench.worktrees.refresh()
    with pytest.raises(Problem, match=r"clean\.sh"):
        bench.worktrees.review.commit(main.id, "All", True, bench.env)
    assert not ran.exists()


@pytest.mark.parametrize("hook", ["pre-commit", "commit-msg", "post-commit", "pre-push"])
def test_no_git_hook_runs_before_it_is_trusted_or_after_it_changes(bench, hook):
    project, repo = bench.add()
    ran = bench.folder / "ran"
    script(repo / ".git/hooks" / hook, f"touch {ran}")
    script(repo / ".git/hooks/pre-rebase.sample", "exit 1")
    worktree, path = bench.new(project, "feat/x")
    write(path, {"a": "a"})
    with pytest.raises(Problem, match=f"git hook {hook}"):
        bench.worktrees.review.commit(worktree, "All", True, bench.env)
    assert not ran.exists() and list(asked(bench, project)) == [f"git hook {hook}"]
    bench.trust_all(project)
    bench.worktrees.review.commit(worktree, "All", True, bench.env)
    assert ran.exists() == (hook != "pre-push")
    script(repo / ".git/hooks" / hook, "echo other")
    assert list(asked(bench, project)) == [f"git hook {hook}"]


def test_the_script_that_huskys_hook_hands_over_to_is_covered(bench):
    project, repo = bench.add({".husky/pre-commit": "npm test"})
    script(repo / ".husky/_/pre-commit", '. "$(dirname "$0")/h"')
    git(repo, "config", "core.hooksPath", ".husky/_")
    bench.trust_all(project)
    write(repo, {".husky/pre-commit": "make other"})
    assert list(asked(bench, project).values()) == ["make other"]


def test_a_submodules_own_filter_waits_for_trust(bench):
    project, repo = bench.add()
    ran = bench.folder / "ran"
    inner = make_repo(repo / "inner", {"a.txt": "a", ".gitattributes": "*.txt filter=x"})
    commit(repo)
    git(inner, "config", "filter.x.clean", f"touch {ran}; cat")
    write(repo, {"inner/a.txt": "b", "b": "b"})
    [main] = bench.worktrees.refresh()
    with pytest.raises(Problem, match="inner"):
        bench.worktrees.review.commit(main.id, "All", True, bench.env)
    assert not ran.exists()
    bench.trust_all(project)
    bench.worktrees.review.commit(main.id, "All", True, bench.env)


@pytest.mark.parametrize("husky", [False, True])
def test_a_script_that_a_git_hook_names_waits_for_trust(bench, husky):
    project, repo = bench.add({"lint.sh": "true", ".husky/pre-commit": "sh lint.sh"})
    if husky:
        script(repo / ".husky/_/pre-commit", '. "$(dirname "$0")/h"')
        write(repo, {".husky/_/h": "sh -e .husky/pre-commit", ".husky/_/.gitignore": "*"})
        git(repo, "config", "core.hooksPath", ".husky/_")
    else:
        script(repo / ".git/hooks/pre-commit", "sh lint.sh")
    bench.trust_all(project)
    write(repo, {"lint.sh": "touch ran"})
    [main] = bench.worktrees.refresh()
    with pytest.raises(Problem, match=r"lint\.sh"):
        bench.worktrees.review.commit(main.id, "All", True, bench.env)
    assert asked(bench, project) == {"lint.sh": "touch ran"} and not (repo / "ran").exists()
    bench.trust_all(project)
    bench.worktrees.review.commit(main.id, "All", True, bench.env)
    assert (repo / "ran").exists()


@pytest.mark.parametrize(
    "command",
    [
        "git diff --name-only -- '*.py' '*.sh'",
        'case "$1" in *.py|*.sh) true ;; esac',
        "git ls-files '*.sh' | while read f; do shellcheck \"$f\"; done",
    ],
)
def test_a_pattern_that_only_picks_files_names_no_script(bench, command):
    files = {"deploy.sh": "echo one", "tools/report.py": "#!/usr/bin/env python3\n"}
    project, _ = bench.add(with_hook(command, files))
    assert list(asked(bench, project)) == [".ccmanager.json"]
