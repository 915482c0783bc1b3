"""Writes the reference part of docs/cli.md from the commands themselves."""

from collections.abc import Iterator
from pathlib import Path

import click

from autosteer.cli.main import autosteer

PAGE = Path(__file__).parents[1] / "docs/cli.md"
HEADING = "## Reference\n"
NOTE = "An option that several commands share is explained at the first, and in each `--help`."


def _rows(group: click.Group, parent: click.Context, explained: set[str]) -> Iterator[str]:
    for name in group.list_commands(parent):
        command = group.get_command(parent, name)
        if command is None or command.hidden:
            continue
        context = click.Context(command, parent, name)
        if isinstance(command, click.Group):
            yield from _rows(command, context, explained)
            continue
        path = context.command_path.removeprefix("autosteer ")
        usage = " ".join([path, *command.collect_usage_pieces(context)[1:]])
        given = (p for p in command.params if isinstance(p, click.Option) and p.name != "as_json")
        records = filter(None, (option.get_help_record(context) for option in given))
        options = []
        for flags, text in records:
            whole = f"`{flags}` {text.partition('  [')[0]}".strip()
            options.append(f"`{flags.split()[0].rstrip(',')}`" if whole in explained else whole)
            explained.add(whole)
        cells = [f"`{usage}`", " ".join((command.help or "").split()), " · ".join(options)]
        yield "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def page() -> str:
    rows = _rows(autosteer, click.Context(autosteer, info_name="autosteer"), set())
    table = "\n".join(["", NOTE, "", "| Command | Does | Options |", "|---|---|---|", *rows, ""])
    return PAGE.read_text().partition(HEADING)[0] + HEADING + table


if __name__ == "__main__":
    PAGE.write_text(page())
