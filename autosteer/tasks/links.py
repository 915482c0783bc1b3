"""A task that starts from the link of an issue or a pull request."""

import re
from dataclasses import dataclass

from autosteer.git import remotes
from autosteer.git.github import LINK, GitHub
from autosteer.git.refs import read_refs
from autosteer.git.runner import Git
from autosteer.system.errors import Problem
from autosteer.tasks.briefs import quoted
from autosteer.tasks.naming import branch_for
from autosteer.worktrees.creation.plan import check_name

BODY_CHARACTERS = 30_000


@dataclass(frozen=True)
class Linked:
    prompt: str
    name: str
    """For a new branch."""
    branch: str | None = None
    """A pull request's own, with the remote branch that has it and the one it goes into."""
    source: str | None = None
    parent: str | None = None


def leading_link(prompt: str) -> re.Match[str] | None:
    return LINK.match(prompt.lstrip())


def follow_link(link: re.Match[str], prompt: str, git: Git) -> Linked:
    """What follows the link in the prompt is the user's own instruction."""
    github, number = GitHub(git.folder, git.env), link["number"]
    is_pull = link["kind"] == "pull"
    fields = "title,body" + (",headRefName,baseRefName,isCrossRepository" if is_pull else "")
    data = github.json("pr" if is_pull else "issue", "view", link[0], "--json", fields)
    about = "This branch is the pull request" if is_pull else "The issue is"
    wish = "".join(prompt.split(maxsplit=1)[1:])
    wish = wish or ("Review this pull request." if is_pull else f"Resolve: {data['title']}")
    text = quoted(f"{data['title']}\n\n{data['body'][:BODY_CHARACTERS]}")
    prompt, name = f"{wish}\n\n{about} {link[0]}:\n{text}", f"{number}-{branch_for(data['title'])}"
    if not is_pull:
        return Linked(prompt, name)
    remote = _remote_for(git, f"{link['owner']}/{link['name']}")
    branch = f"pr-{number}" if data["isCrossRepository"] else data["headRefName"]
    check_name(branch)
    remotes.fetch(git, remote, f"refs/pull/{number}/head", f"{remote}/{branch}")
    refs, base = read_refs(git), data["baseRefName"]
    source = None if branch in refs.local else f"{remote}/{branch}"
    return Linked(prompt, name, branch, source, base if base in refs.local else f"{remote}/{base}")


def _remote_for(git: Git, repository: str) -> str:
    if remote := remotes.remote_for(git, repository):
        return remote
    raise Problem(
        f"That pull request is in {repository}, which is none of this project's remotes.",
        "Choose its project, or add the remote.",
    )
