"""What each turn used, from the running totals that Claude Code reports."""

from autosteer.agents.claude.protocol import ModelUsage, Result
from autosteer.agents.items import TurnItem
from autosteer.system.model import new_id

Totals = dict[str, ModelUsage]  # by model

_COUNTS = [name for name in ModelUsage.model_fields if name != "cost_basis"]


def since(now: Totals, before: Totals) -> Totals:
    """Totals are carried over by resume and fork, so only a difference is ever new."""
    differences = {}
    for model, usage in now.items():
        earlier = before.get(model, ModelUsage())
        if usage != earlier:
            counts = {n: max(0, getattr(usage, n) - getattr(earlier, n)) for n in _COUNTS}
            differences[model] = usage.model_copy(update=counts)
    return differences


def turn_item(result: Result, used: Totals) -> TurnItem:
    models = used.values()
    guessed = any(usage.cost_basis == "unknown" for usage in models)
    return TurnItem(
        id=result.uuid or new_id(),
        input_tokens=sum(usage.input_tokens for usage in models),
        output_tokens=sum(usage.output_tokens for usage in models),
        cache_read_tokens=sum(usage.cache_read_input_tokens for usage in models),
        cache_write_tokens=sum(usage.cache_creation_input_tokens for usage in models),
        cost_usd=None if guessed else sum(usage.cost_usd for usage in models),
        duration_ms=int(result.duration_ms),
    )
