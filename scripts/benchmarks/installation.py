"""An installation that has been in use, at a usual size or a multiple of it."""

import json
import random
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from scripts.benchmarks.samples import long_chat, pick_up, source
from tests.support.github import MockGitHub
from tests.support.repos import git, make_repo, write

PROJECTS, WORKTREES, SESSIONS, MESSAGES, CHANGED_FILES = 10, 20, 30, 5_000, 30
QUEUED = 20
TURNS = 40  # in each session, with 80 kB of a tool's output: 100 MB in all
# Real prose and code, so that the search index is as large as a real one.
_TEXT = Path(json.__file__).parent.with_name("argparse.py").read_text()


def _turns(seed):
    chance = random.Random(seed)

    def text(size):
        return _TEXT[(at := chance.randrange(len(_TEXT) - size)) : at + size]

    for turn in range(TURNS):
        call = {"type": "tool_use", "id": f"t{uuid.uuid4()}", "name": "Bash"}
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": text(80_000)}
        at = datetime.fromtimestamp(time.time() - chance.uniform(0, 30 * 86_400), UTC).isoformat()
        usage = {"input_tokens": 900, "output_tokens": 300}
        reply = {"model": "claude-sonnet-4-5", "usage": usage}
        for kind, content in (
            ("user", f"Step {turn} of job {seed}: {text(200)}"),
            ("assistant", [call | {"input": {"command": f"make part{turn}"}}]),
            ("user", [result]),
            ("assistant", [{"type": "text", "text": f"Step {turn} is done."}]),
        ):
            message = {"id": f"m{uuid.uuid4()}", "content": content}
            yield {"type": kind, "timestamp": at, "message": message | reply}


class Installation:
    """Half of the worktrees are in one project, and each other project has one."""

    def __init__(self, app, times):
        self.app = app
        root = app.folder / "code"
        self.repo = make_repo(root / "big", source(500))
        self.origin = MockGitHub(app.folder, self.repo, app.bin).origin
        for number in range(WORKTREES * times - PROJECTS * times):
            branch, folder = f"task{number:03}", app.folder / f"tasks/{number}"
            git(self.repo, "worktree", "add", "-q", "-b", branch, folder)
            changed = CHANGED_FILES * times if number == 0 else 1
            write(folder, source(changed, branch) if number == 0 else {f"{branch}.py": "x = 1\n"})
        for number in range(1, PROJECTS * times):
            make_repo(root / f"project{number:03}", source(20))
        app.cli("project", "discover", root)
        self.project = app.project(self.repo)
        worktrees = app.call("worktree.list")
        self.changed, self.other = (
            next(each for each in worktrees if each["branch"] == name)
            for name in ("task000", "task001")
        )
        self.long_chat = long_chat(app, "Long", MESSAGES * times, self.changed)
        self._queue_tasks(QUEUED * times)
        places = [self.other, *(each for each in worktrees if each != self.changed)]

        def add_chat(number):
            return pick_up(app, places[number % len(places)], _turns(number))

        with ThreadPoolExecutor(2) as pool:
            self.chats = list(pool.map(add_chat, range(SESSIONS * times - 1)))

    def _queue_tasks(self, count):
        """They wait for one that never starts, so they stay queued when the pause ends."""
        add = partial(self.app.call, "task.add", project_id=self.project["id"])
        self.app.call("queue.pause")
        [first] = add(prompt="The first")
        for _ in range(count // QUEUED):
            items = "\n".join(f"- Later job {number}" for number in range(QUEUED))
            add(prompt=items, is_list=True, after=[first["id"]])
        self.app.call("task.cancel", id=first["id"])
