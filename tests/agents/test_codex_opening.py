"""How a Codex chat comes by its thread, with Codex's side played by the test."""

import json

import pytest

from autosteer.agents import chat
from autosteer.agents.facts import ChatFacts
from autosteer.agents.items import Source
from tests.support.codex_wire import OPENING, THREAD, Wire

RESUME = chat.Opening("thread", resumes=True)
FORK = chat.Opening(forks=Source(conversation_id="first", line_id="turn"))


def version(number):
    return {"initialize": OPENING["initialize"] | {"userAgent": f"autosteer/{number} (Debian 12)"}}


def said(id, text, **more):
    return {"type": "userMessage", "id": id, "content": [{"type": "text", "text": text}], **more}


@pytest.mark.parametrize(
    ("replies", "code", "hint"),
    [
        ({"account/read": {"requiresOpenaiAuth": True}}, "authentication_failed", "codex login"),
        (version("0.99.0"), "too_old", "npm install"),
        ({"thread/turns/list": "unknown variant `x`, expected `thread/start`"}, "too_old", "npm"),
        ({"thread/resume": "thread x already has an active writer"}, "open_elsewhere", "Leave it"),
        ({"thread/resume": "failed to load configuration"}, "refused", "terminal"),
        ({"thread/resume": {"thread": None}}, "refused", "terminal"),
        ({"thread/resume": THREAD | {"approvalPolicy": "never"}}, "refused", "another mode"),
        ({"thread/resume": THREAD | {"approvalsReviewer": "auto_review"}}, "refused", "mode"),
    ],
)
def test_what_keeps_a_chat_from_starting_is_told_with_the_next_step(replies, code, hint):
    wire = Wire(replies, opening=RESUME)
    [refusal] = wire.all(chat.CannotGoOn)
    assert (refusal.problem.code, hint in refusal.problem.hint) == (code, True)
    assert not wire.all(chat.Ready | chat.Identified)
    assert not wire.params("thread/start")


@pytest.mark.parametrize(
    "replies",
    [
        version("0.0.0"),
        version("1.2.0-alpha.3"),
        {"account/read": {"requiresOpenaiAuth": True, "account": {"type": "apiKey"}}},
        {"model/list": "no network"},
    ],
)
def test_these_do_not_keep_it_from_starting(replies):
    assert Wire(replies).all(chat.Ready)


@pytest.mark.parametrize("opening", [RESUME, FORK])
def test_a_thread_that_is_gone_gives_way_to_a_new_one_that_has_an_id_once_it_has_a_turn(opening):
    gone = "no rollout found for thread id x"
    wire = Wire({"thread/resume": gone, "thread/fork": gone}, opening=opening)
    assert wire.all(chat.Ready) == [chat.Ready([])]
    assert [each.conversation_id for each in wire.begin().all(chat.Identified)] == ["", "thread"]


def test_a_survey_starts_no_thread_and_needs_no_account():
    wire = Wire({"account/read": {"requiresOpenaiAuth": True}}, survey=True)
    assert [each.value for each in wire.all(chat.Offered)[0].catalog.models] == ["default"]
    assert not [line for line in wire.sent if line["method"].startswith("thread/")]


@pytest.mark.parametrize("opening", [chat.Opening(), RESUME, FORK])
def test_no_path_of_the_host_goes_into_a_container(opening):
    inside = {"skills/list": {"data": [{"cwd": "/box/shop/api", "skills": []}]}}
    wire = Wire(inside, folder="/host/api", worktree="/host", contained=True, opening=opening)
    [opened] = [line["params"] for line in wire.sent if "config" in line.get("params", {})]
    assert opened["cwd"] == "/box/shop/api"
    assert sorted(opened["config"]["projects"]) == ["/box/shop", "/box/shop/api"]
    assert "/host" not in json.dumps(wire.sent)


def test_the_past_is_read_to_its_end_and_has_only_prompts_that_a_person_sent():
    pages = [
        [
            [said("a", "Ours", clientId="mine"), said("b", "No", clientId="autosteer-1")],
            [said("c", "Instructions for a review")],
        ],
        [
            [{"type": "enteredReviewMode", "id": "d"}, {"type": "agentMessage", "id": "broken"}],
            [said("e", "Typed"), {"type": "agentMessage", "id": "f", "text": "Yes"}],
        ],
    ]
    wire = Wire({"thread/turns/list": None}, opening=RESUME)
    for page, cursor in zip(pages, ["more", None], strict=True):
        turns = [{"id": f"turn-{items[0]['id']}", "items": items} for items in page]
        wire.reply(wire.sent[-1], {"data": turns, "nextCursor": cursor})
    [ready] = wire.all(chat.Ready)
    assert [item.id for item in ready.past] == ["mine", "turn-a", "turn-d", "e", "f", "turn-e"]
    assert wire.params("thread/turns/list")[-1]["cursor"] == "more"


def test_the_usual_model_and_effort_come_back_after_a_choice_that_the_thread_has_kept():
    kept = {"thread/resume": THREAD | {"model": "big", "reasoningEffort": "high"}}
    wire = Wire(kept, opening=RESUME, model="big", facts=ChatFacts(effort="high"))

    def next_turn():
        chosen = wire.prompt("Go")["params"]["collaborationMode"]["settings"]
        return chosen["model"], chosen["reasoning_effort"]

    assert next_turn() == ("big", "high")
    wire.protocol.choose_model("default")
    wire.protocol.choose_effort(None)
    assert next_turn() == ("usual", "low")


def test_the_configuration_stays_out_of_the_trace():
    reply = {"id": "1", "result": {"config": {"mcp_servers": {"a": "walrus"}}, "origins": {}}}
    assert "walrus" not in str(Wire().protocol.hear(json.dumps(reply).encode()).raw)


def test_a_turn_that_begins_before_the_past_is_read_is_the_chats_own():
    wire = Wire({"thread/turns/list": None}, opening=RESUME)
    wire.notify("turn/started", turn={"id": "turn"})
    wire.notify("item/agentMessage/delta", itemId="text", delta="On with it")
    wire.reply(wire.sent[-1], {"data": []})
    wire.end()
    assert (wire.items["text"].parent_id, wire.is_at_rest) == (None, True)
