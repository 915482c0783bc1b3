"""Reading pull requests through `gh`."""

import json
import re
from collections import Counter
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
EVENT_FIELDS = """commits(last: 1) { nodes { commit { statusCheckRollup {
  contexts(first: 100, after: CURSOR) {
    pageInfo { hasNextPage endCursor }
    nodes { ... on CheckRun { detailsUrl checkSuite { workflowRun { event } } } }
  }
} } } }"""
RUN = re.compile(r"/actions/runs/(\d+)/jobs?/")
PASSED = ("SUCCESS", "NEUTRAL", "SKIPPED")
PENDING = ("", "PENDING", "EXPECTED")
REVIEWS = {"APPROVED": "approved", "CHANGES_REQUESTED": "changes_requested"}


def view(github: GitHub, url: str) -> PullRequest:
    return _parse(github, github.json("pr", "view", url, "--json", FIELDS))


def of_branch(github: GitHub, branch: str) -> Iterator[PullRequest]:
    """List a branch's pull requests, newest first, from forks too."""
    found = github.json("pr", "list", "--head", branch, "--state", "all", "--json", FIELDS)
    return (_parse(github, each) for each in found)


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


def _parse(github: GitHub, data: Any) -> PullRequest:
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
            "checks": _checks(github, data["url"], data["statusCheckRollup"] or []),
        }
    )


def _checks(github: GitHub, url: str, rollup: list[Any]) -> list[PullCheck]:
    """A check run has a `conclusion` and a commit status a `state`. The latest run counts.

    A workflow that runs for both a push and a pull request makes two checks of one name, and a
    matrix may make several in one run. GitHub lists only the last attempt of each run.
    """
    is_repeated = len({*map(_job, rollup)}) < len(rollup)
    events = _events(github, url) if is_repeated else {}
    keyed = [
        ((_job(each), events.get(each.get("detailsUrl"))), each)
        for each in sorted(rollup, key=_attempt_order)
    ]
    latest = dict(keyed)
    runs, checks = Counter(job for job, _ in latest), []
    for (job, event), each in keyed:
        if not _is_same_run(each, latest[job, event]):
            continue
        outcome = each.get("conclusion") or each.get("state") or ""
        check = PullCheck(
            name=f"{job[1]} ({event})" if event and runs[job] > 1 else job[1],
            state="passed" if outcome in PASSED else "pending" if outcome in PENDING else "failed",
            url=each.get("detailsUrl") or each.get("targetUrl") or "",
        )
        checks.append(check)
    return checks


def _job(check: Any) -> tuple[str | None, str]:
    return check.get("workflowName"), check.get("name") or check.get("context")


def _is_same_run(check: Any, other: Any) -> bool:
    run, others = (RUN.search(each.get("detailsUrl") or "") for each in (check, other))
    return check is other or bool(run and others and run[1] == others[1])


def _events(github: GitHub, url: str) -> dict[str, str]:
    """What started each check run, by its address. `gh pr view` does not say."""
    events, page = dict[str, str](), {"hasNextPage": True, "endCursor": None}
    while page["hasNextPage"]:
        selection = EVENT_FIELDS.replace("CURSOR", json.dumps(page["endCursor"]))
        commit = github.query_pull(url, selection)["commits"]["nodes"][0]["commit"]
        if not commit["statusCheckRollup"]:  # It has just been pushed to.
            break
        found = commit["statusCheckRollup"]["contexts"]
        for node in found["nodes"]:
            if run := node and node["checkSuite"]["workflowRun"]:
                events[node["detailsUrl"]] = run["event"]
        page = found["pageInfo"]
    return events


def _attempt_order(check: Any) -> tuple[bool, str]:
    """gh gives the year 1 as the start of one that is still queued."""
    return check.get("status", "COMPLETED") != "COMPLETED", check.get("startedAt") or ""
