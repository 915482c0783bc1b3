"""A stand-in for `gh` that notes each call, and answers from a file that a test can change.

It accepts only the flags and JSON fields that `gh help` lists (checked against gh 2.102).
"""

import json
import os
import subprocess
import sys
from pathlib import Path

REPOSITORY = "https://github.com/example/shop"
# Each command's flags, and whether they take a value.
FLAGS = {
    "pr create": {"--base": True, "--title": True, "--body": True, "--draft": False},
    "pr list": {"--head": True, "--state": True, "--json": True},
    "pr view": {"--json": True},
    "pr merge": {
        "--merge": False,
        "--squash": False,
        "--rebase": False,
        "--match-head-commit": True,
    },
    "issue view": {"--json": True},
    "run view": {"--repo": True, "--job": True, "--log-failed": False},
    "api graphql": {"--raw-field": True, "--field": True, "--hostname": True},
}
PULL = {
    "number": 7,
    "url": f"{REPOSITORY}/pull/7",
    "title": "",
    "body": "",
    "state": "OPEN",
    "isDraft": False,
    "isCrossRepository": False,
    "baseRefName": "main",
    "headRefName": "",
    "headRefOid": "",
    "reviewDecision": "",
    "mergeable": "MERGEABLE",
    "statusCheckRollup": [],
}


class FakeGh:
    def __init__(self, folder):
        self._file = folder / "gh.json"
        self._calls = folder / "gh.calls"

    def install(self):
        self._calls.touch()
        self._file.write_text("{}")
        folder = self._file.parent
        program = folder / "gh"
        program.write_text(f'#!/bin/sh\nexec "{sys.executable}" -I "{__file__}" "{folder}" "$@"\n')
        program.chmod(0o755)
        return self

    def calls(self, command):
        calls = map(json.loads, self._calls.read_text().splitlines())
        return [call[2:] for call in calls if " ".join(call[:2]) == command]

    def state(self):
        return json.loads(self._file.read_text())

    def set(self, **values):
        draft = self._file.with_suffix(f".{os.getpid()}")
        draft.write_text(json.dumps(self.state() | values))
        draft.replace(self._file)

    def set_pull(self, **fields):
        self.set(pull=self.state().get("pull", PULL) | fields)


def check_run(name, conclusion, job=1):
    return {
        "__typename": "CheckRun",
        "name": name,
        "workflowName": "CI",
        "status": "COMPLETED" if conclusion else "IN_PROGRESS",
        "conclusion": conclusion,
        "startedAt": f"2026-01-01T00:00:0{job}Z",
        "detailsUrl": f"{REPOSITORY}/actions/runs/5/job/{job}",
    }


def _answer(gh, command, flags):
    def git(*arguments):
        return subprocess.check_output(["git", *arguments], text=True).strip()

    def fields(data):
        return {name: data[name] for name in flags["--json"].split(",")}

    state = gh.state()
    pull = state.get("pull")
    if state.get("logged_out"):
        sys.exit(4)
    if command == "pr create":
        head = {
            "headRefName": git("branch", "--show-current"),
            "headRefOid": git("rev-parse", "@{u}"),
        }
        gh.set_pull(title=flags["--title"], isDraft="--draft" in flags, **head)
        return PULL["url"]
    if command == "pr merge":
        if flags["--match-head-commit"] != pull["headRefOid"]:
            sys.exit("Head branch was modified")
        return gh.set_pull(state="MERGED") or ""
    if command == "pr list":
        return json.dumps([fields(pull)] if pull and pull["headRefName"] == flags["--head"] else [])
    if command == "api graphql":
        threads = {"reviewThreads": {"nodes": state["threads"]}}
        return json.dumps({"data": {"repository": {"pullRequest": threads}}})
    if command == "run view":
        return state["log"]
    return json.dumps(fields(pull if command == "pr view" else state["issue"]))


def _main(folder, *arguments):
    with Path(folder, "gh.calls").open("a") as calls:
        print(json.dumps(arguments), file=calls)
    command, words, flags = " ".join(arguments[:2]), iter(arguments[2:]), {}
    for word in words:
        if word.startswith("-"):
            flags[word] = next(words) if FLAGS[command][word] else True
    print(_answer(FakeGh(Path(folder)), command, flags))


if __name__ == "__main__":
    _main(*sys.argv[1:])
