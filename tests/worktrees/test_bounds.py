"""What is stored follows the work, not whatever else is in the worktree."""

import random

import pytest

from autosteer.system.trees import tree_size
from tests.support.repos import write
from tests.support.trees import contents
from tests.support.waiting import until


@pytest.mark.parametrize("is_shared", [False, True])
def test_predicting_conflicts_does_not_keep_each_version_of_a_log(bench, monkeypatch, is_shared):
    monkeypatch.setattr("autosteer.worktrees.merging.conflicts.MAX_OBJECT_BYTES", 500_000)
    project, _ = bench.add({"a": "1\n"})
    (one, first), (_, second) = bench.new(project, "one"), bench.new(project, "two")
    write(first, {"a": "one\n"})
    write(second, {"a": "two\n", "run.log" if is_shared else "other": "1"})
    pick, sizes = random.Random(0), []
    for _ in range(8):
        write(first, {"run.log": pick.randbytes(300_000)})
        bench.worktrees.refresh()
        bench.worktrees.context.catalog.touch(bench.worktrees.context.catalog.entry(one))
        bench.worktrees.conflicts._sweep(project, afresh=False)
        sizes.append(tree_size(bench.home.run))
    assert max(sizes) < (1_200_000 if is_shared else 300_000)
    assert bench.read(one).conflicts[0].files == ["a", *["run.log"] * is_shared]


def test_the_worktree_that_filled_the_checkpoints_is_the_one_to_lose_them(bench, monkeypatch):
    monkeypatch.setattr("autosteer.worktrees.checkpoints.pruning.MAX_STORE_BYTES", 300_000)
    monkeypatch.setattr("autosteer.git.snapshots.GRACE", "now")
    project, _ = bench.add()
    (modest, path), (greedy, data) = bench.new(project, "modest"), bench.new(project, "greedy")
    checkpoints, pick = bench.worktrees.checkpoints, random.Random(0)
    for number in range(6):
        with bench.turn(modest):
            write(path, {"a": str(number)})
    for _ in range(2):
        with bench.turn(greedy):
            write(data, {"set": pick.randbytes(400_000)})
    checkpoints.prune(project)
    assert [len(checkpoints.steps.of_worktree(each)) for each in (modest, greedy)] == [6, 1]
    bench.worktrees.trash.put(greedy, [], None)
    checkpoints.prune(project)
    assert [len(checkpoints.steps.of_worktree(each)) for each in (modest, greedy)] == [6, 0]
    assert checkpoints.store(project).size() < 300_000


def test_long_lists_of_ignored_files_and_permissions_are_stored_once(bench, monkeypatch):
    project, _ = bench.add({".gitignore": "*.obj\n", "src/a": "1"})
    worktree, path = bench.new(project, "x")
    write(path, {f"src/file{number}.obj": "" for number in range(5000)})
    write(path, {f"shared{number}": "1" for number in range(500)})
    for file in path.glob("shared*"):
        file.chmod(0o660)

    def stored():
        steps = "SELECT total(length(before) + length(after)) FROM steps"
        return bench.database.read(f"SELECT ({steps}) + total(length(part)) FROM snapshot_parts")[
            0
        ][0]

    for number in range(3):
        size, before = stored(), contents(path)
        with bench.turn(worktree) as step:
            write(path, {f"src/new{number}.obj": ""})
            (path / f"shared{number}").unlink()
    assert stored() - size < 6000
    bench.worktrees.checkpoints.prune(project)
    bench.worktrees.checkpoints.revert(step, "step")
    assert before.items() <= contents(path).items()
    monkeypatch.setattr("autosteer.worktrees.checkpoints.steps.KEPT_DAYS", -1)
    bench.worktrees.checkpoints.prune(project)
    assert stored() == 0


def test_counts_among_many_untracked_files_follow_each_kind_of_edit(bench):
    project, _ = bench.add({"tracked": "1\n", ".gitignore": "*.log\n"})
    worktree, path = bench.new(project, "x")
    write(path, {f"data/{number}": "1\n" for number in range(600)})
    edits = [
        (lambda: write(path, {"data/0": "1\n2\n"}), 601, 600),
        (lambda: write(path, {"new": "1\n", "run.log": "1\n"}), 602, 601),
        (lambda: (path / "data/1").unlink(), 601, 600),
        (lambda: (path / "data/2").rename(path / "moved.log"), 600, 599),
        (lambda: write(path, {"tracked": "1\n2\n"}), 601, 600),
        (lambda: write(path, {"folder/a": "1\n"}), 602, 601),
        (lambda: write(path, {".gitignore": "*.log\ndata\n"}), 4, 4),
    ]
    with bench.worktrees.watched():
        for edit, *counts in [(lambda: None, 600, 600), *edits]:
            edit()
            until(lambda c=counts: [(now := bench.worktrees.get(worktree)).added, now.files] == c)
