"""`autosteer config`."""

import json
from typing import Any

import click

from autosteer.cli.base import Cli, command, warn
from autosteer.system.errors import Problem


@click.group()
def config() -> None:
    """Read and change settings."""


@command(config)
@click.argument("key", default="")
def get(cli: Cli, key: str) -> None:
    """Print the value in force of a dotted KEY, or all settings."""
    _show(cli, cli.call("config.get", key=key, project_id=cli.project_id_if_any()))


@command(config, "set", context_settings={"ignore_unknown_options": True})
@click.argument("key")
@click.argument("value")
@click.option("--project", is_flag=True, help="For this project only.")
def set_value(cli: Cli, key: str, value: str, project: bool) -> None:
    """Save a setting, as JSON or plain text. `null` removes your own value."""
    try:
        parsed = json.loads(value)
    except (ValueError, RecursionError) as error:
        if value.lstrip().startswith(('"', "[", "{")):
            hint = "Correct it, or put text that starts like this in double quotes."
            raise Problem(f"The value is not valid JSON: {error}.", hint, "bad_input") from None
        parsed = value
    project_id = cli.project["id"] if project else None
    _show(cli, cli.call("config.set", key=key, value=parsed, project_id=project_id))


def _show(cli: Cli, setting: Any) -> None:
    for problem in setting["problems"]:
        warn(problem)
    cli.show(setting["value"], json.dumps(setting["value"], indent=2, ensure_ascii=False))
