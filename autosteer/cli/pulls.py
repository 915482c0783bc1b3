"""`autosteer worktree pr`."""

from typing import Any

import click

from autosteer.cli.base import Cli, command, table, yes_option
from autosteer.cli.worktree_options import branch_argument, leave_option, message_option

SHOWN = ("path", "old_path", "stamp")


@command()
@branch_argument
@click.option("--title")
@click.option("--body")
@click.option("--draft", is_flag=True, help="Open it as a draft.")
@click.option("--status", is_flag=True, help="Only show its state and checks.")
@click.option(
    "--merge", "method", type=click.Choice(["merge", "squash", "rebase"]), help="Merge it."
)
@message_option
@leave_option
@yes_option
def pr(cli: Cli, branch: str, status: bool, method: str | None, yes: bool, **options: Any) -> None:
    """Push a worktree's branch, and open a pull request through `gh`."""
    found = cli.worktree(branch)
    if not (status or method):
        if not yes:  # An agent may write more while the question waits.
            draft = cli.call("pull.draft", worktree_id=found["id"])
            options |= {"head": draft["head"], "listed": draft["unpushed"]}
            options["shown"] = uncommitted_as_shown(cli, found)
        pull = cli.call_with_consent("pull.open", yes, worktree_id=found["id"], **options)
        return cli.show(pull, pull["url"])
    pull = cli.call("pull.read", worktree_id=found["id"])
    if method:
        is_other = pull["head"] != found["head"]
        other = f" It is at {pull['head'][:7]}, which is not this worktree's commit." * is_other
        cli.consent(_merging(pull) + other, yes)
        shown = {"head": pull["head"], "queue": pull["merge_queue"]}
        shown["leave_uncommitted"] = options["leave_uncommitted"]
        pull = cli.call("pull.merge", worktree_id=found["id"], method=method, **shown)
    checks = table(((f"  {check['state']}", check["name"]) for check in pull["checks"]), "")
    return cli.show(pull, f"{pull['url']} is {pull['state']}.\n{checks}".rstrip())


def uncommitted_as_shown(cli: Cli, worktree: Any) -> list[dict[str, object]]:
    files = cli.call("worktree.uncommitted", worktree_id=worktree["id"])
    return [{key: file[key] for key in SHOWN} for file in files]


def _merging(pull: Any) -> str:
    if not pull["merge_queue"]:
        return f"This merges {pull['url']} into {pull['base']}."
    return (
        f"This adds {pull['url']} to the merge queue of {pull['base']}. GitHub then merges it by "
        "itself, by the queue's own method, once its checks have passed."
    )
