"""Tells from a person's keys whether they may have changed an agent in a way that ends with it.

A mode, a model, an "always allow" or a stashed draft is set by keys that no agent reports. So only
the keys that write a prompt, or answer a request once, are known to leave nothing behind.
"""

import re
from collections.abc import Callable

from autosteer.agents.dialogs import ENTER, ESCAPE
from autosteer.agents.tracker import Reading

_KEY = re.compile(
    r"(?P<paste>\x1b\[200~.*?(?:\x1b\[201~|\Z))"
    r"|(?P<click>\x1b\[<[\d;]+[Mm])"
    r"|(?P<text>(?:[^\x00-\x1f\x7f]|\n)+)"
    # Arrows, Home, End and Delete; Ctrl with A, E, K, U or W; Alt with B, F or Backspace.
    r"|(?P<edit>\x1b[\[O](?:1;[35])?[A-DHF]|\x1b\[3~|[\x01\x05\x0b\x15\x17]|\x1b[bf\x7f])"
    r"|\x1b.|.",
    re.DOTALL,
)
_MOVED = "\0"  # stands in a line where its cursor may have gone anywhere
_COMMAND = re.compile(rf"(?:\A|{_MOVED})\s*[/!]")
_LINE_KEPT = 4096


class ByHand:
    """One thread at a time may call it."""

    def __init__(self, box_text: Callable[[], str | None]) -> None:
        self._box_text = box_text
        self._line = ""  # as typed since the last Enter
        self._last = b""
        self.may_have_changed = False

    def note(self, keys: bytes, shown: Reading, is_asked: bool) -> None:
        """Called before the agent gets them. `is_asked` means that it has put a question."""
        if self.may_have_changed:
            return
        if shown.phase == "waiting":
            is_plain = is_asked or _answers_once(keys, shown)
        elif shown.menu or keys == self._last == ESCAPE:  # Twice, it goes back in the conversation.
            is_plain = False
        else:
            is_plain = all(map(self._composes, _KEY.finditer(keys.decode(errors="replace"))))
        self._last = keys
        if not is_plain:
            self.may_have_changed = True

    @property
    def may_have_a_draft(self) -> bool:
        """A box with no frame reads as empty if its text begins with blank rows."""
        return bool(self._line.replace(_MOVED, "").strip())

    def dialog_opened(self) -> None:
        """The last keys may have gone to it before it was seen."""
        if self._line:
            self.may_have_changed = True

    def _composes(self, key: re.Match[str]) -> bool:
        line = self._line
        if key["text"] or key["paste"]:
            line += key[0].removeprefix("\x1b[200~")
            self._line = line[:_LINE_KEPT] + line[_LINE_KEPT:][-1:]
            return not _COMMAND.search(line)
        if key["edit"]:  # In an empty box it may open a list, or bring an earlier command back.
            self._line += _MOVED
            return bool(line)
        if key[0] == "\x7f":
            self._line = line if line.endswith(_MOVED) else line[:-1]
        elif key[0] == "\x03":
            self._line = ""
        elif key[0] == "\r":
            self._line, shown = "", self._box_text()
            return bool(line) and shown is not None and not _COMMAND.match(shown)
        return bool(key["click"]) or key[0] in ("\x7f", "\x03", "\x1b")


def _answers_once(keys: bytes, shown: Reading) -> bool:
    if not (dialog := shown.dialog):
        return False
    if dialog.kind == "trust":  # The table of agents says who forgets the answer.
        return True
    allow = dialog.keys.get("allow")
    # Any key that moves the cursor counts as a change, so it is still where it began.
    same = (b"1", b"y") if allow in (ENTER, b"1") else ()
    return dialog.kind == "permission" and keys in (allow, ESCAPE, *same)
