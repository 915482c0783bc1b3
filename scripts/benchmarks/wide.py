"""Commands and screens at a usual size and at ten times that.

What covers everything may take ten times as long, and what concerns one thing three times.
"""

import base64
import itertools
import statistics
import sys
import time
from contextlib import closing
from functools import partial

from scripts.benchmarks import Row, median_ms, milliseconds, wide_work
from scripts.benchmarks.installation import Installation
from scripts.benchmarks.real_window import ScriptedWindow
from scripts.benchmarks.usage import cpu_percents, megabytes, server_processes
from scripts.benchmarks.wide_work import ALL, ONE, RUNS, Stopwatch
from tests.e2e.screen import tool
from tests.support import mcp_servers
from tests.support.agents import until_shown
from tests.support.app import App
from tests.support.desktop import virtual_desktop
from tests.support.electron import leave_electron_files
from tests.support.repos import commit, write
from tests.support.stand_ins import script
from tests.support.waiting import until

ON_REQUEST = True
ATTACHMENT = base64.b64encode(b"A line of notes.\n" * 5_000).decode()


def _reads(place):
    project, worktree = {"project_id": place.project["id"]}, {"worktree_id": place.changed["id"]}
    chat = {"id": place.long_chat}
    for growth, arguments, names in (
        (ALL, {}, "project.list worktree.list session.list trash.list server.status sidebar.state"),
        (ALL, {"by": ["day", "model", "project", "session"]}, "usage.report"),
        (ALL, {"text": "positional argument"}, "chat.search"),
        (ALL, project, "project.branches worktree.conflicts"),
        (ALL, worktree, "worktree.changes worktree.uncommitted"),
        (ALL, chat, "session.read"),
        (ONE, {}, "ui.load doctor.run project.recent hook.runs approval.decisions folder.list"),
        (ONE, project, "project.review project.propose preset.list"),
        (ONE, project, "config.get config.describe"),
        (ONE, project | {"cwd": place.other["path"]}, "worktree.find"),
        (ONE, worktree, "worktree.show worktree.listening step.list session.closed"),
        (ONE, worktree, "chat.conversations composer.catalog"),
        (ONE, worktree | {"text": "file12"}, "composer.files"),
        (ONE, worktree | {"path": "pkg0/mod0/file1.py"}, "worktree.diff"),
        (ONE, {"worktree_ids": [place.other["id"]]}, "worktree.atRisk"),
        (ONE, chat, "session.show session.items session.seen"),
        (ONE, {"values": {"draft:x": "A draft"}}, "ui.save"),
        (ONE, {}, "client.link wsl.settings"),
        (ONE, {"path": str(place.repo)}, "project.add"),
        (ALL, worktree | {"quick": True}, "worktree.suggestMessage"),
    ):
        for name in names.split():
            call = partial(place.app.call, name, **arguments)
            yield f"API `{name}`", median_ms(call, RUNS), growth
    rare = partial(place.app.call, "chat.search", text="zq")
    yield "API `chat.search`, two letters that are nowhere", median_ms(rare, RUNS), ALL


def _in_a_chat(app, timed, chat, worktree, number):
    attached = timed("attachment.add", name="notes.txt", content=ATTACHMENT)["id"]
    timed("attachment.get", id=attached)
    edit = tool("Write", file_path=f"written{number}.py", content="x = 1\n")
    timed("chat.send", **chat, text=edit, attachments=[attached])
    app.wait(chat["id"], "waiting")
    timed("session.answer", **chat, decision="allow")
    app.wait(chat["id"], "idle")
    step = {"step_id": timed("step.last", session_id=chat["id"])["id"]}
    timed("step.preview", **step)
    timed("step.undo", **step)
    timed("session.configure", **chat, mode="plan")
    timed("mcp.list", **chat)
    until(lambda: app.call("mcp.list", **chat)[0]["status"] == "connected")
    timed("mcp.act", **chat, name="greeter", action="reconnect")
    timed("trace.read", **chat)
    timed("approval.switch", **worktree, on=False)
    timed("composer.new_command", **worktree, scope="user", name=f"c{number}", body="Do it")
    fork = {"id": timed("chat.fork", **chat)["id"]}
    app.call("session.close", **fork)
    timed("session.reopen", **fork)
    app.call("session.close", **fork)


def _beside_the_chat(app, timed, chat, worktree):
    comment = {"path": "pkg0/mod0/file1.py", "line": 1, "text": "Shorter, please"}
    timed("worktree.handOver", **worktree, topic="comments", comments=[comment])
    app.wait(chat["id"])
    timed("editor.open", **worktree)
    shell = {"id": timed("session.shell", **worktree)["id"]}
    timed("terminal.upload", **shell, name="shot.png", content=ATTACHMENT)
    timed("session.close", **shell)


def _task_from_start_to_trash(place, timed, number):
    app = place.app
    session = timed(
        "task.start", project_id=place.project["id"], prompt=f"Job {number}", mode="default"
    )
    chat, worktree = {"id": session["id"]}, {"worktree_id": session["worktree_id"]}
    app.wait(session["id"])
    timed("session.send", **chat, text="Again")
    timed("session.wait", **chat)
    timed("session.rename", **chat, name="Renamed")
    _in_a_chat(app, timed, chat, worktree, number)
    _beside_the_chat(app, timed, chat, worktree)
    file = worktree | {"path": "discarded.py", "scope": "uncommitted"}
    write(session["path"], {file["path"]: "x = 1\n"})
    timed("worktree.discard", **file, digest=app.call("worktree.diff", **file)["digest"])
    commit(session["path"], {f"first{number}.py": "x = 1\n"})
    write(session["path"], {f"job{number}.py": "x = 1\n"})
    timed("worktree.stage", **worktree, paths=[f"job{number}.py"], staged=True)
    timed("worktree.commit", **worktree, message="Add a job")
    timed("worktree.update", **worktree)
    timed("pull.draft", **worktree)
    timed("pull.open", **worktree, confirmed=True)
    timed("pull.refresh", project_id=place.project["id"], at_once=True)
    several = {"worktree_ids": [session["worktree_id"]]}
    assert timed("worktree.merge", **several)[0]["merged"]
    timed("worktree.unmerge", **worktree)
    timed("worktree.remove", **several, confirmed=True)
    timed("trash.restore", **worktree)
    app.call("worktree.remove", **several, confirmed=True)
    timed("trash.empty", **several, confirmed=True)
    timed("worktree.new", project_id=place.project["id"], branch=f"plain{number}")
    timed("config.set", key="settings.hibernateAfter", value=200 + number)


def _changes(place):
    script(place.app.bin / "code", "exit 0")
    greeter = {"command": sys.executable, "args": [mcp_servers.__file__]}
    place.app.set_claude_state(mcpServers={"greeter": greeter})
    watch = Stopwatch(place.app)
    for number in range(RUNS):
        _task_from_start_to_trash(place, watch.api, number)
    yield from watch.medians()


def _until_done(place):
    """Commands that answer at once, timed to the end of what they start."""
    app, project = place.app, {"project_id": place.project["id"]}
    worktree, numbers = {"worktree_id": place.other["id"]}, itertools.count()

    def configure(key, value):
        app.call("config.set", **project, key=key, value=value)

    def clone():
        # Under a new name each time, since an address is cloned only once.
        (link := app.folder / f"copy{next(numbers)}.git").symlink_to(place.origin)
        job = app.call("project.clone", url=link.as_uri())
        assert app.call("job.wait", id=job["id"], timeout=60)["state"] == "done"

    def run():
        id = app.call("worktree.run", **worktree)["id"]
        until_shown(app, id, "1001")

    def start_contained():
        id = app.call("session.new", **worktree, prompt="Hello")["id"]
        assert app.wait(id)["last_message"] == "echo: Hello"

    yield "API `project.clone`, from this disk, until done", median_ms(clone, RUNS), ONE
    configure("project.runCommands", [{"name": "Count", "command": "seq 1000 1002"}])
    yield "API `worktree.run`, until its output", median_ms(run, RUNS), ONE
    # Only our own share can be timed: the container is up at once, and is this machine.
    inside = script(app.bin / "inside", 'shift; exec "$@"')
    configure("devcontainer.upCommand", "true")
    configure("devcontainer.execCommand", str(inside))
    name = "API `session.new` in a stand-in devcontainer, until its reply"
    yield name, median_ms(start_contained, RUNS), ONE


def _cli(place):
    for growth, commands in (
        (ALL, ("status", "project list", "worktree list", "session list", "usage", "search usage")),
        (ALL, ("worktree conflicts", "worktree diff task000", "trash list")),
        (ONE, (f"session show {place.long_chat}", "agent list", "config get", "doctor")),
    ):
        for command in commands:
            run = partial(place.app.cli, *command.split(), cwd=place.repo)
            yield f"CLI `{command.replace(place.long_chat, 'ID')}`", median_ms(run, RUNS), growth
    starts = [
        place.app.stop() or milliseconds(partial(place.app.cli, "session", "list"))
        for _ in range(RUNS)
    ]
    yield "CLI `session list`, starting the server", statistics.median(starts), ONE


def _screens(place, window):
    app, names = place.app, (f"Name{number}" for number in itertools.count())

    def rename():
        name = next(names)
        change = partial(app.call, "session.rename", id=place.chats[0], name=name)
        return milliseconds(lambda: (change(), window.bench("until", "[role=tab]", name)))

    def dialog(code, shift, selector):
        took = window.bench("press", code, shift, selector)
        window.bench("escape")
        return took

    def page(title, selector):
        return window.bench("click", f'.sidebar footer [title^="{title}"]', selector, "")

    home = partial(window.bench, "visit", "task001", ".virtual-list", "Step 39 is done")
    long = partial(window.bench, "visit", "task000", ".virtual-list", "message 1 from the end")
    for name, show, growth in (
        ("the long chat and its changes", long, ONE),
        ("a session's new name", rename, ONE),
        ("Tasks", partial(page, "Tasks", ".task-card"), ONE),
        ("Usage", partial(page, "Usage", ".page table"), ALL),
        ("Trash", partial(page, "Trash", ".page .empty"), ONE),
        ("Settings", partial(window.bench, "press", "Comma", False, ".page input"), ONE),
        ("the palette", partial(dialog, "KeyK", False, "[cmdk-item]"), ONE),
        ("Search", partial(dialog, "KeyH", True, "[cmdk-input]"), ONE),
        ("New task", partial(dialog, "KeyN", False, "[role=dialog] .cm-editor"), ONE),
    ):
        times = []
        for _ in range(RUNS):
            home()
            time.sleep(0.2)
            times.append(show())
        yield f"Window: {name}", statistics.median(times), growth


def _window(place, desktop):
    began = time.perf_counter()
    with closing(ScriptedWindow(desktop, place.app, place.other["path"])) as window:
        yield "Window: launch", 1000 * (time.perf_counter() - began), ONE
        processes = [*server_processes(place.app), *window.processes()]
        until(lambda: cpu_percents([processes], lambda: time.sleep(0.5))[0] < 10, timeout=120)
        yield "Window: launch, until all is counted", 1000 * (time.perf_counter() - began), ALL
        yield from _screens(place, window)
        yield "Memory of the server", megabytes(server_processes(place.app)), ONE
        yield "Memory of the window", megabytes(window.processes()), ONE


def figures(place, desktop):
    yield "Size of the store", (place.app.home.root / "autosteer.db").stat().st_size / 1e6, None
    yield from _reads(place)
    yield from _cli(place)
    yield from _window(place, desktop)
    with closing(place.app.client.open_socket("/ws/worktrees")):  # as with a window open
        yield from _changes(place)
        yield from wide_work.figures(place)
    leave_electron_files(place.app)
    yield "API `import.electron`", milliseconds(partial(place.app.call, "import.electron")), ONE
    discover = partial(place.app.cli, "project", "discover", place.repo.parent)
    yield "CLI `project discover`, a second time", median_ms(discover, RUNS), ALL
    yield from _until_done(place)


def measure(app):
    (app.folder / "large").mkdir()
    with virtual_desktop() as desktop, closing(App(app.folder / "large")) as large_app:
        usual = list(figures(Installation(app, 1), desktop))
        app.stop()
        large = figures(Installation(large_app, 10), desktop)
        for (name, value, growth), (_, usual_value, _) in zip(large, usual, strict=True):
            unit = "MB" if name.startswith(("Memory", "Size")) else "ms"
            yield Row(name, value, unit, growth, "usual", usual_value)
