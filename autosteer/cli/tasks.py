"""`autosteer task`."""

import math
import sys
import time
from pathlib import Path
from typing import Any

import click

from autosteer.cli.base import (
    TIMED_OUT,
    Cli,
    command,
    current_folder,
    table,
    text_or_stdin,
    warn,
    yes_option,
)
from autosteer.cli.sessions import LONGEST_CALL_SECONDS, session_options, task_options
from autosteer.cli.worktrees import method_of, origin_options, show_merged
from autosteer.system.errors import Problem
from autosteer.system.words import plural, some_of

MOST_LIST_BYTES = 5_000_000

task_argument = click.argument("id", metavar="TASK")
after_option = click.option(
    "--after", metavar="TASK", multiple=True, help="Start only once that task is merged."
)
on_option = click.option("--on", metavar="TASK", help="Stack it on that task, once that is ready.")


@click.group()
def task() -> None:
    """Queue and follow tasks. TASK is an id, a unique prefix of one, or a branch."""


@command(task)
@click.argument("prompt", required=False)
@click.option("--from", "source", metavar="FILE", help="A Markdown list (`-` reads stdin).")
@click.option("--branch", help="By default it is named after the prompt.")
@after_option
@on_option
@click.option(
    "--attempt",
    "attempts",
    metavar="AGENT[:MODEL]",
    multiple=True,
    help="Once for each attempt.",
)
@origin_options
@session_options
@task_options
def add(cli: Cli, prompt: str | None, source: str | None, **options: object) -> None:
    """Queue a task for PROMPT (`-` reads stdin), or one for each unticked item of a list."""
    if (prompt is None) == (source is None):
        raise click.UsageError("Give either PROMPT or --from FILE.")
    text = text_or_stdin(prompt) if prompt is not None else _read_list(source or "")
    place = {"project_id": cli.project["id"], "cwd": str(current_folder())}
    added = cli.call("task.add", **place, prompt=text, is_list=prompt is None, **options)
    if any(each["reason"] == "paused" for each in added):
        warn("The queue is paused. `autosteer task resume` lets it go on.")
    cli.show(added if prompt is None else added[0], _table(added))


@command(task, "list")
def list_tasks(cli: Cli) -> None:
    """List this project's tasks, each with its stage."""
    tasks = cli.call("task.list", project_id=cli.project["id"])
    cli.show(tasks, _table(tasks) or "There are no tasks. `autosteer task add` queues one.")


@command(task)
@task_argument
def show(cli: Cli, id: str) -> None:
    """Show a task, with each of its attempts."""
    _show(cli, _call(cli, "task.show", id))


@command(task)
@click.argument("ids", metavar="TASK...", nargs=-1, required=True)
@click.option("--any", "for_any", is_flag=True, help="Return as soon as one of them has.")
@click.option("--timeout", type=click.FloatRange(0), metavar="S", help="Exit with 124 after S s.")
def wait(cli: Cli, ids: list[str], for_any: bool, timeout: float | None) -> None:
    """Wait until each task has finished, or only a person can move it on."""
    deadline = time.monotonic() + (math.inf if timeout is None else timeout)
    goal = {"any": for_any, "project_id": cli.project_id_if_any()}
    while True:
        left = max(0, deadline - time.monotonic())
        waited = cli.call("task.wait", ids=ids, **goal, timeout=min(left, LONGEST_CALL_SECONDS))
        if waited["reached"] or left <= LONGEST_CALL_SECONDS:
            break
        ids = [each["id"] for each in waited["tasks"]]
    cli.show(waited["tasks"], _table(waited["tasks"]))
    if not waited["reached"]:
        warn(f"Still waiting after {timeout:g} s.")
        sys.exit(TIMED_OUT)


@command(task)
@task_argument
@click.option("--title", help="What its row and its card say.")
@click.option("--pin/--unpin", "pinned", default=None, help="Keep it at the top of its project.")
@click.option("--prompt", help="A new prompt (`-` reads stdin), while it is queued.")
@after_option
@on_option
def edit(
    cli: Cli, id: str, prompt: str | None, after: list[str], on: str | None, **fields: object
) -> None:
    """Change a task. --after and --on replace all that it waited for."""
    waits = {"after": after, "on": on} if after or on else None
    prompt = prompt and text_or_stdin(prompt)
    _show(cli, _call(cli, "task.edit", id, prompt=prompt, waits=waits, **fields))


@command(task)
@task_argument
@click.option("--before", metavar="TASK", help="By default it goes to the end.")
def move(cli: Cli, id: str, before: str | None) -> None:
    """Change a task's place in the queue."""
    _show(cli, _call(cli, "task.move", id, before=before))


@command(task, "next")
@task_argument
def start_next(cli: Cli, id: str) -> None:
    """Give a queued task the next free slot, whatever it waited for."""
    _show(cli, _call(cli, "task.startNext", id))


@command(task)
@task_argument
def cancel(cli: Cli, id: str) -> None:
    """Stop a task and those that it has handed down. Their prompts and files stay."""
    _show(cli, _call(cli, "task.cancel", id))


@command(task)
@task_argument
def delete(cli: Cli, id: str) -> None:
    """Delete a cancelled task that has no worktree."""
    cli.show(_call(cli, "task.delete", id))


@command(task)
def pause(cli: Cli) -> None:
    """Start no more tasks, in any project. Those that are working go on."""
    cli.show(cli.call("queue.pause"), "The queue is paused.")


@command(task)
@click.argument("id", metavar="[TASK]", required=False)
def resume(cli: Cli, id: str | None) -> None:
    """End a pause, or take up a task that was cancelled, stopped or could not start."""
    if id:
        _show(cli, _call(cli, "task.resume", id, confirmed=True))
    else:
        cli.show(cli.call("queue.resume"), "The queue goes on.")


@command(task)
@task_argument
@click.argument("branch")
@yes_option
def keep(cli: Cli, id: str, branch: str, yes: bool) -> None:
    """Keep one attempt, and move the others to the trash."""
    name = {"id": id, "project_id": cli.project_id_if_any()}
    _show(cli, cli.call_with_consent("task.keep", yes, **name, attempt=branch))


@command(task)
@click.argument("id", metavar="[TASK]", required=False)
@click.option("--add", type=float, metavar="USD", help="Add this, and go on.")
@click.option("--set", "total", type=float, metavar="USD", help="Give a task this budget.")
@click.option("--remove", is_flag=True, help="Remove the task's own budget.")
def budget(cli: Cli, id: str | None, add: float | None, total: float | None, remove: bool) -> None:
    """Change a task's budget. Without a task, add to today's."""
    if [add is not None, total is not None, remove].count(True) != 1 or not (id or add is not None):
        raise click.UsageError("Give --add, or a task with one of --add, --set and --remove.")
    if id:
        _show(cli, _call(cli, "task.budget", id, add=add, total=total))
    else:
        queue = cli.call("queue.addForToday", add=add)
        cli.show(queue, "Today: ${spent_today:.2f} of ${daily_budget:.2f}.".format(**queue))


@command(task)
@click.option("--squash", is_flag=True, help="Each as one commit.")
@click.option("--rebase", is_flag=True, help="Rebase each, then fast-forward the target.")
@click.option(
    "--include", metavar="TASK", multiple=True, help="Merge it although it changes the check."
)
@yes_option
def merge(cli: Cli, squash: bool, rebase: bool, include: list[str], yes: bool) -> None:
    """Merge all of this project's ready tasks, with their uncommitted work."""
    method, place = method_of(squash, rebase), {"project_id": cli.project["id"]}
    included = {_call(cli, "task.show", id)["id"] for id in include}
    going: dict[str, Any] = {}
    for each in cli.call("task.readyToMerge", **place):
        if why := _why_not(each, included, going):
            warn(f"'{each['title']}' is left out. {why}")
        else:
            going[each["worktree_id"]] = each
    if not going:
        cli.show([], "No task is ready to merge.")
        return
    rows = ((e["title"], f"into {e['into']}", _loose(e["seen"])) for e in going.values())
    cli.consent(f"This merges {plural(len(going), 'task')}:\n{table(rows, '')}\n", yes)
    cli.say_what_holds_up(going)
    seen = {id: each["seen"] for id, each in going.items()}
    show_merged(cli, cli.call("task.mergeReady", **place, method=method, seen=seen), as_list=True)


@command(task, "allow-push")
@task_argument
@click.option("--revoke", is_flag=True, help="Ask again from now on.")
def allow_push(cli: Cli, id: str, revoke: bool) -> None:
    """Let a task push its fixes for its pull request's failed checks, never by force."""
    _show(cli, _call(cli, "task.allowPush", id, allowed=not revoke))


def _why_not(candidate: Any, included: set[str], going: dict[str, Any]) -> str:
    if candidate["left_out"]:
        return str(candidate["left_out"])
    if candidate["altered"] and candidate["task_id"] not in included:
        files, option = some_of(candidate["altered"]), f"--include {candidate['task_id']}"
        return f"It changes the check itself, in {files}. `{option}` merges it all the same."
    is_held = candidate["base_id"] not in (None, *going)
    return f"It is stacked on {candidate['seen']['parent']}, which is left out." * is_held


def _loose(seen: Any) -> str:
    count = len(seen["uncommitted"])
    return f"commits {plural(count, 'uncommitted file')} first" * bool(count)


def _call(cli: Cli, name: str, id: str, **arguments: object) -> Any:
    return cli.call(name, id=id, project_id=cli.project_id_if_any(), **arguments)


def _read_list(source: str) -> str:
    with sys.stdin.buffer if source == "-" else Path(source).expanduser().open("rb") as file:
        content = file.read(MOST_LIST_BYTES + 1)
    if len(content) > MOST_LIST_BYTES:
        raise Problem(f"That list is over {MOST_LIST_BYTES // 10**6} MB.", "Split it.", "bad_input")
    try:
        return content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8")
    except UnicodeDecodeError:
        raise Problem("That list is not UTF-8 text.", "Save it as UTF-8.", "bad_input") from None


def _table(tasks: list[Any]) -> str:
    def branch(task: Any) -> str:
        return ", ".join(each["branch"] or "(detached)" for each in task["attempts"])

    return table(((t["id"], t["stage"], branch(t), t["title"], t["status"]) for t in tasks), "")


def _show(cli: Cli, task: Any) -> None:
    if task["project_id"] != cli.project_id_if_any():  # Git is read only in the project named.
        task = cli.call("task.show", id=task["id"], project_id=task["project_id"])
    budget = f" of ${task['budget_usd']:.2f}" if task["budget_usd"] else ""
    head = "{id}  {stage}  {title}  ${cost_usd:.2f}".format(**task) + budget
    rows = (
        (a["branch"] or a["path"], a["agent"] or "", a["stage"], a["check"] or "", a["status"])
        for a in task["attempts"]
    )
    is_told = any(each["status"] == task["status"] for each in task["attempts"])
    lines = [head, "" if is_told else task["status"], task["hint"], table(rows, "")]
    cli.show(task, "\n".join(filter(None, lines)))
