"""`autosteer worktree push` and `pull`."""

from typing import Any

import click

from autosteer.cli.base import Cli, command, warn, yes_option
from autosteer.cli.worktree_options import branch_argument
from autosteer.system.words import plural, some_of


@command()
@branch_argument
@yes_option
def push(cli: Cli, branch: str, yes: bool) -> None:
    """Push a worktree's branch, and nothing else. It asks before it uses force."""
    which = cli.worktree(branch)["id"]
    plan = cli.call("worktree.pushPlan", worktree_id=which)
    there = f"{plan['remote']}/{plan['branch']}"
    if back := [repr(each["subject"]) for each in plan["put_back"]]:
        lost = f"what a branch of {plan['remote']} no longer has"
        cli.consent(f"This puts back {lost}: {some_of(back, 5)}.", yes)
    if replacing := plan["remote_head"] if plan["replaced"] else None:
        cli.consent(_forcing(plan, there), yes)
    shown = {"head": plan["head"], "listed": plan["count"], "replacing": replacing}
    pushed = cli.call("worktree.push", worktree_id=which, **shown)
    if plan["count"]:
        cli.show(pushed, f"Pushed {plural(plan['count'], 'commit')} to {there}.")
    elif replacing:
        cli.show(pushed, f"Took {plural(plan['replaced'], 'commit')} off {there}.")
    else:
        cli.show(pushed, f"{there} has all the commits of {plan['branch']}.")


@command()
@branch_argument
@click.option("--rebase/--no-rebase", default=None, help="By default, as `pull.rebase` says.")
def pull(cli: Cli, branch: str, rebase: bool | None) -> None:
    """Bring in the commits of a worktree's branch on its remote."""
    cli.say_what_holds_up([which := cli.worktree(branch)["id"]])
    show_update(cli, cli.call("worktree.pull", worktree_id=which, rebase=rebase))


def show_update(cli: Cli, done: Any) -> None:
    warn(done["warning"])
    news = f"{done['branch']} got {plural(done['commits'], 'commit')} from {done['parent']}."
    cli.show(done, news if done["commits"] else f"{done['branch']} is up to date.")


def _forcing(plan: Any, there: str) -> str:
    said = (
        f"{plan['branch']} has been rewritten, so this pushes by force. It replaces "
        f"{plural(plan['replaced'], 'commit')} on {there}, if that is still at "
        f"{plan['remote_head'][:7]}."
    )
    dropped = [f"{each['subject']!r} by {each['author']}" for each in plan["dropped"]]
    return f"{said} It has no exact copy of {some_of(dropped, 5)}." if dropped else said
