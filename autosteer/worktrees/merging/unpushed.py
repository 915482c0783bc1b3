"""The commits that a push would send, and the guard against sending more than those."""

from autosteer.events.jobs import JobControl, Jobs
from autosteer.git.history import contains, resolve
from autosteer.git.pushing import default_there
from autosteer.git.refs import read_refs
from autosteer.git.remotes import RemoteBranch, fetch_as_job, push_address
from autosteer.git.runner import Git
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.system.words import plural, some_of

COMMITS_LISTED = 100


class PushedCommit(Model):
    commit: str
    author: str
    subject: str


def list_commits(git: Git, *revisions: str) -> list[PushedCommit]:
    options = (f"-{COMMITS_LISTED}", "--no-commit-header", "--format=%H%x00%an%x00%s")
    lines = git.run("rev-list", *options, *revisions, "--").decode(errors="replace").split("\n")
    return [
        PushedCommit(commit=commit, author=author, subject=subject)
        for commit, author, subject in (line.split("\0", 2) for line in lines if line)
    ]


def unpushed(to: RemoteBranch, head: str, there: str | None) -> list[str]:
    """Return the revisions for `git rev-list`."""
    return [head, f"^{there}"] if there else [head, "--not", f"--remotes={to.remote}"]


def count_unpushed(git: Git, to: RemoteBranch, head: str) -> int:
    """Count them as of the last fetch."""
    return len(_to_send(git, to, head))


def count_from_parent(git: Git, remote: str, head: str, parent_tip: str) -> int:
    """Count the parent's commits that a push would be the first to publish."""
    unpublished = ("rev-list", "--count", head, "--not", f"--remotes={remote}")
    return int(git.text(*unpublished, "--")) - int(git.text(*unpublished, parent_tip, "--"))


def _to_send(git: Git, to: RemoteBranch, head: str) -> set[str]:
    there = read_refs(git).remote.get(to.name)
    return set(git.text("rev-list", *unpushed(to, head, there), "--").split())


def last_taken_off(git: Git, source: RemoteBranch, head: str) -> str | None:
    """The newest commit below `head` that the remote's branch once had, if it has lost that."""
    ref = f"refs/remotes/{source.name}"
    had = git.text("merge-base", "--fork-point", ref, head, ok=(0, 1))
    # What was pushed to a fork was never at the address that is fetched from.
    return None if not had or contains(git, ref, had) or push_address(git, source.remote) else had


def list_put_back(git: Git, to: RemoteBranch, head: str, parent: str | None) -> list[PushedCommit]:
    """What a push would send that the branch, or its parent, has lost on the remote."""
    if push_address(git, to.remote):
        return []
    refs, lost = read_refs(git), list[str]()
    for branch in filter(None, (to.branch, parent and parent.removeprefix(f"{to.remote}/"))):
        if (name := RemoteBranch(to.remote, branch).name) in refs.remote:
            lost += _lost_by(git, f"refs/remotes/{name}")
    to_send = _to_send(git, to, head) if lost else set()
    back = [commit for commit in dict.fromkeys(lost) if commit in to_send][:COMMITS_LISTED]
    return list_commits(git, "--no-walk", *back) if back else []


def _lost_by(git: Git, ref: str) -> list[str]:
    """The commits that it had at any time in its log, and has no more."""
    tips = git.text("rev-list", "--walk-reflogs", ref, "--").split()
    # A clone logs nothing, so its tip is only what the first entry moved from.
    first = resolve(git, f"{ref}@{{{len(tips)}}}") if tips else None
    revisions = "\n".join(filter(None, (*tips, first, f"^{ref}")))
    return git.run("rev-list", "--stdin", stdin=revisions.encode()).decode().split()


def require_no_push(jobs: Jobs, worktree_id: str, branch: str) -> None:
    """The remote would reject the slower of two. Opening a pull request pushes too."""
    if any(j.worktree_id == worktree_id and j.kind in ("push", "pull") for j in jobs.running()):
        raise Problem(f"A push of {branch} is already under way.", "Wait for it to end.", "pushing")


def require_no_more(git: Git, to: RemoteBranch, head: str, known: int, job: JobControl) -> None:
    """Git would quietly put back what someone has taken off the remote, such as a leaked key."""
    refs, before = read_refs(git), _to_send(git, to, head)

    def count_more() -> int:
        """Some of those that were listed may need no push now, so a count alone would not do."""
        now = _to_send(git, to, head)
        return max(len(now - before), len(now) - known)

    is_first = to.name not in refs.remote
    if not is_first:
        look_again(git, to, job)
    if to.name not in read_refs(git).remote:
        _look_at_origins(git, to, head, job)
    # A branch that has gone may have been merged into the default one, or renamed to it.
    if count_more() and (default := default_there(git, to.remote)):
        look_again(git, default, job)
    if more := count_more():
        place = f"A branch of {to.remote}" if is_first else to.name
        back = sorted(_to_send(git, to, head) - before)[:COMMITS_LISTED]
        names = (
            [repr(each.subject) for each in list_commits(git, "--no-walk", *back)] if back else []
        )
        lost = f"{place} no longer has {plural(more, 'commit')} that this push would put back"
        lost += f": {some_of(names, 5)}." if len(back) == more else "."
        hint = (
            "Nothing was pushed. Read the new list of commits, since the next push sends them all."
        )
        raise Problem(lost, hint, "stale")


def _look_at_origins(git: Git, to: RemoteBranch, head: str, job: JobControl) -> None:
    """Fetch until each commit that a first push builds on is in a branch that was just seen."""
    folder, default, seen = f"refs/remotes/{to.remote}/", read_refs(git).default, set[str]()
    while True:
        lines = git.text("rev-list", "--boundary", *unpushed(to, head, None), "--").split()
        bases = [line[1:] for line in lines if line.startswith("-")] if lines else [head]
        for base in bases:
            refs = git.text("for-each-ref", "--format=%(refname)", "--contains", base, folder)
            holders = {ref.removeprefix(folder) for ref in refs.split("\n") if ref} - {"HEAD"}
            if holders and holders.isdisjoint(seen):
                seen.add(branch := default if default and default in holders else min(holders))
                look_again(git, RemoteBranch(to.remote, branch), job)
                break
        else:
            return


def look_again(git: Git, branch: RemoteBranch, job: JobControl) -> None:
    """Raises if the remote does not say what it has now."""
    known = read_refs(git).remote.get(branch.name)
    is_there = _fetch(git, branch, job)
    has_lost = not is_there or (known and not contains(git, f"refs/remotes/{branch.name}", known))
    # What was pushed to a fork was never at the address that is fetched from.
    if has_lost and (address := push_address(git, branch.remote)):
        is_there |= _fetch(git, branch, job, address)
    if not is_there:
        git.run("update-ref", "-d", f"refs/remotes/{branch.name}")


def _fetch(git: Git, branch: RemoteBranch, job: JobControl, address: str | None = None) -> bool:
    """Return whether the branch is there."""
    try:
        fetch_as_job(git, branch, job, job.write_line, "Nothing was pushed.", address)
    except Problem as problem:
        if problem.code != "not_found":
            raise
        return False
    return True
