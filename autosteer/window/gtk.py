"""The window on Linux and WSLg: what pywebview leaves to GTK."""

import os
from collections.abc import Callable
from concurrent.futures import Future
from importlib import import_module
from typing import Any

from autosteer.system import desktop
from autosteer.system.environment import set_privately
from autosteer.system.errors import Problem
from autosteer.system.page import UI_FOLDER

_NEVER_MS = 1 << 30


class Gtk:
    name = "gtk"

    def __init__(self) -> None:
        if not desktop.has_gpu():
            set_privately("WEBKIT_DISABLE_DMABUF_RENDERER", "1")  # Saves about 70 MB.
        # Else views that were closed wait for a full collection, until they hold hundreds of MB.
        set_privately("JSC_useGenerationalGC", "0")
        # Optimising only the code that is really hot saves about 12 MB.
        set_privately("JSC_thresholdForOptimizeAfterWarmUp", "20000")
        set_privately("JSC_useFTLJIT", "0")
        set_privately("EGL_LOG_LEVEL", "fatal")  # pywebview would set it for our children too.
        try:
            self._gtk = gtk = import_module("webview.platforms.gtk")
        except (ImportError, ValueError, AssertionError) as error:
            message = f"The system's web view cannot be loaded: {error}."
            raise Problem(message, desktop.WEB_VIEW_HINT, "no_window") from None
        if gtk.Gdk.Display.get_default() is None:
            display = os.environ.get("WAYLAND_DISPLAY") or os.environ.get("DISPLAY")
            hint = "Check DISPLAY, or use AutoSteer in a browser."
            raise Problem(f"The display {display} cannot be opened.", hint, "no_window")
        if not desktop.has_gpu():
            # Each blink paints a frame, even for a terminal's hidden caret, and it never stops.
            # With blinking switched off instead, WebKit is busier still.
            gtk.gtk.Settings.get_default().set_property("gtk-cursor-blink-time", _NEVER_MS)
        gtk.glib.set_prgname("autosteer")  # Ties the window to its desktop entry.
        if (icon := UI_FOLDER / "icon.png").exists():
            gtk.gtk.Window.set_default_icon_from_file(str(icon))

    def menus(self, window: Any) -> list[Any]:
        return []

    def prepare(self, window: Any, is_ours: Callable[[str], bool]) -> None:
        def decide(_view: Any, decision: Any, kind: Any) -> bool:
            if kind == self._gtk.webkit.PolicyDecisionType.RESPONSE:
                return False
            refused = not is_ours(decision.get_navigation_action().get_request().get_uri())
            if refused:
                decision.ignore()
            return refused

        view = self._gtk.BrowserView.instances[window.uid].webview
        view.connect("decide-policy", decide)
        view.connect("web-process-terminated", lambda *_: view.reload())
        view.get_settings().set_javascript_can_access_clipboard(False)

    def measure(self, window: Any) -> tuple[int, int, bool]:
        width, height = window.native.get_size()
        return width, height, window.native.is_maximized()

    def user_is_logging_out(self) -> bool:
        return False  # The desktop ends the process without asking.

    def read_clipboard(self) -> str:
        return str(self._with_clipboard(lambda clipboard: clipboard.wait_for_text()) or "")

    def read_clipboard_image(self) -> bytes:
        image = self._with_clipboard(lambda clipboard: clipboard.wait_for_image())
        return bytes(image.save_to_bufferv("png", [], [])[1]) if image else b""

    def write_clipboard(self, text: str) -> None:
        self._with_clipboard(lambda clipboard: clipboard.set_text(text, -1))

    def set_badge(self, window: Any, count: int) -> None:
        """Linux has no common badge, so the window asks for attention."""
        native = window.native
        self._gtk.glib.idle_add(
            lambda: native.set_urgency_hint(count > 0 and not native.is_active())
        )

    def _with_clipboard(self, use: Callable[[Any], Any]) -> Any:
        """GTK may be called only on its own thread."""
        gtk = self._gtk
        result: Future[Any] = Future()
        gtk.glib.idle_add(
            lambda: result.set_result(use(gtk.gtk.Clipboard.get(gtk.Gdk.SELECTION_CLIPBOARD)))
        )
        return result.result(timeout=10)
