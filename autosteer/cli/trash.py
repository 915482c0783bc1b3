"""`autosteer trash`."""

import time

import click

from autosteer.cli.base import Cli, command, table, yes_option
from autosteer.system.words import plural, some_of


@click.group()
def trash() -> None:
    """See and empty this project's removed worktrees."""


@command(trash, "list")
def list_trash(cli: Cli) -> None:
    """List what `worktree restore` can bring back."""
    items = cli.call("trash.list", project_id=cli.project["id"])
    rows = (
        (
            item["name"],
            time.strftime("%Y-%m-%d %H:%M", time.localtime(item["removed_at"])),
            f"{item['size'] / 1e6:.1f} MB",
            "; ".join(
                [
                    *item["unmerged"],
                    *[f"ignored: {some_of(item['ignored'], 5)}"] * bool(item["ignored"]),
                ]
            ),
        )
        for item in items
    )
    cli.show(items, table(rows, "The trash is empty."))


@command(trash)
@click.argument("branches", metavar="[BRANCH]...", nargs=-1)
@yes_option
def empty(cli: Cli, branches: tuple[str, ...], yes: bool) -> None:
    """Delete these worktrees, or all, for good."""
    project = {"project_id": cli.project["id"]}
    named = [cli.call("trash.find", **project, name=branch) for branch in branches]
    items = named or cli.call("trash.list", **project, sizes=False)
    cli.call_with_consent("trash.empty", yes, worktree_ids=[i["worktree_id"] for i in items])
    cli.show(items, f"Deleted {plural(len(items), 'worktree')} for good.")
