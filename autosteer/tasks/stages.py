"""Where an attempt and its task stand. It is worked out from the facts each time."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from autosteer.sessions.model import SessionInfo
from autosteer.system.model import Failure
from autosteer.system.words import plural, some_of
from autosteer.tasks.records import AttemptRecord
from autosteer.tasks.task import Attempt, Reason, Stage, Standing
from autosteer.worktrees.creation.set_up import CUT_OFF
from autosteer.worktrees.model import Worktree

MOST_LIMIT_TRIES = 6
STATUS_CHARACTERS = 200
HANDING_BACK = "Handing back the pull request's checks"

# The stage that its attempts give a task is the first of these that any is in.
_URGENCY: tuple[Stage, ...] = ("working", "merged", "queued", "ready", "needs_you", "cancelled")


@dataclass(frozen=True)
class Facts:
    """What is known of an attempt that has a worktree."""

    record: AttemptRecord
    worktree: Worktree
    agents: Sequence[SessionInfo]
    fix: int = 0
    doing: str | None = None
    """What we are doing for it between turns."""
    overrun: Standing | None = None
    """The budget that it has used up."""
    hold: Standing | None = None
    """Why the queue would not resume it now, other than for want of a slot."""


def needs_you(reason: Reason, status: str, hint: str = "") -> Standing:
    line = " ".join(status[:STATUS_CHARACTERS].split())
    return Standing(stage="needs_you", reason=reason, status=line, hint=hint)


def held_by(problem: Failure) -> Standing:
    reason: Reason = "untrusted" if problem.code == "untrusted" else "problem"
    return needs_you(reason, problem.message, problem.hint)


def queued(reason: Reason, status: str = "") -> Standing:
    return Standing(stage="queued", reason=reason, status=status)


def stage_of(facts: Facts) -> Standing:
    record, worktree, agents = facts.record, facts.worktree, facts.agents
    set_up = worktree.set_up
    if asking := next((each for each in agents if each.request and not each.judging), None):
        return needs_you("request", asking.requests[0].text)
    if set_up and set_up.state == "running":
        return Standing(stage="working", status="Setting up")
    if any(each.working for each in agents) or facts.doing is not None:
        fixing = f"Fixing the check, {record.fixes} of {facts.fix}" if record.is_fixing else ""
        return Standing(stage="working", status=facts.doing or fixing)
    if worktree.checking:
        return Standing(stage="working", status="Checking")
    if worktree.merged:
        return Standing(stage="merged")
    if worktree.missing:
        return needs_you("missing", "Its folder is gone")
    if record.problem:
        return (record.problem.code == "budget" and facts.overrun) or held_by(record.problem)
    is_daily = facts.overrun and facts.overrun.reason == "daily_budget"
    if facts.overrun and any(was_stopped_today(a) if is_daily else a.over_budget for a in agents):
        return facts.overrun
    if is_resumable(record, worktree, agents):
        return facts.overrun or facts.hold or queued("restart", "Goes on when a slot is free")
    if set_up:
        return needs_you("set_up", "Set-up failed")
    if failed := next((each for each in agents if each.state == "error" or each.cut_off), None):
        return needs_you("error", failed.error.message if failed.error else failed.last_message)
    if worktree.blocker:
        fault = "Conflicts" if worktree.blocker.kind == "conflict" else "Fails the check"
        return needs_you("blocked", f"{fault} with {worktree.blocker.parent}")
    if record.last_turn == "unsettled":
        return Standing(stage="working")
    if record.last_turn == "stopped":
        return needs_you("stopped", "Stopped before it finished")
    if worktree.error:
        return needs_you("unreadable", worktree.error)
    check = worktree.check
    if check and not (check.passed or check.stale):
        tries = f" after {plural(record.fixes, 'try', 'tries')} to fix it" * bool(record.fixes)
        return needs_you("check", f"The check fails{tries}")
    if facts.fix and (head := failed_head(worktree)):
        if agents and is_to_hand_back(record, worktree, facts.fix):
            return Standing(stage="working", status=HANDING_BACK)
        if record.owes_push and head == record.failed_head:
            hint = "Allow it with `autosteer task allow-push`, or push it yourself."
            return needs_you("push", "Its fix for the pull request is not pushed", hint)
        if head == worktree.head:
            count = record.pull_fixes
            tries = f" after {plural(count, 'try', 'tries')} to fix them" * bool(count)
            return needs_you("pull_checks", f"The pull request's checks fail{tries}")
    if not worktree.files:
        return Standing(
            stage="ready", status="In its parent" if worktree.in_parent else "No change"
        )
    if not check or check.stale:
        return Standing(
            stage="ready", status="Not checked" if check is None else "Changed since its check"
        )
    altered = f"Changes the check itself: {some_of(check.altered, 3)}" * bool(check.altered)
    if worktree.merged_check and not worktree.merged_check.result.passed:
        hint = f"Update it from {worktree.parent} to get the files that fail."
        status = ". ".join(filter(None, ("Fails once merged", altered)))
        return Standing(stage="ready", status=status, hint=hint)
    return Standing(stage="ready", status=altered)


def was_stopped_today(info: SessionInfo) -> bool:
    """Today's budget has nothing to do with a turn that a budget stopped on an earlier day."""
    return bool(info.over_budget) and date.fromtimestamp(info.over_budget_at) == date.today()


def failed_head(worktree: Worktree) -> str | None:
    """Return the commit of its open pull request, if all checks have ended and one has failed."""
    pull = worktree.pull
    states = {check.state for check in pull.checks} if pull and pull.is_open else set()
    return pull.head if pull and "failed" in states and "pending" not in states else None


def is_to_hand_back(record: AttemptRecord, worktree: Worktree, fix: int) -> bool:
    head = failed_head(worktree)
    return bool(head) and head == worktree.head != record.failed_head and record.pull_fixes < fix


def is_resumable(record: AttemptRecord, worktree: Worktree, agents: Sequence[SessionInfo]) -> bool:
    """Whether the queue's own session was stopped by something that passes by itself."""
    if not (own := next((each for each in agents if each.id == record.session_id), None)):
        return False
    if worktree.set_up:
        return worktree.set_up.error == CUT_OFF and own.awaits_set_up
    if own.error and own.error.code == "rate_limit":
        return record.limit_tries < MOST_LIMIT_TRIES
    return not own.error and bool(own.cut_off or own.over_budget)


def of_all(attempts: Sequence[Standing]) -> Standing:
    """One attempt that has failed does not hold up those that have not, but a question does."""
    asking = (each for each in attempts if each.reason in ("request", "environment"))
    first = next(asking, None) or min(attempts, key=lambda each: _URGENCY.index(each.stage))
    status = first.status
    if len(attempts) > 1 and first.stage in ("ready", "working"):
        status = plural(len(attempts), "attempt")
        results = [each.check for each in attempts if isinstance(each, Attempt) and each.check]
        status += f" · {results.count('passed')} passed" * bool(results)
    return Standing(stage=first.stage, reason=first.reason, status=status, hint=first.hint)
