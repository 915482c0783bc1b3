"""`autosteer agent` and `autosteer approval`."""

import time

import click

from autosteer.cli.base import Cli, command, table


@click.group()
def agent() -> None:
    """List presets, and see what status hooks printed."""


@command(agent, "list")
def list_presets(cli: Cli) -> None:
    """List what `--agent` can run: your presets and the installed agents."""
    presets = cli.call("preset.list", project_id=cli.project_id_if_any())["presets"]
    rows = (
        (
            p["id"],
            p["name"],
            p["command"],
            "not found" if not p["installed"] else "default" if p["default"] else "",
        )
        for p in presets
    )
    cli.show(presets, table(rows, "No agent is installed. `autosteer doctor` says how to get one."))


@command(agent)
def hooks(cli: Cli) -> None:
    """Show the latest runs of status hooks, with their output."""
    runs = cli.call("hook.runs")
    texts = (
        f"{_clock(run['at'])}  {run['hook']}  {run['branch']}  {run['failure'] or 'ok'}\n"
        f"{run['output']}".rstrip()
        for run in reversed(runs)
    )
    cli.show(runs, "\n".join(texts) or "No status hook has run since the server started.")


@click.group()
def approval() -> None:
    """See and switch auto-approval (experimental)."""


@command(approval, "list")
def list_decisions(cli: Cli) -> None:
    """List each decision and its reason, the newest first."""
    found = cli.call("approval.decisions")
    rows = (
        (_clock(d["at"]), d["outcome"], d["branch"], d["text"][:60], d["reason"]) for d in found
    )
    cli.show(found, table(rows, "Auto-approval has decided nothing."))


@command(approval)
@click.argument("branch", required=False)
def off(cli: Cli, branch: str | None) -> None:
    """Leave every request in a worktree to you."""
    cli.show(cli.call("approval.switch", worktree_id=cli.worktree(branch)["id"], on=False))


@command(approval)
@click.argument("branch", required=False)
def on(cli: Cli, branch: str | None) -> None:
    """Let a worktree follow `autoApproval.enabled` again."""
    cli.show(cli.call("approval.switch", worktree_id=cli.worktree(branch)["id"], on=True))


def _clock(at: float) -> str:
    return time.strftime("%b %d %H:%M:%S", time.localtime(at))
