"""Loading the system's web view, and what pywebview leaves to each toolkit."""

import os
from collections.abc import Callable
from importlib import import_module
from typing import Any

from autosteer.system import desktop
from autosteer.system.environment import set_privately
from autosteer.system.errors import Problem

_INSTALL_GTK = (
    "Install WebKitGTK 4.1 (Debian and Ubuntu: `apt install gir1.2-webkit2-4.1 "
    "libgirepository1.0-dev libcairo2-dev gcc pkg-config`), then install AutoSteer again with its "
    "`gtk` extra."
)


def require_display() -> None:
    if not desktop.has_display():
        raise Problem(
            "There is no display to open a window on.",
            "Run it from a desktop, or use AutoSteer in a browser.",
            "no_window",
        )


def load_toolkit() -> str:
    """Returns pywebview's name for it."""
    if desktop.IS_MAC:
        _load("cocoa", "Install AutoSteer again, so that pip adds PyObjC.")
        return "cocoa"
    if not desktop.has_gpu():
        set_privately("WEBKIT_DISABLE_DMABUF_RENDERER", "1")  # Saves about 70 MB.
    set_privately("EGL_LOG_LEVEL", "fatal")  # pywebview would set it for our children too.
    gtk = _load("gtk", _INSTALL_GTK)
    if gtk.Gdk.Display.get_default() is None:
        display = os.environ.get("WAYLAND_DISPLAY") or os.environ.get("DISPLAY")
        hint = "Check DISPLAY, or use AutoSteer in a browser."
        raise Problem(f"The display {display} cannot be opened.", hint, "no_window")
    gtk.glib.set_prgname("autosteer")
    return "gtk"


def confine(window: Any, is_ours: Callable[[str], bool]) -> None:
    """Refuse every navigation to another origin. Call it before the window shows."""
    if desktop.IS_MAC:  # pywebview owns the delegate that decides, so the window turns back.
        window.events.loaded += lambda: (
            is_ours(window.get_current_url() or "") or window.load_url(window.original_url)
        )
        return
    gtk = import_module("webview.platforms.gtk")

    def decide(_view: Any, decision: Any, kind: Any) -> bool:
        if kind == gtk.webkit.PolicyDecisionType.RESPONSE:
            return False
        refused = not is_ours(decision.get_navigation_action().get_request().get_uri())
        if refused:
            decision.ignore()
        return refused

    view = gtk.BrowserView.instances[window.uid].webview
    view.connect("decide-policy", decide)
    view.connect("web-process-terminated", lambda *_: view.reload())
    view.get_settings().set_javascript_can_access_clipboard(False)


def measure(window: Any) -> tuple[int, int, bool]:
    """Width, height and whether it is maximized. Call it on the toolkit's own thread."""
    native = window.native
    if desktop.IS_MAC:
        size = native.frame().size
        return int(size.width), int(size.height), False  # Zooming is only a change of size.
    width, height = native.get_size()
    return width, height, native.is_maximized()


def _load(name: str, hint: str) -> Any:
    try:
        return import_module(f"webview.platforms.{name}")
    except (ImportError, ValueError) as error:
        raise Problem(
            f"The system's web view cannot be loaded: {error}.", hint, "no_window"
        ) from None
