"""A merged result that is checked ahead counts for just those files, and holds nothing up."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from autosteer.system.errors import Problem
from tests.support.merging import merge
from tests.support.repos import commit, git, write
from tests.support.waiting import until


class Behind:
    """A task that has passed its own check, and whose parent has moved on."""

    def __init__(self, bench, theirs="theirs", then="! { test -e own && test -e clash; }"):
        self.bench, self.log = bench, bench.folder / "log"
        self.project, self.repo = bench.add({"base": "1"})
        self.log.touch()
        bench.settings.set("project.checkCommand", f"echo >> {self.log}; {then}")
        self.id, self.path = bench.new(self.project, "task")
        write(self.path, {"own": "1"})
        assert bench.worktrees.checks.run(self.id, bench.env).passed
        commit(self.repo, {theirs: "2"})

    def check_ahead(self):
        entry = self.bench.worktrees.context.catalog.current(self.id)
        self.bench.worktrees.foresight.check(entry, self.bench.env)
        return self.shown()

    def shown(self):
        merged = self.bench.read(self.id).merged_check
        return merged and merged.result.passed

    def merge(self, method="merge"):
        commit(self.path, {})
        return merge(self.bench, self.id, method).commits

    def runs(self):
        return len(self.log.read_text())


def held_until(file):
    """Only the merged result waits."""
    return f"test ! -e theirs || until test -e {file}; do sleep 0.02; done"


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
@pytest.mark.in_ci("squash")
def test_the_merge_of_uncommitted_work_that_has_passed_ahead_runs_no_check(bench, method):
    task = Behind(bench)
    branches = git(task.repo, "for-each-ref")
    assert task.check_ahead() is True and task.check_ahead() is True and task.runs() == 2
    assert git(task.repo, "for-each-ref") == branches and git(task.path, "status", "-s") == "?? own"
    assert task.merge(method) == 1 and task.runs() == 2


@pytest.mark.parametrize("change", ["parent", "file", "set-up"])
def test_a_pass_counts_for_nothing_else(bench, change):
    task = Behind(bench)
    assert task.check_ahead() is True
    if change == "parent":
        commit(task.repo, {"later": "1"})
    elif change == "file":
        write(task.path, {"own": "2"})
    else:
        bench.settings.set("project.setupCommand", "true")
    assert task.shown() is None and task.check_ahead() is (True if change == "parent" else None)
    assert task.merge() == 1 and task.runs() == 3


def test_a_failure_is_not_the_tasks_own_and_is_tried_again_by_the_merge(bench):
    task = Behind(bench, "clash")
    assert task.check_ahead() is False
    worktree = bench.read(task.id)
    assert worktree.check.passed and not (worktree.check.stale or worktree.blocker)
    with pytest.raises(Problem, match="The check of the merged result exited"):
        task.merge()
    assert task.runs() == 3


def test_nothing_runs_for_a_conflict(bench):
    task = Behind(bench, "own")
    assert task.check_ahead() is None and task.runs() == 1


def test_a_sandboxed_tasks_merged_result_is_checked_in_the_sandbox(bench):
    leak = bench.folder / "leak"
    task = Behind(bench, then=f"test ! -e theirs || touch {leak}; true")
    context = bench.worktrees.context
    context.confinement.confine(context.catalog.entry(task.id).record)
    assert task.check_ahead() is None  # Its own pass was outside.
    bench.worktrees.checks.run(task.id, bench.env)
    assert task.check_ahead() is True and not leak.exists()


def test_it_gives_way_to_another_check_but_the_merge_waits_for_its_result(bench):
    go = bench.folder / "go"
    task = Behind(bench, then=held_until(go))
    with ThreadPoolExecutor() as pool:
        try:
            first = pool.submit(task.check_ahead)
            until(lambda: task.runs() == 2)
            assert bench.worktrees.checks.run(task.id, bench.env, again=True).passed
            assert first.exception().code == "cancelled" and task.shown() is None

            pool.submit(task.check_ahead)
            until(lambda: task.runs() == 4)
            merged = pool.submit(task.merge)
            until(lambda: "Checking the merged result" in [j.detail for j in bench.jobs.running()])
        finally:
            go.touch()
    assert merged.result() == 1 and task.runs() == 4


def test_a_run_whose_command_changed_halfway_counts_for_neither(bench):
    go, began = bench.folder / "go", bench.folder / "began"
    task = Behind(bench, "clash")
    bench.settings.set(
        "project.setupCommand",
        f"! ls | grep ^cla || {{ touch {began}; until test -e {go}; do sleep 0.02; done; }}",
    )
    strict = bench.projects.settings(task.project).project.check_command
    bench.worktrees.checks.run(task.id, bench.env)
    with ThreadPoolExecutor() as pool:
        try:
            pool.submit(task.check_ahead)
            until(began.exists)
            bench.settings.set("project.checkCommand", "true")
        finally:
            go.touch()
    bench.settings.set("project.checkCommand", strict)
    with pytest.raises(Problem, match="The check of the merged result exited"):
        task.merge()
