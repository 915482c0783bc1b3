import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from autosteer.system.errors import Problem
from autosteer.worktrees.catalog.records import Record, Records
from autosteer.worktrees.creation.creator import Origin
from tests.support.repos import commit, git, make_repo, write
from tests.support.stand_ins import script
from tests.support.waiting import until


def state(bench, repo):
    return (
        git(repo, "for-each-ref"),
        git(repo, "worktree", "list"),
        (repo / ".git/config").read_text(),
        list(bench.home.workspaces.rglob("*")),
        [worktree.id for worktree in bench.worktrees.refresh()],
    )


def test_similar_names_get_folders_of_their_own(bench):
    first, repo = bench.add(name="a/shop")
    second, _ = bench.add(name="b/shop")
    config = (repo / ".git/config").read_text()
    wanted = [(first, name) for name in ("feat/x", "fix/x", "feat-x", "기능/장바구니")]
    paths = [bench.new(*pair)[1] for pair in [*wanted, (second, "feat/x")]]
    assert [str(path.relative_to(bench.home.workspaces)) for path in paths] == [
        "shop/feat-x",
        "shop/fix-x",
        "shop/feat-x-2",
        "shop/기능-장바구니",
        "shop-2/feat-x",
    ]
    assert (repo / ".git/config").read_text() == config


@pytest.mark.parametrize(
    ("branch", "base", "said"),
    [
        ("two words", None, "a space"),
        ("--force", None, "starts with a dash"),
        ("x" * 300, None, "longer than"),
        ("main", None, "already checked out"),
        ("old/one", "main", "already exists"),
        ("old", None, "beside the branch old/one"),
        ("main/x", None, "beside the branch main"),
        ("feat/x", "nowhere", "no branch, tag or commit nowhere"),
        ("feat/x", "--help", "no branch, tag or commit"),
    ],
)
def test_a_bad_request_changes_nothing(bench, branch, base, said):
    project, repo = bench.add()
    git(repo, "branch", "old/one")
    before = state(bench, repo)
    with pytest.raises(Problem, match=said):
        bench.new(project, branch, base)
    assert state(bench, repo) == before


@pytest.mark.parametrize("base", [None, "main"])
def test_a_repository_with_no_commits_is_listed_but_cannot_branch(bench, base):
    project, repo = bench.add({})
    write(repo, {"a": "1\n2\n"})
    [main] = bench.worktrees.refresh()
    assert (main.branch, main.head, main.added) == ("main", None, 2)
    with pytest.raises(Problem, match="no commits"):
        bench.new(project, "feat/x", base)


def test_existing_remote_and_tagged_starting_points(bench):
    origin = make_repo(bench.folder / "origin")
    git(origin, "switch", "-qc", "theirs")
    theirs = commit(origin, {"theirs": "1\n"})
    git(origin, "tag", "v1")
    git(bench.folder, "clone", "-q", "-b", "main", origin, "shop")
    project = bench.projects.add(bench.folder / "shop", bench.env).id
    git(bench.folder / "shop", "branch", "mine", "v1")
    made = [
        bench.new(project, *args) for args in [("a", "theirs"), ("b", "v1"), ("theirs",), ("mine",)]
    ]
    assert {bench.read(worktree).head for worktree, _ in made} == {theirs}
    assert [bench.read(worktree).parent for worktree, _ in made[:2]] == [
        "origin/theirs",
        theirs[:12],
    ]
    assert git(made[2][1], "rev-parse", "--abbrev-ref", "@{upstream}") == "origin/theirs"


def test_a_failing_git_hook_leaves_nothing(bench):
    project, repo = bench.add()
    script(repo / ".git/hooks/post-checkout", "echo no node here; exit 1")
    bench.trust_all(project)
    before = state(bench, repo)
    with pytest.raises(Problem, match="no node here"):
        bench.new(project, "feat/x")
    assert state(bench, repo) == before


def test_a_slow_hook_holds_up_no_other_worktree_and_can_be_cancelled(bench):
    project, repo = bench.add()
    started = bench.folder / "started"
    script(
        repo / ".git/hooks/post-checkout", f'case "$PWD" in */slow) touch {started}; sleep 99; esac'
    )
    bench.trust_all(project)
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(bench.new, project, "slow")
        until(started.exists)
        bench.new(project, "quick")
        bench.jobs.cancel(bench.jobs.running()[0].id)
        assert slow.exception().code == "cancelled"
    assert git(repo, "branch", "--format=%(refname:short)").split() == ["main", "quick"]
    assert [worktree.branch for worktree in bench.worktrees.refresh()] == ["main", "quick"]


def test_many_at_once_while_listing(bench):
    project, _ = bench.add()

    def create(number):
        bench.worktrees.refresh()
        return bench.new(project, f"task/{number}")[0]

    with ThreadPoolExecutor(6) as pool:
        made = set(pool.map(create, range(12)))
    assert {w.id for w in bench.worktrees.refresh() if not w.is_main} == made


@pytest.mark.parametrize("finished", [True, False])
def test_after_a_crash_a_creation_is_completed_or_undone(bench, finished):
    project, repo = bench.add()
    before = state(bench, repo)
    path, head = bench.home.workspaces / "shop/x", git(repo, "rev-parse", "HEAD")
    intent = Record("id", project, "creating", str(path), "x", "main", branched_at=head)
    Records(bench.database).save([intent])
    git(repo, "worktree", "add", "-q", "-b", "x", path)
    if not finished:
        write(repo, {".git/worktrees/x/locked": "initializing\n"})
    bench.restart()
    assert bench.read("id").branch == "x" if finished else state(bench, repo) == before


def test_only_an_untouched_worktree_is_abandoned(bench):
    project, repo = bench.add()
    git(repo, "branch", "old")
    before = state(bench, repo)
    assert all(bench.worktrees.abandon(bench.new(project, name)[0]) for name in ("new", "old"))
    assert state(bench, repo) == before
    for name, change in (("edited", write), ("committed", commit)):
        worktree, path = bench.new(project, name)
        change(path, {"work": "1"})
        assert not bench.worktrees.abandon(worktree)
        assert (path / "work").exists()


def test_a_free_name_avoids_every_clash(bench):
    project, repo = bench.add()
    for name in ("Fix", "feat/x", "feat/x-2"):
        git(repo, "branch", name)
    names = [
        bench.worktrees.create(project, hint, Origin(), bench.env, is_hint=True).branch
        for hint in ("feat/x", "fix/y", "feat", "a")
    ]
    assert names == ["feat/x-3", "fix-y", "feat-2", "a"]


def test_an_id_survives_a_rename_a_move_and_a_restart(bench):
    project, repo = bench.add()
    worktree, path = bench.new(project, "feat/x")
    git(repo, "branch", "-m", "feat/x", "feat/y")
    git(repo, "worktree", "move", path, bench.folder / "moved")
    bench.restart()
    assert bench.worktrees.locate(project, "feat/y").id == worktree
    assert bench.worktrees.locate(project, "../moved").id == worktree
    assert bench.worktrees.containing(bench.folder / "moved/sub/folder").id == worktree
    assert bench.worktrees.containing(bench.folder) is None


def test_a_folder_deleted_by_hand_is_missing_until_git_forgets_it(bench):
    project, repo = bench.add()
    worktree, path = bench.new(project, "feat/x")
    shutil.rmtree(path)
    assert bench.worktrees.get(worktree).missing and bench.read(worktree).missing
    with pytest.raises(Problem, match="is gone"):
        bench.changes(worktree)
    git(repo, "worktree", "prune")
    git(repo, "worktree", "add", "-q", "-b", "other", path)
    assert worktree not in [each.id for each in bench.worktrees.refresh()]
    assert (bench.worktrees.get(worktree).branch, bench.worktrees.get(worktree).missing) == (
        "feat/x",
        True,
    )
