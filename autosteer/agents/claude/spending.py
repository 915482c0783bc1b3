"""What Claude Code used: each API response, and the running totals that it reports."""

import time
from dataclasses import dataclass, replace

from autosteer.agents.claude import protocol as wire
from autosteer.agents.claude.prices import PRICES, Tokens, cost_of, family
from autosteer.agents.claude.reducer import time_of
from autosteer.agents.items import TurnItem
from autosteer.system.model import new_id

Totals = dict[str, wire.ModelUsage]  # by model

_COUNTS = [name for name in wire.ModelUsage.model_fields if name != "cost_basis"]


@dataclass(frozen=True)
class Response:
    id: str
    model: str
    at: float
    tokens: Tokens
    list_price: bool = True  # fast mode costs more

    @property
    def cost(self) -> float | None:
        return cost_of(self.model, self.tokens) if self.list_price else None


class Responses:
    """Lines of one response repeat its usage, and only the last event has its final output."""

    def __init__(self) -> None:
        self._streaming: dict[str | None, Response | None] = {}

    def of(self, message: wire.Wire | None) -> Response | None:
        if isinstance(message, wire.Assistant):
            return _response(message.message, time_of(message))
        if not isinstance(message, wire.StreamEvent):
            return None
        event, parent = message.event, message.parent_tool_use_id
        if event.message:
            self._streaming[parent] = _response(event.message, time.time())
        elif event.usage and (begun := self._streaming.pop(parent, None)):
            output = event.usage.output_tokens or 0
            return replace(begun, tokens=replace(begun.tokens, output=output))
        return None


def _response(body: wire.Body, at: float) -> Response | None:
    usage = body.usage
    if not usage or not body.id or body.model == wire.NO_MODEL:
        return None
    tokens = Tokens(
        usage.input_tokens or 0,
        usage.output_tokens or 0,
        usage.cache_read_input_tokens or 0,
        usage.cache_creation_input_tokens or 0,
        usage.cache_creation.ephemeral_1h_input_tokens if usage.cache_creation else 0,
    )
    return Response(body.id, family(body.model), at, tokens, usage.speed != "fast")


def since(now: Totals, before: Totals) -> Totals:
    """Totals are carried over by resume and fork, so only a difference is ever new."""
    differences = {}
    for model, usage in now.items():
        earlier = before.get(model, wire.ModelUsage())
        counts = {n: max(0, getattr(usage, n) - getattr(earlier, n)) for n in _COUNTS}
        if any(counts.values()):
            differences[model] = usage.model_copy(update=counts)
    return differences


def is_priced(model: str, usage: wire.ModelUsage) -> bool:
    """For a model that it does not know, Claude Code guesses. Older versions do not say so."""
    return usage.cost_basis != "unknown" if usage.cost_basis else family(model) in PRICES


def turn_item(result: wire.Result, used: Totals) -> TurnItem:
    models = used.values()
    priced = all(is_priced(model, usage) for model, usage in used.items())
    return TurnItem(
        id=result.uuid or new_id(),
        input_tokens=sum(usage.input_tokens for usage in models),
        output_tokens=sum(usage.output_tokens for usage in models),
        cache_read_tokens=sum(usage.cache_read_input_tokens for usage in models),
        cache_write_tokens=sum(usage.cache_creation_input_tokens for usage in models),
        cost_usd=round(sum(usage.cost_usd for usage in models), 9) if priced else None,
        duration_ms=int(result.duration_ms),
    )
