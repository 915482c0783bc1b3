"""The `autosteer` command: finds the subcommand, runs it and words its failure."""

import io
import os
import sys
from importlib import import_module
from pathlib import Path

import click

from autosteer import __version__
from autosteer.cli.base import plain
from autosteer.system.errors import Problem, as_problem

# Each command's module in this package, and its name there.
COMMANDS = {
    "agent": "agents.agent",
    "approval": "agents.approval",
    "completion": "plumbing.completion",
    "config": "config.config",
    "doctor": "server.doctor",
    "import": "records.import_electron",
    "search": "records.search",
    "trace": "records.trace",
    "usage": "records.usage",
    "link": "server.link",
    "open": "launch.launch",
    "project": "projects.project",
    "remote-end": "plumbing.remote_end",
    "run": "sessions.run",
    "serve": "server.serve",
    "session": "sessions.session",
    "status": "server.status",
    "stop": "server.stop",
    "task": "tasks.task",
    "web-view": "plumbing.web_view",
    "trash": "trash.trash",
    "worktree": "worktrees.worktree",
}
_OWN_FLAGS = ("-h", "--help", "--version")


class Root(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, _, name = COMMANDS[cmd_name].partition(".")
        found: click.Command = getattr(import_module(f"autosteer.cli.{module}"), name)
        return found

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Whatever does not start with a command is for `open`."""
        at, folder = 0, Path()
        while args[at : at + 1] == ["-C"] and at + 1 < len(args):
            at, folder = at + 2, folder / args[at + 1]
        first = args[at] if at < len(args) else ""
        if first == "--json" and args[at + 1 : at + 2] and args[at + 1] in COMMANDS:
            raise click.UsageError("--json goes after the command.", ctx)
        is_path = "/" in first or "\\" in first or (folder / first).is_dir()
        is_for_open = is_path or first.startswith(("-", ".", "~")) or "--host" in args
        if (
            is_for_open
            and not ctx.resilient_parsing
            and first not in (*COMMANDS, *_OWN_FLAGS, "-C")
        ):
            args = [*args[:at], "open", *args[at:]]
        return super().parse_args(ctx, args)


@click.group(cls=Root, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("-C", "folders", metavar="DIR", multiple=True, help="Run as if started in DIR.")
@click.version_option(__version__, prog_name="autosteer", message="%(prog)s %(version)s")
def autosteer(folders: tuple[str, ...]) -> None:
    """Run many coding agents at once, each in its own git worktree.

    With no command it opens the window: `autosteer [PATH]` is `autosteer open [PATH]`.
    """
    for folder in filter(None, folders):
        os.chdir(folder)


def run(arguments: list[str]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        autosteer.main(arguments, prog_name="autosteer")
    except (Problem, OSError) as error:
        click.echo(plain(f"autosteer: {as_problem(error)}"), err=True)
        sys.exit(1)
