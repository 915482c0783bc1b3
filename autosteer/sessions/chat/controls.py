"""What a user can change or ask in a chat besides its prompts."""

from pydantic import Field

from autosteer.agents.adapters import ADAPTERS
from autosteer.agents.chat import McpAction, McpServer
from autosteer.sessions.chat.chat import Chat
from autosteer.sessions.model import Effort, Env, Mode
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
    given, info = wanted.model_fields_set, chat.info
    if wanted.directories is not None:
        folders = [str(user_folder(name, info.cwd)) for name in wanted.directories]
        chat.restart_with(directories=list(dict.fromkeys(folders)))
    if "max_turns" in given:
        chat.restart_with(max_turns=wanted.max_turns)
    effort, model, mode = wanted.effort, wanted.model, wanted.mode
    if "effort" in given and not chat.remember_before_start(effort=effort):
        chat.tell(lambda agent: agent.choose_effort(effort))
        chat.remember(effort=effort)
    if model and not chat.remember_before_start(model=model):
        chat.tell(lambda agent: agent.choose_model(model))
        chat.remember(model=model)
    if mode and mode != info.mode and not chat.remember_before_start(mode=mode):
        if not any(each.id == mode and each.only_at_start for each in ADAPTERS[info.program].modes):
            chat.tell(lambda agent: agent.choose_mode(mode))
        elif not chat.hibernate():
            hint = "Stop it or let it finish, then choose the mode."
            raise Problem("Claude cannot stop asking while it is at work.", hint)
        chat.remember(mode=mode)


def mcp_servers(chat: Chat, env: Env) -> list[McpServer]:
    return chat.ask(env, lambda agent: agent.mcp_servers())


def act_on_mcp(chat: Chat, env: Env, name: str, action: McpAction) -> str | None:
    """Returns the address to sign in at, if there is one."""
    mcp_servers(chat, env)  # From this the run learns which secrets an error must not show.
    return chat.ask(env, lambda agent: agent.act_on_mcp(name, action))
