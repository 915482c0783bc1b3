import random
import shutil
import time

import pytest

from autosteer.git import seeding
from autosteer.git.runner import Git
from autosteer.git.snapshots import Store
from autosteer.system.errors import Problem
from autosteer.worktrees.checkpoints.steps import Step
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


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.in_ci(0, 1, 2, 3)
def test_restoring_and_undoing_that_are_byte_exact(bench, seed):
    pick, (init, settings) = random.Random(seed), CONVERSIONS[seed % 4]
    project, repo = bench.add(init=init)
    configure(repo, settings)
    bench.trust_all(project)
    worktree, path = bench.new(project, "feat/x")
    scramble(path, pick, 15)
    commit(path)
    scramble(path, pick)
    git(path, "add", "-A")
    states, turns = [], []
    for _ in range(3):
        scramble(path, pick, 3)
        states.append(contents(path))
        with bench.turn(worktree) as step:
            scramble(path, pick)
        turns.append(step)
    last, users, revert = contents(path), git_state(path), bench.worktrees.checkpoints.revert
    objects = git(repo, "count-objects"), git(repo, "for-each-ref")
    bench.worktrees.checkpoints.prune(project)

    for step, reach, state in [
        (turns[-1], "step", states[-1]),
        *zip(turns, ["since"] * 3, states, strict=True),
    ]:
        restore = revert(step, reach)
        assert contents(path) == state
        revert(restore.id, "step")
        assert contents(path) == last
    assert git_state(path) == users
    assert (git(repo, "count-objects"), git(repo, "for-each-ref")) == objects


@pytest.mark.parametrize("seed", range(len(CONVERSIONS)))
def test_a_first_checkpoint_from_the_repositorys_objects_is_exact_and_needs_them_no_more(
    bench, monkeypatch, seed
):
    monkeypatch.setattr("autosteer.git.snapshots.PACK_FROM_FILES", 2)
    pick, (init, settings) = random.Random(seed), CONVERSIONS[seed]
    project, repo = bench.add({"plain/a": "a\n", "plain/b": "b\n"}, init=init)
    configure(repo, settings)
    bench.trust_all(project)
    scramble(repo, pick, 20)
    commit(repo)
    worktree, path = bench.new(project, "feat/x")
    scramble(path, pick, 3)
    write(path, {"plain/b": "c\n"})  # Only its hash tells it from the repository's.
    before, checkpoints = contents(path), bench.worktrees.checkpoints
    saved = checkpoints.save_start(worktree).files
    checkpoints.prune(project)

    shutil.rmtree(repo)
    store, copy = checkpoints.store(project), bench.folder / "copy"
    copy.mkdir()
    store.write_files(copy, store.blobs(saved.tree), saved.permissions)
    assert contents(copy) == before


def test_seeding_leaves_only_what_the_repository_lacks_and_may_be_cut_off(bench):
    _, repo = bench.add({"same": "1", "in/same": "2", "edited": "3"})
    write(repo, {"edited": "4", "new": "5"})
    store, source = Store(bench.folder / "store", bench.env), Git(repo, bench.env)
    index = str(store.folder / "indexes/one")
    own = store.git.at(repo).with_variables(
        GIT_DIR=str(store.folder), GIT_WORK_TREE=str(repo), GIT_INDEX_FILE=index
    )
    names = ["edited", "in/same", "new", "same"]
    files = {name: (repo / name).lstat() for name in names}
    seeds = seeding.find_seeds(own, source)
    assert seeding.seed(own, store.folder, seeds, files) == ["edited", "new"]
    shutil.rmtree(store.folder / "objects/pack")
    saved = store.blobs(store.snapshot(source, "one", []).tree)
    assert [store.git.text("cat-file", "blob", saved[name].id) for name in names] == [*"4251"]


def test_a_restore_never_destroys_what_it_has_no_copy_of(bench, monkeypatch):
    monkeypatch.setattr("autosteer.git.snapshots.MAX_FILE_BYTES", 100)
    ignored = ".env\n*.log\nsecret\nforced\n"
    tracked = {".gitignore": ignored, ".worktreeinclude": ".env\n", "out": "a file"}
    project, _ = bench.add(tracked)
    worktree, path = bench.new(project, "feat/x")
    local = {".env": "1", "secret": "1", "forced": "1", "notes": "1", "logs/a.log": "1"}
    write(path, {**local, "shrinks": "x" * 200, "grows": "x"})
    with bench.turn(worktree) as step:
        (path / "out").unlink()
        write(path, {".gitignore": ".env\n*.log\nnotes\nforced\n", ".env": "2", "notes": "2"})
        write(path, {"out/run.log": "2", "logs/new": "2", "shrinks": "y", "grows": "y" * 200})
        git(path, "add", "-f", "forced")
    after = contents(path)

    preview = bench.worktrees.checkpoints.preview(step, "since")
    assert {(file.path, file.action) for file in preview.files} == {
        (".env", "restore"),
        (".gitignore", "restore"),
        ("logs/new", "delete"),
    }
    assert preview.left_alone == ["forced", "grows", "notes", "out", "secret", "shrinks"]
    assert preview.too_large == ["grows", "shrinks"]
    bench.worktrees.checkpoints.revert(step, "since")
    changed = {name for name, content in after.items() if contents(path).get(name) != content}
    assert changed == {".env", ".gitignore", "logs/new"}
    assert (path / ".env").read_text() == "1"


def test_submodules_and_sparse_checkouts_are_covered_but_other_worktrees_are_not(bench):
    project, repo = bench.add({"web/a": "1", "api/b": "1"})
    add_submodule(repo, make_repo(bench.folder / "library"))
    git(repo, "sparse-checkout", "set", "--cone", "--sparse-index", "web")
    git(repo, "worktree", "add", "-q", "web/other")
    main, before = bench.worktrees.refresh(project)[0].id, contents(repo)
    with bench.turn(main) as step:
        write(repo, {"lib/README.md": "2", "lib/new": "2", "web/a": "2", "web/other/theirs": "2"})
    assert [c.path for c in bench.changes(main, step_id=step)] == [
        "lib/README.md",
        "lib/new",
        "web/a",
    ]
    assert "-1" in bench.diff(main, "web/a", step_id=step).hunks[0].text
    bench.worktrees.checkpoints.revert(step, "step")
    assert contents(repo).items() - before.items() == {("web/other/theirs", ("0o100644", b"2"))}


def test_a_failure_halfway_leaves_the_files_as_they_were(bench):
    project, _ = bench.add({"a": "1"})
    worktree, path = bench.new(project, "feat/x")
    with bench.turn(worktree) as step:
        write(path, {"a": "2", "b": "2"})
    checkpoints, before = bench.worktrees.checkpoints, contents(path)
    store = checkpoints.store(project)
    blob = store.blobs(checkpoints.steps.get(step).before.tree)["a"].id
    (store.folder / "objects" / blob[:2] / blob[2:]).unlink()
    with pytest.raises(Problem):
        checkpoints.revert(step, "step")
    assert contents(path) == before


def test_storage_is_bounded(bench, monkeypatch):
    monkeypatch.setattr("autosteer.worktrees.checkpoints.steps.KEPT_STEPS", 2)
    monkeypatch.setattr("autosteer.git.snapshots.GRACE", "now")
    project, _ = bench.add()
    worktree, path = bench.new(project, "feat/x")
    checkpoints, pick, turns = bench.worktrees.checkpoints, random.Random(0), []
    for _ in range(8):
        with bench.turn(worktree) as step:
            write(path, {"data": pick.randbytes(100_000)})
        turns.append(step)
    checkpoints.prune(project)
    assert checkpoints.store(project).size() < 400_000
    with pytest.raises(Problem, match="no longer kept"):
        checkpoints.revert(turns[0], "since")
    checkpoints.revert(turns[-2], "since")
    with bench.turn(worktree):
        write(path, {"more": "1"})


def test_a_spoilt_cache_is_rebuilt_and_too_much_data_is_named(bench, monkeypatch):
    project, _ = bench.add()
    worktree, path = bench.new(project, "feat/x")
    indexes = bench.worktrees.checkpoints.store(project).folder / "indexes"
    write(indexes, {worktree: "cut off", f"{worktree}.lock": ""})
    with bench.turn(worktree) as step:
        write(path, {"data": "x" * 200})
    assert [change.path for change in bench.changes(worktree, step_id=step)] == ["data"]
    monkeypatch.setattr("autosteer.git.snapshots.MAX_NEW_BYTES", 100)
    with bench.turn(worktree) as step:
        pass
    with pytest.raises(Problem, match=r"no checkpoint.*\.gitignore"):
        bench.worktrees.checkpoints.revert(step, "step")


@pytest.mark.parametrize("cut_off_by", ["a crash", "a failed checkpoint"])
def test_undoing_a_turn_that_was_cut_off_keeps_what_was_edited_afterwards(
    bench, monkeypatch, cut_off_by
):
    monkeypatch.setattr("autosteer.worktrees.checkpoints.open_turns.MARK_EVERY_SECONDS", 0.01)
    names = ["agent", "both", "user", "run", "old/agent", "mine/user"]
    project, _ = bench.add(dict.fromkeys(names, "1"))
    worktree, path = bench.new(project, "feat/x")
    before = contents(path)
    step = bench.worktrees.checkpoints.begin_turn(worktree, "session").id
    (path / "old/agent").unlink()
    write(path, {"agent": "2", "both": "2", "made": "2"})
    mark = bench.home.checkpoints / "open" / step
    until(lambda: mark.stat().st_mtime > (path / "made").stat().st_ctime)

    if cut_off_by == "a crash":
        bench.close()
    else:
        with monkeypatch.context() as patch, pytest.raises(Problem):
            patch.setattr("autosteer.git.snapshots.MAX_NEW_BYTES", 0)
            bench.worktrees.checkpoints.end_turn(step)
    (path / "mine/user").unlink()
    (path / "run").chmod(0o600)
    write(path, {"both": "mine", "user": "mine", "notes": "mine"})
    edited = contents(path)
    if cut_off_by == "a crash":
        bench.start()

    checkpoints, later = bench.worktrees.checkpoints, ["both", "mine/user", "notes", "run", "user"]
    assert checkpoints.preview(step, "step").changed_later == later
    checkpoints.revert(step, "step")
    assert contents(path) == {
        **{name: before[name] for name in before if name not in later},
        **{name: edited[name] for name in edited if name in later},
    }
    checkpoints.revert(step, "since")
    assert contents(path) == before
    assert not mark.exists()


@pytest.mark.parametrize(("seconds_ago", "left"), [(0, "before"), (60, "now")])
def test_a_discard_that_was_cut_off_is_undone_unless_the_file_changed_later(
    bench, seconds_ago, left
):
    project, _ = bench.add({"a": "before"})
    worktree, path = bench.new(project, "feat/x")
    checkpoints = bench.worktrees.checkpoints
    step = Step(worktree_id=worktree, kind="discard", created_at=time.time() - seconds_ago)
    checkpoints.steps.add(step, checkpoints.store(project).capture(path, ["a"]))
    write(path, {"a": "now"})
    bench.restart()
    bench.worktrees.checkpoints.revert(step.id, "step")
    assert (path / "a").read_text() == left
