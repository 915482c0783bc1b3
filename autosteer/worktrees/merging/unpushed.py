"""The commits that a push would send, and the guard against sending more than those."""

from autosteer.events.jobs import JobControl
from autosteer.git.pushing import default_there
from autosteer.git.refs import read_refs
from autosteer.git.remotes import RemoteBranch, fetch_as_job
from autosteer.git.runner import Git
from autosteer.system.errors import Problem
from autosteer.system.words import plural

LOOK_AGAIN = "Nothing was pushed. Look at them again first."


def unpushed(to: RemoteBranch, head: str, there: str | None) -> list[str]:
    """Return the revisions for `git rev-list`."""
    return [head, f"^{there}"] if there else [head, "--not", f"--remotes={to.remote}"]


def count_unpushed(git: Git, to: RemoteBranch, head: str) -> int:
    """Count them as of the last fetch."""
    return len(_to_send(git, to, head))


def _to_send(git: Git, to: RemoteBranch, head: str) -> set[str]:
    there = read_refs(git).remote.get(to.name)
    return set(git.text("rev-list", *unpushed(to, head, there), "--").split())


def require_no_more(
    git: Git, to: RemoteBranch, head: str, known: int, parent: str | None, job: JobControl
) -> None:
    """Git would quietly put back what someone has taken off the remote, such as a leaked key."""
    refs, before = read_refs(git), _to_send(git, to, head)

    def count_more() -> int:
        """Some of those that were listed may need no push now, so a count alone would not do."""
        now = _to_send(git, to, head)
        return max(len(now - before), len(now) - known)

    is_first = to.name not in refs.remote
    # A first push does not count what the branches that it came from had at the last fetch.
    names = {parent, refs.default} if is_first else {to.name}
    for name in filter(None, names):
        branch = RemoteBranch(to.remote, name.removeprefix(f"{to.remote}/"))
        if branch.name in refs.remote:
            look_again(git, branch, job)
    # A branch that has gone may have been merged into the default one, or renamed to it.
    if count_more() and (default := default_there(git, to.remote)):
        look_again(git, default, job)
    if more := count_more():
        place = to.remote if is_first else to.name
        lost = f"{place} no longer has {plural(more, 'commit')} that this push would put back."
        raise Problem(lost, LOOK_AGAIN, "stale")


def look_again(git: Git, branch: RemoteBranch, job: JobControl) -> None:
    """Raises if the remote does not say what it has now."""
    try:
        fetch_as_job(git, branch, job, job.write_line, "Nothing was pushed.")
    except Problem as problem:
        if problem.code != "not_found":
            raise
        git.run("update-ref", "-d", f"refs/remotes/{branch.name}")
