"""What Codex offers: its models, commands and MCP servers."""

from dataclasses import dataclass

from autosteer.agents.chat import Catalog, Json, McpServer, ModelChoice, SlashCommand
from autosteer.agents.codex.settings import USUAL_MODEL

COMMANDS = (
    SlashCommand(
        name="compact", description="Summarise the conversation to free context", argument_hint=""
    ),
    SlashCommand(
        name="review",
        description="Review the uncommitted changes, or what you describe",
        argument_hint="[what to review]",
    ),
)
_MCP_STATES = {
    "notStarted": "pending",
    "starting": "pending",
    "authenticationRequired": "needs-auth",
    "cancelled": "failed",
}


@dataclass(frozen=True)
class Skill:
    path: str
    description: str


def skills_in(listed: Json) -> dict[str, Skill]:
    return {
        str(skill["name"]): Skill(
            str(skill["path"]), str(skill.get("shortDescription") or skill["description"])[:300]
        )
        for folder in listed["data"]
        for skill in folder["skills"]
        if skill["enabled"]
    }


def models_in(listed: Json) -> list[ModelChoice]:
    return [
        ModelChoice(
            value=model["model"],
            name=model["displayName"],
            description=model["description"],
            efforts=[each["reasoningEffort"] for each in model["supportedReasoningEfforts"]],
        )
        for model in listed["data"]
    ]


def catalog(models: list[ModelChoice], usual_model: str, skills: dict[str, Skill]) -> Catalog:
    usual = next((model for model in models if model.value == usual_model), None)
    first = ModelChoice(
        value=USUAL_MODEL,
        name="Default",
        description=usual.name if usual else usual_model,
        efforts=usual.efforts if usual else [],
    )
    taken = {command.name for command in COMMANDS}
    commands = [
        SlashCommand(name=name, description=skill.description, argument_hint="")
        for name, skill in skills.items()
        if name not in taken
    ]
    return Catalog(models=[first, *models], commands=[*COMMANDS, *commands])


def mcp_server(server: Json, start_error: str) -> McpServer:
    error = start_error or server.get("toolsError") or ""
    state = server.get("runtimeStatus") or ("failed" if error else "connected")
    return McpServer(
        name=server["name"],
        status=_MCP_STATES.get(state, state),
        scope="plugin" if server.get("pluginId") else "",
        remote=bool(server.get("httpOrigin")),
        error=error,
        tools=sorted(server["tools"]),
        actions=["reconnect", "sign_in"],
    )
