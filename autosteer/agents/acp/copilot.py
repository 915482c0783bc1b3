"""GitHub Copilot CLI."""

import re

from autosteer.agents.acp import quirks, tools
from autosteer.agents.acp.adapter import adapter_for
from autosteer.agents.chat import ChatSetup, Json
from autosteer.agents.program import Env, Program
from autosteer.agents.requests import Grant, Request

_MODES = "https://agentclientprotocol.com/protocol/session-modes#"
_RECEIPT = re.compile(r"<shellId: \S+ completed with exit code 0>\Z")
_NEEDLESS = re.compile(r"Info: (?:/.*|Operation cancelled by user)")  # The tool's item says it.


def _arguments(setup: ChatSetup) -> list[str]:
    return ["--acp", *(["--allow-tool=write"] if setup.mode == "acceptEdits" else [])]


def _variables(setup: ChatSetup, env: Env) -> dict[str, str]:
    return {"COPILOT_ALLOW_ALL": "false"}


def _amend(update: Json) -> Json:
    match update:
        case {"status": "completed", "content": [{"content": {"text": str(output)}}]}:
            return update | {"content": tools.as_content(_RECEIPT.sub("", output))}
        case {"sessionUpdate": "agent_message_chunk", "content": {"text": str(text)}} if (
            _NEEDLESS.fullmatch(text)
        ):
            return update | {"content": {"type": "text", "text": ""}}
    return update


def _grant(request: Request, option: Json) -> Grant | None:
    match request.category, request.input:
        case "execute", {"commands": [_, *_] as commands}:
            return Grant(label=f"Allow {', '.join(commands)} until Copilot restarts")
        case "edit", _:
            return Grant(label="Allow all edits until Copilot restarts")
    return None


ADAPTER = adapter_for(
    "github-copilot",
    "copilot",
    Program(
        name="Copilot",
        command="copilot",
        install_hint="Install it with `npm install -g @github/copilot`.",
        login_hint="Run `copilot login` in a terminal, then try again.",
        arguments=_arguments,
        variables=_variables,
    ),
    quirks.Quirks(
        modes=(
            quirks.asking(f"{_MODES}agent"),
            quirks.accepting_edits(f"{_MODES}agent"),
            quirks.mode("plan", f"{_MODES}plan", "Plan", "Edits nothing, and works out a plan"),
            quirks.never_asking(f"{_MODES}agent"),
        ),
        allow_all="allow_all",
        grant=_grant,
        amend=_amend,
        retry_text=re.compile(r"Info: (.*Retrying\.\.\.)"),
        aside_text=re.compile(r"(?s)(?:Info|Warning): (.+)"),
        error_text=re.compile(r"(?s)Error: (.+)"),
    ),
    {"reasoning", "live_output", "images", "context", "terminal", "usage"},
    has_mode_from_start=True,
    terminal_variables=_variables,
)
