"""Commands for tokens, cost and a plan's limits."""

from typing import Literal

from autosteer.agents.adapters import DEFAULT, USAGE_RECORDS
from autosteer.reactions.counting import is_out_of_sight
from autosteer.server.commands.registry import Call, Commands
from autosteer.sessions.model import SHELL, SessionInfo
from autosteer.system.model import Model
from autosteer.usage.reports import Grouping, Scope, Spent, sums, total

commands = Commands()


class UsageQuery(Scope):
    by: list[Grouping] = []


class UsageReport(Model):
    total: Spent
    groups: list[list[Spent]]  # one list for each grouping that was asked for
    uncounted: list[str]  # the agents in use there whose usage we cannot read


class ResumeWhen(Model):
    when: Literal["now", "reset", "never"]


@commands.add("usage.report")
def report(call: Call, query: UsageQuery) -> UsageReport:
    services = call.services
    services.counting.catch_up(live_too=True)
    uncounted = {
        info.preset_name or info.agent_name
        for info in services.sessions.infos()
        if query.project_id in (None, info.project_id)
        and query.worktree_id in (None, info.worktree_id)
        and query.session_id in (None, info.id)
        and (_is_uncounted(info) or is_out_of_sight(info))
    }
    return UsageReport(
        total=total(services.database, query),
        groups=[sums(services.database, query, by) for by in query.by],
        uncounted=sorted(uncounted),
    )


@commands.add("usage.resume")
def resume(call: Call, wanted: ResumeWhen) -> None:
    """Resume the sessions that a limit stopped."""
    resumption = call.services.resumption
    if wanted.when == "never":
        resumption.cancel()
    else:
        (resumption.now if wanted.when == "now" else resumption.at_reset)(call.env)


def _is_uncounted(info: SessionInfo) -> bool:
    """A command that we do not know is read like Claude, but has no conversation of Claude's."""
    is_unknown = info.program == DEFAULT.id and info.kind != "chat" and not info.conversation_id
    is_lost = info.kind != "chat" and info.last_message and not info.conversation_id
    return info.agent != SHELL and bool(info.program not in USAGE_RECORDS or is_unknown or is_lost)
