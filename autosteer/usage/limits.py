"""How much of the user's plan is used, as an agent last reported it."""

import time
from dataclasses import dataclass

from autosteer.agents.usage import PlanLimit
from autosteer.events.bus import Bus

ASK_EVERY_SECONDS = 60


@dataclass(frozen=True)
class LimitChanged:
    limit: PlanLimit


class Limits:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._limits: dict[str, PlanLimit] = {}
        self._reached: dict[tuple[str, str], float] = {}
        self._asked_at = 0.0

    def all(self) -> list[PlanLimit]:
        return [each for each in list(self._limits.values()) if not _has_reset(each)]

    def free_at(self, agent: str, model: str | None = None) -> float | None:
        """When the last of an agent's reached limits resets: of those for a model, or of all."""
        own = (each for each in self.all() if each.agent == agent)
        holding = (each for each in own if model is None or each.model in model)
        return max((each.resets_at or 0 for each in holding if each.reached), default=0) or None

    def last_reset(self, agent: str) -> float:
        """When the last limit that the agent had reached did reset, or else 0."""
        resets = self._reached.copy().items()
        return max(
            (at for (whose, _), at in resets if whose == agent and at < time.time()), default=0
        )

    def is_stale(self) -> bool:
        """True once a minute, since asking makes the agent call its server."""
        stale = time.time() - self._asked_at > ASK_EVERY_SECONDS
        self._asked_at = time.time() if stale else self._asked_at
        return stale

    def note(self, agent: str, limit: PlanLimit) -> None:
        """A report that does not say how much is used leaves that as it was."""
        limit, known = limit.model_copy(update={"agent": agent}), self._limits.get(limit.id)
        if limit.used is None and known and not _has_reset(known) and not known.reached:
            limit = limit.model_copy(update={"used": known.used})
        if limit.reached and limit.resets_at:
            self._reached[agent, limit.id] = limit.resets_at
        if self._limits.get(limit.id) != limit:
            self._limits[limit.id] = limit
            self._bus.publish(LimitChanged(limit))


def _has_reset(limit: PlanLimit) -> bool:
    return limit.resets_at is not None and limit.resets_at < time.time()
