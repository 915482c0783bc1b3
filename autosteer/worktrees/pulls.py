"""Each worktree's pull request: opening it, following its checks, and merging it."""

import logging
import re
import shutil
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from autosteer.events.jobs import JobControl
from autosteer.git import remotes
from autosteer.git.github import LINK, GitHub, missing_gh
from autosteer.git.history import contains, resolve, subjects
from autosteer.git.refs import read_refs
from autosteer.git.runner import Git
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.worktrees.catalog import Entry
from autosteer.worktrees.context import Context, Env
from autosteer.worktrees.landing import Method
from autosteer.worktrees.model import PullCheck, PullRequest
from autosteer.worktrees.survey import divergence

log = logging.getLogger(__name__)

FIELDS = "number,url,title,state,isDraft,headRefOid,reviewDecision,mergeable,statusCheckRollup"
FOLLOW_SECONDS = 20
# Checks take a moment to appear after a push.
EXPECT_CHECKS_SECONDS = 90
PASSED = ("SUCCESS", "NEUTRAL", "SKIPPED")
PENDING = ("", "PENDING", "EXPECTED")
REVIEWS = {"APPROVED": "approved", "CHANGES_REQUESTED": "changes_requested"}


class PullDraft(Model):
    remote: str
    base: str
    title: str
    body: str
    commits: int


class Pulls:
    def __init__(self, context: Context, is_watched: Callable[[], bool]) -> None:
        self._context = context
        self._catalog = context.catalog
        self._is_watched = is_watched
        self._follower = context.scheduler.timer(self._follow)
        self._envs: dict[str, Env] = {}  # Of the last client to ask, by project.
        self._pushed_at: dict[str, float] = {}
        self._refreshed_at: dict[str, float] = {}

    def draft(self, worktree_id: str, env: Env) -> PullDraft:
        """What opening one would do. Raises if it cannot be done."""
        entry = self._catalog.current(worktree_id)
        git, branch, parent = (
            self._catalog.reader(entry),
            entry.record.branch,
            entry.position.parent,
        )
        if not branch or not parent:
            lack = "a parent to merge into" if branch else "a branch"
            raise Problem(f"{entry.name} needs {lack} for a pull request.", code="no_parent")
        if not shutil.which("gh", path=env.get("PATH")):
            raise missing_gh()
        refs, moved = read_refs(git), divergence(git, entry.position)
        place = remotes.split_remote(git, refs.upstreams.get(parent, parent))
        span = f"{moved.base}..HEAD" if moved.base else "HEAD"
        titles = subjects(git, span)[::-1]
        body = "\n".join(f"- {title}" for title in titles)
        if len(titles) == 1:
            options = ("-1", "--no-merges", "--no-show-signature", "--format=%b")
            body = git.run("log", *options, span, "--").decode(errors="replace").strip()
        return PullDraft(
            remote=remotes.push_remote(git, branch),
            base=place[1] if place else parent,
            title=titles[0] if titles else branch,
            body=body,
            commits=moved.ahead,
        )

    def open(
        self, worktree_id: str, env: Env, title: str | None, body: str | None, as_draft: bool
    ) -> PullRequest:
        """Push the branch, and open a pull request unless it has one."""
        draft, entry = self.draft(worktree_id, env), self._catalog.entry(worktree_id)
        git, github = self._catalog.writer(entry, env), self._github(entry, env)
        if not draft.commits:
            raise Problem(f"{entry.name} has no commits that {draft.base} lacks.", "Commit first.")

        def work(job: JobControl) -> PullRequest:
            job.update(worktree_id=worktree_id, detail=f"Pushing to {draft.remote}")
            remotes.push(git, draft.remote, entry.name, job, job.write_line)
            self._pushed_at[worktree_id] = time.monotonic()
            known = self._refresh_if_possible(entry, env)
            if known and known.state in ("open", "draft"):
                return known
            job.progress("Opening the pull request")
            # With no --head, gh works out whose fork the branch is in.
            options = ["--base", draft.base, "--title", title or draft.title]
            options += ["--body", draft.body if body is None else body, *["--draft"] * as_draft]
            url = github.run("pr", "create", *options).strip().rpartition("\n")[2]
            if not (number := re.fullmatch(r"https?://\S+/(\d+)", url)):
                raise Problem(f"gh gave no address for the pull request: {url}", code="gh")
            pull = PullRequest(number=int(number[1]), url=url, title=title or draft.title)
            self._catalog.annotate(worktree_id, pull=pull)
            return self._refresh_if_possible(entry, env) or pull

        return self._context.jobs.run("pull", f"Push {entry.name}", work, entry.record.project_id)

    def merge(self, worktree_id: str, method: Method, env: Env) -> PullRequest:
        entry = self._catalog.current(worktree_id)
        pull, git = self._require(entry), self._catalog.reader(entry)
        if resolve(git, pull.head) and not contains(git, pull.head, entry.position.head or ""):
            raise Problem(f"{entry.name} has commits that are not pushed.", "Push them first.")
        # Only what the user was shown.
        exactly = ["--match-head-commit", pull.head] if pull.head else []
        self._github(entry, env).run("pr", "merge", pull.url, f"--{method}", *exactly)
        return self._refresh_if_possible(entry, env) or pull

    def read(self, worktree_id: str, env: Env) -> PullRequest:
        """As it is now. Unlike `refresh`, it raises if gh cannot tell."""
        entry = self._catalog.current(worktree_id)
        return self._refresh(entry, env) or self._require(entry)

    def refresh(self, project_id: str, env: Env, unless_within: float = 0) -> None:
        """Those with an open one, or with a branch that has been pushed."""
        now = time.monotonic()
        if now - self._refreshed_at.get(project_id, -unless_within) < unless_within:
            return
        self._refreshed_at[project_id] = now
        if not shutil.which("gh", path=env.get("PATH")):
            return
        refs = read_refs(self._context.registry.git(project_id))
        for entry in self._catalog.entries(project_id):
            pull, branch = entry.notes.pull, entry.record.branch
            settled = pull and pull.state == "merged" and pull.head == entry.position.head
            if (
                branch
                and entry.position.parent
                and not settled
                and (pull or refs.on_remotes(branch))
            ):
                self._refresh_if_possible(entry, env)

    def failed_logs(self, worktree_id: str, env: Env) -> list[tuple[PullCheck, str | None]]:
        entry = self._catalog.entry(worktree_id)
        github, checks = self._github(entry, env), self._require(entry).checks

        def log_of(check: PullCheck) -> str | None:
            try:
                return github.failed_log(check.url)
            except Problem as problem:  # There is none until the whole run has ended.
                return problem.message

        return [(check, log_of(check)) for check in checks if check.state == "failed"]

    def open_threads(self, worktree_id: str, env: Env) -> list[Any]:
        entry = self._catalog.entry(worktree_id)
        return self._github(entry, env).open_threads(self._require(entry).url)

    def _require(self, entry: Entry) -> PullRequest:
        if not entry.notes.pull:
            raise Problem(
                f"{entry.name} has no pull request.",
                f"`autosteer worktree pr {entry.name}` opens one.",
                "not_found",
            )
        return entry.notes.pull

    def _github(self, entry: Entry, env: Env) -> GitHub:
        return GitHub(self._catalog.writer(entry, env).folder, env)

    def _refresh_if_possible(self, entry: Entry, env: Env) -> PullRequest | None:
        try:
            return self._refresh(entry, env)
        except (Problem, LookupError, TypeError, ValueError) as error:
            log.info("Cannot read the pull request of %s: %s", entry.name, error)
            return None

    def _refresh(self, entry: Entry, env: Env) -> PullRequest | None:
        github, known = self._github(entry, env), entry.notes.pull
        git = self._catalog.reader(entry)
        if known and known.state in ("open", "draft") and LINK.match(known.url):
            pull: PullRequest | None = _read(github.json("pr", "view", known.url, "--json", FIELDS))
        else:
            options = ("--head", entry.name, "--state", "all", "--json", FIELDS)
            found = map(_read, github.json("pr", "list", *options))
            pull = next((each for each in found if _is_about(git, entry, each)), known)
        self._catalog.annotate(entry.record.id, pull=pull)
        if pull and pull.state == "merged":
            self._count_as_merged(git, entry, pull, env)
        self._envs[entry.record.project_id] = env
        if self._is_unsettled(entry) and not self._follower.running:
            self._follower.start(FOLLOW_SECONDS)
        return pull

    def _count_as_merged(self, git: Git, entry: Entry, pull: PullRequest, env: Env) -> None:
        head = entry.position.head
        if not head or entry.record.landed == head:
            return
        if not resolve(git, pull.head) and (link := LINK.match(pull.url)):
            # Someone added to it on GitHub.
            writer = self._catalog.writer(entry, env)
            source, remote = (
                f"refs/pull/{link['number']}/head",
                remotes.push_remote(git, entry.name),
            )
            writer.run("fetch", *remotes.QUIETLY, "--", remote, source)
        if resolve(git, pull.head) and contains(git, pull.head, head):
            self._catalog.amend(entry.record, landed=head)
            self._catalog.recount(entry)

    def _is_unsettled(self, entry: Entry) -> bool:
        pull = entry.notes.pull
        if not pull or pull.state not in ("open", "draft"):
            return False
        pushed_at = self._pushed_at.get(entry.record.id, -EXPECT_CHECKS_SECONDS)
        just_pushed = time.monotonic() - pushed_at < EXPECT_CHECKS_SECONDS
        return just_pushed or any(check.state == "pending" for check in pull.checks)

    def _follow(self) -> None:
        for entry in self._catalog.entries() if self._is_watched() else []:
            if self._is_unsettled(entry) and (env := self._envs.get(entry.record.project_id)):
                self._context.scheduler.submit(partial(self._refresh_if_possible, entry, env))
                self._follower.start(FOLLOW_SECONDS)


def _is_about(git: Git, entry: Entry, pull: PullRequest) -> bool:
    """A fork's branch, or an earlier one of ours, may have had the same name."""
    head, base = entry.position.head, divergence(git, entry.position).base
    if not head or not resolve(git, pull.head):
        return False
    if pull.head == head:
        return True
    related = contains(git, head, pull.head) or contains(git, pull.head, head)
    return related and not (base and contains(git, base, pull.head))


def _read(data: Any) -> PullRequest:
    state = data["state"].lower()
    return PullRequest.model_validate(
        {
            "number": data["number"],
            "url": data["url"],
            "title": data["title"],
            "state": "draft" if state == "open" and data["isDraft"] else state,
            "head": data["headRefOid"],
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
