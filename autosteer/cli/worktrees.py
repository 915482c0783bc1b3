"""`autosteer worktree`."""

from typing import Any

import click

from autosteer.cli.base import Cli, command, table


@click.group()
def worktree() -> None:
    """Work with this project's worktrees."""


@command(worktree)
@click.argument("branch")
@click.option("--base", metavar="BRANCH", help="Where to start from.")
def new(cli: Cli, branch: str, base: str | None) -> None:
    """Make a worktree."""
    made = cli.call("worktree.new", project_id=cli.project["id"], branch=branch, base=base)
    cli.show(made, made["path"])


@command(worktree, "list")
def list_worktrees(cli: Cli) -> None:
    """List the worktrees, those made elsewhere too."""
    worktrees = cli.call("worktree.list", project_id=cli.project["id"])
    rows = ((w["branch"] or "(detached)", _summary(w), w["path"]) for w in worktrees)
    cli.show(worktrees, table(rows, "No worktrees."))


@command(worktree)
@click.argument("branch")
def diff(cli: Cli, branch: str) -> None:
    """List a worktree's changes since it left its parent."""
    changes = cli.call("worktree.changes", worktree_id=cli.worktree(branch)["id"])
    rows = ((c["status"], f"+{c['added']} -{c['deleted']}", c["path"]) for c in changes)
    cli.show(changes, table(rows, "No changes."))


def _summary(worktree: Any) -> str:
    if worktree["missing"]:
        return "missing"
    place = "[↑{ahead} ↓{behind} {parent}] " if worktree["parent"] else ""
    merged = " merged" if worktree["merged"] else ""
    return (place + "+{added} -{deleted}" + merged).format(**worktree)
