"""`autosteer project`."""

import re
from pathlib import Path

import click

from autosteer.cli.base import Cli, command, current_folder, table, yes_option
from autosteer.system import wsl
from autosteer.system.errors import Problem
from autosteer.system.user_paths import user_path

_URL = re.compile(r"\w[\w+.-]*://|[^/]+:")


@click.group()
def project() -> None:
    """Add, list, trust and remove repositories."""


@command(project)
@click.argument("source", metavar="PATH_OR_URL")
def add(cli: Cli, source: str) -> None:
    """Add a local repository, or clone one."""
    source = wsl.linux_path(source)
    if _URL.match(source) and not Path(source).exists():
        cloned = cli.finish(cli.call("project.clone", url=source))["result"]
        added = next(each for each in cli.call("project.list") if each["id"] == cloned)
    else:
        added = cli.call("project.add", path=str(user_path(source)))
    text = f"{added['name']}  {added['path']}"
    if not cli.as_json:
        set_up = cli.call("project.propose", project_id=added["id"])
        if any(set_up["proposed"].values()) and not any(set_up["current"].values()):
            text += "\n`autosteer project setup` there proposes how to set up its worktrees."
    cli.show(added, text)


@command(project)
@yes_option
def setup(cli: Cli, yes: bool) -> None:
    """Propose, from its files, how this project's worktrees are set up, run and checked."""
    found = cli.call("project.propose", project_id=cli.project["id"])
    chosen = {key: found["current"][key] or value for key, value in found["proposed"].items()}
    rows = [
        ("Copy", " ".join(chosen["copy_files"])),
        ("Set up", chosen["setup_command"]),
        *(("Run", each["command"]) for each in chosen["run_commands"]),
        ("Check", chosen["check_command"]),
    ]
    listing = table((row for row in rows if row[1]), "Its files suggest nothing to set up.")
    if chosen != found["current"]:
        cli.consent(f"{listing}\nThis saves that in your own settings for the project.", yes)
        cli.call("project.setUp", project_id=cli.project["id"], **chosen)
    if chosen["check_command"] and not chosen["check_after_turn"]:
        listing += (
            "\nTo check each task after its turn, which runs code that its agent wrote:"
            "\n  autosteer config set project.checkAfterTurn true --project"
        )
    cli.show(chosen, listing)


@command(project)
@click.argument("folder")
def discover(cli: Cli, folder: str) -> None:
    """Add every repository in FOLDER, at any depth."""
    job = cli.finish(cli.call("project.discover", path=str(user_path(folder))))
    cli.show(cli.call("project.list"), job["output"].strip())


@command(project, "list")
def list_projects(cli: Cli) -> None:
    """List all projects."""
    projects = cli.call("project.list")
    rows = (
        (p["name"], p["path"], "missing" if p["missing"] else "" if p["trusted"] else "not trusted")
        for p in projects
    )
    cli.show(projects, table(rows, "No projects. Add one with `autosteer project add PATH`."))


@command(project)
@click.argument("path", required=False, type=click.Path(resolve_path=True))
@yes_option
def remove(cli: Cli, path: str | None, yes: bool) -> None:
    """Forget this project, or the one at PATH, and delete its traces. The repository stays."""
    known = {each["path"]: each for each in cli.call("project.list")}  # Its folder may be gone.
    if path and path not in known:
        raise Problem(f"There is no project at {path}.", "`autosteer project list` shows them.")
    chosen = known[path] if path else cli.project
    removed = cli.call_with_consent("project.remove", yes, project_id=chosen["id"])
    cli.show(removed, f"Removed {removed['name']}. Its files are still in {removed['path']}.")


@command(project)
@yes_option
def trust(cli: Cli, yes: bool) -> None:
    """Show what this repository would run, and allow it."""
    trusted = cli.project
    review = cli.call("project.review", project_id=trusted["id"], folder=str(current_folder()))
    findings = review["findings"]
    listing = "".join(f"  {f['file']}: {f['what']}: {f['runs']}\n" for f in findings)
    if findings:
        cli.consent(f"{listing}Trusting {trusted['name']} lets it run all of that.", yes)
    digests = [finding["digest"] for finding in findings]
    trusted = cli.call("project.trust", project_id=trusted["id"], digests=digests)
    cli.show(trusted, f"{listing}{trusted['name']} is trusted.")
