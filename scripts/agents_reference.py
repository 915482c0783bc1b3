"""Writes the manual's tables of abilities and modes from what each agent's adapter declares."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from autosteer.agents.abilities import MEANINGS
from autosteer.agents.adapters import BUILT_IN

DOCS = Path(__file__).parents[1] / "docs"


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _abilities() -> Iterator[str]:
    yield "A control that an agent lacks is not shown, and its option is refused."
    yield ""
    yield _row(["`--chat`", *(f"`{adapter.chat_id}`" for adapter in BUILT_IN)])
    yield "|---" * (len(BUILT_IN) + 1) + "|"
    for ability, meaning in MEANINGS.items():
        yield _row([meaning, *("Yes" if ability in each.abilities else "No" for each in BUILT_IN)])


def _modes() -> Iterator[str]:
    agents: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for adapter in BUILT_IN:
        for mode in adapter.modes:
            agents[f"{mode.label}, `{mode.id}`"][mode.description].append(adapter.program.name)
    yield from ("| Mode | Agent | What it does |", "|---|---|---|")
    for name, meanings in agents.items():
        for at, (meaning, names) in enumerate(meanings.items()):
            yield _row(["" if at else name, ", ".join(names), meaning])


def pages() -> Iterator[tuple[Path, str]]:
    for name, heading, lines in (
        ("chat-agents.md", "## What each can do\n", _abilities()),
        ("permissions.md", "### What each mode allows\n", _modes()),
    ):
        before = (DOCS / name).read_text().partition(heading)[0]
        yield DOCS / name, "\n".join([before + heading, *lines, ""])


if __name__ == "__main__":
    for file, text in pages():
        file.write_text(text)
