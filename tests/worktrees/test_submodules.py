"""Merging, undo and the trash in a project with a submodule."""

import shutil
import time

import pytest

from autosteer.git.runner import Git
from autosteer.system.errors import Problem
from autosteer.worktrees.review.comparing import Comparison, FileRef
from tests.support.merging import files_of, merge
from tests.support.repos import commit, git, make_repo, write
from tests.support.trees import add_submodule
from tests.support.waiting import until

LATER = time.time() + 15 * 86_400


@pytest.fixture
def task(bench):
    project, repo = bench.add()
    library = make_repo(bench.folder / "library", {"code": "1\n", ".gitignore": ".env\nbuild/\n"})
    git(repo, "-c", "protocol.file.allow=always", "submodule", "-q", "add", library, "lib")
    commit(repo)
    worktree, path = bench.new(project, "task")
    bench.jobs.wait(bench.worktrees.set_ups.start(worktree, bench.env).job_id)
    return repo, library, worktree, path


def bump(repo, library):
    newer = commit(library, {"code": "2\n"})
    git(repo / "lib", "pull", "-q")
    commit(repo)
    return newer


def commit_first(bench, worktree):
    if bench.worktrees.review.uncommitted(worktree):
        bench.worktrees.review.commit(worktree, "Work", True, bench.env)


@pytest.mark.parametrize("rebase", [False, True])
def test_update_then_merge_keeps_a_teammates_submodule_bump(bench, task, rebase):
    repo, library, worktree, path = task
    commit(path, {"work": "1"})
    newer = bump(repo, library)
    bench.worktrees.merger.update(worktree, rebase, bench.env)
    write(path, {"more": "1"})
    commit_first(bench, worktree)
    merge(bench, worktree)
    assert git(repo, "rev-parse", "main:lib") == newer


def test_a_commit_in_a_submodule_is_undone_and_redone(bench, task):
    repo, _, worktree, path = task
    before = git(repo, "rev-parse", "main:lib")
    with bench.turn(worktree) as step:
        commit(path / "lib", {"code": "bad\n"})
        commit(path)
    undone = bench.worktrees.checkpoints.revert(step, "step")
    assert git(path / "lib", "rev-parse", "HEAD") == before and not git(
        path, "status", "--porcelain"
    )
    bench.worktrees.checkpoints.revert(undone.id, "step")
    assert (path / "lib/code").read_text() == "bad\n" and not git(path, "status", "--porcelain")


def test_main_can_check_out_the_submodule_commit_that_was_merged(bench, task):
    repo, _, worktree, path = task
    made = commit(path / "lib", {"code": "mine\n"})
    commit(path)
    assert not merge(bench, worktree).warning
    assert git(repo / "lib", "rev-parse", "HEAD") == made and not git(repo, "status", "--porcelain")


def test_expiry_keeps_a_commit_that_a_submodule_update_left_behind(bench, task):
    _, _, worktree, path = task
    commit(path / "lib", {"code": "mine\n"})
    git(path, "submodule", "-q", "update")
    bench.worktrees.trash.put(worktree, [], None)
    bench.worktrees.trash.expire(LATER)
    assert bench.worktrees.trash.items()


def test_a_clean_task_expires(bench, task):
    _, _, worktree, path = task
    commit(path, {"work": "1"})
    merge(bench, worktree)
    bench.worktrees.trash.put(worktree, [], None)
    assert not bench.worktrees.trash.measured()[0].at_risk
    bench.worktrees.trash.expire(LATER)
    assert not bench.worktrees.trash.items()


def test_a_thinned_task_comes_back_whole(bench, task):
    _, _, worktree, path = task
    commit(path / "lib", {"code": "mine\n"})
    write(path, {"lib/.env": "x", "lib/build/o": "1", "lib/new": "1"})
    before = git(path, "status", "--porcelain"), git(path / "lib", "status", "--porcelain")
    bench.worktrees.trash.put(worktree, [], None)
    bench.worktrees.trash.expire(LATER)
    bench.worktrees.trash.measured()
    bench.worktrees.trash.restore(worktree, bench.env)
    assert before == (
        git(path, "status", "--porcelain"),
        git(path / "lib", "status", "--porcelain"),
    )
    assert (path / "lib/.env").exists()


def test_commits_in_a_submodule_outlive_its_deleted_folder(bench, task):
    _, _, worktree, path = task
    git(path / "lib", "switch", "-q", "-c", "fix")
    commit(path / "lib", {"code": "mine\n"})
    shutil.rmtree(path)
    bench.worktrees.trash.put(worktree, [], None)
    bench.worktrees.trash.expire(LATER)
    assert bench.worktrees.trash.items()


def test_undoing_a_catch_up_leaves_the_submodule_as_it_was(bench, task):
    repo, library, worktree, path = task
    bump(repo, library)
    with bench.turn(worktree) as step:
        git(path, "merge", "-q", "main")
        git(path, "-c", "protocol.file.allow=always", "submodule", "-q", "update")
    bench.worktrees.checkpoints.revert(step, "step")
    assert git(path, "status", "--porcelain") == ""


def second_task(bench, first):
    worktree, path = bench.new(bench.read(first).project_id, "second")
    bench.jobs.wait(bench.worktrees.set_ups.start(worktree, bench.env).job_id)
    return worktree, path


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
@pytest.mark.parametrize("newer_first", [False, True])
@pytest.mark.in_ci("True-merge", "False-squash", "True-rebase")
def test_bumps_along_one_line_of_history_merge_to_the_newer(bench, task, method, newer_first):
    repo, library, *first = task
    tasks = [first, second_task(bench, first[0])]
    for number, (_, path) in enumerate(tasks):
        newest = commit(library, {"code": f"version {number}\n"})
        git(path / "lib", "pull", "-q", "origin", "main")
        commit(path, {f"work{number}": "1"})
    for worktree, _ in tasks[::-1] if newer_first else tasks:
        assert not predicted(bench, worktree)
        assert not merge(bench, worktree, method).warning
    assert git(repo, "rev-parse", "main:lib") == git(repo / "lib", "rev-parse", "HEAD") == newest
    assert {"work0", "work1"} < set(files_of(repo))
    assert all(bench.read(worktree).merged for worktree, _ in tasks)


def test_bumps_to_different_lines_of_history_conflict(bench, task):
    _, _, *first = task
    tasks = [first, second_task(bench, first[0])]
    for number, (_, path) in enumerate(tasks):
        commit(path / "lib", {"code": f"version {number}\n"})
        commit(path)
    assert predicted(bench, first[0]) == [["lib"]]
    merge(bench, first[0])
    with pytest.raises(Problem, match="conflicts with main in lib"):
        merge(bench, tasks[1][0])


def test_a_check_gets_the_submodule_commit_that_only_an_earlier_merge_brought(bench, task):
    repo, _, first, path = task
    second, other = second_task(bench, first)
    commit(path / "lib", {"code": "mine\n"})
    commit(path)
    commit(other, {"work": "1"})
    bench.settings.set("project.checkCommand", "grep mine lib/code", repo)
    merge(bench, first)
    merge(bench, second)
    assert "work" in files_of(repo)


def predicted(bench, worktree):
    project = bench.read(worktree).project_id
    return [collision.files for collision in bench.worktrees.conflicts.collisions(project)]


def test_an_undo_says_that_a_submodule_could_not_go_back(bench, task):
    repo, _, worktree, path = task
    commit(path / "lib", {"code": "2\n"})
    commit(path)
    merge(bench, worktree)
    write(repo, {"lib/code": "3\n"})
    with pytest.raises(Problem, match=r"The merge is undone\. The submodule in"):
        bench.worktrees.merger.undo(worktree, bench.env)
    assert (repo / "lib/code").read_text() == "3\n"


@pytest.mark.parametrize("is_on_the_way", [True, False])
def test_a_submodule_that_the_user_has_moved_goes_along_or_is_named(bench, task, is_on_the_way):
    repo, library, worktree, path = task
    commit(library, {"code": "2\n"})
    for checkout in (repo, path):
        git(checkout / "lib", "pull", "-q", "origin", "main")
    own = None if is_on_the_way else commit(repo / "lib", {"mine": "1"})
    made = commit(path / "lib", {"code": "3\n"})
    commit(path)
    assert bool(merge(bench, worktree).warning) != is_on_the_way
    assert git(repo / "lib", "rev-parse", "HEAD") == (own or made)


def test_an_update_names_a_new_submodule_that_is_still_empty(bench):
    project, repo = bench.add()
    worktree, path = bench.new(project, "task")
    add_submodule(repo, make_repo(bench.folder / "library"))
    assert str(path / "lib") in bench.worktrees.merger.update(worktree, False, bench.env).warning


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
@pytest.mark.in_ci("merge", "rebase")
def test_a_merges_hook_has_the_submodules_and_does_not_revert_one(bench, task, method):
    repo, _, worktree, path = task
    made = commit(path / "lib", {"code": "2\n"})
    commit(path)
    commit(repo, {"theirs": "1"})
    for name in ("pre-commit", "pre-merge-commit", "pre-rebase"):
        write(repo, {f".git/hooks/{name}": "#!/bin/sh -e\ncat lib/code\ngit add -A\n"})
        (repo / ".git/hooks" / name).chmod(0o755)
    bench.trust_all(bench.read(worktree).project_id)
    merge(bench, worktree, method)
    assert git(repo, "rev-parse", "main:lib") == made


@pytest.mark.parametrize("place", [".claude/shared", "shared"])
def test_instructions_that_are_imported_from_a_submodule_come_with_it(bench, place):
    project, repo = bench.add({"CLAUDE.md": f"@{place}/rules.md\n"})
    library = make_repo(bench.folder / "library", {"rules.md": "Be brief\n"})
    git(repo, "-c", "protocol.file.allow=always", "submodule", "-q", "add", library, place)
    commit(repo)
    worktree, path = bench.new(project, "task")
    bench.jobs.wait(bench.worktrees.set_ups.start(worktree, bench.env).job_id)
    read = bench.read(worktree)
    assert not read.set_up and not read.warning and (path / place / "rules.md").exists()


@pytest.mark.parametrize("method", ["merge", "squash"])
def test_a_merges_hook_has_the_submodule_that_the_task_adds(bench, method):
    project, repo = bench.add()
    worktree, path = bench.new(project, "task")
    add_submodule(path, make_repo(bench.folder / "library", {"code": "1"}))
    commit(repo, {"theirs": "1"})
    write(repo, {".git/hooks/commit-msg": "#!/bin/sh -e\ncat lib/code\n"})
    (repo / ".git/hooks/commit-msg").chmod(0o755)
    bench.trust_all(project)
    assert str(repo / "lib") in merge(bench, worktree, method).warning


@pytest.mark.parametrize("method", ["merge", "squash"])
def test_a_hook_has_a_folder_that_the_task_makes_a_submodule(bench, method):
    project, repo = bench.add({"lib/code": "1"})
    worktree, path = bench.new(project, "task")
    library = make_repo(bench.folder / "library", {"code": "1"})
    git(path, "rm", "-rq", "lib")
    git(path, "-c", "protocol.file.allow=always", "submodule", "-q", "add", library, "lib")
    commit(path)
    commit(repo, {"theirs": "1"})
    write(repo, {".git/hooks/commit-msg": "#!/bin/sh -e\ncat lib/code\n"})
    (repo / ".git/hooks/commit-msg").chmod(0o755)
    bench.trust_all(project)
    merge(bench, worktree, method)
    assert git(repo, "ls-tree", "main", "lib").startswith("160000")


def test_an_updates_hook_has_the_submodule_that_the_parent_adds(bench):
    project, repo = bench.add()
    library = make_repo(bench.folder / "library", {"code": "1"})
    worktree, path = bench.new(project, "task")
    commit(path, {"work": "1"})
    git(repo, "-c", "protocol.file.allow=always", "submodule", "-q", "add", library, "lib")
    commit(repo)
    write(repo, {".git/hooks/commit-msg": "#!/bin/sh -e\ncat lib/code\n"})
    (repo / ".git/hooks/commit-msg").chmod(0o755)
    bench.trust_all(project)
    bench.trust_all(project, path)
    bench.worktrees.merger.update(worktree, False, bench.env)
    assert git(path, "ls-tree", "HEAD", "lib").startswith("160000")


def test_a_submodule_in_the_way_of_a_plain_folder_is_named(bench):
    project, repo = bench.add()
    library = make_repo(bench.folder / "library", {"code": "1"})
    git(repo, "-c", "protocol.file.allow=always", "submodule", "-q", "add", library, "lib")
    commit(repo)
    worktree, path = bench.new(project, "task")
    git(path, "rm", "-rq", "lib")
    commit(path, {"lib/code": "2"})
    with pytest.raises(Problem, match="The submodule lib") as refusal:
        merge(bench, worktree)
    assert "Move the folder lib out" in refusal.value.hint
    (repo / "lib").rename(bench.folder / "kept")
    merge(bench, worktree)
    assert (repo / "lib/code").read_text() == "2"


@pytest.mark.parametrize("link", ["vendor/lib", "vendor"])
def test_a_link_in_a_submodules_place_deletes_none_of_its_files(bench, link):
    project, repo = bench.add()
    library = make_repo(bench.folder / "library", {"code": "1"})
    git(repo, "-c", "protocol.file.allow=always", "submodule", "-q", "add", library, "vendor/lib")
    commit(repo)
    worktree, path = bench.new(project, "task")
    (repo / "vendor/lib/notes").write_text("the only copy")
    git(path, "rm", "-rq", "vendor/lib")
    shutil.rmtree(path / "vendor", ignore_errors=True)
    (path / link).parent.mkdir(exist_ok=True)
    (path / link).symlink_to("packages/lib")
    commit(path, {"packages/lib/code": "2"})
    with pytest.raises(Problem, match="The submodule vendor/lib"):
        merge(bench, worktree)
    assert (repo / "vendor/lib/notes").exists()


def test_a_staged_submodule_bump_is_called_an_uncommitted_change(bench):
    project, repo = bench.add()
    library = make_repo(bench.folder / "library", {"code": "1"})
    git(repo, "-c", "protocol.file.allow=always", "submodule", "-q", "add", library, "lib")
    commit(repo)
    worktree, path = bench.new(project, "task")
    git(path, "update-index", "--cacheinfo", f"160000,{commit(library, {'code': '2'})},lib")
    git(path, "commit", "-qm", "Bump")
    commit(library, {"code": "3"})
    git(repo / "lib", "pull", "-q")
    git(repo, "add", "lib")
    with pytest.raises(Problem, match=r"Uncommitted files .* in the way: lib"):
        merge(bench, worktree)


def move_quietly(path, text):
    """In a folder below the top, so that the submodule's own folder keeps its time."""
    return commit(path / "lib", {"src/code": text})


@pytest.mark.parametrize("committed", [False, True])
def test_a_submodule_is_reviewed_only_at_the_commit_that_was_shown(bench, task, committed):
    _, _, worktree, path = task
    reading = bench.worktrees.reading

    def moved(text):
        move_quietly(path, text)
        if committed:
            commit(path)
        (listed,) = bench.changes(worktree, "parent")
        assert listed.stamp == bench.diff(worktree, "lib").stamp
        return listed.stamp

    def view(stamp):
        reading.mark_viewed(worktree, FileRef(path="lib"), stamp)

    def send(stamp):
        with reading.sending_review(worktree, {"lib": stamp}):
            pass

    for review in (view, send):
        shown, latest = moved(f"shown to {review.__name__}\n"), moved("later\n")
        assert shown != latest
        review(shown)
        assert [each.stamp for each in bench.changes(worktree, "review")] == [latest]
        review(latest)
        assert not bench.changes(worktree, "review")


def test_a_commit_in_a_submodule_is_listed_as_it_happens(bench, task):
    _, _, worktree, path = task
    wanted, lists = Comparison(worktree_id=worktree), {}

    def shown():
        """As a page does, which asks once for each revision."""
        if (revision := bench.worktrees.get(worktree).revision) not in lists:
            lists[revision] = bench.worktrees.reading.changes(wanted, as_counted=True)
        return [each.stamp for each in lists[revision]]

    move_quietly(path, "first\n")
    with bench.worktrees.watched():
        for number in range(4):  # The first counts may bring revisions of their own.
            if number == 2:
                git(path / "lib", "switch", "-qc", "fix/it")
            head = move_quietly(path, f"{number}\n")
            until(lambda head=head: shown() == [head[:12]])


def test_uncommitted_files_in_a_submodule_are_named_with_no_untrusted_filter_run(bench, task):
    _, _, worktree, path = task
    edits, ran = bench.worktrees.reading.submodule_edits, bench.folder / "ran"
    assert edits(worktree) == []
    git(path / "lib", "config", "filter.own.clean", f"touch {ran}; cat")
    write(path / "lib", {"code": "2\n", ".gitattributes": "* filter=own\n", ".env": "ignored\n"})
    assert sorted(edits(worktree)) == ["lib/.gitattributes", "lib/code"]
    assert not ran.exists()


def test_a_merge_names_what_it_leaves_uncommitted_in_a_submodule(app):
    library = make_repo(app.folder / "library", {"code": "1\n"})
    git(app.repo, "-c", "protocol.file.allow=always", "submodule", "-q", "add", library, "lib")
    commit(app.repo)
    path = app.json("worktree", "new", "task")["path"]
    app.cli("worktree", "setup", "task")
    commit(path, {"work": "1"})
    write(path, {"lib/code": "2\n"})
    done = app.cli("worktree", "merge", "task")
    assert "left out: lib/code" in done.stdout + done.stderr


def test_a_submodule_that_cannot_be_read_is_named_before_anything_is_merged(app):
    library = make_repo(app.folder / "library", {"code": "1\n"})
    git(app.repo, "-c", "protocol.file.allow=always", "submodule", "-q", "add", library, "lib")
    before = commit(app.repo)
    path = app.json("worktree", "new", "task")["path"]
    app.cli("worktree", "setup", "task")
    commit(path, {"work": "1"})
    git(f"{path}/lib", "config", "status.showUntrackedFiles", "bogus")
    assert "submodule lib" in app.cli("worktree", "merge", "task", code=1).stderr
    assert git(app.repo, "rev-parse", "HEAD") == before


def test_a_file_in_a_submodule_that_conflicts_is_named_once(bench, task):
    _, _, worktree, path = task
    head = git(path / "lib", "rev-parse", "HEAD")
    stages = f"0 {head}\tlib\n" + "".join(f"160000 {head} {stage}\tlib\n" for stage in "123")
    Git(path, bench.env).run("update-index", "--index-info", stdin=stages.encode())
    write(path, {"lib/new": "1"})
    assert bench.worktrees.reading.submodule_edits(worktree) == ["lib/new"]
