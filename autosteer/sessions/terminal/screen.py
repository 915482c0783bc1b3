"""The server's model of a terminal, and the only module that knows pyghostty.

The formatter, binary snapshots and compression exist only in pyghostty's private ffi layer, which
is why its version is pinned. The library releases the GIL, so callers hold one lock per screen.
"""

import re
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pyghostty import GhosttyError, Terminal
from pyghostty._ffi import check, ffi, lib
from pyghostty.core import init_sized

HISTORY_ROWS = 10_000
_MOST_ROWS = HISTORY_ROWS * 3 // 2

_UNFINISHED_SEQUENCE_BYTES = 1 << 20
_PAGE_CELLS = 50_000  # History is dropped a page at a time, and one has fewer cells than this.
_NO_LIMIT = 1 << 32
_PLAIN = b"\x1b[0m"
_ENTER_ALTERNATE, _LEAVE_ALTERNATE = b"\x1b[?1049h", b"\x1b[?1049l"
_ORIGIN_MODE = 6
_FAINT, _INVERSE = b"2", b"7"
# Switching screens is replayed in its place; a held frame and in-band reports are not replayed.
_UNREPLAYED_MODES = re.compile(rb"\x1b\[\?(?:47|104[789]|2026|2031|2048)h")
_SCROLL_REGION = re.compile(rb"\x1b\[(\d+);\d+r")
_STYLE = re.compile(rb"\x1b\[([\d;:]*)m")
_CURSOR_ROW = re.compile(rb"(?<=\x1b\[)\d+(?=;\d+H)")


class Screen:
    def __init__(self, cols: int, rows: int, terminal: Any = None) -> None:
        self._terminal = terminal or Terminal(cols, rows, _MOST_ROWS)
        self._handle = self._terminal._t[0]
        self.cols, self.rows = cols, rows
        self._limit_history(_NO_LIMIT)  # The default keeps under 700 rows.
        self._set("CONTINUATION_MAX_BYTES", ffi.new("size_t*", _UNFINISHED_SEQUENCE_BYTES))
        self._set("KITTY_IMAGE_STORAGE_LIMIT", ffi.new("uint64_t*", 0))

    def feed(self, data: bytes) -> None:
        self._terminal.feed(data)
        self._fit_history()

    def on_reply(self, reply: Callable[[bytes], None]) -> None:
        """`reply` gets the answers to a program's queries, from inside `feed`."""
        self._terminal.on_reply(reply)

    def resize(self, cols: int, rows: int) -> None:
        self._limit_history(_NO_LIMIT)
        self._terminal.resize(cols, rows)
        self.cols, self.rows = cols, rows

    def set_colors(self, foreground: bytes, background: bytes) -> None:
        """The RGB colours reported to programs that ask whether the theme is light or dark."""
        self._set("COLOR_FOREGROUND", ffi.new("GhosttyColorRgb*", tuple(foreground)))
        self._set("COLOR_BACKGROUND", ffi.new("GhosttyColorRgb*", tuple(background)))

    def mode(self, number: int) -> bool:
        return bool(self._terminal.mode(number))

    @property
    def cursor(self) -> tuple[int, int]:
        x, y = self._terminal.cursor
        return x, y

    @property
    def history_rows(self) -> int:
        return int(self._terminal.get("scrollback_rows", "size_t"))

    @property
    def alternate(self) -> bool:
        return bool(self._terminal.get("active_screen", "int"))

    def visible_text(self) -> str:
        return str(self._terminal.text())

    def cursor_line(self) -> str:
        y = self.history_rows + self.cursor[1]
        return _STYLE.sub(b"", self._format(y, y)).decode(errors="replace").rstrip()

    def faint_text(self, row: int) -> str:
        """The faint text that ends a visible row, with a cursor that is drawn on its start."""
        y = self.history_rows + min(row, self.rows - 1)
        runs = []
        for run in self._format(y, y).split(_PLAIN):
            if text := _STYLE.sub(b"", run).decode(errors="replace"):
                runs.append((text, _STYLE.findall(run)))
        faint = ""
        for text, styles in reversed(runs):
            if _FAINT not in styles and text.strip():
                return ((text if _INVERSE in styles and faint.strip() else "") + faint).strip()
            faint = text + faint
        return faint.strip()

    def text(self) -> str:
        """History and screen, with wrapped lines joined."""
        return "\n".join(filter(None, (s._terminal.contents() for s in self._layers())))

    def transcript(self) -> bytes:
        """History and screen as ANSI text that sets no mode and fits a terminal of any size."""
        texts = (s._format(0, s.history_rows + s.rows - 1) for s in self._layers())
        return b"".join(text + _PLAIN + b"\r\n" for text in texts if text)

    def snapshot(self, history: int = HISTORY_ROWS) -> tuple[bytes, bool]:
        """Bytes that rebuild this screen in a blank terminal of the same size.

        Also tells whether there is more history than the `history` rows that were included.
        """
        layers = self._layers()
        drawing = layers[0]._draw(history)
        if self.alternate:
            x, y = layers[0].cursor
            drawing += _move_to(x, y) + _ENTER_ALTERNATE + _move_to(0, 0) + self._draw(0)
        return drawing + self._state(), layers[0].history_rows > history

    def unfinished_sequence(self) -> bytes:
        """The start of an escape sequence or character that the next output will finish."""
        with suppress(GhosttyError):  # It outgrew what is kept.
            return _take(lib.ghostty_terminal_continuation_alloc, self._handle, ffi.NULL)
        return b""

    def copy(self) -> "Screen":
        """Quick, and leaves this screen compressed: slow reads can then run outside the lock."""
        if not self._terminal.get("vt_ground", "bool") and not self.unfinished_sequence():
            self.feed(b"\x18")  # Cancel a sequence that is too long to be encoded.
        blob = _take(lib.ghostty_snapshot_encode_alloc, self._handle, ffi.NULL)
        terminal, decoder = Terminal(), ffi.new("GhosttySnapshotDecoder*")
        terminal._free()
        check(lib.ghostty_snapshot_decoder_new_buf(ffi.NULL, decoder, blob, len(blob)), "decoder")
        try:
            check(lib.ghostty_snapshot_decoder_decode(decoder[0], terminal._t), "decode")
        finally:
            lib.ghostty_snapshot_decoder_free(decoder[0])
        terminal._free = weakref.finalize(terminal, lib.ghostty_terminal_free, terminal._t[0])
        return Screen(self.cols, self.rows, terminal)

    def compress(self) -> None:
        """Shrink the history in memory. Reading or resizing it undoes this."""
        result = ffi.new("GhosttyTerminalCompressionResult*")
        full = lib.GHOSTTY_TERMINAL_COMPRESSION_MODE_FULL
        check(lib.ghostty_terminal_compress(self._handle, full, result), "compress")

    def _fit_history(self) -> None:
        """Holds the history just over HISTORY_ROWS with a limit in bytes, however dear its rows.

        Under that limit the library reuses its oldest page. Under one in rows it gives the page
        back to the system and takes a new one, which makes a flood four times as slow.
        """
        if self.history_rows < HISTORY_ROWS and self._history_bytes < _NO_LIMIT:
            self._limit_history(_NO_LIMIT)
        most = HISTORY_ROWS + 3 * _PAGE_CELLS // self.cols
        while self.history_rows > most and self._history_bytes:
            self._limit_history(self._history_bytes * 49 // 50)

    def _limit_history(self, size: int) -> None:
        self._history_bytes = size
        self._set("SCROLLBACK_MAX_BYTES", ffi.new("size_t*", size))

    def _set(self, option: str, value: Any) -> None:
        key = getattr(lib, f"GHOSTTY_TERMINAL_OPT_{option}")
        check(lib.ghostty_terminal_set(self._handle, key, value), option)

    def _layers(self) -> list["Screen"]:
        """The main screen, then the full-screen program that covers it, if any."""
        if not self.alternate:
            return [self]
        main = self.copy()  # The library reads only the active screen.
        main.feed(b"\x18" + _LEAVE_ALTERNATE)
        return [main, self]

    def _draw(self, history: int) -> bytes:
        """Scroll the history off the top, then paint each visible row at its own position.

        The formatter drops blank rows at the end of what it is given, so it cannot place them.
        """
        top = self.history_rows
        first = max(0, top - history)
        last_text = next((y for y in range(top - 1, first, -1) if self._format(y, y)), first)
        parts = [self._format(first, last_text), _PLAIN] if first < top else []
        for y in range(last_text, top + self.rows - 1):
            if not self._wraps(y):
                parts.append(b"\r\n")
            elif y == last_text < top:
                parts.append(b" \r" if self._is_full(y) else b"\r\n")
            else:  # Overflow the row, so that it is still joined to the next when copied.
                parts.append(b"\x1b[%dG  \r" % self.cols)
        for y in range(self.rows):
            if row := self._format(top + y, top + y, unwrap=False) or self._fill(top + y):
                parts += [_move_to(0, y), row, _PLAIN]
        return b"".join(parts)

    def _wraps(self, y: int) -> bool:
        row = _out("GhosttyRow", lib.ghostty_grid_ref_row, self._terminal.ref(0, y, "screen"))
        return bool(_out("bool", lib.ghostty_row_get, row, lib.GHOSTTY_ROW_DATA_WRAP))

    def _is_full(self, y: int) -> bool:
        return bool(self._cell(self.cols - 1, y, "HAS_TEXT", "bool"))

    def _fill(self, y: int) -> bytes:
        """The background colour of an erased row, which the formatter leaves out."""
        content = self._cell(0, y, "CONTENT_TAG", "int")
        if content == lib.GHOSTTY_CELL_CONTENT_BG_COLOR_PALETTE:
            return b"\x1b[48;5;%dm\x1b[K" % self._cell(0, y, "COLOR_PALETTE", "uint8_t")
        if content == lib.GHOSTTY_CELL_CONTENT_BG_COLOR_RGB:
            rgb = self._cell(0, y, "COLOR_RGB", "GhosttyColorRgb")
            return b"\x1b[48;2;%d;%d;%dm\x1b[K" % (rgb.r, rgb.g, rgb.b)
        return b""

    def _cell(self, x: int, y: int, field: str, ctype: str) -> Any:
        cell = _out("GhosttyCell", lib.ghostty_grid_ref_cell, self._terminal.ref(x, y, "screen"))
        return _out(ctype, lib.ghostty_cell_get, cell, getattr(lib, f"GHOSTTY_CELL_DATA_{field}"))

    def _state(self) -> bytes:
        """Modes, scroll region, cursor and pen. The formatter wraps them around some text."""
        y = self.history_rows
        text = self._format(y, y)
        modes = self._format(y, y, extra={"modes": True}).removesuffix(text)
        pen = dict.fromkeys(("cursor", "style", "hyperlink", "charsets", "kitty_keyboard"), True)
        extra = {"scrolling_region": True, "keyboard": True}
        rest = self._format(y, y, extra=extra, pen=pen).removeprefix(text)
        if self.mode(_ORIGIN_MODE) and (region := _SCROLL_REGION.search(rest)):
            offset = int(region[1]) - 1
            rest = _CURSOR_ROW.sub(lambda row: b"%d" % max(1, int(row[0]) - offset), rest)
        return self._cursor_shape() + _UNREPLAYED_MODES.sub(b"", modes) + rest

    def _cursor_shape(self) -> bytes:
        state = _out("GhosttyRenderState", lib.ghostty_render_state_new, ffi.NULL)
        try:
            check(lib.ghostty_render_state_update(state, self._handle), "render state")
            key = lib.GHOSTTY_RENDER_STATE_DATA_CURSOR_VISUAL_STYLE
            shape = _out("int", lib.ghostty_render_state_get, state, key)
        finally:
            lib.ghostty_render_state_free(state)
        return {
            lib.GHOSTTY_RENDER_STATE_CURSOR_VISUAL_STYLE_UNDERLINE: b"\x1b[4 q",
            lib.GHOSTTY_RENDER_STATE_CURSOR_VISUAL_STYLE_BAR: b"\x1b[6 q",
        }.get(shape, b"")

    def _format(
        self,
        first: int,
        last: int,
        *,
        unwrap: bool = True,
        extra: dict[str, bool] | None = None,
        pen: dict[str, bool] | None = None,
    ) -> bytes:
        """Rows `first` to `last` as ANSI text, counting from the top of the history."""
        selection = ffi.new("GhosttySelection*", {"size": ffi.sizeof("GhosttySelection")})
        start = self._terminal.ref(0, first, "screen")
        end = self._terminal.ref(self.cols - 1, last, "screen")
        selection.start, selection.end = start[0], end[0]
        options = init_sized("GhosttyFormatterTerminalOptions")
        options.emit, options.unwrap = lib.GHOSTTY_FORMATTER_FORMAT_VT, unwrap
        options.selection = selection
        for target, flags in ((options.extra, extra), (options.extra.screen, pen)):
            for name, value in (flags or {}).items():
                setattr(target, name, value)
        formatter = ffi.new("GhosttyFormatter*")
        created = lib.ghostty_formatter_terminal_new(ffi.NULL, formatter, self._handle, options[0])
        check(created, "formatter")
        try:
            return _take(lib.ghostty_formatter_format_alloc, formatter[0], ffi.NULL)
        finally:
            lib.ghostty_formatter_free(formatter[0])


def _move_to(x: int, y: int) -> bytes:
    return b"\x1b[%d;%dH" % (y + 1, x + 1)


def _out(ctype: str, function: Any, *arguments: Any) -> Any:
    """Call a function that gives its result through its last argument."""
    result = ffi.new(f"{ctype}*")
    check(function(*arguments, result), ctype)
    return result[0]


def _take(function: Any, *arguments: Any) -> bytes:
    """Call a function that allocates a buffer, and free it."""
    pointer, size = ffi.new("uint8_t**"), ffi.new("size_t*")
    check(function(*arguments, pointer, size), "buffer")
    data = bytes(ffi.buffer(pointer[0], size[0])) if size[0] else b""
    lib.ghostty_free(ffi.NULL, pointer[0], size[0])
    return data
