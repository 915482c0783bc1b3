"""Cloning into our own folder. A clone gets its name only once it is whole."""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from autosteer.events.jobs import JobControl
from autosteer.git.runner import Git, GitError, redact
from autosteer.projects.names import first_free, folder_name
from autosteer.system.errors import Problem

UNFINISHED = ".cloning-"
METER = re.compile(r"(?:remote: )?([A-Z][a-z]+ [a-z]+): +(\d+)%")
# Where each of git's meters starts and ends on our one.
STAGES = {
    "Receiving objects": (0.0, 0.75),
    "Resolving deltas": (0.75, 0.9),
    "Updating files": (0.9, 1.0),
}
NEEDS_LOGIN = re.compile(
    "could not read (Username|Password)|Authentication failed|Permission denied \\(|Host key"
)


def expand_home(url: str, env: Mapping[str, str]) -> str:
    """No shell has read what was typed in the window, and git leaves `~` as it is."""
    return env["HOME"] + url[1:] if url.partition("/")[0] == "~" and "HOME" in env else url


def check_url(url: str) -> None:
    if not url or url.startswith("-") or not url.isprintable():
        raise Problem(
            "That is not a repository's address.",
            "Give one like https://HOST/OWNER/NAME.git or git@HOST:OWNER/NAME.git.",
        )


def name_in(url: str) -> str:
    path = redact(url).rstrip("/").removesuffix(".git").rstrip("/")
    return folder_name(re.split("[/:]", path)[-1])


def clone(clones: Path, url: str, env: Mapping[str, str], job: JobControl) -> Path:
    """Returns where the repository now is. One that was cloned before is not cloned again."""

    def is_another(name: str) -> bool:
        return (clones / name).exists() and not _is_clone_of(Git(clones / name, env), url)

    def target() -> Path:
        return clones / first_free(name_in(url), is_another)

    if (existing := target()).exists():
        return existing
    draft = clones / (UNFINISHED + job.job.id)
    try:
        Git(clones, env).work(
            "clone", "--progress", "--", url, str(draft), job=job, report=lambda x: _report(job, x)
        )
        if (draft / ".gitmodules").is_file():
            Git(draft, env).run("submodule", "init", ok=(0, 1, 128))  # Worktrees then get them.
        job.check_cancelled()
        folder = target()
        return folder if folder.exists() else draft.rename(folder)
    except GitError as error:
        reason = re.sub(r"(?s)^git clone failed: (Cloning into [^\n]*\n)?", "", error.message)
        hint = "Check the address and your network."
        if NEEDS_LOGIN.search(reason):
            hint = "Sign in first: `git ls-remote ADDRESS` must work without asking anything."
        raise Problem(f"Cannot clone {redact(url)}: {reason}", hint, "clone_failed") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def remove_unfinished(clones: Path) -> None:
    for draft in clones.glob(UNFINISHED + "*"):
        shutil.rmtree(draft, ignore_errors=True)


def _is_clone_of(git: Git, url: str) -> bool:
    origin = git.text("config", "-f", ".git/config", "remote.origin.url", ok=(0, 1, 128))
    return redact(origin) == redact(url)


def _report(job: JobControl, line: str) -> None:
    if meter := METER.match(line):
        start, end = STAGES.get(meter[1], (0.0, 0.0))
        job.progress(meter[1], start + (end - start) * int(meter[2]) / 100)
    elif line and UNFINISHED not in line:
        job.write(line + "\n")
