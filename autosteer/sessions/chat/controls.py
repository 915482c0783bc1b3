"""What a user can change or ask in a chat besides its prompts."""

from typing import Any, Literal

from pydantic import Field

from autosteer.sessions.chat.chat import Chat
from autosteer.sessions.model import Effort, Env, Mode
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.system.user_paths import user_folder

McpAction = Literal["reconnect", "enable", "disable", "sign_in", "sign_out"]

_MCP_REQUESTS: dict[McpAction, tuple[str, dict[str, object]]] = {
    "reconnect": ("mcp_reconnect", {}),
    "enable": ("mcp_toggle", {"enabled": True}),
    "disable": ("mcp_toggle", {"enabled": False}),
    "sign_in": ("mcp_authenticate", {}),
    "sign_out": ("mcp_clear_auth", {}),
}


class Choices(Model):
    """What is left out stays as it is."""

    mode: Mode | None = None
    model: str | None = Field(default=None, max_length=200)
    effort: Effort | None = None
    directories: list[str] | None = Field(default=None, max_length=100)
    max_turns: int | None = Field(default=None, gt=0)


class McpServer(Model):
    name: str
    status: str
    scope: str
    remote: bool  # only these have a sign-in
    error: str
    tools: list[str]


def configure(chat: Chat, wanted: Choices) -> None:
    given, info = wanted.model_fields_set, chat.info
    if wanted.directories is not None:
        folders = [str(user_folder(name, info.cwd)) for name in wanted.directories]
        chat.restart_with(directories=list(dict.fromkeys(folders)))
    if "max_turns" in given:
        chat.restart_with(max_turns=wanted.max_turns)
    if "effort" in given and not chat.remember_before_start(effort=wanted.effort):
        chat.tell("apply_flag_settings", settings={"effortLevel": wanted.effort})
        chat.remember(effort=wanted.effort)
    if wanted.model and not chat.remember_before_start(model=wanted.model):
        chat.tell("set_model", model=wanted.model)
        chat.remember(model=wanted.model)
    if (
        wanted.mode
        and wanted.mode != info.mode
        and not chat.remember_before_start(mode=wanted.mode)
    ):
        if wanted.mode != "bypassPermissions":
            chat.tell("set_permission_mode", mode=wanted.mode)
        elif not chat.hibernate():  # Claude Code takes this mode only when it starts.
            hint = "Stop it or let it finish, then choose the mode."
            raise Problem("Claude cannot stop asking while it is at work.", hint)
        chat.remember(mode=wanted.mode)


def mcp_servers(chat: Chat, env: Env) -> list[McpServer]:
    servers: list[dict[str, Any]] = chat.ask(env, "mcp_status").get("mcpServers", [])
    return [
        McpServer(
            **{name: str(server.get(name) or "") for name in ("name", "status", "scope", "error")},
            remote=server.get("remote", False),
            tools=[tool["name"] for tool in server.get("tools") or []],
        )
        for server in servers
    ]


def act_on_mcp(chat: Chat, env: Env, name: str, action: McpAction) -> str | None:
    """Returns the address to sign in at, if there is one."""
    mcp_servers(chat, env)  # From this the run learns which secrets an error must not show.
    subtype, fields = _MCP_REQUESTS[action]
    return chat.ask(env, subtype, serverName=name, **fields).get("authUrl")
