"""Whether cost follows the work: large commits, old branches and many untracked files."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from scripts.benchmarks import Row, milliseconds
from scripts.benchmarks.samples import repository
from scripts.benchmarks.usage import cpu_seconds, server_processes
from tests.support.app import App
from tests.support.repos import commit, git, make_repo, write
from tests.support.waiting import until

EDITS = 10


def measure(app: App) -> Iterator[Row]:
    yield from _edits(app)
    yield from _large_merges(app)


def _edits(app: App) -> Iterator[Row]:
    repo = repository(app.folder / "edited")
    usual, crowded, old = (_task(app, repo, name) for name in ("usual", "crowded", "old"))
    with closing(app.client.open_socket("/ws/worktrees")):
        ordinary = _cpu_for_an_edit(app, usual)
        write(crowded["path"], _many_files(45_000))
        with_files = _cpu_for_an_edit(app, crowded)
        commit(old["path"], {"mine": "1\n"})
        _add_history(repo, 24_000)
        far_behind = _cpu_for_an_edit(app, old)
    for name, cost in (
        ("45,000 untracked files", with_files),
        ("24,000 commits behind", far_behind),
    ):
        yield Row(f"CPU for an edit, {name}", cost, "ms", 5, "an ordinary task", ordinary)


def _cpu_for_an_edit(app: App, worktree: dict) -> float:
    """Of the server, its watcher and their gits, from the write to the new count."""

    def shown() -> int:
        return app.call("worktree.show", worktree_id=worktree["id"])["added"]

    def edit(lines: int) -> None:
        write(worktree["path"], {"notes": "line\n" * lines})
        until(lambda: shown() == others + lines)

    listed = app.call("worktree.list", project_id=worktree["project_id"])
    others = next(each["added"] for each in listed if each["id"] == worktree["id"])
    edit(1)
    before = _cpu_once_quiet(app)
    for lines in range(2, 2 + EDITS):
        edit(lines)
    return 1000 * (_cpu_once_quiet(app) - before) / EDITS


def _cpu_once_quiet(app: App) -> float:
    last = -1.0
    while (now := cpu_seconds(server_processes(app))) - last > 0.015:
        last = now
        time.sleep(1)
    return now


def _large_merges(app: App) -> Iterator[Row]:
    """The cost of a file must not grow with their number."""
    each = {}
    for count in (10_000, 45_000):
        ours, gits = _commit_and_merge_ms(app, count)
        yield Row(f"Commit and merge {count:,} new files", ours, "ms", None, "git", gits)
        each[count] = 1000 * ours / count
    yield Row("That for each of 45,000 files", each[45_000], "µs", 1.2, "of 10,000", each[10_000])


def _commit_and_merge_ms(app: App, count: int) -> tuple[float, float]:
    repo = make_repo(app.folder / f"large{count}")
    git(repo, "config", "gc.auto", "0")
    ours, theirs = (_task(app, repo, name) for name in ("ours", "theirs"))
    for worktree in (ours, theirs):
        write(worktree["path"], _many_files(count, worktree["branch"]))

    def with_us() -> None:
        [outcome] = app.call("worktree.merge", worktree_ids=[ours["id"]], confirmed=True)
        assert outcome["merged"], outcome

    def with_git() -> None:
        commit(theirs["path"])
        git(repo, "merge", "-q", "--no-ff", "--no-edit", "theirs")

    return milliseconds(with_us), milliseconds(with_git)


def _task(app: App, repo: Path, branch: str) -> dict:
    return app.call("worktree.new", project_id=app.project(repo)["id"], branch=branch)


def _many_files(count: int, top: str = "data") -> dict[str, str]:
    return {f"{top}/{number // 100}/{number}.txt": f"{top} {number}\n" for number in range(count)}


def _add_history(repo: Path, count: int) -> None:
    header = "commit refs/heads/main\ncommitter Test <test@example.com> 2000000000 +0000\ndata 0\n"
    edits = (f"M 100644 inline history/{n % 500}\ndata {len(str(n))}\n{n}\n" for n in range(count))
    script = f"{header}from main^0\n" + header.join(edits)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=repo, input=script, text=True, check=True)
    git(repo, "reset", "-q", "--hard")
