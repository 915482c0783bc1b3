"""OpenCode."""

import re
from dataclasses import replace
from functools import partial

from autosteer.agents.acp import opencode_settings, quirks
from autosteer.agents.acp.adapter import adapter_for
from autosteer.agents.chat import ChatSetup, Json
from autosteer.agents.program import Env, Program
from autosteer.agents.requests import Grant, Request
from autosteer.system.errors import Problem

_HOSTED = re.compile(r" OpenCode\b(?! Go)")  # as its input box names the provider
_ALWAYS = {
    "execute": "Allow the programs in this command (of some, such as git, only this subcommand), "
    "with any arguments,",
    "edit": "Allow all edits",
    "fetch": "Allow every address",
}


def _grant(request: Request, option: Json) -> Grant | None:
    covered = _ALWAYS.get(request.category)
    return Grant(label=f"{covered} until OpenCode restarts") if covered else None


def _at_start(known: quirks.Quirks, setup: ChatSetup, env: Env) -> quirks.Quirks:
    """Unless its settings name a model that it has, it picks one of its own service's.

    It does so even for someone who has signed in to another provider.
    """
    named = opencode_settings.settings_of(setup, env).get("model")
    has_account = not setup.contained and opencode_settings.has_own_account(env)

    def refusal_of(model: str) -> Problem | None:
        is_its_own = model.startswith("opencode/") and not has_account
        # A conversation goes on with its own model, and a name may hold a variable.
        is_a_stand_in = named and not setup.opening.resumes and "{" not in str(named)
        if model == named or not (is_its_own or is_a_stand_in):
            return None
        cause = f"OpenCode would send your prompts to {model}, which you have not chosen."
        hint = "Pick a model for this chat, or run `opencode auth login`. Then try again."
        return Problem(cause, hint, "no_model")

    if setup.mode != "bypassPermissions":
        known = replace(known, mute_subagents=True, amend=_without_review)
    return replace(known, refusal_of=refusal_of)


def _terminal_objection(setup: ChatSetup, env: Env, shown: str | None) -> str:
    own_env = {} if setup.contained else env
    named = opencode_settings.settings_of(setup, env).get("model")
    chosen = [setup.model, named, opencode_settings.last_picked_model(own_env)]
    if opencode_settings.has_own_account(own_env):
        return ""
    if shown is None and not any(chosen):
        return "OpenCode has no model that you chose, and would pick a hosted one of its own."
    if _HOSTED.search(shown or "") and not any(str(m).startswith("opencode/") for m in chosen):
        return (
            "OpenCode would send this prompt to a hosted model of its own, which you have not "
            "chosen. The prompt waits until you pick one with /models in its terminal."
        )
    return ""


def _without_review(update: Json) -> Json:
    """It is the work of a subagent, which would wait for ever at its first command."""
    if isinstance(commands := update.get("availableCommands"), list):
        return update | {"availableCommands": [c for c in commands if c["name"] != "review"]}
    return update


ADAPTER = adapter_for(
    "opencode",
    "opencode",
    Program(
        name="OpenCode",
        command="opencode",
        install_hint="Install it with `npm install -g opencode-ai`.",
        login_hint="Run `opencode auth login` in a terminal, then try again.",
        arguments=lambda setup: ["acp"],
        variables=opencode_settings.variables,
    ),
    quirks.Quirks(
        modes=(
            quirks.asking("build"),
            quirks.accepting_edits("build"),
            quirks.mode("plan", "plan", "Plan", "Edits nothing, and asks before commands"),
            quirks.mode(
                "bypassPermissions",
                "build",
                "Never ask",
                "Runs all that its own settings allow, which by default is nearly anything",
            ),
        ),
        grant=_grant,
    ),
    {
        "reasoning",
        "live_output",
        "todos",
        "images",
        "models",
        "efforts",
        "context",
        "terminal",
        "usage",
    },
    at_start=_at_start,
    has_mode_from_start=True,
    terminal_variables=partial(opencode_settings.variables, subagents=True),
    terminal_objection=_terminal_objection,
)
