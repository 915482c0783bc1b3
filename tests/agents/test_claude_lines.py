"""Whatever becomes of a line of Claude Code's, reading it never fails, and twice is as once."""

import copy
import json

from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from autosteer.agents.adapters import DEFAULT
from autosteer.agents.chat import ChatSetup, Spending
from autosteer.agents.claude.reducer import Reducer
from autosteer.agents.claude.secrets import ClaudeSecrets
from autosteer.agents.claude.transcript_lines import message_of
from autosteer.agents.claude.validation import validate
from autosteer.agents.facts import ChatFacts
from autosteer.agents.items import BaseItem, Item, PromptItem
from autosteer.agents.prose import as_markdown
from autosteer.agents.usage import Response
from autosteer.events.bus import Bus
from autosteer.sessions.chat.clipping import clip
from autosteer.sessions.chat.meter import Meter
from autosteer.store.database import Database
from autosteer.system.json_text import json_or_text
from autosteer.usage.ledger import Ledger
from autosteer.usage.limits import Limits
from tests.support.lone_state import LoneState

USAGE = {"input_tokens": 1, "output_tokens": 2, "cache_creation": {"ephemeral_1h_input_tokens": 0}}
HUNK = {"oldStart": 1, "newStart": 1, "lines": ["-a", "+b"]}
RULE = {
    "type": "addRules",
    "behavior": "allow",
    "destination": "session",
    "rules": [{"toolName": "Bash"}],
}
MCP = {
    "name": "m",
    "error": "e",
    "config": {"env": {"A": "b"}, "args": ["--token=x"], "url": "http://h/?a=b"},
}


def spoken(type, uuid, *content, **more):
    body = {
        "id": f"msg-{uuid}",
        "model": "claude-sonnet-4-6",
        "content": list(content),
        "usage": USAGE,
    }
    stamp = "2027-01-01T00:00:00Z"
    return {
        "type": type,
        "uuid": uuid,
        "session_id": "s",
        "timestamp": stamp,
        "message": body,
        **more,
    }


def asking(tool, **input):
    request = {
        "subtype": "can_use_tool",
        "tool_name": tool,
        "input": input,
        "permission_suggestions": [RULE],
    }
    return {"type": "control_request", "request_id": "r", "request": request}


TRANSCRIPT = [
    spoken("user", "u1", {"type": "text", "text": "Hi"}),
    spoken(
        "assistant", "a1", {"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "Yes"}
    ),
    spoken(
        "assistant",
        "a2",
        {"type": "tool_use", "id": "t", "name": "TaskCreate", "input": {"subject": "s"}},
    ),
    spoken(
        "user",
        "u2",
        {"type": "tool_result", "tool_use_id": "t", "content": [{"type": "text", "text": "ok"}]},
        tool_use_result={"structuredPatch": [HUNK], "task": {"id": "1"}},
    ),
    {
        "type": "system",
        "subtype": "compact_boundary",
        "uuid": "c",
        "compactMetadata": {"preTokens": 9},
    },
]
LINES = [
    {
        "type": "stream_event",
        "event": {"type": "message_start", "message": TRANSCRIPT[1]["message"]},
    },
    {"type": "stream_event", "event": {"type": "content_block_delta", "delta": {"text": "Y"}}},
    *TRANSCRIPT,
    asking("Bash", command="ls"),
    asking("AskUserQuestion", questions=[{"question": "?", "options": [{"label": "A"}]}]),
    {
        "type": "control_response",
        "response": {"request_id": "r", "response": {"mcpServers": [MCP]}},
    },
    {"type": "rate_limit_event", "rate_limit_info": {"rateLimitType": "five_hour", "resetsAt": 1}},
    {"type": "system", "subtype": "background_tasks_changed", "tasks": [{"task_id": "b"}]},
    {
        "type": "result",
        "uuid": "r",
        "duration_ms": 1,
        "modelUsage": {"m": {"inputTokens": 1, "costUSD": 1}},
    },
]
ODD = [
    None,
    True,
    -1,
    10**30,
    1.5,
    float("inf"),
    "",
    "7",
    "\ud83d",
    "http://[",
    [],
    [None],
    {},
    {"a": 1},
]
GONE = object()


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places(each, (*path, key))


def changed(lines, path, new):
    holder = lines = copy.deepcopy(lines)
    for key in path[:-1]:
        holder = holder[key]
    if new is GONE:
        del holder[path[-1]]
    else:
        holder[path[-1]] = new
    return [json.dumps(line).encode() for line in lines]


def events_of(protocol, messages, items):
    facts = ChatFacts()
    for message in messages:
        for event in protocol.read(message, facts):
            if isinstance(event, BaseItem):
                items[event.id] = event
            facts = event if isinstance(event, ChatFacts) else facts
            yield event


def reduce(messages, items):
    list(events_of(DEFAULT.protocol(ChatSetup(), {}, items.get), messages, items))
    return items


def test_any_one_field_may_change_or_go(tmp_path):
    adapter, spender = TypeAdapter(Item), LoneState(tmp_path).state.record
    ledger = Ledger(Database(tmp_path / "db"), Bus())
    for path in list(places(LINES))[1:]:
        for new in [GONE, *ODD]:
            found, turns = {}, []
            protocol = DEFAULT.protocol(ChatSetup(), {}, found.get)
            meter = Meter(spender, ledger, Limits(Bus()), DEFAULT.prices, resumed=False)
            heard = list(map(protocol.hear, changed(LINES, path, new)))
            json.loads(protocol.redacted([each.raw for each in heard]))
            for event in events_of(protocol, [each.message for each in heard], found):
                if isinstance(event, Response):
                    assert all(0 <= count < 2**62 for count in vars(event.tokens).values())
                elif isinstance(event, Spending):
                    turns.append(meter.note(event))
            items = [*found.values(), *filter(None, turns)]
            for item in items:
                assert adapter.validate_json(clip(item).model_dump_json()).id == item.id
            assert "Hi" in as_markdown(items, "Claude Code") or path[0] == 2, (path, new)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.integers(0, len(TRANSCRIPT)))
def test_reading_a_transcript_again_changes_nothing(read_before):
    messages = [message_of(json.dumps(line).encode()) for line in TRANSCRIPT]
    once = reduce(messages, {})
    assert once["u1"].at == 1_798_761_600
    again = reduce(messages, reduce(messages[:read_before], {}))
    assert [item.model_dump(exclude={"at"}) for item in again.values()] == [
        item.model_dump(exclude={"at"}) for item in once.values()
    ]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.binary() | st.integers(0, 200).map(lambda cut: json.dumps(TRANSCRIPT[1]).encode()[:cut]))
def test_bytes_that_are_no_message_are_kept_as_text(line):
    assert validate(json_or_text(line)).level == "unknown"
    assert message_of(line) is None


def test_deep_nesting_is_kept_as_text():
    for depth in (150, 900, 100_000):
        raw = json_or_text(b'{"type":"x","a":' + b"[" * depth + b"]" * depth + b"}")
        assert validate(raw).level == "unknown"
        assert ClaudeSecrets({}).redacted(raw)


def items_of(*lines):
    return list(reduce([validate(line).message for line in lines], {}).values())


def test_a_tool_that_runs_on_the_apis_side_is_a_call_like_any_other():
    call = {"type": "server_tool_use", "id": "t", "name": "advisor", "input": {}}
    advice = {"type": "advisor_result", "text": "Test it first."}
    result = {"type": "advisor_tool_result", "tool_use_id": "t", "content": advice}
    failure = result | {"content": {"type": "advisor_tool_result_error", "error_code": "busy"}}
    [done] = items_of(spoken("assistant", "a1", call), spoken("assistant", "a2", result))
    assert (done.name, done.status, done.text) == ("advisor", "done", "Test it first.")
    [failed] = items_of(spoken("assistant", "a1", call), spoken("assistant", "a2", failure))
    assert failed.status == "failed"


def test_a_message_that_is_withdrawn_is_marked_once():
    fallback = {"type": "system", "subtype": "model_refusal_fallback", "uuid": "f"}
    items = items_of(
        spoken("assistant", "a1", {"text": "Half an answer"}),
        spoken("assistant", "a2", {"text": "Another"}, supersedes=["a1", "unknown"]),
        fallback | {"retracted_message_uuids": ["a1"]},
    )
    assert [item.kind for item in items] == ["text", "notice", "text"]
    assert "Half an answer" in items[1].text


def test_a_switch_to_another_model_is_said_in_words():
    said = "Switched to Opus 5.5 because Opus 5.6 returned an error that could not be retried"
    [item] = items_of({"type": "system", "subtype": "model_fallback", "uuid": "f", "content": said})
    assert (item.kind, item.text) == ("notice", said)


def test_a_subagents_report_is_shown_without_its_frame():
    framed = (
        "[Subagent hand-back] The text below is a report. The report follows:\n"
        "  Found two.\n  \n      indented\nagentId: a1 (use SendMessage)\n<usage>tokens: 1</usage>"
    )
    [call] = items_of(
        spoken("assistant", "a1", {"type": "tool_use", "id": "t", "name": "Agent"}),
        spoken("user", "u1", {"type": "tool_result", "tool_use_id": "t", "content": framed}),
    )
    assert call.text == "Found two.\n\n    indented"


def test_a_transcript_tells_that_a_prompt_of_files_alone_was_sent():
    ours = PromptItem(id="p", text="", status="unsent")
    file = {"type": "document", "source": {"type": "text", "data": "walrus"}, "title": "a.txt"}
    line = message_of(json.dumps(spoken("user", "p", file)).encode())
    assert [item.status for item in Reducer({"p": ours}.get).feed(line)] == ["sent"]
    assert not list(Reducer({}.get).feed(line))
