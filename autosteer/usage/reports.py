"""Sums over the ledger."""

from datetime import date, datetime, time, timedelta
from typing import Literal

from pydantic import Field

from autosteer.agents.adapters import ADAPTERS
from autosteer.store.database import Database
from autosteer.system.model import Model, revised

Grouping = Literal["all", "day", "agent", "model", "project", "worktree", "session", "message"]

MOST_ROWS = 2_000
# What each grouping goes by, and what it calls a group.
_GROUPS: dict[Grouping, tuple[str, str]] = {
    "all": ("'all'", "''"),
    "day": ("date(at, 'unixepoch', 'localtime')", "date(at, 'unixepoch', 'localtime')"),
    "agent": ("agent", "agent"),
    "model": ("model", "model"),
    "project": ("project_id", "(SELECT name FROM projects WHERE id = project_id)"),
    "worktree": ("worktree_id", "branch"),
    "session": (
        "session_id",
        "(SELECT json_extract(data, '$.name') FROM sessions s WHERE s.id = session_id)",
    ),
    "message": ("id", "model"),
}


class Spent(Model):
    id: str = "all"
    name: str | None = None
    last_at: float = 0
    cost_usd: float | None = 0  # null when no price is known
    partial: bool = False  # the cost leaves out tokens whose price is not known
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0


class Scope(Model):
    project_id: str | None = None
    worktree_id: str | None = None
    session_id: str | None = None
    days: int | None = Field(default=None, ge=1, le=36_500)  # 1 is today


def sums(database: Database, scope: Scope, by: Grouping) -> list[Spent]:
    """Return a sum for each group, the most recently used first."""
    ids = scope.model_dump(include={"project_id", "worktree_id", "session_id"}, exclude_none=True)
    first_day = date.today() - timedelta(days=scope.days - 1) if scope.days else None
    since = datetime.combine(first_day, time()).timestamp() if first_day else 0
    where = "".join(f" AND {column} = :{column}" for column in ids)
    # With no need to, SQLite would still go through the index of times, which is twice as slow.
    where += " AND at >= :since" if since else ""
    key, name = _GROUPS[by]
    rows = database.read(
        f"SELECT {key} AS id, {name} AS name, max(at) AS last_at, round(sum(cost), 9) AS cost_usd, "
        "total(cost IS NULL) > 0 AS partial, sum(input) AS input_tokens, "
        "sum(output) AS output_tokens, sum(cache_read) AS cache_read_tokens, "
        f"sum(cache_write) AS cache_write_tokens FROM usage WHERE TRUE{where} "
        f"GROUP BY 1 ORDER BY last_at DESC LIMIT {MOST_ROWS}",
        ids | {"since": since},
    )
    spent = [Spent(**row) for row in rows]
    return list(map(_with_its_name, spent)) if by == "agent" else spent


def _with_its_name(spent: Spent) -> Spent:
    adapter = ADAPTERS[spent.id]
    return revised(spent, {"id": adapter.chat_id, "name": adapter.program.name})


def total(database: Database, scope: Scope) -> Spent:
    return next(iter(sums(database, scope, "all")), Spent())
