"""Batches of diffs, other comparisons, patches, the log, and what is new since a review."""

import random
import subprocess

import pytest

from autosteer.system.errors import Problem
from autosteer.worktrees.review.comparing import Comparison, FileRef, FilesComparison
from autosteer.worktrees.review.review import Discard, Lines
from tests.support.repos import commit, git, write
from tests.support.trees import contents, git_state, scramble

TEXT = "".join(f"line {number}\n" for number in range(1, 41))
ODD = {
    'sp ace "q" \\ \t\n.txt': "diff --git a/x b/x\n",
    "caf\udce9 é": b"caf\xe9\r\nno end",
    "logo.bin": bytes(range(256)),
    "empty": "",
}


class Task:
    def __init__(self, bench, files):
        self.bench = bench
        self.project, self.repo = bench.add(files)
        self.id, self.path = bench.new(self.project, "feat/x")

    @property
    def reading(self):
        return self.bench.worktrees.reading

    def edit(self, name, old, new):
        write(self.path, {name: (self.path / name).read_text().replace(f"{old}\n", f"{new}\n")})

    def diffs(self, scope="parent", target=""):
        listed = self.bench.changes(self.id, scope, target=target)
        files = [FileRef(path=each.path, old_path=each.old_path) for each in listed]
        wanted = FilesComparison(worktree_id=self.id, scope=scope, target=target, files=files)
        return self.reading.diffs(wanted)

    def shows(self, scope="review", target=""):
        return {
            diff.path: [row for h in diff.hunks for row in h.text.split("\n") if row[0] in "+-"]
            for diff in self.diffs(scope, target)
        }

    def send(self, shown=None):
        with self.reading.sending_review(self.id, shown):
            pass

    def send_listed(self, scope, target=""):
        """As the page does."""
        listed = self.bench.changes(self.id, scope, target=target)
        gone = {each.old_path: "" for each in listed if each.old_path}
        self.send(gone | {each.path: each.stamp for each in listed})

    def view(self, path, stamp=None):
        stamp = stamp or self.bench.diff(self.id, path).stamp
        self.reading.mark_viewed(self.id, FileRef(path=path), stamp)

    def discard(self, diff, lines=None, **options):
        place = {"worktree_id": self.id, "path": diff.path, "digest": diff.digest}
        self.bench.worktrees.review.discard(
            Discard(**place, lines=lines, **options), self.bench.env
        )


@pytest.fixture
def task(bench):
    return Task(bench, {"a": TEXT, "b": TEXT.upper()})


@pytest.mark.parametrize("seed", range(3))
def test_a_batch_reads_as_its_files_do_alone_and_a_patch_makes_the_same_files(bench, seed):
    pick, (project, repo) = random.Random(seed), bench.add()
    scramble(repo, pick, 15)
    commit(repo)
    (worktree, path), (other, copy) = bench.new(project, "feat/x"), bench.new(project, "feat/y")
    scramble(path, pick, 5)
    commit(path)
    scramble(path, pick, 6)
    write(path, ODD)
    scramble(copy, pick, 4 * seed)
    listed, before = bench.changes(worktree), git_state(path)
    files = [FileRef(path=each.path, old_path=each.old_path) for each in listed]
    batch = bench.worktrees.reading.diffs(FilesComparison(worktree_id=worktree, files=files))
    alone = [bench.diff(worktree, each.path, each.old_path) for each in listed]
    assert sorted(batch, key=repr) == sorted(alone, key=repr)
    assert all(diff.hunks for diff in batch if diff.added or diff.deleted)

    against = {"scope": "worktree", "target": other} if seed else {}
    patch = bench.worktrees.reading.patch(Comparison(worktree_id=worktree, **against))
    assert git_state(path) == before
    subprocess.run(["git", "apply"], cwd=copy, env=bench.env, input=patch, check=True)
    trees = [git(each, "rev-parse", f"{commit(each)}^{{tree}}") for each in (path, copy)]
    assert trees[0] == trees[1]


def test_since_a_review_outlives_commits_rebases_gc_and_a_restart(task):
    task.edit("a", "line 5", "five")
    write(task.path, {"new": "1\n", **ODD})
    (task.path / "b").unlink()
    commit(task.path)
    write(task.path, {"untracked": "1\n"})
    assert task.shows().keys() == task.shows("parent").keys()
    task.send()
    assert task.shows() == {}

    commit(task.repo, {"a": TEXT.replace("line 30\n", "thirty\n"), "theirs": "1\n"})
    task.edit("a", "five", "FIVE")
    task.edit("untracked", "1", "2")
    (task.path / "new").unlink()
    git(task.path, "add", "-A")
    git(task.path, "commit", "-q", "--amend", "-m", "Again")
    git(task.path, "rebase", "-q", "main")
    git(task.repo, "reflog", "expire", "--expire=now", "--all")
    git(task.repo, "gc", "-q", "--prune=now")
    task.bench.restart()
    assert task.shows() == {"a": ["-five", "+FIVE"], "new": ["-1"], "untracked": ["-1", "+2"]}
    task.send()
    task.bench.restart()
    assert task.shows() == {}


def test_only_what_was_seen_counts_as_reviewed(task):
    task.edit("a", "line 5", "five")
    task.edit("b", "LINE 5", "five")
    task.view("a")
    assert task.shows().keys() == {"b"}
    task.edit("a", "line 9", "nine")
    task.view("a")
    task.reading.mark_viewed(task.id, FileRef(path="a"), None)
    assert task.shows()["a"] == ["-line 9", "+nine"]

    shown = {each.path: each.stamp for each in task.bench.changes(task.id)}
    task.edit("b", "five", "written meanwhile")
    task.view("b", shown["b"])
    with pytest.raises(Problem), task.reading.sending_review(task.id, None):
        raise Problem("The agent did not start.")
    assert task.shows().keys() == {"a", "b"}
    task.send(shown)
    assert task.shows() == {"b": ["-LINE 5", "+written meanwhile"]}


def test_a_file_that_is_changed_back_after_it_was_shown_is_not_reviewed(task):
    task.edit("a", "line 5", "five")
    write(task.path, {"test_a": "assert five\n"})
    task.send()
    shown = {each.path: each.stamp for each in task.bench.changes(task.id)}
    task.edit("a", "five", "line 5")
    (task.path / "test_a").unlink()
    task.send(shown)
    assert task.shows() == {"a": ["-five", "+line 5"], "test_a": ["-assert five"]}
    task.send({each.path: each.stamp for each in task.bench.changes(task.id, "review")})
    assert task.shows() == {}


def test_a_file_that_was_changed_back_out_of_sight_stays_new_until_it_is_reviewed(task):
    task.edit("a", "line 5", "five")
    task.edit("b", "LINE 5", "five")
    write(task.path, {"test_a": "assert five\n"})
    task.send()
    commit(task.repo, {"b": (task.path / "b").read_text()})
    task.edit("a", "five", "line 5")
    (task.path / "test_a").unlink()
    commit(task.path)
    git(task.path, "merge", "-q", "main")
    task.send({each.path: each.stamp for each in task.bench.changes(task.id)})
    assert task.shows() == {"a": ["-five", "+line 5"], "test_a": ["-assert five"]}
    task.send()
    commit(task.repo, {"b": "rewritten by the parent\n"})
    git(task.path, "merge", "-q", "main")
    assert task.shows() == {}


@pytest.mark.parametrize("scope", ["review", "parent"])
@pytest.mark.parametrize("is_committed", [False, True])
def test_a_rename_since_the_last_review_is_reviewed_with_its_new_name(task, scope, is_committed):
    write(task.path, {"added": TEXT.replace("line", "added"), "b": TEXT.replace("line", "row")})
    task.send()
    (task.path / "added").rename(task.path / "moved")
    (task.path / "b").rename(task.path / "c")
    if is_committed:
        commit(task.path)
    assert {diff.old_path for diff in task.diffs("review")} == {"added", "b"}
    task.send_listed(scope)
    assert task.shows() == {}


def test_deleting_the_original_of_a_reviewed_copy_can_be_reviewed(task):
    write(task.path, {"copy": TEXT})
    task.send()
    (task.path / "a").unlink()
    task.send({each.path: each.stamp for each in task.bench.changes(task.id, "review")})
    assert task.shows() == {}


def test_a_review_of_a_copy_does_not_cover_the_later_deletion_of_its_original(task):
    first = commit(task.path, {"copy": TEXT})
    (task.path / "a").unlink()
    commit(task.path)
    task.send_listed("commit", first)
    assert task.shows().keys() == {"a"}


@pytest.mark.parametrize("scope", ["commit", "parent", None])
def test_a_review_of_a_rename_covers_both_names(task, scope):
    git(task.path, "mv", "a", "moved")
    made = commit(task.path)
    if scope:
        task.send_listed(scope, made if scope == "commit" else "")
    else:
        task.send()
    assert task.shows() == {}


def test_a_rename_that_was_not_shown_stays_new(task):
    write(task.path, {"added": TEXT.replace("line", "added")})
    task.send()
    (task.path / "added").rename(task.path / "moved")
    task.send({})
    assert [(diff.old_path, diff.path) for diff in task.diffs("review")] == [("added", "moved")]


def test_a_review_of_one_commit_covers_only_the_files_that_are_still_as_it_shows(task):
    task.edit("a", "line 5", "five")
    (task.path / "b").unlink()
    first = commit(task.path, {"kept": "1\n"})
    task.edit("a", "line 9", "nine")
    commit(task.path, {"later": "1\n"})
    listed = task.bench.changes(task.id, "commit", target=first)
    task.send({each.path: each.stamp for each in listed})
    assert task.shows().keys() == {"a", "later"}


def test_a_resolved_conflict_is_new_and_the_parents_other_lines_are_not(task):
    commit(task.path, {"a": TEXT.replace("line 5\n", "ours\n"), "c": "1\n"})
    task.view("a")
    commit(task.repo, {"a": TEXT.replace("line 5\n", "theirs\n").replace("line 30", "thirty")})
    subprocess.run(["git", "merge", "-q", "main"], cwd=task.path, env=task.bench.env, check=False)
    task.view("c")
    commit(task.path, {"a": TEXT.replace("line 5\n", "both\n").replace("line 30", "thirty")})
    assert task.shows() == {"a": ["-ours", "+both"]}


def test_a_checkout_with_no_parent_shows_what_was_committed_since_its_review(task):
    task.id, task.path = task.bench.worktrees.refresh()[0].id, task.repo
    task.edit("a", "line 5", "five")
    task.send()
    task.edit("a", "line 9", "nine")
    commit(task.repo, {"c": "1\n"})
    assert task.shows() == {"a": ["-line 9", "+nine"], "c": ["+1"]}


def test_commits_ranges_and_the_log_after_a_squash(task):
    first = commit(task.path, {"one": "1\n"}, "Add one")
    commit(task.path, {"two": "2\n"}, "Add two")
    write(task.path, {"three": "3\n"})
    commit(task.repo, {"theirs": "4\n"})
    assert [each.subject for each in task.reading.log(task.id)] == ["Add two", "Add one"]
    assert task.shows("commit", first) == {"one": ["+1"]}
    assert task.shows("revision", first).keys() == {"two", "three"}
    assert task.shows("revision", "main..").keys() == {"one", "two", "theirs"}
    assert task.shows("revision", "main...HEAD").keys() == {"one", "two"}
    for name in ("nothing", "--output=x", "main..nothing"):
        with pytest.raises(Problem, match="no commit"):
            task.shows("revision", name)
    with pytest.raises(Problem, match="in this comparison"):
        task.discard(task.diffs("revision", first)[0], scope="revision", target=first)

    git(task.repo, "merge", "-q", "--squash", "feat/x")
    commit(task.repo, message="Both")
    assert task.reading.log(task.id) == []
    commit(task.path, message="Add three")
    assert [each.subject for each in task.reading.log(task.id)] == ["Add three"]


@pytest.mark.parametrize("whole", [False, True])
def test_a_discard_takes_no_whitespace_that_was_hidden(task, whole):
    spaced = TEXT.replace("line 4\n", "  line 4\n").replace("line 30\n", "line 30 \n")
    write(task.path, {"a": spaced.replace("line 5\n", "five\n")})
    options = {"ignore_whitespace": True, "whole": whole}
    diff = task.bench.diff(task.id, "a", **options)
    assert [(h.old_lines, h.text.count("\n+")) for h in diff.hunks] == [(40 if whole else 7, 1)]
    with pytest.raises(Problem, match="whitespace that are hidden"):
        task.discard(diff, **options)
    task.discard(diff, Lines(added=[5], deleted=[5]), **options)
    assert (task.path / "a").read_text() == spaced


def test_other_encodings_are_shown_and_keep_their_bytes(bench):
    task = Task(bench, {"latin": b"caf\xe9\nx\n", "wide": "é\r\none\r\n".encode("utf-16")})
    write(task.path, {"latin": b"caf\xe8\nx\n\xfc\n", "wide": "é\r\ntwo\r\n".encode("utf-16")})
    assert task.shows("parent") == {"latin": ["-café", "+cafè", "+ü"], "wide": ["-one\r", "+two\r"]}
    (latin, wide), before = task.diffs(), contents(task.path)
    assert (latin.encoding, wide.encoding, wide.old_length) == ("Latin-1", "UTF-16", 2)
    with pytest.raises(Problem, match="file's own lines"):
        task.discard(wide, Lines(added=[2]))
    assert contents(task.path) == before
    task.discard(latin, Lines(added=[1], deleted=[1]))
    assert (task.path / "latin").read_bytes() == b"caf\xe9\nx\n\xfc\n"


def test_the_list_tells_utf_16_from_binary(bench):
    wide = "one\n".encode("utf-16")
    task = Task(bench, {"gone": wide + wide, "wide": wide})
    write(task.path, {"wide": "two\n".encode("utf-16"), "new": wide, "data": b"\0\1"})
    (task.path / "gone").unlink()
    expected = {"data": False, "gone": True, "new": True, "wide": True}
    assert {each.path: each.utf_16 for each in bench.changes(task.id)} == expected
    commit(task.path)
    committed = bench.changes(task.id, "commit", target="HEAD")
    assert {each.path: each.utf_16 for each in committed} == expected


def test_generated_files_are_named_and_the_first_are_those_of_the_tree(task):
    rules = "gen/** linguist-generated\nread.lock -linguist-generated\n"
    names = ("gen/10/x", "gen/9/x", "gen/y", "uv.lock", "read.lock", "app.min.js")
    write(task.path, {".gitattributes": rules, **dict.fromkeys(names, "1\n")})
    kinds = {each.path: each.generated for each in task.bench.changes(task.id)}
    assert [kinds[name] for name in names[2:]] == ["generated", "lock", None, "minified"]
    first = task.reading.changes(Comparison(worktree_id=task.id), first=3)
    assert [each.path for each in first] == ["gen/9/x", "gen/10/x", "gen/y"]
