"""List prices in dollars for a million tokens, as Claude Code 2.1.358 charges them."""

import re
from dataclasses import dataclass

from autosteer.agents.usage import Tokens, Total

CACHE_WRITE_5M = 1.25  # times the price of input
CACHE_WRITE_1H = 2.0
LONG_PROMPT_TOKENS = 100_000


@dataclass(frozen=True)
class Price:
    input: float
    output: float
    cache_read: float
    long_prompt: float = 1  # what a long prompt multiplies it all by

    def of(self, used: Tokens) -> float:
        short_lived = used.cache_write - used.cache_write_1h
        written = CACHE_WRITE_5M * short_lived + CACHE_WRITE_1H * used.cache_write_1h
        cost = self.input * (used.input + written)
        cost += self.output * used.output + self.cache_read * used.cache_read
        is_long = used.input + used.cache_read + used.cache_write > LONG_PROMPT_TOKENS
        return cost * (self.long_prompt if is_long else 1) / 1e6


_PRICES = {
    "fable-5-2": Price(8, 40, 0.2),
    "fable-5-1": Price(10, 50, 0.25),
    "fable-5": Price(10, 50, 1),
    "opus-5-6 opus-5-5": Price(4, 20, 0.2),
    "opus-5 opus-4-8 opus-4-7 opus-4-6 opus-4-5": Price(5, 25, 0.5),
    "sonnet-5-6 sonnet-5-5": Price(2, 10, 0.1),
    "sonnet-5": Price(2, 10, 0.2),
    "sonnet-4-6 sonnet-4-5 sonnet-4 3-7-sonnet": Price(3, 15, 0.3),
    "haiku-5-5": Price(0.1, 0.5, 0.01, long_prompt=5),
    "haiku-4-5": Price(1, 5, 0.1),
    "3-5-haiku": Price(0.8, 4, 0.08),
}
PRICES = {f"claude-{name}": price for names, price in _PRICES.items() for name in names.split()}

_VARIANT = re.compile(r"([-@]\d{8})?(-v\d+(:\d+)?)?(\[\w+\])?$")


def family(model: str) -> str:
    """The name without a date, a provider's decoration or a context size."""
    return _VARIANT.sub("", model[max(0, model.find("claude-")) :], count=1)


def cost_of(model: str, used: Tokens) -> float | None:
    price = PRICES.get(family(model))
    return price.of(used) if price else None


def is_priced(model: str, total: Total) -> bool:
    """For a model that it does not know, Claude Code guesses. Older versions do not say so."""
    return total.cost_basis != "unknown" if total.cost_basis else family(model) in PRICES
