import os
import shutil
import subprocess

import psutil
import pytest

from autosteer.config.settings import SettingsChanged
from autosteer.system.errors import Problem
from autosteer.system.paths import own_command
from autosteer.worktrees.review.comparing import Comparison
from autosteer.worktrees.watcher.targets import TreeTarget
from tests.support.repos import commit, git, make_repo, write
from tests.support.waiting import until


def watchers():
    found = []
    for child in psutil.Process().children():
        try:
            found += [child] if child.cmdline()[-1:] == ["watch"] else []
        except psutil.Error:
            continue
    return found


@pytest.fixture
def live(bench):
    project, repo = bench.add({"a": "1\n", ".gitignore": "build/\n"})
    worktree, path = bench.new(project, "feat/x")

    def reaches(**wanted):
        until(lambda: wanted.items() <= dict(bench.worktrees.get(worktree)).items())

    with bench.worktrees.watched():
        yield repo, path, reaches


def test_counts_follow_files_and_refs(live):
    repo, path, reaches = live
    write(path, {"a": "2\n3\n"})
    reaches(added=2, deleted=1)
    for lines in (1, 2):  # The second edit needs a watch on the new folder.
        write(path, {"new/deep/b": "x\n" * lines})
        reaches(added=2 + lines)
    shutil.rmtree(path / "new")
    for lines in (3, 4):
        write(path, {"new/deep/b": "x\n" * lines})
        reaches(added=2 + lines)
    commit(path)
    reaches(ahead=1, added=6)
    commit(repo)
    reaches(behind=1)
    git(repo, "branch", "-m", "feat/x", "fix/y")
    reaches(branch="fix/y")


def test_a_folder_that_is_no_longer_ignored_is_watched(live):
    _, path, reaches = live
    write(path, {"build/out": "1\n", ".gitignore": ""})
    reaches(added=1)
    write(path, {"build/out": "1\n2\n"})
    reaches(added=2)


def test_watching_goes_on_after_a_name_that_is_not_utf8(live):
    _, path, reaches = live
    for number, name in enumerate(["b", os.fsdecode(b"caf\xe9"), "c", "d"], 1):
        write(path, {name: "1\n"})
        reaches(added=number)


def test_an_edit_that_keeps_the_counts_raises_the_revision(bench, live):
    _, path, reaches = live
    write(path, {"a": "2\n"})
    reaches(added=1)
    revision = bench.worktrees.all()[1].revision
    write(path, {"a": "3\n"})
    until(lambda: bench.worktrees.all()[1].revision > revision)


def test_worktrees_come_and_go(bench, live):
    repo, path, _ = live

    def listed():
        return [(worktree.branch, worktree.missing) for worktree in bench.worktrees.all()[1:]]

    git(repo, "worktree", "add", "-q", "../theirs")
    until(lambda: listed() == [("feat/x", False), ("theirs", False)])
    write(bench.folder / "theirs", {"b": "1\n"})
    until(lambda: bench.worktrees.all()[2].added == 1)
    git(repo, "worktree", "remove", "--force", "../theirs")
    path.rename(bench.folder / "away")
    until(lambda: listed() == [("feat/x", True)])
    (bench.folder / "away").rename(path)
    for lines in (1, 2):
        write(path, {"b": "x\n" * lines})
        until(lambda lines=lines: bench.worktrees.all()[1].added == lines)


def test_settings_edited_on_disk_are_published(bench, live):
    events = bench.events(SettingsChanged)
    for theme in ("dark", "light"):
        write(
            bench.folder,
            {".config/ccmanager/config.json": f'{{"settings": {{"theme": "{theme}"}}}}'},
        )
        until(lambda theme=theme: events and events[-1].config.settings.theme == theme)


def test_a_killed_watcher_is_replaced(live):
    _, path, reaches = live
    write(path, {"b": "1\n"})
    reaches(added=1)
    until(watchers)[0].kill()
    write(path, {"c": "1\n"})
    reaches(added=2)


def test_there_is_a_watcher_only_while_someone_looks(bench, monkeypatch):
    monkeypatch.setattr("autosteer.worktrees.catalog.live.LINGER_SECONDS", 0)
    bench.add()
    until(lambda: not watchers())
    with bench.worktrees.watched():
        until(watchers)
    until(lambda: not watchers())


def test_the_watcher_leaves_with_its_parent():
    assert subprocess.run(own_command("watch"), input=b"[]\n").returncode == 0


def test_ignored_folders_and_files_are_skipped_unless_git_tracks_them(tmp_path):
    repo = make_repo(tmp_path, {"src/a": "", "dist/kept/b": ""})
    write(
        repo,
        {".gitignore": "node_modules/\ndist/\n*.log\n", "node_modules/x/y": "", "dist/z/c": ""},
    )
    tree = TreeTarget(str(repo))
    tree.scan()
    assert tree.folders == {str(repo / name) for name in ("", "src", "dist", "dist/kept")}
    assert tree.notice([f"{repo}/src/debug.log"]) == (set(), False)
    assert tree.notice([f"{repo}/dist/kept/b"]) == ({("edit", f"{repo}\0dist/kept/b")}, False)


def test_what_was_written_while_nobody_looked_is_listed_at_once(bench):
    project, _ = bench.add({"a": "1\n"})
    worktree, path = bench.new(project, "task")

    def listed():
        found = bench.worktrees.reading.changes(Comparison(worktree_id=worktree), as_counted=True)
        return [change.path for change in found]

    assert listed() == []
    write(path, {"b": "new\n"})
    with bench.worktrees.watched():
        assert listed() == ["b"]
        (path / "b").unlink()
        until(lambda: listed() == [])
        write(path, {"c": "new\n"})
        until(lambda: listed() == ["c"])


@pytest.mark.parametrize(
    ("target", "move", "remove"),
    [
        ("other", "branch -f other", "branch -D other"),
        ("main..other", "branch -f other", "branch -D other"),
        ("builds/last", "tag -f builds/last", "tag -d builds/last"),
        ("FETCH_HEAD", "fetch -q .", "fetch -q . refs/none/*:refs/none/*"),
    ],
)
def test_a_comparison_is_told_when_its_name_moves(bench, target, move, remove):
    project, repo = bench.add({"a": "1\n"})
    worktree, path = bench.new(project, "task")
    git(repo, "switch", "-qc", "later")
    commit(repo, {"a": "2\n"})
    git(repo, "switch", "-q", "main")
    git(path, *move.split(), "main")
    lists = {}

    def listed(name):
        wanted = Comparison(worktree_id=worktree, scope="revision", target=name)
        try:
            return [each.path for each in bench.worktrees.reading.changes(wanted, as_counted=True)]
        except Problem as problem:
            return problem.code

    def shown():
        """As a page does, which asks once for each revision. A second one compares with main."""
        if (revision := bench.worktrees.get(worktree).revision) not in lists:
            lists[revision], _ = listed(target), listed("main")
        return lists[revision]

    with bench.worktrees.watched():
        assert shown() == []
        for _ in range(2):  # The first count may bring a revision of its own.
            git(path, *move.split(), "later")
            until(lambda: shown() == ["a"])
            git(path, *remove.split())
            until(lambda: shown() == "not_found")
