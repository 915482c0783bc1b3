"""Opening the window, or the same UI in a browser."""

import functools
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import click

from autosteer.cli.base import Cli, command, plain, yes_option
from autosteer.cli.habits import MULTI_PROJECT_ROOT, Habits
from autosteer.client.follow import follow
from autosteer.client.machine import Machine, ThisMachine, page_query
from autosteer.system import desktop
from autosteer.system.errors import Problem
from autosteer.system.user_paths import user_folder


@command(name="open")
@click.argument("path", required=False)
@click.option("--browser", is_flag=True, help="Use the browser instead of a window.")
@click.option("--debug", is_flag=True, help="Print the logs, and enable the inspector.")
@click.option("--host", metavar="SSH_HOST", help="Use the agents and repositories of that machine.")
@click.option(
    "--binary",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The file to copy to SSH_HOST if AutoSteer is missing there.",
)
@click.option(
    "--multi-project", is_flag=True, help=f"Add every repository in ${MULTI_PROJECT_ROOT}."
)
@click.option("--devc-up-command", metavar="C", help="Starts the project's devcontainer.")
@click.option("--devc-exec-command", metavar="C", help="Runs an agent in it. Both are remembered.")
@yes_option
def launch(
    cli: Cli,
    path: str | None,
    browser: bool,
    debug: bool,
    host: str | None,
    binary: Path | None,
    multi_project: bool,
    devc_up_command: str | None,
    devc_exec_command: str | None,
    yes: bool,
) -> None:
    """Open the window, on PATH's project or the one you are in."""
    with _failure_on_desktop():
        habits = Habits.of(multi_project, devc_up_command, devc_exec_command)
        if habits and host:
            raise Problem("Those flags are for this machine.", "With --host, use the window.")
        if binary and not host:
            raise click.UsageError("--binary goes with --host.")
        if habits:
            habits.apply(cli, path)
        if host is None:
            _show(cli, ThisMachine(cli.home), lambda: _local_place(cli, path), browser, debug)
            return
        from autosteer.client.remote.machine import RemoteMachine

        with closing(RemoteMachine(host, cli.home)) as machine:
            machine.connect(binary, lambda question: cli.consent(question, yes))
            threading.Thread(target=machine.pass_on_notifications, daemon=True).start()
            _show(cli, machine, lambda: _remote_place(machine, path), browser, debug)


def _show(cli: Cli, machine: Machine, place: Callable[[], str], browser: bool, debug: bool) -> None:
    @functools.cache
    def start() -> str:
        machine.connect()
        if debug:
            threading.Thread(target=_print_logs, args=(machine,), daemon=True).start()
        return place()

    if not browser:
        try:
            from autosteer.window import open_window

            return open_window(cli.home, machine, start, debug=debug)
        except Problem as problem:
            if problem.code != "no_window":
                raise
            start()  # If this fails too, there is no link to speak of.
            click.echo(problem, err=True)
    query = page_query(machine, start())
    url = machine.connect().link(query)
    cli.show({"url": url}, url)
    if desktop.has_browser():
        with suppress(Problem):  # The link has been printed.
            desktop.open_link(url)
    if debug or machine.host:
        click.echo("Ctrl+C ends this command. Agents go on.", err=True)
        with suppress(KeyboardInterrupt):
            threading.Event().wait()
    return None


def _local_place(cli: Cli, path: str | None) -> str:
    """The query that selects a worktree. A mere project keeps the selection that it had."""
    if path:
        os.chdir(user_folder(path))
        return f"worktree={cli.worktree()['id']}"
    try:
        if not cli.project_id_if_any():
            return ""
        worktree = cli.worktree()
    except Problem as problem:  # Nobody asked for this folder, so it must not keep the window shut.
        click.echo(plain(str(problem)), err=True)
        return ""
    return f"project={cli.project['id']}" if worktree["is_main"] else f"worktree={worktree['id']}"


def _remote_place(machine: Machine, path: str | None) -> str:
    from urllib.parse import urlencode

    if not path:
        return ""
    full = path if path.startswith(("/", "~")) else f"~/{path}"
    return urlencode({"project": machine.connect().call("project.add", path=full)["id"]})


def _print_logs(machine: Machine) -> None:
    for row in follow(machine.running, "/ws/logs", only_new=False):
        click.echo(plain(row["text"]), err=True)


@contextmanager
def _failure_on_desktop() -> Iterator[None]:
    """Started from a menu or the Dock, the command has no terminal to fail in."""
    try:
        yield
    except Problem as problem:
        if desktop.has_display() and not sys.stderr.isatty():
            with suppress(Problem):
                desktop.notify("AutoSteer could not start", str(problem), os.environ)
        raise
