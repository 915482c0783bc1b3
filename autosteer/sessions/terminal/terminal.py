"""Joins a PTY, the screen model and any number of viewers. It outlives each program it runs."""

import logging
import re
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from autosteer.events.scheduler import Scheduler
from autosteer.sessions.runs import Launch
from autosteer.sessions.terminal.held_keys import HeldKeys
from autosteer.sessions.terminal.key_gate import KeyGate
from autosteer.sessions.terminal.pty import (
    CTRL_C,
    PASTE_END,
    PASTE_START,
    UNREAD_INPUT_LIMIT,
    Pty,
    not_reading,
)
from autosteer.sessions.terminal.queries import honest_reply
from autosteer.sessions.terminal.viewer import Snapshot, Viewer
from autosteer.system.errors import Problem

if TYPE_CHECKING:
    from autosteer.sessions.terminal.screen import Screen

log = logging.getLogger(__name__)

QUIET_SECONDS = 2.0
PROMPT_SECONDS = 2.0  # for a shell to reach its prompt; one with no line editor never shows it
SAVE_AT_LEAST_EVERY_SECONDS = 30.0

_BRACKETED_PASTE = 2004
_FOCUS_LOST = b"\x1b[O"
# Focus changes, and a mouse that only moves or scrolls.
_NOT_TYPED = re.compile(rb"(?:\x1b\[(?:[IO]|<(?:35|6[4-7]);\d+;\d+M))+")
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")


class Watcher(Protocol):
    """Follows a program's output on the PTY's thread, so it must be quick."""

    def arriving(self, output: bytes) -> bytes:
        """Returns what to answer the program."""

    def shown(self) -> None: ...


class Terminal:
    def __init__(self, history_file: Path, scheduler: Scheduler) -> None:
        self._history_file = history_file
        self._now = scheduler.now
        self._lock = threading.Lock()
        self._saving = threading.Lock()  # Taken before `_lock`.
        self._loaded: Screen | None = None
        self._pty: Pty | None = None
        self._frozen: Pty | None = None
        self._early_keys: bytearray | None = None  # kept for a program that is starting
        self._viewers: list[Viewer] = []  # The last one with a size sets the terminal's.
        self._size = (120, 32)
        self._colors = (b"\xe6\xe7\xea", b"\x12\x13\x16")
        self._quiet = scheduler.timer(self._save_when_quiet)
        self._prompt_due = scheduler.timer(self._pass_early_keys)
        self._used_at = 0.0
        self._unsaved_since: float | None = None
        self._closed = False
        self.on_keys: Callable[[bytes], None] = lambda _: None  # what a person has typed
        self.before_enter: Callable[[], None] = lambda: None  # holds a person's Enter back
        self.keys = KeyGate(self._type, scheduler.now)
        self.held = HeldKeys(scheduler, self._press)

    def spawn(self, launch: Launch) -> Pty:
        with self._lock:
            size = self._screen.cols, self._screen.rows
        return Pty(launch, *size)

    def relay(
        self, pty: Pty, on_exit: Callable[[int], None], watcher: Watcher | None = None
    ) -> None:
        with self._lock:
            self._pty = pty
            pty.resize(*self._size)
            if self._early_keys:  # Written before the prompt, they would be echoed twice.
                self._prompt_due.start(PROMPT_SECONDS)
            else:
                self._early_keys = None
            self._screen.on_reply(lambda reply: _answer(pty, reply))
            self._redraw()

        def exited(code: int) -> None:
            self._end_run(pty)
            on_exit(code)

        def printed(output: bytes) -> None:
            if self._frozen is pty:
                return
            # First, since a program takes the model's next reply to mean that no other follows.
            if watcher and (reply := watcher.arriving(output)):
                _answer(pty, reply)
            self._print(output)
            if self._early_keys is not None and pty.edits_lines():
                self._pass_early_keys()
            if watcher:
                watcher.shown()

        pty.relay(printed, exited)

    def keep_early_keys(self) -> None:
        """What is typed from now on goes to the next program, once it has started."""
        with self._lock:
            self._early_keys = bytearray()

    def freeze(self) -> None:
        """Keep the screen as it is: a full-screen program that is told to end would wipe it."""
        with self._lock:
            self._frozen, self._early_keys = self._pty, None

    def write(self, keys: bytes, viewer: Viewer | None = None) -> None:
        if viewer and viewer is not self._viewers[-1] and keys != _FOCUS_LOST:
            self.fit(viewer, viewer.size, claim=True)
        if not viewer or _NOT_TYPED.fullmatch(keys):
            self._send(keys)
        elif not self.held.take(keys):
            self._press(keys)

    def stop_holding(self) -> str:
        """No program is going to wake. Return the text that was typed for it."""
        if not self.held.way:
            return ""
        typed = self.held.end()
        with self._lock:
            self._redraw()
        return typed

    def _press(self, keys: bytes) -> None:
        if keys.endswith(b"\r"):
            self.before_enter()
        self.keys.type(keys)

    def _type(self, keys: bytes) -> None:
        self.on_keys(keys)
        self._send(keys)

    def _send(self, keys: bytes) -> None:
        if self._early_keys is not None and self._keep(keys):
            return
        if pty := self._pty:
            pty.write(keys)

    @property
    def takes_pastes(self) -> bool:
        """The program tells pasted text from typed keys."""
        with self._lock:
            return self._screen.mode(_BRACKETED_PASTE)

    def paste(self, text: str, then: bytes = b"", line_end: str = "\r") -> None:
        text = _CONTROL_CHARACTERS.sub("", re.sub(r"\r?\n", line_end, text))
        keys = text.encode(errors="replace")
        if self.takes_pastes:
            keys = PASTE_START + keys + PASTE_END
        self.write(keys + then)

    def show(self, text: str) -> None:
        """Put words of our own on the screen, between two programs."""
        self._print(re.sub(r"\r?\n", "\r\n", text).encode(errors="replace"))

    def scroll_away(self) -> None:
        """Move what is on the screen into the history."""
        if scrolling := _scrolling_away(self.visible_text()):
            self._print(scrolling)

    @property
    def size(self) -> tuple[int, int]:
        return self._size

    def visible_text(self) -> str:
        with self._lock:
            return self._screen.visible_text()

    def cursor_line(self) -> str:
        with self._lock:
            return self._screen.cursor_line()

    def faint_text(self, row: int) -> str:
        with self._lock:
            return self._screen.faint_text(row)

    def reader(self) -> int | None:
        return pty.reader() if (pty := self._pty) else None

    def text(self) -> str:
        with self._lock:
            screen = self._screen.copy()
        return screen.text()

    def attach(self, size: tuple[int, int] | None, keeps_history: bool = False) -> Viewer:
        """A viewer that `keeps_history` in its own scrollback gets it only once."""
        viewer = Viewer(self._lock, keeps_history)
        with self._lock:
            self._viewers.insert(0, viewer)
            viewer.detached = self._closed
        self.fit(viewer, size, claim=False)
        return viewer

    def detach(self, viewer: Viewer) -> None:
        with self._lock:
            self._viewers.remove(viewer)
            viewer.detach()
            self._apply_size()

    def fit(self, viewer: Viewer, size: tuple[int, int] | None, claim: bool) -> None:
        """Note a viewer's size. It takes effect once that viewer has typed or had the focus."""
        with self._lock:
            viewer.size = size
            if claim:
                self._viewers.sort(key=lambda other: other is viewer)
            self._apply_size()

    def set_colors(self, foreground: bytes, background: bytes) -> None:
        with self._lock:
            self._colors = (foreground, background)
            self._screen.set_colors(*self._colors)

    def acknowledge(self, viewer: Viewer, count: int) -> None:
        with self._lock:
            viewer.acknowledge(count)

    def resend(self, viewer: Viewer, history_rows: int) -> None:
        with self._lock:
            viewer.skip_to_snapshot(history_rows)

    def next_for(self, viewer: Viewer) -> bytes | Snapshot | None:
        """Wait for what to send a viewer next. None means that it has been detached."""
        with self._lock:
            viewer.wait_until_ready()
            if viewer.detached:
                return None
            if viewer.snapshot_rows is None:
                return viewer.take_output()
            screen = self._screen
            drawing, more_history = screen.snapshot(viewer.snapshot_rows)
            self._mark_used()
            drawing = viewer.resume_after(drawing, screen.unfinished_sequence())
            running = self._pty is not None or self.held.way is not None
            return Snapshot(screen.cols, screen.rows, more_history, running, drawing)

    def save(self) -> None:
        """Write the history to disk, if it has changed."""
        with self._saving:
            with self._lock:
                if self._unsaved_since is None:
                    return
                screen, self._unsaved_since = self._screen.copy(), None
            partial = self._history_file.with_suffix(".partial")
            try:
                partial.parent.mkdir(mode=0o700, exist_ok=True)
                partial.write_bytes(screen.transcript())
                partial.replace(self._history_file)
            except OSError as error:
                log.warning("Could not save a terminal's history: %s", error)
                self._unsaved_since = self._now()
                with suppress(OSError):
                    partial.unlink()

    def close(self) -> None:
        """Send every viewer away. The saved history stays, for a session that is reopened."""
        self.save()
        with self._lock:
            self._closed = True
            for viewer in self._viewers:
                viewer.detach()

    @property
    def _screen(self) -> "Screen":
        if self._loaded is None:
            saved = b""
            with suppress(FileNotFoundError):
                saved = self._history_file.read_bytes()
            self._loaded = self._new_screen(saved)
        return self._loaded

    def _new_screen(self, transcript: bytes) -> "Screen":
        from autosteer.sessions.terminal.screen import Screen  # 0.2 s that chats need not pay

        screen = Screen(*self._size)
        screen.set_colors(*self._colors)
        screen.feed(transcript)
        self._mark_used()
        return screen

    def _keep(self, keys: bytes) -> bool:
        """Keep early keys, or return False if those have been passed on meanwhile."""
        with self._lock:
            if self._early_keys is None:
                return False
            if keys == CTRL_C:  # It would kill a shell that is still loading.
                self._early_keys.clear()
            elif len(self._early_keys) + len(keys) > UNREAD_INPUT_LIMIT:
                raise not_reading()
            else:
                self._early_keys += keys
            return True

    def _pass_early_keys(self) -> None:
        with self._lock:
            if self._early_keys is not None and self._pty and self._pty is not self._frozen:
                self._prompt_due.cancel()
                self._pty.write(bytes(self._early_keys))
                self._early_keys = None

    def _print(self, output: bytes) -> None:
        with self._lock:
            for viewer in self._viewers:
                viewer.offer(output)
            self._screen.feed(output)
            self._mark_used()
            self._unsaved_since = self._unsaved_since or self._used_at

    def _end_run(self, pty: Pty) -> None:
        """Keep the text, and drop the modes that a killed program could not turn off."""
        with self._lock:
            if self._pty is pty:
                self._pty = None
                self._loaded = self._new_screen(self._screen.transcript())
                self._redraw()
        self.save()

    def _apply_size(self) -> None:
        size = next((viewer.size for viewer in reversed(self._viewers) if viewer.size), self._size)
        if size == self._size:
            return
        self._size = size
        screen = self._screen
        was_cleared = screen.cursor == (0, 0) and not screen.visible_text().strip()
        screen.resize(*size)
        if was_cleared:  # Reflowing brings history back, which would be read as the new program's.
            screen.feed(_scrolling_away(screen.visible_text()))
        if self._pty:
            self._pty.resize(*size)
        self._mark_used()
        self._redraw()  # Terminals differ in how they reflow, so the model's result is sent.

    def _redraw(self) -> None:
        for viewer in self._viewers:
            viewer.skip_to_snapshot()

    def _mark_used(self) -> None:
        self._used_at = self._now()
        if not self._quiet.running:
            self._quiet.start(QUIET_SECONDS)

    def _save_when_quiet(self) -> None:
        with self._lock:
            now = self._now()
            busy_for = self._used_at + QUIET_SECONDS - now
            overdue = now - (self._unsaved_since or now) > SAVE_AT_LEAST_EVERY_SECONDS
            if busy_for > 0:
                self._quiet.start(busy_for)
            elif self._loaded:
                self._loaded.compress()
        if busy_for <= 0 or overdue:
            self.save()
            self._unload()

    def _unload(self) -> None:
        """The screen of a hibernating agent is read from its file again when it is needed."""
        with self._saving, self._lock:
            if self.held.way and not (self._pty or self._unsaved_since or self._quiet.running):
                self._loaded = None


def _scrolling_away(shown: str) -> bytes:
    used = len(shown.rstrip().splitlines())
    return b"\x1b[999H" + b"\n" * used + b"\x1b[H" if used else b""


def _answer(pty: Pty, reply: bytes) -> None:
    with suppress(Problem):  # A program that asks without ever reading gets no more answers.
        pty.write(honest_reply(reply))
