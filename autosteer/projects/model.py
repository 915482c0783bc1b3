"""What the rest of the app, and its clients, know of a project."""

from dataclasses import dataclass

from pydantic import Field

from autosteer.system.model import Model


class Project(Model):
    id: str
    name: str
    path: str
    """The main checkout, or the repository's own folder when it is bare."""
    trusted: bool
    """False while the main checkout has something to run that the user has not agreed to."""
    missing: bool
    default_branch: str | None


class Finding(Model):
    """One thing that a repository would run, or allow, if it were trusted."""

    file: str
    what: str
    """Where in the file it is, such as `hooks.Stop`."""
    runs: str
    """The command or value, as the file has it."""
    digest: str
    texts: list[str] = Field(default=[], exclude=True)
    """The text in its value, which may name scripts."""
    path: str | None = Field(default=None, exclude=True)
    """Its file, if that is a script or one of an agent's."""
    start: str = Field(default="", exclude=True)
    """The folder that it runs in, from the top of the checkout."""
    other_digests: list[str] = Field(default=[], exclude=True)
    """Trust in any of these is trust in the same thing."""


class TrustReview(Model):
    """What is not trusted yet in one folder. No findings means that there is nothing to ask."""

    project_id: str
    folder: str
    findings: list[Finding]


class Branches(Model):
    """The bases a worktree can start from, most recently changed first."""

    default: str | None
    local: list[str]
    remote: list[str]
    """With the remote's name, as in `origin/main`."""


@dataclass(frozen=True)
class ProjectChanged:
    project: Project


@dataclass(frozen=True)
class ProjectRemoved:
    project_id: str
