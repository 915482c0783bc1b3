import random
import subprocess
from itertools import combinations

import pytest

from tests.support.repos import commit, git, write
from tests.support.trees import git_state
from tests.support.waiting import until

FILES = {
    name: "".join(f"{name} {number}\n" for number in range(12))
    for name in ("a", "b c", "new\nline", "d/e", "d/f")
}


def work(folder, pick):
    for _ in range(pick.randrange(1, 3)):
        file, what = folder / pick.choice(list(FILES)), pick.random()
        if what < 0.12 and (folder / "d").is_dir():
            (folder / "d").rename(folder / "moved")
        elif what < 0.35 and not (folder / "x").exists():
            write(folder, {pick.choice(["x", "x/y", "d/new"]): f"{pick.random()}\n"})
        elif not file.exists():
            continue
        elif what < 0.45:
            file.unlink()
        elif what < 0.55:
            file.rename(folder / pick.choice(["r1", "r2"]))
        else:
            lines = file.read_text().split("\n")
            lines[pick.choice([2, 10])] = str(pick.random())
            file.write_text("\n".join(lines))


def really_conflicting(bench, folder, other):
    start = git(folder, "rev-parse", "HEAD")
    subprocess.run(["git", "merge", other], cwd=folder, env=bench.env, capture_output=True)
    entries = git(folder, "ls-files", "-z", "--unmerged").split("\0")[:-1]
    git(folder, "reset", "-q", "--hard", start)
    return sorted({entry.partition("\t")[2].partition("~")[0] for entry in entries})


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.in_ci(0, 1)
def test_predictions_agree_with_real_merges(bench, seed):
    pick = random.Random(seed)
    project, repo = bench.add(FILES, init=["--object-format=sha256"] * (seed % 2))
    folders = {name: bench.new(project, name)[1] for name in ("one", "two", "three", "four")}
    for folder in (repo, *folders.values()):
        work(folder, pick)
        if folder == repo or pick.random() < 0.5:
            commit(folder)
    states, objects = list(map(git_state, folders.values())), git(repo, "count-objects")
    bench.worktrees.refresh()
    predicted = {
        frozenset(c.branches): c.files for c in bench.worktrees.conflicts.collisions(project)
    }
    assert (list(map(git_state, folders.values())), git(repo, "count-objects")) == (states, objects)

    for folder in folders.values():
        commit(folder)
    real = {
        frozenset((one, other)): really_conflicting(bench, folders[one], other)
        for one, other in combinations([*folders, "main"], 2)
    }
    assert predicted == {pair: files for pair, files in real.items() if files}


def test_it_follows_edits_and_lock_files_raise_no_alarm(bench):
    project, repo = bench.add({"a": "1\n", "uv.lock": "1\n"})
    (one, first), (_, second) = bench.new(project, "one"), bench.new(project, "two")

    def seen():
        return [(c.branch, c.files, c.alarming) for c in bench.worktrees.get(one).conflicts]

    with bench.worktrees.watched():
        write(first, {"uv.lock": "2\n", "a": "2\n"})
        write(second, {"uv.lock": "3\n"})
        until(lambda: seen() == [("two", ["uv.lock"], False)])
        write(second, {"uv.lock": "2\n"})
        commit(repo, {"a": "3\n"})
        until(lambda: seen() == [("main", ["a"], True)])
        write(first, {"a": "3\n"})
        until(lambda: not seen())
