"""What we run from the files of a confined worktree is confined too."""

import socket
import sys
from functools import partial

import pytest

from autosteer.git.runner import GitError
from autosteer.system.errors import Problem
from autosteer.system.sandbox import require_sandbox
from autosteer.worktrees.catalog.parents import change_parent
from autosteer.worktrees.merging.batches import Member
from autosteer.worktrees.merging.steps import Plan
from autosteer.worktrees.scripts import run_script
from tests.support.merging import changed_paths, files_of, merge
from tests.support.repos import commit, git, make_repo, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Sandboxed mode needs Linux")


class Task:
    """A confined worktree. Its `probe` says that it ran, and tries to write and read outside."""

    def __init__(self, bench):
        self.bench = bench
        self.project, self.repo = bench.add({"README.md": "x\n", ".gitignore": "*.ran\n"})
        self.id, self.path = bench.new(self.project, "work")
        self.confinement = bench.worktrees.context.confinement
        self.confinement.confine(bench.worktrees.context.records.find(self.id))
        self.outside, token = bench.folder / "outside", bench.home.run / "server.json"
        token.write_text("token")
        self.probe = (
            f"{{ touch {self.outside}; touch {self.repo}/.git/outside;"
            f" cat '{token}' && exit 9; true; }} >/dev/null 2>&1"
        )

    def hook(self, name, then=""):
        file = self.repo / ".git/hooks" / name
        file.write_text(f"#!/bin/sh\n{self.probe}\ntouch {name}.ran\n{then}\n")
        file.chmod(0o755)

    def commit(self):
        self.bench.trust_all(self.project, self.path)
        self.bench.worktrees.review.commit(self.id, "Work", True, self.bench.env)

    def set(self, **values):
        for key, value in values.items():
            self.bench.settings.set(f"project.{key}", value, self.repo)

    @property
    def has_leaked(self):
        return self.outside.exists() or (self.repo / ".git/outside").exists()


@pytest.fixture
def task(bench):
    return Task(bench)


def test_hooks_run_confined_in_its_commit_its_merge_and_a_task_on_top(bench, task):
    task.hook("pre-commit", "git diff --cached --name-only | grep -q new.txt")
    task.hook("commit-msg", 'echo "Seen-by: hook" >> "$1"')
    task.hook("post-checkout")
    write(task.path, {"new.txt": "x"})
    task.commit()
    child, on_top = bench.new(task.project, "on-top", "work")
    merge(bench, task.id)

    assert (task.path / "pre-commit.ran").exists()
    assert (on_top / "post-checkout.ran").exists()
    assert task.confinement.holds(child)
    assert git(task.repo, "log", "-1", "--format=%B").count("Seen-by: hook") == 2
    assert "new.txt" in files_of(task.repo)
    assert not task.has_leaked


def test_a_hook_may_stash_and_stage_but_changes_only_the_commit(bench, task):
    git(task.repo, "config", "filter.up.clean", "tr a-z A-Z")
    steps = [
        "set -e; unset GIT_DIR GIT_WORK_TREE",  # as lint-staged does
        'git stash store "$(git stash create)"',
        "echo formatted > new.up; git add new.up; git stash drop",
        "git branch -f main $(git commit-tree -m x HEAD^{tree}); git config a.b c",
    ]
    task.hook("pre-commit", "\n".join(steps))
    write(task.path, {".gitattributes": "*.up filter=up\n", "new.up": "x"})
    main = git(task.repo, "rev-parse", "main")
    task.commit()

    assert git(task.repo, "show", "work:new.up") == "FORMATTED"
    assert git(task.path, "status", "--porcelain") == ""
    assert git(task.repo, "rev-parse", "main") == main
    assert "a.b" not in git(task.repo, "config", "--list")
    assert not task.has_leaked
    assert not list(bench.home.sandboxes.glob("*/git-*"))


def test_what_a_failed_hook_has_stashed_is_kept(bench, task):
    task.hook("pre-commit", "git stash -q; exit 1")
    write(task.path, {"README.md": "work\n"})
    with pytest.raises(GitError, match="has left a stash") as raised:
        task.commit()

    [kept] = bench.home.sandboxes.glob("*/git-*")
    assert str(kept) in raised.value.message
    git(task.path, "fetch", "-q", kept, "refs/stash")
    assert git(task.path, "show", "FETCH_HEAD:README.md") == "work"


def test_filters_and_merge_drivers_run_confined(bench, task):
    git(task.repo, "config", "filter.up.clean", f"{task.probe}; printf '%%s:' %f; tr a-z A-Z")
    git(task.repo, "config", "merge.both.driver", f"{task.probe}; cat '%B' >> %A")
    write(task.path, {".gitattributes": "*.up filter=up\n*.md merge=both\n", "it's a.up": "x"})
    write(task.path, {"README.md": "task\n"})
    task.commit()
    assert git(task.repo, "show", "work:it's a.up") == "it's a.up:X"

    commit(task.repo, {"README.md": "main\n"})
    bench.worktrees.resolver.begin(task.id, bench.env)
    assert (task.path / "README.md").read_text() == "task\nmain\n"
    assert not task.has_leaked


def test_the_config_of_a_nested_repository_is_obeyed_only_in_the_sandbox(bench, task):
    nested = make_repo(task.path / "nested", {"a": "1", ".gitattributes": "a filter=own\n"})
    commit(task.path)
    git(nested, "config", "filter.own.clean", f"{task.probe}; touch filter.ran; cat")
    write(nested, {"a": "2"})

    reader = bench.worktrees.context.catalog.reader(bench.worktrees.context.catalog.entry(task.id))
    for looking in (reader, reader.at(nested)):
        looking.run("status")
        (nested / "filter.ran").unlink()
    assert not task.has_leaked


def test_a_git_file_that_leads_elsewhere_is_not_followed(bench, task):
    own = make_repo(task.path / "own")
    reader = bench.worktrees.context.catalog.reader(bench.worktrees.context.catalog.entry(task.id))
    write(task.path, {".git": f"gitdir: {own}/.git\n"})
    with pytest.raises(GitError, match="no longer leads to its repository"):
        reader.run("status")


def test_set_up_has_the_network_and_the_check_only_by_the_user_s_consent(bench, task):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connects = f"bash -c 'echo > /dev/tcp/127.0.0.1/{server.getsockname()[1]}'"
        command = f'{task.probe}; mkdir -p "$npm_config_cache" && {connects}'
        task.set(setupCommand=command, checkCommand=command)
        write(task.repo, {".ccmanager.json": '{"project": {"sandboxNetwork": true}}'})
        bench.trust_all(task.project)
        assert bench.worktrees.checks.run(task.id, bench.env).failure.startswith("The check")

        task.set(sandboxNetwork=True)
        assert bench.worktrees.checks.run(task.id, bench.env).passed
        commit(task.path, {"new.txt": "x"})
        merge(bench, task.id)
    assert not task.has_leaked


def test_it_lasts_through_the_trash_and_a_restart_and_goes_with_its_commits(bench, task):
    commit(task.path, {"new.txt": "x"})
    from_commit, _ = bench.new(task.project, "copy", git(task.path, "rev-parse", "HEAD"))
    from_main, _ = bench.new(task.project, "other")
    bench.worktrees.trash.put(task.id, [], None)
    bench.restart()
    bench.worktrees.trash.restore(task.id, bench.env)
    task.hook("pre-commit")
    write(task.path, {"more.txt": "x"})
    task.commit()

    confined = [bench.read(id).confined for id in (task.id, from_commit, from_main)]
    assert confined == [True, True, False]
    assert (task.path / "pre-commit.ran").exists()
    assert not task.has_leaked


def test_it_goes_with_its_commits_while_it_and_a_free_one_are_on_no_branch(bench, task):
    commit(task.path, {"new.txt": "x"})
    for path in (task.path, bench.new(task.project, "other")[1]):
        git(path, "switch", "-q", "--detach")
    bench.worktrees.refresh()
    assert task.confinement.holds(bench.new(task.project, "on-top", "work")[0])


def test_the_removal_hook_runs_freely_only_while_all_its_files_are_merged(bench, task):
    context, hook = bench.worktrees.context, "worktreeHooks.pre_removal"
    bench.settings.set(hook, {"command": f"touch {task.outside}; true", "enabled": True})
    commit(task.path, {"new.txt": "x"})
    merge(bench, task.id)
    assert bench.read(task.id).merged
    run = partial(run_script, context, hook, context.records.find(task.id), task.path, bench.env)

    write(task.path, {"later.txt": "x"})
    context.jobs.run("removal", "Remove", run, task.project)
    assert not task.has_leaked
    (task.path / "later.txt").unlink()
    context.jobs.run("removal", "Remove", run, task.project)
    assert task.outside.exists()


def test_placeholders_are_in_no_diff_checkpoint_or_commit(bench, task):
    with bench.turn(task.id) as step:
        write(task.path, {".bashrc": "", ".claude/settings.json": "", ".gitkeep": ""})
        for name in (".bashrc", ".claude/settings.json"):
            (task.path / name).chmod(0o444)

    assert changed_paths(bench, task.id) == [".gitkeep"]
    assert [each.path for each in bench.changes(task.id, step_id=step)] == [".gitkeep"]
    task.commit()
    assert files_of(task.repo, "work") == [".gitignore", ".gitkeep", "README.md"]


def test_a_missing_program_is_named():
    with pytest.raises(Problem, match="needs `not-installed`") as raised:
        require_sandbox({}, "not-installed")
    assert "apt install not-installed" in raised.value.hint


def test_another_s_merge_into_its_branch_is_confined(bench, task):
    other, path = bench.new(task.project, "other")
    commit(path, {"other.txt": "x"})
    commit(task.path, {"check.sh": task.probe})
    task.set(checkCommand="sh check.sh")
    task.hook("commit-msg", 'echo "Seen-by: hook" >> "$1"')
    bench.trust_all(task.project, path)
    bench.worktrees.merger.merge(other, "merge", bench.env, into="work")

    assert "Seen-by: hook" in git(task.repo, "log", "-1", "--format=%B", "work")
    assert not task.has_leaked


def test_a_free_task_does_not_take_in_its_unmerged_work(bench, task):
    other, path = bench.new(task.project, "other")
    merger, context = bench.worktrees.merger, bench.worktrees.context
    commit(path, {"other.txt": "x"})
    change_parent(context, other, "work")
    commit(task.repo, {"main.txt": "x"})
    git(task.path, "merge", "main")
    assert merger.update(other, False, bench.env).commits == 1  # That one is main's.

    commit(task.path, {"check.sh": task.probe})
    for take_in in (
        partial(merger.update, other, False),
        partial(merger.update, other, True),
        partial(merger.merge, other, "rebase"),
        partial(bench.worktrees.resolver.begin, other),
    ):
        with pytest.raises(Problem, match="work has commits from a sandbox"):
            take_in(bench.env)
        assert not (path / "check.sh").exists()

    task.confinement.confine(context.records.find(other))
    merger.update(other, False, bench.env)
    assert (path / "check.sh").exists()


def test_nor_from_the_copy_of_its_branch_on_a_remote(bench, task):
    other, path = bench.new(task.project, "other")
    git(bench.folder, "clone", "-q", "--bare", task.repo, bench.folder / "origin")
    git(task.repo, "remote", "add", "origin", bench.folder / "origin")
    commit(task.path, {"check.sh": task.probe})
    git(task.repo, "push", "-q", "--no-verify", "origin", "work")
    change_parent(bench.worktrees.context, other, "origin/work")
    with pytest.raises(Problem, match="origin/work has commits from a sandbox"):
        bench.worktrees.merger.update(other, False, bench.env)
    assert not (path / "check.sh").exists()

    commit(path, {"other.txt": "x"})
    task.set(checkCommand="test ! -e check.sh || sh check.sh")
    bench.worktrees.checks.run(other, bench.env)
    bench.worktrees.foresight.check(bench.worktrees.context.catalog.current(other), bench.env)
    assert not task.has_leaked and bench.read(other).merged_check.result.passed


def test_nor_by_a_pull_of_another_branch_that_has_them(bench, task):
    other, path = bench.new(task.project, "other")
    git(bench.folder, "clone", "-q", "--bare", task.repo, origin := bench.folder / "origin")
    git(task.repo, "remote", "add", "origin", origin)
    git(task.repo, "fetch", "-q", "origin")
    git(task.repo, "branch", "-q", "--set-upstream-to=origin/main")
    commit(task.path, {"check.sh": task.probe})
    git(task.repo, "push", "-q", "--no-verify", "origin", "work:other")
    commit(task.path, {"later.txt": "x"})
    pull = partial(bench.worktrees.merger.pull, rebase=None, env=bench.env)
    with pytest.raises(Problem, match="origin/other has commits from a sandbox") as refused:
        pull(other)
    assert "Once work is merged" in refused.value.hint and not (path / "check.sh").exists()

    git(task.repo, "push", "-q", "--no-verify", "origin", "work:main")  # As a forge would merge it.
    assert pull(other).commits == 1
    [main] = [each for each in bench.worktrees.context.catalog.entries() if each.name == "main"]
    assert pull(main.record.id).commits == 2


def test_work_that_a_person_has_merged_into_any_branch_is_free(bench, task):
    git(task.repo, "branch", "develop")
    other, path = bench.new(task.project, "other")
    change_parent(bench.worktrees.context, other, "develop")
    commit(task.path, {"new.txt": "x"})
    bench.worktrees.merger.merge(task.id, "merge", bench.env, into="develop")
    bench.worktrees.merger.update(other, False, bench.env)
    assert (path / "new.txt").exists()


def test_a_new_task_is_free_once_the_work_is_in_a_parent_that_is_not_checked_out(bench, task):
    git(task.repo, "switch", "-qc", "mine")
    commit(task.path, {"new.txt": "x"})
    merge(bench, task.id)
    later, path = bench.new(task.project, "later", "main")
    assert (path / "new.txt").exists() and not task.confinement.holds(later)


@pytest.mark.parametrize("parent", ["main", "origin/release"])
def test_a_merge_on_the_remote_counts_where_no_branch_tracks_it(bench, task, parent):
    other, path = bench.new(task.project, "other")
    branch = parent.removeprefix("origin/")
    git(bench.folder, "clone", "-q", "--bare", task.repo, origin := bench.folder / "origin")
    git(task.repo, "remote", "add", "origin", origin)
    git(task.repo, "push", "-q", "origin", f"main:{branch}")
    change_parent(bench.worktrees.context, task.id, parent)
    change_parent(bench.worktrees.context, other, f"origin/{branch}")
    commit(task.path, {"new.txt": "x"})
    git(task.repo, "push", "-q", "origin", f"work:{branch}")  # As a forge would merge it.
    bench.worktrees.merger.update(other, False, bench.env)
    assert (path / "new.txt").exists()


def test_a_target_is_said_to_fail_only_where_it_was_checked(bench, task):
    other, path = bench.new(task.project, "other")
    commit(path, {"other.txt": "x"})
    commit(task.path, {"new.txt": "x"})
    task.confinement.confine(bench.worktrees.context.records.find(other))
    task.set(checkCommand=f"touch {task.repo}/check.ran")  # It passes anywhere else.
    members = [Member(id, "main") for id in (task.id, other)]
    outcomes = bench.worktrees.merger.merge_all(members, Plan("main", "merge", bench.env), None)

    assert "main fails the check by itself in the sandbox." in outcomes[other].message
    assert "project.sandboxNetwork" in outcomes[other].hint
