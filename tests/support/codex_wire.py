"""A Codex chat with no process, and the check of our lines against the pinned Codex's schema."""

import json
import os
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from jsonschema import Draft7Validator

from autosteer.agents import chat
from autosteer.agents.codex.chat import CodexChat
from autosteer.agents.facts import ChatFacts
from autosteer.agents.items import BaseItem, PromptItem
from autosteer.agents.requests import Answer
from tests.support.app import AGENTS

_RESPONSES = {
    "item/commandExecution/requestApproval": "CommandExecutionRequestApprovalResponse",
    "item/fileChange/requestApproval": "FileChangeRequestApprovalResponse",
    "item/permissions/requestApproval": "PermissionsRequestApprovalResponse",
    "item/tool/requestUserInput": "ToolRequestUserInputResponse",
    "mcpServer/elicitation/request": "McpServerElicitationRequestResponse",
}
THREAD = {
    "thread": {"id": "thread"},
    "model": "usual",
    "reasoningEffort": "low",
    "approvalPolicy": "on-request",
    "approvalsReviewer": "user",
    "sandbox": {"type": "readOnly"},
}
OPENING = {
    "initialize": {"userAgent": "autosteer/0.177.4 (Debian 12.0.0)", "codexHome": "/home/.codex"},
    "account/read": {"requiresOpenaiAuth": False},
    "skills/list": {"data": [{"cwd": "/repo", "skills": []}]},
    "config/read": {"config": {"model": "usual", "model_reasoning_effort": "low"}, "origins": {}},
    "model/list": {"data": []},
    "thread/start": THREAD,
    "thread/resume": THREAD,
    "thread/fork": THREAD,
    "thread/turns/list": {"data": []},
}


@cache
def _validators():
    """Codex ignores a field that it does not know, so a misspelt one is made an error here."""
    with TemporaryDirectory() as home:
        command = [AGENTS / "codex", "app-server", "generate-json-schema", "--experimental"]
        env = {"HOME": home, "PATH": os.environ["PATH"]}
        subprocess.run([*command, "--out", f"{home}/out"], env=env, check=True, capture_output=True)
        names = ["ClientRequest", "ClientNotification", "JSONRPCError", *_RESPONSES.values()]
        schemas = {name: json.loads(Path(home, f"out/{name}.json").read_text()) for name in names}
    for name, schema in schemas.items():
        whole = [schema] if name in _RESPONSES.values() else []
        for part in (*whole, *schema.get("definitions", {}).values()):
            if "properties" in part and not part.keys() & {"oneOf", "anyOf"}:
                part.setdefault("additionalProperties", False)
    requests = schemas["ClientRequest"]
    for each in requests.pop("oneOf"):
        schemas[each["properties"]["method"]["enum"][0]] = requests | each
    return {name: Draft7Validator(schema) for name, schema in schemas.items()}


def check_sent(line, asked):
    """`asked` has the method of each request of Codex's, by its id."""
    if "result" in line:
        _validators()[_RESPONSES[asked[str(line["id"])]]].validate(line["result"])
    elif "error" in line:
        _validators()["JSONRPCError"].validate(line)
    else:
        _validators()[line["method"] if "id" in line else "ClientNotification"].validate(line)


class Wire:
    """Plays Codex, and takes in events as a session would. A string in `replies` is an error."""

    def __init__(self, replies=(), checks=True, **setup):
        self.items, self.events, self.sent, self.requests = {}, [], [], {}
        self.facts, self._asked, self._checks = setup.get("facts", ChatFacts()), {}, checks
        self.replies = OPENING | dict(replies)
        place = {"folder": "/repo", "worktree": "/repo"}
        self.protocol = CodexChat(chat.ChatSetup(**place | setup), {}, self.items.get)
        self.take(self.protocol.greet())

    def take(self, events):
        due = []
        for event in events:
            self.events.append(event)
            match event:
                case BaseItem():
                    self.items[event.id] = event
                case ChatFacts():
                    self.facts = event
                case chat.RequestOpened(request):
                    self.requests[request.id] = request
                case chat.RequestWithdrawn(id):
                    del self.requests[id]
                case chat.MustSend(line):
                    self.sent.append(line)
                    due += [line] if self.replies.get(line.get("method")) else []
                    if self._checks:
                        check_sent(line, self._asked)
        for line in due:
            self.reply(line, self.replies[line["method"]])

    def feed(self, message):
        if isinstance(message, dict) and "method" in message and "id" in message:
            self._asked[str(message["id"])] = message["method"]
        heard = self.protocol.hear(json.dumps(message).encode())
        self.protocol.redacted(heard.raw)
        self.take(self.protocol.read(heard.message, self.facts))

    def reply(self, line, value):
        error = {"error": {"code": -32600, "message": value}}
        self.feed({"id": line["id"]} | (error if isinstance(value, str) else {"result": value}))

    def notify(self, method, **params):
        self.feed({"method": method, "params": {"threadId": "thread", "turnId": "turn"} | params})

    def ask(self, method, **params):
        """Return the request that this opens, if it opens one."""
        before, place = set(self.requests), {"threadId": "thread", "turnId": "turn"}
        self.feed({"id": len(self.events), "method": method, "params": place | params})
        return next((each for id, each in self.requests.items() if id not in before), None)

    def answer(self, request, decision="allow", **more):
        """Return what Codex is sent last."""
        events = [*self.protocol.answer(request, Answer(decision=decision, **more), self.facts)]
        del self.requests[request.id]
        self.take(events)
        return self.sent[-1].get("result")

    def takes(self, text, **fields):
        return self.protocol.takes(PromptItem(id="next", text=text, **fields), [])

    def prompt(self, text, id="prompt", files=()):
        self.take(self.protocol.prompt(PromptItem(id=id, text=text), files, ""))
        return self.sent[-1]

    def begin(self, text="Go", id="prompt", turn="turn"):
        self.reply(self.prompt(text, id), {"turn": {"id": turn}})
        self.notify("turn/started", turn={"id": turn})
        self.notify("item/started", item={"type": "userMessage", "id": "own", "clientId": id})
        return self

    def end(self, status="completed", turn="turn", **fields):
        self.notify("turn/completed", turn={"id": turn, "status": status, **fields})

    def all(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    def params(self, method):
        return [line["params"] for line in self.sent if line.get("method") == method]

    @property
    def is_at_rest(self):
        return isinstance(self.all(chat.Working | chat.Resting)[-1], chat.Resting)
