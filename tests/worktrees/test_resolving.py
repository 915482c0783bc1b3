"""Resolving the conflicts of an operation in a worktree."""

import os
import random
import subprocess
from pathlib import Path

import pytest

from autosteer.git.markers import find_blocks, leftover_lines, split_lines
from autosteer.system.errors import Problem
from autosteer.tasks import briefs
from autosteer.worktrees.resolving.model import Choice
from tests.support.merging import files_of, merge
from tests.support.repos import GIT_ENV, commit, git, make_repo, write
from tests.support.stand_ins import script
from tests.support.trees import add_submodule, contents

GAP = "".join(f"line {n}\n" for n in range(8))


def two(word):
    return f"{word} 1\n{GAP}{word} 2\n"


class Clash:
    """A task and its parent, which have both changed the same files."""

    def __init__(self, bench, base, ours, theirs):
        self.bench = bench
        self.project, self.repo = bench.add({"mine": "1\n", **base})
        self.id, self.path = bench.new(self.project, "task")
        for folder, files in ((self.path, ours), (self.repo, theirs)):
            for name in (name for name, content in files.items() if content is None):
                (folder / name).unlink()
            commit(folder, {name: text for name, text in files.items() if text is not None})

    @property
    def resolver(self):
        return self.bench.worktrees.resolver

    def begin(self, rebase=None):
        return self.resolver.begin(self.id, self.bench.env, rebase)

    def git_until_it_stops(self, *arguments):
        env = {**self.bench.env, **GIT_ENV}
        assert subprocess.run(["git", *arguments], cwd=self.path, env=env).returncode == 1

    def states(self):
        return {file.path: file.state for file in self.resolver.read(self.id).files}

    def take(self, path, take, block=None, text="", digest=None):
        digest = digest or self.resolver.file(self.id, path).digest
        wanted = {"path": path, "take": take, "block": block, "text": text, "digest": digest}
        return self.resolver.choose(Choice(worktree_id=self.id, **wanted), self.bench.env)

    def conclude(self, digest=None):
        return self.resolver.conclude(self.id, self.bench.env, digest).next

    def undo(self, step):
        with self.resolver.taking_back(step):
            return self.bench.worktrees.checkpoints.revert(step.id, "step")

    def everything(self):
        asked = (("ls-files", "--stage"), ("rev-parse", "HEAD", "task"), ("status",))
        return contents(self.path), [git(self.path, *each) for each in asked]


@pytest.fixture
def clash(bench):
    return Clash(bench, {"a": two("base")}, {"a": two("task")}, {"a": two("main"), "new": "1\n"})


@pytest.mark.parametrize(
    ("style", "encoding", "ending"),
    [("merge", "utf-8", "\n"), ("diff3", "latin-1", "\r\n"), ("zdiff3", "utf-8-sig", "\r\n")],
)
def test_each_choice_keeps_the_encoding_and_the_line_ends(bench, style, encoding, ending):
    def encoded(text):
        return text.replace("\n", ending).encode(encoding)

    def version(word):
        return {"a": encoded("é\n" + GAP.join([f"{word} é\n"] * 3) + GAP + word)}

    clash = Clash(bench, version("base"), version("task"), version("main"))
    git(clash.repo, "config", "merge.conflictStyle", style)
    begun = clash.begin()
    assert (begun.ours, begun.theirs, begun.files[0].conflicts) == ("task", "main", 4)
    first = clash.resolver.file(clash.id, "a").blocks[0]
    assert (first.ours, first.base) == ("task é\n", None if style == "merge" else "base é\n")
    clash.take("a", "both", 1)
    clash.take("a", "ours", 0)
    clash.take("a", "text", 0, "mine ü")
    clash.take("a", "theirs", 0)
    assert clash.conclude() is None
    wanted = "é\n" + GAP.join(["task é\n", "task é\nmain é\n", "mine ü\n", "main"])
    assert (clash.path / "a").read_bytes() == encoded(wanted)
    assert not git(clash.path, "status", "--short") and not bench.read(clash.id).behind


@pytest.mark.parametrize("take", ["ours", "theirs"])
def test_files_that_cannot_have_markers_wait_for_a_choice(bench, take):
    utf16 = {word: f"{word}\n".encode("utf-16") for word in ("base", "task", "main")}
    base = {"bin": b"\0base", "gone": "1\n", "old": GAP, "wide": utf16["base"], "lock": "1\n"}
    ours = {"bin": b"\0task", "gone": None, "old": None, "to-task": GAP, "wide": utf16["task"]}
    theirs = {"bin": b"\0main", "gone": "2\n", "old": None, "to-main": GAP, "wide": utf16["main"]}
    ours |= {"added": "task\n", "lock": "2\n"}
    theirs |= {"added": "main\n", "lock": "3\n"}
    clash = Clash(bench, base | {".gitattributes": "lock -merge\n"}, ours, theirs)
    clash.begin()
    whole = dict.fromkeys(["bin", "gone", "lock", "old", "to-main", "to-task", "wide"], "choice")
    assert clash.states() == {"added": "markers", **whole}
    clash.take("added", take)
    with pytest.raises(Problem, match="still to be chosen for bin"):
        clash.conclude()
    wanted = git(clash.repo, "rev-parse", f"{'task' if take == 'ours' else 'main'}^{{tree}}")
    for path in whole:
        clash.take(path, take)
    clash.conclude()
    assert git(clash.path, "rev-parse", "HEAD^{tree}") == wanted
    assert not git(clash.path, "status", "--short")


def test_both_sides_of_a_first_line_have_one_byte_order_mark(bench):
    clash = Clash(bench, *({"a": f"{word}\n".encode("utf-8-sig")} for word in "xyz"))
    clash.begin()
    clash.take("a", "both")
    assert (clash.path / "a").read_bytes() == "y\nz\n".encode("utf-8-sig")


def test_an_lfs_pointer_with_markers_is_never_committed(bench):
    clash = Clash(bench, {".gitattributes": "*.png filter=lfs merge=lfs -text\n"}, {}, {})
    git(clash.repo, "lfs", "install", "--local")
    commit(clash.path, {"a.png": b"\0task"})
    commit(clash.repo, {"a.png": b"\0main"})
    bench.trust_all(clash.project)
    clash.begin()
    assert clash.states() == {"a.png": "choice"}
    with pytest.raises(Problem, match="pointer"):
        clash.take("a.png", "file")
    step = clash.take("a.png", "theirs")
    assert (clash.path / "a.png").read_bytes() == b"\0main"
    clash.undo(step)
    git(clash.path, "add", "a.png")
    with pytest.raises(Problem, match="markers are left"):
        clash.conclude()


@pytest.mark.parametrize("take", ["ours", "theirs", "file"])
def test_a_link_is_resolved_without_following_it(bench, take):
    clash = Clash(bench, {}, {}, {})
    write(bench.folder, {"ours": "1\n", "theirs": "2\n"})
    for folder, side in ((clash.path, "ours"), (clash.repo, "theirs")):
        (folder / "link").symlink_to(bench.folder / side)
        commit(folder)
    clash.begin()
    before = clash.everything()
    clash.undo(clash.take("link", take))
    assert clash.everything() == before
    clash.take("link", take)
    assert clash.conclude() is None and not git(clash.path, "status", "--short")
    assert (clash.path / "link").readlink().name == take.replace("file", "ours")
    assert [(bench.folder / side).read_text() for side in ("ours", "theirs")] == ["1\n", "2\n"]


@pytest.mark.parametrize("checked_out", [False, True])
@pytest.mark.parametrize("take", ["ours", "theirs", "file"])
@pytest.mark.in_ci("ours-False", "theirs-True", "file-True")
def test_a_submodule_is_resolved_and_keeps_its_files(bench, take, checked_out):
    clash, sides = Clash(bench, {}, {}, {}), {}
    library = make_repo(bench.folder / "library", {"code": "1\n"})
    for side in ("ours", "theirs"):
        git(library, "switch", "-qc", side, "main")
        sides[side] = commit(library, {"code": side})
    for folder, side in ((clash.path, "ours"), (clash.repo, "theirs")):
        git(folder, "-c", "protocol.file.allow=always", "submodule", "-q", "add", library, "lib")
        git(folder / "lib", "checkout", "-q", sides[side])
        commit(folder)
    if checked_out:
        write(clash.path, {"lib/notes": "mine\n"})
    else:
        git(clash.path, "submodule", "-q", "deinit", "lib")
    clash.begin()
    assert clash.states() == {"lib": "choice"}
    if take == "file" and not checked_out:
        with pytest.raises(Problem, match="not checked out"):
            clash.take("lib", take)
        return
    before = clash.everything()
    clash.undo(clash.take("lib", take))
    assert clash.everything() == before
    clash.take("lib", take)
    assert clash.conclude() is None
    assert git(clash.path, "rev-parse", "HEAD:lib") == sides.get(take, sides["ours"])
    assert (clash.path / "lib/notes").exists() == checked_out
    assert not git(clash.path, "status", "--short", "--ignore-submodules=dirty")


def test_a_choice_applies_only_to_what_was_shown_and_can_be_undone(clash):
    shown = clash.begin().files[0].digest
    write(clash.path, {"a": (clash.path / "a").read_text() + "by the agent\n"})
    before = clash.everything()
    with pytest.raises(Problem, match="has changed since it was shown"):
        clash.take("a", "ours", digest=shown)
    with pytest.raises(Problem, match="has no conflict"):
        clash.take("../shop/a", "ours", digest=shown)
    step = clash.take("a", "theirs")
    assert clash.states() == {"a": "resolved"}
    clash.undo(step)
    assert clash.everything() == before


def test_continue_refuses_markers_even_staged_ones_but_not_those_that_a_side_had(bench):
    example = "<<<<<<< HEAD\nx\n=======\ny\n>>>>>>> other\n"
    versions = ({"a": f"{example}{GAP}{word}\n"} for word in ("base", "task", "main"))
    clash = Clash(bench, *versions)
    assert clash.begin().files[0].conflicts == 1
    git(clash.path, "add", "a")
    for text in ((clash.path / "a").read_text(), f"{example}{GAP}task\n=======\nmain\n"):
        write(clash.path, {"a": text})
        with pytest.raises(Problem, match="markers are left at a:"):
            clash.conclude()
    write(clash.path, {"a": f"{example}{GAP}seen\n"})
    shown = clash.resolver.read(clash.id).digest
    write(clash.path, {"a": f"{example}{GAP}by hand\n", "mine": "edited"})
    with pytest.raises(Problem, match="has changed since it was shown"):
        clash.conclude(shown)
    clash.conclude()
    assert git(clash.path, "show", "HEAD:a").endswith("by hand")
    assert git(clash.path, "status", "--short") == " M mine"


def test_a_rebase_names_its_sides_and_stops_at_each_conflict_also_after_a_restart(bench, clash):
    commit(clash.path, {"a": two("later")}, "Second")
    clash.git_until_it_stops("rebase", "main")
    bench.restart()
    now = clash.resolver.read(clash.id)
    assert (now.kind, now.ours, now.theirs, now.step, now.steps) == ("rebase", "main", "task", 1, 2)
    assert clash.resolver.file(clash.id, "a").blocks[0].ours == "main 1\n"
    assert "still have conflicts:\n```\na\n" in briefs.under_way(now)
    clash.take("a", "ours")
    assert clash.conclude().subject == "Second"
    clash.take("a", "theirs")
    assert clash.conclude() is None
    assert git(clash.path, "log", "--format=%s", "main..task") == "Second"


@pytest.mark.parametrize("message", ["#12 Round up", "Round up\n\n## Why\n#12 asks for it."])
def test_a_rebased_commit_keeps_the_lines_of_its_message_that_look_like_comments(clash, message):
    git(clash.path, "commit", "-q", "--amend", "-m", message)
    commit(clash.path, {"later": "1\n"}, "#13 Later")
    clash.begin(rebase=True)
    clash.take("a", "both")
    assert clash.conclude() is None
    assert git(clash.path, "log", "--format=%B", "main..") == f"#13 Later\n\n{message}\n"


@pytest.mark.parametrize("is_series", [False, True])
@pytest.mark.parametrize("message", ["#12 Round up", "Round up\n\n## Why\n#12 asks for it."])
def test_a_picked_commit_keeps_the_lines_that_look_like_comments(clash, message, is_series):
    git(clash.repo, "commit", "-q", "--amend", "-m", message, "--author", "Ann <ann@example.com>")
    if is_series:
        commit(clash.repo, {"later": "1\n"}, "#13 Later")
    clash.git_until_it_stops("cherry-pick", *["main~"] * is_series, "main")
    clash.take("a", "both")
    assert clash.conclude() is None
    log = ("log", f"-{1 + is_series}", "--format=%an %B")
    assert git(clash.path, *log) == git(clash.repo, *log)
    assert "herry-pick" not in git(clash.path, "status")


@pytest.mark.parametrize("message", ["#12 Take main", "Take main\n\n## Why\n#12 needs it."])
def test_a_merge_keeps_the_lines_that_look_like_comments(clash, message):
    clash.git_until_it_stops("merge", "-m", message, "main")
    clash.take("a", "both")
    assert clash.conclude() is None
    assert git(clash.path, "log", "-1", "--merges", "--format=%B") == f"{message}\n"


def test_a_rebase_of_merges_goes_on_after_its_abort_was_undone(clash):
    git(clash.path, "switch", "-qc", "side", "HEAD~")
    commit(clash.path, {"side": "1\n"})
    git(clash.path, "switch", "-q", "task")
    git(clash.path, "merge", "-q", "-m", "Why it went in", "side")
    clash.git_until_it_stops("rebase", "--rebase-merges", "main")
    clash.undo(clash.resolver.abort(clash.id, clash.bench.env))
    clash.take("a", "theirs")
    assert clash.conclude() is None
    assert git(clash.path, "log", "--merges", "--format=%s") == "Why it went in"


def test_a_binary_file_that_was_only_touched_does_not_hold_up_a_rebase(bench):
    clash = Clash(bench, {"a": "0\n", "logo": b"\0a"}, {"a": "1\n"}, {"a": "2\n"})
    os.utime(clash.path / "logo", (1, 1))
    clash.begin(rebase=True)
    write(clash.path, {"logo": b"\0b"})
    assert clash.resolver.read(clash.id).left_out == ["logo"]
    write(clash.path, {"logo": b"\0a"})
    os.utime(clash.path / "logo", (2, 2))
    assert clash.resolver.read(clash.id).left_out == []
    clash.take("a", "theirs")
    assert clash.conclude() is None


def test_a_rebase_keeps_a_merge_that_was_resolved_to_change_nothing(clash):
    message = "Why it went in\n\n#12 is fixed"
    git(clash.path, "merge", "-q", "-s", "ours", "-m", message, "main")
    commit(clash.path, {"later": "1\n"}, "Later")
    clash.git_until_it_stops("rebase", "--rebase-merges", "--force-rebase", "main~")
    clash.take("a", "ours")
    git(clash.path, "rm", "-qf", "new")
    assert clash.conclude() is None
    assert git(clash.path, "log", "--merges", "--format=%B").strip() == message
    assert git(clash.path, "log", "-1", "--format=%s") == "Later"


def test_a_merge_whose_editor_was_left_does_not_commit_the_instructions_of_git(bench):
    clash = Clash(bench, {}, {"a": "1\n"}, {"b": "1\n"})
    env = {**bench.env, **GIT_ENV, "GIT_EDITOR": "kill -TERM $PPID #"}  # `nohup` would ignore HUP.
    assert subprocess.run(["git", "merge", "--edit", "main"], cwd=clash.path, env=env).returncode
    assert clash.conclude() is None
    assert git(clash.path, "log", "-1", "--format=%B") == "Merge branch 'main' into task\n"


@pytest.mark.parametrize("command", ["cherry-pick", "revert"])
def test_a_series_that_waits_after_a_plain_commit_is_not_called_finished(bench, clash, command):
    commit(clash.repo, {"later": "1\n"})
    clash.git_until_it_stops(command, "main~", "main")
    clash.take("a", "both")
    git(clash.path, "commit", "-qm", "By hand")
    for ask in (clash.conclude, lambda: clash.resolver.show(clash.id)):
        with pytest.raises(Problem, match=f"series of {command}s") as failure:
            ask()
        assert f"git {command} --continue" in failure.value.hint
    git(clash.path, command, "--quit")
    assert clash.resolver.show(clash.id) is None


def test_a_series_does_not_go_on_into_a_step_that_an_edit_would_stop(clash):
    commit(clash.repo, {"mine": "later\n"})
    clash.git_until_it_stops("cherry-pick", "main~", "main")
    clash.take("a", "both")
    write(clash.path, {"mine": "edited\n"})
    before = clash.everything()
    with pytest.raises(Problem, match=r"mine .* a later step"):
        clash.conclude()
    assert clash.everything() == before


def test_a_squash_in_a_rebase_gets_none_of_gits_own_comments(clash):
    git(clash.path, "commit", "-q", "--amend", "-m", "Round up\n\n## Why")
    commit(clash.path, {"a": two("later")}, "Later")
    todo = "pick {}\nsquash {}\n".format(*git(clash.path, "rev-parse", "HEAD~", "HEAD").split())
    write(clash.repo, {".git/todo": todo})
    clash.git_until_it_stops(
        "-c", f"sequence.editor=cp '{clash.repo}/.git/todo'", "rebase", "-i", "main"
    )
    for _ in range(2):
        clash.take("a", "both")
        clash.conclude()
    assert git(clash.path, "log", "--format=%B", "main..") == "Round up\n\nLater\n"


def test_continue_names_stashed_edits_that_come_back_with_conflicts(bench, clash):
    write(clash.path, {"a": two("uncommitted")})
    clash.git_until_it_stops("rebase", "--autostash", "main")
    clash.take("a", "both")
    assert "conflict in a" in clash.resolver.conclude(clash.id, bench.env).warning
    assert "uncommitted 1" in git(clash.path, "show", "stash:a")


@pytest.mark.parametrize("is_edited", [False, True])
def test_continue_says_so_if_stashed_edits_cannot_come_back_at_all(bench, clash, is_edited):
    write(clash.path, {"mine": "stashed\n"})
    clash.git_until_it_stops("merge", "--autostash", "main")
    clash.take("a", "both")
    if is_edited:
        write(clash.path, {"mine": "edited meanwhile\n"})
    warning = clash.resolver.conclude(clash.id, bench.env).warning
    assert ("git stash pop" in (warning or "")) == is_edited
    assert ((clash.path / "mine").read_text() == "stashed\n") != is_edited


def test_markers_that_each_side_added_itself_are_no_conflict(bench):
    first, last = "Usage\n=======\n\n", "\nHistory\n=======\n"
    ours, theirs = {"README": first + GAP, "a": "1\n"}, {"README": GAP + last, "a": "2\n"}
    clash = Clash(bench, {"README": GAP}, ours, theirs)
    clash.begin()
    assert clash.states() == {"a": "markers"}


def test_a_file_that_git_put_aside_names_its_real_path(bench):
    base = {"guide": "1\n", "guide~old": "1\n"}
    ours = {"guide": "2\n", "docs": "1\n", "guide~old": "2\n"}
    clash = Clash(bench, base, ours, {"guide": None, "guide~old": None, "docs/a": "2\n"})
    (clash.repo / "guide").symlink_to("mine")
    commit(clash.repo)
    assert {file.path: file.put_aside_from for file in clash.begin().files} == {
        "docs~HEAD": "docs",
        "guide": None,
        "guide~HEAD": "guide",
        "guide~old": None,
    }


@pytest.mark.parametrize("command", ["merge", "rebase", "cherry-pick", "revert"])
def test_an_abort_comes_back_whole_with_undo(bench, clash, command):
    commit(clash.repo, {"last": "1"})
    start = git(clash.path, "rev-parse", "HEAD")
    commits = {"cherry-pick": ["main", "main~"], "revert": ["main~"]}.get(command, ["main"])
    clash.git_until_it_stops(command, *commits)
    assert bench.read(clash.id).operation == command
    clash.take("a", "both", 0)
    write(clash.path, {"new": "edited after it was staged", "mine": "edited", "loose": "1"})
    before = clash.everything()

    step = clash.resolver.abort(clash.id, bench.env)
    assert (bench.read(clash.id).operation, bench.read(clash.id).head) == (None, start)
    assert (clash.path / "a").read_text() == two("task")
    back = clash.undo(step)
    assert clash.everything() == before
    with pytest.raises(Problem, match="without its files"):
        clash.undo(back)
    clash.take("a", "theirs")
    if command == "rebase":
        with pytest.raises(Problem, match="edits that are no part of it"):
            clash.conclude()
    git(clash.path, "restore", "mine")
    git(clash.path, "add", "new")
    assert clash.conclude() is None


def test_an_abort_that_is_undone_too_late_gives_back_only_the_files(bench, clash):
    clash.begin()
    write(clash.path, {"a": "resolved by hand\n"})
    step = clash.resolver.abort(clash.id, bench.env)
    commit(clash.path, {"later": "1"})
    with pytest.raises(Problem, match="only its files"):
        clash.undo(step)
    assert git(clash.path, "status", "--short") == " M a\n?? new"


@pytest.mark.parametrize("rebase", [False, True])
def test_after_a_squash_it_begins_from_the_squashed_commit(bench, rebase):
    clash = Clash(bench, {"a": "base\n"}, {"a": "first\n", "debug": "1\n"}, {})
    merge(bench, clash.id)
    commit(clash.repo, {"a": "main\n"})
    (clash.path / "debug").unlink()
    commit(clash.path, {"a": "second\n"})
    with pytest.raises(Problem, match="resolve task --begin"):
        bench.worktrees.merger.update(clash.id, rebase, bench.env)
    assert clash.begin().kind == ("rebase" if rebase else "merge")
    assert bench.read(clash.id).blocker is None
    clash.take("a", "both")
    assert clash.conclude() is None
    merge(bench, clash.id)
    assert files_of(clash.repo) == ["a", "mine"]


@pytest.mark.parametrize("rebase", [False, True])
@pytest.mark.parametrize("path", ["a", "new"])
def test_beginning_overwrites_neither_an_edit_nor_an_ignored_file(clash, path, rebase):
    write(clash.repo, {".git/info/exclude": "new\n"})
    write(clash.path, {path: "only here"})
    before = clash.everything()
    with pytest.raises(Problem) as failure:
        clash.begin(rebase)
    assert failure.value.code == "dirty" and clash.everything() == before


def test_a_rebase_spares_an_ignored_file_that_was_once_committed(clash):
    commit(clash.path, {".env": "by mistake"})
    git(clash.path, "rm", "-q", "--cached", ".env")
    commit(clash.path, {".gitignore": ".env\n"})
    write(clash.path, {".env": "only here"})
    before = clash.everything()
    with pytest.raises(Problem, match=r"\.env"):
        clash.begin(rebase=True)
    assert clash.everything() == before


@pytest.mark.parametrize("command", ["rebase", "rebase --apply", "cherry-pick", "revert"])
def test_going_on_spares_an_ignored_file_that_a_later_step_writes(clash, command):
    command, *options = command.split()
    folder = clash.path if command == "rebase" else clash.repo
    commit(folder, {".env": "by mistake"})
    commit(folder, {"other": "1\n"})
    git(folder, "rm", "-q", ".env")
    git(folder, "commit", "-qm", "Untrack it")
    write(clash.repo, {".git/info/exclude": ".env\n"})
    steps = {"rebase": ["main"], "cherry-pick": ["..main"], "revert": ["main~3", "main"]}
    clash.git_until_it_stops(command, *options, *steps[command])
    write(clash.path, {".env": "only here"})
    clash.take("a", "both")
    before = clash.everything()
    with pytest.raises(Problem, match=r"\.env") as failure:
        clash.conclude()
    assert clash.everything() == before and "Move them" in failure.value.hint
    (clash.path / ".env").unlink()
    assert clash.conclude() is None


def test_going_on_spares_one_that_a_later_merge_step_writes(clash):
    git(clash.path, "switch", "-q", "--orphan", "side")
    commit(clash.path, {".env": "by mistake"})
    git(clash.path, "switch", "-q", "task")
    git(clash.path, "merge", "-q", "--no-edit", "--allow-unrelated-histories", "side")
    side, merged = git(clash.path, "rev-parse", "side", "HEAD").split()
    todo = f"pick {git(clash.path, 'rev-parse', 'HEAD~')}\nmerge -C {merged} {side}\n"
    write(clash.repo, {".git/info/exclude": ".env\n", ".git/todo": todo})
    clash.git_until_it_stops(
        "-c", f"sequence.editor=cp '{clash.repo}/.git/todo'", "rebase", "-i", "main"
    )
    write(clash.path, {".env": "only here"})
    clash.take("a", "both")
    with pytest.raises(Problem, match=r"in the way: \.env"):
        clash.conclude()


def test_a_submodule_that_a_later_step_adds_is_not_in_its_own_way(bench, clash):
    add_submodule(clash.path, make_repo(bench.folder / "library", {"code": "1\n"}))
    write(clash.path, {"lib/notes": "mine\n"})
    clash.begin(rebase=True)
    clash.take("a", "both")
    assert clash.conclude() is None
    assert git(clash.path, "ls-files", "lib") == "lib"
    assert (clash.path / "lib/notes").read_text() == "mine\n"


def test_a_hook_that_refuses_leaves_the_merge_under_way(bench, clash):
    clash.begin()
    clash.take("a", "ours")
    script(clash.repo / ".git/hooks/pre-commit", "echo Not yet; exit 1")
    bench.trust_all(clash.project, clash.path)
    with pytest.raises(Problem, match="Not yet"):
        clash.conclude()
    assert clash.states() == {"a": "resolved"}


@pytest.mark.parametrize("style", [[], ["--diff3"], ["--zdiff3"]])
def test_choosing_one_side_everywhere_agrees_with_git(tmp_path, style):
    pick = random.Random(len(style))
    for _ in range(25):
        base = [f"line {n}\n" for n in range(30)]
        texts = {"ours": list(base), "base": base, "theirs": list(base)}
        for name in ("ours", "theirs") * 5:
            at = pick.randrange(len(texts[name]))
            texts[name][at : at + pick.randrange(3)] = [f"{name} {at}\n"] * pick.randrange(3)
        texts["ours"].insert(pick.randrange(20), "=======\n")
        write(tmp_path, {name: "".join(lines) for name, lines in texts.items()})

        def merged(*options, names=tuple(texts)):
            command = ["git", "merge-file", "-p", *style, *options, *names]
            return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout

        sides = ["".join(texts[name]) for name in ("ours", "theirs")]
        for side in ("ours", "theirs"):
            lines = split_lines(merged())
            for block in reversed(find_blocks(lines, sides)):
                lines[block.start : block.stop] = getattr(block, side)
            assert "".join(lines) == merged(f"--{side}") and not leftover_lines(lines, sides)


def test_the_command_line_resolves_aborts_and_hands_over(app):
    path = app.json("worktree", "new", "task")["path"]
    for folder, word in ((path, "task"), (app.repo, "main")):
        commit(folder, {"a": f"{word}\n", "b": f"{word}\n"})
    resolve = ("worktree", "resolve", "task")
    commit(app.repo, {"new": "1\n"})
    write(Path(path), {"new": "mine\n"})
    assert "in the way: new" in app.cli(*resolve, "--begin", code=1).stderr
    Path(path, "new").unlink()
    assert "Ours is task; theirs is main" in app.cli(*resolve, "--begin").stdout
    app.cli(*resolve, "a", "--take", "both")
    assert "markers are left at b:1" in app.cli(*resolve, "--continue", code=1).stderr
    assert app.json(*resolve, "--abort") is None
    assert [f["state"] for f in app.json(*resolve, "--undo")["files"]] == ["resolved", "markers"]
    app.wait(app.json("worktree", "fix", "task")["id"])
    assert "A merge is under way" in app.last_request()
