"""The models and commands that the user's `claude` offers in a folder, asked of it afresh."""

from contextlib import closing
from pathlib import Path
from typing import Any

from autosteer.agents.claude.program import PROTOCOL_ARGUMENTS, find_claude
from autosteer.projects.start_folder import working_folder
from autosteer.sessions.chat.process import ChatProcess
from autosteer.sessions.context import SessionContext
from autosteer.sessions.model import Env
from autosteer.sessions.runs import Launch
from autosteer.sessions.workplace import require_folder
from autosteer.system.model import Model

_NOTHING_ELSE = (
    "--strict-mcp-config",
    "--no-session-persistence",
    '--settings={"disableAllHooks":true}',
)


class ModelChoice(Model):
    value: str
    name: str
    description: str
    efforts: list[str]


class SlashCommand(Model):
    name: str
    description: str
    argument_hint: str


class Catalog(Model):
    models: list[ModelChoice]
    commands: list[SlashCommand]


def read_catalog(
    context: SessionContext, project_id: str, folder: Path, start: str, client_env: Env
) -> Catalog:
    require_folder(folder)
    env = context.environments.for_child(client_env)
    claude = find_claude(context.projects.settings(project_id).settings.claude_path, env)
    argv = [claude, *PROTOCOL_ARGUMENTS, *_NOTHING_ELSE]
    if context.trust.review(project_id, folder, start).findings:
        argv.append("--setting-sources=user")
    launch = Launch(argv, working_folder(folder, start), env)
    with closing(ChatProcess(launch, context.scheduler)) as process:
        process.listen(lambda _: None, lambda _: None)
        offered: dict[str, Any] = process.answer_to("initialize")
    return Catalog(
        models=[
            ModelChoice(
                value=model["value"],
                name=model.get("displayName", model["value"]),
                description=model.get("description", ""),
                efforts=model.get("supportedEffortLevels", []),
            )
            for model in offered.get("models", [])
        ],
        commands=[
            SlashCommand(
                name=command["name"],
                description=command.get("menuDescription") or command.get("description", "")[:300],
                argument_hint=str(command.get("argumentHint") or ""),
            )
            for command in offered.get("commands", [])
            if not command["name"].startswith("_")
        ],
    )
