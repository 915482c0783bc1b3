"""Reading pull requests through `gh`."""

from collections.abc import Iterator
from typing import Any

from autosteer.git.github import GitHub
from autosteer.system.errors import Problem
from autosteer.worktrees.model import PullCheck, PullRequest

FIELDS = (
    "number,url,title,state,isDraft,headRefOid,baseRefName,mergeCommit,reviewDecision,mergeable,"
    "statusCheckRollup"
)
# `gh pr view` offers none of these in every version.
QUEUE_FIELDS = "isMergeQueueEnabled isInMergeQueue autoMergeRequest { enabledAt }"
PASSED = ("SUCCESS", "NEUTRAL", "SKIPPED")
PENDING = ("", "PENDING", "EXPECTED")
REVIEWS = {"APPROVED": "approved", "CHANGES_REQUESTED": "changes_requested"}


def view(github: GitHub, url: str) -> PullRequest:
    return _parse(github.json("pr", "view", url, "--json", FIELDS))


def of_branch(github: GitHub, branch: str) -> Iterator[PullRequest]:
    """List a branch's pull requests, newest first, from forks too."""
    return map(
        _parse, github.json("pr", "list", "--head", branch, "--state", "all", "--json", FIELDS)
    )


def with_queue(github: GitHub, pull: PullRequest) -> PullRequest:
    """Until its checks pass, a pull request that was sent to a merge queue waits with auto-merge
    on.
    """
    if pull.state != "open":
        return pull
    try:
        queue = github.query_pull(pull.url, QUEUE_FIELDS)
    except Problem as problem:
        if "doesn't exist on type" in problem.message:  # A server from before merge queues.
            return pull
        raise
    has_queue = queue["isMergeQueueEnabled"]
    queued = has_queue and (queue["isInMergeQueue"] or queue["autoMergeRequest"])
    return pull.model_copy(
        update={"merge_queue": has_queue, "state": "queued" if queued else "open"}
    )


def _parse(data: Any) -> PullRequest:
    state = data["state"].lower()
    return PullRequest.model_validate(
        {
            "number": data["number"],
            "url": data["url"],
            "title": data["title"],
            "state": "draft" if state == "open" and data["isDraft"] else state,
            "head": data["headRefOid"],
            "base": data["baseRefName"],
            "merged_as": (data["mergeCommit"] or {}).get("oid"),
            "review": REVIEWS.get(data["reviewDecision"]),
            "conflicting": data["mergeable"] == "CONFLICTING",
            "checks": _checks(data["statusCheckRollup"] or []),
        }
    )


def _checks(rollup: list[Any]) -> list[PullCheck]:
    """A check run has a `conclusion` and a commit status a `state`. The latest attempt counts."""
    latest = {}
    for each in sorted(rollup, key=_attempt_order):
        outcome = each.get("conclusion") or each.get("state") or ""
        name = each.get("name") or each.get("context")
        latest[each.get("workflowName"), name] = PullCheck(
            name=name,
            state="passed" if outcome in PASSED else "pending" if outcome in PENDING else "failed",
            url=each.get("detailsUrl") or each.get("targetUrl") or "",
        )
    return list(latest.values())


def _attempt_order(check: Any) -> tuple[bool, str]:
    """gh gives the year 1 as the start of one that is still queued."""
    return check.get("status", "COMPLETED") != "COMPLETED", check.get("startedAt") or ""
