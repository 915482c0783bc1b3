"""`autosteer worktree check`."""

import sys

import click

from autosteer.cli.base import Cli, command, warn
from autosteer.cli.worktree_options import branch_argument
from autosteer.system.words import some_of


@command()
@branch_argument
@click.option(
    "--again", is_flag=True, help="Run it in a new checkout, even if the result is known."
)
def check(cli: Cli, branch: str, again: bool) -> None:
    """Run the project's check on a worktree's files as they are. Exit with 1 if it fails."""
    place = {"worktree_id": cli.worktree(branch)["id"]}
    result = cli.call("worktree.check", **place, again=again)
    output = cli.call("worktree.checkOutput", **place, key=result["key"], plain=True)
    verdict = result["failure"] or "The check passed"
    cli.show({**result, "output": output}, f"{output.rstrip()}\n{verdict}.".lstrip())
    if result["altered"]:
        warn(f"{branch} changes the check itself, in {some_of(result['altered'])}.")
    if result["stale"]:
        warn("Its files have changed since the check began.")
    if not result["passed"]:
        sys.exit(1)
