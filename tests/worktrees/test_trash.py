import random
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from unittest.mock import Mock

import pytest

from autosteer.git import trash as git_trash
from autosteer.system.errors import Problem, disk_full
from tests.support.repos import commit, git, make_repo, write
from tests.support.trees import (
    CONVERSIONS,
    add_submodule,
    configure,
    contents,
    git_state,
    scramble,
)
from tests.support.waiting import until

LATER = time.time() + 15 * 86_400


def put(bench, worktree):
    return bench.worktrees.trash.put(worktree, [], None)


def restore(bench, worktree):
    bench.worktrees.trash.restore(worktree, bench.env)
    return bench.read(worktree)


def collect_garbage(repo):
    git(repo, "worktree", "prune")
    git(repo, "reflog", "expire", "--expire=now", "--all")
    git(repo, "gc", "-q", "--prune=now")


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.in_ci(2, 3, 4, 5)
def test_removing_and_restoring_is_byte_exact(bench, seed):
    pick, (init, settings) = random.Random(seed), CONVERSIONS[seed % 4]
    project, repo = bench.add({".gitignore": "*.log\n"}, init=init)
    configure(repo, settings | {"core.splitIndex": str(seed == 5)})
    bench.trust_all(project)
    worktree, path = bench.new(project, "feat/x")
    if seed == 4:
        git(path, "switch", "-q", "--detach")
    for save in (commit, commit, lambda folder: git(folder, "add", "-A"), lambda _: None):
        scramble(path, pick)
        save(path)
    write(path, {"deep/run.log": pick.randbytes(50)})
    git(repo, "config", "branch.feat/x.description", "Kept")
    before = contents(path), git_state(path), git(path, "reflog"), git(path, "reflog", "feat/x")

    assert "2 commits not in main" in put(bench, worktree).unmerged
    assert not path.exists() and len(bench.worktrees.refresh()) == 1
    assert seed == 4 or "feat/x" not in git(repo, "branch") + git(repo, "config", "--list")
    if seed != 4:
        collect_garbage(repo)
    bench.restart()
    assert restore(bench, worktree).path == str(path)
    after = contents(path), git_state(path), git(path, "reflog"), git(path, "reflog", "feat/x")
    assert after == before
    assert git(repo, "config", "branch.feat/x.description") == "Kept"
    git(repo, "fsck", "--no-dangling")
    assert "autosteer" not in git(repo, "for-each-ref")


def test_a_rebase_and_a_submodules_work_survive_and_make_way_for_a_namesake(bench):
    project, repo = bench.add({"a": "1\n"})
    add_submodule(repo, make_repo(bench.folder / "library"))
    worktree, path = bench.new(project, "feat/x")
    bench.jobs.wait(bench.worktrees.set_ups.start(worktree, bench.env).job_id)
    assert git(path / "lib", "remote", "get-url", "origin") == str(bench.folder / "library")
    assert bench.worktrees.trash.inspect(worktree) == []
    commit(path, {"a": "mine\n"})
    commit(repo, {"a": "theirs\n"})
    subprocess.run(["git", "rebase", "main"], cwd=path, env=bench.env, capture_output=True)
    unpushed, before = commit(path / "lib", {"new": "1"}), contents(path)

    unmerged = put(bench, worktree).unmerged
    assert {"an unfinished rebase", "work in the submodule lib"} < set(unmerged)
    collect_garbage(repo)
    git(repo, "worktree", "add", "-q", "-b", "feat/x", path)
    restored = restore(bench, worktree)
    back = Path(restored.path)
    assert (restored.branch, back.name) == ("feat/x-restored", "feat-x-2")
    assert contents(back) == before and git(back / "lib", "rev-parse", "HEAD") == unpushed
    git(back, "add", "-A")
    git(back, "-c", "core.editor=true", "rebase", "--continue")
    assert git(back, "branch", "--show-current") == "feat/x-restored"
    assert not git(path, "status", "--porcelain")


def test_expiry_keeps_commits_and_uncommitted_source(bench):
    project, repo = bench.add({".gitignore": "node_modules\n", "same": "1", "a": "1", "b": "1"})
    (worktree, path), (spent, _) = bench.new(project, "feat/x"), bench.new(project, "spent")
    commit(path, {"c": "1"})
    write(path, {"staged": "1"})
    git(path, "add", "staged")
    (path / "b").unlink()
    write(path, {"a": "2", "new": "2"})
    source, state = contents(path), git_state(path)
    write(path, {"node_modules/x": "x" * 3_000_000})
    for each in (worktree, spent):
        put(bench, each)
    trash = bench.worktrees.trash
    trash.expire(time.time())
    assert [item.size > 3_000_000 for item in trash.measured()] == [False, True]

    trash.expire(LATER)
    collect_garbage(repo)
    [kept] = trash.measured()
    assert kept.expired and kept.size < 500_000
    restore(bench, worktree)
    assert (contents(path), git_state(path)) == (source, state)


def test_expiry_keeps_merged_commits_that_their_parent_has_dropped_since(bench):
    project, repo = bench.add()
    (squashed, first), (dropped, second) = bench.new(project, "one"), bench.new(project, "two")
    for worktree, path, method in ((squashed, first, "squash"), (dropped, second, "merge")):
        commit(path, {path.name: "1"})
        bench.worktrees.merger.merge(worktree, method, bench.env)
        assert not put(bench, worktree).unmerged
    git(repo, "reset", "-q", "--hard", "HEAD~")
    bench.worktrees.trash.expire(LATER)
    assert [item.unmerged for item in bench.worktrees.trash.items()] == [["1 commit on no branch"]]
    restore(bench, dropped)
    assert (second / "two").exists()


def test_one_that_a_full_disk_leaves_halfway_comes_back_by_itself(bench, monkeypatch):
    project, _ = bench.add()
    worktree, path = bench.new(project, "feat/x")
    write(path, {"mine": "1"})
    with monkeypatch.context() as full, pytest.raises(Problem, match="disk is full"):
        full.setattr(git_trash, "relink", Mock(side_effect=disk_full()))
        put(bench, worktree)
    until(lambda: worktree in [each.id for each in bench.worktrees.refresh()])
    assert git(path, "status", "--short", "--branch") == "## feat/x\n?? mine"


def test_a_submodules_own_filter_does_not_run_when_its_work_is_looked_for(bench):
    project, repo = bench.add()
    worktree, path = bench.new(project, "feat/x")
    inner = make_repo(path / "inner", {".gitattributes": "a filter=x\n", "a": "1"})
    git(path, "submodule", "-q", "add", "./inner")
    git(inner, "tag", "pushed")
    git(inner, "config", "filter.x.clean", f"touch '{repo}/ran'; cat")
    write(inner, {"a": "2"})
    assert "work in the submodule inner" in bench.worktrees.trash.inspect(worktree)
    assert not (repo / "ran").exists()


def test_a_folder_deleted_by_hand_in_a_bare_repository(bench):
    git(bench.folder, "clone", "-q", "--bare", make_repo(bench.folder / "origin"), "shop.git")
    project = bench.projects.add(bench.folder / "shop.git", bench.env).id
    worktree, path = bench.new(project, "feat/x")
    commit(path, {"a": "1"})
    write(path, {"b": "1"})
    git(path, "add", "b")
    before = contents(path)
    shutil.rmtree(path)
    assert put(bench, worktree).unmerged == ["1 commit not in main", "1 staged file"]
    assert not restore(bench, worktree).missing and contents(path) == before


def test_what_is_not_ours_to_remove_stays(bench):
    project, repo = bench.add()
    git(repo, "branch", "develop")
    (theirs, _), (locked, path) = bench.new(project, "develop"), bench.new(project, "locked")
    git(repo, "worktree", "lock", path)
    for worktree, said in ((bench.worktrees.refresh()[0].id, "main checkout"), (locked, "locked")):
        with pytest.raises(Problem, match=said):
            put(bench, worktree)
    put(bench, theirs)
    git(repo, "rev-parse", "develop")
    assert restore(bench, theirs).branch == "develop"


@pytest.mark.parametrize("accident", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failure_or_crash_halfway_puts_it_back(bench, monkeypatch, accident):
    project, _ = bench.add()
    worktree, path = bench.new(project, "feat/x")
    write(path, {"a": "1"})
    before, link = (contents(path), git_state(path)), git_trash.relink

    def fail_once(*_):
        monkeypatch.setattr(git_trash, "relink", link)
        raise accident

    monkeypatch.setattr(git_trash, "relink", fail_once)
    with pytest.raises(type(accident)):
        put(bench, worktree)
    bench.restart()
    assert (contents(path), git_state(path)) == before
    assert bench.read(worktree).branch == "feat/x" and not bench.worktrees.trash.items()


@pytest.mark.skipif(not Path("/dev/shm").is_dir(), reason="needs a second file system")
@pytest.mark.on_disk
def test_a_worktree_on_another_disk_is_trashed_there(bench):
    project, _ = bench.add()
    with tempfile.TemporaryDirectory(dir="/dev/shm") as disk:
        place = {"autoDirectory": True, "autoDirectoryPattern": f"{disk}/{{branch}}"}
        bench.settings.set("worktree", place)
        worktree, path = bench.new(project, "feat/x")
        put(bench, worktree)
        assert list(Path(disk).glob(".autosteer-trash/*/README.md"))
        assert restore(bench, worktree).path == str(path)
