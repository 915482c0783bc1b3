"""A shell's tab behaves as a terminal's window does."""

import shutil

import psutil
import pytest

from tests.support.agents import keyboard, show, until_shown
from tests.support.waiting import until

# A plain job, one under nohup, and a daemon in a POSIX session of its own, as tmux's server is.
JOBS = (
    "sh -c 'echo $$ > ~/job; exec sleep 600' & "
    "nohup sh -c 'echo $$ > ~/nohup; exec sleep 600' > /dev/null 2>&1 & "
    "(perl -MPOSIX -e 'setsid; exec @ARGV' sh -c 'echo $$ > ~/daemon; exec sleep 600' &); "
    "sh -c 'echo $$ > ~/foreground; exec sleep 600'"
)
NAMES = ("job", "nohup", "daemon", "foreground")


def started_jobs(app):
    files = {name: app.user_home / name for name in NAMES}
    until(lambda: all(file.exists() and file.read_text() for file in files.values()))
    return {name: psutil.Process(int(file.read_text())) for name, file in files.items()}


def living(jobs):
    states = {p.pid: p.info["status"] for p in psutil.process_iter(["status"])}
    zombie = psutil.STATUS_ZOMBIE
    return [name for name, job in jobs.items() if states.get(job.pid, zombie) != zombie]


@pytest.mark.parametrize("ending", ["close", "stop", "crash"])
def test_a_shell_is_hung_up_on_and_what_was_made_to_outlive_it_does(app, ending):
    id = app.chat(JOBS, shell=True)
    jobs = started_jobs(app)
    if ending == "close":
        app.call("session.close", id=id)
    else:
        app.stop() if ending == "stop" else app.kill()
        app.call("session.list")
    until(lambda: not {"job", "foreground"} & set(living(jobs)))
    assert living(jobs) == ["nohup", "daemon"]


def test_a_shell_that_ignores_the_hang_up_still_ends(app):
    id = app.chat("trap '' HUP; echo deaf$?", shell=True)
    until_shown(app, id, "deaf0")
    shell = psutil.Process(show(app, id)["pid"])
    app.call("session.close", id=id)
    assert living({"shell": shell}) == []


def test_a_run_command_loses_its_whole_tree(app):
    app.call("config.set", key="project.runCommands", value=[{"name": "Serve", "command": JOBS}])
    id = app.call("worktree.run", worktree_id=app.main_worktree()["id"])["id"]
    jobs = started_jobs(app)
    app.call("session.rename", id=id, name="Server")
    app.call("session.close", id=id)
    assert living(jobs) == []


def test_a_line_that_is_sent_is_not_joined_to_one_half_typed(app):
    id = app.chat("echo ready$?", shell=True)
    until_shown(app, id, "ready0")
    with keyboard(app, id) as keys:
        keys.send(b"echo half")
        until_shown(app, id, "echo half")
        assert "half typed" in app.cli("session", "send", id, "echo sent$?", code=1).stderr
        keys.send(b" done$?\r")
        until_shown(app, id, "half done0")
        app.call("session.send", id=id, text="echo sent$?")
        until_shown(app, id, "\nsent0")


@pytest.mark.parametrize("shell", [*filter(None, map(shutil.which, ["bash", "zsh", "dash"]))])
@pytest.mark.parametrize("begun", [b"echo half \\", b'echo "half'])
def test_a_line_that_is_sent_does_not_continue_a_persons_command(app, shell, begun):
    app.env["SHELL"] = shell
    (app.user_home / ".zshrc").touch()
    id = app.chat("echo ready$?", shell=True)
    until_shown(app, id, "ready0")
    with keyboard(app, id) as keys:
        keys.send(begun + b"\r")
        until(lambda: app.call("session.read", id=id).rstrip().endswith(">"))
        assert "half typed" in app.cli("session", "send", id, "make", code=1).stderr
    app.call("session.interrupt", id=id)
    until(lambda: not app.call("session.read", id=id).rstrip().endswith((">", "^C")))
    for line in ("for word in sent; do", "echo $word$((1 + 1))", "done"):
        app.call("session.send", id=id, text=line)
    until_shown(app, id, "sent2")


def test_a_prompt_that_only_looks_like_a_continuation_takes_a_line(app):
    (app.user_home / ".bash_profile").write_text("PS1='> '")
    id = app.chat("echo ready$?", shell=True)
    until(lambda: app.call("session.read", id=id).rstrip().endswith("ready0\n>"))
    with keyboard(app, id) as keys:
        keys.send(b"echo typed$?\r")
        until(lambda: app.call("session.read", id=id).rstrip().endswith("typed0\n>"))
    app.call("session.send", id=id, text="echo sent$?")
    until_shown(app, id, "sent0")
