"""`autosteer run` and `autosteer session`."""

import math
import sys
import time
from collections.abc import Callable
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
from autosteer.cli.undo import redo, undo
from autosteer.cli.worktrees import origin_options, tell_what_it_lacks
from autosteer.system.errors import Problem

MODES = ("default", "acceptEdits", "plan", "auto", "sandboxed", "bypassPermissions")
STATES = ("starting", "busy", "waiting", "idle", "error", "exited", "unknown")
OUTCOMES = ("waiting", "idle", "exited")  # which a turn that has failed will not reach
LONGEST_CALL_SECONDS = 30
CHAT_HELP = "A chat with claude, codex, gemini, opencode, qwen, copilot or an ACP preset."

session_id = click.argument("id")
request_option = click.option("--request", metavar="RID", help="Answer only this request.")


def session_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--name", help="The session's name."),
        click.option("--effort", help="How hard a chat's model thinks, such as low or high."),
        click.option("--model", help="A model's name or alias."),
        click.option("--mode", type=click.Choice(MODES), help="The permission mode."),
        click.option("--shell", is_flag=True, help="A shell, not a chat."),
        click.option("--agent", metavar="PRESET", help="A terminal that runs this preset."),
        click.option("--chat", metavar="AGENT", help=CHAT_HELP),
    ):
        function = option(function)
    return function


def task_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option(
            "--fix",
            type=int,
            default=0,
            metavar="N",
            help="Check it, and hand a failure back N times.",
        ),
        click.option("--review-with", metavar="AGENT", help="Review it once the check passes."),
        click.option("--budget", type=float, metavar="USD", help="Stop its turn at this cost."),
    ):
        function = option(function)
    return function


@command()
@click.argument("prompt")
@click.option("--branch", help="By default it is named after the prompt.")
@origin_options
@session_options
@task_options
@click.option("--wait", is_flag=True, help="Return when it is done or needs you; 1 if it failed.")
def run(cli: Cli, prompt: str, wait: bool, **options: object) -> None:
    """Start a task: a new worktree, with an agent working on PROMPT (`-` reads stdin)."""
    _check_kind(options)
    prompt = text_or_stdin(prompt)
    options["rename"] = not cli.as_json  # A script keeps the branch name that it was given.
    if cli.call("project.offerSetUp", project_id=cli.project["id"]):
        warn("This project's worktrees have no set-up yet. `autosteer project setup` proposes one.")
    place = {"project_id": cli.project["id"], "cwd": str(current_folder())}
    started = cli.call("task.start", **place, prompt=prompt, **options)
    made = cli.call("worktree.show", worktree_id=started["worktree_id"])
    tell_what_it_lacks(cli, made, options["bring_changes"])
    while wait and options["fix"] and not _is_at_rest(cli, started["worktree_id"]):
        pass
    if wait:
        _wait(cli, started["id"])
    else:
        _show(cli, started)


@click.group(commands=[undo, redo])
def session() -> None:
    """Start, watch and answer sessions. ID may be a unique prefix."""


@command(session)
@click.argument("prompt", required=False)
@click.option("--worktree", metavar="BRANCH", help="By default, the one you are in.")
@session_options
def new(cli: Cli, prompt: str | None, worktree: str | None, **options: object) -> None:
    """Start a session in an existing worktree."""
    _check_kind(options)
    prompt = prompt and text_or_stdin(prompt)
    worktree_id = cli.worktree(worktree)["id"]
    _show(cli, cli.call("session.new", worktree_id=worktree_id, prompt=prompt, **options))


@command(session, "list")
@click.option("--closed", is_flag=True, help="Also those that are closed.")
def list_sessions(cli: Cli, closed: bool) -> None:
    """List the sessions of all projects."""
    sessions = cli.call("session.list", closed=closed)
    rows = (
        (s["id"], "closed" if s["closed"] else s["state"], s["branch"] or "(detached)", s["name"])
        for s in sessions
    )
    cli.show(sessions, table(rows, "No sessions. Start one with `autosteer run PROMPT`."))


@command(session)
@session_id
def show(cli: Cli, id: str) -> None:
    """Show a session, and what it is waiting for."""
    _show(cli, cli.call("session.show", id=id))


@command(session)
@session_id
@click.argument("text")
def send(cli: Cli, id: str, text: str) -> None:
    """Submit a prompt (`-` reads stdin), waking the session if needed."""
    cli.show(cli.call("session.send", id=id, text=text_or_stdin(text)))


@command(session)
@session_id
@click.option("--for", "state", type=click.Choice(STATES), help="Wait for this state.")
@click.option("--timeout", type=click.FloatRange(0), metavar="S", help="Exit with 124 after S s.")
def wait(cli: Cli, id: str, state: str | None, timeout: float | None) -> None:
    """Wait until a session is neither starting nor busy. Exit with 1 if it ends in `error`."""
    _wait(cli, id, state, math.inf if timeout is None else timeout)


@command(session)
@session_id
@request_option
@click.option("--always", is_flag=True, help="Also add the first rule that the request offers.")
def allow(cli: Cli, id: str, request: str | None, always: bool) -> None:
    """Allow its oldest request."""
    grant = 0 if always else None
    cli.show(cli.call("session.answer", id=id, request_id=request, decision="allow", grant=grant))


@command(session)
@session_id
@request_option
@click.option("--reason", default="", help="Tell the agent why.")
def deny(cli: Cli, id: str, request: str | None, reason: str) -> None:
    """Deny its oldest request."""
    cli.show(cli.call("session.answer", id=id, request_id=request, decision="deny", text=reason))


@command(session)
@session_id
@click.argument("text")
@request_option
def answer(cli: Cli, id: str, text: str, request: str | None) -> None:
    """Answer its oldest question."""
    cli.show(cli.call("session.answer", id=id, request_id=request, decision="answer", text=text))


@command(session)
@session_id
def read(cli: Cli, id: str) -> None:
    """Print the conversation, or the terminal's history and screen."""
    text = cli.call("session.read", id=id)
    cli.show(text, text)


@command(session)
@session_id
def attach(cli: Cli, id: str) -> None:
    """Use a terminal session from this terminal. Ctrl+E detaches."""
    from autosteer.cli.attach import attach

    attach(cli.client, id)


@command(session)
@session_id
@yes_option
def switch(cli: Cli, id: str, yes: bool) -> None:
    """Turn a chat into a terminal, or back, with the same conversation."""
    _show(cli, cli.call_with_consent("session.switch", yes, id=id))


@command(session, "continue")
@session_id
@click.option("--chat", metavar="AGENT", required=True, help=CHAT_HELP)
@click.option("--mode", type=click.Choice(MODES), help="The permission mode.")
@click.option("--model", help="A model's name or alias.")
def continue_with(cli: Cli, id: str, **options: object) -> None:
    """Let another agent take over, in a new chat that gets the conversation."""
    _show(cli, cli.call("session.continue", id=id, **options))


@command(session)
@session_id
def interrupt(cli: Cli, id: str) -> None:
    """Stop its turn."""
    cli.show(cli.call("session.interrupt", id=id))


@command(session)
@session_id
@yes_option
def close(cli: Cli, id: str, yes: bool) -> None:
    """End its processes and close its tab. The conversation is kept."""
    cli.show(cli.call_with_consent("session.close", yes, id=id))


@command(session)
@session_id
def reopen(cli: Cli, id: str) -> None:
    """Bring back a closed session."""
    _show(cli, cli.call("session.reopen", id=id))


def _is_at_rest(cli: Cli, task_id: str) -> bool:
    return bool(cli.call("task.wait", ids=[task_id], timeout=LONGEST_CALL_SECONDS)["reached"])


def _check_kind(options: dict[str, object]) -> None:
    if sum(bool(options[name]) for name in ("chat", "agent", "shell")) > 1:
        raise click.UsageError("Give only one of --chat, --agent and --shell.")


def _wait(cli: Cli, id: str, state: str | None = None, timeout: float = math.inf) -> None:
    deadline = time.monotonic() + timeout
    while True:
        left = max(0, deadline - time.monotonic())
        goal = {"id": id, "state": state, "or_error": state in OUTCOMES}
        waited = cli.call("session.wait", **goal, timeout=min(left, LONGEST_CALL_SECONDS))
        if waited["reached"] or left <= LONGEST_CALL_SECONDS:
            break
    info = waited["session"]
    failed = waited["reached"] and info["state"] == "error" and state != "error"
    _show(cli, info, with_error=not failed)
    if failed:
        raise Problem(**info["error"] or {"message": "The turn failed."})
    if not waited["reached"]:
        click.echo(f"autosteer: Still {info['state']} after {timeout:g} s.", err=True)
        sys.exit(TIMED_OUT)


def _show(cli: Cli, info: Any, with_error: bool = True) -> None:
    lines = ["{id}  {state}  {name}".format(**info), "{branch} in {path}".format(**info)]
    if request := info["request"]:
        lines.append("Waiting for you ({kind} {id}): {text}".format(**request))
        lines += [f"  - {o['label']}" for q in request["questions"] for o in q["options"]]
        lines += [f"  --always: {grant['label']}" for grant in request["grants"][:1]]
        lines += filter(None, [request["detail"], request["verdict"]])
        lines += ["Auto-approval pending"] if request["judging"] else []
    elif with_error and (error := info["error"]):
        lines.append("{message} {hint}".format(**error))
    elif info["last_message"] and info["state"] == "idle":
        lines.append(info["last_message"])
    cli.show(info, "\n".join(filter(None, [*lines, info["notice"]])))
