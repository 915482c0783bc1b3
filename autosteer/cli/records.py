"""Commands about what has happened: usage, search, traces and the import."""

import json
from collections.abc import Iterator
from typing import Any

import click

from autosteer.cli.base import Cli, command, plain, table

FOLLOW_WAIT_SECONDS = 30


@command()
@click.option("--days", type=click.IntRange(1), help="Only the last N days; 1 is today.")
@click.option("--all", "everywhere", is_flag=True, help="Of all projects.")
def usage(cli: Cli, days: int | None, everywhere: bool) -> None:
    """Show the tokens and cost of this project."""
    project_id = None if everywhere else cli.project["id"]
    by = ["worktree", "model", "agent"]
    report = cli.call("usage.report", project_id=project_id, days=days, by=by)
    worktrees, models, agents = report["groups"]
    rows: list[tuple[str, ...]] = [("", "cost", "input", "output", "cache read", "cache write")]
    rows += [_usage_row(each["name"] or "(detached)", each) for each in worktrees]
    rows.append(_usage_row("Total", report["total"]))
    rows += [_usage_row(f"  {each['name']}", each) for each in agents if len(agents) > 1]
    text = table(rows, "")
    if report["uncounted"]:
        text += f"\nNot counted: {', '.join(report['uncounted'])}."
    extras = {
        "worktrees": [each | {"branch": each["name"]} for each in worktrees],
        "models": [each | {"model": each["name"]} for each in models],
        "agents": [each | {"agent": each["id"]} for each in agents],
        "uncounted": report["uncounted"],
    }
    cli.show(report["total"] | extras, text)


@command()
@click.argument("text")
def search(cli: Cli, text: str) -> None:
    """Find the messages of all chats that have every word of TEXT."""
    hits = cli.call("chat.search", text=text)
    cli.show(hits, table(((h["session"], h["name"], h["snippet"]) for h in hits), "Nothing found."))


@command()
@click.argument("id")
@click.option("--follow", "-f", is_flag=True, help="Go on printing new lines.")
def trace(cli: Cli, id: str, follow: bool) -> None:
    """Print a chat's protocol trace as JSON lines."""
    if cli.as_json and not follow:
        lines = (line for text in _trace_text(cli, id, False) for line in text.split("\n"))
        return cli.show([record for line in lines if (record := _parsed(line))])
    for text in _trace_text(cli, id, follow):
        click.echo(plain(text), nl=False)


@command(name="import")
def import_electron(cli: Cli) -> None:
    """Add the Electron AutoSteer's projects and chats that are not here yet."""
    done = cli.call("import.electron")
    summary = "Worktrees found: {worktrees}. New chats: {sessions}.".format(**done)
    cli.show(done, "\n".join([summary, *done["problems"]]))


def _usage_row(name: str, spent: Any) -> tuple[str, ...]:
    cost = "unknown" if spent["cost_usd"] is None else f"${spent['cost_usd']:.4f}"
    cost += " (partial)" if spent["partial"] and spent["cost_usd"] is not None else ""
    kinds = ("input", "output", "cache_read", "cache_write")
    return name, cost, *(f"{spent[f'{kind}_tokens']:,}" for kind in kinds)


def _trace_text(cli: Cli, id: str, follow: bool) -> Iterator[str]:
    after = None
    while True:
        read = cli.call("trace.read", id=id, after=after, wait=FOLLOW_WAIT_SECONDS if follow else 0)
        if not read["lines"] and not follow:
            return
        after = read["after"]
        yield read["lines"]


def _parsed(line: str) -> object:
    try:
        return json.loads(line)
    except ValueError:  # A crash can leave half a line.
        return None
