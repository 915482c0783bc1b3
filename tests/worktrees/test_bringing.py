"""Uncommitted work that a task is given from its base, and what its merge does to the original."""

import os
import random
from pathlib import Path

import pytest

from autosteer.git import runner
from autosteer.git.originals import KeptOriginals
from autosteer.system.errors import Problem
from autosteer.worktrees.creation.creator import Origin
from autosteer.worktrees.merging import moves
from tests.support.repos import commit, git, write
from tests.support.trees import CONVERSIONS, add_submodule, configure, contents, git_state, scramble
from tests.support.waiting import until

METHODS = ["merge", "squash", "rebase"]


class Crash(BaseException):
    pass


def bring(bench, project, branch="x", **origin):
    made = bench.worktrees.create(project, branch, Origin(bring_changes=True, **origin), bench.env)
    return made.id, Path(made.path)


def merge(bench, worktree, method="merge"):
    return bench.worktrees.merger.merge(worktree, method, bench.env)


def state(folder):
    return contents(folder), git_state(folder)


def status(folder):
    return git(folder, "--no-optional-locks", "status", "--porcelain").splitlines()


def kept(bench):
    return list(bench.home.originals.glob("*"))


@pytest.fixture
def loose(bench):
    """A project whose checkout has one of each kind of uncommitted change."""
    project, repo = bench.add(dict.fromkeys(("edited", "half", "gone", "old", "other"), "1\n"))
    write(repo, {"half": "staged\n", "announced": "1\n"})
    git(repo, "add", "half")
    git(repo, "add", "-N", "announced")
    git(repo, "mv", "old", "new")
    write(repo, {"docs/plan.md": "The plan\n", "edited": "2\n", "half": "unstaged\n"})
    (repo / "gone").unlink()
    return project, repo


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.in_ci(0, 1, 2, 3)
def test_any_work_is_brought_merged_and_given_back_exactly(bench, seed):
    pick, (init, settings) = random.Random(seed), CONVERSIONS[seed % 4]
    project, repo = bench.add(init=init)
    configure(repo, settings)
    bench.trust_all(project)
    scramble(repo, pick)
    commit(repo)
    scramble(repo, pick)
    git(repo, "add", "-A")
    scramble(repo, pick)
    before, index = state(repo), (repo / ".git/index").read_bytes()

    worktree, path = bring(bench, project)
    assert (state(repo), (repo / ".git/index").read_bytes()) == (before, index)
    assert status(path) == status(repo)
    scramble(path, pick)
    commit(path, {"done": "1"})
    merge(bench, worktree, METHODS[seed % 3])
    assert git(repo, "rev-parse", "HEAD^{tree}") == git(path, "rev-parse", "HEAD^{tree}")

    bench.worktrees.merger.undo(worktree, bench.env)
    assert git_state(repo) == before[1] and not kept(bench)
    brought = git(repo, "--no-optional-locks", "status", "-z", "-uall", "--no-renames").split("\0")
    for name in (entry[3:] for entry in brought):
        assert contents(repo).get(name) == before[0].get(name)


@pytest.mark.parametrize("further", ["nothing", "edit", "rename", "delete"])
def test_an_unchanged_original_gives_way_and_comes_back_with_undo(bench, loose, further):
    project, repo = loose
    worktree, path = bring(bench, project)
    assert contents(path) == contents(repo)
    write(repo, {"other": "mine\n"})
    before = state(repo)
    for name in ("edited", "half", "docs/plan.md"):
        if further == "edit":
            write(path, {name: "theirs\n"})
        elif further == "rename":
            (path / name).rename(path / f"{name}.2")
        elif further == "delete":
            (path / name).unlink()
    commit(path)
    bench.worktrees.refresh()
    assert not bench.worktrees.conflicts.collisions(project)

    warning = merge(bench, worktree).warning
    untouched = ["?? docs/plan.md"] * (further == "rename") + ["?? docs/"] * (further == "delete")
    assert status(repo) == [" M other", *untouched]
    if further == "nothing":
        assert not warning
    else:
        [copies] = bench.home.originals.glob("*/files")
        assert str(copies) in warning and (copies / "edited").read_text() == "2\n"
    bench.restart()
    git(repo, "gc", "-q", "--prune=now")
    bench.worktrees.merger.undo(worktree, bench.env)
    assert state(repo) == before and git(repo, "show", ":half") == "staged"
    assert merge(bench, worktree).commits == 1


@pytest.mark.parametrize("change", ["edit", "chmod", "stage another"])
def test_an_original_that_has_changed_is_in_the_way_and_all_stay_as_they_are(bench, loose, change):
    project, repo = loose
    worktree, path = bring(bench, project)
    commit(path, {"edited": "theirs\n"})
    if change == "chmod":
        (repo / "edited").chmod(0o755)
    else:
        write(repo, {"edited": "mine\n"})
        bench.worktrees.refresh()
        assert [each.files for each in bench.worktrees.conflicts.collisions(project)] == [
            ["edited"]
        ]
    if change == "stage another":
        git(repo, "add", "edited")
        write(repo, {"edited": "2\n"})
    before = state(repo)
    with pytest.raises(Problem, match=r"in the way: edited\."):
        merge(bench, worktree)
    assert state(repo) == before and not kept(bench)


def test_staging_or_committing_the_original_is_no_change(bench, loose):
    project, repo = loose
    worktree, path = bring(bench, project)
    commit(path, {"docs/plan.md": "Done\n"})
    git(repo, "add", "docs")
    git(repo, "commit", "-qm", "Mine", "edited")
    merge(bench, worktree)
    assert not status(repo) and (repo / "docs/plan.md").read_text() == "Done\n"


def test_a_file_that_was_only_taken_out_of_git_stays_on_the_disk(bench):
    project, repo = bench.add({".env": "KEY=1"})
    git(repo, "rm", "-q", "--cached", ".env")
    write(repo, {".gitignore": ".env\n"})
    before = state(repo)
    worktree, path = bring(bench, project)
    commit(path)
    assert not merge(bench, worktree).warning
    assert (repo / ".env").read_text() == "KEY=1" and git(repo, "ls-files") == ".gitignore"
    bench.worktrees.merger.undo(worktree, bench.env)
    assert state(repo) == before


def test_a_base_tasks_work_gives_way_there_and_then_in_the_main_checkout(bench, loose):
    project, repo = loose
    lower, lower_path = bring(bench, project)
    write(lower_path, {"more": "1"})
    upper, path = bring(bench, project, "y", base="x")
    commit(path, {"more": "2"})
    bench.worktrees.trash.put(upper, [], None)
    bench.worktrees.trash.restore(upper, bench.env)
    merge(bench, upper)
    merge(bench, lower)
    assert not status(lower_path) and not status(repo) and (repo / "more").read_text() == "2"


def test_an_update_does_not_replace_the_tasks_own_copy(bench, loose):
    project, repo = loose
    worktree, path = bring(bench, project)
    commit(repo, {"edited": "3\n"})
    before = state(path)
    with pytest.raises(Problem, match="in the way"):
        bench.worktrees.merger.update(worktree, False, bench.env)
    assert state(path) == before


@pytest.mark.parametrize(
    ("owner", "step", "undoing"),
    [
        (KeptOriginals, "clear", False),
        (moves, "move_branch", False),
        (moves, "move_branch", True),
        (KeptOriginals, "put_back", True),
    ],
)
def test_a_crash_loses_no_original(bench, loose, monkeypatch, owner, step, undoing):
    def crash(*_):
        raise Crash

    project, repo = loose
    worktree, path = bring(bench, project)
    commit(path, {"edited": "theirs\n"})
    before = state(repo)
    if undoing:
        merge(bench, worktree)
    with monkeypatch.context() as patch, pytest.raises(Crash):
        patch.setattr(owner, step, crash)
        bench.worktrees.merger.undo(worktree, bench.env) if undoing else merge(bench, worktree)
    bench.restart()
    if undoing and step == "move_branch":
        bench.worktrees.merger.undo(worktree, bench.env)
    until(lambda: not kept(bench))
    assert state(repo) == before


def test_undo_waits_for_a_checkout_to_put_the_originals_in(bench, loose):
    project, repo = loose
    worktree, path = bring(bench, project)
    commit(path)
    before = state(repo)
    merge(bench, worktree)
    git(repo, "switch", "-qc", "elsewhere")
    with pytest.raises(Problem, match="no checkout"):
        bench.worktrees.merger.undo(worktree, bench.env)
    git(repo, "switch", "-q", "main")
    bench.worktrees.merger.undo(worktree, bench.env)
    assert state(repo) == before


@pytest.mark.parametrize("merged", ["The plan", "Another"])
def test_only_copies_that_git_has_too_go_once_undo_is_over(bench, merged):
    project, repo = bench.add()
    write(repo, {"plan.md": "The plan"})
    worktree, path = bring(bench, project)
    for files in ({"plan.md": merged}, {"more": "1"}):
        commit(path, files)
        merge(bench, worktree)
    bench.restart()
    assert len(kept(bench)) == (merged == "Another")


def test_it_starts_where_the_changes_were_made_though_the_remote_is_ahead(bench, loose):
    project, repo = loose
    git(bench.folder, "clone", "-q", repo, "remote")
    commit(bench.folder / "remote", {"edited": "remote\n"})
    git(repo, "remote", "add", "-f", "origin", bench.folder / "remote")
    git(repo, "branch", "-u", "origin/main")
    _, path = bring(bench, project)
    assert git(path, "rev-parse", "HEAD") == git(repo, "rev-parse", "HEAD")


def test_what_is_not_the_users_work_stays_behind(bench):
    project, repo = bench.add({".gitignore": "build/\n"})
    add_submodule(repo, bench.add(name="library")[1])
    commit(repo / "lib")
    git(repo, "worktree", "add", "-q", "inner")
    write(repo, {"build/a": "", ".claude/settings.local.json": "{}", "new/plan.md": ""})
    assert bench.worktrees.base_work(project, None, bench.env).files == "new/plan.md"
    worktree, path = bring(bench, project, folder="new")
    assert status(path) == ["?? new/"] and (path / ".claude/settings.local.json").exists()
    assert bench.read(worktree).warning.startswith("Did not bring lib:")
    assert bench.worktrees.abandon(worktree) and not path.exists()


def test_it_is_refused_where_there_is_nothing_sound_to_bring(bench):
    project, repo = bench.add({"a": "1"})
    git(repo, "branch", "other")
    for branch, base, cause in (("other", None, "no base"), ("x", "other", "not checked out")):
        with pytest.raises(Problem, match=cause):
            bring(bench, project, branch, base=base)
    write(repo, {"a": "2"})
    git(repo, "stash")
    commit(repo, {"a": "3"})
    with pytest.raises(AssertionError):
        git(repo, "stash", "pop")
    with pytest.raises(Problem, match="unresolved conflicts in a"):
        bring(bench, project)
    assert len(bench.worktrees.refresh()) == 1


def test_a_rename_that_changes_only_the_case_is_brought(bench):
    project, repo = bench.add({"readme.md": "1"})
    git(repo, "mv", "readme.md", "README.md")
    before = state(repo)
    worktree, path = bring(bench, project)
    assert contents(path) == contents(repo)
    commit(path, {"README.md": "2"})
    merge(bench, worktree)
    assert contents(repo) == contents(path)
    bench.worktrees.merger.undo(worktree, bench.env)
    assert state(repo) == before


def test_a_draft_of_a_skill_is_work_and_an_agents_settings_are_not(bench):
    project, repo = bench.add()
    skill = ".claude/skills/deploy/SKILL.md"
    settings = [".claude/settings.local.json", ".codex/config.toml", ".claude/skills/deploy/.env"]
    write(repo, {skill: "Draft\n"} | dict.fromkeys(settings, ""))
    worktree, path = bring(bench, project)
    commit(path, {skill: "Finished\n"})
    merge(bench, worktree)
    assert (repo / skill).read_text() == "Finished\n" and bench.read(worktree).merged
    assert all((path / name).exists() and not git(repo, "ls-files", name) for name in settings)


def test_a_merge_that_cannot_touch_the_originals_does_not_say_that_they_are_elsewhere(
    bench, loose, monkeypatch
):
    project, repo = loose
    worktree, path = bring(bench, project)
    commit(path, {"edited": "3\n"})
    before = state(repo)
    monkeypatch.setattr(runner, "RETRY_PAUSES", ())
    (lock := repo / ".git/index.lock").touch()
    os.utime(lock, (0, 0))
    with pytest.raises(Problem, match=r"index\.lock") as caught:
        merge(bench, worktree)
    lock.unlink()
    assert "put back" not in caught.value.message and state(repo) == before and not kept(bench)


def test_a_later_rename_of_a_file_that_was_brought_is_in_the_way(bench):
    project, repo = bench.add({"old": "1\n"})
    write(repo, {"old": "2\n"})
    task, path = bring(bench, project)
    commit(path)
    merge(bench, task)
    commit(path, {"old": "3\n"})
    (repo / "old").rename(repo / "renamed")
    with pytest.raises(Problem, match="in the way: old"):
        merge(bench, task)
    assert not (repo / "old").exists()


def test_a_refusal_leaves_a_deletion_beside_a_brought_file_as_it_was(bench):
    project, repo = bench.add({"old": "1\n"})
    write(repo, {"PLAN.md": "plan\n"})
    task, path = bring(bench, project)
    commit(path, {"old": "2\n"})
    (repo / "old").unlink()
    with pytest.raises(Problem, match="in the way: old"):
        merge(bench, task)
    assert not (repo / "old").exists() and (repo / "PLAN.md").exists()
