"""Decides when an agent terminal's next prompt may be typed, and says so if it cannot be."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from autosteer.agents.adapters import USAGE_RECORDS
from autosteer.agents.requests import Answer, Request
from autosteer.agents.tracker import Reading
from autosteer.sessions.prompt_text import is_command
from autosteer.sessions.state import SessionState
from autosteer.sessions.terminal.clock import RunClock
from autosteer.sessions.terminal.dialogs import needs_terminal
from autosteer.sessions.terminal.half_typed import would_join
from autosteer.sessions.terminal.launching import Plan
from autosteer.sessions.terminal.turns import TurnTracker
from autosteer.sessions.terminal.typist import Progress, Typist
from autosteer.sessions.terminal.view import LOOK_EVERY_SECONDS, SETTLE_SECONDS, AgentView
from autosteer.system.errors import Problem
from autosteer.system.model import new_id

DRAWING_SECONDS = 1.0  # A screen that moves for longer than this is only an animation.
LOADING_SECONDS = 20.0
STUCK_SECONDS = 5.0

_STUCK = {
    Progress.BEHIND_DRAFT: "A prompt waits until you send or clear what is in the input box.",
    Progress.NO_BOX: "A prompt waits until the agent shows its input box.",
}


def queue_prompt(state: SessionState, text: str) -> None:
    """Store a prompt, which is typed when the agent can take one."""
    state.store(unsent=[*state.record.unsent, text])


class Prompter:
    def __init__(
        self,
        plan: Plan,
        state: SessionState,
        view: AgentView,
        turns: TurnTracker,
        typist: Typist,
        clock: RunClock,
        is_saving: Callable[[], bool],
    ) -> None:
        self._plan = plan
        self._state = state
        self._view = view
        self._turns = turns
        self._typist = typist
        self._clock = clock
        self._is_saving = is_saving  # the checkpoint that must come before the prompt
        self._launched_at = time.time()  # as files are dated
        self._loaded_at = 0.0  # when it was seen to have its earlier conversation
        self._stuck_since: float | None = None  # the next prompt cannot be typed
        self._stuck_request = ""  # the id of the request that says so

    def require_clear_way(self) -> None:
        """Refuse a new prompt that would choose from a menu, or be joined to a draft."""
        state = self._state
        if self._view.read().menu and not state.requests and state.underlying != "busy":
            hint = "Close it there, then send the prompt again."
            raise Problem("A menu is open in this terminal, and Enter would choose from it.", hint)
        if not state.requests and self._typist.has_draft():
            raise would_join()

    def step(self, now: Reading, hook_is_held: bool) -> None:
        """Take the next prompt one step further, and say so if only a person can clear its way."""
        state, typist = self._state, self._typist
        asked = len(state.requests) > (self._stuck_request in state.requests)
        covered = now.phase in ("waiting", "restarting") or asked or hook_is_held
        typist.look(covered or now.menu)
        progress = Progress.UNDER_WAY
        if state.record.unsent and not covered and self.is_ready(now):
            # Whoever has sent it a prompt by hand has seen what it is set to.
            is_new = not (self._turns.had_turn or typist.pending)
            if is_new and (objection := self._plan.objection(self._view.screen)):
                return self._show_stuck(objection)
            progress = Progress.NO_BOX if now.menu else typist.step(state.record.unsent[0])
        if progress in _STUCK and now.phase != "busy":
            return self._show_stuck(_STUCK[progress])
        self._stuck_since = None
        if self._stuck_request:
            state.requests.discard(self._stuck_request)
            self._stuck_request = ""
            state.update()
        if progress is Progress.TAKEN:
            prompt = state.record.unsent[0]
            runs_it = prompt.startswith("!") and not typist.disarmed
            if runs_it or is_command(prompt.lstrip()):
                state.keeps_awake = "a command may have changed it"
            self._turns.prompted(counts_as_turn=not (is_command(prompt) or runs_it))
        return None

    def is_ready(self, now: Reading) -> bool:
        view, turns = self._view, self._turns
        if not turns.takes_a_prompt(now):
            return False
        if self._typist.pending:
            return True
        if self._is_saving() or self._still_loading():
            self._clock.look_in(LOOK_EVERY_SECONDS)
            return False
        # It may say that it is ready while it still loads, or winds down.
        ready_at = max(view.phase_since, self._loaded_at)
        drawn_at = min(max(view.screen_since, ready_at), ready_at + DRAWING_SECONDS)
        since = turns.interrupted_at if turns.had_turn else drawn_at
        return self._clock.passed(since, SETTLE_SECONDS)

    def _show_stuck(self, why: str) -> None:
        state, clock = self._state, self._clock

        def drop(answer: Answer) -> None:
            if answer.decision != "deny":
                raise needs_terminal(state.id, why)
            self._typist.interrupted()
            state.update(unsent=state.record.unsent[1:])
            clock.look_in(LOOK_EVERY_SECONDS)

        self._stuck_since = since = self._stuck_since or clock.now()
        if self._stuck_request not in state.requests and clock.passed(since, STUCK_SECONDS):
            request = Request(id=new_id(), kind="dialog", text=why, detail=state.record.unsent[0])
            self._stuck_request = request.id
            state.open_request(request, drop)

    def _still_loading(self) -> bool:
        """Gemini is "ready" before it has resumed, and would answer without the conversation.
        It writes to its file once it has."""
        plan = self._plan
        if self._loaded_at or not (plan.resumes and plan.agent.resumes_late):
            return False
        if not (file := self._state.record.journal or self._file_of_its_chat):
            return False
        with suppress(OSError):
            untouched = Path(file).stat().st_mtime < self._launched_at
            if untouched and self._clock.now() < self._view.phase_since + LOADING_SECONDS:
                return True
        self._loaded_at = self._clock.now()
        return False

    @cached_property
    def _file_of_its_chat(self) -> str | None:
        """No terminal has noted the file of a conversation that was a chat until now."""
        records, id = USAGE_RECORDS[self._plan.agent.id], self._plan.conversation_id or ""
        with suppress(OSError):
            sources = records.sources_of(records.home_of(self._plan.env), id)
            return next((source.key for source in sources), None)
        return None
