"""What decides where a Claude Code sends its requests."""

import hashlib
import re
from collections.abc import Mapping
from typing import Any

_ROUTING_VARIABLE = re.compile(
    r"ANTHROPIC_\w*BASE_URL|CLAUDE_CONFIG_DIR|CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE)"
)
_ACCOUNT_VARIABLE = re.compile(r"ANTHROPIC_(API_KEY|AUTH_TOKEN)|CLAUDE_CODE_OAUTH_TOKEN")


def route_of(env: Mapping[str, str]) -> str:
    """Equal for environments that lead to the same provider, and empty for the usual one."""
    chosen = sorted(
        item for item in env.items() if item[1] and _ROUTING_VARIABLE.fullmatch(item[0])
    )
    return hashlib.sha256(ascii(chosen).encode()).hexdigest()[:16] if chosen else ""


def chooses_provider(settings: Mapping[str, Any]) -> bool:
    """Whether a file of Claude's settings names a provider, or an account, of its own."""
    env = settings.get("env")
    names = env if isinstance(env, dict) else {}
    routes = any(_ROUTING_VARIABLE.fullmatch(n) or _ACCOUNT_VARIABLE.fullmatch(n) for n in names)
    return routes or "apiKeyHelper" in settings
