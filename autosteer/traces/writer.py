"""Appends one run's lines to its session's trace."""

import logging
import os
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, BinaryIO, Literal

from pydantic_core import to_json

from autosteer.events.bus import Bus
from autosteer.system.model import new_id
from autosteer.traces.files import Place, TraceFiles
from autosteer.traces.rows import MESSAGE_FIELD, last_sequence

log = logging.getLogger(__name__)

ROTATE_BYTES = 100 << 20
ROTATED_KEPT = 2
_LINE = b'%b,"sequenceNumber":%d' + MESSAGE_FIELD + b"%b}\n"

Direction = Literal["to-claude", "from-claude"]


@dataclass(frozen=True)
class Traced:
    session_id: str
    place: Place  # of the first line
    lines: list[bytes]  # each with its end

    def placed(self) -> Iterator[tuple[Place, bytes]]:
        offset = self.place.offset
        for line in self.lines:
            yield Place(self.place.inode, offset), line[:-1]
            offset += len(line)


class TraceWriter:
    def __init__(self, folder: Path, session_id: str, bus: Bus, version: str, after: int) -> None:
        self._files = TraceFiles(folder, session_id)
        self._session_id, self._bus = session_id, bus
        self._lock = threading.Lock()
        self._file: BinaryIO | None = None
        self._closed = False
        self._failing = False
        self._prompt_id = session_id
        self._calls: dict[tuple[bool, str], tuple[str, str]] = {}  # unanswered JSON-RPC requests
        self.sequence = max(after, last_sequence(self._files))
        self.version = version

    def write(self, direction: Direction, raw: Any, message: bytes) -> None:
        """`message` is `raw` as JSON, redacted. A failure to write never stops the chat."""
        self.write_all(direction, [(raw, message)])

    def write_all(self, direction: Direction, messages: Iterable[tuple[Any, bytes]]) -> None:
        """Write lines that arrived together, in one go."""
        messages = list(messages)  # Redacting them must not hold the lock.
        with self._lock:
            if self._closed:
                return
            timestamp = datetime.now(UTC).isoformat(timespec="milliseconds")[:-6] + "Z"
            lines, last, header = [], None, b""
            for raw, message in messages:
                labels = self._labels(direction, raw if isinstance(raw, dict) else {})
                if labels != last:  # Streamed pieces differ only in their numbers.
                    last, header = labels, self._header(timestamp, direction, *labels)
                self.sequence += 1
                # The message comes last, so that a list can show a line without parsing megabytes.
                lines.append(_LINE % (header, self.sequence, message))
            try:
                place = self._append(b"".join(lines))
            except OSError as error:
                if not self._failing:
                    log.warning("Cannot write %s: %s", self._files.current, error)
                self._failing = True
                self._let_go()
                return
        self._bus.publish(Traced(self._session_id, place, lines))

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._let_go()

    def _header(
        self, timestamp: str, direction: Direction, kind: object, subtype: object, correlation: str
    ) -> bytes:
        """Return the start of a line, which is a JSON object that is not yet closed."""
        fields = {
            "timestamp": timestamp,
            "sessionId": self._session_id,
            "direction": direction,
            "sdkVersion": self.version,
            "correlationId": correlation,
            "messageType": _text(kind),
            "messageSubtype": _text(subtype),
        }
        return to_json(fields)[:-1]

    def _labels(self, direction: Direction, fields: dict[str, Any]) -> tuple[object, object, str]:
        """Return a line's type, subtype and correlation. A JSON-RPC line's type is its method."""
        if fields.get("type") == "stream_event" and "method" not in fields:  # Most lines are.
            return "stream_event", fields.get("subtype"), self._prompt_id
        is_ours = direction == "to-claude"  # Each side numbers its own requests.
        match fields:
            case {"method": str(method), "id": id}:
                correlation = new_id()
                self._calls[is_ours, str(id)] = (method, correlation)
                return method, "request", correlation
            case {"method": str(method), "params": {"update": {"sessionUpdate": kind}}}:
                return method, kind, self._prompt_id
            case {"method": str(method), "params": {"item": {"type": kind}}}:
                return method, kind, self._prompt_id
            case {"method": str(method)}:
                return method, None, self._prompt_id
            case {"id": id} if "type" not in fields:
                method, correlation = self._calls.pop((not is_ours, str(id)), ("", self._prompt_id))
                return method, "error_response" if fields.get("error") else "response", correlation
        return fields.get("type"), fields.get("subtype"), self._correlation(direction, fields)

    def _correlation(self, direction: Direction, fields: dict[str, Any]) -> str:
        """A control request's id, or else that of the prompt being worked on."""
        match fields:
            case {"type": "control_response", "response": {"request_id": str(id)}}:
                return id
            case {"type": "control_request" | "control_cancel_request", "request_id": str(id)}:
                return id
            case {"type": "user", "uuid": str(id)} if direction == "to-claude":
                self._prompt_id = id if self._prompt_id == self._session_id else self._prompt_id
                return id
            case {"type": "command_lifecycle", "command_uuid": str(id), "state": state}:
                self._prompt_id = id if state == "started" else self._prompt_id
                return id
        return self._prompt_id

    def _append(self, lines: bytes) -> Place:
        current = self._files.current
        status = os.fstat(self._file.fileno()) if self._file else None
        if not self._file or not status or not status.st_nlink:  # It may be deleted by hand.
            self._let_go()
            current.parent.mkdir(mode=0o700, exist_ok=True)
            current.touch(mode=0o600)
            self._file = current.open("a+b", buffering=0)
            size = self._file.seek(0, os.SEEK_END)
            if size and os.pread(self._file.fileno(), 1, size - 1) != b"\n":
                self._file.write(b"\n")  # A crash left half a line.
            status = os.fstat(self._file.fileno())
        self._file.write(lines)
        if status.st_size + len(lines) >= ROTATE_BYTES:
            self._files.rotate(ROTATED_KEPT)
            self._let_go()
        return Place(status.st_ino, status.st_size)

    def _let_go(self) -> None:
        if self._file:
            self._file.close()
        self._file = None


def _text(value: object) -> str | None:
    return value[:100] if isinstance(value, str) else None
