"""Types prompts into an agent terminal, and notes what a person types there."""

import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from autosteer.agents.dialogs import ENTER, ESCAPE
from autosteer.agents.requests import Answer, Request
from autosteer.agents.tracker import Reading
from autosteer.sessions.prompt_text import is_command, name_for
from autosteer.sessions.session import Env
from autosteer.sessions.terminal.asking import AskingSession
from autosteer.sessions.terminal.half_typed import would_join
from autosteer.sessions.terminal.pty import CTRL_C
from autosteer.sessions.terminal.run import (
    JOURNAL_SECONDS,
    LOOK_EVERY_SECONDS,
    SETTLE_SECONDS,
    AgentRun,
)
from autosteer.sessions.terminal.typist import Progress
from autosteer.sessions.workplace import require_folder
from autosteer.system.errors import Problem
from autosteer.system.model import new_id

DRAWING_SECONDS = 1.0  # A screen that moves for longer than this is only an animation.
LOADING_SECONDS = 20.0
STUCK_SECONDS = 5.0

_STUCK = {
    Progress.BEHIND_DRAFT: "A prompt waits until you send or clear what is in the input box.",
    Progress.NO_BOX: "A prompt waits until the agent shows its input box.",
}


class PromptingSession(AskingSession):
    def _send(self, text: str, env: Env) -> None:
        require_folder(Path(self._record.path))
        run = self._live
        if run and self._read(run).menu and not self._requests and self._state != "busy":
            hint = "Close it there, then send the prompt again."
            raise Problem("A menu is open in this terminal, and Enter would choose from it.", hint)
        if run and not self._requests and run.typist.has_draft():
            raise would_join()
        if run or self._record.unsent != [text]:
            self._queue(text)
        self._name_after(text)
        self._stop_judging()
        self._wake(env)
        self._update(unseen=False, state="busy" if run else None)
        if run:
            self._look(None)

    def _queue(self, text: str) -> None:
        self._store(unsent=[*self._record.unsent, text])

    def _name_after(self, prompt: str) -> None:
        if not self._record.named and not is_command(prompt):
            self._update(name=name_for(prompt), named=True)

    def _type(self, run: AgentRun, now: Reading) -> None:
        """Take the next prompt one step further, and say so if only a person can clear its way."""
        asked = len(self._requests) > (run.stuck_request in self._requests)
        covered = now.phase in ("waiting", "restarting") or bool(asked or run.held)
        run.typist.look(covered or now.menu)
        progress = Progress.UNDER_WAY
        if self._record.unsent and not covered and self._is_ready(run, now):
            progress = Progress.NO_BOX if now.menu else run.typist.step(self._record.unsent[0])
        if progress in _STUCK and now.phase != "busy":
            return self._show_stuck(run, _STUCK[progress])
        run.stuck_since = None
        if run.stuck_request:
            self._requests.discard(run.stuck_request)
            run.stuck_request = ""
            self._update()
        if progress is Progress.TAKEN:
            prompt = self._record.unsent[0]
            run.prompted_at = run.typed_at = time.monotonic()
            runs_it = prompt.startswith("!") and not run.typist.disarmed
            run.counts_as_turn = not (is_command(prompt) or runs_it)
            self._entered(run)
            self._took_prompt()
        return None

    def _is_ready(self, run: AgentRun, now: Reading) -> bool:
        if not run.ready or run.first_prompt:
            return False
        if not run.plan.agent.steers and (now.phase == "busy" or run.prompted_at):
            return False  # A dialog could open just before the Enter.
        if run.typist.pending:
            return True
        if self._context.workplace.is_saving(self.id) or self._still_loading(run):
            return run.passed(time.monotonic(), LOOK_EVERY_SECONDS)
        # It may say that it is ready while it still loads, or winds down.
        ready_at = max(run.phase_since, run.loaded_at)
        drawn_at = min(max(run.screen_since, ready_at), ready_at + DRAWING_SECONDS)
        return run.passed(run.interrupted_at if run.had_turn else drawn_at, SETTLE_SECONDS)

    def _show_stuck(self, run: AgentRun, why: str) -> None:
        def drop(answer: Answer) -> None:
            if answer.decision != "deny":
                raise self._needs_terminal(why)
            run.typist.interrupted()
            self._update(unsent=self._record.unsent[1:])
            run.passed(time.monotonic(), LOOK_EVERY_SECONDS)

        run.stuck_since = run.stuck_since or time.monotonic()
        if run.stuck_request not in self._requests and run.passed(run.stuck_since, STUCK_SECONDS):
            request = Request(id=new_id(), kind="dialog", text=why, detail=self._record.unsent[0])
            run.stuck_request = request.id
            self._open_request(request, drop)

    def _took_prompt(self) -> None:
        taken, unsent = self._record.unsent[:1], self._record.unsent[1:]
        self._update(unsent=unsent, unanswered=[*self._record.unanswered, *taken])

    def _still_loading(self, run: AgentRun) -> bool:
        """Gemini is "ready" before it has resumed, and would answer without the conversation.
        It writes to its file once it has."""
        file = self._record.journal
        if run.loaded_at or not (file and run.plan.resumes and run.plan.agent.id == "gemini"):
            return False
        with suppress(OSError):
            untouched = Path(file).stat().st_mtime < run.launched_at
            if untouched and time.monotonic() < run.phase_since + LOADING_SECONDS:
                return True
        run.loaded_at = time.monotonic()
        return False

    def _before_enter(self) -> None:
        """On the socket's thread. Only an agent with our hooks waits for its checkpoint itself."""
        if (run := self._live) and not run.hooked and run.reading.phase != "waiting":
            self._context.workplace.before_enter(self._record)

    def _on_keys(self, keys: bytes) -> None:
        """On the socket's thread. Waking another for mere text would delay its echo."""
        if (run := self._live) and run.reading.phase != "waiting":
            run.typist.note_keys(keys)
        is_text = keys.decode(errors="replace").isprintable() and not self.info.requests
        self._post(partial(self._typed, keys, time.monotonic()), hurry=not is_text)

    def _typed(self, keys: bytes, at: float) -> None:
        self._stop_judging()
        if run := self._live:
            run.typed_at = at
            if keys in (ESCAPE, CTRL_C):
                run.stopped_at = run.typed_at
            if keys.endswith(ENTER):
                self._entered(run)

    def _entered(self, run: AgentRun) -> None:
        run.entered_at, run.stopped_at = time.time(), 0
        run.journal_timer.start(JOURNAL_SECONDS)  # It may have been `/clear`.

    def _interrupt(self) -> None:
        run = self._live
        if run and self.info.working:
            self.terminal.write(run.plan.agent.interrupt)
            run.interrupted_at = run.stopped_at = time.monotonic()
            run.typist.interrupted()
            run.prompted_at = None
            run.first_prompt = False
            self._update(unsent=[])
            self._look(None)
