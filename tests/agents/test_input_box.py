import pytest

from autosteer.agents.input_box import find_input_box
from autosteer.agents.table import AGENTS
from tests.support.agents import SCREENS

HINTS = {"codex": "Ask Codex to do anything", "gemini": "  Type your message or @path/to/file"}


@pytest.mark.parametrize("agent", HINTS)
@pytest.mark.parametrize("draft", ["one", "one\n\ntwo\nthree\n\n\nfour", "\n\nlate", ""])
def test_a_draft_is_read_across_its_empty_rows(agent, draft):
    screen = (SCREENS / f"{agent}-idle.txt").read_text()
    assert find_input_box(AGENTS[agent].box, screen).text == ""
    typed = screen.replace(HINTS[agent], draft.replace("\n", "\n   "))
    found = find_input_box(AGENTS[agent].box, typed).text
    assert [row.strip() for row in found.split("\n")] == draft.strip().split("\n")
