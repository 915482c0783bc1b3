"""Claude Code's own files of its conversations."""

import glob
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from autosteer.agents.claude.protocol import Unknown, Wire
from autosteer.agents.claude.validation import decode, validate

_ENDING_BYTES = 2 << 20
_SPOKEN = ("user", "assistant", "system")


def claude_home(env: Mapping[str, str]) -> Path:
    return Path(env.get("CLAUDE_CONFIG_DIR") or Path(env.get("HOME") or Path.home(), ".claude"))


def find_transcript(home: Path | str | None, conversation_id: str | None) -> Path | None:
    """The folder's name is a lossy spelling of a path, so the file is found by its own name."""
    if not home or not conversation_id:
        return None
    found = Path(home).glob(f"projects/*/{glob.escape(Path(conversation_id).name)}.jsonl")
    return max(found, key=lambda file: file.stat().st_mtime, default=None)


def ending_of(file: Path) -> bytes:
    with file.open("rb") as opened:
        opened.seek(max(0, file.stat().st_size - _ENDING_BYTES))
        return opened.read()


def lines_of(file: Path, offset: int = 0) -> Iterator[tuple[bytes, int]]:
    """Each line from `offset` on, with the offset after it. A file that shrank is read anew."""
    with file.open("rb") as lines:
        offset = lines.seek(offset if offset <= file.stat().st_size else 0)
        for line in lines:
            # A last line without its end may be half written: it is read again next time.
            offset += len(line) if line.endswith(b"\n") else 0
            yield line, offset


def message_of(line: bytes) -> Wire | None:
    """None for the bookkeeping that makes up most of a transcript."""
    raw: Any = decode(line)
    if not isinstance(raw, dict):
        return None
    match raw:
        case {"attachment": {"type": "queued_command", "prompt": prompt, "source_uuid": id}}:
            raw = raw | {"type": "user", "uuid": id, "message": {"content": prompt}}
    if raw.get("type") not in _SPOKEN:
        return None
    message = validate(raw).message
    return None if raw["type"] == "system" and isinstance(message, Unknown) else message
