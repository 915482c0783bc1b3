"""A GitHub on loopback, for the real `gh` and git. Its repositories are real, and so are merges.

`gh` speaks plain HTTP to the host `github.localhost`, here through a proxy, which is this server.
Pull requests and issues are dictionaries with GitHub's own field names, which a test may change.
"""

import shlex
import shutil
import tempfile
from functools import partial

from tests.support.github_server import Refusal, Server
from tests.support.repos import git

HOST = "github.localhost"
NAME = "example/shop"
REPOSITORY = f"https://{HOST}/{NAME}"


def connection(nodes):
    def page(first=None, last=None, after=None, **_):
        start = len(nodes) - last if last else int(after or 0)
        end = start + (first or last or len(nodes))
        info = {"hasNextPage": end < len(nodes), "endCursor": str(end)}
        return {"nodes": nodes[start:end], "totalCount": len(nodes), "pageInfo": info}

    return page


def check_run(name, conclusion, job=1):
    return {
        "__typename": "CheckRun",
        "name": name,
        "checkSuite": {"workflowRun": {"event": "push", "workflow": {"name": "CI"}}},
        "status": "COMPLETED" if conclusion else "IN_PROGRESS",
        "conclusion": conclusion,
        "startedAt": f"2026-01-01T00:00:0{job}Z",
        "completedAt": None,
        "detailsUrl": f"{REPOSITORY}/actions/runs/5/job/{job}",
    }


def commit_status(name, state):
    nothing = dict.fromkeys(["targetUrl", "createdAt", "description"])
    return {"__typename": "StatusContext", "context": name, "state": state, **nothing}


def thread(body, resolved=False):
    comments = connection([{"body": body, "author": {"login": "reviewer"}}])
    place = {"path": "a", "line": None, "originalLine": 3}
    return {"isResolved": resolved, **place, "comments": comments}


class MockGitHub:
    """It becomes the `origin` of `repo`, and puts a `gh` that reaches only it into `bin`."""

    def __init__(self, folder, repo, bin):
        self.folder, self._program = folder / "github", bin / "gh"
        self.origin = self.folder / f"{NAME}.git"
        self.pulls, self.issues = {}, {}
        self.merge_queue = False
        self.log = ""
        """What each failed job printed."""
        self._server = Server(self.folder, self._root, lambda: self.log)
        git(folder, "clone", "-q", "--bare", repo, self.origin)
        self.add_remote(repo, "origin", NAME)
        git(repo, "push", "-qu", "origin", "main")
        self.log_in()

    def close(self):
        self._server.close()

    def log_in(self, token="dummy"):
        """With no token, it logs out."""
        home = self.folder / "home"
        home.mkdir(exist_ok=True)
        env = {"PATH": "/usr/bin:/bin", "HOME": home, "TMPDIR": home, "GH_TOKEN": token}
        env |= {"GH_NO_UPDATE_NOTIFIER": 1, "GH_PROMPT_DISABLED": 1, "DO_NOT_TRACK": 1}
        env |= {"HTTP_PROXY": self._server.url, "HTTPS_PROXY": self._server.url}
        env |= {"GH_HOST": HOST} if token else {}
        real = shutil.which("gh")
        assert real, "gh is not installed. Run scripts/prepare test."
        words = ["env", "-i", *(f"{name}={value}" for name, value in env.items()), real]
        self._program.write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
        self._program.chmod(0o755)

    def add_remote(self, repo, remote, name):
        git(repo, "config", "http.proxy", self._server.url)
        git(repo, "remote", "add", remote, f"http://{HOST}/{name}.git")

    def fork(self, owner):
        """The fork's bare repository."""
        folder = self.folder / owner / "shop.git"
        git(self.folder, "clone", "-q", "--bare", self.origin, folder)
        return folder

    def add_issue(self, title, body):
        return self._add(self.issues, "issues", __typename="Issue", title=title, body=body)

    def add_pull(self, head, base="main", title="", body="", draft=False):
        """`head` is a branch, or `OWNER:BRANCH` for a fork's."""
        owner, _, branch = head.rpartition(":")
        owner = owner or "example"
        pull = self._add(self.pulls, "pull", __typename="PullRequest", title=title, body=body)
        pull |= {
            "isDraft": draft,
            "baseRefName": base,
            "headRefName": branch,
            "headRepositoryOwner": {"__typename": "User", "id": owner, "login": owner, "name": ""},
            "isCrossRepository": owner != "example",
            "reviewDecision": None,
            "mergeable": "MERGEABLE",
            "mergeStateStatus": "CLEAN",
            "isInMergeQueue": False,
            "autoMergeRequest": None,
            "mergeCommit": None,
            "checks": [],
            "threads": [],
        }
        self._follow_branch(pull)
        return pull

    def merge(self, pull, method="SQUASH"):
        """As the button on GitHub does, or the merge queue."""
        self._follow_branch(pull)
        head, base = pull["headRefOid"], pull["baseRefName"]
        with tempfile.TemporaryDirectory(dir=self.folder) as folder:
            git(self.folder, "clone", "-q", "--shared", "-b", base, self.origin, folder)
            if method == "REBASE":
                git(folder, "rebase", "-q", "--force-rebase", base, head)
            elif method == "PUSH":  # GitHub also counts it as merged if the base gains its commits.
                git(folder, "merge", "-q", "--ff-only", head)
            elif method == "MERGE":
                git(folder, "merge", "-q", "--no-ff", "--no-edit", head)
            else:
                git(folder, "merge", "-q", "--squash", head)
                git(folder, "commit", "-qm", f"{pull['title']} (#{pull['number']})")
            git(folder, "push", "-q", "origin", f"HEAD:{base}")
        pull.update(state="MERGED", isInMergeQueue=False, autoMergeRequest=None)
        pull["mergeCommit"] = {"oid": git(self.origin, "rev-parse", base)}

    def _add(self, table, kind, **fields):
        number = len(self.pulls) + len(self.issues) + 1
        place = {"id": str(number), "number": number, "url": f"{REPOSITORY}/{kind}/{number}"}
        table[number] = {**place, "state": "OPEN", **fields}
        return table[number]

    def _follow_branch(self, pull):
        if pull["state"] == "OPEN":
            source = self.folder / pull["headRepositoryOwner"]["login"] / "shop.git"
            ref = f"refs/pull/{pull['number']}/head"
            git(self.origin, "fetch", "-q", source, f"+{pull['headRefName']}:{ref}")
            pull["headRefOid"] = git(self.origin, "rev-parse", ref)

    def _root(self):
        return {
            "viewer": {"login": "example"},
            "repository": self._repository,
            "__type": lambda name: {"fields": [{"name": "isInMergeQueue"}]},
            "createPullRequest": self._create,
            "mergePullRequest": partial(self._merge_as_asked, later=False),
            "enablePullRequestAutoMerge": partial(self._merge_as_asked, later=True),
        }

    def _repository(self, owner, name):
        def numbered(number):
            if number not in self.pulls | self.issues:
                raise Refusal(f"Could not resolve to an issue or pull request {number}.")
            return self.issues.get(number) or self._view(self.pulls[number])

        def pulls(states=None, headRefName=None, **options):
            found = [
                self._view(pull)
                for pull in reversed(self.pulls.values())
                if headRefName in (None, pull["headRefName"])
                and (not states or pull["state"] in states)
            ]
            return connection(found)(**options)

        allowed = ["mergeCommitAllowed", "rebaseMergeAllowed", "squashMergeAllowed"]
        return {
            "__typename": "Repository",
            "id": f"{owner}/{name}",
            "databaseId": 1,
            "name": name,
            "owner": {"login": owner},
            "description": "",
            "sshUrl": f"git@{HOST}:{owner}/{name}.git",
            "isPrivate": False,
            "parent": None if owner == "example" else self._repository("example", name),
            "viewerPermission": "WRITE",
            "defaultBranchRef": {"name": "main"},
            **dict.fromkeys([*allowed, "hasIssuesEnabled", "hasWikiEnabled"], True),
            **dict.fromkeys(["pullRequest", "issueOrPullRequest"], numbered),
            "pullRequests": pulls,
        }

    def _view(self, pull):
        self._follow_branch(pull)
        rollup = {"contexts": connection(pull["checks"])} if pull["checks"] else None
        commit = {"oid": pull["headRefOid"], "statusCheckRollup": rollup}
        return pull | {
            "commits": connection([{"commit": commit}]),
            "reviewThreads": connection(pull["threads"]),
            "isMergeQueueEnabled": self.merge_queue,
        }

    def _create(self, input):
        place = input["headRefName"], input["baseRefName"]
        return {"pullRequest": self.add_pull(*place, input["title"], input["body"], input["draft"])}

    def _merge_as_asked(self, input, later):
        pull = self._view(self.pulls[int(input["pullRequestId"])])
        if input.get("expectedHeadOid", pull["headRefOid"]) != pull["headRefOid"]:
            raise Refusal("Head branch was modified. Review and try the merge again.")
        pull = self.pulls[pull["number"]]
        if not later:
            self.merge(pull, input["mergeMethod"])
        elif all(check.get("conclusion") == "SUCCESS" for check in pull["checks"]):
            pull["isInMergeQueue"] = True
        else:
            pull["autoMergeRequest"] = {"enabledAt": "2026-01-01T00:00:00Z"}
        return {"clientMutationId": None}
