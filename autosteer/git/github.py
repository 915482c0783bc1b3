"""GitHub, through the user's own `gh` and its login."""

import json
import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autosteer.git import confined
from autosteer.git.runner import REPOSITORY_VARIABLES, redact
from autosteer.system.errors import Problem

SECONDS = 60
NEEDS_LOGIN = 4
TOO_OLD = (b"Unknown JSON field", b"unknown flag")
UNATTENDED = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1"}
# These would make gh colour its JSON.
FORCED_STYLE = ("CLICOLOR_FORCE", "GH_FORCE_TTY")
LINK = re.compile(
    r"https://(?P<host>[\w.:-]+)/(?P<owner>[\w.-]+)/(?P<name>[\w.-]+)"
    r"/(?P<kind>issues|pull)/(?P<number>\d+)"
)
JOB_LINK = re.compile(r"https://([\w.:-]+/[\w.-]+/[\w.-]+)/actions/runs/\d+/jobs?/(\d+)")
PULL_QUERY = """query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { FIELDS } }
}"""
THREADS = """reviewThreads(first: 100, after: CURSOR) {
  pageInfo { hasNextPage endCursor }
  nodes {
    isResolved path line originalLine
    comments(first: 100) { nodes { body author { login } } }
  }
}"""


@dataclass(frozen=True)
class GitHub:
    folder: Path
    env: Mapping[str, str]

    def run(self, *arguments: str) -> str:
        dropped = {*REPOSITORY_VARIABLES, *FORCED_STYLE}
        env = {name: value for name, value in self.env.items() if name not in dropped}
        if sandbox := confined.sandbox_around(self.folder):  # It runs `git status` there.
            env |= confined.variables(sandbox, env)
        name = " ".join(["gh", *arguments[:2]])
        try:
            done = subprocess.run(
                ["gh", *arguments],
                cwd=self.folder,
                env=env | UNATTENDED,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=SECONDS,
                start_new_session=True,
            )
        except FileNotFoundError:
            raise missing_gh() from None
        except subprocess.TimeoutExpired:
            raise Problem(f"{name} did not answer in {SECONDS} seconds.", code="gh") from None
        if done.returncode == NEEDS_LOGIN:
            raise Problem("gh is not logged in.", "Run `gh auth login`, then try again.", "gh")
        if done.returncode and done.stderr.startswith(TOO_OLD):
            raise Problem("This gh is too old.", "Install gh 2.23 or later.", "gh")
        if done.returncode:
            reason = redact(done.stderr.decode(errors="replace")).strip()[-1000:]
            raise Problem(f"{name} failed: {reason or 'it gave no reason.'}", code="gh")
        return done.stdout.decode(errors="replace")

    def json(self, *arguments: str) -> Any:
        try:
            return json.loads(self.run(*arguments))
        except ValueError:
            raise Problem("gh did not answer in JSON.", "Upgrade gh.", "gh") from None

    def failed_log(self, check_url: str) -> str | None:
        """Returns None for a check that is not a job of GitHub Actions."""
        if not (job := JOB_LINK.match(check_url)):
            return None
        log = self.run("run", "view", "--repo", job[1], "--job", job[2], "--log-failed")
        log = re.sub(r"\^\[\[[0-9;]*m", "", log)  # Newer versions spell out colour codes.
        # Each line starts with the job, the step and the time.
        return re.sub(r"(?m)^[^\t\n]*\t[^\t\n]*\t\ufeff?(\d\S+Z )?", "", log)

    def open_threads(self, url: str) -> list[Any]:
        threads: list[Any] = []
        page = {"hasNextPage": True, "endCursor": None}
        while page["hasNextPage"]:
            selection = THREADS.replace("CURSOR", json.dumps(page["endCursor"]))
            found = self.query_pull(url, selection)["reviewThreads"]
            threads += (thread for thread in found["nodes"] if not thread["isResolved"])
            page = found["pageInfo"]
        return threads

    def query_pull(self, url: str, selection: str) -> Any:
        """These GraphQL fields of a pull request."""
        if not (link := LINK.match(url)):
            raise Problem(f"{url} is not the address of a pull request.", code="gh")
        query = PULL_QUERY.replace("FIELDS", selection)
        fields = [f"query={query}", f"owner={link['owner']}", f"name={link['name']}"]
        options = [word for field in fields for word in ("--raw-field", field)]
        options += ["--field", f"number={link['number']}", "--hostname", link["host"]]
        return self.json("api", "graphql", *options)["data"]["repository"]["pullRequest"]


def missing_gh() -> Problem:
    return Problem(
        "The GitHub CLI (`gh`) was not found.",
        "Install it from https://cli.github.com and run `gh auth login`.",
        "no_command",
    )
