"""What pywebview leaves to each system's toolkit."""

from collections.abc import Callable
from typing import Any, Protocol

from autosteer.system import desktop
from autosteer.system.errors import Problem


class Toolkit(Protocol):
    name: str  # as pywebview knows it

    def menus(self, window: Any) -> list[Any]: ...

    def prepare(self, window: Any, is_ours: Callable[[str], bool]) -> None:
        """Refuse every navigation to another origin. It is called before the window shows."""

    def measure(self, window: Any) -> tuple[int, int, bool]:
        """Width, height and whether it is maximized. It is called on the toolkit's own thread."""

    def user_is_logging_out(self) -> bool: ...

    def read_clipboard(self) -> str: ...

    def read_clipboard_image(self) -> bytes:
        """Returns the image as PNG, or nothing if the clipboard holds none."""

    def write_clipboard(self, text: str) -> None: ...

    def set_badge(self, window: Any, count: int) -> None: ...


def load_toolkit() -> Toolkit:
    """Raises the problem `no_window` if there can be none."""
    if not desktop.has_display():
        raise Problem(
            "There is no display to open a window on.",
            "Use the link below, or run `autosteer --host NAME` on your desktop machine.",
            "no_window",
        )
    if desktop.IS_MAC:
        from autosteer.window.cocoa import Cocoa

        return Cocoa()
    from autosteer.window.gtk import Gtk

    return Gtk()
