"""The parts of Codex, put together."""

from autosteer.agents.abilities import Ability
from autosteer.agents.adapter import Adapter
from autosteer.agents.codex.chat import CodexChat
from autosteer.agents.codex.program import PROGRAM
from autosteer.agents.codex.settings import MODES, terminal_arguments

_ABILITIES: frozenset[Ability] = frozenset(
    {
        "steering",
        "reasoning",
        "live_output",
        "todos",
        "questions",
        "plans",
        "images",
        "models",
        "efforts",
        "context",
        "forks",
        "terminal",
        "usage",
        "limits",
        "mcp",
    }
)

ADAPTER = Adapter(
    id="codex",
    chat_id="codex",
    program=PROGRAM,
    protocol=CodexChat,
    abilities=_ABILITIES,
    modes=MODES,
    # A turn keeps the sandbox that it began with, and so do the commands that outlive it.
    chosen_at_start=frozenset({"mode"}),
    terminal_arguments=terminal_arguments,
)
