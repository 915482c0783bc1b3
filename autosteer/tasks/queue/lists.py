"""Reading tasks from a Markdown list."""

import re
import textwrap

from autosteer.git.github import LINK
from autosteer.system.errors import Problem

MOST_TASKS = 1_000
_ITEM = re.compile(r"( *)(?:[-*+]|\d{1,9}[.)])(?:\s+(?:\[([\sxX])\](?:\s+|$))?(.*))?")
_RULE = re.compile(r" *([-*_])(?: *\1){2,} *")
_FENCE = re.compile(r" *(`{3,}|~{3,})")
_COMMENT = re.compile(r"^ {0,3}<!--.*?(?:-->|\Z)", re.DOTALL | re.MULTILINE)


def prompts_in(text: str) -> list[str]:
    """Return each unticked item with what is indented below it, and each link on a line of its own.

    Headings, paragraphs, comments and fenced code around the list are left out.
    """
    items: list[tuple[bool, list[str]]] = []
    inside: int | None = None  # the indent of the marker of the item that is open
    fence, after_blank = "", False
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    for raw in _COMMENT.sub("", text).split("\n"):
        line = re.sub(r"^[ \t\xa0]+", lambda blank: " " * len(blank[0].expandtabs(4)), raw).rstrip()
        indent, marks = len(line) - len(line.lstrip()), _FENCE.match(line)
        is_nested = inside is not None and indent >= inside + 2
        if fence or marks:
            inside = inside if fence or is_nested else None
            closes = marks and marks[1].startswith(fence) and line.strip() == marks[1]
            fence = ("" if closes else fence) if fence else marks[1] if marks else ""
        elif not line or is_nested:
            pass
        elif _RULE.fullmatch(line) or line.lstrip().startswith("#"):
            inside = None
        elif item := _ITEM.fullmatch(line):
            items.append((item[2] not in ("x", "X"), []))
            inside, line = indent, item[3] or ""
        elif LINK.match(line.lstrip()) and (inside is None or after_blank or _is_link(items[-1])):
            items.append((True, []))
            inside, line = indent, line.lstrip()
        elif after_blank:
            inside = None
        if inside is not None:
            items[-1][1].append(line)
        after_blank = not line
    prompts = [prompt for unticked, lines in items if unticked and (prompt := _joined(lines))]
    if not prompts:
        hint = "Begin each task with `- `, or give one issue link to a line."
        raise Problem("That list has no unticked item.", hint, "bad_input")
    if len(prompts) > MOST_TASKS:
        cause = f"That list has {len(prompts):,} tasks, and {MOST_TASKS:,} can be added at once."
        raise Problem(cause, "Split it.", "bad_input")
    return prompts


def _is_link(item: tuple[bool, list[str]]) -> bool:
    return bool(LINK.match(item[1][0]))


def _joined(lines: list[str]) -> str:
    return "\n".join([lines[0], textwrap.dedent("\n".join(lines[1:]))]).strip()
