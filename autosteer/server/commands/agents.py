"""Commands for agents in terminals: presets, the two views of a conversation, status hooks."""

from pathlib import Path

from autosteer.agents.table import AGENTS
from autosteer.reactions.status_hooks import HookRun
from autosteer.server.commands.refs import ProjectScope, SessionRef
from autosteer.server.commands.registry import Call, Commands, Nothing
from autosteer.sessions.model import SessionInfo
from autosteer.sessions.presets import PresetChoice, offered
from autosteer.system.model import Model

commands = Commands()


class PresetList(Model):
    presets: list[PresetChoice]
    ask: bool  # show the picker for each new terminal
    agents: dict[str, str]  # the names of those whose state can be read, by id


class SwitchView(SessionRef):
    confirmed: bool = False


@commands.add("preset.list")
def list_presets(call: Call, scope: ProjectScope) -> PresetList:
    services, project_id = call.services, scope.project_id
    config = services.projects.settings(project_id) if project_id else services.settings.current()
    folder = Path(services.projects.get(project_id).path) if project_id else Path.home()
    presets = offered(config, call.child_env(), folder)
    return PresetList(
        presets=presets,
        ask=config.command_presets.select_preset_on_start,
        agents={agent.id: agent.name for agent in AGENTS.values()},
    )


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
