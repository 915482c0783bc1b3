"""What the text of a prompt tells: whether it is a slash command, and a name for its session."""

import re

NAME_CHARACTERS = 40
_COMMAND = re.compile(r"/[^\s/]+(?:\s|\Z)")


def is_command(prompt: str) -> bool:
    """A prompt that begins with a path, such as `/etc/hosts`, is none."""
    return bool(_COMMAND.match(prompt))


def name_for(prompt: str) -> str:
    line = " ".join(prompt[:500].split())
    return line if len(line) <= NAME_CHARACTERS else f"{line[: NAME_CHARACTERS - 1].rstrip()}…"
