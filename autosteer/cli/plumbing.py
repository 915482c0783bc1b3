"""Commands that other programs run: a shell's start-up file, `doctor`, and `--host` through ssh."""

import json
import os
import sys
import threading
from importlib import import_module

import click
from click.shell_completion import get_completion_class

from autosteer.cli.base import Cli, command


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that completes this command in SHELL."""
    kind = get_completion_class(shell)
    assert kind
    click.echo(kind(context.find_root().command, {}, "autosteer", "_AUTOSTEER_COMPLETE").source())


@command(name="remote-end", hidden=True)
def remote_end(cli: Cli) -> None:
    """Says where the server is, and lasts as long as both that server and the link do."""

    def leave_with_link() -> None:
        sys.stdin.buffer.read()
        os._exit(0)

    address = cli.client.address
    token = cli.call("client.token")["token"]
    click.echo(json.dumps({"port": address.port, "token": token, "version": address.version}))
    threading.Thread(target=leave_with_link, daemon=True).start()
    address.wait_until_gone()
    os._exit(0)


@click.command(name="web-view", hidden=True)
def web_view() -> None:
    """Says which WebKitGTK there is, or why there is none."""
    try:
        versions = import_module("gi").Repository.get_default().enumerate_versions("WebKit2")
    except ImportError as error:
        click.echo(f"the GTK binding cannot be loaded ({error})")
    else:
        click.echo(f"WebKitGTK {max(versions)}" if versions else "no WebKitGTK is installed")
