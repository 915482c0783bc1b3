"""The machine whose server a window or browser shows."""

import threading
from typing import NamedTuple, Protocol

from autosteer import __version__
from autosteer.client.client import Client
from autosteer.system import desktop
from autosteer.system.paths import Home


class Page(NamedTuple):
    """A page must be loaded again when either of these changes."""

    url: str
    build: str


class Machine(Protocol):
    host: str | None  # None for this machine
    page: Page

    def connect(self) -> Client:
        """Starts whatever is not running."""

    def running(self) -> Client | None:
        """Find the running server, without starting one."""

    def page_token(self) -> str: ...

    def waiting_update(self) -> str | None:
        """The version that a restart of the server would bring."""

    def restart(self) -> None: ...

    def open_link(self, url: str) -> None: ...

    def open_in_editor(self, worktree_id: str, path: str | None, line: int) -> None: ...


def page_query(machine: Machine, place: str) -> str:
    """What a page is told in its address: what to show, and whether its server is elsewhere."""
    return "&".join(filter(None, [place, "remote" if machine.host else ""]))


class ThisMachine:
    host: str | None = None

    def __init__(self, home: Home) -> None:
        self._home = home
        self._lock = threading.RLock()
        self.page = Page("", "")
        # Only a server that was there before us can be older than the installed program.
        self._found = Client.running(home)

    def connect(self) -> Client:
        with self._lock:
            client = Client.connect(self._home)
            self.page = Page(client.url, client.address.build or client.address.version)
            return client

    def running(self) -> Client | None:
        return Client.running(self._home)

    def page_token(self) -> str:
        return str(self.connect().call("client.token")["token"])

    def waiting_update(self) -> str | None:
        outdated = self._found and self._found.address.alive and self._found.is_other_build
        return __version__ if outdated else None

    def restart(self) -> None:
        with self._lock:
            self.connect().stop_server()

    def open_link(self, url: str) -> None:
        desktop.open_link(url)

    def open_in_editor(self, worktree_id: str, path: str | None, line: int) -> None:
        self.connect().call("editor.open", worktree_id=worktree_id, path=path, line=line)
