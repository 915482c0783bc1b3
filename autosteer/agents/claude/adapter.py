"""The parts of Claude Code, put together."""

from autosteer.agents.abilities import MEANINGS
from autosteer.agents.adapter import FindItem, TranscribedAdapter
from autosteer.agents.chat import ChatProtocol, ChatSetup, ModelChoice
from autosteer.agents.claude import (
    ask_rules,
    edits,
    hooks,
    oneshot,
    prices,
    providers,
    sandbox,
    transcripts,
)
from autosteer.agents.claude.program import EFFORTS, MODES, PROGRAM
from autosteer.agents.program import Env
from autosteer.agents.table import CLAUDE


def _protocol(setup: ChatSetup, env: Env, find: FindItem) -> ChatProtocol:
    from autosteer.agents.claude.chat import ClaudeChat  # Only now, so the server starts sooner.

    return ClaudeChat(setup, env, find)


ADAPTER = TranscribedAdapter(
    id=CLAUDE.id,
    chat_id=CLAUDE.id,
    program=PROGRAM,
    protocol=_protocol,
    abilities=frozenset(MEANINGS) - {"live_output"},
    modes=MODES,
    sandbox=sandbox,
    efforts=EFFORTS,
    aliases=[
        ModelChoice(value=name.lower(), name=name, description="", efforts=[])
        for name in ("Default", "Opus", "Sonnet", "Haiku")
    ],
    transcripts=transcripts,
    prices=prices,
    edits=edits,
    providers=providers,
    oneshot=oneshot,
    hooks=hooks,
    ask_rules=ask_rules,
)
