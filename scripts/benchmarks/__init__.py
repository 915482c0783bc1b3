"""Measures AutoSteer beside its peers.

Every module here that has `measure(app) -> Iterator[Row]` is a topic of `scripts/bench`. `app` is
the tests' scratch installation, new for each topic. One with `ON_REQUEST` must be named.
"""

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

SLOWER = 1.1  # A row may be this much worse than at an earlier commit.


@dataclass(frozen=True)
class Row:
    """Less is better. With a peer, `limit` is a multiple of its value; else it is in `unit`."""

    name: str
    value: float
    unit: str
    limit: float | None = None
    peer: str = ""
    peer_value: float | None = None
    others: dict[str, float] = field(default_factory=dict)  # peers that the target leaves out

    @property
    def ratio(self) -> float | None:
        return self.value / self.peer_value if self.peer_value else None

    @property
    def met(self) -> bool:
        measured = self.value if self.ratio is None else self.ratio
        return self.limit is None or measured <= self.limit


def percentile(samples: Sequence[float], share: int) -> float:
    return statistics.quantiles(samples, n=100, method="inclusive")[share - 1]


def milliseconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - began)


def median_ms(work: Callable[[], object], runs: int = 9) -> float:
    return statistics.median(milliseconds(work) for _ in range(runs))
