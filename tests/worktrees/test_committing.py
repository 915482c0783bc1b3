"""A commit holds what was listed, and undoing a discard gives the index back only what it took."""

from contextlib import suppress

import pytest

from autosteer.system.errors import Problem
from autosteer.worktrees.review.review import Lines
from autosteer.worktrees.review.uncommitted import Shown
from tests.support.repos import commit, git, write
from tests.support.stand_ins import script
from tests.worktrees.test_review import discard


def text(**edits):
    """Forty lines. `line3="x"` replaces the third."""
    return "".join(f"{edits.get(f'line{n}', n)}\n" for n in range(1, 41))


class Task:
    def __init__(self, bench):
        project, self.repo = bench.add({"f": text(), "gone": "1\n"})
        self.id, self.path = bench.new(project, "feat/x")
        self.project, self.bench, self.review = project, bench, bench.worktrees.review

    def git(self, *arguments):
        return git(self.path, *arguments)

    def stage(self, files):
        write(self.path, files)
        self.git("add", *files)

    def hook(self, command):
        script(self.repo / ".git/hooks/pre-commit", command)
        self.bench.trust_all(self.project)

    def listed(self):
        return self.review.uncommitted(self.id)

    def commit(self, files=None, *, everything):
        shown = files and [
            Shown(path=file.path, stamp=file.stamp if everything else file.staged_stamp)
            for file in files
        ]
        self.review.commit(self.id, "Work", everything, self.bench.env, shown)
        return self.git("show", "--format=", "--name-status", "--no-renames").split()

    def discard(self, lines=None):
        return discard(self.bench, self.id, self.bench.diff(self.id, "f"), lines)

    def undo(self, step):
        return self.bench.worktrees.checkpoints.revert(step.id, "step")

    def versions(self):
        """Of `f`, in the index and in the folder."""
        return self.git("show", ":f") + "\n", (self.path / "f").read_text()


@pytest.fixture
def task(bench):
    return Task(bench)


def test_what_was_staged_and_then_changed_back_is_not_committed(task):
    task.stage({"f": text(line3="undone"), "vanished": "2\n"})
    task.git("rm", "-q", "--cached", "gone")
    (task.path / "vanished").unlink()
    write(task.path, {"f": text(), "one": "one\n", "two": "two\n"})
    assert [file.path for file in task.listed()] == ["one", "two"]
    task.review.stage(task.id, ["one"], True, task.bench.env)
    assert task.commit(everything=False) == ["A", "one"]
    assert task.commit(everything=True) == ["A", "two"]
    assert task.git("show", ":vanished") == "2"


def test_a_partly_staged_file_is_listed_with_the_lines_that_would_be_committed(task):
    task.stage({"f": text(line3="x")})
    write(task.path, {"f": text(line3="x", line9="y", line20="z")})
    [file] = task.listed()
    assert (file.staged, file.added, file.deleted) == ("partly", 1, 1)


@pytest.mark.parametrize("everything", [True, False])
def test_files_written_or_staged_after_the_list_was_shown_are_left_out(task, everything):
    task.stage({"seen": "seen\n"})
    shown = task.listed()
    task.stage({"unseen": "unseen\n", "f": text(line1="unseen")})
    assert task.commit(shown, everything=everything) == ["A", "seen"]
    assert task.git("status", "--short") == "M  f\nA  unseen"


@pytest.mark.parametrize("everything", [True, False])
def test_a_listed_file_that_changed_after_it_was_shown_is_refused(task, everything):
    task.stage({"seen": "1\n"})
    shown = task.listed()
    task.stage({"seen": "unseen\n"})
    with pytest.raises(Problem, match="seen has changed since it was listed"):
        task.commit(shown, everything=everything)
    assert task.git("log", "--format=%s") == "First commit"


def test_a_staged_file_is_committed_as_it_was_listed_while_it_is_written_again(task):
    task.stage({"seen": "1\n"})
    shown = task.listed()
    write(task.path, {"seen": "unseen\n"})
    task.commit(shown, everything=False)
    assert (task.git("show", "HEAD:seen"), task.git("status", "--short")) == ("1", " M seen")


def test_what_is_staged_while_a_hook_runs_is_left_out_unless_the_hook_staged_it(task):
    agent = "echo 1 > unseen; env -u GIT_INDEX_FILE git add unseen"
    task.hook(f"{agent}; echo tidy > a.txt; git add a.txt")
    task.stage({"a.txt": "untidy\n"})
    assert task.commit(everything=False) == ["A", "a.txt"]
    assert (task.git("show", "HEAD:a.txt"), task.git("status", "--short")) == ("tidy", "A  unseen")


def test_a_file_that_is_listed_as_deleted_is_deleted_though_an_ignored_copy_stays(task):
    write(task.path, {".gitignore": "gone\n"})
    task.git("rm", "-q", "--cached", "gone")
    assert task.commit(everything=True) == ["A", ".gitignore", "D", "gone"]


def test_a_refused_commit_leaves_the_index_as_it_was(task):
    task.stage({"f": text(line3="x")})
    write(task.path, {"f": text(line3="y"), "intended": "1\n", "new": "2\n"})
    task.git("add", "--intent-to-add", "intended")
    before = task.git("status", "--porcelain=2")
    task.hook("echo lint; exit 1")
    with pytest.raises(Problem, match="lint"):
        task.commit(everything=True)
    assert task.git("status", "--porcelain=2") == before


def test_a_merge_is_not_concluded_without_files_that_it_brought(task):
    task.stage({"mine": "1\n"})
    task.commit(everything=True)
    write(task.path, {"seen": "seen\n"})
    shown = task.listed()
    commit(task.repo, {"theirs": "theirs\n"})
    task.git("merge", "--no-commit", "main")
    with pytest.raises(Problem, match=r"merge under way .* not listed: theirs"):
        task.commit(shown, everything=True)
    task.commit(task.listed(), everything=True)
    assert task.git("diff", "--name-only", "HEAD^2").split() == ["mine", "seen"]


def test_undoing_a_discard_brings_back_only_what_it_took_from_the_index(task):
    task.stage({"f": text(line3="staged")})
    write(task.path, {"f": text(line3="staged", line20="loose")})
    step = task.discard()
    commit(task.path, {"f": text(line39="later")})
    undone = task.undo(step)
    assert task.versions() == (
        text(line3="staged", line39="later"),
        text(line3="staged", line20="loose", line39="later"),
    )
    task.undo(undone)
    assert task.versions() == (text(line39="later"),) * 2


def test_undoing_a_discard_keeps_what_has_been_staged_in_the_same_lines_since(task):
    task.stage({"f": text(line3="staged")})
    step = task.discard()
    task.stage({"f": text(line3="only in the index")})
    write(task.path, {"f": text()})
    task.undo(step)
    assert task.versions() == (text(line3="only in the index"), text(line3="staged"))


@pytest.mark.parametrize("later", [{}, {"line39": "later"}])
def test_undoing_a_discard_that_recorded_only_what_it_found(task, later):
    """Earlier versions stored no more than that."""
    task.stage({"f": text(line3="staged")})
    step = task.bench.worktrees.checkpoints.steps.get(task.discard().id).step
    task.bench.worktrees.checkpoints.steps.update(step, left_staged="")
    commit(task.path, {"f": text(**later)})
    task.undo(step)
    both = text(line3="staged", **later)
    assert task.versions() == (text(**later) if later else both, both)


def test_discarded_lines_leave_the_index_of_a_partly_staged_file(task):
    task.stage({"f": text(line3="bad", line20="good")})
    write(task.path, {"f": text(line3="bad", line20="good", line39="loose")})
    before = task.versions()
    step = task.discard(Lines(added=[3], deleted=[3]))
    assert task.versions() == (text(line20="good"), text(line20="good", line39="loose"))
    task.undo(step)
    assert task.versions() == before


def merge_main(task):
    with suppress(AssertionError):  # It stops at a conflict.
        task.git("merge", "--no-commit", "--no-ff", "main")


def test_a_file_outside_a_sparse_checkout_is_committed_as_it_is_listed(task):
    task.git("sparse-checkout", "set", "inside")
    commit(task.repo, {"outside/theirs": "theirs\n"})
    merge_main(task)
    task.hook("exit 1")
    with pytest.raises(Problem):
        task.commit(task.listed(), everything=True)
    assert task.git("status", "--short") == "A  outside/theirs"
    task.hook("true")
    task.commit(task.listed(), everything=True)
    assert task.git("show", "HEAD:outside/theirs") == "theirs"


@pytest.mark.parametrize("everything", [True, False])
def test_what_is_staged_stays_when_an_agent_commits_during_a_hook(task, everything):
    task.stage({"f": text(line3="only in the index")})
    write(task.path, {"f": text(line3="loose")})
    before = task.versions()
    task.hook("unset GIT_INDEX_FILE; echo 1 > new; git add new; git commit -qn -m Agent new")
    with pytest.raises(Problem):
        task.commit(task.listed(), everything=everything)
    assert (task.versions(), task.git("status", "--short")) == (before, "MM f")


def test_a_file_that_the_commit_would_delete_is_listed_as_deleted(task):
    task.git("rm", "-q", "--cached", "gone")
    write(task.path, {"gone": "edited\n"})
    [file] = task.listed()
    assert (file.status, file.added, file.deleted) == ("deleted", 0, 1)
    assert task.commit([file], everything=False) == ["D", "gone"]


@pytest.mark.parametrize("resolution", ["ours", "both"])
def test_a_conflict_is_listed_as_not_staged_and_is_resolved_by_staging_it(task, resolution):
    commit(task.path, {"f": text(line3="ours")})
    commit(task.repo, {"f": text(line3="theirs"), "theirs": "1\n"})
    merge_main(task)
    write(task.path, {"f": text(line3=resolution)})
    assert {file.path: file.staged for file in task.listed()} == {"f": "no", "theirs": "yes"}
    task.review.stage(task.id, ["f"], True, task.bench.env)
    task.commit(task.listed(), everything=False)
    assert task.git("show", "HEAD:f") + "\n" == text(line3=resolution)
    assert task.git("rev-parse", "HEAD^2") == task.git("rev-parse", "main")


@pytest.mark.parametrize("everything", [True, False])
def test_a_merge_can_be_concluded_after_a_file_that_it_brought_was_deleted(task, everything):
    commit(task.repo, {"kept": "1\n", "unwanted": "2\n"})
    merge_main(task)
    (task.path / "unwanted").unlink()
    assert {file.path: file.staged for file in task.listed()} == {
        "kept": "yes",
        "unwanted": "partly",
    }
    task.commit(task.listed(), everything=everything)
    committed = task.git("diff", "--name-only", "HEAD^", "HEAD").split()
    assert committed == (["kept"] if everything else ["kept", "unwanted"])


def test_a_submodule_that_moved_after_it_was_shown_is_refused(task):
    task.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", task.repo, "module")
    task.commit(everything=True)
    commit(task.path / "module", {"f": "seen\n"})
    shown = task.listed()
    commit(task.path / "module", {"f": "unseen\n"})
    with pytest.raises(Problem, match="module has changed since it was listed"):
        task.commit(shown, everything=True)
    assert task.commit(task.listed(), everything=True) == ["M", "module"]


def test_discarding_lines_leaves_a_conflict_unresolved(task):
    commit(task.path, {"f": text(line3="ours", line30="unwanted")})
    commit(task.repo, {"f": text(line3="theirs")})
    merge_main(task)
    task.discard(Lines(added=[34], deleted=[30]))
    assert "unwanted" not in (task.path / "f").read_text()
    with pytest.raises(Problem, match="still have conflicts: f"):
        task.commit(everything=True)


def test_a_file_outside_a_sparse_checkout_is_not_said_to_be_discarded(task):
    commit(task.path, {"outside/new": "1\n"})
    task.git("sparse-checkout", "set", "inside")
    with pytest.raises(Problem, match="sparse checkout"):
        discard(task.bench, task.id, task.bench.diff(task.id, "outside/new"), None)
