"""The pywebview window, and what happens when it is closed."""

import os
import threading
from concurrent.futures import Future
from typing import Any, cast

import webview

from autosteer.client.machine import Machine
from autosteer.system.paths import Home
from autosteer.window.bridge import Bridge, ignore_late_answers, page_url
from autosteer.window.geometry import MIN_SIZE, Geometry
from autosteer.window.toolkit import Toolkit

_PAGE_TIMEOUT_SECONDS = 2.0
# A page that takes the matter in hand cancels the event. It then saves its drafts and quits.
_ASK_PAGE = (
    "dispatchEvent(new Event('autosteer:close-requested', {cancelable: true})) ? 'no' : 'taken'"
)


class AppWindow:
    def __init__(self, home: Home, machine: Machine, toolkit: Toolkit, query: Future[str]) -> None:
        """The window stays empty until `query` is known, and closes if that fails."""
        self._query = query
        self._starts_empty = not query.done()
        self._toolkit = toolkit
        self._geometry = Geometry(home.root / "window.json")
        self._quitting = False
        screen = webview.screens[0]
        width, height = self._geometry.within(screen.width, screen.height)
        created = webview.create_window(
            "AutoSteer",
            None if self._starts_empty else page_url(machine, query.result()),
            width=width,
            height=height,
            maximized=self._geometry.maximized,
            min_size=MIN_SIZE,
            background_color="#131417",
            text_select=True,
        )
        self._window = cast(Any, created)
        self._bridge = bridge = Bridge(self._window, machine, toolkit, self._quit)
        self._window.events.before_show += lambda: toolkit.prepare(self._window, bridge.is_ours)
        self._window.events.closing += self._may_close

    def run(self, debug: bool) -> None:
        webview.settings["OPEN_EXTERNAL_LINKS_IN_BROWSER"] = False
        webview.settings["OPEN_DEVTOOLS_IN_DEBUG"] = False
        webview.settings["ALLOW_FILE_URLS"] = False
        ignore_late_answers()
        gui: Any = self._toolkit.name
        load = self._load_page if self._starts_empty else None
        webview.start(load, gui=gui, debug=debug, menu=self._toolkit.menus(self._window))
        self._query.result()
        # A bridge call under way waits for ever for the page, on a thread that blocks exit.
        watchdog = threading.Timer(0.5, os._exit, [0])
        watchdog.daemon = True
        watchdog.start()

    def _load_page(self) -> None:
        if self._query.exception():
            self._quit()
        else:
            self._bridge.load(self._query.result())

    def _quit(self) -> None:
        self._quitting = True
        self._window.destroy()

    def _may_close(self) -> bool:
        """Runs on the toolkit's thread, which must not wait for the page."""
        self._geometry.note(*self._toolkit.measure(self._window))
        self._geometry.save()
        if self._quitting or self._toolkit.user_is_logging_out():
            return True
        threading.Thread(target=self._ask_page, daemon=True).start()
        return False

    def _ask_page(self) -> None:
        unanswered = threading.Timer(_PAGE_TIMEOUT_SECONDS, self._quit)
        unanswered.start()
        taken = self._window.run_js(_ASK_PAGE) == "taken"
        unanswered.cancel()
        if not taken:
            self._quit()
