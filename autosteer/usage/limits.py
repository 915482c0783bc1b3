"""How much of the user's plan is used, as Claude Code last reported it."""

import time
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from autosteer.agents.claude.protocol import Limit
from autosteer.events.bus import Bus
from autosteer.system.model import Model

ASK_EVERY_SECONDS = 60


class PlanLimit(Model):
    id: str  # `five_hour`, `seven_day`, ...
    used: float | None  # 0 to 1
    resets_at: float | None
    reached: bool


@dataclass(frozen=True)
class LimitChanged:
    limit: PlanLimit


class Limits:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._limits: dict[str, PlanLimit] = {}
        self._asked_at = 0.0

    def all(self) -> list[PlanLimit]:
        return [each for each in list(self._limits.values()) if not _has_reset(each)]

    def free_at(self) -> float | None:
        """When the last of the limits that are reached resets."""
        return max((each.resets_at or 0 for each in self.all() if each.reached), default=0) or None

    def is_stale(self) -> bool:
        """True once a minute, since asking makes Claude Code call its server."""
        stale = time.time() - self._asked_at > ASK_EVERY_SECONDS
        self._asked_at = time.time() if stale else self._asked_at
        return stale

    def note_event(self, limit: Limit) -> None:
        if id := limit.rate_limit_type:
            reached, known = limit.status == "rejected", self._limits.get(id)
            before = known.used if known and not _has_reset(known) and not known.reached else None
            used = 1 if reached else before if limit.utilization is None else limit.utilization
            self._set(PlanLimit(id=id, used=used, resets_at=limit.resets_at, reached=reached))

    def note_usage(self, usage: dict[str, Any]) -> None:
        """From the answer to `get_usage`, which counts in percent."""
        for id, window in (usage.get("rate_limits") or {}).items():
            match window:
                case {"utilization": int(used) | float(used), "resets_at": str(resets)}:
                    at = datetime.fromisoformat(resets).timestamp()
                    self._set(PlanLimit(id=id, used=used / 100, resets_at=at, reached=used >= 100))

    def _set(self, limit: PlanLimit) -> None:
        if self._limits.get(limit.id) != limit:
            self._limits[limit.id] = limit
            self._bus.publish(LimitChanged(limit))


def _has_reset(limit: PlanLimit) -> bool:
    return limit.resets_at is not None and limit.resets_at < time.time()
