"""Neither an undo nor the trash deletes what exists nowhere else."""

import gzip
import os
import shutil
import time

import pytest

from tests.support.caseless import caseless_folder
from tests.support.repos import commit, git, make_repo, write
from tests.support.trees import contents
from tests.support.workbench import Workbench

LATER = time.time() + 15 * 86_400


def trash_and_expire(bench, worktree):
    bench.worktrees.trash.put(worktree, [], None)
    bench.worktrees.trash.expire(LATER)
    return bench.worktrees.trash.items()


def branches(repo):
    return git(repo, "branch", "--format=%(refname:short)").split()


@pytest.mark.parametrize("has_own_work", [False, True])
def test_only_the_branch_that_we_made_goes(bench, has_own_work):
    project, repo = bench.add()
    git(repo, "branch", "develop")
    worktree, path = bench.new(project, "feat/x")
    if has_own_work:
        commit(path, {"a": "1"})
    git(path, "checkout", "-q", "develop")
    bench.worktrees.trash.put(worktree, [], None)
    assert branches(repo) == ["develop", *["feat/x"] * has_own_work, "main"]
    bench.worktrees.trash.restore(worktree, bench.env)
    assert branches(repo) == ["develop", "feat/x", "main"]
    assert bench.read(worktree).branch == "develop"


def test_a_branch_is_ours_under_a_new_name_but_not_when_made_again(bench):
    project, repo = bench.add()
    (renamed, one), (remade, two) = bench.new(project, "one"), bench.new(project, "two")
    git(one, "branch", "-m", "better")
    git(two, "checkout", "-q", "--detach")
    git(two, "branch", "-D", "two")
    git(two, "checkout", "-qb", "two")
    for worktree in (renamed, remade):
        bench.worktrees.trash.put(worktree, [], None)
    assert branches(repo) == ["main", "two"]


def hide_behind_a_filter(path):
    git(path, "config", "filter.strip.clean", "sed /output/d")
    write(path, {"a": "1\noutput\n"})
    git(path, "add", "a")


def commit_a_repository(path):
    make_repo(path / "inner")
    commit(path)
    git(path, "update-ref", "refs/heads/main", "HEAD")


HIDINGS = {
    "no .git": lambda path: [write(path, {"a": "2"}), (path / ".git").unlink()],
    "another .git": lambda path: [(path / ".git").unlink(), make_repo(path, {"a": "2"})],
    "skip-worktree": lambda path: [
        git(path, "update-index", "--skip-worktree", "a"),
        write(path, {"a": "2"}),
    ],
    "assume-unchanged": lambda path: [
        git(path, "update-index", "--assume-unchanged", "a"),
        write(path, {"a": "2"}),
    ],
    "a filter": hide_behind_a_filter,
    "a committed repository": commit_a_repository,
}


@pytest.mark.parametrize("hiding", HIDINGS)
def test_what_git_cannot_vouch_for_is_unmerged_work(bench, hiding):
    project, _ = bench.add({"a": "1\n", "same": "1", ".gitattributes": "a filter=strip\n"})
    worktree, path = bench.new(project, "feat/x")
    HIDINGS[hiding](path)
    bench.trust_all(project)
    before = contents(path)
    assert bench.worktrees.trash.inspect(worktree)
    assert trash_and_expire(bench, worktree)[0].expired
    bench.worktrees.trash.restore(worktree, bench.env)
    assert contents(path) == before and bench.read(worktree).branch == "feat/x"
    assert not bench.read(worktree).missing


def test_expiry_deletes_only_ignored_files_that_can_be_had_again(bench):
    project, repo = bench.add({".gitignore": ".env*\n*.db\nnode_modules\ndist\ndata\n"})
    copies = {".env.test": "same", "data/seed": "same"}
    write(repo, {".env": "theirs", **copies})
    (worktree, path), (spent, other) = bench.new(project, "feat/x"), bench.new(project, "spent")
    for folder in (path, other):
        write(folder, {"node_modules/x": "1", "dist/app.js": "1", **copies})
    unique = {".env": "edited", "dev.db": "rows"}
    write(path, unique)
    assert bench.worktrees.trash.put(worktree, [], None).ignored == list(unique)

    [kept] = trash_and_expire(bench, spent)
    assert (kept.worktree_id, kept.at_risk) == (worktree, ["ignored files (.env, dev.db)"])
    bench.worktrees.trash.restore(worktree, bench.env)
    assert sorted(contents(path)) == [".env", ".gitignore", "dev.db"]
    assert {name: (path / name).read_text() for name in unique} == unique


def test_what_is_written_into_the_trash_afterwards_is_kept(bench):
    project, _ = bench.add()
    worktree, path = bench.new(project, "feat/x")
    folder = os.open(path, os.O_RDONLY)
    bench.worktrees.trash.put(worktree, [], None)
    os.close(os.open("late", os.O_CREAT, dir_fd=folder))
    os.close(folder)
    bench.worktrees.trash.expire(LATER)
    assert bench.worktrees.trash.items()[0].unmerged == ["1 uncommitted file (late)"]


def test_an_undo_keeps_what_was_made_of_a_file_that_it_cannot_bring_back(bench, monkeypatch):
    monkeypatch.setattr("autosteer.git.snapshots.MAX_FILE_BYTES", 1000)
    project, _ = bench.add({".gitignore": ".env\n", "a": "1"})
    worktree, path = bench.new(project, "feat/x")
    write(path, {".env": "KEY=1", "data.csv": "row\n" * 1000})
    with bench.turn(worktree) as step:
        (path / ".env").rename(path / ".env.backup")
        write(path, {"data.csv.gz": gzip.compress((path / "data.csv").read_bytes()), "a": "2"})
        (path / "data.csv").unlink()
    preview = bench.worktrees.checkpoints.preview(step, "step")
    assert (preview.lost, preview.kept) == (["data.csv"], ["data.csv.gz"])
    bench.worktrees.checkpoints.revert(step, "step")
    assert sorted(contents(path)) == [".env", ".gitignore", "a", "data.csv.gz"]
    assert [(path / name).read_text() for name in (".env", "a")] == ["KEY=1", "1"]


def test_an_undo_keeps_what_was_moved_out_of_an_ignored_folder(bench):
    project, _ = bench.add({".gitignore": "data\ndist\n"})
    worktree, path = bench.new(project, "feat/x")
    write(path, {"data/rows": "1", "data/more": "2", "dist/app.js": "3"})
    os.utime(path / "data/rows", (1, 1))
    with bench.turn(worktree) as step:
        (path / "data/rows").rename(path / "rows")
        shutil.rmtree(path / "dist")
        write(path, {"new": "4"})
    bench.worktrees.checkpoints.revert(step, "step")
    assert sorted(contents(path)) == [".gitignore", "data/more", "rows"]


@pytest.fixture
def caseless(tmp_path):
    """The repository and its worktrees are on a disk that ignores case."""
    with caseless_folder(tmp_path) as folder:
        bench = Workbench(tmp_path)
        place = {"autoDirectory": True, "autoDirectoryPattern": f"{folder}/{{branch}}"}
        bench.settings.set("worktree", place)
        project, repo = bench.add({"button.tsx": "old", "ui/a": "1"}, name=f"{folder.name}/shop")
        assert git(repo, "config", "core.ignoreCase") == "true"
        yield bench, repo, *bench.new(project, "task")
        bench.close()


@pytest.mark.parametrize("reach", ["step", "since"])
def test_a_rename_of_case_alone_is_undone_and_redone(caseless, reach):
    bench, _, worktree, path = caseless
    before = contents(path)
    with bench.turn(worktree) as step:
        for old, new in (("button.tsx", "Button.tsx"), ("ui", "x"), ("x", "UI")):
            git(path, "mv", old, new)
        write(path, {"Button.tsx": "new"})
    after = contents(path)
    undone = bench.worktrees.checkpoints.revert(step, reach)
    assert contents(path) == before and not git(path, "status", "--porcelain")
    bench.worktrees.checkpoints.revert(undone.id, "step")
    assert contents(path) == after


def test_a_rename_of_case_alone_is_merged_and_unmerged(caseless):
    bench, repo, worktree, path = caseless
    before = contents(repo)
    git(path, "mv", "button.tsx", "Button.tsx")
    commit(path)
    bench.worktrees.merger.merge(worktree, "squash", bench.env)
    assert contents(repo) == contents(path)
    bench.worktrees.merger.undo(worktree, bench.env)
    assert contents(repo) == before


def test_the_trash_says_what_is_unmerged_now(bench):
    project, repo = bench.add()
    a, a_path = bench.new(project, "a")
    commit(a_path, {"a": "1\n"})
    bench.worktrees.merger.merge(a, "squash", bench.env)
    bench.worktrees.trash.put(a, [], None)
    git(repo, "reset", "-q", "--hard", "HEAD~")
    assert bench.worktrees.trash.measured()[0].unmerged


def test_uncommitted_work_that_only_a_checkpoint_has_is_at_stake(bench):
    project, _ = bench.add()
    task, path = bench.new(project, "x")
    with bench.turn(task):
        write(path, {"only-copy": "1\n"})
    shutil.rmtree(path)
    assert bench.worktrees.trash.inspect(task)


def test_expiry_keeps_a_commit_that_the_agent_left_on_no_branch(bench):
    project, _ = bench.add()
    task, path = bench.new(project, "x")
    git(path, "switch", "-q", "--detach")
    commit(path, {"only-copy": "1\n"})
    git(path, "switch", "-q", "x")
    bench.worktrees.trash.put(task, [], None)
    bench.worktrees.trash.expire(LATER)
    assert bench.worktrees.trash.items()


def test_expiry_keeps_a_clone_with_commits_in_an_ignored_vendor_folder(bench):
    project, _ = bench.add({".gitignore": "vendor/\n"})
    task, path = bench.new(project, "x")
    git(path, "init", "-q", "vendor/lib")
    commit(path / "vendor/lib", {"patch": "1\n"})
    bench.worktrees.trash.put(task, [], None)
    bench.worktrees.trash.expire(LATER)
    assert bench.worktrees.trash.items()


def test_an_environment_or_cache_that_ignores_itself_can_be_had_again(bench):
    project, _ = bench.add({".gitignore": "*.db\n"})
    worktree, path = bench.new(project, "feat/x")
    write(path, {".venv/.gitignore": "*", ".venv/lib/a.py": "1", "build/only.db": "rows"})
    write(path, {".ruff_cache/.gitignore": "# By ruff.\n*\n", ".ruff_cache/0.15/a": "1"})
    write(path, {"notes/.gitignore": "*\n", "notes/plan": "mine"})
    ignored = bench.worktrees.trash.put(worktree, [], None).ignored
    assert ignored == ["build/only.db", "notes/.gitignore", "notes/plan"]
