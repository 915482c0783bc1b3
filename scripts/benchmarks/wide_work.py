"""The part of `wide` that reads an agent's work, finishes it, and runs a queue."""

import itertools
import statistics
import time
from collections import defaultdict

from tests.e2e.screen import tool
from tests.support.repos import commit, git

RUNS = 3
ALL, ONE = 10, 3
FILE = "pkg0/mod0/file1.py"


class Stopwatch:
    def __init__(self, app):
        self._app = app
        self._times = defaultdict(list)

    def time(self, name, growth, work):
        began = time.perf_counter()
        result = work()
        self._times[name, growth].append(1000 * (time.perf_counter() - began))
        return result

    def api(self, name, growth=ONE, /, **arguments):
        return self.time(f"API `{name}`", growth, lambda: self._app.call(name, **arguments))

    def cli(self, command, *arguments, growth=ONE, cwd):
        words = (*command.split(), *arguments)
        return self.time(f"CLI `{command}`", growth, lambda: self._app.cli(*words, cwd=cwd))

    def medians(self):
        for (name, growth), times in self._times.items():
            yield name, statistics.median(times), growth


def _read(place, watch, number):
    worktree = {"worktree_id": place.changed["id"]}
    file = worktree | {"path": FILE}
    watch.api("file.list", **worktree)
    watch.api("file.search", **worktree, text="return")
    watch.api("file.cited", **worktree, texts=[FILE, "file1.py", "no/such.py"])
    read = watch.api("file.read", **file)
    text = f"{read['text']}# Edit {number}\n"
    draft = {"text": text, "base": read["text"], "digest": read["digest"], "form": read["form"]}
    watch.api("file.keep", **file, draft=draft | {"edition": "1"})
    watch.api("file.combine", **file, base=read["text"], text=text)
    watch.api("file.save", **file, text=text, digest=read["digest"])
    place.app.call("file.keep", **file, draft=None, replaces="1")
    watch.api("worktree.diffs", **worktree, files=[{"path": FILE}])
    watch.api("worktree.patch", ALL, **worktree)
    watch.api("worktree.viewed", **file, stamp=f"stamp{number}")
    watch.api("worktree.log", **worktree)
    watch.api("worktree.mergePreview", ALL, **worktree)
    spot = {"id": f"s{number}", "path": FILE, "first_line": 1, "line": 1, "quote": "", "digest": ""}
    comment = worktree | {"id": f"c{number}", "spot": spot, "text": "Shorter", "revision": 1}
    watch.api("comment.save", comment=comment)
    watch.api("comment.list", **worktree)
    watch.api("chat.find", ALL, id=place.long_chat, text="from the end")
    watch.api("chat.agents", project_id=place.project["id"])


def _resolve_and_push(place, watch, number):
    branch, name = f"clash{number}", f"clash{number}.py"
    made = place.app.call("worktree.new", project_id=place.project["id"], branch=branch)
    worktree = {"worktree_id": made["id"]}
    commit(made["path"], {name: "ours = 1\n"})
    commit(place.repo, {name: "theirs = 1\n"})
    [file] = watch.api("operation.begin", **worktree)["files"]
    watch.api("operation.read", **worktree)
    watch.cli("worktree resolve", branch, cwd=place.repo)
    watch.api("operation.file", **worktree, path=name)
    watch.api("operation.choose", **worktree, path=name, digest=file["digest"], take="both")
    watch.api("operation.continue", **worktree)
    watch.api("worktree.check", **worktree)
    watch.cli("worktree log", branch, cwd=place.repo)
    plan = watch.api("worktree.pushPlan", **worktree)
    watch.api("worktree.push", **worktree, head=plan["head"], listed=plan["count"])
    git(made["path"], "reset", "-q", "--hard", "HEAD^")
    watch.api("worktree.pull", **worktree)


def _queue(place, watch, number):
    app, project = place.app, {"project_id": place.project["id"]}
    prompt = f"Queued {number}" + tool("Write", file_path=f"queued{number}.py", content="x = 1\n")
    [added] = watch.api("task.add", **project, prompt=prompt, mode="acceptEdits")
    task = {"id": added["id"]}
    watch.api("task.list", ALL, **project)
    watch.cli("task list", growth=ALL, cwd=place.repo)
    watch.cli("task show", task["id"], cwd=place.repo)
    watch.api("task.edit", **task, title=f"Title {number}")
    watch.api("task.move", **task)
    watch.api("task.budget", **task, total=5)
    watch.api("task.cancel", **task)
    watch.api("task.resume", **task)

    def run():
        app.call("queue.resume")
        assert app.call("task.wait", ids=[task["id"]], timeout=60)["reached"]

    watch.time("API `queue.resume`, until a task has finished", ONE, run)
    watch.api("queue.pause")
    assert watch.api("task.readyToMerge", **project)
    assert watch.api("task.mergeReady", **project)[0]["merged"]


def figures(place):
    watch = Stopwatch(place.app)
    place.app.call(
        "config.set", project_id=place.project["id"], key="project.checkCommand", value="true"
    )
    for part, number in itertools.product((_read, _resolve_and_push, _queue), range(RUNS)):
        part(place, watch, number)
    yield from watch.medians()
