"""The parts of Codex, put together."""

from autosteer.agents.abilities import Ability
from autosteer.agents.adapter import Adapter, FindItem
from autosteer.agents.chat import ChatProtocol, ChatSetup
from autosteer.agents.codex import sandbox
from autosteer.agents.codex.program import PROGRAM
from autosteer.agents.codex.settings import MODES, terminal_arguments
from autosteer.agents.program import Env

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
        "reviews",
    }
)


def _protocol(setup: ChatSetup, env: Env, find: FindItem) -> ChatProtocol:
    from autosteer.agents.codex.chat import CodexChat  # Only now, so that the server starts sooner.

    return CodexChat(setup, env, find)


ADAPTER = Adapter(
    id="codex",
    chat_id="codex",
    program=PROGRAM,
    protocol=_protocol,
    abilities=_ABILITIES,
    modes=MODES,
    sandbox=sandbox,
    holes_in_reviews=lambda env: sandbox.widenings(env, None),
    # A turn keeps the sandbox that it began with, and so do the commands that outlive it.
    has_mode_from_start=True,
    terminal_arguments=terminal_arguments,
)
