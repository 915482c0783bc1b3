"""Opening a file by name among very many, and a long file beside a short one, in the window."""

import statistics

from scripts.benchmarks import Row, median_ms, percentile
from scripts.benchmarks.real_window import real_window
from tests.support.repos import git, write

FILES = 100_000
RUNS = 9
QUERIES = ("file4242", "pkg7 mod fi", "p1m2f3", "zzz", "e.py")
# From each key until the frame that shows its answer. The list is drawn before that frame.
TYPE = """(async (query, pause = 100) => {
    const field = document.querySelector("[cmdk-input]");
    const { set } = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value");
    const times = [];
    for (let length = 0; length <= query.length; length++) {
        await bench.pause(pause);
        times.push(await bench.time(() => {
            set.call(field, query.slice(0, length));
            field.dispatchEvent(new Event("input", { bubbles: true }));
        }, "[cmdk-root]"));
    }
    return times.slice(1);
})"""


def _code(name, lines):
    return "".join(f"    {name}_{n} = compute({n}, 'some text')\n" for n in range(lines))


def _at_last_line(window, name):
    window.bench("press", "KeyP", False, "[cmdk-item]")
    window.evaluate(f"{TYPE}('{name}:50000', 0)")
    return window.bench("click", "[cmdk-item]", ".cm-line", f"{name}_49999 ")


def _opening(app):
    sizes = {"short": 50, "long": 50_000}
    names = [f"{kind}{run}" for run in range(RUNS + 1) for kind in sizes]
    write(app.repo, {f"{name}.py": _code(name, sizes[name[:-1]]) for name in names})
    git(app.repo, "add", "-A")
    git(app.repo, "commit", "-qm", "Add files to open")
    times = {kind: [] for kind in sizes}
    with real_window(app) as window:
        window.bench("press", "Period", False, ".file-row")
        for name in names:
            window.bench("pause", 400)
            taken = window.bench("click", f'.file-row[title="{name}.py"]', ".cm-line", f"{name}_0 ")
            times[name[:-1]].append(taken)
        ends = [_at_last_line(window, name) for name in names if name.startswith("long")]
    short, long = (statistics.median(each[1:]) for each in times.values())
    yield Row(
        "Open a file of 50,000 lines, until its first screen", long, "ms", 2, "50 lines", short
    )
    yield Row("The same at its last line, which needs all of it", statistics.median(ends), "ms")
    yield Row("Open the first file, which loads the editor", times["short"][0], "ms")


def _naming(app):
    write(app.repo, {f"pkg{n // 400}/mod{n // 20}/file{n}.py": "x = 1\n" for n in range(FILES)})
    git(app.repo, "add", "-A")
    git(app.repo, "commit", "-qm", "Add very many files")
    worktree = app.main_worktree()["id"]
    app.call("ui.save", values={f"tab:{worktree}": None})  # Or the tree would list them first.
    with real_window(app) as window:
        window.bench("pause", 3000)
        first = window.bench("press", "KeyP", False, "[cmdk-item]")
        keys = [ms for query in QUERIES for ms in window.evaluate(f"{TYPE}({query!r})")]
    yield Row("Open by name among 100,000 files: a key, p95", percentile(keys, 95), "ms", 50)
    yield Row("The same, p50", statistics.median(keys), "ms")
    yield Row("The same, until its first list shows", first, "ms")
    wanted = {"worktree_id": worktree, "text": "nowhere"}
    yield Row("Search 100,000 files", median_ms(lambda: app.call("file.search", **wanted), 3), "ms")


def measure(app):
    yield from _opening(app)
    yield from _naming(app)
