"""Text that JSON allows, and that a process's arguments or UTF-8 do not."""

import json
from urllib.request import Request, urlopen

import pytest

from autosteer.agents.journals import Place, read_journal
from autosteer.system.errors import as_problem
from autosteer.system.model import Failure
from tests.support.agents import prepare_claude, show
from tests.support.electron import leave_electron_files

HALF_EMOJI = "\ud83d"


@pytest.mark.parametrize("agent", ["claude", None])
def test_an_argument_with_a_nul_is_refused(app, agent):
    id = app.chat("Hello", agent=agent, model="op\0us")
    assert "NUL" in app.wait(id)["error"]["message"]


def test_half_an_emoji_in_a_hook_ends_nothing(app):
    prepare_claude(app)
    id = app.chat(agent="claude")
    before = app.wait(id)
    settings = json.loads((app.home.run / f"hooks-{id}.json").read_text())
    hook = settings["hooks"]["Stop"][0]["hooks"][0]
    call = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": f"Hi {HALF_EMOJI}"}
    urlopen(Request(hook["url"], json.dumps(call).encode(), hook["headers"])).close()
    assert (show(app, id)["name"], show(app, id)["pid"]) == ("Hi \ufffd", before["pid"])


def test_half_an_emoji_in_an_agents_own_file_is_replaced(tmp_path):
    file = tmp_path / ".claude/projects/shop/one.jsonl"
    file.parent.mkdir(parents=True)
    file.write_text(json.dumps({"type": "assistant", "message": {"content": f"Hi {HALF_EMOJI}"}}))
    place = Place(1, tmp_path, {"HOME": str(tmp_path)}, "one", 0, frozenset(), "")
    assert read_journal("claude", place).message == "Hi \ufffd"


def test_nothing_in_the_electron_apps_files_keeps_the_server_from_starting(app):
    config = leave_electron_files(app)[0]
    saved = json.loads(config.read_text())
    saved["agents"][0]["title"] = f"Cut {HALF_EMOJI}"
    saved["worktrees"].append(saved["worktrees"][0] | {"folder_name": "x" * 300})
    config.write_text(json.dumps(saved))
    assert app.json("session", "list")[0]["name"] == "Cut \ufffd"
    assert "name too long" in app.json("import")["problems"][-1]


def test_an_error_about_a_file_whose_name_is_not_utf_8_can_be_sent():
    problem = as_problem(PermissionError(13, "Permission denied", "caf\udce9"))
    assert "caf" in Failure.of(problem).model_dump_json()
