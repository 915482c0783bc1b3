"""Every command, called by an agent and with odd values."""

import json

import psutil
import pytest

from autosteer.server.commands import all_commands
from autosteer.system.errors import Problem

ODD_TEXTS = [
    "",
    "a\0b",
    "half \ud83d",
    "\udcff",
    "--help",
    "../../x",
    "a\nb",
    "'\"%s{0}*",
    "é" * 5000,
]
# They end the test's own server, take the project away, or start a program on what they are given.
LEFT_OUT = {"server.stop", "project.remove", "project.clone", "project.discover", "editor.open"}


def test_an_agent_can_start_tasks_but_decide_nothing(app):
    id, shell = app.chat('%%tool Bash {"command": "touch a"}'), app.chat(shell=True)
    session = app.wait(id)
    env = psutil.Process(session["pid"]).environ()
    project, worktree = ({key: session[key]} for key in ("project_id", "worktree_id"))
    for command, arguments in [
        ("session.answer", {"id": id, "decision": "allow"}),
        ("session.configure", {"id": id, "mode": "acceptEdits"}),
        ("session.send", {"id": shell, "text": "touch a"}),
        ("session.send", {"id": id, "text": " !touch a"}),
        ("session.new", worktree | {"shell": True}),
        ("session.new", worktree | {"mode": "acceptEdits"}),
        ("task.start", project | {"prompt": "!touch a"}),
        ("terminal.attach", {"id": shell}),
        ("worktree.run", worktree),
        ("worktree.push", worktree),
        ("pull.open", worktree | {"confirmed": True}),
        ("approval.switch", worktree | {"on": True}),
        ("mcp.act", {"id": id, "name": "x", "action": "enable"}),
        ("composer.new_command", worktree | {"scope": "user", "name": "x", "body": "x"}),
        ("config.set", {"key": "settings.theme", "value": "dark"}),
        ("config.share", project | {"key": "settings.theme"}),
        ("wsl.import_settings", {}),
        ("project.setUp", project),
        ("project.trust", project | {"digests": []}),
        ("project.remove", project | {"confirmed": True}),
        ("trash.empty", {"worktree_ids": [], "confirmed": True}),
        ("file.save", worktree | {"path": "README.md", "text": "", "digest": ""}),
        ("file.keep", worktree | {"path": "README.md", "draft": None}),
        ("server.stop", {}),
    ]:
        with pytest.raises(Problem, match="An agent cannot"):
            app.call(command, environment=env, **arguments)
    assert app.call("worktree.new", environment=env, branch="helper", **project)
    own = psutil.Process(app.wait(shell)["pid"]).environ()
    app.call("session.answer", environment=own, id=id, decision="deny")


def test_odd_text_in_any_field_gets_a_worded_answer_and_spoils_nothing(app):
    app.call("config.set", key="settings.claudePath", value=str(app.bin / "claude"))
    id, worktree = app.chat(), app.main_worktree()
    app.wait(id)
    (app.bin / "claude").unlink()  # So that no call starts one.
    good = {"id": id, "worktree_id": worktree["id"], "project_id": worktree["project_id"]}
    good |= {"cwd": str(app.repo), "worktree_ids": [], "decision": "deny", "level": "info"}
    faults = []
    for name in sorted(all_commands().keys() - LEFT_OUT, key=lambda name: "close" in name):
        fields = all_commands()[name].input.model_fields
        usual = {key: good.get(key, "x") for key, field in fields.items() if field.is_required()}
        for key in (key for key, field in fields.items() if "str" in str(field.annotation)):
            for text in ODD_TEXTS:
                kind = str(fields[key].annotation)
                value = [text] if "list" in kind else {text: text} if "dict" in kind else text
                try:
                    app.call(name, **usual | {key: value})
                except Problem as problem:
                    if problem.code in ("internal", "offline"):
                        faults.append((name, key, text[:10], problem.message[30:130]))
    assert not faults, "\n".join(map(ascii, faults))
    app.call("ui.save", values={"draft": "half \ud83d"})
    with pytest.raises(Problem, match="nested too deeply"):
        app.call("ui.save", values={"draft": json.loads("[" * 300 + "]" * 300)})
    app.stop()
    assert app.call("ui.load")["values"]["draft"] == "half \ufffd"
    for listing in ("session.list", "worktree.list", "config.get"):
        app.call(listing)
