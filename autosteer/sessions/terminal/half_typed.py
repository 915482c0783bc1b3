"""Tells from a person's keys whether they have left a line half typed."""

import re
from collections.abc import Callable

from autosteer.agents.dialogs import ESCAPE
from autosteer.system.errors import Problem

_PASTE = re.compile(rb"\x1b\[200~.*?(?:\x1b\[201~|\Z)", re.DOTALL)
_LINE_END = re.compile(rb"(?<!\x1b)\r|\x03")
_MOUSE = re.compile(rb"\x1b\[<[\d;]+[Mm]")
# As sh and bash show it, and zsh, which names what is open.
_CONTINUATION = re.compile(
    r"(?:(?:[bd]?quote|cmd(?:and|or|subst)|heredocd?|(?:err)?pipe|for(?:each)?|while|until|repeat"
    r"|select|if|then|elif(?:-then)?|else|case|function|subsh|cursh|array|cond|math(?:subst)?"
    r"|braceparam) ?)*>"
)

Reader = int | None
"""The process group that takes keys as they come, or None while the terminal holds them."""


class HalfTyped:
    """Keys that `less` took went with it, but those typed ahead of a prompt reach the shell."""

    def __init__(self, cursor_line: Callable[[], str]) -> None:
        self._cursor_line = cursor_line
        self._empty_lines: dict[Reader, str] = {}  # how each looked before its first key
        self._characters = 0  # that are surely there

    def note(self, keys: bytes, reader: Reader) -> None:
        """Called before the program gets the keys."""
        *ended, rest = _LINE_END.split(_MOUSE.sub(b"", _PASTE.sub(b"text", keys)))
        if ended:
            self._empty_lines.pop(reader, None)
            self._empty_lines.pop(None, None)
            self._characters = 0
        if rest and rest != ESCAPE:
            text = rest.decode(errors="replace")
            plain = text.replace("\x7f", "").isprintable()
            self._characters = self._characters + len(text) - 2 * text.count("\x7f") if plain else 0
            self._characters = max(0, self._characters)
            if reader not in self._empty_lines:
                self._empty_lines[reader] = self._cursor_line()

    def remains(self, reader: Reader) -> bool:
        """Text counts before it is echoed. After a key that edits, the line tells what is left."""
        lines = [line for key, line in self._empty_lines.copy().items() if key in (reader, None)]
        return any(self._characters or line != self._cursor_line() for line in lines)

    def forget(self) -> None:
        self._empty_lines.clear()
        self._characters = 0


class ContinuedCommand:
    """A person has pressed Enter in a shell, which waits for the rest of their command."""

    def __init__(self, cursor_line: Callable[[], str]) -> None:
        self._cursor_line = cursor_line
        self._first_prompt: str | None = None  # at which they began to type

    def note_keys(self) -> None:
        if self._first_prompt is None:
            self._first_prompt = self._cursor_line()

    def awaits_more(self) -> bool:
        line = self._cursor_line()
        return self._first_prompt not in (None, line) and bool(_CONTINUATION.fullmatch(line))

    def forget(self) -> None:
        self._first_prompt = None


def would_join() -> Problem:
    return Problem(
        "Something is half typed in this terminal, and your text would be joined to it.",
        "Finish it or clear it there, then send yours again.",
        "half_typed",
    )
