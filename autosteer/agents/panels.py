"""The agents that draw a permission in a way of their own, each with its own way to hide a part.

A reader gets the rows of the screen, and returns None if they do not end in its panel.
"""

import re
from dataclasses import replace
from itertools import groupby, takewhile

from autosteer.agents.dialogs import (
    ENTER,
    ESCAPE,
    UP,
    Dialog,
    find_menu,
    menu_dialog,
    menu_permission,
    permission,
    text_of,
    trust_dialog,
    without_sidebar,
)

_SHORTENED = re.compile(r"\.\.\.|…")

_OPENCODE_BAR = "  ┃"
_OPENCODE_MOST_ROWS = 15  # It cuts a longer command short, and nothing shows that.
_OPENCODE_OVERLAY = re.compile(r"\S {8,}esc(?: {4}|$)")
_OPENCODE_HIDES = re.compile(r"⚙ Call tool |# .* Task$|→ Edit .*, ")  # arguments, or later files


def opencode(rows: list[str]) -> Dialog | None:
    height = len(list(takewhile(lambda row: row.startswith(_OPENCODE_BAR), reversed(rows))))
    top = len(rows) - height
    buttons = next((y for y in reversed(range(top, len(rows))) if "Allow once" in rows[y]), top)
    if buttons < top + 3 or not rows[top + 1].startswith(f"{_OPENCODE_BAR}  △ Permission required"):
        return None
    if any(map(_OPENCODE_OVERLAY.search, rows)):
        return Dialog("dialog", "A menu is open over the agent's request.")
    shown = rows[top + 2 : buttons]
    if hints := re.search("enter confirm", rows[buttons]):
        shown = [without_sidebar(row, hints.end() + 1) for row in shown]
    title, *body = (row.removeprefix(_OPENCODE_BAR).rstrip() for row in shown)
    title, text = title.strip(), text_of(body)
    if title.startswith("→ Edit "):  # A change scrolls, in a panel that is always at its tallest.
        fits = not any(row.endswith(("█", "▀", "▄")) for row in body)
    else:
        fits = height < _OPENCODE_MOST_ROWS
    has_room = len(rows) > max(height, _OPENCODE_MOST_ROWS + 1)
    detail = f"{title}\n{text}"
    subject = text.removeprefix("$ ") if title == "# Shell command" else detail[2:]
    whole = bool(text) and fits and has_room and not _OPENCODE_HIDES.match(title)
    # Only its colour shows which button Enter would press, so the mouse points at ours first.
    point = b"\x1b[<35;%d;%dM" % (rows[buttons].index("Allow once") + 2, buttons + 1)
    return permission(subject, detail, point + ENTER, ESCAPE, whole=whole)


_CLINE_HEAD = [" Cline needs permission", "", " Approve tool call?", ""]
_CLINE_EDITS = ("editor", "edit", "write", "apply_patch")  # Of these it shows only the path.
_CLINE_FOOT_ROWS = 6


def cline(rows: list[str]) -> Dialog | None:
    rows = [row.rstrip() for row in rows]
    foot = range(len(rows))[-_CLINE_FOOT_ROWS - 1 :]
    buttons = next((y for y in reversed(foot) if rows[y].startswith("  [y] Approve")), None)
    if buttons is None or _CLINE_HEAD[0] not in rows[:buttons]:
        return None
    panel = rows[rows.index(_CLINE_HEAD[0]) : buttons]
    # At its tallest it cuts a command short, and nothing shows that.
    has_room = len(panel) + 3 < min(14, int(len(rows) * 0.38))
    asked = [row for row in panel[1:] if row][1:]
    tool, detail = "".join(asked[:1]).strip(), text_of(asked)
    whole = has_room and panel[:4] == _CLINE_HEAD and tool not in _CLINE_EDITS
    if tool == "run_commands":
        command = text_of([re.sub(r"^   \$", "", row) for row in asked[1:]])
        return permission(command, detail, b"y", b"n", whole=whole)
    return permission(detail, detail, b"y", b"n", whole=whole and not _SHORTENED.search(detail))


_KIMI_RULE = re.compile(r" ─{3,}\s*")
_KIMI_TRUST = re.compile(r" +(❯ )?Trust and continue\s*")
_KIMI_EDITS = ("▶ Write this file?", "▶ Apply these edits?")
_KIMI_HIDES = re.compile(r"(?:\.\.\.|…|to preview\))$", re.MULTILINE)


def kimi(rows: list[str]) -> Dialog | None:
    rules = [y for y, row in enumerate(rows) if _KIMI_RULE.fullmatch(row)]
    if len(rules) < 2 or rules[-1] != len(rows) - 1:
        return None
    head, *body = rows[rules[-2] + 1 : -1] or [""]
    if head.strip() == "Trust this project?":
        offered = ((y, match) for y, row in enumerate(body) if (match := _KIMI_TRUST.match(row)))
        at, choice = next(offered, (0, None))
        return trust_dialog(body[1:at], ENTER if choice[1] else UP, "project") if choice else None
    if not (menu := find_menu(body)):
        return None
    detail = text_of([head, *menu.above]).removeprefix("▶ ")
    whole = not ("scroll" in text_of(menu.below) or any(row.endswith("┃") for row in menu.above))
    start = next((y for y, row in enumerate(menu.above) if row.startswith("   $ ")), None)
    if head.strip() == "▶ Run this command?" and start is not None:
        command = text_of([re.sub(r"^   [$·] ", "   ", row) for row in menu.above[start:]])
        place = "".join(row.strip(" ┃│") for row in menu.above[:start]).partition("cwd: ")[2]
        dialog = menu_permission(menu, command, detail, whole)
        return dialog and replace(dialog, folder=place)
    whole = whole and head.strip() in _KIMI_EDITS and not _KIMI_HIDES.search(detail)
    return menu_permission(menu, detail, detail, whole)


_QWEN_MARGIN = re.compile(r" *(?:←? *[█│]|←)$")  # the mark of the focus, and a scroll bar
_QWEN_ASKS = re.compile(r"   (?:Allow execution|Apply this change|Do you want to proceed)")


def qwen(rows: list[str]) -> Dialog | None:
    """It draws no box, but only the name of a tool that waits is as far left as `  ? Shell`."""
    if any("Do you trust this folder?" in row for row in rows[-12:]) and "╰" in rows[-1]:
        menu = find_menu([row.removeprefix("   ") for row in rows])
        return menu_dialog(menu, None, subject_below=False) if menu else None
    plain = (_QWEN_MARGIN.sub("", row.rstrip()) for row in rows)
    runs = groupby(plain, key=bool)  # Its spinner may be far below.
    menu = find_menu([row for filled, run in runs for row in (run if filled else [""])])
    asks = [y for y, row in enumerate(menu.above) if _QWEN_ASKS.match(row)] if menu else []
    if not (menu and asks):
        return None
    top = max((y for y in range(asks[-1]) if menu.above[y].startswith("  ? ")), default=None)
    head, *body = menu.above[top or 0 : asks[-1]] or [""]
    detail = text_of([head, *menu.above[(top or 0) + 1 :]])
    whole = top is not None and "ctrl-s" not in text_of(menu.below)
    if head.startswith("  ? Shell ") and "" in body:
        return menu_permission(menu, _qwen_command(head, body), detail, whole)
    subject = text_of([head, *body]).removeprefix("? ")
    return menu_permission(menu, subject, detail, whole and not _SHORTENED.search(head))


def _qwen_command(head: str, body: list[str]) -> str:
    """It shows one with its description, and then bare, where wrapping may drop a word."""
    first, gap = head.removeprefix("  ? Shell "), body.index("")
    described, bare = text_of([f"    {first}", *body[:gap]]), text_of(body[gap:])
    if "" in body[gap + 1 : -1] or described.endswith(("…", "...")):
        return f"{described}\n{bare}"
    return bare if gap == 0 and first.startswith(bare) else described


_COPILOT_COUNTS = re.compile(r"^\S.* \+(\d+) -(\d+)$", re.MULTILINE)
_COPILOT_CHANGED = re.compile(r"^ *\d+ [+-](?: |$)", re.MULTILINE)


def copilot(rows: list[str]) -> Dialog | None:
    if not (rows[-1].startswith("╰") and (menu := find_menu(rows))):
        return None
    above, detail = menu.above, text_of(menu.above)
    if menu.boxed and detail.startswith("Confirm folder trust\n") and "Do you trust" in above[-2]:
        return trust_dialog(above[1:], menu.choices[0].key)
    asks = [y for y, row in enumerate(above) if row.startswith(" Do you want to ")]
    if not asks:
        return None
    frame = [y for y, row in enumerate(above) if row.startswith((" ╭─", " ╰─"))]
    if "run this command?" in above[asks[-1]] and len(frame) > 1:
        return menu_permission(menu, text_of(above[frame[0] : frame[-1]]), detail, menu.boxed)
    counted = sum(int(plus) + int(minus) for plus, minus in _COPILOT_COUNTS.findall(detail))
    whole = menu.boxed and counted == len(_COPILOT_CHANGED.findall(detail))
    return menu_permission(menu, detail, detail, whole)
