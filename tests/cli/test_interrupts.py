"""What a command says of a merge that failed or was interrupted is what happened."""

import json
import shlex
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest

from tests.e2e.screen import tool
from tests.support.merging import files_of, task_with_a_commit
from tests.support.repos import commit, git, write
from tests.support.waiting import until


def start(app, *arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "stdin": subprocess.DEVNULL}
    # A background job ignores SIGINT, and would hand that down.
    as_in_a_terminal = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    place = {"cwd": app.repo, "env": app.env, "preexec_fn": as_in_a_terminal}
    return subprocess.Popen([*app.command, *arguments], text=True, **place, **pipes)


def jobs(app):
    socket = app.client.open_socket("/ws/app")
    try:
        return json.loads(socket.receive())["tables"]["jobs"]
    finally:
        socket.close()


def running_merges(app):
    return [job for job in jobs(app) if job["kind"] == "merge" and job["state"] == "running"]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_merge_is_cancelled_whether_it_runs_or_waits(app, how):
    for name in ("one", "two"):
        commit(app.json("worktree", "new", name)["path"], {name: "1"})
    checking, before = app.folder / "checking", git(app.repo, "rev-parse", "main")
    app.cli("config", "set", "project.checkCommand", f"touch {checking}; sleep 99")
    running = start(app, "worktree", "merge", "one")
    until(checking.exists)
    waiting = start(app, "worktree", "merge", "two")
    until(lambda: len(running_merges(app)) == 2)

    for process, left in ((waiting, 1), (running, 0)):
        process.send_signal(how)
        said = process.communicate()[0]
        assert process.returncode and (how == signal.SIGKILL or "Cancelled: Merge" in said)
        until(lambda left=left: len(running_merges(app)) == left)
    assert git(app.repo, "rev-parse", "main") == before


def test_a_merge_that_fails_names_the_commit_that_it_made_first(app):
    path = app.json("worktree", "new", "feat/x")["path"]
    write(path, {"README.md": "mine\n"})
    commit(app.repo, {"README.md": "theirs\n"})
    said = app.cli("worktree", "merge", "feat/x", "--yes", code=1).stderr
    assert f"committed as {git(path, 'rev-parse', 'HEAD')[:7]}" in said
    assert "Nothing was changed" not in said


def test_removing_a_parent_asks_and_a_parent_can_be_changed(app):
    app.cli("worktree", "new", "a")
    app.cli("worktree", "new", "b", "--base", "a")
    assert (
        "based on it (b), so its branch stays" in app.cli("worktree", "remove", "a", code=1).stderr
    )
    assert app.json("worktree", "parent", "b", "main")["parent"] == "main"
    app.cli("worktree", "remove", "a")


@pytest.mark.parametrize("has_hook", [False, True])
def test_a_worktree_can_be_removed_from_its_own_shell_tab(app, has_hook):
    if has_hook:
        hook = {"command": "true", "enabled": True}
        app.call("config.set", key="worktreeHooks.pre_removal", value=hook)
    made = app.json("worktree", "new", "feat/x")
    shell = app.call("session.new", worktree_id=made["id"], shell=True)["id"]
    app.call(
        "session.send", id=shell, text=f"{shlex.join(app.command)} worktree remove feat/x --yes"
    )
    until(lambda: not Path(made["path"]).exists())


def held_merge(app, *arguments):
    """A merge that stays in its check until the function that is returned ends it."""
    checking, go = app.folder / "checking", app.folder / "go"
    check = f"touch {checking}; until [ -e {go} ]; do sleep .1; done"
    app.cli("config", "set", "project.checkCommand", check)
    process = start(app, "worktree", "merge", *arguments)
    until(checking.exists)

    def finish():
        go.touch()
        said = process.communicate()[0]
        return process.returncode, said

    return finish


def test_a_waiting_merge_goes_only_into_the_parent_that_was_shown(app):
    task_with_a_commit(app, "a")
    task_with_a_commit(app, "b", "--base", "a")
    b = next(each for each in app.json("worktree", "list") if each["branch"] == "b")
    finish = held_merge(app, "a")
    seen = {b["id"]: {"head": b["head"], "parent": "a", "uncommitted": []}}
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(app.call, "worktree.merge", worktree_ids=[b["id"]], seen=seen)
        until(lambda: len(running_merges(app)) == 2)
        finish()
        waiting.result()
    assert "b" not in files_of(app.repo)


def run_turn(app, command):
    session = app.task("Go" + tool("Bash", command=command) + "%%text Done.", branch="one")["id"]
    app.wait(session)
    app.cli("session", "allow", session)
    return session


def test_a_turn_that_is_undone_during_the_check_is_not_merged(app):
    session = run_turn(app, "echo 1 > bad; git add -A; git commit -qm Bad")
    app.wait(session, "idle")
    finish = held_merge(app, "one")
    app.cli("session", "undo", session, "--yes")
    assert "have just changed" in finish()[1] and "bad" not in files_of(app.repo)
