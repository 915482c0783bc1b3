"""Enters what one run uses into the ledger, as it happens."""

import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

from autosteer.agents.claude import protocol as wire
from autosteer.agents.claude.spending import Responses, Totals, since, turn_item
from autosteer.agents.items import TurnItem
from autosteer.usage.ledger import Ledger, Span, Spender
from autosteer.usage.limits import Limits

# Another version may answer `get_usage` differently, which must not end the chat.
_ANOTHER_SHAPE = (AttributeError, KeyError, TypeError, ValueError)


class Meter:
    def __init__(self, spender: Spender, ledger: Ledger, limits: Limits, resumed: bool) -> None:
        self._spender, self._ledger, self._limits = spender, ledger, limits
        self._responses = Responses()
        self._base: Totals | None = None if resumed else {}
        self._totals = self._base
        self._since = time.time()

    def take_baseline(self, usage: dict[str, Any]) -> None:
        """A resumed conversation's totals start where an earlier process last saved them."""
        self.note_limits(usage)
        if self._base is None:
            with suppress(*_ANOTHER_SHAPE):
                totals = wire.Result(modelUsage=usage["session"]["model_usage"]).models
                self._base = self._totals = totals

    def note_limits(self, usage: dict[str, Any]) -> None:
        with suppress(*_ANOTHER_SHAPE):
            self._limits.note_usage(usage)

    def read(self, message: wire.Wire) -> TurnItem | None:
        if response := self._responses.of(message):
            # By our clock, like the span that it must fall in.
            self._ledger.add(self._spender, [replace(response, at=time.time())])
        match message:
            case wire.RateLimit():
                self._limits.note_event(message.rate_limit_info)
            case wire.Reset():
                self._count_from({})
            case wire.Result() if message.models:
                return self._end_turn(message)
        return None

    def _count_from(self, base: Totals | None) -> None:
        self._base = self._totals = base
        self._since = time.time()

    def _end_turn(self, result: wire.Result) -> TurnItem | None:
        if self._base is None or self._totals is None:  # The responses themselves still count.
            self._count_from(result.models)
            return None
        used, self._totals = since(result.models, self._totals), result.models
        span = Span(since=self._since, until=time.time(), used=since(result.models, self._base))
        self._ledger.reconcile(self._spender, span)
        return turn_item(result, used) if used else None
