"""Turns of a Codex chat, in orders that a real run gives only by chance."""

import json
import random
from contextlib import suppress
from pathlib import Path

import pytest

from autosteer.agents import chat
from autosteer.agents.items import Append, Attachment, NoticeItem, TextItem, UnknownItem
from autosteer.agents.usage import PlanLimit
from autosteer.system.errors import Problem
from tests.support.codex_wire import Wire

# What Codex 0.177.4 said to a scripted API, with one id for every thread and one for every turn.
RECORDED = Path(__file__).with_name("codex_lines.jsonl").read_text().splitlines()
ODD = [None, True, -1, 1e308, "", "x", "\0", [], [None], [[]], {}, {"type": None}]


def planned():
    wire = Wire(mode="plan").begin()
    wire.notify("item/completed", item={"type": "plan", "id": "plan", "text": "# Steps"})
    return wire


def test_a_stop_that_comes_before_the_turn_has_started_still_stops_it():
    wire = Wire()
    wire.reply(wire.prompt("Go"), {"turn": {"id": "turn"}})
    wire.take(wire.protocol.interrupt())
    assert not wire.takes("More")
    wire.notify("turn/started", turn={"id": "turn"})
    assert wire.params("turn/interrupt") == [{"threadId": "thread", "turnId": "turn"}]
    wire.end("interrupted")
    assert wire.all(chat.PromptOver) == [chat.PromptOver("prompt", taken=False)]
    assert (wire.is_at_rest, wire.takes("More")) == (True, True)


@pytest.mark.parametrize("is_answered_first", [True, False])
def test_a_message_that_comes_too_late_to_steer_gets_the_next_turn(is_answered_first):
    wire = Wire().begin()
    line = wire.prompt("Late", "late")
    steps = [wire.end, lambda: wire.reply(line, {"turn": {"id": "next"}})]
    for step in reversed(steps) if is_answered_first else steps:
        step()
    assert not wire.all(chat.Resting | chat.PromptOver)
    wire.notify("turn/started", turn={"id": "next"})
    wire.notify("item/started", item={"type": "userMessage", "id": "x", "clientId": "late"})
    wire.end(turn="next")
    assert (wire.all(chat.PromptTaken)[-1].id, wire.is_at_rest) == ("late", True)


@pytest.mark.parametrize("reply", ["it cannot be steered", {"turn": {"id": "turn"}}])
@pytest.mark.parametrize("is_answered_first", [True, False])
def test_a_message_that_codex_refuses_or_drops_is_given_back(reply, is_answered_first):
    wire = Wire().begin()
    line = wire.prompt("Steer", "steer")
    steps = [lambda: wire.end("interrupted"), lambda: wire.reply(line, reply)]
    for step in reversed(steps) if is_answered_first else steps:
        step()
    assert wire.all(chat.PromptOver) == [chat.PromptOver("steer", taken=False)]
    assert wire.is_at_rest


def test_a_command_waits_for_the_turn_to_end_and_nothing_steers_it():
    wire = Wire().begin()
    assert [wire.takes(text) for text in ("More", "/other", "/compact")] == [True, True, False]
    wire.end()
    assert wire.prompt("/review")["params"]["target"] == {"type": "uncommittedChanges"}
    wire.notify("turn/started", turn={"id": "inner"})
    assert not wire.takes("More")
    wire.end(turn="review")
    assert wire.takes("More")


def test_a_prompt_may_be_files_alone_and_an_unknown_command_is_text():
    file = Attachment(id="a", name="notes.txt", media_type="text/plain", size=1)
    [part] = Wire().prompt("", files=[(file, b"``` \xff")])["params"]["input"]
    assert part["text"].startswith("Attached file notes.txt:\n\n````")
    assert Wire().prompt("/etc is")["params"]["input"] == [{"type": "text", "text": "/etc is"}]
    wire = Wire()
    wire.prompt("/compact keep the names")
    assert "no instructions" in wire.all(NoticeItem)[0].text


def test_a_plan_holds_back_what_is_for_later_and_gives_way_to_a_message_or_a_stop():
    wire = planned()
    wire.end()
    assert [request.detail for request in wire.requests.values()] == ["# Steps"]
    assert (wire.is_at_rest, wire.takes("Then", later=True)) == (False, False)
    assert wire.takes("Shorter")
    assert wire.prompt("Shorter", "next")["params"]["collaborationMode"]["mode"] == "plan"
    assert not wire.requests

    wire = planned()
    wire.end()
    wire.take(wire.protocol.interrupt())
    assert (wire.requests, wire.is_at_rest) == ({}, True)


def test_the_plan_of_a_turn_that_was_stopped_is_shown_and_not_asked_about():
    wire = planned()
    wire.end("interrupted")
    assert (wire.items["plan"].text, wire.requests, wire.is_at_rest) == ("# Steps", {}, True)


def test_a_stop_reaches_a_subagent_that_has_outlived_the_turn():
    wire = Wire().begin()
    wire.notify("turn/started", threadId="child", turn={"id": "its"})
    wire.end()
    assert not wire.is_at_rest
    wire.take(wire.protocol.interrupt())
    assert wire.params("turn/interrupt") == [{"threadId": "child", "turnId": "its"}]
    wire.notify("turn/completed", threadId="child", turn={"id": "its", "status": "interrupted"})
    assert (wire.is_at_rest, wire.all(chat.Answered)[-1].stopped) == (True, True)


def test_the_parts_of_a_reasoning_are_kept_apart_as_they_stream():
    wire = Wire().begin()
    for part, piece in [(0, "a"), (0, "b"), (1, "c")]:
        wire.notify("item/reasoning/summaryTextDelta", itemId="r", delta=piece, summaryIndex=part)
    assert "".join(each.text for each in wire.all(TextItem | Append)) == "ab\n\nc"


@pytest.mark.parametrize(
    ("cause", "code"),
    [
        ("usageLimitExceeded", "rate_limit"),
        ({"responseTooManyFailedAttempts": {"httpStatusCode": 429}}, "rate_limit"),
        ({"httpConnectionFailed": {"httpStatusCode": 401}}, "authentication_failed"),
        ("unauthorized", "authentication_failed"),
        ({"httpConnectionFailed": {"httpStatusCode": None}}, "api_error"),
        (None, "api_error"),
    ],
)
def test_a_failure_names_its_cause_and_its_retries_share_a_warning(cause, code):
    wire, error = Wire().begin(), {"message": '{"error": {"message": "No"}}'}
    error["codexErrorInfo"] = cause
    for again in (True, True, False):
        wire.notify("error", error=error, willRetry=again)
    wire.end("failed", error=error)
    shown = [(item.level, item.code) for item in wire.items.values() if item.kind == "notice"]
    assert shown == [("warning", "retry"), ("error", code)]
    failure = wire.all(chat.Answered)[0].failure
    assert (failure.code, failure.text) == (code, "No")


def test_a_limit_is_named_after_its_window():
    wire = Wire()
    week = {"usedPercent": 100, "windowDurationMins": 10_080, "resetsAt": 9}
    windows = {"primary": {"usedPercent": 42, "windowDurationMins": 300}, "secondary": week}
    wire.notify("account/rateLimits/updated", rateLimits={"limitId": "codex", **windows})
    hour = {"usedPercent": 1, "windowDurationMins": 60}
    other = {"limitId": "codex_fast", "limitName": "GPT-Fast", "primary": hour}
    wire.notify("account/rateLimits/updated", rateLimits=other)
    assert [(e.id, e.used, e.reached, e.model) for e in wire.all(PlanLimit)] == [
        ("codex_five_hour", 0.42, False, ""),
        ("codex_seven_day", 1, True, ""),
        ("codex_60_minutes_fast", 0.01, False, "gpt-fast"),
    ]


def test_what_is_unknown_is_shown_or_refused_and_the_turn_goes_on():
    wire = Wire().begin()
    wire.notify("thread/novelty")
    wire.notify("item/completed", item={"type": "hologram", "id": "h"})
    assert wire.ask("item/novelty/requestApproval") is None
    assert wire.sent[-1]["error"]["code"] == -32601
    assert [item.label for item in wire.all(UnknownItem)] == ["hologram"]
    assert not wire.is_at_rest


def test_every_recorded_line_is_understood():
    wire = Wire().begin()
    for line in RECORDED:
        wire.feed(json.loads(line))
    assert not wire.all(UnknownItem)
    assert len(wire.all(chat.RequestOpened)) == 4


def mutated(value, chance):
    """Return it with one value somewhere dropped or replaced."""
    if not (value and isinstance(value, dict | list)) or chance.random() < 0.15:
        return chance.choice(ODD)
    key = chance.choice([*value] if isinstance(value, dict) else range(len(value)))
    changed = value.copy()
    if chance.random() < 0.2:
        del changed[key]
    else:
        changed[key] = mutated(value[key], chance)
    return changed


@pytest.mark.parametrize("seed", range(4))
def test_no_damaged_line_raises_or_leaves_a_turn_that_cannot_be_ended(seed):
    chance = random.Random(seed)
    for _ in range(40):
        wire = Wire({"turn/interrupt": "no active turn to interrupt"}, checks=False).begin()
        for message in map(json.loads, RECORDED):
            whole = mutated(message, chance)
            inner = message | {"params": mutated(message["params"], chance)}
            wire.feed(chance.choice([message, whole, inner, inner]))
            for request in [*wire.requests.values()] if chance.random() < 0.5 else []:
                with suppress(Problem):
                    wire.answer(request, "answer" if request.questions else "deny", text="")
        wire.take(wire.protocol.interrupt())
        assert (wire.is_at_rest, wire.requests) == (True, {})

        wire.begin(id="last", turn="last")
        ending = {"threadId": "thread", "turn": {"id": "last", "status": "failed", "error": {}}}
        params = mutated(ending, chance)
        if not (isinstance(params, dict) and params.get("threadId") in ("x", "\0")):  # another's
            wire.feed({"method": "turn/completed", "params": params})
            assert wire.is_at_rest
