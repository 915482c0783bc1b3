"""Commands for presets, the two views of a conversation, status hooks and auto-approval."""

from pathlib import Path

from autosteer.agents.table import AGENTS
from autosteer.reactions.status_hooks import HookRun
from autosteer.server.commands.registry import Call, Commands, Nothing
from autosteer.server.commands.sessions import SessionRef
from autosteer.sessions.approvals import Decision
from autosteer.sessions.model import SessionInfo
from autosteer.sessions.presets import PresetChoice, offered
from autosteer.system.model import Model

commands = Commands()


class PresetScope(Model):
    project_id: str | None = None


class PresetList(Model):
    presets: list[PresetChoice]
    ask: bool  # show the picker for each new terminal
    agents: dict[str, str]  # the names of those whose state can be read, by id


class SwitchView(SessionRef):
    confirmed: bool = False


class ApprovalSwitch(Model):
    worktree_id: str
    on: bool


class SidebarState(Model):
    approving: list[str]  # projects with auto-approval
    by_last_session: list[str]  # projects whose worktrees are sorted so
    switched_off: list[str]  # worktrees


@commands.add("preset.list")
def list_presets(call: Call, scope: PresetScope) -> PresetList:
    services, project_id = call.services, scope.project_id
    config = services.projects.settings(project_id) if project_id else services.settings.current()
    folder = Path(services.projects.get(project_id).path) if project_id else Path.home()
    presets = offered(config, services.environments.for_child(call.env), folder)
    return PresetList(
        presets=presets,
        ask=config.command_presets.select_preset_on_start,
        agents={agent.id: agent.name for agent in AGENTS.values()},
    )


@commands.add("session.switch")
def switch(call: Call, wanted: SwitchView) -> SessionInfo:
    sessions = call.services.sessions
    return sessions.switch(sessions.get(wanted.id), call.env, wanted.confirmed).info


@commands.add("session.dismiss")
def dismiss(call: Call, ref: SessionRef) -> None:
    call.services.sessions.get(ref.id).change(notice="")


@commands.add("hook.runs")
def hook_runs(call: Call, _: Nothing) -> list[HookRun]:
    return list(call.services.status_hooks.runs)


@commands.add("approval.decisions")
def decisions(call: Call, _: Nothing) -> list[Decision]:
    return call.services.approvals.decisions()


@commands.add("sidebar.state")
def sidebar_state(call: Call, _: Nothing) -> SidebarState:
    """For all projects at once, since the page asks whenever it gets the focus."""
    projects = call.services.projects
    settings = {id: projects.settings(id) for id in projects.ids()}
    return SidebarState(
        approving=[id for id, config in settings.items() if config.auto_approval.enabled],
        switched_off=call.services.approvals.switched_off(),
        by_last_session=[id for id, c in settings.items() if c.worktree.sort_by_last_session],
    )


@commands.add("approval.switch")
def switch_approval(call: Call, wanted: ApprovalSwitch) -> None:
    call.require_person()
    call.services.auto_approval.switch(
        call.services.worktrees.get(wanted.worktree_id).id, wanted.on
    )


@commands.add("approval.cancel")
def cancel_approval(call: Call, ref: SessionRef) -> None:
    call.services.sessions.get(ref.id).stop_judging()
