"""Enters what one run uses into the ledger, as it happens."""

import time
from dataclasses import replace

from autosteer.agents.chat import Spending, TotalsReported, TotalsReset, UsageReport
from autosteer.agents.items import TurnItem
from autosteer.agents.usage import PlanLimit, Prices, Response, Totals, cost_in, since, tokens_in
from autosteer.usage.ledger import Ledger, Span, Spender
from autosteer.usage.limits import Limits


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
            self._limits.note(limit)

    def note(self, event: Spending) -> TurnItem | None:
        match event:
            case Response():  # By our clock, like the span that it must fall in.
                self._ledger.add(self._spender, [replace(event, at=time.time())])
            case PlanLimit():
                self._limits.note(event)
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
        return TurnItem(
            id=report.id,
            input_tokens=tokens.input,
            output_tokens=tokens.output,
            cache_read_tokens=tokens.cache_read,
            cache_write_tokens=tokens.cache_write,
            cost_usd=None if cost is None else round(cost, 9),
            duration_ms=report.duration_ms,
        )
