"""Every API response, counted once whether it was seen live, in a transcript or in a fork."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from autosteer.agents.usage import (
    PlanLimit,
    Prices,
    Response,
    Tokens,
    Total,
    Totals,
    UsageSource,
    cost_in,
    tokens_in,
)
from autosteer.events.bus import Bus
from autosteer.store.database import Database

OTHER = "other requests"  # compaction, titles, web searches: no transcript has them
ROWS_PER_COMMIT = 200

# Nearly every model prices its kinds of token in these proportions.
_WEIGHT = "(input + 5 * output + 0.1 * cache_read + 1.25 * cache_write)"
_IN_SPAN = "session_id = :session AND at BETWEEN :since AND :until AND model != :other"
_SPAN_TOTALS = (
    "SELECT total(input), total(output), total(cache_read), total(cache_write), "
    f"total(cost), total(cost IS NULL) FROM usage WHERE {_IN_SPAN}"
)


class Spender(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def project_id(self) -> str: ...
    @property
    def worktree_id(self) -> str: ...
    @property
    def program(self) -> str: ...
    @property
    def branch(self) -> str | None: ...


@dataclass(frozen=True)
class Span:
    """What the agent itself says that it used between two times."""

    since: float
    until: float
    used: Totals


@dataclass(frozen=True)
class Counted:
    """This follows each write at once, while `UsageChanged` sums up a moment's writes."""

    worktree_id: str
    session_id: str


@dataclass(frozen=True)
class UsageChanged:
    worktree_ids: list[str]


class Ledger:
    def __init__(self, database: Database, bus: Bus) -> None:
        self._database = database
        self._bus = bus
        self._changed: set[str] = set()  # worktrees

    def add(self, spender: Spender, responses: Iterable[Response]) -> None:
        """A response stays with the session that first had it, at its largest usage."""
        rows = [
            (
                r.id,
                *_owner(spender),
                r.model,
                r.at,
                t.input,
                t.output,
                t.cache_read,
                t.cache_write,
                r.cost,
                spender.program,
            )
            for r in responses
            for t in [r.tokens]
        ]
        if rows:
            with self._database.write() as db:
                db.executemany(
                    "INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) "
                    "ON CONFLICT (id) DO UPDATE SET input = excluded.input, "
                    "output = excluded.output, cache_read = excluded.cache_read, "
                    "cache_write = excluded.cache_write, cost = excluded.cost "
                    "WHERE excluded.output >= output AND excluded.input + excluded.output + "
                    "excluded.cache_read + excluded.cache_write > "
                    "input + output + cache_read + cache_write",
                    rows,
                )
            self._note(spender)

    def count(self, spender: Spender, source: UsageSource) -> tuple[bool, list[PlanLimit]]:
        """Add what a source has gained. Return whether it has, and the limits that it reports."""
        known = self._database.read("SELECT offset FROM usage_files WHERE path = ?", (source.key,))
        offset = start = known[0][0] if known else 0
        found: list[Response] = []
        limits: dict[str, PlanLimit] = {}
        for recorded, end in source.read(start):
            offset = end
            found += (each for each in recorded if isinstance(each, Response))
            limits |= {each.id: each for each in recorded if isinstance(each, PlanLimit)}
            if len(found) >= ROWS_PER_COMMIT:
                self.add(spender, found)
                found = []
        self.add(spender, found)
        if offset != start:
            self._database.execute("REPLACE INTO usage_files VALUES (?, ?)", (source.key, offset))
        return offset != start, [*limits.values()]

    def balance_again(self, spender: Spender, prices: Prices) -> None:
        """What has been counted since may have been part of a recent span's other requests."""
        recent = "SELECT * FROM usage_spans WHERE session_id = ? ORDER BY since DESC LIMIT 2"
        for row in self._database.read(recent, (spender.id,)):
            self._balance(spender, row["since"], prices)
            self._note(spender)

    def used_between(
        self, session_id: str, since: float, until: float
    ) -> tuple[Tokens, float | None]:
        """The cost is None if the price of any response is not known."""
        where = {"session": session_id, "since": since, "until": until, "other": OTHER}
        *counts, cost, unpriced = self._database.read(_SPAN_TOTALS, where)[0]
        return Tokens(*map(int, counts)), None if unpriced else round(cost, 9)

    def reconcile(self, spender: Spender, span: Span, prices: Prices) -> None:
        """Make a span add up to the agent's own totals. It replaces one with the same start."""
        used = json.dumps({model: dict(usage) for model, usage in span.used.items()})
        values = (spender.id, span.since, span.until, used)
        self._database.execute("REPLACE INTO usage_spans VALUES (?, ?, ?, ?)", values)
        self._balance(spender, span.since, prices)
        self._note(spender)

    def _balance(self, spender: Spender, since: float, prices: Prices) -> None:
        with self._database.write() as db:
            sql = "SELECT until, used FROM usage_spans WHERE session_id = ? AND since = ?"
            until, saved = db.execute(sql, (spender.id, since)).fetchone()
            models = {m: Total(**u) for m, u in json.loads(saved).items()}
            span = Span(since, until, models)
            where = {"session": spender.id, "since": since, "until": until, "other": OTHER}
            id = f"other:{spender.id}:{since}"
            for model, usage in span.used.items():
                cached = (
                    0.1 * usage.cache_read_input_tokens + 1.25 * usage.cache_creation_input_tokens
                )
                weight = usage.input_tokens + 5 * usage.output_tokens + cached
                if weight and prices.is_priced(model, usage):  # It may know a model that we do not.
                    db.execute(
                        f"UPDATE usage SET cost = {_WEIGHT} * :rate "
                        f"WHERE {_IN_SPAN} AND model = :model AND cost IS NULL",
                        where | {"rate": usage.cost_usd / weight, "model": prices.family(model)},
                    )
            *counted, cost, unpriced = db.execute(_SPAN_TOTALS, where).fetchone()
            tokens, charged = tokens_in(models), cost_in(models, prices)
            reported = (tokens.input, tokens.output, tokens.cache_read, tokens.cache_write)
            rest = [max(0, all - int(seen)) for all, seen in zip(reported, counted, strict=True)]
            owed = None if unpriced or charged is None else round(max(0, charged - cost), 9)
            db.execute("DELETE FROM usage WHERE id = ?", (id,))
            if any(rest) or owed:
                db.execute(
                    "INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    (id, *_owner(spender), OTHER, span.until, *rest, owed, spender.program),
                )

    def cost_of(self, session_id: str) -> float:
        sql = "SELECT total(cost) FROM usage WHERE session_id = ?"
        return round(float(self._database.read(sql, (session_id,))[0][0]), 9)

    def _note(self, spender: Spender) -> None:
        self._changed.add(spender.worktree_id)
        self._bus.publish(Counted(spender.worktree_id, spender.id))

    def announce(self) -> None:
        if changed := list(self._changed):
            self._changed.difference_update(changed)
            self._bus.publish(UsageChanged(changed))


def _owner(spender: Spender) -> tuple[str, str, str, str | None]:
    return spender.id, spender.project_id, spender.worktree_id, spender.branch
