"""The agents that have an adapter. Other layers reach an agent's own package only through here."""

from autosteer.agents.acp import copilot, gemini, opencode, preset, qwen
from autosteer.agents.acp import usage as acp_usage
from autosteer.agents.adapter import Adapter, Hooks, TranscribedAdapter
from autosteer.agents.claude import adapter as claude
from autosteer.agents.claude import usage as claude_usage
from autosteer.agents.codex import adapter as codex
from autosteer.agents.codex import usage as codex_usage
from autosteer.agents.usage import UsageRecords

DEFAULT = claude.ADAPTER
"""The agent of a chat for which none is named, and the one that side requests go to."""

BUILT_IN: list[Adapter] = [
    DEFAULT,
    codex.ADAPTER,
    gemini.ADAPTER,
    opencode.ADAPTER,
    qwen.ADAPTER,
    copilot.ADAPTER,
]
ADAPTERS = {adapter.id: adapter for adapter in (*BUILT_IN, preset.ADAPTER)}
TRANSCRIBED = {id: each for id, each in ADAPTERS.items() if isinstance(each, TranscribedAdapter)}
OF_PRESETS = preset.ADAPTER.id
"""The id of the adapter that runs a preset's command, which speaks the Agent Client Protocol."""

USAGE_RECORDS: dict[str, UsageRecords] = {
    "claude": claude_usage,
    "codex": codex_usage,
    "gemini": acp_usage.Gemini(),
    "opencode": acp_usage.OpenCode(),
    "qwen": acp_usage.Qwen(),
    "github-copilot": acp_usage.Copilot(),
}


def hooks_of(agent_id: str) -> Hooks | None:
    return TRANSCRIBED[agent_id].hooks if agent_id in TRANSCRIBED else None
