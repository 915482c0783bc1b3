"""Opening a huge diff and scrolling through it, in the real window."""

import statistics
from pathlib import Path

from scripts.benchmarks import Row, percentile
from scripts.benchmarks.real_window import real_window
from tests.support.repos import commit, make_repo

FILES, LINES_EACH, ROUNDS = 2000, 25, 7
EMPTY_PAGE = """(async () => {
  const [root, frames] = [document.getElementById("root"), []];
  root.hidden = true;
  for (let last = await bench.frame(); frames.length < 120; ) {
    const now = await bench.frame();
    frames.push(now - last);
    last = now;
  }
  root.hidden = false;
  return frames;
})()"""
# A whole screen in each frame, so that every row is drawn and none twice.
SCROLL = """(async () => {
  const [diff, frames] = [document.querySelector(".hunks"), []];
  let unread = 0;
  let last = await bench.frame();
  while (diff.scrollTop + diff.clientHeight + 1 < diff.scrollHeight) {
    diff.scrollTop += diff.clientHeight;
    const now = await bench.frame();
    frames.push(now - last);
    last = now;
    if (diff.querySelector(".unread")) unread++;
  }
  return [frames, unread];
})()"""


def _files(count, word, lines):
    def text(n):
        return "".join(f"{word}_{n}_{at} = call({at}, 'some text')\n" for at in range(lines))

    return {f"pkg{n // 400}/mod{n // 20}/file{n}.py": text(n) for n in range(count)}


def measure(app):
    deleted = LINES_EACH // 2
    repo = make_repo(app.folder / "large", _files(FILES, "old", deleted))
    project = app.call("project.add", path=str(repo))
    for branch, count in (("small", 3), ("huge", FILES)):
        made = app.call("worktree.new", project_id=project["id"], branch=branch)
        commit(Path(made["path"]), _files(count, branch, LINES_EACH - deleted))
        app.call("ui.save", values={f"tab:{made['id']}": "changes"})
    times = {"small": [], "huge": []}
    with real_window(app, repo) as window:
        window.bench("until", ".worktree-row", "huge")
        for _ in range(ROUNDS + 1):
            for branch, own in times.items():
                own.append(window.bench("visit", branch, ".hunks", f"{branch}_0_0"))
                window.bench("until", ".viewed-count")
                window.bench("pause", 700)
        small, huge = (statistics.median(own[1:]) for own in times.values())
        name = "A diff of 2,000 files and 50,000 lines: first screen"
        yield Row(name, huge, "ms", 1.5, "three files", small)
        frames, unread = window.evaluate(SCROLL)
        empty = percentile(window.evaluate(EMPTY_PAGE), 95)
        name = "Scrolling it end to end, a screen each frame: frame p95"
        yield Row(name, percentile(frames, 95), "ms", 2, "an empty page", empty)
        yield Row("Frames in which a file was still loading", 100 * unread / len(frames), "%")
