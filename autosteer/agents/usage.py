"""What an agent has used, in terms that are the same for all."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from autosteer.system.model import Model


@dataclass(frozen=True)
class Tokens:
    input: int = 0  # without what the cache gave or took
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0  # part of `cache_write`


@dataclass(frozen=True)
class Response:
    """One answer of a model, and one row of the ledger."""

    id: str
    model: str
    at: float
    tokens: Tokens
    cost: float | None  # in dollars, if its price is known


class Total(Model):
    """What the agent itself says that it has used of one model. The ledger stores these fields."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_input_tokens: int = 0
    cache_creation_input_tokens: int = 0
    cost_usd: float = 0
    cost_basis: str = ""  # how it came by the cost, in its own word, which `Prices` reads


Totals = dict[str, Total]  # by model

_AMOUNTS = [name for name in Total.model_fields if name != "cost_basis"]


class PlanLimit(Model):
    id: str  # `five_hour`, `codex_seven_day`, ...
    used: float | None  # 0 to 1
    resets_at: float | None
    reached: bool
    model: str = ""  # a word in the name of the only models that it applies to
    agent: str = ""  # whose plan it is, which `Limits` fills in


Recorded = Response | PlanLimit


@dataclass(frozen=True)
class UsageSource:
    """A file, or a part of one, that only grows."""

    key: str  # under which the ledger keeps how far it has read
    read: Callable[[int], Iterator[tuple[list[Recorded], int]]]
    """It yields what follows a place, each piece with the place after it."""


class UsageRecords(Protocol):
    """An agent's own records of what it has used. Chats and terminals share them."""

    def home_of(self, env: Mapping[str, str]) -> Path: ...

    def with_home(self, env: Mapping[str, str], home: Path) -> dict[str, str]:
        """Return the environment in which it keeps its conversations and its login there."""

    def sources_of(self, home: Path, conversation_id: str) -> Iterator[UsageSource]:
        """Yield those of a conversation and of its subagents."""


class Prices(Protocol):
    def family(self, model: str) -> str:
        """The name under which a model's responses are counted."""

    def is_priced(self, model: str, total: Total) -> bool:
        """Whether the cost that the agent reports is more than a guess."""


def since(now: Totals, before: Totals) -> Totals:
    """Totals are carried over by resume and fork, so only a difference is ever new."""
    differences = {}
    for model, total in now.items():
        earlier = before.get(model, Total())
        amounts = {n: max(0, getattr(total, n) - getattr(earlier, n)) for n in _AMOUNTS}
        if any(amounts.values()):
            differences[model] = total.model_copy(update=amounts)
    return differences


def tokens_in(totals: Totals) -> Tokens:
    return Tokens(
        sum(total.input_tokens for total in totals.values()),
        sum(total.output_tokens for total in totals.values()),
        sum(total.cache_read_input_tokens for total in totals.values()),
        sum(total.cache_creation_input_tokens for total in totals.values()),
    )


def cost_in(totals: Totals, prices: Prices) -> float | None:
    priced = all(prices.is_priced(model, total) for model, total in totals.items())
    return sum(total.cost_usd for total in totals.values()) if priced else None
