"""Checks what we send against the schema of the Agent Client Protocol, and plays an agent."""

import json

from autosteer.agents import chat
from autosteer.agents.adapters import ADAPTERS
from autosteer.agents.facts import ChatFacts
from autosteer.agents.items import Append, BaseItem, PromptItem
from autosteer.agents.requests import Answer
from autosteer.system.model import new_id

PARAMS = {
    "initialize": "InitializeRequest",
    "session/new": "NewSessionRequest",
    "session/load": "LoadSessionRequest",
    "session/resume": "ResumeSessionRequest",
    "session/prompt": "PromptRequest",
    "session/cancel": "CancelNotification",
    "session/set_mode": "SetSessionModeRequest",
    "session/set_config_option": "SetSessionConfigOptionSelectRequest",
}


def check_line(line):
    from acp import schema  # It takes a second to import.

    assert line["jsonrpc"] == "2.0"
    if "error" in line:
        model, body = schema.Error, line["error"]
    elif "result" in line:
        model = schema.RequestPermissionResponse
        body = {
            name: value for name, value in line["result"].items() if name != "answers"
        }  # Qwen's
    elif line["method"] == "session/set_model":  # The schema has dropped it, and Gemini has not.
        assert line["params"].keys() == {"sessionId", "modelId"}
        return
    else:
        model, body = getattr(schema, PARAMS[line["method"]]), line["params"]
        assert ("id" in line) == PARAMS[line["method"]].endswith("Request")
    # The models pass over a field that they do not know, or cannot read.
    read = model.model_validate(body)
    assert read.model_dump(mode="json", by_alias=True, exclude_unset=True) == body


def check_trace(records):
    sent = [record["rawMessage"] for record in records if record["direction"] == "to-claude"]
    assert sent
    for line in sent:
        check_line(line)


class Wire:
    """A protocol with no process. The test is the agent, and every line to it is checked."""

    def __init__(self, agent, env=None, check=check_line, **setup):
        self.items, self.sent, self.events, self.requests = {}, [], [], {}
        self.setup, self.check = chat.ChatSetup(**setup), check
        self.facts = self.setup.facts
        self.protocol = ADAPTERS[agent].protocol(self.setup, env or {}, self.items.get)
        self.take(self.protocol.greet())

    def take(self, events):
        for event in events:
            self.events.append(event)
            match event:
                case chat.MustSend():
                    self.write(event.line)
                case chat.RequestOpened():
                    self.requests[event.request.id] = event.request
                case chat.RequestWithdrawn():
                    del self.requests[event.id]
                case ChatFacts():
                    self.facts = event
                case Append():
                    self.items[event.id] = self.items[event.id].model_copy(
                        update={"text": self.items[event.id].text + event.text}
                    )
                case BaseItem():
                    self.items[event.id] = event

    def write(self, line):
        self.check(line)
        self.sent.append(line)

    def hears(self, message):
        heard = self.protocol.hear(json.dumps(message).encode())
        self.protocol.redacted(heard.raw)
        self.take(self.protocol.read(heard.message, self.facts))

    def last(self, method):
        return next(line for line in reversed(self.sent) if line.get("method") == method)

    def replies(self, method, result=None, error=None):
        outcome = {"error": error} if error else {"result": result or {}}
        self.hears({"id": self.last(method)["id"], **outcome})

    def updates(self, kind, /, **fields):
        params = {"sessionId": "s", "update": {"sessionUpdate": kind, **fields}}
        self.hears({"method": "session/update", "params": params})

    def says(self, text, kind="agent_message_chunk"):
        self.updates(kind, content={"type": "text", "text": text})

    def prompt(self, text, files=(), recap=""):
        self.take(self.protocol.prompt(PromptItem(id=new_id(), text=text), files, recap))
        return self.last("session/prompt")["params"]["prompt"]

    def answer(self, decision="allow", **more):
        request = next(iter(self.requests.values()))
        self.take(
            list(self.protocol.answer(request, Answer(decision=decision, **more), self.facts))
        )
        del self.requests[request.id]

    def all(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    def shown(self, kind):
        return [item for item in self.items.values() if item.kind == kind]
