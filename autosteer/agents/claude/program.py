"""Finding the user's `claude`, and the arguments that make it speak JSON lines."""

from collections.abc import Mapping
from pathlib import Path

from autosteer.agents.chat import Opening
from autosteer.agents.facts import ChatFacts
from autosteer.config.schema import Config, PermissionMode
from autosteer.system.errors import Problem
from autosteer.system.programs import find_program, self_description

INSTALL_HINT = (
    "Install it with `npm install -g @anthropic-ai/claude-code`, "
    "or set `settings.claudePath` to where it is."
)
LOGIN_HINT = "Run `claude auth login` in a terminal, then try again."

_PROTOCOL_ARGUMENTS = (
    "--input-format=stream-json",
    "--output-format=stream-json",
    "--verbose",
    "--include-partial-messages",
    "--permission-prompt-tool=stdio",
)
_NOTHING_ELSE = (
    "--strict-mcp-config",
    "--no-session-persistence",
    '--settings={"disableAllHooks":true}',
)


def configured_command(config: Config) -> str | None:
    return config.settings.claude_path


def find(command: str | None, env: Mapping[str, str]) -> str:
    if found := find_program(command or "claude", env):
        return found
    where = f"at {command} (`settings.claudePath`)" if command else "on your PATH"
    raise Problem(f"Claude Code (`claude`) was not found {where}.", INSTALL_HINT, "no_command")


def chat_arguments(
    opening: Opening, mode: PermissionMode, model: str | None, facts: ChatFacts
) -> list[str]:
    """Values are joined to their flags, so that none can be read as a flag itself."""
    id = opening.conversation_id
    conversation = [f"--resume={id}" if opening.resumes else f"--session-id={id}"]
    if opening.forks:
        origin, line_id = opening.forks
        forking = [f"--resume={origin}", "--fork-session", f"--resume-session-at={line_id}"]
        conversation = [*forking, *conversation]
    options = [
        ("permission-mode", mode),
        ("model", model),
        ("effort", facts.effort),
        ("max-turns", facts.max_turns),
        *(("add-dir", folder) for folder in facts.directories if Path(folder).is_dir()),
        *(("allowedTools", rule) for rule in facts.rules),
    ]
    chosen = [f"--{name}={value}" for name, value in options if value]
    return [*_PROTOCOL_ARGUMENTS, *conversation, *chosen]


def catalog_arguments(trusted: bool) -> list[str]:
    return [*_PROTOCOL_ARGUMENTS, *_NOTHING_ELSE, *([] if trusted else ["--setting-sources=user"])]


def chat_environment(env: Mapping[str, str]) -> dict[str, str]:
    return {
        "CLAUDE_CODE_ENABLE_TODO_TOOLS": "1",
        **env,
        "CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS": "1",
    }


def version_of(program: str, env: Mapping[str, str]) -> str:
    """Return the program's version, or an empty string if it does not say."""
    return self_description(program, "--version", env).partition(" ")[0][:40].strip()
