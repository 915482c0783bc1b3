"""`autosteer session undo` and `redo`."""

from typing import Any

import click

from autosteer.cli.base import Cli, command, yes_option
from autosteer.system.words import plural, some_of

LISTED = 30


@command()
@click.argument("id")
@click.option("--all", "everything", is_flag=True, help="And all that has changed since.")
@click.option("--rewind", is_flag=True, help="Also take a chat back to before that prompt.")
@yes_option
def undo(cli: Cli, id: str, everything: bool, rewind: bool, yes: bool) -> None:
    """Take back its last turn's changes and commits. Again, for the turn before."""
    _take_back(cli, id, False, "since" if everything else "step", rewind, yes)


@command()
@click.argument("id")
@yes_option
def redo(cli: Cli, id: str, yes: bool) -> None:
    """Take back its last undo."""
    _take_back(cli, id, True, "step", False, yes)


def _take_back(cli: Cli, id: str, redo: bool, reach: str, rewind: bool, yes: bool) -> None:
    wanted = {"step_id": cli.call("step.last", session_id=id, redo=redo)["id"], "reach": reach}
    preview = cli.call("step.preview", **wanted)
    lines, files = _describe(preview), plural(len(preview["files"]), "file")
    acts = any(preview[what] for what in ("files", "moves_to", "restaged", "revives"))
    if (acts or rewind) and not preview["conflicts"]:
        cli.consent("\n".join(lines + [f"This changes {files}."] * (not preview["revives"])), yes)
    step = cli.call("step.undo", **wanted, rewind=rewind, digest=preview["digest"])
    back = f"`autosteer session {'undo' if redo else 'redo'} {id}` takes this back."
    done = (
        f"Changed {plural(step['files'], 'file')}. {back}" if acts else "No file needed changing."
    )
    cli.show(preview, "\n".join([*lines, done]))


def _describe(preview: Any) -> list[str]:
    files = preview["files"]
    lines = [f"  {file['action']:8}  {file['path']}" for file in files[:LISTED]]
    lines += [f"  and {len(files) - LISTED} more"] * (len(files) > LISTED)
    uncovered = sorted({*preview["left_alone"], *preview["too_large"]} - {*preview["lost"]})
    remarks = {
        "Left alone, being ignored or too large": uncovered,
        "Left alone, being unreadable": preview["unreadable"],
        "Left alone, having changed after it was cut off": preview["changed_later"],
        "Removed, and in no checkpoint, so this does not bring them back": preview["lost"],
        "Kept, since they may hold the only copy of something": preview["kept"],
    }
    lines += [f"{remark}: {some_of(paths)}." for remark, paths in remarks.items() if paths]
    if preview["revives"]:
        lines.append("The worktree is gone, so it is made again first.")
    if preview["committed"]:
        lines.append("Commits made since stay on the branch.")
    if branch := preview["switches_to"]:
        lines.append(f"The worktree goes back to {branch}, at {preview['moves_to'][:7]}.")
    elif commit := preview["moves_to"]:
        counts = {"loses": preview["dropped_commits"], "regains": preview["regained_commits"]}
        what = " and ".join(f"{verb} {plural(n, 'commit')}" for verb, n in counts.items() if n)
        lines.append(f"The branch goes back to {commit[:7]}: it {what}.")
    return lines
