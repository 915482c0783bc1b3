"""A small repository, and what the scripted model does in it."""

import json
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

from tests.support.app import App
from tests.support.repos import commit, make_repo
from tests.support.ui import build_ui
from tests.support.waiting import until

FILES = {
    ".gitignore": "__pycache__/\n",
    "api/login.py": """from api.throttle import throttle


@throttle(by="address")
def login(request):
    account = request.accounts.find(request.form["email"])
    if account and account.accepts(request.form["password"]):
        return request.start_session(account)
    return request.refuse(401)
""",
    "api/throttle.py": """import time
from collections import deque


class Throttle:
    def __init__(self, limit=60):
        self.limit = limit
        self.hits = {}

    def allow(self, request):
        hits = self.hits[request.address]
        return len(hits) < self.limit


def throttle(by, per_minute=60):
    return lambda view: view
""",
    "api/cart.py": "def total(lines):\n    return sum(line.price * line.count for line in lines)\n",
    "api/orders.py": 'COLUMNS = ["id", "date", "total"]\n',
}
TESTS = """import unittest

from api.throttle import Throttle


class ThrottleTest(unittest.TestCase):
    def test_the_sixth_attempt_is_refused(self):
        throttle = Throttle(limit=5)
        allowed = [throttle.allow("a@example.com") for _ in range(6)]
        self.assertEqual(allowed, [True] * 5 + [False])
"""
SLIDING_WINDOW = """    def allow(self, key):
        now = time.time()
        hits = self.hits.setdefault(key, deque())
        while hits and hits[0] < now - 60:
            hits.popleft()
        hits.append(now)
        return len(hits) <= self.limit
"""
USAGE = '%%usage {"input": 420, "output": 380, "read": 24000, "write5m": 1800} '


def call(name, **arguments):
    return f"{USAGE}%%tool {name} {json.dumps(arguments)} "


def read(file):
    return call("Read", file_path=file)


def edit(file, old, new):
    return call("Edit", file_path=file, old_string=old, new_string=new)


def _earlier_work():
    source = FILES["api/throttle.py"]
    old = source[source.index("    def allow") : source.index("\n\ndef throttle")]
    return {"api/throttle.py": source.replace(old, SLIDING_WINDOW), "test_throttle.py": TESTS}


STEPS = ["Key the throttle on the account", "Slide the window", "Cover the limit with a test"]
FORMATS = [
    {"label": "CSV", "description": "Opens in any spreadsheet"},
    {"label": "Parquet", "description": "Smaller, and keeps types"},
]
QUESTION = {"question": "Which format should come first?", "header": "Format", "options": FORMATS}

# Branch, the session's name, prompt, script, and the state that it ends in.
TASKS = [
    (
        "feat/rate-limit",
        "Limit login attempts",
        "Limit login attempts to five a minute for each account, and add a test.",
        read("api/login.py")
        + read("api/throttle.py")
        + "%%text The throttle counts by address, so one office behind a proxy would lock everyone "
        "out. I'll key it on the **account**, and keep the address limit as an outer bound. "
        + "".join(call("TaskCreate", subject=step, description=step) for step in STEPS)
        + edit(
            "api/login.py",
            '@throttle(by="address")',
            '@throttle(by="address", per_minute=60)\n@throttle(by="account", per_minute=5)',
        )
        + call("TaskUpdate", taskId="1", status="completed")
        + call("TaskUpdate", taskId="2", status="completed")
        + call("TaskUpdate", taskId="3", status="in_progress")
        + "%%sleep 240 %%text Five attempts a minute are now allowed for each account.",
        "busy",
    ),
    (
        "fix/cart-total",
        "Round the cart total",
        "The cart total is sometimes a cent off. Fix it.",
        read("api/cart.py")
        + edit("api/cart.py", "return sum(", "return round(sum(")
        + edit("api/cart.py", "in lines)", "in lines), 2)")
        + call("Bash", command="python3 -m compileall api", description="Check the syntax")
        + "%%text The total is now rounded once, after summing.",
        "waiting",
    ),
    (
        "feat/export",
        "Export orders",
        "Let customers export their orders.",
        read("api/orders.py")
        + call("AskUserQuestion", questions=[QUESTION | {"multiSelect": False}])
        + "%%text Good, I'll start with that.",
        "waiting",
    ),
    (
        "docs/setup",
        "Explain the setup",
        "Say in the README how to run the tests.",
        read("README.md")
        + edit("README.md", "# Shop\n", "# Shop\n\nRun the tests with `python3 -m unittest`.\n")
        + "%%text The README now says how to run the tests.",
        "idle",
    ),
]


EXPORT = "Export orders as CSV"
# By model, what it writes and says.
EXPORTS = {
    "opus": ("def rows(orders):\n    yield COLUMNS\n    yield from orders\n", "Streams the rows."),
    "sonnet": ("def rows(orders):\n    return [COLUMNS, *orders]\n", "Builds one list."),
    "haiku": ("def rows(orders:\n", "Adds `rows`."),
}


FINDING = {
    "path": "api/throttle.py",
    "line": 15,
    "text": "Refused attempts are counted too, so an account that keeps trying never gets back in.",
}


def _script_for(request):
    if "popleft" in json.dumps(request["messages"][0]):  # Only a reviewer is given the diff.
        return f"%%text {json.dumps([FINDING])}"
    if EXPORT in json.dumps(request["messages"]):
        code, summary = next(each for name, each in EXPORTS.items() if name in request["model"])
        return call("Write", file_path="api/export.py", content=code) + f"%%text {summary}"


def _queue_tasks(app, rate_limit):
    def add(prompt, script="", **options):
        app.api.scripts[prompt] = script
        place = {"project_id": app.project()["id"], "mode": "acceptEdits"}
        return app.call("task.add", **place, prompt=prompt, **options)[0]["id"]

    settings = {"tasks.maxRunning": 4, "tasks.dailyBudget": 20, "project.checkAfterTurn": True}
    for key, value in (settings | {"project.checkCommand": "python3 -m compileall -q api"}).items():
        app.call("config.set", key=key, value=value)
    export = add(EXPORT, attempts=[f"claude:{model}" for model in EXPORTS])
    spends = '%%usage {"input": 700000} %%tool Read {"file_path": "README.md"} %%sleep 240'
    costly = add("Drop the old importer", spends, budget=2)
    app.call("task.wait", ids=[export, costly], timeout=60)
    add("Document the new limits", after=[rate_limit])
    add("Show the wait on the login page", on=rate_limit)
    return export


@contextmanager
def shop():
    """The App, with every task at its end."""
    build_ui()
    with tempfile.TemporaryDirectory() as folder, closing(App(Path(folder))) as app:
        (app.user_home / ".profile").write_text("PS1='\\W $ '\n")
        commit(app.repo, FILES, "Add the API")
        app.project(make_repo(app.folder / "website"))
        app.api.direct, started = _script_for, []
        for branch, name, prompt, script, _ in TASKS:
            app.api.scripts[prompt] = script
            started.append(app.task(prompt, branch=branch, name=name, mode="acceptEdits"))
        for session, (*_, state) in zip(started, TASKS, strict=True):
            app.wait(session["id"], state)
        first = started[0]
        until(lambda: '"in_progress"' in json.dumps(app.items(first["id"], "tool")))
        commit(first["path"], _earlier_work(), "Slide the throttle's window")
        commit(app.repo, {"LICENSE": "MIT\n"}, "Add a licence")
        app.cli("worktree", "review", first["branch"], "--with", "claude")
        export = _queue_tasks(app, first["worktree_id"])
        app.call(
            "ui.save", values={"worktree": first["worktree_id"], "kept:comparedTask": [export]}
        )
        yield app
