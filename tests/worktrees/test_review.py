import os
import random
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from autosteer.system.errors import Problem
from autosteer.worktrees.review.review import Discard, Lines
from tests.support.repos import commit, git, write
from tests.support.stand_ins import script
from tests.support.trees import CONVERSIONS, configure, contents, git_state, scramble


def discard(bench, worktree, diff, lines=None):
    place = {"worktree_id": worktree, "path": diff.path, "old_path": diff.old_path}
    wanted = Discard(**place, digest=diff.digest, lines=lines)
    return bench.worktrees.review.discard(wanted, bench.env)


def changed_lines(diff):
    """`(marker, number, text)` of each added and deleted line."""
    found = []
    for hunk in diff.hunks:
        numbers = {"-": hunk.old_start, "+": hunk.new_start}
        for row in hunk.text.split("\n"):
            if row[0] in numbers:
                found.append((row[0], numbers[row[0]], row[1:]))
            for side in numbers:
                numbers[side] += row[0] in (side, " ")
    return found


def chosen(lines):
    added, deleted = ([n for marker, n, _ in lines if marker == side] for side in "+-")
    return Lines(added=added, deleted=deleted)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.in_ci(0, 1, 2, 3)
def test_discarding_and_undoing_that_is_byte_exact(bench, seed):
    pick, (init, settings) = random.Random(seed), CONVERSIONS[seed % 4]
    project, repo = bench.add(init=init)
    configure(repo, settings)
    bench.trust_all(project)
    scramble(repo, pick, 20)
    commit(repo)
    worktree, path = bench.new(project, "feat/x")
    scramble(path, pick, 6)
    git(path, "add", "-A")
    scramble(path, pick, 6)
    before, users, done = contents(path), git(path, "ls-files", "--stage"), 0
    for change in bench.changes(worktree):
        diff = bench.diff(worktree, change.path, change.old_path)
        lines = changed_lines(diff)
        some = chosen(pick.sample(lines, pick.randrange(len(lines)) + 1)) if lines else None
        try:
            step = discard(bench, worktree, diff, pick.choice([None, some]))
        except Problem as refusal:
            assert "whole file" in refusal.hint or "now stand" in refusal.message
        else:
            assert contents(path) != before
            bench.worktrees.checkpoints.revert(step.id, "step")
            done += 1
        assert (contents(path), git(path, "ls-files", "--stage")) == (before, users)
    assert done


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.in_ci(0, 1, 2)
def test_only_the_chosen_lines_go(bench, seed):
    pick, ending = random.Random(seed), "\r\n" if seed % 3 else "\n"
    old = [f"line {number}" for number in range(40)]
    new = [edit for x in old for edit in pick.choice([[x]] * 6 + [[], [x, f"+{x}"], [f"~{x}"]])]
    project, repo = bench.add({"f": ending.join(old) + ending})
    if seed % 3 == 2:  # Git now has LF, and shows none of the file's CRs.
        write(repo, {".git/info/attributes": "* text=auto\n"})
        git(repo, "add", "--renormalize", "f")
        commit(repo)
    worktree, path = bench.new(project, "feat/x")
    write(path, {"f": ending.join(new) + ending})
    lines = changed_lines(bench.diff(worktree, "f"))
    some = pick.sample(lines, len(lines) // 2)
    discard(bench, worktree, bench.diff(worktree, "f"), chosen(some))

    def texts(lines):
        return {(marker, text) for marker, _, text in lines}

    assert texts(changed_lines(bench.diff(worktree, "f"))) == texts(lines) - texts(some)
    discard(bench, worktree, diff := bench.diff(worktree, "f"), chosen(changed_lines(diff)))
    assert (path / "f").read_bytes().decode() == ending.join(old) + ending


def test_a_stale_discard_is_refused_and_a_discard_leaves_the_index_too(bench):
    project, _ = bench.add({"a": "1\n"})
    worktree, path = bench.new(project, "feat/x")
    write(path, {"a": "2\n", "logo": b"\0\1"})
    seen = [bench.diff(worktree, name) for name in ("a", "logo")]
    write(path, {"a": "3\n", "logo": b"\0\2"})
    for diff in seen:
        with pytest.raises(Problem, match="changed since it was shown"):
            discard(bench, worktree, diff)
        assert bench.diff(worktree, diff.path).stamp != diff.stamp
    git(path, "add", "-A")
    for name in ("a", "logo"):
        discard(bench, worktree, bench.diff(worktree, name))
    assert not git(path, "status", "--porcelain")


def test_an_edit_that_arrives_while_a_discard_saves_the_file_is_kept(bench, monkeypatch):
    project, _ = bench.add({"a": "1\n"})
    worktree, path = bench.new(project, "feat/x")
    write(path, {"a": "2\n"})
    store = bench.worktrees.checkpoints.store(project)

    def capture_then_edit(*arguments):
        monkeypatch.undo()
        saved = store.capture(*arguments)
        write(path, {"a": "the agent's\n"})
        return saved

    monkeypatch.setattr(store, "capture", capture_then_edit)
    with pytest.raises(Problem, match="changed since it was shown"):
        discard(bench, worktree, bench.diff(worktree, "a"))
    assert (path / "a").read_text() == "the agent's\n"


def test_a_git_that_is_killed_in_a_commit_leaves_no_lock_and_a_true_index(bench):
    project, repo = bench.add()
    worktree, path = bench.new(project, "feat/x")
    write(path, {"new": "1", "README.md": "2"})
    older = repo / ".git/index.lock"
    older.touch()
    os.utime(older, (1, 1))
    for hook, status in (("pre-commit", " M README.md\n?? new"), ("post-commit", "")):
        killer = script(repo / ".git/hooks" / hook, "kill -KILL $PPID")
        bench.trust_all(project)
        with pytest.raises(Problem, match="stopped by signal 9"):
            bench.worktrees.review.commit(worktree, "Work", True, bench.env)
        killer.unlink()
        assert list(repo.glob(".git/**/*.lock")) == [older]
        assert git(path, "status", "--short") == status


def test_undo_restages_a_file_that_the_discard_displaced(bench):
    project, _ = bench.add({"d/e": "1\n"})
    worktree, path = bench.new(project, "feat/x")
    git(path, "rm", "-q", "d/e")
    write(path, {"d": "only in the index"})
    git(path, "add", "d")
    (path / "d").unlink()
    step = discard(bench, worktree, bench.diff(worktree, "d/e"))
    bench.worktrees.checkpoints.revert(step.id, "step")
    assert git(path, "show", ":d") == "only in the index"


def test_both_sides_of_an_image(bench):
    _, repo = bench.add({"logo.png": b"\0old"})
    write(repo, {"logo.png": b"\0new"})
    diff = bench.diff(bench.worktrees.refresh()[0].id, "logo.png")
    assert diff.old_image == "data:image/png;base64,AG9sZA=="
    assert diff.new_image == "data:image/png;base64,AG5ldw=="


def test_staging_and_committing_and_a_hook_that_refuses(bench):
    project, repo = bench.add({"a": "1\n", "gone": "1\n"})
    worktree, path = bench.new(project, "feat/x")
    review = bench.worktrees.review
    write(path, {"a": "2\n", "-n\new": "3\n", "*": "4\n"})
    (path / "gone").unlink()
    review.stage(worktree, ["*", "a", "gone"], True, bench.env)
    review.stage(worktree, ["*"], False, bench.env)
    write(path, {"a": "5\n"})
    assert {file.path: file.staged for file in review.uncommitted(worktree)} == {
        "*": "no",
        "-n\new": "no",
        "a": "partly",
        "gone": "yes",
    }
    before, hook = git_state(path), script(repo / ".git/hooks/pre-commit", "echo lint; exit 1")
    bench.trust_all(project)
    with pytest.raises(Problem, match="lint"):
        review.commit(worktree, "All", True, bench.env)
    assert git_state(path) == before
    hook.unlink()
    review.commit(worktree, "#1 is `fixed`", False, bench.env)
    assert (git(path, "log", "-1", "--format=%s"), git(path, "show", "HEAD:a")) == (
        "#1 is `fixed`",
        "2",
    )
    review.commit(worktree, "The rest", True, bench.env)
    assert not git(path, "status", "--porcelain")


def test_an_agents_commits_and_rebase_never_meet_our_lock(bench):
    project, repo = bench.add({"a": "0\n"})
    (worktree, path), (_, other) = bench.new(project, "feat/x"), bench.new(project, "feat/y")
    write(other, {"a": "theirs\n"})
    commit(repo, {"b": "1\n"})
    loop = "for i in $(seq 40); do echo $i > a; git add -A; git commit -qm $i; done"
    command = ["sh", "-ec", f"{loop}; git rebase -q --exec 'sleep 0.01' main"]
    with ThreadPoolExecutor() as pool, bench.worktrees.watched():
        agent = pool.submit(subprocess.run, command, cwd=path, env=bench.env, capture_output=True)
        while not agent.done():
            bench.changes(worktree)
            bench.worktrees.review.uncommitted(worktree)
            bench.worktrees.conflicts.collisions(project)
            bench.worktrees.checkpoints.begin_turn(worktree, "session")
    assert agent.result().returncode == 0 and b"lock" not in agent.result().stderr
    assert bench.read(worktree).ahead == 40


def test_files_that_shrink_or_vanish_under_git_spoil_no_list_and_no_checkpoint(bench):
    names = [f"file{number}" for number in range(6)]
    project, _ = bench.add(dict.fromkeys(names, "0\n"))
    worktree, path = bench.new(project, "feat/x")
    write(path, {"steady": "1\n"})
    done, rng = threading.Event(), random.Random(1)

    def rewrite():
        while not done.wait(0.002):
            file = path / rng.choice(names)
            if rng.random() < 0.15:
                file.unlink(missing_ok=True)
            else:
                file.write_text("line\n" * rng.choice([1, 20_000]))

    with ThreadPoolExecutor() as pool:
        agent = pool.submit(rewrite)
        try:
            for _ in range(40):
                assert "steady" in [f.path for f in bench.worktrees.review.uncommitted(worktree)]
                assert not bench.worktrees.checkpoints.begin_turn(worktree, "session").error
        finally:
            done.set()
    agent.result()
