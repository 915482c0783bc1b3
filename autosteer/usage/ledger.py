"""Every API response, counted once whether it was seen live, in a transcript or in a fork."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from autosteer.agents.claude.prices import family
from autosteer.agents.claude.protocol import ModelUsage
from autosteer.agents.claude.spending import Response, Responses, Totals, is_priced
from autosteer.agents.claude.transcripts import lines_of, message_of
from autosteer.events.bus import Bus
from autosteer.store.database import Database

OTHER = "other requests"  # compaction, titles, web searches: no transcript has them
ROWS_PER_COMMIT = 200

# Nearly every model prices its kinds of token in these proportions.
_WEIGHT = "(input + 5 * output + 0.1 * cache_read + 1.25 * cache_write)"
_IN_SPAN = "session_id = :session AND at BETWEEN :since AND :until AND model != :other"


class Spender(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def project_id(self) -> str: ...
    @property
    def worktree_id(self) -> str: ...
    @property
    def branch(self) -> str | None: ...


@dataclass(frozen=True)
class Span:
    """What Claude Code itself says that it used between two times."""

    since: float
    until: float
    used: Totals


@dataclass(frozen=True)
class UsageChanged:
    pass


class Ledger:
    def __init__(self, database: Database, bus: Bus) -> None:
        self._database = database
        self._bus = bus
        self._changed = False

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
            )
            for r in responses
            for t in [r.tokens]
        ]
        if rows:
            self._changed = True
            with self._database.write() as db:
                db.executemany(
                    "INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) "
                    "ON CONFLICT (id) DO UPDATE SET input = excluded.input, "
                    "output = excluded.output, cache_read = excluded.cache_read, "
                    "cache_write = excluded.cache_write, cost = excluded.cost "
                    "WHERE excluded.output >= output AND excluded.input + excluded.output + "
                    "excluded.cache_read + excluded.cache_write > "
                    "input + output + cache_read + cache_write",
                    rows,
                )

    def count_transcript(self, spender: Spender, transcript: Path) -> None:
        """What it and its subagents' files have gained since they were last counted."""
        grown = False
        for file in (transcript, *transcript.with_suffix("").glob("subagents/**/*.jsonl")):
            known = self._database.read(
                "SELECT offset FROM usage_files WHERE path = ?", (str(file),)
            )
            offset = start = known[0][0] if known else 0
            found: list[Response] = []
            for line, end in lines_of(file, start):
                offset = end
                if b'"usage"' in line and (response := Responses().of(message_of(line))):
                    found.append(response)
                if len(found) >= ROWS_PER_COMMIT:
                    self.add(spender, found)
                    found = []
            self.add(spender, found)
            if offset != start:
                self._database.execute(
                    "REPLACE INTO usage_files VALUES (?, ?)", (str(file), offset)
                )
                grown = True
        if grown:  # What it found may have been part of a recent span's other requests.
            recent = "SELECT * FROM usage_spans WHERE session_id = ? ORDER BY since DESC LIMIT 2"
            for row in self._database.read(recent, (spender.id,)):
                self._balance(spender, row["since"])

    def reconcile(self, spender: Spender, span: Span) -> None:
        """Make a span add up to Claude Code's own totals. It replaces one with the same start."""
        used = json.dumps({model: dict(usage) for model, usage in span.used.items()})
        values = (spender.id, span.since, span.until, used)
        self._database.execute("REPLACE INTO usage_spans VALUES (?, ?, ?, ?)", values)
        self._balance(spender, span.since)
        self._changed = True

    def _balance(self, spender: Spender, since: float) -> None:
        with self._database.write() as db:
            sql = "SELECT until, used FROM usage_spans WHERE session_id = ? AND since = ?"
            until, saved = db.execute(sql, (spender.id, since)).fetchone()
            models = {m: ModelUsage.model_construct(**u) for m, u in json.loads(saved).items()}
            span = Span(since, until, models)
            where = {"session": spender.id, "since": since, "until": until, "other": OTHER}
            id, used = f"other:{spender.id}:{since}", models.values()
            for model, usage in span.used.items():
                cached = (
                    0.1 * usage.cache_read_input_tokens + 1.25 * usage.cache_creation_input_tokens
                )
                weight = usage.input_tokens + 5 * usage.output_tokens + cached
                if weight and is_priced(model, usage):  # It may know a model that we do not.
                    db.execute(
                        f"UPDATE usage SET cost = {_WEIGHT} * :rate "
                        f"WHERE {_IN_SPAN} AND model = :model AND cost IS NULL",
                        where | {"rate": usage.cost_usd / weight, "model": family(model)},
                    )
            *counted, cost, unpriced = db.execute(
                "SELECT total(input), total(output), total(cache_read), total(cache_write), "
                f"total(cost), total(cost IS NULL) FROM usage WHERE {_IN_SPAN}",
                where,
            ).fetchone()
            reported = (
                sum(usage.input_tokens for usage in used),
                sum(usage.output_tokens for usage in used),
                sum(usage.cache_read_input_tokens for usage in used),
                sum(usage.cache_creation_input_tokens for usage in used),
            )
            rest = [max(0, all - int(seen)) for all, seen in zip(reported, counted, strict=True)]
            priced = not unpriced and all(is_priced(*each) for each in span.used.items())
            owed = (
                round(max(0, sum(usage.cost_usd for usage in used) - cost), 9) if priced else None
            )
            db.execute("DELETE FROM usage WHERE id = ?", (id,))
            if any(rest) or owed:
                db.execute(
                    "INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    (id, *_owner(spender), OTHER, span.until, *rest, owed),
                )

    def cost_of(self, session_id: str) -> float:
        sql = "SELECT total(cost) FROM usage WHERE session_id = ?"
        return round(float(self._database.read(sql, (session_id,))[0][0]), 9)

    def announce(self) -> None:
        if self._changed:
            self._changed = False
            self._bus.publish(UsageChanged())


def _owner(spender: Spender) -> tuple[str, str, str, str | None]:
    return spender.id, spender.project_id, spender.worktree_id, spender.branch
