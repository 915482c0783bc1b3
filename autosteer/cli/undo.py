"""`autosteer session undo` and `redo`."""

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
    """Put back the files that its last turn changed. Again, for the turn before."""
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
    files = preview["files"]
    lines = [f"  {file['action']:8}  {file['path']}" for file in files[:LISTED]]
    lines += [f"  and {len(files) - LISTED} more"] * (len(files) > LISTED)
    if uncovered := sorted({*preview["left_alone"], *preview["too_large"]}):
        lines.append(f"Left alone, being ignored or too large: {some_of(uncovered)}.")
    if later := preview["changed_later"]:
        lines.append(f"Left alone, having changed after it was cut off: {some_of(later)}.")
    if preview["committed"]:
        lines.append("Commits made since stay on the branch.")
    if (files or rewind) and not preview["conflicts"]:
        cli.consent("\n".join([*lines, f"This changes {plural(len(files), 'file')}."]), yes)
    cli.call("step.undo", **wanted, rewind=rewind)
    back = f"`autosteer session {'undo' if redo else 'redo'} {id}` takes this back."
    done = f"Changed {plural(len(files), 'file')}. {back}" if files else "No file needed changing."
    cli.show(preview, "\n".join([*lines, done]))
