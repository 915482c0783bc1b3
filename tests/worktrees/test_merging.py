import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from autosteer.system.errors import Problem
from tests.support.merging import task_with_a_commit
from tests.support.repos import commit, git, make_repo, write
from tests.support.stand_ins import script
from tests.support.trees import contents, git_state
from tests.support.waiting import until


def merge(bench, worktree, method="merge"):
    return bench.worktrees.merger.merge(worktree, method, bench.env)


def everything(repo, *folders):
    places = (repo, *folders)
    shared = git(repo, "for-each-ref"), git(repo, "worktree", "list")
    return shared, [contents(place) for place in places], [git_state(place) for place in places]


def history(repo, branch="main"):
    return git(repo, "log", "--topo-order", "--first-parent", "--format=%s", branch).split("\n")


@pytest.mark.parametrize("parent_is_checked_out", [True, False])
@pytest.mark.parametrize(
    ("method", "on_top"),
    [
        ("merge", ["Merge branch 'feat/x' into main"]),
        ("squash", ["One"]),
        ("rebase", ["Two", "One"]),
    ],
)
@pytest.mark.in_ci("merge-on_top0-True", "squash-on_top1-False", "rebase-on_top2-True")
def test_each_method_and_its_undo(bench, method, on_top, parent_is_checked_out):
    project, repo = bench.add({"a": "1", "mine": "1"})
    worktree, path = bench.new(project, "feat/x")
    commit(path, {"b": "1"}, "One")
    commit(path, {"c": "1"}, "Two")
    commit(repo, {"a": "2"}, "Theirs")
    if not parent_is_checked_out:
        git(repo, "switch", "-qc", "elsewhere")
    write(repo, {"mine": "staged"})
    git(repo, "add", "mine")
    before = everything(repo, path)

    assert merge(bench, worktree, method).commits == 2
    assert history(repo) == [*on_top, "Theirs", "First commit"]
    assert (repo / "c").exists() == parent_is_checked_out
    assert git(repo, "status", "--porcelain") == "M  mine" and not git(path, "status", "-s")
    now = bench.read(worktree)
    assert (now.merged, now.ahead, now.files) == (True, 0, 0)
    assert bench.worktrees.trash.inspect(worktree) == []
    assert merge(bench, worktree, method).commits == 0

    bench.restart()
    bench.worktrees.merger.undo(worktree, bench.env)
    assert everything(repo, path) == before and not bench.read(worktree).merged


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
def test_whatever_stops_it_changes_nothing(bench, method):
    project, repo = bench.add({"a b": "1\n", ".gitignore": "local\n"})
    worktree, path = bench.new(project, "feat/x")
    write(path, {"local": "committed"})
    git(path, "add", "-f", "local")
    commit(path, {"a b": "mine\n"})
    commit(repo, {"other": "1"})

    def refused(said):
        before = everything(repo, path)
        with pytest.raises(Problem, match=said):
            merge(bench, worktree, method)
        assert everything(repo, path) == before

    write(repo, {"local": "precious"})
    refused("in the way: local")
    (repo / "local").unlink()
    write(repo, {"a b": "theirs\n"})
    refused("in the way: a b")
    commit(repo)
    refused("conflicts with main in a b")
    assert bench.read(worktree).blocker.files == ["a b"]
    subprocess.run(["git", "rebase", "main"], cwd=path, env=bench.env, capture_output=True)
    refused("middle of a rebase")


def test_a_squash_counts_as_merged_only_while_the_parent_has_it(bench):
    project, repo = bench.add()
    worktree, path = bench.new(project, "feat/x")
    commit(path, {"a": "1"})
    git(repo, "branch", "release")
    bench.worktrees.merger.merge(worktree, "merge", bench.env, into="release")
    assert not bench.read(worktree).merged
    merge(bench, worktree, "squash")
    git(repo, "reset", "-q", "--hard", "HEAD~")
    assert bench.worktrees.trash.inspect(worktree) == ["1 commit not in main"]


def test_merge_config_and_commit_hooks_are_honoured(bench):
    project, repo = bench.add({"a": "1\n"})
    worktree, path = bench.new(project, "feat/x")
    commit(path, {"a": "mine\n"})
    commit(repo, {"a": "theirs\n"})
    write(repo, {".ccmanager.json": '{"mergeConfig": {"mergeArgs": ["--ff-only"]}}'})
    with pytest.raises(Problem, match="not trusted"):
        merge(bench, worktree)
    bench.trust_all(project)
    with pytest.raises(Problem, match="fast-forward"):
        merge(bench, worktree)
    bench.settings.set("mergeConfig.mergeArgs", ["-X", "theirs", "--no-commit"], repo)
    script(path / "node_modules/lint", "echo no ticket; exit 1")
    script(repo / ".git/hooks/post-commit", f"touch {bench.folder}/announced")
    hook = script(repo / ".git/hooks/commit-msg", "node_modules/lint")
    bench.trust_all(project)
    with pytest.raises(Problem, match="no ticket"):
        merge(bench, worktree)
    hook.unlink()
    merge(bench, worktree)
    assert (repo / "a").read_text() == "mine\n"
    assert (path / "node_modules/lint").exists() and not (bench.folder / "announced").exists()


def test_the_check_sees_the_merged_result_and_a_queue_checks_each_in_turn(bench):
    project, repo = bench.add({".gitignore": ".env\ndeps\n"})
    bench.settings.set("project.copyFiles", [".env"])
    bench.settings.set("project.setupCommand", "cp .env deps")
    bench.settings.set("project.checkCommand", "cat deps && ! ls one two")
    write(repo, {".env": "KEY=1"})
    made = [bench.new(project, name) for name in ("one", "two")]
    for _, path in made:
        commit(path, {path.name: "1"})
    with ThreadPoolExecutor() as pool:
        errors = [f.exception() for f in [pool.submit(merge, bench, each) for each, _ in made]]
    [(failed, error)] = [(each, e) for (each, _), e in zip(made, errors, strict=True) if e]
    assert error.code == "check" and "KEY=1" in bench.read(failed).blocker.output
    assert len(history(repo)) == 2 and len(git(repo, "worktree", "list").split("\n")) == 3


def test_a_parent_that_moves_during_the_check_is_merged_again_and_cancel_stops_it(bench):
    project, repo = bench.add()
    worktree, path = bench.new(project, "feat/x")
    commit(path, {"a": "1"})
    once, hung = bench.folder / "once", bench.folder / "hung"
    bench.settings.set("project.checkCommand", f"touch {hung}; sleep 99")
    before = everything(repo, path)
    with ThreadPoolExecutor() as pool:
        merger = pool.submit(merge, bench, worktree)
        until(hung.exists)
        bench.jobs.cancel(bench.jobs.running()[0].id)
        assert merger.exception().code == "cancelled" and everything(repo, path) == before
    meddle = f"mkdir {once} && git -C {repo} commit --allow-empty -m Meanwhile; true"
    bench.settings.set("project.checkCommand", meddle)
    merge(bench, worktree)
    assert history(repo)[1:] == ["Meanwhile", "First commit"] and (repo / "a").exists()


@pytest.mark.parametrize("options", [[], ["--depth=1"], ["--filter=blob:none"]])
def test_a_task_starts_fresh_and_what_it_got_upstream_is_not_its_own(bench, options):
    origin = make_repo(bench.folder / "origin")
    git(origin, "config", "uploadpack.allowFilter", "true")
    commit(origin, {"old": "1"}, "Old")
    git(bench.folder, "clone", "-q", *options, origin.as_uri(), "shop")
    repo = bench.folder / "shop"
    project, stale = bench.projects.add(repo, bench.env).id, git(repo, "rev-parse", "main")
    commit(origin, {"new": "1"}, "New")
    worktree, path = bench.new(project, "feat/x")
    assert (path / "new").exists() and git(repo, "rev-parse", "main") == stale
    commit(path, {"a": "1"}, "Mine")
    assert [change.path for change in bench.changes(worktree)] == ["a"]

    commit(origin, {"newer": "1"}, "Newer")
    write(path, {"loose": "1"})
    assert bench.worktrees.merger.update(worktree, True, bench.env).commits == 1
    assert git(path, "status", "--porcelain") == "?? loose"
    merge(bench, worktree, "squash")
    assert history(repo)[:4] == ["Mine", "Newer", "New", "Old"]

    origin.rename(bench.folder / "gone")
    assert "Could not fetch origin/main" in bench.read(bench.new(project, "feat/y")[0]).warning


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
def test_a_sparse_checkout_merges_what_lies_outside_it_too(bench, method):
    files = {"web/a": "1\n2\n3\n", "api/log": "1\n", "api/.gitattributes": "log merge=union\n"}
    project, repo = bench.add(files)
    worktree, path = bench.new(project, "feat/x")
    commit(path, {"web/a": "one\n2\n3\n", "api/log": "1\nmine\n", "api/new": "1"})
    commit(repo, {"web/a": "1\n2\nthree\n", "api/log": "1\ntheirs\n"})
    for folder in (repo, path):
        git(folder, "sparse-checkout", "set", "--cone", "--sparse-index", "web")
    merge(bench, worktree, method)
    assert git(repo, "show", "main:api/log").split() == ["1", "theirs", "mine"]
    assert git(repo, "ls-tree", "-r", "--name-only", "main").split() == sorted([*files, "api/new"])
    assert contents(repo) == {"web/a": ("0o100644", b"one\n2\nthree\n")}


def test_a_detached_worktree_of_a_bare_repository_is_updated_and_merged(bench):
    git(bench.folder, "clone", "-q", "--bare", make_repo(bench.folder / "origin"), "shop.git")
    project = bench.projects.add(bench.folder / "shop.git", bench.env).id
    (first, one), (second, two) = bench.new(project, "one"), bench.new(project, "two")
    git(two, "switch", "-q", "--detach")
    commit(one, {"a": "1"})
    commit(two, {"b": "1"})
    merge(bench, first)
    bench.worktrees.merger.update(second, False, bench.env)
    assert (two / "a").exists()
    merge(bench, second, "rebase")
    assert git(two, "ls-tree", "--name-only", "main").split() == ["README.md", "a", "b"]


def test_a_git_that_cannot_prove_a_squash_merges_nothing(app):
    task_with_a_commit(app, "task")
    (app.bin / "git").unlink(missing_ok=True)
    real = shutil.which("git")
    script(
        app.bin / "git",
        f'case "$*" in *version) echo git version 2.37.9;; *) exec {real} "$@";; esac',
    )
    assert "too old" in app.cli("worktree", "merge", "task", code=1).stderr
    assert not (app.repo / "task").exists()


def test_a_rename_that_is_not_staged_is_in_the_way_of_an_edit_to_that_file(bench):
    project, repo = bench.add({"old": "1\n"})
    worktree, path = bench.new(project, "task")
    commit(path, {"old": "2\n"})
    (repo / "old").rename(repo / "renamed")
    with pytest.raises(Problem, match="in the way: old"):
        merge(bench, worktree)
    assert not (repo / "old").exists()
