"""Everyday actions in a small project, taken in turns with the released commit.

Both servers stay alive and alternate, so other work on the machine slows them alike.
"""

import statistics
import time
from functools import partial

from scripts.benchmarks import SLOWER, Row, milliseconds
from scripts.benchmarks.earlier import RELEASED, released
from scripts.benchmarks.samples import source
from tests.support.repos import commit, git, make_repo

FILES, ROUNDS = 500, 15


class _Shop:
    def __init__(self, app, merging):
        self.app, self._merging = app, merging
        self.trace = app.folder / "trace"
        app.env["GIT_TRACE"] = str(self.trace)
        repo = make_repo(app.folder / "everyday", source(FILES))
        git(repo, "gc", "-q")
        self._project_id = app.project(repo)["id"]
        self._made = []

    def create(self, number):
        made = self.app.call("worktree.new", project_id=self._project_id, branch=f"task{number}")
        self._made.append(made)

    def open_chat(self):
        worktree_id = self._made[0]["id"]
        self._chat = self.app.call("session.new", worktree_id=worktree_id, prompt="Hello")["id"]
        self.app.wait(self._chat)

    def turn(self, _):
        self.app.say(self._chat, "Again")

    def commit(self, number):
        commit(self._made[number]["path"], {f"new{number}": "1"})

    def merge(self, number):
        self.app.call(self._merging, worktree_ids=[self._made[number]["id"]])

    def list_worktrees(self, _):
        self.app.call("worktree.list", project_id=self._project_id)

    def list_sessions(self, _):
        self.app.cli("session", "list")

    def stop(self, _):
        self.app.stop()

    def restart(self, number):
        self.stop(number)
        self.list_sessions(number)


def _in_turns(shops, name, action, before=lambda shop, number: None):
    times, commands = ({shop: [] for shop in shops} for _ in range(2))
    for number in range(ROUNDS):
        for shop in shops if number % 2 else reversed(shops):
            before(shop, number)
            time.sleep(0.15)  # What the last action left to do is over by then.
            shop.trace.write_text("")
            times[shop].append(milliseconds(partial(action, shop, number)))
            commands[shop].append(shop.trace.read_text().count("built-in: git"))
    now, then = map(statistics.median, times.values())
    yield Row(name, now, "ms", SLOWER, RELEASED, then)
    now, then = map(statistics.median, commands.values())
    if now or then:
        yield Row("  git commands in the repository", now, "runs", None, RELEASED, then)


def measure(app):
    with released(app) as earlier:
        shops = [_Shop(app, "worktree.merge"), _Shop(earlier, "worktree.land")]
        yield from _in_turns(shops, f"Create a worktree, {FILES} files", _Shop.create)
        name = f"List {ROUNDS} worktrees after a start"
        yield from _in_turns(shops, name, _Shop.list_worktrees, _Shop.restart)
        for shop in shops:
            shop.open_chat()
        yield from _in_turns(shops, "A scripted turn with both checkpoints", _Shop.turn)
        yield from _in_turns(shops, "Merge a worktree", _Shop.merge, _Shop.commit)
        name = f"List {ROUNDS} merged worktrees after a start"
        yield from _in_turns(shops, name, _Shop.list_worktrees, _Shop.restart)
        name = "`session list`, starting the server"
        yield from _in_turns(shops, name, _Shop.list_sessions, _Shop.stop)
