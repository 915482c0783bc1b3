"""The Agent Client Protocol as a `ChatProtocol`. One `session/prompt` at a time is a turn."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from autosteer.agents import chat
from autosteer.agents.acp import errors, prompts, tools
from autosteer.agents.acp.permissions import CANCELLED, Asked, read_request
from autosteer.agents.acp.quirks import FOLDER_MARK, Quirks
from autosteer.agents.acp.session import AgentSession
from autosteer.agents.acp.timeline import TEXT_KINDS, Timeline
from autosteer.agents.adapter import FindItem
from autosteer.agents.chat import Call, ChatSetup, Event, Json
from autosteer.agents.facts import ChatFacts, ContextUse
from autosteer.agents.items import Attachment, NoticeItem, PromptItem, ToolItem, TurnItem
from autosteer.agents.jsonrpc import JsonRpcChat, RpcError, RpcId, notification, refusal, result
from autosteer.agents.program import Program
from autosteer.agents.requests import Answer, Request
from autosteer.config.schema import PermissionMode
from autosteer.system.model import new_id


@dataclass
class _Turn:
    prompt_id: str
    began: float
    used_a_tool: bool = False
    was_in_tool: bool = False  # when it was told to stop
    stopped: bool = False  # by the user
    redirected: bool = False  # by us, so that it hears at once why something was denied


class AcpChat(JsonRpcChat):
    def __init__(
        self,
        program: Program,
        quirks: Quirks,
        setup: ChatSetup,
        env: Mapping[str, str],
        find: FindItem,
    ) -> None:
        super().__init__(program.name, env)
        self._login_hint = program.login_hint
        self._quirks = quirks
        self._setup = setup
        self._session = AgentSession(self, program, setup, quirks)
        self._timeline = Timeline(find)
        self._turn: _Turn | None = None
        self._asked: dict[str, Asked] = {}
        self._denials: list[str] = []  # those whose reasons the model has not been told
        self._written: dict[str, str] = {}  # the files that this turn wrote, by path
        self._last_words: tuple[str, Json] | None = None  # held back, as they may be an error
        self._awaits_folder = setup.contained

    # What it says.

    def hear(self, line: bytes) -> chat.Heard:
        if line.startswith(FOLDER_MARK.encode()):
            text = line.decode(errors="replace").rstrip("\r\n")
            return chat.Heard(text, text.removeprefix(FOLDER_MARK))
        return super().hear(line)

    def read(self, message: Any, facts: ChatFacts) -> Iterator[Event]:
        if isinstance(message, str) and self._awaits_folder:
            self._session.folder, self._awaits_folder = message, False
            yield from self._session.open()
        for event in super().read(message, facts):
            if isinstance(event, chat.Offered):  # as it is whenever its model may have changed
                model, version = self._session.choices.model_name, self._session.version
                yield facts.but(resolved_model=model, version=version)
            elif isinstance(event, ToolItem) and event.name in self._quirks.wake_ups:
                yield facts.but(scheduled=True)
            yield event

    def streamed_in(self, method: str, params: Json) -> tuple[str, ...]:
        match params:
            case {"update": {"sessionUpdate": str(kind)}} if kind in TEXT_KINDS:
                return "update", "content", "text"
        return ()

    def notified(self, method: str, params: Json, facts: ChatFacts) -> Iterator[Event]:
        session = self._session
        if method == "$/cancel_request":
            yield from self._withdraw(lambda asked: asked.rpc_id == params["requestId"])
        elif method == "session/update" and session.id in ("", params["sessionId"]):
            update = self._quirks.amend(params["update"])
            if session.replay:
                session.replay.add(update)
            elif turn := self._turn:
                yield from self._in_turn(turn, update, facts)
            elif session.is_ready and update["sessionUpdate"] in TEXT_KINDS:
                yield from self._spoke(update)
                yield from self._timeline.end_speech()
            yield from self._about_session(update, facts)

    def _about_session(self, update: Json, facts: ChatFacts) -> Iterator[Event]:
        session, choices = self._session, self._session.choices
        match update["sessionUpdate"], update:
            case "available_commands_update", {"availableCommands": list(commands)}:
                choices.take_commands(commands)
                yield from session.offer()
            case "config_option_update", _:
                choices.take(update)
                yield from session.offer()
                yield from session.report_mode()
            case "current_mode_update", {"currentModeId": str(own_id)}:
                choices.note("mode", own_id)
                yield from session.report_mode()
            case "usage_update", {"used": int(used), "size": int(limit)} if used > 0 < limit:
                yield facts.but(context=ContextUse(used=used, limit=limit))
            case "plan", {"entries": list(entries)} if session.is_ready:
                yield facts.but(todos=tools.todos_in(entries))
            case _, {"_meta": {"usage": {"totalTokens": int(used)}} as meta} if (
                self._turn and used > 0 and "parentToolCallId" not in meta and choices.context_limit
            ):
                yield facts.but(context=ContextUse(used=used, limit=choices.context_limit))

    def _in_turn(self, turn: _Turn, update: Json, facts: ChatFacts) -> Iterator[Event]:
        if update["sessionUpdate"] in TEXT_KINDS:
            yield from self._spoke(update)
        elif update["sessionUpdate"] in ("tool_call", "tool_call_update"):
            turn.used_a_tool = True
            yield from self._release_words()
            yield from self._timeline.use_tool(update)
            match self._timeline.call_of(update["toolCallId"]):
                case {"status": "pending", "rawInput": {"subagent_type": _}} if (
                    self._quirks.mute_subagents
                ):
                    text = f"A subagent of {self.name} cannot ask you, and waits if it needs to."
                    hint = "If nothing happens, stop the turn and ask for the same in a message."
                    yield errors.warning("mute_subagent", text, hint)
                case {"status": "completed", "rawInput": {"todos": list(todos)}}:
                    yield facts.but(todos=tools.todos_in(todos))
                case {"status": "completed"} as call:
                    self._written |= {d["path"]: d["newText"] for d in tools.diffs_of(call)}

    def _spoke(self, update: Json) -> Iterator[Event]:
        quirks, text = self._quirks, tools.text_of(update["content"])
        if not text:
            return
        yield from self._release_words()
        if quirks.mode_text and (said := quirks.mode_text.fullmatch(text)):
            yield from self._session.claims_mode(said[1])
        elif quirks.retry_text and (said := quirks.retry_text.fullmatch(text)):
            yield from self._timeline.end_speech()
            cause, hint = self.secrets.hidden_in(said[1]), f"{self.name} retries by itself."
            yield errors.warning("retry", cause, hint)
        elif quirks.aside_text and (said := quirks.aside_text.fullmatch(text)):
            yield from self._timeline.end_speech()
            yield NoticeItem(id=new_id(), code="aside", text=self.secrets.hidden_in(said[1]))
        elif self._turn and quirks.error_text and (said := quirks.error_text.fullmatch(text)):
            self._last_words = (said[1], update)
        else:
            yield from self._timeline.say(TEXT_KINDS[update["sessionUpdate"]], text, update)

    def _release_words(self) -> Iterator[Event]:
        if self._last_words:
            (_, update), self._last_words = self._last_words, None
            kind, text = TEXT_KINDS[update["sessionUpdate"]], tools.text_of(update["content"])
            yield from self._timeline.say(kind, text, update)

    def asked(self, id: RpcId, method: str, params: Json) -> Iterator[Event]:
        if method != "session/request_permission":
            yield refusal(id)
            return
        turn = self._turn
        if turn and (turn.stopped or turn.redirected):
            yield result(id, CANCELLED)
            return
        call = self._quirks.amend(params["toolCall"])
        match call:
            case {"kind": "switch_mode", "locations": [{"path": path}]} if path in self._written:
                call = call | {"rawInput": {"plan": self._written[path]}}
        known = self._timeline.call_of(call.get("toolCallId"))
        asked = read_request(id, call, known, params["options"], self._quirks)
        if turn:
            yield from self._release_words()
            # Some agents tell a tool's input only here.
            if tools.category_of(known or call) == tools.category_of(call):
                whole = {"rawInput": tools.input_of(call) | tools.input_of(known)}
                yield from self._timeline.use_tool(call | whole)
        self._asked[asked.request.id] = asked
        yield chat.RequestOpened(asked.request)

    # Turns.

    def greet(self) -> Iterable[Event]:
        return () if self._awaits_folder else self._session.open()

    def takes(self, prompt: PromptItem, written: Sequence[PromptItem]) -> bool:
        """A second prompt would cancel or fail the turn of most agents."""
        return self._turn is None

    def prompt(
        self, prompt: PromptItem, files: Sequence[tuple[Attachment, bytes]], recap: str
    ) -> Iterator[Event]:
        session = self._session
        kept = [file for file in files if session.takes_images or not prompts.is_image(file[0])]
        blocks = [prompts.words(f"{recap}\n\n")] if recap else []
        if not prompt.text.startswith("/"):  # A command must come first.
            blocks, self._denials = blocks + prompts.with_denials(self._denials), []
        blocks += [prompts.words(prompt.text)] if prompt.text else []
        blocks += (prompts.attached(*file) for file in kept)
        if not (self._quirks.links_drop_images and any(prompts.is_image(f) for f, _ in kept)):
            blocks += prompts.links(prompt.text, self._setup, session.folder)
        self._turn, self._written = _Turn(prompt.id, time.monotonic()), {}
        yield chat.Identified(session.id, session.version)
        yield chat.PromptTaken(prompt.id)
        if len(kept) < len(files):
            text = f"{self.name} takes no images, so it got this message without them."
            yield errors.warning("no_images", text, "Put them in the worktree, and name them.")
        yield self._send(self._turn, blocks)

    def _send(self, turn: _Turn, blocks: list[Json]) -> Event:
        def answered(said: Json) -> Iterator[Event]:
            reason = str(said.get("stopReason"))
            if words := self._last_words:
                self._last_words = None
                return failed(RpcError(None, words[0]))
            return self._end(turn, errors.early_end(self.name, reason), reason == "cancelled")

        def failed(error: RpcError) -> Iterator[Event]:
            code, cause = errors.code_of(error), self.secrets.hidden_in(errors.cause_of(error))
            hint, text = errors.hint_for(error, self._login_hint), cause or "The turn failed."
            notice = NoticeItem(id=new_id(), level="error", code=code, text=text, hint=hint)
            return self._end(turn, notice, False)

        params = {"sessionId": self._session.id, "prompt": blocks}
        return self.ask("session/prompt", params, answered, failed)

    def _end(self, turn: _Turn, failure: NoticeItem | None, cancelled: bool) -> Iterator[Event]:
        yield from self._release_words()
        yield from self._timeline.end(cut=turn.stopped or cancelled)
        yield from self._cancel_requests()
        if self._denials and not turn.stopped and (turn.redirected or not failure):
            denials, self._denials = self._denials, []
            self._turn = _Turn(turn.prompt_id, turn.began)
            yield self._send(self._turn, prompts.with_denials(denials))
            return
        self._turn = None
        yield chat.Answered(turn.stopped or cancelled, failure)
        yield TurnItem(id=new_id(), duration_ms=round((time.monotonic() - turn.began) * 1000))
        failed_at_once = failure and not errors.is_early_end(failure) and not turn.used_a_tool
        is_cut = failed_at_once or (cancelled and not turn.was_in_tool)
        if is_cut and self._quirks.forgets_cut_turns:
            yield chat.TurnForgotten(turn.prompt_id)
        yield chat.Resting()

    def answer(self, request: Request, answer: Answer, facts: ChatFacts) -> Iterator[Event]:
        asked = self._asked[request.id]
        reply = asked.reply(answer)
        del self._asked[request.id]
        if answer.decision == "deny" and answer.text.strip():
            self._denials.append(prompts.denial(request, answer.text))
            if self._turn and self._quirks.goes_on_when_denied:
                self._turn.redirected = True
                yield from self._cancel(self._turn)
        elif answer.decision == "allow" and answer.grant is not None:
            self._session.granted = request.grants[answer.grant].update.get("mode")
        # After the cancellation, or it would be asking the model again by then.
        yield result(asked.rpc_id, reply)

    def interrupt(self) -> Iterator[Event]:
        if self._turn:
            self._turn.stopped = True
            yield from self._cancel(self._turn)
        yield from self._cancel_requests()

    def _cancel(self, turn: _Turn) -> Iterator[Event]:
        turn.was_in_tool = self._timeline.is_using_a_tool
        yield notification("session/cancel", {"sessionId": self._session.id})
        yield from self._cancel_requests()

    def _cancel_requests(self) -> Iterator[Event]:
        return self._withdraw(lambda _: True)

    def _withdraw(self, is_meant: Callable[[Asked], bool]) -> Iterator[Event]:
        for id in [id for id, asked in self._asked.items() if is_meant(asked)]:
            yield result(self._asked.pop(id).rpc_id, CANCELLED)
            yield chat.RequestWithdrawn(id)

    # Choices.

    def choose_mode(self, mode: PermissionMode) -> Call[object] | None:
        return self._session.choose_mode(mode)

    def choose_model(self, model: str) -> Call[object] | None:
        return self._session.choose_model(model)

    def choose_effort(self, effort: str | None) -> Call[object] | None:
        return self._session.choose_effort(effort)
