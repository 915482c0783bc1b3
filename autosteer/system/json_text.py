"""JSON from other programs. JavaScript cuts emoji in half, which is valid JSON but no valid text:
one such string in a record would make it impossible to store or send."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from pydantic_core import PydanticSerializationError, from_json, to_json

Value = TypeVar("Value")

# What reading a message raises when another version has given it another shape.
ANOTHER_SHAPE = (AttributeError, LookupError, TypeError, ValueError, ArithmeticError)
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_STRING = rb'("(?:[^"\\]|\\.)*+"?)'
_COMMENT = re.compile(_STRING + rb"|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)")
_LAST_COMMA = re.compile(_STRING + rb"|,(?=\s*+[]}])")


def parse_json(data: bytes) -> Any:
    """Raises ValueError if it is no JSON, or is nested too deeply."""
    with suppress(ValueError):
        return from_json(data, cache_strings="keys")
    try:
        return well_formed(json.loads(data.decode("utf-8-sig", "replace")))
    except RecursionError as error:
        raise ValueError(error) from None


def parse_jsonc(data: bytes) -> Any:
    """As `parse_json`, but there may be comments, and a comma after the last element."""
    return parse_json(_LAST_COMMA.sub(rb"\1", _COMMENT.sub(rb"\1", data)))


def lines_of(file: Path, offset: int = 0) -> Iterator[tuple[bytes, int]]:
    """Each line from `offset` on, with the offset after it. A file that shrank is read anew."""
    with file.open("rb") as lines:
        offset = lines.seek(offset if offset <= file.stat().st_size else 0)
        for line in lines:
            # A last line without its end may be half written: it is read again next time.
            offset += len(line) if line.endswith(b"\n") else 0
            yield line, offset


def json_or_text(line: bytes) -> Any:
    """Return a line's JSON value, or its text if it has none."""
    try:
        return parse_json(line)
    except ValueError:
        return line.decode("utf-8-sig", "replace").strip()


def well_formed(value: Value) -> Value:
    """Put U+FFFD for each half of a character, as in a browser. Raises ValueError if too deep."""
    with suppress(PydanticSerializationError):
        to_json(value)
        return value
    try:
        text = json.dumps(value, ensure_ascii=False)
    except RecursionError as error:
        raise ValueError(error) from None
    mended: Value = from_json(_HALF_CHARACTER.sub("\ufffd", text))
    return mended
