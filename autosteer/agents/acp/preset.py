"""Any other agent, whose command is a preset's. We know only what it says of itself."""

from autosteer.agents.acp.adapter import adapter_for
from autosteer.agents.acp.quirks import Quirks
from autosteer.agents.chat import Json
from autosteer.agents.program import Program
from autosteer.agents.requests import Grant, Request


def _grant(request: Request, option: Json) -> Grant:
    return Grant(label=f"Answer “{option['name']}”. Only the agent knows what that covers")


ADAPTER = adapter_for(
    "acp",
    "acp",
    Program(
        name="ACP agent",
        command="",
        install_hint="Install it, or change the preset's command.",
        login_hint="Run it in a terminal and sign in, then try again.",
        arguments=lambda setup: [],
    ),
    Quirks(grant=_grant),
    {"reasoning", "live_output", "todos", "plans", "images", "models", "efforts", "context"},
)
