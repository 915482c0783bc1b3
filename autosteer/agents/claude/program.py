"""Finding the user's `claude`, and the arguments that make it speak JSON lines."""

from collections.abc import Mapping

from autosteer.system.errors import Problem
from autosteer.system.programs import find_program, self_description

INSTALL_HINT = (
    "Install it with `npm install -g @anthropic-ai/claude-code`, "
    "or set `settings.claudePath` to where it is."
)
LOGIN_HINT = "Run `claude auth login` in a terminal, then try again."

PROTOCOL_ARGUMENTS = (
    "--input-format=stream-json",
    "--output-format=stream-json",
    "--verbose",
    "--include-partial-messages",
    "--permission-prompt-tool=stdio",
)


def find_claude(claude_path: str | None, env: Mapping[str, str]) -> str:
    if found := find_program(claude_path or "claude", env):
        return found
    where = f"at {claude_path} (`settings.claudePath`)" if claude_path else "on your PATH"
    raise Problem(f"Claude Code (`claude`) was not found {where}.", INSTALL_HINT, "no_command")


def protocol_environment(env: Mapping[str, str]) -> dict[str, str]:
    return {
        "CLAUDE_CODE_ENABLE_TODO_TOOLS": "1",
        **env,
        "CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS": "1",
    }


def version_of(program: str, env: Mapping[str, str]) -> str:
    """Empty if it does not say."""
    return self_description(program, "--version", env).partition(" ")[0][:40].strip()
