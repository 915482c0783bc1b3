"""Lines that the real agents sent, in a turn each of text, a command, an edit, an MCP call, a
failure and a stop, and then as they loaded that conversation in a new process."""

import copy
import json
import random
from contextlib import suppress
from pathlib import Path

import pytest
from pydantic import TypeAdapter

from autosteer.agents import chat
from autosteer.agents.items import Item, PromptItem, cut_short
from autosteer.system.errors import Problem
from tests.support.acp import Wire, check_line

AGENTS = {"gemini": "gemini", "opencode": "opencode", "qwen": "qwen", "github-copilot": "copilot"}
COMMAND = "echo one; sleep 1; echo two; touch x"
ODD = [None, True, -1, 1e300, 10**30, "", "x", "\0", [], [None], [[]], [{}], {}, {"type": "diff"}]
ITEMS = TypeAdapter(Item)


def recorded(agent):
    file = Path(__file__).with_name("acp_lines") / f"{AGENTS[agent]}.jsonl"
    return [json.loads(line) for line in file.read_text().splitlines()]


def play(agent, entries, check=check_line):
    """Allows whatever is asked. Returns the two processes."""
    wires, methods = [], {}
    for entry in entries:
        if entry.get("sent") == "initialize":
            opening = chat.Opening("s", resumes=True) if wires else chat.Opening()
            wires.append(Wire(agent, check=check, opening=opening))
        wire = wires[-1]
        if "sent" in entry:
            methods[entry.get("id")] = entry["sent"]
        if entry.get("sent") == "session/prompt" and wire.all(chat.Ready):
            assert wire.protocol.takes(PromptItem(id="next"), []), "The last turn has not ended."
            wire.prompt(entry["text"])
        elif entry.get("sent") == "session/cancel":
            wire.take(wire.protocol.interrupt())
        elif "got" in entry and "method" in entry["got"]:
            sent = len(wire.sent)
            wire.hears(entry["got"])
            while wire.requests:
                with suppress(Problem):
                    wire.answer()
                if wire.requests:
                    wire.answer("deny")
            assert len(wire.sent) > sent or "id" not in entry["got"], "A request has no reply."
        elif "got" in entry:
            with suppress(StopIteration):
                asked = wire.last(methods[entry["got"]["id"]])
                wire.hears(entry["got"] | {"id": asked["id"]})
        if (
            len(wires) > 1
            and wire.sent[-1].get("method") == "session/new"
            and not wire.all(chat.Ready)
        ):
            wire.replies("session/new", {"sessionId": "s"})
        while "/set_" in (last := wire.sent[-1]).get("method", "") and "confirmed" not in last:
            last["confirmed"] = True
            wire.replies(last["method"])
    return wires


@pytest.mark.parametrize("agent", AGENTS)
def test_recorded_turns_become_items_and_requests(agent):
    wire, _ = play(agent, recorded(agent))
    assert not wire.shown("unknown")
    assert not any(map(cut_short, wire.items.values()))
    assert [item.text for item in wire.shown("text")][:2] == ["Mock reply.", "Mock reply."]
    assert wire.shown("text")[-1].status == "interrupted"
    assert "Thinking." in wire.shown("thinking")[0].text
    assert 0 < wire.facts.context.used < wire.facts.context.limit

    command, edit, ping = wire.shown("tool")[-3:]
    assert (command.category, command.summary) == ("execute", COMMAND)
    assert command.text.strip() == "one\ntwo"
    assert (edit.category, edit.summary, edit.status) == ("edit", "/repo/a.txt", "done")
    assert edit.patch[0].lines[:4] == [" first", "-old", "+new", " last"]
    assert (ping.category, ping.text, "ping" in ping.name) == ("other", "pong", True)

    to_run, to_edit, *_ = (event.request for event in wire.all(chat.RequestOpened))
    assert (to_run.text, to_run.input["command"]) == (COMMAND, COMMAND)
    assert (to_edit.text, to_edit.change.creates) == ("/repo/a.txt", False)
    assert to_edit.change.patch == edit.patch

    *fine, failed, stopped = wire.all(chat.Answered)
    assert set(fine) == {chat.Answered(False, None)}
    assert failed.failure.text.removeprefix("400 ") == "scripted failure"
    assert stopped == chat.Answered(True, None)


@pytest.mark.parametrize("agent", AGENTS)
def test_a_replay_is_told_once_and_holds_only_what_was_said(agent):
    first, second = play(agent, entries := recorded(agent))
    assert not second.items
    [ready] = second.all(chat.Ready)
    prompts = [item.text for item in ready.past if item.kind == "prompt"]
    typed = [entry["text"] for entry in entries if "text" in entry]
    assert len(prompts) >= 4
    assert all(said.startswith(text) for said, text in zip(prompts, typed, strict=False))
    assert [item.text for item in ready.past if item.kind == "text"][:4] == ["Mock reply."] * 4
    assert [i.id for i in ready.past if i.kind == "tool"] == [i.id for i in first.shown("tool")]


def places(value):
    keys = value if isinstance(value, dict) else range(len(value)) if type(value) is list else ()
    for key in keys:
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.in_ci("0-gemini", "0-opencode", "0-qwen", "0-github-copilot")
def test_no_line_of_another_shape_raises_or_hangs_a_turn(agent, seed):
    dice = random.Random(seed)
    for _ in range(20):
        entries = recorded(agent)
        for line in dice.sample([entry["got"] for entry in entries if "got" in entry], 15):
            inner = [each for each in places(line) if each[0] is not line or each[1] != "id"]
            holder, key = dice.choice([each for each in inner if each[1] != "method"])
            if dice.random() < 0.3:
                del holder[key]
            else:
                holder[key] = copy.deepcopy(dice.choice(ODD))
        for wire in play(agent, entries, check=json.dumps):
            assert wire.all(chat.Ready) or wire.all(chat.CannotGoOn)
            assert len(wire.all(chat.Resting)) == len(wire.all(chat.PromptTaken))
            past = [item for ready in wire.all(chat.Ready) for item in ready.past or []]
            for item in [*wire.items.values(), *past]:
                assert not cut_short(ITEMS.validate_json(item.model_dump_json()))
