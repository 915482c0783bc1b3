"""Real git repositories for tests, unaffected by the git settings of whoever runs them."""

import os
import subprocess
from pathlib import Path

GIT_ENV = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "Test",
    "GIT_AUTHOR_EMAIL": "test@example.com",
    "GIT_COMMITTER_NAME": "Test",
    "GIT_COMMITTER_EMAIL": "test@example.com",
}


def git(cwd, *args):
    """Run git and return what it printed, without the last newline."""
    done = subprocess.run(
        ["git", "-c", "maintenance.auto=false", *map(os.fspath, args)],
        cwd=cwd,
        env={"PATH": os.environ["PATH"], **GIT_ENV},
        capture_output=True,
    )
    assert done.returncode == 0, f"git {args}: {done.stderr.decode(errors='replace')}"
    return os.fsdecode(done.stdout).removesuffix("\n")


def write(folder, files):
    """Write `{relative path: text or bytes}` under a folder."""
    for name, content in files.items():
        file = Path(folder, name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())


def commit(folder, files=None, message="Change"):
    """Write the files, commit everything and return the commit's id."""
    write(folder, files or {})
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", message)
    return git(folder, "rev-parse", "HEAD")


def make_repo(path, files=None, *, init=()):
    """A repository on `main` with one commit, or with none when `files` is `{}`."""
    path = Path(path)
    path.mkdir(parents=True, exist_ok=True)
    git(path, "init", "-q", "-b", "main", *init)
    if files != {}:
        commit(path, files or {"README.md": "# Shop\n"}, "First commit")
    return path.resolve()
