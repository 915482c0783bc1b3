"""What the page may ask of the window. It takes no command and no local path from the page."""

import base64
import functools
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import webview
from webview.errors import JavascriptException

from autosteer.client.machine import Machine, page_query
from autosteer.system.errors import Problem, as_problem
from autosteer.window.toolkit import Toolkit

_ASK_FOR_UNSENT = "window.autosteerUnsent?.()"
_TYPING_PAUSE_SECONDS = 0.5
_MOST_PAUSES = 60


def page_url(machine: Machine, place: str) -> str:
    query = page_query(machine, place)
    return f"{machine.page.url}/?window{query and '&'}{query}"


def ignore_late_answers() -> None:
    """pywebview answers a call in whichever page is there by then. After a reload, that fails."""
    report = threading.excepthook

    def hook(failure: threading.ExceptHookArgs) -> None:
        error = failure.exc_value
        if not (isinstance(error, JavascriptException) and "_returnValuesCallbacks" in str(error)):
            report(failure)

    threading.excepthook = hook


class Bridge:
    """Each call runs on a thread of its own."""

    def __init__(
        self, window: Any, machine: Machine, toolkit: Toolkit, quit: Callable[[], None]
    ) -> None:
        self._window, self._machine, self._toolkit, self._quit = window, machine, toolkit, quit
        self._page = machine.page
        self._unsent: str | None = None
        calls: list[Callable[..., object]] = [
            self.connect,
            self.take_unsent,
            self.restart_server,
            self.pick_folder,
            self.save_file,
            self.read_clipboard,
            self.read_clipboard_image,
            self.write_clipboard,
            self.set_attention,
            self.open_link,
            self.open_in_editor,
            self.quit,
        ]
        # Given as an object, the bridge would let the page reach that object's attributes too.
        window.expose(*map(self._guarded, calls))

    def is_ours(self, url: str) -> bool:
        return url.startswith(f"{self._page.url}/")

    def load(self, place: str = "") -> None:
        self._page = self._machine.page
        self._window.load_url(page_url(self._machine, place))

    def connect(self) -> dict[str, object]:
        """Starts the server, or the link to it, again if it is gone."""
        token = self._machine.page_token()
        if self._machine.page != self._page:
            self._collect_unsent()
            self.load()
            raise Problem("The server has changed.", "The page is reloading.")
        update = self._machine.waiting_update()
        return {"token": token, "update": update, "hasUnsent": bool(self._unsent)}

    def take_unsent(self) -> str | None:
        """What the page before this one could not send to its server."""
        unsent, self._unsent = self._unsent, None
        return unsent

    def restart_server(self) -> None:
        self._machine.restart()

    def pick_folder(self) -> str | None:
        if self._machine.host:
            raise Problem(f"This machine's folders are not on {self._machine.host}.")
        chosen = self._window.create_file_dialog(webview.FileDialog.FOLDER, str(Path.home()))
        return str(chosen[0]) if chosen else None

    def save_file(self, name: str, text: str) -> None:
        """The user chooses the place; the page only suggests a name."""
        chosen = self._window.create_file_dialog(
            webview.FileDialog.SAVE, str(Path.home()), save_filename=Path(name).name
        )
        if not chosen:
            return
        # Cocoa gives a path. GTK gives a tuple of one, and has not asked about replacing it.
        file, asked = (Path(chosen), True) if isinstance(chosen, str) else (Path(chosen[0]), False)
        if (
            asked
            or not file.exists()
            or self._window.create_confirmation_dialog("AutoSteer", f"Replace {file.name}?")
        ):
            file.write_text(text, encoding="utf-8", errors="replace")

    def read_clipboard(self) -> str:
        return self._toolkit.read_clipboard()

    def read_clipboard_image(self) -> str:
        return base64.b64encode(self._toolkit.read_clipboard_image()).decode()

    def write_clipboard(self, text: str) -> None:
        self._toolkit.write_clipboard(str(text))

    def set_attention(self, count: int, title: str) -> None:
        title = f"{title} on {self._machine.host}" if self._machine.host else str(title)
        self._window.title = f"({count}) {title}" if count else title
        self._toolkit.set_badge(self._window, int(count))

    def open_link(self, url: str) -> None:
        self._machine.open_link(str(url))

    def open_in_editor(self, worktree_id: str, path: str | None, line: int) -> None:
        self._machine.open_in_editor(str(worktree_id), path and str(path), int(line))

    def quit(self) -> None:
        self._quit()

    def _collect_unsent(self) -> None:
        """No storage would carry it to the next page. Whoever is typing gets to finish first."""
        for _ in range(_MOST_PAUSES):
            unsent = self._window.run_js(_ASK_FOR_UNSENT)
            if not unsent or unsent == self._unsent:
                return
            self._unsent = unsent
            time.sleep(_TYPING_PAUSE_SECONDS)

    def _guarded(self, call: Callable[..., object]) -> Callable[..., object]:
        @functools.wraps(call)
        def guarded(*arguments: object) -> object:
            try:
                if not self.is_ours(self._window.get_current_url() or ""):
                    raise Problem("Only AutoSteer's own page may use the bridge.")
                return {"value": call(*arguments)}
            except (Problem, OSError) as error:
                return {"error": vars(as_problem(error))}

        return guarded
