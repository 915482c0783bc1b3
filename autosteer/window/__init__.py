"""The native window: a client of the server, with a bridge for what a page cannot do."""

from concurrent.futures import ThreadPoolExecutor

from autosteer.client.client import Client
from autosteer.system.paths import Home
from autosteer.window.toolkit import load_toolkit, require_display


def open_window(home: Home, *, worktree_id: str | None, debug: bool) -> None:
    """Returns when the window has closed. Raises the problem `no_window` if there can be none."""
    require_display()
    with ThreadPoolExecutor(1) as pool:  # The server and the toolkit take about as long to load.
        starting = pool.submit(Client.connect, home)
        toolkit = load_toolkit()
    from autosteer.window.window import AppWindow

    AppWindow(home, starting.result(), worktree_id).run(toolkit, debug)
