"""Claude Code's JSON lines as a `ChatProtocol`."""

import base64
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import TypeVar

from autosteer.agents import chat
from autosteer.agents.adapter import FindItem
from autosteer.agents.chat import Call, Event, Json
from autosteer.agents.claude import facts as known
from autosteer.agents.claude import notices
from autosteer.agents.claude import protocol as wire
from autosteer.agents.claude.changes import change_callbacks
from autosteer.agents.claude.permissions import decision_for, request_for
from autosteer.agents.claude.program import EFFORTS
from autosteer.agents.claude.reducer import Reducer
from autosteer.agents.claude.sandbox import narrowed
from autosteer.agents.claude.secrets import ClaudeSecrets, piece_in
from autosteer.agents.claude.spending import Responses, totals_of
from autosteer.agents.claude.validation import validate
from autosteer.agents.facts import ChatFacts, ContextUse
from autosteer.agents.items import Attachment, PromptItem, ToolItem
from autosteer.agents.requests import Answer, Request
from autosteer.agents.usage import PlanLimit
from autosteer.config.schema import PermissionMode
from autosteer.system.json_text import ANOTHER_SHAPE, json_or_text
from autosteer.system.model import new_id

Result = TypeVar("Result")

_MCP_REQUESTS: dict[chat.McpAction, tuple[str, dict[str, object]]] = {
    "reconnect": ("mcp_reconnect", {}),
    "enable": ("mcp_toggle", {"enabled": True}),
    "disable": ("mcp_toggle", {"enabled": False}),
    "sign_in": ("mcp_authenticate", {}),
    "sign_out": ("mcp_clear_auth", {}),
}
# Another version may answer `get_usage` differently, which must not end the chat.


class ClaudeChat(chat.ChatProtocol):
    secrets: ClaudeSecrets

    def __init__(self, setup: chat.ChatSetup, env: Mapping[str, str], find: FindItem) -> None:
        super().__init__("Claude Code", ClaudeSecrets(env))
        self._survey = setup.survey
        self._is_sandboxed = bool(setup.sandbox)
        self._reducer = Reducer(find)
        self._responses = Responses()

    # What it says.

    def hear(self, line: bytes) -> chat.Heard:
        raw = self.secrets.without_mcp_config(json_or_text(line))
        reading, reply = validate(raw), None
        if reading.level == "strict" and (piece := piece_in(raw)) is not None:
            is_input = "partial_json" in raw["event"]["delta"]
            return chat.Heard(raw, reading.message, piece=piece, is_urgent=is_input)
        if isinstance(reading.message, wire.ControlResponse):
            said = reading.message.response
            reply = chat.Reply(said.request_id, said.response or {}, said.error)
        kind = raw.get("subtype") or raw.get("type") if isinstance(raw, dict) else "broken"
        return chat.Heard(raw, reading.message, reply, reading.level, reading.faults, str(kind))

    def read(self, message: wire.Wire, facts: ChatFacts) -> Iterator[Event]:
        if isinstance(message, wire.StreamEvent):  # Most lines are, so they skip the rest.
            yield from self._reducer.feed(message)
            if response := self._responses.of(message):
                yield response
            return
        if self._survey and isinstance(message, wire.ControlResponse):
            yield chat.Offered(_catalog(message.response.response or {}))
        after = facts
        for update in self._reducer.feed(message):
            yield update
            if isinstance(update, ToolItem) and isinstance(message, wire.User):
                after = known.after_tool(after, update, message.result)
        if (after := known.after(after, message)) is not facts:
            yield after
        if response := self._responses.of(message):
            yield response
        for event in _events_of(message):
            if self._is_sandboxed and isinstance(event, chat.RequestOpened):
                yield chat.RequestOpened(narrowed(event.request))
            else:
                yield event

    # What it is told.

    def greet(self) -> Iterable[Event]:
        hooks = {} if self._survey else {"hooks": change_callbacks()}
        return [chat.MustSend(_call("initialize", dict, **hooks).line), chat.Ready()]

    def takes(self, prompt: PromptItem, written: Sequence[PromptItem]) -> bool:
        """It would give all the prompts that it holds for later one turn.

        Nor may any overtake one that waits only because of its documents.
        """
        if any(_has_document(each) and not each.later for each in written):
            return False
        return not (prompt.later and any(each.later for each in written))

    def prompt(
        self, prompt: PromptItem, files: Sequence[tuple[Attachment, bytes]], recap: str
    ) -> Iterable[Event]:
        blocks = [{"type": "text", "text": recap}] if recap else []
        blocks += (_block(*file) for file in files)
        words = [{"type": "text", "text": prompt.text}] if prompt.text else []
        message = {"role": "user", "content": [*blocks, *words] if blocks else prompt.text}
        line = {"type": "user", "uuid": prompt.id, "message": message, "parent_tool_use_id": None}
        waits = prompt.later or _has_document(prompt)
        return [chat.MustSend(line | ({"priority": "later"} if waits else {}))]

    def choice_in(self, prompt: str) -> chat.TypedChoice:
        match prompt.split():
            case ["/effort", level] if level in EFFORTS:
                return {"effort": level}
            case ["/effort", "auto"]:
                return {"effort": None}
            case ["/rename", *words] if words:
                return {"name": " ".join(words)}
            case ["/model", model]:
                return {"model": model}
        return {}

    def answer(self, request: Request, answer: Answer, facts: ChatFacts) -> Iterable[Event]:
        decision = decision_for(request, answer)
        for update in decision.get("updatedPermissions", []):
            facts = known.after_grant(facts, update)
        return [facts, chat.MustSend(_reply(request.id, subtype="success", response=decision))]

    def interrupt(self) -> Iterable[Event]:
        return [chat.MustSend(_call("interrupt", dict, cancel_queued=True).line)]

    def withdraw(self, prompt_id: str) -> Call[object]:
        return _call("cancel_async_message", dict, message_uuid=prompt_id)

    def stop_task(self, task_id: str) -> Call[object]:
        return _call("stop_task", dict, task_id=task_id)

    def reload_commands(self) -> Call[object]:
        return _call("reload_skills", dict)

    def choose_mode(self, mode: PermissionMode) -> Call[object]:
        return _call("set_permission_mode", dict, mode=mode)

    def choose_model(self, model: str) -> Call[object]:
        return _call("set_model", dict, model=model)

    def choose_effort(self, effort: str | None) -> Call[object]:
        return _call("apply_flag_settings", dict, settings={"effortLevel": effort})

    def usage(self) -> Call[chat.UsageReport]:
        return _call("get_usage", _usage, skip_behaviors=True)

    def context_use(self) -> Call[ContextUse]:
        return _call(
            "get_context_usage",
            lambda said: ContextUse(used=said["totalTokens"], limit=said["maxTokens"]),
            detail="summary",
        )

    def mcp_servers(self) -> Call[list[chat.McpServer]]:
        return _call("mcp_status", lambda said: list(map(_mcp_server, said.get("mcpServers", []))))

    def act_on_mcp(self, name: str, action: chat.McpAction) -> Call[str | None]:
        subtype, fields = _MCP_REQUESTS[action]
        return _call(subtype, lambda said: said.get("authUrl"), serverName=name, **fields)


def _events_of(message: wire.Wire) -> Iterator[Event]:
    match message:
        case wire.Init():
            yield chat.Awake()
            if message.session_id:
                yield chat.Identified(message.session_id, message.claude_code_version)
        case wire.ControlResponse():
            yield chat.Awake()
        case wire.Status():
            if message.status == "compacting":
                yield chat.Activity("Compacting")
            if message.permission_mode:
                yield chat.ModeChanged(message.permission_mode)
        case wire.Result():
            failure = notices.failed_turn(new_id(), message) if message.is_error else None
            yield chat.Answered(message.aborted, failure)
            if message.models:
                id, duration_ms = message.uuid or new_id(), int(message.duration_ms)
                yield chat.TotalsReported(id, totals_of(message), duration_ms)
        case wire.Reset():
            yield chat.TotalsReset()
        case wire.RateLimit(rate_limit_info=limit) if limit.rate_limit_type:
            reached = limit.status == "rejected"
            used = 1 if reached else limit.utilization
            yield _limit(limit.rate_limit_type, used, limit.resets_at, reached)
        case wire.Lifecycle(state="started"):
            yield chat.PromptTaken(message.command_uuid)
        case wire.Lifecycle(state=state) if state != "queued":
            yield chat.PromptOver(message.command_uuid, taken=state == "completed")
        case wire.StateChanged(state=state):
            yield chat.Resting() if state == "idle" else chat.Working()
        case wire.ControlRequest():
            yield _asked(message.request_id, message.request)
        case wire.ControlCancel():
            yield chat.RequestWithdrawn(message.request_id)


def _asked(id: str, asked: wire.Question) -> Event:
    if asked.subtype == "hook_callback":
        return chat.FilesMayChange(asked.input, _reply(id, subtype="success", response={}))
    if asked.subtype != "can_use_tool":
        error = f"AutoSteer cannot answer {asked.subtype}."
        return chat.MustSend(_reply(id, subtype="error", error=error))
    reason = asked.decision_reason or asked.description or ""
    suggestions = asked.permission_suggestions or []
    request = request_for(id, asked.tool_name, asked.input, suggestions, reason)
    return chat.RequestOpened(request.model_copy(update={"needs_person": asked.needs_person}))


def _call(subtype: str, parse: Callable[[Json], Result], **fields: object) -> Call[Result]:
    id, request = new_id(), {"subtype": subtype, **fields}
    line = {"type": "control_request", "request_id": id, "request": request}
    return Call(id, subtype, line, parse)


def _reply(request_id: str, **body: object) -> Json:
    return {"type": "control_response", "response": {**body, "request_id": request_id}}


def _has_document(prompt: PromptItem) -> bool:
    """Of a prompt that it reads during a turn, Claude Code keeps only the words and images."""
    return not all(file.media_type.startswith("image/") for file in prompt.attachments)


def _block(attachment: Attachment, content: bytes) -> Json:
    """Return an attachment as the API takes it."""
    media_type = attachment.media_type
    if media_type.startswith("text/"):
        source = {"type": "text", "data": content.decode("utf-8-sig", "replace")}
    else:
        source = {"type": "base64", "data": base64.b64encode(content).decode()}
    block = {"type": "image", "source": source | {"media_type": media_type}}
    is_image = media_type.startswith("image/")
    return block if is_image else block | {"type": "document", "title": attachment.name}


def _usage(said: Json) -> chat.UsageReport:
    totals, limits = None, []
    with suppress(*ANOTHER_SHAPE):
        totals = totals_of(wire.Result(modelUsage=said["session"]["model_usage"]))
    with suppress(*ANOTHER_SHAPE):
        for id, window in (said.get("rate_limits") or {}).items():
            match window:  # It counts in percent.
                case {"utilization": int(used) | float(used), "resets_at": str(resets)}:
                    at, reached = datetime.fromisoformat(resets).timestamp(), used >= 100
                    limits.append(_limit(id, used / 100, at, reached))
    return chat.UsageReport(totals, limits)


def _limit(id: str, used: float | None, resets_at: float | None, reached: bool) -> PlanLimit:
    model = id.partition("seven_day_")[2]  # as in `seven_day_opus`
    return PlanLimit(id=id, used=used, resets_at=resets_at, reached=reached, model=model)


def _catalog(offered: Json) -> chat.Catalog:
    return chat.Catalog(
        models=[
            chat.ModelChoice(
                value=model["value"],
                name=model.get("displayName", model["value"]),
                description=model.get("description", ""),
                efforts=model.get("supportedEffortLevels", []),
            )
            for model in offered.get("models", [])
        ],
        commands=[
            chat.SlashCommand(
                name=command["name"],
                description=command.get("menuDescription") or command.get("description", "")[:300],
                argument_hint=str(command.get("argumentHint") or ""),
            )
            for command in offered.get("commands", [])
            if not command["name"].startswith("_")
        ],
    )


def _mcp_server(server: Json) -> chat.McpServer:
    return chat.McpServer(
        **{name: str(server.get(name) or "") for name in ("name", "status", "scope", "error")},
        remote=server.get("remote", False),
        tools=[tool["name"] for tool in server.get("tools") or []],
    )
