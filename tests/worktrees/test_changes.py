import os
import random
import subprocess
from itertools import pairwise

import pytest

from autosteer.git.runner import printable
from autosteer.system.errors import Problem
from tests.support.repos import commit, git, make_repo, write

NAMES = [
    "a b",
    "한글.py",
    "-rf",
    "new\nline",
    "tab\tx",
    os.fsdecode(b"caf\xe9"),
    ":(top)*",
    "d/e",
    "q\\xff",
]
LINES = [
    "",
    "x",
    "y",
    "+1",
    "-1",
    "@@ -1 +1 @@",
    "\\ No newline",
    "diff --git a b",
    "한",
    "a\fb",
    "\u2028",
]
STORY = "".join(f"line {number}\n" for number in range(20))


def summary(bench, worktree, scope="parent"):
    return {c.path: (c.status, c.added, c.deleted) for c in bench.changes(worktree, scope)}


def rows(hunk):
    """Each line's marker, and its text with the line ending that it has."""
    lines = hunk.text.split("\n")
    return [
        (line[0], line[1:] + ("" if following.startswith("\\") else "\n"))
        for line, following in pairwise([*lines, ""])
        if line[0] != "\\"
    ]


def patched(old, hunks):
    """Apply hunks to a text, checking their context and line numbers."""
    before = [line.decode() for line in old.encode().splitlines(keepends=True)]
    after, used = [], 0
    for hunk in hunks:
        start = hunk.old_start - bool(hunk.old_lines)
        after += before[used:start]
        used = start + hunk.old_lines
        assert before[start:used] == [text for marker, text in rows(hunk) if marker != "+"]
        after += [text for marker, text in rows(hunk) if marker != "-"]
        assert len(after) == hunk.new_start + hunk.new_lines - bool(hunk.new_lines)
    return "".join(after + before[used:])


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.in_ci(0, 1, 2, 3)
def test_the_diffs_turn_the_parent_into_the_worktree(bench, seed):
    pick = random.Random(seed)

    def files():
        names = pick.sample(NAMES, 5)
        return {name: "\n".join(pick.choices(LINES, k=pick.randrange(30))) for name in names}

    old = files()
    project, _ = bench.add(old, init=["--object-format=sha256"] if seed % 2 else [])
    worktree, path = bench.new(project, "feat/x")
    committed, loose = files(), files()
    commit(path, committed)
    write(path, loose)
    new = old | committed | loose
    (path / (gone := pick.choice(sorted(new)))).unlink()
    del new[gone]

    old, new = ({printable(name): text for name, text in each.items()} for each in (old, new))
    rebuilt = dict(old)
    for change in bench.changes(worktree):
        diff = bench.diff(worktree, change.path, change.old_path)
        kinds = [marker for hunk in diff.hunks for marker, _ in rows(hunk)]
        assert (kinds.count("+"), kinds.count("-")) == (change.added, change.deleted)
        text = patched(rebuilt.pop(change.old_path or change.path, ""), diff.hunks)
        if change.status != "deleted":
            rebuilt[change.path] = text
    assert rebuilt == new
    assert bench.read(worktree).ahead == 1


def test_counts_cover_all_work_since_leaving_the_parent(bench):
    project, repo = bench.add({"a": STORY, ".gitignore": "*.log\n"})
    worktree, path = bench.new(project, "feat/x")
    commit(path, {"b": "1\n"})
    commit(repo, {"theirs": "1\n"})
    commit(repo)
    write(path, {"a": STORY.replace("line 3\n", ""), "new/c": "1\n2", "x.log": "1\n"})
    now = bench.read(worktree)
    assert (now.parent, now.ahead, now.behind) == ("main", 1, 2)
    assert (now.added, now.deleted, now.files) == (3, 1, 3)
    assert list(summary(bench, worktree, "uncommitted")) == ["a", "new/c"]


def test_merged_means_that_its_own_commits_have_merged(bench):
    project, repo = bench.add()
    worktree, path = bench.new(project, "feat/x")
    commit(repo)
    git(path, "merge", "-q", "main")
    assert not bench.read(worktree).merged
    commit(path, {"b": "1\n"})
    git(repo, "merge", "-q", "--no-ff", "--no-edit", "feat/x")
    assert bench.read(worktree).merged
    write(path, {"c": "1\n"})
    assert not bench.read(worktree).merged


def test_reads_leave_git_as_it_was_and_skip_files_that_were_only_touched(bench):
    _, repo = bench.add({"a": "1\n", "logo.png": b"\0\1", "old": STORY})
    for name in ("a", "logo.png"):
        os.utime(repo / name, (1, 1))
    (repo / "old").rename(repo / "new")

    def git_files():
        return {file: file.stat().st_mtime_ns for file in (repo / ".git").rglob("*")}

    before = git_files()
    [main] = bench.worktrees.refresh()
    assert summary(bench, main.id) == {"new": ("renamed", 0, 0)}
    assert bench.diff(main.id, "new", "old").old_path == "old"
    assert git_files() == before


def test_files_without_a_plain_diff(bench):
    _, repo = bench.add(
        {"run": "1\n", "logo": b"\0\1", "link": "1\n", "kept": "1\n", "file": "1\n"}
    )
    (repo / "run").chmod(0o755)
    for name in ("link", "file"):
        (repo / name).unlink()
    (repo / "link").symlink_to("run")
    git(repo, "rm", "-q", "--cached", "kept")
    write(
        repo, {"logo": b"\0\2", "long": "x\n" * 200_001, "wide": "x" * 13_000_000, "file/x": "2\n"}
    )
    write(repo, {"crlf": "a\r\n"})
    [main] = bench.worktrees.refresh()
    diffs = {name: bench.diff(main.id, name) for name in summary(bench, main.id)}
    texts = {name: [x.strip() for h in d.hunks for _, x in rows(h)] for name, d in diffs.items()}
    assert "kept" not in diffs
    assert (diffs["run"].old_mode, diffs["run"].new_mode) == ("100644", "100755")
    assert diffs["logo"].binary and diffs["long"].too_large and diffs["wide"].too_large
    assert {name: lines for name, lines in texts.items() if lines} == {
        "link": ["1", "run"],
        "file": ["1"],
        "file/x": ["2"],
        "crlf": ["a"],
    }


@pytest.mark.parametrize(
    "path", ["../secret", "/etc/hostname", ".env", ".git/config", "", "out/secret"]
)
def test_a_diff_shows_only_changed_files_of_the_worktree(bench, path):
    _, repo = bench.add({".gitignore": ".env\n"})
    write(bench.folder, {"secret": "1", "shop/.env": "1"})
    (repo / "out").symlink_to(bench.folder)
    with pytest.raises(Problem) as refusal:
        bench.diff(bench.worktrees.refresh()[0].id, path)
    assert refusal.value.code == "not_found"


def test_a_sparse_checkout_has_not_deleted_anything(bench):
    project, repo = bench.add({"web/a": "1\n", "api/b": "1\n"})
    git(repo, "sparse-checkout", "set", "--cone", "--sparse-index", "web")
    worktree, path = bench.new(project, "feat/x")
    write(path, {"web/c": "2\n"})
    assert summary(bench, worktree) == {"web/c": ("added", 1, 0)}
    assert bench.diff(worktree, "web/c").hunks


def test_a_submodule_is_one_line(bench):
    project, repo = bench.add()
    library = make_repo(bench.folder / "library")
    git(repo, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "lib")
    commit(repo)
    assert summary(bench, bench.new(project, "feat/x")[0]) == {}
    commit(repo / "lib", {"a": STORY})
    main = bench.worktrees.refresh()[0].id
    assert summary(bench, main) == {"lib": ("modified", 1, 1)}
    assert bench.diff(main, "lib").hunks


def test_a_detached_head_and_a_stopped_rebase(bench):
    project, repo = bench.add({"a": "1\n"})
    worktree, path = bench.new(project, "feat/x")
    commit(path, {"a": "mine\n"})
    commit(repo, {"a": "theirs\n"})
    subprocess.run(["git", "rebase", "main"], cwd=path, env=bench.env, capture_output=True)
    assert (bench.read(worktree).branch, bench.read(worktree).added) == ("feat/x", 4)
    git(path, "rebase", "--abort")
    git(path, "switch", "-q", "--detach")
    assert (bench.read(worktree).branch, bench.read(worktree).ahead) == (None, 1)


def test_ccmanagers_parent_is_read_and_a_lost_parent_gives_way_to_the_default(bench):
    project, repo = bench.add()
    git(repo, "branch", "develop")
    git(repo, "config", "extensions.worktreeConfig", "true")
    git(repo, "worktree", "add", "-q", "../theirs")
    git(bench.folder / "theirs", "config", "--worktree", "ccmanager.parentBranch", "develop")
    assert bench.worktrees.locate(project, "theirs").parent == "develop"
    git(repo, "branch", "-D", "develop")
    assert bench.worktrees.locate(project, "theirs").parent == "main"


def test_the_private_copy_of_a_large_index_follows_the_real_one(bench, monkeypatch):
    monkeypatch.setattr("autosteer.git.index_copy.WORTHWHILE_BYTES", 0)
    monkeypatch.setattr("autosteer.git.index_copy.SETTLED_SECONDS", 0)
    _, repo = bench.add({"a": "1\n", ".gitignore": "*.log\n"})
    git(repo, "update-index", "--split-index")
    main = bench.worktrees.refresh()[0].id
    assert (bench.home.run / "scratch/indexes" / main).exists()
    write(repo, {"a": "2\n", "x.log": "1\n"})
    assert list(summary(bench, main)) == ["a"]
    git(repo, "add", "-f", "x.log")
    index = (repo / ".git/index").read_bytes()
    assert list(summary(bench, main)) == ["a", "x.log"]
    assert (repo / ".git/index").read_bytes() == index
