"""The pywebview window, its bridge, and what happens when it is closed."""

import os
import threading
import time
from typing import Any
from urllib.parse import quote

import webview

from autosteer.client.client import Client
from autosteer.system import desktop
from autosteer.system.errors import Problem
from autosteer.system.paths import Home
from autosteer.window import toolkit
from autosteer.window.geometry import MIN_SIZE, Geometry

_PAGE_TIMEOUT_S = 2.0
_INSIST_WITHIN_S = 10.0
_ASK_PAGE = "dispatchEvent(new Event('autosteer:close-requested')); 'asked'"


class AppWindow:
    def __init__(self, home: Home, client: Client, worktree_id: str | None) -> None:
        self._home, self._client = home, client
        self._geometry = Geometry(home.root / "window.json")
        self._connecting = threading.Lock()
        self._close_requested_at = float("-inf")
        self._quitting = False
        screen = webview.screens[0]
        width, height = self._geometry.within(screen.width, screen.height)
        selection = f"&worktree={quote(worktree_id)}" if worktree_id else ""
        self._window: Any = webview.create_window(
            "AutoSteer",
            f"{client.url}/?window{selection}",
            width=width,
            height=height,
            maximized=self._geometry.maximized,
            min_size=MIN_SIZE,
            background_color="#131417",
            text_select=True,
        )
        self._window.events.before_show += lambda: toolkit.confine(self._window, self._is_ours)
        self._window.events.closing += self._may_close
        # Given as an object, the bridge would let the page reach that object's attributes too.
        self._window.expose(
            self.connect,
            self.pick_folder,
            self.read_clipboard,
            self.write_clipboard,
            self.set_attention,
            self.open_link,
            self.quit,
        )

    def run(self, toolkit_name: Any, debug: bool) -> None:
        webview.settings["OPEN_EXTERNAL_LINKS_IN_BROWSER"] = False
        webview.settings["OPEN_DEVTOOLS_IN_DEBUG"] = False
        webview.settings["ALLOW_FILE_URLS"] = False
        try:
            webview.start(gui=toolkit_name, debug=debug)
        finally:
            # A bridge call under way waits for ever for the page, on a thread that blocks exit.
            watchdog = threading.Timer(_PAGE_TIMEOUT_S, os._exit, [0])
            watchdog.daemon = True
            watchdog.start()

    # The bridge. Each call runs on a thread of its own.

    def connect(self) -> dict[str, str]:
        """Starts the server again if it is gone."""
        self._require_our_page()
        with self._connecting:
            previous, self._client = self._client, Client.connect(self._home)
            if self._client.url != previous.url:
                self._window.load_url(f"{self._client.url}/?window")
                raise Problem("The server has moved to another port.", "The page is reloading.")
            return {"token": self._client.call("client.token")["token"]}

    def pick_folder(self) -> str | None:
        chosen = self._window.create_file_dialog(webview.FileDialog.FOLDER)
        return str(chosen[0]) if chosen else None

    def read_clipboard(self) -> str:
        self._require_our_page()
        return desktop.read_clipboard()

    def write_clipboard(self, text: str) -> None:
        desktop.write_clipboard(str(text))

    def set_attention(self, count: int, title: str) -> None:
        self._window.title = f"({count}) {title}" if count else str(title)
        desktop.set_badge(self._window.native, int(count))

    def open_link(self, url: str) -> None:
        desktop.open_link(url)

    def quit(self) -> None:
        self._quitting = True
        self._window.destroy()

    def _is_ours(self, url: str) -> bool:
        return url.startswith(f"{self._client.url}/")

    def _require_our_page(self) -> None:
        if not self._is_ours(self._window.get_current_url() or ""):
            raise Problem("Only AutoSteer's own page may use the bridge.")

    def _may_close(self) -> bool:
        """Runs on the toolkit's thread, which must not wait for the page or the server."""
        self._geometry.note(*toolkit.measure(self._window))
        self._geometry.save()
        previous, self._close_requested_at = self._close_requested_at, time.monotonic()
        if self._quitting or self._close_requested_at - previous < _INSIST_WITHIN_S:
            return True
        threading.Thread(target=self._ask_or_quit, daemon=True).start()
        return False

    def _ask_or_quit(self) -> None:
        unanswered = threading.Timer(_PAGE_TIMEOUT_S, self.quit)
        unanswered.start()
        asked = self._agents_work() and self._window.run_js(_ASK_PAGE) == "asked"
        unanswered.cancel()
        if not asked:
            self.quit()

    def _agents_work(self) -> bool:
        try:
            return bool(self._client.call("server.status")["working"])
        except Problem:
            return False
