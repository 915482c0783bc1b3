"""Commands for agents: which there are, the two views of a conversation, status hooks."""

from contextlib import suppress
from pathlib import Path

from autosteer.agents.table import AGENTS
from autosteer.config.schema import Config
from autosteer.reactions.status_hooks import HookRun
from autosteer.server.commands.refs import ProjectScope, SessionRef
from autosteer.server.commands.registry import Call, Commands, Nothing
from autosteer.sessions.chat.agents import chat_agents, default_chat_agent
from autosteer.sessions.model import SessionInfo
from autosteer.sessions.presets import PresetChoice, offered
from autosteer.system.errors import Problem
from autosteer.system.model import Model

commands = Commands()


class PresetList(Model):
    presets: list[PresetChoice]
    ask: bool  # show the picker for each new terminal
    agents: dict[str, str]  # the names of those whose state can be read, by id


class ChatChoice(Model):
    id: str  # for the `chat` of a new session
    name: str
    program: str  # the id of its traits
    default: bool


class SwitchView(SessionRef):
    confirmed: bool = False


@commands.add("preset.list")
def list_presets(call: Call, scope: ProjectScope) -> PresetList:
    config, folder = _settings_and_folder(call, scope)
    presets = offered(config, call.child_env(), folder)
    return PresetList(
        presets=presets,
        ask=config.command_presets.select_preset_on_start,
        agents={agent.id: agent.name for agent in AGENTS.values()},
    )


@commands.add("chat.agents")
def list_chat_agents(call: Call, scope: ProjectScope) -> list[ChatChoice]:
    """List the agents that are installed, which may be none."""
    config, folder = _settings_and_folder(call, scope)
    env, last, default = call.child_env(), call.services.context.records.last_chat_agent(), None
    with suppress(Problem):  # There are several, and none has been used.
        default = default_chat_agent(config, env, last).id
    return [
        ChatChoice(id=each.id, name=each.name, program=each.adapter.id, default=each.id == default)
        for each in chat_agents(config)
        if each.is_installed(config, env, folder)
    ]


@commands.add("session.switch")
def switch(call: Call, wanted: SwitchView) -> SessionInfo:
    session = call.services.sessions.get(wanted.id)
    session.switch(call.env, wanted.confirmed)
    return session.info


@commands.add("session.dismiss")
def dismiss(call: Call, ref: SessionRef) -> None:
    call.services.sessions.get(ref.id).update(notice="")


@commands.add("hook.runs")
def hook_runs(call: Call, _: Nothing) -> list[HookRun]:
    return list(call.services.status_hooks.runs)


def _settings_and_folder(call: Call, scope: ProjectScope) -> tuple[Config, Path]:
    projects, id = call.services.projects, scope.project_id
    if not id:
        return call.services.settings.current(), Path.home()
    return projects.settings(id), Path(projects.get(id).path)
