"""Whether another process could take a terminal agent's place, and how one takes it."""

from pathlib import Path

from autosteer.agents.adapters import hooks_of
from autosteer.agents.arguments import take_flag
from autosteer.agents.journals import RESUMABLE, first_call
from autosteer.agents.tracker import Reading
from autosteer.sessions.state import SessionState
from autosteer.sessions.terminal.by_hand import ByHand
from autosteer.sessions.terminal.clock import RunClock
from autosteer.sessions.terminal.follower import Follower
from autosteer.sessions.terminal.launching import Plan
from autosteer.sessions.terminal.prompter import Prompter
from autosteer.sessions.terminal.terminal import Terminal
from autosteer.sessions.terminal.turns import TurnTracker
from autosteer.sessions.terminal.typist import Typist
from autosteer.sessions.terminal.view import AgentView

PAUSE_SECONDS = 1.0  # in a person's typing, after which they have seen a dialog
STILL_SECONDS = 10.0  # after which a screen with no input box is taken to wait for a person


class Sleep:
    """The part of a run that adds to the rule of `sessions/rest.py`."""

    def __init__(
        self,
        plan: Plan,
        state: SessionState,
        terminal: Terminal,
        view: AgentView,
        follower: Follower,
        turns: TurnTracker,
        typist: Typist,
        prompter: Prompter,
        clock: RunClock,
    ) -> None:
        self._plan = plan
        self._state = state
        self._held = terminal.held
        self._view = view
        self._follower = follower
        self._turns = turns
        self._typist = typist
        self._prompter = prompter
        self._clock = clock
        self.by_hand = ByHand(typist.box_text)

    def objection(self) -> str:
        plan, agent = self._plan, self._plan.agent
        if not (agent.id in RESUMABLE and plan.local and plan.known):
            return "it cannot be resumed as it is"
        if self._state.sandbox:  # It has no hooks there, and so does not tell its mode.
            return "it is sandboxed"
        if plan.fallback or take_flag(plan.preset.args, agent.model_flag)[0]:
            return "its preset has arguments of its own"
        info = self._state.info
        if info.state == "error" and info.error and info.error.code == "rate_limit":
            return "it may go on by itself when its limit resets"  # Claude's exit cancels that.
        if self.by_hand.may_have_changed:
            return "it may have been changed by hand"
        if self._turns.had_turn and hooks_of(agent.id) and not self._view.hooked:
            return "it does not tell its mode"
        now = self._view.read()
        if self._held.way or now.menu or self._typist.pending or self._typist.box_text() != "":
            return "its input box is not empty"
        if self.by_hand.may_have_a_draft:
            return "what was typed has not been sent"
        if not self._follower.is_sure_of_its_conversation(self._turns.had_turn):
            return "its conversation is not known"
        return ""

    def objection_in_files(self) -> str:
        """This is for an errand."""
        file, tools = Path(self._state.record.journal or ""), self._plan.agent.binding_tools
        try:
            file.stat()
            tool = tools and first_call(file, tools)
        except OSError:
            return "its conversation is not on disk"
        return f"it has used {tool}" if tool else ""

    def waiting(self, now: Reading) -> None:
        self.by_hand.dialog_opened()
        if now.dialog and now.dialog.kind == "trust" and self._plan.agent.forgets_trust:
            self._state.keeps_awake = "it would lose a grant"

    def look(self, now: Reading) -> None:
        """Decide where the keys go that are typed while it wakes."""
        held, state, view, passed = self._held, self._state, self._view, self._clock.passed
        if not held.way:
            return
        has_box = now.phase != "waiting" and not now.menu and self._typist.box_text() is not None
        if state.requests or not has_box:
            is_seen = state.requests or (
                view.screen.strip() and passed(view.screen_since, STILL_SECONDS)
            )
            held.direct("bypass" if is_seen and passed(held.held_at, PAUSE_SECONDS) else "hold")
        else:
            is_up = held.way == "replay" or self._turns.had_turn or self._prompter.is_ready(now)
            # A prompt goes first, since it would wait behind a draft.
            held.direct("replay" if is_up and not state.record.unsent else "hold")
        if state.record.asleep and (held.way != "hold" or self._turns.had_turn):
            state.update(asleep=False)
