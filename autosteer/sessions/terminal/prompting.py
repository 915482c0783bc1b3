"""Types prompts into an agent terminal, and notes what a person types there."""

import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from autosteer.agents.dialogs import ENTER, ESCAPE
from autosteer.agents.tracker import Reading
from autosteer.sessions.prompt_text import is_command, name_for
from autosteer.sessions.session import Env
from autosteer.sessions.terminal.asking import AskingSession
from autosteer.sessions.terminal.pty import CTRL_C
from autosteer.sessions.terminal.run import (
    JOURNAL_SECONDS,
    LOOK_EVERY_SECONDS,
    SETTLE_SECONDS,
    AgentRun,
)
from autosteer.sessions.workplace import require_folder
from autosteer.system.errors import Problem

PASTE_SECONDS = 0.15  # between a paste and its Enter
ECHO_SECONDS = 8.0
LOADING_SECONDS = 20.0


class PromptingSession(AskingSession):
    def _send(self, text: str, env: Env) -> None:
        require_folder(Path(self._record.path))
        run = self._live
        if run and self._read(run).menu and not self._requests and self._state != "busy":
            hint = "Close it there, then send the prompt again."
            raise Problem("A menu is open in this terminal, and Enter would choose from it.", hint)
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
        """Paste the next prompt, and press Enter; never into a dialog, where Enter would allow."""
        unsent = self._record.unsent
        if not unsent or not run.ready or run.first_prompt or now.menu or run.held:
            return
        if run.pasted_at is None:
            if self._context.workplace.is_saving(self.id) or self._still_loading(run):
                run.passed(time.monotonic(), LOOK_EVERY_SECONDS)
                return
            # It may say that it is ready while it still loads, or winds down.
            ready_at = max(run.phase_since, run.loaded_at)
            drawn_at = min(max(run.screen_since, ready_at), ready_at + 2)
            calm_since = run.interrupted_at if run.had_turn else drawn_at
            if not run.passed(calm_since, SETTLE_SECONDS):
                return
            if now.draft and run.interrupted_at > run.typed_at and now.phase != "busy":
                self.terminal.write(CTRL_C)  # Claude puts an interrupted prompt back in its box.
            self.terminal.paste(unsent[0])
            run.echoes = _echoes(run.screen, unsent[0])
            run.pasted_at = run.typed_at = time.monotonic()
        if self._took_paste(run, run.pasted_at, unsent[0]):
            self.terminal.write(ENTER)
            run.pasted_at, run.prompted_at = None, time.monotonic()
            run.counts_as_turn = not (is_command(unsent[0]) or unsent[0].startswith("!"))
            self._entered(run)
            self._took_prompt()
            self._type(run, now)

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

    def _took_paste(self, run: AgentRun, pasted_at: float, prompt: str) -> bool:
        """Gemini takes an Enter that comes right after it has read a paste for a part of it."""
        if run.plan.native and run.plan.agent.id == "gemini":
            if _echoes(run.screen, prompt) <= run.echoes:
                return run.passed(pasted_at, ECHO_SECONDS)
            if run.echoed_at < pasted_at:
                run.echoed_at = time.monotonic()
        return run.passed(max(pasted_at, run.echoed_at), PASTE_SECONDS)

    def _on_keys(self, keys: bytes) -> None:
        """On the socket's thread. Waking another for mere text would delay its echo."""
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
            run.pasted_at = run.prompted_at = None
            run.first_prompt = False
            self._update(unsent=[])
            self._look(None)


def _echoes(screen: str, prompt: str) -> int:
    """How often the screen shows the end of a prompt, or the mark of a long paste."""
    shown, end = "".join(screen.split()), "".join(prompt[-200:].split())[-12:]
    return shown.count(end) + shown.count("[Pasted")
