"""`autosteer task`."""

import click

from autosteer.cli.base import Cli, command, table


@click.group()
def task() -> None:
    """See this project's tasks."""


@command(task, "list")
def list_tasks(cli: Cli) -> None:
    """List each task with its stage: working, needs_you, ready or merged."""
    tasks = cli.call("task.list", project_id=cli.project["id"])
    rows = (
        (each["id"], each["stage"], each["attempts"][0]["branch"] or "", each["title"])
        for each in tasks
    )
    cli.show(tasks, table(rows, "There are no tasks. `autosteer run` starts one."))
