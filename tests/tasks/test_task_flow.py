"""Tasks through the real server and CLI, with the real claude."""

import json
import subprocess
import sys
from pathlib import Path

from tests.support.repos import commit, git, write
from tests.support.stand_ins import script
from tests.support.waiting import until


def writes(**files):
    """A prompt on which the scripted agent writes these files, through its shell."""
    command = "; ".join(f"printf '{text}' > {name}.txt" for name, text in files.items())
    return f"%%tool Bash {json.dumps({'command': command})} %%text Done."


def turn(app, session_id, prompt=None):
    state = app.say(session_id, prompt) if prompt else app.wait(session_id)
    if state["state"] == "waiting":
        app.call("session.answer", id=session_id, decision="allow")
        state = app.wait(session_id)
    assert state["state"] == "idle", state
    return Path(state["path"])


def configure(app, **values):
    for key, value in values.items():
        app.call("config.set", key=key.replace("__", "."), value=value)


def test_set_up_comes_first_and_a_failure_keeps_the_prompt(app):
    commit(app.repo, {".gitignore": ".env\nseen\n", ".worktreeinclude": ".env\n"})
    write(app.repo, {".env": "KEY=1\n"})
    ready = app.folder / "ready"
    hook = (
        'echo "$CCMANAGER_WORKTREE_BRANCH $CCMANAGER_BASE_BRANCH $AUTOSTEER_PORT $(cat .env)"'
        f" > seen; test -e {ready} || {{ echo no database; exit 3; }}"
    )
    configure(app, worktreeHooks__post_creation={"command": hook, "enabled": True})
    prompt = '%%tool Bash {"command": "echo $AUTOSTEER_PORT > port.txt"} %%text Done.'
    failed = app.json("run", "-", "--branch", "feat/x", "--wait", input=prompt, code=1)
    assert failed["state"] == "error" and "no database" in failed["error"]["message"]
    assert not app.api.requests
    assert "no database" in app.cli("worktree", "setup", "feat/x", code=1).stderr

    app.wait(failed["id"], "error")
    ready.touch()
    app.cli("worktree", "setup", "feat/x")
    path = turn(app, failed["id"])
    port = (path / "port.txt").read_text().strip()
    assert (path / "seen").read_text() == f"feat/x main {port} KEY=1\n"
    assert [item["status"] for item in app.items(failed["id"], "prompt")] == ["sent"]
    other = Path(app.json("worktree", "new", "feat/y", "--wait")["path"])
    assert abs(int((other / "seen").read_text().split()[2]) - int(port)) >= 10


def test_undo_reverts_only_what_the_turn_changed(app):
    commit(app.repo, {"a.txt": "1\n2\n3\n4\n5\n"})
    chat = app.task(writes(a=r"one\n2\n3\n4\n5\n", b="new"), branch="feat/x")["id"]
    path = turn(app, chat)
    write(path, {"a.txt": "one\n2\n3\n4\nmine\n", "notes": "mine"})
    git(path, "add", "notes")
    index = git(path, "ls-files", "--stage")

    assert "--yes" in app.cli("session", "undo", chat, code=1).stderr
    app.cli("session", "undo", chat, "--yes")
    assert (path / "a.txt").read_text() == "1\n2\n3\n4\nmine\n"
    assert not (path / "b.txt").exists() and (path / "notes").exists()
    app.cli("session", "redo", chat, "--yes")
    assert (path / "b.txt").read_text() == "new"
    assert git(path, "ls-files", "--stage") == index and not git(path, "stash", "list")

    turn(app, chat, "Forget this one " + writes(b="newer"))
    write(path, {"b.txt": "mine"})
    assert "b.txt" in app.cli("session", "undo", chat, "--yes", code=1).stderr
    other = app.call("session.new", worktree_id=app.wait(chat)["worktree_id"], prompt="%%sleep 99")
    assert "still working" in app.cli("session", "undo", chat, "--all", "--yes", code=1).stderr
    app.call("session.close", id=other["id"], confirmed=True)
    app.cli("session", "undo", chat, "--all", "--rewind", "--yes")
    assert (path / "b.txt").read_text() == "new"
    assert len(app.items(chat, "prompt")) == 1


def test_removal_asks_first_stops_the_agent_and_brings_all_back(app):
    log = app.folder / "removed"
    hook = {"command": f'cat b.txt > {log}; test "$(cat b.txt)" = go', "enabled": True}
    configure(app, worktreeHooks__pre_removal=hook)
    chat = app.task(writes(b="new"), branch="feat/x")["id"]
    path = turn(app, chat)
    commit(path, {"README.md": "# Edited\n"})
    write(path, {"README.md": "# Edited again\n", "loose": "1"})
    app.call("session.send", id=chat, text="%%sleep 99")
    pid = app.wait(chat, "busy")["pid"]

    refusal = app.cli("worktree", "remove", "feat/x", code=1).stderr
    for said in ("1 commit not in main", "README.md, loose", "1 running session", "--yes"):
        assert said in refusal
    assert app.call("session.show", id=chat)["pid"] == pid
    assert "pre_removal" in app.cli("worktree", "remove", "feat/x", "--yes", code=1).stderr
    assert log.read_text() == "new" and (path / "loose").exists()
    assert pid not in [process.pid for process in app.processes()]

    write(path, {"b.txt": "go"})
    app.cli("worktree", "remove", "feat/x", "--yes")
    assert not path.exists() and not app.json("session", "list")
    assert git(app.repo, "branch", "--format=%(refname:short)") == "main"
    assert app.json("trash", "list")[0]["size"] > 0
    app.kill()
    assert app.json("worktree", "restore", "feat/x")["path"] == str(path)
    turn(app, chat, "Still there?")
    assert "b.txt" in app.last_request() and (path / "loose").exists()

    app.cli("worktree", "remove", "feat/x", "--yes")
    assert "cannot be undone" in app.cli("trash", "empty", code=1).stderr
    app.cli("trash", "empty", "--yes")
    assert not app.json("trash", "list") and "autosteer" not in git(app.repo, "for-each-ref")


def test_haiku_renames_the_branch_once_the_task_is_under_way(app):
    prompt = 'Limit logins %%json {"branchName": "Feat/Rate limit"}'
    started = app.task(prompt, rename=True)
    assert started["branch"].startswith("limit-logins")
    until(lambda: app.call("session.show", id=started["id"])["branch"] == "feat/rate-limit")
    assert git(started["path"], "branch", "--show-current") == "feat/rate-limit"
    assert app.json("worktree", "diff", started["branch"]) == []

    write(started["path"], {"notes.txt": '%%json {"message": "Note the limits"}'})
    git(started["path"], "add", "-A")
    which = {"worktree_id": started["worktree_id"]}
    assert app.call("worktree.suggestMessage", **which, quick=True) == "Add notes.txt"
    assert app.call("worktree.suggestMessage", **which) == "Note the limits"


def test_copied_conversations_can_be_resumed_in_the_new_worktree(app):
    app.repo = app.repo.rename(app.folder / "shop 🛒")  # Claude counts that as two characters.
    conversation = app.wait(app.chat("Remember marmalade"))["conversation_id"]
    path = app.json("worktree", "new", "feat/my_x", "--copy-conversations")["path"]
    until(lambda: len(list(app.user_home.glob(f".claude/projects/*/{conversation}.jsonl"))) == 2)
    command = [app.bin / "claude", "--continue", "-p", "And?"]
    subprocess.run(command, cwd=path, env=app.env, input="", capture_output=True, check=True)
    assert "marmalade" in app.last_request()


def test_a_terminal_agent_has_checkpoints_and_takes_review_comments(app):
    agent = 'echo "$1" > first; while echo "? "; read -r line; do echo "$line" >> heard; done'
    preset = {"id": "1", "name": "Plain", "command": "sh", "args": ["-c", agent, "sh"]}
    configure(app, commandPresets__presets=[preset | {"detectionStrategy": "cursor"}])
    task = app.wait(app.task("Begin", agent="1", branch="feat/x")["id"])
    path, comment = Path(task["path"]), {"path": "first", "line": 1, "text": "Shorter, please"}
    app.call(
        "worktree.handOver", worktree_id=task["worktree_id"], topic="comments", comments=[comment]
    )
    app.wait(task["id"])
    assert "first:1\nShorter, please" in (path / "heard").read_text()
    for left in (["first"], []):
        app.cli("session", "undo", task["id"], "--yes")
        assert [change["path"] for change in app.json("worktree", "diff", "feat/x")] == left


def test_the_command_line_sets_up_runs_and_merges(app):
    script(app.repo / "gradlew", "! test -e broken")
    commit(app.repo)
    assert "./gradlew check" in app.cli("project", "setup", code=1).stderr
    assert app.json("project", "setup", "--yes")["check_command"] == "./gradlew check"
    serve = f"{sys.executable} -m http.server --bind 127.0.0.1 $AUTOSTEER_PORT"
    configure(app, project__runCommands=[{"name": "Files", "command": serve}])
    made = [app.json("worktree", "new", name) for name in ("one", "two", "three")]
    app.cli("worktree", "run", "one")
    [port] = until(lambda: app.call("worktree.listening", worktree_id=made[0]["id"]))
    assert 20_000 <= port < 32_000

    for worktree, files in zip(made, ({"a": "1"}, {"a": "2"}, {"broken": ""}), strict=True):
        write(worktree["path"], files)
    assert app.json("worktree", "conflicts") == [
        {"branches": ["one", "two"], "files": ["a"], "alarming": True}
    ]
    assert "--yes" in app.cli("worktree", "merge", "one", code=1).stderr
    done = app.cli("worktree", "merge", "one", "two", "three", "--squash", "--yes", code=1)
    assert "Merged one into main" in done.stdout and "two conflicts with main in a" in done.stderr
    assert "The check of the merged result exited with status 1" in done.stderr
    assert git(app.repo, "log", "-1", "--format=%s") == "Add a"
    assert [w["branch"] for w in app.json("worktree", "list") if w["merged"]] == ["one"]
