"""What a person waits for: merges with a set-up and a check, and a project's first prompt."""

import json
import os
import random
import shutil
import statistics
import subprocess
import time
from functools import partial
from pathlib import Path

from scripts.benchmarks import Row, milliseconds
from scripts.benchmarks.earlier import RELEASED, released
from scripts.benchmarks.samples import source
from tests.support.repos import commit, git, make_repo, write
from tests.support.waiting import until

TASKS, FILES, ROUNDS = 10, 20_000, 5
PACKAGE_FILES = 2000
CHECK = "sleep 1"
EDIT = '%%tool Write {"file_path": "written", "content": "1"}'


def measure(app):
    with released(app) as earlier:
        yield from _ten_merges(app, earlier)
        yield from _merge_that_has_passed(app, earlier)
        for kind, files in (("70 bytes", source(FILES)), ("5 kB", _code(FILES))):
            yield from _first_prompt(app, earlier, kind, files)


class _Shop:
    """A project that installs a package with `npm ci`, which needs no network for it."""

    def __init__(self, app, name):
        self.app, self.log = app, app.folder / f"{name}.log"
        self.repo = make_repo(app.folder / name, {".gitignore": "node_modules\n", **source(500)})
        library = app.folder / f"{name}-library"
        write(library, {"package.json": '{"name": "library", "version": "1.0.0"}'})
        write(library, _code(PACKAGE_FILES))
        path = os.pathsep.join([str(Path(shutil.which("npm")).parent), app.env["PATH"]])
        npm = partial(subprocess.run, cwd=self.repo, env=app.env | {"PATH": path}, check=True)
        offline = "--offline --no-audit --no-fund --no-update-notifier --silent"
        npm(["npm", "pack", *offline.split(), library], stdout=subprocess.DEVNULL)
        manifest = {"name": "shop", "dependencies": {"library": "file:library-1.0.0.tgz"}}
        write(self.repo, {"package.json": json.dumps(manifest)})
        npm(["npm", "install", "--package-lock-only", *offline.split()])
        commit(self.repo)
        self.cli("project", "add", self.repo)
        self.set_up = f"echo set-up >> {self.log}; PATH='{path}' npm ci {offline}"

    def cli(self, *arguments):
        return self.app.cli(*arguments, cwd=self.repo).stdout

    def turn_checks_on(self):
        self.set("setupCommand", self.set_up)
        self.set("checkCommand", f"echo check >> {self.log}; {CHECK}")
        self.log.write_text("")

    def set(self, name, value):
        self.cli("config", "set", f"project.{name}", value, "--project")

    def task(self, name):
        commit(json.loads(self.cli("worktree", "new", name, "--json"))["path"], {name: "1"})
        return name

    def runs(self, what):
        return self.log.read_text().split().count(what)

    def merge_ms(self, *branches):
        return milliseconds(partial(self.cli, "worktree", "merge", *branches))


def _ten_merges(*apps):
    figures = []
    for app in apps:
        shop = _Shop(app, "ten")
        branches = [shop.task(f"task{number}") for number in range(TASKS)]
        shop.turn_checks_on()
        figures.append((shop.merge_ms(*branches) / 1000, shop.runs("set-up"), shop.runs("check")))
        assert set(branches) <= set(git(shop.repo, "ls-files").split())
    name = f"Merge {TASKS} tasks with `npm ci` and a check of 1 s"
    kinds = ((name, "s", None), ("  set-ups", "runs", 1), ("  checks", "runs", 1))
    for (label, unit, limit), ours, theirs in zip(kinds, *figures, strict=True):
        yield Row(label, ours, unit, limit, others={RELEASED: theirs})


def _merge_that_has_passed(app, earlier):
    """Its parent moves after its turn. The earlier commit checks nothing ahead."""
    old = _Shop(earlier, "ahead")
    branches = [old.task(f"task{number}") for number in range(ROUNDS)]
    old.turn_checks_on()
    theirs = [old.merge_ms(branch) for branch in branches]

    shop, ours, checks = _Shop(app, "ahead"), [], 0
    shop.turn_checks_on()
    shop.set("checkAfterTurn", "true")

    def has_passed(branch):
        listed = json.loads(shop.cli("worktree", "list", "--json"))
        return any(each["branch"] == branch and each["merged_check"] for each in listed)

    for branch in branches:
        prompt = f"Write {EDIT.replace('written', branch)}"
        shop.cli("run", prompt, "--branch", branch, "--mode", "acceptEdits", "--wait")
        commit(shop.repo, {f"beside-{branch}": "1"})
        until(lambda branch=branch: time.sleep(0.5) or has_passed(branch), timeout=120)
        before = shop.runs("check")
        ours.append(shop.merge_ms(branch, "--yes"))
        checks += shop.runs("check") - before
        assert (shop.repo / branch).exists()
    name, beside = "Merge a task whose merged result was checked ahead", statistics.median(theirs)
    yield Row(name, statistics.median(ours), "ms", 1000, others={RELEASED: beside})
    yield Row("  checks", checks / ROUNDS, "runs", 0, others={RELEASED: old.runs("check") / ROUNDS})


def _first_prompt(app, earlier, kind, files):
    original = make_repo(app.folder / f"original {kind}", {})
    git(original, "config", "gc.auto", "0")
    commit(original, files)
    git(original, "gc", "-q")
    gits, ours, theirs, least = [], [], [], []
    for number in range(ROUNDS):
        name = f"{kind} {number}".replace(" ", "-")
        for each, times in ((app, ours), (earlier, theirs)):
            repo = each.folder / name
            git(original, "clone", "-q", original, repo)
            git(repo, "remote", "remove", "origin")
            times.append(_to_the_model_ms(each, repo))
        os.sync()
        plain = ("worktree", "add", "-q", "-b", name, app.folder / f"plain-{name}")
        gits.append(milliseconds(partial(git, original, *plain)))
        least.append(_to_the_model_ms(app, make_repo(app.folder / f"small-{name}")))
    plain, own, old, small = map(statistics.median, (gits, ours, theirs, least))
    name = f"A project's first prompt, {FILES:,} files of {kind}"
    yield Row(name, own, "ms", 1.5, "git", plain, {RELEASED: old, "with one file": small})


def _to_the_model_ms(app, repo):
    """From starting the command until the model has the prompt. The server is running."""
    app.cli("project", "add", repo)
    os.sync()  # Or it would pay for writing out the clone.
    gate, began = repo.name, time.perf_counter()
    command = [*app.command, "run", f"Hello %%gate {gate}", "--json"]
    with subprocess.Popen(command, cwd=repo, env=app.env, stdout=subprocess.PIPE) as process:
        # The request for a branch's name quotes the prompt too.
        while not any(_is_a_turn(request, gate) for request in app.api.requests[-3:]):
            assert not process.poll() and time.perf_counter() < began + 120
            time.sleep(0.005)
        took = 1000 * (time.perf_counter() - began)
        app.api.gates.open(gate)
        session = json.load(process.stdout)["id"]
    app.cli("session", "wait", session)
    app.cli("project", "remove", repo, "--yes")
    return took


def _is_a_turn(request, text):
    has_tools = any(tool["name"] == "Bash" for tool in request.get("tools", []))
    return has_tools and f"%%gate {text}" in json.dumps(request["messages"])


def _code(count):
    """Files that compress about as well as source code does."""
    pick = random.Random(0)
    words = [f"{pick.getrandbits(28):x}" for _ in range(3000)]
    lines = [f"    {' '.join(pick.choices(words[:40] * 150 + words, k=5))}\n" for _ in range(3000)]
    return {path: "".join(pick.choices(lines, k=115)) for path in source(count)}
