"""Reads what an agent has used from its own files of JSON lines, which are not documented."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from autosteer.agents.prices import list_price_of
from autosteer.agents.usage import Recorded, Response, Tokens, UsageSource
from autosteer.system.json_text import ANOTHER_SHAPE, lines_of, parse_json

MOST_TOKENS = 10**12

Parse = Callable[[Any], list[Recorded]]


def in_lines(file: Path, marks: tuple[bytes, ...], parse: Parse) -> UsageSource:
    """Only a line that holds one of the marks is parsed. One of another shape is passed over."""
    return UsageSource(str(file), partial(_read, file, marks, parse))


def _read(
    file: Path, marks: tuple[bytes, ...], parse: Parse, offset: int
) -> Iterator[tuple[list[Recorded], int]]:
    for line, end in lines_of(file, offset):
        found: list[Recorded] = []
        if any(mark in line for mark in marks):
            with suppress(*ANOTHER_SHAPE):
                found = parse(parse_json(line))
        yield found, end


def response(
    id: str, model: object, at: float, tokens: Tokens, own_cost: float | None = None
) -> list[Recorded]:
    """It gives none where nothing was used, and raises ValueError for a count that is none."""
    counts = vars(tokens).values()
    if not all(isinstance(count, int) and 0 <= count < MOST_TOKENS for count in counts):
        raise ValueError(tokens)
    name = str(model or "unknown")[:200]
    cost = own_cost or list_price_of(name, tokens)
    return [Response(id, name, at, tokens, cost)] if any(counts) else []


def with_cache(given: int, output: int, read: int | None, written: int | None = 0) -> Tokens:
    """For an agent whose count of input includes what the cache gave and took."""
    read, written = read or 0, written or 0
    cached = read + written  # If this is more, its provider has left the cache out.
    return Tokens(given - cached if given >= cached else given, output, read, written)


def time_of(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


def folder_of(env: Mapping[str, str], variable: str, usual: str) -> Path:
    """Return the folder that a variable names, or else the usual one in the user's home."""
    home = Path(env.get("HOME") or Path.home())
    return home / (env.get(variable) or usual).removeprefix("~/")
