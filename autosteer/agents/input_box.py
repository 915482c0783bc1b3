"""Finds the box in which an agent takes a prompt, and what is in it."""

import re
from dataclasses import dataclass
from itertools import takewhile

from autosteer.agents.dialogs import unframed, without_sidebar

_MOST_IN_PIECES = 100_000  # characters, which take Claude a few seconds
# No piece but the first begins with a `!`, at which older Claudes switch to shell mode.
_PIECE = re.compile(r"(?:\r?\n|.)[^\r\n]{0,600}!*")
_INDENT = "  "  # of the rows of a ruled box that have no mark
_RULE = re.compile(r"\s*─{3,}")
_BARRED_END = re.compile(r"( *)╹▀+")
_LAST_HINT = re.compile(r" commands\b")  # It ends where the barred box above it does.
_SHADED = re.compile(r"^╻▄+\n((?:┃.*\n)+)╹▀+$", re.MULTILINE)
_END = re.compile(r"\s*(?:$|[╰└]?[─▀▄]{3,})")


@dataclass(frozen=True)
class BoxRules:
    mark: str  # the characters that may begin its first row, other than the `!` of a shell mode
    hints: str = ""  # a pattern for what it shows while it is empty
    ruled: bool = False  # it has a rule right above it
    barred: bool = False  # each of its rows begins with the mark, and the last names the model
    shell_hint: str = ""  # what a shaded one shows in shell mode, which then has no `!`
    quotes_pastes: bool = False  # a long paste reaches the model as a quotation, not as an order
    line_end: str = "\r"  # in a paste, as terminals send it, unless the model would get that


@dataclass(frozen=True)
class InputBox:
    row: int
    text: str
    runs_it: bool = False  # it is in shell mode
    scrolled: bool = False  # with no mark in sight, it could also be a menu
    caption: str = ""  # the last row of a barred one


def find_input_box(rules: BoxRules, screen: str) -> InputBox | None:
    """A box in shell mode is never empty, since it would run whatever is typed."""
    if rules.barred:
        return _barred_box(rules, screen.splitlines())
    if shaded := _SHADED.search(screen):
        return _shaded_box(rules, shaded)
    rows = [unframed(row.replace("\xa0", " ")) for row in screen.splitlines()]
    indent = " *" if rules.ruled else " ?"  # Else a later row of a draft could pass for its first.
    first = re.compile(rf"{indent}(?:[{rules.mark}]|(!))(?: +(.*))?")
    for y in reversed(range(len(rows))):
        match = first.fullmatch(rows[y])
        if not match or (rules.ruled and not (y and _RULE.match(rows[y - 1]))):
            continue
        more = _later_rows(rules, rows[y + 1 :])
        text = "\n".join([" ".join(filter(None, match.groups())), *more]).strip()
        is_hint = re.fullmatch(rules.hints, " ".join(text.split()))  # A narrow terminal wraps it.
        if rules.hints and not rules.ruled and not is_hint:  # An empty one would show its hint.
            rest = _later_paragraphs(rows[y + 1 + len(more) :])
            text = "\n".join([text, *rest]).strip()
        return InputBox(y, "" if is_hint else text, bool(match[1]))
    return _scrolled_box(rows) if rules.ruled else None


def _shaded_box(rules: BoxRules, shaded: re.Match[str]) -> InputBox:
    """Copilot draws this one in place of its ruled one once it knows the terminal's colours."""
    text = "\n".join(row[2:].rstrip() for row in shaded[1].splitlines()).strip()
    row = shaded.string.count("\n", 0, shaded.start(1))
    runs_it = bool(text) and text == rules.shell_hint
    return InputBox(row, "!" if runs_it else text, runs_it)


def _barred_box(rules: BoxRules, rows: list[str]) -> InputBox | None:
    if not (end := _barred_end(rules, rows)):
        return None
    bottom, indent, width = end
    bar = indent + rules.mark
    barred = takewhile(lambda row: row.startswith(bar), reversed(rows[:bottom]))
    inside = [without_sidebar(row, width)[len(bar) + 2 :] for row in barred][::-1]
    *typed, caption = inside or [""]
    text, row = "\n".join(typed).strip(), bottom - len(typed)
    if caption == "Shell":
        return InputBox(row, f"! {text}".strip(), runs_it=True)
    if " · " not in caption:  # It has yet to settle on a model.
        return None
    is_hint = re.fullmatch(rules.hints, " ".join(text.split()))
    return InputBox(row, "" if is_hint else text, caption=caption)


def _barred_end(rules: BoxRules, rows: list[str]) -> tuple[int, str, int] | None:
    """Return the row below the box, the box's indent, and the column at which its text ends."""
    for y in reversed(range(len(rows))):
        if edge := _BARRED_END.match(rows[y]):
            return y, edge[1], edge.end() - 1
    # A transparent theme draws no edge. Whatever else has a bar ends in an empty row.
    y = max((y for y, row in enumerate(rows) if row.lstrip().startswith(rules.mark)), default=-1)
    if y < 0 or not (caption := re.match(rf"( *){rules.mark}  \S", rows[y])):
        return None
    hint = _LAST_HINT.search("".join(rows[y + 2 : y + 3]))
    return y + 1, caption[1], hint.end() - 1 if hint else max(map(len, rows))


def _later_rows(rules: BoxRules, below: list[str]) -> list[str]:
    """Only a closing rule tells an empty row of a draft from the end of its box."""
    ends = (y for y, row in enumerate(below) if _RULE.match(row) and not row.startswith(_INDENT))
    if rules.ruled and (end := next(ends, None)) is not None:
        return [row.removeprefix(_INDENT) for row in below[:end]]
    return list(takewhile(lambda row: not _END.match(row), below))


def _later_paragraphs(below: list[str]) -> list[str]:
    """They end at the box's edge. With none, the last block of rows is the footer."""
    edges = (y for y, row in enumerate(below) if row.strip() and _END.match(row))
    if (edge := next(edges, None)) is not None:
        return below[:edge]
    return "\n".join(below).rstrip().rpartition("\n\n")[0].split("\n")


def _scrolled_box(rows: list[str]) -> InputBox | None:
    """A long text has pushed its first row, with the mark, out of the box or off the screen."""
    top, bottom = ([-1, -1] + [y for y, row in enumerate(rows) if _RULE.match(row)])[-2:]
    inside = rows[top + 1 : max(bottom, 0)]
    if not (any(inside) and all(row.startswith(_INDENT) for row in inside if row)):
        return None
    text = "\n".join(row.removeprefix(_INDENT) for row in inside)
    return InputBox(top + 1, text.strip(), scrolled=True)


def pastes_for(rules: BoxRules, prompt: str) -> list[str]:
    """The pieces in which to paste a prompt, so that the agent takes it as if it were typed."""
    short_enough = len(prompt) <= _MOST_IN_PIECES
    return _PIECE.findall(prompt) if rules.quotes_pastes and short_enough else [prompt]
