"""The parts of Claude Code, put together."""

from autosteer.agents.abilities import MEANINGS
from autosteer.agents.adapter import TranscribedAdapter
from autosteer.agents.chat import ModelChoice
from autosteer.agents.claude import ask_rules, edits, hooks, oneshot, prices, providers, transcripts
from autosteer.agents.claude.chat import EFFORTS, MODES, ClaudeChat
from autosteer.agents.claude.program import PROGRAM
from autosteer.agents.table import CLAUDE

ADAPTER = TranscribedAdapter(
    id=CLAUDE.id,
    chat_id=CLAUDE.id,
    program=PROGRAM,
    protocol=ClaudeChat,
    abilities=frozenset(MEANINGS) - {"live_output"},
    modes=MODES,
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
