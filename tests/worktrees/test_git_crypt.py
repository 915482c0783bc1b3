import os
import subprocess

import pytest

from autosteer.system.errors import Problem
from autosteer.worktrees.checkpoints.reviving import revive
from autosteer.worktrees.creation.creator import Origin
from autosteer.worktrees.ports import worktree_variables
from tests.e2e.screen import tool
from tests.support.merging import files_of, merge
from tests.support.repos import commit, git, make_repo, write
from tests.support.trees import contents, git_state

ATTRIBUTES = """
*.secret filter=git-crypt diff=git-crypt
*.ops filter=git-crypt-ops diff=git-crypt-ops
"""


@pytest.fixture
def unlocked(bench):
    project, repo = bench.add()
    git(repo, "crypt", "init")
    git(repo, "crypt", "init", "--key-name", "ops")
    commit(repo, {".gitattributes": ATTRIBUTES, "a.secret": "CLEAR 1\n", "b.ops": "CLEAR 2\n"})
    bench.trust_all(project)
    return project, repo


def nothing_is_in_clear(repo):
    return "CLEAR" not in git(repo, "cat-file", "--batch-all-objects", "--batch")


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
@pytest.mark.in_ci("squash", "rebase")
def test_files_are_decrypted_in_a_task_and_never_stored_in_clear(bench, unlocked, method):
    project, repo = unlocked
    (worktree, path), parts = bench.new(project, "feat/x"), bench.worktrees
    secret = path / "a.secret"
    assert (secret.read_text(), (path / "b.ops").read_text()) == ("CLEAR 1\n", "CLEAR 2\n")
    assert not bench.changes(worktree) and not git(path, "status", "--porcelain")

    with bench.turn(worktree) as turn:
        secret.write_text("CLEAR 3\n")
    undone = parts.checkpoints.revert(turn, "since")
    assert secret.read_text() == "CLEAR 1\n"
    parts.checkpoints.revert(undone.id, "step")
    before = contents(path)
    parts.trash.put(worktree, [], None)
    parts.trash.restore(worktree, bench.env)
    assert contents(path) == before

    parts.review.commit(worktree, "Rotate", True, bench.env)
    commit(repo, {"b.ops": "CLEAR 4\n"})
    parts.merger.merge(worktree, method, bench.env)
    assert (repo / "a.secret").read_text() == "CLEAR 3\n"
    assert nothing_is_in_clear(repo)


def test_an_uncommitted_secret_is_brought_and_given_back_but_never_stored_in_clear(bench, unlocked):
    project, repo = unlocked
    write(repo, {"a.secret": "CLEAR 3\n"})
    git(repo, "add", "a.secret")
    write(repo, {"a.secret": "CLEAR 4\n"})
    before = contents(repo), git_state(repo)
    made = bench.worktrees.create(project, "x", Origin(bring_changes=True), bench.env)
    bench.worktrees.review.commit(made.id, "Rotate", True, bench.env)
    bench.worktrees.merger.merge(made.id, "merge", bench.env)
    assert (repo / "a.secret").read_text() == "CLEAR 4\n" and not git(repo, "status", "-s")
    bench.worktrees.merger.undo(made.id, bench.env)
    assert (contents(repo), git_state(repo)) == before and nothing_is_in_clear(repo)


def test_nothing_is_committed_in_clear_once_the_repository_is_locked(bench, unlocked):
    project, repo = unlocked
    worktree, path = bench.new(project, "feat/x")
    git(repo, "crypt", "lock")
    write(path, {"a.secret": "CLEAR 3\n"})
    with pytest.raises(Problem, match=r"would store a\.secret unencrypted"):
        bench.worktrees.review.commit(worktree, "Rotate", True, bench.env)
    assert nothing_is_in_clear(repo)


def test_a_worktree_that_git_removed_comes_back_with_its_keys_and_local_files(bench, unlocked):
    project, repo = unlocked
    write(repo, {".claude/notes.md": "mine"})
    worktree, path = bench.new(project, "feat/x")
    before = contents(path)
    bench.worktrees.checkpoints.begin_turn(worktree, "session")
    git(repo, "worktree", "remove", path)
    bench.worktrees.refresh()
    revive(bench.worktrees.context, bench.worktrees.checkpoints, worktree, bench.env)
    assert contents(path) == before and not git(path, "status", "--porcelain")


def test_an_agent_cannot_commit_in_clear_while_the_repository_is_locked(app):
    git(app.repo, "crypt", "init")
    git(app.repo, "crypt", "export-key", app.folder / "key")
    commit(app.repo, {".gitattributes": ATTRIBUTES, "a.secret": "CLEAR 1\n"})
    app.cli("project", "trust", "--yes")
    id = app.wait(app.task("Hello", branch="it's")["id"])["id"]

    def rotate():
        command = "echo CLEAR 2 > a.secret; git commit -qam Rotate"
        app.say(id, tool("Bash", command=command))
        app.cli("session", "allow", id)
        return git(app.wait(id, "idle")["path"], "log", "-1", "--format=%s")

    git(app.repo, "crypt", "lock")
    assert rotate() != "Rotate" and "clean filter 'git-crypt' failed" in app.last_request()
    git(app.repo, "crypt", "unlock", app.folder / "key")
    assert rotate() == "Rotate" and nothing_is_in_clear(app.repo)


def test_the_guard_leaves_other_checkouts_and_tasks_of_a_locked_repository_alone(bench, unlocked):
    project, repo = unlocked
    early, _ = bench.new(project, "early")
    git(repo, "crypt", "lock")
    late, path = bench.new(project, "late")
    for worktree, folder in ((early, repo), (late, path)):
        env = bench.env | worktree_variables(bench.database, worktree)
        (folder / "a.secret").unlink()
        subprocess.run(["git", "restore", "a.secret"], cwd=folder, env=env, check=True)


@pytest.fixture(params=["a new clone", "locked again"])
def made_while_locked(bench, request):
    """A task with its sessions' environment, in a repository that has been unlocked since."""
    repo = make_repo(bench.folder / "source")
    git(repo, "crypt", "init")
    git(repo, "crypt", "export-key", bench.folder / "key")
    commit(repo, {".gitattributes": ATTRIBUTES, "a.secret": "CLEAR 1\n"})
    if request.param == "a new clone":
        git(bench.folder, "clone", "-q", repo, "shop")
        repo = bench.folder / "shop"
    else:
        git(repo, "crypt", "lock")
    project = bench.projects.add(repo, bench.env).id
    worktree, path = bench.new(project, "x")
    env = bench.env | worktree_variables(bench.database, worktree)
    git(repo, "crypt", "unlock", bench.folder / "key")
    bench.trust_all(project)
    return repo, worktree, path, env


def test_a_task_made_while_locked_is_decrypted_before_a_commit(bench, made_while_locked):
    repo, worktree, path, _ = made_while_locked
    (path / "a.secret").touch()
    write(path, {"code": "1"})
    assert not bench.read(worktree).error
    assert [each.path for each in bench.worktrees.review.uncommitted(worktree)] == ["code"]
    bench.worktrees.review.commit(worktree, "Work", True, bench.env)
    bench.worktrees.merger.merge(worktree, "merge", bench.env)
    assert (repo / "a.secret").read_text() == "CLEAR 1\n" and nothing_is_in_clear(repo)


def test_it_is_decrypted_before_a_turn_and_guarded_from_then_on(bench, made_while_locked):
    repo, worktree, path, env = made_while_locked
    with bench.turn(worktree):
        assert (path / "a.secret").read_text() == "CLEAR 1\n"
    git(repo, "crypt", "lock")
    write(path, {"a.secret": "CLEAR 2\n"})
    assert subprocess.run(["git", "add", "-A"], cwd=path, env=env).returncode
    assert nothing_is_in_clear(repo)


def test_other_ciphertext_is_never_encrypted_again(bench, made_while_locked):
    _, worktree, path, _ = made_while_locked
    (path / "a.secret").rename(path / "moved.secret")
    with pytest.raises(Problem, match=r"encrypt moved\.secret twice"):
        bench.worktrees.review.commit(worktree, "Work", True, bench.env)


def test_decrypted_work_is_not_brought_while_the_repository_is_locked(bench, unlocked):
    project, repo = unlocked
    _, lower = bench.new(project, "lower")
    git(repo, "crypt", "lock")
    write(lower, {"a.secret": "CLEAR 3\n"})
    with pytest.raises(Problem, match="is locked"):
        bench.worktrees.create(project, "x", Origin(base="lower", bring_changes=True), bench.env)
    assert len(bench.worktrees.refresh()) == 2 and nothing_is_in_clear(repo)


def test_a_lock_in_a_task_guards_the_main_checkout_while_that_is_decrypted(bench, unlocked):
    project, repo = unlocked
    _, path = bench.new(project, "x")
    main = next(each.id for each in bench.worktrees.refresh() if each.path == str(repo))
    env = bench.env | worktree_variables(bench.database, main)
    git(path, "crypt", "lock")
    write(repo, {"a.secret": "CLEAR 3\n"})
    with pytest.raises(Problem, match=r"would store a\.secret unencrypted"):
        bench.worktrees.review.commit(main, "Work", True, bench.env)
    assert subprocess.run(["git", "add", "-A"], cwd=repo, env=env).returncode
    assert nothing_is_in_clear(repo)

    git(repo, "restore", "a.secret")
    with bench.turn(main):
        (repo / "a.secret").unlink()
        subprocess.run(["git", "restore", "a.secret"], cwd=repo, env=env, check=True)


def test_a_clone_that_was_never_unlocked_commits_all_but_a_new_secret(bench):
    source = make_repo(bench.folder / "source", {"old.secret": "public"})
    commit(source, {".gitattributes": ATTRIBUTES})
    git(bench.folder, "clone", "-q", source, "shop")
    worktree, path = bench.new(bench.projects.add(bench.folder / "shop", bench.env).id, "x")
    write(path, {"code": "1"})
    bench.worktrees.review.commit(worktree, "Work", True, bench.env)
    write(path, {"new.secret": "CLEAR 1\n"})
    with pytest.raises(Problem, match=r"would store new\.secret unencrypted"):
        bench.worktrees.review.commit(worktree, "More", True, bench.env)
    assert nothing_is_in_clear(path)


def test_a_secret_that_was_committed_in_clear_is_not_merged_even_as_history(bench, unlocked):
    project, repo = unlocked
    worktree, path = bench.new(project, "x")
    git(repo, "crypt", "lock")
    commit(path, {"a.secret": "CLEAR 3\n"})
    with pytest.raises(Problem, match=r"hold a\.secret.* unencrypted"):
        merge(bench, worktree, "squash")
    git(path, "checkout", "main", "--", ".")
    commit(path, {"code": "1"})
    with pytest.raises(Problem, match=r"hold a\.secret.* unencrypted"):
        merge(bench, worktree, "merge")
    merge(bench, worktree, "squash")
    assert "code" in files_of(repo) and "CLEAR" not in git(repo, "log", "-p", "--text", "main")


def test_what_goes_on_after_a_lock_stores_no_secret_in_clear(bench, unlocked):
    project, repo = unlocked
    (worktree, path), parts = bench.new(project, "x"), bench.worktrees
    commit(path, {"work": "1"})
    git(repo, "crypt", "lock")
    git(repo, "config", "merge.autoStash", "true")
    commit(repo, {"theirs": "1"})
    with bench.turn(worktree):
        write(path, {"a.secret": "CLEAR 3\n"})
    with pytest.raises(Problem, match="is locked"):
        parts.review.stage(worktree, ["a.secret"], True, bench.env)
    parts.merger.update(worktree, False, bench.env)
    merge(bench, worktree)
    parts.trash.put(worktree, [], None)
    assert nothing_is_in_clear(repo)


@pytest.fixture
def keyless(bench):
    source = make_repo(bench.folder / "source", {"code": "0"})
    git(source, "crypt", "init")
    commit(source, {".gitattributes": ATTRIBUTES, "env.secret": "CLEAR 1\n"})
    git(bench.folder, "clone", "-q", source, "shop")
    repo = bench.folder / "shop"
    worktree, path = bench.new(bench.projects.add(repo, bench.env).id, "x")
    return repo, worktree, path


def test_without_the_key_local_values_stop_nothing_that_leaves_them_out(bench, keyless):
    (repo, worktree, path), parts = keyless, bench.worktrees
    commit(repo, {"theirs": "1"})
    write(path, {"env.secret": "CLEAR 2\n", "work": "1"})
    parts.review.stage(worktree, ["work"], True, bench.env)
    parts.review.commit(worktree, "Work", False, bench.env)
    parts.merger.update(worktree, False, bench.env)
    merge(bench, worktree)
    assert "work" in files_of(repo)
    parts.merger.undo(worktree, bench.env)
    assert "work" not in files_of(repo) and nothing_is_in_clear(repo)


def test_a_secret_that_was_staged_in_clear_can_be_unstaged_but_not_committed(bench, keyless):
    _, worktree, path = keyless
    write(path, {"new.secret": "CLEAR 2\n"})
    git(path, "add", "new.secret")
    with pytest.raises(Problem, match=r"staged new\.secret unencrypted"):
        bench.worktrees.review.commit(worktree, "Work", False, bench.env)
    bench.worktrees.review.stage(worktree, ["new.secret"], False, bench.env)
    assert git(path, "status", "-s") == "?? new.secret"


def test_no_hook_stashes_a_secret_that_a_lock_left_decrypted(bench, unlocked):
    project, repo = unlocked
    worktree, path = bench.new(project, "x")
    git(repo, "crypt", "lock")
    write(repo, {".git/hooks/pre-commit": "#!/bin/sh\ngit stash create\n"})
    (repo / ".git/hooks/pre-commit").chmod(0o755)
    bench.trust_all(project)
    write(path, {"a.secret": "CLEAR 3\n", "code": "1"})
    git(path, "add", "code")
    with pytest.raises(Problem, match="is locked"):
        bench.worktrees.review.commit(worktree, "Work", False, bench.env)
    assert nothing_is_in_clear(repo)


def test_without_the_key_no_hook_stages_an_edited_secret(bench, keyless):
    repo, worktree, path = keyless
    write(repo, {".git/hooks/pre-commit": "#!/bin/sh\ngit add -u\n"})
    (repo / ".git/hooks/pre-commit").chmod(0o755)
    bench.trust_all(bench.read(worktree).project_id)
    write(path, {"env.secret": "CLEAR 2\n", "work": "1"})
    git(path, "add", "work")
    with pytest.raises(Problem, match=r"pre-commit could store env\.secret"):
        bench.worktrees.review.commit(worktree, "Work", False, bench.env)
    git(path, "restore", "env.secret")
    bench.worktrees.review.commit(worktree, "Work", False, bench.env)
    assert "work" in files_of(repo, "x") and nothing_is_in_clear(repo)


def test_a_secret_staged_in_clear_is_encrypted_once_unstaged_as_advised(bench, unlocked):
    worktree, path = bench.new(unlocked[0], "x")
    write(path, {"prod.env": "CLEAR 3\n"})
    os.utime(path / "prod.env", (1e9, 1e9))  # Git reads a fresh file again anyway.
    git(path, "add", "prod.env")
    write(path, {".gitattributes": f"{ATTRIBUTES}prod.env filter=git-crypt\n"})
    with pytest.raises(Problem, match=r"staged prod\.env unencrypted") as refusal:
        bench.worktrees.review.commit(worktree, "Work", True, bench.env)
    assert refusal.value.hint.startswith("Unstage that first.")
    bench.worktrees.review.stage(worktree, ["prod.env"], False, bench.env)
    bench.worktrees.review.commit(worktree, "Work", True, bench.env)
    assert "CLEAR" not in git(path, "cat-file", "blob", "HEAD:prod.env")
