"""Finding the user's `claude`, and the arguments that make it speak JSON lines."""

from collections.abc import Mapping
from pathlib import Path

from autosteer.agents.briefing import briefing
from autosteer.agents.chat import ChatSetup, ModeChoice
from autosteer.agents.claude import sandbox
from autosteer.agents.program import Program
from autosteer.system.programs import self_description

INSTALL_HINT = (
    "Install it with `npm install -g @anthropic-ai/claude-code`, "
    "or set `settings.claudePath` to where it is."
)
LOGIN_HINT = "Run `claude auth login` in a terminal, then try again."

MODES = (
    ModeChoice(id="default", label="Ask first", description="Asks before edits and commands"),
    ModeChoice(
        id="acceptEdits",
        label="Accept edits",
        description="Edits files, and asks before most commands",
    ),
    ModeChoice(id="plan", label="Plan", description="Only reads, then proposes a plan"),
    ModeChoice(id="auto", label="Auto", description="Claude Code decides what is safe to run"),
    ModeChoice(
        id="sandboxed",
        label="Sandboxed",
        description="Works unasked, but can write only its worktree. Asks for each new host",
        only_at_start=True,
    ),
    ModeChoice(
        id="bypassPermissions",
        label="Never ask",
        description="Runs anything. For this chat only",
        only_at_start=True,
    ),
)
EFFORTS = ("low", "medium", "high", "xhigh", "max")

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


def _arguments(setup: ChatSetup) -> list[str]:
    """Values are joined to their flags, so that none can be read as a flag itself."""
    if setup.reviews:
        reading = ["--tools=Read,Grep,Glob", "--permission-mode=default", "--setting-sources=user"]
        return [*_PROTOCOL_ARGUMENTS, *_NOTHING_ELSE, *reading]
    if setup.survey:
        sources = [] if setup.trusted else ["--setting-sources=user"]
        return [*_PROTOCOL_ARGUMENTS, *_NOTHING_ELSE, *sources]
    opening, facts = setup.opening, setup.facts
    id = opening.conversation_id
    conversation = [f"--resume={id}" if opening.resumes else f"--session-id={id}"]
    if opening.forks:
        up_to = f"--resume-session-at={opening.forks.line_id}"
        conversation = [f"--resume={opening.origin}", "--fork-session", up_to, *conversation]
    mode = [f"--permission-mode={setup.mode}"]
    if setup.sandbox:
        mode = sandbox.arguments(setup.sandbox, {}, facts.rules)
        facts = facts.but(directories=[], rules=[])
    options = [
        ("append-system-prompt", briefing(bool(setup.sandbox))),
        ("model", setup.model),
        ("effort", facts.effort),
        ("max-turns", facts.max_turns),
        *(("add-dir", folder) for folder in facts.directories if Path(folder).is_dir()),
        *(("allowedTools", rule) for rule in facts.rules),
    ]
    chosen = [f"--{name}={value}" for name, value in options if value]
    return [*_PROTOCOL_ARGUMENTS, *conversation, *mode, *chosen]


def _variables(_: ChatSetup, env: Mapping[str, str]) -> dict[str, str]:
    return {
        "CLAUDE_CODE_ENABLE_TODO_TOOLS": env.get("CLAUDE_CODE_ENABLE_TODO_TOOLS", "1"),
        "CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS": "1",
    }


def _version_of(program: str, env: Mapping[str, str]) -> str:
    """Return the program's version, or an empty string if it does not say."""
    return self_description(program, "--version", env).partition(" ")[0][:40].strip()


PROGRAM = Program(
    name="Claude Code",
    command="claude",
    install_hint=INSTALL_HINT,
    login_hint=LOGIN_HINT,
    arguments=_arguments,
    variables=_variables,
    configured_command=lambda config: config.settings.claude_path,
    version_of=_version_of,
)
