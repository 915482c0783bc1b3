"""The window's size, kept in a file because it is needed before the server is up."""

import json
from contextlib import suppress
from pathlib import Path

MIN_SIZE = (900, 600)


class Geometry:
    def __init__(self, file: Path) -> None:
        self._file = file
        self.width, self.height, self.maximized = 1440, 900, False
        with suppress(OSError, ValueError, KeyError, TypeError):
            saved = json.loads(file.read_bytes())
            self.width, self.height = int(saved["width"]), int(saved["height"])
            self.maximized = saved["maximized"] is True

    def within(self, width: int, height: int) -> tuple[int, int]:
        """The size to open with on a screen, which may be smaller than last time."""
        return max(MIN_SIZE[0], min(self.width, width)), max(MIN_SIZE[1], min(self.height, height))

    def note(self, width: int, height: int, maximized: bool) -> None:
        self.maximized = maximized
        if not maximized:
            self.width, self.height = width, height

    def save(self) -> None:
        saved = {"width": self.width, "height": self.height, "maximized": self.maximized}
        with suppress(OSError):  # A full disk must not keep the window from closing.
            self._file.write_text(json.dumps(saved))
