"""The Agent Client Protocol with no process, for what no real agent can be made to do."""

import json

import pytest

from autosteer.agents import chat
from autosteer.agents.acp.opencode_settings import CONTENT, variables
from autosteer.agents.facts import ChatFacts
from autosteer.agents.items import Attachment
from autosteer.agents.patches import hunks_between, hunks_in
from autosteer.system.errors import Problem
from autosteer.system.json_text import parse_jsonc
from tests.support.acp import Wire
from tests.support.repos import write

RESUMED = chat.Opening("s", resumes=True)
IMAGE = (Attachment(id="i", name="dot.png", media_type="image/png", size=1), b"\x89")
NOTES = (Attachment(id="n", name="notes.txt", media_type="text/plain", size=8), b"a walrus")
ONCE = [
    {"optionId": "yes", "name": "Yes", "kind": "allow_once"},
    {"optionId": "no", "name": "No", "kind": "reject_once"},
]


def modes(current, *others):
    listed = [{"id": id, "name": id.title()} for id in (current, *others)]
    return {"modes": {"currentModeId": current, "availableModes": listed}}


def greeted(agent="acp", can=None, **setup):
    wire = Wire(agent, **setup)
    wire.replies("initialize", {"protocolVersion": 1, "agentCapabilities": can or {}})
    return wire


def ready(agent="acp", can=None, **setup):
    wire = greeted(agent, can, **setup)
    wire.replies("session/new", {"sessionId": "s"} | modes("default", "plan", "yolo", "odd"))
    wire.replies("session/set_mode")
    assert wire.all(chat.Ready)
    return wire


def asks(wire, options=ONCE, id=0, **call):
    params = {"sessionId": "s", "toolCall": {"toolCallId": "t", **call}, "options": options}
    wire.hears({"id": id, "method": "session/request_permission", "params": params})


def refusal(wire):
    assert not wire.all(chat.Ready)
    [event] = wire.all(chat.CannotGoOn)
    return event.problem


def changes(wire):
    return [event.mode for event in wire.all(chat.ModeChanged)]


@pytest.mark.parametrize(("version", "hint"), [(0, "Update Gemini"), (2, "Update AutoSteer")])
def test_another_version_of_the_protocol_says_what_to_update(version, hint):
    wire = Wire("gemini")
    wire.replies("initialize", {"protocolVersion": version})
    assert refusal(wire).hint.startswith(hint)
    assert len(wire.sent) == 1


def test_a_conversation_is_not_given_up_because_the_user_is_signed_out():
    wire = greeted("gemini", {"loadSession": True}, opening=RESUMED)
    wire.replies("session/load", error={"code": -32000, "message": "Authentication required"})
    assert refusal(wire).code == "authentication_failed"
    assert not wire.all(chat.Identified)


@pytest.mark.parametrize("can", [{"loadSession": True}, {}])
def test_a_conversation_that_cannot_be_loaded_gives_way_to_a_new_one(can):
    wire = greeted(can=can, opening=RESUMED)
    if can:
        wire.says("Half a replay", "user_message_chunk")
        wire.replies("session/load", error={"code": -32002, "message": "Not found"})
    wire.replies("session/new", {"sessionId": "new"})
    assert wire.all(chat.Ready) == [chat.Ready([])]
    wire.prompt("Hello")
    assert [event.conversation_id for event in wire.all(chat.Identified)] == ["", "new"]


def test_one_that_only_resumes_tells_no_past_and_is_ready_once_its_mode_holds():
    wire = greeted(can={"sessionCapabilities": {"resume": {}}}, opening=RESUMED)
    wire.replies("session/resume", modes("yolo", "approve"))
    assert wire.last("session/set_mode")["params"]["modeId"] == "approve"
    assert not wire.all(chat.Ready)
    wire.replies("session/set_mode")
    assert wire.all(chat.Ready) == [chat.Ready(None)]
    assert not wire.shown("notice")


@pytest.mark.parametrize("offered", [{}, modes("build", "plan")])
def test_a_preset_that_names_no_mode_that_asks_gets_a_notice(offered):
    wire = greeted()
    wire.replies("session/new", {"sessionId": "s"} | offered)
    assert [notice.code for notice in wire.shown("notice")] == ["may_not_ask"]


@pytest.mark.parametrize(
    ("mode", "offered"), [("plan", modes("default")), ("default", modes("yolo", "auto-edit"))]
)
def test_a_mode_that_a_preset_lacks_is_refused(mode, offered):
    wire = greeted(mode=mode)
    wire.replies("session/new", {"sessionId": "s"} | offered)
    assert f"no mode '{mode}'" in refusal(wire).message


def test_no_prompt_goes_out_in_another_mode_or_to_another_model_than_was_chosen():
    wire = greeted("qwen")
    option = {"id": "mode", "category": "mode", "currentValue": "auto", "options": []}
    wire.replies("session/new", {"sessionId": "s", "configOptions": [option]})
    wire.replies("session/set_config_option", {"configOptions": [option]})
    assert "mode 'default'" in refusal(wire).message

    wire = greeted(model="gone")
    wire.replies("session/new", {"sessionId": "s"})
    wire.replies("session/set_model", error={"code": -32602, "message": "No such model"})
    assert refusal(wire).hint == "Pick another model."


def test_an_effort_that_the_model_lacks_does_not_seem_to_hold():
    wire = ready(facts=ChatFacts(effort="high"))
    assert [notice.code for notice in wire.shown("notice")] == ["no_effort"]
    with pytest.raises(Problem, match="no effort 'low'"):
        wire.protocol.choose_effort("low")


def test_a_mode_that_it_goes_into_is_reported_or_else_undone():
    wire = ready()
    wire.updates("current_mode_update", currentModeId="plan")
    assert changes(wire) == ["plan"]
    wire.updates("current_mode_update", currentModeId="odd")
    assert wire.last("session/set_mode")["params"]["modeId"] == "plan"
    assert [notice.code for notice in wire.shown("notice")] == ["unknown_mode"]


def test_leaving_a_plan_shows_the_mode_that_the_process_was_started_in():
    wire = ready("github-copilot", mode="acceptEdits")
    for own_id in ("plan", "agent"):
        address = f"https://agentclientprotocol.com/protocol/session-modes#{own_id}"
        wire.updates("current_mode_update", currentModeId=address)
    assert changes(wire) == ["plan", "acceptEdits"]


def test_a_model_cannot_talk_its_way_into_a_mode():
    wire = ready("gemini")
    wire.prompt("Hello")
    for claim in ("yolo", "autoEdit", "plan"):
        wire.says(f"[MODE_UPDATE] {claim}")
        wire.replies("session/set_mode")
    assert changes(wire) == ["default", "default", "plan"]


@pytest.mark.parametrize(
    ("error", "code"),
    [
        ({"code": 429, "message": "Slow down"}, "rate_limit"),
        (
            {"code": -32603, "message": "Internal error", "data": {"details": "429 No"}},
            "rate_limit",
        ),
        (
            {"code": 400, "message": '{"error":{"message":"API key not valid"}}'},
            "authentication_failed",
        ),
        ({"code": -32603, "message": "Line 4290 is too long"}, "api_error"),
    ],
)
def test_a_failure_has_the_code_of_its_cause(error, code):
    wire = ready()
    wire.prompt("Hello")
    wire.replies("session/prompt", error=error)
    assert wire.all(chat.Answered)[0].failure.code == code


def test_copilots_text_is_an_error_only_if_the_turn_ends_with_it():
    wire = ready("github-copilot")
    wire.prompt("Hello")
    for text in ("Error: that is", " what it prints.", "Error: You have reached your rate limit."):
        wire.says(text)
    wire.replies("session/prompt", {"stopReason": "end_turn"})
    assert [item.text for item in wire.shown("text")] == ["Error: that is what it prints."]
    assert wire.all(chat.Answered)[0].failure.code == "rate_limit"


def test_stop_cancels_every_request_and_closes_every_tool():
    wire = ready()
    wire.prompt("Hello")
    asks(wire, kind="execute", rawInput={"command": "ls"})
    wire.take(wire.protocol.interrupt())
    asks(wire, id=1, kind="execute", rawInput={"command": "pwd"})
    wire.replies("session/prompt", {"stopReason": "end_turn"})
    replies = {line["id"]: line["result"]["outcome"] for line in wire.sent if "result" in line}
    assert replies == {0: {"outcome": "cancelled"}, 1: {"outcome": "cancelled"}}
    assert (wire.requests, [tool.status for tool in wire.shown("tool")]) == ({}, ["interrupted"])
    assert wire.all(chat.Answered)[0].stopped


def test_a_reason_that_a_stop_kept_from_the_model_goes_with_the_next_prompt_but_no_command():
    wire = ready()
    wire.prompt("Hello")
    asks(wire, kind="execute", rawInput={"command": "ls"})
    wire.answer("deny", text="Use the zebra")
    wire.take(wire.protocol.interrupt())
    wire.replies("session/prompt", {"stopReason": "cancelled"})
    assert wire.prompt("/help") == [{"type": "text", "text": "/help"}]
    wire.replies("session/prompt", error={"code": 1, "message": "No"})
    assert "Use the zebra" in wire.prompt("Next")[0]["text"]


def test_an_answer_for_once_never_takes_an_option_that_holds_for_ever():
    wire = ready()
    always = [each | {"kind": each["kind"].replace("once", "always")} for each in ONCE]
    asks(wire, always, kind="other", title="Tidy up", rawInput={"path": "a", "force": True})
    [request] = wire.requests.values()
    assert '"force": true' in request.text
    with pytest.raises(Problem):
        wire.answer()
    wire.answer("deny")
    assert wire.sent[-1]["result"] == {"outcome": {"outcome": "cancelled"}}


def test_a_request_to_edit_several_files_shows_them_all():
    wire = ready()
    diffs = [{"type": "diff", "path": path, "newText": "x"} for path in ("/a", "/b")]
    asks(wire, kind="edit", content=diffs, locations=[{"path": "/a"}])
    [request] = wire.requests.values()
    assert (request.category, request.input) == ("other", {"diffs": diffs})


def test_a_prompt_may_be_only_attachments_and_an_image_is_not_lost_unsaid():
    wire = ready(can={"promptCapabilities": {"image": True}})
    assert [block["type"] for block in wire.prompt("", [IMAGE, NOTES])] == ["image", "text"]
    wire = ready()
    assert [block["type"] for block in wire.prompt("", [IMAGE, NOTES])] == ["text"]
    assert [notice.code for notice in wire.shown("notice")] == ["no_images"]


def test_only_the_worktrees_files_are_linked_and_never_at_the_cost_of_an_image(tmp_path):
    write(tmp_path, {"shop/a.txt": "", "shop/api/b#c": "", "secret": ""})
    place = {"folder": f"{tmp_path}/shop/api", "worktree": f"{tmp_path}/shop"}
    wire = ready("gemini", {"promptCapabilities": {"image": True}}, **place)
    text = f'See @../a.txt, @"b#c", @../../secret, @{tmp_path}/secret and @property'
    assert [block.get("uri") for block in wire.prompt(text)][1:] == [
        f"file://{tmp_path}/shop/a.txt"
    ]
    assert [block["type"] for block in wire.prompt(text, [IMAGE])] == ["text", "image"]


def test_a_tool_whose_id_was_used_before_replaces_nothing():
    wire = ready()
    for command in ("ls", "pwd"):
        wire.prompt("Hello")
        for _ in range(2):
            given = {"kind": "execute", "rawInput": {"command": command}}
            wire.updates("tool_call", toolCallId="call_0", status="completed", **given)
        wire.replies("session/prompt", {"stopReason": "end_turn"})
    assert [tool.summary for tool in wire.shown("tool")] == ["ls", "ls", "pwd", "pwd"]


def test_a_plan_update_is_the_list_of_to_dos():
    wire = ready()
    wire.updates("plan", entries=[{"content": "Feed it", "status": "pending", "priority": "low"}])
    assert [(todo.text, todo.status) for todo in wire.facts.todos] == [("Feed it", "pending")]


def test_opencodes_rules_ask_and_then_repeat_the_denials_of_every_file(tmp_path):
    files = {
        ".config/opencode/opencode.jsonc": '{"permission": {"bash": {"rm *": "deny",}}} // Mine',
        "shop/opencode.json": '{"permission": {"bash": {"rm a": "allow"}}}',
        "shop/.opencode/opencode.json": '{"tools": {"write": false}}',
    }
    write(tmp_path, files)
    setup = chat.ChatSetup(folder=f"{tmp_path}/shop", worktree=f"{tmp_path}/shop")
    env = {"HOME": str(tmp_path), CONTENT: '{"theme": "mine", "permission": {"webfetch": "deny"}}'}
    settings = json.loads(variables(setup, env)[CONTENT])
    rules = settings["agent"]["build"]["permission"]
    assert list(rules["bash *"].items()) == [("*", "ask"), ("rm *", "deny"), ("rm a", "ask")]
    assert rules["edit *"] == {"*": "deny"}
    assert (settings["theme"], settings["permission"]["webfetch"]) == ("mine", "deny")
    with pytest.raises(Problem, match=CONTENT):
        variables(setup, {CONTENT: "[oops"})


def test_comments_are_left_in_strings_and_a_heading_out_of_hunks():
    text = b'{"a": "http://b/*,]", /* c */ "d": [1, // e\n],}'
    assert parse_jsonc(text) == {"a": "http://b/*,]", "d": [1]}
    diff = "--- a\n+++ a\n@@ -1,2 +1,2 @@\n\n--- x\n+y\n--- b\n+++ b\n"
    assert hunks_in(diff) == hunks_between("\n-- x\n", "\ny\n")


def test_the_only_input_of_a_call_is_shown_to_its_end():
    wire = ready()
    asks(wire, title="query", rawInput={"sql": "SELECT 1; " * 500 + "DROP TABLE users"})
    [opened] = wire.all(chat.RequestOpened)
    assert "DROP TABLE users" in opened.request.text
