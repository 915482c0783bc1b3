"""Gemini CLI."""

import re

from autosteer.agents.acp import quirks, tools
from autosteer.agents.acp.adapter import adapter_for
from autosteer.agents.chat import ChatSetup, Json
from autosteer.agents.program import Env, Program
from autosteer.agents.requests import Grant, Request

_TRUST = "GEMINI_CLI_TRUST_WORKSPACE"
_PLAN_TITLE = "Requesting plan approval for: "
_FOR_NOW = "until Gemini restarts"


def _variables(setup: ChatSetup, env: Env) -> dict[str, str]:
    """It has no mode but the default in a folder that it does not trust."""
    return {_TRUST: env.get(_TRUST, "true") if setup.trusted else "false"}


def _amend(update: Json) -> Json:
    """It never sends a tool's input. A command's title is the command itself."""
    match update:
        case {"sessionUpdate": "agent_thought_chunk", "content": {"text": str(text)}} if (
            text.startswith("**")
        ):
            # Each is a whole thought, under a heading that may be empty.
            thought = text.removeprefix("****\n") + "\n\n"
            return update | {"content": {"type": "text", "text": thought}}
        case {"kind": "execute", "status": "pending" | "in_progress", "title": str(command)}:
            given = {"command": command, "description": tools.output_of(update)}
            return update | {"rawInput": given, "content": []}
        case {"kind": "execute", "content": [{"content": {"text": str(text)}}]}:
            # It pads the lines to the width of a terminal.
            output = "\n".join(line.rstrip(" ") for line in text.split("\n"))
            return update | {"content": tools.as_content(output)}
        case {"toolCallId": str(id), "title": str(title)} if id.startswith("exit_plan_mode"):
            return update | {
                "kind": "switch_mode",
                "name": "Plan",
                "locations": [{"path": title.removeprefix(_PLAN_TITLE)}],
            }
    return update


def _grant(request: Request, option: Json) -> Grant | None:
    match option["optionId"], request.category:
        case "proceed_always", "edit":
            return quirks.ACCEPT_EDITS
        case "proceed_always", "execute":
            return Grant(
                label=f"Allow the programs in this command, with any arguments, {_FOR_NOW}"
            )
        case "proceed_always_server" | "proceed_always_tool", _:
            return Grant(label=str(option["name"]).replace("for this session", _FOR_NOW))
    return None


ADAPTER = adapter_for(
    "gemini",
    "gemini",
    Program(
        name="Gemini",
        command="gemini",
        install_hint="Install it with `npm install -g @google/gemini-cli`.",
        login_hint="Run `gemini` in a terminal and sign in, then try again.",
        arguments=lambda setup: ["--acp"],
        variables=_variables,
    ),
    quirks.Quirks(
        modes=(
            quirks.asking("default"),
            quirks.accepting_edits("autoEdit"),
            quirks.mode("plan", "plan", "Plan", "Only reads, then proposes a plan"),
            quirks.never_asking("yolo"),
        ),
        grant=_grant,
        amend=_amend,
        mode_text=re.compile(r"\[MODE_UPDATE\] (\w+)"),
        retry_text=re.compile(r"(?s)\[Retry \d+/\d+\] (.*)"),
        invented=re.compile(
            r"(?s)\A\s*<(?:session|hook)_context>.*"
            r"|\[Function (?:Call|Response): [^]\n]*\]|\[Thought: \w+\]"
            r"|\s*--- Content from referenced files ---.*"
        ),
        links_drop_images=True,
        goes_on_when_denied=True,
        forgets_cut_turns=True,
    ),
    {"reasoning", "plans", "images", "models", "context", "terminal", "usage"},
)
