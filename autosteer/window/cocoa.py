"""The window on macOS. pywebview adds the app, Edit and View menus by itself."""

import json
import shlex
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from autosteer.system.bundle import IS_BUNDLE
from autosteer.system.errors import Problem

# Actions of the page, by their ids there.
MENUS = {
    "Go": {
        "new-task": "New task",
        "open-a-repository": "Open a repository…",
        "clone-a-repository": "Clone a repository…",
        "search-or-run": "Search or run",
    },
    "Help": {"keyboard-shortcuts": "Keyboard shortcuts", "check-setup": "Check setup"},
}
_CANCEL_NAVIGATION = 0
_QUIT_REASON = int.from_bytes(b"why?")  # kAEQuitReason, set for a logout, restart or shutdown
# Else typed commands get curly quotes and long dashes, and a held key offers accents.
_TYPING_AIDS = (
    "WebAutomaticQuoteSubstitutionEnabled",
    "WebAutomaticDashSubstitutionEnabled",
    "WebAutomaticSpellingCorrectionEnabled",
    "ApplePressAndHoldEnabled",
)


class Cocoa:
    name = "cocoa"

    def __init__(self) -> None:
        try:
            self._cocoa = cocoa = import_module("webview.platforms.cocoa")
        except ImportError as error:
            message = f"The system's web view cannot be loaded: {error}."
            hint = "Install AutoSteer again, so that pip adds PyObjC."
            raise Problem(message, hint, "no_window") from None
        self._appkit = cocoa.AppKit
        defaults = self._appkit.NSUserDefaults.standardUserDefaults()
        defaults.registerDefaults_(dict.fromkeys(_TYPING_AIDS, False))
        self._is_ours: Callable[[str], bool] = lambda url: False
        toolkit, base = self, cocoa.BrowserView.BrowserDelegate

        class ConfinedDelegate(base):  # type: ignore[misc, valid-type]
            def webView_decidePolicyForNavigationAction_decisionHandler_(
                self, view: Any, action: Any, decide: Any
            ) -> None:
                if toolkit._is_ours(str(action.request().URL())):
                    inherited = cocoa.super(ConfinedDelegate, self)
                    inherited.webView_decidePolicyForNavigationAction_decisionHandler_(
                        view, action, decide
                    )
                else:
                    decide(_CANCEL_NAVIGATION)

            def webViewWebContentProcessDidTerminate_(self, view: Any) -> None:
                view.reload()

        cocoa.BrowserView.BrowserDelegate = ConfinedDelegate

    def menus(self, window: Any) -> list[Any]:
        from webview.menu import Menu, MenuAction

        def run_action(id: str) -> None:
            detail = json.dumps({"detail": id})
            window.run_js(f"dispatchEvent(new CustomEvent('autosteer:action', {detail}))")

        def install() -> None:
            window.create_confirmation_dialog("AutoSteer", install_command(Path.home()))

        menus = [
            Menu(name, [MenuAction(title, partial(run_action, id)) for id, title in items.items()])
            for name, items in MENUS.items()
        ]
        if IS_BUNDLE:
            menus.append(Menu("__app__", [MenuAction("Install the autosteer Command", install)]))
        return menus

    def prepare(self, window: Any, is_ours: Callable[[str], bool]) -> None:
        self._is_ours = is_ours

    def measure(self, window: Any) -> tuple[int, int, bool]:
        size = window.native.frame().size
        # Zooming is only a change of size.
        fills = window.native.styleMask() & self._appkit.NSWindowStyleMaskFullScreen
        return int(size.width), int(size.height), bool(fills)

    def user_is_logging_out(self) -> bool:
        """Putting off the close would then cancel the logout."""
        event = self._appkit.NSAppleEventManager.sharedAppleEventManager().currentAppleEvent()
        return event is not None and event.attributeDescriptorForKeyword_(_QUIT_REASON) is not None

    def read_clipboard(self) -> str:
        board = self._appkit.NSPasteboard.generalPasteboard()
        return str(board.stringForType_(self._appkit.NSPasteboardTypeString) or "")

    def read_clipboard_image(self) -> bytes:
        appkit = self._appkit
        board = appkit.NSPasteboard.generalPasteboard()
        png = board.dataForType_(appkit.NSPasteboardTypePNG)
        if not png and (tiff := board.dataForType_(appkit.NSPasteboardTypeTIFF)):  # From most apps.
            image = appkit.NSBitmapImageRep.imageRepWithData_(tiff)
            png = image.representationUsingType_properties_(appkit.NSBitmapImageFileTypePNG, {})
        return bytes(png or b"")

    def write_clipboard(self, text: str) -> None:
        board = self._appkit.NSPasteboard.generalPasteboard()
        board.clearContents()
        board.setString_forType_(text, self._appkit.NSPasteboardTypeString)

    def set_badge(self, window: Any, count: int) -> None:
        app, label = self._cocoa.BrowserView.app, str(count) if count else None
        self._cocoa.AppHelper.callAfter(lambda: app.dockTile().setBadgeLabel_(label))


def install_command(user_home: Path) -> str:
    """Returns what to tell the user."""
    if "/AppTranslocation/" in sys.executable:  # Gatekeeper's temporary copy of a download
        return "Move AutoSteer to the Applications folder and open it from there first."
    command = user_home / ".local" / "bin" / "autosteer"
    try:
        command.parent.mkdir(parents=True, exist_ok=True)
        command.unlink(missing_ok=True)  # It may be a link, which must not be written through.
        command.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')
        command.chmod(0o755)
    except OSError as error:
        return f"{command} cannot be written: {error.strerror}."
    return f"Installed {command}. If your shell does not find it, add that folder to PATH."
