"""What a program says about itself in its output: status reports (OSC 7501) and its title."""

import base64
import re
from dataclasses import dataclass

# A program that asks this reports its status only if the terminal repeats the question.
STATUS_SUPPORTED = b"\x1b]7501;?\x1b\\"

_LONGEST = 4096
_SEQUENCE = re.compile(rb"\x1b\](0|2|7501);([^\x07\x1b]{0,%d})(?:\x07|\x1b\\)" % _LONGEST)
_UNFINISHED = re.compile(rb"\x1b(?:\][^\x07\x1b]*\x1b?)?\Z")
_STATES = frozenset({"idle", "working", "blocked", "done", "error", "clear"})


@dataclass(frozen=True)
class Status:
    state: str
    id: str = ""  # empty for the program itself; else a task of its own
    message: str = ""


@dataclass(frozen=True)
class Title:
    text: str


@dataclass(frozen=True)
class StatusQuery:
    pass


Report = Status | Title | StatusQuery


class ReportScanner:
    """Finds the reports in a stream, however it is split."""

    def __init__(self) -> None:
        self._held = b""

    def __call__(self, output: bytes) -> list[Report]:
        output = self._held + output
        if b"\x1b" not in output:
            return []
        unfinished = _UNFINISHED.search(output, max(0, len(output) - _LONGEST))
        self._held = unfinished[0] if unfinished else b""
        found = (_parse(*match.groups()) for match in _SEQUENCE.finditer(output))
        return [report for report in found if report]


def _parse(code: bytes, body: bytes) -> Report | None:
    text = body.decode(errors="replace")
    if code != b"7501":
        return Title(text)
    if text.startswith("?"):
        return StatusQuery()
    fields = dict(pair.partition("=")[::2] for pair in text.split(":"))
    if fields.get("state") not in _STATES:
        return None
    try:
        message = base64.b64decode(fields.get("msg", "") + "==").decode(errors="replace")
    except ValueError:
        message = ""
    return Status(fields["state"], fields.get("id", ""), message)
