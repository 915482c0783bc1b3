"""Each worktree's pull request: opening it, following its checks, and merging it."""

import logging
import re
import shutil
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from autosteer.events.jobs import JobControl
from autosteer.git import pushing, remotes
from autosteer.git.divergence import Divergence
from autosteer.git.github import LINK, GitHub, missing_gh
from autosteer.git.history import contains, resolve, subjects
from autosteer.git.refs import read_refs
from autosteer.git.runner import Git
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.worktrees.catalog.catalog import Entry
from autosteer.worktrees.catalog.survey import divergence
from autosteer.worktrees.context import Context, Env
from autosteer.worktrees.merging import pull_facts
from autosteer.worktrees.merging.readiness import require_at_rest
from autosteer.worktrees.merging.steps import Method
from autosteer.worktrees.merging.unpushed import (
    PushedCommit,
    count_from_parent,
    count_unpushed,
    list_commits,
    require_no_more,
    require_no_push,
    unpushed,
)
from autosteer.worktrees.model import PullCheck, PullRequest

log = logging.getLogger(__name__)

FOLLOW_SECONDS = 20
# Checks take a moment to appear after a push.
EXPECT_CHECKS_SECONDS = 90


class PullDraft(Model):
    remote: str
    base: str
    title: str
    body: str
    commits: int
    head: str
    unpushed: int
    """How many commits the push would send, as of the last fetch."""
    listed: list[PushedCommit]
    """The newest of those."""
    from_parent: int
    """How many of them are the parent's, and are nowhere on the remote yet."""
    is_behind: bool
    """Its pull request has commits that the branch never had."""
    is_rewritten: bool
    """Its pull request has commits that the branch has replaced or dropped, so it takes force."""


class Opening(NamedTuple):
    title: str | None
    body: str | None
    as_draft: bool


class Pulls:
    def __init__(self, context: Context, is_watched: Callable[[], bool]) -> None:
        self._context = context
        self._catalog = context.catalog
        self._is_watched = is_watched
        self.is_awaited: Callable[[str], bool] = lambda worktree_id: False
        """Whether a task waits for its checks, so that they are followed with no window open."""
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
        require_at_rest(self._catalog, entry)
        if not shutil.which("gh", path=env.get("PATH")):
            raise missing_gh()
        refs, moved = read_refs(git), divergence(git, entry.position)
        place = remotes.split_remote(git, refs.upstreams.get(parent, parent))
        if not (entry.notes.pull and entry.notes.pull.is_open):
            _require_plain_base(entry, moved)
        own = moved.own("HEAD")
        titles = subjects(git, *own)[::-1]
        body = "\n".join(f"- {title}" for title in titles)
        if len(titles) == 1:
            options = ("-1", "--no-merges", "--no-show-signature", "--format=%b")
            body = git.run("log", *options, *own, "--").decode(errors="replace").strip()
        to, head = remotes.read_remotes(git).push_target(branch), refs.local.get(branch, "")
        tip, pull = entry.position.parent_tip, entry.notes.pull
        theirs, there = pull.head if pull and pull.is_open else "", refs.remote.get(to.name)
        is_known = bool(theirs and resolve(git, theirs))
        lacks_some = bool(theirs) and not (is_known and contains(git, head, theirs))
        had_them = lacks_some and is_known and _once_had(git, entry, theirs)
        return PullDraft(
            remote=to.remote,
            base=place[1] if place else parent,
            title=titles[0] if titles else branch,
            body=body,
            commits=moved.ahead,
            head=head,
            unpushed=count_unpushed(git, to, head) if head else 0,
            listed=list_commits(git, *unpushed(to, head, there)) if head else [],
            from_parent=count_from_parent(git, to.remote, head, tip) if head and tip else 0,
            is_behind=lacks_some and not had_them,
            # GitHub names the old commit for a moment after a forced push.
            is_rewritten=had_them and there is not None and not contains(git, head, there),
        )

    def open(
        self, worktree_id: str, env: Env, new: Opening | None, shown: str | None = None
    ) -> PullRequest:
        """Push the branch, unless it has left `shown`. With `new`, open one if none is open."""
        draft, entry = self.draft(worktree_id, env), self._catalog.entry(worktree_id)
        git, github = self._catalog.writer(entry, env), self._github(entry, env)
        require_as_listed(draft, shown, None)
        head = draft.head
        if not draft.commits:
            raise Problem(f"{entry.name} has no commits that {draft.base} lacks.", "Commit first.")
        if (theirs := self._from_a_fork(entry, env)) and theirs[0].is_open:
            raise Problem(
                f"{entry.name} already has {theirs[0].url}, whose branch is in someone's fork.",
                "Nothing was pushed. To add to it, push to that fork with git.",
            )

        def work(job: JobControl) -> PullRequest:
            job.update(worktree_id=worktree_id, detail=f"Pushing to {draft.remote}")
            to = remotes.RemoteBranch(draft.remote, entry.name)
            require_no_more(git, to, head, draft.unpushed, job)
            try:
                pushing.push(git, to, head, job, job.write_line)
            except Problem as problem:
                if problem.code == "behind":
                    _require_no_rewrite(git, to, head)
                raise
            pushing.follow(git, to)
            self._pushed_at[worktree_id] = time.monotonic()
            known = self._refresh_if_possible(entry, env)
            if not new or (known and known.is_open):
                return known or self._require(entry)
            title, body, as_draft = new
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

        require_no_push(self._context.jobs, worktree_id, entry.name)
        return self._context.jobs.run("pull", f"Push {entry.name}", work, entry.record.project_id)

    def merge(
        self, worktree_id: str, method: Method, env: Env, shown: str | None, may_queue: bool
    ) -> PullRequest:
        """`shown` is the commit that the person saw; by default the one that we last read."""
        entry = self._catalog.current(worktree_id)
        shown = shown or self._require(entry).head
        pull, git = self.read(worktree_id, env), self._catalog.reader(entry)
        if pull.state in ("merged", "queued"):
            return pull
        formers = {former.branch for former in entry.record.former_parents}
        if pull.base in formers - {entry.position.parent}:
            raise Problem(
                f"{pull.url} would go into {pull.base}, which has been merged already.",
                f"Change its base to {entry.position.parent} on GitHub first, or run "
                f"`gh pr edit {pull.number} --base BRANCH`.",
            )
        self._fetch_head(entry, pull, env)
        if not contains(git, pull.head, entry.position.head or pull.head):
            raise Problem(f"{entry.name} has commits that are not pushed.", "Push them first.")
        if pull.head == entry.position.head:
            _require_plain_base(entry, divergence(git, entry.position))
        else:
            _require_none_dropped(git, entry, pull)
        if shown and shown != pull.head:
            raise Problem(
                f"{pull.url} has changed since it was shown, so it was not merged.",
                "Look at it again first.",
                "stale",
            )
        if pull.merge_queue and not may_queue:  # gh would switch auto-merge on without a word.
            raise Problem(
                f"{pull.base} has a merge queue, so GitHub would merge this later, by itself.",
                "Add it to the queue if you want that.",
                "needs_consent",
            )
        exactly = ("--match-head-commit", pull.head)
        self._github(entry, env).run("pr", "merge", pull.url, f"--{method}", *exactly)
        done = pull.model_copy(update={"state": "queued" if pull.merge_queue else "merged"})
        self._catalog.annotate(worktree_id, pull=done)
        return self._refresh_if_possible(entry, env, pull.url) or done

    def read(self, worktree_id: str, env: Env) -> PullRequest:
        """Read the pull request as it is now. Unlike `refresh`, it raises if gh cannot tell."""
        entry = self._catalog.current(worktree_id)
        return self._refresh(entry, env) or self._require(entry)

    def require_none_open(self, worktree_id: str, env: Env) -> None:
        """An agent may have opened one with its own `gh`."""
        pull = self._refresh_if_possible(self._catalog.current(worktree_id), env)
        if pull and pull.is_open:
            raise Problem(f"#{pull.number} is open already.", "Nothing was committed or pushed.")

    def refresh(self, project_id: str, env: Env, unless_within: float = 0) -> None:
        """Refresh the worktrees with an open pull request, or with a pushed branch."""
        now = time.monotonic()
        if now - self._refreshed_at.get(project_id, -unless_within) < unless_within:
            return
        self._refreshed_at[project_id] = now
        if not shutil.which("gh", path=env.get("PATH")):
            return
        git = self._context.registry.git(project_id)
        refs = read_refs(git)
        for entry in self._catalog.entries(project_id):
            pull, branch = entry.notes.pull, entry.record.branch
            is_final = pull and pull.head == entry.position.head and _has_merge(git, pull)
            if (
                branch
                and entry.position.parent
                and not is_final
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

    def _refresh_if_possible(self, entry: Entry, env: Env, url: str = "") -> PullRequest | None:
        try:
            return self._refresh(entry, env, url)
        except (Problem, LookupError, TypeError, ValueError) as error:
            log.info("Cannot read the pull request of %s: %s", entry.name, error)
            return None

    def _refresh(self, entry: Entry, env: Env, url: str = "") -> PullRequest | None:
        github, known = self._github(entry, env), entry.notes.pull
        git = self._catalog.reader(entry)
        url = url or (known.url if known and known.is_open else "")
        if LINK.match(url):
            pull: PullRequest | None = pull_facts.view(github, url)
        else:
            found = self._from_a_fork(entry, env) or pull_facts.of_branch(github, entry.name)
            pull = next((each for each in found if _is_about(git, entry, each)), known)
        pull = pull and pull_facts.with_queue(github, pull)
        self._catalog.annotate(entry.record.id, pull=pull)
        if pull and pull.state == "merged":
            self._fetch_merge(entry, pull, env)
        self._envs[entry.record.project_id] = env
        if self._needs_following(entry) and not self._follower.running:
            self._follower.start(FOLLOW_SECONDS)
        return pull

    def _from_a_fork(self, entry: Entry, env: Env) -> list[PullRequest]:
        """The one that a task was started from, whose branch is named after its number."""
        git, number = self._catalog.reader(entry), re.fullmatch(r"pr-(\d+)", entry.name)
        if not number or entry.name not in read_refs(git).upstreams:
            return []
        github = self._github(entry, env)
        if any(own.number == int(number[1]) for own in pull_facts.of_branch(github, entry.name)):
            return []
        pull = pull_facts.view(github, number[1])
        self._fetch_head(entry, pull, env)
        return [pull] if _is_about(git, entry, pull) else []

    def _fetch_merge(self, entry: Entry, pull: PullRequest, env: Env) -> None:
        """Whether a worktree is merged is read from git, so git must have the result."""
        git = self._catalog.writer(entry, env)
        try:
            self._fetch_head(entry, pull, env)
            if pull.base and not _has_merge(git, pull):
                remote = _remote_of(git, entry, pull)
                remotes.fetch(git, remote, f"refs/heads/{pull.base}", f"{remote}/{pull.base}")
        except Problem as problem:  # The next refresh tries again.
            log.info("Cannot fetch the merge of %s: %s", pull.url, problem)
        self._catalog.recount(self._catalog.current(entry.record.id))

    def _fetch_head(self, entry: Entry, pull: PullRequest, env: Env) -> None:
        """Someone may have added to it on GitHub."""
        git = self._catalog.writer(entry, env)
        if not resolve(git, pull.head):
            source = f"refs/pull/{pull.number}/head"
            git.run("fetch", *remotes.QUIETLY, "--", _remote_of(git, entry, pull), source)

    def _needs_following(self, entry: Entry) -> bool:
        pull = entry.notes.pull
        if not pull or not pull.is_open:
            return False
        pushed_at = self._pushed_at.get(entry.record.id, -EXPECT_CHECKS_SECONDS)
        just_pushed = time.monotonic() - pushed_at < EXPECT_CHECKS_SECONDS
        states = {check.state for check in pull.checks}
        return (
            just_pushed
            or "pending" in states
            or (pull.state == "queued" and "failed" not in states)
        )

    @property
    def has_work(self) -> bool:
        return any(
            self._needs_following(e) and self.is_awaited(e.record.id)
            for e in self._catalog.entries()
        )

    def follow_awaited(self) -> None:
        if self.has_work:
            self._follower.start(0)

    def _follow(self) -> None:
        for entry in filter(self._needs_following, self._catalog.entries()):
            env, is_awaited = (
                self._envs.get(entry.record.project_id),
                self.is_awaited(entry.record.id),
            )
            if is_awaited or (env and self._is_watched()):
                env = env or self._context.user_env()
                self._context.scheduler.submit(partial(self._refresh_if_possible, entry, env))
                self._follower.start(FOLLOW_SECONDS)


def require_as_listed(draft: PullDraft, head: str | None, count: int | None) -> None:
    if head not in (None, draft.head) or (count is not None and draft.unpushed > count):
        hint = "Nothing was pushed. Look at them again first."
        raise Problem("The commits to push have just changed.", hint, "stale")


def _require_plain_base(entry: Entry, moved: Divergence) -> None:
    """GitHub merges from git's own base, so it would drop what was changed back since a squash."""
    if moved.forced_base:
        raise Problem(
            f"{entry.position.parent} has earlier commits of {entry.name} as a squash, which "
            "GitHub would not take into account.",
            f"Update from the parent first: `autosteer worktree update {entry.name}`.",
            "behind",
        )


def _require_no_rewrite(git: Git, to: remotes.RemoteBranch, head: str) -> None:
    there = read_refs(git).remote.get(to.name)
    if there and not contains(git, head, there) and pushing.was_rewritten(git, to, there):
        raise Problem(
            f"{to.branch} has been rewritten since it was pushed, so a plain push is rejected.",
            f"Nothing was pushed. Use Push, or `autosteer worktree push {to.branch}`, which asks "
            "before it uses force.",
        )


def _once_had(git: Git, entry: Entry, commit: str) -> bool:
    return pushing.was_rewritten(git, remotes.read_remotes(git).pull_source(entry.name), commit)


def _require_none_dropped(git: Git, entry: Entry, pull: PullRequest) -> None:
    """Changes no longer shows what a reset took off the branch, but GitHub would merge it."""
    if _once_had(git, entry, pull.head):
        raise Problem(
            f"{pull.url} still has commits that {entry.name} has dropped, so it was not merged.",
            "Push by force to take them off, or pull to keep them.",
        )


def _has_merge(git: Git, pull: PullRequest) -> bool:
    """Having the commit is not enough: a base that was fast-forwarded ends in one of ours."""
    if not (merge := pull.merged_as and resolve(git, pull.merged_as)):
        return False
    refs = read_refs(git)
    return any(contains(git, refs.remote[name], merge) for name in refs.on_remotes(pull.base))


def _remote_of(git: Git, entry: Entry, pull: PullRequest) -> str:
    """The repository that it goes into, which for a fork is not where the branch was pushed."""
    link = LINK.match(pull.url)
    named = link and remotes.remote_for(git, f"{link['owner']}/{link['name']}")
    return named or remotes.read_remotes(git).push_target(entry.name).remote


def _is_about(git: Git, entry: Entry, pull: PullRequest) -> bool:
    """A fork's branch, or an earlier one of ours, may have had the same name."""
    head, base = entry.position.head, divergence(git, entry.position).base
    if not head or not resolve(git, pull.head):
        return False
    if pull.head == head:
        return True
    related = contains(git, head, pull.head) or contains(git, pull.head, head)
    return related and not (base and contains(git, base, pull.head))
