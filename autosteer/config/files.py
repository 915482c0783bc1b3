"""Reading and writing the JSON files that people also edit by hand."""

import json
import os
import tempfile
from pathlib import Path
from typing import Any

from autosteer.system.errors import Problem

MAX_BYTES = 1_000_000
MAX_DEPTH = 100
_TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep"


def read_object(file: Path, max_bytes: int = MAX_BYTES) -> dict[str, Any]:
    """The object in a file. One that is absent or empty gives an empty object."""
    try:
        if not file.is_file():
            return {}
        if file.stat().st_size > max_bytes:
            raise _unreadable(file, f"it is larger than {max_bytes / 1e6:g} MB")
        content = file.read_bytes()
        value = json.loads(content) if content.strip() else {}
    except json.JSONDecodeError as error:
        raise _unreadable(file, f"line {error.lineno} is not valid JSON ({error.msg})") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise _unreadable(file, f"line {line} is not UTF-8") from error
    except RecursionError as error:
        raise _unreadable(file, _TOO_DEEP) from error
    except (OSError, ValueError) as error:
        raise _unreadable(file, str(error)) from error
    if not isinstance(value, dict):
        raise _unreadable(file, "it must hold an object, as in {}")
    if _is_too_deep(value):
        raise _unreadable(file, _TOO_DEEP)
    return value


def _is_too_deep(document: dict[str, Any]) -> bool:
    level: list[Any] = [document]
    for _ in range(MAX_DEPTH):
        members = (each.values() if isinstance(each, dict) else each for each in level)
        level = [inner for each in members for inner in each if isinstance(inner, dict | list)]
    return bool(level)


def _unreadable(file: Path, reason: str) -> Problem:
    return Problem(f"Cannot read {file}: {reason}.", hint="Correct the file, or delete it.")


def write_object(file: Path, value: dict[str, Any]) -> None:
    """Replace a file in one step, so that a crash or a full disk leaves the old one."""
    target = file.resolve()  # A link into the user's dotfiles stays a link.
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".saving-") as folder:
            draft = Path(folder, target.name)
            draft.touch(0o600)
            with draft.open("w", encoding="utf-8", errors="backslashreplace") as stream:
                stream.write(json.dumps(value, indent=2, ensure_ascii=False) + "\n")
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
    except OSError as error:
        raise Problem(
            f"Cannot save {file}: {error.strerror}.",
            hint="The file is as it was. Check the free space and the folder's permissions.",
        ) from error
