"""The steps from a new process to a thread that can take prompts."""

import os
import re
from collections.abc import Callable, Iterator
from functools import partial

from autosteer import __version__
from autosteer.agents.briefing import briefing
from autosteer.agents.chat import CannotGoOn, ChatSetup, Event, Json, ModelChoice, Offered
from autosteer.agents.codex import offers, sandbox
from autosteer.agents.codex.program import LOGIN_HINT, UPDATE_HINT
from autosteer.agents.codex.settings import Settings
from autosteer.agents.jsonrpc import JsonRpcChat, OnError, OnResult, RpcError, notification
from autosteer.system.errors import Problem

# An older one would ignore parameters that we rely on, such as the turn that a fork ends with.
OLDEST = (0, 160)
_BUILT_FROM_SOURCE = (0, 0)
_VERSION = re.compile(r"/((\d{1,9})\.(\d{1,9})\S*)")
_GONE = re.compile(r"no rollout found|invalid (session|thread) id|turn not found|in-progress turn")
_TURNS_IN_A_PAGE = 50

Opened = Callable[[str, list[Json] | None], Iterator[Event]]
"""Gets the thread's id and its turns, the oldest first. A new thread has None."""


class Opener:
    """Each step is the reply to the one before. It keeps what Codex has told of itself."""

    def __init__(self, rpc: JsonRpcChat, setup: ChatSetup, settings: Settings, then: Opened):
        self._rpc = rpc
        self._setup = setup
        self._settings = settings
        self._opened = then
        self._models: list[ModelChoice] = []
        self._own_config: Json = {}
        self.version = ""
        self.home = ""
        self.folder = setup.folder  # as Codex sees it
        self.skills: dict[str, offers.Skill] = {}

    def begin(self) -> Event:
        client = {"name": "autosteer", "title": "AutoSteer", "version": __version__}
        params = {"clientInfo": client, "capabilities": {"experimentalApi": True}}
        return self._ask("initialize", params, self._initialized)

    def offer(self) -> Offered:
        return Offered(offers.catalog(self._models, self._settings.usual_model, self.skills))

    def take_skills(self, listed: Json) -> None:
        self.skills = offers.skills_in(listed)

    def _initialized(self, said: Json) -> Iterator[Event]:
        if version := _VERSION.search(said["userAgent"]):
            self.version = version[1]
            if _BUILT_FROM_SOURCE < (int(version[2]), int(version[3])) < OLDEST:
                yield self._too_old()
                return
        self.home = str(said["codexHome"])
        yield notification("initialized")
        if self._setup.survey:
            yield self._ask("skills/list", {}, self._skills_listed)
        else:
            yield self._ask("account/read", {}, self._account_read)

    def _account_read(self, said: Json) -> Iterator[Event]:
        if said["requiresOpenaiAuth"] and not said.get("account"):
            yield CannotGoOn(Problem("Codex is signed out.", LOGIN_HINT, "authentication_failed"))
        else:
            yield self._ask("skills/list", {}, self._skills_listed)

    def _skills_listed(self, said: Json) -> Iterator[Event]:
        self.take_skills(said)
        if self._setup.contained:  # Only this reply tells what the folder is called in there.
            self.folder = os.path.normpath(said["data"][0]["cwd"])
        yield self._ask("config/read", {"cwd": self.folder}, self._config_read)

    def _config_read(self, said: Json) -> Iterator[Event]:
        self._own_config = said["config"]
        self._settings.usual_model = str(said["config"].get("model") or "")
        self._settings.usual_effort = said["config"].get("model_reasoning_effort")
        # A thread needs no list of models, which may have to come over the network.
        yield self._rpc.ask("model/list", {}, self._models_listed, lambda _: self._offered())

    def _models_listed(self, said: Json) -> Iterator[Event]:
        self._models = offers.models_in(said)
        usual = next((model["model"] for model in said["data"] if model["isDefault"]), "")
        self._settings.usual_model = self._settings.usual_model or usual
        yield from self._offered()

    def _offered(self) -> Iterator[Event]:
        yield self.offer()
        opening = self._setup.opening
        if self._setup.survey:
            return
        if opening.resumes:
            yield self._take_up("thread/resume", {"threadId": opening.conversation_id})
        elif opening.forks:
            point = {"threadId": opening.forks.conversation_id, "lastTurnId": opening.forks.line_id}
            yield self._take_up("thread/fork", point)
        else:
            yield self._start()

    def _start(self) -> Event:
        return self._ask("thread/start", self._thread_params(), partial(self._has_thread, True))

    def _take_up(self, method: str, which: Json) -> Event:
        params = self._thread_params() | which | {"excludeTurns": True}
        return self._ask(method, params, partial(self._has_thread, False), self._not_taken_up)

    def _thread_params(self) -> Json:
        """A folder whose trust is not given is entered as trusted in the user's `config.toml`."""
        up = os.path.relpath(self._setup.worktree, self._setup.folder)
        folders = (self.folder, os.path.normpath(os.path.join(self.folder, up)))  # noqa: PTH118
        trusted = {folder: {"trust_level": "trusted"} for folder in folders}
        # A goal starts turn after turn with no prompt, in spite of a stop, and again at each start.
        config = {"projects": trusted, "tools.update_plan.enabled": True, "features.goals": False}
        if self._setup.reviews:
            config |= sandbox.nothing_outside(self._own_config)
            return {"cwd": self.folder, "config": config} | self._settings.for_thread()
        if bounds := self._setup.sandbox:
            config |= sandbox.configuration(bounds, self._own_config)
            self._settings.profile = str(config["default_permissions"])
        told = sandbox.with_briefing(self._own_config, briefing(bool(bounds)))
        own = {"cwd": self.folder, "config": config, "developerInstructions": told}
        return own | self._settings.for_thread()

    def _not_taken_up(self, error: RpcError) -> Iterator[Event]:
        if _GONE.search(error.message):
            yield self._start()
        elif "already has an active writer" in error.message:
            cause = "This conversation is open in another Codex."
            hint = "Leave it there, then try again. Codex may hold it for a minute more."
            yield CannotGoOn(Problem(cause, hint, "open_elsewhere"))
        else:
            yield from self._failed(error)

    def _has_thread(self, is_new: bool, said: Json) -> Iterator[Event]:
        settings, id = self._settings, str(said["thread"]["id"])
        if not settings.holds_in(said):
            cause = "Codex did not take this chat's mode. Its requirements may forbid that one."
            yield CannotGoOn(Problem(cause, "Choose another mode.", "refused"))
            return
        if not settings.model or not settings.usual_model:
            settings.usual_model = str(said["model"])
        if is_new:  # An older thread reports the effort that it was last given.
            settings.usual_effort = said.get("reasoningEffort")
            yield from self._opened(id, None)
        else:
            yield self._list_turns(id, [], None)

    def _list_turns(self, id: str, turns: list[Json], cursor: str | None) -> Event:
        def listed(said: Json) -> Iterator[Event]:
            turns.extend(said["data"])
            if said.get("nextCursor"):
                yield self._list_turns(id, turns, said["nextCursor"])
            else:
                yield from self._opened(id, turns)

        page = {"cursor": cursor, "limit": _TURNS_IN_A_PAGE, "sortDirection": "asc"}
        return self._ask("thread/turns/list", {"threadId": id, "itemsView": "full", **page}, listed)

    def _ask(
        self, method: str, params: Json, then: OnResult, otherwise: OnError | None = None
    ) -> Event:
        return self._rpc.ask(method, params, then, otherwise or self._failed)

    def _failed(self, error: RpcError) -> Iterator[Event]:
        if "unknown variant" in error.message and "`thread/start`" in error.message:
            yield self._too_old()  # It lists the methods that it has.
        else:
            cause = f"Codex could not start: {self._rpc.secrets.hidden_in(error.message)[:2000]}"
            hint = "Check that `codex` runs in a terminal in this folder, then try again."
            yield CannotGoOn(Problem(cause, hint, "refused"))

    def _too_old(self) -> Event:
        cause = f"Codex {self.version} is too old for a chat."
        return CannotGoOn(Problem(cause, UPDATE_HINT, "too_old"))
