"""Counts, creation, checkpoints, the trash and diffs, among 20 worktrees of 500 or 50,000 files."""

import json
import os
import statistics
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, sync_playwright

from scripts.benchmarks import Row, median_ms, milliseconds
from scripts.benchmarks.crowd import IDLE_S, TERMINALS
from scripts.benchmarks.managers import PRESET, AutoSteer, CCManager
from scripts.benchmarks.real_window import real_window
from scripts.benchmarks.samples import repository, source
from scripts.benchmarks.usage import cpu_percents
from tests.support.app import App
from tests.support.repos import commit, git, make_repo, write
from tests.support.ui import build_ui, launch_chromium
from tests.support.waiting import until

WORKTREES, CREATED = 20, 4
ROUNDS = 7
# From a click on a worktree's row to the frame after its diff's first lines are in the page.
OPEN_DIFF = """async ([branch, text]) => {
  const frame = () => new Promise(requestAnimationFrame);
  const began = performance.now();
  document.querySelector(`.worktree-row [title="${branch}"]`).click();
  while (!document.querySelector(".hunks")?.textContent.includes(text)) await frame();
  await frame();
  return performance.now() - began;
}"""


def measure(app: App) -> Iterator[Row]:
    cc_counts = _ccmanager_counts_ms(app)
    for files, limit in ((500, 0.1), (50_000, 0.2)):
        yield from _repository(app, files, limit, cc_counts)
    yield from _diffs(app)


def _ccmanager_counts_ms(app: App) -> float:
    """Among 20 worktrees of 500 files. It polls, so with more files it is no quicker."""
    repo, delays = repository(app.folder / "theirs"), []
    with closing(CCManager(app.folder / "ccmanager", repo)) as cc:
        for lines in range(100, 400, 100):
            write(repo, {"pkg0/mod0/file0.py": "new\n" * lines})
            delays.append(milliseconds(partial(cc.client.wait_for, f"+{lines}")))
    # Each edit after the first comes just after a poll, and so waits for a whole period.
    return statistics.median(delays[1:]) / 2


def _linked_worktrees(repo: Path, original: Path, count: int) -> list[Path]:
    """Of hard links, which are quicker to make. A file must be unlinked before it is edited."""
    folders = [Path(f"{repo}-linked{number}") for number in range(count)]
    for folder in folders:
        git(repo, "worktree", "add", "-q", "--no-checkout", folder)
        subprocess.run(["cp", "-al", *original.glob("pkg*"), folder], check=True)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda folder: git(folder, "reset", "-q"), [original, *folders]))
    return folders


def _idle(app: App, repo: Path, size: str) -> Row:
    with closing(CCManager(app.folder / "idle-ccmanager", repo)) as cc:
        (peer,) = cpu_percents([cc.processes()], lambda: cc.pause(IDLE_S))
    ours = AutoSteer(app, repo)
    for number in range(TERMINALS):
        worktree = ours.worktrees[number % len(ours.worktrees)]
        app.call("session.new", worktree_id=worktree["id"], agent=PRESET["id"])
    with real_window(app, repo) as window:
        processes = [*ours.processes(), *window.processes()]
        # It first looks at every worktree.
        until(lambda: cpu_percents([processes], lambda: time.sleep(3))[0] < 3, timeout=120)
        (own,) = cpu_percents([processes], lambda: time.sleep(IDLE_S))
    return Row(
        f"Idle CPU as above, {size}; CCManager has no session", own, "%", 0.02, cc.name, peer
    )


def _repository(app: App, files: int, counts_limit: float, cc_counts: float) -> Iterator[Row]:
    size, repo = f"{files:,} files", make_repo(app.folder / f"repo{files}", {})
    git(repo, "config", "gc.auto", "0")
    commit(repo, source(files))
    git(repo, "gc", "-q")
    project_id = app.project(repo)["id"]
    made: list[Any] = []

    def create(branch: str) -> None:
        made.append(app.call("worktree.new", project_id=project_id, branch=branch))

    ours, gits = [], []
    for number in range(CREATED):
        plain = ("worktree", "add", "-q", "-b", f"plain{number}", f"{repo}-{number}")
        os.sync()  # Or each would pay for writing out the one before.
        gits.append(milliseconds(partial(git, repo, *plain)))
        os.sync()
        ours.append(milliseconds(partial(create, f"task{number}")))
    limit = 1.2 if files > 500 else None
    medians = statistics.median(ours), statistics.median(gits)
    yield Row(f"Create a worktree, {size}", medians[0], "ms", limit, "git", medians[1])

    linked = _linked_worktrees(repo, Path(f"{repo}-0"), WORKTREES - 1 - 2 * CREATED)
    if files > 500:
        yield _idle(app, repo, size)

    delay = statistics.median(_edits_to_counts(app, made[0]))
    yield Row(f"Edit to new counts, {size}", delay, "ms", counts_limit, "CCManager", cc_counts)

    for number, folder in enumerate([*(worktree["path"] for worktree in made), *linked][:10]):
        Path(folder, "pkg0/mod0/file0.py").unlink()
        write(folder, {"pkg0/mod0/file0.py": f"NAME = {number}\n"})
    conflicts = partial(app.call, "worktree.conflicts", project_id=project_id)
    yield Row(f"Recount all and predict 45 conflicts, {size}", median_ms(conflicts, 3), "ms")

    for where, worktree in (("project", made[0]), ("further worktree", made[1])):
        began = time.perf_counter()
        chat = app.call("session.new", worktree_id=worktree["id"], prompt="Hello")["id"]
        app.wait(chat)
        took = 1000 * (time.perf_counter() - began)
        yield Row(f"A {where}'s first turn, starting Claude, {size}", took, "ms")
    turn = median_ms(partial(app.say, chat, "Again"), ROUNDS)
    yield Row(f"A scripted turn with both checkpoints, {size}", turn, "ms")

    commit(made[2]["path"])
    merge = partial(app.call, "worktree.merge", worktree_ids=[made[2]["id"]])
    yield Row(f"Merge a worktree, {size}", milliseconds(merge), "ms")

    write(made[3]["path"], {f"node_modules/{n // 20}/{n}.js": "" for n in range(files)})
    write(repo, {".git/info/exclude": "node_modules\n"})
    remove = partial(app.call, "worktree.remove", worktree_ids=[made[3]["id"]], confirmed=True)
    restore = partial(app.call, "trash.restore", worktree_id=made[3]["id"])
    yield Row(f"Move to the trash, {size} and as many ignored", milliseconds(remove), "ms", 1000)
    yield Row(f"Restore from the trash, {size}", milliseconds(restore), "ms")
    app.call("project.remove", project_id=project_id, confirmed=True)


def _edits_to_counts(app: App, worktree: Any) -> Iterator[float]:
    with closing(app.client.open_socket("/ws/worktrees")) as socket:

        def edit(lines: int) -> None:
            write(worktree["path"], {"pkg0/mod0/new.py": "x\n" * lines})
            while not any(
                change.get("row", {}).get("id") == worktree["id"]
                and change["row"]["added"] == lines
                for change in json.loads(socket.receive()).get("changes", [])
            ):
                pass

        edit(1)
        while socket.receive(timeout=5):  # The first look at every worktree.
            pass
        for lines in range(2, ROUNDS + 2):
            time.sleep(0.5)
            yield milliseconds(partial(edit, lines))
    Path(worktree["path"], "pkg0/mod0/new.py").unlink()


def _diffs(app: App) -> Iterator[Row]:
    repo = make_repo(app.folder / "diffs", source(2000))
    project_id = app.project(repo)["id"]
    long = "".join(f"long_{n} = call({n}, 'text')\n" for n in range(50_000))
    edits = {"small": source(3, "small"), "wide": source(2000, "wide"), "long": {"long.py": long}}
    paths = {}
    for branch, files in edits.items():
        paths[branch] = app.call("worktree.new", project_id=project_id, branch=branch)["path"]
        write(paths[branch], files)
        git(paths[branch], "add", "-A")
    build_ui()
    with sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page(viewport={"width": 1440, "height": 900})
        page.goto(app.client.link())
        page.get_by_title("long", exact=True).wait_for()
        rounds = [{branch: _open_diff(page, branch) for branch in edits} for _ in range(ROUNDS + 1)]
    took = {branch: statistics.median(each[branch] for each in rounds[1:]) for branch in edits}
    yield Row("Open a diff of 3 files", took["small"], "ms")
    for branch, name in (("wide", "2,000 files"), ("long", "50,000 lines")):
        own = median_ms(partial(git, paths[branch], "diff", "main"), ROUNDS)
        yield Row(f"Open a diff of {name}", took[branch], "ms", 2 * took["small"] + own)


def _open_diff(page: Page, branch: str) -> float:
    page.wait_for_timeout(300)
    return float(page.evaluate(OPEN_DIFF, [branch, branch]))
