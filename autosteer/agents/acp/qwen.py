"""Qwen Code."""

from pathlib import Path

from autosteer.agents.acp import quirks, tools
from autosteer.agents.acp.adapter import adapter_for
from autosteer.agents.chat import ChatSetup, Json
from autosteer.agents.program import Env, Program
from autosteer.agents.requests import Grant, Request

_TRUSTS_ITS_FOLDER = Path(__file__).with_name("qwen_trust.json")
_SETTINGS = {
    "proceed_always_project": "the project's .qwen/settings.json",
    "proceed_always_user": "~/.qwen/settings.json",
}


def _variables(setup: ChatSetup, env: Env) -> dict[str, str]:
    """If the user has turned its folder trust on, a new worktree would have only one mode."""
    if setup.contained or not setup.trusted:
        return {}
    return {"QWEN_CODE_TRUSTED_FOLDERS_PATH": str(_TRUSTS_ITS_FOLDER)}


def _amend(update: Json) -> Json:
    match update:
        case {"rawOutput": {"type": "shell_result", "output": str(output), "exitCode": 0}}:
            # The content is the report that the model gets.
            return update | {"content": tools.as_content(output)}
        case {
            "sessionUpdate": "user_message_chunk",
            "_meta": {"qwenTranscript": {"sourceRecordIds": [str(record), *_]}},
        }:
            return update | {"messageId": record}
    return update


def _grant(request: Request, option: Json) -> Grant | None:
    rules = str(option["name"]).partition(": ")[2]
    if option["optionId"] in _SETTINGS and rules:
        return Grant(label=f"Allow {rules} in {_SETTINGS[option['optionId']]}", lasts="always")
    is_about_edits = request.category == "edit" or request.kind == "plan"
    return (
        quirks.ACCEPT_EDITS if option["optionId"] == "proceed_always" and is_about_edits else None
    )


ADAPTER = adapter_for(
    "qwen",
    "qwen",
    Program(
        name="Qwen Code",
        command="qwen",
        install_hint="Install it with `npm install -g @qwen-code/qwen-code`. It needs Node 22.",
        login_hint="Run `qwen` in a terminal and sign in with /auth, then try again.",
        arguments=lambda setup: ["--acp"],
        variables=_variables,
    ),
    quirks.Quirks(
        modes=(
            quirks.asking("default"),
            quirks.accepting_edits("auto-edit"),
            quirks.mode("plan", "plan", "Plan", "Only reads, then proposes a plan"),
            quirks.mode("auto", "auto", "Auto", "A model decides what is safe to run"),
            quirks.never_asking("yolo"),
        ),
        grant=_grant,
        wake_ups=("cron_create", "loop_wakeup"),
        amend=_amend,
        # The other one goes back to the mode before the plan, which may be one that does not ask.
        plain_yes="proceed_once",
    ),
    {"reasoning", "questions", "plans", "images", "models", "context", "terminal", "usage"},
)
