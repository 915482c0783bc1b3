"""What the user's desktop does for us. The clipboard and the badge need an open window."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from autosteer.system.environment import for_user_program
from autosteer.system.errors import Problem

IS_MAC = sys.platform == "darwin"

_LINK_SCHEMES = ("http", "https", "mailto")


def has_display() -> bool:
    if IS_MAC:
        return "SSH_CONNECTION" not in os.environ
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def has_gpu() -> bool:
    return IS_MAC or any(Path("/dev/dri").glob("renderD*"))


def open_link(url: str) -> None:
    """Other schemes could open a local file or start a program, and links come from agents."""
    if urlsplit(url).scheme not in _LINK_SCHEMES:
        raise Problem("Only http, https and mailto links are opened.", code="bad_input")
    opener = "open" if IS_MAC else "xdg-open"
    try:
        process = subprocess.Popen(
            [opener, url],
            env=for_user_program(os.environ),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    except FileNotFoundError:
        hint = "Install xdg-utils, or copy the link into your browser."
        raise Problem(f"`{opener}` is needed to open links.", hint) from None
    threading.Thread(target=process.wait, daemon=True).start()


def read_clipboard() -> str:
    if IS_MAC:
        from AppKit import NSPasteboard, NSPasteboardTypeString

        return str(NSPasteboard.generalPasteboard().stringForType_(NSPasteboardTypeString) or "")
    return _with_gtk_clipboard(lambda clipboard: clipboard.wait_for_text()) or ""


def write_clipboard(text: str) -> None:
    if IS_MAC:
        from AppKit import NSPasteboard, NSPasteboardTypeString

        NSPasteboard.generalPasteboard().clearContents()
        NSPasteboard.generalPasteboard().setString_forType_(text, NSPasteboardTypeString)
    else:
        _with_gtk_clipboard(lambda clipboard: clipboard.set_text(text, -1))


def set_badge(native_window: Any, count: int) -> None:
    """A count on the Dock icon. Linux has no common badge, so the window asks for attention."""
    if IS_MAC:
        from AppKit import NSApp
        from PyObjCTools.AppHelper import callAfter

        callAfter(lambda: NSApp().dockTile().setBadgeLabel_(str(count) if count else None))
    else:
        from gi.repository import GLib

        GLib.idle_add(
            lambda: native_window.set_urgency_hint(count > 0 and not native_window.is_active())
        )


def _with_gtk_clipboard(use: Callable[[Any], str | None]) -> str | None:
    """GTK may be called only on its own thread."""
    from gi.repository import Gdk, GLib, Gtk

    result: Future[str | None] = Future()
    GLib.idle_add(lambda: result.set_result(use(Gtk.Clipboard.get(Gdk.SELECTION_CLIPBOARD))))
    return result.result(timeout=10)
