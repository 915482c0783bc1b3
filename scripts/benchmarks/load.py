"""Typing while 20 real `claude` processes stream replies to open pages."""

import multiprocessing
import time
from contextlib import closing

from scripts.benchmarks import Row, percentile
from scripts.benchmarks.echo import AutoSteerViewer, TmuxViewer
from tests.support.waiting import until

CHATS = 20
SECONDS = 10
STREAMING = "%%slow 100000 0.05"  # 20 pieces a second


def type_keys(app, ready, finished, results):
    """In a process of its own: the scripted API keeps this one's interpreter busy."""
    with closing(AutoSteerViewer(app)) as ours, closing(TmuxViewer(app.folder)) as tmux:
        ready.set()
        echoes = []
        while not finished.is_set():
            echoes.append([viewer.echo_ms(len(echoes)) for viewer in (ours, tmux)])
    results.put(echoes)


def measure(app):
    chats = []
    for _ in range(CHATS):
        chats.append(app.chat("Start"))
        app.wait(chats[-1])
    *streaming, large = chats
    paths = ["/ws/sessions", *(f"/ws/sessions/{id}" for id in chats)]
    pages = [app.client.open_socket(path) for path in paths]
    for id in streaming:
        app.call("session.send", id=id, text=STREAMING)
    until(lambda: all("chunk1" in app.call("session.read", id=id) for id in streaming))

    forks = multiprocessing.get_context("fork")
    ready, finished, results = forks.Event(), forks.Event(), forks.Queue()
    forks.Process(target=type_keys, args=(app, ready, finished, results)).start()
    ready.wait()
    end = time.monotonic() + SECONDS
    app.say(large, "%%slow 60 0.05 %%huge 5000000")
    time.sleep(max(0, end - time.monotonic()))
    finished.set()
    own, peer = zip(*results.get(), strict=True)
    assert len(app.call("session.read", id=large)) > 4_900_000

    yield Row("Key echo p99, 20 chats stream, one a 5 MB line", percentile(own, 99), "ms", 10)
    yield Row("The same beside tmux", percentile(own, 99), "ms", None, "tmux", percentile(peer, 99))
    yield Row("The same, slowest key", max(own), "ms", None, "tmux", max(peer))
    for page in pages:
        page.close()
