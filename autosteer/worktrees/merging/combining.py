"""Finding which of several worktrees can go into a target together, with few checks."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import cache

from autosteer.events.jobs import JobControl
from autosteer.system.errors import Problem
from autosteer.worktrees.catalog.catalog import Entry
from autosteer.worktrees.merging.steps import Step, Steps
from autosteer.worktrees.merging.trials import Blocked
from autosteer.worktrees.merging.verdicts import Verdicts


class Combination:
    """The result of `passed` has itself passed the check. Every other worktree has a fault."""

    def __init__(
        self,
        steps: Steps,
        verdicts: Verdicts | None,
        bases: Mapping[str, Entry],
        target: str,
        job: JobControl,
    ) -> None:
        """`bases` has, for each stacked worktree, the one that must go in before it."""
        self._steps = steps
        self._verdicts = verdicts
        self._bases = bases
        self._target = target
        self._job = job
        self.passed: list[Step] = []
        self.faults: dict[str, Problem] = {}

    def find(self, entries: Sequence[Entry], tip: str) -> None:
        waiting, culprits = list(entries), set[str]()
        while waiting:
            built = self._build(waiting, self.passed[-1].result if self.passed else tip)
            good, fault = self._first_fault(built)
            if not fault:
                self.passed += built
                return
            culprit = built[good]
            assert self._verdicts
            self.passed += built[:good]
            is_first = len(entries) > 1 and not any(each.commits for each in self.passed)
            if is_first and isinstance(fault, Blocked) and self._verdicts.fails_before(culprit):
                if not self._mend(
                    self._without(waiting, culprits), tip, fault, culprit.is_confined
                ):
                    return
            else:
                self.faults[culprit.id] = fault
                culprits.add(culprit.id)
            # One that conflicted gets another try, since that may have been with the culprit.
            waiting = self._without(waiting, culprits)

    def _first_fault(self, built: Sequence[Step]) -> tuple[int, Problem | None]:
        """Return how many of the steps pass together, and the fault with one more."""

        @cache  # Some faults, such as a killed git, would not come a second time.
        def fault_of(length: int) -> Problem | None:
            return self._fault(built[:length])

        if not fault_of(len(built)):
            return len(built), None
        good = bisect_left(range(1, len(built)), True, key=lambda n: bool(fault_of(n)))
        return good, fault_of(good + 1)

    def _without(self, entries: Sequence[Entry], culprits: set[str]) -> list[Entry]:
        settled = {*culprits, *(step.id for step in self.passed)}
        return [each for each in entries if each.record.id not in settled]

    def _mend(self, entries: Sequence[Entry], tip: str, fault: Problem, confined: bool) -> bool:
        """The target fails by itself. Look for the worktree that mends it, and blame no other."""
        failure, hint = f"{self._target} fails the check by itself", f"Mend {self._target} first."
        if confined:
            failure += " in the sandbox"
            hint = (
                f"If {self._target} passes outside it, the check may need the network "
                "(`project.sandboxNetwork`), or to write outside its checkout."
            )
        for entry in entries:
            if not (alone := self._build([entry], tip)):
                continue
            if not self._fault(alone) and alone[0].commits:
                self.passed += alone
                return True
            self.faults[entry.record.id] = Problem(
                f"{entry.name} was not merged, since {failure}. {fault.message}",
                f"Nothing was changed. {hint}",
                "target_fails",
            )
        return False

    def _build(self, entries: Sequence[Entry], tip: str) -> list[Step]:
        built: list[Step] = []
        for entry in entries:
            id, base = entry.record.id, self._bases.get(entry.record.id)
            self.faults.pop(id, None)
            taken = {step.id: step for step in (*self.passed, *built)}
            below = taken.get(base.record.id) if base else None
            try:
                if base and not below:
                    raise held_up(entry.name, base.name)
                confined = any(step.is_confined for step in taken.values())
                built.append(self._steps.take(entry, tip, below, confined))
                tip = built[-1].result
            except Problem as problem:
                self._job.check_cancelled()
                self.faults[id] = problem
        return built

    def _fault(self, built: Sequence[Step]) -> Problem | None:
        if not self._verdicts or not any(step.commits for step in built):
            return None
        return self._verdicts.fault([step for step in (*self.passed, *built) if step.commits])


def held_up(name: str, base: str) -> Problem:
    cause = f"{name} is stacked on {base}, which was not merged."
    return Problem(cause, f"Merge it together with {base}, or after that.", "held_up")
