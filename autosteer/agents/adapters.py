"""The agents that have an adapter. Other layers reach an agent's own package only through here."""

from autosteer.agents.adapter import Adapter, Hooks
from autosteer.agents.claude import (
    ask_rules,
    edits,
    hooks,
    oneshot,
    prices,
    program,
    providers,
    transcripts,
)
from autosteer.agents.claude.chat import MODES, ClaudeChat
from autosteer.agents.table import CLAUDE

DEFAULT = Adapter(
    id=CLAUDE.id,
    modes=MODES,
    protocol=ClaudeChat,
    program=program,
    transcripts=transcripts,
    prices=prices,
    edits=edits,
    providers=providers,
    oneshot=oneshot,
    hooks=hooks,
    ask_rules=ask_rules,
)
"""The agent of a new chat, and the one that side requests go to."""

ADAPTERS = {adapter.id: adapter for adapter in [DEFAULT]}


def hooks_of(agent_id: str) -> Hooks | None:
    return ADAPTERS[agent_id].hooks if agent_id in ADAPTERS else None
