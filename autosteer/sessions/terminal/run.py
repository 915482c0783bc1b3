"""One process of an agent terminal, and the parts that end with it.

Output leads to a look, and a look sets the state. Whatever must wait for time to pass asks
`RunClock.passed`, which arranges one more look; so no timer runs for long after the last output.
"""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from autosteer.agents.adapter import HookCall, Hooks
from autosteer.agents.dialogs import ENTER, ESCAPE
from autosteer.agents.reports import Report
from autosteer.events.scheduler import Scheduler, Work
from autosteer.sessions.callbacks import Json
from autosteer.sessions.state import SessionState
from autosteer.sessions.terminal.clock import RunClock
from autosteer.sessions.terminal.dialogs import Dialogs
from autosteer.sessions.terminal.follower import Follower
from autosteer.sessions.terminal.launching import Plan
from autosteer.sessions.terminal.prompter import Prompter, queue_prompt
from autosteer.sessions.terminal.pty import CTRL_C
from autosteer.sessions.terminal.sleep import Sleep
from autosteer.sessions.terminal.terminal import Terminal
from autosteer.sessions.terminal.turns import TurnTracker
from autosteer.sessions.terminal.typist import Typist
from autosteer.sessions.terminal.view import AgentView, OutputWatcher


class AgentRun:
    """For the session's messages, unless a method says otherwise."""

    def __init__(
        self,
        plan: Plan,
        state: SessionState,
        terminal: Terminal,
        scheduler: Scheduler,
        post: Callable[[Work], None],
        *,
        is_saving: Callable[[], bool],
        taken: Callable[[], frozenset[str]],
    ) -> None:
        self.plan = plan
        self._state = state
        self._terminal = terminal
        self._clock = clock = RunClock(scheduler, post, self.look)
        self.view = view = AgentView(plan, state, terminal, clock)
        self.watcher = OutputWatcher(view, clock, self.look)
        self._typist = typist = Typist(terminal, plan, clock)
        self._follower = Follower(plan, state, view, taken)
        self.turns = TurnTracker(plan, state, view, self._follower, clock)
        self._dialogs = Dialogs(state, terminal, view, typist, clock, self._denied)
        self.prompter = Prompter(plan, state, view, self.turns, typist, clock, is_saving)
        self.sleep = Sleep(
            plan, state, terminal, view, self._follower, self.turns, typist, self.prompter, clock
        )

    def look(self, report: Report | None = None) -> None:
        """Bring the state up to date."""
        state, turns, dialogs = self._state, self.turns, self._dialogs
        if (report and not self.view.note(report)) or state.paused:
            return
        before, now = self.view.reading, self.view.look()
        if now.phase == "waiting":
            self.sleep.waiting(now)
            dialogs.ask(now, before)
            turns.waiting(now)
        elif now.phase == "restarting":
            dialogs.stop_asking()
            turns.restarting()
        elif turns.is_about_to_report(now):
            pass
        elif now.phase == "busy":
            dialogs.stop_asking()
            turns.working(now)
        elif turns.is_at_rest(now):
            dialogs.stop_asking()
            turns.resting(now)
        self.prompter.step(now, dialogs.holds_a_hook)
        self.sleep.look(now)
        if (now.background, now.team) != (state.record.background, state.record.team):
            state.update(background=now.background, team=now.team)

    def typing(self, keys: bytes) -> None:
        """A person's keys, on any thread, before the agent gets them."""
        request = self._state.info.request
        self.sleep.by_hand.note(keys, self.view.reading, bool(request and request.questions))
        if self.view.reading.phase != "waiting":
            self._typist.note_keys(keys)

    def typed(self, keys: bytes, at: float) -> None:
        self.view.typed_at = at
        if keys in (ESCAPE, CTRL_C):
            self.turns.stop_key_pressed(at)
        if keys.endswith(ENTER):
            self.turns.entered()

    def interrupt(self) -> None:
        self._terminal.write(self.plan.agent.interrupt)
        self.turns.interrupted()
        self.turns.drop_prompt()
        self._typist.interrupted()
        self._state.update(unsent=[])
        self.look()

    def hooked(self, call: HookCall, hooks: Hooks) -> Future[Json] | None:
        """The reply, if the agent has to wait for it."""
        self.view.hooked = True
        if call.prompt is not None:
            self.turns.prompt_released()
        if not call.from_subagent:
            self._follower.hooked(call)
        if not call.request:
            return None
        self._clock.post(self.look)
        return self._dialogs.hold(call.request, partial(hooks.reply, call.request))

    def look_for_the_last_time(self) -> str:
        """Note which conversation it has now, and return what is in its input box."""
        self._follower.read(in_turn=self._state.info.working)
        now = self.view.read()
        return "" if now.phase == "waiting" or now.menu else self._typist.draft()

    def hides_draft(self) -> bool:
        return self._typist.hides_draft()

    def close(self) -> None:
        self._typist.interrupted()
        self._clock.close()
        self._dialogs.close()

    def _denied(self, instead: str) -> None:
        self.turns.interrupted()
        if instead.strip():
            queue_prompt(self._state, instead)
