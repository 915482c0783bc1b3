"""The agent's side of a chat, which the protocol calls a session: opening it, and its choices."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from autosteer import __version__
from autosteer.agents import chat
from autosteer.agents.acp import errors
from autosteer.agents.acp.choices import UNSURE, Choices
from autosteer.agents.acp.quirks import Quirks
from autosteer.agents.acp.replay import Replay
from autosteer.agents.chat import Call, CannotGoOn, ChatSetup, Event, Json, MustSend
from autosteer.agents.items import Item
from autosteer.agents.jsonrpc import JsonRpcChat, OnError, RpcError, nothing
from autosteer.agents.program import Program
from autosteer.config.schema import PermissionMode
from autosteer.system.errors import Problem

PROTOCOL_VERSION = 1

Then = Callable[[], Iterable[Event]]


class AgentSession:
    def __init__(
        self, rpc: JsonRpcChat, program: Program, setup: ChatSetup, quirks: Quirks
    ) -> None:
        self.id = ""
        self.folder = setup.folder  # as the agent sees it
        self.version = ""
        self.takes_images = False
        self.is_ready = False
        self.replay: Replay | None = None  # while it loads
        self.choices = Choices(quirks, setup.mode)
        self.mode = setup.mode
        self.granted: PermissionMode | None = None  # the mode that an answer has just allowed
        self._effort = setup.facts.effort
        self._past: list[Item] | None = []
        self._changes: set[str] = set()  # the modes that we have sent, and it has yet to confirm
        self._rpc = rpc
        self._program = program
        self._setup = setup
        self._quirks = quirks

    # Opening.

    def open(self) -> Iterator[Event]:
        about = {"name": "autosteer", "title": "AutoSteer", "version": __version__}
        hello = {"protocolVersion": PROTOCOL_VERSION, "clientInfo": about, "clientCapabilities": {}}
        yield self._rpc.ask("initialize", hello, self._greeted, self._cannot_start)

    def _greeted(self, said: Json) -> Iterator[Event]:
        if (spoken := int(said["protocolVersion"])) != PROTOCOL_VERSION:
            is_old = spoken < PROTOCOL_VERSION
            cause = (
                f"{self._rpc.name} is too {'old' if is_old else 'new'}: it speaks version {spoken} "
                f"of the Agent Client Protocol, and AutoSteer version {PROTOCOL_VERSION}."
            )
            hint = f"Update {self._rpc.name if is_old else 'AutoSteer'}, then try again."
            yield CannotGoOn(Problem(cause, hint, "version"))
            return
        can = said.get("agentCapabilities") or {}
        self.version = str((said.get("agentInfo") or {}).get("version") or "")[:40]
        self.takes_images = bool((can.get("promptCapabilities") or {}).get("image"))
        opening = self._setup.opening
        goes_on = (can.get("sessionCapabilities") or {}).get("resume") is not None
        self._rpc.can_resume = goes_on or bool(can.get("loadSession"))
        if opening.resumes and can.get("loadSession"):
            self.replay = Replay(self._quirks.invented)
            yield self._take_up("session/load", opening.conversation_id)
        elif opening.resumes and goes_on:
            yield self._take_up("session/resume", opening.conversation_id)
        else:
            yield self._begin()

    def _take_up(self, method: str, id: str) -> MustSend:
        def taken_up(said: Json) -> Iterator[Event]:
            self._past, self.replay = self.replay.items() if self.replay else None, None
            yield chat.Identified(id, self.version)
            yield from self._opened(id, said)

        def gone(error: RpcError) -> Iterator[Event]:
            self._past, self.replay = [], None
            is_signed_out = errors.code_of(error) == "authentication_failed"
            yield from self._cannot_start(error) if is_signed_out else [self._begin()]

        params = {"sessionId": id, "cwd": self.folder, "mcpServers": []}
        return self._rpc.ask(method, params, taken_up, gone)

    def _begin(self) -> MustSend:
        def begun(said: Json) -> Iterator[Event]:
            # Its id is kept with its first prompt, before which there is nothing to resume.
            yield chat.Identified("", self.version)
            yield from self._opened(str(said["sessionId"]), said)

        params = {"cwd": self.folder, "mcpServers": []}
        return self._rpc.ask("session/new", params, begun, self._cannot_start)

    def _opened(self, id: str, said: Json) -> Iterator[Event]:
        self.id = id
        self.choices.take(said)
        yield from self.offer()
        if not self._setup.survey:
            yield from self._put_into_mode()

    def _put_into_mode(self) -> Iterator[Event]:
        """It is always sent, as neither its default nor what it remembers need be ours."""
        try:
            own_id = self._own_id(self.mode)
        except Problem as problem:
            yield CannotGoOn(problem)
            return
        if (mode := self.choices.find_mode(self.mode)) and mode.choice.description == UNSURE:
            text = f"AutoSteer cannot tell whether {self._rpc.name} asks before it acts."
            hint = "Check in its own settings that it asks before edits and commands."
            yield errors.warning("may_not_ask", text, hint, id="may-not-ask")
        if own_id is None:
            yield from self._put_on_model()
        else:
            yield self._set("mode", own_id, self._switch_allow_all, self._refused_mode)

    def _switch_allow_all(self) -> Iterator[Event]:
        if "allow_all" not in self.choices.settings:
            yield from self._put_on_model()
            return
        value = "on" if self.mode == "bypassPermissions" else "off"
        yield self._set("allow_all", value, self._put_on_model, self._refused_mode)

    def _put_on_model(self) -> Iterator[Event]:
        model = self._setup.model
        if self.choices.mode_in_force(self.mode) != self.mode:
            yield from self._refused_mode(RpcError(None, "It stayed in another."))
        elif model and model != self.choices.current("model"):
            refused = partial(self._refused, f"use the model {model}", "Pick another model.")
            yield self._set("model", model, partial(self._keep_effort, self._ready), refused)
        elif not model and (
            refusal := self._quirks.refusal_of(self.choices.current("model") or "")
        ):
            yield CannotGoOn(refusal)
        else:
            yield from self._keep_effort(self._ready)

    def _keep_effort(self, then: Then) -> Iterator[Event]:
        """Each model has its own efforts, and a change of model forgets the one that was set."""

        def go_without(_: object = None) -> Iterator[Event]:
            text = f"{self._rpc.name} has no effort '{self._effort}' for this model."
            yield errors.warning("no_effort", text, "It uses its own. Pick another, or none.")
            yield from then()

        if not self._effort or self._effort == self.choices.current("effort"):
            yield from then()
        elif "effort" in self.choices.settings:
            yield self._set("effort", self._effort, then, go_without)
        else:
            yield from go_without()

    def _ready(self) -> Iterator[Event]:
        self.is_ready = True
        yield from self.offer()
        yield chat.Ready(self._past)
        self._past = None

    def _cannot_start(self, error: RpcError) -> Iterator[Event]:
        yield from self._refused("start", "Check that it runs in a terminal.", error)

    def _refused_mode(self, error: RpcError) -> Iterator[Event]:
        yield from self._refused(f"go into the mode '{self.mode}'", "Pick another mode.", error)

    def _refused(self, what: str, hint: str, error: RpcError) -> Iterator[Event]:
        name, code = self._rpc.name, errors.code_of(error)
        cause = self._rpc.secrets.hidden_in(errors.cause_of(error))
        if code == "api_error":
            yield CannotGoOn(Problem(f"{name} could not {what}: {cause}", hint, "refused"))
            return
        lead = "is not signed in" if code == "authentication_failed" else f"could not {what}"
        hint = errors.hint_for(error, self._program.login_hint)
        yield CannotGoOn(Problem(f"{name} {lead}: {cause}", hint, code))

    # Choices, once it is ready.

    def choose_mode(self, mode: PermissionMode) -> Call[object] | None:
        def chosen() -> Iterable[Event]:
            self.mode = mode
            return ()

        own_id = self._own_id(mode)
        return None if own_id is None else _as_call(self._set("mode", own_id, chosen, nothing))

    def choose_model(self, model: str) -> Call[object]:
        return _as_call(self._set("model", model, partial(self._keep_effort, self.offer), nothing))

    def choose_effort(self, effort: str | None) -> Call[object] | None:
        def chosen() -> Iterable[Event]:
            self._effort = effort
            return ()

        setting = self.choices.settings.get("effort")
        if setting and (effort or "default") in setting.values:
            return _as_call(self._set("effort", effort or "default", chosen, nothing))
        if effort:
            hint = f"Choose one of: {', '.join(setting.values)}." if setting else "Leave it out."
            cause = f"{self._rpc.name} has no effort '{effort}' for this model."
            raise Problem(cause, hint, "bad_input")
        self._effort = None
        return None

    def claims_mode(self, own_id: str) -> Iterator[Event]:
        """It says in text that its mode has changed, which the model could have written too.

        So a mode is believed only if it asks or was granted, and either way one is then set.
        """
        claimed = next((m.choice.id for m in self.choices.modes if m.own_id == own_id), None)
        granted, self.granted = self.granted, None
        if claimed != self.mode and not self._changes:
            is_believed = claimed is not None and claimed in ("default", "plan", granted)
            yield from self._insist_on(claimed if claimed and is_believed else self.mode)

    def _insist_on(self, mode: PermissionMode) -> Iterator[Event]:
        """Put it into a mode, which is shown once it holds."""

        def holds() -> Iterator[Event]:
            self.mode = mode
            yield chat.ModeChanged(mode)

        if (found := self.choices.find_mode(mode)) and found.own_id is not None:
            yield self._set("mode", found.own_id, holds, nothing)

    def report_mode(self) -> Iterator[Event]:
        """Say so if it has changed its mode by itself."""
        now = self.choices.mode_in_force(self.mode)
        if not self.is_ready or self._changes or now == self.mode:
            return
        if now:
            self.mode = now
            yield chat.ModeChanged(now)
            return
        text = f"{self._rpc.name} went into its mode '{self.choices.current('mode')}'."
        hint = "AutoSteer cannot tell what that allows, so it is put back."
        yield errors.warning("unknown_mode", text, hint)
        yield from self._insist_on(self.mode)

    def offer(self) -> Iterator[Event]:
        if self.id:
            yield chat.Offered(self.choices.catalog, whole=self.choices.commands is not None)

    def _own_id(self, mode: PermissionMode) -> str | None:
        if found := self.choices.find_mode(mode):
            return found.own_id
        hint = f"Choose one of: {', '.join(each.choice.id for each in self.choices.modes)}."
        raise Problem(f"{self._rpc.name} has no mode '{mode}'.", hint, "bad_input")

    def _set(self, name: str, value: str, then: Then, otherwise: OnError) -> MustSend:
        def confirmed(said: Json) -> Iterable[Event]:
            self._changes.discard(value)
            self.choices.note(name, value)
            self.choices.take(said)
            return then()

        def refused(error: RpcError) -> Iterable[Event]:
            self._changes.discard(value)
            return otherwise(error)

        if name == "mode":
            self._changes.add(value)
        method, params = self.choices.settings[name].change_to(value)
        return self._rpc.ask(method, {"sessionId": self.id, **params}, confirmed, refused)


def _as_call(sent: MustSend) -> Call[object]:
    """Whoever makes the call hears of a refusal."""
    return Call(sent.line["id"], sent.line["method"], sent.line, lambda said: said)
