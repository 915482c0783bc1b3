"""Commands that read a chat's trace."""

import threading

from pydantic import Field

from autosteer.server.commands.refs import SessionRef
from autosteer.server.commands.registry import Call, Commands
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.traces.files import Place, TraceFiles
from autosteer.traces.rows import TraceFilter, TraceRow, page
from autosteer.traces.writer import Traced

commands = Commands()

_PLACE = r"^\d{1,20}:\d{1,18}$"


class TraceLine(SessionRef):
    place: str = Field(pattern=_PLACE)  # a row's id


class RowsBefore(TraceLine, TraceFilter):
    pass


class TraceRead(SessionRef):
    after: str | None = Field(default=None, pattern=_PLACE)
    wait: float = Field(default=0, ge=0, le=60)  # for a new line, when there is none


class TraceText(Model):
    lines: str
    after: str | None


@commands.add("trace.rows")
def rows(call: Call, wanted: RowsBefore) -> list[TraceRow]:
    return page(_files(call, wanted), wanted, Place.parse(wanted.place))


@commands.add("trace.line")
def line(call: Call, wanted: TraceLine) -> str:
    place = Place.parse(wanted.place)
    lines, after = _files(call, wanted).after(place)
    if not lines or after != Place(place.inode, place.offset + len(lines)):
        raise Problem("That line is gone: its trace file was deleted.", code="not_found")
    return lines.partition(b"\n")[0].decode(errors="replace")


@commands.add("trace.read")
def read(call: Call, wanted: TraceRead) -> TraceText:
    files, grown = _files(call, wanted), threading.Event()
    place = Place.parse(wanted.after) if wanted.after else None
    id = call.services.sessions.get(wanted.id).id
    unsubscribe = call.services.bus.subscribe(
        Traced, lambda e: grown.set() if e.session_id == id else None
    )
    try:
        lines, after = files.after(place)
        if not lines and grown.wait(wanted.wait):
            lines, after = files.after(place)
    finally:
        unsubscribe()
    return TraceText(lines=lines.decode(errors="replace"), after=after and str(after))


def _files(call: Call, ref: SessionRef) -> TraceFiles:
    return TraceFiles(call.services.home.traces, call.services.sessions.get(ref.id).id)
