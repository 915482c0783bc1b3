"""The requests of an agent terminal: Claude's held hooks, and dialogs read from the screen."""

import time
from abc import abstractmethod
from concurrent.futures import Future
from functools import partial

from autosteer.agents.claude.hooks import permission_reply
from autosteer.agents.claude.permissions import decision_for, request_for
from autosteer.agents.dialogs import Dialog
from autosteer.agents.reports import Report
from autosteer.agents.requests import Answer, Grant, Request
from autosteer.agents.tracker import Reading
from autosteer.sessions.callbacks import Json
from autosteer.sessions.terminal.run import AgentRun, Held
from autosteer.sessions.terminal.session import TerminalSession
from autosteer.system.errors import Problem
from autosteer.system.model import new_id

# An agent says that it is blocked a moment before its hook calls or its dialog is drawn.
DETAILS_SECONDS = 0.3
# A dialog is drawn in pieces, and Gemini draws a long one again once it has measured it.
DRAWN_SECONDS = 0.25
# Codex keeps a dialog back for a second after the last key, and a paste's Enter comes late.
AFTER_TYPING_SECONDS = 4.0
# A background subagent shows no dialog until the hook lets go, so it is not held for long.
UNSHOWN_HOOK_SECONDS = 0.7
# A dialog that is still there this long after its answer is asked again.
ANSWER_SECONDS = 2.0
# An agent may take this long to clear its trust dialog away, and may show it again meanwhile.
TRUST_SECONDS = 10.0


class AskingSession(TerminalSession):
    _live: AgentRun | None = None

    @abstractmethod
    def _look(self, report: Report | None) -> None:
        """Bring the state up to date."""

    @abstractmethod
    def _read(self, run: AgentRun) -> Reading:
        """The state as of now."""

    @abstractmethod
    def _queue(self, text: str) -> None:
        """Submit a prompt when the agent can take one."""

    def _hold(self, run: AgentRun, call: Json, reply: Future[Json]) -> None:
        tool, suggestions = call["tool_name"], call.get("permission_suggestions") or []
        request = request_for(new_id(), tool, call.get("tool_input") or {}, suggestions)
        run.held[request.id] = Held(request, reply, time.monotonic())

    def _ask(self, run: AgentRun, now: Reading, before: Reading) -> None:
        """Bring the open requests in line with an agent that waits."""
        if before.phase == "waiting" and before.message != now.message:
            run.phase_since = time.monotonic()
            # One of several was answered by key, which does not end its hook.
            gone = (key for key, held in run.held.items() if _announces(before.message, held))
            if key := next(gone, None):
                self._withdraw_hook(run, key)
        if run.held:
            self._withdraw_dialog(run)
            for held in run.held.values():
                if held.request.id not in self._requests:
                    self._open_request(held.request, partial(self._reply, run, held))
            return
        dialog = now.dialog
        assert dialog
        if run.on_screen and self._still_shown(run, run.on_screen, dialog):
            return
        if dialog == run.trusted and not run.passed(run.trusted_since, TRUST_SECONDS):
            self._go_on_trusting(run, dialog)
            return
        if run.answered:
            lingers = run.answered[0] in (None, dialog) or not now.recognised
            if lingers and not run.passed(run.answered[1], ANSWER_SECONDS):
                return
        if not run.on_screen and now.reported:
            if (run.hooked or not now.recognised) and not run.passed(
                run.phase_since, DETAILS_SECONDS
            ):
                return
            typed_at = max(run.typed_at, run.typist.pasted_at)
            if not now.recognised and not run.passed(typed_at, AFTER_TYPING_SECONDS):
                return
        if not run.passed(run.dialog_since, DRAWN_SECONDS):
            return
        self._withdraw_dialog(run)
        request = _request_for(dialog)
        run.on_screen, run.answered, run.drawn_at_size = (request.id, dialog), None, run.size
        self._open_request(request, partial(self._press, run))

    def _still_shown(self, run: AgentRun, asked: tuple[str, Dialog], dialog: Dialog) -> bool:
        """A resize redraws a dialog with other line breaks, and it is still the same request."""
        request_id, before = asked
        if before == dialog or run.size == run.drawn_at_size:
            return before == dialog
        if not run.passed(run.resized_at, DETAILS_SECONDS):
            return True
        words = ["".join(each.text.split() + each.always.split()) for each in (before, dialog)]
        if (before.kind, before.partial, words[0]) != (dialog.kind, dialog.partial, words[1]):
            return False
        run.on_screen, run.drawn_at_size = (request_id, dialog), run.size
        return True

    def _go_on_trusting(self, run: AgentRun, dialog: Dialog) -> None:
        """Claude's cursor starts on "No", and it takes one key at a time."""
        if run.passed(max(run.trusted_at, run.screen_since), DETAILS_SECONDS):
            self.terminal.write(dialog.keys["allow"])
            run.trusted_at = time.monotonic()
            run.passed(run.trusted_at, DETAILS_SECONDS)

    def _stop_asking(self, run: AgentRun) -> None:
        """The agent does not wait. The caller publishes the change."""
        self._withdraw_dialog(run)
        run.answered = None
        for key, held in list(run.held.items()):
            if key in self._requests or run.passed(held.since, UNSHOWN_HOOK_SECONDS):
                self._withdraw_hook(run, key)

    def _withdraw_hook(self, run: AgentRun, request_id: str) -> None:
        self._requests.discard(request_id)
        run.release(request_id)

    def _withdraw_dialog(self, run: AgentRun) -> None:
        if run.on_screen:
            self._requests.discard(run.on_screen[0])
            run.on_screen = None

    def _reply(self, run: AgentRun, held: Held, answer: Answer) -> None:
        decision = decision_for(held.request, answer)
        run.held.pop(held.request.id).reply.set_result(permission_reply(decision))
        self._await_effect(run, None)

    def _press(self, run: AgentRun, answer: Answer) -> None:
        assert run.on_screen
        dialog = run.on_screen[1]
        if not dialog.keys:
            raise self._needs_terminal("This can only be answered in its terminal.")
        if answer.decision not in dialog.keys:
            raise self._needs_terminal("Only a part of this request is on the screen.")
        shown = self._read(run).dialog
        if shown is None or shown != dialog:
            hint = f"`autosteer session show {self.id}` shows what it needs now."
            raise Problem("The question on the screen has changed.", hint, "stale_request")
        always = answer.decision == "allow" and answer.grant is not None
        self.terminal.write(shown.keys["always" if always else answer.decision])
        run.on_screen = None
        self._await_effect(run, dialog)
        if dialog.kind == "trust" and answer.decision == "allow":
            run.trusted = dialog
            run.trusted_since = run.trusted_at = time.monotonic()
            run.passed(run.trusted_at, DETAILS_SECONDS)
        if answer.decision == "deny":
            run.interrupted_at = run.stopped_at = time.monotonic()
            if answer.text.strip() and dialog.kind == "permission":
                self._queue(answer.text)

    def _needs_terminal(self, cause: str) -> Problem:
        hint = f"Open it in the window, or run `autosteer session attach {self.id}`."
        return Problem(cause, hint, "needs_terminal")

    def _await_effect(self, run: AgentRun, dialog: Dialog | None) -> None:
        run.answered = (dialog, time.monotonic())
        run.passed(run.answered[1], ANSWER_SECONDS)
        self._state = "busy"


def _announces(message: str, held: Held) -> bool:
    """A message reads like `approve Bash: touch a`, and may be cut short."""
    subject = "".join(message.partition(": ")[2].split()).rstrip("…")
    return bool(subject) and "".join(held.request.text.split()).startswith(subject)


def _request_for(dialog: Dialog) -> Request:
    return Request(
        id=new_id(),
        kind=dialog.kind,
        text=dialog.text,
        detail="" if dialog.detail == dialog.text else dialog.detail,
        grants=[Grant(label=dialog.always)] if dialog.always else [],
        partial=dialog.partial,
    )
