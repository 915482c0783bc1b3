"""Saving a prompt as a slash command of Claude Code's."""

import re
from pathlib import Path

from pydantic_core import to_json

from autosteer.system.errors import Problem

_COMMAND_NAME = re.compile(r"\w[\w-]{0,63}(:\w[\w-]{0,63}){0,4}")


def write_command(claude_folder: Path, name: str, description: str, hint: str, body: str) -> Path:
    """`eng:fix` becomes `commands/eng/fix.md`."""
    name = name.strip().removeprefix("/")
    if not _COMMAND_NAME.fullmatch(name):
        advice = "Use letters, digits and dashes, with `:` between folders."
        raise Problem(f"'{name}' cannot be a command's name.", advice, "bad_input")
    file = claude_folder.joinpath("commands", *name.split(":")).with_suffix(".md")
    # A JSON string is also a YAML one, whatever it holds.
    fields = {"description": description, "argument-hint": hint}
    header = "".join(f"{key}: {to_json(text).decode()}\n" for key, text in fields.items() if text)
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with file.open("x", encoding="utf-8") as new:
            new.write(f"---\n{header}---\n" * bool(header) + body.rstrip() + "\n")
    except FileExistsError:
        raise Problem(
            f"{file} exists.", "Pick another name, or edit that file.", "bad_input"
        ) from None
    return file
