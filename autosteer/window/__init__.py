"""The native window: a client of the server, with a bridge for what a page cannot do."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from autosteer.client.machine import Machine
from autosteer.system.paths import Home
from autosteer.window.toolkit import load_toolkit


def open_window(home: Home, machine: Machine, start: Callable[[], str], *, debug: bool) -> None:
    """Returns when the window has closed. Raises the problem `no_window` if there can be none.

    `start` connects to the machine, and returns the query that tells the page what to show.
    """
    with ThreadPoolExecutor(1) as pool:  # The toolkit and the web view load while a server starts.
        starting = pool.submit(start)
        toolkit = load_toolkit()
        from autosteer.window.window import AppWindow

        AppWindow(home, machine, toolkit, starting).run(debug)
