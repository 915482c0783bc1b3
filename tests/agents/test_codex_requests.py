"""What Codex asks is shown whole, and each answer has the form that its schema gives."""

import pytest

from autosteer.agents.codex.requests import file_approval
from autosteer.agents.codex.tools import command_in, patch_of
from autosteer.agents.items import NoticeItem
from autosteer.system.errors import Problem
from tests.support.codex_wire import Wire

COMMAND = "item/commandExecution/requestApproval"
ELICIT = "mcpServer/elicitation/request"


@pytest.fixture
def wire():
    return Wire().begin()


def change(path, kind, diff, **more):
    return {"path": path, "kind": {"type": kind, **more}, "diff": diff}


def ask_to_change(wire, *changes):
    item = {"type": "fileChange", "id": "f", "changes": changes, "status": "inProgress"}
    wire.notify("item/started", item=item)
    return wire.ask("item/fileChange/requestApproval", itemId="f")


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("/bin/zsh -lc 'a; b'", "a; b"),
        ("""/usr/bin/bash -c "echo 'a' "'$b'""", "echo 'a' $b"),
        ("./bin/bash -lc ls", None),
        ("/bin/bash -lc ls more", None),
        ("/bin/bash -lc 'open", None),
    ],
)
def test_only_a_shell_of_the_system_is_left_out_of_a_command(line, shown):
    assert command_in(line) == (shown or line)


def test_a_patch_keeps_lines_that_look_like_headers():
    diff = "@@ -1 +1 @@\n--- a\n+++ b\n@@ -9,2 +9 @@\n \f\n-x\n\n\nMoved to: b"
    hunks = [(hunk.old_start, hunk.lines) for hunk in patch_of(change("a", "update", diff))]
    assert hunks == [(1, ["--- a", "+++ b"]), (9, [" \f", "-x"])]
    assert patch_of(change("a", "add", "@@ -1 +1 @@\n"))[0].lines == ["+@@ -1 +1 @@"]


def test_a_command_tells_where_it_runs_and_each_grant_what_it_covers(wire):
    asked = {"command": "/bin/bash -lc 'npm test'", "proposedExecpolicyAmendment": ["npm"]}
    request = wire.ask(COMMAND, cwd="/elsewhere", **asked)
    assert request.detail == "It runs in /elsewhere."
    assert "start with `npm`" in request.grants[1].label
    assert request.grants[1].label.endswith("/home/.codex/rules/default.rules")
    rule = {"acceptWithExecpolicyAmendment": {"execpolicy_amendment": ["npm"]}}
    assert wire.answer(request, grant=1) == {"decision": rule}


def test_access_to_a_host_is_not_shown_as_a_command_and_nothing_blank_can_be_allowed(wire):
    request = wire.ask(COMMAND, networkApprovalContext={"host": "a.test", "protocol": "https"})
    assert (request.text, request.category, request.grants) == ("https to a.test", "other", [])
    assert wire.ask(COMMAND) is None
    assert wire.ask("item/fileChange/requestApproval", itemId="unseen") is None
    assert ["error" in line for line in wire.sent[-2:]] == [True, True]


def test_a_change_of_several_files_shows_them_all(wire):
    moved = change("/a", "update", "@@ -1 +1 @@\n-old\n+new\n", move_path="/b")
    request = ask_to_change(wire, moved, change("/c", "delete", "gone\n"))
    assert (request.text, request.change) == ("/a → /b\n/c", None)
    assert request.detail == "Move /a → /b\n-old\n+new\n\nDelete /c\n-gone"
    assert [item.name for item in wire.items.values()] == ["Move", "Delete"]
    assert wire.answer(request, grant=0) == {"decision": "acceptForSession"}
    assert ask_to_change(wire, change("/d", "add", "new\n")).change.creates


def test_a_denial_holds_even_if_its_reason_is_refused(wire):
    wire.replies["turn/steer"] = "cannot steer a review turn"
    assert wire.answer(wire.ask(COMMAND, command="ls"), "deny", text="No") == {
        "decision": "decline"
    }
    assert "your reason" in wire.all(NoticeItem)[0].text


@pytest.mark.parametrize(
    ("answer", "scope"), [({}, "turn"), ({"grant": 0}, "session"), ({"decision": "deny"}, None)]
)
def test_more_access_is_given_as_it_was_asked_for(wire, answer, scope):
    wanted = {"network": {"enabled": True}}
    request = wire.ask("item/permissions/requestApproval", permissions=wanted)
    given = wire.answer(request, **answer)
    assert (given["permissions"], given.get("scope")) == (wanted if scope else {}, scope)


def test_a_form_of_an_mcp_server_gets_values_of_its_own_types(wire):
    fields = {
        "count": {"type": "integer", "title": "How many"},
        "sure": {"type": "boolean"},
        "size": {"type": "string", "oneOf": [{"const": "s", "title": "Small"}]},
        "tags": {"type": "array", "items": {"type": "string", "enum": ["a", "b"]}},
    }
    form = {"mode": "form", "message": "Order", "requestedSchema": {"properties": fields}}
    request = wire.ask(ELICIT, serverName="shop", **form)
    said = {"How many": "2", "sure": "No", "size": "Small", "tags": "a, b"}
    for wrong in ({"How many": "two"}, {"size": "Huge"}, {"sure": " "}):
        with pytest.raises(Problem):
            wire.answer(request, "answer", answers=said | wrong)
    content = {"count": 2, "sure": False, "size": "s", "tags": ["a", "b"]}
    assert wire.answer(request, "answer", answers=said) == {"action": "accept", "content": content}


def test_what_an_mcp_server_asks_outside_a_turn_outlives_the_turn_but_not_a_stop(wire):
    link = {"mode": "url", "url": "https://a.test", "message": "Sign in"}
    assert wire.ask(ELICIT, serverName="shop", turnId=None, **link).needs_person
    wire.end()
    assert (len(wire.requests), wire.is_at_rest) == (1, False)
    wire.take(wire.protocol.interrupt())
    assert (wire.sent[-1]["result"], wire.is_at_rest) == ({"action": "decline"}, True)
    assert wire.ask(ELICIT, serverName="shop", mode="openai/userVerification") is None
    assert "shop" in wire.all(NoticeItem)[0].text


def test_the_only_input_of_an_mcp_call_is_shown_to_its_end(wire):
    given = {"sql": "SELECT 1; " * 500 + "DROP TABLE users"}
    about = {"codex_approval_kind": "mcp_tool_call", "tool_name": "query", "tool_params": given}
    request = wire.ask(ELICIT, serverName="db", mode="form", message="Allow?", _meta=about)
    assert "DROP TABLE users" in request.text


def test_a_file_that_is_called_new_shows_what_it_would_overwrite(tmp_path):
    text, binary = tmp_path / "text", tmp_path / "binary"
    text.write_text("mine\n")
    binary.write_bytes(b"\0")

    def asked(path, contained=False, **kind):
        change = {"path": str(path), "kind": kind or {"type": "add"}, "diff": "theirs\n"}
        return file_approval({}, [change], contained).request

    change = asked(text).change
    assert (change.creates, change.patch[0].lines) == (False, ["-mine", "+theirs"])
    assert asked(tmp_path / "new").change.creates
    moved = asked(tmp_path / "old", type="update", move_path=str(text))
    for request in (asked(binary), asked(tmp_path / "new", contained=True), moved):
        assert (request.change, "replacing" in request.detail) == (None, True)
