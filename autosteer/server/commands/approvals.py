"""Commands for auto-approval."""

from autosteer.server.commands.refs import SessionRef, WorktreeId
from autosteer.server.commands.registry import Call, Commands, Nothing
from autosteer.sessions.approvals import Decision
from autosteer.system.model import Model

commands = Commands()


class ApprovalSwitch(WorktreeId):
    on: bool


class SidebarState(Model):
    approving: list[str]  # projects with auto-approval
    by_last_session: list[str]  # projects whose worktrees are sorted so
    switched_off: list[str]  # worktrees


@commands.add("approval.decisions")
def decisions(call: Call, _: Nothing) -> list[Decision]:
    return call.services.approvals.decisions()


@commands.add("sidebar.state")
def sidebar_state(call: Call, _: Nothing) -> SidebarState:
    """It answers for all projects at once, since the page asks whenever it gets the focus."""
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
