"""The streams of usage and of a trace."""

from flask import request

from autosteer.agents.usage import PlanLimit
from autosteer.reactions.resumption import Resume, ResumeChanged
from autosteer.server.services import Services
from autosteer.server.streams.stream import Change, Stream, put
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.traces.files import TraceFiles
from autosteer.traces.rows import TraceFilter, TraceRow, page
from autosteer.traces.writer import Traced
from autosteer.usage.ledger import UsageChanged
from autosteer.usage.limits import LimitChanged
from autosteer.usage.reports import Scope, Spent, total


class UsageTables(Model):
    today: list[Spent]
    limits: list[PlanLimit]
    resume: list[Resume]


class TraceTables(Model):
    rows: list[TraceRow]


def usage(services: Services) -> Stream:
    def today() -> Spent:
        return total(services.database, Scope(days=1))

    def snapshot() -> UsageTables:
        limits, resume = services.context.limits.all(), services.resumption.planned
        return UsageTables(today=[today()], limits=limits, resume=[resume])

    return Stream(
        snapshot,
        {
            UsageChanged: lambda _: [put("today", today())],
            LimitChanged: lambda event: [put("limits", event.limit)],
            ResumeChanged: lambda event: [put("resume", event.resume)],
        },
    )


def trace(services: Services, id: str) -> Stream:
    """The query string is the filter."""
    id = services.sessions.get(id).id
    try:
        wanted = TraceFilter.model_validate(request.args.to_dict())
    except ValueError as error:
        raise Problem(f"Bad filter: {error}", code="bad_input") from None

    def traced(event: Traced) -> list[Change]:
        lines = event.placed() if event.session_id == id else ()
        return [put("rows", row) for place, line in lines if (row := wanted.row(place, line))]

    files = TraceFiles(services.home.traces, id)
    return Stream(lambda: TraceTables(rows=page(files, wanted)), {Traced: traced})
