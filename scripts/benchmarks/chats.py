"""Long chats and traces beside short ones, in a browser; and what hibernated chats cost."""

import json
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
from playwright.sync_api import sync_playwright

from autosteer.events.bus import Bus
from autosteer.events.scheduler import WORKER_IDLE_SECONDS
from autosteer.traces.writer import TraceWriter
from scripts.benchmarks import Row, median_ms
from scripts.benchmarks.samples import REPLY, long_chat
from tests.support.ui import build_ui, launch_chromium
from tests.support.waiting import until

RUNS = 5
HIBERNATED = 100
# From a click on a tab until the frame after its newest row is laid out.
OPEN = """([tab, row]) => new Promise((done) => {
    const began = performance.now();
    [...document.querySelectorAll("[role=tab]")].find((each) => each.title === tab).click();
    const shown = () => [...document.querySelectorAll("main .virtual-list")].some(
        (list) => list.innerText.includes(row));
    const finish = () => done(performance.now() - began);
    const look = () => requestAnimationFrame(shown() ? finish : look);
    look();
})"""


def write_trace(app, id, lines):
    trace = TraceWriter(app.home.traces, id, Bus(), "", 0)
    for n in range(lines):
        raw = {"type": "newest" if n == lines - 1 else "assistant", "text": REPLY * 20}
        trace.write("from-claude", raw, json.dumps(raw).encode())
    trace.close()


def opening_ms(app, page, tabs, row):
    """Each is opened in a page that has not seen it, after another of its kind."""
    times = {tab: [] for tab in tabs[1:]}
    for _ in range(RUNS):
        for tab in times:
            page.goto("about:blank")
            page.goto(f"{app.client.url}/#link={app.call('client.link')['code']}")
            page.get_by_role("tab", name=tabs[0], exact=False).first.wait_for()
            page.evaluate(OPEN, [tabs[0], row])
            page.get_by_role("tab", name="Empty").click()
            page.get_by_text("Chat with Claude").wait_for()
            times[tab].append(page.evaluate(OPEN, [tab, row]))
            page.get_by_role("tab", name="Empty").click()
    return [statistics.median(each) for each in times.values()]


def hibernation(app):
    def server_mb():
        time.sleep(WORKER_IDLE_SECONDS + 3)  # The threads that did the work do not stay.
        return psutil.Process(app.client.address.pid).memory_full_info().pss / 1e6

    def hibernated_chat():
        app.wait(app.chat("Hello"))

    app.call("config.set", key="settings.hibernateAfter", value=0.01)
    hibernated_chat()
    until(lambda: not any(session["pid"] for session in app.call("session.list")))
    before = server_mb()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: hibernated_chat(), range(HIBERNATED)))
    until(lambda: not any(session["pid"] for session in app.call("session.list")))
    return Row(f"Memory that {HIBERNATED} hibernated chats add", server_mb() - before, "MB", 20)


def measure(app):
    build_ui()
    sizes = {"First": 50, "Short": 50, "Long": 5_000, "Longest": 50_000}
    ids = {name: long_chat(app, name, size) for name, size in sizes.items()}
    empty = app.chat(name="Empty")
    for name, lines in {"First": 50, "Short": 50, "Long": 50_000}.items():
        write_trace(app, ids[name], lines)
    assert (app.home.traces / f"{ids['Long']}.trace.jsonl").stat().st_size > 100e6
    worktree = app.main_worktree()["id"]
    order = [empty, *(f"trace:{id}" for id in ids.values())]
    app.call("ui.save", values={f"order:{worktree}": order, "panelHidden": True})

    with sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page(viewport={"width": 1440, "height": 900})
        short, long, longest = opening_ms(app, page, list(sizes), "message 1 from the end")
        yield Row("Open a chat of 5,000 messages", long, "ms", 1.5, "50 messages", short)
        yield Row("Open a chat of 50,000 messages", longest, "ms", None, "50 messages", short)
        traces = [f"Trace: {name}" for name in ("First", "Short", "Long")]
        short, long = opening_ms(app, page, traces, "newest")
        yield Row("Open a trace of 100 MB", long, "ms", 1.5, "50 lines", short)
    searching = median_ms(lambda: app.call("chat.search", text="message 4242"))
    yield Row("Search 55,000 messages", searching, "ms")
    yield hibernation(app)
