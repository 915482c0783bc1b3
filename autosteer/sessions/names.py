"""Naming a session after its first prompt."""

NAME_CHARACTERS = 40


def name_for(prompt: str) -> str:
    line = " ".join(prompt[:500].split())
    return line if len(line) <= NAME_CHARACTERS else f"{line[: NAME_CHARACTERS - 1].rstrip()}…"
