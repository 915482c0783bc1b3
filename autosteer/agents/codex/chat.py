"""`codex app-server` as a `ChatProtocol`. One process has one thread, and its subagents'."""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from autosteer.agents import chat
from autosteer.agents.adapter import FindItem
from autosteer.agents.chat import Call, Event, Json
from autosteer.agents.codex import notices, offers, requests
from autosteer.agents.codex.background import Background
from autosteer.agents.codex.items import LiveItems, past_of
from autosteer.agents.codex.opening import Opener
from autosteer.agents.codex.prompts import command_of, input_for
from autosteer.agents.codex.settings import Settings
from autosteer.agents.codex.turns import OpenRequest, Turns
from autosteer.agents.facts import ChatFacts, ContextUse, Todo
from autosteer.agents.items import Attachment, PromptItem, TextItem, ToolItem
from autosteer.agents.jsonrpc import JsonRpcChat, RpcId, call, nothing, refusal, result
from autosteer.agents.requests import Answer, Request
from autosteer.config.schema import PermissionMode
from autosteer.system.errors import Problem

_TEXT = ("item/agentMessage/delta", "item/reasoning/summaryTextDelta", "item/reasoning/textDelta")
_OUTPUT = "item/commandExecution/outputDelta"
_TODO_STATES: Json = {"inProgress": "in_progress", "completed": "completed"}
# The process says this of its own folder, which only the thread is told to trust.
_UNTRUSTED = "Project-local config"


class CodexChat(JsonRpcChat):
    def __init__(self, setup: chat.ChatSetup, env: Mapping[str, str], find: FindItem) -> None:
        super().__init__("Codex", env)
        self._find = find
        self._contained = setup.contained
        self._facts = setup.facts  # as they were before the line that is being read
        self._settings = Settings(setup)
        self._opener = Opener(self, setup, self._settings, self._opened)
        self._turns = Turns(self, self._settings)
        self._background = Background(self, find, lambda: self._facts)
        self._threads: dict[str, LiveItems] = {}
        self._is_identified = False
        self._mcp_errors: dict[str, str] = {}

    # What it says.

    def hear(self, line: bytes) -> chat.Heard:
        """The trace gets neither the user's configuration nor, at each start, the whole past."""
        heard = super().hear(line)
        match heard.raw:
            case {"result": {"config": _, "origins": _} | {"data": [{"itemsView": _}, *_]}}:
                return chat.Heard(heard.raw | {"result": "[left out]"}, heard.message, heard.reply)
        return heard

    def read(self, message: Any, facts: ChatFacts) -> Iterator[Event]:
        self._facts = facts
        return super().read(message, facts)

    def streamed_in(self, method: str, params: Json) -> tuple[str, ...]:
        return ("delta",) if "delta" in params else ()

    def _opened(self, thread_id: str, turns: list[Json] | None) -> Iterator[Event]:
        """A new thread cannot be resumed until it has a turn, so until then it has no id for us."""
        past, version = [*past_of(turns or [], thread_id)], self._opener.version
        self._turns.thread_id, self._is_identified = thread_id, turns is not None
        yield self._facts.but(version=version, resolved_model=self._settings.resolved_model)
        yield chat.Identified(thread_id if self._is_identified else "", version)
        yield chat.Ready(past)

    def notified(self, method: str, params: Json, facts: ChatFacts) -> Iterator[Event]:
        thread_id = self._thread_of(params)
        if method.startswith("item/"):
            yield from self._about_an_item(method, thread_id, params)
        elif method == "turn/started":
            yield from self._turn_started(thread_id, params["turn"]["id"])
        elif method == "turn/completed":
            yield from self._turn_ended(thread_id, params)
        elif method == "serverRequest/resolved":
            yield from self._turns.resolved(params["requestId"])
        elif self._is_own(thread_id):
            yield from self._about_the_chat(method, params, facts)

    def _thread_of(self, params: Json) -> str:
        match params:
            case {"threadId": str(id)} if id:
                return id
        return self._turns.thread_id

    def _is_own(self, thread_id: str) -> bool:
        """A thread can speak while it is being opened, before it has any subagent."""
        return self._turns.thread_id in ("", thread_id)

    def _items_of(self, thread_id: str, parent_id: str | None = None) -> LiveItems:
        if thread_id not in self._threads:
            self._threads[thread_id] = LiveItems(self._find, self.unknown, parent_id)
        return self._threads[thread_id]

    def _turn_started(self, thread_id: str, turn_id: str) -> Iterator[Event]:
        if thread_id == self._turns.thread_id:
            yield self._facts.but(resolved_model=self._settings.resolved_model)
            if not self._is_identified:
                self._is_identified = True
                yield chat.Identified(thread_id, self._opener.version)
        yield from self._turns.started(thread_id, str(turn_id))

    def _turn_ended(self, thread_id: str, params: Json) -> Iterator[Event]:
        turn = params.get("turn") if isinstance(params, dict) else None
        turn = turn if isinstance(turn, dict) else {}
        running: dict[str, Json] = {}
        if items := self._threads.get(thread_id):
            running, items.running = items.running, {}
        if turn.get("status") == "interrupted":
            yield self._background.end_all(thread_id)
        else:
            yield from self._background.keep(thread_id, running)
        yield from self._turns.ended(thread_id, turn)

    def _about_an_item(self, method: str, thread_id: str, params: Json) -> Iterator[Event]:
        is_own = self._is_own(thread_id)
        if not is_own and thread_id not in self._threads:  # No call has named this subagent.
            yield ToolItem(id=thread_id, name="Subagent", category="delegate", status="done")
        items = self._items_of(thread_id, None if is_own else thread_id)
        if method in _TEXT:
            yield from items.text(params)
            return
        match method, params:
            case _ if method == _OUTPUT:
                yield from items.output(params)
            case "item/started" | "item/completed", {"item": {"type": "userMessage"} as item}:
                yield from self._turns.taken(item.get("clientId"))
            case "item/started", _:
                yield from items.started(params["item"])
            case "item/completed", {"item": {"type": "plan"} as item} if is_own:
                self._turns.plan = TextItem(id=item["id"], text=item["text"], status="done")
                yield chat.Activity("")
            case "item/completed", _:
                item = params["item"]
                yield from self._background.forget(lambda id: id == item["id"])
                yield from items.completed(item)
                for id in item["receiverThreadIds"] if item.get("tool") == "spawnAgent" else []:
                    self._items_of(id, item["id"])

    def _about_the_chat(self, method: str, params: Json, facts: ChatFacts) -> Iterator[Event]:
        match method:
            case "thread/tokenUsage/updated" if params["tokenUsage"].get("modelContextWindow"):
                use = params["tokenUsage"]
                used, limit = use["last"]["totalTokens"], use["modelContextWindow"]
                yield facts.but(context=ContextUse(used=used, limit=limit))
            case "turn/plan/updated":
                yield facts.but(todos=[_todo(*each) for each in enumerate(params["plan"], 1)])
            case "account/rateLimits/updated":
                yield from notices.limits_in(params["rateLimits"])
            case "error":
                error, id = params["error"], f"retry-{params['turnId']}"
                notice = notices.retrying(id, error) if params["willRetry"] else None
                notice = notice or notices.failure(error)
                yield notice.model_copy(update={"text": self.secrets.hidden_in(notice.text)})
            case "warning" | "guardianWarning":
                yield from self._warn_once(params["message"])
            case "configWarning" if not params["summary"].startswith(_UNTRUSTED):
                yield from self._warn_once(f"{params['summary']} {params.get('details') or ''}")
            case "model/rerouted":
                yield facts.but(resolved_model=params["toModel"])
                yield notices.warning(f"Codex gave this turn to {params['toModel']}.")
            case "mcpServer/startupStatus/updated":
                self._mcp_errors[params["name"]] = self.secrets.hidden_in(params.get("error") or "")
            case "skills/changed":
                yield self.ask("skills/list", {}, self._skills_changed, nothing)

    def _warn_once(self, text: str) -> Iterator[Event]:
        """Codex repeats a warning in each turn, or at each start."""
        text = self.secrets.hidden_in(text.strip())
        if not self._find(id := f"warning-{zlib.crc32(text.encode()):x}"):
            yield notices.warning(text, id=id)

    def _skills_changed(self, listed: Json) -> Iterator[Event]:
        self._opener.take_skills(listed)
        yield self._opener.offer()

    def asked(self, id: RpcId, method: str, params: Json) -> Iterator[Event]:
        thread_id = self._thread_of(params)
        match method:
            case "item/commandExecution/requestApproval":
                asked = requests.command_approval(params, self._opener.folder, self._opener.home)
            case "item/fileChange/requestApproval":
                item = self._threads[thread_id].running[params["itemId"]]
                asked = requests.file_approval(params, item["changes"], self._contained)
            case "item/permissions/requestApproval":
                asked = requests.permissions_approval(params)
            case "item/tool/requestUserInput":
                asked = requests.questions(params)
            case "mcpServer/elicitation/request" if elicited := requests.elicitation(params):
                asked = elicited
            case "mcpServer/elicitation/request":
                text = f"The MCP server {params['serverName']} asked what a chat cannot show."
                yield notices.warning(text, "It was declined. Try it in Codex's own app.")
                yield result(id, {"action": "decline"})
                return
            case _:
                yield refusal(id)
                return
        yield self._turns.open(OpenRequest(id, thread_id, params.get("turnId"), asked))

    # What it is told.

    def greet(self) -> Iterable[Event]:
        return [self._opener.begin()]

    def takes(self, prompt: PromptItem, written: Sequence[PromptItem]) -> bool:
        is_command = command_of(prompt.text)[0] in (each.name for each in offers.COMMANDS)
        return self._turns.takes(later=prompt.later, steers=not is_command)

    def prompt(
        self, prompt: PromptItem, files: Sequence[tuple[Attachment, bytes]], recap: str
    ) -> Iterator[Event]:
        name, words = command_of(prompt.text)
        if name == "review":
            custom = {"type": "custom", "instructions": words}
            target = custom if words else {"type": "uncommittedChanges"}
            yield from self._turns.run(prompt.id, "review/start", {"target": target})
        elif name == "compact":
            yield from self._turns.run(prompt.id, "thread/compact/start", {})
        else:
            parts = input_for(prompt.text, files, recap, self._opener.skills)
            yield from self._turns.say(prompt.id, parts)
            return
        if left_out := "attachments" if files else name == "compact" and words and "instructions":
            yield notices.warning(f"Codex takes no {left_out} with /{name}, so it got none.")

    def answer(self, request: Request, answer: Answer, facts: ChatFacts) -> Iterable[Event]:
        return self._turns.answer(request.id, answer)

    def interrupt(self) -> Iterable[Event]:
        return self._turns.stop()

    def choose_mode(self, mode: PermissionMode) -> None:
        raise Problem("Codex takes its mode only as it starts.")

    def choose_model(self, model: str) -> None:
        self._settings.model = model

    def choose_effort(self, effort: str | None) -> None:
        self._settings.effort = effort

    def stop_task(self, task_id: str) -> Call[object] | None:
        return self._background.end(task_id)

    def reload_commands(self) -> Call[object]:
        return call("skills/list", {"forceReload": True}, self._opener.take_skills)

    def mcp_servers(self) -> Call[list[chat.McpServer]]:
        def parse(said: Json) -> list[chat.McpServer]:
            errors = self._mcp_errors
            return [offers.mcp_server(each, errors.get(each["name"], "")) for each in said["data"]]

        params = {"threadId": self._turns.thread_id, "detail": "toolsAndAuthOnly"}
        return call("mcpServerStatus/list", params, parse)

    def act_on_mcp(self, name: str, action: chat.McpAction) -> Call[str | None]:
        if action == "sign_in":
            params = {"name": name, "threadId": self._turns.thread_id}
            return call("mcpServer/oauth/login", params, lambda said: said["authorizationUrl"])
        if action == "reconnect":
            return call("config/mcpServer/reload", None, lambda _: None)
        hint = "Use `codex mcp` in a terminal, or Codex's config.toml."
        raise Problem("A chat cannot do that to an MCP server of Codex.", hint, "bad_input")


def _todo(number: int, step: Json) -> Todo:
    return Todo(
        id=str(number), text=step["step"], status=_TODO_STATES.get(step["status"], "pending")
    )
