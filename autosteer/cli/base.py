"""What all commands share: the server, the current project, consent and output."""

import functools
import json
import os
import re
import sys
import threading
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from autosteer.client.client import Client
from autosteer.system.errors import Problem
from autosteer.system.paths import Home

TIMED_OUT = 124
PATIENCE_SECONDS = 2

# Text from agents and repositories must not be able to drive the user's terminal.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")

yes_option = click.option("--yes", "-y", is_flag=True, help="Go ahead without asking.")


class Cli:
    def __init__(self, as_json: bool) -> None:
        self.as_json = as_json
        self.home = Home.from_environment()

    @functools.cached_property
    def client(self) -> Client:
        client = Client.connect(self.home)
        if client.is_other_build:
            click.echo(
                f"autosteer: The running server is another build ({client.address.version}). Once "
                "its agents are done, `autosteer stop` lets this one take over.",
                err=True,
            )
        return client

    def call(self, command: str, /, **arguments: object) -> Any:
        return self.client.call(command, **arguments)

    @functools.cached_property
    def project(self) -> Any:
        """The repository that the command runs in, added as a project on first use."""
        return self.call("project.add", path=str(current_folder()))

    def project_id_if_any(self) -> str | None:
        here = current_folder()
        inside = any((folder / ".git").exists() for folder in (here, *here.parents))
        return self.project["id"] if inside else None

    def worktree(self, branch_or_path: str | None = None) -> Any:
        """Find a worktree, by default the one that the command runs in."""
        place = {"project_id": self.project["id"], "cwd": str(current_folder())}
        return self.call("worktree.find", **place, name=branch_or_path)

    def consent(self, question: str, yes: bool) -> None:
        if yes:
            return
        if not os.isatty(0):
            raise Problem(question, "Add --yes to go ahead.", "needs_consent")
        if not click.confirm(f"{plain(question)} Go ahead?", err=True):
            raise Problem("Nothing was changed.", code="cancelled")

    def call_with_consent(self, command: str, yes: bool, /, **arguments: object) -> Any:
        """Call a command that takes `confirmed`, and that says when it needs it."""
        try:
            return self.call(command, **arguments, confirmed=yes)
        except Problem as problem:
            if problem.code != "needs_consent" or yes:
                raise
            self.consent(problem.message, yes)
        return self.call(command, **arguments, confirmed=True)

    def say_what_holds_up(self, worktree_ids: Collection[str]) -> None:
        """From now on, tell the person when a job in one of these has to wait for an agent."""

        def watch() -> None:
            from autosteer.client.follow import rows_of

            said = set[str]()
            for row in rows_of(lambda: self.client, "/ws/app"):
                is_ours = row.get("worktree_id") in worktree_ids and row.get("state") == "running"
                if is_ours and (what := row.get("waits_for")) and what not in said:
                    said.add(what)
                    warn(f"Waiting for {what}. Ctrl+C cancels.")

        timer = threading.Timer(PATIENCE_SECONDS, watch)
        timer.daemon = True
        timer.start()

    def finish(self, job: Any) -> Any:
        """Wait for a job, with its progress on a terminal. Ctrl+C cancels it."""
        watching = sys.stderr.isatty()
        try:
            while job["state"] == "running":
                if watching:
                    detail = plain(job["detail"] or job["title"])[:78]
                    click.echo(f"\r\x1b[K{detail}", nl=False, err=True)
                job = self.call("job.wait", id=job["id"], timeout=0.2 if watching else 30)
        except KeyboardInterrupt:
            self.call("job.cancel", id=job["id"])
            raise
        finally:
            if watching:
                click.echo("\r\x1b[K", nl=False, err=True)
        if job["state"] != "done":
            raise Problem(**job["error"] or {"message": f"Cancelled: {job['title']}."})
        return job

    def show(self, value: object, text: str = "") -> None:
        """`value` for a script, or `text` for a person."""
        if self.as_json:
            click.echo(json.dumps(value))
        elif text:
            click.echo(plain(text))


def command(
    group: click.Group | None = None, name: str | None = None, **settings: Any
) -> Callable[[Callable[..., None]], click.Command]:
    """A command that takes `--json`, and gets a `Cli` as its first argument."""

    def decorate(function: Callable[..., None]) -> click.Command:
        @click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
        @functools.wraps(function)
        def run(as_json: bool, **arguments: object) -> None:
            function(Cli(as_json), **arguments)

        return (group.command if group else click.command)(name, **settings)(run)

    return decorate


def current_folder() -> Path:
    try:
        return Path.cwd()
    except FileNotFoundError:  # Most likely a worktree that was removed from inside.
        hint = "Change to your repository, or name it with -C."
        raise Problem("The current folder has been removed.", hint, "not_found") from None


def warn(text: str | None) -> None:
    if text:
        click.echo(plain(f"autosteer: {text}"), err=True)


def plain(text: str) -> str:
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n"))


def table(rows: Iterable[Sequence[object]], empty: str) -> str:
    cells = [[" ".join(str(cell).splitlines()) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells) or empty


def text_or_stdin(text: str) -> str:
    return sys.stdin.buffer.read().decode("utf-8-sig", "replace") if text == "-" else text
