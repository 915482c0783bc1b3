"""A trace as the rows of a list."""

import itertools
import json
import re
from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from autosteer.system.model import Model
from autosteer.traces.files import Place, TraceFiles

MESSAGE_FIELD = b',"rawMessage":'
PAGE_ROWS = 100
PREVIEW_BYTES = 200
_HEADER_BYTES = 2_000
_INNER_SUBTYPE = re.compile(rb'"subtype":"(\w+)"|"event":\{"type":"(\w+)"')
_CONTROL = re.compile(rb'"messagetype":"control_|"messagesubtype":"(request|(error_)?response)"')
_CHUNK = re.compile(rb'"messagetype":"(stream_event|[^"]*delta)"|"messagesubtype":"\w*_chunk"')
# What a JSON-RPC line begins with says no more than its row does.
_ENVELOPE = re.compile(rb'\{(?:"(?:jsonrpc|id|method)":[^,]*,)+"(?:params|result|error)":')

Show = Literal["all", "messages", "control", "to-claude", "from-claude", "problems"]
_NEEDLES: dict[Show, bytes] = {
    "to-claude": b'"direction":"to-claude"',
    "from-claude": b'"direction":"from-claude"',
    "problems": b'"messagetype":"validation"',
}


class TraceRow(Model):
    id: str  # its place in the files
    sequence: int
    timestamp: str
    direction: str
    type: str
    subtype: str
    correlation_id: str
    preview: str


class TraceFilter(Model):
    show: Show = "all"  # `messages` leaves out the streamed chunks
    text: str = Field(default="", max_length=500)

    @property
    def needle(self) -> str:
        return json.dumps(self.text, ensure_ascii=False)[1:-1].casefold()

    def _is_in(self, line: bytes) -> bool:
        if self.text.encode() in line:
            return True
        if self.text.isascii():  # It spares decoding each line.
            return self.needle.encode() in line.lower()
        return self.needle in line.decode(errors="replace").casefold()

    def row(self, place: Place, line: bytes) -> TraceRow | None:
        """Returns None for a line that is filtered out, or that is no record."""
        header, found, start = line[:_HEADER_BYTES].partition(MESSAGE_FIELD)
        lowered = header.lower()
        if (
            not found
            or _NEEDLES.get(self.show, b"") not in lowered
            or (self.show == "messages" and _CHUNK.search(lowered))
            or (self.show == "control" and not _CONTROL.search(lowered))
            or (self.text and not self._is_in(line))
        ):
            return None
        envelope = _ENVELOPE.match(start)
        preview = start[envelope.end() if envelope else 0 :][:PREVIEW_BYTES]
        inner = None if envelope else _INNER_SUBTYPE.search(preview)
        try:
            fields = json.loads(header + b"}")
            return TraceRow(
                id=str(place),
                sequence=fields["sequenceNumber"],
                timestamp=fields["timestamp"],
                direction=fields["direction"],
                type=fields["messageType"] or "",
                subtype=fields["messageSubtype"] or (inner[1] or inner[2] if inner else ""),
                correlation_id=fields["correlationId"],
                preview=preview.decode(errors="ignore"),
            )
        except (ValueError, KeyError):
            return None


def page(files: TraceFiles, wanted: TraceFilter, before: Place | None = None) -> list[TraceRow]:
    """The rows just before a place, oldest first. A short page is the first."""
    return list(itertools.islice(_backwards(files, wanted, before), PAGE_ROWS))[::-1]


def last_sequence(files: TraceFiles) -> int:
    return next((row.sequence for row in _backwards(files, TraceFilter(), None)), 0)


def _backwards(files: TraceFiles, wanted: TraceFilter, before: Place | None) -> Iterator[TraceRow]:
    quoted = '"' in wanted.text  # It may mean JSON's own quotes, or those inside a string.
    # Slices are skipped by what they have in lower-case ASCII.
    plain = max(re.findall(r"[\0-\x7f]*", wanted.text), key=len)
    needle = json.dumps(plain.lower(), ensure_ascii=False)[1:-1].encode()
    needle = _NEEDLES.get(wanted.show, b"") if quoted or not needle else needle
    rows = (wanted.row(place, line) for place, line in files.backwards(before, needle))
    return filter(None, rows)
