"""Small pieces of sentences."""

import re
from collections.abc import Sequence

COLOURS = re.compile(r"\x1b\[[0-9;]*m")


def plural(count: int, noun: str, several: str = "") -> str:
    return f"{count} {noun if count == 1 else several or noun + 's'}"


def some_of(names: Sequence[str], limit: int = 20) -> str:
    more = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more


def fenced(text: str) -> str:
    """Put the text in a Markdown fence that nothing in the text can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"
