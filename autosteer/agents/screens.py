"""Screen rules: the last resort, for an agent that does not report its state."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from autosteer.agents.dialogs import (
    Dialog,
    find_menu,
    keyed_dialog,
    menu_dialog,
    unframed,
    unrecognised,
)

ROWS_READ = 30
KEYED_ROWS = 4

_RULE = re.compile(r"─{3,}\s*")
_FILLER = re.compile(r"\s*(?:❯|[-─]+)?\s*")
_BACKGROUND = re.compile(r"(\d+) (?:background task|local agent|shell|monitor)")
_TEAM_HINT = re.compile(r"shift\+(?:↑|up) to expand", re.IGNORECASE)


@dataclass(frozen=True)
class Keyed:
    """A permission that is answered with a letter."""

    shown: str
    allow: bytes
    deny: bytes


@dataclass(frozen=True)
class Rules:
    """Regular expressions, tried without regard to case on the last rows of the screen."""

    waiting: str
    busy: str = ""
    asks: str = ""  # the row above a numbered menu that asks for a permission
    subject_below: bool = False  # what it asks for follows that row, with no box around them
    keyed: Keyed | None = None
    panel: Callable[[list[str]], Dialog | None] | None = None  # reads a dialog of its own design
    restarting: str = ""  # its last row as it starts over, or while it is not ready for a prompt
    tall: bool = False  # its spinner may be at the top of the screen, so every row is read
    input_box: bool = False  # it shows one, between two rules, unless it waits for an answer


@dataclass(frozen=True)
class Seen:
    state: Literal["busy", "waiting", "idle", "unknown", "restarting"]
    dialog: Dialog | None = None
    menu: bool = False  # a list is open, in which Enter would choose something
    background: int = 0
    team: int = 0
    last_words: str = ""


def read_screen(rules: Rules, screen: str) -> Seen:
    whole = screen.rstrip().splitlines()
    if not whole:
        return Seen("unknown")
    rows = whole if rules.tall else whole[-ROWS_READ:]
    if _shows(rules.restarting, rows[-1:]):
        return Seen("restarting")
    if rules.panel and (dialog := rules.panel(whole)):
        return Seen("waiting", dialog, menu=True)
    if menu := find_menu(whole):
        asks = re.compile(rules.asks, re.IGNORECASE) if rules.asks else None
        return Seen("waiting", menu_dialog(menu, asks, rules.subject_below), menu=True)
    box = _input_box(rows) if rules.input_box else None
    if box is None and _shows(rules.waiting, rows):
        keyed = rules.keyed
        if keyed and _shows(keyed.shown, rows[-KEYED_ROWS:]):
            return Seen("waiting", keyed_dialog(rows, keyed.allow, keyed.deny))
        return Seen("waiting", unrecognised(rows))
    live = _latest_block(rows[: box[0]]) + rows[box[1] :] if box else rows
    state: Literal["busy", "idle"] = "busy" if _shows(rules.busy, live) else "idle"
    if not rules.input_box:
        return Seen(state, last_words=_last_words(rows))
    footer = rows[box[1] :] if box else rows[-3:]
    counts = [int(count) for count in _BACKGROUND.findall(" ".join(footer))]
    team = next((row for row in footer if _TEAM_HINT.search(row)), "")
    return Seen(
        state,
        background=sum(counts) or int("(running)" in " ".join(footer)),
        last_words=_last_words(rows[: box[0]] if box else rows),
        team=len(re.findall(r"@[\w-]+", team)),
    )


def _shows(pattern: str, rows: list[str]) -> bool:
    return bool(pattern and re.search(pattern, "\n".join(rows), re.IGNORECASE | re.MULTILINE))


def _last_words(rows: list[str]) -> str:
    worded = [unframed(row).strip() for row in rows if re.search(r"\w", row)]
    return "\n".join(worded[-4:])


def _input_box(rows: list[str]) -> tuple[int, int] | None:
    """Return the rows of the input box's two rules."""
    rules = [y for y, row in enumerate(rows) if _RULE.fullmatch(row)]
    if len(rules) < 2 or not rows[rules[-2] + 1].startswith(("❯", ">", "!")):
        return None
    return rules[-2], rules[-1]


def _latest_block(rows: list[str]) -> list[str]:
    """The last rows that stand together, so that an old spinner higher up does not count."""
    block: list[str] = []
    for row in reversed(rows):
        if not _FILLER.fullmatch(row):
            block.append(row)
        elif block:
            break
    return block[::-1]
