"""Commands about the server and the machine."""

import sys

import click

from autosteer import __version__
from autosteer.cli.base import Cli, command, plain
from autosteer.client.client import Client


@command()
@click.option("--on-demand", is_flag=True, hidden=True)
def serve(cli: Cli, on_demand: bool) -> None:
    """Run the server in the foreground."""
    from autosteer.server.main import serve_on_demand, serve_until_stopped

    if on_demand:
        serve_on_demand(cli.home)
    else:
        serve_until_stopped(cli.home, lambda: _show_status(cli))


@command()
def stop(cli: Cli) -> None:
    """Stop the server and its agents, and return when they are gone."""
    if client := Client.running(cli.home):
        client.stop_server()
    _show_status(cli, "has stopped" if client else "was not running")


@command()
def status(cli: Cli) -> None:
    """Say whether the server runs."""
    _show_status(cli)


@command()
def link(cli: Cli) -> None:
    """Print a single-use link that opens AutoSteer in a browser."""
    url = cli.client.link()
    cli.show({"url": url}, url)


@command()
@click.option("--self-test", is_flag=True, help="Do the main job on a scratch repository instead.")
def doctor(cli: Cli, self_test: bool) -> None:
    """Check git, agents, login, web view and settings."""
    if self_test:
        return _self_test(cli)
    checks = cli.call("doctor.run")
    lines = []
    for check in checks:
        mark = "ok     " if check["ok"] else "PROBLEM" if check["needed"] else "note   "
        lines.append(f"{mark} {check['title']}: {check['detail']}")
        if check["fix"]:
            lines.append(f"        {check['fix']}")
    cli.show(checks, "\n".join(lines))
    if failed := [check["title"] for check in checks if check["needed"] and not check["ok"]]:
        sys.exit(f"autosteer: Needs fixing: {', '.join(failed)}.")


def _self_test(cli: Cli) -> None:
    from dataclasses import asdict

    from autosteer.cli.self_test.report import self_test

    report = self_test(lambda text: None if cli.as_json else click.echo(plain(text)))
    cli.show(asdict(report), "\nThe self-test passed." * report.ok)
    if not report.ok:
        sys.exit("autosteer: The self-test failed. Please put all of its output in a bug report.")


def _show_status(cli: Cli, otherwise: str = "is not running") -> None:
    if client := Client.running(cli.home):
        pid, version = client.address.pid, client.address.version
        cli.show(
            {"running": True, "pid": pid, "url": client.url, "version": version},
            f"AutoSteer {version} is running at {client.url}, as process {pid}.",
        )
    else:
        stopped = {"running": False, "pid": None, "url": None, "version": __version__}
        cli.show(stopped, f"The server {otherwise}.")
