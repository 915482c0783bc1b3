"""Types one prompt at a time into an agent: once, into an empty input box, and alone.

Enter follows only when the paste shows in the box. In a dialog it would allow something.
"""

import math
import re
from enum import Enum, auto
from itertools import takewhile

from autosteer.agents.dialogs import ENTER
from autosteer.agents.input_box import InputBox, find_input_box, pastes_for
from autosteer.sessions.terminal.clock import RunClock
from autosteer.sessions.terminal.half_typed import HalfTyped
from autosteer.sessions.terminal.launching import Plan
from autosteer.sessions.terminal.pty import CTRL_C
from autosteer.sessions.terminal.terminal import Terminal

PASTE_SECONDS = 0.15  # between a paste and its Enter, and from there to a person's next key
QUIET_SECONDS = 0.5  # after a person's last key, which the screen may not show yet
ECHO_SECONDS = 8.0

# Enter would complete the name of a file or skill, or make a backslash a new line.
_OPEN_END = re.compile(r"(?:\s[@$]\S*|\\)\Z")
_LONG_PASTE = re.compile(r"\[(?:paste|image)[^\]]*\]", re.IGNORECASE)


class Progress(Enum):
    UNDER_WAY = auto()
    TAKEN = auto()  # by the agent, or by a person who has typed on after it
    BEHIND_DRAFT = auto()
    NO_BOX = auto()


class Typist:
    def __init__(self, terminal: Terminal, plan: Plan, clock: RunClock) -> None:
        self._terminal = terminal
        self._plan = plan
        self._clock = clock
        self._half_typed = HalfTyped(terminal.cursor_line)  # for a box that we cannot read
        self._first = plan.types_prompt
        self._text = ""  # the last that was pasted
        self.pending = False  # its Enter is still to come
        self._covered = False  # by a dialog or a restart, which may have swallowed it
        self._arrived = False  # it has been seen in the box
        self._echoed_at: float | None = None
        self._entered_at = -math.inf
        self._composed_at = -math.inf  # a person's last key outside a dialog
        self._submitted = False  # that key was Enter, so the box may be about to empty
        self._put_back = False
        self._height_at_enter: int | None = None  # of the box, while that Enter may be misread
        self._misread_at: float | None = None
        self.pasted_at = -math.inf
        self.disarmed = False  # its leading `!` runs nothing

    def note_keys(self, keys: bytes) -> None:
        """A person's, outside a dialog. Runs on any thread."""
        self._composed_at, self._submitted = self._clock.now(), keys.endswith(ENTER)
        self._half_typed.note(keys, None)

    def has_draft(self) -> bool:
        """A person has left something in the box."""
        return self._composed_at > self.pasted_at and not self._submitted and bool(self.box_text())

    def draft(self) -> str:
        """What is in the box, as the screen shows it, unless that is a prompt being typed."""
        return "" if self.pending or not self._box() else self.box_text() or ""

    def hides_draft(self) -> bool:
        """The screen shows a mark in place of a paste, or only a part of a long text."""
        box = self._box()
        return bool(box and self.draft() and (box.scrolled or _LONG_PASTE.search(box.text)))

    def step(self, prompt: str) -> Progress:
        """Called at each look at an agent that is ready, with the oldest prompt."""
        if self.pending:
            return self._enter(prompt)
        if not self._clock.passed(self._entered_at, PASTE_SECONDS):
            return Progress.UNDER_WAY
        if not self._clock.passed(self._terminal.keys.passed_at, QUIET_SECONDS):
            return Progress.UNDER_WAY
        looked_at, text = self._clock.now(), self.box_text()
        if text is None:
            return Progress.NO_BOX
        if text and self._put_back and self._composed_at < self.pasted_at and self._is_ours(text):
            self._put_back = False
            self._terminal.write(CTRL_C)  # It stays in the agent's history.
            return Progress.UNDER_WAY
        if text:
            return Progress.BEHIND_DRAFT
        if self._terminal.keys.close(unless_typed_since=looked_at - QUIET_SECONDS):
            self._paste(prompt)
        self._clock.look_in(PASTE_SECONDS)
        return Progress.UNDER_WAY

    def look(self, covered: bool) -> None:
        """Called at every look. `covered`: the agent shows a dialog, or is starting over."""
        if covered:
            self._covered, self._echoed_at, self._height_at_enter = True, None, None
            self._terminal.keys.open(discard=True)  # They were not meant as its answer.
        elif not self.pending and self._clock.passed(self._entered_at, PASTE_SECONDS):
            self._terminal.keys.open()
            self._repeat_misread_enter()

    def _repeat_misread_enter(self) -> None:
        """On a busy machine Gemini makes a new line of an Enter that comes soon after a paste.

        The taller box proves that it has read the key, so a second cannot land in a dialog.
        """
        if (before := self._height_at_enter) is None:
            return
        box, text = self._box(), self.box_text()
        if self._composed_at > self.pasted_at or text == "" or (text and not self._is_ours(text)):
            self._height_at_enter = None
        elif box and (height := self._height_of(box)) > before:
            self._misread_at = self._misread_at or self._clock.now()
            if self._clock.passed(self._misread_at, PASTE_SECONDS):
                self._height_at_enter, self._misread_at = height, None
                self._terminal.write(ENTER)

    def _height_of(self, box: InputBox) -> int:
        """Count its rows of text, and the empty ones up to its edge or whatever is below it."""
        typed = box.text.count("\n") + 1
        below = self._terminal.visible_text().splitlines()[box.row + typed :]
        return typed + sum(1 for _ in takewhile(lambda row: not _squashed(row), below))

    def interrupted(self) -> None:
        """The prompt is dropped. Claude and Codex may put the last one back in their box."""
        self.pending, self._first, self._put_back = False, False, True
        self._height_at_enter = None
        self._terminal.keys.open()

    def _paste(self, prompt: str) -> None:
        # A launch's first prompt is for the model, as an argument would be. A space disarms a `!`.
        self.disarmed = self._first and prompt.lstrip().startswith("!")
        lead = " " if self.disarmed else ""
        tail = " " if self._plan.known and _OPEN_END.search(f" {prompt[-500:]}") else ""
        self._text = lead + prompt + tail
        if self._plan.known and (rules := self._plan.agent.box):
            for piece in pastes_for(rules, self._text):
                self._terminal.paste(piece, line_end=rules.line_end)
        else:
            self._terminal.paste(self._text)
        self.pasted_at, self._echoed_at = self._clock.now(), None
        self.pending, self._height_at_enter = True, None
        self._covered = self._arrived = self._put_back = False

    def _enter(self, prompt: str) -> Progress:
        box = self._box()
        echoed = not self._plan.known or self._shows_paste(box)
        self._arrived = self._arrived or echoed
        if self._composed_at > self.pasted_at:  # Only a dialog or a delay lets keys through.
            if not self._clock.passed(self._composed_at, QUIET_SECONDS):
                return Progress.UNDER_WAY
            if self._arrived and not (box and echoed and self._is_ours(box.text)):
                return self._taken()
        if not echoed:
            if not self._clock.passed(self.pasted_at, ECHO_SECONDS):
                return Progress.UNDER_WAY
            if self._covered and not self._arrived and self.box_text() == "":  # It is lost.
                self.pending = False
                return self.step(prompt)
            if not box or box.scrolled or not self.box_text():
                return self._blocked(Progress.NO_BOX)
        if box and box.runs_it and not self._text.startswith("!"):
            return self._blocked(Progress.BEHIND_DRAFT)
        # Gemini takes an Enter that comes right after it has read a paste for a part of it.
        self._echoed_at = self._echoed_at or self._clock.now()
        if not self._clock.passed(self._echoed_at, PASTE_SECONDS):
            return Progress.UNDER_WAY
        if self._terminal.keys.close(unless_typed_since=self._clock.now() - PASTE_SECONDS):
            self._terminal.write(ENTER)
            if box and self._plan.agent.misreads_enter:
                self._height_at_enter, self._misread_at = self._height_of(box), None
            return self._taken()
        self._clock.look_in(PASTE_SECONDS)
        return Progress.UNDER_WAY

    def _taken(self) -> Progress:
        self.pending, self._first, self._entered_at = False, False, self._clock.now()
        self._clock.passed(self._entered_at, PASTE_SECONDS)
        return Progress.TAKEN

    def _blocked(self, why: Progress) -> Progress:
        self._terminal.keys.open()
        return why

    def _shows_paste(self, box: InputBox | None) -> bool:
        """The agent has read it to its end, or shows a mark in place of it."""
        if not (box and self.box_text()):
            return False
        from_box_on = "".join(self._terminal.visible_text().splitlines()[box.row :])
        end = _squashed(self._text[-200:])[-12:]
        return any(end in _squashed(shown) for shown in (from_box_on, box.text)) or bool(
            _LONG_PASTE.search(box.text)
        )

    def _box(self) -> InputBox | None:
        rules = self._plan.agent.box
        return find_input_box(rules, self._terminal.visible_text()) if rules else None

    def box_text(self) -> str | None:
        """None if it should show a box and does not. Without one, the keys typed must tell."""
        box, terminal = self._box(), self._terminal
        # Gemini draws its box before it reads its input, or knows whether it must ask for trust.
        if self._plan.known and not (box and terminal.takes_pastes):
            return None
        if box is None:
            return "…" if self._half_typed.remains(None) else ""
        line = box.text.partition("\n")[0]
        is_suggestion = terminal.faint_text(box.row).endswith(line)
        return "" if is_suggestion else box.text

    def _is_ours(self, text: str) -> bool:
        return _squashed(_LONG_PASTE.sub("", text)) in _squashed(self._text)


def _squashed(text: str) -> str:
    """Without whatever wrapping and a frame would change."""
    return re.sub(r"[\s│]", "", text)
