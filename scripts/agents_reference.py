"""Writes the tables of docs/chat-agents.md from what each agent's adapter declares."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from autosteer.agents.abilities import MEANINGS
from autosteer.agents.adapters import BUILT_IN

PAGE = Path(__file__).parents[1] / "docs/chat-agents.md"
HEADING = "## What each can do\n"


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _lines() -> Iterator[str]:
    yield ""
    yield "A control that an agent lacks is not shown, and its option is refused."
    yield ""
    yield _row(["", *(adapter.program.name for adapter in BUILT_IN)])
    yield "|---" * (len(BUILT_IN) + 1) + "|"
    yield _row(["`--chat`", *(f"`{adapter.chat_id}`" for adapter in BUILT_IN)])
    for ability, meaning in MEANINGS.items():
        yield _row([meaning, *("Yes" if ability in each.abilities else "No" for each in BUILT_IN)])
    yield from (
        "",
        "## Modes",
        "",
        "| Agent | `--mode` | Shown as | The agent |",
        "|---|---|---|---|",
    )
    for adapter in BUILT_IN:
        for at, mode in enumerate(adapter.modes):
            name = "" if at else adapter.program.name
            yield _row([name, f"`{mode.id}`", mode.label, mode.description])
    yield ""


def page() -> str:
    return PAGE.read_text().partition(HEADING)[0] + HEADING + "\n".join(_lines())


if __name__ == "__main__":
    PAGE.write_text(page())
