"""`autosteer worktree diff`, `log` and `review`."""

import base64
import sys
from typing import Any

import click

from autosteer.cli.base import Cli, command, table
from autosteer.cli.worktree_options import branch_argument
from autosteer.system.errors import Problem


@command()
@branch_argument
@click.option("--uncommitted", is_flag=True, help="Only what is not committed yet.")
@click.option("--against", metavar="OTHER", help="Another worktree's files, a commit or a range.")
@click.option("--patch", is_flag=True, help="Print a patch that `git apply` takes.")
def diff(cli: Cli, branch: str, uncommitted: bool, against: str | None, patch: bool) -> None:
    """List a worktree's changes since it left its parent."""
    if uncommitted and against is not None:
        raise click.UsageError("Give --uncommitted or --against, not both.")
    scope = {"scope": "uncommitted" if uncommitted else "parent"}
    wanted = {"worktree_id": cli.worktree(branch)["id"]}
    wanted |= scope if against is None else _other_side(cli, against)
    if patch:
        _show_patch(cli, base64.b64decode(cli.call("worktree.patch", **wanted)))
        return
    changes = cli.call("worktree.changes", **wanted)
    rows = ((c["status"], f"+{c['added']} -{c['deleted']}", c["path"]) for c in changes)
    cli.show(changes, table(rows, "No changes."))


@command()
@branch_argument
def log(cli: Cli, branch: str) -> None:
    """List the commits that a worktree has and its parent lacks, newest first."""
    commits = cli.call("worktree.log", worktree_id=cli.worktree(branch)["id"])
    rows = ((each["commit"][:10], each["subject"]) for each in commits)
    cli.show(commits, table(rows, "No commits of its own."))


@command()
@branch_argument
@click.option("--with", "agent", metavar="AGENT", required=True, help="The agent that reviews.")
def review(cli: Cli, branch: str, agent: str) -> None:
    """Have an agent review a worktree, read-only. Its findings become suggested comments."""
    found = cli.call("worktree.review", worktree_id=cli.worktree(branch)["id"], agent=agent)
    rows = ((f"{each['path']}:{each['line']}", each["text"]) for each in found)
    cli.show(found, table(rows, "No findings."))


def _other_side(cli: Cli, name: str) -> dict[str, Any]:
    try:
        return {"scope": "worktree", "target": cli.worktree(name)["id"]}
    except Problem as problem:
        if problem.code != "not_found":
            raise
    return {"scope": "revision", "target": name}


def _show_patch(cli: Cli, patch: bytes) -> None:
    """A terminal gets it without control characters, and a pipe byte for byte."""
    if cli.as_json or sys.stdout.isatty():
        value = {"patch": patch.decode(errors="surrogateescape")}
        cli.show(value, patch.decode(errors="replace").removesuffix("\n"))
    else:
        click.echo(patch, nl=False)
