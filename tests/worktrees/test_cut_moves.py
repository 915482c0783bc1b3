"""A merger whose last step is cut short, by a real git that dies while it writes."""

import random

import pytest

from autosteer.system.errors import Problem
from autosteer.worktrees.merging.moves import Moves
from tests.support.repos import commit, git, write
from tests.support.stand_ins import script
from tests.support.trees import contents, git_state, scramble
from tests.support.waiting import until

ENDS = {
    "killed": "kill -9 $PPID",
    "in the middle of a file": "prlimit --pid $PPID --fsize=3",
    "a filter fails": "exit 1",
}


class Crash(BaseException):
    pass


def trap(bench, project, repo, end, after):
    """Git meets its end in `repo` once it has written that many files."""
    count = bench.folder / "count"
    body = f'[ "$PWD" = {repo} ] && echo >>{count} && [ $(wc -l <{count}) = {after + 1} ]'
    smudge = script(bench.folder / "smudge", f"if {body}; then {end}; fi; cat")
    for key, value in {"smudge": smudge, "clean": "cat", "required": "true"}.items():
        git(repo, "config", f"filter.trap.{key}", value)
    write(repo, {".git/info/attributes": "* filter=trap\n"})
    bench.trust_all(project)


def state(*folders):
    return [(contents(folder), git_state(folder)) for folder in folders]


def crash_in_merge(bench, monkeypatch, worktree, method, at="_recover"):
    def crash(*_):
        raise Crash

    with monkeypatch.context() as patch, pytest.raises(Crash):
        patch.setattr(Moves, at, crash)
        bench.worktrees.merger.merge(worktree, method, bench.env)


@pytest.mark.parametrize("seed", range(9))
@pytest.mark.in_ci(0, 4, 8)
def test_what_git_had_written_is_taken_back(bench, seed):
    pick, (project, repo) = random.Random(seed), bench.add({"mine": "1", "staged": "1"})
    scramble(repo, pick)
    commit(repo)
    worktree, path = bench.new(project, "feat/x")
    scramble(path, pick)
    commit(path, {f"new/{n}": "long enough" for n in range(4)})
    commit(repo, {"theirs": "1"})
    write(repo, {"mine": "2", "staged": "2", "new/loose": "1"})
    git(repo, "add", "staged")
    trap(bench, project, repo, list(ENDS.values())[seed % 3], pick.randrange(4))
    # Git keeps only whether a file can be run.
    for file in (f for top in (repo, path) for f in top.rglob("*") if ".git" not in f.parts):
        if file.is_file() and not file.is_symlink():
            file.chmod(0o755 if file.stat().st_mode & 0o100 else 0o644)
    before, method = state(repo, path), ["merge", "squash", "rebase"][seed // 3]

    with pytest.raises(Problem):
        bench.worktrees.merger.merge(worktree, method, bench.env)
    assert state(repo, path) == before
    assert bench.worktrees.merger.merge(worktree, method, bench.env).commits == 1


def test_after_a_crash_it_is_taken_back_but_for_what_the_user_has_edited(bench, monkeypatch):
    project, repo = bench.add(dict.fromkeys("abcd", "old\n"))
    worktree, path = bench.new(project, "feat/x")
    commit(path, dict.fromkeys(("a", "a2", "b", "b2", "c", "d"), "new\n"))
    commit(repo, {"theirs": "1"})
    trap(bench, project, repo, ENDS["killed"], 5)
    branch = git(path, "rev-parse", "HEAD")
    crash_in_merge(bench, monkeypatch, worktree, "rebase")
    assert (repo / "c").read_text() == "new\n" and git(path, "rev-parse", "HEAD") != branch
    write(repo, {"b": "new\nand mine\n", "b2": "mine\n"})

    bench.restart()
    until(lambda: git(path, "rev-parse", "HEAD") == branch)
    assert git(repo, "status", "--porcelain").split() == ["M", "b", "??", "b2"]
    assert (repo / "b").read_text() == "new\nand mine\n"


def test_the_next_in_the_queue_first_takes_back_what_was_cut_short(bench, monkeypatch):
    project, repo = bench.add()
    (cut, cut_path), (other, path) = bench.new(project, "feat/x"), bench.new(project, "feat/y")
    commit(cut_path, dict.fromkeys("abc", "cut\n"))
    commit(path, {"a": "other\n"})
    trap(bench, project, repo, ENDS["killed"], 2)
    crash_in_merge(bench, monkeypatch, cut, "merge")
    assert (repo / "a").read_text() == "cut\n"
    assert bench.worktrees.merger.merge(other, "merge", bench.env).commits == 1
    assert (repo / "a").read_text() == "other\n" and not git(repo, "status", "--porcelain")


def test_a_git_that_dies_between_the_index_and_the_branch_leaves_nothing_staged(bench):
    project, repo = bench.add({"a": "1", "gone": "1"})
    worktree, path = bench.new(project, "feat/x")
    (path / "gone").unlink()
    commit(path, {"a": "2", "b": "1"})
    hook = "[ $1 = prepared ] && grep -q refs/heads/main && kill -9 $PPID; true"
    script(repo / ".git/hooks/reference-transaction", hook)
    bench.trust_all(project)
    before = state(repo, path)
    with pytest.raises(Problem, match="signal 9"):
        bench.worktrees.merger.merge(worktree, "merge", bench.env)
    assert state(repo, path) == before and not [*repo.glob(".git/**/*.lock")]


def test_one_that_had_moved_its_branches_counts_as_merged_and_can_be_undone(bench, monkeypatch):
    project, repo = bench.add()
    worktree, path = bench.new(project, "feat/x")
    commit(path, {"a": "1"})
    before = state(repo, path)
    crash_in_merge(bench, monkeypatch, worktree, "squash", at="_finish")
    bench.restart()
    until(lambda: bench.read(worktree).merged)
    bench.worktrees.merger.undo(worktree, bench.env)
    assert state(repo, path) == before
