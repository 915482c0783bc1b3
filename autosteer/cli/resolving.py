"""`autosteer worktree resolve`."""

from typing import Any

import click

from autosteer.cli.base import Cli, command, table, warn
from autosteer.cli.worktree_options import branch_argument
from autosteer.system.errors import Problem
from autosteer.system.words import plural

SIDES = ("ours", "theirs", "both", "file")


@command()
@branch_argument
@click.argument("path", required=False)
@click.option("--begin", is_flag=True, help="Bring in what it conflicts with, and stop there.")
@click.option("--take", type=click.Choice(SIDES), help="For each conflict in PATH, from the top.")
@click.option("--continue", "go_on", is_flag=True, help="Commit the resolution, and go on.")
@click.option("--abort", is_flag=True, help="Go back to before it began.")
@click.option("--undo", is_flag=True, help="Take back the last choice or abort.")
def resolve(cli: Cli, branch: str, path: str | None, take: str | None, **flags: bool) -> None:
    """Show or resolve the conflicts of a merge, rebase, cherry-pick or revert."""
    if sum(flags.values()) + bool(take) > 1 or bool(take) != bool(path):
        raise click.UsageError("Give one option at a time, and PATH only with --take.")
    which = {"worktree_id": cli.worktree(branch)["id"]}
    cli.say_what_holds_up(which.values())
    if flags["begin"]:
        cli.call("operation.begin", **which)
    elif take:
        digest = cli.call("operation.file", **which, path=path)["digest"]
        cli.call("operation.choose", **which, path=path, digest=digest, take=take)
    elif flags["go_on"]:
        warn(cli.call("operation.continue", **which)["warning"])
    elif flags["abort"]:
        cli.call("operation.abort", **which)
        warn(f"`autosteer worktree resolve {branch} --undo` brings it back.")
    elif flags["undo"]:
        steps = cli.call("step.list", **which)
        if not (left := [s for s in steps if s["kind"] == "resolve" and not s["undone_by"]]):
            raise Problem(f"{branch} has no choice or abort to take back.")
        cli.call("step.undo", step_id=left[0]["id"])
    now = cli.call("operation.read", **which)
    cli.show(now, _describe(now) if now else f"Nothing is under way in {branch}.")


def _describe(now: Any) -> str:
    at = f" at commit {now['step']} of {now['steps']}" if now["steps"] else ""
    sides = f"A {now['kind']} is under way{at}. Ours is {now['ours']}; theirs is {now['theirs']}."
    rows = ((f"  {file['path']}", _state(file)) for file in now["files"])
    return f"{sides}\n{table(rows, 'No file has a conflict.')}"


def _state(file: Any) -> str:
    if file["state"] == "markers":
        what = plural(file["conflicts"], "conflict") if file["conflicts"] else "markers"
        return f"{what}, from line {file['first_marker']}"
    if file["state"] == "resolved":
        return "resolved"
    lacking = " or ".join(side for side in SIDES[:2] if not file[f"has_{side}"])
    return f"not in {lacking}" if lacking else "cannot be merged by lines"
