"""Reads the question that an agent has put on its screen, and the keys that answer it."""

import re
import textwrap
from dataclasses import dataclass, field
from typing import Literal

ENTER, ESCAPE, UP, DOWN = b"\r", b"\x1b", b"\x1b[A", b"\x1b[B"

_FRAME = re.compile(r"^(?: ?│)+|(?:│ ?)+$")
_EDGE = re.compile(r"\s*[╭╰┌└]?[─╌━▔]{3,}[╮╯┐┘]?\s*")
# What a dialog quotes is indented, so it cannot pass for the top of the box.
_TOP = re.compile(r"(?: ?[╭┌])?[─━▔]{3,}[╮┐]?\s*")
_OPTION = re.compile(r"\s*(?P<cursor>[❯›>●▶])?\s*(?P<number>\d)\. (?P<label>\S.*)")
# An input box below a list shows that the list is part of a reply.
_INPUT = re.compile(r"\s*[❯›>](?:\s|$)|\s*[─━]{3,}\s*$|\s*╹▀")
_ROWS_BELOW_OPTIONS = 8
_KEY_HINT = re.compile(r"\s*\((?:\w|esc|tab|shift\+tab|enter)\)", re.IGNORECASE)
_YES = re.compile(
    r"(?:yes|yes, proceed|yes, allow once|allow|(?:allow|approve) once)", re.IGNORECASE
)
_ALWAYS = re.compile(
    r"don't ask again|always allow|allow always|(?:for|during) this session|running session",
    re.IGNORECASE,
)
_NO = re.compile(r"(?:no|deny|reject)\b", re.IGNORECASE)
_TRUST = re.compile(
    r"trust this (?:folder|repository)|do you trust|confirm folder trust", re.IGNORECASE
)
_TRUSTS = re.compile(r"trust (?:folder|and continue)|yes, I trust", re.IGNORECASE)
_UNNUMBERED_TRUST = re.compile(
    r"(?P<on_no>❯ )?No, exit *\n *(?:❯ )?Yes, I trust this (?P<what>folder|repository)"
    r"(?! and )(?:.*\n?){0,3}\Z"  # Trust in the home folder as well is given in the terminal.
)
_PLAN = re.compile(r"exit plan mode|ready to code|(?:this|the|'s) plan\b", re.IGNORECASE)
_PART_HIDDEN = re.compile(
    r"\d+ (?:lines? )?hidden|[+↑↓] ?\d+ (?:more )?lines?|\[… \d+ lines?\]"
    r"|ctrl\+o to (?:show|expand)"
    r"|^\? (?:Edit|WriteFile) [^:]*(?:…|\.\.\.)",  # Gemini shortens a long path.
    re.IGNORECASE | re.MULTILINE,
)
_ACCEPTS = re.compile(r"yes|allow|approve|trust", re.IGNORECASE)
_RUNS_COMMAND = re.compile(r"\s*(?:\? Shell\b|(?:\w+ )?command\b)", re.IGNORECASE)
# Codex's dialog names only the file. The change is in the conversation, cut to a few lines.
_CHANGE = re.compile(r"• (?:Added|Edited|Deleted) (?P<path>.+) \(\+(?P<plus>\d+) -(?P<minus>\d+)\)")
_CHANGED_LINE = re.compile(r" {4,}\d+ [+-]")

TWO_DIALOGS = "The agent shows two questions at once."


@dataclass(frozen=True)
class Dialog:
    """Two readings are equal while they show the same question, wherever the cursor is."""

    kind: Literal["permission", "trust", "dialog"]
    text: str
    detail: str = ""
    always: str = ""  # the agent's own words for its "always" choice
    keys: dict[str, bytes] = field(default_factory=dict, compare=False)  # allow, always, deny
    partial: bool = False  # some of what it asks for is off the screen, so it can only be denied
    folder: str = ""  # where its command runs, if it says so apart from the command


@dataclass(frozen=True)
class Choice:
    number: str
    label: str
    current: bool

    @property
    def key(self) -> bytes:
        return ENTER if self.current else self.number.encode()


@dataclass(frozen=True)
class Menu:
    above: list[str]  # the rows of its box, or of the screen, that lead up to it
    choices: list[Choice]
    below: list[str]
    boxed: bool
    alone: bool  # no other question is open, which would take the same key


def unframed(row: str) -> str:
    return _FRAME.sub("", row.rstrip()).rstrip()


def without_sidebar(row: str, columns: int) -> str:
    """A character outside ASCII may take no column, so the cut errs towards keeping more."""
    return row[: columns + sum(not each.isascii() for each in row[:columns])].rstrip()


def find_menu(rows: list[str]) -> Menu | None:
    """A numbered list with a cursor in it, at the foot of the screen."""
    plain = [unframed(row) for row in rows]
    numbered = [(y, match) for y, row in enumerate(plain) if (match := _OPTION.fullmatch(row))]
    starts = [at for at, (_, match) in enumerate(numbered) if match["number"] == "1"]
    listed = numbered[starts[-1] :] if starts else []
    if len(listed) < 2 or not any(match["cursor"] for _, match in listed):
        return None
    below = plain[listed[-1][0] + 1 :]
    if len(below) > _ROWS_BELOW_OPTIONS or any(map(_INPUT.match, below)):
        return None
    choices = []
    for (y, match), (end, _) in zip(listed, [*listed[1:], (0, None)], strict=True):
        label = " ".join([match["label"], *(row.strip() for row in plain[y + 1 : end])])
        label = _KEY_HINT.sub("", label).strip()
        choices.append(Choice(match["number"], label, bool(match["cursor"])))
    first = listed[0][0]
    top = max((y for y in range(first) if _TOP.fullmatch(rows[y])), default=-1)
    earlier = [match for y, match in numbered if y < first]
    other = any(m["cursor"] for m in earlier) and any(_ACCEPTS.match(m["label"]) for m in earlier)
    return Menu(plain[top + 1 : first], choices, below, top >= 0, not other)


def menu_dialog(menu: Menu, asks: re.Pattern[str] | None, subject_below: bool) -> Dialog:
    """`asks` matches the row in which this agent asks for a permission. The subject is the whole
    box, unless the agent draws none and puts it below that row."""
    above = menu.above
    if not menu.alone:
        return Dialog("dialog", TWO_DIALOGS)
    trusting = next((choice for choice in menu.choices if _TRUSTS.match(choice.label)), None)
    if trusting:
        return trust_dialog(above, trusting.key)
    asked = [y for y, row in enumerate(above) if asks and asks.match(row.strip())]
    if not asked:
        return unrecognised(above)
    # The first match is taken, so that a command which quotes the question hides no part of itself.
    body = above[asked[0] :] if subject_below else above
    if any(map(_is_not_a_permission, body)):
        return unrecognised(above)
    if subject_below:
        subject = _subject_below(body, above[: asked[0]])
    else:
        subject = _boxed_subject(body) if menu.boxed and text_of(body[: asked[-1]]) else None
    if _PART_HIDDEN.search(text_of(menu.below)):
        subject = None
    detail = text_of(body)
    if subject and subject_below and _asks_to_edit(body):  # Auto-approval judges the detail.
        detail = f"{subject}\n{detail}"
    return menu_permission(menu, subject, detail, whole=True) or unrecognised(above)


def menu_permission(menu: Menu, subject: str | None, detail: str, whole: bool) -> Dialog | None:
    """None unless it is alone, and its choices include a plain yes and a no."""
    yes = next((choice for choice in menu.choices if _YES.fullmatch(choice.label)), None)
    if not (menu.alone and yes and any(_NO.match(choice.label) for choice in menu.choices)):
        return None
    always = next((choice for choice in menu.choices if _ALWAYS.search(choice.label)), None)
    return permission(subject, detail, yes.key, ESCAPE, always, whole=whole)


def permission(
    subject: str | None,
    detail: str,
    allow: bytes,
    deny: bytes,
    always: Choice | None = None,
    *,
    whole: bool = True,
) -> Dialog:
    """Only a subject that was found, and is all there, has a key that allows it."""
    if not (subject and whole) or _PART_HIDDEN.search(detail):
        return Dialog("permission", subject or detail, detail, keys={"deny": deny}, partial=True)
    keys = {"allow": allow, "deny": deny} | ({"always": always.key} if always else {})
    return Dialog("permission", subject, detail, always.label if always else "", keys)


def trust_dialog(rows: list[str], allow: bytes, what: str = "folder") -> Dialog:
    keys = {"allow": allow, "deny": ESCAPE}
    return Dialog("trust", f"The agent asks: trust this {what}?", text_of(rows), keys=keys)


def unrecognised(rows: list[str]) -> Dialog:
    """Names the last question on the screen. It is answered in the terminal."""
    if listed := _UNNUMBERED_TRUST.search("\n".join(rows)):
        above = listed.string[: listed.start()].splitlines()
        return trust_dialog(above[-8:], DOWN if listed["on_no"] else ENTER, listed["what"])
    plain = (unframed(row).strip(" ┃") for row in rows)
    lines = [line for line in plain if line and not _EDGE.fullmatch(line)]
    questions = [line for line in lines if "?" in line[1:] and "? for " not in line]
    text = questions[-1].partition("? ")[0].rstrip("?") + "?" if questions else ""
    return Dialog("dialog", text or "\n".join(lines[-3:]) or "Waiting in the terminal")


def keyed_dialog(rows: list[str], allow: bytes, deny: bytes) -> Dialog:
    """A question that names its keys, as in `Proceed? (y/n)`, in the last rows."""
    if any(map(_is_not_a_permission, rows)):
        return unrecognised(rows)
    top = max((y for y, row in enumerate(rows) if _TOP.fullmatch(row)), default=-1)
    text = text_of([unframed(row) for row in rows[top + 1 :]])
    return permission(text if top >= 0 else None, text, allow, deny)


def _is_not_a_permission(row: str) -> bool:
    return bool(_TRUST.search(row) or row.strip().startswith("Ask ·")) or (
        "?" in row and bool(_PLAN.search(row))
    )


def _boxed_subject(body: list[str]) -> str:
    """A command where the dialog sets one apart; else all of it."""
    edges = [y for y, row in enumerate(body) if _EDGE.fullmatch(row)]
    if len(edges) == 2 and _RUNS_COMMAND.match(text_of(body[: edges[0]])):
        return text_of(body[edges[0] + 1 : edges[1]])
    return text_of(body)


def _subject_below(body: list[str], conversation: list[str]) -> str | None:
    """A command, a change to one file, or the permissions that are listed."""
    if _asks_to_edit(body):
        return _change_to(body, conversation)
    start = next((y for y, row in enumerate(body) if row.strip().startswith("$ ")), None)
    if start is not None:
        return text_of(body[start:]).removeprefix("$ ")
    return text_of(body) if "grant" in body[0] and text_of(body[1:]) else None


def _asks_to_edit(body: list[str]) -> bool:
    return "to make" in body[0]


def _change_to(body: list[str], conversation: list[str]) -> str | None:
    """The change that ends the conversation, if it is this file's and every line of it shows."""
    start = max((y for y, row in enumerate(conversation) if row[:1].strip()), default=None)
    if start is None or not (change := _CHANGE.fullmatch(conversation[start])):
        return None
    rows = [row for row in conversation[start:] if row.strip() != "+ Show details"]
    _, *files = "".join("".join(body).split()).split("Destination:")
    is_its = len(files) == 1 and files[0].endswith("".join(change["path"].split()))
    shown = sum(bool(_CHANGED_LINE.match(row)) for row in rows)
    whole = shown == int(change["plus"]) + int(change["minus"])
    return text_of(rows).removeprefix("• ") if is_its and whole else None


def text_of(rows: list[str]) -> str:
    kept = (row for row in rows if row.strip() and not _EDGE.fullmatch(row))
    return textwrap.dedent("\n".join(kept)).strip()
