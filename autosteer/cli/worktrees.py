"""`autosteer worktree`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from autosteer.cli.base import Cli, command, current_folder, table, warn, yes_option
from autosteer.cli.checks import check
from autosteer.cli.pulls import pr, uncommitted_as_shown
from autosteer.cli.reading import diff, log, review
from autosteer.cli.remotes import pull, push, show_update
from autosteer.cli.resolving import resolve
from autosteer.cli.worktree_options import branch_argument, leave_option, message_option
from autosteer.system.errors import Problem
from autosteer.system.words import plural, some_of


def origin_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--copy-conversations", is_flag=True, help="For `claude --resume` there."),
        click.option("--copy-claude/--no-copy-claude", default=True, help="Copy agent files."),
        click.option("--fetch/--no-fetch", default=True, help="Fetch the base first."),
        click.option("--bring-changes", is_flag=True, help="Copy the base's uncommitted work."),
        click.option("--folder", metavar="PATH", help="Where sessions start; by default, here."),
        click.option("--base", metavar="BRANCH", help="Where to start from."),
    ):
        function = option(function)
    return function


def tell_what_it_lacks(cli: Cli, made: Any, was_brought: object) -> None:
    warn(made["warning"])
    if was_brought or not made["parent"] or made["ahead"]:  # An existing branch has no base.
        return
    work = cli.call("worktree.baseWork", project_id=made["project_id"], base=made["parent"])
    if work["count"]:
        warn(
            f"{work['base']} has uncommitted work that {made['branch']} lacks: {work['files']}. "
            "To start with a copy of it, give --bring-changes."
        )


@click.group()
def worktree() -> None:
    """Work with this project's worktrees. BRANCH may also be a path."""


worktree.add_command(pr)
worktree.add_command(pull)
worktree.add_command(push)
worktree.add_command(resolve)
worktree.add_command(diff)
worktree.add_command(log)
worktree.add_command(review)
worktree.add_command(check)


@command(worktree)
@branch_argument
@origin_options
@click.option("--wait", is_flag=True, help="Return only when its set-up has succeeded.")
def new(cli: Cli, branch: str, wait: bool, **origin: object) -> None:
    """Make a worktree. Its set-up goes on in the background."""
    place = {"project_id": cli.project["id"], "cwd": str(current_folder())}
    made = cli.call("worktree.new", **place, branch=branch, **origin)
    tell_what_it_lacks(cli, made, origin["bring_changes"])
    if wait:
        made = _set_up(cli, made)
    elif made["set_up"] and made["set_up"]["error"]:
        warn(str(Problem(**made["set_up"]["error"])))
    cli.show(made, made["path"])


@command(worktree)
@branch_argument
@click.option("--skip", is_flag=True, help="Go on without it, and start the waiting agent.")
def setup(cli: Cli, branch: str, skip: bool) -> None:
    """Run a worktree's set-up again, or wait for the one under way."""
    started = cli.call("worktree.setUp", worktree_id=cli.worktree(branch)["id"], skip=skip)
    cli.show(_set_up(cli, started), "Skipped." if skip else "It is set up.")


@command(worktree, "list")
def list_worktrees(cli: Cli) -> None:
    """List the worktrees, those made elsewhere too."""
    worktrees = cli.call("worktree.list", project_id=cli.project["id"])
    rows = ((w["branch"] or "(detached)", _summary(w), w["path"]) for w in worktrees)
    cli.show(worktrees, table(rows, "No worktrees."))


@command(worktree)
def conflicts(cli: Cli) -> None:
    """List the branches that would conflict, uncommitted work included."""
    found = cli.call("worktree.conflicts", project_id=cli.project["id"])
    rows = (
        (*c["branches"], some_of(c["files"]) + ("" if c["alarming"] else " (only lock files)"))
        for c in found
    )
    cli.show(found, table(rows, "No conflicts."))


@command(worktree)
@click.argument("branches", metavar="BRANCH...", nargs=-1, required=True)
@click.option("--squash", is_flag=True, help="As one commit.")
@click.option("--squash-message", metavar="TEXT", help="The message of that commit.")
@click.option("--rebase", is_flag=True, help="Rebase it, then fast-forward the parent.")
@click.option("--into", metavar="BRANCH", help="Instead of its parent.")
@click.option("--check/--no-check", default=True, help="Run the project's check on the result.")
@message_option
@leave_option
@yes_option
def merge(
    cli: Cli, branches: tuple[str, ...], squash: bool, rebase: bool, yes: bool, **options: object
) -> None:
    """Merge worktrees into their parents. Several are checked together, and go in at once."""
    method, found = method_of(squash, rebase), [cli.worktree(branch) for branch in branches]
    wanted = {"worktree_ids": [each["id"] for each in found], "method": method, **options}
    if not (yes := yes or bool(options["message"])):  # More may be written while a question waits.
        wanted["seen"] = {each["id"]: _as_seen(cli, each) for each in found if not each["missing"]}
    cli.say_what_holds_up([each["id"] for each in found])
    outcomes = cli.call_with_consent("worktree.merge", yes, **wanted)
    show_merged(cli, outcomes, as_list=len(branches) > 1)


def show_merged(cli: Cli, outcomes: list[Any], as_list: bool) -> None:
    """Raise if any was not merged."""
    merged = [outcome["merged"] for outcome in outcomes if outcome["merged"]]
    lines = [
        f"Merged {each['branch']} into {each['parent']} ({plural(each['commits'], 'commit')})."
        if each["commits"]
        else f"{each['parent']} already has all the changes of {each['branch']}."
        for each in merged
    ]
    for each in merged:
        warn(each["warning"])
    if merged:
        cli.show(merged if as_list else merged[0], "\n".join(lines))
    if errors := [str(Problem(**outcome["error"])) for outcome in outcomes if outcome["error"]]:
        raise Problem("\n".join(errors))


@command(worktree)
@branch_argument
@click.option("--rebase", is_flag=True, help="Rebase instead of merging.")
def update(cli: Cli, branch: str, rebase: bool) -> None:
    """Bring a worktree up to date with its parent."""
    cli.say_what_holds_up([which := cli.worktree(branch)["id"]])
    show_update(cli, cli.call("worktree.update", worktree_id=which, rebase=rebase))


@command(worktree)
@branch_argument
def unmerge(cli: Cli, branch: str) -> None:
    """Take back a worktree's last merge, update or pull, and all that was merged with it."""
    cli.say_what_holds_up([which := cli.worktree(branch)["id"]])
    back = cli.call("worktree.unmerge", worktree_id=which)
    cli.show(back, "The branches are back where they were.")


@command(worktree, "parent")
@branch_argument
@click.argument("parent")
def change_parent(cli: Cli, branch: str, parent: str) -> None:
    """Change the branch that a worktree is compared with and merged into."""
    changed = cli.call("worktree.parent", worktree_id=cli.worktree(branch)["id"], parent=parent)
    cli.show(changed, f"The parent of {branch} is now {parent}.")


@command(worktree)
@branch_argument
@click.option("--checks", "topic", flag_value="checks", help="Its pull request's failed checks.")
@click.option("--reviews", "topic", flag_value="threads", help="Its unresolved review threads.")
def fix(cli: Cli, branch: str, topic: str | None) -> None:
    """Hand a worktree's conflict or failed check to its agent."""
    which = cli.worktree(branch)["id"]
    if topic:
        cli.call("pull.refresh", project_id=cli.project["id"], at_once=True)
    session = cli.call("worktree.handOver", worktree_id=which, topic=topic or "blocker")
    cli.show(session, f"Sent to {session['name']} ({session['id']}).")


@command(worktree)
@click.argument("branches", metavar="[BRANCH]...", nargs=-1)
@click.option("--merged", is_flag=True, help="All that have been merged.")
@click.option(
    "--keep-branch/--delete-branch",
    default=None,
    help="By default, only a branch that AutoSteer made is deleted.",
)
@click.option("--skip-hook", is_flag=True, help="Do not run the pre_removal hook.")
@yes_option
def remove(cli: Cli, branches: tuple[str, ...], merged: bool, yes: bool, **options: object) -> None:
    """Move worktrees to the trash."""
    if not branches and not merged:
        raise click.UsageError("Name a BRANCH, or give --merged.")
    ids = _ids(cli, branches)
    if merged:
        cli.call("pull.refresh", project_id=cli.project["id"])
        worktrees = cli.call("worktree.list", project_id=cli.project["id"])
        ids += [each["id"] for each in worktrees if each["merged"] and not each["is_main"]]
    items = cli.call_with_consent("worktree.remove", yes, worktree_ids=ids, **options)
    lines = [
        f"{i['name']} is in the trash: `autosteer worktree restore {i['name']}`." for i in items
    ]
    cli.show(items if merged or len(branches) > 1 else items[0], "\n".join(lines) or "None merged.")


@command(worktree)
@branch_argument
def restore(cli: Cli, branch: str) -> None:
    """Bring back a worktree that is in the trash or has lost its folder."""
    name = str(Path(branch).resolve()) if branch.startswith(("/", ".")) else branch
    item = cli.call("trash.find", project_id=cli.project["id"], name=name)
    restored = cli.call("trash.restore", worktree_id=item["worktree_id"])
    if restored["branch"] not in (item["name"], None):
        warn(f"{item['name']} is now another branch, so this one is {restored['branch']}.")
    cli.show(restored, restored["path"])


@command(worktree)
@branch_argument
@click.argument("name", required=False)
def run(cli: Cli, branch: str, name: str | None) -> None:
    """Start one of the project's Run commands in a terminal there."""
    session = cli.call("worktree.run", worktree_id=cli.worktree(branch)["id"], name=name)
    cli.show(session, f"Started {session['name']}: `autosteer session attach {session['id']}`.")


def _ids(cli: Cli, branches: tuple[str, ...]) -> list[str]:
    return [cli.worktree(branch)["id"] for branch in branches]


def _as_seen(cli: Cli, worktree: Any) -> dict[str, object]:
    files = uncommitted_as_shown(cli, worktree)
    return {"head": worktree["head"], "parent": worktree["parent"], "uncommitted": files}


def method_of(squash: bool, rebase: bool) -> str:
    if squash and rebase:
        raise click.UsageError("Give --squash or --rebase, not both.")
    return "squash" if squash else "rebase" if rebase else "merge"


def _set_up(cli: Cli, worktree: Any) -> Any:
    if set_up := worktree["set_up"]:
        if set_up["error"]:
            raise Problem(**set_up["error"])
        cli.finish(cli.call("job.wait", id=set_up["job_id"], timeout=0))
    return {**worktree, "set_up": None}


def _summary(worktree: Any) -> str:
    if worktree["missing"]:
        return "missing"
    if worktree["error"]:
        return "cannot be read"
    place = "[↑{ahead} ↓{behind} {parent}] " if worktree["parent"] else ""
    set_up, request = worktree["set_up"], worktree["pull"]
    notes = [
        (place + "+{added} -{deleted}").format(**worktree),
        worktree["in_parent"] and ("merged" if worktree["merged"] else f"in {worktree['parent']}"),
        worktree["unpushed"] and f"{worktree['unpushed']} unpushed",
        worktree["operation"] and f"in a {worktree['operation']}",
        set_up and f"set-up {set_up['state']}",
        request and f"#{request['number']} {request['state']}",
    ]
    return " ".join(filter(None, notes))
