"""The requests of an agent terminal: held hooks, and dialogs read from the screen."""

import math
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from autosteer.agents.dialogs import Dialog
from autosteer.agents.requests import Answer, Grant, Request
from autosteer.agents.tracker import Reading
from autosteer.sessions.callbacks import Json
from autosteer.sessions.state import SessionState
from autosteer.sessions.terminal.clock import RunClock
from autosteer.sessions.terminal.terminal import Terminal
from autosteer.sessions.terminal.typist import Typist
from autosteer.sessions.terminal.view import AgentView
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


@dataclass(frozen=True)
class _Held:
    """A hook call that waits for its answer."""

    request: Request
    word: Callable[[Answer], Json]  # puts an answer in the agent's terms
    reply: Future[Json]
    since: float


class Dialogs:
    def __init__(
        self,
        state: SessionState,
        terminal: Terminal,
        view: AgentView,
        typist: Typist,
        clock: RunClock,
        on_denied: Callable[[str], None],
    ) -> None:
        self._state = state
        self._terminal = terminal
        self._view = view
        self._typist = typist
        self._clock = clock
        self._on_denied = on_denied  # by key; it gets what the agent should do instead
        self._held: dict[str, _Held] = {}
        self._on_screen: tuple[str, Dialog] | None = None  # with its request's id
        self._drawn_at_size = view.size
        self._answered: tuple[Dialog | None, float] | None = None
        self._trusted: Dialog | None = None
        self._trusted_since = -math.inf
        self._trusted_at = 0.0  # when a key was last pressed to accept its trust dialog

    @property
    def holds_a_hook(self) -> bool:
        return bool(self._held)

    def hold(self, request: Request, word: Callable[[Answer], Json]) -> Future[Json]:
        self._held[request.id] = held = _Held(request, word, Future(), self._clock.now())
        return held.reply

    def ask(self, now: Reading, before: Reading) -> None:
        """Bring the open requests in line with an agent that waits."""
        if before.phase == "waiting" and before.message != now.message:
            # One of several was answered by key, which does not end its hook.
            gone = (key for key, held in self._held.items() if _announces(before.message, held))
            if key := next(gone, None):
                self._withdraw_hook(key)
        if self._held:
            self._withdraw_dialog()
            for held in self._held.values():
                if held.request.id not in self._state.requests:
                    self._open(held.request, partial(self._reply, held))
            return
        dialog = now.dialog
        assert dialog
        if self._on_screen and self._still_shown(self._on_screen, dialog):
            return
        if dialog == self._trusted and not self._clock.passed(self._trusted_since, TRUST_SECONDS):
            self._go_on_trusting(dialog)
        elif self._can_be_asked(now, dialog):
            self._withdraw_dialog()
            request = _request_for(dialog, self._state.record.cwd)
            self._on_screen, self._answered = (request.id, dialog), None
            self._drawn_at_size = self._view.size
            self._open(request, self._press)

    def stop_asking(self) -> None:
        """The agent does not wait. The caller publishes the change."""
        self._withdraw_dialog()
        self._answered = None
        for key, held in list(self._held.items()):
            if key in self._state.requests or self._clock.passed(held.since, UNSHOWN_HOOK_SECONDS):
                self._withdraw_hook(key)

    def close(self) -> None:
        for request_id in list(self._held):
            self._withdraw_hook(request_id)

    def _can_be_asked(self, now: Reading, dialog: Dialog) -> bool:
        """It is not the remains of one that was answered, and has had time to be drawn whole."""
        view, passed = self._view, self._clock.passed
        if self._answered:
            lingers = self._answered[0] in (None, dialog) or not now.recognised
            if lingers and not passed(self._answered[1], ANSWER_SECONDS):
                return False
        if not self._on_screen and now.reported:
            awaits_details = view.hooked or not now.recognised
            if awaits_details and not passed(view.phase_since, DETAILS_SECONDS):
                return False
            typed_at = max(view.typed_at, self._typist.pasted_at)
            if not now.recognised and not passed(typed_at, AFTER_TYPING_SECONDS):
                return False
        return passed(view.dialog_since, DRAWN_SECONDS)

    def _open(self, request: Request, deliver: Callable[[Answer], None]) -> None:
        attended = self._view.typed_at > self._view.phase_since
        self._state.open_request(request, deliver, attended=attended)

    def _still_shown(self, asked: tuple[str, Dialog], dialog: Dialog) -> bool:
        """A resize redraws a dialog with other line breaks, and it is still the same request."""
        request_id, before = asked
        if before == dialog or self._view.size == self._drawn_at_size:
            return before == dialog
        if not self._clock.passed(self._view.resized_at, DETAILS_SECONDS):
            return True
        words = ["".join(each.text.split() + each.always.split()) for each in (before, dialog)]
        if (before.kind, before.partial, words[0]) != (dialog.kind, dialog.partial, words[1]):
            return False
        self._on_screen, self._drawn_at_size = (request_id, dialog), self._view.size
        return True

    def _go_on_trusting(self, dialog: Dialog) -> None:
        """Claude's cursor starts on "No", and it takes one key at a time."""
        if self._clock.passed(max(self._trusted_at, self._view.screen_since), DETAILS_SECONDS):
            self._terminal.write(dialog.keys["allow"])
            self._trusted_at = self._clock.now()
            self._clock.look_in(DETAILS_SECONDS)

    def _withdraw_hook(self, request_id: str) -> None:
        """With no decision, Claude goes on with its own dialog."""
        self._state.requests.discard(request_id)
        self._held.pop(request_id).reply.set_result({})

    def _withdraw_dialog(self) -> None:
        if self._on_screen:
            self._state.requests.discard(self._on_screen[0])
            self._on_screen = None

    def _reply(self, held: _Held, answer: Answer) -> None:
        reply = held.word(answer)
        self._held.pop(held.request.id).reply.set_result(reply)
        self._await_effect(None)

    def _press(self, answer: Answer) -> None:
        assert self._on_screen
        session_id, dialog = self._state.id, self._on_screen[1]
        if not dialog.keys:
            raise needs_terminal(session_id, "This can only be answered in its terminal.")
        if answer.decision not in dialog.keys:
            raise needs_terminal(session_id, "Only a part of this request is on the screen.")
        shown = self._view.read().dialog
        if shown is None or shown != dialog:
            hint = f"`autosteer session show {session_id}` shows what it needs now."
            raise Problem("The question on the screen has changed.", hint, "stale_request")
        always = answer.decision == "allow" and answer.grant is not None
        self._terminal.write(shown.keys["always" if always else answer.decision])
        self._on_screen = None
        self._await_effect(dialog)
        if dialog.kind == "trust" and answer.decision == "allow":
            self._trusted = dialog
            self._trusted_since = self._trusted_at = self._clock.now()
            self._clock.look_in(DETAILS_SECONDS)
        if answer.decision == "deny":
            self._on_denied(answer.text if dialog.kind == "permission" else "")

    def _await_effect(self, dialog: Dialog | None) -> None:
        self._answered = (dialog, self._clock.now())
        self._clock.look_in(ANSWER_SECONDS)
        self._state.stage("busy")


def needs_terminal(session_id: str, cause: str) -> Problem:
    hint = f"Open it in the window, or run `autosteer session attach {session_id}`."
    return Problem(cause, hint, "needs_terminal")


def _announces(message: str, held: _Held) -> bool:
    """A message reads like `approve Bash: touch a`, and may be cut short."""
    subject = "".join(message.partition(": ")[2].split()).rstrip("…")
    return bool(subject) and "".join(held.request.text.split()).startswith(subject)


def _request_for(dialog: Dialog, own_folder: Path) -> Request:
    # A path that is wrapped at a space is read without it.
    is_elsewhere = dialog.folder.replace(" ", "") not in ("", str(own_folder).replace(" ", ""))
    return Request(
        id=new_id(),
        kind=dialog.kind,
        text=f"{dialog.text}\n[in {dialog.folder}]" if is_elsewhere else dialog.text,
        detail="" if dialog.detail == dialog.text else dialog.detail,
        grants=[Grant(label=dialog.always)] if dialog.always else [],
        partial=dialog.partial,
    )
