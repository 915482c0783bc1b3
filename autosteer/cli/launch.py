"""Opening the window, or the same UI in a browser."""

import json
import os
import threading
from contextlib import suppress

import click

from autosteer.cli.base import Cli, command, plain
from autosteer.system import desktop
from autosteer.system.errors import Problem


@command(name="open")
@click.argument("path", required=False)
@click.option("--browser", is_flag=True, help="Use the browser instead of a window.")
@click.option("--debug", is_flag=True, help="Print the logs, and enable the inspector.")
def launch(cli: Cli, path: str | None, browser: bool, debug: bool) -> None:
    """Open the window, on PATH's project or the one you are in."""
    if path:
        os.chdir(path)
    worktree_id = cli.worktree()["id"] if path or cli.project_id_if_any() else None
    logs = threading.Thread(target=_print_logs, args=(cli,), daemon=True)
    if debug:
        logs.start()
    if not browser:
        try:
            from autosteer.window import open_window

            return open_window(cli.home, worktree_id=worktree_id, debug=debug)
        except Problem as problem:
            if problem.code != "no_window":
                raise
            click.echo(problem, err=True)
    url = cli.client.link()
    if worktree_id:
        url = url.replace("/#", f"/?worktree={worktree_id}#")
    cli.show({"url": url}, url)
    if desktop.has_display():
        with suppress(Problem):  # The link has been printed.
            desktop.open_link(url)
    return logs.join() if debug else None


def _print_logs(cli: Cli) -> None:
    from simple_websocket import ConnectionClosed

    with suppress(ConnectionClosed, Problem):
        socket = cli.client.open_socket("/ws/logs")
        while message := socket.receive():
            update = json.loads(message)
            rows = update.get("tables", {}).get("logs", [])
            for row in rows + [change["row"] for change in update.get("changes", [])]:
                click.echo(plain(row["text"]), err=True)
