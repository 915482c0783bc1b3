"""What a user can change or ask in a chat besides its prompts."""

from collections.abc import Callable

from pydantic import Field

from autosteer.agents.chat import Call, ChatProtocol, Choice, McpAction, McpServer
from autosteer.sessions.chat.chat import Chat
from autosteer.sessions.model import Effort, Env, Mode
from autosteer.sessions.sandboxing import would_widen
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.system.user_paths import user_folder


class Choices(Model):
    """What is left out stays as it is."""

    mode: Mode | None = None
    model: str | None = Field(default=None, max_length=200)
    effort: Effort | None = None
    directories: list[str] | None = Field(default=None, max_length=100)
    max_turns: int | None = Field(default=None, gt=0)


def configure(chat: Chat, wanted: Choices) -> None:
    given, info, agent = wanted.model_fields_set, chat.info, chat.agent
    effort, model, mode = wanted.effort, wanted.model, wanted.mode
    agent.check_choices(mode, effort)
    if mode == "sandboxed":
        chat.require_able_to_sandbox()
    if wanted.directories and (mode or info.mode) == "sandboxed":
        raise would_widen()
    if wanted.directories is not None:
        agent.require("directories", "cannot be given more folders")
        folders = [str(user_folder(name, info.cwd)) for name in wanted.directories]
        chat.restart_with(directories=list(dict.fromkeys(folders)))
    if "max_turns" in given:
        agent.require("max_turns", "cannot be given a limit of turns")
        chat.restart_with(max_turns=wanted.max_turns)
    if "effort" in given:
        _choose(chat, {"effort": effort}, lambda protocol: protocol.choose_effort(effort))
    if model:
        _choose(chat, {"model": model}, lambda protocol: protocol.choose_model(model))
    if mode and mode != info.mode:
        _choose_mode(chat, mode)


def _choose(
    chat: Chat, choice: Choice, call: Callable[[ChatProtocol], Call[object] | None]
) -> None:
    if not chat.remember_before_start(**choice):
        chat.tell(call)
        chat.remember(**choice)


def _choose_mode(chat: Chat, mode: Mode) -> None:
    """A mode is shown only once it holds, so one that needs a new process waits for no turn."""
    adapter = chat.agent.adapter
    at_start = any(each.id == mode and each.only_at_start for each in adapter.modes)
    at_start |= chat.info.mode == "sandboxed"
    if not at_start and not adapter.has_mode_from_start:
        _choose(chat, {"mode": mode}, lambda protocol: protocol.choose_mode(mode))
    elif not chat.remember_before_start(mode=mode):
        if not chat.end_if_at_rest():
            cause = f"{chat.agent.name} cannot be put into that mode while it is at work."
            raise Problem(cause, "Stop it or let it finish, then choose the mode.")
        chat.remember(mode=mode)


def mcp_servers(chat: Chat, env: Env) -> list[McpServer]:
    chat.agent.require("mcp", "has no MCP servers that a chat can manage", "Use its own settings.")
    return chat.ask(env, lambda agent: agent.mcp_servers())


def act_on_mcp(chat: Chat, env: Env, name: str, action: McpAction) -> str | None:
    """Returns the address to sign in at, if there is one."""
    mcp_servers(chat, env)  # From this the run learns which secrets an error must not show.
    return chat.ask(env, lambda agent: agent.act_on_mcp(name, action))
