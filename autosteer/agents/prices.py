"""List prices in dollars for a million tokens, of the models that are not Anthropic's.

The source is the price table of LiteLLM 1.115.1 (MIT licence), which was released on 2026-12-25.
"""

import re
from dataclasses import dataclass
from math import inf

from autosteer.agents.claude import prices as anthropic
from autosteer.agents.usage import Tokens

# What a long prompt multiplies the prices by.
LONG_INPUT, LONG_OUTPUT = 2, 1.5


@dataclass(frozen=True)
class Price:
    input: float
    output: float
    cache_read: float
    cache_write: float
    long_from: float = inf  # tokens of the whole prompt

    def of(self, used: Tokens) -> float:
        read = self.input * used.input + self.cache_read * used.cache_read
        read += self.cache_write * used.cache_write
        written = self.output * used.output
        if used.input + used.cache_read + used.cache_write > self.long_from:
            read, written = LONG_INPUT * read, LONG_OUTPUT * written
        return (read + written) / 1e6


_PRICES = {
    "qwen3.7-max": Price(2.5, 7.5, 0.5, 3.125),
    "qwen3.8-max": Price(2, 6, 0.25, 2),
    "gemini-2.5-flash gemini-3.5-flash-lite": Price(0.3, 2.5, 0.03, 0.3),
    "gemini-2.5-flash-lite": Price(0.1, 0.4, 0.01, 0.1),
    "gemini-2.5-pro": Price(1.25, 10, 0.125, 1.25, long_from=200_000),
    "gemini-3-flash-preview": Price(0.5, 3, 0.05, 0.5),
    "gemini-3.1-flash-lite gemini-3.1-flash-lite-preview": Price(0.25, 1.5, 0.025, 0.25),
    "gemini-3.1-pro-preview gemini-3.1-pro-preview-customtools": Price(
        2, 12, 0.2, 2, long_from=200_000
    ),
    "gemini-3.5-flash": Price(1.5, 9, 0.15, 1.5),
    "gemini-3.6-flash gemini-3.7-flash": Price(0.75, 3.75, 0.075, 0.75),
    "gemini-3.8-flash": Price(0.75, 3.75, 0.075, 0.75),
    "gemini-4-argon gemini-4-carbon": Price(4, 20, 0.2, 4),
    "gemini-4-hydrogen": Price(1.5, 7.5, 0.075, 1.5),
    "gemini-4-neon": Price(3, 15, 0.15, 3),
    "gpt-4.1": Price(2, 8, 0.5, 2),
    "gpt-4.1-mini": Price(0.4, 1.6, 0.1, 0.4),
    "gpt-5 gpt-5-codex": Price(1.25, 10, 0.125, 1.25),
    "gpt-5.1 gpt-5.1-codex": Price(1.25, 10, 0.125, 1.25),
    "gpt-5.1-codex-max": Price(1.25, 10, 0.125, 1.25),
    "gpt-5-mini gpt-5.1-codex-mini": Price(0.25, 2, 0.025, 0.25),
    "gpt-5.2 gpt-5.2-codex": Price(1.75, 14, 0.175, 1.75),
    "gpt-5.3-codex": Price(1.75, 14, 0.175, 1.75),
    "gpt-5.4": Price(2.5, 15, 0.25, 2.5, long_from=272_000),
    "gpt-5.4-mini": Price(0.75, 4.5, 0.075, 0.75),
    "gpt-5.5": Price(5, 30, 0.5, 5, long_from=272_000),
    "gpt-5.6 gpt-5.6-sol": Price(5, 30, 0.5, 6.25, long_from=272_000),
    "gpt-daybreak-blue-latest": Price(5, 30, 0.5, 6.25, long_from=272_000),
    "gpt-5.6-luna": Price(0.2, 1.2, 0.02, 0.25, long_from=272_000),
    "gpt-5.6-terra": Price(2, 12, 0.2, 2.5, long_from=272_000),
    "gpt-6-astra": Price(10, 50, 1, 12.5, long_from=272_000),
    "gpt-6-luna": Price(0.1, 0.5, 0.01, 0.125, long_from=272_000),
    "gpt-6-sol": Price(2, 10, 0.2, 2.5, long_from=272_000),
    "gpt-6.1-sol gpt-6.2-sol": Price(2, 10, 0.1, 2.5, long_from=272_000),
    "gpt-6.1-terra": Price(1, 5, 0.05, 1.25, long_from=272_000),
    "gpt-6.2-astra gpt-6.3-astra": Price(8, 40, 0.4, 10, long_from=272_000),
    "gpt-daybreak-red-latest": Price(12.5, 75, 1.25, 15.625, long_from=272_000),
    "o3": Price(2, 8, 0.5, 2),
    "o4-mini": Price(1.1, 4.4, 0.275, 1.1),
}
PRICES = {name: price for names, price in _PRICES.items() for name in names.split()}

_DATE = re.compile(r"-\d{4}-\d\d-\d\d$")


def list_price_of(model: str, used: Tokens) -> float | None:
    """The name may have a provider before it, a date after it, and Claude's may have dots."""
    if price := PRICES.get(_DATE.sub("", model.rpartition("/")[2])):
        return price.of(used)
    return anthropic.cost_of(model.replace(".", "-"), used)
