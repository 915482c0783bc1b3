"""Enters what one run uses into the ledger, as it happens."""

import time
from dataclasses import replace
from itertools import islice, zip_longest

from autosteer.agents.chat import Spending, TotalsReported, TotalsReset, UsageReport
from autosteer.agents.items import TurnItem
from autosteer.agents.usage import (
    PlanLimit,
    Prices,
    Response,
    Tokens,
    Totals,
    cost_in,
    since,
    tokens_in,
)
from autosteer.sessions.chat.conversation import Conversation
from autosteer.system.model import revised
from autosteer.usage.ledger import Ledger, Span, Spender
from autosteer.usage.limits import Limits

RECENT_ITEMS = 60
SLACK_SECONDS = 1  # between an agent's measure of a turn and our hearing of its end
_KINDS = ("input", "output", "cache_read", "cache_write")


class Meter:
    def __init__(
        self, spender: Spender, ledger: Ledger, limits: Limits, prices: Prices | None, resumed: bool
    ) -> None:
        self._spender, self._ledger, self._limits, self._prices = spender, ledger, limits, prices
        self._base: Totals | None = None if resumed else {}
        self._totals = self._base
        self._since = time.time()

    def take_baseline(self, usage: UsageReport) -> None:
        """A resumed conversation's totals start where an earlier process last saved them."""
        self.note_limits(usage)
        if self._base is None:
            self._base = self._totals = usage.totals

    def note_limits(self, usage: UsageReport) -> None:
        for limit in usage.limits:
            self._limits.note(self._spender.program, limit)

    def note(self, event: Spending) -> TurnItem | None:
        match event:
            case Response():  # By our clock, like the span that it must fall in.
                self._ledger.add(self._spender, [replace(event, at=time.time())])
            case PlanLimit():
                self._limits.note(self._spender.program, event)
            case TotalsReset():
                self._count_from({})
            case TotalsReported() if self._prices:
                return self._end_turn(event, self._prices)
        return None

    def _count_from(self, base: Totals | None) -> None:
        self._base = self._totals = base
        self._since = time.time()

    def _end_turn(self, report: TotalsReported, prices: Prices) -> TurnItem | None:
        if self._base is None or self._totals is None:  # The responses themselves still count.
            self._count_from(report.totals)
            return None
        used, self._totals = since(report.totals, self._totals), report.totals
        span = Span(since=self._since, until=time.time(), used=since(report.totals, self._base))
        self._ledger.reconcile(self._spender, span, prices)
        if not used:
            return None
        tokens, cost = tokens_in(used), cost_in(used, prices)
        return _with_usage(TurnItem(id=report.id, duration_ms=report.duration_ms), tokens, cost)


def fill_in_turns(conversation: Conversation, ledger: Ledger) -> None:
    """Give the last turns of an agent that reports no totals what the ledger has for their time."""
    recent = islice(conversation.backwards(), RECENT_ITEMS)
    turns = [item for item in recent if isinstance(item, TurnItem)]
    for turn, earlier in zip_longest(turns, turns[1:]):
        since = max(turn.at - turn.duration_ms / 1000 - SLACK_SECONDS, earlier.at if earlier else 0)
        tokens, cost = ledger.used_between(conversation.session_id, since, turn.at)
        if tokens != Tokens() and (filled := _with_usage(turn, tokens, cost)) != turn:
            conversation.save([filled])


def _with_usage(turn: TurnItem, tokens: Tokens, cost: float | None) -> TurnItem:
    used = {f"{kind}_tokens": getattr(tokens, kind) for kind in _KINDS}
    return revised(turn, used | {"cost_usd": None if cost is None else round(cost, 9)})
